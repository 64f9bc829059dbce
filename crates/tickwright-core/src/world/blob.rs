//! Opaque state with its type erased, and as bytes. `opaque.rs` has the trait that a plugin
//! implements.

use std::any::Any;
use std::sync::Arc;

use super::World;
use crate::state::State;

/// [`Opaque`](crate::Opaque) state as bytes, for a file or a peer.
#[derive(State, Clone, Debug, PartialEq, Eq)]
#[state(name = "tickwright::Blob")]
#[non_exhaustive]
pub struct Blob {
    /// [`Opaque::NAME`](crate::Opaque::NAME).
    pub name: String,
    /// [`Opaque::VERSION`](crate::Opaque::VERSION).
    pub version: String,
    /// The XXH3-128 of the bytes.
    pub checksum: u128,
    /// What [`Opaque::save`](crate::Opaque::save) gave.
    pub bytes: Vec<u8>,
}

pub trait AnyOpaque: Any + Send + Sync {
    fn name(&self) -> &'static str;
    fn to_blob(&self) -> Blob;
    fn duplicate(&self) -> Arc<dyn AnyOpaque>;
    fn for_prediction(&self, world: &World) -> Option<Arc<dyn AnyOpaque>>;
}

/// Keyframes and snapshots share these, and the first write after one makes the copy.
pub type Opaques = Vec<Arc<dyn AnyOpaque>>;
