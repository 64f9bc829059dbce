//! A link: reliable messages and unreliable notes between two peers, over datagrams.
//!
//! It does no I/O and reads no clock. A packet's body is a header that measures the link, an
//! acknowledgement, and frames, each of which is a note or a segment of the stream of messages.

mod datagram;
mod delay;
mod quality;
mod stream;

pub use datagram::Datagram;
pub use quality::Quality;
use tickwright_core::{Result, math};

use self::delay::{Delay, Held};
use self::stream::{ACK_BYTES, Incoming, Outgoing};
use crate::protocol::wire::{Reader, put};
use crate::rate_limit::TokenBucket;

const HEADER_BYTES: usize = Datagram::HEADER_BYTES + Quality::HEADER_BYTES + ACK_BYTES;
/// The most bytes before a frame's own.
const FRAME_BYTES: usize = 12;
/// How long an acknowledgement waits for a packet to ride in, and how long a link stays silent.
const ACK_SECONDS: f64 = 0.03;
const KEEP_ALIVE_SECONDS: f64 = 0.1;
/// A packet that goes anyway repeats so many bytes of what is unacknowledged. A lost command or tick
/// is then made good by the next packet, and not a round trip later.
const REPEATED_BYTES: usize = 256;

pub struct Link {
    pub key: u64,
    pub quality: Quality,
    pub heard_at: f64,
    datagram_size: usize,
    pace: TokenBucket,
    outgoing: Outgoing,
    incoming: Incoming,
    notes: Vec<Vec<u8>>,
    delay: Option<Delay>,
    /// When a packet has to go, if nothing else has made one.
    due_at: f64,
    sent_at: f64,
}

/// What a packet brought, besides segments.
pub struct Arrival<'a> {
    pub notes: Vec<&'a [u8]>,
    pub is_latest: bool,
}

impl Link {
    /// `pace` is the most bytes of messages in a second.
    pub fn new(key: u64, datagram_size: usize, pace: f64, now: f64) -> Self {
        let pace = TokenBucket::new(pace, math::max(pace / 10.0, 2.0 * datagram_size as f64));
        Self {
            key,
            quality: Quality::default(),
            heard_at: now,
            datagram_size,
            pace,
            outgoing: Outgoing::default(),
            incoming: Incoming::default(),
            notes: Vec::new(),
            delay: None,
            due_at: now,
            sent_at: now,
        }
    }

    /// The most bytes in a note.
    pub fn room(&self) -> usize {
        self.datagram_size - HEADER_BYTES - FRAME_BYTES
    }

    /// Holds back all that it is given from here on by so many seconds. `pace` is as for a new link.
    pub fn delay_by(&mut self, seconds: f64, pace: f64, now: f64) {
        self.delay = Some(Delay::new(seconds, pace, now));
    }

    pub fn is_delayed(&self) -> bool {
        self.delay.is_some()
    }

    pub fn send(&mut self, message: &[u8]) {
        match &mut self.delay {
            Some(delay) => delay.hold(Held::Message(message.to_vec())),
            None => self.outgoing.push(message),
        }
    }

    pub fn note(&mut self, note: Vec<u8>) {
        match &mut self.delay {
            Some(delay) => delay.hold(Held::Note(note)),
            None => self.notes.push(note),
        }
    }

    /// The bytes of messages that have yet to go.
    pub fn backlog(&self) -> usize {
        self.outgoing.backlog() + self.delay.as_ref().map_or(0, Delay::backlog)
    }

    /// The same, without the longest message among them. One may be a whole world.
    pub fn backlog_besides_longest(&self) -> usize {
        self.outgoing.backlog().saturating_sub(self.outgoing.longest)
    }

    /// Whether the peer takes what it is sent, so that any backlog is the sender's own doing.
    pub fn is_keeping_up(&self) -> bool {
        self.outgoing.is_window_open()
    }

    /// Lets the next flush send as much as the pace allows in so many seconds.
    pub fn allow_for(&mut self, seconds: f64) {
        self.pace.grant(seconds);
    }

    /// Makes the next flush send a packet, though no time has passed since the last.
    pub fn prod(&mut self) {
        self.due_at = self.sent_at;
    }

    pub fn sent_at(&self) -> f64 {
        self.sent_at
    }

