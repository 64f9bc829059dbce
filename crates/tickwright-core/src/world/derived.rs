//! Derived data: indexes and caches that follow the state, and are not part of it.

use std::any::{Any, TypeId};
use std::ops::Deref;
use std::sync::{Arc, Mutex, PoisonError};

use super::{Changes, Cursor, World};
use crate::error::error;
use crate::rules::{Declared, Loans, Rulebook, spelling};
use crate::{Entity, Param, Result};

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

/// Reads derived data, as it is when the system begins.
pub struct Derived<'w, D>(&'w D);

impl<D> Deref for Derived<'_, D> {
    type Target = D;
    #[inline]
    fn deref(&self) -> &D {
        self.0
    }
}

trait AnyDerivation: Any + Send + Sync {
    fn catch_up(&mut self, world: &World, changes: &Changes) -> Result;
}

impl<D: Derivation> AnyDerivation for D {
    fn catch_up(&mut self, world: &World, changes: &Changes) -> Result {
        self.update(world, changes)
    }
}

type Live = (Cursor, Box<dyn AnyDerivation>);

#[derive(Clone)]
pub struct DerivationSpec {
    type_id: TypeId,
    new: fn() -> Live,
}

/// Empty until it is first read, and after an update that failed.
#[derive(Default)]
pub struct DerivedSlot(Option<Live>);

impl DerivedSlot {
    fn get<D: Derivation>(&self) -> &D {
        let data = self.0.as_ref().and_then(|(_, data)| (&**data as &dyn Any).downcast_ref());
        data.expect("derived data is refreshed before it is read")
    }
}

impl Rulebook {
    pub(crate) fn add_derivation<D: Derivation>(&mut self) -> usize {
        self.derivation::<D>().unwrap_or_else(|| {
            D::sources().register(self);
            let new = || -> Live { (D::sources(), Box::new(D::default())) };
            self.derivations.push(DerivationSpec { type_id: TypeId::of::<D>(), new });
            self.derivations.len() - 1
        })
    }

    fn derivation<D: Derivation>(&self) -> Option<usize> {
        self.derivations.iter().position(|known| known.type_id == TypeId::of::<D>())
    }
}

impl<D: Derivation> Param for Derived<'_, D> {
    type State = usize;
    type Item<'w> = Derived<'w, D>;

    fn declare(declared: &mut Declared<'_>) -> usize {
        let slot = declared.book.add_derivation::<D>();
        declared.needs.derived.push(slot);
        slot
    }
    fn fetch<'w>(slot: &usize, loans: &mut Loans<'w>) -> Result<Derived<'w, D>> {
        Ok(Derived(loans.derived[*slot].get()))
    }
    fn lend<'a>(derived: &'a mut Derived<'_, D>, _: Entity) -> Derived<'a, D> {
        Derived(derived.0)
    }
}

/// Derived data.
impl World {
    /// Brings derived data up to date, and reads it.
    pub fn derived<D: Derivation>(&mut self) -> Result<&D> {
        let slot = self.book.derivation::<D>().ok_or_else(|| {
            let name = spelling::<D>();
            error!(
                Unregistered,
                "the rules do not know `{name}`; add `.derived::<{name}>()` to them"
            )
        })?;
        self.refresh(slot)?;
        Ok(self.derived[slot].get())
    }

    /// This world's one `M`, in which a plugin remembers what saves it work. It is for what a
    /// [`Derivation`] cannot do: to be reached through `&World`, or to change as it is used.
    ///
    /// It is not state, and nothing tells it of a rewind, so keep a [`Cursor`] in it. Whatever it
    /// holds must change no result.
    pub fn memo<M: Default + Send + 'static>(&self) -> Arc<Mutex<M>> {
        let mut memos = self.memos.lock().unwrap_or_else(PoisonError::into_inner);
        let memo = memos.entry(TypeId::of::<M>()).or_insert_with(|| Arc::<Mutex<M>>::default());
        memo.clone().downcast().expect("a memo is kept under its own type")
    }

    /// Drops all derived data and memos, so that they are built from nothing when they are next read.
    /// That must change no result, which makes this a way to test them.
    pub fn forget_derived(&mut self) {
        self.derived.iter_mut().for_each(|slot| slot.0 = None);
        self.memos = Mutex::default();
    }

    pub(super) fn refresh(&mut self, slot: usize) -> Result {
        let live = self.derived[slot].0.take();
        let is_new = live.is_none();
        let (mut cursor, mut data) = live.unwrap_or_else(self.book.derivations[slot].new);
        let changes = if is_new { Some(cursor.read(self)) } else { cursor.read_if_changed(self) };
        if let Some(changes) = changes {
            data.catch_up(self, changes)?;
        }
        self.derived[slot].0 = Some((cursor, data));
        Ok(())
    }
}
