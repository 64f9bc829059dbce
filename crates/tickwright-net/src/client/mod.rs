//! The client.

mod clock;
mod dial;
mod echoes;
mod evidence;
mod follower;
mod inbox;
mod joining;
mod news;
mod outbox;
mod play;
mod predictor;
mod riders;
mod round;
mod ticket;
mod viewer;
mod waiting;

pub use joining::{InputDelay, Joining};
pub use news::{DesyncReport, News};
pub use ticket::Ticket;
use tickwright_core::__net::{self, Smoothing};
use tickwright_core::{Controls, Driver, Entity, Feed, Result, Seat, Simulation};

use self::dial::Dial;
use self::news::Bulletin;
use self::outbox::Outbox;
use self::play::Played;
use self::round::{Arriving, Round, Syncing};
use self::waiting::Holdups;
use crate::error::error;
use crate::link::Link;
use crate::rate_limit::TokenBucket;
use crate::sharing::Policy;
use crate::{Farewell, Reason, Transport};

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
    dial: Dial,
    /// In seconds since it started.
    now: f64,
    /// Whether the server has admitted it on this link, and if not, since when it has been without.
    is_welcome: bool,
    lost_at: Option<f64>,
    is_interrupted: bool,
    /// Whether it is a [`Host`](crate::Host)'s.
    pub(crate) is_hosting: bool,
    holdups: Holdups,
    /// The packets that it may send from the middle of a frame, to show that it is alive.
    keep_alives: TokenBucket,
    farewell: Option<Farewell>,
    ticket: Option<u128>,
    seats: Vec<Seat>,

    /// The round that the server last began, and whether the game has loaded it.
    level: Option<u32>,
    has_loaded: bool,
    arriving: Option<Arriving>,
    /// The round that is shown, and whether it is the one that the server is sending.
    round: Option<Round>,
    is_current: bool,
    last_journal: Vec<u8>,
    handled: u64,
    last_rejection: u64,
    owes_ack: bool,
    unpolled: Option<u64>,

    outbox: Outbox,
    news: Bulletin,
    stats: ClientStats,
}

/// How a client is doing. The totals are since it started.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct ClientStats {
    /// How many of the server's ticks are final here.
    pub confirmed_tick: u64,
    /// The seconds of a round trip.
    pub round_trip: f64,
    /// The share of its packets that are lost.
    pub loss: f64,
    /// The bytes of the datagrams that have come.
    pub bytes_in: u64,
    /// The bytes of those that have gone.
    pub bytes_out: u64,
    /// How many times it has gone back to run ticks again.
    pub rollbacks: u64,
    /// How many times it has desynced.
    pub desyncs: u64,
}

