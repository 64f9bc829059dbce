//! Receipts: how a sender learns what became of its packets.
//!
//! Each packet has a [`Receipt`] for the peer's packets. It names the latest that has come, says how long
//! ago that was, and counts the bytes of all that have come. The sender has kept when each packet went,
//! and how many bytes had gone by then. So one receipt gives it a round trip, for which the two clocks need
//! not agree, and two receipts give it what was delivered and lost between them.
//!
//! A receipt is cumulative, so a lost one is made good by the next. A peer that lies in one changes only
//! how fast it is sent what it would be sent anyway.

use std::collections::VecDeque;

use tickwright_core::{Result, math};

use crate::protocol::wire::{Reader, put};

/// Bytes are counted in units of so many, in a count that wraps.
const UNIT_BYTES: u64 = 32;
/// A packet is remembered for so long after a later one has its receipt, for receipts that are overtaken.
const OVERTAKEN_SECONDS: f64 = 0.5;
/// The most packets that are remembered. A receipt's 16 bits of number are enough to tell them apart.
const MOST_REMEMBERED: usize = 1 << 14;

#[derive(Clone, Copy)]
pub struct Receipt {
    /// The low bits of the number of the latest packet to have come.
    latest: u16,
    /// The time since that came.
    held_milliseconds: u16,
    received_units: u16,
}

impl Receipt {
    pub const MOST_BYTES: usize = 7;

    /// The time is written first, and as one more, so that 0 can mean that there is no receipt.
    pub fn write(receipt: Option<Self>, out: &mut Vec<u8>) {
        let Some(receipt) = receipt else { return put(out, 0) };
        put(out, u64::from(receipt.held_milliseconds) + 1);
        out.extend(receipt.latest.to_le_bytes());
        out.extend(receipt.received_units.to_le_bytes());
    }

    pub fn read(input: &mut Reader<'_>) -> Result<Option<Self>> {
        let Some(held_milliseconds) = input.number()?.checked_sub(1) else { return Ok(None) };
        Ok(Some(Self {
            held_milliseconds: held_milliseconds as u16,
            latest: u16::from_le_bytes(input.array()?),
            received_units: u16::from_le_bytes(input.array()?),
        }))
    }
}

/// The receiver's side.
#[derive(Default)]
pub struct ReceivedPackets {
    /// Packets are numbered from 1, so this is 0 until one has come.
    latest: u64,
    latest_came_at: f64,
    bytes: u64,
}

impl ReceivedPackets {
    pub fn add(&mut self, number: u64, bytes: usize, now: f64) {
        self.bytes += bytes as u64;
        if number > self.latest {
            self.latest = number;
            self.latest_came_at = now;
        }
    }

    /// The receipt for a packet that goes `now`.
    pub fn receipt(&self, now: f64) -> Option<Receipt> {
        if self.latest == 0 {
            return None;
        }
        Some(Receipt {
            latest: self.latest as u16,
            held_milliseconds: ((now - self.latest_came_at) * 1e3).round() as u16,
            received_units: (self.bytes / UNIT_BYTES) as u16,
        })
    }
}

/// What a receipt comes to.
pub struct Feedback {
    pub round_trip_seconds: f64,
    /// When the packet that it names was sent.
    pub sent_at: f64,
    /// What it adds to the receipts before it, if it names a later packet than they did.
    pub delivery: Option<Delivery>,
}

/// What became of a run of packets. Those of runs that follow each other can be added.
#[derive(Clone, Copy, Default)]
pub struct Delivery {
    pub packets: u64,
    pub sent_bytes: f64,
    /// It is negative if packets that were taken for lost have come after all.
    pub lost_bytes: f64,
    /// The time over which they came.
    pub seconds: f64,
    /// The time over which they were sent.
    pub sending_seconds: f64,
}

impl Delivery {
    pub fn add(&mut self, next: &Self) {
        self.packets += next.packets;
        self.sent_bytes += next.sent_bytes;
        self.lost_bytes += next.lost_bytes;
        self.seconds += next.seconds;
        self.sending_seconds += next.sending_seconds;
    }

