//! Contacts and triggers.

use crate::*;

const FLOOR: Entity = Entity::from_number(0);

#[test]
fn an_impact_says_where_and_how_hard_and_ends_when_the_two_part() -> Result {
    let mut sim = floored()?;
    let began = heard::<ContactBegan>(&mut sim);
    let ended = heard::<ContactEnded>(&mut sim);
    let ball =
        sim.spawn((at(2.0, 5.5, 3.0), Body::dynamic(), Collider::ball(0.5), Contacts::default()))?;
    sim.spawn(cube(-5.0, 2.0, 0.0))?;
    sim.run_ticks(300)?;

    let [impact] = began.try_iter().collect::<Vec<_>>()[..] else { panic!("one impact") };
    assert_eq!((impact.collider, impact.other), (ball, FLOOR));
    assert_eq!((impact.target, impact.sender), (Some(ball), Some(FLOOR)));
    assert!(impact.point.distance(DVec3::new(2.0, 0.0, 3.0)) < 0.2);
    assert!(impact.normal.distance(Vec3::Y) < 1e-3 && !impact.is_echo);
    assert_near(impact.speed, 9.9, 0.3);
    assert_eq!(get::<Contacts>(&sim, ball).touching(), [FLOOR]);
    assert!(ended.try_recv().is_err());

    sim.world_mut().despawn(FLOOR)?;
    sim.run_ticks(1)?;
    assert!(ended.try_iter().map(|end| (end.collider, end.other)).eq([(ball, FLOOR)]));
    Ok(())
}

#[test]
fn contacts_come_in_spawn_order_and_are_heard_in_their_tick() -> Result {
    #[derive(State, Clone)]
    struct Log(Vec<(u64, u64, u64, bool)>);
    let log = |world: &mut World, contact: &Event<ContactBegan>| {
        let tick = world.tick().number();
        let line = (tick, contact.collider.number(), contact.other.number(), contact.is_echo);
        world.resource_mut::<Log>().map(|log| log.0.push(line))
    };
    let mut sim = setup(rules().resource(Log(Vec::new())).on(log)).build("test")?;
    sim.spawn((cube(0.0, 1.5, 0.0), Contacts::default()))?;
    sim.spawn(floor())?;
    sim.spawn((cube(0.0, 0.5, 0.0), Contacts::default()))?;
    sim.run_ticks(1)?;
    let expected = [(0, 0, 2, false), (0, 2, 0, true), (0, 2, 1, false)];
    assert_eq!(sim.world().resource::<Log>()?.0, expected);
    Ok(())
}

#[test]
fn neither_a_changed_collider_nor_a_rebuilt_solver_repeats_a_contact() -> Result {
    let mut sim = floored()?;
    let body = sim.spawn((cube(0.0, 0.5, 0.0), Contacts::default()))?;
    sim.run_ticks(5)?;
    let mut snapshot = sim.snapshot();
    snapshot.set_blobs(Vec::new());
    let mut sim = setup(rules()).restore(&snapshot)?;
    let began = heard::<ContactBegan>(&mut sim);
    let ended = heard::<ContactEnded>(&mut sim);
    sim.run_ticks(5)?;
    edit::<Collider>(&mut sim, body).friction = 1.0;
    sim.run_ticks(5)?;
    edit::<Collider>(&mut sim, FLOOR).friction = 1.0;
    sim.run_ticks(5)?;
    assert!(began.try_recv().is_err() && ended.try_recv().is_err());
    Ok(())
}

#[test]
fn a_sensor_stops_nothing_and_reports_what_comes_and_goes() -> Result {
    let mut sim = floored()?;
    let began = heard::<TriggerBegan>(&mut sim);
    let ended = heard::<TriggerEnded>(&mut sim);
    let gate = sim.spawn((
        at(0.0, 2.0, 0.0),
        Collider::cuboid(Vec3::new(1.0, 5.0, 9.0)),
        Sensor::default(),
    ))?;
    let flying = Body::dynamic().gravity_scale(0.0);
    let ball = sim.spawn((
        at(-3.0, 2.0, 2.0),
        flying,
        Velocity::linear(Vec3::X * 6.0),
        Collider::ball(0.5),
    ))?;
    let mut walker = Character::default();
    walker.wanted = Vec3::X * 4.0;
    let walker = sim.spawn((at(-3.0, 1.0, -2.0), walker, Collider::capsule(0.4, 1.8)))?;

    sim.run_ticks(37)?;
    assert_eq!(get::<Sensor>(&sim, gate).inside(), [ball, walker]);
    sim.run_ticks(53)?;
    assert!(
        began
            .try_iter()
            .map(|event| (event.sensor, event.other))
            .eq([(gate, ball), (gate, walker)])
    );
    assert!(ended.try_iter().map(|event| event.other).eq([ball, walker]));
    assert_near(place(&sim, ball).x, 6.0, 1e-3);
    Ok(())
}

#[test]
fn a_sensor_finds_a_sleeper_and_loses_it_when_either_goes() -> Result {
    let mut sim = floored()?;
    let sleeper = sim.spawn(cube(0.0, 0.5, 0.0))?;
    sim.run_ticks(100)?;
    let sensor = sim.spawn((at(0.0, 1.0, 0.0), Collider::ball(1.0), Sensor::default()))?;
    let inside_after = |sim: &mut Simulation, x| -> Result<usize> {
        edit::<Transform>(sim, sensor).translation.x = x;
        sim.run_ticks(1).map(|_| get::<Sensor>(sim, sensor).inside().len())
    };
    assert_eq!(inside_after(&mut sim, 0.0)?, 1);
    assert_eq!(inside_after(&mut sim, 9.0)?, 0);
    assert_eq!(inside_after(&mut sim, 0.0)?, 1);
    sim.world_mut().despawn(sleeper)?;
    assert_eq!(inside_after(&mut sim, 0.0)?, 0);
    Ok(())
}
