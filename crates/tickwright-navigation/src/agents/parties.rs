//! Agents that have the same goal, and whether each has arrived or cannot.

use std::collections::BTreeMap;
use std::rc::Rc;

use tickwright_core::World;
use tickwright_core::math::{self, DVec3};

use super::agent::{Agent, Goal, GoalKey, Status};
use super::ground::Ground;
use super::roster::Roster;
use super::walker::{Nearness, Task, Walker};
use crate::NoPath;

/// An agent that has arrived at an entity sets off again when that is so many times its reach away, so
/// that it does not arrive anew in every tick.
const HYSTERESIS: f64 = 1.2;
/// No reach is less than this, since a step is rounded.
const LEAST_REACH: f64 = 1e-3;

/// A round crowd of `n` has a radius of about 1.1 √n agents' radii. Newcomers press on to this many,
/// or it would grow only on the side that they come from.
const CROWD_SPREAD: f64 = 0.8;

/// The agents that have one goal, and are alike to the ground.
pub struct Party {
    pub goal: Goal,
    /// Where the goal is, unless it is gone.
    pub place: Option<DVec3>,
    /// That of a goal that is an agent.
    goal_radius: f64,
    /// How many have arrived at a goal that is a place.
    crowd: u32,
    /// Indexes of its walkers that are on their way, or are not simulated.
    pub members: Vec<usize>,
}

/// Where an agent of some radius would stand at a party's goal.
struct End<Spot> {
    radius: f64,
    spot: Result<Rc<Spot>, NoPath>,
    /// Any of these will do instead.
    sides: Vec<Rc<Spot>>,
}

impl<Spot: Copy> End<Spot> {
    /// The nearest side that a walker can reach, or else the goal's own spot.
    #[inline]
    fn nearest_to<G: Ground<Spot = Spot>>(
        &self,
        ground: &G,
        walker: &Walker<'_, G>,
    ) -> Result<&Rc<Spot>, NoPath> {
        let is_reached =
            |side: &&Rc<Spot>| walker.spot.is_ok_and(|start| ground.can_reach(&start, side));
        // It keeps to the side that it has set off for, or it could turn to and fro on the way round.
        let from = walker.route().waypoints.first().map_or(walker.place, |last| last.place);
        let distance = |side: &Spot| G::place(side).distance_squared(from);
        let sides = self.sides.iter().filter(is_reached);
        match sides.min_by(|one, other| math::total_cmp(distance(one), distance(other))) {
            Some(side) => Ok(side),
            None => self.spot.as_ref().map_err(|why| *why),
        }
    }
}

pub struct Parties(Vec<Party>);

impl Parties {
    /// Gives each walker that has a goal the task of travelling there, unless it has arrived or cannot.
    pub fn gather<G: Ground>(
        world: &World,
        ground: &G,
        roster: &Roster,
        walkers: &mut [Walker<'_, G>],
    ) -> Self {
        let mut parties = Vec::new();
        let mut by_goal = BTreeMap::<(GoalKey, u32), usize>::new();
        // That of each party's latest member, since most members have the same radius.
        let mut ends = Vec::new();
        for (index, walker) in walkers.iter_mut().enumerate() {
            let Some(goal) = walker.agent.goal.filter(|_| !walker.agent.is_done()) else {
                if matches!(walker.task, Task::Stand) {
                    walker.forget_route();
                }
                continue;
            };
            let radius = walker.radius();
            let size = ground.tiles().map_or(1, |tiles| tiles.agent_size(radius));
            let number = *by_goal.entry((goal.key(), size)).or_insert_with(|| {
                let party = Party::new(world, roster, goal);
                ends.push(party.end(world, ground, radius));
                parties.push(party);
                parties.len() - 1
            });
            let party = &mut parties[number];
            walker.party = number as u32;
            if ends[number].radius != radius {
                ends[number] = party.end(world, ground, radius);
            }
            if matches!(walker.task, Task::Stand) {
                let end = ends[number].nearest_to(ground, walker);
                party.judge(ground, walker, end);
            }
            // A field leads to only one side.
            if matches!(walker.task, Task::Travel | Task::Unsimulated)
                && ends[number].sides.is_empty()
            {
                party.members.push(index);
            }
        }
        Self(parties)
    }

    /// In the order of their oldest members.
    pub fn iter(&self) -> impl Iterator<Item = &Party> {
        self.0.iter()
    }
}

impl Party {
    fn new(world: &World, roster: &Roster, goal: Goal) -> Self {
        let place = goal.place(world);
        let agent = match goal {
            Goal::Place(_) => None,
            Goal::Entity(entity) => world.get::<Agent>(entity),
        };
        let goal_radius = agent.map_or(0.0, |agent| agent.radius.into());
        Self { goal, place, goal_radius, crowd: roster.crowd_at(goal), members: Vec::new() }
    }

    fn end<G: Ground>(&self, world: &World, ground: &G, radius: f64) -> End<G::Spot> {
        let place = self.place.ok_or(NoPath::GoalGone);
        let spot = place.and_then(|place| ground.locate_goal(self.goal, place, radius));
        let sides = match (self.goal, self.place) {
            (Goal::Entity(goal), Some(place)) => ground.sides_of(world, goal, place, radius),
            _ => Vec::new(),
        };
        End { radius, spot: spot.map(Rc::new), sides: sides.into_iter().map(Rc::new).collect() }
    }

    #[inline]
    fn judge<G: Ground>(
        &self,
        ground: &G,
        walker: &mut Walker<'_, G>,
        end: Result<&Rc<G::Spot>, NoPath>,
    ) {
        let (start, end) = match (walker.spot, end) {
            (Ok(start), Ok(end)) => (start, end),
            (Err(why), _) | (_, Err(why)) => return walker.stand(Status::Blocked(why)),
        };
        let mut reach = f64::from(walker.agent.reach);
        if matches!(self.goal, Goal::Entity(_)) {
            reach += walker.radius() + self.goal_radius;
        }
        if walker.agent.status == Status::Arrived {
            reach *= HYSTERESIS;
        }
        let reach = math::max(reach, LEAST_REACH);
        let distance = G::place(&start).distance(G::place(end));
        // What is near may still be behind a wall.
        let is_within = |range: f64| distance <= range && ground.is_clear(&start, G::place(end));
        if is_within(reach) {
            walker.stand(Status::Arrived);
        } else if ground.can_reach(&start, end) {
            walker.task = Task::Travel;
            walker.end = Some(end.clone());
            let radius = walker.radius();
            if is_within(reach + 2.0 * radius) {
                walker.nearness = Nearness::AtGoal;
            } else if self.crowd > 0
                && distance <= radius * (CROWD_SPREAD * f64::from(self.crowd).sqrt() + 2.0)
            {
                walker.nearness = Nearness::InCrowd;
            }
        } else {
            walker.stand(Status::Blocked(NoPath::Unreachable));
        }
    }
}
