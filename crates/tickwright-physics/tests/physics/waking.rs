//! What wakes a sleeper, and what leaves it alone.

use crate::*;

const FLOOR: Entity = Entity::from_number(0);

fn slab(x: f64, y: f64) -> (Transform, Collider) {
    (at(x, y, 0.0), Collider::cuboid(Vec3::new(4.0, 1.0, 4.0)))
}

fn guard(x: f64, feet: f64) -> (Transform, Character, Collider) {
    let mut character = Character::default();
    character.wanted = Vec3::NEG_Y * 5.0;
    (at(x, feet + 0.91, 0.0), character, Collider::capsule(0.4, 1.8))
}

fn ball(x: f64, z: f64, speed: f32) -> (Transform, Body, Velocity, Collider) {
    let collider = Collider::ball(0.5).density(2000.0).friction(0.0);
    (at(x, 0.5, z), Body::dynamic(), Velocity::linear(Vec3::X * speed), collider)
}

#[test]
fn a_heap_wakes_whole_in_the_tick_that_touches_it_and_its_neighbour_sleeps_on() -> Result {
    let mut sim = floored()?;
    let heap = [sim.spawn(cube(0.0, 0.5, 0.0))?, sim.spawn(cube(0.0, 1.5, 0.0))?];
    let neighbour = sim.spawn(cube(0.0, 0.5, 1.1))?;
    settle(&mut sim);
    let rest = place(&sim, neighbour);

    let passing = sim.spawn(ball(-3.0, -1.1, 4.0))?;
    for _ in 0..90 {
        sim.run_ticks(1)?;
        assert_eq!(awake_bodies(&sim), [passing]);
    }
    sim.world_mut().despawn(passing)?;
    sim.spawn(ball(-3.0, 0.0, 4.0))?;
    while is_asleep(&sim, heap[0]) {
        sim.run_ticks(1)?;
    }
    assert!(!is_asleep(&sim, heap[1]) && is_asleep(&sim, neighbour));
    assert!(get::<Velocity>(&sim, heap[0]).linear.x > 0.5);
    assert_eq!(place(&sim, neighbour), rest);
    Ok(())
}

#[test]
fn a_sleeper_is_hit_as_hard_as_one_that_is_awake() -> Result {
    for speed in [2.0, 10.0, 200.0] {
        let speed_after = |stays_awake: bool| -> Result<f32> {
            let mut sim = weightless()?;
            let target = sim.spawn((cube(0.0, 0.5, 0.0), stays_awake.then_some(StaysAwake)))?;
            sim.run_ticks(60)?;
            assert_eq!(is_asleep(&sim, target), !stays_awake);
            let thrown = sim.spawn(ball(-2.0, 0.0, speed))?;
            edit::<Body>(&mut sim, thrown).ccd = true;
            sim.run_ticks(60)?;
            Ok(get::<Velocity>(&sim, target).linear.x)
        };
        assert_near(speed_after(false)? / speed_after(true)?, 1.0, 0.02);
    }
    Ok(())
}

#[test]
fn a_crate_and_a_character_fall_when_anything_takes_their_support_away() -> Result {
    type Support = fn(&mut World) -> Result<Entity>;
    let supports: [Support; 6] = [
        |world| world.spawn(slab(0.0, 4.5)),
        |world| world.spawn((slab(0.0, 4.5), Body::fixed())),
        |world| world.spawn((slab(0.0, 4.5), Body::kinematic())),
        |world| world.spawn((slab(0.0, 4.5), Body::kinematic(), StaysAwake)),
        |world| world.spawn((slab(0.0, 4.5), Body::dynamic().locked_translation([true; 3]))),
        |world| {
            let parent = world.spawn(at(0.0, 4.5, 0.0))?;
            world.spawn((slab(0.0, 0.0), Pair::new(ChildOf, parent)))?;
            Ok(parent)
        },
    ];
    let removals: [fn(&mut World, Entity) -> Result; 3] = [
        |world, support| world.despawn(support).map(drop),
        |world, support| world.insert(support, at(40.0, 4.5, 0.0)),
        |world, support| {
            world.insert(support, Transform { scale: Vec3::splat(0.01), ..at(0.0, 4.5, 0.0) })
        },
    ];
    for (support_number, spawn_support) in supports.into_iter().enumerate() {
        for (removal_number, take_away) in removals.into_iter().enumerate() {
            let mut sim = floored()?;
            let support = spawn_support(sim.world_mut())?;
            let riders = [sim.spawn(cube(-1.0, 5.5, 0.0))?, sim.spawn(guard(1.0, 5.0))?];
            sim.run_ticks(120)?;
            assert!(is_asleep(&sim, riders[1]), "on support {support_number}");
            take_away(sim.world_mut(), support)?;
            sim.run_ticks(90)?;
            for rider in riders {
                assert!(place(&sim, rider).y < 1.0, "{support_number} and {removal_number}");
            }
        }
    }
    Ok(())
}

