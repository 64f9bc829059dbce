//! Putting things in flight, and working a ship's controls.

use tickwright_core::math::DVec3;
use tickwright_core::{Entity, Result, World};

use super::airspace::Airspace;
use super::course::{Course, Flying, Landed, Leaving};
use super::drive::Fitted;
use super::{Drive, Helm, Ship};
use crate::chart::{Reframed, not_a};
use crate::error::{require, require_finite};
use crate::places::Kinematics;
use crate::surroundings::Surroundings;
use crate::{Address, Chart, Motion, Verbs};

/// Flight.
impl Verbs<'_> {
    /// Spawns a plain entity, which falls, feels the drag of a usual ship, and lands.
    pub fn spawn(&mut self, motion: Motion) -> Result<Entity> {
        self.launch(motion, None)
    }

    /// Spawns a ship, with its throttle shut and its assist on. One that is on the ground has landed.
    pub fn spawn_ship(&mut self, motion: Motion, ship: Ship) -> Result<Entity> {
        ship.check()?;
        self.launch(motion, Some(Drive { ship, assist: true, ..Drive::INERT }))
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

    /// Puts it somewhere else, as if it had been spawned there. This is for tools and the host: never
    /// call it for a player's command.
    pub fn teleport(&mut self, entity: Entity, motion: Motion) -> Result {
        let (around, tick) = (Surroundings::of(self.world)?, self.world.tick().number());
        self.course(entity)?;
        let course = around.course_for(motion, Drive::or_inert(self.world.get(entity)), tick)?;
        self.world.mark_teleported(entity);
        self.put(&around, entity, course, motion)
    }

    fn launch(&mut self, motion: Motion, drive: Option<Drive>) -> Result<Entity> {
        let (around, tick) = (Surroundings::of(self.world)?, self.world.tick().number());
        let course = around.course_for(motion, &drive.unwrap_or(Drive::INERT), tick)?;
        let entity = match drive {
            Some(drive) => self.world.spawn(Fitted(drive))?,
            None => self.world.spawn(())?,
        };
        self.put(&around, entity, course, motion).map(|()| entity)
    }

    fn put(
        &mut self,
        around: &Surroundings,
        entity: Entity,
        course: Course,
        motion: Motion,
    ) -> Result {
        course.store(self.world, entity)?;
        self.world.remove::<Reframed>(entity)?;
        match course {
            Course::Landed(landed) => weigh(self.world, around, entity, &landed),
            _ if course.frame() == motion.frame => Ok(()),
            _ => self.world.insert(entity, Reframed(motion.frame)),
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
