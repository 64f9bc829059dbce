//! A bounce keeps as much speed as its restitution says.

use crate::*;

/// Drops a shape, whose origin is this far above its base, by 2 m. Gives the height of each bounce.
fn bounces(sim: &mut Simulation, shape: Collider, base: f64, count: usize) -> Result<Vec<f64>> {
    let body = sim.spawn((at(0.0, 2.0 + base, 0.0), Body::dynamic(), shape.friction(0.0)))?;
    let mut peaks = Vec::new();
    let mut was_rising = false;
    for _ in 0..ticks_in(sim, 2.0 * count as f64) {
        let before = place(sim, body).y;
        sim.run_ticks(1)?;
        let is_rising = get::<Velocity>(sim, body).linear.y > 0.0;
        if was_rising && !is_rising {
            peaks.push(math::max(before, place(sim, body).y) - base);
        }
        if peaks.len() == count {
            return Ok(peaks);
        }
        was_rising = is_rising;
    }
    Err(format!("it stopped after {peaks:?}").into())
}

#[test]
fn a_restitution_of_one_neither_loses_nor_gains_height() {
    let shapes =
        [(Collider::ball(0.5), 0.5), (Collider::ball(0.05), 0.05), (Collider::default(), 0.5)];
    for (shape, base) in shapes {
        at_every_rate(|mut sim| {
            sim.spawn((floor().0, floor().1.friction(0.0)))?;
            for peak in bounces(&mut sim, shape.clone().restitution(1.0), base, 50)? {
                assert_near(peak, 2.0, 0.05);
            }
            Ok(())
        });
    }
}

#[test]
fn a_bouncy_mesh_floor_gives_back_as_much() {
    at_every_rate(|mut sim| {
        sim.spawn((Transform::IDENTITY, square(50.0).restitution(1.0).friction(0.0)))?;
        assert_near(bounces(&mut sim, Collider::ball(0.3), 0.3, 20)?[19], 2.0, 0.05);
        Ok(())
    });
}

#[test]
fn a_lesser_restitution_keeps_its_square_of_the_height_and_comes_to_rest() {
    for restitution in [0.5, 0.9] {
        at_every_rate(|mut sim| {
            sim.spawn(floor())?;
            let peaks = bounces(&mut sim, Collider::ball(0.5).restitution(restitution), 0.5, 2)?;
            let kept = f64::from(restitution * restitution);
            assert_near(peaks[0], 2.0 * kept, 0.03);
            assert_near(peaks[1], 2.0 * kept * kept, 0.03);
            run_for(&mut sim, 15.0)?;
            assert_eq!(*get::<Velocity>(&sim, Entity::from_number(1)), Velocity::ZERO);
            Ok(())
        });
    }
}