    /// Whether every message has arrived.
    pub fn is_delivered(&self) -> bool {
        self.outgoing.is_delivered() && !self.delay.as_ref().is_some_and(Delay::has_messages)
    }

    pub fn receive<'a>(&mut self, now: f64, body: &'a [u8]) -> Result<Arrival<'a>> {
        let (mut input, mut notes) = (Reader(body), Vec::new());
        let is_latest = self.quality.read_header(now, &mut input)?;
        self.outgoing.read_ack(&mut input)?;
        self.heard_at = now;
        while !input.0.is_empty() {
            let head = input.size(2 * body.len() + 1, "a frame")?;
            if head & 1 == 0 {
                notes.push(input.take(head / 2)?);
            } else {
                self.incoming.insert(input.number()?, input.take(head / 2)?)?;
                self.due_at = math::min(self.due_at, now + ACK_SECONDS);
            }
        }
        self.validate();
        Ok(Arrival { notes, is_latest })
    }

    /// The next message to have come whole. It is an error if it is of over `most` bytes.
    pub fn message(&mut self, most: usize) -> Result<Option<Vec<u8>>> {
        self.incoming.next(most)
    }

    /// Gives `send` the datagrams that are to go now.
    pub fn flush(&mut self, now: f64, mut send: impl FnMut(&[u8])) {
        while let Some(held) = self.delay.as_mut().and_then(|delay| delay.release(now)) {
            match held {
                Held::Message(message) => self.outgoing.push(&message),
                Held::Note(note) => self.notes.push(note),
            }
        }
        let room = self.room();
        let mut bodies = Bodies { room: room + FRAME_BYTES, all: Vec::new() };
        self.notes.drain(..).for_each(|note| bodies.add(None, &note));

        let Self { outgoing, pace, quality, .. } = self;
        let patience = quality.round_trip + 4.0 * quality.jitter + 3.0 * ACK_SECONDS;
        for (number, segment) in outgoing.unacknowledged() {
            if segment.sent_at.is_some_and(|then| now - then > patience)
                && pace.spend(now, segment.bytes.len() as f64)
            {
                segment.sent_at = Some(now);
                bodies.add(Some(number), &segment.bytes);
            }
        }
        outgoing.cut(room, |bytes| pace.spend(now, bytes as f64));
        for (number, segment) in outgoing.unacknowledged().filter(|(_, own)| own.sent_at.is_none())
        {
            segment.sent_at = Some(now);
            bodies.add(Some(number), &segment.bytes);
        }
        if bodies.all.is_empty() && now >= self.due_at {
            bodies.all.push(Vec::new());
        }
        let Some(last) = bodies.all.last() else { return };

        let mut spare = (bodies.room - last.len()).min(REPEATED_BYTES);
        for (number, segment) in
            outgoing.unacknowledged().rev().filter(|(_, own)| own.sent_at != Some(now))
        {
            let Some(left) = spare.checked_sub(segment.bytes.len() + FRAME_BYTES) else { break };
            spare = left;
            bodies.add(Some(number), &segment.bytes);
        }
        for frames in bodies.all {
            let mut datagram = Datagram::Packet { key: self.key, body: &[] }.encode();
            self.quality.write_header(now, &mut datagram);
            self.incoming.write_ack(&mut datagram);
            datagram.extend(frames);
            debug_assert!(datagram.len() <= self.datagram_size, "a packet outgrew its datagram");
            send(&datagram);
        }
        self.sent_at = now;
        self.due_at = now + KEEP_ALIVE_SECONDS;
        self.validate();
    }

    /// In a debug build, checks what has to hold whatever a peer sends.
    fn validate(&self) {
        if cfg!(debug_assertions) {
            self.outgoing.validate(self.room());
            self.incoming.validate();
            self.quality.validate();
        }
    }
}

/// The frames of the packets of one flush.
struct Bodies {
    room: usize,
    all: Vec<Vec<u8>>,
}

impl Bodies {
    fn add(&mut self, segment: Option<u64>, bytes: &[u8]) {
        if self.all.last().is_none_or(|last| last.len() + FRAME_BYTES + bytes.len() > self.room) {
            self.all.push(Vec::new());
        }
        let out = self.all.last_mut().expect("there is a body");
        put(out, 2 * bytes.len() as u64 + u64::from(segment.is_some()));
        if let Some(number) = segment {
            put(out, number);
        }
        out.extend_from_slice(bytes);
    }
}
