//! Keeping out of each other's way.
//!
//! An agent veers round those ahead, slows behind those that it touches, and is pushed by those that it
//! overlaps. None of that is strict, so a crowd is a little soft, and squeezes through where rigid
//! discs would jam for ever. Walls are strict.

use tickwright_core::math::{self, DVec2, Vec3};
use tickwright_core::{Entity, World};

use super::agent::{Agent, Goal, Status};
use super::ground::Ground;
use super::throng::{Member, Throng};
use super::walker::{Task, Walker};

/// How far past its edge an agent looks for others, in its own radii.
const LOOK_AHEAD: f64 = 2.0;
/// How hard it veers round one that is dead ahead, as a share of its speed.
const VEER: f64 = 0.8;
/// It passes an oncoming agent on the right, unless that is to its right by this share of their radii.
/// Since all do, two crowds part into lanes.
const KEEP_RIGHT: f64 = 0.9;
/// At an overlap of this share of their radii, an agent no longer presses on into another.
const SOFTNESS: f64 = 0.15;
/// An overlap of up to this share of their radii pushes nobody, which lets a crowd come to rest.
const SLACK: f64 = 0.03;
/// The share of an overlap that one agent undoes in a tick. With several neighbours, more would overshoot.
const PUSH: f64 = 0.35;
/// How soon it takes up a new velocity, in seconds.
const RESPONSE: f64 = 0.08;
/// It is held up while it makes less than this share of its speed.
const CRAWL: f64 = 0.4;
/// After so many seconds of that against those who have arrived, it has arrived too.
const PATIENCE: f32 = 0.5;
/// It stands still below this share of its speed, if it wants to.
const STILL: f64 = 0.02;
/// Those whose feet are further apart in height than this are on other storeys.
const STOREY: f32 = 1.5;

/// What an agent makes of those around it.
struct Encounters {
    own: Member,
    /// The way that it wants to go, or zero.
    heading: DVec2,
    /// How far to its left it veers, as a share of its speed.
    veer: f64,
    /// What it gives up of its wanted velocity, so as not to press into others.
    yielded: DVec2,
    push: DVec2,
    /// One ahead that it touches, and that has nowhere left to go.
    stopped_by: Option<Entity>,
}

/// Moves a walker by one tick, and adds the resting agents that it runs into to `bumped`.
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
    let own = walker.member(ground);
    let mut encounters = Encounters::new(own, walker.wanted);
    let is_other = |other: &Member| {
        other.entity != own.entity
            && (!G::HAS_HEIGHT || (other.data.height - own.data.height).abs() < STOREY)
    };
    for throng in throngs {
        throng.visit_nearest(own.place, own.radius * (1.0 + LOOK_AHEAD), is_other, |other| {
            let is_pushing = encounters.meet(other, walker.wanted);
            if is_pushing && other.data.is_resting && other.data.can_be_pushed {
                bumped.push(other.entity);
            }
        });
    }

    let seconds = f64::from(world.tick().seconds());
    let plane = ground.plane();
    let velocity = encounters.velocity(
        walker.wanted,
        plane.flatten(walker.stride.velocity.as_dvec3()),
        seconds,
    );
    let velocity = (velocity + encounters.push / seconds).clamp_length_max(walker.speed());
    let mut end = ground.slide(&start, velocity * seconds);
    let made = (end - G::place(&start)) / seconds;
    if walker.wanted == DVec2::ZERO && made.length() <= STILL * walker.speed() {
        end = G::place(&start);
        stand_still(walker);
    } else {
        walker.stride.velocity = made.as_vec3();
    }
    walker.place = if G::HAS_HEIGHT {
        end + Walker::<G>::lift(&walker.agent)
    } else {
        plane.raise(plane.flatten(end), plane.height(walker.place))
    };

    if matches!(walker.task, Task::Walk) {
        let is_crawling = plane.flatten(made).dot(encounters.heading) < CRAWL * walker.speed();
        join_crowd(world, walker, encounters.stopped_by.filter(|_| is_crawling), seconds);
    }
}

fn stand_still<G: Ground>(walker: &mut Walker<'_, G>) {
    walker.stride.velocity = Vec3::ZERO;
    walker.agent.is_resting = walker.agent.is_done();
}

