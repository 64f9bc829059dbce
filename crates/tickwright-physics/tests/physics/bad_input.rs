//! What cannot be simulated is reported once, by name, and the game runs on.

use crate::*;

/// Spoils a resting cube, and checks what is said and that its neighbour is unharmed.
#[track_caller]
fn spoil(words: &str, change: impl FnOnce(&mut World, Entity) -> Result) -> (Simulation, Entity) {
    let mut sim = floored().unwrap();
    let errors = heard::<PhysicsError>(&mut sim);
    let victim = sim.spawn((cube(0.0, 0.5, 0.0), Id::new("victim"))).unwrap();
    let neighbour = sim.spawn(cube(1.0, 0.5, 0.0)).unwrap();
    sim.run_ticks(3).unwrap();
    change(sim.world_mut(), victim).unwrap();
    sim.run_ticks(20).unwrap();

    let errors: Vec<_> = errors.try_iter().collect();
    let [error] = &errors[..] else { panic!("not one error for {words:?}: {errors:?}") };
    assert_eq!(error.entity, Some(victim));
    assert!(error.message.starts_with("victim: ") && error.message.contains(words), "{}", **error);
    assert!(place(&sim, neighbour).distance(DVec3::new(1.0, 0.5, 0.0)) < 0.02);
    (sim, victim)
}

#[test]
fn a_bad_collider_is_left_out_until_it_is_put_right() -> Result {
    let flat = vec![Vec3::ZERO, Vec3::X, Vec3::Z, Vec3::X + Vec3::Z];
    let line = vec![Vec3::ZERO, Vec3::X, Vec3::X * 2.0];
    for (words, collider) in [
        ("radius must be from", Collider::ball(0.0)),
        ("not NaN", Collider::ball(f32::NAN)),
        ("not -1.0", Collider::capsule(0.5, -1.0)),
        ("not inf", Collider::cylinder(f32::INFINITY, 1.0)),
        ("size must be from", Collider::cuboid(Vec3::new(1.0, 0.0, 1.0))),
        ("extent", Collider::hull(Vec::new())),
        ("extent", Collider::hull(vec![Vec3::ONE; 5])),
        ("one plane", Collider::hull(flat.clone())),
        ("one plane", Collider::hull(line.clone())),
        ("geometry must be finite", Collider::hull(vec![Vec3::X, Vec3::Y, Vec3::Z, Vec3::NAN])),
        ("index 4, but only 4 points", Collider::mesh(flat.clone(), vec![[0, 1, 2], [1, 2, 4]])),
        ("has an area", Collider::mesh(flat, Vec::new())),
        ("has an area", Collider::mesh(line, vec![[0, 1, 2], [1, 1, 2]])),
        ("density", Collider::default().density(-1.0)),
        ("friction", Collider::default().friction(f32::NAN)),
        ("translation", Collider::default().offset(Vec3::NAN)),
    ] {
        let (mut sim, victim) = spoil(words, |world, victim| world.insert(victim, collider));
        sim.world_mut().insert(victim, cube(0.0, 2.0, 0.0))?;
        sim.run_ticks(90)?;
        assert_near(place(&sim, victim).y, 0.5, 0.02);
    }
    let squashed = Transform { scale: Vec3::ZERO, ..at(0.0, 0.5, 0.0) };
    spoil("size must be from", |world, victim| world.insert(victim, squashed));
    Ok(())
}

#[test]
fn a_colliders_size_is_from_a_tenth_of_a_millimetre_to_ten_thousand_kilometres() -> Result {
    for (within, outside) in [(1e-4, 1e-4f32.next_down()), (1e7, 1e7f32.next_up())] {
        let mut sim = weightless()?;
        let errors = heard::<PhysicsError>(&mut sim);
        sim.spawn((Transform::IDENTITY, Collider::cuboid(Vec3::splat(within))))?;
        sim.run_ticks(3)?;
        assert_eq!(errors.try_iter().count(), 0);
        let collider = Collider::cuboid(Vec3::splat(outside));
        spoil("from 0.1 mm to 10,000 km", |world, victim| world.insert(victim, collider));
    }
    Ok(())
}

