//! Changing the level, and following a rewind.
//!
//! Both end the epoch: clients keep their connections and their seats, drop the world that they have, and
//! are sent the new one from nothing. A new level also has its own seats and bots, and every player joins
//! it anew, unless a campaign has brought them along. After a rewind only those whose joining was undone have to.

use tickwright_core::{Result, Simulation};

use crate::error::error;
use crate::server::sync;
use crate::sharing::Policy;
use crate::{Farewell, Reason, Server};

/// Changing the level.
impl Server {
    /// Goes on with another simulation under the same rules: a level, a rematch or a save. Players
    /// keep their connections and seats, and join it, unless they have [travelled](Simulation::travel_to)
    /// there. With `wait`, no tick runs until all have loaded it, or a minute has passed.
    pub fn switch(&mut self, mut next: Simulation, wait: bool) -> Result {
        if next.rules().identity() != self.identity {
            return Err(error!(Rules, "the next simulation has other rules than the clients do"));
        }
        // One that cannot be served is refused before anything has changed.
        sync::prepare(&self.hosting, &mut next)?;
        let precisions = Policy::precisions_of(&next.rules());
        if let Some(detail) = self.compare_precisions(&precisions, "the next simulation") {
            return Err(error!(Rules, "{detail}"));
        }
        let (sync, mut out) = self.outbound();
        sync.send_unsent_ticks(&mut out)?;

        self.files.switch_recording(&mut self.simulation, &mut next);
        let has_players = next.world().has_players_from(self.simulation.world());
        // The simulation is replaced even if this is an error, which is that of an event's handler.
        let replaced = self.simulation.replace(next);
        if !has_players {
            self.roster.have_all_join_again();
        }
        self.reseat_clients();
        if wait {
            self.roster.wait_for_loading(self.clock.now());
        }
        self.begin_epoch()?;
        replaced
    }

    fn reseat_clients(&mut self) {
        for unseated in self.roster.switch_level(&mut self.hosting, self.simulation.world()) {
            self.sync.forget(unseated.id);
            if let Some(peer) = unseated.peer {
                // A client that has lost its link opens another, and is then a newcomer.
                self.disconnect(peer, Farewell::new(Reason::Lost, "the next level lacks its seat"));
            }
        }
    }

    /// If the game is over, asks it what follows. Once it has said that nothing does, it is not asked again.
    pub(super) fn go_to_next_level_if_over(&mut self) -> Result {
        if !self.simulation.is_over() || self.shutdown.is_some() {
            return Ok(());
        }
        let Some(next_level) = &mut self.hosting.next_level else { return Ok(()) };
        match next_level(&self.simulation)? {
            Some(next) => self.switch(next, true)?,
            None => self.hosting.next_level = None,
        }
        Ok(())
    }

    /// Begins a new epoch if the simulation is not where the server left it.
    pub(super) fn follow_rewind(&mut self) -> Result {
        if !self.epoch.has_ended(&self.simulation) {
            return Ok(());
        }
        self.roster.follow_rewind(self.simulation.world());
        self.begin_epoch()
    }

    /// Starts every client anew on the simulation as it now is.
    fn begin_epoch(&mut self) -> Result {
        self.epoch = self.epoch.next(&self.simulation);
        self.clock.cancel_debt();
        self.roster.begin_epoch(self.simulation.world(), self.clock.now());
        self.sync.begin_epoch(&self.hosting, &mut self.simulation)?;
        self.files.hurry_checkpoint();
        let connected: Vec<_> = self.roster.peers().collect();
        for (peer, id) in connected {
            self.start_stream(peer, id);
        }
        Ok(())
    }
}
