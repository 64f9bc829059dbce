//! The height of the ground in a polygon, which is that of the colliders' own faces.

use tickwright_core::math::{DVec2, DVec3};

use crate::mesh::level::{Triangle, box_around};
use crate::mesh::tiling::{Rect, from_above};

/// The plane of a face that can be stood on.
#[derive(Clone, Copy, PartialEq)]
pub struct Plane {
    origin: DVec3,
    /// How much it rises in a cell, along x and along z.
    pub gradient: DVec2,
    /// A face may cover only part of a cell, and in the rest it goes no lower or higher than these.
    lowest: f64,
    highest: f64,
}

impl Plane {
    pub fn level(height: f64) -> Self {
        Self { origin: DVec3::Y * height, gradient: DVec2::ZERO, lowest: height, highest: height }
    }

    /// There is none if the triangle is too steep. Either side of it may be up.
    pub fn of(triangle: &Triangle, max_gradient: f64) -> Option<Self> {
        let [a, b, c] = *triangle;
        let normal = (b - a).cross(c - a);
        let gradient = -from_above(normal) / normal.y;
        if normal.y == 0.0 || gradient.length() > max_gradient {
            return None;
        }
        let [min, max] = box_around(triangle);
        if min.y == max.y {
            return Some(Self::level(max.y));
        }
        Some(Self { origin: a, gradient, lowest: min.y, highest: max.y })
    }

    /// The same, but level where it would go below a height: a ramp that comes out of a floor.
    pub fn at_least(self, height: f64) -> Self {
        if height <= self.lowest || height > self.highest {
            return self;
        }
        Self { lowest: height, ..self }
    }

    fn height(&self, point: DVec2) -> f64 {
        let height = self.origin.y + self.gradient.dot(point - from_above(self.origin));
        height.clamp(self.lowest, self.highest)
    }
}

pub enum Ground {
    One(Plane),
    /// Stairs or uneven land. Each cell of a rectangle around the polygon has one of the planes.
    Several {
        planes: Vec<Plane>,
        cells: Rect,
        plane_by_cell: Vec<u16>,
    },
}

impl Ground {
    /// From the plane of each of the cells, row by row.
    pub fn new(cells: Rect, planes_of_cells: impl Iterator<Item = Plane>) -> Self {
        let mut planes = Vec::new();
        let mut plane_by_cell = Vec::with_capacity(cells.cell_count());
        // A plane that was met before is nearly always in this row or the last.
        let recent = 2 * cells.size().x as usize;
        for plane in planes_of_cells {
            let age = planes.iter().rev().take(recent).position(|known| *known == plane);
            if age.is_none() {
                planes.push(plane);
            }
            plane_by_cell.push((planes.len() - 1 - age.unwrap_or(0)) as u16);
        }
        match planes[..] {
            [only] => Self::One(only),
            _ => Self::Several { planes, cells, plane_by_cell },
        }
    }

    pub fn height(&self, point: DVec2) -> f64 {
        match self {
            Self::One(plane) => plane.height(point),
            Self::Several { planes, cells, plane_by_cell } => {
                let cell = point.floor().as_ivec2().clamp(cells.min, cells.max - 1);
                planes[usize::from(plane_by_cell[cells.index_of(cell.x, cell.y)])].height(point)
            }
        }
    }
}
