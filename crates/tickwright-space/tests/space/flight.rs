use crate::rig::*;

#[test]
fn a_ship_has_its_defaults_and_its_previous_state_shows_its_motion() -> Result {
    let mut sim = sim();
    let [ship, burning] = [(); 2].map(|()| sim.ship(low_orbit()));
    sim.verbs().set_throttle(burning, 1.0)?;
    let usual = Ship::default()
        .mass(40e3)
        .main_drive(30.0)
        .thrusters(8.0)
        .turning(1.2)
        .ballistic_coefficient(320.0);
    assert_eq!((sim.chart().drive(ship)?.ship, sim.chart().motion(ship)?), (usual, low_orbit()));
    let is_fresh = |sim: &Simulation, entity| {
        let (now, before) =
            (sim.chart().motion(entity).unwrap(), sim.chart().previous(entity).unwrap());
        (now.position - before.position).distance(now.velocity / 64.0) < 0.01
    };
    assert!(is_fresh(&sim, ship) && is_fresh(&sim, burning));

    sim.run_ticks(10)?;
    let before = sim.chart().motion(burning)?;
    sim.run_ticks(1)?;
    let previous = sim.chart().previous(burning)?;
    assert!(
        previous.position.distance(before.position) + previous.velocity.distance(before.velocity)
            < 1e-8
    );
    let located = sim.locate(burning, 1.0).unwrap();
    assert!(located.distance(sim.chart().position(burning)? - Position::SUN) < 1e-3);

    sim.verbs().teleport(burning, Motion::at(MOON, DVec3::Y * 3e6).moving(DVec3::X))?;
    assert!(is_fresh(&sim, burning) && sim.chart().body_of(burning) == Some(MOON));
    Ok(())
}

#[test]
fn the_drive_and_the_thrusters_give_what_they_say_and_the_throttle_stays() -> Result {
    let mut sim = sim();
    let ship = sim.ship(Motion::at_position(Position::from_light_years([200_000; 3])));
    sim.verbs().set_throttle(ship, 7.0)?;
    sim.verbs().set_helm(ship, Helm { thrust: DVec3::new(2.0, -0.5, 0.0), turn: DVec3::ZERO })?;
    sim.run_ticks(SECOND)?;
    let mut sim = Setup::new(Space::TICK_RATE, rules())
        .restore(&Snapshot::from_bytes(&sim.snapshot().to_bytes()?)?)?;
    sim.run_ticks(SECOND)?;
    assert_eq!(sim.chart().motion(ship)?.velocity, DVec3::new(16.0, -8.0, -60.0));
    assert!(sim.chart().motion(ship)?.position.distance(DVec3::new(16.0, -8.0, -60.0)) < 1e-6);
    sim.verbs().set_helm(ship, Helm::default())?;
    assert_eq!(
        (sim.chart().drive(ship)?.throttle, sim.chart().situation(ship)),
        (1.0, Some(Situation::Flying))
    );
    sim.verbs().set_throttle(ship, -1.0)?;
    assert_eq!(
        (sim.chart().drive(ship)?.throttle, sim.chart().situation(ship)),
        (0.0, Some(Situation::Coasting))
    );
    Ok(())
}

#[test]
fn the_assist_damps_spin_and_killing_rotation_leaves_the_path_alone() -> Result {
    let mut sim = sim();
    let ship = sim.ship(low_orbit());
    let spin_up = |sim: &mut Simulation| {
        sim.verbs().set_helm(ship, Helm { turn: DVec3::X, ..Helm::default() })?;
        sim.run_ticks(SECOND)?;
        sim.verbs().set_helm(ship, Helm::default())
    };
    spin_up(&mut sim)?;
    assert_near(sim.chart().motion(ship)?.spin.x, 1.2, 1e-12);
    assert!(
        sim.chart().motion(ship)?.forward().y > 0.5
            && sim.chart().situation(ship) == Some(Situation::Flying)
    );
    sim.run_ticks(SECOND + 1)?;
    assert_eq!(
        (sim.chart().motion(ship)?.spin, sim.chart().situation(ship)),
        (DVec3::ZERO, Some(Situation::Coasting))
    );

    sim.verbs().set_assist(ship, false)?;
    spin_up(&mut sim)?;
    sim.run_ticks(100 * SECOND)?;
    let (before, ahead) =
        (sim.chart().motion(ship)?, sim.chart().motion_at(ship, DAY, 0.0)?.position);
    assert!(before.spin.x > 1.0 && sim.chart().situation(ship) == Some(Situation::Coasting));
    sim.verbs().kill_rotation(ship)?;
    assert_eq!(sim.chart().motion(ship)?, Motion { spin: DVec3::ZERO, ..before });
    assert_eq!(sim.chart().motion_at(ship, DAY, 0.0)?.position, ahead);
    Ok(())
}

