//! A record as the server's world has it, with how each of its rounded floats has lately moved.
//!
//! A reading is made once, and used for every client that sees the record. Its template goes into
//! those clients' baselines, and is replaced only when something outside the holes has changed.

use tickwright_core::__replication::{Layout, Record};
use tickwright_core::Tick;

use super::curve::value_of;
use super::retired::RetiredTemplates;
use super::template::{Counterparts, Template, bits_in};
use crate::replication::prefetch;

/// A float that has stayed the same for so long is at rest. What is soon gone, such as a shot with its
/// steady velocity, then never costs its exact bits.
const REST_SECONDS: f64 = 1.0;
/// After the server has sent one tick so many more times, the match is paused or over. All is at rest.
const REST_REPEATS: u32 = 3;

/// When the server is sending.
#[derive(Clone, Copy, Default)]
pub struct SendTime {
    pub tick: u64,
    /// The last other tick that was sent.
    previous_tick: u64,
    /// How many times this tick has been sent before.
    repeats: u32,
    rest_ticks: u64,
}

impl SendTime {
    pub fn advance_to(&mut self, tick: Tick) {
        self.rest_ticks = tick.rate().ticks_in(REST_SECONDS).max(1);
        if tick.number() == self.tick {
            self.repeats = self.repeats.saturating_add(1);
            return;
        }
        self.previous_tick = self.tick;
        self.tick = tick.number();
        self.repeats = 0;
    }

    pub fn interval_ticks(&self) -> f64 {
        self.tick.saturating_sub(self.previous_tick).max(1) as f64
    }
}

/// The truth of one rounded float.
#[derive(Clone, Copy)]
pub struct Sample {
    pub bits: u64,
    /// The tick of the send that first had these bits.
    changed_at: u64,
    /// For each tick, over the interval before that. They only guide the choice of a curve, and the
    /// velocity is a NaN until it is known.
    velocity: f32,
    acceleration: f32,
}

impl Sample {
    fn new(bits: u64, changed_at: u64) -> Self {
        Self { bits, changed_at, velocity: f32::NAN, acceleration: 0.0 }
    }

    fn change(&mut self, bits: u64, is_f64: bool, time: &SendTime) {
        let ticks = time.interval_ticks() as f32;
        let velocity = (value_of(bits, is_f64) - value_of(self.bits, is_f64)) as f32 / ticks;
        let was_moving = self.changed_at == time.previous_tick && self.velocity.is_finite();
        self.acceleration = if was_moving { (velocity - self.velocity) / ticks } else { 0.0 };
        self.velocity = velocity;
        self.bits = bits;
        self.changed_at = time.tick;
    }

    #[inline]
    pub fn has_just_changed(&self, time: &SendTime) -> bool {
        self.changed_at == time.tick
    }

    #[inline]
    pub fn is_at_rest(&self, time: &SendTime) -> bool {
        time.repeats >= REST_REPEATS || time.tick.saturating_sub(self.changed_at) >= time.rest_ticks
    }

    /// About how much it will have changed after so many ticks.
    #[inline]
    pub fn foresee_change(&self, ticks: f64, with_acceleration: bool, time: &SendTime) -> f64 {
        if !self.has_just_changed(time) {
            return 0.0;
        }
        let mut mean_velocity = f64::from(self.velocity);
        if with_acceleration {
            // The velocity is that of half an interval ago.
            mean_velocity += f64::from(self.acceleration) * (time.interval_ticks() + ticks) / 2.0;
        }
        mean_velocity * ticks
    }
}

#[derive(Default)]
pub struct Reading {
    template: Template,
    /// One for each of the template's floats.
    samples: Vec<Sample>,
}

/// Memory that some readings take turns with, so that a steady update allocates nothing.
#[derive(Default)]
pub struct ReadingBuffers {
    /// The record that is to be read.
    pub record: Vec<u8>,
    samples: Vec<Sample>,
    /// The two sorts have memory of different forms.
    retired_plain: RetiredTemplates,
    retired_holed: RetiredTemplates,
}

impl ReadingBuffers {
    /// Says that the server is sending again.
    pub fn next_generation(&mut self) {
        self.retired_plain.next_generation();
        self.retired_holed.next_generation();
    }

    /// A template of the record.
    fn make_template(&mut self, layout: &Layout) -> Template {
        let unused = if layout.may_round(&self.record) {
            self.retired_holed.take_unused()
        } else if Record::is_long(&self.record) {
            self.retired_plain.take_unused()
        } else {
            None
        };
        let Some(mut template) = unused else { return Template::new(&self.record, layout) };
        template.set(&self.record, layout);
        template
    }

    fn retire(&mut self, template: Template) {
        if template.plain().is_none() {
            self.retired_holed.add(template);
        } else if template.is_shared() {
            self.retired_plain.add(template);
        }
    }
}

impl Reading {
    #[inline]
    pub fn template(&self) -> &Template {
        &self.template
    }

    #[inline]
    pub fn samples(&self) -> &[Sample] {
        &self.samples
    }

    /// Starts bringing what it points to into the cache.
    #[inline]
    pub fn prefetch_contents(&self) {
        self.template.prefetch_bytes();
        self.samples.iter().step_by(2).for_each(prefetch);
    }

    /// Takes in the record that the buffers have, and says whether that differs from the last.
    pub fn read(&mut self, buffers: &mut ReadingBuffers, layout: &Layout, time: &SendTime) -> bool {
        let mut has_changed = !self.template.fits(&buffers.record);
        if has_changed {
            self.replace_template(buffers, layout, time.tick);
        }
        for (float, sample) in self.template.floats().iter().zip(&mut self.samples) {
            let bits = bits_in(&buffers.record, float);
            if bits != sample.bits {
                sample.change(bits, float.is_f64, time);
                has_changed = true;
            }
        }
        has_changed
    }

    fn replace_template(&mut self, buffers: &mut ReadingBuffers, layout: &Layout, tick: u64) {
        let old = std::mem::replace(&mut self.template, buffers.make_template(layout));
        if old.floats() != self.template.floats() {
            buffers.samples.clone_from(&self.samples);
            let mut counterparts = Counterparts::new(old.floats(), &buffers.samples);
            self.samples.clear();
            for float in self.template.floats() {
                let new = Sample::new(bits_in(&buffers.record, float), tick);
                self.samples.push(counterparts.find(float).copied().unwrap_or(new));
            }
        }
        buffers.retire(old);
    }
}