    /// The same, as if a path that loses this share of whatever it is given had not.
    pub fn without_loss(&self, share: f64) -> Self {
        let lost_bytes = (self.lost_bytes - share * self.sent_bytes) / (1.0 - share);
        Self { lost_bytes, ..*self }
    }

    /// From 0 to 1. There has to be a packet.
    pub fn lost_share(&self) -> f64 {
        (self.lost_bytes / self.sent_bytes).clamp(0.0, 1.0)
    }

    /// How fast they came. Some time has to have passed.
    pub fn bytes_per_second(&self) -> f64 {
        self.sent_bytes * (1.0 - self.lost_share()) / self.seconds
    }

    /// How fast they were sent. It is infinite if they all went at once.
    pub fn sent_bytes_per_second(&self) -> f64 {
        self.sent_bytes / self.sending_seconds
    }
}

/// The sender's side.
#[derive(Default)]
pub struct SentPackets {
    /// The last of these has the number `count`, and the rest run up to it.
    remembered: VecDeque<SentPacket>,
    count: u64,
    bytes: u64,
    latest_confirmed: Option<Confirmed>,
}

#[derive(Clone, Copy)]
struct SentPacket {
    sent_at: f64,
    /// Of this packet and all before it.
    total_bytes: u64,
}

/// A packet that a receipt has named.
#[derive(Clone, Copy)]
struct Confirmed {
    number: u64,
    packet: SentPacket,
    /// When it came, on our clock, and later by the receipt's own journey.
    came_at: f64,
    /// What had been sent by then and had not come, in a count that wraps.
    missing_units: u16,
}

impl SentPackets {
    pub fn next_number(&self) -> u64 {
        self.count + 1
    }

    pub fn add(&mut self, bytes: usize, now: f64) {
        if self.remembered.len() == MOST_REMEMBERED {
            self.remembered.pop_front();
        }
        self.count += 1;
        self.bytes += bytes as u64;
        self.remembered.push_back(SentPacket { sent_at: now, total_bytes: self.bytes });
    }

    /// When the latest packet that is known to have come was sent.
    pub fn confirmed_until(&self) -> f64 {
        self.latest_confirmed.map_or(f64::NEG_INFINITY, |confirmed| confirmed.packet.sent_at)
    }

    /// Takes in a receipt that has come `now`, unless it names no packet that is remembered.
    pub fn confirm(&mut self, receipt: Receipt, now: f64) -> Option<Feedback> {
        let later_packets = (self.count as u16).wrapping_sub(receipt.latest);
        let packet = *self.remembered.iter().nth_back(later_packets.into())?;
        let sent_units = (packet.total_bytes / UNIT_BYTES) as u16;
        let confirmed = Confirmed {
            number: self.count - u64::from(later_packets),
            packet,
            came_at: now - f64::from(receipt.held_milliseconds) / 1e3,
            missing_units: sent_units.wrapping_sub(receipt.received_units),
        };
        // Rounding, or a peer's fast clock, can make it seem to have come before it went.
        let round_trip_seconds = math::max(confirmed.came_at - packet.sent_at, 0.0);
        let delivery = self.advance_to(confirmed);
        Some(Feedback { round_trip_seconds, sent_at: packet.sent_at, delivery })
    }

    fn advance_to(&mut self, new: Confirmed) -> Option<Delivery> {
        if self.latest_confirmed.is_some_and(|old| new.number <= old.number) {
            return None;
        }
        let forgotten_before = new.packet.sent_at - OVERTAKEN_SECONDS;
        while self.remembered.pop_front_if(|packet| packet.sent_at < forgotten_before).is_some() {}

        let old = self.latest_confirmed.replace(new)?;
        let lost_units = new.missing_units.wrapping_sub(old.missing_units).cast_signed();
        Some(Delivery {
            packets: new.number - old.number,
            sent_bytes: (new.packet.total_bytes - old.packet.total_bytes) as f64,
            lost_bytes: f64::from(lost_units) * UNIT_BYTES as f64,
            seconds: new.came_at - old.came_at,
            sending_seconds: new.packet.sent_at - old.packet.sent_at,
        })
    }
}
