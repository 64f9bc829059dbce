//! The component that gives an entity a node.

use std::sync::Arc;

use tickwright_core::__derive::{Decoder, NodeId, SchemaBuilder};
use tickwright_core::{Field, Result, State};

use crate::primitive::{CuboidFields, CylinderFields, GroundFields, SphereFields};
use crate::{Colour, Cuboid, Cylinder, Ground, Sphere};

/// How an entity looks. A scene that [follows](crate::Scene::follow) the world gives it a node.
///
/// ```
/// # use tickwright_scene::*;
/// let fox = Visual::new("fox.glb");
/// let barrel = Visual::new("props.glb#barrel");
/// let ball = Visual::new(Sphere::default()).coloured(Colour::rgb(255, 136, 0));
/// ```
#[derive(State, Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Visual {
    /// What it is.
    pub form: Form,
    /// Multiplies the colours of its materials.
    pub colour: Colour,
}

/// What a [`Visual`] is.
#[derive(State, Clone, Debug, Default, PartialEq)]
#[state(name = "scene::Form")]
#[non_exhaustive]
pub enum Form {
    /// A node with no mesh, to which a light or a camera can be attached.
    #[default]
    Empty,
    /// A whole model, or one mesh as `file.glb#name`.
    Asset(AssetPath),
    /// A sphere.
    Sphere(#[state(with = SphereFields)] Sphere),
    /// A box.
    Cuboid(#[state(with = CuboidFields)] Cuboid),
    /// A flat rectangle.
    Ground(#[state(with = GroundFields)] Ground),
    /// A cylinder or a cone.
    Cylinder(#[state(with = CylinderFields)] Cylinder),
}

/// A path as state. Clones share the text, so history copies a page of them without allocating.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct AssetPath(Arc<String>);

impl Visual {
    /// An asset's path or a primitive, in its own colours.
    pub fn new(form: impl Into<Form>) -> Self {
        Self { form: form.into(), colour: Colour::WHITE }
    }

    /// Sets the colour.
    #[must_use]
    pub fn coloured(self, colour: Colour) -> Self {
        Self { colour, ..self }
    }
}

impl From<&str> for Form {
    fn from(path: &str) -> Self {
        path.to_owned().into()
    }
}

impl From<String> for Form {
    fn from(path: String) -> Self {
        Self::Asset(AssetPath::new(path))
    }
}

macro_rules! primitive_forms {
    ($($name:ident),*) => {$(
        impl From<$name> for Form {
            fn from(primitive: $name) -> Self {
                Self::$name(primitive)
            }
        }
    )*};
}
primitive_forms!(Sphere, Cuboid, Ground, Cylinder);

impl AssetPath {
    pub(crate) fn new(path: impl Into<String>) -> Self {
        Self(Arc::new(path.into()))
    }
}

impl std::ops::Deref for AssetPath {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

/// It is stored as its text. An `Adapter` would do that too, but would allocate to compare two.
impl Field for AssetPath {
    fn describe(schema: &mut SchemaBuilder) -> NodeId {
        String::describe(schema)
    }
    fn encode(&self, out: &mut Vec<u8>) {
        self.0.encode(out);
    }
    fn decode(input: &mut Decoder<'_>) -> Result<Self> {
        String::decode(input).map(|path| Self(Arc::new(path)))
    }
    fn same(&self, other: &Self) -> bool {
        self == other
    }
}
