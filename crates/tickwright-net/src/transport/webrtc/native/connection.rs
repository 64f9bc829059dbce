//! One WebRTC connection, with no I/O: ICE for the path, and DTLS over that.
//!
//! The guest controls ICE, and the host begins the DTLS handshake, as it is between two browsers. Between two
//! programs each datagram is then one DTLS record. Only a browser needs the data channel on top, whose SCTP would
//! otherwise add a second congestion control beneath the link's own.

use std::collections::VecDeque;
use std::net::{IpAddr, SocketAddr};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use dimpl::{Dtls, DtlsCertificate};
use is::stun::{StunMessage, StunPacket};
use is::{IceAgent, IceAgentEvent, IceConnectionState, IceCreds, Protocol};
use sha2::{Digest, Sha256};
use tickwright_core::{Error, Result};
use wtransport::Identity;

use super::PACKET_BYTES;
use super::data_channel::DataChannel;
use crate::error::error;
use crate::hub::protocol::{Candidate, Description, IceCredentials};
use crate::{Path, Secrets};

/// The most of the other side's addresses that are tried. It could name anyone's.
const MOST_CANDIDATES: usize = 8;

/// The defaults are for a call, which can take a second to begin. Here a match waits.
static DTLS_SETTINGS: LazyLock<Arc<dimpl::Config>> = LazyLock::new(|| {
    // ICE has shown already that the other side is at its address, which is all that a cookie would.
    let settings = dimpl::Config::builder().use_server_cookie(false).mtu(1250);
    let settings = settings.flight_start_rto(Duration::from_millis(200)).flight_retries(6);
    Arc::new(settings.build().expect("the settings are valid"))
});

/// The two ends of a packet's way.
#[derive(Clone, Copy, PartialEq)]
pub struct Route {
    pub protocol: Protocol,
    pub local: SocketAddr,
    pub remote: SocketAddr,
}

pub struct Packet {
    pub route: Route,
    pub bytes: Vec<u8>,
}

pub enum Output {
    Packet(Packet),
    PathChanged(Path),
    Opened,
    Datagram(Vec<u8>),
}

pub struct Connection {
    ice: IceAgent,
    ice_due_at: Instant,
    relays: Vec<SocketAddr>,
    candidate_count: usize,
    /// The one that ICE has chosen to send on.
    route: Option<Route>,
    /// Where packets that passed ICE's checks have come from. Nothing else reaches DTLS.
    sources: Vec<SocketAddr>,

    dtls: Dtls,
    /// There is none until the handshake has begun.
    dtls_due_at: Option<Instant>,
    fingerprint: [u8; 32],
    remote: Option<Description>,
    is_remote_verified: bool,
    is_encrypted: bool,
    data_channel: Option<DataChannel>,
    outputs: VecDeque<Output>,
}

/// Setting up.
impl Connection {
    pub fn new(is_caller: bool, relays: &[SocketAddr], now: Instant) -> Result<Self> {
        // The library's own are not from a cryptographic generator.
        let mut secrets = Secrets::from_entropy()?;
        let ufrag = format!("{:016x}", secrets.next_u128() as u64);
        let mut ice =
            IceAgent::new(IceCreds { ufrag, pass: format!("{:032x}", secrets.next_u128()) });
        ice.set_controlling(is_caller);
        ice.set_timing_advance(Duration::from_millis(10));
        ice.set_initial_stun_rto(Duration::from_millis(100));
        ice.set_max_stun_retransmits(11);

        let identity = Identity::self_signed(["tickwright"]).map_err(failure)?;
        let certificate = identity.certificate_chain().as_slice()[0].der().to_vec();
        let fingerprint = Sha256::digest(&certificate).into();
        let private_key = identity.private_key().secret_der().to_vec();
        let mut dtls =
            Dtls::new_12(DTLS_SETTINGS.clone(), DtlsCertificate { certificate, private_key }, now);
        dtls.set_active(!is_caller);
        Ok(Self {
            ice,
            ice_due_at: now,
            relays: relays.to_vec(),
            candidate_count: 0,
            route: None,
            sources: Vec::new(),
            dtls,
            dtls_due_at: None,
            fingerprint,
            remote: None,
            is_remote_verified: false,
            is_encrypted: false,
            data_channel: None,
            outputs: VecDeque::new(),
        })
    }

