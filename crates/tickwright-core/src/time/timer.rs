//! Timers that are state.

use super::tick::Tick;
use crate::state::State;

/// A timer for a component, a resource or a phase. It counts ticks, and rewinds with the world. The
/// default one is not running.
///
/// ```
/// # use tickwright_core::*;
/// #[derive(State, Clone, Default)]
/// struct Gun {
///     cooldown: Timer,
///     shots: u32,
/// }
///
/// fn fire(_: Entity, gun: &mut Gun, tick: Tick) {
///     if !gun.cooldown.is_running(tick) {
///         gun.cooldown = Timer::delay(tick, 0.5);
///         gun.shots += 1;
///     }
/// }
///
/// let mut sim = Simulation::new("range", TickRate::hz(10), Rules::new().each(fire))?;
/// let gun = sim.spawn(Gun::default())?;
/// sim.run_ticks(20)?;
/// assert_eq!(sim.world().require::<Gun>(gun)?.shots, 4);
/// # Ok::<(), Error>(())
/// ```
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[state(name = "tickwright::Timer")]
pub struct Timer {
    /// The first tick in which it rings.
    due: Option<u64>,
    /// The ticks from each ring to the next, or 0.
    period: u64,
}

impl Timer {
    /// One that rings once, so many seconds after this tick, and no sooner than the next.
    pub fn delay(now: Tick, seconds: impl Into<f64>) -> Self {
        Self { period: 0, ..Self::interval(now, seconds) }
    }

    /// One that rings then, and again as often.
    pub fn interval(now: Tick, seconds: impl Into<f64>) -> Self {
        let period = now.rate().ticks_in(seconds).max(1);
        Self { due: Some(now.number().saturating_add(period)), period }
    }

    /// Whether it rings in this tick. Asking writes nothing.
    pub fn rings(self, now: Tick) -> bool {
        self.next_ring(now) == Some(now.number())
    }

    /// Whether it is to ring in a later tick.
    pub fn is_running(self, now: Tick) -> bool {
        self.due.is_some_and(|due| self.period > 0 || now.number() < due)
    }

    /// The number of the next tick in which it rings, which may be this one.
    pub fn next_ring(self, now: Tick) -> Option<u64> {
        let due = self.due?;
        match now.number().saturating_sub(due) {
            0 => Some(due),
            _ if self.period == 0 => None,
            late => due.checked_add(late.checked_next_multiple_of(self.period)?),
        }
    }

    /// The timer with as long to go at `new`, on another level's clock, as this one has at `old`.
    pub(crate) fn moved(self, old: Tick, new: Tick) -> Self {
        let Some(ring) = self.next_ring(old) else { return Self::default() };
        let period = if self.period == 0 { 0 } else { old.ticks_for(self.period, new).max(1) };
        Self { due: Some(old.number_for(ring, new)), period }
    }
}
