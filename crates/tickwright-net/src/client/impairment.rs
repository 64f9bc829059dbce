//! Making a client's connection worse on purpose, for `Joining::conditions`.
//!
//! It sits between the connection and the transport, with a delay line for each direction. Those run on
//! the client's clock, so it works over any transport.

use tickwright_core::{Random, Result};

use crate::transport::{BottleneckQueue, DelayLine};
use crate::{Conditions, Transport, limits};

pub struct Impairment {
    conditions: Conditions,
    random: Random,
    incoming: Direction,
    outgoing: Direction,
}

#[derive(Default)]
struct Direction {
    bottleneck: BottleneckQueue,
    line: DelayLine<Vec<u8>>,
}

impl Direction {
    fn put(&mut self, now: f64, datagram: Vec<u8>, conditions: &Conditions, random: &mut Random) {
        if let Some(through_at) = self.bottleneck.pass(now, datagram.len(), conditions) {
            self.line.put(through_at, datagram, conditions, random);
        }
    }
}

impl Impairment {
    pub fn new(conditions: Conditions) -> Self {
        Self {
            conditions,
            random: Random::new("impairment"),
            incoming: Direction::default(),
            outgoing: Direction::default(),
        }
    }

    /// Takes in all that the transport has, and gives the next datagram whose delay is over.
    pub fn receive(&mut self, now: f64, transport: &mut dyn Transport) -> Result<Option<Vec<u8>>> {
        for _ in 0..limits::DATAGRAMS_AT_ONCE {
            let Some((_, bytes)) = transport.receive()? else { break };
            self.incoming.put(now, bytes, &self.conditions, &mut self.random);
        }
        Ok(self.incoming.line.take(now))
    }

    /// Takes the datagrams that are to be sent, and leaves in their place those whose delay is over.
    pub fn filter_outgoing(&mut self, now: f64, datagrams: &mut Vec<Vec<u8>>) {
        for datagram in datagrams.drain(..) {
            self.outgoing.put(now, datagram, &self.conditions, &mut self.random);
        }
        while let Some(datagram) = self.outgoing.line.take(now) {
            datagrams.push(datagram);
        }
    }
}
