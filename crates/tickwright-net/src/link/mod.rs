//! A link: reliable and unreliable messages between two peers, over datagrams that may be lost.
//!
//! A link does no I/O and reads no clock. Its owner queues messages, calls [`Link::flush`] with the time
//! to get the datagrams to send, and gives [`Link::receive`] the packets that come. The server and the
//! client use the same code.
//!
//! Reliable messages are laid end to end as one stream, which is cut into numbered segments. Each segment
//! is sent until it is acknowledged, so the messages arrive once and in order. An unreliable message is
//! sent once. Both travel as the frames of packets, and every packet also has an acknowledgement and a
//! header that measures the link.
//!
//! | File | Job |
//! |---|---|
//! | `datagram.rs` | the kinds of datagram: the handshake's, a packet, and closing |
//! | `packet.rs` | a packet's header and frames, as bytes |
//! | `resend.rs` | the sending end of the stream: cutting segments, and resending those that are lost |
//! | `reassembly.rs` | the receiving end: putting segments in order, and finding the messages in them |
//! | `ack.rs` | the selective acknowledgement that passes between those two |
//! | `receipt.rs` | what each end tells the other of its packets |
//! | `round_trip.rs` | estimating the round trip and its jitter |
//! | `loss.rs` | estimating the share of packets that are lost |
//! | `congestion/` | finding how fast the path lets it send, and keeping to that |
//! | `delay.rs` | holding everything back, for a delayed spectator |

mod ack;
mod congestion;
mod datagram;
mod delay;
mod loss;
mod packet;
mod reassembly;
mod receipt;
mod resend;
mod round_trip;
#[cfg(test)]
mod tests;

pub use datagram::Datagram;
use tickwright_core::{Result, math};

use self::ack::Ack;
use self::congestion::{CongestionControl, Pacer};
use self::delay::{Delay, Held};
use self::loss::LossEstimator;
use self::packet::{Frame, Header, Outbox, Packer};
use self::reassembly::ReceiveBuffer;
use self::receipt::{ReceivedPackets, SentPackets};
use self::resend::{Allowance, SendBuffer};
use self::round_trip::RoundTripEstimator;
use crate::protocol::wire::Reader;
use crate::rate_limit::TokenBucket;

/// The most bytes of a datagram that come before its frames.
const OVERHEAD_BYTES: usize = Datagram::HEADER_BYTES + Header::MOST_BYTES + Ack::MOST_BYTES;
/// How long an acknowledgement waits for a packet to ride in, before one is sent just for it.
const ACK_DELAY_SECONDS: f64 = 0.03;
/// How long a link with nothing to say stays silent.
const KEEP_ALIVE_SECONDS: f64 = 0.1;
/// The most of a congested link's room that is kept for the reliable messages that wait to be sent or resent.
const RELIABLE_SHARE: f64 = 0.75;

/// One end of a link. Its times are in seconds, on its owner's clock.
pub struct Link {
    /// The secret from the handshake, which every packet carries.
    pub key: u64,
    /// When the last packet came.
    pub heard_at: f64,
    /// When the last packet went, and when the next has to, if nothing else has made one.
    sent_at: f64,
    packet_due_at: f64,
    datagram_size: usize,

    /// Limits the bytes of reliable messages, whether sent or resent.
    pace: TokenBucket,
    send_buffer: SendBuffer,
    receive_buffer: ReceiveBuffer,
    /// The unreliable messages for the next flush.
    unreliable: Outbox,
    delay: Option<Delay>,

    sent: SentPackets,
    received: ReceivedPackets,
    round_trip: RoundTripEstimator,
    loss: LossEstimator,
    congestion: CongestionControl,
    pacer: Pacer,
}

/// What a packet brought, besides segments of the reliable stream.
pub struct Arrival<'a> {
    pub unreliable: Vec<&'a [u8]>,
    /// Whether no packet that was sent after it has come before it.
    pub is_latest: bool,
}

/// A link's estimates of the path that it is on.
#[derive(Clone, Copy)]
pub struct Quality {
    pub round_trip_seconds: f64,
    /// The mean deviation of the round trip.
    pub jitter_seconds: f64,
    /// The share of our packets that the peer says it does not get, from 0 to 1.
    pub loss: f64,
}

impl Link {
    /// `bytes_per_second` is the pace of reliable messages.
    pub fn new(key: u64, datagram_size: usize, bytes_per_second: f64, now: f64) -> Self {
        // A burst has to hold a whole segment, however slow the pace.
        let burst_bytes = math::max(bytes_per_second / 10.0, 2.0 * datagram_size as f64);
        Self {
            key,
            heard_at: now,
            sent_at: now,
            packet_due_at: now,
            datagram_size,
            pace: TokenBucket::new(bytes_per_second, burst_bytes),
            send_buffer: SendBuffer::default(),
            receive_buffer: ReceiveBuffer::default(),
            unreliable: Outbox::default(),
            delay: None,
            sent: SentPackets::default(),
            received: ReceivedPackets::default(),
            round_trip: RoundTripEstimator::default(),
            loss: LossEstimator::default(),
            // As much again may go in unreliable messages.
            congestion: CongestionControl::new(2.0 * bytes_per_second),
            pacer: Pacer::default(),
        }
    }

