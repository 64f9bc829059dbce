//! The join address: where a server is, and how to know that it is the one.
//!
//! It is a URL that a host can paste to the players. The host name and port say where to connect. Most
//! game servers have no certificate from an authority, so the fragment carries a pin of the server's key
//! instead: see `pin.rs`. This file only parses and prints addresses.

use std::fmt;
use std::str::FromStr;

use tickwright_core::{Error, Result};

use crate::error::error;

/// A server's address, as in `https://127.0.0.1:4433/#9f86d081…`.
///
/// What follows the `#` is the pin: the public key of a server that made its own certificate, or else
/// the SHA-256 of a certificate. No other server is accepted. Without it the certificate has to be
/// one that the system trusts for that host.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct JoinAddress {
    /// A name, an IPv4 address, or an IPv6 one in brackets.
    pub(crate) host: String,
    pub(crate) port: u16,
    pub(crate) pin: Option<[u8; 32]>,
}

impl JoinAddress {
    /// The same server under another name or IP address, such as the one that the internet has for it.
    pub fn at_host(&self, host: &str) -> Result<Self> {
        let host = host.parse::<std::net::Ipv6Addr>().map_or(host.into(), |ip| format!("[{ip}]"));
        Self { host, ..self.clone() }.to_string().parse()
    }

    /// The same server at another port, such as one that is forwarded to its own.
    #[must_use]
    pub fn at_port(&self, port: u16) -> Self {
        Self { port, ..self.clone() }
    }

    /// Whether it leads only to the machine that uses it.
    pub fn is_loopback(&self) -> bool {
        let host = self.host.trim_matches(['[', ']']);
        host.eq_ignore_ascii_case("localhost")
            || host.parse().is_ok_and(|ip: std::net::IpAddr| ip.is_loopback())
    }

    /// Its host and port, as in `127.0.0.1:4433`.
    pub fn authority(&self) -> String {
        format!("{}:{}", self.host, self.port)
    }

    /// Reads what follows the scheme. The error says what is wrong.
    pub(crate) fn parse_place(text: &str, default_port: Option<u16>) -> Result<Self, &'static str> {
        let (place, pin) = match text.split_once('#') {
            Some((place, pin)) => (place, Some(pin)),
            None => (text, None),
        };
        let place = place.trim_end_matches('/');
        let (host, port) = match place.rsplit_once(':') {
            Some((host, port)) if !place.ends_with(']') => (host, port.parse().ok()),
            _ => (place, default_port),
        };
        let Some(port) = port.filter(|port| *port > 0) else {
            return Err("it needs a host and a port, as in the line that the server prints");
        };
        let is_name =
            !host.is_empty() && host.chars().all(|c| c.is_alphanumeric() || ".-_".contains(c));
        let bracketed = host.strip_prefix('[').and_then(|host| host.strip_suffix(']'));
        if !is_name && bracketed.is_none_or(|ip| ip.parse::<std::net::Ipv6Addr>().is_err()) {
            return Err("its host has to be a name or an IP address");
        }
        let pin = pin.map(hex::FromHex::from_hex).transpose();
        let pin = pin.map_err(|_| "what follows `#` has to be all 64 hexadecimal digits")?;
        Ok(Self { host: host.into(), port, pin })
    }

    #[cfg(feature = "quic")]
    pub(super) fn url(&self) -> String {
        format!("https://{}/", self.authority())
    }
}

impl fmt::Display for JoinAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "https://{}/", self.authority())?;
        self.pin.iter().try_for_each(|pin| write!(f, "#{}", hex::encode(pin)))
    }
}

/// `https://` can be left out.
impl FromStr for JoinAddress {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let rest = text.trim();
        let parsed = match rest.split_once("://") {
            Some(("https", place)) => Self::parse_place(place, None),
            Some(_) => Err("it starts with `https://`"),
            None => Self::parse_place(rest, None),
        };
        parsed.map_err(|why| error!(Argument, "{text:?} is not a join address: {why}"))
    }
}
