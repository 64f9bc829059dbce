//! A client's part in one epoch, which lasts until the server changes level or is rewound.
//!
//! An [`Epoch`] is made when the server's state has loaded, and has all that starts afresh with that: the
//! clock, the input delays, and the kind of sync. It is where the two kinds of sync meet, so that the rest
//! of the client seldom needs to know which is in use.

use std::collections::BTreeMap;

use tickwright_core::{Result, Seat, Simulation, Snapshot};

use super::clock_sync::Clock;
use super::input_delay::InputDelays;
use super::input_sync::{DrawnTime, Goal, InputSync};
use super::state_sync::StateSync;
use super::unacked::Unacked;
use super::{DesyncReport, Joining};
use crate::Mode;
use crate::link::Quality;
use crate::protocol::{EpochStart, EventsHeard, ServerTime};

pub struct Epoch {
    pub start: EpochStart,
    pub clock: Clock,
    pub input_delays: InputDelays,
    pub sync: Syncing,
    pub reported: Reported,
}

pub enum Syncing {
    State(Box<StateSync>),
    Inputs(Box<InputSync>),
}

/// What the server has been told in this epoch, so that it is told only once.
#[derive(Default)]
pub struct Reported {
    pub has_loaded: bool,
    pub has_desynced: bool,
    /// For lag compensation.
    pub lag_ticks: BTreeMap<Seat, f64>,
}

/// Who is about to look at the simulation.
#[derive(Clone, Copy, PartialEq)]
pub enum ShowFor {
    /// A feed, which sees the clock's last whole tick.
    Feed,
    /// The game, which draws part of the way through a tick.
    Drawing,
}

impl Syncing {
    /// How many of the server's ticks are final here.
    pub fn confirmed_ticks(&self) -> u64 {
        match self {
            Self::State(sync) => sync.latest_tick.unwrap_or(0),
            Self::Inputs(sync) => sync.confirmed_ticks,
        }
    }

    /// How many have come, whether or not they have been run.
    fn received_ticks(&self) -> u64 {
        match self {
            Self::State(_) => self.confirmed_ticks(),
            Self::Inputs(sync) => sync.received_ticks(),
        }
    }
}

impl Epoch {
    pub fn new(joining: &Joining, start: EpochStart, sync: Syncing) -> Self {
        Self {
            clock: Clock::new(sync.confirmed_ticks(), start.tick_seconds),
            input_delays: InputDelays::new(joining, &start),
            start,
            sync,
            reported: Reported::default(),
        }
    }

    /// Takes over from the same epoch, as it was before its state was sent again.
    pub fn carry_on_from(&mut self, old: Self) {
        self.clock = old.clock;
        self.reported = Reported { has_desynced: false, ..old.reported };
    }

    pub fn sync_clock(&mut self, time: ServerTime, link: Quality) {
        if self.start.mode == Mode::Fair {
            // Everyone shows the same tick at the same time, however far from the server. So the lead is
            // only the age of the message, and the input delay that what is shown is behind the clock by.
            let delay_ticks = self.input_delays.shortest_ticks() as f64;
            let age_seconds = link.round_trip_seconds / 2.0;
            self.clock.sync(time, |clock| clock.ticks_in(age_seconds) + delay_ticks);
        } else {
            self.clock.sync(time, |clock| clock.round_trip_ticks(link));
        }
        if !self.clock.is_stopped() {
            self.input_delays.follow_round_trip(self.clock.round_trip_ticks(link));
        }
    }

    /// By how many ticks the other players are shown behind the tick that a seat's next input is for.
    pub fn lag_ticks(&self, nth_seat: usize) -> f64 {
        match &self.sync {
            Syncing::State(sync) => sync.delay_ticks(),
            Syncing::Inputs(_) => self.input_delays.ticks_of(nth_seat) as f64,
        }
    }

    /// Brings the simulation to the clock.
    pub fn show(
        &mut self,
        sim: &mut Simulation,
        unacked: &mut Unacked,
        seats: &[Seat],
        purpose: ShowFor,
        keep_alive: &mut dyn FnMut(),
    ) -> Result {
        /// The step fraction of a tick that is drawn as it ended.
        const END_OF_TICK: f64 = 1.0 - 1e-9;
        if self.clock.server_time.is_warping() {
            // The clock does not run in time warp, and is carried along by what comes.
            self.clock.next_tick = self.clock.next_tick.max(self.sync.received_ticks());
        }
        let clock = &self.clock;
        let mut is_between_ticks = purpose == ShowFor::Drawing && !clock.is_stopped();
        // As on one machine, what is drawn is on its way to the last whole tick.
        let offset_ticks = match purpose {
            ShowFor::Feed => 0.0,
            ShowFor::Drawing => clock.fraction - 1.0,
        };
        match &mut self.sync {
            Syncing::State(sync) => sync.show(sim, clock, offset_ticks, unacked, seats)?,
            Syncing::Inputs(sync) => {
                let input_delay_ticks = self.input_delays.shortest_ticks();
                let clock_tick = clock.next_tick.saturating_sub(input_delay_ticks);
                let tick = if clock.is_stopped() { sync.received_ticks() } else { clock_tick };
                let drawn = DrawnTime { offset_ticks, input_delay_ticks };
                let drawn = (purpose == ShowFor::Drawing).then_some(drawn);
                sync.run_to(sim, unacked, seats, Goal { tick, clock, drawn }, keep_alive)?;
                // A tick that is waiting for the next would jitter if it followed the clock.
                is_between_ticks &= sim.tick() == clock_tick;
            }
        }
        sim.set_step_fraction(if is_between_ticks { clock.fraction } else { END_OF_TICK });
        if let Syncing::State(sync) = &mut self.sync {
            sync.riders.place(sim);
        }
        Ok(())
    }

    /// How far the game will have heard the events, once the epoch has been finished.
    pub fn events_heard(&self) -> EventsHeard {
        let before_tick = match &self.sync {
            Syncing::State(sync) => sync.events.heard_before_tick,
            Syncing::Inputs(sync) => sync.received_ticks(),
        };
        EventsHeard { epoch: self.start.epoch, before_tick }
    }

    /// Leaves the simulation as the server last had it, with nothing predicted.
    pub fn finish(&mut self, sim: &mut Simulation, unacked: &mut Unacked) -> Result {
        match &mut self.sync {
            Syncing::State(sync) => sync.finish(sim),
            Syncing::Inputs(sync) => sync.finish(sim, unacked),
        }
    }

    /// The first tick at which the client went astray of the server.
    pub fn desync_tick(&self) -> Option<u64> {
        match &self.sync {
            Syncing::State(_) => None,
            Syncing::Inputs(sync) => sync.desync_tick(),
        }
    }

    /// The report of that, once the epoch has been finished.
    pub fn desync_report(
        &self,
        sim: &mut Simulation,
        server_state: Option<&Snapshot>,
    ) -> Result<Option<DesyncReport>> {
        match &self.sync {
            Syncing::State(_) => Ok(None),
            Syncing::Inputs(sync) => sync.desync_report(sim, server_state),
        }
    }

    pub fn rollbacks(&self) -> u64 {
        match &self.sync {
            Syncing::State(sync) => sync.rollbacks(),
            Syncing::Inputs(sync) => sync.rollbacks,
        }
    }
}
