//! Statistics and news.

use tickwright_core::Result;
use tickwright_net::{Client, ClientStats, Farewell, News, ServerStats, Ticket, Waiting};

use crate::Session;
use crate::driver::Kind;

/// How a match is doing, from [`Session::stats`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SessionStats {
    /// How many ticks have been played since the session began, in all levels. Over a network those are
    /// the server's. Ticks that are sought over or predicted do not count, nor those of a dedicated server
    /// under [`run`](Session::run).
    pub ticks_played: u64,
    /// The connection of a host's or a guest's own player.
    pub client: Option<ClientStats>,
    /// The server, if it runs on this machine.
    pub server: Option<ServerStats>,
}

/// Counts the ticks that have been played.
#[derive(Default)]
pub(crate) struct TickCount {
    total: u64,
    /// A client's statistics when it was last looked at.
    last_seen: ClientStats,
}

impl TickCount {
    /// A client's own ticks are predictions, so what counts is how far the server has confirmed. That
    /// jumps as a level is loaded, with no tick played.
    fn follow(&mut self, client: ClientStats) {
        if client.starts == self.last_seen.starts {
            self.total += client.confirmed_tick.saturating_sub(self.last_seen.confirmed_tick);
        }
        self.last_seen = client;
    }
}

/// How it is going.
impl Session {
    /// Its statistics.
    pub fn stats(&self) -> SessionStats {
        SessionStats {
            ticks_played: self.played.total,
            client: self.client().map(Client::stats),
            server: self.server().map(|server| server.remote().stats()),
        }
    }

    /// The next thing that has happened to its connection, if there is one. Call it until there is none.
    pub fn poll(&mut self) -> Option<News> {
        self.client_mut()?.poll()
    }

    /// Whether the simulation has the match's state. A host's and a guest's has not while it connects
    /// or loads, nor once its connection has ended.
    pub fn is_playing(&self) -> bool {
        self.client().is_none_or(Client::is_playing)
    }

    /// What holds the match up, if anything does. It prints as a line for a player.
    pub fn waiting(&self) -> Option<Waiting> {
        match self.kind() {
            Some(Kind::Host(host)) => host.waiting(),
            Some(Kind::Room(room)) => room.waiting(),
            Some(Kind::Guest(client)) => client.waiting(),
            Some(_) => None,
            None => self.server()?.waiting(),
        }
    }

    /// Whether its connection was lost, and it has not got back into the match since.
    pub fn is_interrupted(&self) -> bool {
        self.client().is_some_and(Client::is_interrupted)
    }

    /// Why its connection has ended for good, if it has.
    pub fn farewell(&self) -> Option<&Farewell> {
        self.client()?.farewell()
    }

    /// What [brings its player back](tickwright_net::Joining::ticket) to their seats from another
    /// session, once the server has admitted them.
    pub fn ticket(&self) -> Option<Ticket> {
        self.client()?.ticket()
    }

    /// Runs something that runs ticks and returns how many, and adds those to the count.
    pub(crate) fn counting_ticks(
        &mut self,
        run: impl FnOnce(&mut Self) -> Result<u64>,
    ) -> Result<u64> {
        let tick_before = self.simulation().tick();
        let outcome = run(self);
        if let Some(client) = self.client() {
            self.played.follow(client.stats());
        } else if let Ok(ticks) = outcome {
            self.played.total += ticks;
        } else {
            // The ticks before the one that failed stand.
            self.played.total += self.simulation().tick().saturating_sub(tick_before);
        }
        outcome
    }
}
