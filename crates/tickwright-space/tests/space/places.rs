use crate::rig::*;

#[test]
fn a_position_resolves_a_micrometre_at_the_edge_of_the_galaxy() -> Result {
    let edge = Position::from_light_years([250_000, -250_000, 250_000]);
    assert_eq!((edge + DVec3::X * 1e-6) - edge, DVec3::X * 1e-6);
    assert_eq!(
        edge + DVec3::Y * 1e15 + DVec3::Y * 1e-6 + DVec3::Y * -1e15,
        Position([edge.0[0], edge.0[1] + 1, edge.0[2]])
    );

    let mut sim = sim();
    let start = edge + DVec3::new(123_456.789_012, 0.0, 0.0);
    let probe = sim.ship(Motion::at_position(start).moving(DVec3::X * 1e-6));
    assert_eq!(sim.chart().position(probe)?, start);
    sim.run_ticks(3 * SECOND)?;
    assert_eq!(sim.chart().position(probe)?, start + DVec3::X * 3e-6);
    assert_eq!(sim.chart().altitude(probe)?, None);
    Ok(())
}

#[test]
fn a_frame_is_rebuilt_from_its_id_and_knows_its_way_to_the_root() -> Result {
    let mut frame: Option<ReferenceFrame> =
        Some("g:milky-way/s:SOL/b:2.0/site:-0.0000001,180".parse()?);
    let ids = [
        "g:milky-way/s:SOL/b:2.0/site:0.000000,-180.000000",
        "g:milky-way/s:SOL/b:2.0/fixed",
        "g:milky-way/s:SOL/b:2.0",
        "g:milky-way/s:SOL/b:2",
        "g:milky-way/s:SOL",
        "universe",
    ];
    for id in ids {
        assert_eq!((frame.unwrap().to_string(), frame), (id.to_owned(), Some(id.parse()?)));
        frame = frame.unwrap().parent();
    }
    assert_eq!(frame, None);

    let random = &mut Random::new("sites");
    for _ in 0..2000 {
        let frames = [
            Site::under(EARTH, direction(random)).into(),
            Motion::at_position(Position::SUN + direction(random) * 1e20).frame,
        ];
        frames.iter().for_each(|frame| assert_eq!(frame.to_string().parse().ok(), Some(*frame)));
    }
    Ok(())
}

#[test]
fn an_id_that_is_malformed_or_unknown_is_named() {
    let malformed = [
        "",
        "Earth",
        "g:andromeda/s:SOL",
        "g:milky-way/s:",
        "g:milky-way/s:sol",
        "g:milky-way/s:SOL/b:",
        "g:milky-way/s:SOL/b:02",
        "g:milky-way/s:SOL/b:2.0.0",
        "g:milky-way/s:SOL/b:256",
        "g:milky-way/s:1_2_3",
        "g:milky-way/s:ABCDEFGHIJKLM",
        "universe/at:1,2",
        "g:milky-way/s:SOL/site:1",
        "g:milky-way/s:É",
    ];
    for id in malformed {
        assert!(
            id.parse::<ReferenceFrame>()
                .unwrap_err()
                .to_string()
                .contains(&format!("`{id}` is not"))
        );
        assert!(id.parse::<Address>().is_err());
    }
    for (site, words) in [("90.1,0", "latitude"), ("NaN,0", "latitude"), ("0,inf", "longitude")] {
        let error = format!("{EARTH}/site:{site}").parse::<ReferenceFrame>().unwrap_err();
        assert!(error.to_string().contains(words));
    }
    let sim = &mut sim();
    let ship = sim.ship(low_orbit());
    for (id, words) in [
        ("SOL/b:8", "Sun has 8"),
        ("SOL/b:3.0/fixed", "Mars has 0"),
        ("VEGA", "no system"),
        ("0_0_0_60000", "no system"),
        ("20000_0_0_0", "no system"),
    ] {
        let frame: ReferenceFrame = format!("g:milky-way/s:{id}").parse().unwrap();
        assert_refused(sim, words, |verbs| verbs.spawn(Motion::at(frame, DVec3::X)));
        assert_refused(sim, words, |verbs| verbs.reframe(ship, frame));
    }
}

#[test]
fn reframing_changes_the_frame_and_nothing_else() -> Result {
    let (mut sim, mut twin) = (sim(), sim());
    let start = Motion { spin: DVec3::new(0.01, 0.02, 0.0), ..low_orbit().facing(DVec3::ONE) };
    let [ship, _] = [&mut sim, &mut twin].map(|sim| sim.verbs().spawn(start).unwrap());
    let frames = [
        site(EARTH, 10.0, 20.0).into(),
        ReferenceFrame::fixed_to(MOON),
        Address::SUN.into(),
        site(MOON, -90.0, 0.0).into(),
        EARTH.into(),
    ];
    for frame in frames {
        sim.verbs().reframe(ship, frame)?;
        let (chart, right) = (sim.chart(), twin.chart().motion(ship)?);
        let motion = chart.motion(ship)?;
        assert_eq!(
            (motion.frame, chart.position(ship)?, chart.body_of(ship)),
            (frame, twin.chart().position(ship)?, Some(EARTH))
        );
        assert!(
            chart.galaxy().position(motion, chart.seconds())?.distance(chart.position(ship)?)
                < 1e-3
        );
        let back = chart.galaxy().reframe(motion, EARTH, chart.seconds())?;
        assert!(
            back.position.distance(right.position) < 1e-3
                && back.velocity.distance(right.velocity) < 1e-7
        );
        assert!(back.forward().distance(right.forward()) + back.spin.distance(right.spin) < 1e-12);

        // The velocity and the spin are those that are seen in the frame, its own turning included.
        let [before, after] =
            [-1.0, 1.0].map(|fraction| chart.motion_at(ship, sim.tick(), fraction).unwrap());
        assert!(((after.position - before.position) * 32.0).distance(motion.velocity) < 1e-2);
        let turn = (before.rotation.conjugate() * after.rotation).xyz() * 64.0;
        assert!(turn.distance(motion.spin) < 1e-7, "{frame}");
        drop(chart);
        [&mut sim, &mut twin].into_iter().try_for_each(|sim| sim.run_ticks(1000).map(drop))?;
    }
    Ok(())
}

#[test]
fn a_frame_has_a_binding_and_that_has_those_beneath_it() -> Result {
    let galaxy = Galaxy::new("any", Catalog::default());
    let names = |frame| -> Result<Vec<String>> {
        Ok(galaxy
            .binding(frame)?
            .iter()
            .flat_map(Body::family)
            .map(|body| body.name().to_owned())
            .collect())
    };
    assert_eq!(names(site(EARTH, 0.0, 0.0).into())?, ["Earth", "Moon"]);
    assert_eq!(
        (names(Address::SUN.into())?.len(), names(ReferenceFrame::UNIVERSE)?.len()),
        (10, 0)
    );
    let east = galaxy.reframe(Motion::at(site(EARTH, 0.0, 0.0), DVec3::ZERO), EARTH, 0.0)?;
    assert_near(east.velocity.length(), 464.6, 1.0);
    assert!(east.velocity.normalize().distance(east.rotation * DVec3::X) < 1e-9);
    Ok(())
}
