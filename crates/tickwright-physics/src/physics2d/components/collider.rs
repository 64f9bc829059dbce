//! Shapes that collide, and what they are made of.

use tickwright_core::math::Vec2;
use tickwright_core::{Field, State};

use super::Shape;
use crate::limits::{self, Checked};

/// Gives an entity with a `Transform` a shape, which the transform's scale stretches.
///
/// It is part of the entity's body, or else of that of its nearest ancestor that has one. With
/// neither it is fixed.
#[derive(State, Clone, Debug, PartialEq)]
#[state(name = "physics2d::Collider")]
#[non_exhaustive]
pub struct Collider {
    /// Its shape.
    pub shape: Shape,
    /// Where the shape's origin is, in the entity's own frame.
    pub offset: Vec2,
    /// Whether it stops only what comes down on it. Down is its own -Y.
    pub one_way: bool,
    /// 0 is ice, and the default is 0.5. A contact has the mean of its two sides'.
    pub friction: f32,
    /// How much speed a bounce keeps, from the default of 0 to 1. A contact has the greater of its two sides'.
    pub restitution: f32,
    /// In kilograms a square unit. The default is 1.
    pub density: f32,
    /// The groups that it is in, a bit each. The default is the first.
    pub groups: u32,
    /// The groups that it meets, by default all. Two colliders meet if each is in a group that the other meets.
    pub meets: u32,
}

/// A square of one unit.
impl Default for Collider {
    fn default() -> Self {
        Self::new(Shape::default())
    }
}

impl Collider {
    /// One of any shape.
    pub const fn new(shape: Shape) -> Self {
        Self {
            shape,
            offset: Vec2::ZERO,
            one_way: false,
            friction: 0.5,
            restitution: 0.0,
            density: 1.0,
            groups: 1,
            meets: u32::MAX,
        }
    }

    /// A disc.
    pub const fn circle(radius: f32) -> Self {
        Self::new(Shape::Circle { radius })
    }

    /// A box of this width and height.
    pub const fn rectangle(size: Vec2) -> Self {
        Self::new(Shape::Rectangle { size })
    }

    /// An upright capsule of this height from tip to tip.
    pub const fn capsule(radius: f32, height: f32) -> Self {
        Self::new(Shape::Capsule { radius, height })
    }

    /// What is inside these corners. It can be concave.
    pub fn polygon(corners: Vec<Vec2>) -> Self {
        Self::new(Shape::Polygon(corners.into()))
    }

    /// Lines from each point to the next.
    pub fn polyline(points: Vec<Vec2>) -> Self {
        Self::new(Shape::Polyline(points.into()))
    }

    /// Has it stop only what comes down on it.
    #[must_use]
    pub fn one_way(self) -> Self {
        Self { one_way: true, ..self }
    }

    /// Sets the groups that it is in.
    #[must_use]
    pub fn groups(self, groups: u32) -> Self {
        Self { groups, ..self }
    }

    /// Moves the shape away from the entity's origin.
    #[must_use]
    pub fn offset(self, offset: Vec2) -> Self {
        Self { offset, ..self }
    }

    /// Sets its density.
    #[must_use]
    pub fn density(self, density: f32) -> Self {
        Self { density, ..self }
    }

    /// Sets its friction.
    #[must_use]
    pub fn friction(self, friction: f32) -> Self {
        Self { friction, ..self }
    }

    /// Sets the groups that it meets.
    #[must_use]
    pub fn meets(self, meets: u32) -> Self {
        Self { meets, ..self }
    }

    /// Sets how well it bounces.
    #[must_use]
    pub fn restitution(self, restitution: f32) -> Self {
        Self { restitution, ..self }
    }

    pub(crate) fn is_one_way(&self) -> bool {
        self.one_way
    }

    /// Adds bytes that tell it from any other collider, and are few however many points it has.
    pub(crate) fn summarise(&self, out: &mut Vec<u8>) {
        let (Shape::Polygon(points) | Shape::Polyline(points)) = &self.shape else {
            return self.encode(out);
        };
        Self { shape: Shape::default(), ..*self }.encode(out);
        matches!(self.shape, Shape::Polygon(_)).encode(out);
        out.extend(points.digest().to_le_bytes());
    }

    pub(crate) fn check(&self) -> Checked {
        limits::amount("friction", self.friction)?;
        limits::amount("restitution", self.restitution)?;
        limits::amount("density", self.density)
    }
}
