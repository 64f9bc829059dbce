//! What everything in a world moves among: its galaxy, its clock and its structures.

use std::sync::Arc;

use tickwright_core::{Cursor, Res, Result, State, World};

use crate::error::{error, require_within};
use crate::ground::{Placed, Supports};
use crate::{Catalog, Galaxy, lock};

/// The resource that says which galaxy a world is in, and when. Set it in the level, since changing it
/// moves the planets from under whatever is there.
#[derive(State, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Universe {
    /// The text that all that is generated comes from.
    pub seed: String,
    /// The days from J2000, which is noon on 1 January 2000, to tick 0.
    pub start_day: f64,
}

impl Default for Universe {
    fn default() -> Self {
        Self { seed: "tickwright".into(), start_day: 0.0 }
    }
}

/// Turns ticks into the seconds since J2000 that bodies go by.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Clock {
    start: f64,
    tick_seconds: f64,
}

impl Clock {
    /// The time when so many ticks are complete, and a fraction more. The fraction may be negative.
    pub fn seconds(self, tick: u64, fraction: f64) -> f64 {
        self.start + (tick as f64 + fraction) * self.tick_seconds
    }

    /// The length of a tick.
    pub fn tick_seconds(self) -> f64 {
        self.tick_seconds
    }

    /// The ticks from one boundary to another, which is exact however late both are.
    pub(crate) fn ticks_between(from: u64, to: u64) -> f64 {
        to.wrapping_sub(from) as i64 as f64
    }
}

#[derive(Clone)]
pub struct Surroundings {
    pub galaxy: Arc<Galaxy>,
    pub clock: Clock,
    pub supports: Supports,
    /// Goes up whenever what coasts may have to wake at another time.
    pub revision: u64,
}

/// The memo that keeps them.
struct Kept {
    cursor: Cursor,
    surroundings: Option<Arc<Surroundings>>,
    revision: u64,
}

impl Default for Kept {
    fn default() -> Self {
        Self { cursor: Self::cursor(), surroundings: None, revision: 0 }
    }
}

impl Kept {
    fn cursor() -> Cursor {
        Cursor::new().follow::<Res<Universe>>().follow::<Placed>()
    }
}

impl Surroundings {
    /// Those of a world as it is now.
    pub fn of(world: &World) -> Result<Arc<Self>> {
        let memo = world.memo::<Kept>();
        let Kept { cursor, surroundings: kept, revision } = &mut *lock(&memo);
        // Taken, so that after a failure they are made anew.
        let patched = match (kept.take(), cursor.read_if_changed(world)) {
            (Some(own), None) => Some(own),
            (Some(mut own), Some(changes)) if changes.changed::<Res<Universe>>().len() == 0 => {
                let Self { galaxy, supports, revision: own_revision, .. } = Arc::make_mut(&mut own);
                *revision +=
                    u64::from(supports.update(world, galaxy, changes.changed::<Placed>())?);
                *own_revision = *revision;
                Some(own)
            }
            _ => None,
        };
        let own = match patched {
            Some(own) => own,
            None => {
                *revision += 1;
                Arc::new(Self::new(world, *revision)?)
            }
        };
        Ok(kept.insert(own).clone())
    }

    fn new(world: &World, revision: u64) -> Result<Self> {
        let catalog = world.constant::<Catalog>().map_err(|_| {
            error!(Unregistered, "the rules have no space; add `.plugin(Space::new())` to them")
        })?;
        let Universe { seed, start_day } = world.resource()?;
        require_within("the universe's `start_day`", *start_day, -1e9, 1e9)?;
        let clock =
            Clock { start: start_day * 86_400.0, tick_seconds: world.tick().rate().tick_seconds() };
        let (galaxy, mut supports) =
            (Arc::new(Galaxy::new(seed, catalog.clone())), Supports::default());
        let placed: Vec<_> =
            world.query::<(), Placed>()?.iter().map(|(entity, ())| entity).collect();
        supports.update(world, &galaxy, placed.into_iter())?;
        Ok(Self { galaxy, clock, supports, revision })
    }
}
