//! Input buffering: one client's inputs, from their arrival until their tick.
//!
//! A client runs ahead of the server, so that its input for a tick arrives a little before that tick
//! runs, and waits here. Inputs come unreliably, and each batch repeats the last several ticks' in case
//! one was lost. So most of what comes is here already, or is too late, and is dropped unread. The first
//! to come for a tick is the one that counts.

use std::collections::BTreeMap;

use tickwright_core::netcode::SeatInputs;
use tickwright_core::{Field, Seat, World};

use super::client::wrong_seat;
use crate::protocol::InputBatch;
use crate::rate_limit::TokenBucket;
use crate::{Farewell, Reason, limits};

pub struct InputBuffer {
    by_tick: BTreeMap<u64, SeatInputs>,
    /// Inputs come as deltas, so a small batch can unpack to a lot. This counts the unpacked bytes.
    byte_limit: TokenBucket,
}

impl InputBuffer {
    pub fn new() -> Self {
        let rate = limits::INPUT_BYTES_PER_SECOND;
        Self { by_tick: BTreeMap::new(), byte_limit: TokenBucket::new(rate, rate) }
    }

    /// Takes in a batch from the client that has these seats, and says whether any input in it is new.
    /// The error is why the client has to be disconnected.
    pub fn insert(
        &mut self,
        world: &World,
        seats: &[Seat],
        batch: InputBatch,
        now: f64,
    ) -> Result<bool, Farewell> {
        if batch.ticks.iter().any(|inputs| inputs.len() > seats.len()) {
            return Err(wrong_seat());
        }
        if !self.byte_limit.spend(now, batch.size() as f64) {
            let most = limits::INPUT_BYTES_PER_SECOND;
            return Err(Farewell::over("it sent inputs too fast", most, "bytes in a second"));
        }
        let next_tick = world.tick().number();
        let wanted_ticks = next_tick..next_tick.saturating_add(limits::AHEAD_TICKS);
        let mut has_new = false;
        for (tick, inputs) in batch.by_tick() {
            if !wanted_ticks.contains(&tick) || self.by_tick.contains_key(&tick) {
                continue;
            }
            check(world, seats, &inputs)?;
            has_new |= !inputs.is_empty();
            self.by_tick.insert(tick, inputs);
        }
        Ok(has_new)
    }

    pub fn get(&self, tick: u64) -> Option<&SeatInputs> {
        self.by_tick.get(&tick)
    }

    /// The latest tick that anything has come for.
    pub fn last_tick(&self) -> Option<u64> {
        self.by_tick.keys().next_back().copied()
    }

    /// The first tick, from this one on, that nothing has come for.
    pub fn first_gap_from(&self, mut tick: u64) -> u64 {
        while self.by_tick.contains_key(&tick) {
            tick += 1;
        }
        tick
    }

    /// Takes out the inputs for a tick that is about to run.
    pub fn take(&mut self, tick: u64) -> SeatInputs {
        // Time warp passes over ticks whose inputs are never taken.
        self.by_tick.retain(|buffered_for, _| *buffered_for >= tick);
        self.by_tick.remove(&tick).unwrap_or_default()
    }

    pub fn clear(&mut self) {
        self.by_tick.clear();
    }
}

/// Sees that one tick's inputs are of the game's type, and for these seats, once each.
fn check(world: &World, seats: &[Seat], inputs: &SeatInputs) -> Result<(), Farewell> {
    if !inputs.is_sorted_by(|(seat, _), (next_seat, _)| seat < next_seat) {
        return Err(Farewell::new(Reason::Malformed, "it sent two inputs for one seat"));
    }
    for (seat, input) in inputs {
        if !seats.contains(seat) {
            return Err(wrong_seat());
        }
        if input.to_bytes().len() > limits::INPUT_BYTES {
            return Err(Farewell::over("it sent too large an input", limits::INPUT_BYTES, "bytes"));
        }
        input.check_as_input(world).map_err(Farewell::of_bytes)?;
    }
    Ok(())
}
