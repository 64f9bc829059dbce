use std::sync::mpsc::channel;

use crate::rig::*;

#[test]
fn the_loss_of_a_characters_vessel_is_reported_once_even_while_ticks_are_skipped() -> Result {
    let mut sim = sim();
    let (sender, heard) = channel();
    sim.bus().subscribe(move |event: &Event<Happening>| _ = sender.send(event.sender));
    let [lost, spared] = [(); 2].map(|()| sim.ship(low_orbit()));
    let stranded = sim.verbs().spawn_character(lost, site(MOON, 0.0, 0.0))?;
    let other = sim.verbs().spawn_character(spared, site(MOON, 0.0, 0.0))?;
    sim.run_ticks(DAY)?;

    sim.world_mut().despawn(lost)?;
    sim.run_ticks(DAY)?;
    assert!(sim.world().contains(stranded) && sim.world().contains(other));
    assert_eq!(Vec::from_iter(heard.try_iter()), [Some(stranded)]);
    assert_eq!(sim.chart().log(1)?[0].tick, DAY);
    Ok(())
}

#[test]
fn it_can_be_given_another_vessel() -> Result {
    let mut sim = sim();
    let [first, second] = [(); 2].map(|()| sim.ship(low_orbit()));
    let walker = sim.verbs().spawn_character(first, site(MOON, 0.0, 0.0))?;
    sim.world_mut().despawn(first)?;
    assert_refused(&mut sim, "have to be a vessel", |verbs| verbs.set_vessel(walker, first));
    assert_refused(&mut sim, "not a vessel", |verbs| verbs.set_vessel(walker, walker));
    sim.verbs().set_vessel(walker, second)?;
    sim.run_ticks(1)?;
    assert_eq!(sim.chart().character(walker)?.vessel, second);

    sim.world_mut().despawn(second)?;
    sim.run_ticks(1)?;
    assert_eq!(sim.history(), [(1, Happening::VesselLost { vessel: second })]);
    Ok(())
}

#[test]
fn a_client_that_predicts_reports_no_loss_of_a_vessel_that_it_is_not_sent() -> Result {
    let mut sim = sim();
    let hidden = sim.ship(low_orbit());
    let walker = sim.verbs().spawn_character(hidden, site(MOON, 0.0, 0.0))?;
    sim.world_mut().despawn(hidden)?;
    sim.begin_partial_prediction(0, &Vec::new())?;
    sim.run_ticks(2)?;
    assert!(sim.chart().character(walker)?.is_grounded && sim.history().is_empty());
    Ok(())
}
