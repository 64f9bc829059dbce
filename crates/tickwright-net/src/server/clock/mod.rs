//! The server's clock: what time it is, and how many ticks are due.
//!
//! The server reads no clock of the system's. It is told how many seconds have passed, and their sum is
//! the *server's clock*, on which every deadline in the server is a number of seconds. Ticks are paced by
//! a fixed-timestep accumulator: elapsed time, times the speed, adds to the ticks that are *owed*, and
//! each tick that runs pays one off. The debt is capped, so after a stall the server catches up by a
//! second at most, and gives up the rest.
//!
//! Above a speed of 8 the same accumulator counts *batches* of time warp, one for each tick's worth of
//! real time. The clock only does the sums: `main_loop/` runs the ticks.
//!
//! | File | Job |
//! |---|---|
//! | this one | The time, pausing, the ticks that are owed, and whether the server is behind |
//! | `speed.rs` | The speed that was asked for, and how much of a warp was achieved |

mod speed;

use tickwright_core::{Result, TickRate, math};

use self::speed::Speed;
pub use self::speed::WarpBatch;
use crate::limits;
use crate::overload::{MEMORY_SECONDS, Overload};
use crate::protocol::ServerTime;

/// A sum that rounding leaves this near to a whole tick is one.
const ROUNDING_TICKS: f64 = 1e-9;
/// A server that has to leave so much undone at the end of a pass is behind.
const BEHIND_SECONDS: f64 = 0.25;
/// A longer time between two passes is a stall, unless ticks are that far apart.
const STALL_SECONDS: f64 = 0.5;
/// A server that has had nothing to do for the first of these sends a heartbeat only once in the second.
const IDLE_AFTER_SECONDS: f64 = 1.0;
const IDLE_HEARTBEAT_SECONDS: f64 = 0.1;

pub struct Clock {
    /// In seconds since the server started.
    now: f64,
    /// How many ticks, or batches of time warp, the clock is ahead of the simulation.
    owed: f64,
    speed: Speed,
    /// From `Server::set_paused`.
    is_paused: bool,
    /// Whether the game of the player who hosts is paused.
    is_host_paused: bool,
    /// From `Hosting::stop_after`.
    ticks_left: Option<u64>,
    last_heartbeat_at: f64,
    /// When it was last running, closing, or sending someone the state.
    busy_at: f64,
    overload: Overload,
    /// Until this time the server has more to send than it has had passes for.
    backlogged_until: f64,
}

/// Time, pause and speed.
impl Clock {
    pub fn new(most_speed: f64, ticks_left: Option<u64>) -> Self {
        Self {
            now: 0.0,
            owed: 0.0,
            speed: Speed::new(most_speed),
            is_paused: false,
            is_host_paused: false,
            ticks_left,
            last_heartbeat_at: 0.0,
            busy_at: 0.0,
            overload: Overload::default(),
            backlogged_until: 0.0,
        }
    }

    pub fn now(&self) -> f64 {
        self.now
    }

    /// Moves the time on. That makes no tick due: see [`accrue_ticks`](Self::accrue_ticks).
    pub fn advance(&mut self, seconds: f64) {
        self.now += seconds;
    }

    pub fn set_paused(&mut self, is_paused: bool) {
        self.is_paused = is_paused;
    }

    pub fn set_host_paused(&mut self, is_paused: bool) {
        self.is_host_paused = is_paused;
    }

    pub fn is_paused(&self) -> bool {
        self.is_paused || self.is_host_paused
    }

    pub fn set_speed(&mut self, speed: f64) -> Result {
        self.speed.set_base(speed)
    }

    pub fn set_time_scale(&mut self, scale: f64) {
        self.speed.set_time_scale(scale);
    }

    pub fn speed(&self) -> f64 {
        self.speed.asked()
    }

    /// The speed without the time scale of a player who hosts.
    pub fn base_speed(&self) -> f64 {
        self.speed.base()
    }

    pub fn achieved_speed(&self) -> f64 {
        self.speed.achieved()
    }

    pub fn is_warping(&self) -> bool {
        self.speed.is_warping()
    }

    /// The seconds from one tick to the next, or from one batch of time warp to the next.
    pub fn period(&self, rate: TickRate) -> f64 {
        if self.is_warping() { rate.tick_seconds() } else { rate.tick_seconds() / self.speed() }
    }

    fn ticks_per_second(&self, rate: TickRate) -> f64 {
        self.speed() / rate.tick_seconds()
    }
}

/// What is due.
impl Clock {
    /// Owes the ticks of so many more seconds. It gives the seconds that are lost, because they are more
    /// than the server may catch up by.
    pub fn accrue_ticks(&mut self, seconds: f64, rate: TickRate) -> f64 {
        let ticks_per_second = self.ticks_per_second(rate);
        let most_owed = ticks_per_second.clamp(2.0, 60.0);
        let new_ticks = seconds * ticks_per_second;
        if new_ticks > most_owed + ROUNDING_TICKS {
            self.fall_behind(rate);
        }
        let uncapped = self.owed + new_ticks;
        self.owed = math::min(uncapped, most_owed);
        math::max(uncapped - most_owed, 0.0) / ticks_per_second
    }

    pub fn is_tick_due(&self) -> bool {
        self.owed + ROUNDING_TICKS >= 1.0
    }