    /// The most bytes in an unreliable message, or in a segment.
    pub fn room(&self) -> usize {
        self.datagram_size - OVERHEAD_BYTES - Frame::MOST_HEADER_BYTES
    }

    /// Holds back all that it is given from here on by so many seconds. The pace is as for a new link.
    pub fn delay_by(&mut self, seconds: f64, bytes_per_second: f64, now: f64) {
        self.delay = Some(Delay::new(seconds, bytes_per_second, now));
    }

    pub fn is_delayed(&self) -> bool {
        self.delay.is_some()
    }

    /// Queues a message of any length, which will arrive once and in order.
    pub fn send_reliable(&mut self, message: &[u8]) {
        match &mut self.delay {
            Some(delay) => delay.hold(Held::Reliable(message.to_vec())),
            None => self.send_buffer.push(message),
        }
    }

    /// Queues a message that fits the [room](Self::room). It may be lost, repeated or overtaken.
    pub fn send_unreliable(&mut self, message: impl AsRef<[u8]>) {
        let message = message.as_ref();
        match &mut self.delay {
            Some(delay) => delay.hold(Held::Unreliable(message.to_vec())),
            None => self.unreliable.push(message),
        }
    }

    /// The bytes of reliable messages that have yet to go.
    pub fn backlog(&self) -> usize {
        self.send_buffer.backlog() + self.delay.as_ref().map_or(0, Delay::backlog)
    }

    /// The backlog that is not delayed, without its longest message. One message may be a whole world.
    pub fn backlog_besides_longest(&self) -> usize {
        self.send_buffer.backlog_besides_longest()
    }

    /// Whether the peer takes what it is sent, so that any backlog is the sender's own doing.
    pub fn is_keeping_up(&self) -> bool {
        self.send_buffer.is_window_open()
    }

    /// Whether every reliable message has arrived.
    pub fn is_delivered(&self) -> bool {
        self.send_buffer.is_delivered() && !self.delay.as_ref().is_some_and(Delay::has_reliable)
    }

    /// Lets the next flush send as much as the pace allows in so many seconds.
    pub fn allow_for(&mut self, seconds: f64) {
        self.pace.grant(seconds);
    }

    /// Makes the next flush send a packet, though no time has passed since the last.
    pub fn force_keep_alive(&mut self) {
        self.packet_due_at = self.sent_at;
    }

    /// When the last packet went.
    pub fn sent_at(&self) -> f64 {
        self.sent_at
    }

    /// When the latest packet that the peer is known to have had was sent.
    pub fn confirmed_until(&self) -> f64 {
        self.sent.confirmed_until()
    }

    pub fn quality(&self) -> Quality {
        Quality {
            round_trip_seconds: self.round_trip.smoothed_seconds(),
            jitter_seconds: self.round_trip.jitter_seconds(),
            loss: self.loss.outgoing_share(),
        }
    }

    /// Whether the path has lately been found to carry less than the link may want to send.
    pub fn is_congested(&self) -> bool {
        self.congestion.limit().is_some()
    }

    /// The bytes of unreliable messages that the path has room for, if no more follow for so many seconds.
    /// There is no bound unless it is congested.
    pub fn unreliable_budget(&self, now: f64, seconds: f64) -> f64 {
        let Some(room_bytes) = self.pacer.room_bytes(now, seconds) else { return f64::INFINITY };
        let room_bytes = math::max(room_bytes, 0.0);
        let timeout_seconds = self.resend_timeout_seconds();
        let lost_bytes =
            self.send_buffer.lost_bytes(now, self.sent.confirmed_until(), timeout_seconds);
        let waiting_bytes = self.send_buffer.backlog() + lost_bytes;
        room_bytes - math::min(waiting_bytes as f64, RELIABLE_SHARE * room_bytes)
    }

    /// The time after which what has not been acknowledged is taken to be lost.
    pub fn resend_timeout_seconds(&self) -> f64 {
        resend::timeout_seconds(&self.round_trip)
    }

