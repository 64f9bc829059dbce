//! What the rules say of who sees what, and of what is predicted.

mod lag;
mod secrets;

use std::collections::BTreeMap;
use std::sync::Arc;

pub(crate) use lag::Lag;
pub use lag::{Lags, Moment, Trail};
pub use secrets::Secrets;
use tickwright_core::__net::{self, Layout, Queued, Secrecy};
use tickwright_core::math::DVec3;
use tickwright_core::{
    Blend, Changes, Cursor, Entity, Event, Random, Result, Rules, Seat, State, World,
};

use crate::error::error;

/// Methods of [`Rules`] that say how a game is shared in state sync. With none of them every client
/// is sent everything, and predicts nothing. Alone they change nothing, but for the last two, and
/// that the first two register their component.
/// Rules that hide anything also keep the world's [`Random`] from clients.
///
/// ```
/// # use tickwright_core::{*, math::Vec3};
/// # use tickwright_net::Sharing;
/// # #[derive(State, Clone)] struct Pilot(Seat);
/// # #[derive(State, Clone)] struct Position(Vec3);
/// # #[derive(State, Clone)] struct Cargo(u32);
/// # let rules = Rules::new().component::<Cargo>();
/// let rules = rules
///     .owned_by(|pilot: &Pilot| pilot.0)
///     .placed_by(|position: &Position| position.0.as_dvec3())
///     .visible_within(500.0)
///     .owner_only::<Cargo>()
///     .predict_owned();
/// ```
pub trait Sharing: sealed::Sealed {
    /// Says whose an entity is, by a component. An owner always sees it, and sees from where it is.
    fn owned_by<T: State>(self, owner: fn(&T) -> Seat) -> Rules;

    /// Says where in the world an entity is, by a component, for those that have no `Transform`.
    fn placed_by<T: State>(self, place: fn(&T) -> DVec3) -> Rules;

    /// Hides each entity that has a place, and is further than this from all that a player owns. One
    /// that is in view stays so for a tenth further, so that it does not flicker at the edge.
    ///
    /// A child goes by its [place in the world](World::world_transform). It is also seen with its
    /// parent, unless it is further from that than this distance.
    fn visible_within(self, distance: f64) -> Rules;

    /// Says how far each owned entity sees, up to that distance. At 0 it sees nothing.
    fn sight(self, distance: fn(&World, Entity) -> f64) -> Rules;

    /// Hides each entity that a seat does not own and that this turns down, wherever it is, and
    /// its descendants with it. It is also asked as an entity is despawned, in the middle of a tick.
    /// Without [`visible_within`](Self::visible_within) it is asked about the whole world, for each client.
    fn visible_if(self, is_visible: fn(&World, Seat, Entity) -> bool) -> Rules;

    /// Keeps a component, a relation, a resource, a grid, a paged vector, an event or join data from
    /// every client. A resource there has the value that it starts with.
    fn server_only<T: State>(self) -> Rules;

    /// Sends a component or a relation only to its entity's owner, and an event only to the owner of
    /// its sender or its target.
    fn owner_only<T: State>(self) -> Rules;

    /// Sends an event only to the seats that this passes. No event goes to a player who cannot see
    /// its sender, its target, or an entity in it, or could not as that was despawned.
    fn audience<E: State>(self, hears: fn(&World, Seat, &Event<E>) -> bool) -> Rules;

    /// Says what goes first when a client's bandwidth is short: an entity of importance 4 is sent
    /// four times as often as one of 1, which is the default. What a player owns is of 16,
    /// and what they predict never waits.
    fn importance(self, importance: fn(&World, Seat, Entity) -> f64) -> Rules;

    /// Has a client predict what its player owns.
    fn predict_owned(self) -> Rules;

    /// Has a client predict the entities that this passes, as well.
    fn predict_if(self, is_predicted: fn(&World, Seat, Entity) -> bool) -> Rules;

    /// Says which platform carries a predicted entity, so that it is drawn where it stands on that.
    /// Both need a `Transform`. It is for a game's own riding: physics and `ChildOf` need no word.
    fn carried_by(self, platform: fn(&World, Entity) -> Option<Entity>) -> Rules;

