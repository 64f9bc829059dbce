//! Some entities, sorted by where they are.
//!
//! A grid is quickest while each cell has a few. Those of a cell that has many go into a tree instead,
//! so that a search does not have to look at them all.

use prefetch_index::prefetch_index;
use tickwright_core::math::{self, DVec3};

use crate::cells::{Area, Cells};
use crate::finds::{Best, Finds};
use crate::index::Neighbour;
use crate::point::Point;
use crate::probes::{Probe, Staged};
use crate::shortlist::Shortlist;
use crate::tree::{Bounds, Tree};

/// A cell with more entities than this is crowded.
const MOST_PER_CELL: u32 = 24;
/// Where many cells have more, they are made so many times narrower.
const FINER: f64 = 2.0;
const CACHE_LINE_BYTES: usize = 64;
/// About as much as a row of the usual search takes.
const PREFETCHED_LINES: usize = 4;
/// How many entities are looked at to tell where most of them are.
const SAMPLES: usize = 64;

pub struct Layer<P: Point, D> {
    cells: Cells,
    /// Where each cell's entities start, and last where they all end and the crowd's start.
    starts: Vec<u32>,
    /// By cell, so that each row of a search is one slice. After those comes the crowd.
    sorted: Vec<Neighbour<P, D>>,
    crowd: Tree<P>,
    largest_radius: f64,
    /// Whether its entities are sorted by cubes of the size that was asked for, and then by age.
    is_in_lattice_order: bool,
    /// Each entity's cell while they are sorted. It is kept for its memory.
    numbers: Vec<u32>,
}

/// Filling it.
impl<P: Point, D: Copy> Layer<P, D> {
    pub fn new() -> Self {
        Self {
            cells: Cells::default(),
            starts: Vec::new(),
            sorted: Vec::new(),
            crowd: Tree::new(),
            largest_radius: 0.0,
            is_in_lattice_order: false,
            numbers: Vec::new(),
        }
    }

    /// A counting sort into a grid that just covers the entities, whose places are finite.
    pub fn rebuild(&mut self, neighbours: &[Neighbour<P, D>], cell_size: f64) {
        let Some(filler) = neighbours.first() else { return self.sorted.clear() };
        let bounds = Bounds::of(neighbours);
        let area = Area { low: bounds.low.widen(), high: bounds.high.widen() };
        self.largest_radius = bounds.largest_radius.into();
        self.cells = Cells::over(area, cell_size, neighbours.len());
        let mut has_wanted_cells = self.cells.width() == cell_size;
        if !has_wanted_cells && neighbours.len() >= SAMPLES {
            self.cells = Cells::over(area_of_most(neighbours, area), cell_size, neighbours.len());
        }
        self.count_cells(neighbours);
        // A horde that stands shoulder to shoulder is sorted into finer cells for less than a tree costs.
        if has_wanted_cells && self.starts[self.cells.count()] as usize > neighbours.len() / 4 {
            has_wanted_cells = false;
            self.cells = Cells::over(area, cell_size / FINER, neighbours.len());
            self.count_cells(neighbours);
        }

        // Each count becomes the end of its cell, and then moves back to its start as that is filled.
        let mut end = 0;
        for count in &mut self.starts {
            end += *count;
            *count = end;
        }
        // Each place is written below, so any entity will do to fill new ones with.
        self.sorted.resize(neighbours.len(), *filler);
        for (neighbour, number) in neighbours.iter().zip(&self.numbers).rev() {
            let start = &mut self.starts[*number as usize];
            *start -= 1;
            self.sorted[*start as usize] = *neighbour;
        }
        let crowd_start = self.crowd_start();
        self.crowd.rebuild(&mut self.sorted[crowd_start..]);
        self.is_in_lattice_order = has_wanted_cells
            && crowd_start == self.sorted.len()
            && neighbours.is_sorted_by_key(|neighbour| neighbour.entity);
    }