    /// Takes in the body of a packet. Any reliable messages that it completes are then to be had from
    /// [`next_reliable`](Self::next_reliable).
    pub fn receive<'a>(&mut self, now: f64, body: &'a [u8]) -> Result<Arrival<'a>> {
        let mut input = Reader(body);
        let header = Header::read(&mut input)?;
        let is_latest = self.loss.count_packet(header.number, header.loss);
        self.received.add(header.number, body.len(), now);
        if let Some(feedback) = header.receipt.and_then(|receipt| self.sent.confirm(receipt, now)) {
            self.round_trip.sample(feedback.round_trip_seconds);
            self.congestion.observe(&feedback);
        }
        self.send_buffer.acknowledge(&Ack::read(&mut input)?)?;
        self.heard_at = now;

        let mut unreliable = Vec::new();
        while !input.0.is_empty() {
            match Frame::read(&mut input, body.len())? {
                Frame::Unreliable(message) => unreliable.push(message),
                Frame::Segment { number, bytes } => {
                    self.receive_buffer.insert(number, bytes)?;
                    self.packet_due_at = math::min(self.packet_due_at, now + ACK_DELAY_SECONDS);
                }
            }
        }
        self.validate();
        Ok(Arrival { unreliable, is_latest })
    }

    /// The next reliable message to have come whole. It is an error if it is longer than `most_bytes`.
    pub fn next_reliable(&mut self, most_bytes: usize) -> Result<Option<Vec<u8>>> {
        self.receive_buffer.next_message(most_bytes)
    }

    /// Whether a flush might send anything.
    pub fn needs_flush(&self, now: f64) -> bool {
        !self.unreliable.is_empty()
            || now >= self.packet_due_at
            || !self.is_delivered()
            || self.is_delayed()
    }

    /// Gives `send` the datagrams that are to go now.
    pub fn flush(&mut self, now: f64, mut send: impl FnMut(&[u8])) {
        self.congestion.update(now);
        self.pacer.advance(now, self.congestion.limit());
        self.release_delayed(now);
        let packets = self.pack_frames(now);
        if packets.is_empty() {
            return;
        }
        for frames in packets {
            let datagram = self.wrap(&frames, now);
            debug_assert!(datagram.len() <= self.datagram_size, "a packet outgrew its datagram");
            send(&datagram);
        }
        self.sent_at = now;
        self.packet_due_at = now + KEEP_ALIVE_SECONDS;
        self.validate();
    }

    fn release_delayed(&mut self, now: f64) {
        let Some(delay) = &mut self.delay else { return };
        while let Some(held) = delay.release(now) {
            match held {
                Held::Reliable(message) => self.send_buffer.push(&message),
                Held::Unreliable(message) => self.unreliable.push(&message),
            }
        }
    }

    /// The frames of each packet that is to go now.
    fn pack_frames(&mut self, now: f64) -> Vec<Vec<u8>> {
        let mut packer = Packer::new(self.datagram_size - OVERHEAD_BYTES);
        // A full queue drops the end of a flush, which must not be the few segments of an overdrawn link.
        if self.pacer.is_overdrawn() {
            self.pack_segments(now, &mut packer);
            self.unreliable.empty_into(&mut packer);
        } else {
            self.unreliable.empty_into(&mut packer);
            self.pack_segments(now, &mut packer);
        }
        if now >= self.packet_due_at {
            packer.ensure_one_packet();
        }
        self.send_buffer.repeat_in_spare_room(now, self.loss.outgoing_share(), &mut packer);
        packer.finish()
    }

    fn pack_segments(&mut self, now: f64, packer: &mut Packer) {
        let segment_bytes = self.room();
        let timeout_seconds = self.resend_timeout_seconds();
        let confirmed_until = self.sent.confirmed_until();
        let most_bytes = self.pacer.segment_bytes();
        let allowance = &mut Allowance { now, pace: &mut self.pace, most_bytes, spent_bytes: 0 };
        // Resends come before new segments, since the peer can use nothing beyond a gap.
        self.send_buffer.resend_lost(confirmed_until, timeout_seconds, allowance, packer);
        self.send_buffer.send_new(segment_bytes, allowance, packer);
        self.pacer.charge_segments(allowance.spent_bytes);
    }

    /// Makes a datagram of a packet's frames.
    fn wrap(&mut self, frames: &[u8], now: f64) -> Vec<u8> {
        let header = Header {
            number: self.sent.next_number(),
            loss: self.loss.report(),
            receipt: self.received.receipt(now),
        };
        let mut datagram = Vec::with_capacity(OVERHEAD_BYTES + frames.len());
        Datagram::begin_packet(self.key, &mut datagram);
        header.write(&mut datagram);
        self.receive_buffer.write_ack(&mut datagram);
        datagram.extend_from_slice(frames);

        let body_bytes = datagram.len() - Datagram::HEADER_BYTES;
        self.sent.add(body_bytes, now);
        self.pacer.charge(body_bytes);
        datagram
    }

    /// In a debug build, checks what has to hold whatever a peer sends.
    fn validate(&self) {
        if cfg!(debug_assertions) {
            self.send_buffer.validate(self.room());
            self.receive_buffer.validate();
        }
    }
}
