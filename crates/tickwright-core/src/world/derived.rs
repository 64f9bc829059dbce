//! Derived data: indexes and caches that follow the state, and are not part of it.

use std::any::TypeId;
use std::ops::Deref;
use std::sync::{Arc, Mutex, PoisonError};

use super::World;
use super::cursor::Cursor;
use super::derivation::{Derivation, DerivationSpec, Live};
use super::param::{Declared, Loans, Param};
use super::rulebook::Rulebook;
use crate::entity::Entity;
use crate::error::{Result, error};
use crate::registry::spelling;

/// Reads derived data, as it is when the system begins.
pub struct Derived<'w, D>(&'w D);

impl<D> Deref for Derived<'_, D> {
    type Target = D;
    #[inline]
    fn deref(&self) -> &D {
        self.0
    }
}

impl Rulebook {
    /// The slot of some derived data, which is added if the rules do not have it.
    pub(crate) fn add_derivation<D: Derivation>(&mut self) -> usize {
        if let Some(slot) = self.derivation::<D>() {
            return slot;
        }
        D::sources().register(self);
        let new = || Live { cursor: D::sources(), data: Box::new(D::default()) };
        self.derivations.push(DerivationSpec { type_id: TypeId::of::<D>(), new });
        self.derivations.len() - 1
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

/// The copy that [`World::with_derived`] reads, with the cursor that keeps it up to date.
#[derive(Default)]
struct SecondCopy<D>(Option<(Cursor, D)>);

/// Derived data.
impl World {
    /// Brings derived data up to date, and reads it.
    pub fn derived<D: Derivation>(&mut self) -> Result<&D> {
        self.derived_and_world().map(|(derived, _)| derived)
    }

    /// The same, with the world too, for code that reads both at once.
    pub fn derived_and_world<D: Derivation>(&mut self) -> Result<(&D, &Self)> {
        let slot = self.book.derivation::<D>().ok_or_else(|| {
            let name = spelling::<D>();
            error!(
                Unregistered,
                "the rules do not know `{name}`; add `.derived::<{name}>()` to them"
            )
        })?;
        self.refresh(slot)?;
        Ok((self.derived[slot].get(), self))
    }

    /// Reads derived data with only a shared borrow of the world, as the code that draws has.
    ///
    /// It reads a second copy, which is built when it is first asked for and catches up only when it is
    /// asked for again. So it costs nothing until then, and changes nothing that a tick sees.
    pub fn with_derived<D: Derivation, T>(&self, read: impl FnOnce(&D) -> T) -> Result<T> {
        let memo = self.memo::<SecondCopy<D>>();
        let lock = || memo.lock().unwrap_or_else(PoisonError::into_inner);
        // The copy is taken out meanwhile, so `read` can ask again, and a failure leaves none.
        let kept = lock().0.take();
        let is_new = kept.is_none();
        let (mut cursor, mut data) = kept.unwrap_or_else(|| (D::sources(), D::default()));
        let changes = if is_new { Some(cursor.read(self)) } else { cursor.read_if_changed(self) };
        if let Some(changes) = changes {
            data.update(self, changes)?;
        }
        let answer = read(&data);
        lock().0 = Some((cursor, data));
        Ok(answer)
    }

    /// This world's one `M`, in which a plugin remembers what saves it work. It is for what a
    /// [`Derivation`] cannot do: to be reached through `&World`, or to change as it is used.
    ///
    /// It is not state, and nothing tells it of a rewind, so keep a [`Cursor`] in
    /// it. Whatever it holds must change no result.
    pub fn memo<M: Default + Send + 'static>(&self) -> Arc<Mutex<M>> {
        let mut memos = self.memos.lock().unwrap_or_else(PoisonError::into_inner);
        let memo = memos.entry(TypeId::of::<M>()).or_insert_with(|| Arc::<Mutex<M>>::default());
        memo.clone().downcast().expect("a memo is kept under its own type")
    }

    /// Drops all derived data and memos, so that they are built from nothing when they are next read.
    /// That must change no result, which makes this a way to test them.
    pub fn forget_derived(&mut self) {
        for slot in &mut self.derived {
            slot.0 = None;
        }
        self.memos = Mutex::default();
    }

    pub(super) fn refresh(&mut self, slot: usize) -> Result {
        // The data is taken out while it updates, so a failure or a panic leaves the slot empty.
        let live = self.derived[slot].0.take();
        let is_new = live.is_none();
        let Live { mut cursor, mut data } = live.unwrap_or_else(self.book.derivations[slot].new);
        let changes = if is_new { Some(cursor.read(self)) } else { cursor.read_if_changed(self) };
        if let Some(changes) = changes {
            data.catch_up(self, changes)?;
        }
        self.derived[slot].0 = Some(Live { cursor, data });
        Ok(())
    }
}
