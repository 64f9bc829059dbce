//! Particles: how they are described, launched and moved. A scene keeps those that are alive.

mod curve;
mod effect;
mod launch;
mod particle;
#[cfg(feature = "sprites")]
mod sprite;

pub use effect::{ParticleEffect, ParticleShape};
pub use launch::Source;
pub use particle::{Moment, Particle};
