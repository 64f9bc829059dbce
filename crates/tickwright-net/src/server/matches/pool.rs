//! The threads that many matches share, and the life of one match on them.
//!
//! A match is either in the schedule, until its next pass is due, or with the one thread that is making that pass.
//! An error or a panic ends that match. One whose pass never ends cannot be stopped, so it is given up with its
//! thread, and another thread takes that one's place.

use std::collections::BTreeMap;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use tickwright_core::{Result, catch_panic, math};

use super::lane::{Ending, Lane};
use super::router::Router;
use super::{Hooks, NewMatch, lock};
use crate::Server;
use crate::error::{error, one_line};

/// A thread whose pass has taken the first of these is replaced, and after the second its match is given up.
const SLOW_PASS: Duration = Duration::from_millis(250);
const STUCK_PASS: Duration = Duration::from_secs(30);
/// A match with nobody in its roster ends after so long, and waits longer for its first player.
const EMPTY: Duration = Duration::from_secs(2);
const UNVISITED: Duration = Duration::from_secs(10);
/// Between the passes of a match that has no tick to run and nobody to talk to.
const IDLE_SECONDS: f64 = 0.25;
/// Even a match that is behind lets the others have their turn.
const SHORTEST_WAIT_SECONDS: f64 = 0.0005;

/// Dropping it has the threads end.
pub struct Pool(Arc<Shared>);

struct Shared {
    router: Mutex<Router>,
    hooks: Hooks,
    schedule: Mutex<Schedule>,
    changed: Condvar,
}

#[derive(Default)]
struct Schedule {
    /// By when each is due, and its number.
    waiting: BTreeMap<(Instant, u64), Match>,
    /// By number.
    in_a_pass: BTreeMap<u64, Pass>,
    is_over: bool,
}

struct Pass {
    name: String,
    lane: Arc<Lane>,
    began_at: Instant,
    is_thread_replaced: bool,
}

pub struct Match {
    name: String,
    number: u64,
    lane: Arc<Lane>,
    /// It has the first of these until its first pass, and the second from then on.
    new: Option<NewMatch>,
    server: Option<Box<Server>>,
    last_pass_at: Instant,
    /// When it is to end if nobody is in it, unless it goes on regardless.
    ends_at: Option<Instant>,
    has_failed: bool,
}

impl Pool {
    pub fn start(router: Router, hooks: Hooks, threads: usize) -> Result<Self> {
        let pool = Self(Arc::new(Shared {
            router: Mutex::new(router),
            hooks,
            schedule: Mutex::default(),
            changed: Condvar::new(),
        }));
        for _ in 0..threads {
            pool.add_thread()?;
        }
        Ok(pool)
    }

    fn add_thread(&self) -> Result {
        let shared = self.0.clone();
        let spawned =
            std::thread::Builder::new().name("matches".into()).spawn(move || shared.work());
        spawned.map(drop).map_err(|cause| error!(Io, "cannot start a thread: {cause}"))
    }

    pub fn router(&self) -> MutexGuard<'_, Router> {
        lock(&self.0.router)
    }

    pub fn route(&self) {
        self.0.route(self.router());
    }

    pub fn replace_stuck_threads(&self) {
        lock(&self.0.schedule).in_a_pass.retain(|_, pass| {
            let taken = pass.began_at.elapsed();
            if taken > SLOW_PASS && !pass.is_thread_replaced {
                pass.is_thread_replaced = self.add_thread().is_ok();
            }
            if taken > STUCK_PASS {
                tracing::error!(
                    "match {} is given up: it has been in one tick for {STUCK_PASS:?}",
                    pass.name
                );
                pass.lane.lock().ending = Some(Ending::Failed);
            }
            taken <= STUCK_PASS
        });
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        lock(&self.0.schedule).is_over = true;
        self.0.changed.notify_all();
    }
}

impl Shared {
    fn route(&self, mut router: MutexGuard<'_, Router>) {
        router.route();
        for new in std::mem::take(&mut router.beginning) {
            lock(&self.schedule).waiting.insert((Instant::now(), new.number), new);
            self.changed.notify_one();
        }
    }

