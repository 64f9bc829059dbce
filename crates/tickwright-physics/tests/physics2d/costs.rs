//! What is still costs nothing. Work is counted in bytes allocated, as in 3D.

use crate::*;

fn roll(mut balls: Query<&mut Velocity, StaysAwake>, colliders: Derived<Colliders>) {
    balls.each(|_, velocity| velocity.linear.x = 3.0);
    assert!(
        colliders.first(&Cast::ray(DVec2::new(0.5, 3.0), Vec2::NEG_Y, f32::INFINITY)).is_some()
    );
}

fn dig(world: &mut World) -> Result {
    let tick = world.tick().number() as u32;
    set_tile(world, tick % 32, 12, full_if(tick % 64 < 32))
}

/// A ball on the ground floor of a square map of many floors, with sleepers on the upper ones.
fn tower(side: u32) -> Result<Simulation> {
    let mut sim = setup(rules().system(roll).system(dig)).build("tower")?;
    sim.world_mut().reset_grid(UVec2::splat(side), |_, y| full_if(y % 32 == 0))?;
    sim.spawn((ball(2.0, 1.5), Velocity::ZERO, StaysAwake))?;
    // The sleepers are on other pages of the store than the ball.
    for _ in 0..2048 {
        sim.spawn(())?;
    }
    for index in 0..side {
        sim.spawn((
            block(f64::from(index) + 0.5, f64::from(32 * (1 + index % (side / 32 - 1))) + 1.5),
            Asleep,
        ))?;
    }
    sim.run_ticks(64)?;
    Ok(sim)
}

#[test]
fn ticks_edits_casts_and_rollbacks_cost_the_same_on_a_map_256_times_the_size() -> Result {
    let work = |sim: &mut Simulation| -> Result {
        for _ in 0..16 {
            sim.run_ticks(1)?;
            let now = sim.tick();
            sim.rewind_to(now - 7)?;
            sim.rerun_to(now)?;
        }
        Ok(())
    };
    let [small, large] = [64, 1024].map(|side| {
        let mut sim = tower(side).unwrap();
        work(&mut sim).unwrap();
        allocation_counter::measure(|| work(&mut sim).unwrap()).bytes_total
    });
    assert!(large <= small + small / 10, "{large} bytes against {small}");
    Ok(())
}

#[test]
fn moving_hit_boxes_allocate_nothing_for_each() -> Result {
    let drift = |_: Entity, place: &mut Transform| place.translation.x += 0.05;
    let probe =
        |boxes: Derived<HitBoxes>| assert_eq!(boxes.first(&Area::point(DVec2::NEG_Y * 9.0)), None);
    let mut sim = setup(rules().each(drift).system(probe)).build("swarm")?;
    for index in 0..2000 {
        sim.spawn((at(f64::from(index % 50), f64::from(index / 50)), HitBox::circle(0.4)))?;
    }
    sim.run_ticks(20)?;
    let allocations = allocation_counter::measure(|| _ = sim.run_ticks(10).unwrap()).count_total;
    assert!(allocations < 300, "{allocations}");
    Ok(())
}
