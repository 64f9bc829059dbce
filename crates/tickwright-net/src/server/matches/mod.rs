//! Many matches in one process, on one transport and one pool of threads.
//!
//! Each match is a whole [`Server`], whose transport is a *lane* of the real one. The router reads a client's
//! request for a link, chooses its match, and from then on puts that peer's datagrams in that lane. The pool gives
//! each match a pass when its next tick is due, on whichever thread is free.
//!
//! A match begins when its first player comes, and ends when its last has gone. So room for one costs nothing.
//!
//! | File | Job |
//! |---|---|
//! | this one | The options, and the loop that watches over the rest |
//! | `router.rs` | Choosing a match for each client, and beginning those that are wanted |
//! | `lane.rs` | What the router and one match share |
//! | `pool.rs` | The threads, and the life of one match on them |

#![expect(
    clippy::disallowed_types,
    reason = "the clock paces the matches from outside their ticks"
)]

mod lane;
mod pool;
mod router;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tickwright_core::{Result, Simulation};

use self::lane::{LaneEnd, SharedTransport};
use self::pool::Pool;
use self::router::Router;
use crate::error::error;
use crate::transport::usable_size;
use crate::{Hosting, Server, ServerStats, Tokens, Transport, cores, limits};

/// How often newcomers are looked for. A match's own datagrams are also routed before each of its passes.
const ROUND: Duration = Duration::from_millis(20);

/// A server of many matches. A failure in one ends that one alone.
///
/// ```
/// # use tickwright_core::*;
/// use tickwright_net::{Hosting, Matches, SimulatedNetwork};
///
/// let matches = Matches::new(50, |new| {
///     let yard = Simulation::new("yard", TickRate::hz(20), Rules::new())?;
///     new.start(Hosting::new().seats(4), yard)
/// });
/// // Another thread would call this, as on a signal.
/// matches.remote().stop();
/// matches.run(SimulatedNetwork::new(0).server())?;
/// # Ok::<(), Error>(())
/// ```
#[must_use]
pub struct Matches {
    settings: Settings,
    hooks: Hooks,
    threads: usize,
    /// The matches that begin with no player.
    first: Vec<String>,
    remote: MatchesRemote,
}

#[derive(Clone)]
struct Settings {
    most_running: usize,
    most_in_all: u64,
    most_per_address: usize,
    usual_seats: usize,
    tokens: Option<Tokens>,
}

struct Hooks {
    begin: Box<dyn Fn(NewMatch) -> Result<Server> + Send + Sync>,
    end: Box<dyn Fn(&str, &mut Server) + Send + Sync>,
}

/// A match that is to begin, for [`Matches::new`]'s function to [start](Self::start).
pub struct NewMatch {
    name: String,
    number: u64,
    lane: LaneEnd,
    tokens: Option<Tokens>,
}

/// A hold on some [`Matches`] from any thread. Clones are the same.
#[derive(Clone, Default)]
pub struct MatchesRemote(Arc<Mutex<Control>>);

#[derive(Default)]
struct Control {
    stats: MatchesStats,
    is_draining: bool,
    is_stopping: bool,
}

/// How a server of many matches is doing.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct MatchesStats {
    /// How many matches are running.
    pub running: u64,
    /// How many have ended.
    pub ended: u64,
    /// How many of those failed, or could not begin.
    pub failed: u64,
    /// The seats whose player is connected.
    pub players: u64,
    /// How many more players who name no match there is room for.
    pub free_seats: u64,
    /// Whether it has stopped beginning matches.
    pub is_draining: bool,
    /// A count that goes up for as long as it runs.
    pub rounds: u64,
    /// The spectators, and the bytes, desyncs, rejections and dropped peers of every match so far.
    pub totals: ServerStats,
}

impl Matches {
    /// Up to so many at a time, each of which `begin` makes when its first player comes. That is called on one of
    /// the pool's threads.
    pub fn new(
        most: usize,
        begin: impl Fn(NewMatch) -> Result<Server> + Send + Sync + 'static,
    ) -> Self {
        Self {
            settings: Settings {
                most_running: most,
                most_in_all: u64::MAX,
                most_per_address: 8,
                usual_seats: 1,
                tokens: None,
            },
            hooks: Hooks { begin: Box::new(begin), end: Box::new(|_, _| {}) },
            threads: cores::count(),
            first: Vec::new(),
            remote: MatchesRemote::default(),
        }
    }

