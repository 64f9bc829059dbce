//! What a new node can hold.

use std::sync::Arc;

use crate::{
    AreaLight, Camera, Cuboid, Cylinder, DirectionalLight, Form, Ground, HemisphericLight, Light,
    Mesh, Orthographic, Perspective, PointLight, Sphere, SpotLight,
};

/// What [`Scene::add`](crate::Scene::add) takes: a light, a primitive, a camera, an `Arc<Mesh>`,
/// or `()` for a node that only holds others.
pub struct Content(pub(super) Kind);

pub enum Kind {
    Empty,
    Primitive(Form),
    Mesh(Arc<Mesh>),
    Light(Light),
    Camera(Camera),
}

impl From<()> for Content {
    fn from((): ()) -> Self {
        Self(Kind::Empty)
    }
}

macro_rules! contents {
    ($($ty:ty => $kind:ident($($variant:path)?),)*) => {$(
        impl From<$ty> for Content {
            fn from(value: $ty) -> Self {
                $(let value = $variant(value);)?
                Self(Kind::$kind(value))
            }
        }
    )*};
}

contents! {
    Arc<Mesh> => Mesh(),
    Sphere => Primitive(Form::Sphere),
    Cuboid => Primitive(Form::Cuboid),
    Ground => Primitive(Form::Ground),
    Cylinder => Primitive(Form::Cylinder),
    HemisphericLight => Light(Light::Hemispheric),
    DirectionalLight => Light(Light::Directional),
    PointLight => Light(Light::Point),
    SpotLight => Light(Light::Spot),
    AreaLight => Light(Light::Area),
    Perspective => Camera(Camera::Perspective),
    Orthographic => Camera(Camera::Orthographic),
}