    /// Finds each entity's cell, and has `starts` count them. The crowd is a cell after the last.
    fn count_cells(&mut self, neighbours: &[Neighbour<P, D>]) {
        let Self { cells, starts: counts, numbers, .. } = self;
        let crowd = cells.count();
        counts.clear();
        counts.resize(crowd + 1, 0);
        numbers.clear();
        let mut fullest = 0;
        numbers.extend(neighbours.iter().map(|neighbour| {
            let number = cells.number_at(neighbour.place.widen(), P::IS_FLAT);
            counts[number] += 1;
            fullest = fullest.max(counts[number]);
            number as u32
        }));
        if fullest <= MOST_PER_CELL {
            return;
        }
        for number in numbers.iter_mut() {
            if counts[*number as usize] > MOST_PER_CELL {
                *number = crowd as u32;
                counts[crowd] += 1;
            }
        }
        for count in &mut counts[..crowd] {
            if *count > MOST_PER_CELL {
                *count = 0;
            }
        }
    }

    /// Its entities, with those that have been [erased](Self::erase).
    pub fn entries(&self) -> &[Neighbour<P, D>] {
        &self.sorted
    }

    /// Puts one of the [entries](Self::entries) nowhere, so that no probe touches it.
    pub fn erase(&mut self, index: usize) {
        self.sorted[index].place = P::NAN;
    }
}

/// Searching it.
impl<P: Point, D> Layer<P, D> {
    pub fn is_empty(&self) -> bool {
        self.sorted.is_empty()
    }

    /// Whether [`visit`](Self::visit) meets all its entities by their cubes' `z`, `y` and `x`, and then by age.
    pub fn is_in_lattice_order(&self) -> bool {
        self.is_in_lattice_order && !self.is_empty()
    }

    /// Offers `finds` all that a probe touches, which is within `area`.
    #[inline]
    pub fn search<'a>(
        &'a self,
        probe: &impl Probe<P>,
        area: Area,
        finds: &mut impl Finds<'a, P, D>,
    ) {
        if self.is_empty() {
            return;
        }
        self.visit(area, |row| finds.offer(row, |neighbour| probe.score(neighbour)));
        self.crowd.search(&self.sorted[self.crowd_start()..], probe, finds);
    }

    /// Offers `best` what a probe touches, until nothing that is left could be kept.
    #[inline]
    pub fn search_for_best<'a, F: Fn(&Neighbour<P, D>) -> bool>(
        &'a self,
        probe: &impl Staged<P>,
        best: &mut Best<'a, P, D, F>,
    ) {
        if self.is_empty() {
            return;
        }
        self.crowd.search(&self.sorted[self.crowd_start()..], probe, best);
        // The stages' areas overlap, so each offers only the scores that are its own.
        let mut seen_up_to = f64::NEG_INFINITY;
        let mut number = 0;
        while seen_up_to < f64::INFINITY && !best.is_settled_at(seen_up_to) {
            let stage = probe.stage(number, &self.cells, self.largest_radius);
            let is_own = |score: &f64| (seen_up_to < *score) & (*score <= stage.highest_score);
            let score = |own: &Neighbour<P, D>| probe.score(own).filter(is_own);
            if best.is_sorting() {
                let mut shortlist = Shortlist::new();
                self.visit(stage.area, |row| shortlist.gather(row, score, best));
                shortlist.hand_to(best);
            } else {
                self.visit(stage.area, |row| best.offer(row, score));
            }
            seen_up_to = stage.highest_score;
            number += 1;
        }
    }

    /// Visits the entities of every cell that an area touches, a row at a time, but for the crowd.
    #[inline]
    pub fn visit<'a>(&'a self, area: Area, mut visit: impl FnMut(&'a [Neighbour<P, D>])) {
        let rows = self.cells.rows(area, P::IS_FLAT);
        // The rows are far apart in memory. This way the processor waits for them all at once.
        rows.visit(|row| {
            let first = self.starts[row.start] as usize;
            for ahead in 0..PREFETCHED_LINES {
                prefetch_index(
                    &self.sorted,
                    first + ahead * CACHE_LINE_BYTES / size_of::<Neighbour<P, D>>(),
                );
            }
        });
        rows.visit(|row| {
            visit(&self.sorted[self.starts[row.start] as usize..self.starts[row.end] as usize]);
        });
    }

    #[inline]
    fn crowd_start(&self) -> usize {
        self.starts.last().map_or(0, |start| *start as usize)
    }
}

