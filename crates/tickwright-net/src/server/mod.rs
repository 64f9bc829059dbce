//! The authoritative server. Each file here adds one part of its work.

mod admission;
mod behind;
mod checkpoint;
mod fair;
mod feed;
mod gate;
mod hosting;
mod inbox;
mod leap;
mod member;
#[cfg(all(feature = "metrics", not(target_family = "wasm")))]
mod metrics;
mod missed;
mod pacing;
mod relay;
mod remote;
#[cfg(test)]
mod rogues;
mod roster;
mod round;
#[cfg(not(target_family = "wasm"))]
mod run;
mod seats;
mod stats;
mod tick;
mod token;
mod updates;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

pub use admission::Applicant;
pub use hosting::{Hosting, Mode};
#[cfg(all(feature = "metrics", not(target_family = "wasm")))]
pub use metrics::MetricsPage;
pub use remote::Remote;
pub use stats::ServerStats;
use tickwright_core::{
    __net, Event, Feed, Hash, Result, Rules, Seat, Simulation, State, TickRate, math,
};
use tickwright_files::{Recorder, Recording};
pub use token::Tokens;

use self::behind::Strain;
use self::checkpoint::Checkpoints;
use self::fair::InputWait;
use self::gate::Gate;
use self::member::{Member, Presence};
use self::missed::EventLog;
use self::round::{Gathering, Progress};
use self::updates::Happenings;
use crate::error::error;
use crate::protocol::ToClient;
use crate::state::Scene;
use crate::{Farewell, Peer, Reason, Secrets, Transport, Waiting, limits};

/// Runs a simulation for clients, and has the last word on it. [`Hosting`] makes one.
///
/// Move it on in one of three ways: [`run`](Self::run) on the system's clock, [`advance`](Self::advance)
/// by elapsed time, or [`step`](Self::step) by one tick.
pub struct Server {
    simulation: Simulation,
    hosting: Hosting,
    identity: (String, u32, Hash),
    gate: Gate,
    /// By the digest of its ticket, which is the secret that lets a client back into its seats. Past
    /// the handshake, a "ticket" is that digest.
    members: BTreeMap<u128, Member>,
    tickets: BTreeMap<Peer, u128>,
    /// The seats that the level has.
    seats: BTreeSet<Seat>,
    bots: BTreeMap<Seat, Box<dyn Feed>>,
    /// The seats that were taken as the round began, and until when they are kept for a player.
    inherited: (Vec<Seat>, f64),

    /// In seconds since it started.
    now: f64,
    /// How many ticks the clock is ahead of the simulation.
    owed: f64,
    /// What [`set_speed`](Self::set_speed) was given.
    base_speed: f64,
    /// The time scale of the player who hosts.
    time_scale: f64,
    /// The product of those two, within the limits.
    speed: f64,
    /// The fraction of a tick that the leaps so far have left over.
    leap_remainder: f64,
    /// What its last leap came to.
    achieved_speed: f64,
    is_paused: bool,
    /// Whether the engine of the player who hosts is paused.
    pub(crate) is_host_paused: bool,
    strain: Strain,
    input_wait: InputWait,
    gathering: Option<Gathering>,
    /// Why it is closing, and when it gives up on telling the clients.
    closing: Option<(Farewell, f64)>,

    /// It counts the simulations that it has had.
    round: u32,
    /// Where the server last left the simulation.
    reached: Progress,
    /// In state sync.
    scene: Option<Scene>,
    happenings: Vec<Happenings>,
    unsent_ticks: u32,
    sent_at: f64,
    beat_at: f64,
    /// In input sync.
    last_journal: Vec<u8>,
    has_hints: bool,
    events: EventLog,

    recorder: Option<Recorder>,
    checkpoints: Option<Checkpoints>,
    counts: ServerStats,
    remote: Remote,
}

