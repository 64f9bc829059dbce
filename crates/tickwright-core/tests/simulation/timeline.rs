//! Going to any tick, and asking who changed a field.

use tickwright_core::math::{DVec3, Transform};
use tickwright_core::*;

#[derive(State, Clone, Default)]
struct Purse {
    coins: u32,
    luck: u32,
    is_open: bool,
}

#[derive(State, Clone)]
struct Wage(u32);

#[derive(State, Clone)]
struct Theft;

fn pay(mut purses: Query<&mut Purse>, wages: Commands<Wage>) {
    let wage: u32 = wages.iter().map(|(_, wage)| wage.0).sum();
    purses.each(|_, purse| purse.coins += wage);
}

fn gamble(mut purses: Query<&mut Purse>, mut random: ResMut<Random>, tick: Tick) {
    let luck = (random.float() * 1e9) as u32;
    purses.each(|_, purse| (purse.luck, purse.is_open) = (luck, (70..75).contains(&tick.number())));
}

fn steal(world: &mut World, _: &Event<Theft>) {
    world.get_mut::<Purse>(OWNER).into_iter().for_each(|purse| purse.coins = 0);
}

const OWNER: Entity = Entity::from_number(0);

fn start() -> Result<(Simulation, Timeline)> {
    let rules = Rules::new().system(pay).system(gamble).on(steal);
    let setup =
        Setup::new(TickRate::hz(60), rules).fill(|world| world.spawn(Purse::default()).map(drop));
    let mut sim = setup.build("town")?;
    let timeline = Timeline::new(&mut sim);
    Ok((sim, timeline))
}

fn field(name: &str) -> FieldPath {
    FieldPath::component(OWNER, "Purse").then(name)
}

#[test]
fn every_tick_of_a_long_run_is_reached_in_any_order_with_its_own_hash() -> Result {
    let ((mut sim, mut timeline), mut random) = (start()?, Random::new("seeks"));
    let mut hashes = vec![sim.hash()];
    for tick in 0..5000 {
        match random.whole(0..=19)? {
            0 => sim.send(None, Wage(tick))?,
            1 => sim.world_mut().set_field(&field("coins"), tick.into())?,
            _ => {}
        }
        sim.run_ticks(1)?;
        hashes.push(sim.hash());
    }
    let scattered: Vec<u64> = (0..100).map(|_| random.whole(0..=5000)).collect::<Result<_>>()?;
    for tick in scattered.into_iter().chain((4900..=5000).rev()).chain([0, 5000]) {
        timeline.seek(&mut sim, tick)?;
        assert_eq!((sim.tick(), sim.hash()), (tick, hashes[tick as usize]));
        assert_eq!(timeline.ticks(), 0..=5000);
    }
    assert_eq!(timeline.seek(&mut sim, 5001).unwrap_err().kind(), ErrorKind::OutOfReach);
    Ok(())
}

#[test]
fn playing_on_replaces_the_future_whether_it_follows_a_seek_or_a_rewind() -> Result {
    for rewinds in [false, true] {
        let (mut sim, mut timeline) = start()?;
        sim.run_ticks(122)?;
        if rewinds {
            sim.rewind_to(117)?;
        } else {
            timeline.seek(&mut sim, 117)?;
        }
        sim.world_mut().set_field(&field("coins"), 9.into())?;
        sim.run_ticks(4)?;
        let hash = sim.hash();
        assert_eq!(timeline.ticks(), 0..=121);
        timeline.seek(&mut sim, 3)?;
        timeline.seek(&mut sim, 121)?;
        assert_eq!((sim.hash(), sim.world().field(&field("coins"))), (hash, Some(9.into())));
    }
    Ok(())
}

