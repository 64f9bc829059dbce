//! Notes: what is sent once, and may be lost, repeated or late. Each is of one round.

use tickwright_core::__net::SeatInputs;
use tickwright_core::{Field, Result};

use super::delta;
use super::wire::{Reader, put_all};
use crate::error::malformed;
use crate::limits;
use crate::replication::{Ack, Shard};

pub enum Note<'a> {
    /// From the server.
    Stamp(Stamp),
    /// From a client, and in fair mode from the server too.
    Inputs(Inputs),
    /// From the server, in state sync.
    Shard(Shard<'a>),
    /// From a client, in state sync. It has heard the events of the ticks before `events_before`.
    Ack { updates: Ack, events_before: u64 },
}

/// The server's clock.
#[derive(Clone, Copy)]
pub struct Stamp {
    /// How many ticks it has completed.
    pub tick: u64,
    /// How many more its clock has got to.
    pub owed: f64,
    /// Of real time. It is 0 while the server is paused or waiting.
    pub speed: f64,
    /// The warp that it is achieving while it leaps, when its speed is 0; and otherwise 0.
    pub leaping: f64,
}

/// The real inputs of some ticks in a row.
pub struct Inputs {
    pub first: u64,
    pub ticks: Vec<SeatInputs>,
}

/// A fraction is sent in so many parts.
const PARTS: f64 = 256.0;

impl<'a> Note<'a> {
    /// Inputs are cut short after the ticks that fit in `room`.
    pub fn encode(&self, round: u32, room: usize) -> Vec<u8> {
        let (mut bytes, head) = (Vec::new(), u64::from(round) << 2);
        let out = &mut bytes;
        match self {
            Self::Stamp(Stamp { tick, owed, speed, leaping }) => {
                put_all(out, [head, *tick, (owed * PARTS) as u64]);
                // Rounded up, since a speed of 0 means that the server stands still.
                put_all(out, [speed, leaping].map(|speed| (speed * PARTS).ceil() as u64));
            }
            Self::Inputs(inputs) => _ = inputs.write(0, round, room, out),
            Self::Shard(Shard { update, index, originals, spares, length, bytes }) => {
                put_all(out, [head | 2, *update]);
                put_all(out, [index, originals, spares, length].map(|count| *count as u64));
                out.extend_from_slice(bytes);
            }
            Self::Ack { updates: Ack { latest, missed }, events_before } => {
                put_all(out, [head | 3, *latest, *missed, *events_before]);
            }
        }
        bytes
    }

    pub fn round_of(bytes: &[u8]) -> Result<u32> {
        Reader(bytes).number().map(|head| (head >> 2) as u32)
    }

    pub fn decode(bytes: &'a [u8]) -> Result<Self> {
        let mut input = Reader(bytes);
        Ok(match input.number()? & 3 {
            0 => {
                let tick = input.number()?;
                let mut fraction =
                    || input.size(1 << 16, "a clock").map(|parts| parts as f64 / PARTS);
                let (owed, speed) = (fraction()?, fraction()?);
                let leaping = input.number()? as f64 / PARTS;
                Self::Stamp(Stamp { tick, owed, speed, leaping })
            }
            1 => Self::Inputs(Inputs::decode(&mut input)?),
            2 => {
                let update = input.number()?;
                let mut count = || input.size(Shard::MOST, "a count of shards");
                let (index, originals, spares) = (count()?, count()?, count()?);
                let length = input.size(originals * input.0.len(), "an update")?;
                Self::Shard(Shard { update, index, originals, spares, length, bytes: input.0 })
            }
            _ => Self::Ack {
                updates: Ack { latest: input.number()?, missed: input.number()? },
                events_before: input.number()?,
            },
        })
    }
}

impl Inputs {
    /// The most ticks in one note.
    pub const MOST: u64 = 64;
    /// The most bytes of one of them.
    pub const MOST_BYTES: usize = (limits::INPUT_BYTES + 4) * limits::SEATS_PER_CLIENT;

    /// Writes a note of those ticks after the first `skipped` that fit in `room`, and counts them.
    fn write(&self, skipped: usize, round: u32, room: usize, out: &mut Vec<u8>) -> usize {
        put_all(out, [u64::from(round) << 2 | 1, self.first + skipped as u64]);
        let mut last = Vec::new();
        for (written, inputs) in self.ticks[skipped..].iter().enumerate() {
            let (before, inputs) = (out.len(), inputs.to_bytes());
            delta::write_sized(&last, &inputs, out);
            last = inputs;
            if out.len() > room {
                out.truncate(before);
                return written;
            }
        }
        self.ticks.len() - skipped
    }

    /// Whether one note holds them all, in any round.
    pub fn fit(&self, room: usize) -> bool {
        self.write(0, u32::MAX, room, &mut Vec::new()) == self.ticks.len()
    }

    /// As notes. If that takes over three, they are the oldest, which a fair server is waiting for, and
    /// the two newest.
    pub fn notes(&self, round: u32, room: usize) -> Vec<Vec<u8>> {
        let (mut notes, mut skipped) = (Vec::new(), 0);
        while skipped < self.ticks.len() {
            let mut note = Vec::new();
            skipped += self.write(skipped, round, room, &mut note).max(1);
            if notes.len() == 3 {
                notes.remove(1);
            }
            notes.push(note);
        }
        notes
    }

    fn decode(input: &mut Reader<'_>) -> Result<Self> {
        let (first, mut ticks, mut last) = (input.number()?, Vec::new(), Vec::new());
        while !input.0.is_empty() {
            if ticks.len() as u64 == Self::MOST || first.checked_add(Self::MOST).is_none() {
                return Err(malformed("a note has the inputs of too many ticks"));
            }
            last = delta::read_sized(&last, Self::MOST_BYTES, input)?;
            ticks.push(SeatInputs::from_bytes(&last)?);
        }
        Ok(Self { first, ticks })
    }

    /// About the bytes that it unpacks to.
    pub fn size(&self) -> usize {
        self.ticks.iter().map(|inputs| inputs.to_bytes().len()).sum()
    }

    /// Each tick's number, and its inputs.
    pub fn by_tick(self) -> impl Iterator<Item = (u64, SeatInputs)> {
        self.ticks.into_iter().zip(0..).map(move |(inputs, at)| (self.first + at, inputs))
    }
}
