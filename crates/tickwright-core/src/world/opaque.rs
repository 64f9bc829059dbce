//! Opaque state: a plugin's own, too large to copy every tick, such as a physics solver's caches.

use std::any::{Any, TypeId};
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use super::World;
use super::blob::{AnyOpaque, Blob, Opaques};
use super::callbacks::OpaqueSpec;
use super::param::{Declared, Loans, Param};
use super::rulebook::Rulebook;
use crate::digest::digest;
use crate::entity::Entity;
use crate::error::{Result, error};

/// State that the engine cannot look inside.
///
/// It is cloned only now and then, as a keyframe, and only if it is written. A rewind goes back to
/// a keyframe and re-runs from there. It is not hashed, so a difference in it shows when it first
/// changes a component.
pub trait Opaque: Clone + Send + Sync + 'static {
    /// Names its blob.
    const NAME: &'static str;
    /// A blob is loaded only by exactly the version that saved it.
    const VERSION: &'static str;

    /// Builds it from the components alone: at the start, and in place of a blob that cannot be used.
    fn rebuild(world: &World) -> Self;
    /// Its bytes.
    fn save(&self) -> Vec<u8>;
    /// Reads what [`save`](Self::save) wrote.
    fn load(bytes: &[u8]) -> Result<Self>;

    /// A smaller state for [predicted](crate::Tick::is_predicted) ticks to use in place of this one, which
    /// need only serve what the world [simulates](World::simulated). This one is put back after them.
    /// With `None`, the default, they use a clone.
    fn for_prediction(&self, _world: &World) -> Option<Self> {
        None
    }
}

impl<O: Opaque> AnyOpaque for O {
    fn name(&self) -> &'static str {
        O::NAME
    }
    fn to_blob(&self) -> Blob {
        let bytes = self.save();
        Blob { name: O::NAME.into(), version: O::VERSION.into(), checksum: digest(&bytes), bytes }
    }
    fn duplicate(&self) -> Arc<dyn AnyOpaque> {
        Arc::new(self.clone())
    }
    fn for_prediction(&self, world: &World) -> Option<Arc<dyn AnyOpaque>> {
        Some(Arc::new(Opaque::for_prediction(self, world)?))
    }
}

impl OpaqueSpec {
    /// The state from among those that a snapshot holds, or else rebuilt.
    pub fn recover(
        &self,
        world: &World,
        live: &[Arc<dyn AnyOpaque>],
        blobs: &[Blob],
    ) -> Arc<dyn AnyOpaque> {
        if let Some(same) =
            live.iter().find(|live| (&***live as &dyn Any).type_id() == self.type_id)
        {
            return same.clone();
        }
        let loaded = match blobs.iter().find(|blob| blob.name == self.name) {
            None => Err("it is missing".into()),
            Some(Blob { version, .. }) if version != self.version => {
                Err(format!("it is of version {version:?}, not {:?}", self.version).into())
            }
            Some(blob) if digest(&blob.bytes) != blob.checksum => Err("it is damaged".into()),
            Some(blob) => (self.load)(&blob.bytes),
        };
        loaded.unwrap_or_else(|cause| {
            let name = self.name;
            tracing::warn!("rebuilding `{name}` state, so the run may not go on exactly: {cause}");
            (self.rebuild)(world)
        })
    }
}

impl Rulebook {
    pub(crate) fn add_opaque<O: Opaque>(&mut self) -> usize {
        if let Some(slot) = self.opaque::<O>() {
            return slot;
        }
        if self.opaques.iter().any(|known| known.name == O::NAME) {
            self.fault(error!(Rules, "two kinds of opaque state are named `{}`", O::NAME));
        }
        self.opaques.push(OpaqueSpec {
            name: O::NAME,
            version: O::VERSION,
            type_id: TypeId::of::<O>(),
            rebuild: |world| Arc::new(O::rebuild(world)),
            load: |bytes| Ok(Arc::new(O::load(bytes)?)),
        });
        self.opaques.len() - 1
    }

    fn opaque<O: Opaque>(&self) -> Option<usize> {
        self.opaques.iter().position(|known| known.type_id == TypeId::of::<O>())
    }
}

/// Reads and writes [`Opaque`] state. Only a mutable use costs history anything.
pub struct OpaqueMut<'w, O>(&'w mut Arc<dyn AnyOpaque>, PhantomData<O>);

const MISTYPED: &str = "opaque state is found by its type";

impl<O: Opaque> Deref for OpaqueMut<'_, O> {
    type Target = O;
    fn deref(&self) -> &O {
        (&**self.0 as &dyn Any).downcast_ref().expect(MISTYPED)
    }
}

impl<O: Opaque> DerefMut for OpaqueMut<'_, O> {
    fn deref_mut(&mut self) -> &mut O {
        if Arc::get_mut(self.0).is_none() {
            *self.0 = self.0.duplicate();
        }
        Arc::get_mut(self.0)
            .and_then(|state| (state as &mut dyn Any).downcast_mut())
            .expect(MISTYPED)
    }
}

impl<O: Opaque> Param for OpaqueMut<'_, O> {
    type State = usize;
    type Item<'w> = OpaqueMut<'w, O>;

    fn declare(declared: &mut Declared<'_>) -> usize {
        declared.sole("OpaqueMut");
        declared.book.add_opaque::<O>()
    }
    fn fetch<'w>(slot: &usize, loans: &mut Loans<'w>) -> Result<OpaqueMut<'w, O>> {
        Ok(OpaqueMut(&mut std::mem::take(&mut loans.opaques)[*slot], PhantomData))
    }
    fn lend<'a>(opaque: &'a mut OpaqueMut<'_, O>, _: Entity) -> OpaqueMut<'a, O> {
        OpaqueMut(opaque.0, PhantomData)
    }
}

/// Holds a world's opaque state apart from it, and puts it back even after a panic.
struct Detached<'w> {
    world: &'w mut World,
    opaques: Opaques,
}

impl Drop for Detached<'_> {
    fn drop(&mut self) {
        self.world.opaques = std::mem::take(&mut self.opaques);
    }
}

/// Opaque state.
impl World {
    /// Reads opaque state. Only a tick writes it, so that a re-run writes it again.
    pub fn opaque<O: Opaque>(&self) -> Result<&O> {
        let name = O::NAME;
        let slot = self.opaque_slot::<O>()?;
        let state = self.opaques.get(slot).and_then(|state| (&**state as &dyn Any).downcast_ref());
        state.ok_or_else(|| {
            error!(Missing, "`{name}` is being written, or the world has yet to be filled")
        })
    }

    /// Lends opaque state for writing, beside the rest of the world for reading. It is for a system
    /// that takes the whole world, and is an error between ticks.
    pub fn with_opaque<O: Opaque, R>(
        &mut self,
        write: impl FnOnce(&World, OpaqueMut<'_, O>) -> R,
    ) -> Result<R> {
        let slot = self.opaque_slot::<O>()?;
        if !self.origins.is_in_tick() {
            return Err(error!(Argument, "`{}` can be written only in a tick", O::NAME));
        }
        let mut detached = Detached { opaques: std::mem::take(&mut self.opaques), world: self };
        Ok(write(detached.world, OpaqueMut(&mut detached.opaques[slot], PhantomData)))
    }

    fn opaque_slot<O: Opaque>(&self) -> Result<usize> {
        self.book.opaque::<O>().ok_or_else(|| {
            error!(
                Unregistered,
                "the rules do not know `{}`; add `.opaque::<…>()` to them",
                O::NAME
            )
        })
    }
}
