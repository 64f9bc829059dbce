//! Walking any way in the plane.

use crate::*;

fn room() -> Result<Simulation> {
    drawn(&["####.####", "####.####", "#.......#", "#.......#", "#.......#", "#########"])
}

#[test]
fn it_feels_no_gravity_and_diagonals_are_no_faster() -> Result {
    let mut sim = empty()?;
    let walker = sim.spawn((at(0.0, 0.0), TopDown::default(), Collider::circle(0.4)))?;
    settle(&mut sim, walker);
    assert_eq!(place(&sim, walker), DVec2::ZERO);
    edit::<TopDown>(&mut sim, walker).steer(Vec2::ONE);
    sim.run_ticks(10)?;
    assert_near(get::<Velocity>(&sim, walker).linear.length(), 6.0, 1e-3);
    Ok(())
}

#[test]
fn it_slides_into_a_corner_and_stays_there() -> Result {
    for figure in [Collider::circle(0.4), Collider::rectangle(Vec2::splat(0.8))] {
        let mut sim = room()?;
        let walker = sim.spawn((at(3.0, 3.0), TopDown::default(), figure))?;
        edit::<TopDown>(&mut sim, walker).steer(Vec2::new(1.0, -0.7));
        sim.run_ticks(90)?;
        for _ in 0..10 {
            sim.run_ticks(1)?;
            assert!(place(&sim, walker).distance(DVec2::new(7.59, 1.41)) < 0.005);
        }
    }
    Ok(())
}

#[test]
fn it_finds_a_doorway_that_it_only_just_misses() -> Result {
    for figure in [Collider::circle(0.4), Collider::rectangle(Vec2::splat(0.8))] {
        for (x, can) in [(4.15, true), (4.3, true), (4.85, true), (3.5, false)] {
            let mut sim = room()?;
            let walker = sim.spawn((at(x, 2.0), TopDown::default(), figure.clone()))?;
            edit::<TopDown>(&mut sim, walker).steer(Vec2::Y);
            sim.run_ticks(60)?;
            assert_eq!(
                place(&sim, walker).y > 6.0,
                can,
                "{figure:?} from {x}: {}",
                place(&sim, walker)
            );
        }
    }
    Ok(())
}

#[test]
fn a_knock_back_dies_away_and_never_goes_through_a_wall() -> Result {
    for (speed, end) in [(10.0, 3.25), (5000.0, 7.59)] {
        let mut sim = room()?;
        let walker = sim.spawn((at(2.0, 2.0), TopDown::default(), Collider::circle(0.4)))?;
        settle(&mut sim, walker);
        edit::<TopDown>(&mut sim, walker).knock_back(Vec2::X * speed);
        settle(&mut sim, walker);
        assert!(
            place(&sim, walker).distance(DVec2::new(end, 2.0)) < 0.02,
            "{}",
            place(&sim, walker)
        );
    }
    Ok(())
}

#[test]
fn it_reports_what_it_walks_into_and_sets_off_sensors() -> Result {
    let mut sim = room()?;
    let began = heard::<ContactBegan>(&mut sim);
    let entered = heard::<TriggerBegan>(&mut sim);
    let walker =
        sim.spawn((at(2.0, 2.0), TopDown::default(), Collider::circle(0.4), Contacts::default()))?;
    sim.spawn((at(4.0, 2.0), Collider::circle(0.1), Sensor::default()))?;
    let chest = sim.spawn((at(6.0, 2.0), Collider::default()))?;
    edit::<TopDown>(&mut sim, walker).steer(Vec2::X);
    sim.run_ticks(90)?;
    assert!(entered.try_iter().map(|own| own.other).eq([walker]));
    assert!(began.try_iter().map(|own| (own.other, own.speed.round())).eq([(chest, 6.0)]));
    Ok(())
}
