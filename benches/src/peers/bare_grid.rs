//! A sorted grid in plain arrays, which is rebuilt each tick.

use tickwright::math::Vec2;

use crate::harness::Contender;
use crate::workload::Checksum;
use crate::workload::navigation::drift;

/// It covers a square, and its edge cells hold what is beyond.
pub struct SortedGrid {
    cells_per_unit: f32,
    side: usize,
    starts: Vec<u32>,
    cells: Vec<u32>,
    /// Each one's place and index, by cell.
    sorted: Vec<(Vec2, u32)>,
}

impl SortedGrid {
    pub fn new(side: f32, cell_size: f32) -> Self {
        let side = (side / cell_size) as usize + 1;
        let starts = vec![0; side * side + 1];
        Self {
            cells_per_unit: cell_size.recip(),
            side,
            starts,
            cells: Vec::new(),
            sorted: Vec::new(),
        }
    }

    #[inline]
    fn cell(&self, coordinate: f32) -> usize {
        ((coordinate * self.cells_per_unit) as u32 as usize).min(self.side - 1)
    }

    pub fn rebuild(&mut self, places: &[Vec2]) {
        self.starts.fill(0);
        self.cells.clear();
        for place in places {
            let cell = self.cell(place.y) * self.side + self.cell(place.x);
            self.starts[cell] += 1;
            self.cells.push(cell as u32);
        }
        let mut end = 0;
        for start in &mut self.starts {
            end += *start;
            *start = end;
        }
        self.sorted.resize(places.len(), (Vec2::ZERO, 0));
        for (index, (place, cell)) in places.iter().zip(&self.cells).enumerate().rev() {
            let start = &mut self.starts[*cell as usize];
            *start -= 1;
            self.sorted[*start as usize] = (*place, index as u32);
        }
    }

    /// Visits the place, the index and the squared distance of each that is within the radius.
    #[inline]
    pub fn visit(&self, centre: Vec2, radius: f32, mut visit: impl FnMut(Vec2, usize, f32)) {
        let first = self.cell(centre.x - radius);
        let last = self.cell(centre.x + radius);
        for y in self.cell(centre.y - radius)..self.cell(centre.y + radius) + 1 {
            let row = &self.starts[y * self.side..];
            for &(place, index) in &self.sorted[row[first] as usize..row[last + 1] as usize] {
                let distance_squared = centre.distance_squared(place);
                if distance_squared <= radius * radius {
                    visit(place, index as usize, distance_squared);
                }
            }
        }
    }
}

struct Drift {
    positions: Vec<Vec2>,
    velocities: Vec<Vec2>,
    tallies: Vec<u32>,
    grid: SortedGrid,
}

pub fn neighbours() -> Box<dyn Contender> {
    let (positions, velocities): (Vec<_>, Vec<_>) = drift::bodies().map(Into::into).unzip();
    let tallies = vec![0; positions.len()];
    Box::new(Drift {
        positions,
        velocities,
        tallies,
        grid: SortedGrid::new(drift::SIDE, drift::RADIUS),
    })
}

impl Contender for Drift {
    fn name(&self) -> &'static str {
        "a bare sorted grid"
    }

    fn run(&mut self) {
        for (position, velocity) in self.positions.iter_mut().zip(&self.velocities) {
            drift::step(position, *velocity);
        }
        self.grid.rebuild(&self.positions);
        for (position, tally) in self.positions.iter().zip(&mut self.tallies) {
            let mut sum = 0_u32;
            self.grid.visit(*position, drift::RADIUS, |other, _, _| {
                sum = sum.wrapping_add(drift::term(other));
            });
            *tally = sum;
        }
    }

    fn outcome(&mut self) -> u64 {
        let mut checksum = Checksum::default();
        for (index, tally) in self.tallies.iter().enumerate() {
            checksum.add_count(index, (*tally).into());
        }
        checksum.finish()
    }
}
