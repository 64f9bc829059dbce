//! Reading where things are.

use std::sync::Arc;

use tickwright_core::{Entity, Error, Result, State, World};

use crate::error::{error, require_finite};
use crate::flight::{Course, Flying, Landed, Rails};
use crate::ground::Placed;
use crate::on_foot::Walker;
use crate::surroundings::Surroundings;
use crate::{Address, Clock, Galaxy, Motion, Position, ReferenceFrame, Verbs};

/// Reads what is in space: see [`InSpace`](crate::InSpace).
pub struct Chart<'w> {
    pub(crate) world: &'w World,
    pub(crate) around: Arc<Surroundings>,
}

/// How an entity in space is moving.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Situation {
    /// It is integrated tick by tick: it is under thrust, or in air, or near the ground.
    Flying,
    /// It is on rails, and costs nothing.
    Coasting,
    /// It is still on the ground.
    Landed,
    /// It is a character.
    OnFoot,
    /// It is a structure.
    Placed,
}

/// The frame that an entity's motion is given in, where that is not the one that it moves in.
#[derive(State, Clone)]
#[state(name = "space::Reframed")]
pub struct Reframed(pub ReferenceFrame);

impl Reframed {
    /// For one that moves in the frame `natural`, and is to be given in `wanted`.
    pub fn unless_in(natural: ReferenceFrame, wanted: ReferenceFrame) -> Option<Self> {
        (natural != wanted).then_some(Self(wanted))
    }
}

impl<'w> Chart<'w> {
    pub(crate) fn of(world: &'w World) -> Result<Self> {
        Ok(Self { world, around: Surroundings::of(world)? })
    }

    /// The galaxy.
    pub fn galaxy(&self) -> &Arc<Galaxy> {
        &self.around.galaxy
    }

    /// The clock.
    pub fn clock(&self) -> Clock {
        self.around.clock
    }

    /// The present, in seconds since J2000.
    pub fn seconds(&self) -> f64 {
        self.clock().seconds(self.tick(), 0.0)
    }

    pub(crate) fn tick(&self) -> u64 {
        self.world.tick().number()
    }

    /// All that is in space, in spawn order.
    pub fn entities(&self) -> impl Iterator<Item = Entity> {
        self.world.entities().filter(|entity| self.situation(*entity).is_some())
    }

    /// Those that have landed.
    pub fn landed(&self) -> Result<Vec<Entity>> {
        Ok(self.world.query::<(), Landed>()?.iter().map(|(entity, ())| entity).collect())
    }

    /// How an entity is moving, if it is in space.
    pub fn situation(&self, entity: Entity) -> Option<Situation> {
        let world = self.world;
        (world.get::<Rails>(entity).map(|_| Situation::Coasting))
            .or_else(|| world.get::<Flying>(entity).map(|_| Situation::Flying))
            .or_else(|| world.get::<Landed>(entity).map(|_| Situation::Landed))
            .or_else(|| world.get::<Walker>(entity).map(|_| Situation::OnFoot))
            .or_else(|| world.get::<Placed>(entity).map(|_| Situation::Placed))
    }

    /// The body whose gravity it feels, if there is one.
    pub fn body_of(&self, entity: Entity) -> Option<Address> {
        match Course::of(self.world, entity) {
            Some(course) => course.frame().body(),
            None => (self.world.get::<Walker>(entity).map(|walker| walker.body))
                .or_else(|| self.world.get::<Placed>(entity).map(|placed| placed.0.body)),
        }
    }

    /// Its motion now, in its own frame. That is the one that it was spawned in or last
    /// [given](Verbs::reframe), until it changes sphere, lands or lifts off.
    pub fn motion(&self, entity: Entity) -> Result<Motion> {
        self.motion_at(entity, self.tick(), 0.0)
    }

    /// The same a tick ago. Just after a spawn or a teleport, that is where its velocity would have
    /// brought it from.
    pub fn previous(&self, entity: Entity) -> Result<Motion> {
        self.motion_at(entity, self.tick(), -1.0)
    }

    /// The same when so many ticks are complete, and a fraction more or less. For drawing, ask for the
    /// simulation's tick and its step fraction less 1.
    ///
    /// It is exact within the last tick, unless it landed in that, and at any time
    /// for as long as the entity coasts or stays landed.
    pub fn motion_at(&self, entity: Entity, tick: u64, fraction: f64) -> Result<Motion> {
        require_finite("a fraction of a tick", fraction)?;
        let motion = self.natural_motion(entity, tick, fraction)?;
        let frame = self.world.get::<Reframed>(entity).map(|own| own.0);
        let site = || self.world.get::<Landed>(entity).map(|landed| landed.site().into());
        match frame.or_else(site) {
            Some(frame) => {
                self.galaxy().reframe(motion, frame, self.clock().seconds(tick, fraction))
            }
            None => Ok(motion),
        }
    }

    /// Its motion now, in any frame.
    pub fn motion_in(&self, entity: Entity, frame: impl Into<ReferenceFrame>) -> Result<Motion> {
        self.galaxy().reframe(self.natural_motion(entity, self.tick(), 0.0)?, frame, self.seconds())
    }

    /// Where it is in the universe.
    pub fn position(&self, entity: Entity) -> Result<Position> {
        self.galaxy().position(self.natural_motion(entity, self.tick(), 0.0)?, self.seconds())
    }

    /// Its height above the terrain or the structure beneath it. Between the stars it has none.
    pub fn altitude(&self, entity: Entity) -> Result<Option<f64>> {
        let motion = self.natural_motion(entity, self.tick(), 0.0)?;
        let Some(body) = self.galaxy().binding(motion.frame)? else { return Ok(None) };
        let fixed = self.galaxy().reframe(
            motion,
            ReferenceFrame::fixed_to(body.address()),
            self.seconds(),
        )?;
        Ok(Some(self.around.supports.altitude(&body, fixed.position)))
    }

    /// In the frame that its state is in.
    pub(crate) fn natural_motion(
        &self,
        entity: Entity,
        tick: u64,
        fraction: f64,
    ) -> Result<Motion> {
        if let Some(course) = Course::of(self.world, entity) {
            return course.motion(&self.around, tick, fraction);
        }
        if let Some(walker) = self.world.get::<Walker>(entity) {
            let ticks = Clock::ticks_between(self.tick(), tick) + fraction;
            return Ok(walker.motion(ticks * self.clock().tick_seconds()));
        }
        let placed = self
            .world
            .get::<Placed>(entity)
            .ok_or_else(|| not_a(self.world, entity, "in space"))?;
        placed.0.motion()
    }
}

/// The error for an entity that is not what a call needs.
pub fn not_a(world: &World, entity: Entity, what: &str) -> Error {
    match world.contains(entity) {
        true => error!(Missing, "{} is not {what}", world.id(entity)),
        false => error!(
            Missing,
            "there is no entity {}, which would have to be {what}",
            world.id(entity)
        ),
    }
}

impl Verbs<'_> {
    /// Has an entity's motion given in another frame. Its place and motion in the universe stay as they
    /// are, to the bit, and so does the body that it feels.
    pub fn reframe(&mut self, entity: Entity, frame: impl Into<ReferenceFrame>) -> Result {
        let frame = frame.into();
        Chart::of(self.world)?.motion_in(entity, frame)?;
        self.world.insert(entity, Reframed(frame))
    }
}
