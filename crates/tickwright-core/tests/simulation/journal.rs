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

#[test]
fn an_edit_survives_a_re_run_in_which_it_came_to_nothing() -> Result {
    fn obey(orders: Commands<Order>, counts: Query<&Count>, mut deferred: Deferred) {
        for (_, Order(order)) in orders.iter() {
            let (entity, _) = counts.iter().next().unwrap();
            if order == 0 { deferred.despawn(entity) } else { deferred.insert(entity, Count(5)) }
        }
    }
    // One wrong guess despawns what the edit is for, and the other does what the edit does.
    for guess in [Order(0), Order(1)] {
        let mut sim = build(rules().system(obey));
        let entity = sim.spawn(Count(1))?;
        sim.run_ticks(3)?;
        sim.world_mut().insert(entity, Count(5))?;
        sim.run_ticks(2)?;
        let straight = sim.hash();

        sim.rewind_to(1)?;
        sim.undone_journal(1).unwrap().send(None, guess);
        sim.rerun_to(5)?;
        sim.rewind_to(1)?;
        sim.undone_journal(1).unwrap().clear();
        sim.rerun_to(5)?;
        assert_eq!(sim.hash(), straight);
    }
    Ok(())
}

#[test]
fn edits_that_cancel_out_do_not_change_where_slices_are_cut() -> Result {
    fn count_slices(mut counts: Query<&Count>, mut slices: ResMut<Count>) {
        counts.each_slice(|_, _| slices.0 += 1);
    }
    let edits: [fn(&mut World, Entity) -> Result<bool>; 2] = [
        |world, _| world.spawn(Count(0)).and_then(|passing| world.despawn(passing)),
        |world, bare| world.insert(bare, Count(0)).and_then(|()| world.remove::<Count>(bare)),
    ];
    for edit in edits {
        let mut sim = build(rules().system(count_slices));
        let (_, bare, _) = (sim.spawn(Count(0))?, sim.spawn(())?, sim.spawn(Count(0))?);
        sim.run_ticks(1)?;
        edit(sim.world_mut(), bare)?;
        sim.run_ticks(1)?;
        let straight = count(&sim);
        sim.rewind_to(1)?;
        sim.rerun_to(2)?;
        assert_eq!(count(&sim), straight);
    }
    Ok(())
}

#[test]
fn an_edit_made_again_does_not_take_an_id_that_a_correction_gave_away() -> Result {
    fn recruit(orders: Commands<Order>, mut deferred: Deferred) {
        orders.iter().for_each(|_| _ = deferred.spawn(Id::new("captain")));
    }
    let mut sim = build(rules().system(recruit));
    sim.run_ticks(1)?;
    sim.spawn(Id::new("captain"))?;
    sim.run_ticks(1)?;
    sim.rewind_to(0)?;
    sim.undone_journal(0).unwrap().send(None, Order(0));
    sim.rerun_to(2)?;
    assert!(sim.world().entities().map(|entity| sim.world().id(entity)).eq(["captain", "test-1"]));
    Ok(())
}
