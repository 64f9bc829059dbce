//! A scene's lights, as the shader takes them.

use crate::{Colour, DirectionalLight, HemisphericLight, Light};
use bytemuck::{Pod, Zeroable};
use tickwright_core::math::{self, Quat, Transform, Vec3};

use super::shadows::Shadows;
use super::view::View;

/// The most lights in a frame.
pub const MOST_LIGHTS: usize = 16;

/// One light of a frame, laid out for a uniform buffer.
// `Light` in the renderer's `frame.wgsl` has the same layout.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
#[non_exhaustive]
pub struct Lamp {
    /// Where the light is, relative to the eye.
    pub place: [f32; 3],
    /// One of this type's constants, such as [`Lamp::POINT`].
    pub kind: u32,
    /// The way that the light shines, or the way to a hemispheric light's sky.
    pub direction: [f32; 3],
    /// One over a point or spot light's range, and so 0 if the range has no end.
    pub inverse_range: f32,
    /// The linear colour, times the intensity.
    pub colour: [f32; 3],
    /// The light at an angle from `direction` is `cos(angle) * cone_scale + cone_offset`, kept within
    /// 0 and 1. That is always 1 but for a spot light.
    pub cone_scale: f32,
    /// A hemispheric light's ground colour, or half of an area light's side along its own X.
    pub first: [f32; 3],
    /// See [`cone_scale`](Self::cone_scale).
    pub cone_offset: f32,
    /// Half of an area light's side along its own Y, and then a 0 as padding.
    pub second: [f32; 4],
}

impl Lamp {
    /// The kind of a hemispheric light.
    pub const HEMISPHERIC: u32 = 0;
    /// The kind of a directional light that casts no shadows.
    pub const DIRECTIONAL: u32 = 1;
    /// The kind of the one directional light that casts the frame's [`Shadows`].
    pub const SHADOWING: u32 = 2;
    /// The kind of a point light or a spot light.
    pub const POINT: u32 = 3;
    /// The kind of an area light.
    pub const AREA: u32 = 4;
}

#[derive(Default)]
pub struct Lights {
    found: Vec<(Light, Transform)>,
    pub lamps: Vec<Lamp>,
    pub shadows: Option<Shadows>,
}

impl Lights {
    pub fn add(&mut self, light: Light, place: Transform) {
        self.found.push((light, place));
    }

    /// Makes lamps of the lights that were added: those that are everywhere, and then the nearest.
    pub fn settle(&mut self, view: &View) {
        if self.found.is_empty() {
            self.found.extend(daylight());
        }
        let distance = |(light, place): &(Light, Transform)| match light {
            Light::Hemispheric(_) | Light::Directional(_) => -1.0,
            _ => place.translation.distance_squared(view.eye),
        };
        self.found.sort_by(|a, b| math::total_cmp(distance(a), distance(b)));
        self.lamps.clear();
        self.shadows = None;
        for (light, place) in self.found.drain(..).take(MOST_LIGHTS) {
            let mut lamp = lamp(&light, &place, view);
            if let Light::Directional(DirectionalLight { shadows: true, shadow_reach, .. }) = light
                && shadow_reach.is_finite()
                && shadow_reach > 0.0
                && self.shadows.is_none()
            {
                self.shadows = Some(Shadows::new(view, place.forward(), shadow_reach));
                lamp.kind = Lamp::SHADOWING;
            }
            self.lamps.push(lamp);
        }
    }
}

/// What a scene with no lights is seen by.
fn daylight() -> [(Light, Transform); 2] {
    let sky = HemisphericLight {
        ground: Colour::rgb(130, 130, 130),
        intensity: 0.45,
        ..Default::default()
    };
    let sun = DirectionalLight { shadows: false, intensity: 0.7, ..Default::default() };
    let rotation = Quat::from_rotation_arc(Vec3::NEG_Z, Vec3::new(-0.3, -0.7, -0.65).normalize());
    [
        (Light::Hemispheric(sky), Transform::IDENTITY),
        (Light::Directional(sun), Transform { rotation, ..Transform::IDENTITY }),
    ]
}

fn lamp(light: &Light, place: &Transform, view: &View) -> Lamp {
    let bright =
        |colour: Colour, intensity: f32| (colour.linear().truncate() * intensity).to_array();
    let plain = |kind, colour, intensity| Lamp {
        place: (place.translation - view.eye).as_vec3().into(),
        kind,
        direction: place.forward().into(),
        colour: bright(colour, intensity),
        cone_offset: 1.0,
        ..Lamp::default()
    };
    match *light {
        Light::Hemispheric(own) => Lamp {
            direction: (place.rotation * Vec3::Y).into(),
            first: bright(own.ground, own.intensity),
            ..plain(Lamp::HEMISPHERIC, own.sky, own.intensity)
        },
        Light::Directional(own) => plain(Lamp::DIRECTIONAL, own.colour, own.intensity),
        Light::Point(own) => Lamp {
            inverse_range: own.range.recip(),
            ..plain(Lamp::POINT, own.colour, own.intensity)
        },
        Light::Spot(own) => {
            let outer = math::cos(own.outer_angle);
            let cone_scale = math::max(math::cos(own.inner_angle) - outer, 1e-3).recip();
            let point = plain(Lamp::POINT, own.colour, own.intensity);
            Lamp {
                inverse_range: own.range.recip(),
                cone_scale,
                cone_offset: -outer * cone_scale,
                ..point
            }
        }
        Light::Area(own) => {
            let half = |axis: Vec3, size: f32| place.rotation * (axis * place.scale) * size / 2.0;
            Lamp {
                first: half(Vec3::X, own.size.x).into(),
                second: half(Vec3::Y, own.size.y).extend(0.0).into(),
                ..plain(Lamp::AREA, own.colour, own.intensity)
            }
        }
    }
}
