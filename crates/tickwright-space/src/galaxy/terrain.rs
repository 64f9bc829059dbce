//! The height of the ground in each direction: continents, ridges, detail and craters.

use tickwright_core::math::{self, DVec3};

use super::luck::{Luck, mix, mix_cell};
use super::{Facts, Surface};

/// The size of the smallest feature, in metres.
const FINEST: f64 = 12.0;
/// How much smaller each layer's features are than the last's, and how much lower.
const NARROWING: f64 = 2.6;
const LOWERING: f64 = 2.3;
/// The share of a body with seas that the first layer has to reach for there to be land.
const SEA_LEVEL: f64 = 0.04;

#[derive(Debug, PartialEq)]
pub struct Terrain {
    seed: u64,
    radius: f64,
    relief: f64,
    has_seas: bool,
    has_craters: bool,
}

impl Terrain {
    pub fn new(seed: u64, facts: &Facts) -> Self {
        let Facts { radius, relief, surface, atmosphere, .. } = *facts;
        let has_seas = surface == Surface::Ocean;
        Self { seed, radius, relief, has_seas, has_craters: !has_seas && atmosphere.is_none() }
    }

    pub fn height(&self, direction: DVec3) -> f64 {
        if self.relief == 0.0 {
            return 0.0;
        }
        let continents =
            self.layers(0, direction, 1.4, 6, |own| own) - SEA_LEVEL * f64::from(self.has_seas);
        // Mountains and hills die away towards a coast, so that the sea is flat.
        let inland = if self.has_seas { ease((continents * 12.0).clamp(0.0, 1.0)) } else { 1.0 };
        if inland == 0.0 {
            return 0.0;
        }
        let ranges = ease((2.5 * noise(mix(self.seed, 1), direction * 5.0) + 0.3).clamp(0.0, 1.0));
        let crest = |own: f64| (1.0 - 2.0 * own.abs()) * (1.0 - 2.0 * own.abs());
        let ridges = ranges * self.layers(2, direction, 40.0, 4, crest);
        let detail = self.layers(3, direction, 250.0, 12, |own| own);
        let height = self.relief * (0.35 * continents + inland * (0.3 * ridges + 0.1 * detail));
        let lowest = if self.has_seas { 0.0 } else { -self.relief };
        (height + self.craters(direction)).clamp(lowest, self.relief)
    }

    /// A sum of ever finer noise, each layer of which is shaped first.
    fn layers(
        &self,
        kind: u64,
        direction: DVec3,
        mut frequency: f64,
        most: u32,
        shape: impl Fn(f64) -> f64,
    ) -> f64 {
        let (mut seed, mut sum, mut weight) = (mix(self.seed, kind), 0.0, 1.0);
        for _ in 0..most {
            if self.radius < FINEST * frequency {
                break;
            }
            seed = mix(seed, 0);
            sum += weight * shape(noise(seed, direction * frequency));
            (frequency, weight) = (frequency * NARROWING, weight / LOWERING);
        }
        sum
    }

    /// At each scale, each cell of a grid has one ball, which is a crater where the ground cuts it.
    fn craters(&self, direction: DVec3) -> f64 {
        let (mut seed, mut sum, mut cell_size) = (mix(self.seed, 4), 0.0, self.radius / 3.0);
        while self.has_craters && cell_size > 4.0 * FINEST {
            seed = mix(seed, 0);
            let point = direction * (self.radius / cell_size);
            let mut luck = Luck(mix_cell(seed, point.floor().as_i64vec3().to_array()));
            let size = luck.between(0.12, 0.3);
            let centre = point.floor() + 0.5 + (luck.point() - 0.5) * (1.0 - 3.0 * size);
            let out = point.distance(centre) / size;
            if out < 1.5 {
                let depth = math::min(0.22 * size * cell_size, 0.3 * self.relief);
                let rim = ease(math::max(1.0 - 2.0 * (out - 1.0).abs(), 0.0));
                sum += depth * (0.2 * rim - ease(math::max(1.0 - out * out, 0.0)));
            }
            cell_size /= NARROWING;
        }
        sum
    }
}

fn ease(share: f64) -> f64 {
    share * share * (3.0 - 2.0 * share)
}

/// Gradient noise, with features about 1 across and values within about 0.7 of 0.
fn noise(seed: u64, point: DVec3) -> f64 {
    // Moved, so that the grids of the layers do not line up.
    let point = point + (seed >> 56) as f64 / 256.0;
    let corner = point.floor();
    let (cell, within) = (corner.as_i64vec3(), point - corner);
    let slope = |x: i64, y: i64, z: i64| {
        let bits = mix_cell(
            seed,
            [cell.x.wrapping_add(x), cell.y.wrapping_add(y), cell.z.wrapping_add(z)],
        );
        let gradient = DVec3::from([0, 16, 32].map(|shift| f64::from((bits >> shift) as i16)));
        gradient.dot(within - DVec3::new(x as f64, y as f64, z as f64))
    };
    let weight = within * within * within * (within * (within * 6.0 - 15.0) + 10.0);
    let blend = |a: f64, b: f64, share: f64| a + (b - a) * share;
    let line = |y, z| blend(slope(0, y, z), slope(1, y, z), weight.x);
    let plane = |z| blend(line(0, z), line(1, z), weight.y);
    blend(plane(0), plane(1), weight.z) / 32768.0
}
