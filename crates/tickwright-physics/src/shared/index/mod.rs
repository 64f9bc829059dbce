//! An index of all that is physical, so that a tick need read only what is awake or was written.
//!
//! It is derived data: a cursor tells it what was written, and it is the same whether it was patched along
//! the way or built from nothing. What is *dormant*, which is fixed or asleep, is in a tree of boxes, where
//! the solver looks for what its awake bodies can reach.
//!
//! A cursor is not rewound, so what it reports must decide nothing. Instead the solver keeps the
//! [`Entries`] as they were after its last tick, and that is rewound and saved with it. Whatever differs from
//! those is the game's doing. The two share their memory, so keeping them is free, and comparing them costs
//! only what differs.

mod awake_boxes;
mod bounds;
mod catch_up;
mod entries;
mod entry;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::PoisonError;

use tickwright_core::math::Vec3;
use tickwright_core::{Cursor, Entity, World};

use self::awake_boxes::AwakeBoxes;
pub use self::awake_boxes::{FAST, present_bounds};
pub use self::bounds::Bounds;
use self::bounds::Boxed;
pub use self::entries::Entries;
pub use self::entry::{Activity, Entry, Measure, Mover};
use super::dim::box_tree::BoxTree;
use super::dim::survey::Survey;
use super::dim::{self, Tiles, Vector};

/// In metres. A sleeper that is further than this from a collider's box does not rest on it.
pub const SUPPORT_GAP: f64 = 0.05;

#[derive(Default)]
pub struct Index {
    pub entries: Entries,
    pub tiles: Tiles,
    dormant: BoxTree<Boxed>,
    awake_bodies: BTreeMap<Entity, AwakeBody>,
    /// Every ancestor of what has an entry, and some that once were.
    ancestors: BTreeSet<Entity>,
    /// For each entity that is the other end of joints, those that have the joints.
    joints: BTreeMap<Entity, Vec<Entity>>,
    /// Those whose `Forces` are not nothing.
    pushed: BTreeSet<Entity>,
    staying_awake: BTreeSet<Entity>,
    /// There are none until something is predicted.
    awake_boxes: Option<AwakeBoxes>,
}

#[derive(Clone, Copy)]
struct AwakeBody {
    /// There is none if it has a parent, whose scale counts too.
    root_scale: Option<Vec3>,
}

/// The index as a world keeps it. It is a memo, since whether physics is idle is asked of a `&World`.
#[derive(Default)]
struct Kept(Option<Box<(Cursor, Index)>>);

impl Index {
    /// Brings the world's index up to date, and lends it.
    pub fn with<T>(survey: &Survey<'_>, measure: Measure, read: impl FnOnce(&mut Self) -> T) -> T {
        let memo = survey.world.memo::<Kept>();
        let mut kept = memo.lock().unwrap_or_else(PoisonError::into_inner);
        // It is taken out meanwhile, so that a panic leaves none.
        let mut taken =
            kept.0.take().unwrap_or_else(|| Box::new((catch_up::sources(), Self::default())));
        let (cursor, index) = &mut *taken;
        if let Some(changes) = cursor.read_if_changed(survey.world) {
            index.catch_up(survey, changes, measure);
        }
        if survey.world.tick().is_predicted() {
            index.place_awake(survey, measure);
        }
        let answer = read(index);
        kept.0 = Some(taken);
        answer
    }

    /// The entities that differ from an earlier tick's entries, in spawn order.
    pub fn changes_since(&mut self, earlier: &Entries) -> Vec<Entity> {
        let changed = self.entries.differences(earlier);
        if changed.is_empty() {
            // Equal entries need not be shared, as after a load. They are from now on.
            self.entries = earlier.clone();
        }
        changed
    }

    /// The bodies that are awake and that this tick simulates, in spawn order.
    pub fn moving_bodies(&self, world: &World) -> Vec<Entity> {
        match world.simulated() {
            Some(simulated) => {
                simulated.filter(|own| self.awake_bodies.contains_key(own)).collect()
            }
            None => self.awake_bodies.keys().copied().collect(),
        }
    }

