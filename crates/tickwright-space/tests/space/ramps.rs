use crate::rig::*;

#[test]
fn a_ramp_falls_from_the_edge_of_its_disk_and_a_character_walks_up_it() -> Result {
    let (mut sim, middle) = (sim(), site(MOON, 10.0, 20.0));
    let deck = Structure::new("deck", "deck", middle).height(200.0).radius(10.0);
    assert_refused(&mut sim, "ramp", |verbs| verbs.place(deck.clone().ramp(f64::NAN)));
    sim.verbs().place(deck.ramp(20.0))?;
    let ship = sim.ship(low_orbit());
    let walker = sim.verbs().spawn_character(ship, middle)?;
    let mut put = |south: f64| {
        sim.verbs().teleport(walker, Motion::at(middle, DVec3::Z * south))?;
        sim.chart().motion(walker).map(|motion| motion.position.y)
    };
    assert!(put(31.0)? < 100.0);
    assert_near(put(9.0)?, 200.0, 0.01);
    assert_near(put(26.0)?, 200.0 - 16.0 * Structure::RAMP_SLOPE, 0.01);

    sim.verbs().set_gait(walker, |gait| gait.forward = 1.0)?;
    sim.run_ticks(8 * SECOND)?;
    assert_near(sim.chart().motion(walker)?.position.y, 200.0, 0.01);
    Ok(())
}
