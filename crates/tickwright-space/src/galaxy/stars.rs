//! Where the stars are.

use tickwright_core::math::{self, DVec3};

use super::Galaxy;
use super::luck::{Luck, mix, mix_cell};
use crate::places::Star;
use crate::{Address, LIGHT_YEAR, Position};

const CELL_LIGHT_YEARS: i32 = 20;
const CELL: f64 = CELL_LIGHT_YEARS as f64 * LIGHT_YEAR;
/// How many cells there are each way from the centre.
const CELLS: f64 = 12_500.0;
/// Those that find room come to a tenth of a star to the cubic parsec.
const STARS_NEAR_THE_SUN: f64 = 24.8;
/// No two stars are this near, so their spheres are apart.
pub const BERTH: f64 = 2.1 * LIGHT_YEAR;

impl Galaxy {
    /// At right angles to its disc, on the side of its north pole.
    pub const POLE: DVec3 = DVec3::new(-0.867_666, -0.000_352, 0.497_147);

    /// Calls `visit` with each star within a radius, in order of address.
    pub(crate) fn visit_stars(
        &self,
        centre: Position,
        radius: f64,
        mut visit: impl FnMut(Address, Position),
    ) {
        let mut offer = |address, position: Position| {
            if centre.distance(position) <= radius {
                visit(address, position);
            }
        };
        self.catalog.systems.iter().for_each(|(address, (position, _))| offer(*address, *position));
        let cell_at =
            |aside: f64| ((centre + DVec3::splat(aside) - Position::CENTRE) / CELL).floor();
        // A little wider, since these floats are coarser than the positions.
        let first = cell_at(-radius - 1e7).max(DVec3::splat(-CELLS)).as_ivec3();
        let last = cell_at(radius + 1e7).min(DVec3::splat(CELLS - 1.0)).as_ivec3();
        for x in first.x..=last.x {
            for y in first.y..=last.y {
                for z in first.z..=last.z {
                    let cell = [x, y, z].map(|own| own as i16);
                    for number in 0..self.stars_in(cell) {
                        let (star, position) =
                            (Star::Generated { cell, number }, self.place(cell, number));
                        if centre.distance(position) <= radius && self.has_room(cell, number) {
                            offer(Address::of(star), position);
                        }
                    }
                }
            }
        }
    }

    /// Where a star that is generated is, if there is such a star.
    pub(super) fn generated_position(&self, cell: [i16; 3], number: u16) -> Option<Position> {
        let is_inside = cell.iter().all(|own| (-CELLS..CELLS).contains(&f64::from(*own)));
        (is_inside && number < self.stars_in(cell) && self.has_room(cell, number))
            .then(|| self.place(cell, number))
    }

    /// The galaxy is a disc that thins exponentially, outwards and to both sides.
    fn stars_in(&self, cell: [i16; 3]) -> u16 {
        let depth = |light_years: DVec3| {
            let above = light_years.dot(Self::POLE);
            (light_years - Self::POLE * above).length() / 8_500.0 + above.abs() / 1_000.0
        };
        let middle = (DVec3::from(cell.map(f64::from)) + 0.5) * f64::from(CELL_LIGHT_YEARS);
        let sun = (Position::SUN - Position::CENTRE) / LIGHT_YEAR;
        let expected = STARS_NEAR_THE_SUN * math::exp(depth(sun) - depth(middle));
        (expected + Luck(self.cell_seed(cell)).share()) as u16
    }

    fn place(&self, cell: [i16; 3], number: u16) -> Position {
        let corner = Position::from_light_years(cell.map(|own| i32::from(own) * CELL_LIGHT_YEARS));
        corner + within_cell(self.cell_seed(cell), number)
    }

    fn cell_seed(&self, cell: [i16; 3]) -> u64 {
        mix_cell(self.seed, cell.map(i64::from))
    }

    /// It gives way to the catalog, and to those before it in its cell.
    fn has_room(&self, cell: [i16; 3], number: u16) -> bool {
        let (position, seed) = (self.place(cell, number), self.cell_seed(cell));
        let own = within_cell(seed, number);
        self.catalog.systems.values().all(|(listed, _)| listed.distance(position) > BERTH)
            && (0..number).all(|earlier| within_cell(seed, earlier).distance(own) > BERTH)
    }
}

/// It keeps clear of the walls, and so of the stars of other cells.
fn within_cell(seed: u64, number: u16) -> DVec3 {
    Luck(mix(seed, u64::from(number) + 1)).point() * (CELL - BERTH) + BERTH / 2.0
}
