//! The unreliable messages, which are sent once and may be lost, repeated or late.
//!
//! They are most of the traffic, so they are encoded by hand, in variable-length numbers. The first number
//! has the message's kind in its low two bits and its epoch above those. A receiver can so drop a message
//! from another epoch without reading the rest.

use tickwright_core::Result;

use super::InputBatch;
use super::wire::{Reader, put, put_all};
use crate::replication::{Ack, Shard};

pub enum Unreliable<'a> {
    /// From the server, for the client's clock sync.
    ServerTime(ServerTime),
    /// From a client. In fair mode the server also passes them on to the others.
    Inputs(InputBatch),
    /// From the server, in state sync: an update, or a part of one.
    Shard(Shard<'a>),
    /// From a client, in state sync: the updates that it has applied. It has also heard the events of the
    /// ticks before `events_before`.
    Ack { updates: Ack, events_before: u64 },
}

/// Where the server's clock is, and how fast it is going.
#[derive(Clone, Copy)]
pub struct ServerTime {
    /// How many ticks the server has completed.
    pub tick: u64,
    /// How far beyond those its clock has got, in ticks.
    pub ticks_owed: f64,
    /// As a multiple of real time. It is 0 while the server is paused, waiting or in time warp.
    pub speed: f64,
    /// The speed that the server is achieving in time warp, and otherwise 0. It warps when it is set to
    /// run too fast for any client to predict.
    pub warp_speed: f64,
}

// The kinds of message.
const SERVER_TIME: u64 = 0;
pub(super) const INPUTS: u64 = 1;
const SHARD: u64 = 2;
const ACK: u64 = 3;
const KIND_BITS: u32 = 2;

/// A fraction is sent as a whole number of so many parts.
const PARTS: f64 = 256.0;

pub(super) fn put_header(out: &mut Vec<u8>, epoch: u32, kind: u64) {
    put(out, u64::from(epoch) << KIND_BITS | kind);
}

impl<'a> Unreliable<'a> {
    /// Inputs are cut short after the ticks that fit in `room`.
    pub fn encode(&self, epoch: u32, room: usize) -> Vec<u8> {
        let mut out = Vec::new();
        match self {
            Self::ServerTime(time) => {
                put_header(&mut out, epoch, SERVER_TIME);
                time.write(&mut out);
            }
            Self::Inputs(batch) => {
                batch.write(0, epoch, room, &mut out);
            }
            Self::Shard(shard) => {
                out.reserve(room);
                put_header(&mut out, epoch, SHARD);
                write_shard(shard, &mut out);
            }
            Self::Ack { updates, events_before } => {
                put_header(&mut out, epoch, ACK);
                put_all(&mut out, [updates.latest, updates.missed, *events_before]);
            }
        }
        out
    }

    pub fn epoch_of(bytes: &[u8]) -> Result<u32> {
        let header = Reader(bytes).number()?;
        Ok((header >> KIND_BITS) as u32)
    }

    pub fn decode(bytes: &'a [u8]) -> Result<Self> {
        let mut input = Reader(bytes);
        let kind = input.number()? % (1 << KIND_BITS);
        match kind {
            SERVER_TIME => Ok(Self::ServerTime(ServerTime::read(&mut input)?)),
            INPUTS => Ok(Self::Inputs(InputBatch::read(&mut input)?)),
            SHARD => Ok(Self::Shard(read_shard(input)?)),
            _ => {
                let updates = Ack { latest: input.number()?, missed: input.number()? };
                Ok(Self::Ack { updates, events_before: input.number()? })
            }
        }
    }
}

impl ServerTime {
    pub fn is_warping(&self) -> bool {
        self.warp_speed > 0.0
    }

    fn write(&self, out: &mut Vec<u8>) {
        put(out, self.tick);
        put(out, (self.ticks_owed * PARTS) as u64);
        // Speeds are rounded up, since 0 means that the server stands still.
        put(out, (self.speed * PARTS).ceil() as u64);
        put(out, (self.warp_speed * PARTS).ceil() as u64);
    }

    fn read(input: &mut Reader<'_>) -> Result<Self> {
        /// These two drive the client's clock, and so bound the ticks that it runs in a frame.
        const MOST_PARTS: usize = 1 << 16;
        Ok(Self {
            tick: input.number()?,
            ticks_owed: input.size(MOST_PARTS, "a clock")? as f64 / PARTS,
            speed: input.size(MOST_PARTS, "a clock")? as f64 / PARTS,
            warp_speed: input.number()? as f64 / PARTS,
        })
    }
}

fn write_shard(shard: &Shard<'_>, out: &mut Vec<u8>) {
    put(out, shard.update);
    for count in [shard.index, shard.originals, shard.spares, shard.length] {
        put(out, count as u64);
    }
    out.extend_from_slice(shard.bytes);
}

fn read_shard(mut input: Reader<'_>) -> Result<Shard<'_>> {
    let update = input.number()?;
    let index = input.size(Shard::MOST, "a count of shards")?;
    let originals = input.size(Shard::MOST, "a count of shards")?;
    let spares = input.size(Shard::MOST, "a count of shards")?;
    // An update's shards are all of one size, so this one bounds the whole.
    let length = input.size(originals * input.0.len(), "an update")?;
    Ok(Shard { update, index, originals, spares, length, bytes: input.0 })
}
