//! Flat particles, which one call draws.

use bytemuck::{Pod, Zeroable};
use tickwright_core::math::{self, Vec3};

use super::View;
use super::blending::{Layer, sort_furthest_first};
use crate::particles::{Moment, Particle};

/// A flat particle, laid out for a vertex buffer. Its corners are at `centre ± along ± across`.
// `Billboard` in the renderer's `particle.wgsl` has the same layout.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
#[non_exhaustive]
pub struct Billboard {
    /// Its place, relative to the eye.
    pub centre: [f32; 3],
    /// Half of its length. Where that is more than its width, a round shape is drawn out to a capsule.
    pub along: [f32; 3],
    /// Half of its width.
    pub across: [f32; 3],
    /// In sRGB, with a linear alpha.
    pub colour: [u8; 4],
    /// Its [`ParticleShape`](crate::ParticleShape), as a number.
    pub shape: u16,
    /// 1 if its light is added to what is behind it, and 0 if it covers that.
    pub additive: u16,
}

#[derive(Default)]
pub struct Billboards {
    pub sorted: Vec<Billboard>,
    unsorted: Vec<Billboard>,
    layers: Vec<Layer>,
}

impl Billboards {
    /// Adds a particle, if it can be seen.
    pub fn add(&mut self, particle: &Particle, now: &Moment, view: &View) {
        let centre = (now.place - view.eye).as_vec3();
        if !view.sees(centre, now.size + now.span.length() / 2.0) {
            return;
        }
        let [along, across] = axes(particle.style.plane, now, centre, view);
        let index = self.unsorted.len() as u32;
        self.layers.push(Layer { depth: centre.dot(view.forward), batch: 0, index });
        self.unsorted.push(Billboard {
            centre: centre.into(),
            along: along.into(),
            across: across.into(),
            colour: now.colour.to_array(),
            shape: particle.style.shape as u16,
            additive: particle.style.is_additive.into(),
        });
    }

    /// Replaces the sorted ones with those that have been added since it was last called.
    pub fn finish(&mut self) {
        sort_furthest_first(&mut self.layers);
        self.sorted.clear();
        self.sorted.extend(self.layers.drain(..).map(|layer| self.unsorted[layer.index as usize]));
        self.unsorted.clear();
    }
}

/// Half of a particle's length, and half of its width.
fn axes(plane: Option<Vec3>, now: &Moment, centre: Vec3, view: &View) -> [Vec3; 2] {
    let half = now.size / 2.0;
    if let Some(way) = now.span.try_normalize() {
        // A streak can only turn about its own length to face the eye.
        let to_eye = if view.is_orthographic() { -view.forward } else { -centre };
        if let Some(side) = plane.unwrap_or(to_eye).cross(way).try_normalize() {
            return [now.span / 2.0 + way * half, side * half];
        }
    }
    let (right, up) = match plane {
        Some(normal) => normal.any_orthonormal_pair(),
        None => (view.right, view.up),
    };
    let (sine, cosine) = (math::sin(now.angle), math::cos(now.angle));
    [(right * cosine + up * sine) * half, (up * cosine - right * sine) * half]
}
