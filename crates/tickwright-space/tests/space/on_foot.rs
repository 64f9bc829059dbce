use crate::rig::*;

fn deck() -> Site {
    site(MOON, 10.0, 20.0)
}

/// On a level deck that is clear of the terrain.
fn out_for_a_walk() -> Result<(Simulation, Entity)> {
    let mut sim = sim();
    sim.verbs().place(Structure::new("deck", "deck", deck()).height(200.0).radius(100.0))?;
    let ship = sim.ship(low_orbit());
    let walker = sim.verbs().spawn_character(ship, deck())?;
    sim.verbs().reframe(walker, deck())?;
    Ok((sim, walker))
}

fn travel(sim: &mut Simulation, walker: Entity, ticks: u64) -> Result<DVec3> {
    let before = sim.chart().motion(walker)?.position;
    sim.run_ticks(ticks)?;
    Ok(sim.chart().motion(walker)?.position - before)
}

#[test]
fn a_character_stands_on_the_support_belongs_to_a_vessel_and_costs_nothing_at_rest() -> Result {
    let (mut sim, walker) = out_for_a_walk()?;
    assert_near(sim.chart().motion(walker)?.position.y, 200.0, 1e-6);
    assert!(!sim.chart().character(walker)?.is_grounded);
    assert_eq!(travel(&mut sim, walker, DAY)?, DVec3::ZERO);
    assert!(sim.chart().character(walker)?.is_grounded && sim.metrics().ticks_run == 1);

    assert_refused(&mut sim, "not a vessel", |verbs| verbs.spawn_character(walker, deck()));
    assert_refused(&mut sim, "heading", |verbs| {
        verbs.set_gait(walker, |gait| (gait.sprint, gait.heading) = (true, f64::NAN))
    });
    let vessel = sim.verbs().remove_character(walker)?;
    assert!(!sim.world().contains(walker));
    assert_refused(&mut sim, "not a character", |verbs| verbs.remove_character(vessel));
    sim.world_mut().despawn(vessel)?;
    assert_refused(&mut sim, "would have to be a vessel", |verbs| {
        verbs.spawn_character(vessel, deck())
    });
    Ok(())
}

#[test]
fn it_goes_at_its_speeds_with_its_input_set_in_parts() -> Result {
    let (mut sim, walker) = out_for_a_walk()?;
    sim.verbs().permit_flight(walker, true)?;
    let steps: [(fn(&mut Gait), DVec3); 7] = [
        (|gait| gait.forward = 3.0, DVec3::Z * -2.8),
        (|gait| gait.heading = 90.0, DVec3::X * 2.8),
        (|gait| gait.sprint = true, DVec3::X * 5.6),
        (|gait| gait.right = 1.0, DVec3::new(1.0, 0.0, 1.0).normalize() * 5.6),
        (|gait| (gait.forward, gait.crouch) = (0.0, true), DVec3::Z * 1.5),
        (|gait| (gait.right, gait.up, gait.fly) = (0.0, 1.0, true), DVec3::Y * 18.0),
        (|gait| gait.sprint = false, DVec3::Y * 9.0),
    ];
    for (change, velocity) in steps {
        sim.verbs().set_gait(walker, change)?;
        assert!(travel(&mut sim, walker, SECOND)?.distance(velocity) < 1e-3, "{velocity}");
        assert!(sim.chart().motion(walker)?.velocity.distance(velocity) < 1e-3);
    }
    Ok(())
}

#[test]
fn it_jumps_at_5_metres_a_second() -> Result {
    let (mut sim, walker) = out_for_a_walk()?;
    sim.run_ticks(1)?;
    sim.verbs().set_gait(walker, |gait| gait.jump = true)?;
    assert_near(travel(&mut sim, walker, SECOND)?.y, 5.0 - 1.62 / 2.0, 0.02);
    sim.verbs().set_gait(walker, |gait| gait.jump = false)?;
    assert!(!sim.chart().character(walker)?.is_grounded);
    sim.run_ticks(6 * SECOND)?;
    assert!(
        sim.chart().character(walker)?.is_grounded
            && sim.chart().altitude(walker)?.unwrap().abs() < 1e-6
    );
    Ok(())
}

#[test]
fn it_steps_up_35_centimetres_and_no_more() -> Result {
    for (step, is_taken) in [(0.34, true), (0.36, false)] {
        let (mut sim, walker) = out_for_a_walk()?;
        let (moon, north) = (sim.chart().galaxy().body(MOON)?, site(MOON, 10.001, 20.0));
        let height =
            200.0 + step + moon.terrain_height(deck().up()) - moon.terrain_height(north.up());
        sim.verbs().place(Structure::new("step", "step", north).height(height))?;
        sim.verbs().set_gait(walker, |gait| gait.forward = 1.0)?;
        let moved = travel(&mut sim, walker, 5 * SECOND)?;
        assert_near(moved.y, if is_taken { step } else { 0.0 }, 1e-3);
        assert_near(-moved.z, if is_taken { 14.0 } else { 5.3 }, 0.15);
    }
    Ok(())
}

#[test]
fn it_climbs_50_degrees_and_no_more() -> Result {
    let (mut sim, random, mut counts) = (toy(), &mut Random::new("slopes"), [0; 2]);
    let (rough, ship) = (sim.chart().galaxy().body(in_toy("/b:0.0"))?, sim.ship(low_orbit()));
    for _ in 0..400 {
        let walker =
            sim.verbs().spawn_character(ship, Site::under(rough.address(), direction(random)))?;
        sim.run_ticks(1)?;
        let Motion { position, rotation, .. } = sim.chart().motion(walker)?;
        let ahead = (position + rotation * DVec3::NEG_Z * (2.8 / 64.0)).normalize();
        let rise = rough.terrain_height(ahead) - rough.terrain_height(position.normalize());
        let is_gentle = math::atan(rise / (2.8 / 64.0)).to_degrees() < 50.0;
        sim.verbs().set_gait(walker, |gait| gait.forward = 1.0)?;
        assert_eq!(travel(&mut sim, walker, 1)?.length() > 0.01, is_gentle);
        counts[usize::from(is_gentle)] += usize::from(rise > 0.03);
        sim.verbs().remove_character(walker)?;
    }
    assert!(counts.iter().all(|count| *count > 5), "{counts:?}");
    Ok(())
}

#[test]
fn flying_needs_permission_and_ends_with_it() -> Result {
    for revoke in [
        |verbs: &mut Verbs<'_>, walker| verbs.permit_flight(walker, false),
        |verbs: &mut Verbs<'_>, _| verbs.reconcile_permissions(|_, _| false),
    ] {
        let (mut sim, walker) = out_for_a_walk()?;
        let take_off = |verbs: &mut Verbs<'_>| {
            verbs.set_gait(walker, |gait| (gait.fly, gait.up) = (true, 1.0))
        };
        assert_refused(&mut sim, "no permission to fly", take_off);
        sim.verbs().permit_flight(walker, true)?;
        take_off(&mut sim.verbs())?;
        sim.run_ticks(SECOND)?;
        let mut sim = Setup::new(Space::TICK_RATE, rules()).restore(&sim.snapshot())?;
        revoke(&mut sim.verbs(), walker)?;
        assert!(!sim.chart().character(walker)?.gait.fly);
        assert_near(travel(&mut sim, walker, 10 * SECOND)?.y, -9.0, 1e-6);
        assert_refused(&mut sim, "no permission to fly", take_off);
    }
    Ok(())
}
