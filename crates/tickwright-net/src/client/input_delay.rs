//! Input delay, in input sync: showing the world a few ticks behind the tick that inputs are given for.
//!
//! The other players' inputs then have longer to come, so less is predicted and less is corrected. Each of
//! a client's seats may have its own delay, but there is only one world to show. So that is shown by the
//! shortest delay, and a seat with a longer one has its inputs held back by the difference.

use super::Joining;
use crate::Mode;
use crate::protocol::EpochStart;

const MOST_TICKS: u64 = 60;

/// How many ticks pass between a player's input and the tick that shows it. More of it means less to
/// predict, and so less to correct.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum InputDelay {
    /// So many, up to 60.
    Ticks(u32),
    /// As many as it takes for the others' inputs to come, so that almost nothing is predicted.
    RoundTrip,
}

/// The delays of a client's seats in one epoch. A seat is named by its place among the client's.
pub struct InputDelays {
    /// By seat. The last is also for the seats after it, so there is always one.
    settings: Vec<InputDelay>,
    /// A spectator counts as one seat.
    seat_count: usize,
    /// What [`InputDelay::RoundTrip`] comes to at present.
    round_trip_ticks: u64,
}

impl InputDelays {
    pub fn new(joining: &Joining, start: &EpochStart) -> Self {
        let is_lockstep = start.window_ticks == 0;
        let settings = if start.mode == Mode::State {
            vec![InputDelay::Ticks(0)]
        } else if !joining.input_delays.is_empty() {
            joining.input_delays.clone()
        } else if is_lockstep {
            vec![InputDelay::RoundTrip]
        } else {
            vec![InputDelay::Ticks(0)]
        };
        Self { settings, seat_count: joining.seats.max(1), round_trip_ticks: 0 }
    }

    /// Takes a new estimate of the round trip. A delay that is one tick too long is left as it is, so
    /// that it does not flutter.
    pub fn follow_round_trip(&mut self, ticks: f64) {
        let wanted = (ticks.ceil() as u64).min(MOST_TICKS);
        if !(wanted..=wanted + 1).contains(&self.round_trip_ticks) {
            self.round_trip_ticks = wanted;
        }
    }

    pub fn ticks_of(&self, nth_seat: usize) -> u64 {
        match self.settings[nth_seat.min(self.settings.len() - 1)] {
            InputDelay::Ticks(ticks) => u64::from(ticks).min(MOST_TICKS),
            InputDelay::RoundTrip => self.round_trip_ticks,
        }
    }

    /// The delay that the world is shown by.
    pub fn shortest_ticks(&self) -> u64 {
        (0..self.seat_count).map(|nth_seat| self.ticks_of(nth_seat)).min().unwrap_or(0)
    }

    /// For how much longer than that one seat's inputs are held back.
    pub fn holdback_ticks(&self, nth_seat: usize) -> u64 {
        self.ticks_of(nth_seat).saturating_sub(self.shortest_ticks())
    }
}
