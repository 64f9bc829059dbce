//! Admission: who may join, who comes back to their seats, and what becomes of those who go.
//!
//! After the handshake a peer's first message is a hello. It has to be from a build with the server's
//! rules. If it brings the ticket of a client that is in the roster, it is that client again, with no more
//! questions. Anyone else is put to the game's checks, and is given a new ticket: for the seats that its
//! token or its player's key has had, or else for free ones. Either way it is welcomed, started on the
//! epoch, and sent whatever it missed.
//!
//! When a link closes, its client's seats are kept only if the link was lost. A client that left, or was
//! sent away, leaves the world as soon as its waiting commands have run.

use tickwright_core::__replication::Precisions;
use tickwright_core::netcode::Identity;
use tickwright_core::{Field, Occupant, Result, Seat, World};

use crate::error::{error, one_line};
use crate::protocol::{EventsHeard, Hello, ToClient};
use crate::server::roster::{ClientId, Credential, Registration, RemoteClient};
use crate::sharing::Policy;
use crate::text::plain_line;
use crate::{Applicant, Farewell, Mode, Peer, Reason, Server, limits};

/// The most bytes of a token, and of one seat's join data.
const HELLO_FIELD_BYTES: usize = 4096;
/// A client that has been silent for so long has its seat taken by another with the same key or token.
const GONE_SECONDS: f64 = 2.0;

/// Joining.
impl Server {
    /// Answers a peer's hello. The error is why it is turned away.
    pub(super) fn admit(&mut self, peer: Peer, mut hello: Hello) -> Result<(), Farewell> {
        if let Some(shutdown) = &self.shutdown {
            return Err(shutdown.farewell().clone());
        }
        check_identity(&self.identity, &hello.identity)?;
        if let Some(detail) = self.compare_precisions(&hello.precisions, "the client") {
            return Err(Farewell::new(Reason::Rules, detail));
        }
        hello.name = plain_line(&hello.name, limits::NAME_CHARS);
        let ticket = match hello.ticket {
            Some(ticket) if self.roster.may_return(ClientId::of_ticket(ticket)) => ticket,
            _ => self.register(peer, &mut hello)?,
        };
        let id = ClientId::of_ticket(ticket);
        self.close_replaced_connection(id);
        if hello.is_new {
            self.roster.client_mut(id).restart_numbering();
            self.roster.rename(id, &hello.name);
        }
        self.welcome(peer, id, ticket);
        self.roster.connect(id, peer);
        self.start_stream(peer, id);
        if let Some(succession) = &mut self.succession {
            succession.note_new_link(id);
        }

        let client = self.roster.client_mut(id);
        let occupant = if hello.is_test_bot { Occupant::TestBot } else { Occupant::Person };
        client.identify(occupant, self.endpoint.subnet_of(peer));
        client.resend_notices(&mut self.endpoint, hello.last_rejection);
        let first_unheard = self.first_unheard_tick(hello.events_heard);
        self.sync.resend_events(&mut self.endpoint, id, peer, first_unheard);
        Ok(())
    }

    /// In state sync, says how some other rules' precisions differ from the server's, if they do.
    pub(super) fn compare_precisions(&self, theirs: &Precisions, whose: &str) -> Option<String> {
        if self.hosting.mode != Mode::State {
            return None;
        }
        let ours = Policy::precisions_of(&self.simulation.rules());
        let differs = |subject: &&String| ours.get(*subject) != theirs.get(*subject);
        let subject = ours.keys().chain(theirs.keys()).find(differs)?;
        let in_words = |precisions: &Precisions| match precisions.get(subject) {
            Some(precision) => format!("a precision of {precision}"),
            None => "no precision".to_owned(),
        };
        let (ours, theirs) = (in_words(&ours), in_words(theirs));
        Some(format!("the server has {ours} for `{subject}`, and {whose} has {theirs}"))
    }

