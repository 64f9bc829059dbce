//! Changing what there is. A run is one tick, with history on, whose system does the work.

use super::*;
use crate::workload::OBJECTS;

#[derive(State, Clone, Copy)]
struct Health(u32);

#[derive(State, Clone, Copy)]
struct Link(u32);

/// The sum that the last run of `relations` came to.
#[derive(State, Clone, Copy)]
struct Sum(u64);

fn rules() -> Rules {
    Rules::new().component::<Position>().component::<Velocity>().component::<Health>()
}

/// Numbers are given out in order, so a first handle stands for a list of them.
fn handles(first: Entity, count: usize) -> impl Iterator<Item = Entity> {
    (first.number()..first.number() + count as u64).map(Entity::from_number)
}

fn spawn_all(world: &mut World) -> Result<Entity> {
    let mut spawn =
        |i| world.spawn((Position(workload::position(i)), Velocity(workload::velocity(i))));
    let first = spawn(0)?;
    (1..ENTITIES).try_for_each(|index| spawn(index).map(drop)).map(|()| first)
}

pub fn spawn_despawn() -> Box<dyn Contender> {
    fn churn(world: &mut World) -> Result {
        handles(spawn_all(world)?, ENTITIES).try_for_each(|entity| world.despawn(entity).map(drop))
    }
    let sim = setup(rules().system(churn)).build("bench").expect("the rules are valid");
    let mut run = Run::new(NAME, sim, one_tick);
    run.outcome = |sim| {
        spawn_all(sim.world_mut())?;
        let mut checksum = Checksum::default();
        let mut bodies = sim.world().query::<(&Position, &Velocity), ()>()?;
        bodies.each(|_, (position, velocity)| checksum.add_body(&position.0, &velocity.0));
        Ok(checksum.finish())
    };
    run
}

pub fn add_remove() -> Box<dyn Contender> {
    fn all() -> impl Iterator<Item = Entity> {
        handles(Entity::from_number(0), ENTITIES)
    }
    fn add(world: &mut World) -> Result {
        all()
            .enumerate()
            .try_for_each(|(i, entity)| world.insert(entity, Health(workload::health(i))))
    }
    fn add_then_remove(world: &mut World) -> Result {
        add(world)?;
        all().try_for_each(|entity| world.remove::<Health>(entity).map(drop))
    }
    let sim = Bodies::Fresh(Movers::All).build(setup(rules().system(add_then_remove)));
    let mut run = Run::new(NAME, sim, one_tick);
    run.outcome = |sim| {
        let mut checksum = Checksum::default();
        for _ in 0..2 {
            (sim.world().query::<(&Position, &Health), ()>()?)
                .each(|_, (position, health)| checksum.add_health(&position.0, health.0));
            add(sim.world_mut())?;
        }
        Ok(checksum.finish())
    };
    run
}

/// Unlike its peer, this spawns the objects inside the timed run.
pub fn relations() -> Box<dyn Contender> {
    fn link_read_and_despawn(world: &mut World) -> Result {
        let objects = (0..OBJECTS).map(|_| world.spawn(())).collect::<Result<Vec<_>>>()?;
        for (index, subject) in handles(Entity::from_number(0), ENTITIES).enumerate() {
            let (object, data) = workload::link(index);
            world.relate(subject, Link(data), objects[object])?;
        }
        let mut sum = 0;
        for (index, object) in objects.iter().enumerate() {
            let links = world.subjects::<Link>(*object);
            sum += links.map(|(_, link)| workload::link_term(index, link.0)).sum::<u64>();
        }
        objects.into_iter().try_for_each(|object| world.despawn(object).map(drop))?;
        world.insert_resource(Sum(sum))
    }
    let rules = rules().relation::<Link>().resource(Sum(0)).system(link_read_and_despawn);
    let mut run = Run::new(NAME, Bodies::Fresh(Movers::All).build(setup(rules)), one_tick);
    run.outcome = |sim| {
        let unlinked = sim.world().query::<(), Not<Pair<Link>>>()?.count();
        Ok(sim.world().resource::<Sum>()?.0 + unlinked as u64)
    };
    run
}
