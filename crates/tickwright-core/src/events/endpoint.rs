//! A simulation's end of the bus: attaching, publishing, and taking in what it listens to.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use super::bus::{Bus, Hub, lock};
use super::event::PackedEvent;
use super::notice::{Audience, Notice, Source};
use crate::entity::Origin;
use crate::error::{Result, error};
use crate::registry::{Message, Types};
use crate::state::{Packed, TypeKey};

/// What a bus has to know of a simulation's rules.
#[derive(Clone)]
pub struct EventTypes {
    pub types: Types,
    /// The events that some handler or behaviour listens to.
    pub listened_to: BTreeSet<TypeKey>,
}

/// A simulation as buses know it.
pub(super) struct Member {
    pub name: Arc<str>,
    pub rules: Arc<EventTypes>,
    /// Events from outside, which enter the next tick as commands.
    inbox: Mutex<Vec<PackedEvent>>,
}

impl Member {
    /// Takes in what the rules listen to, once it is certain, unless they emitted it themselves.
    pub fn offer(self: &Arc<Self>, Notice { event, audience, source }: &Notice) {
        let is_echo = matches!(source, Source::Simulation(from) if Arc::ptr_eq(from, self));
        let is_predicted = matches!(audience, Audience::Predicted(_));
        if is_echo || is_predicted || !self.rules.listened_to.contains(&event.payload.key()) {
            return;
        }
        // A namesake that cannot be read would leave a journal that cannot be run again.
        if self.rules.types.check_packed(Message::Event, &event.payload).is_err() {
            return;
        }
        // Another simulation's entities mean nothing here.
        let names_our_entities = match source {
            Source::Simulation(_) => false,
            Source::Outside(_, put_on) => put_on.as_ref().is_none_or(|bus| Arc::ptr_eq(bus, self)),
        };
        if !names_our_entities && event.target.is_some() {
            return;
        }
        let sender = if names_our_entities { event.sender } else { None };
        lock(&self.inbox).push(PackedEvent { sender, is_foreign: true, ..event.clone() });
    }
}

/// A simulation's end of the bus. It detaches when it is dropped.
pub struct Endpoint {
    pub bus: Bus,
    outer: Option<Bus>,
    member: Arc<Member>,
}

impl Endpoint {
    pub fn new(name: Arc<str>, rules: Arc<EventTypes>, outer: Option<Bus>) -> Result<Self> {
        if let Some(outer) = &outer {
            check_outer(outer)?;
        }
        let member = Arc::new(Member { name, rules, inbox: Mutex::default() });
        let hub = Hub::owned_by(member.clone());
        Ok(Self { bus: Bus(Arc::new(Mutex::new(hub))), outer, member })
    }

    pub fn is_attached(&self) -> bool {
        lock(&self.bus.0).outer.is_some()
    }

    // Wherever two hubs are locked at once, the outer is locked first.

    pub fn attach(&self) -> Result {
        if self.is_attached() {
            return Ok(());
        }
        let Some(bus) = &self.outer else { return Ok(()) };
        let mut outer = lock(&bus.0);
        let name = &self.member.name;
        let is_namesake =
            |bus: &Bus| lock(&bus.0).owner.as_ref().is_some_and(|other| other.name == *name);
        if outer.attached.iter().any(is_namesake) {
            return Err(error!(
                Argument,
                "another simulation named {name:?} is attached to that bus"
            ));
        }
        let mut inner = lock(&self.bus.0);
        outer.queue.append(&mut inner.queue);
        outer.attached.push(self.bus.clone());
        inner.outer = Some(bus.clone());
        Ok(())
    }

    pub fn move_to(&mut self, outer: &Bus) -> Result {
        check_outer(outer)?;
        self.detach();
        self.outer = Some(outer.clone());
        self.attach()
    }

    pub fn detach(&self) {
        let Some(outer) = &self.outer else { return };
        let mut outer = lock(&outer.0);
        let mut inner = lock(&self.bus.0);
        if inner.outer.take().is_some() {
            outer.attached.retain(|bus| !Arc::ptr_eq(&bus.0, &self.bus.0));
            let (ours, others) =
                outer.queue.drain(..).partition(|notice| notice.is_from(&self.member));
            inner.queue = ours;
            outer.queue = others;
        }
    }

    /// Swaps buses with the endpoint of a simulation that this one replaces.
    pub fn take_over_from(&mut self, old: &mut Self) -> Result {
        let was_attached = old.is_attached();
        self.detach();
        old.detach();
        std::mem::swap(&mut self.bus, &mut old.bus);
        self.outer = self.outer.take().or(old.outer.take());
        lock(&self.bus.0).owner = Some(self.member.clone());
        if was_attached { self.attach() } else { Ok(()) }
    }

    /// Whether anything could hear this simulation's events.
    pub fn is_heard(&self) -> bool {
        let inner = lock(&self.bus.0);
        inner.outer.is_some() || inner.has_subscribers()
    }

    /// Puts an event on a simulation's bus as that simulation's, if anything could hear it.
    pub fn announce(bus: &Bus, payload: impl FnOnce() -> Packed) {
        let hub = lock(&bus.0);
        if hub.outer.is_none() && !hub.has_subscribers() {
            return;
        }
        let Some(member) = hub.owner.clone() else { return };
        drop(hub);
        let event = PackedEvent {
            payload: payload(),
            sender: None,
            target: None,
            origin: Origin(0),
            is_foreign: false,
        };
        let notice = Notice { event, audience: Audience::All, source: Source::Simulation(member) };
        lock(&bus.carrier().0).queue.push_back(notice);
    }

    pub fn publish(&self, event: &PackedEvent, audience: Audience) {
        let notice = Notice {
            event: event.clone(),
            audience,
            source: Source::Simulation(self.member.clone()),
        };
        lock(&self.bus.carrier().0).queue.push_back(notice);
    }

    /// Whether the next drain has anything to deliver.
    pub fn has_undelivered(&self) -> bool {
        !lock(&self.bus.carrier().0).queue.is_empty()
    }

    /// What [`collect`](Self::collect) would pass on.
    pub fn arrivals(&self) -> Vec<PackedEvent> {
        lock(&self.member.inbox).clone()
    }

    /// Passes on the events from outside that the rules listen to.
    pub fn collect(&self, take: impl FnMut(PackedEvent)) {
        lock(&self.member.inbox).drain(..).for_each(take);
    }
}

fn check_outer(outer: &Bus) -> Result {
    match lock(&outer.0).owner {
        Some(_) => {
            Err(error!(Argument, "an outer bus cannot be a simulation's own; use `Bus::new()`"))
        }
        None => Ok(()),
    }
}

impl Drop for Endpoint {
    fn drop(&mut self) {
        self.detach();
    }
}
