//! Where a game states a precision, each change is sent once on a link that loses nothing, and a loss there
//! is soon made good.

use crate::table::*;

#[derive(State, Clone)]
struct Spark(Vec<u32>);

#[derive(State, Clone)]
struct Glow(#[state(precision = 0.1)] f32);

/// Each tick brings 400 bytes that nothing could foresee.
fn sparkle(world: &mut World) -> Result {
    let words = (0..100).map(|_| world.random().word()).collect();
    world.spawn((Spark(words), Plan(world.tick().number()))).map(drop)
}

const DELAY: f64 = 0.1;

fn sparkling(conditions: Conditions) -> Table {
    sparkling_under(open_rules().component::<Glow>(), conditions)
}

fn sparkling_under(rules: Rules, conditions: Conditions) -> Table {
    let rules = rules.component::<Spark>().system(sparkle);
    let mut table = Table::new(hosting(Mode::State).bandwidth(100_000), start(rules, 0));
    table.network.set_conditions(conditions);
    table.seat(table.joining());
    table
}

fn bytes_per_tick(table: &mut Table) -> usize {
    taken(&table.guests[0].received);
    table.run(2.0);
    taken(&table.guests[0].received).len() / 40
}

/// The most ticks that the guest is behind the server, over some time.
fn worst_lag(table: &mut Table, seconds: f64) -> u64 {
    let lags = (0..(seconds / FRAME) as u32).map(|_| {
        table.frame();
        table.server.simulation().tick() - table.guests[0].client.stats().confirmed_tick
    });
    lags.max().unwrap()
}

fn black_out(table: &mut Table, seconds: f64) {
    table.network.set_conditions(Conditions::new().delay(DELAY).loss(1.0));
    table.run(seconds);
    table.network.set_conditions(Conditions::new().delay(DELAY));
}

#[test]
fn a_change_goes_once_on_a_clean_link_and_until_it_is_acknowledged_on_one_that_loses() {
    let clean = bytes_per_tick(&mut sparkling(Conditions::new().delay(DELAY)));
    assert!((400..560).contains(&clean), "{clean}");
    let lossy = bytes_per_tick(&mut sparkling(Conditions::new().delay(DELAY).loss(0.2)));
    assert!(lossy > 3 * clean, "{lossy}");
}

#[test]
fn on_a_link_that_loses_or_reorders_a_little_a_change_goes_twice_and_seldom_holds_a_client_up() {
    let link = Conditions::new().delay(DELAY);
    for conditions in [link.loss(0.002), link.loss(0.01), link.reordering(0.01)] {
        let mut table = sparkling(conditions);
        table.run(10.0);
        let usual = worst_lag(&mut table, 0.2);
        let mut bytes = 0;
        let mut held_up = 0;
        for _ in 0..10 {
            bytes += bytes_per_tick(&mut table) / 10;
            held_up += usize::from(worst_lag(&mut table, 2.0) > usual + 2);
        }
        assert!(bytes < 2 * 560 && held_up <= 1, "{bytes} and {held_up} with {conditions:?}");
    }
}

#[test]
fn a_first_loss_holds_a_client_up_for_about_a_round_trip_and_the_next_does_not() {
    let mut table = sparkling(Conditions::new().delay(DELAY));
    let usual = worst_lag(&mut table, 1.0);
    black_out(&mut table, 0.05);
    let first = worst_lag(&mut table, 1.0);
    assert!((usual + 3..=usual + 8).contains(&first), "{first} against {usual}");
    black_out(&mut table, 0.05);
    let second = worst_lag(&mut table, 1.0);
    assert!(second <= usual + 1, "{second} against {usual}");
}

#[test]
fn a_client_catches_up_after_a_loss_of_any_length_even_if_a_huge_update_follows() -> Result {
    for seconds in [0.05, 0.5, 4.0] {
        let mut table = sparkling(Conditions::new().delay(DELAY));
        black_out(&mut table, seconds);
        let mut random = Random::new(1);
        for _ in 0..5000 {
            table.edit().paged_vec_mut()?.push(Signature(random.word(), random.word()));
        }
        table.run(6.0);
        assert!(worst_lag(&mut table, 0.5) < 6, "after {seconds} s");
        assert_eq!(table.guests[0].sim.world().paged_vec::<Signature>()?.len(), 5000);
    }
    Ok(())
}

#[test]
fn with_no_stated_precision_a_loss_costs_only_its_own_update() {
    let mut table = sparkling_under(open_rules(), Conditions::new().delay(DELAY));
    let usual = worst_lag(&mut table, 3.0);
    black_out(&mut table, 0.05);
    let after_loss = worst_lag(&mut table, 1.0);
    assert!(after_loss <= usual + 2, "{after_loss} against {usual}");
}
