//! Finding ships by where they are.
//!
//! A grid is quickest while each cell has a few ships. Those of a cell that has many go into a tree
//! instead, so that a search does not have to look at them all.

mod searches;
mod tree;

use tickwright::prelude::*;

use self::searches::Best;
pub use self::searches::{FirstInPath, Nearest, Search};
pub use self::tree::Bounds;
use self::tree::Tree;
use crate::hangar::{DockedIn, Flying};
use crate::ships::{Design, Model, Position, Side, is_on_field};

/// The least width of a cell, in metres.
const CELL: f32 = 32.0;
/// Cells grow past that rather than outnumber the ships by more than this.
const MOST_CELLS_PER_SHIP: usize = 16;
/// A cell with more ships than this is crowded.
const MOST_SHIPS_PER_CELL: u32 = 24;

/// A flying ship, as the radar sees it.
#[derive(Clone, Copy, Debug)]
pub struct Blip {
    /// Which ship.
    pub ship: Entity,
    /// Where.
    pub position: Vec2,
    /// How large.
    pub radius: f32,
}

/// A spatial index of the flying ships that are on the field: a grid for each side.
#[derive(Default)]
pub struct Radar {
    screens: Vec<Screen>,
}

/// One side's ships, sorted by cell, so that each row of a search is one slice.
#[derive(Default)]
struct Screen {
    side: Side,
    corner: Vec2,
    cells_per_metre: f32,
    size: UVec2,
    /// Where each cell's blips start, row by row, and last where they all end.
    starts: Vec<u32>,
    blips: Vec<Blip>,
    /// The ships of the crowded cells, which are not among those.
    crowd: Tree,
    /// All its ships in spawn order, until they are sorted. It is kept for its memory.
    unsorted: Vec<Blip>,
    largest_radius: f32,
}

impl Derivation for Radar {
    fn sources() -> Cursor {
        Cursor::new()
            .follow::<Position>()
            .follow::<Side>()
            .follow::<Model>()
            .follow::<Pair<DockedIn>>()
    }

    /// Nearly every ship moves in every tick, so sorting them all afresh beats patching.
    fn update(&mut self, world: &World, _: &Changes) -> Result {
        let designs = world.table::<Design>()?;
        self.screens.iter_mut().for_each(|screen| screen.unsorted.clear());
        let mut ships = world.query::<(&Side, &Model, &Position), Flying>()?;
        ships.each(|ship, (&side, model, &Position(position))| {
            if is_on_field(position) {
                let radius = designs[model.0].radius;
                self.screen(side).unsorted.push(Blip { ship, position, radius });
            }
        });
        self.screens.retain(|screen| !screen.unsorted.is_empty());
        self.screens.iter_mut().for_each(Screen::sort);
        Ok(())
    }
}

impl Radar {
    /// The nearest ship of another side within `range`. Of two as near, it is the older.
    pub fn nearest_enemy(&self, side: Side, from: Vec2, range: f32) -> Option<Entity> {
        // In a fight the nearest is close by, so look there before looking everywhere.
        [range / 4.0, range].into_iter().find_map(|range| self.find(side, &Nearest { from, range }))
    }

    /// The first ship of another side that a shot touches on its way from `from` by `step`.
    pub fn enemy_in_path(&self, side: Side, from: Vec2, step: Vec2) -> Option<Entity> {
        self.find(side, &FirstInPath::new(from, step))
    }

    /// The ship of another side with the lowest score. Ties go to the oldest, so that the order of the
    /// screens, which depends on the radar's past, never shows.
    pub fn find(&self, side: Side, search: &impl Search) -> Option<Entity> {
        let mut best = Best::default();
        for screen in self.enemies(side) {
            let (centre, reach) = search.square(screen.largest_radius);
            screen.around(centre, reach).for_each(|blip| best.consider(search, blip));
            screen.crowd.search(search, &mut best);
        }
        best.ship()
    }

    /// The side's ships in the square that reaches this far from its centre, in spawn order.
    pub fn ships_in(&self, side: Side, centre: Vec2, reach: f32) -> Vec<Entity> {
        let mut ships = Vec::new();
        let add_if_inside = |blip: &Blip| {
            if (blip.position - centre).abs().max_element() <= reach {
                ships.push(blip.ship);
            }
        };
        self.visit_around(|other| other == side, centre, reach, add_if_inside);
        ships.sort();
        ships
    }

