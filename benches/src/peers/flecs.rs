//! flecs_ecs, built without its safety locks.

use flecs_ecs::prelude::*;

use crate::harness::Contender;
use crate::workload::{self, Checksum, ENTITIES, Movers, OBJECTS, Vector};

const NAME: &str = "flecs_ecs";

#[derive(Component)]
struct Position(Vector);
#[derive(Component)]
struct Velocity(Vector);
#[derive(Component)]
struct Health(u32);
#[derive(Component)]
struct Link(u32);

/// Where flecs keeps a component that comes and goes.
#[derive(Clone, Copy, PartialEq)]
pub enum Storage {
    Tables,
    /// Outside the tables, so that adding it does not move the entity.
    DontFragment,
}

impl Storage {
    fn name(self) -> &'static str {
        match self {
            Self::Tables => NAME,
            Self::DontFragment => "flecs_ecs, DontFragment",
        }
    }
}

pub fn iterate(movers: Movers) -> Box<dyn Contender> {
    let world = World::new();
    populate(&world, movers);
    Box::new(Iterate { query: world.query().set_cached().build(), world })
}

pub fn lookup() -> Box<dyn Contender> {
    // The references borrow the world, and a struct cannot hold both.
    let world: &World = Box::leak(Box::new(World::new()));
    let entities = populate(world, Movers::All);
    let order = workload::lookup_order().into_iter();
    let order = order.map(|index| CachedRef::new(world, entities[index], Position::id())).collect();
    Box::new(Lookup { order, sum: 0 })
}

pub fn spawn_despawn() -> Box<dyn Contender> {
    Box::new(SpawnDespawn { world: World::new(), entities: Vec::new() })
}

pub fn add_remove(storage: Storage) -> Box<dyn Contender> {
    let world = World::new();
    if storage == Storage::DontFragment {
        world.component::<Health>().add_trait::<flecs::DontFragment>();
    }
    Box::new(AddRemove { entities: populate(&world, Movers::All), world, storage })
}

pub fn relations(storage: Storage) -> Box<dyn Contender> {
    let world = World::new();
    let link = world.component::<Link>();
    if storage == Storage::DontFragment {
        link.add_trait::<flecs::Exclusive>().add_trait::<flecs::DontFragment>();
    }
    let subjects = populate(&world, Movers::All);
    // Not cached: every run makes and destroys all that a cache would hold.
    let query = world.query::<()>().with((Link::id(), "$object")).set_in().build();
    Box::new(Relations { query, world, storage, subjects, objects: Vec::new(), sum: 0 })
}

fn populate(world: &World, movers: Movers) -> Vec<Entity> {
    let spawned = movers.bodies().map(|(position, velocity)| {
        let entity = world.entity().set(Position(position));
        velocity.map_or(entity, |velocity| entity.set(Velocity(velocity))).id()
    });
    spawned.collect()
}

struct Iterate {
    // A query must be dropped before its world.
    query: Query<(&'static mut Position, &'static Velocity)>,
    world: World,
}

impl Contender for Iterate {
    fn name(&self) -> &'static str {
        NAME
    }

    fn run(&mut self) {
        self.query.each(|(position, velocity)| workload::step(&mut position.0, &velocity.0));
    }

    fn outcome(&mut self) -> u64 {
        let mut checksum = Checksum::default();
        self.world.each::<&Position>(|position| checksum.add_position(&position.0));
        checksum.finish()
    }
}

/// Cached references are what flecs recommends for reading the same entities again and again.
struct Lookup {
    order: Vec<CachedRef<'static, Position>>,
    sum: u64,
}

impl Contender for Lookup {
    fn name(&self) -> &'static str {
        "flecs_ecs, cached references"
    }

    fn run(&mut self) {
        let terms = self.order.iter_mut().map(|cached| cached.get(|p| workload::lookup_term(&p.0)));
        self.sum = terms.sum();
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
            let entity = self.world.entity().set(Position(workload::position(index)));
            entity.set(Velocity(workload::velocity(index))).id()
        }));
    }
}

impl Contender for SpawnDespawn {
    fn name(&self) -> &'static str {
        NAME
    }

    fn run(&mut self) {
        self.spawn();
        for entity in self.entities.drain(..) {
            self.world.entity_from_id(entity).destruct();
        }
    }

    fn outcome(&mut self) -> u64 {
        self.spawn();
        let mut checksum = Checksum::default();
        self.world.each::<(&Position, &Velocity)>(|(p, v)| checksum.add_body(&p.0, &v.0));
        checksum.finish()
    }
}

struct AddRemove {
    world: World,
    storage: Storage,
    entities: Vec<Entity>,
}

impl AddRemove {
    fn add(&self) {
        for (index, &entity) in self.entities.iter().enumerate() {
            self.world.entity_from_id(entity).set(Health(workload::health(index)));
        }
    }

    fn add_healths_to(&self, checksum: &mut Checksum) {
        self.world.each::<(&Position, &Health)>(|(p, health)| checksum.add_health(&p.0, health.0));
    }
}

impl Contender for AddRemove {
    fn name(&self) -> &'static str {
        self.storage.name()
    }

    fn run(&mut self) {
        self.add();
        match self.storage {
            Storage::Tables => {
                self.world.remove_all(Health::id());
            }
            // `remove_all` only sees what is in tables.
            Storage::DontFragment => {
                for &entity in &self.entities {
                    self.world.entity_from_id(entity).remove(Health::id());
                }
            }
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

struct Relations {
    // A query must be dropped before its world.
    query: Query<()>,
    world: World,
    storage: Storage,
    subjects: Vec<Entity>,
    objects: Vec<Entity>,
    sum: u64,
}

impl Contender for Relations {
    fn name(&self) -> &'static str {
        self.storage.name()
    }

    fn prepare(&mut self) {
        self.objects = (0..OBJECTS).map(|_| self.world.entity().id()).collect();
    }

    fn run(&mut self) {
        for (index, &subject) in self.subjects.iter().enumerate() {
            let (object, data) = workload::link(index);
            self.world.entity_from_id(subject).set_first(Link(data), self.objects[object]);
        }
        let variable = self.query.find_var("object").expect("the query names its object");
        let mut sum = 0;
        for (index, &object) in self.objects.iter().enumerate() {
            let term = |link: &Link| workload::link_term(index, link.0);
            self.query.set_var(variable, object).run(|mut matches| {
                while matches.next() {
                    match self.storage {
                        Storage::Tables => {
                            let links = matches.field::<Link>(0);
                            sum += matches.iter().map(|row| term(&links[row])).sum::<u64>();
                        }
                        Storage::DontFragment => {
                            sum += matches
                                .iter()
                                .map(|row| term(&matches.field_at::<Link>(0, row)))
                                .sum::<u64>();
                        }
                    }
                }
            });
        }
        self.sum = sum;
        for &object in &self.objects {
            self.world.entity_from_id(object).destruct();
        }
    }

    fn outcome(&mut self) -> u64 {
        let subjects = self.subjects.iter().map(|&subject| self.world.entity_from_id(subject));
        let unlinked = subjects.filter(|s| s.is_alive() && s.target(Link::id(), 0).is_none());
        self.sum + unlinked.count() as u64
    }
}
