//! A client that comes back hears the events that it missed.

use crate::table::*;

/// Cuts the first guest's link until it has been lost, and then waits until it plays again.
fn interrupt(table: &mut Table, meanwhile: impl Fn(&mut Table)) {
    let peer = table.guests[0].peer;
    table.network.set_conditions_of(peer, Conditions::partition());
    for _ in 0..2 {
        table.run(1.0);
        meanwhile(table);
        table.run(2.0);
    }
    assert!(!table.guests[0].client.is_playing());
    table.network.set_conditions_of(peer, Conditions::new().delay(0.05));
    table.until(|table| table.guests[0].client.is_playing());
    table.run(1.0);
}

#[test]
fn a_player_or_a_spectator_hears_each_event_once_and_in_order_across_lost_connections() {
    for (mode, seats) in
        [Mode::State, Mode::Inputs].into_iter().flat_map(|own| [(own, 1), (own, 0)])
    {
        let mut table = Table::new(hosting(mode).timeout(2.0), start(rules(), 5));
        table.network.set_conditions(Conditions::new().delay(0.05));
        table.seat(table.joining().seats(seats));
        let heard = listen::<Chime>(&table.guests[0].sim);
        table.run(1.0);
        for _ in 0..2 {
            interrupt(&mut table, |_| {});
        }
        let chimes: Vec<_> = taken(&heard).iter().map(|chime| chime.0).collect();
        let is_unbroken = chimes.array_windows().all(|[earlier, later]| earlier + 3 == *later);
        assert!(chimes.len() > 90 && is_unbroken, "{mode:?}, {seats} seats: {chimes:?}");
    }
}

#[test]
fn what_was_hidden_while_a_player_was_away_stays_hidden() {
    let rules = rules().event::<Name>();
    let mut table = Table::new(hosting(Mode::State).timeout(2.0), start(rules, 0));
    table.seat(table.joining());
    let heard = listen::<Name>(&table.guests[0].sim);
    interrupt(&mut table, |table| {
        for (name, x, later_x) in [("near", 5.0, 500.0), ("far", 500.0, 5.0)] {
            let crier = table.edit().spawn(at(x, 0.0)).unwrap();
            table.edit().emit(Event::new(Name(name.into())).by(crier)).unwrap();
            table.run(0.2);
            table.edit().insert(crier, at(later_x, 0.0)).unwrap();
        }
    });
    assert_eq!(taken(&heard), [Name("near".into()), Name("near".into())]);
}

#[test]
fn what_the_host_tells_a_player_who_is_away_is_heard_once() {
    let rules = rules().event::<Name>();
    let mut table = Table::new(hosting(Mode::State).timeout(2.0), start(rules, 0));
    table.seat(table.joining());
    let heard = listen::<Name>(&table.guests[0].sim);
    let tell = |table: &mut Table| table.server.tell(Seat(0), Name("psst".into())).unwrap();
    tell(&mut table);
    table.run(1.0);
    interrupt(&mut table, tell);
    assert_eq!(taken(&heard).len(), 3);
}
