//! Coming back to a seat as a new client, as a page does when it is reloaded.

use crate::table::*;

#[test]
fn a_ticket_brings_a_new_client_back_to_its_seat_and_its_commands_run() -> Result {
    for mode in MODES {
        let mut table = Table::new(hosting(mode), start(rules(), 0));
        let first = table.seat(table.joining());
        table.seat(table.joining());
        table.guests[first].send(Act::Sign(0, 0));
        table.run(1.0);
        // The second has the higher seat, and the lower is then free.
        drop(table.guests.remove(first));
        table.run(1.0);

        for count in 1..4 {
            table.guests[0].send(Act::Sign(1, count));
            table.run(1.0);
            let old = table.guests.remove(0).client;
            let kept = old.ticket().unwrap().to_string();
            old.suspend();
            table.run(1.0);
            let new = table.seat(table.joining().ticket(kept.parse()?));
            assert_eq!(table.guests[new].seat(), Seat(1));
        }
        assert_eq!((table.signatures().len(), table.world().seats().count()), (4, 1));
        table.finish(mode);
    }
    Ok(())
}

#[test]
fn one_whose_ticket_is_no_longer_good_joins_as_anyone_does() -> Result {
    let mut table = Table::yard(Mode::State, 0.0);
    table.seat(table.joining());
    let guest = table.seat(table.joining().ticket("7".repeat(32).parse()?));
    assert_eq!(table.guests[guest].seat(), Seat(1));
    assert!(table.guests[0].client.is_playing());
    assert_says("7".parse::<Ticket>(), &["32 hexadecimal digits"]);
    Ok(())
}

#[test]
fn a_client_that_has_left_lets_go_of_its_transport() -> Result {
    let mut table = Table::yard(Mode::State, 0.0);
    let guest = table.seat(table.joining());
    let Guest { client, sim, received, .. } = &mut table.guests[guest];
    assert_eq!(std::sync::Arc::strong_count(received), 2);
    client.leave(sim)?;
    assert_eq!(std::sync::Arc::strong_count(received), 1);
    Ok(())
}
