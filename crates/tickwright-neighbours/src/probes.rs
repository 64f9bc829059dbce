//! The shapes that are searched with.
//!
//! A probe gives each entity that it touches a *score*, by which those can be ranked. What it says of
//! a whole [`Bounds`] has to hold after rounding, so that is worked out by the same steps.

use tickwright_core::math;

use crate::cells::{Area, Cells};
use crate::index::Neighbour;
use crate::point::{Point, distance_squared};
use crate::tree::Bounds;

/// How many cells of a line are searched at a time.
const CELLS_PER_PIECE: f64 = 4.0;
/// How many times further each stage of a search for the nearest reaches than the one before.
const GROWTH: f64 = 3.0;

pub trait Probe<P: Point> {
    /// An entity's score, which is not negative, unless the probe does not touch it.
    fn score<D>(&self, neighbour: &Neighbour<P, D>) -> Option<f64>;

    /// A score that nothing within some bounds is below, unless the probe can touch nothing in them.
    fn least_score(&self, bounds: &Bounds<P>) -> Option<f64>;
}

/// A probe that searches a grid in stages, from low scores to high, so that it can stop early.
pub trait Staged<P: Point>: Probe<P> {
    /// The stage of this number, counted from zero.
    fn stage(&self, number: u32, cells: &Cells, largest_radius: f64) -> Stage;
}

pub struct Stage {
    /// It has every entity whose score is above the last stage's highest, and no more than this one's.
    pub area: Area,
    /// It is infinite in the last stage.
    pub highest_score: f64,
}

/// It touches the entities whose centres are in it. The score is the square of their distance.
pub struct Ball<P: Point> {
    centre: P,
    radius: f64,
    radius_squared: f64,
}

impl<P: Point> Ball<P> {
    /// There is none if the centre is not finite, or the radius is negative or NaN.
    #[inline]
    pub fn new(centre: P, radius: P::Scalar) -> Option<Self> {
        let is_valid = centre.is_finite() && radius.into() >= 0.0;
        is_valid.then(|| Self {
            centre,
            radius: radius.into(),
            radius_squared: (radius * radius).into(),
        })
    }

    #[inline]
    pub fn area(&self) -> Area {
        self.area_within(self.radius)
    }

    #[inline]
    fn area_within(&self, reach: f64) -> Area {
        Area::around(self.centre.widen(), reach * (1.0 + P::ROUNDING))
    }

    #[inline]
    fn score_at(&self, place: P) -> Option<f64> {
        let score = distance_squared(self.centre, place);
        (score <= self.radius_squared).then_some(score)
    }
}

impl<P: Point> Probe<P> for Ball<P> {
    #[inline]
    fn score<D>(&self, neighbour: &Neighbour<P, D>) -> Option<f64> {
        self.score_at(neighbour.place)
    }

    #[inline]
    fn least_score(&self, bounds: &Bounds<P>) -> Option<f64> {
        self.score_at(self.centre.max(bounds.low).min(bounds.high))
    }
}

impl<P: Point> Staged<P> for Ball<P> {
    #[inline]
    fn stage(&self, number: u32, cells: &Cells, _: f64) -> Stage {
        let reach = (0..number).fold(cells.width(), |reach, _| reach * GROWTH);
        if reach * reach >= self.radius_squared || cells.are_all_in(self.area_within(reach)) {
            return Stage { area: self.area(), highest_score: f64::INFINITY };
        }
        Stage { area: self.area_within(reach), highest_score: reach * reach }
    }
}

/// It touches the entities whose centres are in it, and scores them all alike.
pub struct Block<P> {
    pub low: P,
    pub high: P,
}

impl<P: Point> Block<P> {
    pub fn area(&self) -> Area {
        Area { low: self.low.widen(), high: self.high.widen() }
    }
}

impl<P: Point> Probe<P> for Block<P> {
    #[inline]
    fn score<D>(&self, neighbour: &Neighbour<P, D>) -> Option<f64> {
        neighbour.place.is_between(self.low, self.high).then_some(0.0)
    }

    #[inline]
    fn least_score(&self, bounds: &Bounds<P>) -> Option<f64> {
        // The lower corner of what the two have in common, if they have anything.
        let corner = self.low.max(bounds.low);
        corner.is_between(corner, self.high.min(bounds.high)).then_some(0.0)
    }
}

/// A ball that moves. It touches the entities that it comes within their own radius of. The score is
/// the share of its step at which it is nearest.
pub struct Line<P: Point> {
    from: P,
    step: P,
    length_squared: P::Scalar,
    radius: P::Scalar,
}

impl<P: Point> Line<P> {
    /// There is none if it is not finite, or the radius is negative or NaN.
    #[inline]
    pub fn new(from: P, step: P, radius: P::Scalar) -> Option<Self> {
        let is_valid = from.is_finite() && step.is_finite() && radius.into() >= 0.0;
        is_valid.then(|| Self { from, step, length_squared: step.dot(step), radius })
    }

    #[inline]
    pub fn share_at(&self, place: P) -> P::Scalar {
        let share = (place - self.from).dot(self.step) / self.length_squared;
        if share.into() >= 1.0 {
            1.0.into()
        } else if share.into() > 0.0 {
            share
        } else {
            // A step of no length gives NaN, and comes here too.
            0.0.into()
        }
    }

    #[inline]
    fn reach_squared(&self, other_radius: P::Scalar) -> f64 {
        let reach = self.radius + other_radius;
        (reach * reach).into()
    }
}

impl<P: Point> Probe<P> for Line<P> {
    #[inline]
    fn score<D>(&self, neighbour: &Neighbour<P, D>) -> Option<f64> {
        let share = self.share_at(neighbour.place);
        let miss_squared = distance_squared(neighbour.place, self.from + self.step * share);
        (miss_squared <= self.reach_squared(neighbour.radius)).then_some(share.into())
    }

    fn least_score(&self, bounds: &Bounds<P>) -> Option<f64> {
        // Of the corners, these two are the first and the last along the step.
        let first = self.share_at(self.step.choose(bounds.low, bounds.high));
        let last = self.share_at(self.step.choose(bounds.high, bounds.low));
        // So the line is nearest to each entity somewhere between these.
        let start = self.from + self.step * first;
        let end = self.from + self.step * last;
        let gap = (bounds.low - start.max(end)).max(start.min(end) - bounds.high).max(P::ZERO);
        (gap.dot(gap).into() <= self.reach_squared(bounds.largest_radius)).then_some(first.into())
    }
}

impl<P: Point> Staged<P> for Line<P> {
    /// A long line is cut into pieces, since the box around all of it would be mostly far from it.
    #[inline]
    fn stage(&self, number: u32, cells: &Cells, largest_radius: f64) -> Stage {
        let from = self.from.widen();
        let step = self.step.widen();
        let length = step.abs().max_element();
        let reach = self.radius.into() + largest_radius;
        let piece_length = math::max(cells.width() * CELLS_PER_PIECE, reach);
        let pieces = ((length / piece_length) as u32).clamp(1, cells.longest_side());

        let start_share = f64::from(number) / f64::from(pieces);
        let end_share = f64::from(number + 1) / f64::from(pieces);
        let start = from + step * start_share;
        let end = from + step * end_share;
        let margin = reach + (from.abs().max_element() + length + reach) * P::ROUNDING;
        let area = Area { low: start.min(end) - margin, high: start.max(end) + margin };
        let is_last = number + 1 == pieces;
        Stage { area, highest_score: if is_last { f64::INFINITY } else { end_share } }
    }
}
