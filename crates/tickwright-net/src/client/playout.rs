//! Playing the server's states out evenly, by the client's clock less a delay.
//!
//! States come unevenly, so each waits for its time. When that passes the state that is shown, the next is
//! due, and entities are drawn on the way from the one to the other. State sync shows its updates so, and
//! input sync the confirmed ticks outside a region of prediction.
//!
//! The delay is as short as the connection allows. Each update that comes shows how long a delay would have
//! been needed not to run dry before it. The estimate rises at once, and falls slowly. The delay in use
//! slides towards that, so that motion is a little slower or faster for a while and does not jump.

use tickwright_core::math;

use super::clock_sync::Clock;

pub struct Playout {
    /// The tick of the state that is in the world, and of the one that is drawn from.
    shown_tick: u64,
    earlier_tick: u64,
    /// How far behind the clock the states are shown, and how far they have lately needed to be.
    delay_ticks: f64,
    needed_delay_ticks: f64,
    ticks_per_update: f64,
}

impl Playout {
    pub fn new(ticks_per_update: u32) -> Self {
        Self {
            shown_tick: 0,
            earlier_tick: 0,
            delay_ticks: 0.0,
            needed_delay_ticks: 0.0,
            ticks_per_update: ticks_per_update.into(),
        }
    }

    pub fn shown_tick(&self) -> u64 {
        self.shown_tick
    }

    pub fn delay_ticks(&self) -> f64 {
        self.delay_ticks
    }

    /// Updates the estimate of the delay that is needed, as the update of `tick` follows that of
    /// `previous_tick`.
    pub fn measure_arrival(&mut self, clock: &Clock, previous_tick: u64, tick: u64) {
        /// Each update takes one part in so many off an estimate that is too high.
        const DECAY: f64 = 64.0;
        if clock.is_stopped() {
            return;
        }
        // Until now there was nothing later to show than the previous state. What is drawn is a tick
        // behind the clock in any case.
        let to_bridge_the_gap = clock.ticks_since(previous_tick) - 1.0;
        // An outage is not worth staying behind for, so the delay covers only a few lost updates.
        let most = clock.ticks_since(tick) + 3.0 * self.ticks_per_update;
        let needed = math::min(to_bridge_the_gap, most);

        let decayed = self.needed_delay_ticks + (needed - self.needed_delay_ticks) / DECAY;
        self.needed_delay_ticks = math::max(needed, decayed);
    }

    /// Moves the delay towards a whole number of ticks that is enough, while so many ticks pass.
    pub fn adjust_delay(&mut self, passed_ticks: f64) {
        const MARGIN_TICKS: f64 = 0.25;
        let wanted = (self.needed_delay_ticks + MARGIN_TICKS).ceil();
        // A delay that is one tick too long is left as it is, so that it does not flutter.
        let is_whole = self.delay_ticks.fract() == 0.0;
        if is_whole && (wanted..=wanted + 1.0).contains(&self.delay_ticks) {
            return;
        }
        let gap = wanted - self.delay_ticks;
        let most_step = passed_ticks / 10.0;
        let is_too_far_to_slide = gap.abs() > 2.0 + self.ticks_per_update;
        if gap.abs() <= most_step || is_too_far_to_slide {
            self.delay_ticks = wanted;
        } else {
            self.delay_ticks += gap.clamp(-most_step, most_step);
        }
    }

    /// The tick that has to be shown, at least, to draw `offset_ticks` after the clock's last whole tick.
    pub fn due_tick(&self, clock: &Clock, offset_ticks: f64) -> u64 {
        // A time that has yet to come is negative, and comes to 0.
        self.shown_tick.saturating_add(self.ticks_past_shown(clock, offset_ticks).ceil() as u64)
    }

    /// Shows the state of `tick`, which is drawn as coming from the one that was shown.
    pub fn move_to(&mut self, tick: u64) {
        self.earlier_tick = self.shown_tick;
        self.shown_tick = tick;
    }

    /// Shows the state of `tick`, with nothing to draw from.
    pub fn jump_to(&mut self, tick: u64) {
        self.earlier_tick = tick;
        self.shown_tick = tick;
    }

    /// How far to draw from the earlier state towards the shown one, from 0 to 1. When the buffer runs dry
    /// it stays at 1: nothing is extrapolated.
    pub fn fraction(&self, clock: &Clock, offset_ticks: f64) -> f64 {
        let span_ticks = self.shown_tick.saturating_sub(self.earlier_tick);
        if span_ticks == 0 || clock.is_stopped() {
            return 1.0;
        }
        (1.0 + self.ticks_past_shown(clock, offset_ticks) / span_ticks as f64).clamp(0.0, 1.0)
    }

    /// How far the time that is to be drawn is beyond the shown state. It is negative on the way there.
    fn ticks_past_shown(&self, clock: &Clock, offset_ticks: f64) -> f64 {
        let whole_ticks = clock.ticks_since(self.shown_tick) - clock.fraction;
        whole_ticks + offset_ticks - self.delay_ticks
    }
}
