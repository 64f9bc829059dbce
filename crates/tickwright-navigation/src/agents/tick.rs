//! A tick of all agents.

use tickwright_core::{Derivation, Entity, Result, World};

use super::agent::Agent;
use super::budget::{self, Backlog};
use super::coasting::Coasting;
use super::ground::Ground;
use super::parties::Parties;
use super::places::Moves;
use super::plugin::Budget;
use super::roster::{Resting, Roster};
use super::shared_fields::{self, Beacon};
use super::throng::Throng;
use super::turn::Turn;
use super::walker::{Outcome, Task, Walker};
use super::{routes, stepping};

/// All that a tick has to write.
#[derive(Default)]
struct Decisions {
    moves: Moves,
    outcomes: Vec<Outcome>,
    /// Resting agents that others have run into.
    bumped: Vec<Entity>,
    /// All that there are to be.
    beacons: Vec<(Entity, Beacon)>,
    backlog: Backlog,
}

pub fn run<D: Derivation, G: Ground>(world: &mut World, ground_of: fn(&D) -> &G) -> Result {
    // The ground is not so much as brought up to date while nobody is awake.
    if !has_work(world)? {
        return write(world, Decisions::default());
    }
    let turn = Turn::of(world)?;
    let (derived, seen) = world.derived_and_world::<D>()?;
    let ground = ground_of(derived);
    if turn.is_beginning {
        let decisions = seen.with_derived(|roster| decide(seen, turn, roster, ground))??;
        return write(world, decisions);
    }
    let coasting = seen.with_derived(|roster| Coasting::of(seen, turn, roster, ground))??;
    coasting.write(world)
}

fn has_work(world: &World) -> Result<bool> {
    world.with_derived(|roster: &Roster| roster.has_work(world))
}

pub fn is_idle(world: &World) -> Result<bool> {
    let has_beacons = world.query::<(), Beacon>()?.count() > 0;
    Ok(!has_work(world)? && !has_beacons && *world.resource::<Backlog>()? == Backlog::default())
}

fn decide<G: Ground>(world: &World, turn: Turn, roster: &Roster, ground: &G) -> Result<Decisions> {
    let Budget(budget) = *world.constant()?;
    let mut walkers = Walker::read_all(world, ground, roster.awake())?;

    let parties = Parties::gather(world, ground, roster, &mut walkers);
    let beacons = match ground.tiles() {
        Some(tiles) => shared_fields::lead(world, turn, tiles, &parties, &mut walkers, budget),
        None => Vec::new(),
    };
    let has_own_way =
        |walker: &&mut Walker<'_, G>| matches!(walker.task, Task::Travel | Task::Jump);
    let mut loners = Vec::from_iter(walkers.iter_mut().filter(has_own_way));
    loners.iter_mut().for_each(|walker| routes::review(turn, ground, walker));
    let backlog = budget::search(ground, &mut loners, *world.resource()?, budget);
    loners.iter_mut().for_each(|walker| routes::follow(turn, ground, walker));

    let awake = Throng::of(walkers.iter().map(|walker| walker.member(ground)));
    let mut bumped = Vec::new();
    let mut moves = Moves::with_capacity(walkers.len());
    let mut outcomes = Vec::with_capacity(walkers.len());
    let mut step_all = |resting: &Throng| {
        for walker in &mut walkers {
            stepping::step(world, turn, ground, walker, [&awake, resting], &mut bumped);
            outcomes.extend(walker.take_outcome(world, &mut moves));
        }
    };
    if roster.has_resting() {
        world.with_derived(|resting: &Resting| step_all(resting.throng()))?;
    } else {
        step_all(&Throng::default());
    }

    Ok(Decisions { moves, outcomes, bumped, beacons, backlog })
}

fn write(world: &mut World, decisions: Decisions) -> Result {
    let Decisions { moves, outcomes, bumped, beacons, backlog } = decisions;
    moves.write(world)?;
    for outcome in outcomes {
        outcome.write(world)?;
    }
    for entity in bumped {
        if world.is_simulated(entity)
            && let Some(agent) = world.get_mut::<Agent>(entity)
        {
            agent.is_resting = false;
        }
    }
    // A predicted tick has seen only some of the searches and the followers.
    if world.tick().is_predicted() {
        return Ok(());
    }
    if *world.resource::<Backlog>()? != backlog {
        world.insert_resource(backlog)?;
    }
    shared_fields::write_beacons(world, &beacons)
}
