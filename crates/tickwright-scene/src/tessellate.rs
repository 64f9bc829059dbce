//! The triangles of the primitives.

use std::f32::consts::{PI, TAU};

use tickwright_core::Result;
use tickwright_core::math::{self, Vec2, Vec3};

use crate::error::error;
use crate::{Cuboid, Cylinder, Geometry, Ground, Sphere};

const MAX_DIVISIONS: u32 = 1024;

impl Sphere {
    pub(crate) fn geometry(&self) -> Result<Geometry> {
        check_length("a sphere's diameter", self.diameter)?;
        check_divisions("a sphere's segments", self.segments, 3)?;
        let mut geometry = Geometry::default();
        add_sheet(&mut geometry, self.segments, self.segments.div_ceil(2), |uv| {
            // The sine of the nearest `f32` to π is not 0, which would leave a hole at the pole.
            let radius = math::sin(PI * math::min(uv.y, 1.0 - uv.y));
            let normal = around(uv.x) * radius + Vec3::Y * math::cos(PI * uv.y);
            (normal * self.diameter / 2.0, normal)
        });
        Ok(geometry)
    }
}

impl Cuboid {
    pub(crate) fn geometry(&self) -> Result<Geometry> {
        for length in self.size.to_array() {
            check_length("a box's size", length)?;
        }
        let mut geometry = Geometry::default();
        for normal in [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z] {
            let down = if normal.y == 0.0 { Vec3::NEG_Y } else { Vec3::Z };
            let right = normal.cross(down);
            add_sheet(&mut geometry, 1, 1, |uv| {
                ((normal * 0.5 + right * (uv.x - 0.5) + down * (uv.y - 0.5)) * self.size, normal)
            });
        }
        Ok(geometry)
    }
}

impl Ground {
    pub(crate) fn geometry(&self) -> Result<Geometry> {
        check_length("a ground's width", self.width)?;
        check_length("a ground's depth", self.depth)?;
        check_divisions("a ground's subdivisions", self.subdivisions, 1)?;
        let mut geometry = Geometry::default();
        add_sheet(&mut geometry, self.subdivisions, self.subdivisions, |uv| {
            (Vec3::new((uv.x - 0.5) * self.width, 0.0, (uv.y - 0.5) * self.depth), Vec3::Y)
        });
        Ok(geometry)
    }
}

impl Cylinder {
    pub(crate) fn geometry(&self) -> Result<Geometry> {
        let (top, bottom) = (self.top_diameter / 2.0, self.bottom_diameter / 2.0);
        check_length("a cylinder's height", self.height)?;
        check_length("a cylinder's greater diameter", top + bottom)?;
        if top < 0.0 || bottom < 0.0 {
            return Err(error!(Argument, "a cylinder's diameters cannot be negative"));
        }
        check_divisions("a cylinder's segments", self.segments, 3)?;
        let up = Vec3::Y * self.height / 2.0;
        let mut geometry = Geometry::default();
        add_sheet(&mut geometry, self.segments, 1, |uv| {
            let out = around(uv.x);
            let position = if uv.y == 0.0 { out * top + up } else { out * bottom - up };
            (position, (out * self.height + Vec3::Y * (bottom - top)).normalize_or(out))
        });
        add_sheet(&mut geometry, self.segments, 1, |uv| (around(uv.x) * top * uv.y + up, Vec3::Y));
        add_sheet(&mut geometry, self.segments, 1, |uv| {
            (around(uv.x) * bottom * (1.0 - uv.y) - up, Vec3::NEG_Y)
        });
        Ok(geometry)
    }
}

/// The direction that is a share of a turn about Y. A whole turn is exactly none, to close the seam.
fn around(turns: f32) -> Vec3 {
    let angle = TAU * turns.fract();
    Vec3::new(math::sin(angle), 0.0, math::cos(angle))
}

/// Adds a grid, with the position and normal that `vertex` gives for each texture coordinate.
/// Seen from its front, U goes right and V down.
fn add_sheet(
    geometry: &mut Geometry,
    columns: u32,
    rows: u32,
    vertex: impl Fn(Vec2) -> (Vec3, Vec3),
) {
    let first = geometry.positions.len() as u32;
    for row in 0..=rows {
        for column in 0..=columns {
            let uv = Vec2::new(column as f32 / columns as f32, row as f32 / rows as f32);
            let (position, normal) = vertex(uv);
            geometry.positions.push(position);
            geometry.normals.push(normal);
            geometry.uvs[0].push(uv);
        }
    }
    for row in 0..rows {
        for column in 0..columns {
            let above = first + row * (columns + 1) + column;
            let below = above + columns + 1;
            for triangle in [[above, below, below + 1], [above, below + 1, above + 1]] {
                // At a pole an edge of the cell is a point.
                let [a, b, c] = triangle.map(|index| geometry.positions[index as usize]);
                if a != b && b != c && c != a {
                    geometry.indices.extend(triangle);
                }
            }
        }
    }
}

fn check_length(what: &str, length: f32) -> Result {
    match length.is_finite() && length > 0.0 {
        true => Ok(()),
        false => Err(error!(Argument, "{what} must be finite and above zero")),
    }
}

fn check_divisions(what: &str, count: u32, least: u32) -> Result {
    match (least..=MAX_DIVISIONS).contains(&count) {
        true => Ok(()),
        false => Err(error!(Argument, "{what} must be from {least} to {MAX_DIVISIONS}")),
    }
}
