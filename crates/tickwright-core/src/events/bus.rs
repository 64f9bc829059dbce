//! The bus, on which code outside a simulation hears its events and sends it others.

use std::collections::{BTreeSet, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use super::MAX_PASSES;
use super::endpoint::Member;
use super::notice::{AnyEvent, Audience, Notice, Prediction, Source};
use super::{Event, PackedEvent};
use crate::error::error;
use crate::state::{Packed, Schema, TypeKey};
use crate::{Error, Origin, Result, State, panics};

/// Carries events between simulations and the code around them. Clones are the same bus.
///
/// Every simulation has its own, and drains it after each tick. One that is
/// [attached](crate::Simulation::attach) to an outer bus shares that with others: its subscribers
/// hear everything on it, and what its entities listen to enters its next tick as a command.
///
/// ```
/// # use tickwright_core::*;
/// # #[derive(State, Clone)] struct Bang;
/// # let mut sim = Simulation::new("range", TickRate::hz(60), Rules::new().event::<Bang>())?;
/// let (sounds, heard) = std::sync::mpsc::channel();
/// sim.bus().subscribe(move |_: &Event<Bang>| _ = sounds.send("bang"));
///
/// sim.world_mut().emit(Bang)?;
/// sim.run_ticks(1)?;
/// assert_eq!(heard.try_recv(), Ok("bang"));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Bus(pub(super) Arc<Mutex<Hub>>);

/// Names a subscriber, for [`Bus::unsubscribe`].
#[derive(Clone)]
pub struct Subscription(Weak<Subscriber>);

struct Subscriber {
    key: Option<TypeKey>,
    predicted: bool,
    hear: Mutex<Box<dyn FnMut(&Notice) + Send>>,
}

#[derive(Default)]
pub(super) struct Hub {
    subscribers: Vec<Arc<Subscriber>>,
    pub queue: VecDeque<Notice>,
    /// The simulation whose own bus this is.
    pub owner: Option<Arc<Member>>,
    /// The bus that this one is attached to, which then holds its events.
    pub outer: Option<Bus>,
    /// The own buses of the simulations attached here.
    pub attached: Vec<Bus>,
    is_draining: bool,
}

impl Hub {
    pub fn owned_by(owner: Arc<Member>) -> Self {
        Self { owner: Some(owner), ..Self::default() }
    }

    pub fn has_subscribers(&self) -> bool {
        !self.subscribers.is_empty()
    }
}

/// No lock is held while a subscriber runs, but for its own, so one that panics spoils nothing.
pub(super) fn lock<T: ?Sized>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Bus {
    /// A bus with no simulation of its own, for simulations to attach to.
    pub fn new() -> Self {
        Self::default()
    }

    /// Hears each event of a type once, when its tick is [confirmed](crate::Confirm).
    pub fn subscribe<E: State>(
        &self,
        mut hear: impl FnMut(&Event<E>) + Send + 'static,
    ) -> Subscription {
        self.add(Some(TypeKey::of::<E>()), false, move |notice| {
            notice.event.unpack().iter().for_each(&mut hear);
        })
    }

    /// Hears each event of a type once, at once, however often its tick is re-run; and again, as
    /// cancelled, if a re-run no longer emits it.
    pub fn subscribe_predicted<E: State>(
        &self,
        mut hear: impl FnMut(&Event<E>, Prediction) + Send + 'static,
    ) -> Subscription {
        self.add(Some(TypeKey::of::<E>()), true, move |notice| {
            notice.event.unpack().iter().for_each(|event| hear(event, notice.prediction()));
        })
    }

    /// Like [`subscribe`](Self::subscribe), for events of every type.
    pub fn subscribe_all(
        &self,
        mut hear: impl FnMut(&AnyEvent<'_>) + Send + 'static,
    ) -> Subscription {
        self.add(None, false, move |notice| hear(&AnyEvent(notice)))
    }

    /// Like [`subscribe_predicted`](Self::subscribe_predicted), for events of every type.
    pub fn subscribe_all_predicted(
        &self,
        mut hear: impl FnMut(&AnyEvent<'_>, Prediction) + Send + 'static,
    ) -> Subscription {
        self.add(None, true, move |notice| hear(&AnyEvent(notice), notice.prediction()))
    }

    /// Ends a subscription that was made on this bus, and says whether it was still there.
    pub fn unsubscribe(&self, subscription: &Subscription) -> bool {
        let mut hub = lock(&self.0);
        let at =
            hub.subscribers.iter().position(|known| Arc::as_ptr(known) == subscription.0.as_ptr());
        let removed = at.map(|at| hub.subscribers.remove(at));
        // What the subscriber holds may use the bus as it is dropped.
        drop(hub);
        removed.is_some()
    }

    /// Queues an event from outside, for the next drain.
    pub fn emit<E: State>(&self, event: impl Into<Event<E>>) {
        let Event { data, sender, target, origin } = event.into();
        let (payload, origin) = (Packed::new(&data), origin.unwrap_or(Origin(0)));
        let event = PackedEvent { payload, sender, target, origin, is_foreign: true };
        let source =
            Source::Outside(|| (E::name(), Schema::of::<E>()), lock(&self.0).owner.clone());
        lock(&self.carrier().0).queue.push_back(Notice { event, audience: Audience::All, source });
    }

    /// Delivers the queued events, first in, first out, and those that subscribers emit meanwhile.
    /// If they still do after 64 passes that is an error, and the rest stay queued.
    ///
    /// A subscriber that panics keeps no event from the others. Once all are delivered, the panics
    /// are returned together, with the kind [`Handlers`](crate::ErrorKind::Handlers).
    pub fn drain(&self) -> Result {
        // Every tick asks, and mostly there is nothing.
        let bus = match &*lock(&self.0) {
            Hub { outer: Some(outer), .. } => outer.clone(),
            Hub { queue, .. } if queue.is_empty() => return Ok(()),
            _ => self.clone(),
        };
        {
            let mut hub = lock(&bus.0);
            if hub.queue.is_empty() || std::mem::replace(&mut hub.is_draining, true) {
                return Ok(());
            }
        }
        let _draining = Draining(&bus);
        let mut panics = Vec::new();
        let emptied = bus.deliver_all(&mut panics);
        if panics.is_empty() {
            return emptied;
        }
        panics.extend(emptied.err());
        Err(error!(Handlers, "a subscriber on the bus panicked").caused_by(panics))
    }

    fn deliver_all(&self, panics: &mut Vec<Error>) -> Result {
        for _ in 0..MAX_PASSES {
            let waiting = lock(&self.0).queue.len();
            if waiting == 0 {
                return Ok(());
            }
            let notices = std::iter::from_fn(|| lock(&self.0).queue.pop_front());
            notices.take(waiting).for_each(|notice| self.deliver(&notice, panics));
        }
        let left: BTreeSet<_> =
            lock(&self.0).queue.iter().map(|left| AnyEvent(left).name()).collect();
        if left.is_empty() {
            return Ok(());
        }
        let left = Vec::from_iter(left).join("`, `");
        Err(error!(
            Limit,
            "after {MAX_PASSES} passes subscribers still emit `{left}`, which stay queued"
        ))
    }

    fn add(
        &self,
        key: Option<TypeKey>,
        predicted: bool,
        hear: impl FnMut(&Notice) + Send + 'static,
    ) -> Subscription {
        let subscriber = Arc::new(Subscriber { key, predicted, hear: Mutex::new(Box::new(hear)) });
        let subscription = Subscription(Arc::downgrade(&subscriber));
        lock(&self.0).subscribers.push(subscriber);
        subscription
    }

    /// The bus that holds this one's events.
    pub(super) fn carrier(&self) -> Bus {
        lock(&self.0).outer.clone().unwrap_or_else(|| self.clone())
    }

    fn deliver(&self, notice: &Notice, panics: &mut Vec<Error>) {
        let hub = lock(&self.0);
        let subscribers =
            hub.subscribers.iter().filter(|known| known.wants(notice)).map(Arc::downgrade);
        let subscribers: smallvec::SmallVec<[_; 8]> = subscribers.collect();
        let attached: smallvec::SmallVec<[_; 2]> = hub.attached.iter().cloned().collect();
        hub.owner.iter().for_each(|owner| owner.offer(notice));
        drop(hub);
        // One that an earlier subscriber has just unsubscribed is gone by its turn.
        for subscriber in subscribers.iter().filter_map(Weak::upgrade) {
            let heard = panics::catch_outside_tick(|| lock(&subscriber.hear)(notice));
            panics.extend(heard.err().map(panics::Panic::into_error));
        }
        attached.iter().for_each(|bus| bus.deliver(notice, panics));
    }
}

struct Draining<'a>(&'a Bus);

impl Drop for Draining<'_> {
    fn drop(&mut self) {
        lock(&self.0.0).is_draining = false;
    }
}

impl Subscriber {
    fn wants(&self, notice: &Notice) -> bool {
        self.key.is_none_or(|key| key == notice.event.payload.key())
            && (notice.audience == Audience::All
                || self.predicted != (notice.audience == Audience::Confirmed))
    }
}
