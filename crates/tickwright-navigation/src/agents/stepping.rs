//! Moving an agent, once it is known where it wants to go.

use tickwright_core::math::{self, DVec2, DVec3, Vec3};
use tickwright_core::{Entity, World};

use super::agent::{Agent, Goal, Status};
use super::avoidance::{Encounters, LONGEST_HELD_UP};
use super::ground::Ground;
use super::throng::Throng;
use super::turn::Turn;
use super::walker::{Nearness, Task, Walker};

/// How soon an agent takes up a new velocity, in seconds.
const RESPONSE: f64 = 0.08;
/// It is held up while another is in its way, and makes less than this share of its speed.
const CRAWL: f64 = 0.4;
/// It forgets that so many times as fast.
const RELIEF: f32 = 3.0;
/// Held up for so many seconds within the crowd at its goal, it has arrived.
const PATIENCE_IN_CROWD: f32 = 0.3;
/// And so it has anywhere, once it has been held up and has pressed into that crowd for so many in all,
/// since walls may leave no room for a round one.
const PATIENCE: f32 = 5.0;
/// It stands still below this share of its speed, if it wants to.
const STILL: f64 = 0.01;

/// Gives a walker its velocity for a turn, and moves it by the first tick of that. Adds the resting agents that it runs into to `bumped`.
#[inline]
pub fn step<G: Ground>(
    world: &World,
    turn: Turn,
    ground: &G,
    walker: &mut Walker<'_, G>,
    throngs: [&Throng; 2],
    bumped: &mut Vec<Entity>,
) {
    if matches!(walker.task, Task::Unsimulated | Task::Jump) {
        return;
    }
    let Ok(start) = walker.spot else { return stand_still(walker) };
    // Veering round those at its goal would have it circle there.
    let may_veer = matches!(walker.nearness, Nearness::Far);
    let mut encounters = Encounters::new(walker.member(ground), walker.wanted, may_veer);
    for throng in throngs {
        encounters.meet_all(throng, G::HAS_HEIGHT, bumped);
    }

    let seconds = turn.seconds;
    let plane = ground.plane();
    let before = plane.flatten(walker.stride.velocity.as_dvec3());
    let eased = before.lerp(encounters.velocity(), math::min(seconds / RESPONSE, 1.0));
    // It walks no faster than it wants to, so that it stops on its goal.
    let walked = eased.clamp_length_max(walker.wanted.length()) * seconds;
    let mut end =
        ground.slide(&start, (walked + encounters.push).clamp_length_max(walker.speed() * seconds));

    let velocity = (end - G::place(&start)) / seconds;
    if walker.wanted == DVec2::ZERO && velocity.length() <= STILL * walker.speed() {
        end = G::place(&start);
        stand_still(walker);
    } else {
        walker.stride.velocity = velocity.as_vec3();
    }
    if turn.ticks > 1 {
        end = ground.slide(&start, step_of(turn, ground, walker.stride.velocity));
    }
    walker.move_to(place_on(ground, &walker.agent, walker.place, end));

    if matches!(walker.task, Task::Walk) {
        let is_crawling = plane.flatten(velocity).dot(encounters.heading) < CRAWL * walker.speed();
        let change = if is_crawling && encounters.is_hindered { 1.0 } else { -RELIEF };
        walker.stride.held_up =
            (walker.stride.held_up + change * seconds as f32).clamp(0.0, LONGEST_HELD_UP);
        if matches!(walker.agent.goal, Some(Goal::Place(_))) {
            join_crowd(world, walker, encounters.stopped_by, seconds as f32);
        }
    }
}

/// Where a velocity takes an agent in a tick in which it does not steer. One that is off the ground stays where it is.
#[inline]
pub fn coast<G: Ground>(
    turn: Turn,
    ground: &G,
    agent: &Agent,
    place: DVec3,
    velocity: Vec3,
) -> DVec3 {
    let step = step_of(turn, ground, velocity);
    let radius = f64::from(agent.radius);
    if ground.tiles().is_some_and(|tiles| tiles.has_room(place, step, radius)) {
        return place + ground.plane().raise(step, 0.0);
    }
    match ground.locate_agent(place - Walker::<G>::lift(agent), radius) {
        Ok(start) => place_on(ground, agent, place, ground.slide(&start, step)),
        Err(_) => place,
    }
}

/// How far a velocity goes in one tick, in the plane.
#[inline]
fn step_of<G: Ground>(turn: Turn, ground: &G, velocity: Vec3) -> DVec2 {
    ground.plane().flatten(velocity.as_dvec3()) * turn.tick_seconds
}

/// The place of an agent that was at `before`, and whose feet are now somewhere on the ground.
#[inline]
fn place_on<G: Ground>(ground: &G, agent: &Agent, before: DVec3, feet: DVec3) -> DVec3 {
    let plane = ground.plane();
    if G::HAS_HEIGHT {
        feet + Walker::<G>::lift(agent)
    } else {
        plane.raise(plane.flatten(feet), plane.height(before))
    }
}

fn stand_still<G: Ground>(walker: &mut Walker<'_, G>) {
    walker.stride.velocity = Vec3::ZERO;
    // One that the game moves stays awake, or it would pass through those that rest.
    let is_moved_by_game = !walker.agent.is_moved || walker.agent.speed == 0.0;
    walker.agent.is_resting = walker.agent.is_done() && !is_moved_by_game;
}

/// Only one can stand on a place. The rest have arrived once those who got there first hold them up.
#[inline]
fn join_crowd<G: Ground>(
    world: &World,
    walker: &mut Walker<'_, G>,
    stopped_by: Option<Entity>,
    seconds: f32,
) {
    let other = stopped_by.and_then(|other| world.get::<Agent>(other));
    let is_at_crowd = other.is_some_and(|other| other.goal == walker.agent.goal);
    let stride = &mut walker.stride;
    stride.jostled =
        math::max(stride.jostled + if is_at_crowd { seconds } else { -seconds / 2.0 }, 0.0);

    let is_held_up = stride.held_up >= PATIENCE_IN_CROWD;
    let is_near_enough = match walker.nearness {
        Nearness::AtGoal => is_held_up,
        Nearness::InCrowd => is_held_up && is_at_crowd,
        Nearness::Far => false,
    };
    if is_near_enough || (is_at_crowd && stride.jostled + stride.held_up >= PATIENCE) {
        walker.stand(Status::Arrived);
    }
}
