//! Cutting shapes into cells.

use tickwright_core::math::{DVec2, IVec2, Vec2};

/// How much of a cell's width is taken for a rounding error.
const SLACK: f64 = 1e-4;
/// Corners are rounded to this many steps across a cell, so that outlines which are alike are equal.
const STEPS: f64 = 4096.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rect {
    pub low: DVec2,
    pub high: DVec2,
}

impl Rect {
    pub fn around(mut points: impl Iterator<Item = DVec2>) -> Option<Self> {
        let first = points.next()?;
        Some(points.fold(Self { low: first, high: first }, Self::with))
    }

    pub fn with(self, point: DVec2) -> Self {
        Self { low: self.low.min(point), high: self.high.max(point) }
    }

    pub fn and(self, other: Self) -> Self {
        self.with(other.low).with(other.high)
    }

    pub fn within(self, other: Self) -> Self {
        Self { low: self.low.max(other.low), high: self.high.min(other.high) }
    }

    pub fn grown(self, margin: f64) -> Self {
        Self { low: self.low - margin, high: self.high + margin }
    }

    pub fn moved(self, by: DVec2) -> Self {
        Self { low: self.low + by, high: self.high + by }
    }

    pub fn covers(self, other: Self) -> bool {
        self.low.cmple(other.low + SLACK).all() && self.high.cmpge(other.high - SLACK).all()
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.low.cmplt(other.high).all() && other.low.cmplt(self.high).all()
    }

    pub fn corners(self) -> [DVec2; 4] {
        let Self { low, high } = self;
        [low, DVec2::new(high.x, low.y), high, DVec2::new(low.x, high.y)]
    }

    /// The cells of a grid that it overlaps, and not those that it only touches.
    pub fn cells(self, origin: DVec2, cell_size: DVec2) -> impl Iterator<Item = IVec2> {
        let first = ((self.low - origin) / cell_size + SLACK).floor().as_ivec2();
        let end = ((self.high - origin) / cell_size - SLACK).ceil().as_ivec2();
        (first.y..end.y).flat_map(move |y| (first.x..end.x).map(move |x| IVec2::new(x, y)))
    }

    /// The part of a polygon that is inside, with this rectangle's corners at (0, 0) and (1, 1).
    pub fn cut(self, polygon: impl Iterator<Item = DVec2>) -> Vec<Vec2> {
        let mut points =
            Vec::from_iter(polygon.map(|point| (point - self.low) / (self.high - self.low)));
        for axis in 0..2 {
            points = keep_side(&points, |point| point[axis]);
            points = keep_side(&points, |point| 1.0 - point[axis]);
        }
        // Adding zero takes the sign from a negative one.
        let round = |point: &DVec2| ((*point * STEPS).round() / STEPS + 0.0).as_vec2();
        let mut corners = Vec::from_iter(points.iter().map(round));
        corners.dedup();
        if corners.first() == corners.last() {
            corners.pop();
        }
        corners
    }
}

/// One step of Sutherland and Hodgman's clipping: the part whose distance from a line is not negative.
fn keep_side(polygon: &[DVec2], distance: impl Fn(DVec2) -> f64) -> Vec<DVec2> {
    let mut kept = Vec::new();
    for (from, to) in edges(polygon) {
        let (start, end) = (distance(from), distance(to));
        if start >= 0.0 {
            kept.push(from);
        }
        if start * end < 0.0 {
            kept.push(from + (to - from) * (start / (start - end)));
        }
    }
    kept
}

pub fn area(polygon: &[Vec2]) -> f32 {
    edges(polygon).map(|(from, to)| from.perp_dot(to)).sum::<f32>().abs() / 2.0
}

fn edges<T: Copy>(polygon: &[T]) -> impl Iterator<Item = (T, T)> {
    polygon.iter().copied().zip(polygon.iter().copied().cycle().skip(1))
}
