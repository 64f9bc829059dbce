//! The record of all that a game has said through [`Sharing`].
//!
//! A [`Policy`] is kept with the rules, and each method of `Sharing` changes it. It holds the game's
//! functions with their component types erased, so that a server or a client can ask who owns an
//! entity, where it is, whether it is hidden and whether it is predicted. The methods cannot fail, so
//! a policy that makes no sense is found when a server or a client asks for its [`Layout`].

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use tickwright_core::__replication::{Layout, Precisions, Secrecy, precisions_of};
use tickwright_core::math::{DVec3, Transform};
use tickwright_core::netcode::PackedEvent;
use tickwright_core::{
    Blend, Changes, Cursor, Entity, Event, Random, Result, Rules, Seat, State, World,
};

use super::ownership::{self, OwnedWalk};
use super::region::RegionRule;
use super::{Codec, Lags, Ownership, Secrets, Sharing, Trail, lag_compensation};
use crate::error::error;

/// A game's function of a seat and an entity.
type SeatRule<T> = fn(&World, Seat, Entity) -> T;

/// A value that the rules read from a component, such as an entity's owner.
#[derive(Clone)]
pub(crate) struct Source<V> {
    follow: fn(Cursor) -> Cursor,
    list_changed: fn(&Changes, &mut Vec<Entity>),
    read: Arc<dyn Fn(&World, Entity) -> Option<V> + Send + Sync>,
}

impl<V: 'static> Source<V> {
    fn new<T: State>(read: fn(&T) -> V) -> Self {
        Self {
            follow: Cursor::follow::<T>,
            list_changed: |changes, list| list.extend(changes.changed::<T>()),
            read: Arc::new(move |world, entity| world.get(entity).map(read)),
        }
    }

    /// Has a cursor follow the component.
    pub fn follow(&self, cursor: Cursor) -> Cursor {
        (self.follow)(cursor)
    }

    /// Adds the entities whose component has changed to a list.
    pub fn list_changed(&self, changes: &Changes, list: &mut Vec<Entity>) {
        (self.list_changed)(changes, list);
    }

    /// The value from the first of some sources whose component the entity has.
    fn read_first(sources: &[Self], world: &World, entity: Entity) -> Option<V> {
        sources.iter().find_map(|source| (source.read)(world, entity))
    }
}

/// All that [`Sharing`] has been told.
#[derive(Clone, Default)]
pub(crate) struct Policy {
    /// From `owned_by`.
    pub owners: Vec<Source<Seat>>,
    pub(super) owned_walks: Vec<OwnedWalk>,
    /// From `placed_by`.
    pub places: Vec<Source<DVec3>>,
    /// From `visible_within`.
    pub distance: Option<f64>,
    pub sight: Option<fn(&World, Entity) -> f64>,
    /// From `visible_if`.
    pub filters: Vec<SeatRule<bool>>,
    pub importance: Option<SeatRule<f64>>,
    /// Each passes every event of another type than its own, even with no seat.
    pub audiences: Vec<Arc<dyn Fn(&World, Option<Seat>, &PackedEvent) -> bool + Send + Sync>>,
    pub codec: Option<Arc<dyn Codec>>,
    pub compensates_lag: bool,
    /// From `predict_within`.
    pub region: Option<RegionRule>,
    /// From `without_origins`.
    pub makes_up_origins: bool,
    /// Those of `precision` and `transform_precision`. The types' attributes have more.
    precisions: Precisions,
    predicts_owned: bool,
    /// From `predict_if`.
    predicted: Vec<SeatRule<bool>>,
    /// By the name of a type. One that is not listed is public.
    secrecy: BTreeMap<String, Secrecy>,
    /// The first thing that the rules hide, in words for an error.
    pub first_hidden: Option<String>,
}

impl Policy {
    pub fn of(rules: &Rules) -> Arc<Self> {
        rules.plugin_data()
    }