#[test]
fn a_sleeping_platform_sets_off_with_its_sleeping_riders() -> Result {
    let drives: [fn(&mut World, Entity) -> Result; 2] = [
        |world, lift| world.insert(lift, Velocity::linear(Vec3::Y * 0.6)),
        |world, lift| {
            world.insert(lift, at(0.0, world.require::<Transform>(lift)?.translation.y + 0.01, 0.0))
        },
    ];
    for drive in drives {
        let mut sim = floored()?;
        let lift = sim.spawn((slab(0.0, 4.5), Body::kinematic()))?;
        let riders = [sim.spawn(cube(-1.0, 5.5, 0.0))?, sim.spawn(guard(1.0, 5.0))?];
        settle(&mut sim);
        let heights = riders.map(|rider| place(&sim, rider).y);
        for tick in 1..=20 {
            drive(sim.world_mut(), lift)?;
            sim.run_ticks(1)?;
            for (rider, height) in riders.into_iter().zip(heights) {
                assert_near(place(&sim, rider).y - height, 0.01 * f64::from(tick), 0.004);
            }
        }
    }
    Ok(())
}

#[test]
fn what_lands_on_a_sleeping_platform_wakes_neither_that_nor_its_other_riders() -> Result {
    let mut sim = setup(rules()).build("test")?;
    sim.spawn((floor(), Body::kinematic()))?;
    sim.spawn(cube(0.0, 0.5, 5.0))?;
    settle(&mut sim);
    let rolling = sim.spawn(ball(-9.0, 0.0, 1.0))?;
    sim.run_ticks(10)?;
    assert_eq!(awake_bodies(&sim), [rolling]);
    Ok(())
}

#[test]
fn a_fast_platform_and_a_character_wake_what_they_run_into() -> Result {
    let mut sim = floored()?;
    let swept = sim.spawn(cube(0.0, 0.5, 0.0))?;
    let shoved =
        sim.spawn((at(0.0, 0.1, 9.0), Body::dynamic(), Collider::cuboid(Vec3::splat(0.2))))?;
    settle(&mut sim);
    let blade = Collider::cuboid(Vec3::new(0.1, 0.9, 3.0));
    sim.spawn((at(-3.0, 0.5, 0.0), Body::kinematic(), Velocity::linear(Vec3::X * 120.0), blade))?;
    let mut walker = Character::default();
    walker.wanted = Vec3::new(3.0, -1.0, 0.0);
    sim.spawn((at(-1.0, 0.51, 9.0), walker, Collider::default()))?;
    sim.run_ticks(40)?;
    assert!(place(&sim, swept).x > 70.0 && place(&sim, shoved).x > 1.0);
    Ok(())
}

#[test]
fn a_joint_wakes_its_other_end_and_so_does_its_loss() -> Result {
    let upsets: [fn(&mut World, [Entity; 3]) -> Result; 6] = [
        |world, [beam, ..]| world.despawn(beam).map(drop),
        |world, [beam, ..]| world.insert(beam, at(0.0, 8.0, 0.0)),
        |world, [_, upper, _]| world.despawn(upper).map(drop),
        |world, [_, upper, _]| world.remove::<Joint>(upper).map(drop),
        |world, [_, _, lower]| world.remove::<Joint>(lower).map(drop),
        |world, [_, upper, _]| world.insert(upper, Velocity::linear(Vec3::X * 9.0)),
    ];
    for (nth, upset) in upsets.into_iter().enumerate() {
        let mut sim = floored()?;
        let chain = |above| Joint::ball().to(above).anchors(Vec3::Y, DVec3::NEG_Y);
        let beam = sim.spawn((at(0.0, 9.0, 0.0), Body::fixed()))?;
        let upper = sim.spawn((cube(0.0, 7.0, 0.0), chain(beam)))?;
        let lower = sim.spawn((cube(0.0, 5.0, 0.0), chain(upper)))?;
        settle(&mut sim);
        upset(sim.world_mut(), [beam, upper, lower])?;
        sim.run_ticks(1)?;
        assert!(!is_asleep(&sim, lower), "upset {nth}");
        sim.run_ticks(20)?;
        assert!(place(&sim, lower).distance(DVec3::Y * 5.0) > 0.2, "upset {nth}");
    }
    Ok(())
}

