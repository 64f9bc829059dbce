//! Passing over ticks in which nothing happens.

use crate::fixture::*;
use crate::rollback::{Variant, equals_a_straight_run};

fn alarm_at(due: u64) -> Rules {
    (rules().system(move |tick: Tick, mut count: ResMut<Count>| {
        count.0 += u64::from(tick.number() == due);
    }))
    .idle(move |world| if world.tick().number() <= due { Idle::Until(due) } else { Idle::Always })
}

#[test]
fn skipping_gives_what_stepping_gives() {
    equals_a_straight_run(Variant { skips: true, opaque: false });
}

#[test]
fn it_does_so_with_opaque_state_too() {
    equals_a_straight_run(Variant { skips: true, opaque: true });
}

#[test]
fn a_skip_is_one_entry_and_any_tick_in_it_is_in_reach() -> Result {
    let mut sim = setup(alarm_at(1 << 40)).history(3).build("test")?;
    assert_eq!(sim.run_ticks(1 << 41)?, 1 << 41);
    assert_eq!((count(&sim), sim.metrics().ticks_run, sim.oldest_tick()), (1, 1, 0));
    sim.rewind_to(12_345)?;
    assert_eq!((count(&sim), sim.tick()), (0, 12_345));
    sim.rerun_to(1 << 41)?;
    assert_eq!(count(&sim), 1);
    Ok(())
}

#[test]
fn one_system_that_declares_nothing_stops_all_skipping() -> Result {
    let mut sim = build(alarm_at(5).system(|| {}));
    sim.run_ticks(10)?;
    assert_eq!(sim.metrics().ticks_skipped, 0);
    Ok(())
}

#[test]
fn an_event_that_waits_on_the_bus_enters_when_stepping_would_have_it() -> Result {
    let heard_in = |idle: Idle| -> Result<_> {
        let hear = |world: &mut World, _: &Event<Ping>| note(world, world.tick().number());
        let mut sim = build(rules().system(|| {}).idle(move |_| idle).on(hear));
        sim.bus().emit(Ping(1));
        sim.run_ticks(100).map(|_| notes(&sim))
    };
    assert_eq!(heard_in(Idle::No)?, ["0"]);
    assert_eq!(heard_in(Idle::Always)?, ["0"]);
    Ok(())
}

#[test]
fn joining_skips_in_a_rerun_from_a_keyframe_loses_no_reach() -> Result {
    let solve = |orders: Commands<Order>, mut cache: OpaqueMut<Cache>| {
        orders.iter().for_each(|_| cache.0 += 1);
    };
    let mut sim = build(rules().system(solve).idle(|_| Idle::Always));
    for tick in 0..15 {
        if tick == 14 {
            sim.send(None, Order(0))?;
        }
        sim.run_ticks(1)?;
    }
    sim.rewind_to(7)?;
    sim.rerun_to(15)?;
    assert_eq!(sim.oldest_tick(), 7);
    Ok(())
}

#[test]
fn a_system_need_look_no_further_than_the_next_tick_that_runs_anyway() -> Result {
    let heard = Heard::new();
    let own = heard.clone();
    let mut sim = build(alarm_at(40).system(|| {}).idle(move |world| {
        own.push(world.idle_horizon());
        Idle::Always
    }));
    sim.run_ticks(100)?;
    assert_eq!(heard.take(), [40, 100]);
    Ok(())
}

#[test]
fn a_feed_is_fed_at_the_tick_that_it_is_idle_until() -> Result {
    struct Sleeper(Heard<u64>);
    impl Feed for Sleeper {
        fn feed(&mut self, controls: &mut Controls<'_>) -> Result {
            self.0.push(controls.world().tick().number());
            Ok(())
        }
        fn idle(&self, world: &World) -> Idle {
            Idle::Until((world.tick().number() + 1).next_multiple_of(300))
        }
    }
    let (mut sim, mut driver, heard) = (build(rules()), Local::new(), Heard::new());
    driver.assign(Seat(0), Sleeper(heard.clone()));
    assert_eq!(driver.run_ticks(&mut sim, 1000)?, 1000);
    let later: Vec<_> = heard.take().into_iter().filter(|tick| *tick > 1).collect();
    assert_eq!(later, [300, 600, 900]);
    Ok(())
}

#[test]
fn a_frame_at_the_highest_warp_takes_a_bounded_number_of_steps_however_short_the_skips() -> Result {
    struct Dozing(u64, Heard<()>);
    impl Feed for Dozing {
        fn feed(&mut self, _: &mut Controls<'_>) -> Result {
            self.1.push(());
            Ok(())
        }
        fn idle(&self, world: &World) -> Idle {
            Idle::Until(world.tick().number() + self.0)
        }
    }
    for idle_ticks in [1, 2, 3, 100] {
        let (mut sim, mut driver, fed) = (build(rules()), Local::new(), Heard::new());
        driver.assign(Seat(0), Dozing(idle_ticks, fed.clone()));
        sim.set_warp(Simulation::MAX_WARP)?;
        assert_eq!(driver.advance(&mut sim, 0.05)?, 2000 * idle_ticks);
        assert_eq!(fed.take().len(), 2000);
        assert_eq!(sim.achieved_warp().round(), (2000 * idle_ticks) as f64);
    }
    Ok(())
}
