use crate::rig::*;

fn neighbours(galaxy: &Galaxy, light_years: f64) -> Vec<(Address, Position)> {
    galaxy.stars_within(Position::SUN, light_years * LIGHT_YEAR).unwrap()
}

#[test]
fn what_is_generated_depends_on_seed_and_address_alone() -> Result {
    let [one, same, other] = ["a", "a", "b"].map(|seed| Galaxy::new(seed, Catalog::default()));
    assert!(
        one.root_seed() == same.root_seed()
            && one.seed() != other.seed()
            && one.seed() != one.root_seed()
    );
    let stars = neighbours(&one, 40.0);
    assert!(stars == neighbours(&same, 40.0) && stars != neighbours(&other, 40.0));
    let backwards: Vec<_> =
        stars.iter().rev().map(|(star, _)| same.body(*star)).collect::<Result<_>>()?;
    let mut bodies = Vec::new();
    for ((star, position), theirs) in stars.iter().zip(backwards.iter().rev()) {
        assert_eq!(
            (&one.body(star.to_string().parse()?)?, theirs.star_position()),
            (theirs, *position)
        );
        bodies.extend(theirs.family());
    }
    for surface in [Surface::Plasma, Surface::Gas, Surface::Rock, Surface::Ocean] {
        assert!(bodies.iter().filter(|body| body.facts().surface == surface).count() > 10);
    }
    for body in bodies {
        let moons =
            body.satellites().iter().map(|moon| (moon.orbit().unwrap(), moon.sphere_radius()));
        for (orbit, sphere) in moons {
            assert!(
                orbit.periapsis() - sphere > body.radius()
                    && orbit.apoapsis().unwrap() + sphere < body.sphere_radius()
            );
        }
    }
    Ok(())
}

#[test]
fn there_is_a_tenth_of_a_star_to_the_cubic_parsec_near_the_sun_and_none_far_out() -> Result {
    let galaxy = Galaxy::new("a", Catalog::default());
    let (stars, parsecs) = (neighbours(&galaxy, 60.0), 60.0 / 3.26156);
    assert_near(stars.len() as f64 / (4.18879 * parsecs * parsecs * parsecs), 0.1, 0.01);
    assert!(
        stars[0].0 == Address::SUN
            && stars.is_sorted_by_key(|(_, own)| own.distance(Position::SUN))
    );
    assert!(
        galaxy
            .stars_within(Position::from_light_years([250_000; 3]), 100.0 * LIGHT_YEAR)?
            .is_empty()
    );
    assert!(
        [f64::NAN, -1.0, 1e30]
            .iter()
            .all(|radius| galaxy.stars_within(Position::SUN, *radius).is_err())
    );
    Ok(())
}

#[test]
fn no_two_stars_share_any_of_their_spheres_even_at_the_centre() -> Result {
    let galaxy = Galaxy::new("a", Catalog::default());
    for (centre, light_years) in [(Position::SUN, 60.0), (Position::CENTRE, 25.0)] {
        let stars = galaxy.stars_within(centre, light_years * LIGHT_YEAR)?;
        assert!(stars.len() > 500);
        for (at, (_, one)) in stars.iter().enumerate() {
            assert!(stars[..at].iter().all(|(_, other)| one.distance(*other) > 2.1 * LIGHT_YEAR));
        }
    }
    Ok(())
}

#[test]
fn the_catalog_takes_precedence_and_refuses_nonsense() -> Result {
    let (generated, position) = neighbours(&Galaxy::new("a", Catalog::default()), 20.0)[3];
    let galaxy = Galaxy::new(
        "a",
        Catalog::default().with("HOME-2", position, Facts::new("Home", 1e20, 7e8))?,
    );
    assert!(galaxy.body(generated).is_err());
    assert_eq!(
        galaxy.stars_within(position, LIGHT_YEAR)?,
        [(galaxy.catalog().find("home")?, position)]
    );
    assert!(galaxy.catalog().find("Marz").unwrap_err().to_string().contains("`Mars`"));

    let ball = || Facts::new("Ball", 1.0, 10.0);
    let deep = ball().with(
        ball().with(ball().with(ball(), Elements::circle(1e2)), Elements::circle(1e3)),
        Elements::circle(1e4),
    );
    let (heavy, dust) = (|| Facts::new("Heavy", 1e6, 10.0), Facts::new("Dust", 1e-6, 1.0));
    let stray = heavy().with(ball().with(dust, Elements::circle(1e4)), Elements::circle(1e6));
    let near = Catalog::default().with("A", Position::SUN + DVec3::X * LIGHT_YEAR, ball());
    assert!(near.unwrap_err().to_string().contains("2.1 light years of `g:milky-way/s:SOL`"));
    assert!(Catalog::default().with("SOL", Position::SUN, ball()).is_ok());
    for (code, star, words) in [
        ("low", ball(), "code"),
        ("A", Facts::new("Ball", f64::NAN, 1.0), "`Ball`: its gravitational parameter"),
        ("A", ball().with(ball(), Elements::circle(5.0)), "semi-major"),
        ("A", deep, "a moon none"),
        ("A", ball().with(heavy(), Elements::circle(1e3)), "reaches down to `Ball`"),
        ("A", stray, "`Dust`: its sphere of influence reaches out of that of `Ball`"),
    ] {
        assert!(
            Catalog::empty().with(code, position, star).unwrap_err().to_string().contains(words)
        );
    }
    Ok(())
}

