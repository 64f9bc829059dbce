//! Finding ships by where they are.

use std::collections::BTreeMap;

use tickwright::neighbours::{Neighbour, SpatialIndex};
use tickwright::prelude::*;

use crate::hangar::{DockedIn, Flying};
use crate::ships::{Design, Model, Position, Side, is_on_field};

/// The width of an index's cells, in metres.
const CELL: f64 = 32.0;

/// A flying ship, as the radar sees it.
pub type Blip = Neighbour<Vec2>;

/// The flying ships that are on the field. Each side has an index of its own, so that a search for an
/// enemy does not have to look past a whole fleet of friends.
#[derive(Default)]
pub struct Radar {
    screens: BTreeMap<Seat, Screen>,
}

struct Screen {
    index: SpatialIndex<Vec2>,
    /// Its ships, until they are indexed. It is kept for its memory.
    blips: Vec<Blip>,
}

impl Default for Screen {
    fn default() -> Self {
        Self { index: SpatialIndex::new(CELL), blips: Vec::new() }
    }
}

impl Derivation for Radar {
    fn sources() -> Cursor {
        Cursor::new()
            .follow::<Position>()
            .follow::<Side>()
            .follow::<Model>()
            .follow::<Pair<DockedIn>>()
    }

    /// Nearly every ship moves in every tick, so indexing them all afresh beats patching.
    fn update(&mut self, world: &World, _: &Changes) -> Result {
        let designs = world.table::<Design>()?;
        self.screens.values_mut().for_each(|screen| screen.blips.clear());
        let mut ships = world.query::<(&Side, &Model, &Position), Flying>()?;
        ships.each(|ship, (side, model, &Position(place))| {
            if is_on_field(place) {
                let blip = Blip { radius: designs[model.0].radius, ..Blip::new(ship, place) };
                self.screens.entry(side.0).or_default().blips.push(blip);
            }
        });
        self.screens.values_mut().for_each(|screen| screen.index.rebuild(&screen.blips));
        Ok(())
    }
}

impl Radar {
    /// The nearest ship of another side within `range`. Of two as near, it is the older.
    pub fn nearest_enemy(&self, side: Side, from: Vec2, range: f32) -> Option<Entity> {
        let nearest =
            self.indexes(|other| other != side).filter_map(|own| own.nearest(from, range));
        lowest(nearest.map(|blip| (from.distance_squared(blip.place), blip.entity)))
    }

    /// The first ship of another side that a shot touches on its way from `from` by `step`.
    pub fn enemy_in_path(&self, side: Side, from: Vec2, step: Vec2) -> Option<Entity> {
        let enemies = self.indexes(|other| other != side);
        let first = enemies.filter_map(|own| own.first_along(from, step, 0.0));
        lowest(first.map(|crossing| (crossing.share, crossing.neighbour.entity)))
    }

    /// The ships of some sides in the square that reaches this far from its centre: side by side, and
    /// then in spawn order.
    pub fn ships_in(
        &self,
        is_wanted: impl Fn(Side) -> bool,
        centre: Vec2,
        reach: f32,
    ) -> impl Iterator<Item = &Blip> {
        self.indexes(is_wanted).flat_map(move |own| own.in_box(centre - reach, centre + reach))
    }

    fn indexes(
        &self,
        is_wanted: impl Fn(Side) -> bool,
    ) -> impl Iterator<Item = &SpatialIndex<Vec2>> {
        let wanted = self.screens.iter().filter(move |(seat, _)| is_wanted(Side(**seat)));
        wanted.map(|(_, screen)| &screen.index)
    }
}

/// The ship with the lowest score, and of those the oldest.
fn lowest(scored: impl Iterator<Item = (f32, Entity)>) -> Option<Entity> {
    scored.reduce(|best, next| if next < best { next } else { best }).map(|(_, ship)| ship)
}
