//! Nobody is favoured among those who send a command for the same tick.

use crate::table::*;

/// The sender of the first command of each tick that has all of theirs.
#[derive(State, Clone, Default)]
struct Wins(Vec<u16>);

#[derive(State, Clone)]
struct Grab(u16);

const TIES: usize = 400;

fn contest(senders: usize) -> Simulation {
    let judge = move |grabs: Commands<Grab>, mut wins: ResMut<Wins>| {
        let grabs: Vec<_> = grabs.iter().map(|(_, grab)| grab.0).collect();
        if grabs.len() == senders {
            wins.0.push(grabs[0]);
        }
    };
    let rules = Rules::new().resource(Wins::default()).system(judge);
    Simulation::new("contest", TickRate::hz(60), rules).unwrap()
}

fn grab(controls: &mut Controls) -> Result {
    controls.send(Grab(controls.seat().0))
}

fn wins(world: &World) -> &[u16] {
    &world.resource::<Wins>().unwrap().0
}

/// Each wins about its share, of all the ties and of those in any rhythm.
#[track_caller]
fn assert_fair(wins: &[u16], senders: u16) {
    for every in [1, 2, 3, 4] {
        let ties: Vec<_> = wins.iter().step_by(every).take(TIES).collect();
        assert_eq!(ties.len(), TIES);
        for sender in 0..senders {
            let won = ties.iter().filter(|winner| ***winner == sender).count();
            let share = TIES / usize::from(senders);
            assert!(won.abs_diff(share) < 35, "sender {sender} won {won} of {TIES}");
        }
    }
}

#[test]
fn two_clients_with_equal_links_win_about_as_many_ties() {
    for mode in MODES {
        let mut table = Table::new(hosting(mode), contest(2));
        table.network.set_conditions(Conditions::new().delay(0.03));
        (0..2).for_each(|_| _ = table.seat(table.joining().feed(grab)));
        table.until(|table| wins(table.world()).len() >= 4 * TIES);
        assert_fair(wins(table.world()), 2);
    }
}

#[test]
fn so_do_a_client_the_bots_and_the_host() {
    let hosting = hosting(Mode::State).bots(|_| vec![(Seat(1), grab), (Seat(2), grab)]);
    let mut table = Table::new(hosting, contest(4));
    table.seat(table.joining().feed(grab));
    for _ in 0..5 * TIES {
        table.server.simulation_mut().send(None, Grab(3)).unwrap();
        table.frame();
    }
    assert_fair(wins(table.world()), 4);
}

#[test]
fn so_do_two_players_who_share_a_client() {
    let mut table = Table::new(hosting(Mode::State), contest(2));
    table.seat(table.joining().seats(2).feed(grab).feed(grab));
    table.until(|table| wins(table.world()).len() >= 4 * TIES);
    assert_fair(wins(table.world()), 2);
}

#[test]
fn so_do_players_on_one_machine() -> Result {
    let (mut sim, mut local) = (contest(3), Local::new());
    (0..3).for_each(|seat| _ = local.assign(Seat(seat), grab));
    local.run_ticks(&mut sim, 4 * TIES as u64)?;
    assert_fair(wins(sim.world()), 3);
    Ok(())
}

#[test]
fn the_hosts_commands_keep_their_order_whichever_seats_they_are_for() -> Result {
    let mut table = Table::new(hosting(Mode::State), contest(3));
    for _ in 0..20 {
        for (nth, from) in (0..).zip([Some(Seat(5)), None, Some(Seat(2))]) {
            table.server.simulation_mut().send(from, Grab(nth))?;
        }
        table.server.step()?;
    }
    assert_eq!(wins(table.world()), [0; 20]);
    Ok(())
}
