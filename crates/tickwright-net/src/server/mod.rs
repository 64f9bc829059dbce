//! The authoritative server. Each file here adds one part of its work.

mod admission;
mod checkpoint;
mod feed;
mod gate;
mod hosting;
mod inbox;
mod member;
#[cfg(feature = "metrics")]
mod metrics;
mod remote;
#[cfg(test)]
mod rogues;
#[cfg(not(target_family = "wasm"))]
mod run;
mod tick;
mod token;

use std::collections::BTreeMap;
use std::path::Path;

pub use admission::Applicant;
pub use hosting::{Hosting, Mode};
#[cfg(feature = "metrics")]
pub use metrics::MetricsPage;
pub use remote::{Remote, ServerStats};
use tickwright_core::{__net, Event, Hash, Result, Rules, Seat, Simulation, State, TickRate, math};
use tickwright_files::{Recorder, Recording};
pub use token::Tokens;

use self::checkpoint::Checkpoints;
use self::feed::Happenings;
use self::gate::Gate;
use self::member::Member;
use crate::error::error;
use crate::protocol::ToClient;
use crate::sharing::Policy;
use crate::state::{Index, Records, Scene};
use crate::{Farewell, Peer, Reason, Secrets, Transport, limits};

/// Runs a simulation for clients, and has the last word on it. [`Hosting`] makes one.
///
/// Move it on in one of three ways: [`run`](Self::run) on the system's clock, [`advance`](Self::advance)
/// by elapsed time, or [`step`](Self::step) by one tick.
pub struct Server {
    simulation: Simulation,
    hosting: Hosting,
    identity: (String, u32, Hash),
    gate: Gate,
    /// By ticket, which is the secret that lets a client back into its seats.
    members: BTreeMap<u128, Member>,
    tickets: BTreeMap<Peer, u128>,

    /// In seconds since it started.
    now: f64,
    /// How many ticks the clock is ahead of the simulation.
    owed: f64,
    speed: f64,
    is_paused: bool,
    /// How many seats have to have loaded before a tick runs, and until when it waits for the rest.
    gathering: Option<(u16, f64)>,
    /// Why it is closing, and when it gives up on telling the clients.
    closing: Option<(Farewell, f64)>,

    /// It counts the simulations that it has had.
    round: u32,
    /// The boundary that it last left the simulation at.
    reached: u64,
    /// In state sync.
    scene: Option<Scene>,
    happenings: Vec<Happenings>,
    unsent_ticks: u32,
    sent_at: f64,
    beat_at: f64,
    /// In input sync.
    last_journal: Vec<u8>,
    has_hints: bool,

    recorder: Option<Recorder>,
    checkpoints: Option<Checkpoints>,
    counts: ServerStats,
    remote: Remote,
}

/// How long a round waits for clients to load it, and a server that is closing for them to hear so.
const LOADING_SECONDS: f64 = 60.0;
const CLOSING_SECONDS: f64 = 5.0;

impl Hosting {
    /// Starts serving a simulation, at its own rate. It has to keep history, to undo a failed tick.
    pub fn start(
        mut self,
        mut simulation: Simulation,
        transport: impl Transport + 'static,
    ) -> Result<Server> {
        self.validate()?;
        let secrets = self.secrets.take().map_or_else(Secrets::from_entropy, Ok)?;
        let (round, members) = checkpoint::read_roster(self.roster.as_deref(), self.grace)?;
        let server = Server {
            scene: self.prepare(&mut simulation)?,
            identity: __net::identity(&simulation.rules()),
            gate: Gate::new(Box::new(transport), self.bandwidth.into(), self.timeout, secrets)?,
            members,
            tickets: BTreeMap::new(),
            now: 0.0,
            owed: 0.0,
            speed: 1.0,
            is_paused: false,
            gathering: (self.wait_for > 0).then_some((self.wait_for, 0.0)),
            closing: None,
            round,
            reached: simulation.tick(),
            happenings: Vec::new(),
            unsent_ticks: 0,
            sent_at: 0.0,
            beat_at: 0.0,
            last_journal: Vec::new(),
            has_hints: false,
            recorder: None,
            checkpoints: self.checkpoints.take().map(|(path, every)| Checkpoints::new(path, every)),
            counts: ServerStats::default(),
            remote: Remote::default(),
            simulation,
            hosting: self,
        };
        Ok(server).map(|mut server: Server| (server.publish(), server).1)
    }

    /// Sees that a simulation can be served, and gives what state sync needs for it.
    fn prepare(&self, simulation: &mut Simulation) -> Result<Option<Scene>> {
        let (rules, policy) = (simulation.rules(), Policy::of(&simulation.rules()));
        let layout = policy.layout(&rules)?;
        if !__net::has_history(simulation) {
            return Err(error!(
                Argument,
                "a server needs a simulation with history, to undo a tick that a command fails"
            ));
        }
        match (self.mode, &policy.hides) {
            (Mode::State, _) => {
                __net::take_events(simulation);
                Ok(Some(Scene {
                    index: Index::new(policy.clone()),
                    records: Records::new(layout),
                    policy,
                }))
            }
            (_, Some(secret)) if !self.waives_hiding => Err(error!(
                Rules,
                "the rules hide {secret}, and input sync sends every client everything; use state sync, or `Hosting::waive_hiding`"
            )),
            _ => Ok(None),
        }
    }
}

