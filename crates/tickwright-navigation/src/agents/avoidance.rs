//! Keeping out of each other's way.
//!
//! An agent veers round those ahead, does not press into those that it touches, and is pushed by those
//! that it overlaps. None of that is strict, so a crowd is a little soft. Two that block each other for
//! long make themselves thin, and squeeze past where rigid discs would jam for ever. Walls are strict.

use smallvec::SmallVec;
use tickwright_core::Entity;
use tickwright_core::math::{self, DVec2, Vec2};

use super::throng::{Bearing, Member, Throng};

/// How far past its edge an agent looks for others, in its own radii.
const LOOK_AHEAD: f64 = 2.0;
/// How hard it veers round one that is dead ahead, as a share of its speed.
const VEER: f64 = 0.8;
/// It passes an oncoming agent on the right, unless that is to its right by this share of their radii.
/// Since all do, two crowds part into lanes.
const KEEP_RIGHT: f64 = 0.9;
/// It closes a gap no sooner than in so many seconds.
const APPROACH: f64 = 0.15;
/// By this share of their radii it presses into another, and into one that it has the way over.
const PRESS: f64 = 0.05;
const PRESS_ASIDE: f64 = 0.3;
/// An overlap of up to this share of their radii pushes nobody, which lets a crowd come to rest.
const SLACK: f64 = 0.03;
/// The share of an overlap that one agent undoes in a tick. With several neighbours, more would overshoot.
const PUSH: f64 = 0.35;
/// Two that meet head on grow thin between these many seconds of being held up.
const SQUEEZE: [f32; 2] = [1.0, LONGEST_HELD_UP];
/// The same where one of them has nowhere to go.
const SQUEEZE_PAST_BYSTANDER: [f32; 2] = [0.3, 1.5];
/// Being held up for longer changes nothing.
pub const LONGEST_HELD_UP: f32 = 4.0;
/// Those whose feet are further apart in height than this are on other storeys.
const STOREY: f32 = 1.5;

/// How fast an agent may move towards another.
struct Limit {
    towards: DVec2,
    speed: f64,
}

/// What an agent makes of those around it.
pub struct Encounters {
    own: Member,
    wanted_speed: f64,
    /// The way that it wants to go, or zero.
    pub heading: DVec2,
    may_veer: bool,
    /// How far to its left it veers, as a share of its speed.
    veer: f64,
    limits: SmallVec<[Limit; 12]>,
    /// How far those that it overlaps move it in this tick.
    pub push: DVec2,
    /// Whether one ahead is near enough to slow it.
    pub is_hindered: bool,
    /// One of those that has nowhere left to go.
    pub stopped_by: Option<Entity>,
}

impl Encounters {
    #[inline]
    pub fn new(own: Member, wanted: DVec2, may_veer: bool) -> Self {
        let wanted_speed = wanted.length();
        Self {
            own,
            wanted_speed,
            heading: if wanted_speed > 0.0 { wanted / wanted_speed } else { DVec2::ZERO },
            may_veer: may_veer && wanted_speed > 0.0,
            veer: 0.0,
            limits: SmallVec::new(),
            push: DVec2::ZERO,
            is_hindered: false,
            stopped_by: None,
        }
    }

    /// Takes in the nearest of a throng, and adds the resting agents that it runs into to `bumped`.
    #[inline]
    pub fn meet_all(&mut self, throng: &Throng, has_storeys: bool, bumped: &mut Vec<Entity>) {
        let Member { entity, place, radius, data } = self.own;
        let is_other = |other: &Member| {
            other.entity != entity
                && (!has_storeys || (other.data.height - data.height).abs() < STOREY)
        };
        // One that stands minds only those that touch it.
        let reach = if self.wanted_speed > 0.0 { radius * (1.0 + LOOK_AHEAD) } else { radius };
        throng.visit_nearest(place, reach, is_other, |other| {
            let is_pushing = self.meet(other);
            if other.data.is_resting && other.data.can_be_pushed && is_pushing {
                bumped.push(other.entity);
            }
        });
    }

    /// The velocity that it steers to.
    #[inline]
    pub fn velocity(&self) -> DVec2 {
        let direction = self.heading + self.heading.perp() * self.veer.clamp(-1.0, 1.0);
        let mut velocity = direction.clamp_length_max(1.0) * self.wanted_speed;
        // Keeping to one limit can break another. What a second round leaves is the crowd's pressure.
        for _ in 0..2 {
            for limit in &self.limits {
                velocity -= limit.towards * above_zero(velocity.dot(limit.towards) - limit.speed);
            }
        }
        velocity
    }

