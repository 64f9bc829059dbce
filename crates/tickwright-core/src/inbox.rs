//! Collecting a bus's events, to be read once a frame.

use std::collections::VecDeque;

use crate::{Bus, Event, Prediction, Shared, State, Subscription};

/// An inbox that nobody reads must not fill the memory.
const DEFAULT_CAPACITY: usize = 65_536;

/// The events of one type that have come since it was last read, from [`Bus::inbox`]. Dropping it ends
/// its subscription.
///
/// It keeps the latest 65,536, unless it is given another [capacity](Self::with_capacity).
///
/// ```
/// # use tickwright_core::*;
/// # #[derive(State, Clone)] struct Bang { loudness: u8 }
/// # let mut sim = Simulation::new("range", TickRate::hz(60), Rules::new().event::<Bang>())?;
/// let bangs = sim.bus().inbox::<Bang>();
///
/// sim.world_mut().emit(Bang { loudness: 11 })?;
/// sim.run_ticks(1)?;
/// assert_eq!(bangs.take()[0].loudness, 11);
/// assert!(bangs.take().is_empty());
/// # Ok::<(), Error>(())
/// ```
pub struct Inbox<E> {
    queue: Shared<Queue<E>>,
    bus: Bus,
    subscription: Subscription,
}

struct Queue<E> {
    events: VecDeque<Event<E>>,
    capacity: usize,
}

/// Inboxes.
impl Bus {
    /// Collects each event of a type, once its tick is [confirmed](crate::Confirm).
    pub fn inbox<E: State>(&self) -> Inbox<E> {
        let queue = Queue::shared();
        let filled = queue.clone();
        let subscription = self.subscribe(move |event| filled.update(|queue| queue.push(event)));
        Inbox { queue, bus: self.clone(), subscription }
    }

    /// Collects each event of a type at once, and only once however often its tick is re-run. It is for
    /// effects that are too brief to be worth taking back: an event that is cancelled is left out only
    /// if it has not been taken yet.
    pub fn predicted_inbox<E: State>(&self) -> Inbox<E> {
        let queue = Queue::shared();
        let filled = queue.clone();
        let subscription = self.subscribe_predicted(move |event, prediction| {
            if prediction == Prediction::Cancelled {
                filled.update(|queue| queue.cancel(event));
            } else {
                filled.update(|queue| queue.push(event));
            }
        });
        Inbox { queue, bus: self.clone(), subscription }
    }
}

impl<E> Inbox<E> {
    /// Keeps only the latest so many, as for a battle that has more hits than a frame should show.
    #[must_use]
    pub fn with_capacity(self, events: usize) -> Self {
        self.queue.update(|queue| queue.capacity = events);
        self
    }

    /// Takes the events that have come, oldest first.
    pub fn take(&self) -> Vec<Event<E>> {
        self.queue.update(|queue| queue.events.drain(..).collect())
    }
}

impl<E> Drop for Inbox<E> {
    fn drop(&mut self) {
        self.bus.unsubscribe(&self.subscription);
    }
}

impl<E: State> Queue<E> {
    fn shared() -> Shared<Self> {
        Shared::new(Self { events: VecDeque::new(), capacity: DEFAULT_CAPACITY })
    }

    fn push(&mut self, event: &Event<E>) {
        self.events.push_back(event.clone());
        while self.events.len() > self.capacity {
            self.events.pop_front();
        }
    }

    /// An event's origin is what makes it the same one in a re-run.
    fn cancel(&mut self, cancelled: &Event<E>) {
        if let Some(at) = self.events.iter().rposition(|event| event.origin == cancelled.origin) {
            self.events.remove(at);
        }
    }
}
