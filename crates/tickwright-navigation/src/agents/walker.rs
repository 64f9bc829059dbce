//! One agent during a tick.

use std::rc::Rc;

use tickwright_core::math::{DVec2, DVec3};
use tickwright_core::{Entity, Event, Inanimate, Result, State, World};

use super::agent::{Agent, Arrived, Blocked, Jumping, Route, Status, Stride};
use super::ground::Ground;
use super::places::{Moves, place_of};
use super::throng::{Member, standing};
use crate::{NoPath, Plane};

static NO_ROUTE: Route = Route { waypoints: Vec::new(), jump: None };

/// A copy of an agent's state, which the steps of the tick change.
pub struct Walker<'w, G: Ground> {
    pub entity: Entity,
    pub agent: Agent,
    pub stride: Stride,
    /// Its route, if this tick has changed that.
    new_route: Option<Box<Route>>,
    /// That of its `Transform`, in the world.
    pub place: DVec3,
    pub spot: Result<G::Spot, NoPath>,
    /// Where it would stand at its goal, while it is on its way.
    pub end: Option<Rc<G::Spot>>,
    pub task: Task,
    /// The number of its party, if it has a goal.
    pub party: u32,
    pub nearness: Nearness,
    /// The velocity that it would have with nobody in its way, in the plane.
    pub wanted: DVec2,
    agent_before: &'w Agent,
    route_before: &'w Route,
    stride_before: Stride,
    /// Whether the tick has given it another place.
    has_moved: bool,
}

/// What is left to do for an agent in this tick.
#[derive(Clone, Copy, PartialEq)]
pub enum Task {
    /// Nothing: it is inanimate or a predicted tick leaves it out, and it is only in the others' way.
    Unsimulated,
    /// It goes nowhere by itself, but others may push it.
    Stand,
    /// It has to get to its goal, and how is not known yet.
    Travel,
    /// It needs a path to its goal. Meanwhile it follows any that it has.
    Search,
    /// Its wanted velocity is known.
    Walk,
    /// It is on a link, where it minds nobody.
    Jump,
}

/// How near an agent is to its goal, if others should turn out to be in the way.
#[derive(Clone, Copy)]
pub enum Nearness {
    /// It would touch one that stood there.
    AtGoal,
    /// It is well within the circle that those who have arrived would fill.
    InCrowd,
    Far,
}

/// What has changed of an agent, besides its place. What seldom does is boxed, since there is one of these for each.
pub struct Outcome {
    entity: Entity,
    stride: Option<Stride>,
    agent: Option<Box<Agent>>,
    route: Option<Box<Route>>,
    has_new_status: bool,
}

impl<'w, G: Ground> Walker<'w, G> {
    pub fn read_all(
        world: &'w World,
        ground: &G,
        entities: impl ExactSizeIterator<Item = Entity>,
    ) -> Result<Vec<Self>> {
        let mut walkers = Vec::with_capacity(entities.len());
        for entity in entities {
            walkers.push(Self::read(world, ground, entity)?);
        }
        Ok(walkers)
    }

    #[inline]
    pub fn read(world: &'w World, ground: &G, entity: Entity) -> Result<Self> {
        let agent = world.require::<Agent>(entity)?;
        let place = place_of(world, entity)?;
        let stride = world.get::<Stride>(entity).copied().unwrap_or_default();
        let route = world.get::<Route>(entity).unwrap_or(&NO_ROUTE);
        let mut wanted = DVec2::ZERO;
        let task = if world.get::<Inanimate>(entity).is_some() {
            Task::Unsimulated
        } else if !world.is_simulated(entity) {
            wanted = ground.plane().flatten(stride.velocity.as_dvec3());
            Task::Unsimulated
        } else if route.is_jumping() {
            Task::Jump
        } else {
            Task::Stand
        };
        Ok(Self {
            entity,
            agent: *agent,
            stride,
            new_route: None,
            place,
            spot: ground.locate_agent(place - Self::lift(agent), agent.radius.into()),
            end: None,
            task,
            party: 0,
            nearness: Nearness::Far,
            wanted,
            agent_before: agent,
            stride_before: stride,
            route_before: route,
            has_moved: false,
        })
    }

    /// From its feet to its `Transform`.
    #[inline]
    pub fn lift(agent: &Agent) -> DVec3 {
        if G::HAS_HEIGHT { DVec3::Y * f64::from(agent.lift) } else { DVec3::ZERO }
    }

