//! The running tick, as the rules see it.

use super::rate::TickRate;

/// The tick that is running.
#[derive(Clone, Copy, Debug)]
pub struct Tick {
    pub(crate) number: u64,
    pub(crate) rate: TickRate,
    pub(crate) is_predicted: bool,
}

impl Tick {
    /// How many ticks were completed before it. The first is number 0.
    #[inline]
    pub fn number(self) -> u64 {
        self.number
    }

    /// Its length in seconds. For an `f64`, ask the [`rate`](Self::rate).
    #[inline]
    pub fn seconds(self) -> f32 {
        self.rate.tick_seconds() as f32
    }

    /// The number of the tick that is nearest to this many seconds later. Timers are these.
    #[inline]
    pub fn after(self, seconds: impl Into<f64>) -> u64 {
        self.number.saturating_add(self.rate.ticks_in(seconds))
    }

    /// The simulation's rate.
    #[inline]
    pub fn rate(self) -> TickRate {
        self.rate
    }

    /// Whether it is a network client's guess, which [simulates](crate::World::is_simulated) only some
    /// entities. Such a tick is always taken back, so whatever a system does with the answer, it cannot
    /// cause a desync.
    ///
    /// It is false alone and on a server. In input sync it is true only with a region of prediction:
    /// without one, a tick that is run ahead may be kept, and so is run as a real one.
    #[inline]
    pub fn is_predicted(self) -> bool {
        self.is_predicted
    }

    /// How many ticks at the rate of `other` last as long as `count` at this one's.
    pub(crate) fn ticks_for(self, count: u64, other: Self) -> u64 {
        if self.rate == other.rate {
            return count;
        }
        other.rate.ticks_in(count as f64 * self.rate.tick_seconds())
    }

    /// The number of the tick that is as long before or after `other` as `number` is from this one. The
    /// last number means never, and so stays.
    pub(crate) fn number_for(self, number: u64, other: Self) -> u64 {
        let distance = self.ticks_for(number.abs_diff(self.number), other);
        if number == u64::MAX {
            number
        } else if number < self.number {
            other.number.saturating_sub(distance)
        } else {
            other.number.saturating_add(distance)
        }
    }
}