#[test]
fn what_is_integrated_keeps_to_the_conic() -> Result {
    let mut sim = sim();
    let [coasting, turning] = [(); 2].map(|()| sim.ship(low_orbit()));
    sim.verbs().set_helm(turning, Helm { turn: DVec3::Z * 1e-3, ..Helm::default() })?;
    sim.run_ticks(1000 * SECOND)?;
    assert_eq!(
        [coasting, turning].map(|ship| sim.chart().situation(ship)),
        [Situation::Coasting, Situation::Flying].map(Some)
    );
    assert!(sim.chart().position(coasting)?.distance(sim.chart().position(turning)?) < 0.01);
    Ok(())
}

#[test]
fn what_falls_coasts_down_to_the_air_and_then_goes_with_it_at_its_terminal_speed() -> Result {
    let mut sim = sim();
    let stone = sim.verbs().spawn(Motion::at(site(EARTH, 0.0, 0.0), DVec3::Y * 400e3))?;
    while sim.chart().situation(stone) == Some(Situation::Coasting) {
        sim.step(DAY)?;
    }
    assert_near(sim.chart().motion_in(stone, EARTH)?.position.length(), 6371e3 + 140e3, 100.0);
    assert!(sim.metrics().ticks_run < 20);
    while sim.chart().altitude(stone)? > Some(100.0) {
        sim.run_ticks(16)?;
    }
    let (motion, earth) = (
        sim.chart().motion_in(stone, ReferenceFrame::fixed_to(EARTH))?,
        sim.chart().galaxy().body(EARTH)?,
    );
    let terminal =
        (2.0 * 320.0 * 9.8 / earth.air_density(motion.position.length() - earth.radius())).sqrt();
    assert_near(motion.velocity.dot(motion.position.normalize()), -terminal, 2.0);
    assert_near(motion.velocity.length(), terminal, 2.0);
    Ok(())
}

#[test]
fn a_sphere_is_entered_at_95_percent_and_left_at_105() -> Result {
    let mut sim = sim();
    let radius = sim.chart().galaxy().body(MOON)?.sphere_radius();
    assert_near(radius, 3.8187452e8 * math::pow(4.9028001e12 / EARTH_GRAVITY, 0.4), 1.0);
    let start = Motion::at(MOON, DVec3::new(1.5 * radius, 1e7, 0.0)).moving(DVec3::X * -3e3);
    let ship = sim.ship(start);
    assert_eq!(
        (sim.chart().body_of(ship), sim.chart().motion(ship)?.frame),
        (Some(EARTH), MOON.into())
    );
    for (body, share) in [(MOON, 0.95), (EARTH, 1.05)] {
        while sim.chart().body_of(ship) != Some(body) {
            sim.step(DAY)?;
        }
        assert_near(sim.chart().motion_in(ship, MOON)?.position.length(), share * radius, 60.0);
        assert_eq!(sim.chart().motion(ship)?.frame, body.into());
    }
    Ok(())
}

#[test]
fn one_that_leaves_the_sun_enters_a_system_that_nobody_has_loaded() -> Result {
    let mut sim = sim();
    let (star, position) = sim.chart().galaxy().stars_within(Position::SUN, 20.0 * LIGHT_YEAR)?[1];
    let (heading, distance) =
        ((position - Position::SUN).normalize(), position.distance(Position::SUN));
    let ship = sim.ship(Motion::at(Address::SUN, heading * 1e13).moving(heading * 1e8));
    let path = sim.chart().path(ship, (distance - LIGHT_YEAR / 2.0) / 1e8)?;
    assert_eq!(
        path.legs.iter().map(|leg| leg.frame.body()).collect::<Vec<_>>(),
        [Some(Address::SUN), None, Some(star)]
    );
    sim.run_ticks(path.legs[2].ticks.start)?;
    assert_eq!(sim.chart().body_of(ship), Some(star));
    assert_near(sim.chart().position(ship)?.distance(position), 0.95 * LIGHT_YEAR, 2e6);
    assert!(sim.metrics().ticks_run < 100);
    Ok(())
}

#[test]
fn those_that_coast_write_nothing_and_are_not_taken_off_their_rails_by_one_that_burns() -> Result {
    let mut sim = sim();
    let far = sim.ship(low_orbit().moving(DVec3::Y * 10.6e3));
    sim.run_ticks(1)?;
    let before = sim.snapshot();
    step_blindly(&mut sim, 10)?;
    sim.run_ticks(DAY)?;
    assert!(before.diff(&sim.snapshot())?.iter().all(|difference| difference.entity.is_none()));
    let burning = sim.ship(low_orbit());
    sim.verbs().set_throttle(burning, 0.1)?;
    sim.run_ticks(20)?;
    assert_eq!(allocation_counter::measure(|| _ = sim.run_ticks(100)).count_total, 0);
    assert!(before.diff(&sim.snapshot())?.iter().all(|difference| difference.entity != Some(far)));
    Ok(())
}

#[test]
fn a_path_that_is_cut_short_says_so() -> Result {
    let mut sim = sim();
    let aloft = Motion::at(ReferenceFrame::fixed_to(EARTH), DVec3::X * 6_391e3);
    let feather = sim.verbs().spawn_ship(aloft, Ship::default().ballistic_coefficient(0.01))?;
    assert!(!sim.chart().path(feather, 60.0)?.is_cut_short);
    let path = sim.chart().path(feather, 86_400.0)?;
    assert!(path.is_cut_short && path.impact().is_none());
    Ok(())
}

