//! The shapes of colliders and hit boxes.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use tickwright_core::__derive::{Decoder, NodeId, SchemaBuilder};
use tickwright_core::math::Vec2;
use tickwright_core::{Field, Result, State};
use twox_hash::XxHash3_128;

use crate::shape_cache::ShapeCache;

/// How many built shapes some points remember. There is one for each scale that they are used at.
const MOST_BUILT: usize = 32;

/// A figure in the plane. All but polygons and polylines are centred on their origin.
#[derive(State, Clone, Debug, PartialEq)]
#[state(name = "physics2d::Shape")]
#[non_exhaustive]
pub enum Shape {
    /// A disc.
    Circle {
        /// From its centre to its edge.
        radius: f32,
    },
    /// A box.
    Rectangle {
        /// Its width and its height.
        size: Vec2,
    },
    /// An upright bar with round ends.
    Capsule {
        /// Half of its width.
        radius: f32,
        /// From tip to tip. It is never shorter than a circle of its radius.
        height: f32,
    },
    /// What is inside at most 1,024 corners, in either order. It can be concave, but its sides must
    /// not cross.
    Polygon(Points),
    /// Lines from each point to the next, solid from both sides. It suits what is fixed.
    Polyline(Points),
}

/// A square of one unit.
impl Default for Shape {
    fn default() -> Self {
        Self::Rectangle { size: Vec2::ONE }
    }
}

/// A list of points that never changes, so that its clones and history share one copy. It is made from a
/// `Vec<Vec2>`, and written in a level as one.
#[derive(Clone)]
pub struct Points(Arc<Shared>);

struct Shared {
    points: Vec<Vec2>,
    /// Stands for the points in comparisons.
    digest: u128,
    shapes: ShapeCache<MOST_BUILT>,
}

impl Points {
    pub(crate) fn digest(&self) -> u128 {
        self.0.digest
    }

    /// The shapes that have been made of them.
    pub(crate) fn shapes(&self) -> &ShapeCache<MOST_BUILT> {
        &self.0.shapes
    }
}

impl From<Vec<Vec2>> for Points {
    fn from(points: Vec<Vec2>) -> Self {
        let digest = XxHash3_128::oneshot(&points.to_bytes());
        Self(Arc::new(Shared { points, digest, shapes: ShapeCache::new() }))
    }
}

impl Deref for Points {
    type Target = [Vec2];

    fn deref(&self) -> &[Vec2] {
        &self.0.points
    }
}

impl Field for Points {
    fn describe(schema: &mut SchemaBuilder) -> NodeId {
        Vec::<Vec2>::describe(schema)
    }

    fn encode(&self, out: &mut Vec<u8>) {
        self.0.points.encode(out);
    }

    fn decode(input: &mut Decoder<'_>) -> Result<Self> {
        Vec::<Vec2>::decode(input).map(Self::from)
    }

    fn same(&self, other: &Self) -> bool {
        self == other
    }
}

impl PartialEq for Points {
    fn eq(&self, other: &Self) -> bool {
        self.0.digest == other.0.digest
    }
}

impl fmt::Debug for Points {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.points.fmt(f)
    }
}
