//! A simulation's end of the bus: attaching, publishing, and taking in what it listens to.

use std::sync::{Arc, Mutex};

use super::Queued;
use super::bus::{Bus, Hub, lock};
use super::notice::{Audience, Notice, Source};
use crate::Result;
use crate::error::error;
use crate::rules::{Message, Rulebook};

/// A simulation as buses know it.
pub(super) struct Member {
    pub name: Arc<str>,
    pub book: Arc<Rulebook>,
    inbox: Mutex<Vec<Queued>>,
}

impl Member {
    /// Takes in what the rules listen to, once it is certain, unless they emitted it themselves.
    pub fn offer(self: &Arc<Self>, Notice { event, audience, source }: &Notice) {
        let is_own = matches!(source, Source::Simulation(from) if Arc::ptr_eq(from, self));
        let is_certain = !matches!(audience, Audience::Predicted(_));
        let is_wanted =
            !is_own && is_certain && self.book.listeners.contains_key(&event.payload.key());
        // A namesake that cannot be read would leave a journal that cannot be run again.
        if is_wanted && self.book.check_packed(Message::Event, &event.payload).is_ok() {
            // Another simulation's entities mean nothing here.
            let is_local = match source {
                Source::Simulation(_) => false,
                Source::Outside(_, put_on) => {
                    put_on.as_ref().is_none_or(|bus| Arc::ptr_eq(bus, self))
                }
            };
            if !is_local && event.target.is_some() {
                return;
            }
            let (sender, target) = (event.sender.filter(|_| is_local), event.target);
            lock(&self.inbox).push(Queued { sender, target, is_foreign: true, ..event.clone() });
        }
    }
}

/// A simulation's end of the bus. It detaches when it is dropped.
pub struct Station {
    pub bus: Bus,
    outer: Option<Bus>,
    member: Arc<Member>,
}

impl Station {
    pub fn new(name: Arc<str>, book: Arc<Rulebook>, outer: Option<Bus>) -> Result<Self> {
        outer.iter().try_for_each(check_outer)?;
        let member = Arc::new(Member { name, book, inbox: Mutex::default() });
        let hub = Hub::owned_by(member.clone());
        Ok(Self { bus: Bus(Arc::new(Mutex::new(hub))), outer, member })
    }

    pub fn book(&self) -> &Rulebook {
        &self.member.book
    }

    pub fn is_attached(&self) -> bool {
        lock(&self.bus.0).outer.is_some()
    }

    // Wherever two hubs are locked at once, the outer is locked first.

    pub fn attach(&self) -> Result {
        let Some(bus) = self.outer.as_ref().filter(|_| !self.is_attached()) else { return Ok(()) };
        let (mut outer, name) = (lock(&bus.0), &self.member.name);
        if outer
            .attached
            .iter()
            .any(|bus| lock(&bus.0).owner.iter().any(|other| other.name == *name))
        {
            return Err(error!(
                Argument,
                "another simulation named {name:?} is attached to that bus"
            ));
        }
        let mut own = lock(&self.bus.0);
        outer.queue.append(&mut own.queue);
        outer.attached.push(self.bus.clone());
        own.outer = Some(bus.clone());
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
        let (mut outer, mut own) = (lock(&outer.0), lock(&self.bus.0));
        if own.outer.take().is_some() {
            outer.attached.retain(|bus| !Arc::ptr_eq(&bus.0, &self.bus.0));
            (own.queue, outer.queue) =
                outer.queue.drain(..).partition(|notice| notice.is_from(&self.member));
        }
    }

    /// Swaps buses with the station of a simulation that this one replaces.
    pub fn succeed(&mut self, old: &mut Self) -> Result {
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
        let own = lock(&self.bus.0);
        own.outer.is_some() || own.has_subscribers()
    }

    pub fn publish(&self, event: &Queued, audience: Audience) {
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
    pub fn arrivals(&self) -> Vec<Queued> {
        lock(&self.member.inbox).clone()
    }

    /// Passes on the events from outside that the rules listen to.
    pub fn collect(&self, take: impl FnMut(Queued)) {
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

impl Drop for Station {
    fn drop(&mut self) {
        self.detach();
    }
}
