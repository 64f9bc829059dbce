//! Putting things in flight, and working a ship's controls.

use tickwright_core::math::DVec3;
use tickwright_core::{Bundle, Entity, Result, World};

use super::airspace::Airspace;
use super::course::{Course, Flying, Landed, Leaving};
use super::drive::Fitted;
use super::{Drive, Helm, Ship};
use crate::chart::{Reframed, not_a};
use crate::error::{error, require, require_finite};
use crate::places::Kinematics;
use crate::surroundings::Surroundings;
use crate::{Address, Chart, Motion, Situation, Verbs};

/// Flight.
impl Verbs<'_> {
    /// Spawns a plain entity, which falls, feels the drag of a usual ship, and lands.
    pub fn spawn(&mut self, motion: Motion) -> Result<Entity> {
        self.spawn_with(motion, ())
    }

    /// The same, with a bundle of the game's: components, an id, tags, pairs or a class. It is in space
    /// by the time that a class's create hooks run.
    pub fn spawn_with(&mut self, motion: Motion, bundle: impl Bundle) -> Result<Entity> {
        self.launch(motion, None, bundle)
    }

    /// Spawns a ship, with its throttle shut and its assist on. One that is on the ground has landed.
    pub fn spawn_ship(&mut self, motion: Motion, ship: Ship) -> Result<Entity> {
        self.spawn_ship_with(motion, ship, ())
    }

    /// The same, [with a bundle](Self::spawn_with).
    pub fn spawn_ship_with(
        &mut self,
        motion: Motion,
        ship: Ship,
        bundle: impl Bundle,
    ) -> Result<Entity> {
        ship.check()?;
        self.launch(motion, Some(Drive { ship, assist: true, ..Drive::INERT }), bundle)
    }

    /// Sets a ship's thrusters and attitude, each clamped to -1..1. They stay so, and so does its throttle.
    pub fn set_helm(&mut self, ship: Entity, Helm { thrust, turn }: Helm) -> Result {
        require(thrust.is_finite(), "a helm's thrust", "finite", thrust)?;
        require(turn.is_finite(), "a helm's turn", "finite", turn)?;
        let [thrust, turn] = [thrust, turn].map(|own| own.map(|axis| axis.clamp(-1.0, 1.0) + 0.0));
        self.adjust(ship, |drive| drive.helm = Helm { thrust, turn })
    }

    /// Sets its throttle, clamped to 0..1. One that has landed lifts off once its thrust beats its weight.
    pub fn set_throttle(&mut self, ship: Entity, throttle: f64) -> Result {
        require_finite("a throttle", throttle)?;
        self.adjust(ship, |drive| drive.throttle = throttle.clamp(0.0, 1.0) + 0.0)
    }

    /// Switches its flight assist, which damps its spin.
    pub fn set_assist(&mut self, ship: Entity, is_on: bool) -> Result {
        self.adjust(ship, |drive| drive.assist = is_on)
    }

    /// Changes what it can do.
    pub fn refit(&mut self, entity: Entity, ship: Ship) -> Result {
        ship.check()?;
        self.adjust(entity, |drive| drive.ship = ship)
    }

    /// Stops its spin at once, and leaves its path as it is.
    pub fn kill_rotation(&mut self, entity: Entity) -> Result {
        let (around, tick) = (Surroundings::of(self.world)?, self.world.tick().number());
        let mut course = self.course(entity)?;
        let rotation = course.motion(&around, tick, 0.0)?.rotation;
        match &mut course {
            Course::Flying(own) => own.state.spin = DVec3::ZERO,
            // The epoch stays, so that the path does to the bit.
            Course::Rails(own) => {
                own.state = Kinematics { rotation, spin: DVec3::ZERO, ..own.state }
            }
            Course::Landed(_) => return Ok(()),
        }
        course.store(self.world, entity)?;
        self.settle(&around, entity)
    }

    /// Puts a ship, a plain entity or a character somewhere else, as if it had been spawned there. This
    /// is for tools and the host: never call it for a player's command.
    ///
    /// A character stays upright, and is put on the support if the place is beneath that. It takes its
    /// heading from the way that the motion faces, and of the velocity only what is up or down.
    pub fn teleport(&mut self, entity: Entity, motion: Motion) -> Result {
        match Chart::of(self.world)?.situation(entity) {
            Some(Situation::OnFoot) => self.teleport_character(entity, motion)?,
            Some(Situation::Placed) => {
                let id = self.world.id(entity);
                return Err(error!(Missing, "{id} is a structure; use `move_structure`"));
            }
            Some(_) => self.teleport_vessel(entity, motion)?,
            None => return Err(not_a(self.world, entity, "in space")),
        }
        self.world.mark_teleported(entity);
        Ok(())
    }

    fn teleport_vessel(&mut self, entity: Entity, motion: Motion) -> Result {
        let around = Surroundings::of(self.world)?;
        let drive = Drive::or_inert(self.world.get(entity));
        let course = around.course_for(motion, drive, self.world.tick().number())?;
        course.store(self.world, entity)?;
        self.world.remove::<Reframed>(entity)?;
        if let Course::Landed(landed) = course {
            return weigh(self.world, &around, entity, &landed);
        }
        self.world.insert(entity, Reframed::unless_in(course.frame(), motion.frame))
    }

    /// All goes into one spawn, so that a bundle which is refused leaves nothing behind, and so that
    /// create hooks find the entity whole.
    fn launch(
        &mut self,
        motion: Motion,
        drive: Option<Drive>,
        bundle: impl Bundle,
    ) -> Result<Entity> {
        let around = Surroundings::of(self.world)?;
        let fitted = drive.map(Fitted);
        let drive = Drive::or_inert(fitted.as_ref());
        let course = around.course_for(motion, drive, self.world.tick().number())?;
        let reframed = Reframed::unless_in(course.frame(), motion.frame);
        match course {
            Course::Flying(flying) => self.world.spawn((bundle, fitted, flying, reframed)),
            Course::Rails(rails) => self.world.spawn((bundle, fitted, rails, reframed)),
            Course::Landed(landed) => {
                let lets_go = Airspace::of(&around, landed.body.into())?.lets_go(&landed, drive);
                self.world.spawn((bundle, fitted, landed, lets_go.then_some(Leaving)))
            }
        }
    }

    fn adjust(&mut self, ship: Entity, change: impl FnOnce(&mut Drive)) -> Result {
        let chart = Chart::of(self.world)?;
        let (before, around) = (chart.drive(ship)?, chart.around);
        let mut drive = before;
        change(&mut drive);
        if drive == before {
            return Ok(());
        }
        self.world.insert(ship, Fitted(drive))?;
        self.settle(&around, ship)
    }

    /// Gives an entity the way of moving that its drive now calls for.
    fn settle(&mut self, around: &Surroundings, entity: Entity) -> Result {
        let (course, tick) = (self.course(entity)?, self.world.tick().number());
        let drive = Drive::or_inert(self.world.get(entity));
        match course {
            Course::Landed(landed) => weigh(self.world, around, entity, &landed),
            Course::Rails(rails) if !drive.is_quiet(rails.state.spin) => {
                let state = course.motion(around, tick, 0.0)?.kinematics();
                Airspace::of(around, rails.sphere)?
                    .course(state, drive, tick)
                    .store(self.world, entity)
            }
            Course::Flying(Flying { sphere, state, .. }) => {
                match Airspace::of(around, sphere)?.course(state, drive, tick) {
                    rails @ Course::Rails(_) => rails.store(self.world, entity),
                    _ => Ok(()),
                }
            }
            Course::Rails(_) => Ok(()),
        }
    }

    fn course(&self, entity: Entity) -> Result<Course> {
        Course::of(self.world, entity)
            .ok_or_else(|| not_a(self.world, entity, "a ship or a plain entity in space"))
    }

    /// Lets go of whatever has landed on a body, and has lost its support.
    pub(crate) fn weigh_all(&mut self, body: Address) -> Result {
        let around = Surroundings::of(self.world)?;
        let landed = self.world.query::<&Landed, ()>()?;
        let here: Vec<_> = landed
            .iter()
            .filter(|(_, own)| own.body == body)
            .map(|(entity, own)| (entity, *own))
            .collect();
        here.into_iter()
            .try_for_each(|(entity, landed)| weigh(self.world, &around, entity, &landed))
    }
}

/// Settles whether one that has landed leaves the ground in the next tick.
pub fn weigh(world: &mut World, around: &Surroundings, entity: Entity, landed: &Landed) -> Result {
    let airspace = Airspace::of(around, landed.body.into())?;
    match airspace.lets_go(landed, Drive::or_inert(world.get(entity))) {
        true => world.insert(entity, Leaving),
        false => world.remove::<Leaving>(entity).map(drop),
    }
}

/// Ships.
impl Chart<'_> {
    /// What a ship can do, and how it is set.
    pub fn drive(&self, ship: Entity) -> Result<Drive> {
        self.world
            .get::<Fitted>(ship)
            .map(|fitted| fitted.0)
            .ok_or_else(|| not_a(self.world, ship, "a ship"))
    }
}
