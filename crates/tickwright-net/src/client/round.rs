//! A client's part in one of the server's simulations.

use std::collections::BTreeMap;

use tickwright_core::__net::{self, Audience, Queued, Smoothing};
use tickwright_core::{Result, Seat, Simulation, Snapshot};

use super::clock::Clock;
use super::follower::{Follower, Queue};
use super::outbox::Outbox;
use super::viewer::Viewer;
use super::{DesyncReport, InputDelay, Joining};
use crate::error::malformed;
use crate::link::Quality;
use crate::protocol::{Begin, EventsHeard, Stamp};
use crate::{Mode, limits};

/// What the server is sending, of which nothing can be shown yet.
pub struct Arriving {
    pub begin: Begin,
    pub state: ArrivingState,
    /// The server's latest word.
    pub stamp: Option<Stamp>,
    /// In input sync: the events of the ticks that it was away for.
    missed: Vec<Queued>,
}

pub enum ArrivingState {
    Updates(Box<Viewer>),
    /// The bytes so far, and the ticks that follow them.
    Whole(Vec<u8>, Queue),
}

pub struct Round {
    pub begin: Begin,
    pub clock: Clock,
    pub sync: Syncing,
    /// The input delay that follows the round trip.
    delay: u64,
    /// What the server has been told: that it has loaded, that it has desynced, and of its lag.
    pub told: Told,
}

#[derive(Default)]
pub struct Told {
    pub loaded: bool,
    pub desynced: bool,
    pub lags: BTreeMap<Seat, f64>,
}

pub enum Syncing {
    State(Box<Viewer>),
    Inputs(Box<Follower>),
}

impl Arriving {
    pub fn new(joining: &Joining, begin: Begin, is_seated: bool) -> Result<Self> {
        if begin.window > limits::WINDOW_TICKS || !(1e-4..1e4).contains(&begin.tick_seconds) {
            return Err(malformed("the server's window or tick rate makes no sense"));
        }
        let state = match begin.mode {
            Mode::State => {
                ArrivingState::Updates(Box::new(Viewer::new(joining, &begin, is_seated)?))
            }
            _ => ArrivingState::Whole(Vec::new(), Queue::default()),
        };
        Ok(Self { begin, state, stamp: None, missed: Vec::new() })
    }

    pub fn add_missed(&mut self, events: Vec<Queued>) -> Result {
        self.missed.extend(events);
        if self.missed.len() > limits::CLIENT_QUEUE {
            return Err(malformed("more events were missed than a server keeps"));
        }
        Ok(())
    }

    pub fn add_piece(&mut self, piece: &[u8]) -> Result {
        /// As for a save.
        const MOST_BYTES: usize = 2000 << 20;
        match &mut self.state {
            ArrivingState::Whole(bytes, _) if bytes.len() + piece.len() <= MOST_BYTES => {
                bytes.extend_from_slice(piece);
                Ok(())
            }
            _ => Err(malformed("a piece of the state is out of place, or one too many")),
        }
    }

    /// Replaces the simulation by the server's, after the round that it was of has been finished.
    pub fn start(
        self,
        joining: &Joining,
        sim: &mut Simulation,
        old: Option<&Round>,
    ) -> Result<(Round, Option<DesyncReport>)> {
        let (begin, mut report) = (self.begin, None);
        let (sync, tick) = match self.state {
            ArrivingState::Updates(mut viewer) => {
                sim.replace(viewer.fresh.take().expect("a viewer is started once"))?;
                let tick = viewer.latest.unwrap_or(0);
                (Syncing::State(viewer), tick)
            }
            ArrivingState::Whole(bytes, queue) => {
                let mut state = Snapshot::from_bytes(&bytes)?;
                state.drop_pending();
                if let Some(old) = old {
                    report = old.report(sim, (old.begin.round == begin.round).then_some(&state))?;
                }
                sim.replace(joining.setup_for(&begin, begin.window + 2).restore(&state)?)?;
                let fades = joining.fade_seconds > 0.0;
                let follower = Follower::new(sim, begin.round, begin.window, fades, queue)?;
                (Syncing::Inputs(Box::new(follower)), state.tick())
            }
        };
        self.missed.iter().for_each(|event| __net::announce(sim, event, Audience::All));
        let clock = Clock::new(tick, begin.tick_seconds);
        Ok((Round { begin, clock, sync, delay: 0, told: Told::default() }, report))
    }
}

impl Round {
    pub fn observe(&mut self, stamp: Stamp, link: &Quality, joining: &Joining) {
        let (is_fair, delay) = (self.begin.mode == Mode::Fair, self.input_delay(joining));
        // In fair mode everyone shows the same tick at the same time, however far from the server.
        self.clock.observe(stamp, |clock| match is_fair {
            true => clock.ticks_in(link.round_trip / 2.0) + delay as f64,
            false => clock.round_trip(link),
        });
        let wanted = (self.clock.round_trip(link).ceil() as u64).min(60);
        if !self.clock.is_stopped() && !(wanted..=wanted + 1).contains(&self.delay) {
            self.delay = wanted;
        }
    }

