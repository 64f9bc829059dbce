//! The searches.

use smallvec::SmallVec;

use crate::cells::{Area, Lattice};
use crate::finds::{All, Best};
use crate::found::Found;
use crate::index::{Neighbour, SpatialIndex};
use crate::point::Point;
use crate::probes::{Ball, Block, Line, Probe, Staged};

/// An index with a filter, from [`SpatialIndex::only`].
pub struct Search<'a, P: Point, D, F> {
    pub(crate) index: &'a SpatialIndex<P, D>,
    pub(crate) filter: F,
}

struct InCube<'a, P: Point, D> {
    /// In the order in which they count.
    cube: [i64; 3],
    neighbour: &'a Neighbour<P, D>,
}

/// An entity that a line touches.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Crossing<'a, P: Point, D = ()> {
    /// Which it is.
    pub neighbour: &'a Neighbour<P, D>,
    /// The share of the step, from 0 to 1, at which the line is nearest to its centre.
    pub share: P::Scalar,
}

impl<'a, P: Point, D, F: Fn(&Neighbour<P, D>) -> bool> Search<'a, P, D, F> {
    /// As [`SpatialIndex::within`].
    #[inline]
    pub fn within(&self, centre: P, radius: P::Scalar) -> Found<'a, P, D> {
        let Some(ball) = Ball::new(centre, radius) else { return Found::nothing() };
        self.all(&ball, ball.area())
    }

    /// As [`SpatialIndex::each_within`].
    #[inline]
    pub fn each_within(
        &self,
        centre: P,
        radius: P::Scalar,
        mut visit: impl FnMut(&'a Neighbour<P, D>),
    ) {
        let Some(ball) = Ball::new(centre, radius) else { return };
        let SpatialIndex { recent, settled, .. } = self.index;
        let (layer, other) = if recent.is_empty() { (settled, recent) } else { (recent, settled) };
        if !other.is_empty() || !layer.is_in_lattice_order() {
            return self.by_cell(&ball).into_iter().for_each(|own| visit(own.neighbour));
        }
        layer.visit(ball.area(), |row| {
            for neighbour in row {
                if ball.score(neighbour).is_some() && (self.filter)(neighbour) {
                    visit(neighbour);
                }
            }
        });
    }

    /// As [`SpatialIndex::in_box`].
    pub fn in_box(&self, low: P, high: P) -> Found<'a, P, D> {
        let block = Block { low, high };
        self.all(&block, block.area())
    }

    /// As [`SpatialIndex::nearest`].
    #[inline]
    pub fn nearest(&self, to: P, range: P::Scalar) -> Option<&'a Neighbour<P, D>> {
        let mut best = Best::new(1, &self.filter);
        self.find_best(&Ball::new(to, range)?, &mut best);
        best.in_order().first().map(|nearest| nearest.neighbour)
    }

    /// As [`SpatialIndex::nearest_few`].
    #[inline]
    pub fn nearest_few(&self, to: P, range: P::Scalar, count: usize) -> Found<'a, P, D> {
        let Some(ball) = Ball::new(to, range).filter(|_| count > 0) else {
            return Found::nothing();
        };
        let mut best = Best::new(count, &self.filter);
        self.find_best(&ball, &mut best);
        Found::of(best.in_order().iter().map(|near| near.neighbour))
    }

    /// As [`SpatialIndex::along`].
    pub fn along(&self, from: P, step: P, radius: P::Scalar) -> Vec<Crossing<'a, P, D>> {
        let Some(line) = Line::new(from, step, radius) else { return Vec::new() };
        let mut best = Best::new(usize::MAX, &self.filter);
        self.find_best(&line, &mut best);
        best.in_order().iter().map(|touched| crossing(&line, touched.neighbour)).collect()
    }

    /// As [`SpatialIndex::first_along`].
    #[inline]
    pub fn first_along(&self, from: P, step: P, radius: P::Scalar) -> Option<Crossing<'a, P, D>> {
        let line = Line::new(from, step, radius)?;
        let mut best = Best::new(1, &self.filter);
        self.find_best(&line, &mut best);
        best.in_order().first().map(|first| crossing(&line, first.neighbour))
    }

    #[inline(never)]
    fn by_cell(&self, ball: &Ball<P>) -> SmallVec<[InCube<'a, P, D>; 16]> {
        let lattice = Lattice::new(self.index.cell_size);
        let in_cube = |neighbour: &'a Neighbour<P, D>| {
            let cube = lattice.cube_at(neighbour.place.widen(), P::IS_FLAT);
            InCube { cube: [cube.z, cube.y, cube.x], neighbour }
        };
        let mut found = SmallVec::from_iter(self.all(ball, ball.area()).map(in_cube));
        found.sort_by_key(|own: &InCube<'a, P, D>| own.cube);
        found
    }

    #[inline]
    fn all(&self, probe: &impl Probe<P>, area: Area) -> Found<'a, P, D> {
        let mut all = All::new(&self.filter);
        for layer in [&self.index.recent, &self.index.settled] {
            layer.search(probe, area, &mut all);
        }
        all.in_spawn_order()
    }

    #[inline]
    fn find_best(&self, probe: &impl Staged<P>, best: &mut Best<'a, P, D, &F>) {
        for layer in [&self.index.recent, &self.index.settled] {
            layer.search_for_best(probe, best);
        }
    }
}

fn crossing<'a, P: Point, D>(line: &Line<P>, neighbour: &'a Neighbour<P, D>) -> Crossing<'a, P, D> {
    Crossing { neighbour, share: line.share_at(neighbour.place) }
}