    fn work(&self) {
        while let Some(mut due) = self.wait_for_match() {
            // If another thread is routing, this match's datagrams are among what that one takes.
            if let Ok(router) = self.router.try_lock() {
                self.route(router);
            }
            let next_pass_at = due.run_pass(&self.hooks);

            let mut schedule = lock(&self.schedule);
            let Some(pass) = schedule.in_a_pass.remove(&due.number) else { return };
            if let Some(at) = next_pass_at {
                schedule.waiting.insert((at, due.number), due);
            }
            if pass.is_thread_replaced {
                self.changed.notify_one();
                return;
            }
        }
    }

    fn wait_for_match(&self) -> Option<Match> {
        let mut schedule = lock(&self.schedule);
        while !schedule.is_over {
            let now = Instant::now();
            let wait = match schedule.waiting.first_key_value() {
                Some(((due_at, _), _)) => due_at.saturating_duration_since(now),
                None => Duration::from_secs(3600),
            };
            if !wait.is_zero() {
                schedule = self
                    .changed
                    .wait_timeout(schedule, wait)
                    .unwrap_or_else(PoisonError::into_inner)
                    .0;
                continue;
            }
            let (_, due) = schedule.waiting.pop_first().expect("a match is due");
            let pass = Pass {
                name: due.name.clone(),
                lane: due.lane.clone(),
                began_at: now,
                is_thread_replaced: false,
            };
            schedule.in_a_pass.insert(due.number, pass);
            if !schedule.waiting.is_empty() {
                // The others may all have gone to sleep when there was nothing left to wait for.
                self.changed.notify_one();
            }
            return Some(due);
        }
        None
    }
}

impl Match {
    pub fn new(new: NewMatch, ends_when_empty: bool) -> Self {
        let now = Instant::now();
        Self {
            name: new.name.clone(),
            number: new.number,
            lane: new.lane.lane.clone(),
            new: Some(new),
            server: None,
            last_pass_at: now,
            ends_at: ends_when_empty.then_some(now + UNVISITED),
            has_failed: false,
        }
    }

    /// Gives when the next is due, unless the match has ended.
    fn run_pass(&mut self, hooks: &Hooks) -> Option<Instant> {
        let had_failed = self.has_failed;
        if let Err(error) = catch_panic(|| self.try_pass(hooks)).flatten() {
            tracing::error!("match {} has failed: {}", self.name, one_line(error));
            self.has_failed = true;
            // After one error it goes on, to tell its clients. After a second it gives that up.
            if had_failed {
                return self.end(hooks);
            }
        }
        let Some(server) = self.server.as_ref().filter(|server| !server.is_closed()) else {
            return self.end(hooks);
        };
        self.lane.publish(server);
        let is_idle = server.roster.is_empty() && !server.is_running();
        let seconds = if is_idle { IDLE_SECONDS } else { server.seconds_until_next_pass() };
        Some(self.last_pass_at + Duration::from_secs_f64(math::max(seconds, SHORTEST_WAIT_SECONDS)))
    }

    fn try_pass(&mut self, hooks: &Hooks) -> Result {
        if let Some(new) = self.new.take() {
            self.server = Some(Box::new((hooks.begin)(new)?));
            self.last_pass_at = Instant::now();
            self.ends_at = self.ends_at.and(Some(self.last_pass_at + UNVISITED));
        }
        let Some(server) = &mut self.server else { return Ok(()) };
        let now = Instant::now();
        let seconds = (now - self.last_pass_at).as_secs_f64();
        self.last_pass_at = now;
        if !server.roster.is_empty() {
            self.ends_at = self.ends_at.and(Some(now + EMPTY));
        }
        if self.ends_at.is_some_and(|at| now > at) || self.lane.lock().is_asked_to_stop {
            server.stop()?;
        }
        server.run_timed_pass(seconds)
    }

    fn end(&mut self, hooks: &Hooks) -> Option<Instant> {
        if let Some(mut server) = self.server.take() {
            self.lane.publish(&server);
            if let Err(error) = catch_panic(|| (hooks.end)(&self.name, &mut server)) {
                tracing::error!("after match {}: {}", self.name, one_line(error));
            }
        }
        self.lane.lock().ending =
            Some(if self.has_failed { Ending::Failed } else { Ending::Orderly });
        None
    }
}