    pub fn description(&self) -> Description {
        let IceCreds { ufrag, pass } = self.ice.local_credentials().clone();
        let ice = IceCredentials { username: ufrag, password: pass };
        Description { ice, fingerprint: self.fingerprint, is_browser: false }
    }

    /// Adds a socket, with the route that it has to the relay.
    pub fn add_socket(&mut self, to_relay: Route, now: Instant) {
        let Route { protocol, local, remote } = to_relay;
        if let Ok(own) = is::Candidate::host(local, protocol)
            && let Ok(relay) = is::Candidate::relayed(remote, remote, protocol)
        {
            self.ice.add_local_candidate(own);
            self.ice.add_remote_candidate(relay);
            self.ice_due_at = now;
        }
    }

    pub fn set_remote_description(&mut self, description: Description, now: Instant) {
        if self.remote.is_some() {
            return;
        }
        let IceCredentials { username, password } = description.ice.clone();
        self.ice.set_remote_credentials(IceCreds { ufrag: username, pass: password });
        self.ice_due_at = now;
        self.data_channel = description.is_browser.then(DataChannel::new);
        self.remote = Some(description);
    }

    /// A browser's hidden name is passed over. Its address is learned when its own checks come.
    pub fn add_remote_candidate(&mut self, candidate: &Candidate, now: Instant) {
        let Ok(ip) = candidate.host.parse::<IpAddr>() else { return };
        // Only if the hub is on this machine can another player be.
        let is_stray = ip.to_canonical().is_loopback() && !self.relays[0].ip().is_loopback();
        if is_stray || self.candidate_count == MOST_CANDIDATES {
            return;
        }
        let address = SocketAddr::new(ip, candidate.port);
        let candidate = if candidate.is_reflexive {
            is::Candidate::server_reflexive(address, address, Protocol::Udp)
        } else {
            is::Candidate::host(address, Protocol::Udp)
        };
        if let Ok(candidate) = candidate {
            self.candidate_count += 1;
            self.ice.add_remote_candidate(candidate);
            self.ice_due_at = now;
        }
    }

    pub fn has_path(&self) -> bool {
        self.route.is_some()
    }
}

/// Running. Any error ends the connection.
impl Connection {
    pub fn poll(&mut self) -> Option<Output> {
        self.outputs.pop_front()
    }

    pub fn next_timeout(&self) -> Instant {
        let sctp_due_at = self.data_channel.as_ref().and_then(DataChannel::next_timeout);
        self.dtls_due_at.into_iter().chain(sctp_due_at).fold(self.ice_due_at, Instant::min)
    }

    pub fn run_timers(&mut self, now: Instant) -> Result {
        if now >= self.ice_due_at {
            self.ice.handle_timeout(now);
            self.drain_ice(now)?;
        }
        if self.dtls_due_at.is_some_and(|due_at| now >= due_at) {
            self.dtls.handle_timeout(now).map_err(failure)?;
            self.drain_dtls(now)?;
        }
        if let Some(channel) = &mut self.data_channel
            && channel.next_timeout().is_some_and(|due_at| now >= due_at)
        {
            channel.run_timers(now);
            self.drain_data_channel(now)?;
        }
        Ok(())
    }

    pub fn receive(&mut self, Packet { route, bytes }: &Packet, now: Instant) -> Result {
        // The first byte tells them apart, as RFC 7983 has it.
        match bytes.first() {
            Some(0..=3) => {
                let Ok(message) = StunMessage::parse(bytes) else { return Ok(()) };
                let packet = StunPacket {
                    proto: route.protocol,
                    source: route.remote,
                    destination: route.local,
                    message,
                };
                self.ice.handle_packet(now, packet);
                self.drain_ice(now)
            }
            Some(20..=63) if self.sources.contains(&route.remote) && self.route.is_some() => {
                self.dtls.handle_timeout(now).map_err(failure)?;
                self.dtls.handle_packet(bytes).map_err(failure)?;
                self.drain_dtls(now)?;
                self.drain_data_channel(now)
            }
            _ => Ok(()),
        }
    }

