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
    /// Advances the match in real time until it [is finished](Self::is_finished), and then
    /// [leaves](Self::leave) it. This blocks, so a browser has none.
    pub fn run(&mut self) -> Result {
        if let Running::Dedicated(server) = &mut self.running {
            // A server times its ticks, and sleeps until the next is due.
            return server.run();
        }
        let played = self.advance_until(Self::is_finished);
        let left = self.leave();
        let closed = self.advance_until(Self::is_closed);
        played.and(left).and(closed)
    }

    fn advance_until(&mut self, is_done: fn(&Self) -> bool) -> Result {
        let mut last_turn = Instant::now();
        while !is_done(self) {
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
}
