//! Interpolation: showing the server's states a little late, so that there are always two to draw between.
//!
//! Updates come unevenly, and some never do. So they wait in a buffer here, until `playout.rs` says that
//! their time has come.

use std::collections::VecDeque;

use crate::client::clock_sync::Clock;
use crate::client::playout::Playout;
use crate::replication::{Change, Update};

/// Updates beyond so many are shown at once, whatever the clock says.
const MOST_BUFFERED: usize = 256;

pub struct Interpolation {
    /// The updates that have come and are not yet shown, in order.
    buffer: VecDeque<Update>,
    buffered_bytes: usize,
    pub playout: Playout,
}

impl Interpolation {
    pub fn new(ticks_per_update: u32) -> Self {
        Self { buffer: VecDeque::new(), buffered_bytes: 0, playout: Playout::new(ticks_per_update) }
    }

    pub fn buffered_bytes(&self) -> usize {
        self.buffered_bytes
    }

    pub fn push(&mut self, update: Update) {
        self.buffered_bytes += Change::size_of(&update.changes);
        self.buffer.push_back(update);
    }

    /// Gives `show` each update that is due `offset_ticks` after the clock's last whole tick, and says
    /// whether that moved the shown tick on. The first time, and while the clock is stopped, all are due.
    pub fn take_due(
        &mut self,
        clock: &Clock,
        offset_ticks: f64,
        is_first: bool,
        mut show: impl FnMut(Update),
    ) -> bool {
        let shown_before = self.playout.shown_tick();
        let due_tick = self.playout.due_tick(clock, offset_ticks);
        let are_all_due = is_first || clock.is_stopped();
        let mut taken_tick = None;
        while (are_all_due
            || taken_tick.unwrap_or(shown_before) < due_tick
            || self.buffer.len() > MOST_BUFFERED)
            && let Some(update) = self.pop()
        {
            taken_tick = Some(update.head.tick);
            show(update);
        }
        // However many are taken, what is drawn from is the world as it was before them all.
        if let Some(tick) = taken_tick {
            self.playout.move_to(tick);
        }
        self.playout.shown_tick() != shown_before
    }

    /// Gives `show` every update, the last of which is of `latest_tick`, and leaves nothing to draw from.
    pub fn take_all(&mut self, latest_tick: u64, mut show: impl FnMut(Update)) {
        while let Some(update) = self.pop() {
            show(update);
        }
        self.playout.jump_to(latest_tick);
    }

    fn pop(&mut self) -> Option<Update> {
        let update = self.buffer.pop_front()?;
        self.buffered_bytes -= Change::size_of(&update.changes);
        Some(update)
    }
}