    /// How the world is cut into records under this policy. It is an error if the policy makes no sense.
    pub fn layout(&self, rules: &Rules) -> Result<Layout> {
        if let Some(distance) = self.distance
            && !(distance.is_finite() && distance > 0.0)
        {
            return Err(error!(
                Rules,
                "a distance to see must be finite and above zero, not {distance}"
            ));
        }
        if let Some(RegionRule { distance, .. }) = self.region
            && !(distance.is_finite() && distance > 0.0)
        {
            return Err(error!(
                Rules,
                "a distance to predict within must be finite and above zero, not {distance}"
            ));
        }
        if self.sight.is_some() && self.distance.is_none() {
            return Err(error!(
                Rules,
                "`.sight(…)` needs `.visible_within(…)` for its greatest distance"
            ));
        }
        let has_owner_only = self.secrecy.values().any(|secrecy| *secrecy == Secrecy::Owner);
        let needs_owners = self.distance.is_some()
            || self.region.is_some()
            || self.predicts_owned
            || has_owner_only;
        if needs_owners && self.owners.is_empty() {
            return Err(error!(
                Rules,
                "the rules speak of what players own; say what that is with `.owned_by(…)`"
            ));
        }
        if self.makes_up_origins && self.predicts_any() {
            return Err(error!(
                Rules,
                "`.without_origins()` cannot go with prediction, which knows a spawn or an event by its origin"
            ));
        }
        let precisions = precisions_of(rules, &self.precisions)?;
        Ok(Layout::new(rules, &self.secrecy)?.with_precisions(&precisions))
    }

    /// Every precision that some rules state. One that makes no sense is left for `layout` to report.
    pub fn precisions_of(rules: &Rules) -> Precisions {
        let stated = &Self::of(rules).precisions;
        precisions_of(rules, stated).unwrap_or_else(|_| stated.clone())
    }

    pub fn hides_anything(&self) -> bool {
        self.first_hidden.is_some()
    }

    pub fn owner_of(&self, world: &World, entity: Entity) -> Option<Seat> {
        Source::read_first(&self.owners, world, entity)
    }

    /// What `placed_by` says of an entity.
    pub fn place_of(&self, world: &World, entity: Entity) -> Option<DVec3> {
        Source::read_first(&self.places, world, entity)
    }

    /// Whether every `visible_if` shows an entity to a seat.
    pub fn passes(&self, world: &World, seat: Seat, entity: Entity) -> bool {
        self.filters.iter().all(|filter| filter(world, seat, entity))
    }

    pub fn predicts_any(&self) -> bool {
        (self.predicts_owned || !self.predicted.is_empty()) && self.codec.is_none()
    }

    /// Whether the client that has these seats predicts an entity.
    pub fn predicts(&self, world: &World, seats: &[Seat], entity: Entity) -> bool {
        if self.predicts_owned
            && let Some(owner) = self.owner_of(world, entity)
            && seats.contains(&owner)
        {
            return true;
        }
        self.predicted.iter().any(|rule| seats.iter().any(|seat| rule(world, *seat, entity)))
    }

    /// The entities that it predicts. Only `predict_if` has to be asked about the whole world.
    pub fn all_predicted(&self, world: &World, seats: &[Seat]) -> BTreeSet<Entity> {
        if !self.predicted.is_empty() {
            return world
                .entities()
                .filter(|entity| self.predicts(world, seats, *entity))
                .collect();
        }
        let owners = if self.predicts_owned { seats } else { &[] };
        owners.iter().flat_map(|seat| world.entities_of(*seat)).collect()
    }

    fn note_hidden(&mut self, what: String) {
        self.first_hidden.get_or_insert(what);
        // The generator's state gives away the seed, and so where everything began.
        self.secrecy.insert(Random::name(), Secrecy::Server);
    }

    fn hide_type<T: State>(&mut self, secrecy: Secrecy) {
        self.note_hidden(format!("`{}`", T::name()));
        self.secrecy.insert(T::name(), secrecy);
    }
}

fn amend(rules: Rules, change: impl FnOnce(&mut Policy)) -> Rules {
    rules.with_plugin_data(change)
}

fn state_precision(rules: Rules, subject: String, precision: f64) -> Rules {
    amend(rules, |policy| _ = policy.precisions.insert(subject, precision))
}

