//! hecs, through prepared queries with exclusive access, so that no borrow is checked.

use hecs::{Entity, PreparedQuery, World};

use super::MixedWorld;
use crate::workload::{self, Checksum, Vector, mixed};

struct Position(Vector);
struct Velocity(Vector);
struct Health(u32);
struct Stats(mixed::Stats);
struct Gun {
    target: Entity,
    cooldown_ticks: u32,
}
struct Shot {
    target: Entity,
    life_ticks: u32,
}

#[derive(Default)]
pub struct Hecs {
    world: World,
    movers: PreparedQuery<(&'static mut Position, &'static Velocity)>,
    shots: PreparedQuery<(Entity, &'static mut Shot)>,
    targets: PreparedQuery<(&'static mut Health, &'static mut Stats)>,
    guns: PreparedQuery<(&'static mut Gun, &'static Position)>,
    /// Each shot that has landed, and its target.
    landed: Vec<[Entity; 2]>,
    fired: Vec<(Position, Velocity, Shot)>,
}

impl MixedWorld for Hecs {
    const NAME: &str = "hecs";

    fn new(count: usize) -> Self {
        let mut world = World::new();
        let lasting =
            |i| (Position(workload::position(i)), Health(mixed::HEALTH), Stats(mixed::STATS));
        let entities: Vec<_> = world.spawn_batch((0..count).map(lasting)).collect();
        for (index, &entity) in entities.iter().enumerate() {
            let Some(armament) = mixed::armament(index, count) else { continue };
            let target = entities[armament.target];
            let gun = Gun { target, cooldown_ticks: armament.cooldown_ticks };
            world.insert(entity, (Velocity(workload::velocity(index)), gun)).expect("it is alive");
        }
        Self { world, ..Self::default() }
    }

    fn tick(&mut self) {
        self.movers.query_mut(&mut self.world).for_each(|(p, v)| workload::step(&mut p.0, &v.0));

        self.shots.query_mut(&mut self.world).for_each(|(entity, shot)| {
            if mixed::age(&mut shot.life_ticks) {
                self.landed.push([entity, shot.target]);
            }
        });
        let mut targets = self.targets.view_mut(&mut self.world);
        for &[_, target] in &self.landed {
            let (health, stats) = targets.get_mut(target).expect("targets last");
            mixed::hit(&mut health.0, &mut stats.0);
        }
        for [shot, _] in self.landed.drain(..) {
            self.world.despawn(shot).expect("the shot is alive");
        }

        self.guns.query_mut(&mut self.world).for_each(|(gun, position)| {
            if mixed::cool_down(&mut gun.cooldown_ticks) {
                let shot = Shot { target: gun.target, life_ticks: mixed::SHOT_LIFE_TICKS };
                self.fired.push((Position(position.0), Velocity(mixed::SHOT_VELOCITY), shot));
            }
        });
        self.world.spawn_batch(self.fired.drain(..)).for_each(drop);
    }

    fn outcome(&mut self) -> u64 {
        let mut checksum = Checksum::default();
        for (position, health, stats) in self.world.query_mut::<(&Position, &Health, &Stats)>() {
            checksum.add_lasting(&position.0, health.0, &stats.0);
        }
        for (position, shot) in self.world.query_mut::<(&Position, &Shot)>() {
            checksum.add_health(&position.0, shot.life_ticks);
        }
        checksum.finish()
    }
}
