//! The world's queue of events, and their delivery to handlers.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::World;
use super::callbacks::{Handler, Hook, HookGroup, Listeners};
use super::origins::Made;
use super::rulebook::Rulebook;
use crate::error::{Error, Outcome, Result, error};
use crate::events::{Event, MAX_PASSES, PackedEvent};
use crate::random::mix;
use crate::registry::{EVENTS, Message, function_name};
use crate::state::{State, TypeKey, name_key};

#[derive(State, Clone, Default)]
#[state(name = "tickwright::Events")]
pub struct EventQueue(Vec<PackedEvent>);

impl Rulebook {
    pub(crate) fn add_handler<E: State, O: Outcome, F>(&mut self, handler: F)
    where
        F: Fn(&mut World, &Event<E>) -> O + Send + Sync + 'static,
    {
        self.add_message::<E>(Message::Event);
        let handlers = &mut self.listeners.entry(TypeKey::of::<E>()).or_default().handlers;
        let name = function_name::<F>();
        handlers.push(Handler {
            key: name_key(&format!("{name} {}", handlers.len())),
            name,
            run: Arc::new(move |world, event| handler(world, &event.unpack()?).into_result()),
        });
    }
}

/// Events.
impl World {
    /// Queues an event. It is delivered when the tick's events drain, and never from inside here.
    pub fn emit<E: State>(&mut self, event: impl Into<Event<E>>) -> Result {
        let Event { data, sender, target, origin } = event.into();
        let payload = self.book.types.pack(Message::Event, &data)?;
        let waiting = self.queued_events().len() as u64;
        let origin = origin.unwrap_or_else(|| {
            self.origins.next(self.tick.number, Made::Event, || mix(payload.key().0, waiting))
        });
        self.enqueue(PackedEvent { payload, sender, target, origin, is_foreign: false });
        Ok(())
    }

    pub(crate) fn enqueue(&mut self, event: PackedEvent) {
        self.builtin_mut::<EventQueue>(EVENTS).0.push(event);
    }

    pub(crate) fn queued_events(&self) -> &[PackedEvent] {
        &self.builtin::<EventQueue>(EVENTS).0
    }

    /// Delivers events first in, first out. A handler's error goes to `errors`, and stops nothing.
    pub(crate) fn drain_events(&mut self, book: &Rulebook, errors: &mut Vec<Error>) {
        for _ in 0..MAX_PASSES {
            if self.queued_events().is_empty() {
                return;
            }
            let mut pass = std::mem::take(&mut self.scratch.events);
            pass.append(&mut self.builtin_mut::<EventQueue>(EVENTS).0);
            for event in pass.drain(..) {
                if let Some(listeners) = book.listeners.get(&event.payload.key()) {
                    self.deliver(listeners, &event, errors);
                }
                if !event.is_foreign {
                    self.outbox.push(event);
                }
            }
            self.scratch.events = pass;
        }
        if !self.queued_events().is_empty() {
            let names =
                self.queued_events().iter().map(|event| book.types.name(event.payload.key()));
            let left = Vec::from_iter(names.collect::<BTreeSet<_>>()).join("`, `");
            errors.push(error!(
                Limit,
                "after {MAX_PASSES} passes handlers still emit `{left}`, which stay queued"
            ));
        }
    }

    /// Runs an event's handlers, and then the hooks of its target, or with none, of all who listen.
    fn deliver(&mut self, listeners: &Listeners, event: &PackedEvent, errors: &mut Vec<Error>) {
        for Handler { name, key, run } in &listeners.handlers {
            self.origins.enter(*key, event.origin.0);
            if let Err(error) = self.acting_as(name, event.target, |world| run(world, event)) {
                errors.push(error.by(name).on(event.target));
            }
        }
        let mut hear = |world: &mut Self, hook: &Hook, entity| {
            if let Err(error) = world.run_hook(hook, entity, Some(event)) {
                errors.push(error);
            }
        };
        let Some(target) = event.target else {
            // This cannot fail, since the hooks' errors are gathered.
            _ = self.each_hook(&listeners.behaviours, self.counter, |world, hook, entity| {
                hear(world, hook, entity);
                Ok(())
            });
            return;
        };
        let is_targets_class =
            |group: &&HookGroup| self.store.shape(group.class).contains(target.0);
        if let Some(group) = listeners.behaviours.iter().find(is_targets_class) {
            for hook in &group.hooks {
                hear(self, hook, target);
            }
        }
    }
}
