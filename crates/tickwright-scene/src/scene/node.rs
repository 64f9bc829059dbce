//! A node of a scene.

use std::sync::Arc;

use tickwright_core::math::Transform;
use tickwright_core::math::glam::DAffine3;
use tickwright_core::{Entity, Value};

use super::{Member, Skeleton};
use crate::{Camera, Colour, Light, Mesh, placement};

slotmap::new_key_type! {
    pub struct Key;
}

/// Names a node of one scene. Once the node is disposed of, it finds nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub(super) Key);

/// A place in a scene, and what is there.
// What drawing reads comes first, and then what following an entity does, so that each of those
// touches as few cache lines as can be.
#[derive(Debug)]
#[repr(C)]
pub struct Node {
    /// What it shows.
    pub mesh: Option<Arc<Mesh>>,
    /// Multiplies the colours of the mesh's materials, for this node alone.
    pub colour: Colour,
    pub(super) is_visible: bool,
    /// Whether it and all its ancestors are visible.
    pub(super) is_shown: bool,
    /// Whether `world` and `is_shown` have yet to be worked out.
    pub(super) is_stale: bool,
    /// Whether the scene made it for an entity, and so decides its parent and its end.
    pub(super) is_derived: bool,
    pub(super) world: DAffine3,
    pub(super) crowd: Option<Vec<Member>>,
    /// The light that it gives.
    pub light: Option<Light>,
    /// The entity whose own node this is.
    pub(super) entity: Option<Entity>,
    pub(super) local: Transform,
    pub(super) links: Links,
    /// Its name, which may be empty.
    pub name: Arc<str>,
    /// The weight of each of the mesh's morph targets.
    pub weights: Vec<f32>,
    /// What it sees.
    pub camera: Option<Camera>,
    pub(super) skeleton: Option<Arc<Skeleton>>,
    pub(super) extras: Option<Box<Value>>,
}

/// Children are a linked list, so that a node allocates nothing and leaves its parent at once.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct Links {
    pub parent: Option<NodeId>,
    pub first_child: Option<NodeId>,
    pub last_child: Option<NodeId>,
    pub previous: Option<NodeId>,
    pub next: Option<NodeId>,
}

impl Node {
    pub(super) fn new(local: Transform) -> Self {
        Self {
            name: Arc::default(),
            mesh: None,
            colour: Colour::WHITE,
            weights: Vec::new(),
            light: None,
            camera: None,
            skeleton: None,
            extras: None,
            local,
            world: DAffine3::IDENTITY,
            links: Links::default(),
            entity: None,
            is_visible: true,
            is_shown: true,
            is_stale: false,
            is_derived: false,
            crowd: None,
        }
    }

    /// Its parent.
    pub fn parent(&self) -> Option<NodeId> {
        self.links.parent
    }

    /// Where it is in its parent.
    pub fn transform(&self) -> Transform {
        self.local
    }

    /// From its own axes to the world's, exactly.
    #[inline]
    pub fn matrix(&self) -> &DAffine3 {
        &self.world
    }

    /// Its place and facing in the world, with a true rotation and a scale above zero however many
    /// of its ancestors are mirrored. Forward and up are kept, and left is exchanged for right.
    pub fn canonical(&self) -> Transform {
        placement::canonical(&self.world)
    }

    /// Whether it is mirrored an odd number of times, so that its triangles wind the other way.
    pub fn is_mirrored(&self) -> bool {
        placement::is_mirrored(&self.world)
    }

    /// Whether it is drawn and picked: neither it nor an ancestor is hidden, or in a pool.
    #[inline]
    pub fn is_shown(&self) -> bool {
        self.is_shown
    }

    pub(super) fn is_posed(&self) -> bool {
        self.skeleton.is_some() || self.weights.iter().any(|weight| *weight != 0.0)
    }

    /// The joints that bend its mesh.
    pub fn skeleton(&self) -> Option<&Arc<Skeleton>> {
        self.skeleton.as_ref()
    }

    /// The `extras` of the model's node that it was [imported](crate::Scene::import) from.
    pub fn extras(&self) -> Option<&Value> {
        self.extras.as_deref()
    }
}
