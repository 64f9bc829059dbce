use crate::rig::*;

fn on_foot() -> Result<(Simulation, Entity)> {
    let mut sim = sim();
    let ship = sim.ship(low_orbit());
    let walker = sim.verbs().spawn_character(ship, site(EARTH, 0.0, 0.0))?;
    sim.run_ticks(1)?;
    Ok((sim, walker))
}

#[test]
fn a_character_is_teleported_to_another_body_faces_as_it_is_told_and_falls() -> Result {
    let (mut sim, walker) = on_foot()?;
    let there = site(MOON, 10.0, 20.0);
    sim.verbs().permit_flight(walker, true)?;
    sim.verbs().set_gait(walker, |gait| gait.sprint = true)?;
    sim.verbs().teleport(walker, Motion::at(there, DVec3::Y * 10.0).facing(DVec3::X))?;

    let character = sim.chart().character(walker)?;
    assert!(character.may_fly && character.gait.sprint && !character.is_grounded);
    assert_near(character.gait.heading, 90.0, 1e-6);
    assert_eq!(sim.chart().body_of(walker), Some(MOON));
    for motion in [sim.chart().motion(walker)?, sim.chart().previous(walker)?] {
        assert_eq!(motion.frame, there.into());
        assert!(motion.position.distance(DVec3::Y * 10.0) < 1e-6);
    }

    sim.run_ticks(5 * SECOND)?;
    assert!(sim.chart().character(walker)?.is_grounded);
    assert!(sim.chart().motion(walker)?.position.length() < 1e-6);
    Ok(())
}

#[test]
fn a_character_that_is_teleported_under_a_deck_stands_on_it() -> Result {
    let (mut sim, walker) = on_foot()?;
    let there = site(MOON, 10.0, 20.0);
    sim.verbs().place(Structure::new("deck", "deck", there).height(200.0))?;
    sim.verbs().teleport(walker, Motion::at(there, DVec3::NEG_Y * 50.0))?;
    assert_near(sim.chart().motion(walker)?.position.y, 200.0, 1e-6);
    Ok(())
}

#[test]
fn a_character_goes_to_the_body_that_is_there_whatever_the_frame() -> Result {
    let (mut sim, walker) = on_foot()?;
    let above = Motion::at(site(MOON, 0.0, 0.0), DVec3::Y * 100.0).moving(DVec3::Y * 5.0);
    let from_the_earth = sim.chart().galaxy().reframe(above, EARTH, sim.chart().seconds())?;
    sim.verbs().teleport(walker, from_the_earth)?;
    assert_eq!(sim.chart().body_of(walker), Some(MOON));
    sim.run_ticks(SECOND)?;
    assert_near(sim.chart().altitude(walker)?.unwrap(), 100.0 + 5.0 - 1.62 / 2.0, 0.02);
    Ok(())
}

#[test]
fn a_teleport_that_makes_no_sense_is_refused() -> Result {
    let (mut sim, walker) = on_foot()?;
    let hut = sim.verbs().place(Structure::new("hut", "hut", site(MOON, 0.0, 0.0)))?;
    let void = Motion::at_position(Position::from_light_years([200_000; 3]));
    assert_refused(&mut sim, "between the stars", |verbs| verbs.teleport(walker, void));
    assert_refused(&mut sim, "finite", |verbs| {
        verbs.teleport(walker, Motion::at(MOON, DVec3::NAN))
    });
    assert_refused(&mut sim, "move_structure", |verbs| verbs.teleport(hut, low_orbit()));
    Ok(())
}
