//! Moving an agent by one tick, once it is known where it wants to go.

use tickwright_core::math::{self, DVec2, Vec3};
use tickwright_core::{Entity, World};

use super::agent::{Agent, Goal, Status};
use super::avoidance::{Encounters, LONGEST_HELD_UP};
use super::ground::Ground;
use super::throng::Throng;
use super::walker::{Nearness, Task, Walker};

/// How soon an agent takes up a new velocity, in seconds.
const RESPONSE: f64 = 0.08;
/// It is held up while another is in its way, and makes less than this share of its speed.
const CRAWL: f64 = 0.4;
/// It forgets that so many times as fast.
const RELIEF: f32 = 3.0;
/// Held up for so many seconds within the crowd at its goal, it has arrived.
const PATIENCE_IN_CROWD: f32 = 0.3;
/// It stands still below this share of its speed, if it wants to.
const STILL: f64 = 0.01;

/// Moves a walker, and adds the resting agents that it runs into to `bumped`.
#[inline]
pub fn step<G: Ground>(
    world: &World,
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

    let seconds = f64::from(world.tick().seconds());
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
    let place = if G::HAS_HEIGHT {
        end + Walker::<G>::lift(&walker.agent)
    } else {
        plane.raise(plane.flatten(end), plane.height(walker.place))
    };
    walker.move_to(place);

    if matches!(walker.task, Task::Walk) {
        let is_crawling = plane.flatten(velocity).dot(encounters.heading) < CRAWL * walker.speed();
        let change = if is_crawling && encounters.is_hindered { 1.0 } else { -RELIEF };
        walker.stride.held_up =
            (walker.stride.held_up + change * seconds as f32).clamp(0.0, LONGEST_HELD_UP);
        if has_joined_crowd(world, walker, &encounters) {
            walker.stand(Status::Arrived);
        }
    }
}

fn stand_still<G: Ground>(walker: &mut Walker<'_, G>) {
    walker.stride.velocity = Vec3::ZERO;
    walker.agent.is_resting = walker.agent.is_done();
}

/// Only one can stand on a place. The rest have arrived once those who got there first hold them up.
#[inline]
fn has_joined_crowd<G: Ground>(
    world: &World,
    walker: &Walker<'_, G>,
    encounters: &Encounters,
) -> bool {
    let goal = walker.agent.goal;
    if walker.stride.held_up < PATIENCE_IN_CROWD || !matches!(goal, Some(Goal::Place(_))) {
        return false;
    }
    let has_same_goal = |other| world.get::<Agent>(other).is_some_and(|other| other.goal == goal);
    match walker.nearness {
        Nearness::AtGoal => true,
        Nearness::InCrowd => encounters.stopped_by.is_some_and(has_same_goal),
        Nearness::Far => false,
    }
}