#[test]
fn terrain_has_seas_ranges_and_detail_and_no_steps() -> Result {
    let (galaxy, random) = (Galaxy::new("a", Catalog::default()), &mut Random::new(1));
    let (earth, moon) = (galaxy.body(EARTH)?, galaxy.body(MOON)?);
    let ups: Vec<_> = (0..4000).map(|_| direction(random)).collect();
    let share = |test: fn(f64) -> bool| {
        ups.iter().filter(|up| test(earth.terrain_height(**up))).count() as f64 / 4000.0
    };
    assert!(
        (0.3..0.8).contains(&share(|height| height == 0.0)) && share(|height| height > 3e3) > 0.005
    );
    assert_eq!(share(|height| (0.0..=8800.0).contains(&height)), 1.0);
    for up in &ups {
        let rise = |metres: f64| {
            moon.terrain_height(
                (up * moon.radius() + up.any_orthonormal_vector() * metres).normalize(),
            ) - moon.terrain_height(*up)
        };
        assert!(rise(0.1).abs() < 0.3 && (rise(20.0) + rise(-20.0)).abs() > 1e-6);
    }
    assert_ne!(
        Galaxy::new("b", Catalog::default()).body(MOON)?.terrain_height(DVec3::X),
        moon.terrain_height(DVec3::X)
    );
    Ok(())
}

#[test]
fn systems_load_by_id_and_by_interest_and_that_is_not_state() -> Result {
    let mut sim = sim();
    let stars = neighbours(sim.chart().galaxy(), 30.0);
    let [(held, _), (built_on, _)] = [stars[stars.len() - 1], stars[stars.len() - 2]];
    sim.ship(Motion::at(held, DVec3::X * 1e13));
    sim.verbs().place(Structure::new("mast", "mast", site(built_on, 0.0, 0.0)))?;
    let hash = sim.hash();

    let chart = sim.chart();
    let loaded = || chart.loaded().unwrap().into_keys().collect::<std::collections::BTreeSet<_>>();
    let within = |light_years| {
        neighbours(chart.galaxy(), light_years)
            .into_iter()
            .map(|(star, _)| star)
            .chain([held])
            .collect()
    };
    assert_eq!((chart.structures(built_on).len(), loaded()), (1, [held].into()));
    chart.load(built_on)?;
    chart.focus(Position::SUN, None)?;
    assert_eq!(loaded(), within(6.0));
    let crowded = chart.focus(Position::SUN, 100.0 * LIGHT_YEAR).unwrap_err();
    assert_eq!((crowded.kind(), loaded()), (ErrorKind::Limit, within(6.0)));
    chart.focus(Position::SUN, 20.0 * LIGHT_YEAR)?;
    chart.focus(Position::SUN, 12.0 * LIGHT_YEAR)?;
    assert_eq!(loaded(), within(15.0));
    assert_eq!(
        [held, MOON, MOON].map(|address| chart.unload(address).unwrap()),
        [false, true, false]
    );
    assert_eq!(
        (chart.log(1)?[0].happening, chart.log(None)?.len()),
        (Happening::Unloaded(Address::SUN), 32)
    );
    drop(chart);
    assert_eq!(sim.hash(), hash);
    Ok(())
}

#[test]
fn a_focus_with_over_4096_stars_in_it_is_refused() {
    let sim = sim();
    let chart = sim.chart();
    let (_, one_too_many) = neighbours(chart.galaxy(), 80.0)[4096];
    let error = chart.focus(Position::SUN, Position::SUN.distance(one_too_many)).unwrap_err();
    assert!(error.message().contains("4097 systems are in focus, and 4,096 is"), "{error}");
}

#[test]
fn memory_stays_flat_over_a_trip_through_a_thousand_systems() -> Result {
    let mut sim = sim();
    let heading = Galaxy::POLE.cross(Position::CENTRE - Position::SUN).normalize();
    let ship =
        sim.ship(Motion::at_position(Position::SUN + heading * LIGHT_YEAR).moving(heading * 1e12));
    let mut hop = |count: u32| {
        let travel = || {
            for _ in 0..count {
                let (chart, ahead) = (sim.chart(), heading * 12.0 * LIGHT_YEAR);
                let here = chart.position(ship).unwrap();
                let (next, there) = chart
                    .galaxy()
                    .stars_within(here + ahead, 11.0 * LIGHT_YEAR)
                    .unwrap()
                    .first()
                    .copied()
                    .unwrap_or((Address::SUN, here + ahead));
                chart.focus(here, None).unwrap();
                drop(chart);
                sim.verbs()
                    .teleport(
                        ship,
                        Motion::at_position(here).moving((there - here).normalize() * 1e12),
                    )
                    .unwrap();
                sim.run_ticks(((here.distance(there) - 1e15) / 1e12) as u64 * SECOND).unwrap();
                assert!(next == Address::SUN || sim.chart().body_of(ship).is_some());
            }
        };
        allocation_counter::measure(travel).bytes_current
    };
    let (at_first, later) = (hop(384), hop(768));
    assert!(later < at_first / 4, "{at_first} bytes, and then {later} more");
    Ok(())
}
