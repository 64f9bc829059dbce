//! Lights.

use std::f32::consts::FRAC_PI_4;

use tickwright_core::math::Vec2;

use crate::Colour;

/// A node's light. One that has a direction shines along the node's own -Z.
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(missing_docs, reason = "each is described by its type")]
#[non_exhaustive]
pub enum Light {
    Hemispheric(HemisphericLight),
    Directional(DirectionalLight),
    Point(PointLight),
    Spot(SpotLight),
    Area(AreaLight),
}

/// Light from all around: the sky's from the node's +Y, and the ground's from below.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct HemisphericLight {
    /// The colour from above. The default is white.
    pub sky: Colour,
    /// The colour from below. The default is black.
    pub ground: Colour,
    /// The default is 0.7.
    pub intensity: f32,
}

/// Parallel light, like the sun's.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct DirectionalLight {
    /// The default is white.
    pub colour: Colour,
    /// The default is 1.
    pub intensity: f32,
    /// Whether it casts shadows. By default it does. Only one light in a scene can.
    pub shadows: bool,
    /// How far from the camera there are shadows. The less, the sharper they are. The default is 100.
    pub shadow_reach: f32,
}

/// Light from one point, in every direction.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PointLight {
    /// The default is white.
    pub colour: Colour,
    /// The default is 1.
    pub intensity: f32,
    /// How far it reaches. The default is infinity.
    pub range: f32,
}

/// Light from one point, in a cone.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SpotLight {
    /// The default is white.
    pub colour: Colour,
    /// The default is 1.
    pub intensity: f32,
    /// How far it reaches. The default is infinity.
    pub range: f32,
    /// The angle from its axis at which it starts to fade, in radians. The default is 0.
    pub inner_angle: f32,
    /// The angle from its axis at which it ends, in radians. The default is 45 degrees.
    pub outer_angle: f32,
}

/// Light from one side of a rectangle.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct AreaLight {
    /// The default is white.
    pub colour: Colour,
    /// The default is 1.
    pub intensity: f32,
    /// Its extent along the node's X and Y. The default is 1 by 1.
    pub size: Vec2,
}

/// Setters.
impl HemisphericLight {
    /// Returns this light with [`sky`](#structfield.sky) changed.
    #[must_use]
    pub const fn sky(mut self, sky: Colour) -> Self {
        self.sky = sky;
        self
    }

    /// Returns this light with [`ground`](#structfield.ground) changed.
    #[must_use]
    pub const fn ground(mut self, ground: Colour) -> Self {
        self.ground = ground;
        self
    }

    /// Returns this light with [`intensity`](#structfield.intensity) changed.
    #[must_use]
    pub const fn intensity(mut self, intensity: f32) -> Self {
        self.intensity = intensity;
        self
    }
}

/// Setters.
impl DirectionalLight {
    /// Returns this light with [`colour`](#structfield.colour) changed.
    #[must_use]
    pub const fn colour(mut self, colour: Colour) -> Self {
        self.colour = colour;
        self
    }

    /// Returns this light with [`intensity`](#structfield.intensity) changed.
    #[must_use]
    pub const fn intensity(mut self, intensity: f32) -> Self {
        self.intensity = intensity;
        self
    }

    /// Returns this light with [`shadows`](#structfield.shadows) changed.
    #[must_use]
    pub const fn shadows(mut self, shadows: bool) -> Self {
        self.shadows = shadows;
        self
    }

    /// Returns this light with [`shadow_reach`](#structfield.shadow_reach) changed.
    #[must_use]
    pub const fn shadow_reach(mut self, shadow_reach: f32) -> Self {
        self.shadow_reach = shadow_reach;
        self
    }
}

/// Setters.
impl PointLight {
    /// Returns this light with [`colour`](#structfield.colour) changed.
    #[must_use]
    pub const fn colour(mut self, colour: Colour) -> Self {
        self.colour = colour;
        self
    }

    /// Returns this light with [`intensity`](#structfield.intensity) changed.
    #[must_use]
    pub const fn intensity(mut self, intensity: f32) -> Self {
        self.intensity = intensity;
        self
    }

    /// Returns this light with [`range`](#structfield.range) changed.
    #[must_use]
    pub const fn range(mut self, range: f32) -> Self {
        self.range = range;
        self
    }
}

/// Setters.
impl SpotLight {
    /// Returns this light with [`colour`](#structfield.colour) changed.
    #[must_use]
    pub const fn colour(mut self, colour: Colour) -> Self {
        self.colour = colour;
        self
    }

    /// Returns this light with [`intensity`](#structfield.intensity) changed.
    #[must_use]
    pub const fn intensity(mut self, intensity: f32) -> Self {
        self.intensity = intensity;
        self
    }

    /// Returns this light with [`range`](#structfield.range) changed.
    #[must_use]
    pub const fn range(mut self, range: f32) -> Self {
        self.range = range;
        self
    }

    /// Returns this light with [`inner_angle`](#structfield.inner_angle) changed.
    #[must_use]
    pub const fn inner_angle(mut self, inner_angle: f32) -> Self {
        self.inner_angle = inner_angle;
        self
    }

    /// Returns this light with [`outer_angle`](#structfield.outer_angle) changed.
    #[must_use]
    pub const fn outer_angle(mut self, outer_angle: f32) -> Self {
        self.outer_angle = outer_angle;
        self
    }
}

/// Setters.
impl AreaLight {
    /// Returns this light with [`colour`](#structfield.colour) changed.
    #[must_use]
    pub const fn colour(mut self, colour: Colour) -> Self {
        self.colour = colour;
        self
    }

    /// Returns this light with [`intensity`](#structfield.intensity) changed.
    #[must_use]
    pub const fn intensity(mut self, intensity: f32) -> Self {
        self.intensity = intensity;
        self
    }

    /// Returns this light with [`size`](#structfield.size) changed.
    #[must_use]
    pub const fn size(mut self, size: Vec2) -> Self {
        self.size = size;
        self
    }
}

impl Default for HemisphericLight {
    fn default() -> Self {
        Self { sky: Colour::WHITE, ground: Colour::BLACK, intensity: 0.7 }
    }
}

impl Default for DirectionalLight {
    fn default() -> Self {
        Self { colour: Colour::WHITE, intensity: 1.0, shadows: true, shadow_reach: 100.0 }
    }
}

impl Default for PointLight {
    fn default() -> Self {
        Self { colour: Colour::WHITE, intensity: 1.0, range: f32::INFINITY }
    }
}

impl Default for SpotLight {
    fn default() -> Self {
        let PointLight { colour, intensity, range } = PointLight::default();
        Self { colour, intensity, range, inner_angle: 0.0, outer_angle: FRAC_PI_4 }
    }
}

impl Default for AreaLight {
    fn default() -> Self {
        Self { colour: Colour::WHITE, intensity: 1.0, size: Vec2::ONE }
    }
}
