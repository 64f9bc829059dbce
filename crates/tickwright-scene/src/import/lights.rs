//! Lights: `KHR_lights_punctual`.
//!
//! glTF gives a sun in lux and a lamp in candela, and leaves the exposure to whoever draws them. A
//! scene has no exposure, as a light of 1 makes white. So one is chosen for each file, and all of its
//! lights keep their proportions.

use gltf::json::Root;
use gltf::json::extensions::scene::khr_lights_punctual as punctual;
use gltf::json::validation::Checked;
use tickwright_core::{Result, math};

use super::{check_finite, each, known};
use crate::{Colour, DirectionalLight, Light, PointLight, SpotLight};

/// By this Blender multiplies a light's strength as it exports it.
const LUMENS_PER_WATT: f32 = 683.0;
/// Many tools write their own intensities, of about 1, with no units. These are far above any of
/// those, and far below a sun or a lamp that is in lux or candela.
const MOST_UNITLESS_SUN: f32 = 20.0;
const MOST_UNITLESS_LAMP: f32 = 100.0;
/// The brightest that a sun is made. Real daylight is 150 of Blender's suns.
const MOST_SUN: f32 = 3.0;

pub fn read(json: &Root) -> Result<Vec<Light>> {
    let list = json.extensions.as_ref().and_then(|all| all.khr_lights_punctual.as_ref());
    let lights = list.map_or(&[][..], |list| &list.lights);
    let unit = unit(lights);
    each(lights, "light", |json| light(json, unit))
}

/// What an intensity of 1 is in a file's numbers.
fn unit(lights: &[punctual::Light]) -> f32 {
    let mut brightest_sun = 0.0;
    let mut brightest_lamp = 0.0;
    for light in lights {
        let is_sun = matches!(light.type_, Checked::Valid(punctual::Type::Directional));
        let brightest = if is_sun { &mut brightest_sun } else { &mut brightest_lamp };
        *brightest = math::max(*brightest, light.intensity);
    }
    // A sun is the surer sign, since a lamp's number also depends on how far it has to reach.
    let is_unitless = if brightest_sun > 0.0 {
        brightest_sun <= MOST_UNITLESS_SUN
    } else {
        brightest_lamp <= MOST_UNITLESS_LAMP
    };
    if is_unitless {
        return 1.0;
    }
    math::max(LUMENS_PER_WATT, brightest_sun / MOST_SUN)
}

fn light(json: &punctual::Light, unit: f32) -> Result<Light> {
    check_finite(&[json.intensity])?;
    let colour = Colour::from_linear(json.color.into());
    let intensity = json.intensity / unit;
    let range = json.range.unwrap_or(f32::INFINITY);
    Ok(match known(&json.type_, "type")? {
        punctual::Type::Directional => {
            Light::Directional(DirectionalLight { colour, intensity, ..Default::default() })
        }
        punctual::Type::Point => Light::Point(PointLight { colour, intensity, range }),
        punctual::Type::Spot => {
            let mut spot = SpotLight { colour, intensity, range, ..Default::default() };
            if let Some(cone) = &json.spot {
                spot.inner_angle = cone.inner_cone_angle;
                spot.outer_angle = cone.outer_cone_angle;
            }
            Light::Spot(spot)
        }
    })
}