#[test]
fn left_alone_a_ship_flies_the_path_that_it_was_given() -> Result {
    let (random, mut counts) = (&mut Random::new("paths"), [0; 3]);
    for _ in 0..150 {
        let mut sim = toy();
        let start = Motion::at(in_toy("/b:0"), DVec3::X * 4e3).moving(
            (direction(random) * 0.2 + DVec3::Y).normalize() * (800.0 + 520.0 * random.float()),
        );
        let ship = sim.ship(Motion { spin: direction(random), ..start });
        sim.run_ticks(3)?;
        let path = sim.chart().path(ship, 300.0)?;
        for leg in &path.legs {
            assert_eq!(sim.tick(), leg.ticks.start);
            let motion = sim.chart().motion(ship)?;
            assert_eq!((motion.frame, motion.position), (leg.frame, leg.conic.at(0.0).0));
            for apsis in leg.periapsis().into_iter().chain(leg.apoapsis()) {
                let there = sim.chart().motion_at(ship, leg.ticks.start, apsis.seconds * 64.0)?;
                assert!(
                    there.position.distance(apsis.position) < 1e-3
                        && there.velocity.dot(there.position.normalize()).abs() < 1e-3
                );
                counts[0] += 1;
            }
            sim.run_ticks(leg.ticks.end - leg.ticks.start)?;
        }
        let foretold = path
            .legs
            .iter()
            .flat_map(|leg| leg.happenings.iter().map(|own| (leg.ticks.end - 1, *own)));
        assert_eq!(sim.history(), foretold.collect::<Vec<_>>());
        assert_eq!(path.impact().is_some(), sim.chart().situation(ship) == Some(Situation::Landed));
        assert_eq!(path.is_cut_short, path.impact().is_none() && sim.tick() < 3 + 300 * SECOND);
        assert!(!path.is_cut_short || path.legs.len() == 32);
        counts[1] += path.encounters().count();
        counts[2] += usize::from(path.impact().is_some());
    }
    assert!(counts.iter().all(|count| *count > 5), "{counts:?}");
    Ok(())
}

#[test]
fn a_path_ends_after_32_legs() -> Result {
    // Every few seconds it skims an airless planet, where it is flown, and then coasts again.
    let (gravity, low, high) = (1e9, 1025.0, 1300.0);
    let speed = f64::sqrt(2.0 * gravity * low / (high * (high + low)));
    let mut sim = toy();
    let ship = sim.ship(Motion::at(in_toy("/b:1"), DVec3::X * high).moving(DVec3::Y * speed));
    let path = sim.chart().path(ship, 1000.0)?;
    assert_eq!((path.legs.len(), path.is_cut_short), (32, true));
    assert!(path.impact().is_none() && path.legs[31].ticks.end < 500 * SECOND);
    Ok(())
}

#[test]
fn values_that_are_not_finite_and_entities_that_are_not_ships_are_refused() -> Result {
    let sim = &mut sim();
    let (ship, stone) = (sim.ship(low_orbit()), sim.verbs().spawn(low_orbit())?);
    let gone = sim.ship(low_orbit());
    sim.world_mut().despawn(gone)?;
    for bad in [f64::NAN, f64::INFINITY] {
        let (vector, orbit) = (DVec3::Y * bad, low_orbit());
        let motions = [
            ("position", Motion { position: vector, ..orbit }),
            ("velocity", orbit.moving(vector)),
            ("spin", Motion { spin: vector, ..orbit }),
            ("rotation", Motion { rotation: DQuat::IDENTITY * bad, ..orbit }),
        ];
        for (words, motion) in motions {
            assert_refused(sim, words, |verbs| verbs.spawn(motion));
            assert_refused(sim, words, |verbs| verbs.teleport(ship, motion));
        }
        assert_refused(sim, "throttle", |verbs| verbs.set_throttle(ship, bad));
        assert_refused(sim, "thrust", |verbs| {
            verbs.set_helm(ship, Helm { thrust: vector, turn: DVec3::X })
        });
        assert_refused(sim, "turn", |verbs| {
            verbs.set_helm(ship, Helm { thrust: DVec3::X, turn: vector })
        });
        assert_refused(sim, "main drive", |verbs| {
            verbs.refit(ship, Ship::default().main_drive(bad))
        });
        assert_refused(sim, "mass", |verbs| verbs.spawn_ship(orbit, Ship::default().mass(bad)));
        assert!(
            sim.chart().path(ship, bad).is_err() && sim.chart().motion_at(ship, 0, bad).is_err()
        );
    }
    assert_refused(sim, "space-1 is not a ship", |verbs| verbs.set_throttle(stone, 1.0));
    assert_refused(sim, "no entity space-2", |verbs| verbs.kill_rotation(gone));
    let bare = Simulation::new("bare", Space::TICK_RATE, Rules::new())?;
    assert!(bare.world().chart().err().unwrap().to_string().contains("Space::new()"));
    Ok(())
}
