//! The body of a packet, as bytes.
//!
//! A body is a [`Header`], an acknowledgement, and then any number of [`Frame`]s. A packet with no frames
//! is a keep-alive, or carries only the acknowledgement. Packets are numbered only to measure the link: none
//! is ever sent again, though the segments in it may be.

use tickwright_core::Result;

use super::receipt::Receipt;
use crate::protocol::wire::{Reader, put};

/// What each packet tells the peer, so that both can measure the link.
pub struct Header {
    /// It counts from 1.
    pub number: u64,
    /// The share of the receiver's packets that the sender is not getting, in 255ths.
    pub loss: u8,
    /// For the receiver's packets, if any has come.
    pub receipt: Option<Receipt>,
}

impl Header {
    pub const MOST_BYTES: usize = 11 + Receipt::MOST_BYTES;

    pub fn write(&self, out: &mut Vec<u8>) {
        put(out, self.number);
        out.push(self.loss);
        Receipt::write(self.receipt, out);
    }

    pub fn read(input: &mut Reader<'_>) -> Result<Self> {
        Ok(Self { number: input.number()?, loss: input.byte()?, receipt: Receipt::read(input)? })
    }
}

/// A frame begins with twice its length, plus one if it is a segment. A segment's number follows that.
pub enum Frame<'a> {
    /// A whole unreliable message.
    Unreliable(&'a [u8]),
    /// A piece of the reliable stream.
    Segment { number: u64, bytes: &'a [u8] },
}

impl<'a> Frame<'a> {
    /// The most bytes that come before a frame's payload.
    pub const MOST_HEADER_BYTES: usize = 12;

    pub fn read(input: &mut Reader<'a>, packet_bytes: usize) -> Result<Self> {
        let length_and_kind = input.size(2 * packet_bytes + 1, "a frame")?;
        let length = length_and_kind / 2;
        if length_and_kind & 1 == 0 {
            return Ok(Self::Unreliable(input.take(length)?));
        }
        let number = input.number()?;
        Ok(Self::Segment { number, bytes: input.take(length)? })
    }

    fn write(&self, out: &mut Vec<u8>) {
        let twice_length = 2 * self.payload().len() as u64;
        match self {
            Self::Unreliable(_) => put(out, twice_length),
            Self::Segment { number, .. } => {
                put(out, twice_length + 1);
                put(out, *number);
            }
        }
        out.extend_from_slice(self.payload());
    }

    /// The most bytes that it takes in a packet.
    pub fn most_bytes(&self) -> usize {
        Self::MOST_HEADER_BYTES + self.payload().len()
    }

    fn payload(&self) -> &'a [u8] {
        match self {
            Self::Unreliable(bytes) | Self::Segment { bytes, .. } => bytes,
        }
    }
}

/// Unreliable messages that wait for a flush, end to end in a buffer that is used again.
#[derive(Default)]
pub struct Outbox {
    bytes: Vec<u8>,
    lengths: Vec<usize>,
}

impl Outbox {
    pub fn is_empty(&self) -> bool {
        self.lengths.is_empty()
    }

    pub fn push(&mut self, message: &[u8]) {
        self.bytes.extend_from_slice(message);
        self.lengths.push(message.len());
    }

    pub fn empty_into(&mut self, packer: &mut Packer) {
        /// The memory that it keeps, unless it has just needed more.
        const IDLE_CAPACITY_BYTES: usize = 4096;
        let mut rest = &self.bytes[..];
        for length in self.lengths.drain(..) {
            let (message, later) = rest.split_at(length);
            packer.add(Frame::Unreliable(message));
            rest = later;
        }
        self.bytes.shrink_to(IDLE_CAPACITY_BYTES.max(4 * self.bytes.len()));
        self.bytes.clear();
    }
}

/// Packs the frames of one flush into packets, in order. It begins a packet when the last one is full.
pub struct Packer {
    /// How many bytes of frames a packet holds.
    capacity: usize,
    packets: Vec<Vec<u8>>,
}

impl Packer {
    pub fn new(capacity: usize) -> Self {
        Self { capacity, packets: Vec::new() }
    }

    pub fn add(&mut self, frame: Frame<'_>) {
        let fits = self.spare_bytes().is_some_and(|spare| frame.most_bytes() <= spare);
        if !fits {
            self.packets.push(Vec::with_capacity(self.capacity));
        }
        frame.write(self.packets.last_mut().expect("a packet has been begun"));
    }

    /// Has a packet go even if there are no frames.
    pub fn ensure_one_packet(&mut self) {
        if self.packets.is_empty() {
            self.packets.push(Vec::new());
        }
    }

    /// The room that is left in the last packet, if any is to go.
    pub fn spare_bytes(&self) -> Option<usize> {
        Some(self.capacity.saturating_sub(self.packets.last()?.len()))
    }

    /// The frames of each packet.
    pub fn finish(self) -> Vec<Vec<u8>> {
        self.packets
    }
}
