//! The authoritative server.
//!
//! A [`Server`] is a simulation and a few parts. Each part keeps its own state, and knows nothing of the
//! server. `main_loop/` alone makes them work together: each time that the server is advanced it takes
//! in what has come, runs the ticks that are due, and sends what came of them.
//!
//! | File | Job |
//! |---|---|
//! | this one | The server, how it starts, and its settings and state as a game sees them |
//! | `main_loop/` | Receiving, admission, running ticks, sending, changing level and shutting down |
//! | `endpoint.rs` | A part: the transport, with a link to each peer and limits on what it sends |
//! | `handshake.rs` | How the endpoint opens a link |
//! | `outgoing.rs` | How the links' datagrams get from any thread to the transport |
//! | `wait_status.rs` | A part: what the clients are told that the server waits for |
//! | `roster/` | A part: the clients, their seats, and their commands and inputs that wait |
//! | `clock/` | A part: the time, pause and speed, and how many ticks are due |
//! | `sync/` | A part: state sync, input sync or fair mode |
//! | `lobby.rs` | A part: who hosts, whether the match has started, and what the clients are told of each other |
//! | `succession.rs` | A part: the guests that could take over, and whether any may have |
//! | `files/` | A part: the recording and the checkpoints |
//! | `epoch.rs` | A part: noticing that the simulation was rewound, so that clients have to start again |
//! | `hosting.rs` | The options, and the game's own checks |
//! | `matches/` | Many servers on one transport and one pool of threads |
//! | `token.rs` | Signed tokens, for admission |
//! | `remote.rs`, `stats.rs`, `metrics.rs` | Watching and steering it from other threads, and over HTTP |

mod clock;
mod endpoint;
mod epoch;
mod files;
mod handshake;
mod hosting;
#[cfg(test)]
mod limit_tests;
mod lobby;
mod main_loop;
#[cfg(not(target_family = "wasm"))]
mod matches;
#[cfg(all(feature = "metrics", not(target_family = "wasm")))]
mod metrics;
mod outgoing;
mod remote;
mod roster;
mod stats;
mod succession;
mod sync;
mod token;
mod wait_status;

use std::path::Path;

pub use hosting::{Applicant, Hosting, Mode};
pub use main_loop::{MissedEvents, Takeover};
#[cfg(not(target_family = "wasm"))]
pub use matches::{Matches, MatchesRemote, MatchesStats, NewMatch};
pub use remote::Remote;
pub use roster::{ClientId, SavedRoster};
pub use stats::ServerStats;
use tickwright_core::netcode::{Identity, PackedEvent};
use tickwright_core::{Event, Result, Rules, Seat, Simulation, State, TickRate};
use tickwright_files::{Recording, Save};
pub use token::Tokens;

use self::clock::Clock;
use self::endpoint::Endpoint;
use self::epoch::Epoch;
use self::files::Files;
use self::lobby::LobbyStatus;
use self::main_loop::Shutdown;
use self::roster::{ROSTER_KEY, Roster};
use self::succession::Succession;
use self::sync::SyncKind;
use self::wait_status::WaitStatus;
use crate::error::error;
use crate::protocol::ToClient;
use crate::workers::Workers;
use crate::{Secrets, Transport, Waiting, limits};

/// Runs a simulation for clients, and has the last word on it. [`Hosting`] makes one.
///
/// Move it on in one of three ways: [`run`](Self::run) on the system's clock, [`advance`](Self::advance)
/// by elapsed time, or [`step`](Self::step) by one tick.
pub struct Server {
    simulation: Simulation,
    hosting: Hosting,
    /// The game's name, its version and the fingerprint of its rules. A client has to have the same.
    identity: Identity,

    endpoint: Endpoint,
    roster: Roster,
    clock: Clock,
    sync: SyncKind,
    files: Files,
    epoch: Epoch,
    workers: Workers,
    wait_status: WaitStatus,
    lobby: LobbyStatus,
    /// It is there in a room whose host can change.
    succession: Option<Succession>,

    /// It is there from when the server starts to close.
    shutdown: Option<Shutdown>,
    stats: ServerStats,
    remote: Remote,
}

// A server can be made on one thread and run on another.
const _: () = {
    const fn assert_send<T: Send>() {}
    assert_send::<Server>();
};

impl Hosting {
    /// Starts serving a simulation, at its own rate. It has to keep history, to undo a failed tick.
    pub fn start(
        self,
        simulation: Simulation,
        transport: impl Transport + 'static,
    ) -> Result<Server> {
        self.start_on(simulation, Box::new(transport))
    }

    fn start_on(
        mut self,
        mut simulation: Simulation,
        transport: Box<dyn Transport>,
    ) -> Result<Server> {
        self.validate()?;
        let secrets = match self.secrets.take() {
            Some(secrets) => secrets,
            None => Secrets::from_entropy()?,
        };
        let saved_roster = match &self.saved_roster {
            Some(text) => SavedRoster::from_text(text)?,
            None => SavedRoster::default(),
        };
        let sync = SyncKind::new(&self, &mut simulation)?;
        let pace = self.bytes_per_second.into();
        let match_id = saved_roster.match_id();
        let mut server = Server {
            identity: simulation.rules().identity(),
            endpoint: Endpoint::new(transport, pace, self.timeout_seconds, secrets, match_id)?,
            files: Files::new(self.checkpoints.take())?,
            epoch: Epoch::new(saved_roster.epoch(), &simulation),
            roster: Roster::new(&mut self, saved_roster, simulation.world())?,
            clock: Clock::new(sync.most_speed(), self.stop_after_ticks),
            workers: Workers::new(self.threads),
            wait_status: WaitStatus::default(),
            lobby: LobbyStatus::default(),
            succession: None,
            sync,
            shutdown: None,
            stats: ServerStats::default(),
            remote: Remote::default(),
            simulation,
            hosting: self,
        };
        server.publish_stats();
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
        self.clock.set_paused(is_paused);
    }

