//! The trait for derived data, and where a world keeps that data. `derived.rs` keeps it up to date.

use std::any::{Any, TypeId};

use super::World;
use super::cursor::{Changes, Cursor};
use crate::error::Result;

/// Data worked out from state, such as a spatial index. It is neither saved nor hashed.
///
/// It is brought up to date just before it is read, after ticks, rewinds and loads alike. It must
/// give the same answers whether it was patched along the way or built from nothing.
///
/// ```
/// # use tickwright_core::*;
/// # #[derive(State, Clone)] struct Gold(u64);
/// #[derive(Default)]
/// struct Richest(Option<Entity>);
///
/// impl Derivation for Richest {
///     fn sources() -> Cursor {
///         Cursor::new().follow::<Gold>()
///     }
///
///     fn update(&mut self, world: &World, _: &Changes) -> Result {
///         let gold = |entity: &Entity| world.get::<Gold>(*entity).map(|gold| gold.0);
///         self.0 = world.entities().filter(|entity| gold(entity).is_some()).max_by_key(gold);
///         Ok(())
///     }
/// }
///
/// fn tax(richest: Derived<Richest>, mut purses: Query<&mut Gold>) {
///     if let Some(gold) = richest.0.and_then(|entity| purses.get_mut(entity)) {
///         gold.0 /= 2;
///     }
/// }
/// ```
pub trait Derivation: Default + Send + Sync + 'static {
    /// The state that it depends on. It must read nothing else but constants.
    ///
    /// Spawns and despawns bring an update only if they change a source, or if the cursor follows
    /// nothing else.
    fn sources() -> Cursor;

    /// Catches up. It is called on a new value, and then whenever a source has changed.
    /// An error is that of whoever was about to read it, and the value is dropped.
    fn update(&mut self, world: &World, changes: &Changes) -> Result;
}

pub trait AnyDerivation: Any + Send + Sync {
    fn catch_up(&mut self, world: &World, changes: &Changes) -> Result;
}

impl<D: Derivation> AnyDerivation for D {
    fn catch_up(&mut self, world: &World, changes: &Changes) -> Result {
        self.update(world, changes)
    }
}

/// Derived data, and its place in the world's history.
pub struct Live {
    pub cursor: Cursor,
    pub data: Box<dyn AnyDerivation>,
}

#[derive(Clone)]
pub struct DerivationSpec {
    pub(super) type_id: TypeId,
    pub(super) new: fn() -> Live,
}

/// Empty until it is first read, and after an update that failed.
#[derive(Default)]
pub struct DerivedSlot(pub(super) Option<Live>);

impl DerivedSlot {
    pub(super) fn get<D: Derivation>(&self) -> &D {
        let data = self.0.as_ref().and_then(|live| (&*live.data as &dyn Any).downcast_ref());
        data.expect("derived data is refreshed before it is read")
    }
}
