//! What the radar can be asked for.

use tickwright::prelude::*;

use super::{Blip, Bounds};

/// A search for the ship with the lowest score.
pub trait Search {
    /// The middle of a square that has every ship which scores, and half its width.
    fn square(&self, largest_radius: f32) -> (Vec2, f32);

    /// A ship's score, unless it is not wanted.
    fn score(&self, blip: &Blip) -> Option<f32>;

    /// A score that no ship within some bounds is below, unless none of them can be wanted.
    ///
    /// It has to hold after rounding, so it is worked out by the same steps as [`score`](Self::score).
    fn least_score(&self, bounds: &Bounds) -> Option<f32>;
}

/// The best that a search has found so far.
#[derive(Default)]
pub struct Best(Option<Candidate>);

/// They are ordered by score, and then by age.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub struct Candidate {
    pub score: f32,
    pub ship: Entity,
}

impl Best {
    pub fn ship(&self) -> Option<Entity> {
        self.0.map(|best| best.ship)
    }

    #[inline]
    pub fn is_beaten_by(&self, candidate: Candidate) -> bool {
        self.0.is_none_or(|best| candidate < best)
    }

    #[inline]
    pub fn consider(&mut self, search: &impl Search, blip: &Blip) {
        let Some(score) = search.score(blip) else { return };
        let candidate = Candidate { score, ship: blip.ship };
        if self.is_beaten_by(candidate) {
            self.0 = Some(candidate);
        }
    }
}

/// For the nearest ship. The score is the square of its distance.
pub struct Nearest {
    /// To where.
    pub from: Vec2,
    /// The furthest that it may be.
    pub range: f32,
}

impl Nearest {
    #[inline]
    fn score_at(&self, place: Vec2) -> Option<f32> {
        let score = self.from.distance_squared(place);
        (score <= self.range * self.range).then_some(score)
    }
}

impl Search for Nearest {
    fn square(&self, _: f32) -> (Vec2, f32) {
        (self.from, self.range)
    }

    #[inline]
    fn score(&self, blip: &Blip) -> Option<f32> {
        self.score_at(blip.position)
    }

    fn least_score(&self, bounds: &Bounds) -> Option<f32> {
        self.score_at(bounds.nearest_to(self.from))
    }
}

/// For the first ship that a shot touches. The score is how far along its step the shot is nearest.
pub struct FirstInPath {
    from: Vec2,
    step: Vec2,
    length_squared: f32,
}

impl FirstInPath {
    /// For a shot that goes from `from` by `step`.
    pub fn new(from: Vec2, step: Vec2) -> Self {
        Self { from, step, length_squared: step.length_squared() }
    }

    /// The share of the step at which it is nearest to a place.
    #[inline]
    fn share_at(&self, place: Vec2) -> f32 {
        ((place - self.from).dot(self.step) / self.length_squared).clamp(0.0, 1.0)
    }
}

impl Search for FirstInPath {
    fn square(&self, largest_radius: f32) -> (Vec2, f32) {
        (self.from + self.step / 2.0, self.step.abs().max_element() / 2.0 + largest_radius)
    }

    #[inline]
    fn score(&self, blip: &Blip) -> Option<f32> {
        let share = self.share_at(blip.position);
        let miss = blip.position.distance_squared(self.from + self.step * share);
        (miss <= blip.radius * blip.radius).then_some(share)
    }

    fn least_score(&self, bounds: &Bounds) -> Option<f32> {
        // Of the corners, these two are the first and the last along the step.
        let is_forwards = self.step.cmpge(Vec2::ZERO);
        let first = self.share_at(Vec2::select(is_forwards, bounds.low, bounds.high));
        let last = self.share_at(Vec2::select(is_forwards, bounds.high, bounds.low));
        // So the shot is nearest to each ship somewhere between these.
        let start = self.from + self.step * first;
        let end = self.from + self.step * last;
        let gap = (bounds.low - start.max(end)).max(start.min(end) - bounds.high).max(Vec2::ZERO);
        (gap.length_squared() <= bounds.radius * bounds.radius).then_some(first)
    }
}
