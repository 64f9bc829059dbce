use crate::rig::*;

#[test]
fn a_warp_decides_only_how_many_ticks_run() -> Result {
    let mut sim = Setup::new(Space::TICK_RATE, rules()).warp_budget(100).build("warp")?;
    let ship = sim.ship(low_orbit());
    for (warp, seconds, ticks, achieved) in [
        (0.0, 5.0, 0, 0.0),
        (0.5, 0.125, 4, 0.5),
        (1.0, 1.0, 8, 0.125),
        (1e6, 0.5, 32_000_000, 1e6),
    ] {
        sim.set_warp(warp)?;
        assert_eq!((sim.advance(seconds)?, sim.achieved_warp()), (ticks, achieved));
    }
    sim.verbs().set_throttle(ship, 0.1)?;
    assert_eq!((sim.advance(0.5)?, sim.achieved_warp()), (100, 3.125));
    sim.set_warp(2.0)?;
    assert_eq!((sim.advance(0.5)?, sim.achieved_warp()), (64, 2.0));
    assert!(
        [-1.0, 1.1e6, f64::NAN].iter().all(|warp| sim.set_warp(*warp).is_err())
            && sim.warp() == 2.0
    );
    Ok(())
}

#[test]
fn nothing_passes_through_a_body_or_misses_a_sphere_at_any_speed() -> Result {
    let (ball, pebble) = (in_toy("/b:0"), in_toy("/b:0.1"));
    let sphere = toy().chart().galaxy().body(pebble)?.sphere_radius();
    for speed in [1e6, 1e7, 1e9, 1e12] {
        for (body, aside, ends) in
            [(ball, 1500.0, true), (pebble, 1.0, true), (pebble, 0.9 * sphere, false)]
        {
            let (mut stepped, mut warped) = (toy(), toy());
            let chart = warped.chart();
            // Straight down from over the pole, to where the body will be in the middle of tick 5.
            let there = chart.galaxy().reframe(
                Motion::at(body, DVec3::X * aside),
                in_toy(""),
                5.5 / 64.0,
            )?;
            let start = Motion::at(in_toy(""), there.position + DVec3::Z * (speed * 5.5 / 64.0))
                .moving(DVec3::Z * -speed);
            drop(chart);
            stepped.ship(start);
            warped.ship(start);
            step_blindly(&mut stepped, 20)?;
            warped.set_warp(1e6)?;
            assert_eq!(warped.advance(20.0 / 64e6)?, 20);
            assert_eq!(warped.hash(), stepped.hash());

            let history = warped.history();
            let enters = |own: &Happening| matches!(own, Happening::SphereChanged { to, .. } if *to == body.into());
            let lands = |own: &Happening| matches!(own, Happening::Landed { site, is_hard: true, .. } if site.body() == Some(body));
            assert!(history.iter().any(|(_, own)| enters(own)), "{speed}: {history:?}");
            assert_eq!(
                history.iter().any(|(tick, own)| *tick == 5 && lands(own)),
                ends,
                "{speed}: {history:?}"
            );
        }
    }
    Ok(())
}

#[test]
fn a_month_of_crossing_the_moons_orbit_takes_few_ticks_and_meets_the_moon_when_stepping_would()
-> Result {
    let mut sim = sim();
    let moon = *sim.chart().galaxy().body(MOON)?.orbit().unwrap();
    let (out, north) = (moon.at(3.6 * 86_400.0).0.normalize(), moon.momentum().normalize());
    let ship = sim.ship(Motion::at(EARTH, out * -7e6).moving(out.cross(north) * 10_590.0));
    let entry = sim.chart().path(ship, 3e6)?.encounters().next().unwrap().1.ticks.start;
    sim.run_ticks(entry - 200)?;
    let mut stepped = Setup::new(Space::TICK_RATE, rules()).restore(&sim.snapshot())?;
    step_blindly(&mut stepped, 400)?;
    sim.run_ticks(400)?;
    assert_eq!((sim.hash(), sim.history()[0].0), (stepped.hash(), entry - 1));
    sim.run_ticks(30 * DAY)?;
    assert!(sim.metrics().ticks_run < 500, "{:?}", sim.metrics());
    Ok(())
}

