//! Shapes, and what they are made of.

use tickwright_core::math::Vec3;
use tickwright_core::{Field, State};

use crate::Vertices;
use crate::limits::{self, Checked};

/// A solid, in metres. All but hulls and meshes are centred on their origin.
#[derive(State, Clone, Debug, PartialEq)]
#[state(name = "physics::Shape")]
#[non_exhaustive]
pub enum Shape {
    /// A sphere.
    Ball {
        /// From its centre to its surface.
        radius: f32,
    },
    /// A box.
    Cuboid {
        /// From side to side, along each axis.
        size: Vec3,
    },
    /// A cylinder along Y with round ends.
    Capsule {
        /// Of the cylinder and of its ends.
        radius: f32,
        /// From tip to tip. It is never shorter than a ball of its radius.
        height: f32,
    },
    /// A cylinder along Y.
    Cylinder {
        /// From its axis to its side.
        radius: f32,
        /// From end to end.
        height: f32,
    },
    /// The smallest convex solid around some points.
    Hull(Vertices),
    /// Triangles, solid from both sides and with nothing inside. It suits what is fixed.
    Mesh(Vertices),
}

/// Gives an entity with a `Transform` a shape, which the transform's scale stretches.
///
/// It is part of the entity's body, or else of that of its nearest ancestor that has one. With
/// neither it is fixed.
#[derive(State, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Collider {
    /// Its shape.
    pub shape: Shape,
    /// Where the shape's origin is, in the entity's own frame.
    pub offset: Vec3,
    /// 0 is ice. A contact has the mean of its two colliders'. It starts at 0.5.
    pub friction: f32,
    /// How much speed a bounce keeps, from 0, which it starts at, to 1. A contact has the greater
    /// of its two colliders'.
    pub restitution: f32,
    /// In kilograms a cubic metre. It starts at 1,000, which is water's.
    pub density: f32,
    /// The groups that it is in, a bit each. It starts in the first.
    pub groups: u32,
    /// The groups that it meets, at first all. Two colliders meet if each is in a group that the
    /// other meets.
    pub meets: u32,
}

/// A cube of one metre.
impl Default for Collider {
    fn default() -> Self {
        Self::cuboid(Vec3::ONE)
    }
}

impl Collider {
    const fn new(shape: Shape) -> Self {
        Self {
            shape,
            offset: Vec3::ZERO,
            friction: 0.5,
            restitution: 0.0,
            density: 1000.0,
            groups: 1,
            meets: u32::MAX,
        }
    }

    /// A sphere.
    pub const fn ball(radius: f32) -> Self {
        Self::new(Shape::Ball { radius })
    }

    /// A box of this size from side to side.
    pub const fn cuboid(size: Vec3) -> Self {
        Self::new(Shape::Cuboid { size })
    }

    /// An upright capsule of this height from tip to tip.
    pub const fn capsule(radius: f32, height: f32) -> Self {
        Self::new(Shape::Capsule { radius, height })
    }

    /// An upright cylinder.
    pub const fn cylinder(radius: f32, height: f32) -> Self {
        Self::new(Shape::Cylinder { radius, height })
    }

    /// The smallest convex solid around the points. Clones of the collider share them.
    pub fn hull(points: Vec<Vec3>) -> Self {
        Self::new(Shape::Hull(Vertices::new(points, Vec::new())))
    }

    /// Triangles, each of three indices into the points. Clones of the collider share them.
    pub fn mesh(points: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Self {
        Self::new(Shape::Mesh(Vertices::new(points, triangles)))
    }

    /// Moves the shape away from the entity's origin.
    #[must_use]
    pub fn offset(self, offset: Vec3) -> Self {
        Self { offset, ..self }
    }

    /// Sets its friction.
    #[must_use]
    pub fn friction(self, friction: f32) -> Self {
        Self { friction, ..self }
    }

    /// Sets how well it bounces.
    #[must_use]
    pub fn restitution(self, restitution: f32) -> Self {
        Self { restitution, ..self }
    }

    /// Sets its density.
    #[must_use]
    pub fn density(self, density: f32) -> Self {
        Self { density, ..self }
    }

    /// Sets the groups that it is in.
    #[must_use]
    pub fn groups(self, groups: u32) -> Self {
        Self { groups, ..self }
    }

    /// Sets the groups that it meets.
    #[must_use]
    pub fn meets(self, meets: u32) -> Self {
        Self { meets, ..self }
    }

    /// Adds bytes that tell it from any other collider, and are few however large its mesh is.
    pub(crate) fn summarise(&self, out: &mut Vec<u8>) {
        let (Shape::Hull(geometry) | Shape::Mesh(geometry)) = &self.shape else {
            return self.encode(out);
        };
        Self { shape: Shape::Ball { radius: 0.0 }, ..*self }.encode(out);
        matches!(self.shape, Shape::Hull(_)).encode(out);
        out.extend(geometry.digest().to_le_bytes());
    }

    pub(crate) fn is_one_way(&self) -> bool {
        false
    }

    pub(crate) fn check(&self) -> Checked {
        limits::amount("friction", self.friction)?;
        limits::amount("restitution", self.restitution)?;
        limits::amount("density", self.density)
    }
}
