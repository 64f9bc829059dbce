//! bevy_ecs, with no schedule, and with its detection of changes bypassed.

use bevy_ecs::prelude::*;

use super::MixedWorld;
use crate::workload::{self, Checksum, Vector, mixed};

#[derive(Component)]
struct Position(Vector);
#[derive(Component)]
struct Velocity(Vector);
#[derive(Component)]
struct Health(u32);
#[derive(Component)]
struct Stats(mixed::Stats);
#[derive(Component)]
struct Gun {
    target: Entity,
    cooldown_ticks: u32,
}
#[derive(Component)]
struct Shot {
    target: Entity,
    life_ticks: u32,
}

pub struct BevyEcs {
    world: World,
    movers: QueryState<(&'static mut Position, &'static Velocity)>,
    shots: QueryState<(Entity, &'static mut Shot)>,
    targets: QueryState<(&'static mut Health, &'static mut Stats)>,
    guns: QueryState<(&'static mut Gun, &'static Position)>,
    /// Each shot that has landed, and its target.
    landed: Vec<[Entity; 2]>,
    fired: Vec<(Position, Velocity, Shot)>,
}

impl MixedWorld for BevyEcs {
    const NAME: &str = "bevy_ecs";

    fn new(count: usize) -> Self {
        let mut world = World::new();
        let lasting =
            |i| (Position(workload::position(i)), Health(mixed::HEALTH), Stats(mixed::STATS));
        let entities: Vec<_> = world.spawn_batch((0..count).map(lasting)).collect();
        for (index, &entity) in entities.iter().enumerate() {
            let Some(armament) = mixed::armament(index, count) else { continue };
            let target = entities[armament.target];
            let gun = Gun { target, cooldown_ticks: armament.cooldown_ticks };
            world.entity_mut(entity).insert((Velocity(workload::velocity(index)), gun));
        }
        Self {
            movers: world.query(),
            shots: world.query(),
            targets: world.query(),
            guns: world.query(),
            world,
            landed: Vec::new(),
            fired: Vec::new(),
        }
    }

    fn tick(&mut self) {
        self.movers.iter_mut(&mut self.world).for_each(|(mut position, velocity)| {
            workload::step(&mut position.bypass_change_detection().0, &velocity.0);
        });

        self.shots.iter_mut(&mut self.world).for_each(|(entity, mut shot)| {
            if mixed::age(&mut shot.bypass_change_detection().life_ticks) {
                self.landed.push([entity, shot.target]);
            }
        });
        let mut targets = self.targets.query_mut(&mut self.world);
        for &[_, target] in &self.landed {
            let (mut health, mut stats) = targets.get_mut(target).expect("targets last");
            let health = health.bypass_change_detection();
            mixed::hit(&mut health.0, &mut stats.bypass_change_detection().0);
        }
        for [shot, _] in self.landed.drain(..) {
            self.world.despawn(shot);
        }

        self.guns.iter_mut(&mut self.world).for_each(|(mut gun, position)| {
            if mixed::cool_down(&mut gun.bypass_change_detection().cooldown_ticks) {
                let shot = Shot { target: gun.target, life_ticks: mixed::SHOT_LIFE_TICKS };
                self.fired.push((Position(position.0), Velocity(mixed::SHOT_VELOCITY), shot));
            }
        });
        self.world.spawn_batch(self.fired.drain(..)).for_each(drop);
    }

    fn outcome(&mut self) -> u64 {
        let mut checksum = Checksum::default();
        let mut lasting = self.world.query::<(&Position, &Health, &Stats)>();
        for (position, health, stats) in lasting.iter(&self.world) {
            checksum.add_lasting(&position.0, health.0, &stats.0);
        }
        for (position, shot) in self.world.query::<(&Position, &Shot)>().iter(&self.world) {
            checksum.add_health(&position.0, shot.life_ticks);
        }
        checksum.finish()
    }
}