    /// How many threads the matches share, from 1 to 256. The default is one for each core.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// Admits only those who bring [one of these](Hosting::require_token), and begins no match for anyone else.
    /// A token that names a match takes its holder there, and any other only to a match that is open to all.
    pub fn require_token(mut self, tokens: Tokens) -> Self {
        self.settings.tokens = Some(tokens);
        self
    }

    /// How many of the running matches one address may have begun, where there are no tokens. The default is 8, and
    /// loopback has no limit.
    pub fn per_address(mut self, matches: usize) -> Self {
        self.settings.most_per_address = matches;
        self
    }

    /// How many seats a match [has](Server::seat_count), so that the [free ones](MatchesStats::free_seats) can be
    /// counted before any has begun. The default is 1.
    pub fn usual_seats(mut self, seats: usize) -> Self {
        self.settings.usual_seats = seats;
        self
    }

    /// Begins a match at once, which anyone can be sent to, and which goes on with no player in it.
    pub fn begin_with(mut self, name: impl Into<String>) -> Self {
        self.first.push(name.into());
        self
    }

    /// Begins only so many in all, and stops when they have ended.
    pub fn stop_after(mut self, matches: u64) -> Self {
        self.settings.most_in_all = matches;
        self
    }

    /// Is called with the name and the server of each match that has ended, on one of the pool's threads.
    pub fn on_end(mut self, end: impl Fn(&str, &mut Server) + Send + Sync + 'static) -> Self {
        self.hooks.end = Box::new(end);
        self
    }

    /// A hold on it for other threads, which also says how it is doing.
    pub fn remote(&self) -> MatchesRemote {
        self.remote.clone()
    }

    /// Serves on the system's clock, until it is [stopped](MatchesRemote::stop) or has
    /// [drained](MatchesRemote::drain).
    ///
    /// # Errors
    /// The transport's. That of a match is logged, and counted in the [statistics](MatchesStats::failed).
    pub fn run(self, transport: impl Transport + 'static) -> Result {
        if self.settings.most_running == 0 || !(1..=limits::THREADS).contains(&self.threads) {
            return Err(error!(
                Argument,
                "there has to be room for a match, and 1 to {} threads",
                limits::THREADS
            ));
        }
        let transport = SharedTransport::new(usable_size(&transport)?, Box::new(transport));
        let mut router = Router::new(self.settings, transport)?;
        for name in self.first {
            router.begin_unasked(name)?;
        }
        let pool = Pool::start(router, self.hooks, self.threads)?;
        let mut outcome = Ok(());
        loop {
            pool.route();
            pool.replace_stuck_threads();
            let mut router = pool.router();
            if let Some(failure) = router.take_failure() {
                outcome = outcome.and(Err(failure));
                self.remote.stop();
            }
            let mut control = lock(&self.remote.0);
            if control.is_draining {
                router.drain(control.is_stopping);
            }
            control.stats = router.sweep();
            if router.is_done() {
                return outcome;
            }
            drop((control, router));
            std::thread::sleep(ROUND);
        }
    }
}

impl NewMatch {
    /// What its players or their tokens have named it. For those who named none it is drawn by lot.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Counts the matches that have begun here, from 1.
    pub fn number(&self) -> u64 {
        self.number
    }

    /// Starts serving a simulation, as [`Hosting::start`] does. Its work for clients stays on one thread.
    pub fn start(self, mut hosting: Hosting, simulation: Simulation) -> Result<Server> {
        hosting.match_name = Some(self.name);
        hosting.tokens = self.tokens.or(hosting.tokens);
        hosting.threads(1).start(simulation, self.lane)
    }
}

impl MatchesRemote {
    /// How it is doing.
    pub fn stats(&self) -> MatchesStats {
        lock(&self.0).stats.clone()
    }

    /// Has it begin no more matches, and stop when those that are running have ended.
    pub fn drain(&self) {
        lock(&self.0).is_draining = true;
    }

    /// Has it [close](Server::close) every match, and stop.
    pub fn stop(&self) {
        let mut control = lock(&self.0);
        control.is_draining = true;
        control.is_stopping = true;
    }
}

/// A panic in one match must not keep the others from what they share.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