    /// Takes in another agent, and says whether the two push each other.
    ///
    /// Whether the other is ahead, or touches it, cannot be foreseen. So it does not branch on those, and adds
    /// nothing where they do not hold.
    #[inline]
    fn meet(&mut self, other: &Member) -> bool {
        let offset = other.place - self.own.place;
        let distance = offset.length();
        let towards =
            if distance > 0.0 { offset / distance } else { apart(self.own.entity, other.entity) };
        let radii = self.own.radius + other.radius;
        let gap = distance - radii;
        let is_oncoming = self.is_oncoming(other);
        let is_ahead = towards.dot(self.heading) > 0.0;
        if self.may_veer {
            self.veer += self.veer_round(other, offset, gap, is_oncoming) * f64::from(is_ahead);
        }
        let leaving = above_zero(other.data.velocity.as_dvec2().dot(towards));
        let is_hindrance = is_ahead & (gap / APPROACH + leaving < self.wanted_speed);
        self.is_hindered |= is_hindrance;
        if other.data.is_done && is_hindrance {
            self.stopped_by = self.stopped_by.or(Some(other.entity));
        }

        let thinness = self.thinness(other, is_oncoming);
        let gap = gap + radii * thinness;
        let room =
            gap + radii * if self.has_way_over(other, towards) { PRESS_ASIDE } else { PRESS };
        let speed = above_zero(room / APPROACH + leaving);
        let binds = (thinness < 1.0) & (speed < self.wanted_speed);
        self.limits.push(Limit { towards, speed });
        self.limits.truncate(self.limits.len() - usize::from(!binds));

        let overlap = above_zero(-gap - SLACK * radii);
        // The larger moves less.
        let share = if other.data.can_be_pushed { 2.0 * other.radius / radii } else { 2.0 };
        self.push -= towards * (overlap * PUSH * share);
        overlap > 0.0
    }

    /// Whether it may shoulder another aside: one that has nowhere to go, or the younger of two that have
    /// long been wedged against each other, as in a doorway.
    #[inline]
    fn has_way_over(&self, other: &Member, towards: DVec2) -> bool {
        let is_wedged = (self.own.data.held_up > SQUEEZE[0])
            & (other.data.wanted.as_dvec2().dot(towards) < 0.0);
        is_bystander(other, &self.own)
            | (other.data.can_be_pushed & is_wedged & (self.own.entity < other.entity))
    }

    /// Whether the two want to go opposite ways, to different goals. Both find the same.
    #[inline]
    fn is_oncoming(&self, other: &Member) -> bool {
        let (own, other) = (&self.own.data, &other.data);
        (own.party != other.party) & (own.wanted.dot(other.wanted) < 0.0)
    }

    /// By what share of their radii the two may overlap, so that one gets past. Both find the same.
    #[inline]
    fn thinness(&self, other: &Member, is_oncoming: bool) -> f64 {
        let [start, end] = if is_oncoming {
            SQUEEZE
        } else if is_bystander(&self.own, other) != is_bystander(other, &self.own) {
            SQUEEZE_PAST_BYSTANDER
        } else {
            return 0.0;
        };
        let held_up = math::max(self.own.data.held_up, other.data.held_up);
        ((held_up - start) / (end - start)).clamp(0.0, 1.0).into()
    }

    /// How far to its left it veers round one that is ahead: the more, the nearer that is and the faster the two close.
    #[inline]
    fn veer_round(&self, other: &Member, offset: DVec2, gap: f64, is_oncoming: bool) -> f64 {
        let to_left = self.heading.perp_dot(offset) / (self.own.radius + other.radius);
        let others_pace = other.data.wanted.as_dvec2().dot(self.heading) / self.wanted_speed;
        let closing = (1.0 - others_pace).clamp(0.0, 2.0);
        let nearness = (1.0 - gap / (LOOK_AHEAD * self.own.radius)).clamp(0.0, 1.0);
        let goes_left = to_left < if is_oncoming { -KEEP_RIGHT } else { 0.0 };
        let side = 2.0 * f64::from(goes_left) - 1.0;
        let is_in_the_way = to_left.abs() < 1.0;
        VEER * closing * nearness * side * f64::from(is_in_the_way)
    }
}

/// The number, or else zero. That is one instruction, where `math::max` has to mind a NaN on either side.
#[inline]
fn above_zero(number: f64) -> f64 {
    if number > 0.0 { number } else { 0.0 }
}

/// Whether an agent is only standing in another's way. One that has got to the entity which both follow
/// is not, or all would squeeze onto that.
#[inline]
fn is_bystander(member: &Member, to: &Member) -> bool {
    let Bearing { wanted, is_done, party, can_be_pushed, .. } = member.data;
    can_be_pushed && wanted == Vec2::ZERO && (is_done || party != to.data.party)
}

/// The way from one agent to another that is in the very same place. The other finds the opposite, and
/// each agent's ways differ from the next one's, so that a heap bursts in all directions.
#[cold]
fn apart(own: Entity, other: Entity) -> DVec2 {
    /// Its multiples are spread evenly between whole numbers.
    const GOLDEN_RATIO: f64 = 1.618_033_988_749_895;
    let turns = (own.max(other).number() as f64 * GOLDEN_RATIO).fract();
    let angle = turns * std::f64::consts::TAU;
    let direction = DVec2::new(math::cos(angle), math::sin(angle));
    if own < other { direction } else { -direction }
}
