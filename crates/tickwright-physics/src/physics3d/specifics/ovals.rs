//! Round shapes that a scale has pulled out of round. Rapier has none, so each is made as a hull.

use std::f32::consts::TAU;

use tickwright_core::math::{self, Vec3};

/// The sides of a circle. With so many, none is more than 1% of the radius inside it. It is a
/// multiple of four, so that a hull reaches its full size along each axis.
const SIDES: u8 = 24;
/// Scales that differ by less than this share count as one: files have rounding in theirs, and a hull
/// would be no closer.
const TOLERANCE: f32 = 0.01;

pub fn are_uneven(one: f32, other: f32) -> bool {
    (one - other).abs() > TOLERANCE * math::max(one, other)
}

/// An upright shape, before it is stretched.
#[derive(Clone, Copy, PartialEq)]
pub enum Round {
    /// Its ends begin `half_straight` from its middle. With 0 it is a ball.
    Capsule {
        radius: f32,
        half_straight: f32,
    },
    Cylinder {
        radius: f32,
        half_height: f32,
    },
}

impl Round {
    pub fn corners(self) -> Vec<Vec3> {
        match self {
            Self::Capsule { radius, half_straight } => capsule(radius, half_straight),
            Self::Cylinder { radius, half_height } => rims(radius, half_height),
        }
    }
}

fn capsule(radius: f32, half_straight: f32) -> Vec<Vec3> {
    let mut points = Vec::new();
    for parallel in 0..SIDES / 4 {
        let latitude = angle(parallel);
        let height = half_straight + radius * math::sin(latitude);
        points.extend(rims(radius * math::cos(latitude), height));
    }
    let pole = Vec3::Y * (half_straight + radius);
    points.extend([pole, -pole]);
    points
}

/// A circle at this height, and another as far below zero.
fn rims(radius: f32, height: f32) -> Vec<Vec3> {
    let corner = |side: u8, y: f32| {
        Vec3::new(radius * math::cos(angle(side)), y, radius * math::sin(angle(side)))
    };
    let heights = if height == 0.0 { &[height][..] } else { &[height, -height] };
    heights.iter().flat_map(|y| (0..SIDES).map(|side| corner(side, *y))).collect()
}

fn angle(sides: u8) -> f32 {
    TAU * f32::from(sides) / f32::from(SIDES)
}
