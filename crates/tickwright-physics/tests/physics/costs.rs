//! What is fixed or asleep costs nothing. Work is counted in bytes allocated: reading an entity's collider
//! allocates, and so do adding it to the solver and cloning that.

use crate::*;

const BALL: Entity = Entity::from_number(1);
/// In entities. All that stands still is at least this far in spawn order from all that moves, so that how
/// the store keeps its history does not come into the count.
const GAP: u32 = 2048;

fn roll(mut balls: Query<&mut Velocity, StaysAwake>) {
    balls.each(|_, velocity| velocity.linear.x = 3.0);
}

fn look_ahead(balls: Query<&Transform, StaysAwake>, colliders: Derived<Colliders>) {
    for (ball, place) in &balls {
        let down = Cast::ray(place.translation, Vec3::NEG_Y, 9.0).ignoring(ball);
        assert!(colliders.first(&down).is_some());
    }
}

/// A ball that rolls along a street of boxes and crates, in a town of so many streets.
fn town(streets: u32, crate_state: impl Bundle + Clone) -> Result<Simulation> {
    let mut sim = setup(rules().system(roll).system(look_ahead)).build("town")?;
    sim.spawn((at(0.0, -0.5, 0.0), Collider::cuboid(Vec3::new(900.0, 1.0, 900.0))))?;
    sim.spawn((
        at(0.0, 0.5, 0.0),
        Body::dynamic(),
        Velocity::ZERO,
        Collider::ball(0.5),
        StaysAwake,
    ))?;
    for _ in 0..GAP {
        sim.spawn(())?;
    }
    for street in 0..streets {
        for house in 0..30 {
            let (x, z) = (2.0 * f64::from(house), 5.0 * f64::from(street));
            sim.spawn((at(x, 0.5, z - 1.1), Collider::default()))?;
            sim.spawn((cube(x, 0.5, z + 1.1), Forces::default(), crate_state.clone()))?;
        }
    }
    sim.run_ticks(128)?;
    Ok(sim)
}

/// Checks that some work takes about as much in a town as in one that is ten times the size.
#[track_caller]
fn assert_no_dearer(crate_state: impl Bundle + Clone, work: fn(&mut Simulation) -> Result) {
    let [small, large] = [3, 30].map(|streets| {
        let mut sim = town(streets, crate_state.clone()).unwrap();
        let mut repeat = || (0..16).try_for_each(|_| work(&mut sim)).unwrap();
        repeat();
        allocation_counter::measure(repeat).bytes_total
    });
    assert!(large <= small + small / 10, "{large} bytes against {small}");
}

#[test]
fn a_tick_and_its_casts() {
    assert_no_dearer((), |sim| sim.run_ticks(1).map(drop));
}

#[test]
fn a_rollback() {
    assert_no_dearer((), |sim| {
        sim.run_ticks(1)?;
        let now = sim.tick();
        sim.rewind_to(now - 7)?;
        sim.rerun_to(now)
    });
}

#[test]
fn a_prediction() {
    assert_no_dearer(Asleep, predict_ball);
}

#[test]
fn a_prediction_among_bodies_that_are_awake() {
    let among_awake = |sim: &mut Simulation| {
        let sleepers = Vec::from_iter(sim.world().query::<(), Asleep>()?.iter().map(|own| own.0));
        for sleeper in &sleepers {
            sim.world_mut().remove::<Asleep>(*sleeper)?;
        }
        sim.run_ticks(u64::from(!sleepers.is_empty()))?;
        predict_ball(sim)
    };
    assert_no_dearer((), among_awake);
}

fn predict_ball(sim: &mut Simulation) -> Result {
    sim.begin_prediction([BALL])?;
    sim.run_ticks(8)?;
    sim.end_prediction()
}

#[test]
fn a_cast_from_code_that_can_only_read() {
    assert_no_dearer((), |sim| {
        let down = Cast::ray(DVec3::Y * 9.0, Vec3::NEG_Y, 20.0);
        down.first_in(sim.world()).map(drop).ok_or_else(|| "it missed the floor".into())
    });
}

#[test]
fn a_client_that_has_stopped_predicting_keeps_nothing_of_what_comes_and_goes() {
    let come_and_go = |sim: &mut Simulation| -> Result {
        for _ in 0..40 {
            let bodies = (0..50).map(|_| sim.spawn((Transform::IDENTITY, Body::kinematic())));
            let bodies = bodies.collect::<Result<Vec<_>>>()?;
            sim.run_ticks(1)?;
            for body in bodies {
                sim.world_mut().despawn(body)?;
            }
        }
        Ok(())
    };
    let [never, once] = [false, true].map(|has_predicted| {
        let mut sim = town(0, ()).unwrap();
        if has_predicted {
            predict_ball(&mut sim).unwrap();
        }
        allocation_counter::measure(|| come_and_go(&mut sim).unwrap()).bytes_current
    });
    assert!(once <= never + 8000, "{once} bytes are kept against {never}");
}
