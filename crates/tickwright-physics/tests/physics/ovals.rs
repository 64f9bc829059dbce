//! Round colliders under an uneven scale.

use crate::*;

/// Each is two metres across.
fn round_shapes() -> [(Collider, Vec3); 3] {
    [
        (Collider::ball(1.0), Vec3::ONE),
        (Collider::cylinder(1.0, 3.0), Vec3::new(1.0, 1.5, 1.0)),
        (Collider::capsule(1.0, 4.0), Vec3::new(1.0, 2.0, 1.0)),
    ]
}

/// How far the only collider's surface is from the origin, in a direction.
fn reach(sim: &Simulation, direction: Vec3) -> f32 {
    let start = 1000.0;
    let ray = Cast::ray((direction * start).as_dvec3(), -direction, start);
    start - ray.first_in(sim.world()).expect("the ray is aimed at its middle").distance
}

#[test]
fn each_reaches_its_scaled_size_along_every_axis() -> Result {
    let stretches = [-3.0, 0.05, 0.4, 1.0, 20.0];
    for (collider, half_size) in round_shapes() {
        for x in stretches {
            for y in stretches {
                let scale = Vec3::new(x, y, 1.0);
                let mut sim = weightless()?;
                let errors = heard::<PhysicsError>(&mut sim);
                sim.spawn((Transform { scale, ..Transform::IDENTITY }, collider.clone()))?;
                sim.run_ticks(1)?;
                assert_eq!(errors.try_iter().count(), 0, "{collider:?} at {scale}");

                let found = Vec3::from(Vec3::AXES.map(|axis| reach(&sim, axis)));
                let shares = found / (half_size * scale.abs());
                assert!(shares.abs_diff_eq(Vec3::ONE, 0.02), "{collider:?} at {scale}: {found}");
            }
        }
    }
    Ok(())
}

#[test]
fn a_stretched_ball_is_an_ellipsoid_between_its_axes_too() -> Result {
    let scale = Vec3::new(3.0, 0.5, 1.0);
    let mut sim = weightless()?;
    sim.spawn((Transform { scale, ..Transform::IDENTITY }, Collider::ball(1.0)))?;
    for turn in 0..200_u8 {
        let turn = f32::from(turn);
        let direction = Quat::from_rotation_y(turn) * Quat::from_rotation_z(turn / 7.0) * Vec3::X;
        let on_the_ball = direction * reach(&sim, direction) / scale;
        assert_near(on_the_ball.length(), 0.99, 0.011);
    }
    Ok(())
}

#[test]
fn a_flattened_one_rests_on_its_flat_side() -> Result {
    for (collider, half_size) in round_shapes() {
        for thickness in [0.3, 0.1, 0.02] {
            let flattened =
                Transform { scale: Vec3::new(2.0, thickness, 1.0), ..at(0.0, 1.0, 0.0) };
            let mut sim = floored()?;
            let stone = sim.spawn((flattened, Body::dynamic(), collider.clone()))?;
            sim.run_ticks(180)?;
            // Rapier takes the gentlest curves for flat, so the thinnest lens, 4 m wide, lies 11 mm deep.
            assert_near(place(&sim, stone).y, f64::from(half_size.y * thickness), 0.015);
        }
    }
    Ok(())
}

#[test]
fn an_oval_and_a_gently_curved_hull_weigh_what_they_hold() -> Result {
    let turned = |turn: u16| {
        let height = (f32::from(turn) - 499.5) / 500.0;
        let around = Quat::from_rotation_y(f32::from(turn) * 2.4) * Vec3::X;
        around * (1.0 - height * height).sqrt() + Vec3::Y * height
    };
    for collider in [Collider::ball(1.0), Collider::hull((0..1000).map(turned).collect())] {
        for thickness in [0.5, 0.1, 0.02] {
            let scale = Vec3::new(2.0, thickness, 1.0);
            let kilograms = 1000.0 * 4.0 / 3.0 * std::f32::consts::PI * scale.element_product();
            let mut forces = Forces::default();
            forces.impulse = Vec3::X * kilograms;

            let mut sim = weightless()?;
            let flattened = Transform { scale, ..Transform::IDENTITY };
            let stone = sim.spawn((flattened, Body::dynamic(), collider.clone(), forces))?;
            sim.run_ticks(1)?;
            assert_near(get::<Velocity>(&sim, stone).linear.x, 1.0, 0.04);
        }
    }
    Ok(())
}

#[test]
fn one_that_is_scaled_flat_is_an_error() -> Result {
    for (collider, _) in round_shapes() {
        let mut sim = weightless()?;
        let errors = heard::<PhysicsError>(&mut sim);
        let flat = Transform { scale: Vec3::new(1.0, 1.0, 0.0), ..Transform::IDENTITY };
        sim.spawn((flat, collider))?;
        sim.run_ticks(2)?;
        assert_eq!(errors.try_iter().count(), 1);
    }
    Ok(())
}
