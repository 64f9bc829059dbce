//! Running a match on the system's clock. Nothing else in a session reads one.

#![expect(clippy::disallowed_types, reason = "the clock paces the ticks from outside them")]

use std::time::{Duration, Instant};

use tickwright_core::Result;

use crate::Session;
use crate::session::Running;

/// How often a match with no screen looks at the clock and the network.
const TURN: Duration = Duration::from_millis(5);

/// Running.
impl Session {
    /// Advances the match in real time until its game is over, its replay has ended or its connection
    /// has, and then [leaves](Self::leave) it. This blocks, so a browser has none.
    pub fn run(&mut self) -> Result {
        if let Running::Dedicated(server) = &mut self.running {
            // A server times its ticks, and sleeps until the next is due.
            return server.run();
        }
        let played = self.advance_until_finished();
        let left = self.leave();
        played.and(left)
    }

    fn advance_until_finished(&mut self) -> Result {
        let mut last_turn = Instant::now();
        while !self.is_finished() {
            std::thread::sleep(TURN.saturating_sub(last_turn.elapsed()));
            let now = Instant::now();
            self.advance((now - last_turn).as_secs_f64())?;
            last_turn = now;
            if self.is_over() {
                self.close_server()?;
            }
        }
        Ok(())
    }

    fn is_finished(&self) -> bool {
        if let Some(playback) = self.playback() {
            playback.is_finished()
        } else if self.client().is_some() {
            self.is_closed()
        } else {
            self.is_over()
        }
    }
}
