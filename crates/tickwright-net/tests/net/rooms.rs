//! Finding a room, by its code, from the list or by a quick match, and what the hub refuses.

use crate::party::*;
use crate::table::*;

fn matchmaker(party: &Party, joining: &Joining) -> Matchmaker {
    Matchmaker::new(party.machine().connect(), joining)
}

/// Runs the party and its matchmakers until each has the answer.
fn ask<T>(
    party: &mut Party,
    matchmakers: &mut [Matchmaker],
    answer: impl Fn(&Matchmaker) -> Option<T>,
) -> Vec<T> {
    for _ in 0..600 {
        party.frame();
        for matchmaker in matchmakers.iter_mut() {
            matchmaker.advance(FRAME).unwrap();
        }
        if let Some(answers) = matchmakers.iter().map(&answer).collect() {
            return answers;
        }
    }
    panic!("the hub did not answer");
}

fn list(party: &mut Party, joining: &Joining) -> Vec<RoomListing> {
    let mut matchmakers = [matchmaker(party, joining)];
    ask(party, &mut matchmakers, |own| own.rooms().map(<[_]>::to_vec)).remove(0)
}

fn quick_matches(party: &mut Party, count: usize) -> Vec<Found> {
    let mut matchmakers: Vec<_> = (0..count).map(|_| matchmaker(party, &named(""))).collect();
    matchmakers.iter_mut().for_each(Matchmaker::quick_match);
    ask(party, &mut matchmakers, |own| own.found().cloned())
}

fn public(name: &str, seats: u16) -> RoomOptions {
    options(name).public().hosting(move |hosting| hosting.seats(seats))
}

#[test]
fn a_code_in_any_case_leads_to_the_match() {
    let mut party = Party::playing(0);
    let code = party.code().to_string();
    assert!(code.len() <= 8, "{code}");
    for typed in [code.to_lowercase(), format!(" {}-{} ", &code[..3], &code[3..])] {
        party.add(party.machine(), |hub| options("guest").join(hub, typed.parse()?));
    }
    party.until_playing();
    assert_eq!(party[1].room.path(), Some(Path::Direct));
    party[1].send(Act::Sign(1, 1));
    party.run(1.0);
    party.finish();
    assert_eq!(signatures(party[2].sim.world()), [Signature(1, 1)]);
}

