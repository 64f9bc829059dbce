//! Replication: how state sync keeps each client's world the same as the part of the server's that
//! the client may see.
//!
//! The world is cut into *records*: all of one entity, or one page of a resource or a grid, as
//! canonical bytes. An *update* has the records that differ from those that the client has
//! acknowledged, each as a delta. An update is of one tick, and is applied whole or not at all. What
//! it does not mention stays as the client has it. A lost update is not sent again: whatever it had
//! still differs from what was acknowledged, and so is in the next.
//!
//! Each time that the server sends, it goes down this table:
//!
//! | File | Job |
//! |---|---|
//! | `shared_state.rs` | What is worked out once for all clients, and one client's window on it |
//! | `despawns.rs` | What entities were as they were despawned, and so who may learn of that |
//! | `interest/` | Interest management: which entities a client sees, and which events it hears |
//! | `record_cache.rs` | Encodes each record once, for every client that needs it |
//! | `replicator.rs` | One client's next update: what it lacks, and what goes first |
//! | `tracked_record.rs` | What that client has of one record, and what it should have |
//! | `bandwidth_budget.rs` | How an update's bytes are shared when not everything fits |
//! | `update.rs` | An update as bytes |
//! | `fragmentation.rs` | An update in several datagrams, with forward error correction |
//!
//! A client puts the datagrams together, and reads the update with `receiver.rs`. Both ends keep the
//! delta baselines of `baseline.rs`, and `ack.rs` keeps those the same.

mod ack;
mod bandwidth_budget;
mod baseline;
mod despawns;
mod fragmentation;
mod interest;
mod receiver;
mod record_cache;
mod replicator;
mod shared_state;
mod tracked_record;
mod update;

use prefetch_index::prefetch_index;

pub use ack::Ack;
pub use baseline::Change;
pub use fragmentation::{Assembly, Shard};
pub use interest::{EventIndex, Interest, Viewpoint};
pub use receiver::{Receiver, Update};
pub use replicator::Replicator;
pub use shared_state::{ClientContext, SharedState};
pub use update::Head;

/// A hash map that is used only to look things up, never for its order.
#[expect(
    clippy::disallowed_types,
    reason = "it is outside any tick, and is never iterated to any effect"
)]
type Lookup<K, V> = std::collections::HashMap<K, V, rustc_hash::FxBuildHasher>;

/// Starts bringing a value into the cache. In a loop that does nothing else the processor waits for
/// many at once, where the real work would wait for each in turn.
#[inline]
fn prefetch<T>(value: &T) {
    let alone = std::slice::from_ref(value);
    prefetch_index(alone, 0);
    // Where a second value would begin is in this one's last cache line, or just past that.
    prefetch_index(alone, 1);
}
