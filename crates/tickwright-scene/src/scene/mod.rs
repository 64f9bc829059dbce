//! The tree of what there is to draw.

mod content;
mod copy;
mod crowd;
mod follow;
mod loading;
mod node;
mod particles;
mod pick;
mod pose;
mod primitives;
mod ray;
mod tree;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use tickwright_core::math::{DMat3, DVec3, Transform, Vec3};
use tickwright_core::{Entity, Error, Result};

pub use content::Content;
use content::Kind;
pub use copy::{Meshes, ModelCopy};
pub use crowd::Member;
use follow::Follower;
#[cfg(feature = "sprites")]
pub(crate) use follow::{Source, Stock, Supply};
pub use follow::{Supplied, Supplier};
pub use node::{Node, NodeId};
pub use particles::MOST_PARTICLES;
use particles::{Emitters, Live};
pub use pick::Pick;
pub use pose::{Animation, Skeleton};
use primitives::Primitives;
pub use ray::Ray;
use tree::Tree;

use crate::error::error;
use crate::{Air, Assets, Backdrop, Camera, Light, Model, placement};

/// A tree of meshes, lights and cameras. It is not state, and cannot change a result.
///
/// The game adds what belongs to the level, and [`follow`](Self::follow) adds the entities.
///
/// ```
/// # use tickwright_core::math::*;
/// # use tickwright_scene::*;
/// let mut scene = Scene::new(&Assets::embedded(&[]));
/// scene.add(HemisphericLight::default(), Transform::IDENTITY)?;
/// let lawn = scene.add(Ground { width: 20.0, ..Ground::default() }, Transform::IDENTITY)?;
/// let camera = scene.add(Perspective::default(), Transform::at(DVec3::new(0.0, 4.0, 3.0)))?;
/// scene.look_at(camera, DVec3::ZERO)?;
/// assert_eq!(scene.pick(scene.forward_ray(camera)?).map(|pick| pick.node), Some(lawn));
/// # Ok::<(), tickwright_core::Error>(())
/// ```
pub struct Scene {
    tree: Tree,
    primitives: Primitives,
    active_camera: Option<NodeId>,
    /// How far in front of that sounds are heard from.
    ears_ahead: f64,
    backdrop: Option<Backdrop>,
    air: Option<Air>,
    assets: Assets,
    /// What [`read`](Self::read) has read. Its futures add to this, and do not borrow the scene.
    models: Arc<Mutex<BTreeMap<String, Arc<Model>>>>,
    follower: Follower,
    #[cfg(feature = "sprites")]
    pub(crate) sprites: crate::sprites::Sprites,
    particles: Live,
    emitters: Emitters,
}

impl Scene {
    /// An empty scene, whose files come from these assets.
    pub fn new(assets: &Assets) -> Self {
        Self {
            tree: Tree::default(),
            primitives: Primitives::default(),
            active_camera: None,
            ears_ahead: 0.0,
            backdrop: None,
            air: None,
            assets: assets.clone(),
            models: Arc::default(),
            follower: Follower::new(Supplier::from(assets)),
            #[cfg(feature = "sprites")]
            sprites: crate::sprites::Sprites::new(assets),
            particles: Live::default(),
            emitters: Emitters::default(),
        }
    }

    /// Adds a node with no parent. A primitive of no size is an error.
    pub fn add(&mut self, content: impl Into<Content>, transform: Transform) -> Result<NodeId> {
        let mut node = Node::new(transform);
        match content.into().0 {
            Kind::Empty => {}
            Kind::Primitive(form) => node.dress(self.primitives.mesh(&form)?),
            Kind::Mesh(mesh) => node.dress(Some(mesh)),
            Kind::Light(light) => node.details_mut().light = Some(light),
            Kind::Camera(camera) => node.details_mut().camera = Some(camera),
        }
        let id = self.tree.insert(node, None);
        self.tree.settle();
        Ok(id)
    }

    /// Removes a node and its descendants. An entity's node goes only with its entity.
    pub fn dispose(&mut self, id: NodeId) -> Result {
        self.check_own(id)?;
        self.tree.remove(id);
        Ok(())
    }

    /// A node.
    pub fn node(&self, id: NodeId) -> Result<&Node> {
        self.tree.get(id).ok_or_else(disposed)
    }

    /// A node, to change how it looks. Its [light](Self::set_light) and [camera](Self::set_camera) are
    /// set on the scene.
    pub fn node_mut(&mut self, id: NodeId) -> Result<&mut Node> {
        self.tree.get_mut(id).ok_or_else(disposed)
    }

    /// Gives a node another light, or none.
    pub fn set_light(&mut self, id: NodeId, light: impl Into<Option<Light>>) -> Result {
        self.node(id)?;
        self.tree.set_light(id, light.into());
        Ok(())
    }

    /// Gives a node another camera, or none.
    pub fn set_camera(&mut self, id: NodeId, camera: impl Into<Option<Camera>>) -> Result {
        self.node_mut(id)?.details_mut().camera = camera.into();
        Ok(())
    }

    /// Every node, [shown](Node::is_shown) or not, in no order.
    pub fn nodes(&self) -> impl ExactSizeIterator<Item = (NodeId, &Node)> {
        self.tree.iter()
    }

