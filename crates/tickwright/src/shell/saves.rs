//! Quick saves, and the save that the command line asks for.

use super::matches::Purpose;
use super::{Finished, Front, Shell, messages};
use crate::{Result, Slots};

const QUICK: &str = "quick";

pub fn has_quick_save(game: &str) -> bool {
    let slots = Slots::for_game(game).and_then(|slots| slots.list());
    slots.is_ok_and(|slots| slots.iter().any(|slot| slot.name == QUICK))
}

impl<F: Front> Shell<F> {
    /// Starts saving, unless something is being loaded or saved already.
    pub(super) fn quick_save(&mut self) {
        let engine = self.engine.clone();
        let game = self.game.name;
        self.task.get_or_insert(Box::pin(async move {
            let saved =
                engine.save().await.and_then(|save| Slots::for_game(game)?.save(QUICK, &save));
            Ok(Finished::Saving(saved))
        }));
    }

    pub(super) fn tell_of_save(&mut self, saved: Result) {
        match saved {
            Ok(()) => {
                self.menus.has_save = true;
                self.menus.tell("Saved");
            }
            Err(error) => self.menus.explain(messages::failure_to_save(&error), &error),
        }
    }

    pub(super) fn quick_load(&mut self) -> Result {
        let save = Slots::for_game(self.game.name).and_then(|slots| slots.load(QUICK));
        let restored = save.and_then(|save| self.launch.levels.restore(&save, "the quick save"));
        let simulation = match restored {
            Ok(simulation) => simulation,
            Err(error) => {
                self.menus.explain(messages::failure_to_load(&error), &error);
                return Ok(());
            }
        };
        self.task = None;
        self.begin(Purpose::Alone, simulation)?;
        self.menus.tell("Loaded");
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
