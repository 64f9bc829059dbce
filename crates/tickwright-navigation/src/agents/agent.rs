//! The components and events of an agent.

use tickwright_core::math::{self, DVec3, Vec3};
use tickwright_core::{Entity, State, World};

use crate::{NoPath, Waypoint};

/// Where an agent is to go.
#[derive(State, Clone, Copy, Debug, PartialEq)]
#[state(name = "navigation::Goal")]
pub enum Goal {
    /// A place in the world. Once the agent has arrived it stays so, even if others push it off.
    Place(DVec3),
    /// Wherever an entity is. The agent follows it until it is given another goal.
    Entity(Entity),
}

impl From<DVec3> for Goal {
    fn from(place: DVec3) -> Self {
        Self::Place(place)
    }
}

impl From<Entity> for Goal {
    fn from(entity: Entity) -> Self {
        Self::Entity(entity)
    }
}

/// A goal as something that can be sorted, and is equal to itself though it has a NaN.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum GoalKey {
    Place([u64; 3]),
    Entity(Entity),
}

impl Goal {
    /// Where it is now, unless it is an entity that is gone or has no place.
    pub fn place(self, world: &World) -> Option<DVec3> {
        match self {
            Self::Place(place) => Some(place),
            Self::Entity(entity) => world.world_transform(entity).map(|own| own.translation),
        }
    }

    pub(super) fn key(self) -> GoalKey {
        match self {
            Self::Place(place) => GoalKey::Place(place.to_array().map(math::to_bits)),
            Self::Entity(entity) => GoalKey::Entity(entity),
        }
    }
}

/// How an agent is getting on.
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[state(name = "navigation::Status")]
#[non_exhaustive]
pub enum Status {
    /// It has no goal.
    #[default]
    Idle,
    /// Its search has not had its turn yet.
    Waiting,
    /// It is on its way.
    Moving,
    /// It is at its goal, or as near to a place as those who got there first allow.
    Arrived,
    /// It cannot get there. It sets off by itself if that changes, as when a door opens.
    Blocked(NoPath),
}

/// Makes an entity that has a `Transform` go to a [`Goal`].
#[derive(State, Clone, Copy, Debug, PartialEq)]
#[state(name = "navigation::Agent")]
pub struct Agent {
    /// How far it keeps its centre from other agents' edges, and on a grid from walls.
    pub radius: f32,
    /// In units a second. One that has none is never pushed either.
    pub speed: f32,
    /// How near to its goal it has to come: its centre to a place, or its edge to an entity, or to the
    /// edge of one that is an agent too.
    pub reach: f32,
    /// How far above a mesh its `Transform` is, as the middle of a capsule would be.
    pub lift: f32,
    /// Whether its `Transform` is moved for it, as it is by default. If not, the game moves it, as
    /// through a character controller, by the velocity of its [`Stride`].
    pub is_moved: bool,
    pub(super) goal: Option<Goal>,
    pub(super) status: Status,
    /// It stands still with nothing to do, and costs nothing until it is given a goal or is bumped.
    pub(super) is_resting: bool,
}

impl Default for Agent {
    fn default() -> Self {
        Self::new(0.4, 3.0)
    }
}

impl Agent {
    /// One that has no goal yet, and a reach of a quarter of its radius.
    pub fn new(radius: f32, speed: f32) -> Self {
        Self {
            radius,
            speed,
            reach: radius / 4.0,
            lift: 0.0,
            is_moved: true,
            goal: None,
            status: Status::Idle,
            is_resting: false,
        }
    }

    /// The same, with a goal.
    #[must_use]
    pub fn going_to(mut self, goal: impl Into<Goal>) -> Self {
        self.go_to(goal);
        self
    }

    /// Gives it a goal: a place or an entity. Giving it the one that it has changes nothing, so to send
    /// it again to a place at which it has arrived, [`stop`](Self::stop) it first.
    pub fn go_to(&mut self, goal: impl Into<Goal>) {
        let goal = goal.into();
        if self.goal.map(Goal::key) == Some(goal.key()) {
            return;
        }
        // A goal that is moved a little in each tick must not keep it waiting for ever.
        let is_nearly_the_same = matches!(
            (self.goal, goal),
            (Some(Goal::Place(old)), Goal::Place(new)) if old.distance(new) <= f64::from(self.speed)
        );
        self.goal = Some(goal);
        self.is_resting = false;
        if self.status != Status::Moving || !is_nearly_the_same {
            self.status = Status::Waiting;
        }
    }

    /// Takes its goal away.
    pub fn stop(&mut self) {
        self.goal = None;
        self.status = Status::Idle;
    }

    /// Where it is to go, if anywhere.
    pub fn goal(&self) -> Option<Goal> {
        self.goal
    }

    /// How it is getting on, as of the last tick.
    pub fn status(&self) -> Status {
        self.status
    }

    /// Whether it has nowhere left to go.
    pub(super) fn is_done(&self) -> bool {
        match self.goal {
            None => true,
            Some(Goal::Place(_)) => self.status == Status::Arrived,
            Some(Goal::Entity(_)) => false,
        }
    }
}

/// How an agent is moving. It gets one when it first does.
#[derive(State, Clone, Copy, Debug, Default, PartialEq)]
#[state(name = "navigation::Stride")]
pub struct Stride {
    #[state(precision = 0.25)]
    pub(super) velocity: Vec3,
    /// For how many seconds it has been held up: by others.
    #[state(precision = 1.0)]
    pub(super) held_up: f32,
    /// For how many it has pressed into the crowd at its goal.
    #[state(precision = 1.0)]
    pub(super) jostled: f32,
    /// For how many turns it has waited for its field.
    pub(super) turns_waited: u32,
}

impl Stride {
    /// In the world, in units a second. Turn and animate the entity by it.
    pub fn velocity(&self) -> Vec3 {
        self.velocity
    }
}

/// The path of an agent that has one of its own. One that follows a flow field has none.
#[derive(State, Clone, Debug, Default, PartialEq)]
#[state(name = "navigation::Route")]
pub struct Route {
    /// The next is last.
    pub(super) waypoints: Vec<Waypoint>,
    pub(super) jump: Option<Jump>,
}

impl Route {
    /// What is left of it, from the next waypoint to the goal.
    pub fn waypoints(&self) -> impl ExactSizeIterator<Item = &Waypoint> {
        self.waypoints.iter().rev()
    }

    /// Whether the agent is on a link.
    pub fn is_jumping(&self) -> bool {
        self.jump.is_some()
    }
}

#[derive(State, Clone, Copy, Debug, PartialEq)]
#[state(name = "navigation::Jump")]
pub(super) struct Jump {
    pub from: DVec3,
    pub to: DVec3,
    /// From 0 to 1.
    pub progress: f64,
}

/// An event, by and to an agent that has just arrived.
#[derive(State, Clone, Copy, Debug, PartialEq)]
#[state(name = "navigation::Arrived")]
pub struct Arrived;

/// An event, by and to an agent that has just found that it cannot reach its goal.
#[derive(State, Clone, Copy, Debug, PartialEq)]
#[state(name = "navigation::Blocked")]
pub struct Blocked(pub NoPath);

/// An event, by and to an agent that sets off along a mesh's link.
#[derive(State, Clone, Copy, Debug, PartialEq)]
#[state(name = "navigation::Jumping")]
#[non_exhaustive]
pub struct Jumping {
    /// Where it will land.
    pub to: DVec3,
}
