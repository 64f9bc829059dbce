//! What comes from outside, and how it is kept across rewinds.

use crate::fixture::*;
use crate::rollback::{Variant, equals_a_straight_run};

#[test]
fn rewinds_corrections_failures_and_snapshots_come_to_a_straight_run() {
    equals_a_straight_run(Variant { skips: false, opaque: false });
}

#[test]
fn they_do_so_with_opaque_state_too() {
    equals_a_straight_run(Variant { skips: false, opaque: true });
}

#[test]
fn what_comes_between_ticks_is_in_the_next_ticks_journal() -> Result {
    let mut sim = build(churning().input::<Pong>());
    sim.run_ticks(1)?;
    sim.spawn(Count(1))?;
    sim.send(Seat(2), Order(3))?;
    sim.set_input(Seat(2), Pong(4))?;
    assert!(sim.journal(1).is_none());
    sim.run_ticks(1)?;
    assert!(sim.journal(0).unwrap().is_empty());
    let journal = sim.journal(1).unwrap();
    assert!(journal.has_edits());
    assert_eq!(journal.commands()[0].get(), Some(Order(3)));
    assert_eq!(journal.input(Seat(2)), Some(Pong(4)));

    let mut peer = build(sim.rules());
    for tick in 0..2 {
        peer.submit(sim.journal(tick).unwrap())?;
        peer.run_ticks(1)?;
    }
    assert_eq!(peer.hash(), sim.hash());
    Ok(())
}

#[test]
fn a_rewind_lands_before_edits_and_playing_on_drops_them() -> Result {
    let (mut sim, mut straight) = (build(churning()), build(churning()));
    sim.run_ticks(2)?;
    let sealed = sim.hash();
    sim.spawn(Count(1))?;
    sim.run_ticks(2)?;
    sim.rewind_to(2)?;
    assert_eq!(sim.hash(), sealed);
    sim.run_ticks(1)?;
    straight.run_ticks(3)?;
    assert_eq!(sim.hash(), straight.hash());
    assert_eq!(refusal(sim.rerun_to(4)), ErrorKind::OutOfReach);
    Ok(())
}

#[test]
fn a_journal_with_an_unknown_command_is_refused_whole() -> Result {
    let (mut sim, mut journal) = (build(rules()), Journal::default());
    journal.send(None, Order(1));
    journal.send(None, Count(1));
    assert_eq!(refusal(sim.submit(&journal)), ErrorKind::Unregistered);
    sim.run_ticks(1)?;
    assert!(sim.journal(0).unwrap().is_empty());
    Ok(())
}
