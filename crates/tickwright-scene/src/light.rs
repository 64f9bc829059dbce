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

tickwright_core::__setters! {
    HemisphericLight { sky: Colour, ground: Colour, intensity: f32 }
    DirectionalLight { colour: Colour, intensity: f32, shadows: bool, shadow_reach: f32 }
    PointLight { colour: Colour, intensity: f32, range: f32 }
    SpotLight { colour: Colour, intensity: f32, range: f32, inner_angle: f32, outer_angle: f32 }
    AreaLight { colour: Colour, intensity: f32, size: Vec2 }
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