    /// Sends the state in a form of the game's own. Nothing is then predicted.
    fn codec(self, codec: impl Codec + 'static) -> Rules;

    /// Adds the resource [`Secrets`].
    fn secrets(self) -> Rules;

    /// Adds the resource [`Lags`], and keeps so many seconds of `T` in each [`Trail<T>`]. A
    /// trail of `Transform` has places in the world, for a child too.
    fn compensate_lag<T: State + Blend>(self, seconds: f64) -> Rules;
}

mod sealed {
    pub trait Sealed {}
    impl Sealed for tickwright_core::Rules {}
}

/// A game's own form of the state. Its bytes still go as a difference from the last that a client
/// has acknowledged, so it need not try to leave out what has not changed.
pub trait Codec: Send + Sync {
    /// The state for one client, which has these seats and may see these entities, in order.
    /// Keeping components and pairs from it is up to this.
    fn encode(&self, world: &World, seats: &[Seat], visible: &[Entity]) -> Result<Vec<u8>>;

    /// Brings the client's world to the state after so many ticks. The bytes may be anything.
    fn decode(&self, tick: u64, bytes: &[u8], world: &mut World) -> Result;
}

type SeatRule<T> = fn(&World, Seat, Entity) -> T;

/// Something that the rules read from a component.
#[derive(Clone)]
pub(crate) struct Source<V> {
    pub follow: fn(Cursor) -> Cursor,
    pub changed: fn(&Changes, &mut Vec<Entity>),
    read: Arc<dyn Fn(&World, Entity) -> Option<V> + Send + Sync>,
}

impl<V: 'static> Source<V> {
    pub fn new<T: State>(read: fn(&T) -> V) -> Self {
        Self {
            follow: Cursor::follow::<T>,
            changed: |changes, list| list.extend(changes.changed::<T>()),
            read: Arc::new(move |world, entity| world.get(entity).map(read)),
        }
    }

    /// From the first source that the entity has.
    pub fn read(sources: &[Self], world: &World, entity: Entity) -> Option<V> {
        sources.iter().find_map(|source| (source.read)(world, entity))
    }
}

/// All that [`Sharing`] has been told.
#[derive(Clone, Default)]
pub(crate) struct Policy {
    pub owners: Vec<Source<Seat>>,
    pub places: Vec<Source<DVec3>>,
    pub distance: Option<f64>,
    pub sight: Option<fn(&World, Entity) -> f64>,
    pub filters: Vec<SeatRule<bool>>,
    pub importance: Option<SeatRule<f64>>,
    pub audiences: Vec<Arc<dyn Fn(&World, Option<Seat>, &Queued) -> bool + Send + Sync>>,
    pub codec: Option<Arc<dyn Codec>>,
    pub compensates_lag: bool,
    predicts_owned: bool,
    predicted: Vec<SeatRule<bool>>,
    secrecy: BTreeMap<String, Secrecy>,
    /// The first thing that the rules hide, in words.
    pub hides: Option<String>,
}

impl Policy {
    pub fn of(rules: &Rules) -> Arc<Self> {
        __net::annex_of(rules)
    }

    /// It is an error if the policy makes no sense.
    pub fn layout(&self, rules: &Rules) -> Result<Layout> {
        let needs_owner = self.distance.is_some()
            || self.predicts_owned
            || self.secrecy.values().any(|own| *own == Secrecy::Owner);
        match self.distance {
            Some(distance) if !(distance.is_finite() && distance > 0.0) => Err(error!(
                Rules,
                "a distance to see must be finite and above zero, not {distance}"
            )),
            None if self.sight.is_some() => Err(error!(
                Rules,
                "`.sight(…)` needs `.visible_within(…)` for its greatest distance"
            )),
            _ if needs_owner && self.owners.is_empty() => Err(error!(
                Rules,
                "the rules speak of what players own; say what that is with `.owned_by(…)`"
            )),
            _ => Layout::new(rules, &self.secrecy),
        }
    }

    /// Whether every `visible_if` shows an entity to a seat.
    pub fn passes(&self, world: &World, seat: Seat, entity: Entity) -> bool {
        self.filters.iter().all(|filter| filter(world, seat, entity))
    }

