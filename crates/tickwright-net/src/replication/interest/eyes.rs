//! What a client sees from: the entities that it owns.
//!
//! An army has thousands of eyes, which mostly see the same. So eyes are grouped by *sector*, a cube as
//! wide as anything can see, and each group searches once.

use tickwright_core::math::DVec3;
use tickwright_core::{Entity, Seat};
use tickwright_neighbours::Neighbour;

use super::whereabouts::Places;

/// What is in view stays so up to this many times as far away.
pub const HYSTERESIS: f64 = 1.1;

pub struct Eye {
    sector: [i64; 3],
    place: DVec3,
    range: f64,
}

impl Eye {
    pub fn new(place: DVec3, range: f64, longest_range: f64) -> Self {
        Self { sector: Eyes::sector_at(place, longest_range), place, range }
    }

    /// Whether it sees a place, if it sees so many times as far as usual.
    fn sees(&self, place: DVec3, range_factor: f64) -> bool {
        let reach = self.range * range_factor;
        self.place.distance_squared(place) <= reach * reach
    }
}

/// An entity that is in range of an eye, or on the *fringe*: within [`HYSTERESIS`] times that.
#[derive(Clone, Copy)]
pub struct Sighting {
    pub entity: Entity,
    pub is_in_range: bool,
}

#[derive(Default)]
pub struct Eyes {
    /// In order of sector.
    eyes: Vec<Eye>,
    longest_range: f64,
}

impl Eyes {
    pub fn sector_at(place: DVec3, longest_range: f64) -> [i64; 3] {
        (place / (longest_range * HYSTERESIS)).floor().as_i64vec3().to_array()
    }

    pub fn replace(&mut self, longest_range: f64, eyes: impl Iterator<Item = Eye>) {
        self.longest_range = longest_range;
        self.eyes.clear();
        self.eyes.extend(eyes);
        self.eyes.sort_by_key(|eye| eye.sector);
    }

    /// Whether one sees a place, if they see so many times as far as usual.
    pub fn see(&self, place: DVec3, range_factor: f64) -> bool {
        let [x, y, _] = Self::sector_at(place, self.longest_range);
        [-1, 0, 1].into_iter().any(|aside| {
            let first = [x.saturating_add(aside), y.saturating_sub(1), i64::MIN];
            let last = [x.saturating_add(aside), y.saturating_add(1), i64::MAX];
            let start = self.eyes.partition_point(|eye| eye.sector < first);
            let mut near = self.eyes[start..].iter().take_while(|eye| eye.sector <= last);
            near.any(|eye| eye.sees(place, range_factor))
        })
    }

    /// What they see of the entities whose owners are wanted, in spawn order.
    pub fn look(&self, places: &Places, is_wanted: impl Fn(Option<Seat>) -> bool) -> Vec<Sighting> {
        let mut sightings = Vec::new();
        for group in self.eyes.chunk_by(|one, other| one.sector == other.sector) {
            add_sightings(group, places, &is_wanted, &mut sightings);
        }
        sightings.sort_by_key(|sighting| sighting.entity);
        sightings.dedup_by(|repeat, kept| {
            let is_same = repeat.entity == kept.entity;
            kept.is_in_range |= is_same && repeat.is_in_range;
            is_same
        });
        sightings
    }
}

fn add_sightings(
    group: &[Eye],
    places: &Places,
    is_wanted: impl Fn(Option<Seat>) -> bool,
    sightings: &mut Vec<Sighting>,
) {
    let is_seen = |place, range_factor| group.iter().any(|eye| eye.sees(place, range_factor));
    let found = if let [eye] = group {
        places.only(|found| is_wanted(found.data)).within(eye.place, eye.range * HYSTERESIS)
    } else {
        let mut low = DVec3::INFINITY;
        let mut high = DVec3::NEG_INFINITY;
        for eye in group {
            low = low.min(eye.place - eye.range * HYSTERESIS);
            high = high.max(eye.place + eye.range * HYSTERESIS);
        }
        places
            .only(|found| is_wanted(found.data) && is_seen(found.place, HYSTERESIS))
            .in_box(low, high)
    };
    sightings.extend(found.map(|&Neighbour { entity, place, .. }| Sighting {
        entity,
        is_in_range: is_seen(place, 1.0),
    }));
}
