//! bevy_ecs, through cached query states, with no schedule around them.

use std::marker::PhantomData;

use bevy_ecs::prelude::*;

use crate::harness::Contender;
use crate::workload::{self, Checksum, ENTITIES, Movers, Vector};

const NAME: &str = "bevy_ecs";

#[derive(Component)]
struct Position(Vector);
#[derive(Component)]
struct Velocity(Vector);
#[derive(Component)]
struct TableHealth(u32);
#[derive(Component)]
#[component(storage = "SparseSet")]
struct SparseHealth(u32);

pub fn iterate(movers: Movers) -> Box<dyn Contender> {
    let (mut world, _) = populated(movers);
    Box::new(Iterate { query: world.query(), world })
}

pub fn lookup() -> Box<dyn Contender> {
    let (mut world, entities) = populated(Movers::All);
    let order = workload::lookup_order().into_iter().map(|index| entities[index]).collect();
    Box::new(Lookup { query: world.query(), world, order, sum: 0 })
}

pub fn spawn_despawn() -> Box<dyn Contender> {
    Box::new(SpawnDespawn { world: World::new(), entities: Vec::new() })
}

pub fn add_remove() -> Box<dyn Contender> {
    AddRemove::<TableHealth>::build()
}

pub fn add_remove_sparse() -> Box<dyn Contender> {
    AddRemove::<SparseHealth>::build()
}

fn populated(movers: Movers) -> (World, Vec<Entity>) {
    let mut world = World::new();
    let spawned = movers.bodies().map(|(position, velocity)| match velocity {
        Some(velocity) => world.spawn((Position(position), Velocity(velocity))).id(),
        None => world.spawn(Position(position)).id(),
    });
    let entities = spawned.collect();
    (world, entities)
}

struct Iterate {
    world: World,
    query: QueryState<(&'static mut Position, &'static Velocity)>,
}

impl Contender for Iterate {
    fn name(&self) -> &'static str {
        NAME
    }

    fn run(&mut self) {
        // The row has history off, so Bevy need not record changes either.
        self.query.iter_mut(&mut self.world).for_each(|(mut position, velocity)| {
            workload::step(&mut position.bypass_change_detection().0, &velocity.0);
        });
    }

    fn outcome(&mut self) -> u64 {
        let mut checksum = Checksum::default();
        self.world.query::<&Position>().iter(&self.world).for_each(|p| checksum.add_position(&p.0));
        checksum.finish()
    }
}

struct Lookup {
    world: World,
    query: QueryState<&'static Position>,
    order: Vec<Entity>,
    sum: u64,
}

impl Contender for Lookup {
    fn name(&self) -> &'static str {
        NAME
    }

    fn run(&mut self) {
        let query = self.query.query(&self.world);
        let positions = self.order.iter().filter_map(|&entity| query.get(entity).ok());
        self.sum = positions.map(|position| workload::lookup_term(&position.0)).sum();
    }

    fn outcome(&mut self) -> u64 {
        self.sum
    }
}

struct SpawnDespawn {
    world: World,
    entities: Vec<Entity>,
}

impl SpawnDespawn {
    fn spawn(&mut self) {
        self.entities.extend((0..ENTITIES).map(|index| {
            let body = (Position(workload::position(index)), Velocity(workload::velocity(index)));
            self.world.spawn(body).id()
        }));
    }
}

impl Contender for SpawnDespawn {
    fn name(&self) -> &'static str {
        NAME
    }

    fn prepare(&mut self) {
        forget_removals(&mut self.world);
    }

    fn run(&mut self) {
        self.spawn();
        for entity in self.entities.drain(..) {
            self.world.despawn(entity);
        }
    }

    fn outcome(&mut self) -> u64 {
        self.spawn();
        let mut checksum = Checksum::default();
        for (position, velocity) in self.world.query::<(&Position, &Velocity)>().iter(&self.world) {
            checksum.add_body(&position.0, &velocity.0);
        }
        checksum.finish()
    }
}

/// Bevy logs every removal, and an app empties the log each frame. Left to grow, it would be slow.
fn forget_removals(world: &mut World) {
    world.clear_trackers();
}

/// Bevy ties the kind of storage to the component's type.
trait Health: Component {
    const CONTENDER: &str;
    fn new(points: u32) -> Self;
    fn points(&self) -> u32;
}

impl Health for TableHealth {
    const CONTENDER: &str = NAME;

    fn new(points: u32) -> Self {
        Self(points)
    }

    fn points(&self) -> u32 {
        self.0
    }
}

impl Health for SparseHealth {
    const CONTENDER: &str = "bevy_ecs, sparse set";

    fn new(points: u32) -> Self {
        Self(points)
    }

    fn points(&self) -> u32 {
        self.0
    }
}

struct AddRemove<H> {
    world: World,
    entities: Vec<Entity>,
    health: PhantomData<H>,
}

impl<H: Health> AddRemove<H> {
    fn build() -> Box<dyn Contender> {
        let (world, entities) = populated(Movers::All);
        Box::new(Self { world, entities, health: PhantomData })
    }

    fn add(&mut self) {
        let healths = (0..ENTITIES).map(|index| H::new(workload::health(index)));
        self.world.insert_batch(self.entities.iter().copied().zip(healths));
    }

    fn add_healths_to(&mut self, checksum: &mut Checksum) {
        for (position, health) in self.world.query::<(&Position, &H)>().iter(&self.world) {
            checksum.add_health(&position.0, health.points());
        }
    }
}

impl<H: Health> Contender for AddRemove<H> {
    fn name(&self) -> &'static str {
        H::CONTENDER
    }

    fn prepare(&mut self) {
        forget_removals(&mut self.world);
    }

    fn run(&mut self) {
        self.add();
        for &entity in &self.entities {
            self.world.entity_mut(entity).remove::<H>();
        }
    }

    fn outcome(&mut self) -> u64 {
        let mut checksum = Checksum::default();
        self.add_healths_to(&mut checksum);
        self.add();
        self.add_healths_to(&mut checksum);
        checksum.finish()
    }
}