#[test]
fn bad_motion_is_undone() {
    let mut forces = Forces::default();
    forces.force.y = f32::NAN;
    let mut blow = Forces::default();
    blow.strike(Vec3::INFINITY, DVec3::ZERO);
    let unturned = Transform { rotation: Quat::from_array([0.0; 4]), ..at(0.0, 9.0, 0.0) };
    for (sim, victim) in [
        spoil("force must be finite", |world, victim| world.insert(victim, forces)),
        spoil("impulse must be finite", |world, victim| world.insert(victim, blow)),
        spoil("velocity", |world, victim| world.insert(victim, Velocity::linear(Vec3::NAN))),
        spoil("translation", |world, victim| world.insert(victim, at(f64::NAN, 0.0, 0.0))),
        spoil("translation", |world, victim| world.insert(victim, at(1e300, 0.0, 0.0))),
        spoil("rotation", |world, victim| world.insert(victim, unturned)),
    ] {
        assert!(place(&sim, victim).distance(DVec3::Y * 0.5) < 0.02);
        assert!(get::<Velocity>(&sim, victim).linear.length() < 0.1);
    }
}

#[test]
fn bad_settings_and_joints_are_left_out() {
    let mut lost = Character::default();
    lost.wanted = Vec3::NAN;
    spoil("damping", |world, victim| world.insert(victim, Body::dynamic().damping(f32::NAN, 0.0)));
    spoil("wanted movement", |world, victim| world.insert(victim, lost));
    spoil("mass", |world, victim| world.insert(victim, Character::default().mass(-1.0)));
    spoil("axis", |world, victim| world.insert(victim, Joint::hinge(Vec3::ZERO)));
    spoil("limits", |world, victim| world.insert(victim, Joint::slider(Vec3::X).limits(1.0, 0.0)));
    spoil("to itself", |world, victim| world.insert(victim, Joint::ball().to(victim)));
    let floor = Entity::from_number(0);
    spoil("needs a `Body`", |world, victim| world.insert(victim, Joint::ball().to(floor)));
}

#[test]
fn a_body_that_is_spawned_nowhere_joins_in_with_its_parts_once_it_is_somewhere() -> Result {
    let mut sim = floored()?;
    let errors = heard::<PhysicsError>(&mut sim);
    let body = sim.spawn((at(f64::NAN, 0.0, 0.0), Body::dynamic()))?;
    sim.spawn((Transform::IDENTITY, Collider::default(), Pair::new(ChildOf, body)))?;
    sim.run_ticks(10)?;
    assert!(errors.try_iter().map(|error| error.entity).eq([Some(body)]));

    sim.world_mut().insert(body, at(0.0, 2.0, 0.0))?;
    sim.run_ticks(90)?;
    assert_near(place(&sim, body).y, 0.5, 0.02);
    Ok(())
}

#[test]
fn gravity_that_is_not_a_number_is_left_out() -> Result {
    let mut sim = setup(Rules::new().plugin(Physics::new().gravity(Vec3::NAN))).build("test")?;
    let errors = heard::<PhysicsError>(&mut sim);
    let body = sim.spawn(cube(0.0, 2.0, 0.0))?;
    sim.run_ticks(10)?;
    assert!(errors.try_iter().map(|error| error.entity).eq([None]));
    assert_eq!(place(&sim, body).y, 2.0);
    Ok(())
}

#[test]
fn extremes_within_the_limits_neither_halt_the_game_nor_reach_its_state() -> Result {
    for seed in 0..40 {
        let mut random = Random::new(seed);
        let mut sim = floored()?;
        for _ in 0..8 {
            let mut pick = |values: &[f32]| *random.pick(values).unwrap();
            let size = Vec3::from_array([(); 3].map(|()| pick(&[1e-4, 1.0, 1.0, 1e7])));
            let collider = Collider::cuboid(size).density(pick(&[0.0, 1e-20, 1.0, 1e12]));
            let mut forces = Forces::default();
            forces.impulse.x = pick(&[0.0, 1e12]);
            forces.torque.z = pick(&[0.0, 1e12]);
            let place = at(pick(&[0.0, 0.5, 1e12]).into(), 1.0, 0.0);
            sim.spawn((place, Body::dynamic(), collider.restitution(pick(&[0.0, 1e12])), forces))?;
        }
        sim.run_ticks(20)?;
        for (_, (place, velocity)) in &sim.world().query::<(&Transform, &Velocity), ()>()? {
            assert!(place.translation.is_finite() && place.rotation.is_finite(), "seed {seed}");
            assert!(velocity.linear.is_finite() && velocity.angular.is_finite(), "seed {seed}");
        }
    }
    Ok(())
}