    /// Puts a peer that has no good ticket in the roster, if it may join, and gives its new ticket. It
    /// takes the join data out of the hello.
    fn register(&mut self, peer: Peer, hello: &mut Hello) -> Result<u128, Farewell> {
        let world = self.simulation.world();
        check_request(world, hello)?;
        let refusal = |why| Farewell::new(Reason::Refused, why);
        let token_holder = self.hosting.token_holder(hello).map_err(refusal)?;
        let (credential, earlier) = match (token_holder, &hello.claim) {
            (Some(name), _) => {
                let credential = Credential::of_holder(&name);
                (Some(credential), self.client_with_token(credential, hello)?)
            }
            (None, Some(claim)) if !hello.seats.is_empty() => {
                let credential = Credential::of_claim(claim);
                (Some(credential), self.client_with_key(credential, hello))
            }
            (None, _) => (None, None),
        };
        self.hosting.check_applicant(world, &Applicant::new(hello)).map_err(refusal)?;

        let ticket = self.endpoint.draw_secret();
        let id = ClientId::of_ticket(ticket);
        if let Some(earlier) = earlier {
            self.take_place_of(earlier, id);
            self.roster.client_mut(id).set_credential(credential);
        } else {
            let subnet = self.endpoint.subnet_of(peer);
            let free_seats = self.roster.free_seats(hello.seats.len(), subnet)?;
            let seats = free_seats.into_iter().zip(std::mem::take(&mut hello.seats)).collect();
            let registration = Registration { seats, credential, has_joined: false, handled: 0 };
            self.roster.add(id, registration, self.clock.now());
        }
        self.roster.rename(id, &hello.name);
        Ok(ticket)
    }

    /// The client that a token's player had before. It is an error if that is still there.
    fn client_with_token(
        &self,
        credential: Credential,
        hello: &Hello,
    ) -> Result<Option<ClientId>, Farewell> {
        let in_an_old_checkpoint = hello.token.as_deref().map(Credential::of_token);
        let earlier = self.roster.find(|client| {
            let own = client.registration().credential;
            !client.is_leaving() && (own == Some(credential) || own == in_an_old_checkpoint)
        });
        if earlier.is_some_and(|id| !self.is_gone(self.roster.client(id))) {
            return Err(Farewell::new(Reason::Refused, "the token is in use"));
        }
        Ok(earlier)
    }

    /// The client that a key's player had before, if its seat is waiting. Two who play on one machine have one
    /// key, and are told apart by their names.
    fn client_with_key(&self, credential: Credential, hello: &Hello) -> Option<ClientId> {
        let is_waiting = |client: &RemoteClient| {
            let is_theirs = client.registration().credential == Some(credential);
            is_theirs && self.is_gone(client) && !client.is_leaving()
        };
        let namesake = self.roster.find(|client| is_waiting(client) && client.name == hello.name);
        namesake.or_else(|| self.roster.find(is_waiting))
    }

    /// A process that has crashed is back long before its old link times out.
    fn is_gone(&self, client: &RemoteClient) -> bool {
        client.peer().is_none() || self.clock.now() - client.heard_at() > GONE_SECONDS
    }

    /// Gives a player who has come back in a new process their seats, under the id of a new ticket. The server
    /// does not have the old.
    fn take_place_of(&mut self, old_id: ClientId, id: ClientId) {
        self.close_replaced_connection(old_id);
        self.roster.change_id(old_id, id);
        self.sync.change_id(old_id, id);
        self.roster.client_mut(id).restart_numbering();
    }

    /// A client can find that its link is lost, and be back, before the server has noticed.
    fn close_replaced_connection(&mut self, id: ClientId) {
        let Some(old_peer) = self.roster.client(id).peer() else { return };
        let why = "its player came back on another connection";
        self.endpoint.close(self.clock.now(), old_peer, Farewell::new(Reason::Replaced, why));
        self.sync.end_stream(id, self.roster.client(id));
        self.roster.disconnect(id, self.clock.now());
    }

    fn welcome(&mut self, peer: Peer, id: ClientId, ticket: u128) {
        let client = self.roster.client(id);
        let name = self.endpoint.name_of(peer);
        tracing::info!("{name} joined, in the seats {:?}", client.seat_numbers());
        let seats = client.seats().to_vec();
        let timeout_seconds = self.hosting.timeout_seconds;
        let welcome =
            ToClient::Welcome { ticket, seats, timeout_seconds, handled: client.last_handled() };
        self.endpoint.admit(peer);
        self.endpoint.send(peer, &welcome.encode());

        // A spectator gets the welcome at once, and all that follows it late.
        let delay_seconds = self.hosting.spectator_delay_seconds;
        if delay_seconds > 0.0
            && client.is_spectator()
            && let Some(link) = self.endpoint.link_mut(peer)
        {
            link.delay_by(delay_seconds, self.hosting.bytes_per_second.into(), self.clock.now());
        }
    }

