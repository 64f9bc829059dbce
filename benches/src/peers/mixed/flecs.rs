//! flecs_ecs, through cached queries. A target is an index among cached references, which is
//! flecs's fastest way to the same entities again and again.

use flecs_ecs::prelude::*;

use super::MixedWorld;
use crate::workload::{self, Checksum, Vector, mixed};

#[derive(Component, Clone)]
struct Position(Vector);
#[derive(Component, Clone)]
struct Velocity(Vector);
#[derive(Component, Clone)]
struct Health(u32);
#[derive(Component, Clone)]
struct Stats(mixed::Stats);
#[derive(Component, Clone)]
struct Gun {
    target: usize,
    cooldown_ticks: u32,
}
#[derive(Component, Clone)]
struct Shot {
    target: usize,
    life_ticks: u32,
}

pub struct Flecs {
    movers: Query<(&'static mut Position, &'static Velocity)>,
    shots: Query<&'static mut Shot>,
    guns: Query<(&'static mut Gun, &'static Position)>,
    world: &'static World,
    targets: Vec<(CachedRef<'static, Health>, CachedRef<'static, Stats>)>,
    /// Each shot that has landed, and its target.
    landed: Vec<(Entity, usize)>,
    fired_positions: Vec<Position>,
    fired_velocities: Vec<Velocity>,
    fired_shots: Vec<Shot>,
}

impl MixedWorld for Flecs {
    const NAME: &str = "flecs_ecs";

    fn new(count: usize) -> Self {
        // The references borrow the world, and a struct cannot hold both.
        let world: &World = Box::leak(Box::new(World::new()));
        let lasting = |index| {
            let entity = world.entity().set(Position(workload::position(index)));
            entity.set(Health(mixed::HEALTH)).set(Stats(mixed::STATS)).id()
        };
        let entities: Vec<_> = (0..count).map(lasting).collect();
        for (index, &entity) in entities.iter().enumerate() {
            let Some(armament) = mixed::armament(index, count) else { continue };
            let gun = Gun { target: armament.target, cooldown_ticks: armament.cooldown_ticks };
            world.entity_from_id(entity).set(Velocity(workload::velocity(index))).set(gun);
        }
        let target = |&entity: &Entity| {
            (
                CachedRef::new(world, entity, Health::id()),
                CachedRef::new(world, entity, Stats::id()),
            )
        };
        Self {
            targets: entities.iter().map(target).collect(),
            movers: world.query().set_cached().build(),
            shots: world.query().set_cached().build(),
            guns: world.query().set_cached().build(),
            world,
            landed: Vec::new(),
            fired_positions: Vec::new(),
            fired_velocities: Vec::new(),
            fired_shots: Vec::new(),
        }
    }

    fn tick(&mut self) {
        self.movers.each(|(position, velocity)| workload::step(&mut position.0, &velocity.0));

        self.shots.each_entity(|entity, shot| {
            if mixed::age(&mut shot.life_ticks) {
                self.landed.push((entity.id(), shot.target));
            }
        });
        for (shot, target) in self.landed.drain(..) {
            let (health, stats) = &mut self.targets[target];
            health.get(|health| stats.get(|stats| mixed::hit(&mut health.0, &mut stats.0)));
            self.world.entity_from_id(shot).destruct();
        }

        self.guns.each(|(gun, position)| {
            if mixed::cool_down(&mut gun.cooldown_ticks) {
                let shot = Shot { target: gun.target, life_ticks: mixed::SHOT_LIFE_TICKS };
                self.fired_positions.push(Position(position.0));
                self.fired_velocities.push(Velocity(mixed::SHOT_VELOCITY));
                self.fired_shots.push(shot);
            }
        });
        if !self.fired_shots.is_empty() {
            self.world
                .entity_bulk(self.fired_shots.len() as u32)
                .set(&self.fired_positions)
                .set(&self.fired_velocities)
                .set(&self.fired_shots)
                .build();
            self.fired_positions.clear();
            self.fired_velocities.clear();
            self.fired_shots.clear();
        }
    }

    fn outcome(&mut self) -> u64 {
        let mut checksum = Checksum::default();
        self.world.each::<(&Position, &Health, &Stats)>(|(position, health, stats)| {
            checksum.add_lasting(&position.0, health.0, &stats.0);
        });
        self.world.each::<(&Position, &Shot)>(|(position, shot)| {
            checksum.add_health(&position.0, shot.life_ticks);
        });
        checksum.finish()
    }
}
