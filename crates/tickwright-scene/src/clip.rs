//! Animation clips, and sampling them.

use tickwright_core::math::{self, Quat, Transform, Vec3, Vec4};

/// An animation of a model's nodes. [`Scene::animate`](crate::Scene::animate) plays it on a copy.
#[derive(Debug)]
pub struct Clip {
    pub(crate) name: String,
    pub(crate) channels: Vec<Channel>,
}

/// One property of one node, over time.
#[derive(Debug)]
pub struct Channel {
    pub node: usize,
    pub property: Property,
    pub interpolation: Interpolation,
    /// At least one, and none before the one before it.
    pub times: Vec<f32>,
    /// `width` numbers for each time; or for a cubic spline those of the tangent in, the value and
    /// the tangent out.
    pub values: Vec<f32>,
    pub width: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Property {
    Translation,
    Rotation,
    Scale,
    Weights,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Interpolation {
    Step,
    Linear,
    Cubic,
}

/// A moment between two keys, which at either end of the channel are the same one.
#[derive(Clone, Copy)]
struct Between {
    from: usize,
    to: usize,
    fraction: f32,
}

impl Clip {
    /// Its name, which may be empty.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The places in [`Model::nodes`](crate::Model::nodes) of those that it moves, some more than once.
    pub fn nodes(&self) -> impl Iterator<Item = usize> {
        self.channels.iter().map(|channel| channel.node)
    }

    /// The time of its last key, in seconds.
    pub fn duration(&self) -> f32 {
        let ends = self.channels.iter().filter_map(|channel| channel.times.last().copied());
        ends.fold(0.0, math::max)
    }
}

impl Channel {
    /// Sets its property to what it is at this time.
    pub fn apply(&self, seconds: f32, transform: &mut Transform, weights: &mut [f32]) {
        let at = self.locate(seconds);
        let number = |index| self.number(at, index);
        match self.property {
            Property::Translation => {
                transform.translation = Vec3::from(std::array::from_fn(number)).as_dvec3();
            }
            Property::Scale => transform.scale = Vec3::from(std::array::from_fn(number)),
            Property::Rotation if self.interpolation == Interpolation::Linear => {
                let key = |key| unit(std::array::from_fn(|index| self.key(key)[index]));
                transform.rotation = key(at.from).slerp(key(at.to), at.fraction);
            }
            Property::Rotation => transform.rotation = unit(std::array::from_fn(number)),
            Property::Weights => {
                for (index, weight) in weights.iter_mut().take(self.width).enumerate() {
                    *weight = number(index);
                }
            }
        }
    }

    fn locate(&self, seconds: f32) -> Between {
        let passed = self.times.partition_point(|time| *time <= seconds);
        let from = passed.saturating_sub(1);
        let to = passed.min(self.times.len() - 1);
        let span = self.times[to] - self.times[from];
        let fraction = if from == to { 0.0 } else { (seconds - self.times[from]) / span };
        Between { from, to, fraction }
    }

    fn key(&self, key: usize) -> &[f32] {
        let stride = self.values.len() / self.times.len();
        &self.values[key * stride..][..stride]
    }

    fn number(&self, at: Between, index: usize) -> f32 {
        let (from, to, t) = (self.key(at.from), self.key(at.to), at.fraction);
        match self.interpolation {
            Interpolation::Step => from[index],
            Interpolation::Linear => from[index] + (to[index] - from[index]) * t,
            Interpolation::Cubic => {
                let span = self.times[at.to] - self.times[at.from];
                let (start, end) = (from[self.width + index], to[self.width + index]);
                let (leaving, arriving) = (from[2 * self.width + index] * span, to[index] * span);
                // Hermite's basis, gathered.
                let ease = t * t * (3.0 - 2.0 * t);
                start + (end - start) * ease + t * (1.0 - t) * (leaving * (1.0 - t) - arriving * t)
            }
        }
    }
}

/// The rotation that four numbers stand for, however they were rounded.
pub fn unit(xyzw: [f32; 4]) -> Quat {
    Quat::from_vec4(Vec4::from(xyzw).normalize_or(Vec4::W))
}