    /// It is dropped unless the connection is open.
    pub fn send(&mut self, datagram: &[u8], now: Instant) -> Result {
        match &mut self.data_channel {
            Some(channel) => {
                channel.send(datagram);
                self.drain_data_channel(now)
            }
            None if self.is_encrypted => self.encrypt(datagram, now),
            None => Ok(()),
        }
    }

    fn drain_ice(&mut self, now: Instant) -> Result {
        while let Some(transmit) = self.ice.poll_transmit() {
            let route = Route {
                protocol: transmit.proto,
                local: transmit.source,
                remote: transmit.destination,
            };
            self.outputs
                .push_back(Output::Packet(Packet { route, bytes: transmit.contents.into() }));
        }
        while let Some(event) = self.ice.poll_event() {
            match event {
                IceAgentEvent::DiscoveredRecv { source, .. }
                    if self.sources.len() < 4 * MOST_CANDIDATES =>
                {
                    self.sources.push(source);
                }
                IceAgentEvent::NominatedSend { proto, source, destination } => {
                    self.choose_route(
                        Route { protocol: proto, local: source, remote: destination },
                        now,
                    );
                }
                IceAgentEvent::IceConnectionStateChange(IceConnectionState::Disconnected) => {
                    return Err(error!(Network, "no path to the other player works"));
                }
                _ => {}
            }
        }
        self.ice_due_at = self.ice.poll_timeout().unwrap_or(now);
        Ok(())
    }

    fn choose_route(&mut self, route: Route, now: Instant) {
        self.route = Some(route);
        self.dtls_due_at.get_or_insert(now);
        self.outputs.push_back(Output::PathChanged(match route.protocol {
            _ if !self.relays.contains(&route.remote) => Path::Direct,
            Protocol::Udp => Path::Relayed,
            _ => Path::RelayedOverTcp,
        }));
    }

    fn encrypt(&mut self, plain: &[u8], now: Instant) -> Result {
        self.dtls.send_application_data(plain).map_err(failure)?;
        self.drain_dtls(now)
    }

    fn drain_dtls(&mut self, now: Instant) -> Result {
        let mut buffer = [0; 2 * PACKET_BYTES];
        loop {
            match self.dtls.poll_output(&mut buffer) {
                dimpl::Output::Timeout(due_at) => {
                    self.dtls_due_at = Some(due_at);
                    return Ok(());
                }
                dimpl::Output::Packet(bytes) => {
                    let packet = self.route.map(|route| Packet { route, bytes: bytes.to_vec() });
                    self.outputs.extend(packet.map(Output::Packet));
                }
                dimpl::Output::PeerCert(certificate) => self.verify(certificate)?,
                dimpl::Output::Connected => self.finish_handshake()?,
                dimpl::Output::ApplicationData(plain) if self.is_encrypted => {
                    match &mut self.data_channel {
                        Some(channel) => channel.receive(plain, now),
                        None => self.outputs.push_back(Output::Datagram(plain.to_vec())),
                    }
                }
                dimpl::Output::BufferTooSmall { .. } => {
                    return Err(error!(Limit, "a record is too long"));
                }
                dimpl::Output::CloseNotify => {
                    return Err(error!(Network, "the other player has closed it"));
                }
                _ => {}
            }
        }
    }

    /// The library checks that the other side has the key of this certificate, and leaves the rest to us.
    fn verify(&mut self, certificate: &[u8]) -> Result {
        let expected = self.remote.as_ref().map(|remote| remote.fingerprint);
        if expected != Some(Sha256::digest(certificate).into()) {
            return Err(error!(Network, "what answered is not the player that the hub introduced"));
        }
        self.is_remote_verified = true;
        Ok(())
    }