/// How long a server that is closing waits for its clients to hear so.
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
        let (round, members) = roster::read_roster(&self)?;
        let checkpoints =
            self.checkpoints.take().map(|(path, every)| Checkpoints::new(path, every));
        let mut server = Server {
            scene: self.prepare(&mut simulation)?,
            identity: __net::identity(&simulation.rules()),
            gate: Gate::new(Box::new(transport), self.bandwidth.into(), self.timeout, secrets)?,
            members,
            tickets: BTreeMap::new(),
            seats: BTreeSet::new(),
            bots: (self.bots)(simulation.world()).into_iter().collect(),
            inherited: (simulation.world().seats().collect(), self.grace),
            now: 0.0,
            owed: 0.0,
            base_speed: 1.0,
            time_scale: 1.0,
            speed: 1.0,
            leap_remainder: 0.0,
            achieved_speed: 1.0,
            is_paused: false,
            is_host_paused: false,
            strain: Strain::default(),
            input_wait: InputWait::default(),
            gathering: (self.wait_for > 0)
                .then_some(Gathering { seats: self.wait_for, until: 0.0 }),
            closing: None,
            round,
            reached: Progress::of(&simulation),
            happenings: Vec::new(),
            unsent_ticks: 0,
            sent_at: 0.0,
            beat_at: 0.0,
            last_journal: Vec::new(),
            has_hints: false,
            events: EventLog::default(),
            recorder: None,
            checkpoints: checkpoints.transpose()?,
            counts: ServerStats::default(),
            remote: Remote::default(),
            simulation,
            hosting: self,
        };
        server.open_seats()?;
        server.publish();
        Ok(server)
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

    /// Stops the ticks or starts them again, for everyone.
    pub fn set_paused(&mut self, is_paused: bool) {
        self.is_paused = is_paused;
    }

    /// Runs the ticks at a multiple of their rate, from 1/16 to 1,000,000, for everyone.
    ///
    /// Above 8 it leaps over many ticks at a time, skipping the idle ones, and is slower than was asked if
    /// there are too many others. Clients then predict nothing, and only their commands count, not their
    /// inputs. Fair mode does not leap.
    pub fn set_speed(&mut self, speed: f64) -> Result {
        let most = self.most_speed();
        if !(limits::LEAST_SPEED..=most).contains(&speed) {
            return Err(error!(Argument, "a speed is from 1/16 to {most}, not {speed}"));
        }
        self.base_speed = speed;
        self.scale_time(self.time_scale);
        Ok(())
    }

    /// The two factors are kept apart, so that a product which meets a limit changes neither.
    pub(crate) fn scale_time(&mut self, scale: f64) {
        self.time_scale = scale;
        self.speed = (self.base_speed * scale).clamp(limits::LEAST_SPEED, self.most_speed());
    }

    fn most_speed(&self) -> f64 {
        if self.hosting.mode == Mode::Fair { limits::PREDICTED_SPEED } else { Simulation::MAX_WARP }
    }

    /// The speed that was asked for, times the time scale of a player who hosts.
    pub fn speed(&self) -> f64 {
        self.speed
    }

    /// The speed that its last leap came to, or while it does not leap the one that was asked for.
    pub fn achieved_speed(&self) -> f64 {
        if self.is_leaping() { self.achieved_speed } else { self.speed }
    }

    /// What keeps its ticks from running at their rate, if anything does. Its clients are told.
    pub fn waiting(&self) -> Option<Waiting> {
        let late_seats = &self.input_wait.late_seats;
        if self.closing.is_some() {
            None
        } else if self.is_paused || self.is_host_paused {
            Some(Waiting::Paused)
        } else if let Some(waiting) = self.missing_from_gathering() {
            Some(waiting)
        } else if !late_seats.is_empty() {
            Some(Waiting::Inputs(late_seats.clone()))
        } else {
            self.is_behind().then_some(Waiting::ServerBehind)
        }
    }

    /// Sends an event to one player's bus. It belongs to no tick, and is in no replay. A player whose
    /// connection is lost hears it when they are back.
    pub fn tell<E: State>(&mut self, seat: Seat, event: impl Into<Event<E>>) -> Result {
        let event = __net::queue_event(self.simulation.world(), event.into())?;
        let is_player = |member: &&mut Member| {
            member.seats.contains(&seat) && !matches!(member.presence, Presence::Leaving)
        };
        let player = self.members.values_mut().find(is_player);
        let player = player.ok_or_else(|| error!(Missing, "no player has seat {}", seat.0))?;
        player.notify(&mut self.gate, |number| ToClient::Told { number, event });
        Ok(())
    }

    /// Disconnects the player in a seat, who is told why.
    pub fn remove(&mut self, seat: Seat, why: &str) -> Result {
        self.peer_in(seat).map(|peer| self.dismiss(peer, Farewell::new(Reason::Refused, why)))
    }

    /// Records a replay from here until it closes, as [`Recording::to_file`] does, and finishes the
    /// one so far.
    pub fn record(&mut self, recording: Recording, path: impl AsRef<Path>) -> Result {
        let was_recording = self.recorder.is_some();
        // A file has one writer at a time. With another path the old goes on, should the new fail.
        if let Some(old) = self.recorder.take_if(|old| old.is_at(&path)) {
            old.finish(&mut self.simulation)
                .unwrap_or_else(|error| tracing::error!("the recording is unfinished: {error}"));
        }
        let new = recording.to_file(path, &mut self.simulation).inspect_err(|error| {
            if was_recording && self.recorder.is_none() {
                self.counts.recording_failure = Some(error.clone());
            }
        })?;
        self.counts.recording_failure = None;
        self.recorder.replace(new).map_or(Ok(()), |old| old.finish(&mut self.simulation))
    }

    /// Runs no more ticks, ends its replay, writes its checkpoint, and starts telling its clients.
    /// Go on advancing it until it [is closed](Self::is_closed), which takes at most five seconds.
    /// At the end of a match it first waits for [delayed](Hosting::spectator_delay) spectators to see it.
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

    /// Closes it, and does not wait for delayed spectators.
    fn stop(&mut self) -> Result {
        let closed = self.close();
        if let Some((_, deadline)) = &mut self.closing {
            *deadline = math::min(*deadline, self.now + CLOSING_SECONDS);
        }
        closed
    }

    fn close_with(&mut self, farewell: Farewell) -> Result {
        if self.closing.is_some() {
            return Ok(());
        }
        let is_finished = self.simulation.is_over() || self.hosting.ticks == Some(0);
        let unseen_seconds = if is_finished { self.hosting.spectator_delay } else { 0.0 };
        self.closing = Some((farewell, self.now + unseen_seconds + CLOSING_SECONDS));
        let recorded = self.recorder.take().map_or(Ok(()), |own| own.finish(&mut self.simulation));
        self.write_last_checkpoint().and(recorded)
    }

    fn window(&self) -> u32 {
        let second = self.simulation.rate().ticks_in(1.0).clamp(2, limits::WINDOW_TICKS.into());
        self.hosting.window.unwrap_or(second as u32)
    }

    fn connection_mut(&mut self, ticket: u128) -> &mut member::Connection {
        let member = self.members.get_mut(&ticket);
        member.and_then(Member::connection_mut).expect("a peer's ticket is that of one who is here")
    }

    fn peer_in(&self, seat: Seat) -> Result<Peer> {
        let holders = self.members.values().filter(|member| member.seats.contains(&seat));
        let peer = holders.filter_map(Member::peer).next();
        peer.ok_or_else(|| error!(Missing, "no player is connected in seat {}", seat.0))
    }
}

/// Runs the game's check of something that a client sent. A panic in it turns that down.
fn guarded<T>(check: impl FnOnce() -> Result<T>) -> Result<T> {
    __net::catch(check).unwrap_or_else(|_| Err(error!(Panic, "the server's check of it panicked")))
}
