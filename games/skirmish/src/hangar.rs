//! Carriers' hangars.

use tickwright::prelude::*;

use crate::flight::Course;
use crate::gunnery::Hit;
use crate::ships::{Position, Ship, Side, Velocity};

/// The time between two launches, in seconds.
const LAUNCH_INTERVAL: f32 = 0.25;
/// The speed at which a fighter leaves.
const CATAPULT_SPEED: f32 = 60.0;
/// The most fighters in one hangar.
const CAPACITY: u8 = 64;

/// Links a fighter to the carrier that it is inside. As a hierarchy, it takes the fighters down
/// with their carrier.
#[derive(State, Clone, Copy, Debug, PartialEq)]
#[state(hierarchy)]
pub struct DockedIn;

/// A filter for the ships that are out in space.
pub type Flying = Not<Pair<DockedIn>>;

/// Holds fighters, and launches them one by one once it is open.
#[derive(State, Clone, Debug)]
pub struct Hangar {
    /// How many fighters it is built with.
    pub fighters: u8,
    /// Whether it is launching.
    pub open: bool,
    /// The number of the first tick in which it can launch again.
    pub ready_at: u64,
}

impl Default for Hangar {
    fn default() -> Self {
        Self { fighters: 20, open: false, ready_at: 0 }
    }
}

/// Opens a hangar. The reply is how many fighters will come out.
pub struct Scramble;

impl Operation for Scramble {
    type Reply = usize;
}

impl Behaviour for Hangar {
    fn hooks(hooks: &mut Hooks<Self>) {
        hooks.requires::<Side>();
        hooks.create(Self::stock);
        hooks.update(Self::launch);
        hooks.answer(Self::scramble);
        // A carrier under fire does not wait for the order.
        hooks.on(|mut hangar, _: &Event<Hit>| hangar.open = true);
    }
}

impl Hangar {
    fn stock(mut hangar: Me<Self>) -> Result {
        let (carrier, fighters) = (hangar.entity(), hangar.fighters);
        if fighters > CAPACITY {
            return Err(format!("a hangar holds {CAPACITY} fighters, not {fighters}").into());
        }
        let world = hangar.world();
        let side = *world.require(carrier)?;
        for _ in 0..fighters {
            world.spawn((Ship { side, ..Ship::default() }, Pair::new(DockedIn, carrier)))?;
        }
        Ok(())
    }

    fn launch(mut hangar: Me<Self>) -> Result {
        let (carrier, tick) = (hangar.entity(), hangar.world().tick());
        if !hangar.open || tick.number() < hangar.ready_at {
            return Ok(());
        }
        hangar.ready_at = tick.after(LAUNCH_INTERVAL);

        let world = hangar.world();
        let Some((fighter, _)) = world.subjects::<DockedIn>(carrier).next() else {
            hangar.open = false;
            return Ok(());
        };
        let position: Position = *world.require(carrier)?;
        let course: Course = *world.require(carrier)?;
        let heading = Vec2::from_angle(world.random().range(0.0..std::f32::consts::TAU)?);
        world.unrelate::<DockedIn>(fighter, carrier)?;
        world.mark_teleported(fighter);
        world.insert(fighter, (position, Velocity(heading * CATAPULT_SPEED), course))
    }

    fn scramble(mut hangar: Me<Self>, _: Scramble) -> Result<usize> {
        hangar.open = true;
        let carrier = hangar.entity();
        Ok(hangar.world().subjects::<DockedIn>(carrier).count())
    }
}
