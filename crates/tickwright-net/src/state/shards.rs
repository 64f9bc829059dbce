//! An update in several datagrams. Without all of them it is of no use, so on a link that loses some
//! it goes with Reed-Solomon spares: any that come, as many as it has of its own, give it back.

use std::collections::BTreeMap;

use tickwright_core::{Result, math};

use crate::error::malformed;

#[derive(Clone, Copy)]
pub struct Shard<'a> {
    pub update: u64,
    /// The originals come first, and then the spares.
    pub index: usize,
    pub originals: usize,
    pub spares: usize,
    /// Of the update.
    pub length: usize,
    pub bytes: &'a [u8],
}

impl Shard<'_> {
    /// The most shards of one update, and the most of those that are originals.
    pub const MOST: usize = 2560;
    const MOST_ORIGINALS: usize = 1024;
    /// The most bytes that a note adds to one.
    const HEADER_BYTES: usize = 26;

    /// Whether an update can go in notes that have this much room.
    pub fn can_carry(update: &[u8], room: usize) -> bool {
        update.len() <= Self::MOST_ORIGINALS * (room - Self::HEADER_BYTES - 2)
    }

    /// Gives `send` each shard of an update, on a link that loses this share of its packets.
    pub fn cut(update: u64, bytes: &[u8], room: usize, loss: f64, mut send: impl FnMut(Shard<'_>)) {
        let length = bytes.len();
        let originals = length.div_ceil(room - Self::HEADER_BYTES - 2);
        if originals <= 1 {
            return send(Shard { update, index: 0, originals: 1, spares: 0, length, bytes });
        }
        let size = length.div_ceil(originals).next_multiple_of(2);
        let mut padded = bytes.to_vec();
        padded.resize(originals * size, 0);
        // Enough for the expected losses, and two standard deviations more.
        let loss = math::min(loss, 0.5);
        let lost = originals as f64 * loss;
        let spares = ((lost + 2.0 * (lost * (1.0 - loss)).sqrt()) / (1.0 - loss) + 0.5) as usize;
        let spares = match spares {
            0 => Vec::new(),
            _ => reed_solomon_simd::encode(originals, spares, padded.chunks(size))
                .unwrap_or_default(),
        };
        for (index, bytes) in
            padded.chunks(size).chain(spares.iter().map(Vec::as_slice)).enumerate()
        {
            send(Shard { update, index, originals, spares: spares.len(), length, bytes });
        }
    }
}

/// The shards that have come of the latest few updates, by update and index. One that is sent
/// again may have another number of spares, and those do not mix.
#[derive(Default)]
pub struct Assembly(BTreeMap<(u64, usize), BTreeMap<usize, Vec<u8>>>);

impl Assembly {
    /// The update, if this shard completes it.
    pub fn add(&mut self, shard: Shard<'_>) -> Result<Option<Vec<u8>>> {
        const MOST_UPDATES: usize = 16;
        let Shard { update, index, originals, spares, length, bytes } = shard;
        let shards = self.0.entry((update, spares)).or_default();
        shards.insert(index, bytes.to_vec());
        if shards.len() < originals {
            while self.0.len() > MOST_UPDATES && self.0.pop_first().is_some() {}
            return Ok(None);
        }
        let mut shards = self.0.remove(&(update, spares)).unwrap_or_default();
        self.0.retain(|(other, _), _| *other > update);
        let extra = shards.split_off(&originals);
        if shards.len() < originals {
            let (own, extra) = (
                shards.iter().map(|(at, own)| (*at, own)),
                extra.iter().map(|(at, own)| (at - originals, own)),
            );
            let restored = reed_solomon_simd::decode(originals, spares, own, extra);
            shards
                .extend(restored.map_err(|_| malformed("an update's shards do not fit together"))?);
        }
        let mut whole = shards.into_values().collect::<Vec<_>>().concat();
        whole.truncate(length);
        Ok(Some(whole))
    }
}
