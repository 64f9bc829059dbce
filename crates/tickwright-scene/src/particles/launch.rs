//! From an effect to one of its particles.

use std::f32::consts::{PI, TAU};
use std::ops::Range;

use tickwright_core::Random;
use tickwright_core::math::{self, DVec3, Quat, Vec3};

use super::{Particle, ParticleEffect};

/// Where particles are launched from.
#[derive(Clone, Copy)]
pub struct Source {
    pub place: DVec3,
    pub rotation: Quat,
    pub velocity: Vec3,
    /// From one end of a beam to the other.
    pub span: Vec3,
    /// How long ago the launch was due.
    pub age: f32,
}

impl Source {
    pub fn at(place: DVec3) -> Self {
        Self { place, rotation: Quat::IDENTITY, velocity: Vec3::ZERO, span: Vec3::ZERO, age: 0.0 }
    }
}

impl ParticleEffect {
    pub(crate) fn launch(&self, source: &Source, random: &mut Random) -> Particle {
        let mut style = self.style.clone();
        style.plane = style.plane.map(|normal| normal.normalize_or(Vec3::Z));

        let within_box = Vec3::from(std::array::from_fn(|_| draw(&(-1.0..1.0), random)));
        let scatter = flattened(source.rotation * (self.scatter * within_box), style.plane);
        let start = source.rotation * self.offset + scatter;
        let aim = flattened(source.rotation * self.direction, style.plane);
        let way = match style.plane {
            Some(normal) => within_fan(aim, normal, self.spread, random),
            None => within_cone(aim, self.spread, random),
        };
        let carried = self.velocity + source.velocity * self.inherit;
        let spins = self.spin != (0.0..0.0);
        Particle {
            start: source.place + start.as_dvec3(),
            velocity: way * draw(&self.speed, random) + flattened(carried, style.plane),
            span: source.span,
            axis: style.plane.unwrap_or_else(|| within_cone(Vec3::Y, PI, random)),
            angle: if spins { draw(&(0.0..TAU), random) } else { 0.0 },
            spin: draw(&self.spin, random),
            age: source.age,
            life: draw(&self.life, random),
            style,
        }
    }

    pub(crate) fn longest_life(&self) -> f32 {
        math::max(self.life.start, self.life.end)
    }

    /// No part of a particle is ever further than this from a source of that speed.
    pub(crate) fn reach(&self, source_speed: f32) -> f32 {
        let life = self.longest_life();
        let own_speed = math::max(self.speed.start.abs(), self.speed.end.abs());
        let lag = source_speed * (1.0 + self.inherit.abs());
        let speed = own_speed + self.velocity.length() + lag;
        let flight = (speed + self.style.gravity.length() * life / 2.0) * life;
        self.offset.length() + self.scatter.length() + flight + self.style.sizes.largest()
    }
}

/// Unlike `Random::range`, it takes a range that is empty or backwards.
fn draw(range: &Range<f32>, random: &mut Random) -> f32 {
    if range.start == range.end {
        return range.start;
    }
    range.start + (range.end - range.start) * random.float() as f32
}

fn flattened(vector: Vec3, plane: Option<Vec3>) -> Vec3 {
    plane.map_or(vector, |normal| vector.reject_from_normalized(normal))
}

/// A direction in a plane, within an angle of the aim.
fn within_fan(aim: Vec3, normal: Vec3, spread: f32, random: &mut Random) -> Vec3 {
    let aim = aim.normalize_or(normal.any_orthonormal_vector());
    Quat::from_axis_angle(normal, draw(&(-spread..spread), random)) * aim
}

/// A direction within an angle of the aim. Even steps in height cover a sphere evenly.
fn within_cone(aim: Vec3, spread: f32, random: &mut Random) -> Vec3 {
    let aim = aim.normalize_or(Vec3::Y);
    let height = draw(&(math::cos(math::min(spread, PI))..1.0), random);
    let girth = math::max(1.0 - height * height, 0.0).sqrt();
    aim * height + within_fan(Vec3::ZERO, aim, PI, random) * girth
}