/// The part of an area that has nearly all of its entities. A grid over that keeps its cells small
/// though something has fallen out of the world.
fn area_of_most<P: Point, D>(neighbours: &[Neighbour<P, D>], whole: Area) -> Area {
    let sample = |nth: usize| neighbours[nth * (neighbours.len() / SAMPLES)].place.widen();
    let mut low = DVec3::ZERO;
    let mut high = DVec3::ZERO;
    for axis in 0..3 {
        let mut along: [f64; SAMPLES] = std::array::from_fn(|nth| sample(nth)[axis]);
        along.sort_by(|one, other| math::total_cmp(*one, *other));
        low[axis] = along[1];
        high[axis] = along[SAMPLES - 2];
    }
    let margin = (high - low).max_element();
    Area { low: whole.low.max(low - margin), high: whole.high.min(high + margin) }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use tickwright_core::math::Vec2;
    use tickwright_core::{Entity, Random};

    use super::*;
    use crate::probes::{Ball, Line, Stage};

    /// Counts the entities and the boxes that a probe looks at.
    struct Counted<'a, S>(S, &'a Cell<u32>);

    impl<S: Probe<Vec2>> Probe<Vec2> for Counted<'_, S> {
        fn score<D>(&self, neighbour: &Neighbour<Vec2, D>) -> Option<f64> {
            self.1.update(|count| count + 1);
            self.0.score(neighbour)
        }

        fn least_score(&self, bounds: &Bounds<Vec2>) -> Option<f64> {
            self.1.update(|count| count + 1);
            self.0.least_score(bounds)
        }
    }

    impl<S: Staged<Vec2>> Staged<Vec2> for Counted<'_, S> {
        fn stage(&self, number: u32, cells: &Cells, largest_radius: f64) -> Stage {
            self.0.stage(number, cells, largest_radius)
        }
    }

    fn unit(random: &mut Random) -> Vec2 {
        Vec2::new(random.float() as f32, random.float() as f32) * 2.0 - 1.0
    }

    /// For 600 searches from within a crowd of two sizes, from its edge, and from further off.
    fn looks(count: u64, width: f32) -> u32 {
        let random = &mut Random::new("crowd");
        let crowd = Vec::from_iter((0..count).map(|nth| Neighbour {
            radius: if nth % 10 == 0 { 6.0 } else { 2.0 },
            ..Neighbour::new(Entity::from_number(nth), unit(random) * width / 2.0)
        }));
        let mut layer = Layer::new();
        layer.rebuild(&crowd, 32.0);
        let looks = Cell::new(0);
        for beyond in [0.0, 12.0, 150.0].into_iter().cycle().take(300) {
            let from = unit(random) * (width / 2.0 + beyond);
            let ball = Ball::new(from, 200.0).unwrap();
            let line = Line::new(from, unit(random).normalize() * 10.0, 0.0).unwrap();
            let any = |_: &Neighbour<Vec2>| true;
            layer.search_for_best(&Counted(ball, &looks), &mut Best::new(1, any));
            layer.search_for_best(&Counted(line, &looks), &mut Best::new(1, any));
        }
        looks.get()
    }

    #[test]
    fn a_search_among_ten_times_as_many_in_one_spot_is_not_twice_the_work() {
        for width in [0.0, 1.0, 30.0, 200.0] {
            let few = looks(2000, width);
            let many = looks(20_000, width);
            assert!(many < 2 * few && many < 600 * 100, "{width} m: {few}, and then {many}");
        }
    }
}
