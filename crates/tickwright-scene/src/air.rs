//! The air around a planet.

use tickwright_core::math::{DVec3, Vec3};

/// A ball of air that thins exponentially. It is lit by the scene's first directional light, and so gives
/// a sky by day, haze, sunsets, night on its far side, and a glow around the planet from space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Air {
    /// That of its planet.
    pub centre: DVec3,
    /// Likewise. The planet itself is the game's to draw.
    pub radius: f32,
    /// The height over which it thins by a factor of e.
    pub scale_height: f32,
    /// The share of red, green and blue that it scatters in a metre at the ground. With none, there is
    /// still night.
    pub scattering: Vec3,
}

/// Setters.
impl Air {
    /// Returns this air with [`centre`](#structfield.centre) changed.
    #[must_use]
    pub const fn centre(mut self, centre: DVec3) -> Self {
        self.centre = centre;
        self
    }

    /// Returns this air with [`radius`](#structfield.radius) changed.
    #[must_use]
    pub const fn radius(mut self, radius: f32) -> Self {
        self.radius = radius;
        self
    }

    /// Returns this air with [`scale_height`](#structfield.scale_height) changed.
    #[must_use]
    pub const fn scale_height(mut self, scale_height: f32) -> Self {
        self.scale_height = scale_height;
        self
    }

    /// Returns this air with [`scattering`](#structfield.scattering) changed.
    #[must_use]
    pub const fn scattering(mut self, scattering: Vec3) -> Self {
        self.scattering = scattering;
        self
    }
}

impl Air {
    /// The Earth's, with its ground at the origin and Y up.
    pub const EARTH: Self = Self {
        centre: DVec3::new(0.0, -6_371e3, 0.0),
        radius: 6_371e3,
        scale_height: 8_500.0,
        scattering: Vec3::new(5.8e-6, 13.5e-6, 33.1e-6),
    };
}