#[test]
fn a_write_wakes_a_sleeper_only_if_it_changes_something() -> Result {
    let mut push = Forces::default();
    push.force.x = 1.0;
    let writes: [(bool, &dyn Fn(&mut World, Entity) -> Result); 9] = [
        (true, &|world, body| world.remove::<Asleep>(body).map(drop)),
        (true, &|world, body| world.insert(body, StaysAwake)),
        (true, &|world, body| world.insert(body, push.clone())),
        (true, &|world, body| world.insert(body, Body::dynamic().damping(1.0, 0.0))),
        (true, &|world, body| world.insert(body, Collider::default().friction(0.1))),
        (true, &|world, body| {
            world
                .spawn((Transform::IDENTITY, Collider::ball(0.1), Pair::new(ChildOf, body)))
                .map(drop)
        }),
        (false, &|world, body| world.insert(body, (Forces::default(), Velocity::ZERO))),
        (false, &|world, body| world.insert(body, *world.require::<Transform>(body)?)),
        (false, &|world, _| world.spawn((slab(0.0, 0.5), Sensor::default())).map(drop)),
    ];
    for (nth, (wakes, write)) in writes.into_iter().enumerate() {
        let mut sim = floored()?;
        let body = sim.spawn(cube(0.0, 0.5, 0.0))?;
        settle(&mut sim);
        write(sim.world_mut(), body)?;
        sim.run_ticks(1)?;
        assert_eq!(is_asleep(&sim, body), !wakes, "write {nth}");
    }
    Ok(())
}

#[test]
fn what_is_spawned_asleep_stays_so_and_is_listed() -> Result {
    let mut sim = floored()?;
    let sensor = sim.spawn((slab(0.0, 0.5), Sensor::default()))?;
    let sleeper = sim.spawn((cube(0.0, 0.5, 0.0), Contacts::default(), Asleep))?;
    let thrown = sim.spawn((ball(9.0, 0.0, 1.0), Asleep))?;
    sim.run_ticks(5)?;
    assert_eq!(awake_bodies(&sim), [thrown]);
    assert_eq!(place(&sim, sleeper), DVec3::Y * 0.5);
    assert_eq!(get::<Sensor>(&sim, sensor).inside(), [sleeper]);
    assert_eq!(get::<Contacts>(&sim, sleeper).touching(), [FLOOR]);
    Ok(())
}

#[test]
fn sleeping_and_waking_begin_and_end_no_contact_and_no_trigger() -> Result {
    let mut sim = floored()?;
    sim.world_mut().insert(FLOOR, Contacts::default())?;
    let field = Collider::cuboid(Vec3::new(30.0, 4.0, 30.0));
    let sensor = sim.spawn((at(0.0, 1.0, 0.0), field, Sensor::default()))?;
    let lower = sim.spawn((cube(0.0, 0.5, 0.0), Contacts::default()))?;
    let upper = sim.spawn((cube(0.0, 1.5, 0.0), Contacts::default()))?;
    let restless = sim.spawn((cube(1.1, 0.5, 0.0), StaysAwake))?;
    sim.run_ticks(3)?;
    let contacts = (heard::<ContactBegan>(&mut sim), heard::<ContactEnded>(&mut sim));
    let triggers = (heard::<TriggerBegan>(&mut sim), heard::<TriggerEnded>(&mut sim));
    for _ in 0..3 {
        sim.run_ticks(100)?;
        assert!(sim.world_mut().remove::<Asleep>(upper)?);
    }
    assert_eq!(contacts.0.try_iter().count() + contacts.1.try_iter().count(), 0);
    assert_eq!(triggers.0.try_iter().count() + triggers.1.try_iter().count(), 0);
    assert_eq!(get::<Sensor>(&sim, sensor).inside(), [lower, upper, restless]);
    assert_eq!(get::<Contacts>(&sim, FLOOR).touching(), [lower, restless]);
    Ok(())
}

#[test]
fn a_tall_stack_that_is_woken_stays_as_it_stood() -> Result {
    let mut sim = floored()?;
    let mut top = FLOOR;
    for level in 0..10 {
        top = sim.spawn(cube(0.0, 0.5 + f64::from(level), 0.0))?;
    }
    settle(&mut sim);
    let rest = place(&sim, top);
    sim.world_mut().remove::<Asleep>(top)?;
    for _ in 0..120 {
        sim.run_ticks(1)?;
        assert_near(place(&sim, top).distance(rest), 0.0, 0.01);
    }
    settle(&mut sim);
    Ok(())
}

