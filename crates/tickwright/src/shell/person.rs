//! The feed of the person at the screen: the front's own, and the commands that its frames send.

use super::{Front, Shell};
use crate::{Controls, Feed, Idle, Result, Shared, State, World};

/// Commands that wait for the next tick. They are of any types, so each is kept as what sends it.
#[derive(Clone, Default)]
pub struct Outbox(Shared<Vec<Box<dyn FnOnce(&mut Controls<'_>) -> Result + Send>>>);

impl Outbox {
    pub fn push(&self, command: impl State) {
        self.0.update(|waiting| waiting.push(Box::new(|controls| controls.send(command))));
    }
}

pub struct Person {
    outbox: Outbox,
    feed: Box<dyn Feed>,
}

impl Person {
    pub fn outbox(&self) -> Outbox {
        self.outbox.clone()
    }
}

impl Feed for Person {
    fn feed(&mut self, controls: &mut Controls<'_>) -> Result {
        // A command that cannot be sent keeps neither the others nor the input from the tick.
        let mut outcome = Ok(());
        for send in self.outbox.0.take() {
            outcome = outcome.and(send(controls));
        }
        outcome.and(self.feed.feed(controls))
    }

    fn idle(&self, world: &World) -> Idle {
        self.feed.idle(world)
    }
}

impl<F: Front> Shell<F> {
    /// What plays the person's seat in a match that is about to begin, unless they only watch.
    pub(super) fn person(&self) -> Option<Person> {
        if !F::HAS_SEAT {
            return None;
        }
        let mut front = self.front.borrow_mut();
        let front = front.as_mut()?;
        front.begin();
        Some(Person { outbox: Outbox::default(), feed: front.feed() })
    }
}
