//! What a network driver tells its simulation, so that [`Simulation::blended`] is right for it too.
//!
//! On one machine an entity is drawn between its values before and after the last tick, and history has
//! the first of those. A network driver changes that in up to four ways, which apply in this order:
//!
//! 1. Interpolation. The world is a state that a server sent, so the value to blend from is in a capture
//!    of the state before. Predicted entities are exempt, and have a capture of their own.
//! 2. Handovers. An entity that has just started or stopped being predicted is eased from the one time
//!    to the other: see `handover.rs`.
//! 3. Corrections. After a rollback, what is left of the error is added to each predicted value.
//! 4. Offsets. A predicted rider is moved onto a platform that is interpolated.

use std::any::Any;
use std::collections::{BTreeMap, BTreeSet};

use super::handover::Handovers;
use super::interpolated_page::InterpolatedPage;
use super::{Blend, Capture, Correction, Simulation};
use crate::math::{self, DVec3, Transform};
use crate::store::{Mask, RUN, join, split};
use crate::{Entity, State, World};

/// How a simulation is drawn while a network driver has it. It changes what [`Simulation::blended`]
/// gives, and none of it is state.
///
/// ```
/// # use tickwright_core::{math::*, netcode::*, *};
/// # let rules = Rules::new().component::<Transform>();
/// # let mut sim = Simulation::new("field", TickRate::hz(60), rules)?;
/// # let ball = sim.spawn(Transform::default())?;
/// # sim.run_ticks(2)?;
/// let wrong = sim.capture();
/// // A rollback finds that the ball was at 4, and not at 0 as predicted.
/// sim.rewind_to(1)?;
/// sim.world_mut().get_mut::<Transform>(ball).unwrap().translation.x = 4.0;
/// sim.run_ticks(1)?;
/// let right = sim.capture();
/// sim.smoothing_mut().add_correction(Correction::new(wrong, right));
///
/// sim.show_present();
/// sim.smoothing_mut().fade_corrections(0.25);
/// let drawn = sim.blended::<Transform>(ball).unwrap();
/// assert!((drawn.translation.x - 1.0).abs() < 1e-3);
/// # Ok::<(), Error>(())
/// ```
#[derive(Default)]
pub struct Smoothing {
    interpolation: Option<Interpolation>,
    predicted: Option<Predicted>,
    /// They apply to what is predicted, which with no `interpolation` is everything.
    corrections: Vec<Correction>,
    handovers: Handovers,
    offsets: BTreeMap<Entity, DVec3>,
}

struct Interpolation {
    /// The server's state before the one that is in the world.
    from: Capture,
    /// The state to draw towards, if the world has had predicted ticks since.
    to: Option<Capture>,
    /// How far to draw from the one towards the other, from 0 to 1.
    fraction: f64,
}

/// The entities that are exempt from interpolation.
struct Predicted {
    entities: BTreeSet<Entity>,
    /// With none, history has it.
    before_last_tick: Option<Capture>,
}

/// Smoothing, for a [network driver](crate::netcode).
impl Simulation {
    /// What changes how it is drawn.
    pub fn smoothing_mut(&mut self) -> &mut Smoothing {
        &mut self.smoothing
    }

    /// Sets the [step fraction](Self::step_fraction), held to from 0 up to but not including 1. It is for a
    /// driver that keeps a clock of its own, and does not [`accumulate`](Self::accumulate).
    pub fn set_step_fraction(&mut self, fraction: f64) {
        // NaN comes to 0.
        let fraction = if fraction > 0.0 { math::min(fraction, 1.0f64.next_down()) } else { 0.0 };
        self.accumulator.set_fraction(fraction);
    }

    /// Where an interpolated entity would be drawn if it were predicted, given its predicted transform.
    /// The difference from [`blended`](Self::blended) is how far to [offset](Smoothing::set_offsets)
    /// whatever rides on it.
    pub fn blended_as_predicted(&self, entity: Entity, predicted: &Transform) -> Transform {
        let capture =
            self.smoothing.predicted.as_ref().and_then(|all| all.before_last_tick.as_ref());
        let previous = capture.and_then(|capture| capture.get(&self.world, entity));
        let blended = previous.unwrap_or(predicted).blend(predicted, self.step_fraction());
        self.smoothing.add_errors(&self.world, entity, blended)
    }
}

impl Smoothing {
    /// Hides the jump of a rollback: predicted entities are drawn with the whole error at first, and with
    /// less of it as it [fades](Self::fade_corrections).
    pub fn add_correction(&mut self, correction: Correction) {
        self.corrections.push(correction);
    }

    /// Takes a share off each correction, and forgets those that have none left. Call it once a frame,
    /// with the frame's seconds divided by those that a correction should last.
    pub fn fade_corrections(&mut self, share: f64) {
        self.corrections.retain_mut(|correction| {
            correction.weight -= share;
            correction.weight > 0.0
        });
    }

    /// Hides the jump of entities that have just started or stopped being [predicted](Self::set_predicted).
    /// `jump` is from how they would have been drawn to how they now are.
    pub fn add_handover(&mut self, entities: &BTreeSet<Entity>, jump: Correction) {
        self.handovers.add(entities, jump);
    }

    /// Does for handovers what [`fade_corrections`](Self::fade_corrections) does for corrections. They
    /// should last longer than the prediction is ahead, or an entity that leaves it is seen to go backwards.
    pub fn fade_handovers(&mut self, share: f64) {
        self.handovers.fade(share);
    }

