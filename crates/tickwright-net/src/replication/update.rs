//! What an update begins with: its own number, which baseline it is against, and the rest of its [`Head`].
//! Its records follow, as `coding/` gives them.

use tickwright_core::Result;

use super::baseline::Against;
use crate::protocol::wire::{Reader, put_all};

/// What an update says besides its records.
#[derive(Clone, Copy)]
pub struct Head {
    /// One client's updates are numbered from 1.
    pub number: u64,
    /// How many ticks are complete in it.
    pub tick: u64,
    /// The client's commands up to this number have run by then, or been rejected.
    pub handled: u64,
    /// How many messages of events have been sent by then.
    pub events: u64,
}

#[derive(Clone, Copy)]
pub struct Preamble {
    pub head: Head,
    /// How many updates ago the last one was that the server knows to have been applied.
    pub acknowledged_age: u64,
    pub against: Against,
}

impl Preamble {
    pub fn write(self, out: &mut Vec<u8>) {
        let Head { number, tick, handled, events } = self.head;
        let baseline = (self.acknowledged_age << 1) | u64::from(self.against == Against::Sent);
        put_all(out, [number, baseline, tick, handled, events]);
    }

    pub fn read(input: &mut Reader<'_>) -> Result<Self> {
        let number = input.number()?;
        let baseline = input.number()?;
        let tick = input.number()?;
        let handled = input.number()?;
        let events = input.number()?;
        Ok(Self {
            head: Head { number, tick, handled, events },
            acknowledged_age: baseline >> 1,
            against: if baseline & 1 == 1 { Against::Sent } else { Against::Acknowledged },
        })
    }
}
