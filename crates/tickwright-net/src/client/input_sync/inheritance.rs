//! What a successor keeps, besides the world, in case it has to take over from its host.
//!
//! The [`Inheritance`] always agrees with the last tick that has come. A change that a tick made is sent
//! ahead of that tick, and waits here for it, since the host may die between the two.

use std::collections::VecDeque;

use tickwright_core::Result;
use tickwright_core::netcode::PackedEvent;

use crate::error::malformed;
use crate::limits;
use crate::protocol::succession::{Inheritance, InheritanceChange};
use crate::server::MissedEvents;

/// Another guest can be so far behind this one, and still hear every event from a new host.
const EVENT_TICKS: u64 = 4 * limits::WINDOW_TICKS as u64;

#[derive(Default)]
pub struct Heir {
    inheritance: Option<Inheritance>,
    with_next_tick: Option<InheritanceChange>,
    /// In order of tick.
    events: VecDeque<MissedEvents>,
    event_count: usize,
}

impl Heir {
    pub fn inheritance(&self) -> Option<&Inheritance> {
        self.inheritance.as_ref()
    }

    pub fn receive(&mut self, change: InheritanceChange, is_with_next_tick: bool) -> Result {
        if self.with_next_tick.is_some() {
            return Err(malformed("a tick did not follow the change that it made"));
        }
        self.with_next_tick = Some(change);
        if is_with_next_tick { Ok(()) } else { self.apply_change() }
    }

    /// Makes the change that was waiting for a tick, if one was.
    pub fn apply_change(&mut self) -> Result {
        match (self.with_next_tick.take(), &mut self.inheritance) {
            (None, _) => {}
            (Some(InheritanceChange::Whole(whole)), own) => *own = Some(whole),
            (Some(InheritanceChange::Handled(all)), Some(own)) => {
                for handled in all {
                    own.roster.set_handled(handled)?;
                }
            }
            (Some(InheritanceChange::Handled(_)), None) => {
                return Err(malformed("a change came before what it changes"));
            }
        }
        Ok(())
    }

    /// Keeps the events of a tick that has been confirmed.
    pub fn keep_events(&mut self, tick: u64, events: Vec<PackedEvent>) {
        if events.is_empty() {
            return;
        }
        self.event_count += events.len();
        self.events.push_back(MissedEvents { tick, events });
        while let Some(oldest) = self.events.pop_front_if(|oldest| {
            oldest.tick + EVENT_TICKS < tick || self.event_count > limits::MISSED_EVENTS
        }) {
            self.event_count -= oldest.events.len();
        }
    }

    pub fn events(&self) -> Vec<MissedEvents> {
        self.events.iter().cloned().collect()
    }
}
