//! Admission: who may join, who comes back to their seats, and what becomes of those who go.
//!
//! After the handshake a peer's first message is a hello. It has to be from a build with the server's
//! rules. If it brings the ticket of a client that is in the roster, it is that client again, with no more
//! questions. Anyone else is put to the game's checks, and is given free seats and a new ticket. Either
//! way it is welcomed, started on the epoch, and sent whatever it missed.
//!
//! When a link closes, its client's seats are kept only if the link was lost. A client that left, or was
//! sent away, leaves the world as soon as its waiting commands have run.

use tickwright_core::__replication::Precisions;
use tickwright_core::netcode::Identity;
use tickwright_core::{Field, Occupant, Result, Seat, World};

use crate::error::{error, one_line};
use crate::protocol::{EventsHeard, Hello, ToClient};
use crate::server::roster::{ClientId, Registration, token_digest};
use crate::sharing::Policy;
use crate::{Applicant, Farewell, Mode, Peer, Reason, Server, limits};

/// The most bytes of a token, and of one seat's join data.
const HELLO_FIELD_BYTES: usize = 4096;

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
        let ticket = match hello.ticket {
            Some(ticket) if self.roster.may_return(ClientId::of_ticket(ticket)) => ticket,
            _ => self.register(peer, &mut hello)?,
        };
        let id = ClientId::of_ticket(ticket);
        self.close_replaced_connection(id);
        self.welcome(peer, id, ticket);
        self.roster.connect(id, peer);
        self.start_stream(peer, id);

        let client = self.roster.client_mut(id);
        if hello.is_new {
            client.restart_numbering();
        }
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
        let token = hello.token.as_deref().map(token_digest);
        let token_holder = token.and_then(|token| {
            self.roster
                .find(|client| client.registration().token == Some(token) && !client.is_leaving())
        });
        let is_token_in_use =
            token_holder.is_some_and(|id| self.roster.client(id).peer().is_some());
        let applicant = Applicant::new(hello, is_token_in_use);
        if let Err(why) = self.hosting.check_applicant(world, &applicant) {
            return Err(Farewell::new(Reason::Refused, why));
        }

        // A signed token is one player's, and brings them back to their seats without a ticket.
        if self.hosting.needs_token
            && let Some(old_id) = token_holder
        {
            return Ok(self.reissue_ticket(old_id));
        }
        let free_seats =
            self.roster.free_seats(hello.seats.len(), self.endpoint.subnet_of(peer))?;
        let join_data = std::mem::take(&mut hello.seats);
        let seats = free_seats.into_iter().zip(join_data).collect();
        let registration = Registration { seats, token, has_joined: false, handled: 0 };
        let ticket = self.endpoint.draw_secret();
        self.roster.add(ClientId::of_ticket(ticket), registration, self.clock.now());
        Ok(ticket)
    }

    /// Gives a new ticket to a player who has come back in a new process. The server does not have the old.
    fn reissue_ticket(&mut self, old_id: ClientId) -> u128 {
        let ticket = self.endpoint.draw_secret();
        let id = ClientId::of_ticket(ticket);
        self.roster.change_id(old_id, id);
        self.sync.change_id(old_id, id);
        self.roster.client_mut(id).restart_numbering();
        ticket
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
        let welcome =
            ToClient::Welcome { ticket, seats, timeout_seconds: self.hosting.timeout_seconds };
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
        if farewell.reason == Reason::Lost {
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