#[test]
fn nonsense_written_to_what_is_dormant_is_undone_and_a_fault_is_not_reported_at_each_waking()
-> Result {
    let mut sim = floored()?;
    let errors = heard::<PhysicsError>(&mut sim);
    let shelf = sim.spawn((slab(0.0, 4.5), Body::fixed()))?;
    let sleeper = sim.spawn(cube(0.0, 5.5, 0.0))?;
    let faulty =
        sim.spawn((Transform::IDENTITY, Collider::ball(0.0), Pair::new(ChildOf, sleeper)))?;
    for victim in [shelf, sleeper] {
        settle(&mut sim);
        edit::<Transform>(&mut sim, victim).translation.x = f64::NAN;
    }
    settle(&mut sim);
    assert!(errors.try_iter().map(|error| error.entity).eq([faulty, shelf, sleeper].map(Some)));
    assert!(place(&sim, sleeper).distance(DVec3::Y * 5.5) < 0.01);
    Ok(())
}

#[test]
fn a_character_that_is_blocked_goes_on_once_its_way_is_clear() -> Result {
    let clearings: [fn(&mut World, Entity) -> Result; 2] = [
        |world, bar| world.despawn(bar).map(drop),
        |world, bar| world.insert(bar, Velocity::linear(Vec3::Y)),
    ];
    for (nth, clear) in clearings.into_iter().enumerate() {
        for headroom in [0.1, 0.25] {
            let mut sim = floored()?;
            sim.spawn(slab(3.0, headroom - 0.4))?;
            let bar = sim.spawn((slab(1.0, 2.31 + headroom), Body::kinematic()))?;
            let mut character = Character::default().step_height(0.4);
            character.wanted = Vec3::new(2.0, -1.0, 0.0);
            let body = Collider::cuboid(Vec3::new(0.8, 1.8, 0.8));
            let walker = sim.spawn((at(0.0, 0.91, 0.0), character, body))?;
            sim.run_ticks(90)?;
            assert!(place(&sim, walker).x < 1.0, "the bar keeps it off the step");

            clear(sim.world_mut(), bar)?;
            sim.run_ticks(60)?;
            assert!(place(&sim, walker).x > 1.5, "clearing {nth} with {headroom} m of room");
        }
    }
    Ok(())
}

#[test]
fn a_character_that_is_spawned_asleep_walks_if_it_wants_to() -> Result {
    let mut sim = floored()?;
    let (start, mut character, collider) = guard(0.0, 0.0);
    character.wanted.x = 2.0;
    let walker = sim.spawn((start, character, collider, Asleep))?;
    sim.run_ticks(30)?;
    assert_near(place(&sim, walker).x, 1.0, 0.01);
    Ok(())
}

#[test]
fn a_list_that_the_game_empties_is_filled_again_at_once_and_not_at_the_next_waking() -> Result {
    let holders: [fn(&mut World, Entity) -> Result; 3] = [
        |_, _| Ok(()),
        |world, holder| world.insert(holder, Body::kinematic()),
        |world, holder| world.insert(holder, (Body::kinematic(), StaysAwake)),
    ];
    for (nth, equip) in holders.into_iter().enumerate() {
        let mut sim = floored()?;
        sim.world_mut().insert(FLOOR, Contacts::default())?;
        let sensor = sim.spawn((slab(0.0, 1.0), Sensor::default()))?;
        equip(sim.world_mut(), sensor)?;
        let sleeper = sim.spawn((cube(0.0, 0.5, 0.0), Contacts::default()))?;
        sim.run_ticks(90)?;
        assert!(is_asleep(&sim, sleeper));

        let triggers = heard::<TriggerBegan>(&mut sim);
        sim.world_mut().insert(sensor, Sensor::default())?;
        sim.run_ticks(1)?;
        assert_eq!(get::<Sensor>(&sim, sensor).inside(), [sleeper], "holder {nth}");
        assert_eq!(triggers.try_iter().count(), 1);

        for (reporter, other) in [(FLOOR, sleeper), (sleeper, FLOOR)] {
            sim.world_mut().insert(reporter, Contacts::default())?;
            sim.run_ticks(1)?;
            assert_eq!(get::<Contacts>(&sim, reporter).touching(), [other], "holder {nth}");
            sim.run_ticks(60)?;
        }

        let contacts = heard::<ContactBegan>(&mut sim);
        assert!(sim.world_mut().remove::<Asleep>(sleeper)?);
        sim.run_ticks(5)?;
        assert_eq!(triggers.try_iter().count() + contacts.try_iter().count(), 0);
    }
    Ok(())
}
