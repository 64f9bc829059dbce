//! Nonsense is reported once, and fails no tick.

use crate::*;

fn errors(sim: &mut Simulation) -> Result<Vec<String>> {
    let errors = heard::<PhysicsError>(sim);
    sim.run_ticks(5)?;
    Ok(errors.try_iter().map(|error| error.message.clone()).collect())
}

#[track_caller]
fn assert_one_error(sim: &mut Simulation, words: &str) {
    let errors = errors(sim).unwrap();
    assert!(matches!(&errors[..], [only] if only.contains(words)), "{errors:?} for {words}");
}

#[test]
fn a_bad_shape_is_left_out() -> Result {
    let bow_tie = vec![Vec2::ZERO, Vec2::ONE, Vec2::X, Vec2::Y];
    for (shape, words) in [
        (Collider::circle(-1.0), "radius"),
        (Collider::rectangle(Vec2::new(1.0, f32::NAN)), "height"),
        (Collider::capsule(0.0, 1.0), "radius"),
        (Collider::polygon(Vec::new()), "extent"),
        (Collider::polygon(vec![Vec2::ZERO, Vec2::X, Vec2::X * 2.0]), "three corners"),
        (Collider::polygon(bow_tie), "cross"),
        (
            Collider::polygon((0..2000).map(|at| Vec2::from_angle(at as f32 / 400.0)).collect()),
            "1024",
        ),
        (Collider::polyline(vec![Vec2::ZERO, Vec2::INFINITY]), "points"),
    ] {
        let mut sim = floored()?;
        sim.spawn((at(3.0, 3.0), Body::dynamic(), shape))?;
        assert_one_error(&mut sim, words);
    }
    Ok(())
}

#[test]
fn bad_motion_is_stopped_and_bad_settings_are_left_out() -> Result {
    let mut sim = floored()?;
    let hero = sim.spawn(hero(3.0, 1.0))?;
    let walker = sim.spawn((at(6.0, 3.0), TopDown::default(), Collider::default()))?;
    let body = sim.spawn(block(9.0, 3.0))?;
    sim.run_ticks(2)?;
    edit::<Platformer>(&mut sim, hero).run = f32::NAN;
    assert_one_error(&mut sim, "its run must be finite");
    edit::<TopDown>(&mut sim, walker).knock_back(Vec2::INFINITY);
    assert_one_error(&mut sim, "knock-back");
    edit::<Velocity>(&mut sim, body).angular = f32::NAN;
    assert_one_error(&mut sim, "angular velocity");
    edit::<Platformer>(&mut sim, hero).jump_height = -1.0;
    assert_one_error(&mut sim, "jump height");
    sim.world_mut().insert(body, Joint::weld().motor(1.0, 1.0))?;
    assert_one_error(&mut sim, "only a hinge or a slider");
    assert!([hero, walker, body].into_iter().all(|own| place(&sim, own).is_finite()));
    Ok(())
}

#[test]
fn bad_tiles_are_left_out() -> Result {
    let cases: [(fn(&mut World) -> Result, &str); 4] = [
        (
            |world| set_tile(world, 9, 9, TileShape::Outline(7)),
            "outline 7, but `TileOutlines` has only 2",
        ),
        (
            |world| {
                world.resource_mut::<TileOutlines>().map(|all| all.0[0].polygons[0][1].x = 16.0)
            },
            "outline 0",
        ),
        (
            |world| world.resource_mut::<GridLayout>().map(|own| own.tile_size = f64::NAN),
            "`GridLayout`",
        ),
        (
            |world| world.resource_mut::<TileMaterial>().map(|own| own.friction = -1.0),
            "`TileMaterial`",
        ),
    ];
    for (spoil, words) in cases {
        let mut sim = floored()?;
        set_tile(sim.world_mut(), 5, 1, UP_SLOPE)?;
        sim.spawn(block(3.0, 1.5))?;
        sim.run_ticks(2)?;
        spoil(sim.world_mut())?;
        assert_one_error(&mut sim, words);
        Cast::ray(DVec2::Y * 5.0, Vec2::new(1.0, -1.0), 99.0).first_in(sim.world());

        let mut loaded =
            setup(rules()).restore(&Snapshot::from_bytes(&sim.snapshot().to_bytes()?)?)?;
        assert_eq!(errors(&mut loaded)?, [""; 0]);
    }
    Ok(())
}