    /// The entities that have `Forces` to spend in this tick, in spawn order.
    pub fn pushed(&self, world: &World) -> impl Iterator<Item = Entity> {
        self.pushed.iter().copied().filter(|entity| world.is_simulated(*entity))
    }

    /// The bodies that can move and have declined to sleep, or have a descendant that has.
    pub fn staying_awake(&self, world: &World) -> impl Iterator<Item = Entity> {
        let simulated = self.staying_awake.iter().filter(|entity| world.is_simulated(**entity));
        let bodies = simulated.filter_map(|entity| self.entry_of_body_above(world, *entity));
        let movable =
            bodies.filter(|body| matches!(body.activity, Activity::Awake | Activity::Asleep));
        movable.filter_map(|entry| entry.body)
    }

    /// The entry of the entity's own body, or of that of its nearest ancestor that has one.
    pub fn entry_of_body_above(&self, world: &World, entity: Entity) -> Option<&Entry> {
        let nearest = world.lineage(entity).find_map(|own| self.entries.get(own))?;
        self.entries.get(nearest.body?)
    }

    /// The entities whose joints have this one at their other end, in spawn order.
    pub fn joints_to(&self, other: Entity) -> &[Entity] {
        self.joints.get(&other).map_or(&[], Vec::as_slice)
    }

    /// Whether there may be any tiles or [`still_colliders`](Self::still_colliders).
    pub fn has_still_colliders(&self, world: &World) -> bool {
        !self.dormant.is_empty() || !self.tiles.is_empty() || world.tick().is_predicted()
    }

    /// The colliders that this tick does not move and whose boxes overlap one, in spawn
    /// order. Those are the dormant, and the awake that a predicted tick does not simulate.
    pub fn still_colliders(
        &self,
        survey: &Survey<'_>,
        measure: Measure,
        within: Bounds,
    ) -> Vec<Entity> {
        let world = survey.world;
        let mut found = Vec::new();
        if let Some(awake) = self.awake_boxes.as_ref().filter(|_| world.tick().is_predicted()) {
            let is_still = |other| self.entries.get(other).is_some_and(|own| is_paused(world, own));
            found = awake.find(survey, measure, &within, &is_still);
        }
        self.dormant.find(&within, &mut found);
        put_in_order(&mut found);
        found
    }

    /// The wanted colliders whose present boxes overlap one, in no order. It is for choosing what to predict,
    /// after [`place_awake`](Self::place_awake), and no tick may go by it.
    pub fn colliders_within(
        &self,
        survey: &Survey<'_>,
        measure: Measure,
        within: &Bounds,
        is_wanted: &dyn Fn(Entity) -> bool,
    ) -> Vec<Entity> {
        let mut found = Vec::new();
        self.dormant.find(within, &mut found);
        found.retain(|entity| is_wanted(*entity));
        if let Some(awake) = &self.awake_boxes {
            found.extend(awake.find(survey, measure, within, is_wanted));
        }
        found
    }

    /// The colliders of [`FAST`] bodies with their velocities, on the same terms.
    pub fn fast_colliders(&self) -> impl Iterator<Item = (Entity, Vector)> {
        let fast = self.awake_boxes.iter().flat_map(|awake| &awake.fast);
        fast.map(|(collider, velocity)| (*collider, *velocity))
    }

    /// Brings the boxes of the awake colliders up to date.
    pub fn place_awake(&mut self, survey: &Survey<'_>, measure: Measure) {
        let awake = self.awake_boxes.get_or_insert_with(|| AwakeBoxes::new(&self.entries));
        awake.catch_up(survey, &self.entries, measure);
    }
}

/// Whether it is awake, and stands still only because this tick does not simulate it.
pub fn is_paused(world: &World, entry: &Entry) -> bool {
    entry.is_awake() && entry.body.is_some_and(|body| !world.is_simulated(body))
}

/// Sorts by spawn order, and leaves each once.
pub fn put_in_order(entities: &mut Vec<Entity>) {
    #[expect(clippy::disallowed_methods, reason = "ties are identical")]
    entities.sort_unstable();
    entities.dedup();
}
