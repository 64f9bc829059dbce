//! The points and triangles of hulls and meshes.

use std::fmt;
use std::sync::Arc;

use tickwright_core::__derive::{Decoder, NodeId, SchemaBuilder};
use tickwright_core::math::Vec3;
use tickwright_core::{Field, Result, State};
use twox_hash::XxHash3_128;

use crate::limits::{self, Checked};
use crate::shape_cache::ShapeCache;

/// How many built shapes one geometry remembers. There is one for each scale that it is used at.
const MOST_BUILT: usize = 32;

/// Points, and triangles between them. It is state, so a save or a join brings it along, and it
/// never changes, so its clones and history share one copy.
#[derive(Clone)]
pub struct Vertices(Arc<Shared>);

struct Shared {
    data: Data,
    /// Stands for the data in comparisons.
    digest: u128,
    shapes: ShapeCache<MOST_BUILT>,
}

#[derive(State, Clone, Default)]
#[state(name = "physics::Geometry")]
struct Data {
    points: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
}

impl Vertices {
    pub(crate) fn new(points: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Self {
        let data = Data { points, triangles };
        let digest = XxHash3_128::oneshot(&data.to_bytes());
        Self(Arc::new(Shared { data, digest, shapes: ShapeCache::new() }))
    }

    /// Its points.
    pub fn points(&self) -> &[Vec3] {
        &self.0.data.points
    }

    /// Its triangles, as indices into the points. A hull needs none.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.0.data.triangles
    }

    /// Its points, stretched.
    pub(crate) fn scaled_points(&self, scale: Vec3) -> Checked<Vec<Vec3>> {
        let points: Vec<Vec3> = self.points().iter().map(|point| *point * scale).collect();
        let mut reach = Vec3::ZERO;
        for point in &points {
            limits::vector("geometry", *point)?;
            reach = reach.max((*point - points[0]).abs());
        }
        limits::size("geometry's extent", reach.max_element())?;
        Ok(points)
    }

    /// Equal only for equal points and triangles.
    pub(crate) fn digest(&self) -> u128 {
        self.0.digest
    }

    /// The shapes that have been made of it.
    pub(crate) fn shapes(&self) -> &ShapeCache<MOST_BUILT> {
        &self.0.shapes
    }
}

impl Field for Vertices {
    fn describe(schema: &mut SchemaBuilder) -> NodeId {
        Data::describe(schema)
    }

    fn encode(&self, out: &mut Vec<u8>) {
        self.0.data.encode(out);
    }

    fn decode(input: &mut Decoder<'_>) -> Result<Self> {
        let Data { points, triangles } = Data::decode(input)?;
        Ok(Self::new(points, triangles))
    }

    fn same(&self, other: &Self) -> bool {
        self == other
    }
}

impl PartialEq for Vertices {
    fn eq(&self, other: &Self) -> bool {
        self.0.digest == other.0.digest
    }
}

impl fmt::Debug for Vertices {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Vertices({} points, {} triangles)", self.points().len(), self.triangles().len())
    }
}
