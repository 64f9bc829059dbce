//! Lag compensation: the world as a player saw it.
//!
//! The past is kept in the world, and each player's lag comes in as a command. So a compensated shot
//! rewinds and replays like anything else.

use std::any::TypeId;
use std::collections::{BTreeMap, VecDeque};

use tickwright_core::math::{self, Transform};
use tickwright_core::{
    __net, Blend, ChildOf, Commands, Entity, Pair, Query, ResMut, Rules, Seat, State, Tick,
};

/// A client's word on how many ticks behind it shows what it does not predict.
#[derive(State, Clone, Copy)]
#[state(name = "tickwright::Lag")]
pub struct Lag(pub f32);

/// A resource with how far behind each player sees the others. Alone, and for bots, that is nothing.
#[derive(State, Clone, Default)]
#[state(name = "tickwright::Lags")]
pub struct Lags(BTreeMap<Seat, f32>);

/// What one player had on screen.
#[derive(Clone, Copy, Debug)]
pub struct Moment {
    tick: u64,
    ticks_ago: f64,
}

impl Lags {
    /// The moment that a player saw when they gave their input for this tick.
    pub fn seen_by(&self, seat: Seat, tick: Tick) -> Moment {
        Moment {
            tick: tick.number(),
            ticks_ago: self.0.get(&seat).map_or(0.0, |lag| f64::from(*lag)),
        }
    }
}

/// A component with the recent values of its entity's `T`. Give an empty one to whatever can be shot.
/// A trail of [`Transform`] has places in the world, for a child too.
///
/// ```
/// # use tickwright_core::{*, math::Transform};
/// # use tickwright_net::*;
/// fn shoot(triggers: Inputs<Buttons>, targets: Query<&Trail<Transform>>, lags: Res<Lags>, tick: Tick) {
///     for trigger in triggers.iter().filter(|trigger| trigger.pressed(0)) {
///         let moment = lags.seen_by(trigger.seat, tick);
///         for (target, trail) in &targets {
///             let Some(on_screen) = trail.at(moment) else { continue };
///             // Test the shot against `on_screen`.
///         }
///     }
/// }
///
/// let rules = Rules::new().system(shoot).compensate_lag::<Transform>(0.5);
/// ```
#[derive(State, Clone)]
#[state(name = "tickwright::Trail")]
pub struct Trail<T> {
    /// The value as this tick began comes first, and then each one before.
    tick: u64,
    values: VecDeque<T>,
}

impl<T> Default for Trail<T> {
    fn default() -> Self {
        Self { tick: 0, values: VecDeque::new() }
    }
}

impl<T: Blend + Clone> Trail<T> {
    /// The value at a moment, or the nearest that is kept. There is none before its first tick.
    pub fn at(&self, moment: Moment) -> Option<T> {
        let unrecorded = moment.tick.saturating_sub(self.tick) as f64;
        let back =
            (moment.ticks_ago - unrecorded).clamp(0.0, self.values.len().checked_sub(1)? as f64);
        let (later, earlier) =
            (self.values.get(back as usize)?, self.values.get(back.ceil() as usize)?);
        Some(if back.fract() == 0.0 { later.clone() } else { later.blend(earlier, back.fract()) })
    }
}

impl<T> Trail<T> {
    fn record(&mut self, value: T, tick: Tick, seconds: f64) {
        self.values.truncate(tick.rate().ticks_in(seconds).min(1024) as usize);
        self.values.push_front(value);
        self.tick = tick.number();
    }
}

pub fn add<T: State + Blend>(rules: Rules, seconds: f64, is_first: bool) -> Rules {
    let record_values = move |mut trails: Query<(&T, &mut Trail<T>)>, tick: Tick| {
        trails.each(|_, (value, trail)| trail.record(value.clone(), tick, seconds));
    };
    let record_places = move |mut trails: Query<(&Transform, &mut Trail<Transform>)>,
                              transforms: Query<&Transform>,
                              parents: Query<Pair<&ChildOf>>,
                              tick: Tick| {
        let parent = |child: &Entity| parents.get(*child).map(|pair| pair.object);
        trails.each(|entity, (own, trail)| {
            let ancestors = std::iter::successors(parent(&entity), parent);
            let above = ancestors.filter_map(|ancestor| transforms.get(ancestor));
            trail.record(above.fold(*own, |below, above| *above * below), tick, seconds);
        });
    };
    let rules = if TypeId::of::<T>() == TypeId::of::<Transform>() {
        __net::system_first(rules, record_places)
    } else {
        __net::system_first(rules, record_values)
    };
    let rules = rules.named(&format!("trail of {}", T::name()));
    if is_first { __net::system_first(rules.resource(Lags::default()), note_lags) } else { rules }
}

fn note_lags(claims: Commands<Lag>, mut lags: ResMut<Lags>) {
    for (seat, Lag(ticks)) in claims.iter() {
        lags.0.extend(
            seat.map(|seat| (seat, if ticks > 0.0 { math::min(ticks, 1024.0) } else { 0.0 })),
        );
    }
}
