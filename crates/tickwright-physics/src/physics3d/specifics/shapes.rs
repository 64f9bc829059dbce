//! Making Rapier's shapes, and refusing those that it cannot handle.

use tickwright_core::math::{self, Vec3};

use super::ovals::{self, Round};
use super::{hulls, real, regions, rp, vector};
use crate::limits::{self, Checked};
use crate::shape_cache::ShapeCache;
use crate::{Shape, Vertices};

/// Without these, what slides over a flat floor trips on the edges between its triangles.
const SURFACE: rp::TriMeshFlags = rp::TriMeshFlags::FIX_INTERNAL_EDGES_TWO_SIDED;

/// An oval has no geometry of its own to keep it.
static OVALS: ShapeCache<256> = ShapeCache::new();

/// The shape at a scale.
pub fn build(shape: &Shape, scale: Vec3) -> Checked<rp::SharedShape> {
    limits::vector("scale", scale)?;
    let stretch = scale.abs();
    match shape {
        Shape::Ball { radius } => ball(*radius, stretch),
        Shape::Cuboid { size } => {
            let [x, y, z] = (*size * stretch).to_array().map(|side| length("size", side));
            Ok(rp::SharedShape::cuboid(x? / 2.0, y? / 2.0, z? / 2.0))
        }
        Shape::Capsule { radius, height } => capsule(*radius, *height, stretch),
        Shape::Cylinder { radius, height } => cylinder(*radius, *height, stretch),
        Shape::Hull(geometry) => {
            geometry.shapes().get_or_build(scale, || hulls::build(&points(geometry, scale)?))
        }
        Shape::Mesh(geometry) => cached_mesh(geometry, scale, SURFACE),
    }
}

/// The same for a sensor, whose mesh has an inside.
pub fn build_region(shape: &Shape, scale: Vec3) -> Checked<rp::SharedShape> {
    let Shape::Mesh(geometry) = shape else { return build(shape, scale) };
    limits::vector("scale", scale)?;
    cached_mesh(geometry, scale, regions::FLAGS)
}

fn ball(radius: f32, stretch: Vec3) -> Checked<rp::SharedShape> {
    let widest = length("radius", radius * stretch.max_element())?;
    if ovals::are_uneven(stretch.min_element(), stretch.max_element()) {
        length("radius", radius * stretch.min_element())?;
        return oval(Round::Capsule { radius, half_straight: 0.0 }, stretch);
    }
    Ok(rp::SharedShape::ball(widest))
}

/// One that is only made taller or shorter keeps its round ends, for as long as it has room for them.
fn capsule(radius: f32, height: f32, stretch: Vec3) -> Checked<rp::SharedShape> {
    let across = math::max(stretch.x, stretch.z);
    let widest = length("radius", radius * across)?;
    length("height", height * stretch.y)?;
    let height = math::max(height, 2.0 * radius);
    let tallest = length("height", height * stretch.y)?;

    let half_straight = tallest / 2.0 - widest;
    let is_flattened =
        half_straight < 0.0 && ovals::are_uneven(height * stretch.y, 2.0 * radius * across);
    if is_flattened || ovals::are_uneven(stretch.x, stretch.z) {
        length("radius", radius * math::min(stretch.x, stretch.z))?;
        oval(Round::Capsule { radius, half_straight: height / 2.0 - radius }, stretch)
    } else if half_straight > 0.0 {
        Ok(rp::SharedShape::capsule_y(half_straight, widest))
    } else {
        Ok(rp::SharedShape::ball(widest))
    }
}

fn cylinder(radius: f32, height: f32, stretch: Vec3) -> Checked<rp::SharedShape> {
    let widest = length("radius", radius * math::max(stretch.x, stretch.z))?;
    let tallest = length("height", height * stretch.y)?;
    if ovals::are_uneven(stretch.x, stretch.z) {
        length("radius", radius * math::min(stretch.x, stretch.z))?;
        return oval(Round::Cylinder { radius, half_height: height / 2.0 }, stretch);
    }
    Ok(rp::SharedShape::cylinder(tallest / 2.0, widest))
}

fn oval(round: Round, stretch: Vec3) -> Checked<rp::SharedShape> {
    OVALS.get_or_build((round, stretch), || {
        let stretched = round.corners().into_iter().map(|corner| vector((corner * stretch).into()));
        hulls::build(&Vec::from_iter(stretched))
            .map_err(|_| "its scale makes it too thin to be solid".into())
    })
}

fn length(name: &str, metres: f32) -> Checked<rp::Real> {
    limits::size(name, metres)?;
    Ok(real(metres.into()))
}

fn points(geometry: &Vertices, scale: Vec3) -> Checked<Vec<rp::Vector>> {
    Ok(geometry.scaled_points(scale)?.into_iter().map(|point| vector(point.into())).collect())
}

fn cached_mesh(
    geometry: &Vertices,
    scale: Vec3,
    flags: rp::TriMeshFlags,
) -> Checked<rp::SharedShape> {
    geometry.shapes().get_or_build((scale, flags), || mesh(geometry, scale, flags))
}

fn mesh(geometry: &Vertices, scale: Vec3, flags: rp::TriMeshFlags) -> Checked<rp::SharedShape> {
    let points = points(geometry, scale)?;
    let corner = |index: u32| {
        let count = points.len();
        let point = points.get(index as usize).copied();
        point.ok_or_else(|| format!("its mesh has the index {index}, but only {count} points"))
    };
    // Modelling tools leave a few triangles with no area, which would have no normal.
    let mut triangles = Vec::new();
    for &[a, b, c] in geometry.triangles() {
        if (corner(b)? - corner(a)?).cross(corner(c)? - corner(a)?).length_squared() > 0.0 {
            triangles.push([a, b, c]);
        }
    }
    rp::SharedShape::trimesh_with_flags(points, triangles, flags)
        .map_err(|_| "its mesh needs a triangle that has an area".into())
}
