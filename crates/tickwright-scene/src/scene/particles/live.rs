//! The particles that are alive.

use std::collections::VecDeque;

use tickwright_core::Random;

use crate::ParticleEffect;
use crate::particles::{Particle, Source};

/// The most particles that a scene has at once.
pub const MOST_PARTICLES: usize = 16_384;

pub struct Live {
    /// The oldest first.
    particles: VecDeque<Particle>,
    /// How many at the back are new in this frame. They do not age in it, so that even a flash which is
    /// shorter than a frame is seen.
    new: usize,
    random: Random,
}

impl Default for Live {
    fn default() -> Self {
        Self { particles: VecDeque::new(), new: 0, random: Random::new("particles") }
    }
}

impl Live {
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Particle> {
        self.particles.iter()
    }

    pub fn launch(&mut self, effect: &ParticleEffect, source: &Source) {
        let particle = effect.launch(source, &mut self.random);
        if !particle.is_alive() {
            return;
        }
        if self.particles.len() == MOST_PARTICLES {
            self.particles.pop_front();
        }
        self.particles.push_back(particle);
        self.new += 1;
    }

    pub fn age(&mut self, seconds: f32) {
        let old = self.particles.len().saturating_sub(self.new);
        for particle in self.particles.iter_mut().take(old) {
            particle.age += seconds;
        }
        self.particles.retain(Particle::is_alive);
    }

    pub fn end_frame(&mut self) {
        self.new = 0;
    }
}
