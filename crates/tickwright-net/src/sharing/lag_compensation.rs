//! Lag compensation: the world as a player saw it.
//!
//! A client shows other players some ticks in the past, so a shot that hit on its screen would miss
//! where the target is by the time that the server runs it. To make up for that, each client says how
//! far behind its picture is, in a [`Lag`] command, and the latest from each seat is kept in [`Lags`].
//! At the start of every tick a system adds each target's value to its [`Trail`]. The game's own rule
//! then tests the shot against the trail's value at the shooter's [`Moment`].
//!
//! Nothing is rewound to do this. The past is ordinary state, and the lag an ordinary command, so a
//! compensated shot rewinds and replays like anything else.

use std::any::TypeId;
use std::collections::{BTreeMap, VecDeque};

use tickwright_core::math::{self, Transform};
use tickwright_core::{Blend, ChildOf, Commands, Pair, Query, ResMut, Rules, Seat, State, Tick};

/// The most ticks that a trail keeps, and that a client can claim to be behind.
const MOST_TICKS: u16 = 1024;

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
        let ticks_ago = self.0.get(&seat).copied().unwrap_or(0.0);
        Moment { tick: tick.number(), ticks_ago: f64::from(ticks_ago) }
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
    /// The tick at whose start the first value was recorded. Each of the others is a tick older.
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
        let oldest_index = self.values.len().checked_sub(1)?;
        let ticks_since_recorded = moment.tick.saturating_sub(self.tick) as f64;
        let position = (moment.ticks_ago - ticks_since_recorded).clamp(0.0, oldest_index as f64);
        let later = self.values.get(position as usize)?;
        let earlier = self.values.get(position.ceil() as usize)?;
        if position.fract() == 0.0 {
            return Some(later.clone());
        }
        Some(later.blend(earlier, position.fract()))
    }
}

impl<T> Trail<T> {
    /// Adds the value at the start of a tick, and keeps so many seconds before it.
    fn record(&mut self, value: T, tick: Tick, seconds: f64) {
        let kept_ticks = tick.rate().ticks_in(seconds).min(MOST_TICKS.into());
        self.values.truncate(kept_ticks as usize);
        self.values.push_front(value);
        self.tick = tick.number();
    }
}

/// Adds a system, before all others, that keeps so many seconds of `T` in each `Trail<T>`.
pub fn add_trails<T: State + Blend>(rules: Rules, seconds: f64) -> Rules {
    let record_values = move |mut trails: Query<(&T, &mut Trail<T>)>, tick: Tick| {
        trails.each(|_, (value, trail)| trail.record(value.clone(), tick, seconds));
    };
    let record_world_transforms = move |mut trails: Query<(&Transform, &mut Trail<Transform>)>,
                                        transforms: Query<&Transform>,
                                        parents: Query<Pair<&ChildOf>>,
                                        tick: Tick| {
        trails.each(|entity, (transform, trail)| {
            let mut in_world = *transform;
            let mut child = entity;
            while let Some(pair) = parents.get(child) {
                if let Some(parent_transform) = transforms.get(pair.object) {
                    in_world = *parent_transform * in_world;
                }
                child = pair.object;
            }
            trail.record(in_world, tick, seconds);
        });
    };
    let rules = if TypeId::of::<T>() == TypeId::of::<Transform>() {
        rules.system_first(record_world_transforms)
    } else {
        rules.system_first(record_values)
    };
    rules.named(&format!("trail of {}", T::name()))
}

/// Adds the resource [`Lags`], and a system before all others that keeps it up to date.
pub fn add_lags(rules: Rules) -> Rules {
    rules.resource(Lags::default()).system_first(note_lags)
}

/// This function's name is in the fingerprint of the rules.
fn note_lags(claims: Commands<Lag>, mut lags: ResMut<Lags>) {
    for (seat, Lag(claimed)) in claims.iter() {
        let Some(seat) = seat else { continue };
        // A claim that is not a number counts as none.
        let ticks = if claimed > 0.0 { math::min(claimed, f32::from(MOST_TICKS)) } else { 0.0 };
        lags.0.insert(seat, ticks);
    }
}
