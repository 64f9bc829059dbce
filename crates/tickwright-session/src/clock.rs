//! Elapsed time, pausing and speed.

use tickwright_core::{ErrorKind, Result};

use crate::driver::Kind;
use crate::session::Running;
use crate::{Session, refusal};

/// Time.
impl Session {
    /// Moves the match on by the real seconds since the last call, and returns the ticks run. Call it
    /// while the match is paused too, since that keeps its connections alive. Once it has been left and
    /// is closed, this does nothing.
    ///
    /// # Errors
    /// A tick's, a feed's or the server's. The end of a connection is none: see
    /// [`farewell`](Self::farewell).
    pub fn advance(&mut self, seconds: f64) -> Result<u64> {
        check_amount("elapsed time", seconds)?;
        if self.has_left && self.is_closed() {
            return Ok(0);
        }
        let outcome = self.counting_ticks(|session| session.drive(seconds));
        let was_cut_off = self.farewell().is_some_and(|farewell| !farewell.is_orderly());
        match outcome {
            Err(error) if was_cut_off && error.kind() == ErrorKind::Network => Ok(0),
            outcome => outcome,
        }
    }

    fn drive(&mut self, seconds: f64) -> Result<u64> {
        let (simulation, driver) = match &mut self.running {
            Running::Dedicated(server) => return server.advance(seconds),
            Running::Driven { simulation, driver } => (simulation, driver.as_erased()),
        };
        if self.is_paused {
            driver.wait(simulation, seconds)?;
            return Ok(0);
        }
        let scale = driver.scale_time(self.time_scale);
        driver.advance(simulation, seconds * scale)
    }

    /// Runs so many ticks as fast as they go, skipping those that are idle, and returns how many:
    /// fewer if the game or the replay ends. A pause does not hold it back.
    ///
    /// # Errors
    /// Only a match that [can be stepped](Self::can_step) can run ahead of the clock.
    pub fn run_ticks(&mut self, count: u64) -> Result<u64> {
        self.run_ticks_while(count, || true)
    }

    /// Like [`run_ticks`](Self::run_ticks), but stops as soon as `goes_on` says no. In local play that
    /// is asked before each tick and each skip, and in a replay only at the start.
    pub fn run_ticks_while(&mut self, count: u64, goes_on: impl Fn() -> bool) -> Result<u64> {
        self.counting_ticks(|session| match session.driven() {
            Some((simulation, Kind::Local(local))) => {
                let mut ran = 0;
                while ran < count && !simulation.is_over() && goes_on() {
                    ran += local.step(simulation, count - ran)?;
                }
                Ok(ran)
            }
            Some((_, Kind::Replay(_))) if !goes_on() => Ok(0),
            Some((simulation, Kind::Replay(playback))) => playback.run_ticks(simulation, count),
            _ => Err(refusal("only local play and replays can be stepped")),
        })
    }

    /// Halts the ticks. A host's pause is everyone's. A guest is
    /// [away](tickwright_core::World::is_away) from a match that goes on.
    pub fn pause(&mut self) {
        self.set_paused(true);
    }

    /// Ends a pause.
    pub fn resume(&mut self) {
        self.set_paused(false);
    }

    /// Whether it has been paused on this machine. For a pause by the host, see
    /// [`waiting`](Self::waiting).
    pub fn is_paused(&self) -> bool {
        self.is_paused
    }

    fn set_paused(&mut self, is_paused: bool) {
        if self.is_paused != is_paused {
            self.is_paused = is_paused;
            // A driver learns of a pause as it is advanced, and a dedicated server has no driver.
            if let Running::Dedicated(server) = &mut self.running {
                server.set_paused(is_paused);
            }
        }
    }

    /// Runs the match at a multiple of its rate. That is the simulation's
    /// [warp](tickwright_core::Simulation::set_warp), or the server's
    /// [speed](tickwright_net::Server::set_speed) if this machine has the server.
    ///
    /// # Errors
    /// A guest cannot set it, and it has to be within the limits of those two.
    pub fn set_speed(&mut self, speed: f64) -> Result {
        if let Some(server) = self.server_mut() {
            return server.set_speed(speed);
        }
        if self.client().is_some() {
            return Err(refusal("the speed is the host's to set"));
        }
        self.simulation_mut().set_warp(speed)
    }

    /// The speed that has been asked for, unless that is another machine's to set. A host's includes its
    /// [time scale](Self::set_time_scale).
    pub fn speed(&self) -> Option<f64> {
        match (self.server(), self.client()) {
            (Some(server), _) => Some(server.speed()),
            (None, Some(_)) => None,
            (None, None) => Some(self.simulation().warp()),
        }
    }

    /// The speed that the match has come to, which is less if its ticks take too long.
    pub fn achieved_speed(&self) -> f64 {
        match (self.client(), self.server()) {
            (Some(client), _) => client.speed(),
            (None, Some(server)) => server.achieved_speed(),
            (None, None) => self.simulation().achieved_warp(),
        }
    }

    /// Multiplies elapsed time, for slow motion. It is a factor of its own beside the
    /// [speed](Self::set_speed), so that a debugger can slow a game that sets its own. A host's is everyone's, within 1/16 to 8. A
    /// guest's and a dedicated server's change nothing.
    pub fn set_time_scale(&mut self, scale: f64) -> Result {
        check_amount("a time scale", scale)?;
        self.time_scale = scale;
        Ok(())
    }

    /// The time scale, which starts at 1.
    pub fn time_scale(&self) -> f64 {
        self.time_scale
    }
}

fn check_amount(what: &str, amount: f64) -> Result {
    if amount.is_finite() && amount >= 0.0 {
        return Ok(());
    }
    Err(refusal(&format!("{what} must be finite and not negative, not {amount}")))
}
