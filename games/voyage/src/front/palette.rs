//! The colours of bodies, in linear light.

use tickwright::math::glam::Vec3Swizzles;
use tickwright::prelude::*;
use tickwright::space::{Address, Body, Surface};

/// That of the ground at a point of the frame that turns with it.
pub fn ground(body: &Body, point: DVec3, normal: DVec3) -> Vec3 {
    let (up, height) = (point.normalize(), point.length() - body.radius());
    let (share, steepness) = (height / math::max(body.facts().relief, 1.0), 1.0 - normal.dot(up));
    let blend = |from: Vec3, to: Vec3, value: f64, start: f64, end: f64| {
        from.lerp(to, ((value - start) / (end - start)).clamp(0.0, 1.0) as f32)
    };
    match body.facts().surface {
        Surface::Ocean => {
            let [sea, sand, forest, steppe, rock, snow] = [
                [0.005, 0.035, 0.12],
                [0.45, 0.38, 0.24],
                [0.07, 0.18, 0.03],
                [0.34, 0.26, 0.1],
                [0.2, 0.17, 0.15],
                [0.85, 0.87, 0.9],
            ]
            .map(Vec3::from);
            let dryness = 0.5 * mottle(point / 9e5)
                + 0.15 * mottle(point / 7e3)
                + 0.1 * mottle(point / 45.0)
                + share;
            let land = blend(blend(sand, forest, height, 1.0, 12.0), steppe, dryness, 0.1, 0.7);
            let own = if height < 0.01 { sea } else { blend(land, rock, steepness, 0.04, 0.15) };
            blend(
                own,
                snow,
                share + math::pow(up.z.abs(), 12.0) + 0.03 * mottle(point / 3e5),
                0.44,
                0.5,
            )
        }
        Surface::Gas => {
            tint(body) * (0.85 + 0.2 * math::sin(22.0 * up.z + 0.6 * mottle(up * 6.0)) as f32)
        }
        _ => {
            let speckle = 1.0 + 0.07 * mottle(point / 2.3) + 0.05 * mottle(point / 61.0);
            blend(tint(body) * 0.55, tint(body), share, -0.1, 0.02) * speckle as f32
        }
    }
}

/// That of the whole of it.
pub fn tint(body: &Body) -> Vec3 {
    let known = (body.address().system() == Address::SUN).then(|| body.name());
    Vec3::from(match (known, body.facts().surface) {
        (Some("Mars"), _) => [0.45, 0.2, 0.09],
        (Some("Venus" | "Saturn"), _) => [0.62, 0.52, 0.33],
        (Some("Jupiter"), _) => [0.6, 0.45, 0.33],
        (Some("Uranus" | "Neptune"), _) => [0.25, 0.45, 0.7],
        (Some(_), Surface::Rock) => [0.36, 0.35, 0.33],
        (_, Surface::Ocean) => [0.2, 0.4, 0.8],
        // The heavier a star is, the bluer.
        (_, Surface::Plasma) => {
            let heat =
                (math::log10(body.gravitational_parameter() / 1.3e20) as f32).clamp(-1.0, 0.6);
            [
                1.0 - 0.4 * math::max(heat, 0.0),
                0.93 + 0.4 * math::min(heat, 0.0),
                math::min(0.82 + 0.6 * heat, 1.0),
            ]
        }
        _ => [0.38, 0.3, 0.24]
            .map(|own| own * (1.0 + 0.25 * math::sin(body.radius() * f64::from(own)) as f32)),
    })
}

/// Blotches about 3 across, from -1 to 1.
fn mottle(point: DVec3) -> f64 {
    let wave =
        |along: DVec3| math::sin(point.dot(along) + 1.7 * math::sin(point.dot(along.zxy() * 0.71)));
    (wave(DVec3::new(1.0, 0.3, -0.5))
        + wave(DVec3::new(-0.4, 1.1, 0.2))
        + wave(DVec3::new(0.3, -0.6, 0.9)))
        / 3.0
}