    pub fn predicts_any(&self) -> bool {
        (self.predicts_owned || !self.predicted.is_empty()) && self.codec.is_none()
    }

    pub fn predicts(&self, world: &World, seats: &[Seat], entity: Entity) -> bool {
        let is_owned = || {
            Source::read(&self.owners, world, entity).is_some_and(|owner| seats.contains(&owner))
        };
        (self.predicts_owned && is_owned())
            || self.predicted.iter().any(|rule| seats.iter().any(|seat| rule(world, *seat, entity)))
    }

    fn hide(&mut self, what: String) -> &mut Self {
        self.hides.get_or_insert(what);
        // Its state gives away the seed, and so where everything began.
        self.secrecy.insert(Random::name(), Secrecy::Server);
        self
    }

    fn keep<T: State>(&mut self, secrecy: Secrecy) {
        self.hide(format!("`{}`", T::name())).secrecy.insert(T::name(), secrecy);
    }
}

fn amend(rules: Rules, change: impl FnOnce(&mut Policy)) -> Rules {
    __net::annex(rules, change)
}

impl Sharing for Rules {
    fn owned_by<T: State>(self, owner: fn(&T) -> Seat) -> Rules {
        amend(self.component::<T>(), |policy| policy.owners.push(Source::new(owner)))
    }

    fn placed_by<T: State>(self, place: fn(&T) -> DVec3) -> Rules {
        amend(self.component::<T>(), |policy| policy.places.push(Source::new(place)))
    }

    fn visible_within(self, distance: f64) -> Rules {
        amend(self, |policy| policy.hide("what is far away".into()).distance = Some(distance))
    }

    fn sight(self, distance: fn(&World, Entity) -> f64) -> Rules {
        amend(self, |policy| policy.sight = Some(distance))
    }

    fn visible_if(self, is_visible: SeatRule<bool>) -> Rules {
        amend(self, |policy| policy.hide("some entities".into()).filters.push(is_visible))
    }

    fn server_only<T: State>(self) -> Rules {
        amend(self, |policy| policy.keep::<T>(Secrecy::Server))
    }

    fn owner_only<T: State>(self) -> Rules {
        amend(self, |policy| policy.keep::<T>(Secrecy::Owner))
    }

    fn audience<E: State>(self, hears: fn(&World, Seat, &Event<E>) -> bool) -> Rules {
        let rule = move |world: &World, seat: Option<Seat>, event: &Queued| {
            event.payload.get::<E>().is_none()
                || seat
                    .zip(event.unpack().ok())
                    .is_some_and(|(seat, event)| hears(world, seat, &event))
        };
        amend(self, |policy| policy.hide(format!("`{}`", E::name())).audiences.push(Arc::new(rule)))
    }

    fn importance(self, importance: SeatRule<f64>) -> Rules {
        amend(self, |policy| policy.importance = Some(importance))
    }

    fn predict_owned(self) -> Rules {
        amend(self, |policy| policy.predicts_owned = true)
    }

    fn predict_if(self, is_predicted: SeatRule<bool>) -> Rules {
        amend(self, |policy| policy.predicted.push(is_predicted))
    }

    fn carried_by(self, platform: fn(&World, Entity) -> Option<Entity>) -> Rules {
        __net::find_platforms_by(self, move |world, rider| platform(world, rider))
    }

    fn codec(self, codec: impl Codec + 'static) -> Rules {
        amend(self, |policy| policy.codec = Some(Arc::new(codec)))
    }

    fn secrets(self) -> Rules {
        __net::resource_from(self, Secrets::for_world).server_only::<Secrets>()
    }

    fn compensate_lag<T: State + Blend>(self, seconds: f64) -> Rules {
        let is_first = !Policy::of(&self).compensates_lag;
        // A client has no use for these, but they are no secret.
        amend(lag::add::<T>(self, seconds, is_first), |policy| {
            policy.compensates_lag = true;
            policy
                .secrecy
                .extend([Trail::<T>::name(), Lags::name()].map(|name| (name, Secrecy::Server)));
        })
    }
}