type Act = Box<dyn Fn(&mut Verbs<'_>, &[Entity]) -> Result>;

/// Ships that burn, turn, meet moons and crash, among towers that come and go.
fn script(random: &mut Random, ticks: u64) -> Result<(Vec<Motion>, Vec<(u64, Act)>)> {
    let launch = |random: &mut Random| {
        let (out, radius) = (
            (direction(random) * DVec3::new(1.0, 1.0, 0.1)).normalize(),
            3e3 + 12e3 * random.float(),
        );
        let speed = (4e9 / radius).sqrt() * (0.6 + 0.9 * random.float());
        Motion::at(in_toy("/b:0"), out * radius)
            .moving((DVec3::Z.cross(out) + direction(random) * 0.3) * speed)
    };
    let (starts, mut acts) = ((0..10).map(|_| launch(random)).collect(), Vec::<(u64, Act)>::new());
    for number in 0..12 {
        let (tick, ship, turn, lasts) = (
            random.whole(0..=ticks - 200)?,
            random.whole(0..=9u8)? as usize,
            direction(random),
            random.whole(1..=150)?,
        );
        let set = |throttle, turn| -> Act {
            Box::new(move |verbs, ships| {
                verbs
                    .set_throttle(ships[ship], throttle)
                    .and(verbs.set_helm(ships[ship], Helm { turn, thrust: DVec3::ZERO }))
            })
        };
        acts.extend([(tick, set(random.float(), turn)), (tick + lasts, set(0.0, DVec3::ZERO))]);
        let mut tower = Structure::new(
            format!("tower {number}"),
            "tower",
            Site::under(in_toy(["/b:0", "/b:0.0"][number % 2]), direction(random)),
        );
        (tower.height, tower.radius) = (140.0 * random.float(), 500.0);
        let (id, gone) = (tower.id.clone(), random.whole(tick + 1..=ticks - 1)?);
        acts.push((tick, Box::new(move |verbs, _| verbs.place(tower.clone()).map(drop))));
        acts.push((gone, Box::new(move |verbs, _| verbs.remove_structure(&id))));
    }
    acts.sort_by_key(|(tick, _)| *tick);
    acts.push((ticks, Box::new(|_, _| Ok(()))));
    Ok((starts, acts))
}

/// Gets to a tick in any way but the straight one.
fn wander(sim: &mut Simulation, end: u64, random: &mut Random) -> Result {
    while sim.tick() < end {
        let (tick, left) = (sim.tick(), end - sim.tick());
        match random.whole(0..=5)? {
            0 => {
                *sim = Setup::new(Space::TICK_RATE, toy_rules())
                    .restore(&Snapshot::from_bytes(&sim.snapshot().to_bytes()?)?)?;
            }
            1 => {
                sim.run_ticks(1)?;
                sim.rewind_to(random.whole(sim.oldest_tick()..=tick)?)?;
                sim.rerun_to(tick + 1)?;
            }
            2 => {
                // Into a future that then does not happen.
                sim.run_ticks(1)?;
                (0..8).try_for_each(|_| sim.step(5000).map(drop))?;
                sim.rewind_to(tick + 1)?;
            }
            _ => {
                let warp = scale(random, -1.0, 6.0);
                sim.set_warp(warp)?;
                sim.advance(random.float() * left as f64 / 64.0 / warp)?;
            }
        }
    }
    Ok(())
}

#[test]
fn random_ships_have_one_hash_tick_by_tick_and_under_warps_saves_and_rewinds() -> Result {
    const TICKS: u64 = 90 * SECOND;
    let (mut seen, mut skipped) = ([0; 3], 0);
    for seed in 0..24u32 {
        let random = &mut Random::new(u64::from(seed));
        let (starts, acts) = script(random, TICKS)?;
        let (mut stepped, mut warped) = (toy(), toy());
        let ship = Ship::default().main_drive(1500.0);
        let launch = |sim: &mut Simulation| {
            starts.iter().map(|own| sim.verbs().spawn_ship(*own, ship)).collect::<Result<Vec<_>>>()
        };
        let ships = launch(&mut stepped).and(launch(&mut warped))?;
        for (tick, act) in &acts {
            let left = tick - stepped.tick();
            step_blindly(&mut stepped, left)?;
            wander(&mut warped, *tick, random)?;
            assert_eq!((warped.tick(), warped.hash()), (*tick, stepped.hash()), "seed {seed}");
            act(&mut stepped.verbs(), &ships).and(act(&mut warped.verbs(), &ships))?;
        }
        skipped += warped.metrics().ticks_skipped;
        for (_, happening) in stepped.history() {
            seen[match happening {
                Happening::SphereChanged { .. } => 0,
                Happening::Landed { .. } => 1,
                _ => 2,
            }] += 1;
        }
    }
    assert!(
        seen.iter().all(|count| *count > 10) && skipped > TICKS / 8,
        "{seen:?}, and {skipped} skipped"
    );
    Ok(())
}

#[test]
fn a_tower_that_is_built_in_the_way_of_a_sleeping_ship_wakes_it() -> Result {
    let mut sim = sim();
    let radius = 1737.4e3 + 30e3;
    let ship = sim.ship(
        Motion::at(ReferenceFrame::fixed_to(MOON), DVec3::X * radius).moving(DVec3::Y * 1661.0),
    );
    sim.run_ticks(SECOND)?;
    sim.verbs()
        .place(Structure::new("spire", "spire", site(MOON, 0.0, 90.0)).height(60e3).radius(3e3))?;
    sim.run_ticks(3600 * SECOND)?;
    assert_near(sim.chart().motion(ship)?.frame.site().unwrap().longitude(), 89.9, 0.01);
    Ok(())
}

#[test]
fn an_impact_is_hard_however_deep_in_the_air_and_the_ground_its_tick_ends() -> Result {
    for speed in [1e7, 1e8, 1e9] {
        let mut sim = sim();
        let start = DVec3::Z * (6.371e6 + speed / 64.0 * 0.3);
        let ship = sim.ship(Motion::at(EARTH, start).moving(DVec3::Z * -speed));
        sim.run_ticks(1)?;
        assert_eq!(sim.chart().situation(ship), Some(Situation::Landed));
        let history = sim.history();
        assert!(
            matches!(history[..], [(0, Happening::Landed { speed: 1e3.., .. })]),
            "{history:?}"
        );
    }
    Ok(())
}

#[test]
fn an_orbit_that_grazes_the_air_is_flown_or_sleeps_and_never_holds_up_a_warp() -> Result {
    for above in [0.0, 0.5, 1.0, 2.0, 2.1, 4.0, 10.0] {
        let mut sim = Setup::new(Space::TICK_RATE, rules()).warp_budget(10).build("warp")?;
        let earth = sim.chart().galaxy().body(EARTH)?;
        let radius = earth.radius() + earth.facts().atmosphere.unwrap().top + above;
        sim.ship(
            Motion::at(EARTH, DVec3::X * radius)
                .moving(DVec3::Y * (earth.gravitational_parameter() / radius).sqrt()),
        );
        sim.set_warp(1e6)?;
        assert_eq!(sim.advance(1e4)?, if above < 2.05 { 10 } else { 640_000_000_000 }, "{above}");
    }
    Ok(())
}

#[test]
fn a_rewind_past_thousands_of_changes_of_course_forgets_what_was_known_of_them() -> Result {
    let mut sim = toy();
    let falling = sim.ship(Motion::at(in_toy("/b:0"), DVec3::Z * 2610.0));
    sim.run_ticks(1)?;
    let mut straight = Setup::new(Space::TICK_RATE, toy_rules()).restore(&sim.snapshot())?;
    sim.verbs().teleport(falling, low_orbit())?;
    sim.run_ticks(1)?;
    (0..5000).try_for_each(|_| sim.verbs().spawn(low_orbit()).map(drop))?;
    sim.run_ticks(1)?;
    sim.rewind_to(1)?;
    sim.run_ticks(SECOND)?;
    step_blindly(&mut straight, SECOND)?;
    assert_eq!(
        (sim.hash(), sim.chart().situation(falling)),
        (straight.hash(), Some(Situation::Flying))
    );
    Ok(())
}