    /// Draws entities between an earlier state and the one in the world, and no longer between ticks. It
    /// is for a driver that writes a server's states into the world.
    pub fn interpolate_from(&mut self, earlier: Capture) {
        self.interpolation = Some(Interpolation { from: earlier, to: None, fraction: 1.0 });
    }

    /// Draws entities between two captures. It is for a driver that [predicts](Simulation::begin_prediction)
    /// some entities in the world that it shows, where a predicted tick may write to the others too.
    pub fn interpolate_between(&mut self, earlier: Capture, later: Capture) {
        self.interpolation = Some(Interpolation { from: earlier, to: Some(later), fraction: 1.0 });
    }

    /// Whether there is a state to [interpolate from](Self::interpolate_from).
    pub fn is_interpolating(&self) -> bool {
        self.interpolation.is_some()
    }

    /// Says how far to draw from that state towards the one in the world, from 0 to 1.
    pub fn set_interpolation_fraction(&mut self, fraction: f64) {
        if let Some(interpolation) = &mut self.interpolation {
            interpolation.fraction = fraction;
        }
    }

    /// Exempts the predicted entities from interpolation. They are drawn by the step fraction, from how
    /// they were before the last predicted tick, and only they are corrected. Give `None` for the capture
    /// if that tick was this simulation's own last.
    pub fn set_predicted(
        &mut self,
        entities: BTreeSet<Entity>,
        before_last_tick: impl Into<Option<Capture>>,
    ) {
        let before_last_tick = before_last_tick.into();
        self.predicted = Some(Predicted { entities, before_last_tick });
    }

    /// Says how far from its `Transform` each of some predicted entities is drawn, in place of any
    /// earlier offsets.
    pub fn set_offsets(&mut self, offsets: impl IntoIterator<Item = (Entity, DVec3)>) {
        self.offsets.clear();
        self.offsets.extend(offsets);
    }

    /// Whether everything is drawn as it would be on one machine.
    pub(super) fn is_off(&self) -> bool {
        self.interpolation.is_none()
            && self.corrections.is_empty()
            && self.handovers.is_empty()
            && self.offsets.is_empty()
    }

    fn is_predicted(&self, entity: Entity) -> bool {
        self.interpolation.is_none()
            || self.predicted.as_ref().is_some_and(|predicted| predicted.entities.contains(&entity))
    }

    /// A component's value to blend from. The outer `None` means that history has it.
    pub(super) fn previous<'a, T: State>(
        &'a self,
        world: &World,
        entity: Entity,
    ) -> Option<Option<&'a T>> {
        Some(self.capture_before(entity)?.get(world, entity))
    }

    /// The world that an entity is blended from, unless history has it.
    pub(super) fn capture_before(&self, entity: Entity) -> Option<&Capture> {
        let interpolation = self.interpolation.as_ref()?;
        match &self.predicted {
            Some(predicted) if predicted.entities.contains(&entity) => {
                predicted.before_last_tick.as_ref()
            }
            _ => Some(&interpolation.from),
        }
    }

    /// A run of one component, if entities are interpolated.
    pub(super) fn interpolated_page<'a, T: State + Blend>(
        &'a self,
        world: &'a World,
        run: u64,
    ) -> Option<InterpolatedPage<'a, T>> {
        let Interpolation { from, to, fraction } = self.interpolation.as_ref()?;
        let exceptions = self.exceptions_in(run, from);
        InterpolatedPage::new(world, from, to.as_ref(), *fraction, run, exceptions)
    }

    /// The entities of a run that are not simply drawn as coming from the earlier state.
    fn exceptions_in(&self, run: u64, earlier: &Capture) -> Mask {
        let first = Entity(join(run, 0));
        let last = Entity(join(run, RUN - 1));
        let predicted = self.predicted.iter().flat_map(|all| all.entities.range(first..=last));
        let jumped = &earlier.teleported[earlier.teleported.partition_point(|own| *own < first)..];
        let jumped = jumped.iter().take_while(|entity| **entity <= last);
        let eased = self.handovers.entities_from(first).take_while(|entity| **entity <= last);
        let mut exceptions = Mask::EMPTY;
        for entity in predicted.chain(jumped).chain(eased) {
            exceptions.set(split(entity.0).1);
        }
        exceptions
    }

    /// A component's value to blend towards, unless that is the world's.
    pub(super) fn next<T: State>(&self, world: &World, entity: Entity) -> Option<&T> {
        let later = self.interpolation.as_ref()?.to.as_ref()?;
        if self.is_predicted(entity) { None } else { later.component(world, entity.0) }
    }

    /// How far to blend, unless that is the step fraction.
    pub(super) fn fraction(&self, entity: Entity) -> Option<f64> {
        let interpolation = self.interpolation.as_ref()?;
        if self.is_predicted(entity) { None } else { Some(interpolation.fraction) }
    }

    /// What a blended value is drawn as, with any handovers, corrections and offset.
    pub(super) fn fade<T: State + Blend>(&self, world: &World, entity: Entity, value: T) -> T {
        let value = self.handovers.add_to(world, entity, value);
        if !self.is_predicted(entity) {
            return value;
        }
        let mut value = self.add_errors(world, entity, value);
        if let Some(transform) = (&mut value as &mut dyn Any).downcast_mut::<Transform>()
            && let Some(offset) = self.offsets.get(&entity)
        {
            transform.translation += *offset;
        }
        value
    }

    fn add_errors<T: State + Blend>(&self, world: &World, entity: Entity, mut value: T) -> T {
        for correction in &self.corrections {
            value = correction.add_to(world, entity, value, correction.weight);
        }
        value
    }
}
