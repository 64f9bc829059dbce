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
const CELL_SIZE: f64 = 4.0;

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

/// Radii from one power of two, to just under the next. It is the exponent of their floats.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct SizeClass(u64);

impl SizeClass {
    fn of(member: &Member) -> Self {
        Self(math::to_bits(member.radius) >> (f64::MANTISSA_DIGITS - 1))
    }
}

/// The agents of one class.
struct Peers {
    index: SpatialIndex<DVec2, Bearing>,
    /// None is larger. It may be that of one which has left, so no answer may depend on it.
    largest_radius: f64,
}

impl Peers {
    fn new(radius: f64) -> Self {
        Self { index: SpatialIndex::new(radius * CELL_SIZE), largest_radius: radius }
    }
}

#[derive(Default)]
pub struct Throng {
    classes: BTreeMap<SizeClass, Peers>,
}

impl Throng {
    pub fn of(members: impl Iterator<Item = Member>) -> Self {
        let mut by_class = BTreeMap::<_, Vec<_>>::new();
        for member in members {
            by_class.entry(SizeClass::of(&member)).or_default().push(member);
        }
        let mut throng = Self::default();
        for (class, members) in by_class {
            let mut peers = Peers::new(members.iter().map(|own| own.radius).fold(0.0, math::max));
            peers.index.rebuild(&members);
            throng.classes.insert(class, peers);
        }
        throng
    }

    pub fn update(&mut self, changed: &[Entity], locate: impl Fn(Entity) -> Option<Member>) {
        for member in changed.iter().filter_map(|entity| locate(*entity)) {
            let class = self.classes.entry(SizeClass::of(&member));
            let peers = class.or_insert_with(|| Peers::new(member.radius));
            peers.largest_radius = math::max(peers.largest_radius, member.radius);
        }
        for (class, peers) in &mut self.classes {
            let locate_own = |entity| locate(entity).filter(|own| SizeClass::of(own) == *class);
            peers.index.update(changed.iter().copied(), locate_own);
        }
    }

    /// Visits the nearest of each class that pass a filter, if their edges are within `reach` of a place.
    #[inline]
    pub fn visit_nearest(
        &self,
        place: DVec2,
        reach: f64,
        filter: impl Fn(&Member) -> bool,
        mut visit: impl FnMut(&Member),
    ) {
        let is_in_reach = |other: &Member| {
            let range = reach + other.radius;
            place.distance_squared(other.place) <= range * range
        };
        for Peers { index, largest_radius } in self.classes.values() {
            let search = index.only(|other| is_in_reach(other) && filter(other));
            search.nearest_few(place, reach + largest_radius, NEAREST).for_each(&mut visit);
        }
    }
}
