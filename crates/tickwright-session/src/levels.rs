//! Saving, recording and changing level.

use std::path::Path;

use tickwright_core::{Exit, Result, Simulation};
use tickwright_files::{Recorder, Recording, Save};
use tickwright_net::Mode;

use crate::driver::Kind;
use crate::session::Running;
use crate::{Session, refusal};

const ONLY_THE_LEADER: &str = "only local play and a server can change level";

/// Saves and levels.
impl Session {
    /// A save of the match. If this machine has the server, it is the server's
    /// [checkpoint](tickwright_net::Server::checkpoint), with all that the rules hide from players.
    ///
    /// # Errors
    /// A guest in state sync has only a part of the world, and so cannot save.
    pub fn save(&mut self) -> Result<Save> {
        if let Some(server) = self.server_mut() {
            return Ok(server.checkpoint());
        }
        // Input sync sends a guest the whole world. Before the first state it has nothing.
        if self.client().is_some_and(|client| client.mode().is_none_or(|mode| mode == Mode::State))
        {
            return Err(refusal("a guest has only a part of the world, so only the host can save"));
        }
        Ok(Save::new(self.simulation_mut()))
    }

    /// Records a replay from here, through changes of level, until the match is [left](Self::leave).
    /// Any recording so far is finished.
    ///
    /// # Errors
    /// A guest and a replay cannot record.
    pub fn record(&mut self, recording: Recording, path: impl AsRef<Path>) -> Result {
        if let Some(server) = self.server_mut() {
            return server.record(recording, path);
        }
        if matches!(self.kind(), Some(Kind::Guest(_) | Kind::Room(_) | Kind::Replay(_))) {
            return Err(refusal("a guest and a replay cannot record; record on the server"));
        }
        self.finish_recording()?;
        self.recorder = Some(recording.to_file(path, self.simulation_mut())?);
        Ok(())
    }

    /// The recorder, unless nothing is being recorded or a server does that.
    pub fn recorder(&self) -> Option<&Recorder> {
        self.recorder.as_ref()
    }

    /// Goes on with another simulation under the same rules: the next level, a rematch or a loaded save.
    /// Subscribers, feeds and a recording carry over. Over a network players keep their seats, and the
    /// level begins once all have loaded it.
    ///
    /// # Errors
    /// A guest and a replay cannot change level. Theirs changes by itself. Nor can a driver of your
    /// own, whose peers would not be told: agree with them, and [swap](Self::swap_simulation) it.
    pub fn change_level(&mut self, mut next: Simulation) -> Result {
        if let Some(server) = self.server_mut() {
            return server.switch(next, true);
        }
        if !self.can_edit() {
            return Err(refusal(ONLY_THE_LEADER));
        }
        self.move_recording_to(&mut next);
        self.simulation_mut().replace(next)
    }

    /// The exit by which the rules are [leaving](tickwright_core::World::go_to) the level, if this machine
    /// is the one to load the next and [travel](Self::travel_to) there. A guest and a replay have none.
    pub fn exit(&self) -> Option<&Exit> {
        self.leading_simulation()?.world().exit()
    }

    /// Goes on to the next level of a [campaign](tickwright_core::Campaign), which is given newly built. It
    /// is [`Simulation::travel_to`] from the world that has everything, and then [`change_level`](Self::change_level).
    ///
    /// # Errors
    /// Those of the two. The match is then still in the level that it was in.
    pub fn travel_to(&mut self, next: Simulation) -> Result {
        let Some(simulation) = self.leading_simulation() else {
            return Err(refusal(ONLY_THE_LEADER));
        };
        let arrived = simulation.travel_to(next)?;
        self.change_level(arrived)
    }

    /// The simulation that all others follow, if it is here. A host's own player may only have
    /// predicted an exit, or see a part of the world.
    fn leading_simulation(&self) -> Option<&Simulation> {
        match self.server() {
            Some(server) => Some(server.simulation()),
            None => self.can_edit().then(|| self.simulation()),
        }
    }

    /// Gives the driver another simulation, and returns the one before with its subscribers. No other
    /// machine is told: to go to another level, use [`change_level`](Self::change_level).
    ///
    /// # Errors
    /// A dedicated server's simulation cannot be taken from it.
    pub fn swap_simulation(&mut self, mut other: Simulation) -> Result<Simulation> {
        if let Running::Dedicated(_) = self.running {
            return Err(refusal("a server's simulation cannot be swapped; change its level"));
        }
        self.move_recording_to(&mut other);
        Ok(std::mem::replace(self.simulation_mut(), other))
    }

    /// A recording that fails is no reason to stop the game. Its recorder keeps the failure, which is
    /// the error of leaving.
    fn move_recording_to(&mut self, next: &mut Simulation) {
        if let Some(recorder) = &mut self.recorder
            && let Running::Driven { simulation, .. } = &mut self.running
            && let Err(error) = recorder.switch(simulation, next)
        {
            tracing::error!("the recording has stopped: {error}");
        }
    }

    pub(crate) fn finish_recording(&mut self) -> Result {
        match self.recorder.take() {
            Some(recorder) => recorder.finish(self.simulation_mut()),
            None => Ok(()),
        }
    }
}
