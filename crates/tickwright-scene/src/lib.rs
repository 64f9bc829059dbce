//! Tickwright's assets and scenes, with nothing drawn.
//!
//! [`Assets`] loads files and glTF [`Model`]s without blocking. A [`Scene`] is a tree of meshes,
//! lights and cameras, which derives a node from the world for each entity with a [`Visual`].
//! Neither needs a window or a GPU, so a server has the same geometry as its clients.
//! [`preparation`] turns a scene into the lists that a renderer draws.
//!
//! ```
//! use tickwright_core::math::{DVec3, Transform};
//! use tickwright_core::*;
//! use tickwright_scene::*;
//!
//! let rules = Rules::new().component::<Transform>().component::<Visual>();
//! let mut sim = Simulation::new("green", TickRate::hz(60), rules)?;
//! let ball = sim.spawn((Transform::at(DVec3::NEG_Z * 5.0), Visual::new(Sphere::default())))?;
//!
//! let mut scene = Scene::new(&Assets::embedded(&[]));
//! scene.follow(&sim);
//! let hit = scene.pick(Ray::new(DVec3::ZERO, DVec3::NEG_Z)).expect("the ball is ahead");
//! assert_eq!(hit.entity, Some(ball));
//! # Ok::<(), Error>(())
//! ```

mod air;
mod anchor;
mod assets;
mod backdrop;
mod bounds;
mod box_tree;
mod camera;
mod clip;
mod clip_player;
mod colour;
mod error;
mod geometry;
mod import;
mod light;
mod material;
mod mesh;
mod model;
mod particles;
mod placement;
pub mod preparation;
mod primitive;
mod scene;
mod shared_field;
#[cfg(feature = "sprites")]
mod sheet;
#[cfg(feature = "sprites")]
mod sprites;
mod stopwatch;
mod tessellate;
mod visual;

pub use air::Air;
pub use anchor::Anchor;
pub use assets::{Asset, AssetSource, Assets, LoadTask, PreloadComplete, PreloadProgress};
pub use backdrop::Backdrop;
pub use bounds::Bounds;
pub use camera::{Camera, Orthographic, Perspective};
pub use clip::Clip;
pub use clip_player::ClipPlayer;
pub use colour::Colour;
pub use geometry::{Geometry, JointSet, MorphTarget, Topology};
pub use light::{AreaLight, DirectionalLight, HemisphericLight, Light, PointLight, SpotLight};
pub use material::{Alpha, Image, Material, Sampler, Sampling, Texture, Wrap};
pub use mesh::{Mesh, MeshPart, Triangles};
pub use model::{Model, ModelNode, Skin};
pub use particles::{ParticleEffect, ParticleShape};
pub use primitive::{Cuboid, Cylinder, Ground, Sphere};
pub use scene::{
    Animation, Content, MOST_PARTICLES, Member, Meshes, ModelCopy, Node, NodeId, Pick, Ray, Scene,
    Skeleton, Supplied, Supplier,
};
#[cfg(feature = "sprites")]
pub use sheet::{Sheet, SheetAnimation};
#[cfg(feature = "sprites")]
pub use sprites::{Order, Sprite, SpriteName, TilePick};
pub use visual::{AssetPath, Form, Visual};
