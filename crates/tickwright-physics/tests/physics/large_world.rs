//! Physics in `f64`.

use crate::*;

fn large() -> Physics {
    Physics::new().large_world(true)
}

/// A stack of eight, a pendulum and a walker around a point. Gives the three that are to be watched.
fn settle(sim: &mut Simulation, centre: DVec3) -> Result<[Entity; 3]> {
    let near = |x, y| Transform::at(centre + DVec3::new(x, y, 0.0));
    let mut top = sim.spawn((near(0.0, -0.5), floor().1))?;
    for level in 0..8 {
        top = sim.spawn((
            near(0.0, 0.51 + 1.01 * f64::from(level)),
            Body::dynamic(),
            Collider::default(),
        ))?;
    }
    let hinge = Joint::hinge(Vec3::Z).anchors(Vec3::NEG_X, near(-6.0, 5.0).translation);
    let bob = sim.spawn((near(-5.0, 5.0), Body::dynamic(), Collider::ball(0.2), hinge))?;
    let (_, mut character, collider) = characters::walker(0.0, 0.0);
    character.wanted = Vec3::new(1.0, -1.0, 0.0);
    Ok([top, bob, sim.spawn((near(3.0, 0.02), character, collider))?])
}

#[test]
fn groups_ten_thousand_kilometres_apart_are_as_steady_as_at_the_origin() -> Result {
    let mut sim = setup(Rules::new().plugin(large())).build("test")?;
    let at_origin = settle(&mut sim, DVec3::ZERO)?;
    let mut groups = Vec::new();
    for centre in [DVec3::X * 1e7, DVec3::new(-6e6, 5e6, 7e6)] {
        groups.push((centre, settle(&mut sim, centre)?));
    }
    for _ in 0..240 {
        sim.run_ticks(1)?;
        for (centre, group) in &groups {
            for (far, near) in group.iter().zip(at_origin) {
                assert_near((place(&sim, *far) - centre).distance(place(&sim, near)), 0.0, 1e-3);
            }
        }
    }
    for (centre, [top, ..]) in groups {
        assert!((place(&sim, top) - centre).distance(DVec3::Y * 7.5) < 0.05);
        assert_eq!(*get::<Velocity>(&sim, top), Velocity::ZERO);
    }
    Ok(())
}

#[test]
fn it_rewinds_and_saves_exactly() -> Result {
    (0..3).try_for_each(|seed| rewinding::assert_corrections_give_the_straight_run(large(), seed))
}

#[test]
fn so_it_does_among_what_is_dormant() -> Result {
    dormant::assert_one_hash(large(), 0)
}

#[test]
fn it_is_in_the_fingerprint_and_a_save_opens_under_the_other() -> Result {
    let mut small = yard::start()?;
    small.run_ticks(40)?;
    let mut large = setup(yard::rules_with(large())).restore(&small.snapshot())?;
    assert_ne!(small.fingerprint(), large.fingerprint());

    small.run_ticks(3)?;
    large.run_ticks(3)?;
    let ball = Entity::from_number(21);
    assert!(place(&small, ball).distance(place(&large, ball)) < 0.1);
    Ok(())
}
