//! State sync: each client is sent what differs between the records that it may see and those that
//! it has acknowledged.
//!
//! An update is of one tick, and is applied whole or not at all. What it does not mention stays as
//! the client has it.

mod baseline;
mod outlook;
mod records;
mod scene;
mod shards;
mod sight;
mod update;

pub use baseline::{Ack, Change};
pub use outlook::Outlook;
pub use scene::{Scene, Stage};
pub use shards::{Assembly, Shard};
pub use sight::Viewpoint;
pub use update::{Head, Receiver, Update};

/// Used only to look things up, never for its order.
#[expect(
    clippy::disallowed_types,
    reason = "it is outside any tick, and is never iterated to any effect"
)]
type Lookup<K, V> = std::collections::HashMap<K, V, rustc_hash::FxBuildHasher>;

/// Brings a record into the cache. In a loop that does nothing else the processor waits for many at
/// once, where the real work, with its atomic counts, would wait for each in turn.
fn warm(record: &[u8]) {
    std::hint::black_box((record.first().copied(), record.last().copied()));
}
