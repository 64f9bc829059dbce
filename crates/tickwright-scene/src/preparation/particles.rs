//! Gathering a scene's particles.

use std::sync::Arc;

use tickwright_core::math::{Mat3, Quat};

use super::{Billboard, Preparation, View};
use crate::particles::{Moment, Particle};
use crate::{Mesh, Scene};

impl Preparation {
    /// The flat particles that are seen, furthest first.
    pub fn billboards(&self) -> &[Billboard] {
        &self.billboards.sorted
    }

    pub(super) fn add_particles(&mut self, scene: &Scene, view: &View) {
        for particle in scene.particles() {
            #[cfg(feature = "sprites")]
            if particle.style.sprite.is_some() {
                continue;
            }
            let now = particle.now();
            match &particle.style.mesh {
                Some(mesh) => self.add_mesh_particle(mesh, particle, &now, view),
                None => self.billboards.add(particle, &now, view),
            }
        }
    }

    fn add_mesh_particle(
        &mut self,
        mesh: &Arc<Mesh>,
        particle: &Particle,
        now: &Moment,
        view: &View,
    ) {
        // Faded instances of two meshes would be sorted among each other, and could take a call each.
        let colour = now.colour.with_alpha(u8::MAX);
        let axes = Mat3::from_quat(Quat::from_axis_angle(particle.axis, now.angle)) * now.size;
        let placed = (axes, (now.place - view.eye).as_vec3());
        let at = self.batch_of(mesh, colour);
        let batch = &mut self.batches[at];
        let pose = batch.rest;
        batch.add(placed, colour, &pose, (view, self.lights.shadows.as_ref()));
        self.total += 1;
    }
}
