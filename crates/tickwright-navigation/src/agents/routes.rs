//! Following a path of one's own.

use tickwright_core::math::{self, DVec3};

use super::agent::{Jump, Status};
use super::ground::Ground;
use super::turn::Turn;
use super::walker::{Task, Walker};
use crate::Waypoint;

/// An agent looks whether its way is still clear once in this many turns, each in its own.
const REVIEW_TURNS: u64 = 8;
/// A path is searched again when the goal has left its end by this share of the distance to go.
const STRAY: f64 = 0.1;
/// Within so many radii of a waypoint, an agent turns to the next as soon as it sees that.
const TURNING: f64 = 4.0;
/// The height of a jump's arc, as a share of its length.
const ARC: f64 = 0.25;

/// Asks for a search, if a walker has no path or the one that it has will not do.
#[inline]
pub fn review<G: Ground>(turn: Turn, ground: &G, walker: &mut Walker<'_, G>) {
    let Some([start, end]) = walker.ends_for(Task::Travel) else { return };
    if turn.number.wrapping_add(walker.entity.number()).is_multiple_of(REVIEW_TURNS) {
        look_ahead(ground, walker, &start);
    }
    let goal = G::place(&end);
    let allowed = math::max(STRAY * goal.distance(G::place(&start)), walker.radius());
    let leads_there = |last: &Waypoint| last.place.distance_squared(goal) <= allowed * allowed;
    if !walker.route().waypoints.first().is_some_and(leads_there) {
        walker.task = Task::Search;
    }
}

/// The crowd may have pushed it past its waypoint, or behind a wall. Or a door may have shut.
fn look_ahead<G: Ground>(ground: &G, walker: &mut Walker<'_, G>, start: &G::Spot) {
    match walker.route().waypoints[..] {
        [.., after, _] if !after.is_jump && ground.is_shortcut(start, after.place) => {
            walker.route_mut().waypoints.pop();
        }
        [.., next] if !ground.is_clear(start, next.place) => walker.forget_route(),
        _ => {}
    }
}

/// Gives a wanted velocity to a walker that has a path, and moves one that is on a link.
#[inline]
pub fn follow<G: Ground>(turn: Turn, ground: &G, walker: &mut Walker<'_, G>) {
    let seconds = turn.seconds;
    let (start, goal) = match (walker.task, walker.spot) {
        (Task::Jump, _) => return fly(walker, turn.tick_seconds),
        (Task::Travel, Ok(start)) => (start, walker.end.as_deref().map(G::place)),
        (Task::Search, Ok(start)) => (start, None),
        _ => return,
    };
    pass_waypoints(ground, walker, &start, seconds);
    let reach = 2.0 * (walker.radius() + walker.speed() * seconds);
    match walker.route().waypoints[..] {
        [] => walker.stand(Status::Waiting),
        [.., next] if next.is_jump && !ground.can_jump(&start, next.place, reach) => {
            walker.stand(Status::Waiting);
        }
        [.., next] if next.is_jump && walker.speed() > 0.0 => {
            take_off(walker, G::place(&start), next.place);
        }
        // The goal may have moved a little since the search.
        [last] => walker.head_for(ground.plane(), goal.unwrap_or(last.place), seconds),
        [.., next] => walker.head_for(ground.plane(), next.place, seconds),
    }
}

fn pass_waypoints<G: Ground>(
    ground: &G,
    walker: &mut Walker<'_, G>,
    start: &G::Spot,
    seconds: f64,
) {
    let step = walker.speed() * seconds;
    while let [.., after, next] = walker.route().waypoints[..]
        && !next.is_jump
    {
        let distance = G::place(start).distance(next.place);
        let is_passed = if after.is_jump {
            distance <= walker.radius() + step
        } else {
            let is_turning = distance <= TURNING * walker.radius() + step;
            distance <= step / 2.0 || (is_turning && ground.is_clear(start, after.place))
        };
        if !is_passed {
            return;
        }
        walker.route_mut().waypoints.pop();
    }
}

fn take_off<G: Ground>(walker: &mut Walker<'_, G>, from: DVec3, to: DVec3) {
    let route = walker.route_mut();
    route.waypoints.pop();
    route.jump = Some(Jump { from, to, progress: 0.0 });
    walker.agent.status = Status::Moving;
    walker.task = Task::Jump;
}

/// Moves a walker along its link.
pub fn fly<G: Ground>(walker: &mut Walker<'_, G>, seconds: f64) {
    let Some(mut jump) = walker.route().jump else { return };
    let before = jump.place();
    jump.progress =
        math::min(jump.progress + walker.speed() * seconds / jump.from.distance(jump.to), 1.0);
    walker.stride.velocity = ((jump.place() - before) / seconds).as_vec3();
    walker.move_to(jump.place() + Walker::<G>::lift(&walker.agent));
    walker.route_mut().jump = (jump.progress < 1.0).then_some(jump);
}

impl Jump {
    /// A parabola over the straight line.
    fn place(&self) -> DVec3 {
        let height =
            4.0 * self.progress * (1.0 - self.progress) * ARC * self.from.distance(self.to);
        self.from.lerp(self.to, self.progress) + DVec3::Y * height
    }
}