    /// Says whether the game of the player who hosts is paused. That stops the ticks too, and is kept
    /// apart from [`set_paused`](Self::set_paused).
    pub(crate) fn set_host_paused(&mut self, is_paused: bool) {
        self.clock.set_host_paused(is_paused);
    }

    /// Runs the ticks at a multiple of their rate, from 1/16 to 1,000,000, for everyone.
    ///
    /// Above 8 it warps time: it takes many ticks in one batch, skipping the idle ones, and is slower than
    /// was asked if there are too many others. Clients then predict nothing, and only their commands
    /// count, not their inputs. Fair mode goes no faster than 8.
    pub fn set_speed(&mut self, speed: f64) -> Result {
        self.clock.set_speed(speed)
    }

    /// Sets the time scale of the player who hosts, which multiplies the speed.
    pub(crate) fn scale_time(&mut self, scale: f64) {
        self.clock.set_time_scale(scale.clamp(limits::LEAST_SPEED, limits::PREDICTED_SPEED));
    }

    /// The speed that was asked for, times the time scale of a player who hosts.
    pub fn speed(&self) -> f64 {
        self.clock.speed()
    }

    /// The speed that its last batch of time warp came to, or without time warp the one that was asked for.
    pub fn achieved_speed(&self) -> f64 {
        self.clock.achieved_speed()
    }

    /// How many seats its level has, whether they are taken or not.
    pub fn seat_count(&self) -> usize {
        self.capacity().seats
    }

    /// What keeps its ticks from running at their rate, if anything does. Its clients are told.
    pub fn waiting(&self) -> Option<Waiting> {
        let late_seats = self.sync.late_seats();
        if self.shutdown.is_some() {
            None
        } else if self.succession.as_ref().is_some_and(Succession::is_taking_over) {
            Some(Waiting::NewHost)
        } else if !self.is_in_power() {
            Some(Waiting::CutOff)
        } else if self.lobby.is_open {
            Some(Waiting::Start)
        } else if self.clock.is_paused() {
            Some(Waiting::Paused)
        } else if let Some(players) = self.roster.waiting(self.clock.now()) {
            Some(players)
        } else if !late_seats.is_empty() {
            Some(Waiting::Inputs(late_seats.to_vec()))
        } else if self.clock.is_behind() {
            Some(Waiting::ServerBehind)
        } else {
            None
        }
    }

    /// Sends an event to one player's bus. It belongs to no tick, and is in no replay. A player whose
    /// connection is lost hears it when they are back.
    pub fn tell<E: State>(&mut self, seat: Seat, event: impl Into<Event<E>>) -> Result {
        let event = PackedEvent::new(self.simulation.world(), event.into())?;
        let Some(id) = self.roster.player_in(seat) else {
            return Err(error!(Missing, "no player has seat {}", seat.0));
        };
        let client = self.roster.client_mut(id);
        client.notify(&mut self.endpoint, |number| ToClient::HostEvent { number, event });
        Ok(())
    }

    /// Records a replay from here until it closes, as [`Recording::to_file`] does, and finishes the
    /// one so far. It is written [in the background](Recording::in_background).
    ///
    /// # Errors
    /// Until the server has first been advanced, it is an error if the path is refused or the start cannot be
    /// written. After that nothing waits for the disk: those are logged, and are the
    /// [`recording_failure`](ServerStats::recording_failure) of its statistics.
    pub fn record(&mut self, recording: Recording, path: impl AsRef<Path>) -> Result {
        self.files.record(recording, path.as_ref(), &mut self.simulation)?;
        if self.clock.now() == 0.0 {
            self.files.confirm_recording()?;
        }
        Ok(())
    }

    /// A save of the last boundary, from which [`Hosting::resume`] gives players their seats back. It has
    /// only digests of their tickets and tokens. Like any save it has the seed and all that the rules
    /// hide, so keep it from them.
    pub fn checkpoint(&mut self) -> Save {
        // A client that is told goodbye forgets its ticket, and only a token can bring it back.
        let connected_may_return = self.shutdown.is_none() || self.hosting.tokens.is_some();
        let roster = self.saved_roster(connected_may_return);
        let mut save = Save::new(&mut self.simulation);
        save.custom_mut().insert(ROSTER_KEY.into(), roster.into_text());
        save
    }

    fn saved_roster(&self, connected_may_return: bool) -> SavedRoster {
        self.roster.save(self.epoch.number(), self.endpoint.match_id(), connected_may_return)
    }

    /// A hold on it for other threads, which also says how it is doing.
    pub fn remote(&self) -> Remote {
        self.remote.clone()
    }

    /// Brings the statistics up to date from the parts, and hands them to other threads.
    fn publish_stats(&mut self) {
        let stats = &mut self.stats;
        stats.tick = self.simulation.tick();
        stats.is_behind = self.clock.is_behind();
        stats.is_closing = self.shutdown.is_some();
        stats.bytes_in = self.endpoint.bytes_received();
        stats.bytes_out = self.endpoint.bytes_sent();
        stats.count_clients(&self.roster, &self.endpoint);
        self.files.report(stats, self.clock.now());
        self.remote.publish(stats);
    }
}
