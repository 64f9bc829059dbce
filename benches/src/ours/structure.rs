//! Changing what there is. A run is one tick, with history on, whose system does the work.

use std::sync::Mutex;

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

fn spawn_all(world: &mut World, handles: &mut Vec<Entity>) -> Result {
    for index in 0..ENTITIES {
        let body = (Position(workload::position(index)), Velocity(workload::velocity(index)));
        handles.push(world.spawn(body)?);
    }
    Ok(())
}

/// The handles of a fresh world's entities.
fn handles() -> Vec<Entity> {
    (0..ENTITIES as u64).map(Entity::from_number).collect()
}

pub fn spawn_despawn() -> Box<dyn Contender> {
    let handles = Mutex::new(Vec::new());
    let churn = move |world: &mut World| {
        let mut handles = handles.lock().expect("nothing panics");
        spawn_all(world, &mut handles)?;
        handles.drain(..).try_for_each(|entity| world.despawn(entity).map(drop))
    };
    let sim = setup(rules().system(churn)).build("bench").expect("the rules are valid");
    let mut run = Run::new(NAME, sim, one_tick);
    run.outcome = |sim| {
        spawn_all(sim.world_mut(), &mut Vec::new())?;
        let mut checksum = Checksum::default();
        let mut bodies = sim.world().query::<(&Position, &Velocity), ()>()?;
        bodies.each(|_, (position, velocity)| checksum.add_body(&position.0, &velocity.0));
        Ok(checksum.finish())
    };
    run
}

pub fn add_remove() -> Box<dyn Contender> {
    fn add(world: &mut World, handles: &[Entity]) -> Result {
        let mut all = handles.iter().enumerate();
        all.try_for_each(|(index, entity)| world.insert(*entity, Health(workload::health(index))))
    }
    let all = handles();
    let add_then_remove = move |world: &mut World| {
        add(world, &all)?;
        all.iter().try_for_each(|entity| world.remove::<Health>(*entity).map(drop))
    };
    let sim = Bodies::Fresh(Movers::All).build(setup(rules().system(add_then_remove)));
    let mut run = Run::new(NAME, sim, one_tick);
    run.outcome = |sim| {
        let mut checksum = Checksum::default();
        for _ in 0..2 {
            (sim.world().query::<(&Position, &Health), ()>()?)
                .each(|_, (position, health)| checksum.add_health(&position.0, health.0));
            add(sim.world_mut(), &handles())?;
        }
        Ok(checksum.finish())
    };
    run
}

/// Unlike its peer, this spawns the objects inside the timed run.
pub fn relations() -> Box<dyn Contender> {
    fn link_read_and_despawn(world: &mut World) -> Result {
        let objects = (0..OBJECTS).map(|_| world.spawn(())).collect::<Result<Vec<_>>>()?;
        for (index, subject) in handles().into_iter().enumerate() {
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
