//! The client: the driver that follows a server.
//!
//! It keeps a clock a little ahead of the server's, and gives each tick of that clock the player's commands
//! and inputs. It sends those, and keeps them until the server is done with them. From what the server sends
//! and what it has kept, it works out what the game's simulation should show. `frame.rs` has the order of all
//! that, and is the place to start.
//!
//! | File | Job |
//! |---|---|
//! | `joining.rs` | the options that a client is made with |
//! | `frame.rs` | one frame, from start to end |
//! | `handshake.rs` | opening a link and being admitted, at first and on reconnecting |
//! | `connection.rs`, `impairment.rs` | the transport and the link, and making them worse on purpose |
//! | `receive.rs`, `send.rs` | the messages that come and go |
//! | `loading.rs`, `epoch.rs` | getting the server's state for a level, and what starts afresh with it |
//! | `clock_sync.rs`, `input_delay.rs` | which tick an input is for, and which tick is shown |
//! | `unacked/` | the commands and inputs that the server has yet to acknowledge |
//! | `input_sync/` | prediction and reconciliation when the server sends inputs |
//! | `state_sync/` | interpolation, prediction and reconciliation when the server sends states |
//! | `selection.rs` | which entities a prediction simulates |
//! | `playout.rs` | how late the server's states are shown, so that they move evenly |
//! | `correction.rs` | measuring a rollback's error, to fade it out |
//! | `lobby.rs` | who else is here, being ready, and chat |
//! | `migration.rs` | following another host, and becoming one |
//! | `ticket.rs`, `player_key.rs` | what brings a player back to their seats |
//! | `news.rs`, `waiting.rs`, `stats.rs` | what the game is told |

mod clock_sync;
mod connection;
mod correction;
mod epoch;
mod frame;
mod handshake;
mod impairment;
mod input_delay;
mod input_sync;
mod joining;
mod loading;
mod lobby;
mod migration;
mod news;
mod player_key;
mod playout;
mod receive;
mod selection;
mod send;
mod state_sync;
mod stats;
mod ticket;
mod unacked;
mod waiting;

pub use input_delay::InputDelay;
pub use joining::Joining;
pub use news::{DesyncReport, News};
pub use player_key::PlayerKey;
pub use stats::ClientStats;
pub use ticket::Ticket;
use tickwright_core::{Controls, Driver, Entity, Feed, Result, Seat, Simulation};

use self::connection::Connection;
use self::epoch::{Epoch, Syncing};
use self::handshake::Admission;
use self::loading::Loading;
use self::lobby::LobbyView;
use self::migration::Migration;
use self::news::NewsQueue;
use self::unacked::Unacked;
use self::waiting::Holdups;
use crate::error::error;
use crate::rate_limit::TokenBucket;
use crate::sharing::Policy;
use crate::{Farewell, Mode, Reason, Transport};

/// How many keep-alives may go in a second from the middle of frames.
const KEEP_ALIVES_PER_SECOND: f64 = 100.0;

/// The [`Driver`] that follows a server. [`Joining`] makes one, with a simulation for it to drive.
///
/// Use that simulation as you would alone: send it commands and inputs for the client's
/// [seats](Self::seats), subscribe to its bus, and draw it with [`Simulation::blended`]. It is
/// [replaced](Simulation::replace) when the server's state comes, and cannot be edited.
///
/// The client has no thread, and reads no clock. Dropping it leaves the match.
pub struct Client {
    joining: Joining,
    compensates_lag: bool,
    /// Whether it is a [`Host`](crate::Host)'s.
    pub(crate) is_hosting: bool,
    /// In seconds since it started.
    now: f64,

    connection: Connection,
    admission: Admission,
    seats: Vec<Seat>,
    /// From losing a link that it was admitted on, until it has loaded the state on another.
    is_interrupted: bool,
    /// The packets that it may send from the middle of a long frame, to show that it is alive.
    keep_alives: TokenBucket,
    /// It is set once, when the client ends for good.
    farewell: Option<Farewell>,

    /// The number of the epoch that the server last started, and whether the game has loaded its level.
    latest_epoch: Option<u32>,
    has_game_loaded: bool,
    loading: Option<Loading>,
    /// The epoch that is shown, and whether that is the one that the server is sending on this link.
    epoch: Option<Epoch>,
    is_current: bool,