impl Server {
    /// A server with the default [`Hosting`], of a new world at 20 ticks a second.
    pub fn new(rules: Rules, transport: impl Transport + 'static) -> Result<Self> {
        Hosting::new().start(Simulation::new("server", TickRate::hz(20), rules)?, transport)
    }

    /// The simulation.
    pub fn simulation(&self) -> &Simulation {
        &self.simulation
    }

    /// The simulation, to edit it, to send it the host's commands, or to rewind it. All of that reaches
    /// the clients. To put another in its place, use [`switch`](Self::switch).
    pub fn simulation_mut(&mut self) -> &mut Simulation {
        &mut self.simulation
    }

    /// Takes in what has come, runs the ticks that are due after so many more seconds, and sends.
    /// It returns the ticks run.
    ///
    /// # Errors
    /// A command whose handling fails is rejected, and is no error. After any other failure the
    /// server has written its checkpoint, and is [closing](Self::close).
    pub fn advance(&mut self, seconds: f64) -> Result<u64> {
        self.advance_by(seconds, u64::MAX)
    }

    /// Runs exactly one tick, unless it is paused, waiting or closing, and says whether the game goes
    /// on. For everything else it takes one tick's time to have passed.
    pub fn step(&mut self) -> Result<bool> {
        self.advance_by(self.simulation.rate().tick_seconds() / self.speed, 1)?;
        Ok(!self.simulation.is_over() && self.closing.is_none())
    }

    /// The seconds until it next has something to do, unless a datagram comes sooner.
    pub fn seconds_until_due(&self) -> f64 {
        let period = self.simulation.rate().tick_seconds() / self.speed;
        match self.is_running() && self.owed < 1.0 {
            true => (1.0 - self.owed) * period,
            false => math::max(self.beat_at + period - self.now, 0.0),
        }
    }

    /// Stops the ticks or starts them again, for everyone.
    pub fn set_paused(&mut self, is_paused: bool) {
        self.is_paused = is_paused;
    }

    /// Runs the ticks at a multiple of their rate, from 1/16 to 8, for everyone.
    pub fn set_speed(&mut self, speed: f64) -> Result {
        match speed {
            0.0625..=8.0 => {
                let _: () = self.speed = speed;
                Ok(())
            }
            _ => Err(error!(Argument, "a speed is from 1/16 to 8, not {speed}")),
        }
    }

    /// Goes on with another simulation under the same rules: a level, a rematch or a save. Players
    /// keep their connections and seats, and join it. With `wait`, no tick runs until all have loaded
    /// it, or a minute has passed.
    pub fn switch(&mut self, mut next: Simulation, wait: bool) -> Result {
        if __net::identity(&next.rules()) != self.identity {
            return Err(error!(Rules, "the next simulation has other rules than the clients do"));
        }
        self.hosting.prepare(&mut next)?;
        if let Some(Err(error)) =
            self.recorder.as_mut().map(|own| own.switch(&mut self.simulation, &mut next))
        {
            tracing::error!("the recording has stopped: {error}");
        }
        let replaced = self.simulation.replace(next);
        self.members.values_mut().for_each(|member| member.standing.has_joined = false);
        self.gathering = self.gathering.or(wait.then_some((0, self.now + LOADING_SECONDS)));
        self.next_round().and(replaced)
    }

    /// Sends an event to one player's bus. It belongs to no tick, and is in no replay.
    pub fn tell<E: State>(&mut self, seat: Seat, event: impl Into<Event<E>>) -> Result {
        let message = ToClient::Told(__net::queue_event(self.simulation.world(), event.into())?);
        self.peer_in(seat).map(|peer| self.gate.send(peer, &message.encode()))
    }

    /// Disconnects the player in a seat, who is told why.
    pub fn remove(&mut self, seat: Seat, why: &str) -> Result {
        self.peer_in(seat).map(|peer| self.dismiss(peer, Farewell::new(Reason::Refused, why)))
    }

    /// Records a replay from here until it closes.
    pub fn record(&mut self, recording: Recording, path: impl AsRef<Path>) -> Result {
        let new = recording.to_file(path, &mut self.simulation)?;
        self.recorder.replace(new).map_or(Ok(()), |old| old.finish(&mut self.simulation))
    }

    /// Runs no more ticks, ends its replay, writes its checkpoint, and starts telling its clients.
    /// Go on advancing it until it [is closed](Self::is_closed), which takes at most five seconds.
    pub fn close(&mut self) -> Result {
        self.close_with(match self.simulation.is_over() {
            true => Farewell::new(Reason::Over, "the game is over"),
            false => Farewell::new(Reason::Stopped, "the server has stopped"),
        })
    }

    /// Whether it has been closed, and its clients have gone.
    pub fn is_closed(&self) -> bool {
        self.closing.is_some() && self.tickets.is_empty()
    }

