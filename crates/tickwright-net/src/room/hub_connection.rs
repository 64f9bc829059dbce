//! A machine's way to a hub: its [`Network`], with the hub's messages decoded and its socket kept alive.

use tickwright_core::ErrorKind;

use super::network::{Network, NetworkEvent, Request};
use crate::error::one_line;
use crate::hub::protocol::{self, FromHub, ToHub};
use crate::{Farewell, Reason, Secrets};

/// A socket that has been quiet for so long is tried, and one that leaves a question unanswered is replaced.
const KEEP_ALIVE_SECONDS: f64 = 8.0;
const ANSWER_SECONDS: f64 = 4.0;
/// For how long the first connection is tried.
const PATIENCE_SECONDS: f64 = 10.0;
/// A longer frame counts as this. The hub is not to blame for it, and a page's socket can do nothing meanwhile.
const LONGEST_FRAME_SECONDS: f64 = 1.0;

/// A way to a hub, for a [`Room`](crate::Room), a [`Matchmaker`](crate::Matchmaker) or a
/// [`ServerListing`](crate::ServerListing). It connects in the background, and again whenever it has to.
pub struct HubConnection {
    /// There is none once it has been closed.
    network: Option<Box<dyn Network>>,
    /// What errors call the hub.
    name: String,
    pub(super) secrets: Secrets,
    pub(super) is_relayed: bool,
    /// In seconds since it was made.
    now: f64,
    is_connected: bool,
    has_answered: bool,
    last_failure: Option<String>,
    heard_at: f64,
    asked_at: Option<f64>,
}

pub(super) enum Event {
    /// The hub knows nothing of a new socket.
    Connected,
    Message(FromHub),
    /// Trying again is no use.
    Failed(Farewell),
    /// Of a connection to another player.
    Peer(NetworkEvent),
}

impl HubConnection {
    /// Starts connecting. Nothing is contacted but this hub, and the players that it introduces.
    #[cfg(feature = "hub")]
    pub fn to(address: &crate::HubAddress) -> tickwright_core::Result<Self> {
        let network = crate::transport::webrtc::start(address)?;
        let name = format!("the hub at {}", address.place.authority());
        Ok(Self::over(network, name, Secrets::from_entropy()?))
    }

    pub(crate) fn over(network: Box<dyn Network>, name: String, secrets: Secrets) -> Self {
        Self {
            network: Some(network),
            name,
            secrets,
            is_relayed: false,
            now: 0.0,
            is_connected: false,
            has_answered: false,
            last_failure: None,
            heard_at: 0.0,
            asked_at: None,
        }
    }

    /// Sends everything through the hub's relay, so that other players never learn this machine's address.
    #[must_use]
    pub fn relayed(self) -> Self {
        Self { is_relayed: true, ..self }
    }

    pub(super) fn now(&self) -> f64 {
        self.now
    }

    pub(super) fn is_connected(&self) -> bool {
        self.is_connected
    }

    pub(super) fn advance(&mut self, seconds: f64) {
        self.now += tickwright_core::math::min(seconds, LONGEST_FRAME_SECONDS);
    }

    pub(super) fn request(&mut self, request: Request) {
        if let Some(network) = &mut self.network {
            network.request(request);
        }
    }

    pub(super) fn tell(&mut self, message: &ToHub) {
        if self.is_connected {
            self.request(Request::TellHub(protocol::encode(message)));
        }
    }

    /// For a message that the hub always answers.
    pub(super) fn ask(&mut self, message: &ToHub) {
        if self.is_connected {
            self.asked_at.get_or_insert(self.now);
            self.tell(message);
        }
    }

    /// Lets go of the socket and of every connection. What has been sent still leaves.
    pub(super) fn close(&mut self) {
        self.network = None;
        self.is_connected = false;
    }

    pub(super) fn poll(&mut self) -> Option<Event> {
        while let Some(event) = self.network.as_mut()?.poll() {
            match event {
                NetworkEvent::HubConnected => {
                    self.is_connected = true;
                    self.heard_at = self.now;
                    self.asked_at = None;
                    return Some(Event::Connected);
                }
                NetworkEvent::HubLost(cause) => {
                    self.is_connected = false;
                    self.last_failure = Some(cause);
                }
                NetworkEvent::HubUntrusted(cause) => {
                    let detail = format!("{} cannot be trusted: {cause}", self.name);
                    return Some(Event::Failed(Farewell::new(Reason::Failed, detail)));
                }
                NetworkEvent::FromHub(bytes) => return Some(self.read(&bytes)),
                event => return Some(Event::Peer(event)),
            }
        }
        // The timers are looked at only now, so that a long frame of ours is not taken for silence.
        self.run_timers().map(Event::Failed)
    }

    fn read(&mut self, bytes: &[u8]) -> Event {
        self.has_answered = true;
        self.heard_at = self.now;
        self.asked_at = None;
        match protocol::decode(bytes) {
            Ok(FromHub::Warning(warning)) => {
                tracing::warn!("{}: {}", self.name, one_line(warning));
                Event::Message(FromHub::KeepAlive)
            }
            Ok(message) => Event::Message(message),
            Err(error) if error.kind() == ErrorKind::Version => {
                Event::Failed(Farewell::new(Reason::Protocol, error))
            }
            Err(error) => Event::Failed(Farewell::of_bytes(error)),
        }
    }

    fn run_timers(&mut self) -> Option<Farewell> {
        if self.is_connected && self.asked_at.is_some_and(|at| self.now - at > ANSWER_SECONDS) {
            self.is_connected = false;
            self.request(Request::ReconnectHub);
        } else if self.asked_at.is_none() && self.now - self.heard_at > KEEP_ALIVE_SECONDS {
            self.ask(&ToHub::KeepAlive);
        }
        if self.has_answered || self.now < PATIENCE_SECONDS {
            return None;
        }
        // It is said once, and whoever does not mind goes on trying.
        self.has_answered = true;
        let detail = match &self.last_failure {
            Some(cause) => format!("{} does not answer: {cause}", self.name),
            None => format!("{} does not answer", self.name),
        };
        Some(Farewell::new(Reason::Lost, detail))
    }
}
