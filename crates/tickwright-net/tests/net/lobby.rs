//! A room's lobby: who is there, chat, kicking, and a saved match's seats.

use tickwright_files::Save;

use crate::party::*;
use crate::table::*;

/// A host and guests who wait for the start.
fn waiting(guests: &[&str]) -> Party {
    let mut party = Party::new(0);
    party.host(options("host"), start(open_rules(), 20));
    party.server().open_lobby();
    for name in guests {
        party.run(1.0);
        party.join(options(name));
    }
    party.run(3.0);
    party
}

fn names(member: &Member) -> Vec<&str> {
    member.lobby().players.iter().map(|player| &*player.name).collect()
}

fn said(member: &Member) -> Vec<&str> {
    member.room.client().chat().map(|line| &*line.text).collect()
}

#[test]
fn everyone_sees_names_seats_pings_and_who_is_ready_and_no_tick_runs_before_the_start() {
    let mut party = waiting(&["Ada", "Ada"]);
    party[2].room.client_mut().set_ready(true);
    let tick = party.server().simulation().tick();
    party.run(40.0);
    for member in party.present() {
        assert_eq!(member.room.waiting(), Some(Waiting::Start));
        assert_eq!(names(member), ["host", "Ada", "Ada 2"]);
        for (index, player) in member.lobby().players.iter().enumerate() {
            assert_eq!(player.seats, [Seat(index as u16)]);
            assert_eq!((player.is_host, player.is_ready), (index == 0, index == 2));
            assert!(player.is_host || (40..100).contains(&player.ping_ms.unwrap()), "{player:?}");
        }
    }
    assert_eq!(party.server().simulation().tick(), tick);

    party.server().start();
    party.until_playing();
    party.run(1.0);
    assert!(!party[1].lobby().is_open && party[1].confirmed_tick() > 10);
    party.finish();
}

#[test]
fn names_and_chat_stay_one_line_of_plain_text() {
    let mut party = waiting(&["\u{1b}[2J\u{202e}Zoë\n名前 <b>"]);
    assert_eq!(names(&party[0])[1], "[2JZoë 名前 <b>");
    let client = party[1].room.client_mut();
    client.say("hi\n<host> {0} %s\u{7}🙂").unwrap();
    assert_says(client.say(&"é".repeat(201)), &["1 to 200 characters"]);
    assert_says(client.say("\n"), &["1 to 200 characters"]);
    party.run(0.5);
    for member in party.present() {
        assert_eq!(said(member), ["hi <host> {0} %s 🙂"]);
    }
}

#[test]
fn a_flood_of_chat_is_refused_to_its_sender_alone() {
    let mut party = waiting(&["Ada"]);
    for _ in 0..12 {
        party[1].room.client_mut().say("again").unwrap();
    }
    party.run(0.5);
    assert_eq!(said(&party[0]), ["again"; 8]);
    assert!(said(&party[1]).last().unwrap().contains("wait a moment"));
}

#[test]
fn a_kicked_guest_is_told_and_stays_out() {
    let mut party = waiting(&["Ada", "Bob"]);
    let [host, ada, _] = [0, 1, 2].map(|index| party[0].lobby().players[index].id);
    assert_says(party[2].room.kick(ada), &["only the host"]);
    assert_says(party[0].room.kick(host), &["their own player"]);
    party[0].room.kick(ada).unwrap();
    party.run(2.0);
    party[1].assert_was_told(Reason::Refused, "the host has removed you");
    assert_eq!(names(&party[2]), ["host", "Bob"]);

    let code = party.code();
    let again = party.add(party[1].machine.clone(), |hub| options("Eve").join(hub, code));
    party.run(2.0);
    party[again].assert_was_told(Reason::Refused, "the host has removed you");
}

#[test]
fn a_lobby_outlives_its_host() {
    let mut party = waiting(&["Ada", "Bob"]);
    party[2].room.client_mut().set_ready(true);
    party[0].leave();
    party.run(3.0);
    assert!(party.server().is_in_lobby());
    assert_eq!(names(&party[1]), ["Ada", "Bob"]);
    assert!(party[1].lobby().players[1].is_ready);
    party.server().start();
    party.until_playing();
    party.run(1.0);
    party.finish();
}

#[test]
fn a_saved_match_gives_everyone_their_own_seat_in_whatever_order_they_come() -> Result {
    let keys = [PlayerKey::new()?, PlayerKey::new()?, PlayerKey::new()?];
    let player = |index: usize| RoomOptions::new(named(&index.to_string()).key(keys[index]));
    let mut party = Party::new(0);
    party.host(player(0), start(open_rules(), 20));
    for index in [1, 2] {
        party.until_playing();
        party.join(player(index));
    }
    party.until_playing();
    party.run(1.0);
    let walkers = |world: &World| [0, 1, 2].map(|seat| walker(world, Seat(seat)).unwrap());
    let saved_walkers = walkers(party.server().simulation().world());
    let save = Save::from_bytes(&party.server().checkpoint().to_bytes(Default::default())?)?;

    // On another day, another of them hosts it.
    let mut party = Party::new(1);
    party.host(player(2).resume(&save), save.restore(open_rules())?);
    party.server().open_lobby();
    party.run(100.0);
    assert_eq!(names(&party[0]), ["0", "1", "2"]);
    assert_eq!(party[0].lobby().players[1].ping_ms, None);
    for options in [options("a stranger"), player(1), player(0)] {
        party.join(options);
        party.run(1.0);
    }
    party.server().start();
    party.until_playing();
    party.run(1.0);
    assert_eq!(Vec::from_iter(party.present().map(|member| member.seat().0)), [2, 3, 1, 0]);
    assert_eq!(walkers(party.server().simulation().world()), saved_walkers);
    party.finish();
    Ok(())
}

#[test]
fn a_player_whose_game_crashed_has_their_seat_again_by_their_key() -> Result {
    let key = PlayerKey::new()?;
    let mut party = Party::playing(0);
    party.join(RoomOptions::new(named("Ada").key(key)));
    party.until_playing();
    party.run(1.0);
    let own_walker = walker(party.server().simulation().world(), Seat(1));
    party[1].kill();
    party.run(5.0);
    let again = party.join(RoomOptions::new(named("Ada").key(key.to_string().parse()?)));
    party.until_playing();
    party[again].send(Act::Sign(1, 1));
    party.run(1.0);
    assert_eq!(party[again].seat(), Seat(1));
    assert_eq!(walker(party[again].sim.world(), Seat(1)), own_walker);
    assert_eq!(signatures(party[0].sim.world()), [Signature(1, 1)]);
    Ok(())
}

#[test]
fn a_match_that_waits_sends_a_fraction_of_what_it_does_when_it_runs() -> Result {
    let mut party = Party::new(0);
    party.host(options("host"), Simulation::new("yard", TickRate::hz(60), open_rules())?);
    party.server().open_lobby();
    party.join(options("guest"));
    let bytes_in_ten_seconds = |party: &mut Party| {
        party.run(3.0);
        let before = party[1].room.client().stats().bytes_in;
        party.run(10.0);
        party[1].room.client().stats().bytes_in - before
    };
    let waiting = bytes_in_ten_seconds(&mut party);
    party.server().start();
    let running = bytes_in_ten_seconds(&mut party);
    assert!(5 * waiting < running, "{waiting} and {running}");
    Ok(())
}
