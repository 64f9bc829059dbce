use crate::rig::*;

fn plain() -> Site {
    site(MOON, 10.0, 20.0)
}

fn pad(id: &str, height: f64) -> Structure {
    Structure::new(id, "pad", plain()).height(height)
}

#[test]
fn a_slow_descent_lands_from_4_metres_and_a_fast_one_on_touching() -> Result {
    for (velocity, is_soft) in [
        (DVec3::Y * -5.0, true),
        (DVec3::Y * -11.0, true),
        (DVec3::Y * -13.0, false),
        (DVec3::new(13.0, -5.0, 0.0), false),
    ] {
        let mut sim = sim();
        sim.verbs().place(pad("pad", 50.0).radius(100.0))?;
        let ship = sim.ship(Motion::at(plain(), DVec3::Y * 56.0).moving(velocity));
        let (sender, heard) = std::sync::mpsc::channel();
        sim.bus()
            .subscribe(move |event: &Event<Happening>| _ = sender.send((event.sender, event.data)));
        let mut last = 0.0;
        while sim.chart().situation(ship) != Some(Situation::Landed) {
            last = sim.chart().altitude(ship)?.unwrap();
            sim.run_ticks(1)?;
        }
        assert_near(last, if is_soft { 4.1 } else { 0.1 }, 0.13);
        assert_near(sim.chart().altitude(ship)?.unwrap(), 0.0, 1e-6);
        let [(_, landing @ Happening::Landed { site, speed, is_hard })] = sim.history()[..] else {
            panic!()
        };
        assert_eq!(
            (is_hard, speed < 12.0, site),
            (!is_soft, is_soft, sim.chart().motion(ship)?.frame)
        );
        sim.run_ticks(1)?;
        assert!(heard.try_iter().eq([(Some(ship), landing)]));
    }
    Ok(())
}

#[test]
fn a_landed_ship_stays_put_through_any_warp_and_lifts_off_when_its_thrust_beats_its_weight()
-> Result {
    let mut sim = sim();
    let ship = sim.ship(Motion::at(site(EARTH, 28.5, -80.6), DVec3::ZERO));
    let before = sim.chart().motion(ship)?;
    assert!(before.position.length() < 1e-6 && before.forward().distance(DVec3::Y) < 1e-9);
    sim.verbs().set_throttle(ship, 0.3)?;
    sim.run_ticks(3650 * DAY)?;
    assert_eq!(
        (sim.chart().motion(ship)?, sim.chart().landed()?, sim.metrics().ticks_run),
        (before, vec![ship], 1)
    );

    sim.verbs().set_throttle(ship, 0.34)?;
    sim.run_ticks(10 * SECOND)?;
    assert_eq!(sim.history(), [(3650 * DAY, Happening::LiftedOff { site: before.frame })]);
    let risen = sim.chart().motion_in(ship, before.frame)?.position;
    assert!(risen.distance(DVec3::Y * 20.0) < 1.5, "{risen}");
    Ok(())
}

#[test]
fn structures_are_placed_moved_removed_and_listed_and_the_contact_height_follows() -> Result {
    let mut sim = sim();
    let terrain = sim.chart().galaxy().body(MOON)?.terrain_height(plain().up());
    let heights = |sim: &Simulation| {
        (
            sim.chart().contact_height(MOON).unwrap(),
            sim.chart().contact_radius(MOON, plain().up()).unwrap() - 1737.4e3,
        )
    };
    let check = |sim: &Simulation, highest: f64, here: f64| {
        assert_near(heights(sim).0, highest, 1e-6);
        assert_near(heights(sim).1, terrain + here, 1e-6);
    };
    assert_eq!(pad("a", 0.0).radius, 25.0);
    for order in [[20e3, 5.0, -5.0], [-5.0, 5.0, 20e3]] {
        order.iter().try_for_each(|height| {
            sim.verbs().place(pad(&format!("at {height}"), *height)).map(drop)
        })?;
        sim.run_ticks(1)?;
        check(&sim, terrain + 20e3, 20e3);
        sim.verbs().move_structure(pad("at 20000", 1.0).body(EARTH))?;
        check(&sim, 9000.0, 5.0);
        assert_eq!(
            [Some(MOON), Some(EARTH), Some(Address::SUN), None]
                .map(|body| sim.chart().structures(body).len()),
            [2, 1, 0, 3]
        );
        sim.run_ticks(1)?;
        sim.rewind_to(sim.tick() - 1)?;
        check(&sim, terrain + 20e3, 20e3);
        order
            .iter()
            .try_for_each(|height| sim.verbs().remove_structure(&format!("at {height}")))?;
        check(&sim, 9000.0, 0.0);
    }

    let tower = sim.verbs().place(pad("tower", 100.0).heading(90.0))?;
    assert!(sim.chart().motion(tower)?.forward().distance(DVec3::X) < 1e-12);
    let [inside, outside] = [24.9, 25.1]
        .map(|east| sim.verbs().spawn(Motion::at(plain(), DVec3::new(east, 101.0, 0.0))).unwrap());
    assert_eq!(
        (sim.chart().landed()?, sim.chart().situation(outside)),
        (vec![inside], Some(Situation::Flying))
    );
    sim.verbs().remove_structure("tower")?;
    let foreseen = sim.chart().path(inside, 20.0)?.impact().unwrap();
    sim.run_ticks(20 * SECOND)?;
    assert!(sim.history().contains(&foreseen));
    assert!(
        sim.chart().motion_in(inside, plain())?.position.y < 20.0
            && sim.chart().landed()?.len() == 2
    );
    Ok(())
}

#[test]
fn a_structure_that_is_refused_changes_nothing() -> Result {
    let sim = &mut sim();
    let longest = "ü".repeat(256);
    sim.verbs().place(Structure::new(&longest, &longest, plain()))?;
    sim.verbs().place(pad("home", 1.0))?;
    assert_refused(sim, "\"home\" already", |verbs| verbs.place(pad("home", 2.0)));
    assert_refused(sim, "no structure \"away\"", |verbs| verbs.move_structure(pad("away", 2.0)));
    assert_refused(sim, "no structure \"away\"", |verbs| verbs.remove_structure("away"));
    let spoilers: [(&str, fn(&mut Structure)); 9] = [
        ("id has to be", |own| own.id.clear()),
        ("id has to be", |own| own.id = "x".repeat(257)),
        ("asset", |own| own.asset.clear()),
        ("latitude", |own| own.latitude = -90.5),
        ("longitude", |own| own.longitude = f64::NAN),
        ("height", |own| own.height = f64::INFINITY),
        ("heading", |own| own.heading = f64::NAN),
        ("radius", |own| own.radius = -1.0),
        ("no body", |own| own.body = EARTH.satellite(1).unwrap()),
    ];
    for (words, spoil) in spoilers {
        let [mut new, mut moved] = [pad("new", 0.0), pad("home", 0.0)];
        [&mut new, &mut moved].into_iter().for_each(spoil);
        assert_refused(sim, words, |verbs| verbs.place(new));
        assert_refused(sim, words, |verbs| verbs.move_structure(moved));
    }
    Ok(())
}
