//! Replication: how state sync keeps each client's world the same as the part of the server's that
//! the client may see.
//!
//! The world is cut into *records*: all of one entity, or one page of a resource or a grid, as
//! canonical bytes. An *update* has the records that differ from those that the client has
//! acknowledged, each as a delta. An update is of one tick, and is applied whole or not at all. What
//! it does not mention stays as the client has it, or moves on as both ends expect. A lost update is
//! not sent again: whatever it had still differs from what was acknowledged, and so is in the next.
//!
//! Each time that the server sends, it goes down this table:
//!
//! | File | Job |
//! |---|---|
//! | `shared_state.rs` | What is worked out once for all clients, and one client's window on it |
//! | `despawns.rs` | What entities were as they were despawned, and so who may learn of that |
//! | `interest/` | Interest management: which entities a client sees, and which events it hears |
//! | `record_source.rs`, `record_cache.rs` | Reads each record that has changed once, for every client that needs it |
//! | `replicator.rs` | One client's next update |
//! | `tracked_records.rs`, `tracked_record.rs` | What that client has of each record, and what it should have |
//! | `precision/` | Rounded floats, which are sent only when the client's idea of them has strayed |
//! | `optimism.rs` | Whether the update counts on those in flight to arrive |
//! | `priority.rs`, `bandwidth_budget.rs` | What waits when not everything fits |
//! | `update.rs`, `coding/` | An update as bytes |
//! | `fragmentation.rs` | An update in several datagrams, with forward error correction |
//!
//! A client puts the datagrams together, and reads the update with `receiver.rs`. Both ends keep the
//! delta baselines of `baseline.rs`, a client in `client_baseline.rs`, and `ack.rs` keeps those the same.

mod ack;
mod bandwidth_budget;
mod baseline;
mod client_baseline;
mod coding;
mod despawns;
mod fragmentation;
mod interest;
mod optimism;
mod precision;
mod priority;
mod receiver;
mod record_cache;
mod record_source;
mod replicator;
mod shared_state;
mod tracked_record;
mod tracked_records;
mod update;

use prefetch_index::prefetch_index;

pub use ack::Ack;
pub use coding::{pack_list, unpack_list};
pub use fragmentation::{Assembly, Shard, Spares};
pub use interest::{EventIndex, Eyes, Interest, PoseCache, Viewpoint, Whereabouts};
pub use receiver::{Change, Receiver, Update};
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
    const CACHE_LINE_BYTES: usize = 64;
    // `prefetch_index` takes any index, even one outside its slice. In a slice of bytes that reaches any address.
    let anywhere: &[u8] = &[];
    let first = std::ptr::from_ref(value).addr().wrapping_sub(anywhere.as_ptr().addr());
    for line in 0..size_of::<T>().div_ceil(CACHE_LINE_BYTES) {
        prefetch_index(anywhere, first.wrapping_add(line * CACHE_LINE_BYTES));
    }
    prefetch_index(anywhere, first.wrapping_add(size_of::<T>() - 1));
}