    /// Each light that is shown, with its node, found without visiting the others.
    pub fn lights(&self) -> impl Iterator<Item = (Light, &Node)> {
        self.tree.lit().filter(|node| node.is_shown).filter_map(|node| Some((node.light()?, node)))
    }

    /// A node's children, in the order in which it got them.
    pub fn children(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        self.tree.children(id)
    }

    /// The entity that a node belongs to: that of the nearest entity's node, from itself upwards.
    pub fn owner(&self, id: NodeId) -> Option<Entity> {
        self.tree.lineage(id).find_map(|node| self.tree[node].entity)
    }

    /// Moves a node within its parent, and its descendants with it.
    pub fn set_transform(&mut self, id: NodeId, transform: Transform) -> Result {
        self.node(id)?;
        self.tree.set_transform(id, transform);
        self.tree.settle();
        Ok(())
    }

    /// Turns a node to face a point in the world, with its top towards the world's +Y.
    pub fn look_at(&mut self, id: NodeId, target: DVec3) -> Result {
        let node = self.node(id)?;
        let mut axes = DMat3::from_cols(DVec3::X, DVec3::Y, node.matrix().translation - target);
        // A node that a locator placed has its transform in the world, whatever its parent.
        if let Some(parent) = node.parent().filter(|_| !node.is_located) {
            axes = self.tree[parent].matrix().matrix3.inverse() * axes;
        }
        self.tree.set_rotation(id, placement::facing(&axes).as_quat());
        self.tree.settle();
        Ok(())
    }

    /// Gives a node another parent, or none. It keeps its own transform, and so may move.
    pub fn set_parent(&mut self, id: NodeId, parent: impl Into<Option<NodeId>>) -> Result {
        self.check_own(id)?;
        let parent = parent.into();
        if let Some(parent) = parent {
            self.node(parent)?;
            // A leaf is nobody's ancestor, which spares a chain that grows downwards the walk.
            let is_leaf = self.tree.children(id).next().is_none();
            if parent == id || !is_leaf && self.tree.lineage(parent).any(|above| above == id) {
                return Err(error!(Hierarchy, "a node cannot descend from itself"));
            }
        }
        self.tree.set_parent(id, parent);
        self.tree.settle();
        Ok(())
    }

    /// Shows or hides a node, and with it its descendants.
    pub fn set_visible(&mut self, id: NodeId, is_visible: bool) -> Result {
        self.node(id)?;
        self.tree.set_visible(id, is_visible);
        self.tree.settle();
        Ok(())
    }

    /// The node whose camera the scene is seen through, while it exists.
    pub fn active_camera(&self) -> Option<NodeId> {
        self.active_camera.filter(|id| self.camera(*id).is_ok())
    }

    /// Chooses that node.
    pub fn set_active_camera(&mut self, id: NodeId) -> Result {
        self.camera(id)?;
        self.active_camera = Some(id);
        self.ears_ahead = 0.0;
        Ok(())
    }

    /// Where sounds are heard from: the active camera, unless they have been [moved](Self::set_ears_ahead).
    pub fn ears(&self) -> Option<Transform> {
        let mut ears = self.tree[self.active_camera()?].canonical();
        ears.translation += (ears.rotation * Vec3::NEG_Z).as_dvec3() * self.ears_ahead;
        Some(ears)
    }

    /// Has sounds be heard from so far in front of the active camera, for one that is far from what it shows. It
    /// lasts until a camera is made active.
    pub fn set_ears_ahead(&mut self, distance: f64) {
        self.ears_ahead = distance;
    }

    /// What is behind everything. Unless it is set, a tile map's background is.
    pub fn backdrop(&self) -> Backdrop {
        #[cfg(feature = "sprites")]
        if let (None, Some(colour)) = (self.backdrop, self.sprites.background()) {
            return colour.into();
        }
        self.backdrop.unwrap_or_default()
    }

    /// Sets that, to a sky or to one colour.
    pub fn set_backdrop(&mut self, backdrop: impl Into<Backdrop>) {
        self.backdrop = Some(backdrop.into());
    }

    /// Its air, if it has any.
    pub fn air(&self) -> Option<Air> {
        self.air
    }

    /// Gives it a planet's air, or none.
    pub fn set_air(&mut self, air: impl Into<Option<Air>>) -> Result {
        let air = air.into();
        let is_sound = |Air { centre, radius, scale_height, scattering }| {
            let is_finite = centre.is_finite() && scattering.extend(radius).is_finite();
            is_finite
                && scattering.min_element() >= 0.0
                && 0.0 < scale_height
                && scale_height < radius
        };
        if !air.is_none_or(is_sound) {
            let rule = "be finite, scatter no less than nothing, and have a scale height between 0 and its radius";
            return Err(error!(Argument, "air must {rule}, and this is {air:?}"));
        }
        self.air = air;
        Ok(())
    }

    fn camera(&self, id: NodeId) -> Result<Camera> {
        self.node(id)?.camera().ok_or_else(|| error!(Argument, "the node has no camera"))
    }

    fn check_own(&self, id: NodeId) -> Result {
        match self.node(id)?.is_derived {
            true => Err(error!(Argument, "the node follows an entity; change the entity instead")),
            false => Ok(()),
        }
    }
}

#[cold]
fn disposed() -> Error {
    error!(Missing, "the node has been disposed of")
}