    /// Visits the ships of some sides that are in such a square, and some that are near it.
    pub fn visit_around(
        &self,
        is_wanted: impl Fn(Side) -> bool,
        centre: Vec2,
        reach: f32,
        mut visit: impl FnMut(&Blip),
    ) {
        for screen in self.screens.iter().filter(|screen| is_wanted(screen.side)) {
            screen.around(centre, reach).for_each(&mut visit);
            screen.crowd.visit_around(centre, reach, &mut visit);
        }
    }

    fn enemies(&self, side: Side) -> impl Iterator<Item = &Screen> {
        self.screens.iter().filter(move |screen| screen.side != side)
    }

    fn screen(&mut self, side: Side) -> &mut Screen {
        let at = self.screens.iter().position(|screen| screen.side == side).unwrap_or_else(|| {
            self.screens.push(Screen { side, ..Screen::default() });
            self.screens.len() - 1
        });
        &mut self.screens[at]
    }
}

impl Screen {
    /// A counting sort into a grid that just covers the ships, of which there is at least one.
    fn sort(&mut self) {
        let (mut low, mut high, mut largest) = (Vec2::INFINITY, Vec2::NEG_INFINITY, 0.0);
        for blip in &self.unsorted {
            (low, high) = (low.min(blip.position), high.max(blip.position));
            largest = math::max(largest, blip.radius);
        }
        let most_cells = (self.unsorted.len() * MOST_CELLS_PER_SHIP) as f32;
        let mut cell = CELL;
        while ((high - low) / cell + 1.0).element_product() > most_cells {
            cell *= 2.0;
        }
        (self.corner, self.cells_per_metre, self.largest_radius) = (low, cell.recip(), largest);
        self.size = ((high - low) / cell).as_uvec2() + 1;

        let mut starts = std::mem::take(&mut self.starts);
        starts.clear();
        starts.resize(self.size.element_product() as usize + 1, 0);
        let mut fullest = 0;
        for blip in &self.unsorted {
            let count = &mut starts[self.index(self.cell(blip.position))];
            *count += 1;
            fullest = fullest.max(*count);
        }
        let crowd =
            if fullest > MOST_SHIPS_PER_CELL { self.take_crowd(&mut starts) } else { Vec::new() };
        self.crowd.rebuild(crowd);

        (1..starts.len()).for_each(|cell| starts[cell] += starts[cell - 1]);
        // Each place is written below, so any blip will do to fill new ones with.
        match self.unsorted.first() {
            Some(filler) => self.blips.resize(self.unsorted.len(), *filler),
            None => self.blips.clear(),
        }
        for blip in &self.unsorted {
            let start = &mut starts[self.index(self.cell(blip.position))];
            *start -= 1;
            self.blips[*start as usize] = *blip;
        }
        self.starts = starts;
    }

    /// Takes the ships of the crowded cells out of those to be sorted, and out of the cells' counts.
    fn take_crowd(&mut self, counts: &mut [u32]) -> Vec<Blip> {
        let is_crowded =
            |blip: &Blip| counts[self.index(self.cell(blip.position))] > MOST_SHIPS_PER_CELL;
        let (crowd, rest) = self.unsorted.iter().copied().partition(is_crowded);
        self.unsorted = rest;
        counts
            .iter_mut()
            .filter(|count| **count > MOST_SHIPS_PER_CELL)
            .for_each(|count| *count = 0);
        crowd
    }

    /// The blips of every cell that a square touches, but for the crowd's.
    fn around(&self, centre: Vec2, reach: f32) -> impl Iterator<Item = &Blip> {
        let (low, high) = (self.cell(centre - reach), self.cell(centre + reach));
        (low.y..high.y + 1).flat_map(move |y| {
            let (first, last) =
                (self.index(UVec2::new(low.x, y)), self.index(UVec2::new(high.x, y)));
            &self.blips[self.starts[first] as usize..self.starts[last + 1] as usize]
        })
    }

    /// The nearest cell to a point.
    fn cell(&self, point: Vec2) -> UVec2 {
        ((point - self.corner) * self.cells_per_metre).as_uvec2().min(self.size - 1)
    }

    fn index(&self, cell: UVec2) -> usize {
        (cell.y * self.size.x + cell.x) as usize
    }
}
