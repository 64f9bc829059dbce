//! Standing on a hull's face that has more than four corners.

use std::f32::consts::TAU;

use tickwright_files::{Compression, Save};

use crate::*;

/// Upright, and a metre high.
fn prism(sides: u8, radius: f32) -> Collider {
    let corner =
        |side| Quat::from_rotation_y(TAU * f32::from(side) / f32::from(sides)) * Vec3::X * radius;
    let ends =
        (0..sides).map(corner).flat_map(|corner| [corner + Vec3::Y / 2.0, corner - Vec3::Y / 2.0]);
    Collider::hull(ends.collect())
}

/// Drops it a little, and sees that it ends upright, where it fell, and asleep.
#[track_caller]
fn assert_settles(mut sim: Simulation, start: Transform, collider: Collider) -> Result {
    let what = format!("{collider:?} at {}", start.translation);
    let body = sim.spawn((start, Body::dynamic(), collider))?;
    sim.run_ticks(120)?;
    let rest = *get::<Transform>(&sim, body);
    let drift = rest.translation - start.translation.with_y(0.5);
    assert!(drift.length() < 0.01, "{what} is off by {drift}");
    assert!((rest.rotation * Vec3::Y).distance(Vec3::Y) < 0.002, "{what} leans");
    sim.run_ticks(10)?;
    assert_eq!(*get::<Transform>(&sim, body), rest, "{what} is awake");
    Ok(())
}

#[test]
fn a_prism_or_an_oval_drum_stands_on_a_box_or_a_mesh() -> Result {
    let upright = at(0.3, 0.55, 0.1);
    let oval = Transform { scale: Vec3::new(2.0, 1.0, 0.7), ..upright };
    let prisms = [5, 6, 8, 32].map(|sides| (upright, prism(sides, 0.4)));
    for (start, collider) in prisms.into_iter().chain([(oval, Collider::cylinder(0.5, 1.0))]) {
        assert_settles(floored()?, start, collider.clone())?;
        let mut on_mesh = setup(rules()).build("test")?;
        on_mesh.spawn((Transform::IDENTITY, square(20.0)))?;
        assert_settles(on_mesh, start, collider)?;
    }
    Ok(())
}

#[test]
fn a_crate_or_a_drum_stands_anywhere_on_a_platform_of_many_sides() -> Result {
    for sides in [5, 6, 24] {
        for turn in 0..8_u8 {
            let out = Quat::from_rotation_y(f32::from(turn)) * Vec3::X * 0.55 * f32::from(turn);
            let start = Transform::at(out.with_y(0.55).as_dvec3());
            for collider in [Collider::default(), prism(12, 0.4)] {
                let mut sim = setup(rules()).build("test")?;
                sim.spawn((at(0.0, -0.5, 0.0), prism(sides, 5.0)))?;
                assert_settles(sim, start, collider)?;
            }
        }
    }
    Ok(())
}

#[test]
fn a_loaded_game_goes_on_with_the_same_contacts() -> Result {
    let mut sim = floored()?;
    let tilted = Transform { rotation: Quat::from_rotation_z(0.2), ..at(0.0, 0.7, 0.0) };
    sim.spawn((tilted, Body::dynamic(), prism(12, 0.6)))?;
    sim.run_ticks(10)?;
    let bytes = Save::new(&mut sim).to_bytes(Compression::default())?;
    let mut loaded = Save::from_bytes(&bytes)?.restore(rules())?;
    yard::assert_stay_equal(&mut sim, &mut loaded, 60);
    Ok(())
}

#[test]
fn nothing_that_is_set_down_or_tumbled_on_a_mesh_sinks_into_it() -> Result {
    let tile = |index: u32| {
        let corner = index / 8 * 9 + index % 8;
        [[corner, corner + 1, corner + 10], [corner, corner + 10, corner + 9]]
    };
    let corner = |index: u8| Vec3::new(f32::from(index / 9) - 4.0, 0.0, f32::from(index % 9) - 4.0);
    let tiles = Collider::mesh((0..81).map(corner).collect(), (0..64).flat_map(tile).collect());
    let floors = [square(20.0), square(2000.0), tiles];
    // Each with the least height that its middle can have.
    let shapes = [
        (prism(3, 0.4), 0.2),
        (prism(5, 0.4), 0.32),
        (prism(32, 0.4), 0.4),
        (Collider::cylinder(0.4, 1.0), 0.4),
        (Collider::default(), 0.5),
    ];
    let mut random = Random::new("on a mesh");
    for drop in 0..300 {
        let (collider, least_height) = random.pick(&shapes)?.clone();
        let is_tumbled = drop % 2 == 1;
        let height = random.range(0.5..0.6)? + if is_tumbled { 0.5 } else { 0.0 };
        let tilt = if is_tumbled { random.range(0.0..3.0)? } else { 0.0 };
        let rotation = Quat::from_rotation_y(random.range(0.0..6.0)?) * Quat::from_rotation_x(tilt);
        let start = at(random.range(-1.0..1.0)?, height, random.range(-1.0..1.0)?);

        let mut sim = setup(rules()).history(0).build("test")?;
        sim.spawn((Transform::IDENTITY, random.pick(&floors)?.clone()))?;
        let body = sim.spawn((Transform { rotation, ..start }, Body::dynamic(), collider))?;
        let lowest = if is_tumbled { least_height - 0.06 } else { 0.495 };
        sim.run_ticks(25)?;
        for _ in 0..50 {
            sim.run_ticks(1)?;
            assert!(place(&sim, body).y > lowest, "drop {drop} is at {}", place(&sim, body));
        }
        assert!(is_tumbled || is_asleep(&sim, body), "drop {drop} is restless");
    }
    Ok(())
}
