//! The order of one tick.

use crate::fixture::*;

#[derive(State, Clone, Default)]
struct Walker;

impl Behaviour for Walker {
    fn hooks(hooks: &mut Hooks<Self>) {
        hooks.update(|mut me| note(me.world(), "behaviour"));
    }
}

#[derive(Class, Default)]
struct Unit {
    #[class(behaviour)]
    walker: Walker,
}

#[derive(State, Clone)]
struct Playing;

impl Phase for Playing {
    fn command(&mut self, world: &mut World, command: &Command) -> Result<Next> {
        note(world, format!("command {}", command.get::<Order>().unwrap().0));
        Ok(Next::stay())
    }
    fn tick(&mut self, world: &mut World) -> Result<Next> {
        note(world, format!("phase {}", world.tick().number()));
        Ok(Next::stay())
    }
}

#[test]
fn the_parts_of_a_tick_run_in_order_however_they_were_added() -> Result {
    let physics = |world: &mut World| {
        note(world, "physics");
        world.emit(Ping(0))
    };
    let rules = (rules().first_phase(Playing).class::<Unit>())
        .on(|world: &mut World, _: &Event<Ping>| note(world, "contact"))
        .system_in(Stage::Last, |world: &mut World| note(world, "last"))
        .system_in(Stage::Physics, physics)
        .each(|_: Entity, (): (), mut notes: ResMut<Notes>| notes.0.push("each".into()))
        .system(|inputs: Inputs<Pong>, mut notes: ResMut<Notes>| {
            notes.0.push(format!("input {}", inputs.iter().count()));
        })
        .system(|world: &mut World| note(world, "global"));
    let mut sim = build(rules);
    sim.spawn(Unit::default())?;
    sim.send(Seat(1), Order(2))?;
    sim.send(Seat(0), Order(1))?;
    sim.set_input(Seat(0), Pong(0))?;
    sim.run_ticks(1)?;
    assert_eq!(
        notes(&sim).join(", "),
        "command 2, command 1, input 1, global, each, behaviour, physics, contact, phase 0, last"
    );
    assert_eq!((sim.tick(), sim.oldest_tick()), (1, 0));
    Ok(())
}

#[test]
fn a_per_entity_system_visits_the_animate_entities_that_have_its_data() -> Result {
    let rules = rules()
        .each(|e: Entity, _: &Count, mut n: ResMut<Notes>| n.0.push(format!("some {}", e.number())))
        .each(|e: Entity, (): (), mut n: ResMut<Notes>| n.0.push(format!("all {}", e.number())));
    let mut sim = build(rules);
    sim.spawn(())?;
    sim.spawn((Count(0), Inanimate))?;
    sim.spawn(Count(0))?;
    sim.run_ticks(1)?;
    assert_eq!(notes(&sim), ["some 2", "all 0", "all 2"]);
    Ok(())
}

#[test]
fn a_probe_sees_each_part_of_a_tick_begin_and_end() -> Result {
    struct Census(Heard<String>);
    impl Probe for Census {
        fn begin(&mut self, part: &str, world: &World) {
            self.0.push(format!("{part} {}", world.entity_count()));
        }
        fn end(&mut self, _: &str, world: &World) {
            self.0.push(world.entity_count().to_string());
        }
    }
    fn breed(mut deferred: Deferred) {
        deferred.spawn(());
    }
    let (mut sim, heard) = (build(rules().system(breed)), Heard::new());
    let census = std::sync::Arc::new(std::sync::Mutex::new(Census(heard.clone())));
    sim.watch(&census);
    sim.run_ticks(1)?;
    assert_eq!(
        heard.take().join(" "),
        "commands 0 0 breed 0 1 behaviours 1 1 events 1 1 phase 1 1"
    );
    drop(census);
    sim.run_ticks(1)?;
    assert!(heard.take().is_empty());
    Ok(())
}
