//! Where a grid's tiles lie in the world.

use tickwright_core::math::glam::Vec3Swizzles;
use tickwright_core::math::{DVec2, DVec3};
use tickwright_core::{Error, ErrorKind, Result, State};

/// The axes of the world that a grid's columns and rows count along.
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[state(name = "navigation::Plane")]
pub enum Plane {
    /// For a game in 2D.
    Xy,
    /// The floor of a game in 3D.
    #[default]
    Xz,
}

impl Plane {
    /// The part of a vector that is in the plane.
    #[inline]
    pub fn flatten(self, vector: DVec3) -> DVec2 {
        match self {
            Self::Xy => vector.xy(),
            Self::Xz => vector.xz(),
        }
    }

    /// The rest of it.
    #[inline]
    pub fn height(self, vector: DVec3) -> f64 {
        match self {
            Self::Xy => vector.z,
            Self::Xz => vector.y,
        }
    }

    /// The vector that has these two parts.
    #[inline]
    pub fn raise(self, flat: DVec2, height: f64) -> DVec3 {
        match self {
            Self::Xy => flat.extend(height),
            Self::Xz => DVec3::new(flat.x, height, flat.y),
        }
    }
}

/// A resource that says where the tiles are, and how they are stepped between.
#[derive(State, Clone, Copy, Debug, PartialEq)]
#[state(name = "navigation::GridLayout")]
pub struct GridLayout {
    /// The lowest corner of the first tile.
    pub origin: DVec3,
    /// The width of a tile. The default is 1.
    pub tile_size: f64,
    /// The plane that they lie in.
    pub plane: Plane,
    /// Whether a path may step diagonally, as it does by default. It never cuts a wall's corner.
    pub diagonals: bool,
}

impl Default for GridLayout {
    fn default() -> Self {
        Self { origin: DVec3::ZERO, tile_size: 1.0, plane: Plane::default(), diagonals: true }
    }
}

impl GridLayout {
    /// Tiles of 1 by 1 in the plane of a 2D game, from the origin to the right and up.
    pub const XY: Self =
        Self { origin: DVec3::ZERO, tile_size: 1.0, plane: Plane::Xy, diagonals: true };

    /// It is an error if no tile could be found with it.
    pub fn check(&self) -> Result {
        if self.origin.is_finite() && self.tile_size.is_normal() && self.tile_size > 0.0 {
            return Ok(());
        }
        let Self { origin, tile_size, .. } = self;
        let message = format_args!(
            "a `GridLayout` needs a finite origin and a tile size above zero, not {origin} and {tile_size}"
        );
        Err(Error::new(ErrorKind::Argument, message))
    }

    /// A place in the world, counted in tiles from the origin.
    #[inline]
    pub fn in_tiles(&self, place: DVec3) -> DVec2 {
        self.plane.flatten(place - self.origin) / self.tile_size
    }

    /// The other way, at the height of the origin.
    #[inline]
    pub fn in_world(&self, in_tiles: DVec2) -> DVec3 {
        self.origin + self.plane.raise(in_tiles * self.tile_size, 0.0)
    }
}
