//! The handshake: who may join, and in which seats.

use tickwright_core::{__net, Field, Occupant, State, World};

use super::Server;
use super::member::{Connection, Member, Presence, Standing};
use super::roster::{ticket_digest, token_digest};
use crate::error::one_line;
use crate::network::Network;
use crate::protocol::{Hello, ToClient};
use crate::{Farewell, Peer, Reason, limits};

/// One who wants to join, for [`Hosting::admit`](crate::Hosting::admit) to look at.
pub struct Applicant<'a> {
    hello: &'a Hello,
    pub(super) is_token_in_use: bool,
}

impl Applicant<'_> {
    /// What it gave [`Joining::token`](crate::Joining::token).
    pub fn token(&self) -> Option<&str> {
        self.hello.token.as_deref()
    }

    /// How many seats it wants. A spectator wants none.
    pub fn seats(&self) -> u16 {
        self.hello.seats.len().try_into().unwrap_or(u16::MAX)
    }

    /// Whether it says that it is a [test bot](crate::Joining::test_bot).
    pub fn is_test_bot(&self) -> bool {
        self.hello.is_test_bot
    }

    /// The join data of the first of those seats, the second, and so on, if that is a `J`.
    pub fn join_data<J: State>(&self, nth: u16) -> Option<J> {
        self.hello.seats.get(usize::from(nth))?.as_ref()?.get()
    }
}

impl Server {
    pub(super) fn greet(&mut self, peer: Peer, hello: Hello) -> Result<(), Farewell> {
        if let Some((farewell, _)) = &self.closing {
            return Err(farewell.clone());
        }
        self.check_rules(&hello)?;
        let is_kept = |secret: &u128| {
            let member = self.members.get(&ticket_digest(*secret));
            member.is_some_and(|own| !matches!(own.presence, Presence::Leaving))
        };
        let heard = hello.last_rejection;
        let is_new = hello.is_new;
        let events_heard = hello.events_heard;
        let occupant = if hello.is_test_bot { Occupant::TestBot } else { Occupant::Person };
        let network = self.gate.network_of(peer);
        let secret = match hello.ticket.filter(is_kept) {
            Some(secret) => secret,
            None => self.enrol(hello, network)?,
        };
        let ticket = ticket_digest(secret);
        if let Some(old) = self.members[&ticket].peer() {
            let why = "its player came back on another connection";
            self.tickets.remove(&old);
            self.gate.close(self.now, old, Farewell::new(Reason::Replaced, why));
        }
        let seats = self.members[&ticket].seats.clone();
        let numbers: Vec<_> = seats.iter().map(|seat| seat.0).collect();
        tracing::info!("{} joined, in the seats {numbers:?}", self.gate.name_of(peer));
        let welcome = ToClient::Welcome { ticket: secret, seats, timeout: self.hosting.timeout };
        self.gate.admit(peer);
        self.gate.send(peer, &welcome.encode());
        self.delay_if_spectating(peer, ticket);
        self.tickets.insert(peer, ticket);
        let connection = Connection::new(peer, self.begin(peer));
        let member = self.members.get_mut(&ticket).expect("it is a member");
        if is_new {
            member.start_over();
        }
        member.set_presence(Presence::Here(connection));
        member.occupant = Some(occupant);
        member.network = network;
        member.repeat_rejections(&mut self.gate, peer, heard);
        self.repeat_events(ticket, events_heard);
        Ok(())
    }

    fn delay_if_spectating(&mut self, peer: Peer, ticket: u128) {
        let seconds = self.hosting.spectator_delay;
        if seconds > 0.0
            && self.members[&ticket].seats.is_empty()
            && let Some(link) = self.gate.link(peer)
        {
            link.delay_by(seconds, self.hosting.bandwidth.into(), self.now);
        }
    }

