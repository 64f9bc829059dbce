//! State sync: each client is sent what differs between the records that it may see and those that
//! it has acknowledged.
//!
//! An update is of one tick, and is applied whole or not at all. What it does not mention stays as
//! the client has it.

mod baseline;
mod budget;
mod containers;
mod despawns;
mod index;
mod outlook;
mod places;
mod records;
mod scene;
mod shards;
mod sight;
mod tracked;
mod update;
mod view;

use prefetch_index::prefetch_index;

pub use baseline::{Ack, Change};
pub use outlook::Outlook;
pub use scene::{Scene, Stage};
pub use shards::{Assembly, Shard};
pub use sight::Viewpoint;
pub use update::{Head, Receiver, Update};
pub use view::View;

/// Used only to look things up, never for its order.
#[expect(
    clippy::disallowed_types,
    reason = "it is outside any tick, and is never iterated to any effect"
)]
type Lookup<K, V> = std::collections::HashMap<K, V, rustc_hash::FxBuildHasher>;

/// Starts bringing a value into the cache. In a loop that does nothing else the processor waits for
/// many at once, where the real work would wait for each in turn.
#[inline]
fn warm<T>(value: &T) {
    let alone = std::slice::from_ref(value);
    prefetch_index(alone, 0);
    // Where the next would begin is in its last line, or just past that.
    prefetch_index(alone, 1);
}
