//! Finding ships by where they are.

use tickwright::prelude::*;

use crate::hangar::{DockedIn, Flying};
use crate::ships::{Design, Model, Position, Side, is_on_field};

/// The least width of a cell, in metres.
const CELL: f32 = 32.0;
/// Cells grow past that rather than outnumber the ships by more than this.
const MOST_CELLS_PER_SHIP: usize = 16;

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
    /// The same in spawn order, kept for its memory.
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
        [range / 4.0, range].into_iter().find_map(|range| {
            let blips = self.enemies(side).flat_map(|screen| screen.around(from, range));
            least(blips, |blip| {
                Some(from.distance_squared(blip.position)).filter(|d| *d <= range * range)
            })
        })
    }

    /// The first ship of another side that a shot touches on its way from `from` by `step`.
    pub fn enemy_in_path(&self, side: Side, from: Vec2, step: Vec2) -> Option<Entity> {
        let (middle, length_squared) = (from + step / 2.0, step.length_squared());
        let reach = step.abs().max_element() / 2.0;
        let blips = self.enemies(side).flat_map(|s| s.around(middle, reach + s.largest_radius));
        least(blips, |blip| {
            let along = ((blip.position - from).dot(step) / length_squared).clamp(0.0, 1.0);
            let miss = blip.position.distance_squared(from + step * along);
            (miss <= blip.radius * blip.radius).then_some(along)
        })
    }

    /// The side's ships in the square that reaches this far from its centre, in spawn order.
    pub fn ships_in(&self, side: Side, centre: Vec2, reach: f32) -> Vec<Entity> {
        let screens = self.screens.iter().filter(|screen| screen.side == side);
        let blips = screens.flat_map(|screen| screen.around(centre, reach));
        let inside = blips.filter(|blip| (blip.position - centre).abs().max_element() <= reach);
        let mut ships: Vec<_> = inside.map(|blip| blip.ship).collect();
        ships.sort_unstable();
        ships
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

/// The ship with the lowest score. Ties go to the oldest, so that the order of the screens, which
/// depends on the radar's past, never shows.
fn least<'a>(
    blips: impl Iterator<Item = &'a Blip>,
    score: impl Fn(&Blip) -> Option<f32>,
) -> Option<Entity> {
    let scored = blips.filter_map(|blip| Some((score(blip)?, blip.ship)));
    scored.reduce(|best, next| if next < best { next } else { best }).map(|(_, ship)| ship)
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
        self.unsorted.iter().for_each(|blip| starts[self.index(self.cell(blip.position))] += 1);
        (1..starts.len()).for_each(|cell| starts[cell] += starts[cell - 1]);
        self.blips.resize(self.unsorted.len(), self.unsorted[0]);
        for blip in &self.unsorted {
            let start = &mut starts[self.index(self.cell(blip.position))];
            *start -= 1;
            self.blips[*start as usize] = *blip;
        }
        self.starts = starts;
    }

    /// The blips of every cell that a square touches.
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
