//! The client's half of the handshake, which is the same when it first joins and when it reconnects.
//!
//! ```text
//! client                                      server
//!   ConnectRequest { nonce, version }   ->            repeated until it is answered
//!                                       <-   Challenge { nonce, key }, or WrongVersion
//!   Hello { identity, token, ticket }   ->            the first message on the link with that key
//!                                       <-   Welcome { ticket, seats }, or Close
//! ```
//!
//! The first exchange is of bare datagrams, and opens a link. Sending the key back shows the server that
//! the client really is at its address. The second is of reliable messages, and admits the client to the
//! match. The ticket in the welcome goes in the next hello, and gets the same seats back.
//!
//! A *token* is the game's own proof of who may join, which the player brings. A *ticket* is the server's
//! proof of which seats were theirs. Once admitted, the client waits for the state of an *epoch*: one run of
//! one level, between changes of level and rewinds. See `loading.rs`.

use tickwright_core::{Field, Seat};

use super::epoch::Epoch;
use super::{Client, News};
use crate::link::Datagram;
use crate::protocol::{self, Destination, Hello, ToServer};
use crate::sharing::Policy;
use crate::text::plain_line;
use crate::{Farewell, Reason, limits};

/// How often a request is sent while it has no answer.
const RETRY_SECONDS: f64 = 0.25;
/// The shortest timeout that a client takes from a server.
const LEAST_TIMEOUT_SECONDS: f64 = 1.0;

/// The first exchange: asking for a link.
#[derive(Default)]
pub struct LinkRequest {
    /// Tells the answers to this attempt from late answers to earlier ones.
    nonce: u64,
    retry_at: f64,
}

/// The server's answer to that.
pub struct Challenge {
    pub key: u64,
    pub match_id: u32,
}

impl LinkRequest {
    /// The request, if it is time to send it.
    pub fn poll(&mut self, now: f64, destination: &[u8]) -> Option<Vec<u8>> {
        if now < self.retry_at {
            return None;
        }
        self.retry_at = now + RETRY_SECONDS;
        let request = Datagram::ConnectRequest { nonce: self.nonce, version: protocol::VERSION };
        Some([&request.encode(), destination].concat())
    }

    /// The server's challenge, if this datagram is that.
    pub fn read_answer(&self, datagram: &Datagram<'_>) -> Result<Option<Challenge>, Farewell> {
        match *datagram {
            Datagram::Challenge { nonce, key, match_id } if nonce == self.nonce => {
                Ok(Some(Challenge { key, match_id }))
            }
            Datagram::NoMatch { nonce, why } if nonce == self.nonce => Err(why.into()),
            Datagram::WrongVersion { nonce, version } if nonce == self.nonce => {
                let detail = format!(
                    "the server speaks version {version} of the protocol, and the client version {}",
                    protocol::VERSION
                );
                Err(Farewell::new(Reason::Protocol, detail))
            }
            _ => Ok(None),
        }
    }

    /// Begins another attempt, after a link has been lost.
    pub fn restart(&mut self) {
        self.nonce += 1;
    }
}

/// What has come of the second exchange.
#[derive(Default)]
pub struct Admission {
    /// Whether the server has admitted the client on the present link.
    pub is_welcome: bool,
    /// When it lost the link that it was admitted on, until it is admitted on another.
    pub lost_at: Option<f64>,
    /// From the last welcome.
    pub ticket: Option<u128>,
    /// The last command that the server had handled as it welcomed the client, until the state has loaded.
    pub handled: Option<u64>,
}

impl Client {
    /// Says where its requests for a link are to go, on a server of many matches.
    pub(super) fn set_destination(&mut self) {
        let ticket = self.ticket().or(self.joining.ticket);
        self.connection.set_destination(Destination {
            match_name: self.joining.match_name.clone(),
            token: self.joining.token.clone(),
            ticket_digest: ticket.map(|ticket| ticket.digest().0),
            is_returning: self.ticket().is_some(),
            seats: self.joining.seats.try_into().unwrap_or(u8::MAX),
        });
    }

    /// Opens the second exchange, on a link that is new.
    pub(super) fn say_hello(&mut self, match_id: u32) {
        let joining = &self.joining;
        let earlier_clients_ticket = joining.ticket.map(|ticket| ticket.0);
        let hello = Hello {
            identity: joining.identity(),
            precisions: Policy::precisions_of(&joining.rules),
            name: plain_line(&joining.name, limits::NAME_CHARS),
            token: joining.token.clone(),
            claim: joining.key.map(|key| key.claim_in(match_id)),
            ticket: self.admission.ticket.or(earlier_clients_ticket),
            is_new: self.admission.ticket.is_none(),
            seats: (0..joining.seats).map(|nth| joining.join_data.get(nth).cloned()).collect(),
            last_rejection: self.last_rejection,
            is_test_bot: joining.is_test_bot,
            events_heard: self.epoch.as_ref().map(Epoch::events_heard),
        };
        if let Some(link) = &mut self.connection.link {
            link.send_reliable(&ToServer::Hello(hello).to_bytes());
        }
    }

    pub(super) fn accept_welcome(
        &mut self,
        ticket: u128,
        seats: Vec<Seat>,
        timeout_seconds: f64,
        handled: u64,
    ) {
        let old_ticket = self.admission.ticket.replace(ticket);
        if old_ticket.is_some_and(|old| old != ticket) {
            // The server has forgotten this client, and so which of its commands ran. Sending them again
            // might run them twice.
            self.abandon_commands("the seat was lost before the server said whether it ran");
            self.latest_epoch = None;
        }
        self.commands_acked = handled;
        self.admission.handled = Some(handled);
        self.set_destination();
        self.unacked.commands.resend_all();
        self.unacked.inputs.clear();

        // The comparison is false for a timeout that is not a number, too.
        let is_sensible = timeout_seconds >= LEAST_TIMEOUT_SECONDS;
        self.connection.timeout_seconds =
            if is_sensible { timeout_seconds } else { LEAST_TIMEOUT_SECONDS };
        self.admission.is_welcome = true;
        self.admission.lost_at = None;
        self.holdups.forget_link();
        self.report_readiness_again();
        self.news.post(News::Joined(seats.clone()));
        self.seats = seats;
    }

    /// The link is gone, and the handshake starts again. The game keeps its simulation meanwhile.
    pub(super) fn lose_link(&mut self) {
        if self.admission.is_welcome {
            self.admission.is_welcome = false;
            self.admission.lost_at = Some(self.now);
            self.is_interrupted = true;
            self.news.post(News::Interrupted);
        }
        self.loading = None;
        self.is_current = false;
    }

    /// Whether it has tried to reconnect for as long as it was told to.
    pub(super) fn is_out_of_patience(&self) -> bool {
        let lost_at = self.admission.lost_at;
        lost_at.is_some_and(|lost_at| self.now - lost_at > self.joining.patience_seconds)
    }
}
