//! Events that are read once a frame.

use crate::fixture::*;

fn numbers(inbox: &Inbox<Ping>) -> Vec<u32> {
    inbox.take().iter().map(|ping| ping.0).collect()
}

fn ping(sim: &mut Simulation, number: u32) -> Result {
    sim.world_mut().emit(Ping(number))?;
    sim.run_ticks(1).map(drop)
}

#[test]
fn a_predicted_event_comes_at_once_and_once_unless_it_is_cancelled_first() -> Result {
    let mut sim = build(rules());
    let (confirmed, predicted) = (sim.bus().inbox(), sim.bus().predicted_inbox());
    sim.confirm(Confirm::Before(0))?;
    ping(&mut sim, 1)?;
    assert_eq!((numbers(&confirmed), numbers(&predicted)), (vec![], vec![1]));

    sim.rewind_to(0)?;
    sim.rerun_to(1)?;
    ping(&mut sim, 2)?;
    sim.rewind_to(1)?;
    sim.run_ticks(1)?;
    sim.confirm(Confirm::EveryTick)?;
    assert_eq!((numbers(&confirmed), numbers(&predicted)), (vec![1], vec![]));
    Ok(())
}

#[test]
fn one_that_is_full_keeps_the_latest() -> Result {
    let mut sim = build(rules());
    let inbox = sim.bus().inbox().with_capacity(2);
    for number in 1..=5 {
        ping(&mut sim, number)?;
    }
    assert_eq!(numbers(&inbox), [4, 5]);
    Ok(())
}
