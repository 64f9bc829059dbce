//! Events inside a tick, and how the outside hears them under rollback.

use std::collections::{BTreeMap, BTreeSet};

use tickwright_core::Prediction::{Cancelled, Happened};

use crate::fixture::*;

fn count_down(world: &mut World, ping: &Event<Ping>) -> Result {
    note(world, ping.0);
    if ping.0 > 0 { world.emit(Ping(ping.0 - 1)) } else { Ok(()) }
}

#[test]
fn events_are_queued_then_drained_first_in_first_out_in_passes() -> Result {
    let mut sim = build(rules().on(count_down));
    sim.world_mut().emit(Ping(2))?;
    sim.world_mut().emit(Ping(1))?;
    assert!(notes(&sim).is_empty());
    sim.run_ticks(1)?;
    assert_eq!(notes(&sim), ["2", "1", "1", "0", "0"]);
    Ok(())
}

#[test]
fn events_left_after_64_passes_are_named_and_stay_queued_as_state() -> Result {
    let mut sim = build(rules().on(count_down));
    sim.world_mut().emit(Ping(63))?;
    sim.run_ticks(1)?;
    sim.world_mut().emit(Ping(64))?;
    let error = sim.run_ticks(1).unwrap_err();
    assert!(error.causes()[0].message().contains("`Ping`"), "{error}");
    assert_eq!((sim.tick(), notes(&sim).len()), (2, 128));

    let mut twin = setup(sim.rules()).restore(&sim.snapshot())?;
    twin.run_ticks(1)?;
    assert_eq!(notes(&twin)[128..], ["0"]);
    Ok(())
}

#[test]
fn failing_handlers_stop_nothing_and_their_errors_come_together() -> Result {
    fn refuse(_: &mut World, ping: &Event<Ping>) -> Result {
        Err(format!("not {}", ping.0).into())
    }
    let mut sim = build(rules().on(refuse).on(count_down));
    let heard = confirmed_pings(sim.bus());
    sim.world_mut().emit(Ping(1))?;
    let error = sim.run_ticks(1).unwrap_err();
    let causes: Vec<_> = error.causes().iter().map(Error::to_string).collect();
    assert_eq!(causes, ["tick 0, `refuse`: not 1", "tick 0, `refuse`: not 0"]);
    assert_eq!((notes(&sim).len(), heard.take()), (2, vec![1, 0]));
    assert_eq!((error.kind(), sim.tick(), sim.run_ticks(1)?), (ErrorKind::Handlers, 1, 1));
    Ok(())
}

#[test]
fn an_event_with_the_games_own_origin_may_move_to_another_tick() -> Result {
    let mut sim = build(rules().system(|orders: Commands<Order>, mut deferred: Deferred| {
        for (_, order) in orders.iter() {
            deferred.emit::<Ping>(Event::new(Ping(order.0)).with_origin(Origin::key(&order)));
        }
    }));
    let heard = predicted_pings(sim.bus());
    sim.send(None, Order(1))?;
    sim.run_ticks(3)?;
    sim.rewind_to(0)?;
    sim.undone_journal(0).unwrap().clear();
    sim.undone_journal(2).unwrap().send(None, Order(1));
    sim.rerun_to(3)?;
    assert_eq!(heard.take(), [(1, Happened)]);
    Ok(())
}

/// Each of four entities pings, with the tick and its number, when an order has its bit.
fn chorus(entity: Entity, _: &Count, orders: Commands<Order>, tick: Tick, mut deferred: Deferred) {
    if orders.iter().any(|(_, order)| order.0 >> entity.number() & 1 == 1) {
        deferred.emit(Ping((tick.number() * 4 + entity.number()) as u32));
    }
}

fn roll_back_at_random(random: &mut Random, opaque: bool) -> Result {
    let solve = |mut cache: OpaqueMut<Cache>| cache.0 += 1;
    let rules = if opaque { rules().each(chorus).system(solve) } else { rules().each(chorus) };
    let fill = |world: &mut World| (0..4).try_for_each(|_| world.spawn(Count(0)).map(drop));
    let mut sim = setup(rules).fill(fill).build("test")?;
    let (confirmed, predicted) = (confirmed_pings(sim.bus()), predicted_pings(sim.bus()));
    let (mut orders, mut standing, mut sure) = (BTreeMap::<u64, u32>::new(), BTreeSet::new(), 0);
    sim.confirm(Confirm::Before(0))?;

    for _ in 0..80 {
        let (now, was_sure) = (sim.tick(), sure);
        match random.word() % 4 {
            0 => {
                sure = random.whole(sure..=now)?;
                sim.confirm(Confirm::Before(sure))?;
            }
            1 => {
                let back = random.whole(sure.max(sim.oldest_tick())..=now)?;
                sim.rewind_to(back)?;
                for tick in Vec::from_iter((back..now).filter(|_| random.word().is_multiple_of(2)))
                {
                    orders.insert(tick, random.word());
                    let journal = sim.undone_journal(tick).unwrap();
                    journal.clear();
                    journal.send(None, Order(orders[&tick]));
                }
                sim.rerun_to(random.whole(back..=now)?)?;
                sim.rewind_to(random.whole(back..=sim.tick())?)?;
                sim.rerun_to(now)?;
            }
            _ => {
                orders.insert(now, random.word());
                sim.send(None, Order(orders[&now]))?;
                sim.run_ticks(1)?;
            }
        }
        let pings = |ticks: std::ops::Range<u64>| -> Vec<u32> {
            let all = ticks.start as u32 * 4..ticks.end as u32 * 4;
            all.filter(|ping| orders[&u64::from(ping / 4)] >> (ping % 4) & 1 == 1).collect()
        };
        let news = predicted.take();
        assert_eq!(BTreeSet::from_iter(news.iter().map(|(ping, _)| ping)).len(), news.len());
        for (ping, news) in news {
            assert!(if news == Happened { standing.insert(ping) } else { standing.remove(&ping) });
        }
        assert_eq!(Vec::from_iter(standing.clone()), pings(0..sim.tick()));
        assert_eq!(confirmed.take(), pings(was_sure..sure));
    }
    Ok(())
}

#[test]
fn under_rollback_confirmed_events_come_once_and_predicted_ones_follow_the_truth() {
    for opaque in [false, true] {
        for_seeds(40, |random| roll_back_at_random(random, opaque).unwrap());
    }
}

#[test]
fn playing_on_cancels_what_the_dropped_ticks_emitted() -> Result {
    let mut sim = build(rules().system(echo).idle(|_| Idle::Always));
    let heard = predicted_pings(sim.bus());
    sim.run_ticks(3)?;
    sim.send(None, Order(1))?;
    sim.run_ticks(1)?;
    sim.rewind_to(0)?;
    sim.run_ticks(10)?;
    assert_eq!(heard.take(), [(1, Happened), (1, Cancelled)]);
    Ok(())
}