    /// The shortest of its seats' delays, which is what the world is shown by.
    pub fn input_delay(&self, joining: &Joining) -> u64 {
        (0..joining.seats.max(1)).map(|nth| self.delay_of(nth, joining)).min().unwrap_or(0)
    }

    /// For how many ticks longer than that one seat's input is held back.
    pub fn holdback(&self, nth: usize, joining: &Joining) -> u64 {
        self.delay_of(nth, joining).saturating_sub(self.input_delay(joining))
    }

    fn delay_of(&self, nth: usize, Joining { input_delays, .. }: &Joining) -> u64 {
        match input_delays.get(nth).or(input_delays.last()).copied() {
            _ if self.begin.mode == Mode::State => 0,
            Some(InputDelay::Ticks(ticks)) => ticks.min(60).into(),
            None if self.begin.window > 0 => 0,
            _ => self.delay,
        }
    }

    /// By how many ticks the others are shown behind the tick that a seat's next input is for.
    pub fn lag(&self, nth: usize, joining: &Joining) -> f64 {
        match &self.sync {
            Syncing::State(viewer) => viewer.lag,
            Syncing::Inputs(_) => self.delay_of(nth, joining) as f64,
        }
    }

    /// Brings the simulation to the clock: to its last whole tick, as a feed is to see it, or else to
    /// what is to be drawn.
    pub fn show(
        &mut self,
        sim: &mut Simulation,
        outbox: &mut Outbox,
        seats: &[Seat],
        joining: &Joining,
        is_for_a_feed: bool,
        keep_alive: &mut dyn FnMut(),
    ) -> Result {
        /// A tick that waits for the next is drawn at its end.
        const END: f64 = 1.0 - 1e-9;
        // A leap takes the clock with it.
        let heard = match &self.sync {
            Syncing::State(viewer) => viewer.latest.unwrap_or(0),
            Syncing::Inputs(follower) => follower.heard(),
        };
        if self.clock.stamp.leaping > 0.0 {
            self.clock.next = self.clock.next.max(heard);
        }
        let (clock, goal) =
            (&self.clock, self.clock.next.saturating_sub(self.input_delay(joining)));
        let is_moving = match &mut self.sync {
            Syncing::State(viewer) => {
                viewer.show(
                    sim,
                    clock,
                    if is_for_a_feed { 0.0 } else { clock.phase - 1.0 },
                    outbox,
                    seats,
                )?;
                true
            }
            Syncing::Inputs(follower) => {
                let reach = if clock.is_stopped() { follower.heard() } else { goal };
                follower.run_to(sim, outbox, seats, reach, keep_alive)?;
                sim.tick() == goal
            }
        };
        Smoothing::advance(
            sim,
            if is_moving && !is_for_a_feed && !clock.is_stopped() { clock.phase } else { END },
            0.0,
        );
        if let Syncing::State(viewer) = &mut self.sync {
            viewer.riders.place(sim);
        }
        Ok(())
    }

    /// How far the game will have heard, once the round has been finished.
    pub fn events_heard(&self) -> EventsHeard {
        let before_tick = match &self.sync {
            Syncing::State(viewer) => viewer.echoes.heard_before,
            Syncing::Inputs(follower) => follower.heard(),
        };
        EventsHeard { round: self.begin.round, before_tick }
    }

    /// Leaves the simulation as the server last had it, with nothing predicted.
    pub fn finish(&mut self, sim: &mut Simulation, outbox: &mut Outbox) -> Result {
        match &mut self.sync {
            Syncing::State(viewer) => viewer.finish(sim),
            Syncing::Inputs(follower) => follower.finish(sim, outbox),
        }
    }

    /// The first tick at which it went astray of the server.
    pub fn bad_tick(&self) -> Option<u64> {
        match &self.sync {
            Syncing::State(_) => None,
            Syncing::Inputs(follower) => follower.bad_tick(),
        }
    }

    /// The report of that, once the round has been finished.
    pub fn report(
        &self,
        sim: &mut Simulation,
        server: Option<&Snapshot>,
    ) -> Result<Option<DesyncReport>> {
        match &self.sync {
            Syncing::State(_) => Ok(None),
            Syncing::Inputs(follower) => follower.report(sim, server),
        }
    }

    pub fn rollbacks(&self) -> u64 {
        match &self.sync {
            Syncing::State(viewer) => viewer.rollbacks(),
            Syncing::Inputs(follower) => follower.rollbacks,
        }
    }
}
