//! Stepping out, being steered, and boarding again.

use tickwright_core::math::DVec3;
use tickwright_core::{Entity, Result};

use super::{Character, Gait, Walker};
use crate::chart::not_a;
use crate::error::error;
use crate::flight::Course;
use crate::surroundings::Surroundings;
use crate::{Chart, Site, Verbs};

/// Characters.
impl Verbs<'_> {
    /// Spawns one with its feet on the support at a site. It is grounded from its first tick on.
    pub fn spawn_character(&mut self, vessel: Entity, site: Site) -> Result<Entity> {
        Course::of(self.world, vessel).ok_or_else(|| not_a(self.world, vessel, "a vessel"))?;
        let (around, up) = (Surroundings::of(self.world)?, site.up());
        let position = up * around.supports.radius(&*around.galaxy.body(site.body())?, up);
        let character =
            Character { vessel, gait: Gait::default(), is_grounded: false, may_fly: false };
        self.world.spawn(Walker {
            character,
            body: site.body(),
            position,
            velocity: DVec3::ZERO,
            rising: 0.0,
        })
    }

    /// Removes one, for when its player boards again, and gives its vessel, which the game may have
    /// despawned since.
    pub fn remove_character(&mut self, character: Entity) -> Result<Entity> {
        let vessel = self.walker(character)?.character.vessel;
        self.world.despawn(character).map(|_| vessel)
    }

    /// Changes some of its input, and leaves the rest: `set_gait(ada, |gait| gait.sprint = true)`.
    pub fn set_gait(&mut self, character: Entity, change: impl FnOnce(&mut Gait)) -> Result {
        let mut walker = self.walker(character)?;
        change(&mut walker.character.gait);
        walker.character.gait = walker.character.gait.checked()?;
        if walker.character.gait.fly && !walker.character.may_fly {
            return Err(error!(
                Argument,
                "{} has no permission to fly; only the host can grant that",
                self.world.id(character)
            ));
        }
        self.world.insert(character, walker)
    }

    /// Lets it fly, or takes that back and ends its flight. This is for the host: never call it for a
    /// player's command.
    pub fn permit_flight(&mut self, character: Entity, may_fly: bool) -> Result {
        let mut walker = self.walker(character)?;
        walker.character.may_fly = may_fly;
        walker.character.gait.fly &= may_fly;
        self.world.insert(character, walker)
    }

    /// Does that for every character. The host calls it after a load, so that a save grants nothing.
    pub fn reconcile_permissions(
        &mut self,
        mut may_fly: impl FnMut(Entity, &Character) -> bool,
    ) -> Result {
        let walkers = self.world.query::<&Walker, ()>()?;
        let verdicts: Vec<_> =
            walkers.iter().map(|(entity, own)| (entity, may_fly(entity, &own.character))).collect();
        verdicts.into_iter().try_for_each(|(entity, may_fly)| self.permit_flight(entity, may_fly))
    }

    fn walker(&self, character: Entity) -> Result<Walker> {
        self.world
            .get(character)
            .copied()
            .ok_or_else(|| not_a(self.world, character, "a character"))
    }
}

/// Characters.
impl Chart<'_> {
    /// What there is to know of one.
    pub fn character(&self, character: Entity) -> Result<Character> {
        let walker = self.world.get::<Walker>(character);
        walker
            .map(|walker| walker.character)
            .ok_or_else(|| not_a(self.world, character, "a character"))
    }
}