    #[inline]
    pub fn radius(&self) -> f64 {
        self.agent.radius.into()
    }

    #[inline]
    pub fn speed(&self) -> f64 {
        self.agent.speed.into()
    }

    #[inline]
    pub fn member(&self, ground: &G) -> Member {
        let mut member = standing(self.entity, &self.agent, ground.plane(), self.place);
        member.data.wanted = self.wanted.as_vec2();
        member.data.velocity = ground.plane().flatten(self.stride.velocity.as_dvec3()).as_vec2();
        member.data.held_up = self.stride.held_up;
        member.data.party = self.party;
        member
    }

    /// Where it stands and where it is to, if it has this task.
    #[inline]
    pub fn ends_for(&self, task: Task) -> Option<[G::Spot; 2]> {
        let end = self.end.as_deref().filter(|_| self.task == task)?;
        Some([self.spot.ok()?, *end])
    }

    #[inline]
    pub fn route(&self) -> &Route {
        self.new_route.as_deref().unwrap_or(self.route_before)
    }

    pub fn route_mut(&mut self) -> &mut Route {
        self.new_route.get_or_insert_with(|| Box::new(self.route_before.clone()))
    }

    pub fn set_route(&mut self, route: Route) {
        self.new_route = Some(Box::new(route));
    }

    #[inline]
    pub fn move_to(&mut self, place: DVec3) {
        self.has_moved = place != self.place && place.is_finite();
        self.place = place;
    }

    /// Has it go nowhere, for this reason.
    pub fn stand(&mut self, status: Status) {
        self.stride.held_up = 0.0;
        self.stride.jostled = 0.0;
        self.agent.status = status;
        self.task = Task::Stand;
        self.forget_route();
    }

    /// Has it walk straight at a place, and no further than that in so many seconds.
    #[inline]
    pub fn head_for(&mut self, plane: Plane, place: DVec3, seconds: f64) {
        self.stride.turns_waited = 0;
        let offset = plane.flatten(place - self.place);
        self.wanted = (offset / seconds).clamp_length_max(self.speed());
        self.agent.status = Status::Moving;
        self.task = Task::Walk;
    }

    #[inline]
    pub fn forget_route(&mut self) {
        if !self.route().waypoints.is_empty() {
            self.set_route(Route::default());
        }
    }

    /// Its move, if it has one, is added to the others.
    #[inline]
    pub fn take_outcome(&mut self, world: &World, moves: &mut Moves) -> Option<Outcome> {
        if matches!(self.task, Task::Unsimulated) {
            return None;
        }
        if self.has_moved && self.agent.is_moved {
            moves.add(world, self.entity, self.place);
        }
        let before = self.agent_before;
        let has_new_status = self.agent.status != before.status;
        let has_changed = has_new_status || self.agent.is_resting != before.is_resting;
        Some(Outcome {
            entity: self.entity,
            stride: (self.stride != self.stride_before).then_some(self.stride),
            agent: has_changed.then(|| Box::new(self.agent)),
            route: self.new_route.take(),
            has_new_status,
        })
    }
}

impl Outcome {
    #[inline]
    pub fn write(self, world: &mut World) -> Result {
        let entity = self.entity;
        if let Some(stride) = self.stride {
            set(world, entity, stride)?;
        }
        if let Some(route) = self.route {
            if let Some(jump) = route.jump.filter(|jump| jump.progress == 0.0) {
                announce(world, entity, Jumping { to: jump.to })?;
            }
            set(world, entity, *route)?;
        }
        let Some(agent) = self.agent else { return Ok(()) };
        set(world, entity, *agent)?;
        match agent.status {
            Status::Arrived if self.has_new_status => announce(world, entity, Arrived),
            Status::Blocked(why) if self.has_new_status => announce(world, entity, Blocked(why)),
            _ => Ok(()),
        }
    }
}

fn announce(world: &mut World, agent: Entity, event: impl State) -> Result {
    world.emit(Event::new(event).by(agent).to(agent))
}

#[inline]
fn set<T: State>(world: &mut World, entity: Entity, value: T) -> Result {
    match world.get_mut::<T>(entity) {
        Some(own) => *own = value,
        None => world.insert(entity, value)?,
    }
    Ok(())
}