impl Joining {
    /// Starts connecting. The simulation is empty until the server's state comes.
    pub fn connect(self, transport: impl Transport + 'static) -> Result<(Client, Simulation)> {
        let (sim, policy) = (self.placeholder()?, Policy::of(&self.rules));
        policy.layout(&self.rules)?;
        self.join_data.iter().try_for_each(|data| __net::check_join_data(sim.world(), data))?;
        let client = Client {
            compensates_lag: policy.compensates_lag,
            dial: Dial::new(Box::new(transport), self.conditions)?,
            now: 0.0,
            is_welcome: false,
            lost_at: None,
            is_interrupted: false,
            is_hosting: false,
            holdups: Holdups::default(),
            keep_alives: TokenBucket::new(100.0, follower::KEEP_ALIVES_PER_FRAME.into()),
            farewell: None,
            ticket: None,
            seats: Vec::new(),
            level: None,
            has_loaded: false,
            arriving: None,
            round: None,
            is_current: false,
            last_journal: Vec::new(),
            handled: 0,
            last_rejection: 0,
            owes_ack: false,
            unpolled: None,
            outbox: Outbox::default(),
            news: Bulletin::default(),
            stats: ClientStats::default(),
            joining: self,
        };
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

    /// The multiple of their rate at which the server runs its ticks. It is 0 while none runs.
    pub fn speed(&self) -> f64 {
        self.round.as_ref().map_or(0.0, |round| round.clock.stamp.speed + round.clock.stamp.leaping)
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
        self.unpolled.take()
    }

    /// Whether an entity that went in the last [`advance`](Driver::advance) has only gone out of view.
    pub fn has_left_view(&self, entity: Entity) -> bool {
        self.left_view().binary_search(&entity).is_ok()
    }

    /// In order: the entities that went out of view in the last [`advance`](Driver::advance). They were
    /// not despawned, so no monitor reports them.
    pub fn left_view(&self) -> &[Entity] {
        let Some(Round { sync: Syncing::State(viewer), .. }) = &self.round else { return &[] };
        &viewer.left_view
    }

    /// In order: the entities that came into view in the last [`advance`](Driver::advance), as all do
    /// that are there when it joins in state sync. They were not spawned, so no monitor reports them.
    pub fn entered_view(&self) -> &[Entity] {
        let Some(Round { sync: Syncing::State(viewer), .. }) = &self.round else { return &[] };
        &viewer.entered_view
    }

    /// Has a feed play one of its seats from now on.
    pub fn assign(&mut self, seat: Seat, feed: impl Feed + 'static) -> Result {
        let nth = self.seats.iter().position(|own| *own == seat);
        let nth = nth.ok_or_else(|| error!(Argument, "seat {} is not this client's", seat.0))?;
        let feeds = &mut self.joining.feeds;
        feeds.resize_with(feeds.len().max(nth + 1), || Box::new(|_: &mut Controls<'_>| Ok(())));
        feeds[nth] = Box::new(feed);
        Ok(())
    }

    /// Says that the game has loaded the level. See [`Joining::load_by_hand`].
    pub fn finish_loading(&mut self) {
        self.has_loaded = true;
    }

    /// Leaves the match, and leaves the simulation as the server last had it.
    ///
    /// Its last commands are sent once. Those that may not have arrived are [`News::Rejected`].
    pub fn leave(&mut self, simulation: &mut Simulation) -> Result {
        let taken = self.take_pending(simulation);
        self.send(false);
        self.dial.flush(self.now);
        self.end(simulation, Farewell::new(Reason::Left, "it has left")).and(taken)
    }

    /// How it is doing.
    pub fn stats(&self) -> ClientStats {
        let quality = self.dial.link.as_ref().map(|link| &link.quality);
        ClientStats {
            confirmed_tick: self.round.as_ref().map_or(0, |round| match &round.sync {
                Syncing::State(viewer) => viewer.latest.unwrap_or(0),
                Syncing::Inputs(follower) => follower.confirmed,
            }),
            round_trip: quality.map_or(self.stats.round_trip, |own| own.round_trip),
            loss: quality.map_or(self.stats.loss, |own| own.loss),
            bytes_in: self.dial.bytes_in,
            bytes_out: self.dial.bytes_out,
            rollbacks: self.stats.rollbacks + self.round.as_ref().map_or(0, Round::rollbacks),
            desyncs: self.stats.desyncs
                + u64::from(self.round.as_ref().and_then(Round::bad_tick).is_some()),
        }
    }

    fn end(&mut self, sim: &mut Simulation, farewell: Farewell) -> Result {
        if self.farewell.is_some() {
            return Ok(());
        }
        let ClientStats { round_trip, loss, .. } = self.stats();
        self.stats = ClientStats { round_trip, loss, ..self.stats };
        let is_delivered =
            self.is_current && self.dial.link.as_ref().is_some_and(Link::is_delivered);
        self.dial.close();
        let reason = farewell.reason;
        self.farewell = Some(farewell);
        // After bytes that made no sense the world may be half written, and is left alone.
        let is_sound = !matches!(reason, Reason::Malformed | Reason::Limit);
        let finished = if is_sound { self.finish_round(sim) } else { Ok(()) };
        // A server runs the orders that it has of one who leaves.
        if !(reason == Reason::Left && is_delivered) {
            self.abandon_orders("the connection ended before the server said whether it ran");
        }
        finished
    }

    fn finish_round(&mut self, sim: &mut Simulation) -> Result {
        let Some(round) = &mut self.round else { return Ok(()) };
        round.finish(sim, &mut self.outbox)?;
        if let Some(report) = round.report(sim, None)? {
            self.news.post(News::Desync(Box::new(report)));
        }
        __net::settle_events(sim)
    }

    fn abandon_orders(&mut self, why: &str) {
        for command in self.outbox.abandon() {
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
}

impl Client {
    fn run_frame(
        &mut self,
        simulation: &mut Simulation,
        seconds: f64,
        is_paused: bool,
    ) -> Result<u64> {
        if !(seconds.is_finite() && seconds >= 0.0) {
            return Err(error!(
                Argument,
                "elapsed time must be finite and not negative, not {seconds}"
            ));
        }
        self.now += seconds;
        if let Some(Syncing::State(viewer)) = self.round.as_mut().map(|own| &mut own.sync) {
            viewer.begin_frame();
        }
        let (taken, mut played) = (self.take_pending(simulation), Ok(0));
        if self.farewell.is_none() {
            let fraction = simulation.step_fraction();
            Smoothing::advance(simulation, fraction, seconds / self.joining.fade_seconds.abs());
            let is_given_up =
                self.lost_at.is_some_and(|then| self.now - then > self.joining.patience);
            let outcome = match is_given_up {
                true => Err(Farewell::new(Reason::Lost, "the connection to the server was lost")),
                false => self
                    .receive(simulation)
                    .and_then(|()| self.play(simulation, seconds, is_paused)),
            };
            match outcome {
                Ok(Played { ticks, fed }) => {
                    self.send(ticks > 0);
                    self.take_stock(seconds, is_paused);
                    self.dial.flush(self.now);
                    played = fed.and_then(|()| simulation.bus().drain()).map(|()| ticks);
                }
                Err(farewell) => self.end(simulation, farewell)?,
            }
        }
        match &self.farewell {
            Some(farewell) if !farewell.is_orderly() => Err(farewell.clone().into()),
            _ => taken.and(played),
        }
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.dial.close();
    }
}
