//! The server's main loop, where its parts work together.
//!
//! Each call of `advance` or `step` is one *pass*, and a pass always goes in this order:
//!
//! | Step | In |
//! |---|---|
//! | Move the clock on, and do what other threads have asked | this file |
//! | Begin a new epoch, if the host has rewound the simulation | `levels.rs` |
//! | Take in every datagram that has come | `receive.rs`, and `admission.rs` for joining and leaving |
//! | In a room, see that no other host can have been elected | `migration.rs` |
//! | Work out how many ticks to run | `pacing.rs`, or `time_warp.rs` above a speed of 8 |
//! | Run each, with what the clients have sent for it | `tick.rs`, and `failed_tick.rs` if it fails |
//! | Send the heartbeat and the state | `send.rs`, and `lobby.rs` for who is here |
//! | Start a checkpoint, if one is due | this file |
//! | Go on to the next level, if the game is over | `levels.rs` |
//! | Say goodbye, if the server is closing | `shutdown.rs` |
//!
//! Updates go out as they are made, and all else at the end of the pass. `real_time.rs` makes passes on the system's clock.

mod admission;
mod failed_tick;
mod levels;
mod lobby;
mod migration;
mod pacing;
#[cfg(not(target_family = "wasm"))]
mod real_time;
mod receive;
mod send;
mod shutdown;
mod tick;
mod time_warp;

use std::cell::Cell;

use tickwright_core::{Result, catch_panic};

pub use self::migration::{MissedEvents, Takeover};
use self::pacing::TickLimit;
pub use self::shutdown::Shutdown;
use super::Server;
use crate::error::error;
use crate::{Farewell, Reason};

/// Enough for a host that draws 8 frames a second to catch up at 60 ticks a second.
const TICKS_IN_A_LATE_FRAME: u32 = 8;
/// A link's bursts are too short for passes that are further apart than this.
const BURST_SECONDS: f64 = 0.1;

/// Moving on.
impl Server {
    /// Takes in what has come, runs the ticks that are due after so many more seconds, and sends.
    /// It returns the ticks run.
    ///
    /// # Errors
    /// A command whose handling fails is rejected, and is no error. After any other failure or panic
    /// the server has written its checkpoint, and is [closing](Self::close).
    pub fn advance(&mut self, seconds: f64) -> Result<u64> {
        if !(seconds.is_finite() && seconds >= 0.0) {
            return Err(error!(
                Argument,
                "elapsed time must be finite and not negative, not {seconds}"
            ));
        }
        self.run_pass(seconds, TickLimit::While(&|| true))
    }

    /// Advances it within the frame of a player who hosts. There is no clock to tell how long the ticks
    /// take, so once it is behind it runs only a few, and then lets the clients and the screen go on.
    pub(crate) fn advance_in_frame(&mut self, seconds: f64) -> Result<u64> {
        if !self.clock.is_behind() {
            return self.advance(seconds);
        }
        // This is first asked after one tick has run.
        let ticks_run = Cell::new(0);
        let has_time = || {
            ticks_run.set(ticks_run.get() + 1);
            ticks_run.get() < TICKS_IN_A_LATE_FRAME
        };
        self.run_pass(seconds, TickLimit::While(&has_time))
    }

    /// Runs exactly one tick, or one batch of them above a [speed](Self::set_speed) of 8, unless it is
    /// paused, waiting or closing, and says whether the game goes on. For everything else it takes one
    /// tick's time to have passed.
    pub fn step(&mut self) -> Result<bool> {
        self.run_pass(self.period(), TickLimit::One)?;
        Ok(!self.simulation.is_over() && self.shutdown.is_none())
    }

    /// The seconds until it next has something to do, unless a datagram comes sooner.
    pub fn seconds_until_due(&self) -> f64 {
        self.clock.seconds_until_due(self.simulation.rate(), self.is_running())
    }

    /// The seconds from one tick to the next, or from one batch of time warp to the next.
    fn period(&self) -> f64 {
        self.clock.period(self.simulation.rate())
    }

    /// Whether ticks are to run as they fall due.
    pub(super) fn is_running(&self) -> bool {
        let is_held = self.clock.is_paused() || self.roster.is_holding_ticks() || self.is_on_hold();
        !is_held && self.shutdown.is_none() && !self.is_finished()
    }

    /// Whether the match waits in a way that costs no player their seat.
    fn is_on_hold(&self) -> bool {
        self.lobby.is_open || !self.is_in_power()
    }

    /// Whether the match has run its last tick.
    fn is_finished(&self) -> bool {
        self.simulation.is_over() || self.clock.is_out_of_ticks()
    }

    /// Makes one pass, so many seconds after the last, and gives the ticks run. After an error or a
    /// panic the clients are still told, and the pass is ended as any other is.
    fn run_pass(&mut self, seconds: f64, limit: TickLimit<'_>) -> Result<u64> {
        self.advance_clock(seconds);
        let outcome = catch_panic(|| self.try_pass(seconds, limit)).flatten();
        if let Err(error) = &outcome {
            // What went wrong may tell of what is hidden, so it stays in the server's log.
            let farewell = Farewell::new(Reason::Failed, "the server has failed");
            if let Err(second) = self.close_with(farewell) {
                tracing::error!("after `{error}`: {second}");
            }
        }
        self.say_goodbyes();
        self.endpoint.flush(self.clock.now(), &mut self.workers);
        self.publish_stats();
        outcome
    }

    fn advance_clock(&mut self, seconds: f64) {
        self.clock.advance(seconds);
        if seconds > BURST_SECONDS {
            self.endpoint.allow_burst(seconds);
        }
        if self.is_on_hold() {
            self.roster.extend_reservations(seconds);
        }
        // Nobody could be heard or answered in a stall, so it counts against nobody.
        if let Some(stall_seconds) = self.clock.detect_stall(seconds, self.simulation.rate()) {
            self.endpoint.extend_deadlines(stall_seconds);
            self.roster.extend_deadlines(stall_seconds);
            self.sync.extend_deadlines(stall_seconds);
        }
    }

    fn try_pass(&mut self, seconds: f64, limit: TickLimit<'_>) -> Result<u64> {
        for request in self.remote.take_requests() {
            request(self)?;
        }
        self.follow_rewind()?;
        self.receive()?;
        self.update_power();

        let ticks_run = self.run_due_ticks(seconds, limit)?;
        // A tick that failed may have rewound the simulation, to be rid of an earlier command.
        self.follow_rewind()?;

        if self.is_running() || self.shutdown.is_some() || self.roster.is_anyone_loading() {
            self.clock.note_busy();
        }
        let is_a_step = matches!(limit, TickLimit::One);
        if ticks_run > 0 || is_a_step || self.clock.is_heartbeat_overdue(self.simulation.rate()) {
            self.send_heartbeat()?;
        }
        self.send_hints();
        self.send_waiting();
        self.send_lobby();
        self.send_inheritance(false);

        if self.files.poll_checkpoints(self.clock.now()) {
            let save = self.checkpoint();
            self.files.start_checkpoint(save, self.clock.now());
        }
        if self.clock.is_out_of_ticks() {
            self.close()?;
        }
        self.go_to_next_level_if_over()?;
        Ok(ticks_run)
    }
}
