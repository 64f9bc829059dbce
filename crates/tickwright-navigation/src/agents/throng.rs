//! Agents by where they are.
//!
//! Each minds only its nearest few, which keeps the cost in step with their number however they crowd.
//! A giant's centre is never among a mouse's nearest, so each class of size has an index of its own.

use std::collections::BTreeMap;

use tickwright_core::Entity;
use tickwright_core::math::{self, DVec2, DVec3, Vec2};
use tickwright_neighbours::{Neighbour, SpatialIndex};

use super::agent::Agent;
use crate::Plane;

/// How many of each class an agent minds. So many of one size can touch it at once.
const NEAREST: usize = 6;
/// The width of a class's cells, as a multiple of its largest radius.
const CELL_SIZE: f64 = 3.0;

pub type Member = Neighbour<DVec2, Bearing>;

/// What others need to know of an agent.
#[derive(Clone, Copy)]
pub struct Bearing {
    /// The velocity that it would have with nobody in its way.
    pub wanted: Vec2,
    /// That of its last tick.
    pub velocity: Vec2,
    pub held_up: f32,
    /// It is the same for those that have one goal.
    pub party: u32,
    /// That of its feet.
    pub height: f32,
    pub can_be_pushed: bool,
    pub is_done: bool,
    pub is_resting: bool,
}

/// An agent that stands still at a place.
#[inline]
pub fn standing(entity: Entity, agent: &Agent, plane: Plane, place: DVec3) -> Member {
    let data = Bearing {
        wanted: Vec2::ZERO,
        velocity: Vec2::ZERO,
        held_up: 0.0,
        party: 0,
        height: plane.height(place) as f32 - agent.lift,
        can_be_pushed: agent.speed > 0.0,
        is_done: agent.is_done(),
        is_resting: agent.is_resting,
    };
    Member { entity, place: plane.flatten(place), radius: agent.radius.into(), data }
}

/// Radii from one power of two, to just under the next. It is the exponent of that one's float.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct SizeClass(u64);

impl SizeClass {
    const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;

    fn of(member: &Member) -> Self {
        Self(math::to_bits(member.radius) >> Self::FRACTION_BITS)
    }

    fn largest_radius(self) -> f64 {
        f64::from_bits((self.0 + 1) << Self::FRACTION_BITS)
    }

    fn new_index(self) -> SpatialIndex<DVec2, Bearing> {
        SpatialIndex::new(self.largest_radius() * CELL_SIZE)
    }
}

#[derive(Default)]
pub struct Throng {
    classes: BTreeMap<SizeClass, SpatialIndex<DVec2, Bearing>>,
}

impl Throng {
    pub fn of(members: impl Iterator<Item = Member>) -> Self {
        let mut by_class = BTreeMap::<_, Vec<_>>::new();
        for member in members {
            by_class.entry(SizeClass::of(&member)).or_default().push(member);
        }
        let mut throng = Self::default();
        for (class, members) in by_class {
            throng.classes.entry(class).or_insert(class.new_index()).rebuild(&members);
        }
        throng
    }

    pub fn update(&mut self, changed: &[Entity], locate: impl Fn(Entity) -> Option<Member>) {
        for member in changed.iter().filter_map(|entity| locate(*entity)) {
            let class = SizeClass::of(&member);
            self.classes.entry(class).or_insert_with(|| class.new_index());
        }
        for (class, index) in &mut self.classes {
            let locate_own = |entity| locate(entity).filter(|own| SizeClass::of(own) == *class);
            index.update(changed.iter().copied(), locate_own);
        }
    }

    /// Visits the nearest that pass a filter, of those whose edges could be within `reach` of a place.
    #[inline]
    pub fn visit_nearest(
        &self,
        place: DVec2,
        reach: f64,
        filter: impl Fn(&Member) -> bool,
        mut visit: impl FnMut(&Member),
    ) {
        for (class, index) in &self.classes {
            let range = reach + class.largest_radius();
            index.only(&filter).nearest_few(place, range, NEAREST).for_each(&mut visit);
        }
    }
}
