//! hecs, through prepared queries and views, with exclusive access so that no borrow is checked.

use hecs::{Entity, PreparedQuery, World};

use crate::harness::Contender;
use crate::workload::{self, Checksum, ENTITIES, Movers, Vector};

const NAME: &str = "hecs";

struct Position(Vector);
struct Velocity(Vector);
struct Health(u32);

pub fn iterate(movers: Movers) -> Box<dyn Contender> {
    let mut world = World::new();
    for (position, velocity) in movers.bodies() {
        match velocity {
            Some(velocity) => world.spawn((Position(position), Velocity(velocity))),
            None => world.spawn((Position(position),)),
        };
    }
    Box::new(Iterate { world, query: PreparedQuery::new() })
}

pub fn memory() -> Box<dyn Contender> {
    Box::new(Iterate { world: populated().0, query: PreparedQuery::new() })
}

pub fn lookup() -> Box<dyn Contender> {
    let (world, entities) = populated();
    let order = workload::lookup_order().into_iter().map(|index| entities[index]).collect();
    Box::new(Lookup { world, order, sum: 0 })
}

pub fn spawn_despawn() -> Box<dyn Contender> {
    Box::new(SpawnDespawn { world: World::new(), entities: Vec::new() })
}

pub fn add_remove() -> Box<dyn Contender> {
    let (world, entities) = populated();
    Box::new(AddRemove { world, entities })
}

fn body(index: usize) -> (Position, Velocity) {
    (Position(workload::position(index)), Velocity(workload::velocity(index)))
}

/// A batch reserves its room in one go, which is hecs at its smallest.
fn populated() -> (World, Vec<Entity>) {
    let mut world = World::new();
    let entities = world.spawn_batch((0..ENTITIES).map(body)).collect();
    (world, entities)
}

struct Iterate {
    world: World,
    query: PreparedQuery<(&'static mut Position, &'static Velocity)>,
}

impl Contender for Iterate {
    fn name(&self) -> &'static str {
        NAME
    }

    fn run(&mut self) {
        self.query.query_mut(&mut self.world).for_each(|(p, v)| workload::step(&mut p.0, &v.0));
    }

    fn outcome(&mut self) -> u64 {
        let mut checksum = Checksum::default();
        self.world.query::<&Position>().iter().for_each(|p| checksum.add_position(&p.0));
        checksum.finish()
    }
}

struct Lookup {
    world: World,
    order: Vec<Entity>,
    sum: u64,
}

impl Contender for Lookup {
    fn name(&self) -> &'static str {
        NAME
    }

    fn run(&mut self) {
        let view = self.world.view_mut::<&Position>();
        let positions = self.order.iter().filter_map(|&entity| view.get(entity));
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
        self.entities.extend((0..ENTITIES).map(|index| self.world.spawn(body(index))));
    }
}

impl Contender for SpawnDespawn {
    fn name(&self) -> &'static str {
        NAME
    }

    fn run(&mut self) {
        self.spawn();
        for entity in self.entities.drain(..) {
            self.world.despawn(entity).expect("the entity is alive");
        }
    }

    fn outcome(&mut self) -> u64 {
        self.spawn();
        let mut checksum = Checksum::default();
        for (position, velocity) in self.world.query_mut::<(&Position, &Velocity)>() {
            checksum.add_body(&position.0, &velocity.0);
        }
        checksum.finish()
    }
}

struct AddRemove {
    world: World,
    entities: Vec<Entity>,
}

impl AddRemove {
    fn add(&mut self) {
        for (index, &entity) in self.entities.iter().enumerate() {
            let health = Health(workload::health(index));
            self.world.insert_one(entity, health).expect("the entity is alive");
        }
    }

    fn add_healths_to(&mut self, checksum: &mut Checksum) {
        for (position, health) in self.world.query_mut::<(&Position, &Health)>() {
            checksum.add_health(&position.0, health.0);
        }
    }
}

impl Contender for AddRemove {
    fn name(&self) -> &'static str {
        NAME
    }

    fn run(&mut self) {
        self.add();
        for &entity in &self.entities {
            self.world.remove_one::<Health>(entity).expect("the entity has health");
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