impl Sharing for Rules {
    fn owned_by<T: State>(self, owner: fn(&T) -> Seat) -> Rules {
        amend(self.component::<T>(), |policy| {
            policy.owners.push(Source::new(owner));
            policy.owned_walks.push(ownership::walk_of(owner));
        })
    }

    fn placed_by<T: State>(self, place: fn(&T) -> DVec3) -> Rules {
        amend(self.component::<T>(), |policy| policy.places.push(Source::new(place)))
    }

    fn visible_within(self, distance: f64) -> Rules {
        amend(self, |policy| {
            policy.note_hidden("what is far away".into());
            policy.distance = Some(distance);
        })
    }

    fn sight(self, distance: fn(&World, Entity) -> f64) -> Rules {
        amend(self, |policy| policy.sight = Some(distance))
    }

    fn visible_if(self, is_visible: SeatRule<bool>) -> Rules {
        amend(self, |policy| {
            policy.note_hidden("some entities".into());
            policy.filters.push(is_visible);
        })
    }

    fn server_only<T: State>(self) -> Rules {
        amend(self, |policy| policy.hide_type::<T>(Secrecy::Server))
    }

    fn owner_only<T: State>(self) -> Rules {
        amend(self, |policy| policy.hide_type::<T>(Secrecy::Owner))
    }

    fn audience<E: State>(self, hears: fn(&World, Seat, &Event<E>) -> bool) -> Rules {
        let rule = move |world: &World, seat: Option<Seat>, event: &PackedEvent| {
            // The rule has no say on an event of another type.
            let Some(event) = event.get::<E>() else { return true };
            seat.is_some_and(|seat| hears(world, seat, &event))
        };
        amend(self, |policy| {
            policy.note_hidden(format!("`{}`", E::name()));
            policy.audiences.push(Arc::new(rule));
        })
    }

    fn importance(self, importance: SeatRule<f64>) -> Rules {
        amend(self, |policy| policy.importance = Some(importance))
    }

    fn precision<T: State>(self, precision: f64) -> Rules {
        state_precision(self, T::name(), precision)
    }

    fn transform_precision(self, translation: f64, rotation: f64) -> Rules {
        let field = |name: &str| format!("{}.{name}", Transform::name());
        let rules = state_precision(self, field("translation"), translation);
        state_precision(rules, field("rotation"), rotation)
    }

    fn without_origins(self) -> Rules {
        amend(self, |policy| policy.makes_up_origins = true)
    }

    fn predict_owned(self) -> Rules {
        amend(self, |policy| policy.predicts_owned = true)
    }

    fn predict_if(self, is_predicted: SeatRule<bool>) -> Rules {
        amend(self, |policy| policy.predicted.push(is_predicted))
    }

    fn predict_within(self, distance: f64) -> Rules {
        amend(self, |policy| policy.region = Some(RegionRule::new(distance)))
    }

    fn carried_by(self, platform: fn(&World, Entity) -> Option<Entity>) -> Rules {
        let platforms_under = move |world: &mut World, rider, _| {
            let mut platforms = Vec::new();
            let mut carried = rider;
            // The game's rule may go round in a circle.
            while let Some(next) = platform(world, carried).filter(|own| !platforms.contains(own)) {
                platforms.push(next);
                carried = next;
            }
            platforms
        };
        self.platform_finder(move |world, rider| platform(world, rider))
            .touch_finder(platforms_under)
    }

    fn codec(self, codec: impl Codec + 'static) -> Rules {
        amend(self, |policy| policy.codec = Some(Arc::new(codec)))
    }

    fn secrets(self) -> Rules {
        self.resource_from(Secrets::for_world).server_only::<Secrets>()
    }

    fn compensate_lag<T: State + Blend>(self, seconds: f64) -> Rules {
        let has_lags = Policy::of(&self).compensates_lag;
        let mut rules = lag_compensation::add_trails::<T>(self, seconds);
        if !has_lags {
            rules = lag_compensation::add_lags(rules);
        }
        amend(rules, |policy| {
            policy.compensates_lag = true;
            // A client has no use for these, but they are no secret, and so do not count as hidden.
            policy.secrecy.insert(Trail::<T>::name(), Secrecy::Server);
            policy.secrecy.insert(Lags::name(), Secrecy::Server);
        })
    }
}
