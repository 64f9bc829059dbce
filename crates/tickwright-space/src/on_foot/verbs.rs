//! Stepping out, being steered, and boarding again.

use tickwright_core::math::{self, DVec3};
use tickwright_core::{Bundle, Entity, Result};

use super::{Character, Gait, Stranded, Walker};
use crate::chart::{Reframed, not_a};
use crate::error::error;
use crate::flight::Course;
use crate::surroundings::Surroundings;
use crate::{Chart, Motion, ReferenceFrame, Site, Verbs};

/// Characters.
impl Verbs<'_> {
    /// Spawns one with its feet on the support at a site. It is grounded from its first tick on.
    ///
    /// If its vessel is despawned, [`Happening::VesselLost`](crate::Happening::VesselLost) says so.
    pub fn spawn_character(&mut self, vessel: Entity, site: Site) -> Result<Entity> {
        self.spawn_character_with(vessel, site, ())
    }

    /// The same, [with a bundle](Self::spawn_with).
    pub fn spawn_character_with(
        &mut self,
        vessel: Entity,
        site: Site,
        bundle: impl Bundle,
    ) -> Result<Entity> {
        self.require_vessel(vessel)?;
        let around = Surroundings::of(self.world)?;
        let body = around.galaxy.body(site.body())?;
        let position = site.up() * around.supports.radius(&body, site.up());
        let character =
            Character { vessel, gait: Gait::default(), is_grounded: false, may_fly: false };
        let walker =
            Walker { character, body: site.body(), position, velocity: DVec3::ZERO, rising: 0.0 };
        self.world.spawn((bundle, walker))
    }

    /// Has it belong to another vessel.
    pub fn set_vessel(&mut self, character: Entity, vessel: Entity) -> Result {
        let mut walker = self.walker(character)?;
        self.require_vessel(vessel)?;
        walker.character.vessel = vessel;
        self.world.remove::<Stranded>(character)?;
        self.world.insert(character, walker)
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

    pub(crate) fn teleport_character(&mut self, character: Entity, motion: Motion) -> Result {
        let mut walker = self.walker(character)?;
        let around = Surroundings::of(self.world)?;
        let tick = self.world.tick().number();
        let Some(address) = around.body_at(motion, tick)? else {
            return Err(error!(
                Argument,
                "a character needs a body to be on, and that place is between the stars"
            ));
        };
        let body = around.galaxy.body(address)?;
        let frame = ReferenceFrame::fixed_to(address);
        let fixed = around.galaxy.reframe(motion, frame, around.clock.seconds(tick, 0.0))?;

        let up = fixed.position.normalize_or(DVec3::Z);
        let lowest = around.supports.radius(&body, up);
        walker.body = address;
        walker.position = up * math::max(fixed.position.length(), lowest);
        walker.rising = fixed.velocity.dot(up);
        walker.velocity = up * walker.rising;
        walker.character.is_grounded = false;
        walker.face(fixed.forward());

        self.world.remove::<Reframed>(character)?;
        self.world.insert(character, (walker, Reframed::unless_in(frame, motion.frame)))
    }

    fn require_vessel(&self, vessel: Entity) -> Result {
        match Course::of(self.world, vessel) {
            Some(_) => Ok(()),
            None => Err(not_a(self.world, vessel, "a vessel")),
        }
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
