//! The bus, on which code outside a simulation hears its events and sends it others.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use super::{Event, Queued};
use crate::error::error;
use crate::rules::Rulebook;
use crate::state::{Packed, Schema, TypeKey};
use crate::{Entity, Origin, Result, State, Value};

/// How many times one drain goes back for the events that its subscribers emitted.
const MAX_PASSES: usize = 64;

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
pub struct Bus(Arc<Mutex<Hub>>);

/// Names a subscriber, for [`Bus::unsubscribe`].
#[derive(Clone)]
pub struct Subscription(Weak<Subscriber>);

/// What a subscriber to predicted events is told.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prediction {
    /// A tick emitted the event, for the first time.
    Happened,
    /// A re-run no longer emits it.
    Cancelled,
}

/// An event of any type, for a subscriber to everything.
pub struct AnyEvent<'a>(&'a Notice);

/// Which subscribers a notice is for.
#[derive(Clone, Copy, PartialEq)]
pub enum Audience {
    All,
    Confirmed,
    Predicted(Prediction),
}

struct Notice {
    event: Queued,
    audience: Audience,
    source: Source,
}

enum Source {
    Simulation(Arc<Member>),
    /// Emitted from outside: the type's name and schema, and the simulation whose bus it was put on.
    Outside(fn() -> (String, Schema), Option<Arc<Member>>),
}

struct Subscriber {
    key: Option<TypeKey>,
    predicted: bool,
    hear: Mutex<Box<dyn FnMut(&Notice) + Send>>,
}

/// A simulation as buses know it.
struct Member {
    name: Arc<str>,
    book: Arc<Rulebook>,
    inbox: Mutex<Vec<Queued>>,
}

#[derive(Default)]
struct Hub {
    subscribers: Vec<Arc<Subscriber>>,
    queue: VecDeque<Notice>,
    /// The simulation whose own bus this is.
    owner: Option<Arc<Member>>,
    /// The bus that this one is attached to, which then holds its events.
    outer: Option<Bus>,
    /// The own buses of the simulations attached here.
    attached: Vec<Bus>,
    is_draining: bool,
}

