//! Showing spectators the match late.

use crate::table::*;

const DELAY: f64 = 3.0;
/// The same, in ticks.
const LATE: u64 = 60;

fn delayed(mode: Mode, sheep: u32) -> Table {
    let hosting = hosting(mode).spectators_see_all().spectator_delay(DELAY).timeout(2.0);
    let table = Table::new(hosting, start(rules(), sheep));
    table.network.set_conditions(Conditions::new().delay(0.02).loss(0.05));
    table
}

/// How many ticks a guest's latest word of the server is behind it.
fn lateness(table: &Table, guest: usize) -> u64 {
    table.server.simulation().tick() - table.guests[guest].client.stats().confirmed_tick
}

#[test]
fn a_spectator_is_sent_nothing_sooner_than_the_delay_and_sees_the_match_to_its_end() {
    for mode in MODES {
        let mut table = delayed(mode, 20);
        let player = table.seat(table.joining().feed(wanderer(1)));
        let spectator = table.invite(table.joining().seats(0));
        let chimes = listen::<Chime>(&table.guests[spectator].sim);
        table.run(DELAY);
        assert!(!table.guests[spectator].client.is_playing());
        table.run(1.0);
        // The delay is in seconds, and a fair match that waits for a lost input has fewer ticks in them.
        let least = if mode == Mode::Fair { LATE - 5 } else { LATE };
        for _ in 0..300 {
            table.frame();
            let late = lateness(&table, spectator);
            assert!((least..LATE + 10).contains(&late), "{mode:?}: {late}");
            assert!(lateness(&table, player) < 10);
            let now = table.server.simulation().tick();
            assert!(taken(&chimes).iter().all(|chime| chime.0 + least <= now));
        }
        assert!(table.guests[spectator].sim.world().entity_count() > 20);

        table.guests[player].send(Act::End);
        table.until(|table| table.server.simulation().is_over());
        table.server.close().unwrap();
        table.until(|table| table.server.is_closed());
        table.run(1.0);
        assert_eq!(table.guests[spectator].reason(), Some(Reason::Over));
        assert_eq!(table.guests[spectator].sim.tick(), table.server.simulation().tick());
    }
}

#[test]
fn neither_coming_back_nor_the_servers_stopping_cuts_the_delay_short() {
    for mode in [Mode::State, Mode::Inputs] {
        let hosting = hosting(mode).spectators_see_all().spectator_delay(8.0).timeout(2.0);
        let mut table = Table::new(hosting, start(rules(), 20));
        table.seat(table.joining().seats(0));
        let chimes = listen::<Chime>(&table.guests[0].sim);
        let peer = table.guests[0].peer;
        table.run(1.0);
        table.network.set_conditions_of(peer, Conditions::partition());
        table.run(3.0);
        table.network.set_conditions_of(peer, Conditions::new());
        for _ in 0..60 * 12 {
            table.frame();
            assert!(lateness(&table, 0) >= 160);
        }
        assert!(table.guests[0].client.is_playing());
        table.server.close().unwrap();
        table.until(|table| table.guests[0].reason().is_some());
        assert!(lateness(&table, 0) >= 50);
        let chimes: Vec<_> = taken(&chimes).iter().map(|chime| chime.0).collect();
        assert!(chimes.len() > 100 && chimes.array_windows().all(|[a, b]| a + 3 == *b));
    }
}

#[test]
fn a_state_that_is_more_than_may_wait_for_a_client_reaches_a_delayed_one() -> Result {
    #[derive(State, Clone)]
    struct Noise([u32; 32]);
    let hosting = hosting(Mode::Inputs).bandwidth(4_000_000).spectator_delay(1.0);
    let mut table = Table::new(hosting, start(rules().paged_vec::<Noise>(), 0));
    let mut random = Random::new(1);
    let mut noise = table.edit().paged_vec_mut::<Noise>()?;
    (0..100_000).for_each(|_| noise.push(Noise(std::array::from_fn(|_| random.word()))));
    table.run(0.1);
    table.seat(table.joining().seats(0));
    assert_eq!(table.guests[0].reason(), None);
    Ok(())
}

#[test]
fn a_delay_that_makes_no_sense_is_refused() {
    for seconds in [-1.0, 601.0, f64::NAN] {
        let hosting = hosting(Mode::State).spectator_delay(seconds);
        assert_says(hosting.start(start(rules(), 0), in_process().0), &["from 0 to 600"]);
    }
}
