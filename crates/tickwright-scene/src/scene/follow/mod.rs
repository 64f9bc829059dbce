//! Deriving nodes from the world.

mod cast;
mod clips;
mod motion;
mod pool;
mod sets;
mod stock;
mod supplier;

use tickwright_core::math::Transform;
use tickwright_core::{ChildOf, Class, Cursor, Entity, Pair, Simulation};

pub use cast::Cast;
use clips::Clips;
use sets::Workshop;
#[cfg(feature = "sprites")]
pub(crate) use stock::{Source, Stock, Supply};
pub use supplier::{Supplied, Supplier};

use super::{ModelCopy, NodeId, Scene};
use crate::{ClipPlayer, Visual};

pub struct Follower {
    cursor: Cursor,
    /// The tick that was last followed.
    tick: u64,
    cast: Cast,
    clips: Clips,
}

impl Follower {
    pub fn new(supplier: Supplier) -> Self {
        let cursor = Cursor::new()
            .follow::<Visual>()
            .follow::<ClipPlayer>()
            .follow::<Transform>()
            .follow::<Pair<ChildOf>>();
        #[cfg(feature = "sprites")]
        let cursor = crate::sprites::Sprites::follow_with(cursor);
        Self { cursor, tick: 0, cast: Cast::new(supplier), clips: Clips::default() }
    }
}

/// Entities.
impl Scene {
    /// Makes the entities' nodes show the world, blended by the step fraction. Call it once a frame.
    ///
    /// Each entity with a [`Visual`] has a node, which follows its `Transform` within that of its
    /// `ChildOf` parent. Rewinds, loads and another simulation altogether need nothing more. It
    /// never blocks: a mesh appears once it has loaded. What stands still costs nothing.
    pub fn follow(&mut self, sim: &Simulation) {
        let Follower { cursor, tick, cast, clips } = &mut self.follower;
        let shop = &mut Workshop { tree: &mut self.tree, primitives: &mut self.primitives };
        let changes = cursor.read(sim.world());
        cast.update(sim.world(), changes, shop);
        self.emitters.follow(sim.world(), changes.spawned(), cast, shop.tree);
        cast.sets.poll(shop);
        clips.follow(sim, changes, cast, shop.tree);
        self.emitters.break_trails(sim.teleported_since(*tick), cast, shop.tree);
        // After a rewind an entity can be where it was, and yet have just arrived there.
        if sim.tick() < std::mem::replace(tick, sim.tick()) {
            cast.wake_all();
        }
        cast.wake(changes.changed::<Transform>());
        cast.wake(changes.changed::<Pair<ChildOf>>());
        cast.motion.blend(sim, shop.tree);
        self.tree.settle();
        #[cfg(feature = "sprites")]
        self.sprites.follow(sim, changes);
    }

    /// Call this once a frame in place of [`follow`](Self::follow), while there is no simulation.
    pub fn follow_nothing(&mut self) {
        #[cfg(feature = "sprites")]
        self.sprites.begin_frame();
    }

    /// An entity's own node. What the game attaches to it is disposed of when the entity goes.
    pub fn node_of(&self, entity: Entity) -> Option<NodeId> {
        self.follower.cast.root(entity)
    }

    /// The copy of the model that an entity shows, with its animations, once that has loaded.
    pub fn copy_of(&self, entity: Entity) -> Option<&ModelCopy> {
        self.follower.cast.sets.copy(self.node_of(entity)?)
    }

    /// Whether, as of the last [`follow`](Self::follow), a mesh or a sheet has yet to load or fail.
    pub fn is_loading(&self) -> bool {
        #[cfg(feature = "sprites")]
        if self.sprites.is_loading() {
            return true;
        }
        self.follower.cast.sets.is_loading()
    }

    /// Replaces where entities' meshes come from. Every path in use is asked for again.
    pub fn set_supplier(&mut self, supplier: Supplier) {
        let shop = &mut Workshop { tree: &mut self.tree, primitives: &mut self.primitives };
        self.follower.cast.sets.set_supplier(supplier, shop);
        self.tree.settle();
    }

    /// Sets how many node sets of a class's despawned entities are kept for new ones. The default is 8.
    pub fn set_pool_size<C: Class>(&mut self, size: usize) {
        let cast = &mut self.follower.cast;
        cast.pools.entry(Some(C::NAME)).or_default().size = size;
        cast.trim(Some(C::NAME), &mut self.tree);
    }

    /// Adds so many node sets to a class's pool, as far as there is room, ahead of its spawns.
    pub fn prewarm<C: Class>(&mut self, visual: &Visual, count: usize) {
        let cast = &mut self.follower.cast;
        let shop = &mut Workshop { tree: &mut self.tree, primitives: &mut self.primitives };
        let pool = cast.pools.entry(Some(C::NAME)).or_default();
        for _ in 0..count.min(pool.size - pool.roots.len()) {
            let root = cast.sets.create(shop.tree);
            cast.sets.show(root, visual, shop);
            cast.retire(root, Some(C::NAME), shop.tree);
        }
        self.tree.settle();
    }

    /// How many node sets are waiting in a class's pool.
    pub fn pooled<C: Class>(&self) -> usize {
        self.follower.cast.pools.get(&Some(C::NAME)).map_or(0, |pool| pool.roots.len())
    }
}
