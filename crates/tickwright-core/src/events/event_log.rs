//! Predicted and confirmed events: remembering what subscribers have heard, so that a rollback does
//! not repeat it.
//!
//! An event is published as predicted when its tick is first sealed, and as confirmed once that
//! tick is final. A rewind marks the events of its ticks as undone. A re-run that emits one again
//! publishes nothing, and those that it leaves out are published as cancelled.

use std::collections::VecDeque;

use super::endpoint::Endpoint;
use super::event::PackedEvent;
use super::notice::{Audience, Prediction};
use crate::entity::Origin;
use crate::state::TypeKey;

/// Which ticks are final, so that their events go to confirmed subscribers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Confirm {
    /// Each, as soon as it is sealed. This suits a simulation that does not predict.
    #[default]
    EveryTick,
    /// Those whose number is below this.
    Before(u64),
}

/// An event that predicted subscribers have been told of.
struct Published {
    tick: u64,
    event: PackedEvent,
    /// Whether confirmed subscribers have been told too.
    is_confirmed: bool,
}

/// What makes an event of a re-run the same as one of the first run.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Identity {
    origin: Origin,
    event_type: TypeKey,
}

impl Identity {
    fn of(event: &PackedEvent) -> Self {
        Self { origin: event.origin, event_type: event.payload.key() }
    }
}

/// An event of a tick that was undone.
struct Undone {
    identity: Identity,
    /// Taken once a re-run has emitted the event again.
    published: Option<Published>,
}

#[derive(Default)]
pub struct EventLog {
    pub confirm: Confirm,
    /// While a prediction is under way. Its ticks are never final, whatever `confirm` says.
    pub first_predicted_tick: Option<u64>,
    /// The events of the ticks that stand, in order, while a rewind can reach them or they are
    /// still to be confirmed.
    standing: VecDeque<Published>,
    /// In order of identity.
    undone: Vec<Undone>,
}

impl EventLog {
    /// Takes the events of a tick that has been sealed, and publishes those that are new.
    pub fn record(&mut self, tick: u64, events: &mut Vec<PackedEvent>, endpoint: &Endpoint) {
        let is_final = self.confirm == Confirm::EveryTick && self.first_predicted_tick.is_none();
        if events.is_empty() || !endpoint.is_heard() {
            events.clear();
            return;
        }
        for event in events.drain(..) {
            let earlier = self.take_undone(Identity::of(&event));
            if earlier.is_none() {
                endpoint.publish(&event, Audience::Predicted(Prediction::Happened));
            }
            let is_confirmed = earlier.is_some_and(|earlier| earlier.is_confirmed);
            let mut published = Published { tick, event, is_confirmed };
            if is_final {
                published.confirm(endpoint);
            }
            self.standing.push_back(published);
        }
    }

    /// The earliest undone event with this identity that no re-run has emitted yet.
    fn take_undone(&mut self, identity: Identity) -> Option<Published> {
        let first = self.undone.partition_point(|undone| undone.identity < identity);
        let mut same =
            self.undone[first..].iter_mut().take_while(|undone| undone.identity == identity);
        same.find_map(|undone| undone.published.take())
    }

    /// Notes that the ticks from `tick` on have been undone.
    pub fn undo_from(&mut self, tick: u64) {
        let first = self.standing.partition_point(|published| published.tick < tick);
        for published in self.standing.drain(first..) {
            let identity = Identity::of(&published.event);
            self.undone.push(Undone { identity, published: Some(published) });
        }
        self.undone.sort_by_key(|undone| {
            let tick = undone.published.as_ref().map(|published| published.tick);
            (undone.identity, tick)
        });
    }

    /// Takes over from the log of a simulation that this one replaces. Its unconfirmed events count
    /// as undone.
    pub fn take_over_from(&mut self, mut old: Self) {
        let is_unconfirmed = |published: &Published| !published.is_confirmed;
        old.standing.retain(is_unconfirmed);
        old.undone.retain(|undone| undone.published.as_ref().is_some_and(is_unconfirmed));
        old.undo_from(0);
        self.undone = old.undone;
    }

    /// Cancels what the ticks before `now` were run again without. This waits for the end of a run,
    /// so that an event with the game's own origin can move to a later tick of it.
    pub fn cancel_lapsed(&mut self, now: u64, endpoint: &Endpoint) {
        self.undone.retain(|undone| {
            let Some(published) = &undone.published else { return false };
            let has_lapsed = published.tick < now;
            if has_lapsed {
                endpoint.publish(&published.event, Audience::Predicted(Prediction::Cancelled));
            }
            !has_lapsed
        });
    }

    /// Confirms what is now final, and forgets the confirmed events that no rewind can reach.
    pub fn settle(&mut self, oldest_tick: u64, endpoint: &Endpoint) {
        let final_ticks = match self.confirm {
            Confirm::EveryTick => u64::MAX,
            Confirm::Before(tick) => tick,
        };
        let first_unconfirmed_tick = final_ticks.min(self.first_predicted_tick.unwrap_or(u64::MAX));
        for published in &mut self.standing {
            if published.tick >= first_unconfirmed_tick {
                break;
            }
            published.confirm(endpoint);
        }
        while let Some(oldest) = self.standing.front()
            && oldest.is_confirmed
            && oldest.tick < oldest_tick
        {
            self.standing.pop_front();
        }
    }
}

impl Published {
    fn confirm(&mut self, endpoint: &Endpoint) {
        if !self.is_confirmed {
            self.is_confirmed = true;
            endpoint.publish(&self.event, Audience::Confirmed);
        }
    }
}
