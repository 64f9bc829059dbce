//! Solids as triangles, each anticlockwise from outside.

use std::f32::consts::{PI, TAU};

use tickwright::math::{self, Vec3};

pub type Triangles = Vec<[Vec3; 3]>;

/// Two triangles, or as many of them as have any area.
fn quad([a, b, c, d]: [Vec3; 4]) -> impl Iterator<Item = [Vec3; 3]> {
    [[a, b, c], [a, c, d]].into_iter().filter(|[a, b, c]| (b - a).cross(c - a).length() > 1e-6)
}

pub fn cuboid(centre: Vec3, size: Vec3) -> Triangles {
    let axes =
        [[Vec3::X, Vec3::Y, Vec3::Z], [Vec3::Y, Vec3::Z, Vec3::X], [Vec3::Z, Vec3::X, Vec3::Y]];
    let faces = axes.into_iter().flat_map(|[out, u, v]| [[out, u, v], [-out, v, u]]);
    let corners = faces.map(|[out, u, v]| [out - u - v, out + u - v, out + u + v, out - u + v]);
    corners.flat_map(|corners| quad(corners.map(|corner| centre + corner * size / 2.0))).collect()
}

/// A cube of one metre that stands on the origin, with its top cut back to this share of its length.
pub fn plateau(top: f32) -> Triangles {
    let narrowed =
        |corner: Vec3| if corner.y > 0.5 { corner.with_x(corner.x * top) } else { corner };
    cuboid(Vec3::Y / 2.0, Vec3::ONE).into_iter().map(|triangle| triangle.map(narrowed)).collect()
}

/// An outline of radii and heights, from the bottom up, turned about Y.
pub fn turned(outline: &[(f32, f32)], sides: u16) -> Triangles {
    let point = |(radius, height): (f32, f32), side: u16| {
        let angle = TAU * f32::from(side % sides) / f32::from(sides);
        Vec3::new(radius * math::sin(angle), height, radius * math::cos(angle))
    };
    let bands = outline.array_windows().flat_map(|band| (0..sides).map(move |side| (*band, side)));
    bands
        .flat_map(|([low, high], side)| {
            quad([point(low, side), point(low, side + 1), point(high, side + 1), point(high, side)])
        })
        .collect()
}

/// As high as it is wide, it is a ball.
pub fn capsule(radius: f32, height: f32) -> Triangles {
    const RINGS: u16 = 4;
    let ring = |nth: u16, centre: f32| {
        let angle = PI * f32::from(nth) / f32::from(2 * RINGS);
        (radius * math::sin(angle), centre - radius * math::cos(angle))
    };
    let reach = height / 2.0 - radius;
    let outline = (0..=RINGS)
        .map(|nth| ring(nth, -reach))
        .chain((RINGS..=2 * RINGS).map(|nth| ring(nth, reach)));
    turned(&outline.collect::<Vec<_>>(), 16)
}

/// The twelve edges of a cube, as beams.
pub fn frame(size: f32, thickness: f32) -> Triangles {
    let offset = (size - thickness) / 2.0;
    let axes =
        [[Vec3::X, Vec3::Y, Vec3::Z], [Vec3::Y, Vec3::Z, Vec3::X], [Vec3::Z, Vec3::X, Vec3::Y]];
    let beams = axes
        .into_iter()
        .flat_map(|[along, u, v]| [u + v, u - v, v - u, -u - v].map(|corner| (along, corner)));
    beams
        .flat_map(|(along, corner)| cuboid(corner * offset, along * (size - thickness) + thickness))
        .collect()
}
