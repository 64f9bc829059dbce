//! Overlap tests that need no solver.

mod area;
mod index;

use tickwright_core::State;
use tickwright_core::math::Vec2;

pub use self::area::Area;
pub use self::index::HitBoxes;
use super::Shape;

/// Gives an entity with a `Transform` a shape that [`HitBoxes`] can find. It stops nothing, and the solver
/// never sees it, so thousands can move in every tick.
///
/// For several on one entity, put the others on its children. One whose shape is not valid is never found.
#[derive(State, Clone, Debug, PartialEq)]
#[state(name = "physics2d::HitBox")]
#[non_exhaustive]
pub struct HitBox {
    /// Its shape, which the transform's scale stretches.
    pub shape: Shape,
    /// Where the shape's origin is, in the entity's own frame.
    pub offset: Vec2,
    /// The groups that it is in, a bit each. The default is the first.
    pub groups: u32,
}

/// A square of one unit.
impl Default for HitBox {
    fn default() -> Self {
        Self::new(Shape::default())
    }
}

impl HitBox {
    /// One of any shape.
    pub const fn new(shape: Shape) -> Self {
        Self { shape, offset: Vec2::ZERO, groups: 1 }
    }

    /// A disc.
    pub const fn circle(radius: f32) -> Self {
        Self::new(Shape::Circle { radius })
    }

    /// A box of this width and height.
    pub const fn rectangle(size: Vec2) -> Self {
        Self::new(Shape::Rectangle { size })
    }

    /// Moves the shape away from the entity's origin.
    #[must_use]
    pub fn offset(self, offset: Vec2) -> Self {
        Self { offset, ..self }
    }

    /// Sets the groups that it is in.
    #[must_use]
    pub fn groups(self, groups: u32) -> Self {
        Self { groups, ..self }
    }
}
