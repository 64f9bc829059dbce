//! A node of a scene.

use std::sync::Arc;

use tickwright_core::math::glam::DAffine3;
use tickwright_core::math::{DVec3, Mat3, Transform};
use tickwright_core::{Entity, Value};

use super::particles::Emitter;
use super::{Member, Skeleton};
use crate::{Camera, Colour, Light, Mesh, placement};

slotmap::new_key_type! {
    pub struct Key;
}

/// Names a node of one scene. Once the node is disposed of, it finds nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub(super) Key);

/// A place in a scene, and what is there.
// A frame walks every node twice and waits for their memory, so what most lack is kept apart.
#[derive(Debug)]
pub struct Node {
    /// What it shows.
    pub mesh: Option<Arc<Mesh>>,
    /// Multiplies the colours of the mesh's materials, for this node alone.
    pub colour: Colour,
    pub(super) is_visible: bool,
    /// Whether it and all its ancestors are visible.
    pub(super) is_shown: bool,
    /// Whether its place in the world and `is_shown` have yet to be worked out.
    pub(super) is_stale: bool,
    /// Whether the scene made it for an entity, and so decides its parent and its end.
    pub(super) is_derived: bool,
    /// Whether a locator placed it, so that `local` is in the world whatever its parent.
    pub(super) is_located: bool,
    /// The entity whose own node this is.
    pub(super) entity: Option<Entity>,
    pub(super) local: Transform,
    pub(super) details: Option<Box<Details>>,
}

/// What a node has no need of while it is alone and only shows a mesh.
#[derive(Debug, Default)]
pub struct Details {
    pub links: Links,
    /// It is kept up only while the node has a parent.
    pub world: DAffine3,
    pub crowd: Option<Vec<Member>>,
    pub light: Option<Light>,
    pub camera: Option<Camera>,
    pub name: Option<Arc<str>>,
    pub weights: Vec<f32>,
    pub skeleton: Option<Arc<Skeleton>>,
    pub extras: Option<Box<Value>>,
    pub emitter: Option<Box<Emitter>>,
}

/// Children are a linked list, so that one leaves its parent at once.
#[derive(Clone, Copy, Debug, Default)]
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
            mesh: None,
            colour: Colour::WHITE,
            is_visible: true,
            is_shown: true,
            is_stale: false,
            is_derived: false,
            is_located: false,
            entity: None,
            local,
            details: None,
        }
    }

    pub(super) fn details_mut(&mut self) -> &mut Details {
        self.details.get_or_insert_default()
    }

    #[inline]
    pub(super) fn links(&self) -> Links {
        self.details.as_ref().map_or_else(Links::default, |own| own.links)
    }

    pub(super) fn links_mut(&mut self) -> &mut Links {
        &mut self.details_mut().links
    }

    /// Gives it a mesh, at rest.
    pub(super) fn dress(&mut self, mesh: Option<Arc<Mesh>>) {
        let targets = mesh.as_ref().map_or(0, |mesh| mesh.morph_target_count());
        self.set_weights(std::iter::repeat_n(0.0, targets));
        self.mesh = mesh;
    }

    /// The name that it has been given, or else that of its mesh. It may be empty.
    pub fn name(&self) -> &str {
        let own = self.details.as_ref().and_then(|own| own.name.as_ref());
        own.or(self.mesh.as_ref().map(|mesh| mesh.name())).map_or("", |name| name)
    }

    /// Gives it a name.
    pub fn set_name(&mut self, name: impl Into<Arc<str>>) {
        self.details_mut().name = Some(name.into());
    }

    /// Makes the node's mesh show its colours whatever the light. A node with no mesh is left as it is.
    ///
    /// Other nodes that shared the mesh stay lit, since this one gets a copy, which is a draw call of
    /// its own. For many unlit things, make the node a [crowd](crate::Scene::crowd), or share its new mesh.
    ///
    /// ```
    /// # use tickwright_core::math::*;
    /// # use tickwright_scene::*;
    /// # let mut scene = Scene::new(&Assets::embedded(&[]));
    /// let spark = scene.add(Sphere::default(), Transform::IDENTITY)?;
    /// scene.node_mut(spark)?.make_unlit();
    /// # Ok::<(), tickwright_core::Error>(())
    /// ```
    pub fn make_unlit(&mut self) {
        let Some(mesh) = &mut self.mesh else { return };
        for material in Arc::make_mut(mesh).materials_mut() {
            Arc::make_mut(material).unlit = true;
        }
    }

    /// The weight of each of the mesh's morph targets.
    pub fn weights(&self) -> &[f32] {
        self.details.as_ref().map_or(&[], |own| &own.weights)
    }

    /// Sets those.
    pub fn set_weights(&mut self, weights: impl IntoIterator<Item = f32>) {
        if let Some(details) = &mut self.details {
            details.weights.clear();
        }
        weights.into_iter().for_each(|weight| self.details_mut().weights.push(weight));
    }

    /// The light that it [gives](crate::Scene::set_light).
    pub fn light(&self) -> Option<Light> {
        self.details.as_ref()?.light
    }

    /// What it [sees](crate::Scene::set_camera).
    pub fn camera(&self) -> Option<Camera> {
        self.details.as_ref()?.camera
    }

    /// Its parent.
    #[inline]
    pub fn parent(&self) -> Option<NodeId> {
        self.links().parent
    }

    /// Where it is in its parent, or in the world if a locator finds its entity.
    pub fn transform(&self) -> Transform {
        self.local
    }

    /// From its own axes to the world's, exactly.
    #[inline]
    pub fn matrix(&self) -> DAffine3 {
        self.inherited().copied().unwrap_or_else(|| placement::matrix(&self.local))
    }

    /// The same as it is drawn: its axes, and its place.
    #[inline(always)]
    pub(crate) fn axes_and_place(&self) -> (Mat3, DVec3) {
        match self.inherited() {
            Some(world) => (world.matrix3.as_mat3(), world.translation),
            None => (placement::axes(&self.local), self.local.translation),
        }
    }

    #[inline(always)]
    fn inherited(&self) -> Option<&DAffine3> {
        self.details.as_ref().filter(|own| own.links.parent.is_some()).map(|own| &own.world)
    }

    /// Its place and facing in the world, with a true rotation and a scale above zero however many
    /// of its ancestors are mirrored. Forward and up are kept, and left is exchanged for right.
    pub fn canonical(&self) -> Transform {
        placement::canonical(&self.matrix())
    }

    /// Whether it is mirrored an odd number of times, so that its triangles wind the other way.
    pub fn is_mirrored(&self) -> bool {
        placement::is_mirrored(&self.matrix())
    }

    /// Whether it is drawn and picked: neither it nor an ancestor is hidden, or in a pool.
    #[inline]
    pub fn is_shown(&self) -> bool {
        self.is_shown
    }

    pub(super) fn is_posed(&self) -> bool {
        self.skeleton().is_some() || self.weights().iter().any(|weight| *weight != 0.0)
    }

    /// The joints that bend its mesh.
    pub fn skeleton(&self) -> Option<&Arc<Skeleton>> {
        self.details.as_ref()?.skeleton.as_ref()
    }

    /// The `extras` of the model's node that it was [imported](crate::Scene::import) from.
    pub fn extras(&self) -> Option<&Value> {
        self.details.as_ref()?.extras.as_deref()
    }
}