    unacked: Unacked,
    /// In input sync: what the next tick is a difference from, and the last command that it acknowledges.
    last_journal: Vec<u8>,
    commands_acked: u64,
    /// In state sync: whether anything has come since the last acknowledgement went.
    owes_ack: bool,
    /// The number of the last rejection or host's event to have come, for the next hello.
    last_rejection: u64,

    lobby: LobbyView,
    migration: Option<Migration>,
    news: NewsQueue,
    unpolled_state: Option<u64>,
    holdups: Holdups,
    /// What is kept from the epochs and the link that have ended.
    earlier_stats: ClientStats,
}

impl Joining {
    /// Starts connecting. The simulation is empty until the server's state comes.
    pub fn connect(self, transport: impl Transport + 'static) -> Result<(Client, Simulation)> {
        self.connect_through(Box::new(transport))
    }

    fn connect_through(self, transport: Box<dyn Transport>) -> Result<(Client, Simulation)> {
        // Mistakes in the rules and in the join data are reported now, and not by the server.
        let sim = self.placeholder()?;
        let policy = Policy::of(&self.rules);
        policy.layout(&self.rules)?;
        for data in &self.join_data {
            data.check_as_join_data(sim.world())?;
        }
        let keep_alives_at_once = input_sync::KEEP_ALIVES_PER_FRAME.into();
        let mut client = Client {
            compensates_lag: policy.compensates_lag,
            is_hosting: false,
            now: 0.0,
            connection: Connection::new(transport, self.conditions)?,
            admission: Admission::default(),
            seats: Vec::new(),
            is_interrupted: false,
            keep_alives: TokenBucket::new(KEEP_ALIVES_PER_SECOND, keep_alives_at_once),
            farewell: None,
            latest_epoch: None,
            has_game_loaded: false,
            loading: None,
            epoch: None,
            is_current: false,
            unacked: Unacked::default(),
            last_journal: Vec::new(),
            commands_acked: 0,
            owes_ack: false,
            last_rejection: 0,
            lobby: LobbyView::default(),
            migration: None,
            news: NewsQueue::default(),
            unpolled_state: None,
            holdups: Holdups::default(),
            earlier_stats: ClientStats::default(),
            joining: self,
        };
        client.set_destination();
        Ok((client, sim))
    }
}

impl Client {
    /// The seats that the server has given it.
    pub fn seats(&self) -> &[Seat] {
        &self.seats
    }

    /// Whether it is connected, and the simulation has the server's state.
    pub fn is_playing(&self) -> bool {
        self.is_current && self.farewell.is_none()
    }

    /// What the server sends, once its first state has come.
    pub fn mode(&self) -> Option<Mode> {
        Some(self.epoch.as_ref()?.start.mode)
    }

    /// The multiple of their rate at which the server runs its ticks. It is 0 while none runs.
    pub fn speed(&self) -> f64 {
        let Some(epoch) = &self.epoch else { return 0.0 };
        // At most one of the two is not 0.
        epoch.clock.server_time.speed + epoch.clock.server_time.warp_speed
    }

    /// Why it is no longer connected, once it has stopped for good.
    pub fn farewell(&self) -> Option<&Farewell> {
        self.farewell.as_ref()
    }

    /// The next thing that has happened, if there is one.
    pub fn poll(&mut self) -> Option<News> {
        self.news.take()
    }

    /// In state sync, the tick of the latest state, if one has come since the last call.
    pub fn poll_state(&mut self) -> Option<u64> {
        self.unpolled_state.take()
    }

    /// Whether an entity that went in the last [`advance`](Driver::advance) has only gone out of view.
    pub fn has_left_view(&self, entity: Entity) -> bool {
        self.left_view().binary_search(&entity).is_ok()
    }

    /// In order: the entities that went out of view in the last [`advance`](Driver::advance). They were
    /// not despawned, so no monitor reports them.
    pub fn left_view(&self) -> &[Entity] {
        let Some(Epoch { sync: Syncing::State(sync), .. }) = &self.epoch else { return &[] };
        &sync.left_view
    }