    fn close_with(&mut self, farewell: Farewell) -> Result {
        if self.closing.is_some() {
            return Ok(());
        }
        self.closing = Some((farewell, self.now + CLOSING_SECONDS));
        let recorded = self.recorder.take().map_or(Ok(()), |own| own.finish(&mut self.simulation));
        self.write_last_checkpoint().and(recorded)
    }

    fn advance_by(&mut self, seconds: f64, most: u64) -> Result<u64> {
        if !(seconds.is_finite() && seconds >= 0.0) {
            return Err(error!(
                Argument,
                "elapsed time must be finite and not negative, not {seconds}"
            ));
        }
        self.now += seconds;
        let outcome = self.work(seconds, most).inspect_err(|error| {
            // What went wrong may tell of what is hidden, so it stays in the server's log.
            let closed = self.close_with(Farewell::new(Reason::Failed, "the server has failed"));
            closed.unwrap_or_else(|second| tracing::error!("after `{error}`: {second}"));
        });
        self.see_off();
        self.gate.flush(self.now);
        self.publish();
        outcome
    }

    fn work(&mut self, seconds: f64, most: u64) -> Result<u64> {
        self.do_errands()?;
        if self.simulation.tick() != self.reached {
            self.next_round()?;
        }
        self.receive()?;
        let ran = self.run_due(seconds, most)?;
        if ran > 0
            || self.now - self.beat_at >= self.simulation.rate().tick_seconds() / self.speed * 1.01
            || (most == 1)
        {
            self.beat()?;
        }
        self.send_hints();
        self.keep_checkpoint();
        if self.hosting.ticks == Some(0) {
            self.close()?;
        }
        let is_over = self.simulation.is_over() && self.closing.is_none();
        if let Some(next) = self.hosting.next.as_mut().filter(|_| is_over) {
            match next(&self.simulation)? {
                Some(next) => self.switch(next, true)?,
                None => self.hosting.next = None,
            }
        }
        Ok(ran)
    }

    fn run_due(&mut self, seconds: f64, most: u64) -> Result<u64> {
        /// A sum that rounding leaves this near to a whole tick is one.
        const SLACK: f64 = 1e-9;
        if !self.is_running() {
            self.members.values_mut().for_each(|member| member.late_since = None);
            self.gathering.take_if(|(players, until)| {
                let seated = self.members.values().filter_map(|member| {
                    Some((member.seats.len(), member.connection()?.is_loaded))
                });
                let (loaded, all) = seated.fold((0, 0), |(loaded, all), (seats, is)| {
                    (loaded + seats * usize::from(is), all + seats)
                });
                loaded >= usize::from(*players) && (loaded == all || self.now > *until)
            });
            return Ok(0);
        }
        // After a stall it catches up by a second at most, and gives up the rest.
        let rate = self.speed / self.simulation.rate().tick_seconds();
        self.owed = math::min(self.owed + seconds * rate, rate.clamp(2.0, 60.0));
        let mut ran = 0;
        while ran < most && self.owed + SLACK >= 1.0 && self.is_running() && self.has_inputs() {
            self.run_tick()?;
            (self.owed, self.reached, ran) = (self.owed - 1.0, self.simulation.tick(), ran + 1);
            self.hosting.ticks = self.hosting.ticks.map(|left| left - 1);
        }
        Ok(ran)
    }

    fn is_running(&self) -> bool {
        let is_held = self.is_paused || self.gathering.is_some() || self.closing.is_some();
        !is_held && !self.simulation.is_over() && self.hosting.ticks != Some(0)
    }

    /// Starts every client anew on the simulation as it now is.
    fn next_round(&mut self) -> Result {
        (self.round, self.reached, self.owed) =
            (self.round.wrapping_add(1), self.simulation.tick(), 0.0);
        self.scene = self.hosting.prepare(&mut self.simulation)?;
        self.happenings.clear();
        self.checkpoints.iter_mut().for_each(Checkpoints::make_due);
        for member in self.members.values_mut() {
            member.inputs.clear();
            member.awaited = None;
        }
        for (peer, ticket) in self.tickets.clone() {
            let feed = self.begin(peer);
            let connection =
                self.members.get_mut(&ticket).and_then(Member::connection_mut).expect("it is here");
            (connection.feed, connection.is_loaded) = (feed, false);
        }
        Ok(())
    }

    fn window(&self) -> u32 {
        let second = self.simulation.rate().ticks_in(1.0).clamp(2, limits::WINDOW_TICKS.into());
        self.hosting.window.unwrap_or(second as u32)
    }

    fn peer_in(&self, seat: Seat) -> Result<Peer> {
        let member = self.members.values().find(|member| member.seats.contains(&seat));
        let peer = member.and_then(Member::connection).map(|connection| connection.peer);
        peer.ok_or_else(|| error!(Missing, "no player is connected in seat {}", seat.0))
    }
}

/// Runs the game's check of something that a client sent. A panic in it turns that down.
fn guarded<T>(check: impl FnOnce() -> Result<T>) -> Result<T> {
    let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(check));
    outcome.unwrap_or_else(|_| Err(error!(Panic, "the server's check of it panicked")))
}