#[test]
fn the_last_change_of_a_field_is_put_down_to_a_system_a_handler_or_an_edit() -> Result {
    let (mut sim, mut timeline) = start()?;
    sim.run_ticks(10)?;
    sim.send(None, Wage(5))?;
    sim.run_ticks(90)?;
    sim.send(None, Wage(1))?;
    sim.world_mut().emit(Theft)?;
    sim.run_ticks(100)?;
    sim.world_mut().set_field(&field("coins"), 7.into())?;
    sim.run_ticks(200)?;
    let mut last = |name, boundary| {
        let change = Search::new(field(name), boundary).finish(&mut timeline).unwrap();
        change.map(|own| {
            format!("{} {:?} {} {}", own.tick, own.system, own.before.unwrap(), own.after.unwrap())
        })
    };
    assert_eq!(last("coins", 10), None);
    assert_eq!(last("coins", 100).unwrap(), r#"10 Some("pay") 0 5"#);
    assert_eq!(last("coins", 101).unwrap(), r#"100 Some("steal") 5 0"#);
    assert_eq!(last("coins", 400).unwrap(), "200 None 0 7");
    // It is the same at the keyframes on either side.
    assert_eq!(last("is_open", 400).unwrap(), r#"75 Some("gamble") true false"#);
    Ok(())
}

#[test]
fn a_tick_lists_what_it_changed_and_a_seek_is_not_heard() -> Result {
    let (mut sim, mut timeline) = start()?;
    sim.send(None, Wage(5))?;
    sim.world_mut().emit(Theft)?;
    sim.run_ticks(1)?;
    sim.send(None, Wage(2))?;
    sim.run_ticks(20)?;
    let fields = |diff: Diff| {
        diff.iter().filter(|own| own.entity.is_some()).map(|own| own.field()).collect::<Vec<_>>()
    };
    assert_eq!(fields(timeline.changes(1)?), ["Purse.coins", "Purse.luck"]);
    assert_eq!(fields(timeline.changes(2)?), ["Purse.luck"]);

    sim.bus().subscribe_all_predicted(|event, _| panic!("{} was heard", event.name()));
    [0, 15].into_iter().try_for_each(|tick| timeline.seek(&mut sim, tick))
}

#[test]
fn a_skip_can_be_entered_and_the_oldest_steps_are_forgotten() -> Result {
    let mut sim = Simulation::new("void", TickRate::hz(60), Rules::new())?;
    let mut timeline = Timeline::new(&mut sim);
    sim.run_ticks(1 << 40)?;
    timeline.seek(&mut sim, 12345)?;
    (0..220_000).try_for_each(|_| sim.run_ticks(1).map(drop))?;
    let (first, last) = timeline.ticks().into_inner();
    assert!(first > 12345 && last == 232_345 && last - first > 100_000, "{first} to {last}");
    timeline.seek(&mut sim, first)?;

    sim.replace(Simulation::new("other", TickRate::hz(60), Rules::new())?)?;
    assert!(!timeline.is_watching(&sim) && timeline.seek(&mut sim, first).is_err());
    Ok(())
}

#[test]
fn a_value_that_does_not_fit_its_field_changes_nothing() -> Result {
    let (mut sim, _) = start()?;
    let hash = sim.hash();
    let wrong =
        [(field("coins"), (-1).into()), (field("coins"), "many".into()), (field("cons"), 1.into())];
    let lost =
        [FieldPath::component(Entity::from_number(9), "Purse"), FieldPath::resource("Purse")];
    for (path, value) in wrong.into_iter().chain(lost.map(|path| (path, Value::None))) {
        assert!(sim.world_mut().set_field(&path, value).unwrap_err().to_string().contains("Purse"));
    }
    assert!(sim.hash() == hash && !sim.is_edited());
    Ok(())
}

#[test]
fn a_blender_gives_what_blending_each_entity_does() -> Result {
    fn churn(world: &mut World) -> Result {
        for entity in world.entities().collect::<Vec<_>>() {
            // Those of the first page are left alone.
            match world.random().whole(0..=7)? {
                _ if entity.number() < 2048 => {}
                0 => _ = world.despawn(entity)?,
                1 => _ = world.spawn(Transform::IDENTITY)?,
                2 => _ = world.remove::<Transform>(entity)?,
                3 => {}
                other => {
                    let place = DVec3::splat(world.random().float());
                    world.insert(entity, Transform::at(place))?;
                    (other == 4).then(|| world.mark_teleported(entity));
                }
            }
        }
        Ok(())
    }
    let mut sim = Simulation::new(
        "churn",
        TickRate::hz(1),
        Rules::new().component::<Transform>().system(churn),
    )?;
    (0..7000).try_for_each(|_| sim.spawn(Transform::IDENTITY).map(drop))?;
    for _ in 0..6 {
        sim.advance(0.7)?;
        let mut blender = sim.blender::<Transform>();
        for entity in (0..9000).chain((0..9000).rev().step_by(7)).map(Entity::from_number) {
            assert_eq!(blender.blended(entity), sim.blended(entity), "{entity:?}");
        }
    }
    Ok(())
}
