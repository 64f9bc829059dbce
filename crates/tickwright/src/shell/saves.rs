//! Quick saves, the save of a hosted match, and the save that the command line asks for.

use super::matches::Purpose;
use super::{Finished, Front, Shell, messages};
use crate::{Result, Role, Save, Simulation, Slots};

/// A hosted match has a slot of its own, so that playing alone does not replace what friends are waiting for.
#[derive(Clone, Copy)]
pub enum Slot {
    Quick,
    Hosted,
}

/// What came of loading a slot's save.
pub struct Restored {
    slot: Slot,
    save: Save,
    simulation: Result<Simulation>,
}

impl Slot {
    fn name(self) -> &'static str {
        match self {
            Self::Quick => "quick",
            Self::Hosted => "hosted",
        }
    }

    pub fn is_filled(self, game: &str) -> bool {
        let slots = Slots::for_game(game).and_then(|slots| slots.list());
        slots.is_ok_and(|slots| slots.iter().any(|slot| slot.name == self.name()))
    }
}

impl<F: Front> Shell<F> {
    /// Starts saving, unless something is being loaded or saved already.
    pub(super) fn quick_save(&mut self) {
        let engine = self.engine.clone();
        let game = self.game.name;
        let slot = if self.is_playing_as(Role::Host) { Slot::Hosted } else { Slot::Quick };
        self.task.get_or_insert(Box::pin(async move {
            let saved = engine
                .save()
                .await
                .and_then(|save| Slots::for_game(game)?.save(slot.name(), &save));
            Ok(Finished::Saving(saved.map(|()| slot)))
        }));
    }

    pub(super) fn tell_of_save(&mut self, saved: Result<Slot>) {
        match saved {
            Ok(Slot::Quick) => self.menus.has_save = true,
            Ok(Slot::Hosted) => self.menus.has_hosted_save = true,
            Err(error) => return self.menus.explain(messages::failure_to_save(&error), &error),
        }
        self.menus.tell("Saved");
    }

    /// Starts loading a save, whose level's data may have to be fetched.
    pub(super) fn load_save(&mut self, slot: Slot) {
        let levels = self.launch.levels.clone();
        let save = Slots::for_game(self.game.name).and_then(|slots| slots.load(slot.name()));
        let save = match save {
            Ok(save) => save,
            Err(error) => return self.menus.explain(messages::failure_to_load(&error), &error),
        };
        self.task = Some(Box::pin(async move {
            let simulation = levels.restore(&save, format!("the {} save", slot.name())).await;
            Ok(Finished::Restoring(Box::new(Restored { slot, save, simulation })))
        }));
    }

    /// If the save did not load, the player is told why.
    pub(super) fn play_save(&mut self, Restored { slot, save, simulation }: Restored) -> Result {
        match (simulation, slot) {
            (Err(error), _) => self.menus.explain(messages::failure_to_load(&error), &error),
            (Ok(simulation), Slot::Quick) => {
                self.begin(Purpose::Alone, simulation)?;
                self.menus.tell("Loaded");
            }
            // Its lobby keeps each player's seat until they come.
            (Ok(simulation), Slot::Hosted) => self.host_as_chosen(simulation, Some(save))?,
        }
        Ok(())
    }

    /// The before-save hooks, if they have to run before the match is left.
    pub(super) fn before_save(&self) -> Option<impl Future<Output = ()> + use<F>> {
        if !self.launch.is_saved {
            return None;
        }
        let engine = self.engine.clone();
        let remains = self.launch.remains.clone();
        Some(async move {
            match engine.save().await {
                Ok(save) => remains.borrow_mut().custom.clone_from(&save.header().custom),
                Err(failure) => remains.borrow_mut().failure = Some(failure),
            }
        })
    }
}