    /// The tick from which on a client that has heard so much needs the events of this epoch.
    fn first_unheard_tick(&self, heard: Option<EventsHeard>) -> u64 {
        match heard {
            Some(heard) if heard.epoch == self.epoch.number() => heard.before_tick,
            // It has been in the match, and missed the start of this epoch.
            Some(_) => 0,
            None => self.simulation.tick(),
        }
    }
}

/// Leaving.
impl Server {
    /// Disconnects the player in a seat, who is told why.
    pub fn remove(&mut self, seat: Seat, why: &str) -> Result {
        let peer = self.roster.player_in(seat).and_then(|id| self.roster.client(id).peer());
        let Some(peer) = peer else {
            return Err(error!(Missing, "no player is connected in seat {}", seat.0));
        };
        self.disconnect(peer, Farewell::new(Reason::Refused, why));
        Ok(())
    }

    /// Closes a peer's link, and tells it why.
    pub(super) fn disconnect(&mut self, peer: Peer, farewell: Farewell) {
        self.endpoint.close(self.clock.now(), peer, farewell.clone());
        self.handle_closed_link(peer, farewell);
    }

    /// Takes note of a link that has closed, whichever end did that.
    pub(super) fn handle_closed_link(&mut self, peer: Peer, farewell: Farewell) {
        let name = self.endpoint.name_of(peer);
        if farewell.is_orderly() {
            tracing::info!("{name} has gone: {farewell}");
        } else {
            tracing::warn!("{name} was dropped: {}", one_line(&farewell));
            self.stats.dropped += 1;
        }
        let Some(id) = self.roster.id_of(peer) else { return };
        self.sync.end_stream(id, self.roster.client(id));
        let has_left = farewell.reason == Reason::Left;
        if has_left && let Some(succession) = &mut self.succession {
            succession.forget(id);
        }
        // The player of a save who looks into its lobby and goes again has not left the match.
        let is_saved = self.lobby.is_open && self.roster.client(id).registration().has_joined;
        if farewell.reason == Reason::Lost || (has_left && is_saved) {
            self.roster.disconnect(id, self.clock.now());
        } else {
            self.roster.start_leaving(id);
        }
    }

    /// Gives up on the clients that have been gone too long, and forgets those that have left.
    pub(super) fn sweep_roster(&mut self) {
        self.roster.sweep(self.clock.now(), |id| self.sync.forget(id));
    }
}

fn check_identity(ours: &Identity, theirs: &Identity) -> Result<(), Farewell> {
    let Identity { game, version, fingerprint, .. } = ours;
    let Identity {
        game: their_game, version: their_version, fingerprint: their_fingerprint, ..
    } = theirs;
    let detail = if game != their_game {
        format!("the server plays {game:?}, and the client {their_game:?}")
    } else if version != their_version {
        format!(
            "the server has version {version} of the game, and the client version {their_version}"
        )
    } else if fingerprint != their_fingerprint {
        format!(
            "the rules differ: the server's fingerprint is {fingerprint}, and the client's \
             {their_fingerprint}"
        )
    } else {
        return Ok(());
    };
    Err(Farewell::new(Reason::Rules, detail))
}

/// Sees that a hello is within the limits, and that its join data is of a type that the rules take.
fn check_request(world: &World, hello: &Hello) -> Result<(), Farewell> {
    let join_data = || hello.seats.iter().flatten();
    let is_too_large = hello.seats.len() > limits::SEATS_PER_CLIENT
        || join_data().any(|data| data.to_bytes().len() > HELLO_FIELD_BYTES)
        || hello.token.as_ref().is_some_and(|token| token.len() > HELLO_FIELD_BYTES);
    if is_too_large {
        let detail = format!(
            "a client has at most {} seats, and 4 KiB of token and of join data for each",
            limits::SEATS_PER_CLIENT
        );
        return Err(Farewell::new(Reason::Limit, detail));
    }
    for data in join_data() {
        data.check_as_join_data(world).map_err(Farewell::of_bytes)?;
    }
    Ok(())
}
