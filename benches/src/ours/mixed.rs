//! The mixed world, with the same steps as its peers take.

use std::hint::black_box;

use super::*;
use crate::workload::{REWIND_TICKS, mixed};

#[derive(State, Clone, Copy)]
struct Health(u32);

#[derive(State, Clone, Copy)]
struct Stats(mixed::Stats);

#[derive(State, Clone, Copy)]
struct Gun {
    target: Entity,
    cooldown_ticks: u32,
}

#[derive(State, Clone, Copy)]
struct Shot {
    target: Entity,
    life_ticks: u32,
}

/// More shots than are fired or land in a tick.
const ROOM: usize = 1024;

fn land(
    mut shots: Query<&mut Shot>,
    mut targets: Query<(&mut Health, &mut Stats)>,
    mut deferred: Deferred,
) {
    let mut landed = Vec::with_capacity(ROOM);
    shots.each(|entity, shot| {
        if mixed::age(&mut shot.life_ticks) {
            landed.push([entity, shot.target]);
        }
    });
    for &[_, target] in &landed {
        let (health, stats) = targets.get_mut(target).expect("targets last");
        mixed::hit(&mut health.0, &mut stats.0);
    }
    for [shot, _] in landed {
        deferred.despawn(shot);
    }
}

fn fire(mut guns: Query<&mut Gun>, positions: Query<&Position>, mut deferred: Deferred) {
    let mut fired = Vec::with_capacity(ROOM);
    guns.each(|entity, gun| {
        if mixed::cool_down(&mut gun.cooldown_ticks) {
            fired.push([entity, gun.target]);
        }
    });
    deferred.spawn_batch(fired.into_iter().map(|[unit, target]| {
        let position = *positions.get(unit).expect("units have a position");
        let shot = Shot { target, life_ticks: mixed::SHOT_LIFE_TICKS };
        (position, Velocity(mixed::SHOT_VELOCITY), shot)
    }));
}

pub(super) fn mixed_rules() -> Rules {
    Rules::new().system(move_each).system(land).system(fire)
}

/// A world of `count` lasting entities, at tick 0.
pub(super) fn mixed_world(setup: Setup, count: usize) -> Simulation {
    let lasting = move |index| {
        let unit = mixed::armament(index, count).map(|armament| {
            let target = Entity::from_number(armament.target as u64);
            let gun = Gun { target, cooldown_ticks: armament.cooldown_ticks };
            (Velocity(workload::velocity(index)), gun)
        });
        (Position(workload::position(index)), Health(mixed::HEALTH), Stats(mixed::STATS), unit)
    };
    let fill = move |world: &mut World| world.spawn_batch((0..count).map(lasting)).map(drop);
    setup.fill(fill).build("bench").expect("the rules are valid")
}

pub fn mixed_tick(count: usize) -> Box<dyn Contender> {
    let mut sim = mixed_world(setup(mixed_rules()).history(0), count);
    sim.run_ticks(mixed::AGE_TICKS).expect("the ticks succeed");
    let mut run = Run::new(NAME, sim, one_tick);
    run.outcome = outcome;
    run
}

pub fn mixed_rollback(count: usize) -> Box<dyn Contender> {
    MixedRollback::build(NAME, mixed_world(setup(mixed_rules()), count))
}

/// Plays 8 ticks untimed, and then times going back and running them again. So it moves on as its
/// peers do.
pub(super) struct MixedRollback {
    name: &'static str,
    sim: Simulation,
}

impl MixedRollback {
    pub(super) fn build(name: &'static str, mut sim: Simulation) -> Box<dyn Contender> {
        sim.run_ticks(mixed::AGE_TICKS).expect("the ticks succeed");
        sim.hash();
        Box::new(Self { name, sim })
    }
}

impl Contender for MixedRollback {
    fn name(&self) -> &'static str {
        self.name
    }

    fn prepare(&mut self) {
        for _ in 0..REWIND_TICKS {
            one_tick(&mut self.sim).expect("the tick succeeds");
            self.sim.hash();
        }
    }

    fn run(&mut self) {
        let rewound = self.sim.tick() - REWIND_TICKS;
        self.sim.rewind_to(rewound).expect("history reaches it");
        for tick in rewound + 1..=rewound + REWIND_TICKS {
            self.sim.rerun_to(tick).expect("the tick succeeds");
            black_box(self.sim.hash());
        }
    }

    fn outcome(&mut self) -> u64 {
        outcome(&mut self.sim).expect("the outcome can be read")
    }
}

fn outcome(sim: &mut Simulation) -> Result<u64> {
    let mut checksum = Checksum::default();
    let mut lasting = sim.world().query::<(&Position, &Health, &Stats), ()>()?;
    lasting.each(|_, (position, health, stats)| {
        checksum.add_lasting(&position.0, health.0, &stats.0);
    });
    let mut shots = sim.world().query::<(&Position, &Shot), ()>()?;
    shots.each(|_, (position, shot)| checksum.add_health(&position.0, shot.life_ticks));
    Ok(checksum.finish())
}
