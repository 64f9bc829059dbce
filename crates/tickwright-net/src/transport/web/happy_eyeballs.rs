//! Connecting to whichever of a host's addresses answers, much as Happy Eyeballs (RFC 8305) has it.
//!
//! A name may resolve to several addresses, of which only some work: IPv6 on a system without it, for one.
//! An attempt is started on each in turn, a quarter of a second apart, and they race. The first to connect
//! wins, and the rest are dropped.

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};
use wtransport::config::{DnsLookupFuture, DnsResolver};
use wtransport::error::ConnectingError;
use wtransport::tls::Sha256Digest;
use wtransport::{ClientConfig, Connection, Endpoint};

use super::{JoinAddress, quic_settings};
use crate::transport::pin;

/// How long each address has to itself before the next is tried beside it.
const HEAD_START: Duration = Duration::from_millis(250);
const ATTEMPT: Duration = Duration::from_secs(4);

/// Why one address gave no connection.
#[derive(Debug)]
pub enum Failure {
    /// Trying again may mend it.
    NoAnswer,
    /// As for an IPv6 address, on a system that has no IPv6.
    NoSocket(std::io::Error),
    /// What answered is not the server of the join address.
    Certificate(String),
    Other(String),
}

/// The first connection that is made, or else what became of each address.
pub async fn race(
    address: &JoinAddress,
    candidates: &[SocketAddr],
) -> Result<Connection, Vec<(SocketAddr, Failure)>> {
    let mut attempts = JoinSet::new();
    for (nth, &candidate) in (0..).zip(candidates) {
        let address = address.clone();
        attempts.spawn(async move {
            sleep(HEAD_START * nth).await;
            let outcome = timeout(ATTEMPT, attempt(&address, candidate)).await;
            outcome.unwrap_or(Err(Failure::NoAnswer)).map_err(|failure| (candidate, failure))
        });
    }
    let mut failures = Vec::new();
    while let Some(Ok(outcome)) = attempts.join_next().await {
        match outcome {
            Ok(connection) => return Ok(connection),
            Err(failure) => failures.push(failure),
        }
    }
    Err(failures)
}

async fn attempt(address: &JoinAddress, candidate: SocketAddr) -> Result<Connection, Failure> {
    let local: SocketAddr = match candidate {
        SocketAddr::V4(_) => (Ipv4Addr::UNSPECIFIED, 0).into(),
        SocketAddr::V6(_) => (Ipv6Addr::UNSPECIFIED, 0).into(),
    };
    let config = ClientConfig::builder().with_bind_address(local);
    let config = match &address.pin {
        Some(pinned) => {
            let digests = pin::digests(pinned, pin::this_week());
            config.with_server_certificate_hashes(digests.into_iter().map(Sha256Digest::new))
        }
        None => config.with_native_certs(),
    };
    let mut config = config.dns_resolver(Resolved(candidate)).build();
    config.quic_config_mut().transport_config(Arc::new(quic_settings()));
    let endpoint = Endpoint::client(config).map_err(Failure::NoSocket)?;
    endpoint.connect(address.url()).await.map_err(|cause| {
        let words = cause.to_string();
        match cause {
            ConnectingError::ConnectionError(_) if words.contains("certificate") => {
                Failure::Certificate(words)
            }
            ConnectingError::ConnectionError(_) => Failure::NoAnswer,
            _ => Failure::Other(words),
        }
    })
}

/// The library would look the name up again, and try only its first address.
#[derive(Debug)]
struct Resolved(SocketAddr);

impl DnsResolver for Resolved {
    fn resolve(&self, _: &str) -> Pin<Box<dyn DnsLookupFuture>> {
        Box::pin(std::future::ready(Ok(Some(self.0))))
    }
}

#[cfg(test)]
mod tests {
    use std::net::UdpSocket;

    use super::*;
    use crate::{Certificate, WebHost};

    fn listen() -> (WebHost, SocketAddr) {
        let host = WebHost::listen((Ipv4Addr::LOCALHOST, 0).into(), Certificate::new().unwrap());
        let host = host.unwrap();
        let socket = (Ipv4Addr::LOCALHOST, host.address().port).into();
        (host, socket)
    }

    #[test]
    fn the_address_that_works_is_used_after_those_that_do_not() {
        let (host, right) = listen();
        let (_stranger, another_server) = listen();
        let silent = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        let other_family = (Ipv6Addr::LOCALHOST, right.port()).into();
        let candidates = [other_family, silent.local_addr().unwrap(), another_server, right];

        let address = host.address().at_host("localhost").unwrap();
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        // On a busy machine an attempt may run out of time.
        let connection = (0..10).find_map(|_| runtime.block_on(race(&address, &candidates)).ok());
        assert_eq!(connection.unwrap().remote_address(), right);
    }
}
