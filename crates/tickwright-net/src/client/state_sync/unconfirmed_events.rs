//! Events in state sync: the client's predicted ones until the server confirms them, and the server's until
//! their tick is shown.
//!
//! An event of a predicted entity goes to the subscribers to predicted events at once, and is then kept here.
//! The server's events come as reliable messages, one for each tick that has any. One that matches a kept
//! event confirms it. Each waits until interpolation shows its tick, and then goes to the subscribers that
//! have not heard it.
//!
//! A predicted event is cancelled when the server is known to have run its tick without it. An update alone
//! does not show that, since it can overtake the events. So each update says how many messages of events were
//! sent before it, and counts only when they have all come.

use std::collections::VecDeque;

use tickwright_core::netcode::{Audience, PackedEvent};
use tickwright_core::{Entity, Prediction, Result, Simulation};

use crate::error::error;
use crate::limits;

/// An event, and the tick that emitted it.
pub struct TimedEvent {
    pub tick: u64,
    pub event: PackedEvent,
}

#[derive(Default)]
pub struct UnconfirmedEvents {
    /// The client's own, which the server has yet to confirm.
    predicted: Vec<TimedEvent>,
    /// The server's, in order, until their tick is shown.
    undelivered: VecDeque<Undelivered>,
    messages_received: u64,
    /// The tick after that of the last message.
    pub heard_before_tick: u64,
    /// From the latest updates, in order.
    counts: VecDeque<MessageCount>,
}

struct Undelivered {
    tick: u64,
    event: PackedEvent,
    was_predicted: bool,
}

/// The events of the ticks before this one were sent in so many messages.
struct MessageCount {
    tick: u64,
    messages: u64,
}

impl UnconfirmedEvents {
    /// Publishes events that the client has predicted, and keeps them.
    pub fn predict(&mut self, sim: &Simulation, events: Vec<TimedEvent>) {
        for TimedEvent { event, .. } in &events {
            sim.publish_event(event, Audience::Predicted(Prediction::Happened));
        }
        self.predicted.extend(events);
    }

    /// Takes one message of the server's events.
    pub fn receive(&mut self, tick: u64, events: Vec<PackedEvent>) -> Result {
        self.messages_received += 1;
        self.heard_before_tick = tick.saturating_add(1);
        for event in events {
            let place = self.predicted.iter().position(|kept| is_same_event(&kept.event, &event));
            if let Some(place) = place {
                self.predicted.remove(place);
            }
            self.undelivered.push_back(Undelivered { tick, event, was_predicted: place.is_some() });
        }
        if self.undelivered.len() > limits::CLIENT_QUEUE {
            let most = limits::CLIENT_QUEUE;
            return Err(error!(Limit, "over {most} events are waiting for their ticks"));
        }
        Ok(())
    }

    /// Takes an update's word that so many messages of events were sent before `tick`.
    pub fn expect_messages(&mut self, tick: u64, messages: u64) {
        // Of two updates with one count, the later says all that the earlier does.
        self.counts.pop_back_if(|last| last.messages == messages);
        self.counts.push_back(MessageCount { tick, messages });
        if self.counts.len() > limits::UPDATES_IN_FLIGHT as usize {
            self.counts.pop_front();
        }
    }

    /// Publishes the server's events of the ticks before this one, and cancels the predicted events that the
    /// server has passed over.
    pub fn deliver_before(&mut self, sim: &Simulation, tick: u64) {
        while let Some(next) = self.undelivered.pop_front_if(|next| next.tick < tick) {
            let audience = if next.was_predicted { Audience::Confirmed } else { Audience::All };
            sim.publish_event(&next.event, audience);
        }
        let complete = self.counts.iter().rfind(|count| count.messages <= self.messages_received);
        if let Some(complete) = complete {
            for wrong in self.predicted.extract_if(.., |kept| kept.tick < complete.tick) {
                cancel(sim, &wrong.event);
            }
        }
    }

    /// Publishes all of the server's events, and cancels all that are only predicted.
    pub fn finish(&mut self, sim: &Simulation) {
        let unconfirmed = std::mem::take(&mut self.predicted);
        self.deliver_before(sim, u64::MAX);
        for TimedEvent { event, .. } in &unconfirmed {
            cancel(sim, event);
        }
    }
}

fn cancel(sim: &Simulation, event: &PackedEvent) {
    sim.publish_event(event, Audience::Predicted(Prediction::Cancelled));
}

/// A system that takes the whole world numbers its events in turn, so an origin alone could be that of
/// another player's event. The sender and the target have to match too, unless they are predicted spawns,
/// whose real numbers are not known.
fn is_same_event(predicted: &PackedEvent, real: &PackedEvent) -> bool {
    let matches = |predicted: Option<Entity>, real: Option<Entity>| {
        predicted == real || predicted.is_some_and(Entity::is_provisional)
    };
    predicted.origin == real.origin
        && matches(predicted.sender, real.sender)
        && matches(predicted.target, real.target)
}