/// No lock is held while a subscriber runs, but for its own, so one that panics spoils nothing.
fn lock<T: ?Sized>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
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
        let event = Queued { payload, sender, target, origin, is_foreign: true };
        let source =
            Source::Outside(|| (E::name(), Schema::of::<E>()), lock(&self.0).owner.clone());
        lock(&self.carrier().0).queue.push_back(Notice { event, audience: Audience::All, source });
    }

    /// Delivers the queued events, first in, first out, and those that subscribers emit meanwhile.
    /// If they still do after 64 passes that is an error, and the rest stay queued.
    pub fn drain(&self) -> Result {
        let bus = self.carrier();
        {
            let mut hub = lock(&bus.0);
            if hub.queue.is_empty() || std::mem::replace(&mut hub.is_draining, true) {
                return Ok(());
            }
        }
        let _draining = Draining(&bus);
        for _ in 0..MAX_PASSES {
            let waiting = lock(&bus.0).queue.len();
            if waiting == 0 {
                return Ok(());
            }
            let notices = std::iter::from_fn(|| lock(&bus.0).queue.pop_front());
            notices.take(waiting).for_each(|notice| bus.deliver(&notice));
        }
        let left = lock(&bus.0).queue.front().map(|notice| AnyEvent(notice).name());
        left.map_or(Ok(()), |name| {
            Err(error!(
                Limit,
                "after {MAX_PASSES} passes subscribers still emit `{name}`, which stays queued"
            ))
        })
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
    fn carrier(&self) -> Bus {
        lock(&self.0).outer.clone().unwrap_or_else(|| self.clone())
    }

    fn deliver(&self, notice: &Notice) {
        let hub = lock(&self.0);
        let subscribers =
            hub.subscribers.iter().filter(|known| known.wants(notice)).map(Arc::downgrade);
        let subscribers: smallvec::SmallVec<[_; 8]> = subscribers.collect();
        let attached: smallvec::SmallVec<[_; 2]> = hub.attached.iter().cloned().collect();
        hub.owner.iter().for_each(|owner| owner.offer(notice));
        drop(hub);
        // One that an earlier subscriber has just unsubscribed is gone by its turn.
        for subscriber in subscribers.iter().filter_map(Weak::upgrade) {
            lock(&subscriber.hear)(notice);
        }
        attached.iter().for_each(|bus| bus.deliver(notice));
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

impl Member {
    /// Takes in what the rules listen to, once it is certain, unless they emitted it themselves.
    fn offer(self: &Arc<Self>, Notice { event, audience, source }: &Notice) {
        let is_own = matches!(source, Source::Simulation(from) if Arc::ptr_eq(from, self));
        let is_certain = !matches!(audience, Audience::Predicted(_));
        if !is_own && is_certain && self.book.listeners.contains_key(&event.payload.key()) {
            // Another simulation's entities mean nothing here.
            let (sender, target) = match source {
                Source::Simulation(_) if event.target.is_some() => return,
                Source::Simulation(_) => (None, None),
                Source::Outside(..) => (event.sender, event.target),
            };
            lock(&self.inbox).push(Queued { sender, target, is_foreign: true, ..event.clone() });
        }
    }
}

impl Notice {
    fn prediction(&self) -> Prediction {
        match self.audience {
            Audience::Predicted(prediction) => prediction,
            _ => Prediction::Happened,
        }
    }

    fn is_from(&self, member: &Arc<Member>) -> bool {
        matches!(&self.source, Source::Simulation(from) | Source::Outside(_, Some(from)) if Arc::ptr_eq(from, member))
    }
}

impl AnyEvent<'_> {
    /// The name of its type.
    pub fn name(&self) -> String {
        match &self.0.source {
            Source::Simulation(member) => {
                member.book.type_name(self.0.event.payload.key()).to_owned()
            }
            Source::Outside(describe, _) => describe().0,
        }
    }

    /// The event, if it is an `E`.
    pub fn get<E: State>(&self) -> Option<Event<E>> {
        (self.0.event.payload.key() == TypeKey::of::<E>()).then(|| self.0.event.unpack().ok())?
    }

    /// Its data.
    pub fn value(&self) -> Result<Value> {
        let payload = &self.0.event.payload;
        match &self.0.source {
            Source::Simulation(member) => member.book.read_packed(payload),
            Source::Outside(describe, _) => describe().1.read(payload.bytes()),
        }
    }

    /// Who it is from.
    pub fn sender(&self) -> Option<Entity> {
        self.0.event.sender
    }

    /// Who it is for.
    pub fn target(&self) -> Option<Entity> {
        self.0.event.target
    }

    /// The name of the simulation whose tick emitted it, unless it came from outside.
    pub fn simulation(&self) -> Option<&str> {
        match &self.0.source {
            Source::Simulation(member) => Some(&member.name),
            Source::Outside(..) => None,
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
        if outer.as_ref().is_some_and(|outer| lock(&outer.0).owner.is_some()) {
            return Err(error!(
                Argument,
                "an outer bus cannot be a simulation's own; use `Bus::new()`"
            ));
        }
        let member = Arc::new(Member { name, book, inbox: Mutex::default() });
        let hub = Hub { owner: Some(member.clone()), ..Hub::default() };
        Ok(Self { bus: Bus(Arc::new(Mutex::new(hub))), outer, member })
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

    pub fn detach(&self) {
        let Some(outer) = &self.outer else { return };
        let (mut outer, mut own) = (lock(&outer.0), lock(&self.bus.0));
        if own.outer.take().is_some() {
            outer.attached.retain(|bus| !Arc::ptr_eq(&bus.0, &self.bus.0));
            (own.queue, outer.queue) =
                outer.queue.drain(..).partition(|notice| notice.is_from(&self.member));
        }
    }

    /// Whether anything could hear this simulation's events.
    pub fn is_heard(&self) -> bool {
        let own = lock(&self.bus.0);
        own.outer.is_some() || !own.subscribers.is_empty()
    }

    pub fn publish(&self, event: &Queued, audience: Audience) {
        let notice = Notice {
            event: event.clone(),
            audience,
            source: Source::Simulation(self.member.clone()),
        };
        lock(&self.bus.carrier().0).queue.push_back(notice);
    }

    /// Passes on the events from outside that the rules listen to.
    pub fn collect(&self, take: impl FnMut(Queued)) {
        lock(&self.member.inbox).drain(..).for_each(take);
    }
}

impl Drop for Station {
    fn drop(&mut self) {
        self.detach();
    }
}