    pub fn pay_tick(&mut self) {
        self.owed -= 1.0;
    }

    /// Forgets what is owed, for a new epoch.
    pub fn cancel_debt(&mut self) {
        self.owed = 0.0;
    }

    /// In time warp: takes out all the whole batches that are due after so many more seconds, as one.
    pub fn take_warp_batch(&mut self, seconds: f64, rate: TickRate) -> WarpBatch {
        let owed = math::min(self.owed + seconds / self.period(rate), limits::WARP_BATCHES_OWED);
        let periods = (owed + ROUNDING_TICKS).floor();
        self.owed = math::max(owed - periods, 0.0);
        self.speed.plan_batch(periods)
    }

    /// Notes how many ticks of a batch were got through.
    pub fn finish_warp_batch(&mut self, batch: &WarpBatch, ticks_passed: u64) {
        self.speed.finish_batch(batch, ticks_passed);
    }

    /// Counts ticks that have passed towards `Hosting::stop_after`.
    pub fn count_ticks(&mut self, passed: u64) {
        if let Some(left) = &mut self.ticks_left {
            *left -= passed;
        }
    }

    /// How many more ticks the server may run.
    pub fn ticks_left(&self) -> u64 {
        self.ticks_left.unwrap_or(u64::MAX)
    }

    /// The tick at which a server that is at this one will stop, if it is to.
    pub fn last_tick(&self, tick: u64) -> Option<u64> {
        self.ticks_left.map(|left| tick.saturating_add(left))
    }

    pub fn is_out_of_ticks(&self) -> bool {
        self.ticks_left == Some(0)
    }

    pub fn note_busy(&mut self) {
        self.busy_at = self.now;
    }

    /// The seconds from one heartbeat to the next while no tick runs.
    fn heartbeat_period(&self, rate: TickRate) -> f64 {
        if self.now - self.busy_at > IDLE_AFTER_SECONDS {
            return math::max(self.period(rate), IDLE_HEARTBEAT_SECONDS);
        }
        self.period(rate)
    }

    /// Whether a heartbeat has to go though no tick has run. The hundredth more gives a tick that is a
    /// little late the time to bring its own.
    pub fn is_heartbeat_overdue(&self, rate: TickRate) -> bool {
        self.now - self.last_heartbeat_at >= self.heartbeat_period(rate) * 1.01
    }

    /// Notes that a heartbeat is going, and gives what that tells the clients of this clock.
    pub fn take_heartbeat(&mut self, tick: u64, is_running: bool) -> ServerTime {
        self.last_heartbeat_at = self.now;
        let mut time = ServerTime { tick, ticks_owed: self.owed, speed: 0.0, warp_speed: 0.0 };
        if is_running && self.is_warping() {
            time.warp_speed = self.achieved_speed();
        } else if is_running {
            time.speed = self.speed();
        }
        time
    }

    /// The seconds until the next tick, or until the next heartbeat if that tick cannot run.
    pub fn seconds_until_due(&self, rate: TickRate, is_running: bool) -> f64 {
        if is_running && self.owed < 1.0 {
            (1.0 - self.owed) * self.period(rate)
        } else {
            math::max(self.last_heartbeat_at + self.heartbeat_period(rate) - self.now, 0.0)
        }
    }
}

/// Overload. A server that cannot keep its rate says so, and holds that against no client.
impl Clock {
    pub fn is_behind(&self) -> bool {
        self.overload.is_behind(self.now)
    }

    fn fall_behind(&mut self, rate: TickRate) {
        self.overload.fall_behind(self.now);
        if self.is_time_to_log_overload() {
            let wanted = 1.0 / self.period(rate);
            tracing::warn!("the server is behind: it cannot run {wanted:.0} ticks a second");
        }
    }

    pub fn is_time_to_log_overload(&mut self) -> bool {
        self.overload.is_time_to_log(self.now)
    }

    /// For a pass that comes so many seconds after the last: how many of those were a stall, if any.
    pub fn detect_stall(&mut self, seconds: f64, rate: TickRate) -> Option<f64> {
        let stall_seconds = seconds - math::max(STALL_SECONDS, 2.0 * self.period(rate));
        if stall_seconds <= 0.0 {
            return None;
        }
        self.fall_behind(rate);
        Some(stall_seconds)
    }

    /// Notes that a pass has had to end with ticks still due. `lost_seconds` is from
    /// [`accrue_ticks`](Self::accrue_ticks).
    pub fn leave_ticks_undone(&mut self, lost_seconds: f64, rate: TickRate) {
        let undone_seconds = self.owed / self.ticks_per_second(rate);
        if undone_seconds > BEHIND_SECONDS || lost_seconds > 0.0 {
            self.fall_behind(rate);
        }
    }

    /// Backpressure: how many ticks a server that is behind may run in this pass, when so many bytes wait
    /// for a client that keeps up. A link carries only so much for each pass, so a server that has
    /// much to send has to take more passes for its ticks.
    pub fn ticks_allowed_with_backlog(&mut self, backlog_bytes: usize) -> u64 {
        if backlog_bytes > limits::HURRIED_BACKLOG_BYTES {
            self.backlogged_until = self.now + MEMORY_SECONDS;
        }
        if backlog_bytes > limits::BACKLOG_BYTES / 2 {
            0
        } else if self.now < self.backlogged_until {
            1
        } else {
            u64::MAX
        }
    }
}