    fn finish_handshake(&mut self) -> Result {
        if !self.is_remote_verified {
            return Err(error!(Network, "the other player has shown no certificate"));
        }
        self.is_encrypted = true;
        if self.data_channel.is_none() {
            self.outputs.push_back(Output::Opened);
        }
        Ok(())
    }

    fn drain_data_channel(&mut self, now: Instant) -> Result {
        let Some(channel) = &mut self.data_channel else { return Ok(()) };
        for packet in channel.drain(now, &mut self.outputs)? {
            self.encrypt(&packet, now)?;
        }
        Ok(())
    }
}

fn failure(cause: impl std::fmt::Display) -> Error {
    error!(Network, "{cause}")
}

#[cfg(test)]
mod tests {
    use super::*;

    const SECRET: &[u8] = b"the left flank is open";

    /// Two connections, with whatever is between them in the relay's place.
    struct Pair {
        ends: [Connection; 2],
        routes: [Route; 2],
        now: Instant,
        received: [Vec<Vec<u8>>; 2],
        carried: Vec<Vec<u8>>,
    }

    impl Pair {
        fn new(alter: impl Fn(&mut Description)) -> Self {
            let now = Instant::now();
            let remote = "127.0.0.1:9".parse().unwrap();
            let routes = ["127.0.0.1:1", "127.0.0.1:2"].map(|local| Route {
                protocol: Protocol::Udp,
                local: local.parse().unwrap(),
                remote,
            });
            let mut ends =
                [true, false].map(|is_caller| Connection::new(is_caller, &[remote], now).unwrap());
            for side in 0..2 {
                let mut description = ends[1 - side].description();
                alter(&mut description);
                ends[side].add_socket(routes[side], now);
                ends[side].set_remote_description(description, now);
            }
            Self { ends, routes, now, received: Default::default(), carried: Vec::new() }
        }

        fn run(&mut self, mut tamper: impl FnMut(&mut Vec<u8>)) -> Result {
            for step in 0..400 {
                let side = step % 2;
                self.now += Duration::from_millis(5);
                self.ends[side].run_timers(self.now)?;
                self.ends[side].send(SECRET, self.now)?;
                while let Some(output) = self.ends[side].poll() {
                    match output {
                        Output::Packet(Packet { mut bytes, .. }) => {
                            tamper(&mut bytes);
                            self.carried.push(bytes.clone());
                            self.ends[1 - side].receive(
                                &Packet { route: self.routes[1 - side], bytes },
                                self.now,
                            )?;
                        }
                        Output::Datagram(datagram) => self.received[side].push(datagram),
                        _ => {}
                    }
                }
            }
            Ok(())
        }
    }

    #[test]
    fn a_relay_can_neither_read_nor_alter_what_it_carries() -> Result {
        const APPLICATION_DATA: u8 = 23;
        let mut pair = Pair::new(|_| {});
        pair.run(|_| {})?;
        assert!(
            pair.received.iter().all(|own| own.len() > 100 && own.iter().all(|got| got == SECRET))
        );
        assert!(
            !pair.carried.iter().any(|bytes| bytes.windows(5).any(|part| part == &SECRET[..5]))
        );

        pair.run(|_| {})?;
        let before = pair.received.each_ref().map(Vec::len);
        let mut place = 0;
        pair.run(|bytes| {
            if bytes[0] == APPLICATION_DATA {
                place += 1;
                let length = bytes.len();
                bytes[13 + place % (length - 13)] ^= 1;
            }
        })?;
        // One datagram was already on its way to the game.
        assert!((0..2).all(|side| pair.received[side].len() <= before[side] + 1));
        Ok(())
    }

    #[test]
    fn one_who_is_not_the_player_that_was_introduced_is_told_nothing() {
        let mut pair = Pair::new(|description| description.fingerprint[0] ^= 1);
        let refusal = pair.run(|_| {}).unwrap_err().to_string();
        assert!(
            refusal.contains("not the player") && pair.received.iter().all(Vec::is_empty),
            "{refusal}"
        );
    }
}
