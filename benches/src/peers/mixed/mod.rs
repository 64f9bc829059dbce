//! The mixed world in each ECS. Each gathers its spawns and despawns in vectors that it reuses, and
//! spawns in a batch.

mod bevy_ecs;
mod flecs;
mod hecs;

pub use self::bevy_ecs::BevyEcs;
pub use self::flecs::Flecs;
pub use self::hecs::Hecs;
use crate::harness::Contender;
use crate::workload::mixed::AGE_TICKS;

/// The mixed world in one ECS.
pub trait MixedWorld: 'static {
    const NAME: &str;

    /// A world of `count` lasting entities, at tick 0.
    fn new(count: usize) -> Self;
    fn tick(&mut self);
    fn outcome(&mut self) -> u64;
}

/// A contender whose run is so many plain ticks.
pub fn ticks<W: MixedWorld>(count: usize, ticks: u64) -> Box<dyn Contender> {
    let mut world = W::new(count);
    for _ in 0..AGE_TICKS {
        world.tick();
    }
    Box::new(Ticks { world, ticks })
}

struct Ticks<W> {
    world: W,
    ticks: u64,
}

impl<W: MixedWorld> Contender for Ticks<W> {
    fn name(&self) -> &'static str {
        W::NAME
    }

    fn run(&mut self) {
        for _ in 0..self.ticks {
            self.world.tick();
        }
    }

    fn outcome(&mut self) -> u64 {
        self.world.outcome()
    }
}
