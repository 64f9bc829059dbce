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

    pub(super) fn quick_load(&mut self) -> Result {
        let Some((_, simulation)) = self.restore(Slot::Quick) else { return Ok(()) };
        self.begin(Purpose::Alone, simulation)?;
        self.menus.tell("Loaded");
        Ok(())
    }

    /// Its lobby keeps each player's seat until they come.
    pub(super) fn resume_hosting(&mut self) -> Result {
        let Some((save, simulation)) = self.restore(Slot::Hosted) else { return Ok(()) };
        self.host_as_chosen(simulation, Some(save))
    }

    /// If it cannot, the player is told why.
    fn restore(&mut self, slot: Slot) -> Option<(Save, Simulation)> {
        let save = Slots::for_game(self.game.name).and_then(|slots| slots.load(slot.name()));
        let restored = save.and_then(|save| {
            let simulation =
                self.launch.levels.restore(&save, format_args!("the {} save", slot.name()))?;
            Ok((save, simulation))
        });
        match restored {
            Ok(restored) => {
                self.task = None;
                Some(restored)
            }
            Err(error) => {
                self.menus.explain(messages::failure_to_load(&error), &error);
                None
            }
        }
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
