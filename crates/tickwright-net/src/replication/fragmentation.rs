//! Fragmentation, with forward error correction: an update in several datagrams.
//!
//! An update that does not fit one datagram is cut into *shards* of one size. It is of no use unless
//! it is whole, and a lost shard is never sent again. So on a link that loses packets the *originals*
//! go with Reed-Solomon *spares*: any shards that arrive, as many as there are originals, give the
//! update back.

use std::collections::BTreeMap;

use tickwright_core::{Result, math};

use crate::error::malformed;

/// One datagram's worth of an update.
#[derive(Clone, Copy)]
pub struct Shard<'a> {
    /// The update's number.
    pub update: u64,
    /// The originals come first, and then the spares.
    pub index: usize,
    pub originals: usize,
    pub spares: usize,
    /// The bytes of the whole update, without the padding of its last shard.
    pub length: usize,
    pub bytes: &'a [u8],
}

/// How many spares an update of several shards is to have.
#[derive(Clone, Copy)]
pub struct Spares {
    /// Enough for a link that loses this share of its packets,
    pub loss: f64,
    /// and so many more.
    pub extra: usize,
}

impl Shard<'_> {
    /// The most shards of one update.
    pub const MOST: usize = 2560;
    const MOST_ORIGINALS: usize = 1024;
    /// The most bytes that a message adds to a shard.
    const HEADER_BYTES: usize = 26;

    /// The most bytes of an update in a message with this much room. Two are left for rounding a shard's
    /// size up to an even number, which the Reed-Solomon coder needs.
    fn capacity(room: usize) -> usize {
        room - Self::HEADER_BYTES - 2
    }

    /// Whether an update can go in messages that have this much room.
    pub fn can_carry(update: &[u8], room: usize) -> bool {
        update.len() <= Self::MOST_ORIGINALS * Self::capacity(room)
    }

    /// Whether an update goes in a single message that has this much room, and so with no spares.
    pub fn fits_one(update: &[u8], room: usize) -> bool {
        update.len() <= Self::capacity(room)
    }

    /// Gives `send` each shard of an update.
    pub fn cut(
        update: u64,
        bytes: &[u8],
        room: usize,
        spares: Spares,
        mut send: impl FnMut(Shard<'_>),
    ) {
        let length = bytes.len();
        let originals = length.div_ceil(Self::capacity(room));
        if originals <= 1 {
            send(Shard { update, index: 0, originals: 1, spares: 0, length, bytes });
            return;
        }
        let shard_bytes = length.div_ceil(originals).next_multiple_of(2);
        let mut padded = bytes.to_vec();
        padded.resize(originals * shard_bytes, 0);

        let spare_shards = match spares_needed(originals, spares.loss) + spares.extra {
            0 => Vec::new(),
            count => reed_solomon_simd::encode(originals, count, padded.chunks(shard_bytes))
                .unwrap_or_default(),
        };
        let spares = spare_shards.len();
        let shards = padded.chunks(shard_bytes).chain(spare_shards.iter().map(Vec::as_slice));
        for (index, bytes) in shards.enumerate() {
            send(Shard { update, index, originals, spares, length, bytes });
        }
    }
}

/// Enough spares for the expected losses and two standard deviations more, given that spares are
/// lost too.
fn spares_needed(originals: usize, loss: f64) -> usize {
    let loss = math::min(loss, 0.5);
    let expected_losses = originals as f64 * loss;
    let deviation = (expected_losses * (1.0 - loss)).sqrt();
    let spares = (expected_losses + 2.0 * deviation) / (1.0 - loss);
    (spares + 0.5) as usize
}

/// A client's reassembly of the latest few updates.
#[derive(Default)]
pub struct Assembly {
    unfinished: BTreeMap<Encoding, ShardsByIndex>,
}

/// An update that is sent again may have another number of spares, and those shards do not mix.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Encoding {
    update: u64,
    spares: usize,
}

type ShardsByIndex = BTreeMap<usize, Vec<u8>>;

impl Assembly {
    const MOST_UNFINISHED: usize = 16;

    /// Keeps a shard, and gives its update if that is now complete.
    pub fn add(&mut self, shard: Shard<'_>) -> Result<Option<Vec<u8>>> {
        let encoding = Encoding { update: shard.update, spares: shard.spares };
        let arrived = self.unfinished.entry(encoding).or_default();
        arrived.insert(shard.index, shard.bytes.to_vec());
        if arrived.len() < shard.originals {
            while self.unfinished.len() > Self::MOST_UNFINISHED {
                self.unfinished.pop_first();
            }
            return Ok(None);
        }
        let arrived = self.unfinished.remove(&encoding).unwrap_or_default();
        // An older update would not be applied after this one.
        self.unfinished.retain(|other, _| other.update > shard.update);

        let originals = restore_originals(arrived, shard.originals, shard.spares)?;
        let mut update = originals.into_values().collect::<Vec<_>>().concat();
        update.truncate(shard.length);
        Ok(Some(update))
    }
}

/// All of the originals, from enough shards of either sort.
fn restore_originals(
    mut shards: ShardsByIndex,
    original_count: usize,
    spare_count: usize,
) -> Result<ShardsByIndex> {
    let spares = shards.split_off(&original_count);
    if shards.len() < original_count {
        let originals = shards.iter().map(|(index, bytes)| (*index, bytes));
        let spares = spares.iter().map(|(index, bytes)| (index - original_count, bytes));
        let restored = reed_solomon_simd::decode(original_count, spare_count, originals, spares)
            .map_err(|_| malformed("an update's shards do not fit together"))?;
        shards.extend(restored);
    }
    Ok(shards)
}
