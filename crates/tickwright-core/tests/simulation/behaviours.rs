//! Hooks and operations.

use crate::fixture::*;

fn mark<B: Behaviour>(me: &mut Me<B>, what: &str) {
    let number = me.entity().number();
    note(me.world(), format!("{what} {number}"));
}

#[derive(State, Clone, Default)]
struct Body;

/// Calls itself this many times more, and answers how many calls there were.
struct Dive(u32);

impl Operation for Dive {
    type Reply = u32;
}

/// Calls the entity before its own, and so on down to the first.
struct PassOn;

impl Operation for PassOn {
    type Reply = ();
}

impl Behaviour for Body {
    fn hooks(hooks: &mut Hooks<Self>) {
        hooks.update(|mut me| mark(&mut me, "body"));
        hooks.destroy(|mut me| mark(&mut me, "destroy"));
        hooks.on(|mut me, _: &Event<Ping>| mark(&mut me, "ping"));
        hooks.answer(|mut me, Dive(more)| {
            let entity = me.entity();
            Ok(if more == 0 { 1 } else { me.world().call(entity, Dive(more - 1))? + 1 })
        });
        hooks.answer(|mut me, _: PassOn| match me.entity().number() {
            0 => Ok(()),
            number => me.world().call(entity(number - 1), PassOn),
        });
    }
}

#[derive(State, Clone, Default)]
enum Mind {
    #[default]
    Calm,
    Stillborn,
    Breeding,
    Hunting(Entity),
    Noisy,
}

impl Behaviour for Mind {
    fn hooks(hooks: &mut Hooks<Self>) {
        hooks.create(|me| -> Result {
            if matches!(*me, Mind::Stillborn) { Err("no".into()) } else { Ok(()) }
        });
        hooks.update(|mut me| -> Result {
            mark(&mut me, "mind");
            match std::mem::take(&mut *me) {
                Mind::Breeding => me.world().spawn(Beast::default()).map(drop),
                Mind::Hunting(prey) => me.world().despawn(prey).map(drop),
                Mind::Noisy => {
                    let word = me.world().random().word();
                    me.emit(Pong(word))
                }
                _ => Ok(()),
            }
        });
    }
}

#[derive(Class, Default)]
struct Beast {
    #[class(behaviour)]
    body: Body,
    #[class(behaviour)]
    mind: Mind,
}

#[derive(Class, Default)]
struct Ghost {
    #[class(behaviour)]
    mind: Mind,
    #[class(behaviour)]
    body: Body,
}

fn zoo(minds: impl IntoIterator<Item = Mind>) -> Simulation {
    let mut sim = build(rules().class::<Ghost>().class::<Beast>());
    minds.into_iter().for_each(|mind| _ = sim.spawn(Beast { body: Body, mind }).unwrap());
    sim
}

const fn entity(number: u64) -> Entity {
    Entity::from_number(number)
}

#[test]
fn entities_update_in_spawn_order_and_behaviours_in_their_classes_order() -> Result {
    let mut sim = zoo([Mind::Calm]);
    sim.spawn(Ghost::default())?;
    sim.spawn(Beast::default())?;
    sim.run_ticks(1)?;
    assert_eq!(notes(&sim), ["body 0", "mind 0", "mind 1", "body 1", "body 2", "mind 2"]);
    Ok(())
}

#[test]
fn an_entity_spawned_in_a_tick_first_updates_in_the_next() -> Result {
    let mut sim = zoo([Mind::Breeding]);
    sim.run_ticks(2)?;
    assert_eq!(notes(&sim), ["body 0", "mind 0", "body 0", "mind 0", "body 1", "mind 1"]);

    let spawn = |mut deferred: Deferred| _ = deferred.spawn(Beast::default());
    let mut sim = build(rules().class::<Beast>().system(spawn));
    sim.run_ticks(2)?;
    assert_eq!(notes(&sim), ["body 0", "mind 0"]);
    Ok(())
}

#[test]
fn one_despawned_before_its_turn_does_not_update() -> Result {
    let mut sim = zoo([Mind::Hunting(entity(1)), Mind::Calm]);
    sim.spawn(Ghost { mind: Mind::Hunting(entity(2)), body: Body })?;
    sim.run_ticks(1)?;
    assert_eq!(notes(&sim), ["body 0", "mind 0", "destroy 1", "mind 2", "destroy 2"]);
    Ok(())
}

#[test]
fn a_hook_reaches_the_generator_and_the_bus() -> Result {
    let (mut sim, heard) = (zoo([Mind::Noisy]), Heard::new());
    let own = heard.clone();
    sim.bus().subscribe(move |pong: &Event<Pong>| own.push((pong.0, pong.sender)));
    sim.run_ticks(1)?;
    assert_eq!(heard.take(), [(Random::new("test").word(), Some(entity(0)))]);
    Ok(())
}

#[test]
fn a_failed_create_destroys_the_entity_and_fails_the_spawn() -> Result {
    let mut sim = zoo([]);
    let error =
        sim.spawn((Beast { body: Body, mind: Mind::Stillborn }, Id::new("rex"))).unwrap_err();
    assert_eq!((error.message(), error.system()), ("no", Some("Mind")));
    sim.run_ticks(1)?;
    assert_eq!((notes(&sim), sim.world().entity_count()), (vec!["destroy 0".into()], 0));
    sim.spawn(Id::new("rex")).map(drop)
}

#[test]
fn a_despawn_destroys_children_first_and_ends_subscriptions() -> Result {
    let mut sim = zoo([Mind::Calm, Mind::Calm, Mind::Calm]);
    let world = sim.world_mut();
    world.relate(entity(1), ChildOf, entity(0))?;
    world.emit(Ping(0))?;
    world.emit(Event::new(Ping(0)).to(entity(0)))?;
    world.despawn(entity(0))?;
    sim.run_ticks(1)?;
    assert_eq!(notes(&sim), ["destroy 1", "destroy 0", "body 2", "mind 2", "ping 2"]);
    Ok(())
}

#[test]
fn an_event_with_a_target_is_heard_by_that_entity_alone() -> Result {
    let mut sim = zoo([Mind::Calm, Mind::Calm]);
    sim.world_mut().emit(Event::new(Ping(0)).to(entity(1)))?;
    sim.world_mut().emit(Ping(0))?;
    sim.run_ticks(1)?;
    assert_eq!(notes(&sim)[4..], ["ping 1", "ping 0", "ping 1"]);
    Ok(())
}

#[test]
fn operations_are_answered_at_once_and_nest_32_deep() -> Result {
    let mut sim = zoo([Mind::Calm]);
    let (rock, world) = (sim.spawn(Count(0))?, sim.world_mut());
    assert_eq!(refusal(world.call(entity(0), Dive(32))), ErrorKind::Limit);
    assert_eq!(world.call(entity(0), Dive(31))?, 32);
    assert_eq!(refusal(world.call(rock, Dive(0))), ErrorKind::Missing);
    Ok(())
}

#[test]
fn hooks_nest_256_deep_in_all() -> Result {
    let mut sim = zoo(vec![Mind::Calm; 257]);
    let error = sim.world_mut().call(entity(256), PassOn).unwrap_err();
    assert!(error.message().contains("more than 256 deep"), "{error}");
    sim.world_mut().call(entity(255), PassOn)
}
