//! From a rewind or a snapshot, the ticks give what they give straight through.

use std::collections::BTreeMap;

use crate::yard::Order;
use crate::*;

#[test]
fn a_collapsing_stack_and_its_snapshot_are_equal_at_every_tick() -> Result {
    let mut sim = floored()?;
    let mut top = sim.spawn(())?;
    for level in 0..20 {
        top = sim.spawn(cube(0.06 * f64::from(level), 0.5 + f64::from(level), 0.0))?;
    }
    sim.run_ticks(90)?;
    assert!(get::<Velocity>(&sim, top).linear.length() > 0.5);

    let snapshot = sim.snapshot();
    let mut copy = setup(rules()).restore(&snapshot)?;
    yard::assert_stay_equal(&mut sim, &mut copy, 270);
    assert!(place(&sim, top).y < 10.0);
    Ok(())
}

#[test]
fn every_depth_of_rewind_at_every_tick_lands_on_the_straight_run() -> Result {
    let mut straight = yard::start()?;
    let mut hashes = vec![straight.hash()];
    for _ in 0..70 {
        straight.run_ticks(1)?;
        hashes.push(straight.hash());
    }
    assert!(straight.world().resource::<yard::Din>()?.0 > 10.0);

    let mut sim = yard::start()?;
    for now in 1..=70 {
        sim.run_ticks(1)?;
        for depth in [2, 6, 0, 8, 1, 7, 3, 5, 4].into_iter().filter(|depth| *depth <= now) {
            sim.rewind_to(now - depth)?;
            assert_eq!(sim.hash(), hashes[(now - depth) as usize]);
            sim.rerun_to(now)?;
            assert_eq!(sim.hash(), hashes[now as usize], "{depth} back from {now}");
        }
    }
    Ok(())
}

/// Orders arrive up to 8 ticks late. Gives the ticks that they were for.
fn play_with_corrections(sim: &mut Simulation, seed: u32) -> Result<BTreeMap<u64, Vec<Order>>> {
    let mut random = Random::new(seed);
    let mut orders = BTreeMap::<u64, Vec<Order>>::new();
    sim.run_ticks(8)?;
    while sim.tick() < 250 {
        sim.run_ticks(random.whole(1..=9)?)?;
        let now = sim.tick();
        let meant = random.whole(sim.oldest_tick()..=now - 1)?;
        let order = Order::random(&mut random)?;
        sim.rewind_to(meant)?;
        sim.undone_journal(meant).ok_or("it was undone")?.send(Seat(0), order.clone());
        sim.rerun_to(now)?;
        orders.entry(meant).or_default().push(order);
    }
    Ok(orders)
}

pub fn assert_corrections_give_the_straight_run(physics: Physics, seed: u32) -> Result {
    let start = || setup(yard::rules_with(physics)).fill(yard::fill).build("yard");
    let mut corrected = start()?;
    let orders = play_with_corrections(&mut corrected, seed)?;

    // This one goes through bytes after every order, and so shows what a blob leaves out too.
    let mut straight = start()?;
    for (tick, orders) in orders {
        straight.run_ticks(tick - straight.tick())?;
        for order in orders {
            straight.send(Seat(0), order)?;
        }
        straight.run_ticks(1)?;
        let bytes = straight.snapshot().to_bytes()?;
        straight = setup(yard::rules_with(physics)).restore(&Snapshot::from_bytes(&bytes)?)?;
    }
    straight.run_ticks(corrected.tick() - straight.tick())?;
    assert_eq!(corrected.hash(), straight.hash(), "with seed {seed}");
    Ok(())
}

#[test]
fn corrected_journals_give_what_the_right_ones_would_have() -> Result {
    (0..12).try_for_each(|seed| assert_corrections_give_the_straight_run(Physics::new(), seed))
}

#[test]
fn edits_between_ticks_are_made_again_in_a_rerun() -> Result {
    let mut sim = yard::start()?;
    sim.run_ticks(40)?;
    let ball = sim.spawn((at(1.0, 3.0, 0.0), Body::dynamic(), Collider::ball(0.5)))?;
    sim.run_ticks(2)?;
    edit::<Velocity>(&mut sim, ball).linear.x = -20.0;
    sim.world_mut().despawn(Entity::from_number(3))?;
    sim.run_ticks(4)?;
    let mut copy = setup(yard::rules()).restore(&sim.snapshot())?;

    sim.rewind_to(38)?;
    sim.rerun_to(46)?;
    yard::assert_stay_equal(&mut sim, &mut copy, 30);
    Ok(())
}

#[test]
fn a_tick_that_fails_after_physics_takes_its_step_back() -> Result {
    #[derive(State, Clone)]
    struct Trip;
    let trip = |trips: Commands<Trip>| match trips.iter().next() {
        Some(_) => Err("tripped".into()),
        None => Ok(()),
    };
    let rules = yard::rules().system_in(Stage::Physics, trip);
    let mut sim = setup(rules.clone()).fill(yard::fill).build("yard")?;
    sim.run_ticks(43)?;
    let mut copy = setup(rules).restore(&sim.snapshot())?;

    sim.send(Seat(0), Trip)?;
    assert!(sim.run_ticks(1).is_err());
    sim.rewind_to(43)?;
    yard::assert_stay_equal(&mut sim, &mut copy, 30);
    Ok(())
}

#[test]
fn check_mode_finds_nothing() -> Result {
    let mut sim = yard::start()?;
    let finding = Checker::new(&mut sim)?.run_ticks(&mut Local::new(), 100)?;
    assert!(finding.is_none(), "{finding:?}");
    Ok(())
}
