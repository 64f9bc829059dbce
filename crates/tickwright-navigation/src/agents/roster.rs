//! Which agents are awake, and where the others rest. Both follow what is written, so a resting agent
//! costs a tick nothing.

use std::collections::{BTreeMap, BTreeSet};

use tickwright_core::{Changes, Cursor, Derivation, Entity, Error, ErrorKind, Res, Result, World};
use tickwright_neighbours::moved;

use super::agent::{Agent, Goal, GoalKey};
use super::places::place_of;
use super::throng::{Member, Throng, standing};
use crate::{GridLayout, Plane};

#[derive(Default)]
pub struct Roster {
    awake: BTreeSet<Entity>,
    has_resting: bool,
    /// The place that each agent has arrived at, and how many have at each place.
    arrived: BTreeMap<Entity, GoalKey>,
    crowds: BTreeMap<GoalKey, u32>,
}

impl Roster {
    pub fn awake(&self) -> impl ExactSizeIterator<Item = Entity> {
        self.awake.iter().copied()
    }

    pub fn has_resting(&self) -> bool {
        self.has_resting
    }

    /// How many have arrived at a goal that is a place.
    pub fn crowd_at(&self, goal: Goal) -> u32 {
        self.crowds.get(&goal.key()).copied().unwrap_or(0)
    }

    fn set_arrival(&mut self, entity: Entity, goal: Option<Goal>) {
        if let Some(left) = self.arrived.remove(&entity)
            && let Some(crowd) = self.crowds.remove(&left).filter(|crowd| *crowd > 1)
        {
            self.crowds.insert(left, crowd - 1);
        }
        if let Some(goal) = goal {
            self.arrived.insert(entity, goal.key());
            *self.crowds.entry(goal.key()).or_default() += 1;
        }
    }

    /// Whether an agent that this tick simulates is awake.
    pub fn has_work(&self, world: &World) -> bool {
        match world.simulated() {
            Some(mut simulated) => simulated.any(|entity| self.awake.contains(&entity)),
            None => !self.awake.is_empty(),
        }
    }
}

impl Derivation for Roster {
    fn sources() -> Cursor {
        Cursor::new().follow::<Agent>()
    }

    fn update(&mut self, world: &World, changes: &Changes) -> Result {
        for entity in changes.changed::<Agent>() {
            let agent = world.get::<Agent>(entity);
            agent.map_or(Ok(()), |agent| check(world, entity, agent))?;
            self.set_arrival(entity, agent.filter(|agent| agent.is_done()).and_then(Agent::goal));
            if agent.is_some_and(|agent| !agent.is_resting) {
                self.awake.insert(entity);
            } else {
                self.awake.remove(&entity);
            }
        }
        self.has_resting = world.query::<(), Agent>()?.count() > self.awake.len();
        Ok(())
    }
}

#[derive(Default)]
pub struct Resting {
    throng: Throng,
    plane: Plane,
}

impl Resting {
    pub fn throng(&self) -> &Throng {
        &self.throng
    }
}

impl Derivation for Resting {
    fn sources() -> Cursor {
        Cursor::new().follow::<Agent>().follow_their_places().follow::<Res<GridLayout>>()
    }

    fn update(&mut self, world: &World, changes: &Changes) -> Result {
        // A mesh has no layout, and lies as a grid does by default.
        let plane = world.resource::<GridLayout>().map_or(Plane::default(), |layout| layout.plane);
        let agents = world.query::<&Agent, ()>()?;
        let mut changed = Vec::from_iter(changes.changed::<Agent>());
        if std::mem::replace(&mut self.plane, plane) != plane {
            changed.extend(agents.iter().map(|(entity, _)| entity));
        }
        let is_resting = |entity: &Entity| agents.get(*entity).is_some_and(|own| own.is_resting);
        changed.extend(moved(world, changes).into_iter().filter(is_resting));

        let locate = |entity| -> Option<Member> {
            let agent = agents.get(entity).filter(|agent| agent.is_resting)?;
            let place = place_of(world, entity).ok()?;
            Some(standing(entity, agent, plane, place))
        };
        self.throng.update(&changed, locate);
        Ok(())
    }
}

fn check(world: &World, entity: Entity, agent: &Agent) -> Result {
    let Agent { radius, speed, reach, lift, .. } = *agent;
    let are_finite = [radius, speed, reach, lift].iter().all(|number| number.is_finite());
    if are_finite && radius > 0.0 && speed >= 0.0 && reach >= 0.0 {
        return Ok(());
    }
    let id = world.id(entity);
    let message = format_args!(
        "the `Agent` of `{id}` has a radius of {radius}, a speed of {speed}, a reach of {reach} and a \
         lift of {lift}; all must be finite, the radius above zero, and the speed and reach not below it"
    );
    Err(Error::new(ErrorKind::Argument, message))
}
