//! Feeds: what plays a seat.

use super::Controls;
use crate::{Idle, Result, State, World};

/// What plays a seat: a device or a bot. A function that takes [`Controls`] is one.
///
/// It is outside the simulation, so it may keep what it likes. Only what it sends is recorded.
pub trait Feed: Send {
    /// Called before each tick, and before each skip of idle ones.
    fn feed(&mut self, controls: &mut Controls<'_>) -> Result;

    /// How long it has nothing to do while the world stays as it is, so that ticks can be skipped. It
    /// is asked after each [`feed`](Self::feed), and may be fed sooner than it says.
    fn idle(&self, _: &World) -> Idle {
        Idle::No
    }

    /// Has it take its seat, with this [join data](crate::Rules::join_data), whenever nobody has.
    ///
    /// ```
    /// # use tickwright_core::*;
    /// # #[derive(State, Clone)] struct Name(String);
    /// # let rules = Rules::new().join_data::<Name>();
    /// # let mut sim = Simulation::new("yard", TickRate::hz(60), rules)?;
    /// let bot = |_: &mut Controls| Ok(());
    /// let mut driver = Local::new();
    /// driver.assign(Seat(3), bot.joins_as(Name("Bot".into())));
    ///
    /// driver.run_ticks(&mut sim, 1)?;
    /// assert!(sim.world().seats().eq([Seat(3)]));
    /// # Ok::<(), Error>(())
    /// ```
    fn joins_as<J: State>(self, data: J) -> Seated<Self, J>
    where
        Self: Sized,
    {
        Seated { feed: self, data }
    }
}

impl<F: FnMut(&mut Controls<'_>) -> Result + Send> Feed for F {
    fn feed(&mut self, controls: &mut Controls<'_>) -> Result {
        self(controls)
    }
}

impl Feed for Box<dyn Feed> {
    fn feed(&mut self, controls: &mut Controls<'_>) -> Result {
        (**self).feed(controls)
    }

    fn idle(&self, world: &World) -> Idle {
        (**self).idle(world)
    }
}

/// A feed that takes its seat by itself, from [`Feed::joins_as`]. It is fed in the tick that it joins
/// in too, before the rules have given it anything to play with.
pub struct Seated<F, J> {
    feed: F,
    data: J,
}

impl<F: Feed, J: State> Feed for Seated<F, J> {
    fn feed(&mut self, controls: &mut Controls<'_>) -> Result {
        if controls.world().occupant(controls.seat()).is_none() {
            controls.join(self.data.clone())?;
        }
        self.feed.feed(controls)
    }

    fn idle(&self, world: &World) -> Idle {
        self.feed.idle(world)
    }
}