    fn check_rules(&self, hello: &Hello) -> Result<(), Farewell> {
        let (game, version, fingerprint) = &self.identity;
        let (their_game, their_version, their_fingerprint) = &hello.identity;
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

    /// Makes a newcomer a member, and gives its ticket.
    fn enrol(&mut self, hello: Hello, network: Option<Network>) -> Result<u128, Farewell> {
        let world = self.simulation.world();
        check_request(world, &hello)?;
        let token = hello.token.as_deref().map(token_digest);
        let holder = self.members.iter().find(|(_, member)| {
            member.standing.token.is_some()
                && member.standing.token == token
                && !matches!(member.presence, Presence::Leaving)
        });
        let is_token_in_use = holder.is_some_and(|(_, member)| member.connection().is_some());
        let applicant = Applicant { hello: &hello, is_token_in_use };
        let mut checks = self.hosting.admissions.iter_mut();
        super::guarded(|| checks.try_for_each(|check| check(world, &applicant)))
            .map_err(|why| Farewell::new(Reason::Refused, why))?;

        // A signed token is one player's, and brings them back to their seats without a ticket.
        let old_ticket = holder.map(|(ticket, _)| *ticket).filter(|_| self.hosting.needs_token);
        let member = match old_ticket.and_then(|ticket| self.members.remove(&ticket)) {
            Some(mut member) => {
                member.start_over();
                member
            }
            None => {
                let free = self.free_seats(hello.seats.len(), network)?;
                let seats = free.into_iter().zip(hello.seats).collect();
                let standing = Standing { seats, token, has_joined: false, handled: 0 };
                Member::new(standing, Presence::Away(self.now), &self.hosting)
            }
        };
        let ticket = self.gate.secrets.wide();
        self.members.insert(ticket_digest(ticket), member);
        Ok(ticket)
    }

    /// Closes a peer's link.
    pub(super) fn dismiss(&mut self, peer: Peer, farewell: Farewell) {
        self.gate.close(self.now, peer, farewell.clone());
        self.lose(peer, farewell);
    }

    /// Takes note of a link that has gone. Its seats are kept only if it may come back to them.
    pub(super) fn lose(&mut self, peer: Peer, farewell: Farewell) {
        let name = self.gate.name_of(peer);
        if farewell.is_orderly() {
            tracing::info!("{name} has gone: {farewell}");
        } else {
            tracing::warn!("{name} was dropped: {}", one_line(&farewell));
        }
        self.counts.dropped += u64::from(!farewell.is_orderly());
        let Some(member) =
            self.tickets.remove(&peer).and_then(|ticket| self.members.get_mut(&ticket))
        else {
            return;
        };
        member.set_presence(match farewell.reason {
            Reason::Lost => Presence::Away(self.now + self.hosting.grace),
            _ => Presence::Leaving,
        });
    }

    /// Gives up on those who have been away too long, and forgets those of whom nothing is left.
    pub(super) fn sweep_members(&mut self) {
        self.members.retain(|_, member| {
            if matches!(member.presence, Presence::Away(until) if self.now > until) {
                member.presence = Presence::Leaving;
            }
            let is_in_the_world =
                member.has_orders() || (member.standing.has_joined && !member.seats.is_empty());
            is_in_the_world || !matches!(member.presence, Presence::Leaving)
        });
    }
}

fn check_request(world: &World, Hello { seats, token, .. }: &Hello) -> Result<(), Farewell> {
    const MOST_BYTES: usize = 4096;
    let data = || seats.iter().flatten();
    if seats.len() > limits::SEATS_PER_CLIENT
        || data().any(|data| data.to_bytes().len() > MOST_BYTES)
        || token.as_ref().is_some_and(|token| token.len() > MOST_BYTES)
    {
        let detail = format!(
            "a client has at most {} seats, and 4 KiB of token and of join data for each",
            limits::SEATS_PER_CLIENT
        );
        return Err(Farewell::new(Reason::Limit, detail));
    }
    data().try_for_each(|data| __net::check_join_data(world, data)).map_err(Farewell::of_bytes)
}
