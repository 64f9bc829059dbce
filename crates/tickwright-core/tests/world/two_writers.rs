//! Queries of one system that write the same component, of entities that cannot be the same.

use super::*;

#[derive(Class, Default)]
struct Knight {
    health: Health,
}

#[derive(Class, Default)]
struct Dragon {
    health: Health,
}

#[derive(Class, Default)]
struct Tower {
    health: Health,
}

fn classes() -> Rules {
    rules().class::<Knight>().class::<Dragon>().class::<Tower>()
}

/// Deaths, births and frost, so that pages gain gaps and removed values are still held.
fn churn(world: &mut World) -> Result {
    for _ in 0..40 {
        let nth = world.random().word() as usize % world.entity_count();
        let entity = world.entities().nth(nth).unwrap();
        match world.random().word() % 3 {
            0 => _ = world.despawn(entity)?,
            1 => world.insert(entity, Frozen)?,
            _ => _ = world.spawn(Dragon { health: Health(50) })?,
        }
    }
    Ok(())
}

fn populated(rules: Rules) -> Simulation {
    let mut sim = start(rules);
    for nth in 0..5000 {
        let health = Health(nth);
        match nth % 3 {
            0 => sim.spawn(Knight { health }),
            1 if nth < 3000 => sim.spawn(Dragon { health }),
            _ => sim.spawn(Tower { health }),
        }
        .unwrap();
    }
    sim
}

fn heal(_: Entity, health: &mut Health) {
    health.0 = health.0.wrapping_mul(3).wrapping_add(1);
}

fn wound(entity: Entity, health: &mut Health) {
    health.0 ^= entity.number() as u32;
}

#[test]
fn they_give_what_a_system_for_each_gives_through_rewinds() -> Result {
    fn together(
        mut knights: Query<&mut Health, Knight>,
        mut dragons: Query<&mut Health, (Dragon, Not<Frozen>)>,
        mut frozen: Query<(&mut Health, &Frozen), Dragon>,
        mut new_towers: Query<Option<&mut Health>, In<Tower>>,
    ) {
        dragons.par_each(wound);
        knights.each(heal);
        frozen.each(|entity, (health, _)| heal(entity, health));
        new_towers.each(|entity, health| wound(entity, health.unwrap()));
    }
    let apart = (classes().system(churn))
        .system(|mut knights: Query<&mut Health, Knight>| knights.each(heal))
        .system(|mut dragons: Query<&mut Health, (Dragon, Not<Frozen>)>| dragons.each(wound))
        .system(|mut frozen: Query<&mut Health, (Dragon, Frozen)>| frozen.each(heal))
        .system(|mut new_towers: Query<&mut Health, In<Tower>>| new_towers.each(wound));
    let healths = |sim: &Simulation| -> Vec<_> {
        let all = sim.world().query::<&Health, ()>().unwrap();
        all.iter().map(|(entity, health)| (entity, *health)).collect()
    };

    let mut expected = populated(apart);
    let mut sim = populated(classes().system(churn).system(together));
    for round in 0..4 {
        expected.run_ticks(3)?;
        sim.run_ticks(3)?;
        let hash = sim.hash();
        sim.rewind_to(3 * round + 1)?;
        sim.run_ticks(2)?;
        assert_eq!(sim.hash(), hash);
        assert_eq!(healths(&sim), healths(&expected));
    }
    Ok(())
}

#[test]
fn both_can_be_held_at_once_and_a_reader_sees_neither() -> Result {
    fn fight(
        mut knights: Query<&mut Health, Knight>,
        mut dragons: Query<&mut Health, Dragon>,
        all: Query<&Health>,
    ) -> Result {
        knights.each(|_, knight| dragons.each(|_, dragon| std::mem::swap(knight, dragon)));
        assert!(dragons.iter().all(|(dragon, health)| all.get(dragon) != Some(health)));
        Err("writes stand when an error is only logged".into())
    }
    let mut sim = start(classes().system(fight).on_error(OnError::Log));
    let knight = sim.spawn(Knight { health: Health(1) })?;
    let dragon = sim.spawn(Dragon { health: Health(2) })?;
    for (knights, dragons) in [(2, 1), (1, 2)] {
        sim.run_ticks(1)?;
        assert_eq!(sim.world().get::<Health>(knight), Some(&Health(knights)));
        assert_eq!(sim.world().get::<Health>(dragon), Some(&Health(dragons)));
    }
    Ok(())
}

#[test]
fn a_per_entity_system_can_write_those_that_it_never_visits() -> Result {
    fn chill(
        _: Entity,
        (own, _): (&mut Health, &Frozen),
        mut others: Query<&mut Health, Not<Frozen>>,
    ) {
        own.0 += 1;
        others.each(|_, other| other.0 -= 1);
    }
    let mut sim = start(rules().each(chill));
    let warm = sim.spawn(Health(10))?;
    let cold = spawn_all(&mut sim, [(Health(0), Frozen), (Health(0), Frozen)]);
    sim.run_ticks(2)?;
    assert_eq!(sim.world().get::<Health>(warm), Some(&Health(6)));
    assert_eq!(sim.world().get::<Health>(cold[1]), Some(&Health(2)));
    Ok(())
}

#[test]
fn those_that_might_meet_are_refused() {
    fn refuses<A: Filter, B: Filter>() {
        let system = |_: Query<&mut Health, A>, _: Query<&mut Health, B>| {};
        let error = refusal(setup(classes().system(system)).build("test"));
        assert!(error.to_string().contains("`Health` is written twice"), "{error}");
    }
    refuses::<(), ()>();
    refuses::<Knight, Knight>();
    refuses::<Knight, Frozen>();
    refuses::<Not<Knight>, Not<Dragon>>();
    refuses::<Frozen, Not<(Frozen, Name)>>();
    // What began to pass in the last tick may have stopped since, and the reverse.
    refuses::<In<Frozen>, Not<Frozen>>();
    refuses::<(Frozen, Out), Not<Frozen>>();

    let twice = |_: Query<&mut Health, Knight>, _: Query<(&mut Health, &mut Health), Dragon>| {};
    assert_eq!(refusal(setup(classes().system(twice)).build("test")).kind(), ErrorKind::Rules);
}

/// The page then has as many values as before, and has had no write since the copy was made.
#[test]
fn a_copy_follows_a_page_that_loses_one_entity_and_gains_another() {
    let expire = |all: Query<&Health>, tick: Tick, mut deferred: Deferred| {
        if tick.number() % 2 == 1 {
            deferred.despawn(all.iter().nth(3).unwrap().0);
        }
    };
    let look = |_: Query<&mut Health, Frozen>,
                draft: Query<&mut Health, Not<Frozen>>,
                copy: Query<&Health>| {
        for (entity, health) in copy.iter().chain(draft.iter()) {
            assert_eq!(u64::from(health.0), entity.number());
        }
    };
    let fire = |tick: Tick, mut deferred: Deferred| {
        if tick.number() % 2 == 1 {
            deferred.spawn(Health(10 + tick.number() as u32 / 2));
        }
    };
    let mut sim = start(rules().system(expire).system(look).system(fire));
    sim.world_mut().spawn_batch((0..10).map(Health)).unwrap();
    sim.run_ticks(100).unwrap();
}
