//! The handshake: who may join, and in which seats.

use tickwright_core::{__net, Seat, State};

use super::Server;
use super::member::{Connection, Member, Presence, Standing};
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
    pub fn seats(&self) -> usize {
        self.hello.seats.len()
    }

    /// The join data of the first of those seats, the second, and so on, if that is a `J`.
    pub fn join_data<J: State>(&self, nth: usize) -> Option<J> {
        self.hello.seats.get(nth)?.as_ref()?.get()
    }
}

impl Server {
    pub(super) fn greet(&mut self, peer: Peer, hello: Hello) -> Result<(), Farewell> {
        if let Some((farewell, _)) = &self.closing {
            return Err(farewell.clone());
        }
        self.check_rules(&hello)?;
        let is_kept = |ticket: &u128| {
            self.members.get(ticket).is_some_and(|own| !matches!(own.presence, Presence::Leaving))
        };
        let ticket = match hello.ticket.filter(is_kept) {
            Some(ticket) => ticket,
            None => self.enrol(hello)?,
        };
        if let Some(old) = self.members[&ticket].connection().map(|old| old.peer) {
            self.tickets.remove(&old);
            self.gate.close(
                self.now,
                old,
                Farewell::new(Reason::Replaced, "its player came back on another connection"),
            );
        }
        let seats = self.members[&ticket].seats.clone();
        tracing::info!(
            "peer {} joined, in the seats {:?}",
            peer.0,
            Vec::from_iter(seats.iter().map(|seat| seat.0))
        );
        self.gate.admit(peer);
        self.gate.send(
            peer,
            &ToClient::Welcome { ticket, seats, timeout: self.hosting.timeout }.encode(),
        );
        self.tickets.insert(peer, ticket);
        let connection =
            Connection { peer, feed: self.begin(peer), is_loaded: false, has_had_goodbye: false };
        self.members.get_mut(&ticket).expect("it is a member").presence =
            Presence::Here(connection);
        Ok(())
    }

    fn check_rules(&self, hello: &Hello) -> Result<(), Farewell> {
        let ((game, version, fingerprint), (theirs, their_version, their_fingerprint)) =
            (&self.identity, &hello.identity);
        let detail = match () {
            () if game != theirs => format!("the server plays {game:?}, and the client {theirs:?}"),
            () if version != their_version => format!(
                "the server has version {version} of the game, and the client version {their_version}"
            ),
            () if fingerprint != their_fingerprint => format!(
                "the rules differ: the server's fingerprint is {fingerprint}, and the client's {their_fingerprint}"
            ),
            () => return Ok(()),
        };
        Err(Farewell::new(Reason::Rules, detail))
    }

    /// Makes a newcomer a member, and gives its ticket.
    fn enrol(&mut self, hello: Hello) -> Result<u128, Farewell> {
        const TOKEN_BYTES: usize = 4096;
        const JOIN_DATA_BYTES: usize = 4096;
        let world = self.simulation.world();
        let is_large =
            |data: &__net::Packed| tickwright_core::Field::to_bytes(data).len() > JOIN_DATA_BYTES;
        if hello.seats.len() > limits::SEATS_PER_CLIENT
            || hello.seats.iter().flatten().any(is_large)
            || hello.token.as_ref().is_some_and(|own| own.len() > TOKEN_BYTES)
        {
            let most = limits::SEATS_PER_CLIENT;
            return Err(Farewell::new(
                Reason::Limit,
                format_args!(
                    "a client has at most {most} seats, and 4 KiB of token and of join data for each"
                ),
            ));
        }
        let joins = hello.seats.iter().map(|data| __net::join(Seat(0), data.clone()));
        joins
            .into_iter()
            .try_for_each(|join| __net::check_command(world, &join))
            .map_err(Farewell::of_bytes)?;

        let holds_token =
            |member: &Member| member.standing.token == hello.token && member.connection().is_some();
        let applicant = Applicant {
            hello: &hello,
            is_token_in_use: hello.token.is_some() && self.members.values().any(holds_token),
        };
        let mut checks = self.hosting.admissions.iter_mut();
        super::guarded(|| checks.try_for_each(|check| check(world, &applicant)))
            .map_err(|why| Farewell::new(Reason::Refused, why))?;

        let taken: std::collections::BTreeSet<_> =
            self.members.values().flat_map(|member| &member.seats).collect();
        let free = (0..self.hosting.seats).map(Seat).filter(|seat| !taken.contains(seat));
        let wanted = hello.seats.len();
        let seats: Vec<_> = free.zip(hello.seats).collect();
        let watching = self.members.values().filter(|member| member.seats.is_empty()).count();
        if seats.len() < wanted || (wanted == 0 && watching >= self.hosting.spectators.into()) {
            return Err(Farewell::new(
                Reason::Full,
                if wanted == 0 {
                    "there is no room for another spectator"
                } else {
                    "there is no free seat"
                },
            ));
        }
        let (ticket, standing) = (
            self.gate.secrets.wide(),
            Standing { seats, token: hello.token, has_joined: false, handled: 0 },
        );
        self.members.insert(ticket, Member::new(standing, Presence::Away(self.now)));
        Ok(ticket)
    }

    /// Closes a peer's link.
    pub(super) fn dismiss(&mut self, peer: Peer, farewell: Farewell) {
        self.gate.close(self.now, peer, farewell.clone());
        self.lose(peer, farewell);
    }

    /// Takes note of a link that has gone. Its seats are kept only if it may come back to them.
    pub(super) fn lose(&mut self, peer: Peer, farewell: Farewell) {
        match farewell.is_orderly() {
            true => tracing::info!("peer {} has gone: {farewell}", peer.0),
            false => {
                tracing::warn!("peer {} was dropped: {}", peer.0, farewell.detail.escape_debug());
            }
        }
        self.counts.dropped += u64::from(!farewell.is_orderly());
        let Some(member) =
            self.tickets.remove(&peer).and_then(|ticket| self.members.get_mut(&ticket))
        else {
            return;
        };
        member.presence = match farewell.reason {
            Reason::Lost if !member.seats.is_empty() => {
                Presence::Away(self.now + self.hosting.grace)
            }
            _ => Presence::Leaving,
        };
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