#[test]
fn a_guest_of_another_game_or_version_is_told_which() {
    let mut party = Party::playing(0);
    let other_game = party.join(RoomOptions::new(Joining::new(open_rules().game("chess"))));
    let other_version = party.join(RoomOptions::new(Joining::new(open_rules().version(9))));
    party.run(1.0);
    party[other_game].assert_was_told(Reason::Rules, r#"plays "yard", and this is "chess""#);
    party[other_version].assert_was_told(Reason::Rules, "this is version 9");
}

#[test]
fn guesses_at_codes_run_out_for_one_address_and_come_back() {
    let mut party = Party::playing(0);
    let (guesser, code) = (party.machine(), party.code());
    let try_code = |party: &mut Party, code: RoomCode| {
        let member = party.add(guesser.clone(), |hub| options("guesser").join(hub, code));
        party
            .until(|party| party[member].reason().is_some() || party[member].room.code().is_some());
        member
    };
    for _ in 0..20 {
        let member = try_code(&mut party, "CCCCCC".parse().unwrap());
        party[member].assert_was_told(Reason::NotFound, "no room has the code CCCCCC");
    }
    let member = try_code(&mut party, code);
    party[member].assert_was_told(Reason::Limit, "too many wrong codes");

    party.join(options("a neighbour"));
    party.run(10.0);
    try_code(&mut party, code);
    party.until_playing();
    assert_eq!(party.present().count(), 3);
}

#[test]
fn one_address_opens_only_so_many_rooms() {
    let mut party = Party::new(0);
    let machine = party.machine();
    for _ in 0..17 {
        party.add(machine.clone(), |hub| options("host").host(hub, start(open_rules(), 0)));
    }
    party.run(1.0);
    assert_eq!(party.present().count(), 16);
    party[16].assert_was_told(Reason::Limit, "too many rooms");
    let elsewhere = party.host(options("host"), start(open_rules(), 0));
    assert!(party[elsewhere].is_present());
}

#[test]
fn a_hub_that_is_not_there_is_named() {
    let mut party = Party::new(0);
    party.hub.stop();
    party.host(options("host"), start(open_rules(), 0));
    party[0].assert_was_told(Reason::Lost, "the simulated hub does not answer");
}

#[test]
fn long_frames_are_not_taken_for_a_hub_that_does_not_answer() -> Result {
    let hub = SimulatedHub::new(0);
    let (mut room, mut sim) =
        options("host").host(hub.machine().connect(), start(open_rules(), 0))?;
    for seconds in [FRAME, 15.0, 15.0] {
        room.advance(&mut sim, seconds)?;
    }
    for _ in 0..60 {
        hub.advance(FRAME);
        room.advance(&mut sim, FRAME)?;
    }
    assert!(room.code().is_some());
    Ok(())
}

#[test]
fn the_list_has_the_public_rooms_of_this_game_and_version_alone() {
    let mut party = Party::new(0);
    let listed = party.host(public("Ada\n\u{202e}<b>", 4), start(open_rules(), 0));
    party.host(options("private"), start(open_rules(), 0));
    let newer = || open_rules().version(9);
    party.host(RoomOptions::new(Joining::new(newer())).public(), start(newer(), 0));
    party.run(1.0);

    let [room] = &list(&mut party, &named(""))[..] else { panic!("not one room") };
    assert_eq!((room.code, room.players, room.seats), (party.code(), 1, 4));
    assert_eq!((&*room.title, &*room.level), ("Ada <b>", "yard"));
    assert_eq!(list(&mut party, &Joining::new(newer())).len(), 1);

    party[listed].leave();
    party.run(1.0);
    assert_eq!(list(&mut party, &named("")), []);
}

#[test]
fn quick_matches_fill_the_free_seats_and_no_more() {
    let mut party = Party::new(0);
    party.host(public("host", 3), start(open_rules(), 0));
    party.run(1.0);
    let room = Found::Room(party.code());
    assert_eq!(quick_matches(&mut party, 3), [room.clone(), room, Found::Nothing]);
}

#[test]
fn two_who_ask_at_once_meet_in_the_room_of_the_first() {
    let mut party = Party::new(0);
    let mut matchmakers = [(); 2].map(|()| matchmaker(&party, &named("")));
    matchmakers.iter_mut().for_each(Matchmaker::quick_match);
    let found = |own: &Matchmaker| own.found().cloned();
    assert_eq!(ask(&mut party, &mut matchmakers[..1], found), [Found::Nothing]);
    party.host(public("first", 2), start(open_rules(), 0));
    assert_eq!(ask(&mut party, &mut matchmakers[1..], found), [Found::Room(party.code())]);
}

#[test]
fn a_direct_match_does_not_notice_a_restart_of_the_hub_and_keeps_its_code() {
    let mut party = Party::playing(2);
    let (code, before) = (party.code(), party[1].confirmed_tick());
    party.hub.stop();
    party.run(60.0);
    assert!(party[1].confirmed_tick() - before >= 1199);
    assert!(party.present().all(|own| !own.news.iter().any(|n| matches!(n, News::Interrupted))));

    party.hub.start();
    party.run(2.0);
    party.add(party.machine(), |hub| options("late").join(hub, code));
    party.until_playing();
    assert_eq!(party.present().count(), 4);
    party.finish();
}

#[test]
fn a_relayed_match_comes_back_after_a_restart_of_the_hub() {
    for seconds_down in [0.1, 3.0, 15.0] {
        let mut party = Party::playing(0);
        let code = party.code();
        for _ in 0..2 {
            party.add(party.machine(), |hub| options("guest").join(hub.relayed(), code));
        }
        party.until_playing();
        party.run(1.0);
        assert_eq!(party[1].room.path(), Some(Path::Relayed));
        let seats = [party[1].seat(), party[2].seat()];

        party.hub.stop();
        party[1].send(Act::Sign(1, 1));
        party.run(seconds_down);
        party.hub.start();
        party.run(6.0);
        assert!(party.until_playing() == 0.0, "after {seconds_down} s");
        assert_eq!([party[1].seat(), party[2].seat()], seats);
        assert_eq!(party.hosts(), [0]);
        party.finish();
        assert_eq!(signatures(party[2].sim.world()), [Signature(1, 1)]);
    }
}