    /// In order: the entities that came into view in the last [`advance`](Driver::advance), as all do
    /// that are there when it joins in state sync. They were not spawned, so no monitor reports them.
    pub fn entered_view(&self) -> &[Entity] {
        let Some(Epoch { sync: Syncing::State(sync), .. }) = &self.epoch else { return &[] };
        &sync.entered_view
    }

    /// Has a feed play one of its seats from now on.
    pub fn assign(&mut self, seat: Seat, feed: impl Feed + 'static) -> Result {
        let nth = self.seats.iter().position(|other| *other == seat);
        let nth = nth.ok_or_else(|| error!(Argument, "seat {} is not this client's", seat.0))?;
        let feeds = &mut self.joining.feeds;
        // Any seats before it that have no feed get one that does nothing.
        feeds.resize_with(feeds.len().max(nth + 1), || Box::new(|_: &mut Controls<'_>| Ok(())));
        feeds[nth] = Box::new(feed);
        Ok(())
    }

    /// Says that the game has loaded the level. See [`Joining::load_by_hand`].
    pub fn finish_loading(&mut self) {
        self.has_game_loaded = true;
    }

    /// Leaves the match, and leaves the simulation as the server last had it.
    ///
    /// Its last commands are sent once. Those that may not have arrived are [`News::Rejected`].
    pub fn leave(&mut self, simulation: &mut Simulation) -> Result {
        let taken = self.take_pending(simulation);
        self.send(false);
        self.connection.flush(self.now);
        self.end(simulation, Farewell::new(Reason::Left, "it has left")).and(taken)
    }

    /// Stops the client for good.
    fn end(&mut self, sim: &mut Simulation, farewell: Farewell) -> Result {
        if self.farewell.is_some() {
            return Ok(());
        }
        let mut has_all_arrived = false;
        if let Some(link) = &self.connection.link {
            self.earlier_stats.measure_link(link);
            has_all_arrived = self.is_current && link.is_delivered();
        }
        self.connection.close();
        let reason = farewell.reason;
        self.farewell = Some(farewell);

        // After bytes that made no sense the world may be half written, and is left alone.
        let is_sound = !matches!(reason, Reason::Malformed | Reason::Limit);
        let finished = if is_sound { self.finish_epoch(sim) } else { Ok(()) };
        // A server runs the commands that it has from a client that leaves.
        let will_commands_run = reason == Reason::Left && has_all_arrived;
        if !will_commands_run {
            self.abandon_commands("the connection ended before the server said whether it ran");
        }
        finished
    }

    fn finish_epoch(&mut self, sim: &mut Simulation) -> Result {
        let Some(epoch) = &mut self.epoch else { return Ok(()) };
        epoch.finish(sim, &mut self.unacked)?;
        if let Some(report) = epoch.desync_report(sim, None)? {
            self.news.post(News::Desync(Box::new(report)));
        }
        sim.settle_events()
    }

    fn abandon_commands(&mut self, why: &str) {
        for command in self.unacked.commands.abandon() {
            self.news.post(News::Rejected { command, why: why.into() });
        }
    }
}

impl Driver for Client {
    /// The speed is the host's to set.
    fn scale_time(&mut self, _: f64) -> f64 {
        1.0
    }

    /// Takes in what has come, feeds the ticks that are due, and sends. It returns how many were.
    ///
    /// # Errors
    /// Once the client has been refused, dropped or lost for good, every call is an error of the kind
    /// `Network`. An [orderly](Farewell::is_orderly) end is none. Any other error is a feed's, or is for
    /// an edit, and the client goes on.
    fn advance(&mut self, simulation: &mut Simulation, seconds: f64) -> Result<u64> {
        self.run_frame(simulation, seconds, false)
    }

    /// Follows the match, which goes on, and feeds nothing. Its seats are [away] meanwhile.
    ///
    /// If the connection ends, that is an error only of the next [`advance`](Self::advance).
    ///
    /// [away]: tickwright_core::World::is_away
    fn wait(&mut self, simulation: &mut Simulation, seconds: f64) -> Result {
        let outcome = self.run_frame(simulation, seconds, true);
        if self.farewell.is_some() { Ok(()) } else { outcome.map(drop) }
    }

    fn local_seats(&self) -> Vec<Seat> {
        self.seats.clone()
    }

    fn leave(&mut self, simulation: &mut Simulation) -> Result {
        Client::leave(self, simulation)
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.connection.close();
    }
}