/// Only one can stand on a place. The rest have arrived once those who got there first hold them up.
#[inline]
fn join_crowd<G: Ground>(
    world: &World,
    walker: &mut Walker<'_, G>,
    stopped_by: Option<Entity>,
    seconds: f64,
) {
    let goal = walker.agent.goal.filter(|goal| matches!(goal, Goal::Place(_)));
    let other = stopped_by.and_then(|other| world.get::<Agent>(other));
    if goal.is_none() || other.is_none_or(|other| other.goal != goal) {
        walker.stride.held_up = math::max(walker.stride.held_up - seconds as f32, 0.0);
        return;
    }
    walker.stride.held_up += seconds as f32;
    if walker.stride.held_up >= PATIENCE {
        walker.stride.held_up = 0.0;
        walker.stand(Status::Arrived);
    }
}

impl Encounters {
    #[inline]
    fn new(own: Member, wanted: DVec2) -> Self {
        let heading = wanted.normalize_or_zero();
        Self { own, heading, veer: 0.0, yielded: DVec2::ZERO, push: DVec2::ZERO, stopped_by: None }
    }

    /// Takes in another agent, and says whether the two push each other.
    #[inline]
    fn meet(&mut self, other: &Member, wanted: DVec2) -> bool {
        let offset = other.place - self.own.place;
        let distance = offset.length();
        let towards =
            if distance > 0.0 { offset / distance } else { apart(self.own.entity, other.entity) };
        let radii = self.own.radius + other.radius;
        let overlap = radii - distance;

        let is_ahead = towards.dot(self.heading) > 0.0;
        if is_ahead {
            self.veer_round(other, offset, -overlap, wanted);
        }
        if overlap <= 0.0 {
            return false;
        }
        if is_ahead {
            let firmness = math::min(overlap / (SOFTNESS * radii), 1.0);
            self.yielded +=
                towards * (wanted - self.yielded).dot(towards).clamp(0.0, f64::INFINITY) * firmness;
            if other.data.is_done && self.stopped_by.is_none() {
                self.stopped_by = Some(other.entity);
            }
        }
        let excess = overlap - SLACK * radii;
        if excess > 0.0 {
            // The larger moves less.
            let share = if other.data.can_be_pushed { 2.0 * other.radius / radii } else { 2.0 };
            self.push -= towards * (excess * PUSH * share);
        }
        excess > 0.0
    }

    /// Veers the more, the nearer the other is and the faster the two close.
    #[inline]
    fn veer_round(&mut self, other: &Member, offset: DVec2, gap: f64, wanted: DVec2) {
        let radii = self.own.radius + other.radius;
        let to_left = self.heading.perp_dot(offset) / radii;
        let others_pace = other.data.wanted.as_dvec2().dot(self.heading) / wanted.length();
        let closing = (1.0 - others_pace).clamp(0.0, 2.0);
        let nearness = (1.0 - gap / (LOOK_AHEAD * self.own.radius)).clamp(0.0, 1.0);
        if to_left.abs() >= 1.0 {
            return;
        }
        let is_oncoming = others_pace < -0.3;
        let goes_left = to_left < if is_oncoming { -KEEP_RIGHT } else { 0.0 };
        let amount = VEER * closing * nearness;
        self.veer += if goes_left { amount } else { -amount };
    }

    /// The velocity that it steers to, from the one that it has.
    #[inline]
    fn velocity(&self, wanted: DVec2, before: DVec2, seconds: f64) -> DVec2 {
        let speed = wanted.length();
        let aside = self.heading.perp() * (self.veer.clamp(-1.0, 1.0) * speed);
        let steered = (wanted - self.yielded + aside).clamp_length_max(speed);
        // It is never faster than it wants to be, so that it stops on its goal.
        before.lerp(steered, math::min(seconds / RESPONSE, 1.0)).clamp_length_max(speed)
    }
}

/// The way from one agent to another that is in the very same place. The other finds the opposite, and
/// each agent's ways differ from the next one's, so that a heap bursts in all directions.
#[cold]
fn apart(own: Entity, other: Entity) -> DVec2 {
    const GOLDEN_ANGLE: f64 = 2.399_963_229_728_653;
    let angle = own.max(other).number() as f64 * GOLDEN_ANGLE;
    let direction = DVec2::new(math::cos(angle), math::sin(angle));
    if own < other { direction } else { -direction }
}
