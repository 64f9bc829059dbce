//! A scene's particles.

mod emitter;
mod live;

use std::sync::Arc;

use tickwright_core::math::{self, DVec3, Transform, UVec2};
use tickwright_core::{Class, Result};

pub use self::emitter::{Emitter, Emitters};
pub use self::live::{Live, MOST_PARTICLES};
use super::{NodeId, Scene};
use crate::particles::{Particle, Source};
use crate::preparation::View;
use crate::{Anchor, ParticleEffect};

/// A scene does not know its screen, so it runs the emitters that one of this shape would show.
const WIDEST_SCREEN: UVec2 = UVec2::new(6, 1);

/// Particles. They are not state, and are neither picked nor rewound.
impl Scene {
    /// Launches an effect's [count](ParticleEffect::count) of particles from a place.
    pub fn burst(&mut self, effect: &ParticleEffect, place: DVec3) {
        for _ in 0..(effect.count as usize).min(MOST_PARTICLES) {
            self.particles.launch(effect, &Source::at(place));
        }
    }

    /// Launches one particle that reaches from one place to another, as wide as the effect's sizes.
    pub fn beam(&mut self, effect: &ParticleEffect, from: DVec3, to: DVec3) {
        let span = (to - from).as_vec3();
        self.particles.launch(effect, &Source { span, ..Source::at(from.midpoint(to)) });
    }

    /// Adds an emitter, which launches particles at the effect's [rate](ParticleEffect::rate) from a place,
    /// an entity or a node, and ends with that.
    ///
    /// The emitter is a node: [hide](Self::set_visible) it to pause it, and [dispose](Self::dispose) of it
    /// to end it sooner. Particles that have left it live out their lives.
    pub fn emit(&mut self, effect: &ParticleEffect, from: impl Into<Anchor>) -> Result<NodeId> {
        let anchor = from.into();
        if let Anchor::Node(parent) = anchor {
            self.node(parent)?;
        }
        let node = self.emitters.add(Arc::new(effect.clone()), &mut self.tree);
        match anchor {
            Anchor::Place(place) => self.tree.set_transform(node, Transform::at(place)),
            Anchor::Entity(entity) => self.emitters.attach_later(node, entity),
            Anchor::Node(parent) => self.tree.set_parent(node, Some(parent)),
        }
        self.tree.settle();
        Ok(node)
    }

    /// Gives an emitter to every entity of a class, for as long as the scene lasts.
    pub fn emit_from_each<C: Class>(&mut self, effect: &ParticleEffect) {
        self.emitters.add_to_class(C::NAME, effect);
    }

    /// Ages the particles by so many seconds, and runs the emitters. An engine calls it once in each frame,
    /// after [`follow`](Self::follow).
    pub fn advance_particles(&mut self, seconds: f32) {
        let seconds = math::max(seconds, 0.0);
        self.particles.age(seconds);
        let view = View::of(Some(self), WIDEST_SCREEN);
        self.emitters.run(seconds, &view, &mut self.tree, &mut self.particles);
        self.particles.end_frame();
        #[cfg(feature = "sprites")]
        for particle in self.particles.iter() {
            if let Some((sprite, transform)) = particle.as_sprite() {
                self.sprites.draw_at_once(sprite, &transform);
            }
        }
    }

    /// How many particles are alive. At [`MOST_PARTICLES`], each new one takes the place of the oldest.
    pub fn particle_count(&self) -> usize {
        self.particles.iter().len()
    }

    /// The oldest first.
    pub(crate) fn particles(&self) -> impl Iterator<Item = &Particle> {
        self.particles.iter()
    }
}
