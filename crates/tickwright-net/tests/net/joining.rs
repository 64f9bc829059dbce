//! The handshake, seats, levels and the clock.

use std::time::Duration;

use crate::table::*;

fn refusal(table: &mut Table, joining: Joining) -> Farewell {
    let guest = table.invite(joining);
    table.until(|table| table.guests[guest].reason().is_some());
    let Guest { client, sim, .. } = &mut table.guests[guest];
    assert_eq!(client.advance(sim, 0.0).unwrap_err().kind(), ErrorKind::Network);
    client.farewell().unwrap().clone()
}

#[test]
fn a_refusal_says_what_differs() {
    let mut table = Table::yard(Mode::State, 0.05);
    for (rules, words) in [
        (rules().game("field"), "plays \"yard\", and the client \"field\""),
        (rules().version(2), "version 1 of the game, and the client version 2"),
        (rules().component::<Name>(), "fingerprint"),
    ] {
        let Farewell { reason, detail, .. } = refusal(&mut table, Joining::new(rules));
        assert!(reason == Reason::Rules && detail.contains(words), "{detail}");
    }

    /// It makes its connect requests those of version 9.
    struct Later(Port);
    impl Transport for Later {
        fn datagram_size(&self) -> usize {
            512
        }
        fn send(&mut self, to: Peer, datagram: &[u8]) {
            self.0.send(to, &[&datagram[..9], &[9], &datagram[10..]].concat());
        }
        fn receive(&mut self) -> Result<Option<(Peer, Vec<u8>)>> {
            self.0.receive()
        }
    }
    let (mut client, mut sim) = table.joining().connect(Later(table.network.client())).unwrap();
    assert_says(
        (0..60).try_for_each(|_| (table.frame(), client.advance(&mut sim, FRAME).map(drop)).1),
        &["version 4 of the protocol"],
    );
}

#[test]
fn a_client_that_is_started_before_its_server_keeps_trying() {
    let mut table = Table::yard(Mode::State, 0.0);
    table.network.set_conditions(Conditions::partition());
    table.invite(table.joining());
    (0..300 * 60).for_each(|_| table.frame_without_server());
    table.network.set_conditions(Conditions::new());
    table.run(1.0);
    assert!(table.guests[0].client.is_playing());
}

#[test]
fn seats_and_places_to_watch_are_limited_and_one_client_can_have_several() {
    let mut table = Table::new(hosting(Mode::Inputs).seats(3).spectators(1), start(rules(), 0));
    table.seat(table.joining().seats(2).feed(wanderer(1)).feed(wanderer(2)));
    table.seat(table.joining().seats(0));
    assert_eq!(
        (table.guests[0].client.seats(), table.world().inputs::<Stick>().unwrap().iter().count()),
        (&[Seat(0), Seat(1)][..], 2)
    );
    for (seats, reason) in [(2, Reason::Full), (0, Reason::Full), (9, Reason::Limit)] {
        let joining = table.joining().seats(seats);
        assert_eq!(refusal(&mut table, joining).reason, reason);
    }
    table.finish(Mode::Inputs);
}

#[test]
fn there_are_1024_seats_and_64_places_to_watch_unless_the_host_says_otherwise() {
    let sim = Simulation::new("hall", TickRate::hz(20), Rules::new()).unwrap();
    let mut table = Table::new(hosting(Mode::State), sim);
    for seats in [vec![8; 128], vec![0; 64]].concat() {
        table.invite(table.joining().seats(seats));
    }
    table.until(|table| table.guests.iter().all(|guest| guest.client.is_playing()));
    for (seats, words) in [(1, "no free seat"), (0, "no room for another spectator")] {
        let joining = table.joining().seats(seats);
        let Farewell { reason, detail, .. } = refusal(&mut table, joining);
        assert!(reason == Reason::Full && detail.contains(words), "{detail}");
    }
}

#[test]
fn a_token_and_a_seats_join_data_have_at_most_4_kib_each() {
    let mut table = Table::yard(Mode::State, 0.0);
    // As it is sent, a name has 24 bytes before its text.
    let name = |bytes: usize| Name("x".repeat(bytes - 24));
    table.seat(table.joining().token("x".repeat(4096)).join_data(name(4096)));
    for joining in [table.joining().token("x".repeat(4097)), table.joining().join_data(name(4097))]
    {
        let Farewell { reason, detail, .. } = refusal(&mut table, joining);
        assert!(reason == Reason::Limit && detail.contains("4 KiB"), "{detail}");
    }
}

#[test]
#[expect(clippy::disallowed_types, reason = "tokens run out in real time")]
fn admission_can_need_a_token_and_the_games_own_word() -> Result {
    let (tokens, other, now) =
        (Tokens::new(&[1; 16])?, Tokens::new(&[2; 16])?, std::time::SystemTime::now());
    let (hour, good) =
        (Duration::from_secs(3600), tokens.issue("Åsa", now + Duration::from_secs(3600)));
    assert_eq!(tokens.verify(&good)?, "Åsa");
    assert_says(Tokens::new(b"short"), &["at least 16 bytes"]);
    let named = |_: &World, applicant: &Applicant| {
        applicant.join_data::<Name>(0).map(drop).ok_or("give a name".into())
    };
    let mut table = Table::new(
        hosting(Mode::State).require_token(tokens.clone()).admit(named),
        start(rules(), 0),
    );
    table.seat(table.joining().token(&good).join_data(Name("Åsa".into())));
    let (claim, signature) = good.rsplit_once('.').unwrap();
    for (token, words) in [
        (None, "needs a token"),
        (Some(good.clone()), "in use"),
        (Some(format!("{claim}.{}", signature.to_uppercase())), "not one of this server's"),
        (Some(format!("{claim}9.{signature}")), "not one of this server's"),
        (Some(other.issue("Bo", now + hour)), "not one of this server's"),
        (Some(tokens.issue("Bo", now - hour)), "run out"),
        (Some(tokens.issue("Bo", now + hour)), "give a name"),
    ] {
        let joining = token.into_iter().fold(table.joining(), Joining::token);
        let Farewell { reason, detail, .. } = refusal(&mut table, joining);
        assert!(reason == Reason::Refused && detail.contains(words), "{detail}");
    }
    Ok(())
}

#[test]
fn a_seat_is_kept_for_the_grace_period_and_no_longer() {
    for (away, keeps_it) in [(5.0, true), (12.0, false)] {
        let mut table = Table::new(hosting(Mode::State).timeout(2.0).grace(6.0), start(rules(), 5));
        table.seat(table.joining());
        let own = walker(table.world(), Seat(0));
        table.network.set_conditions_of(table.guests[0].peer, Conditions::partition());
        table.guests[0].send(Act::Sign(0, 1));
        table.run(away - 2.0);
        table.seat(table.joining());
        table.network.set_conditions(Conditions::new());
        table.run(2.0);
        let guest = &table.guests[0];
        assert_eq!(guest.seat(), Seat(if keeps_it { 0 } else { 1 }));
        assert_eq!(
            (
                walker(table.world(), guest.seat()) == own,
                table.signatures().len() == 1,
                guest.rejections().is_empty()
            ),
            (keeps_it, keeps_it, keeps_it)
        );
        table.finish(Mode::State);
    }
}

#[test]
fn a_silent_client_is_dropped_after_10_seconds_and_its_seat_is_kept_for_30_more() {
    let mut table = Table::new(hosting(Mode::State), start(rules(), 0));
    table.seat(table.joining());
    table.network.set_conditions(Conditions::partition());
    let seen = [9.5, 1.0, 29.0, 1.0].map(|seconds| {
        table.run(seconds);
        (table.server.remote().stats().players.len(), table.world().seats().count())
    });
    assert_eq!(seen, [(1, 1), (0, 1), (0, 1), (0, 0)]);
}

#[test]
fn a_client_gives_up_on_a_server_that_does_not_come_back() {
    let mut table = Table::yard(Mode::Inputs, 0.0);
    table.seat(table.joining().patience(5.0));
    (0..16 * 60).for_each(|_| table.frame_without_server());
    assert_eq!(table.guests[0].reason(), Some(Reason::Lost));
}

#[test]
fn connections_outlive_a_level_and_the_next_waits_until_all_have_loaded() {
    for mode in MODES {
        let next = |_: &Simulation| {
            let fill = |world: &mut World| world.reset_grid(math::UVec2::ONE, |_, _| Grass(1));
            Setup::new(TickRate::hz(30), rules()).fill(fill).build("meadow").map(Some)
        };
        let mut table = Table::new(hosting(mode).next_level(next), start(rules(), 20));
        table.network.set_conditions(Conditions::new().delay(0.05).loss(0.1));
        table.seat(table.joining().feed(wanderer(1)));
        table.seat(table.joining().join_data(Name("Bo".into())).load_by_hand());
        let chimes = listen::<Chime>(&table.guests[0].sim);
        table.guests[0].send(Act::End);
        table.until(|table| table.server.simulation().name() == "meadow");
        table.guests[1].send(Act::Sign(1, 1));
        table.run(3.0);
        assert_eq!((table.server.simulation().tick(), table.guests[1].sim.name()), (0, "meadow"));
        assert!(
            matches!(&table.guests[1].news[3..], [News::Loading(level), ..] if level == "meadow"),
            "{:?}",
            table.guests[1].news
        );
        assert_eq!(table.guests[1].rejections().len(), 0);

        taken(&chimes);
        table.guests[1].client.finish_loading();
        table.run(2.0);
        assert_eq!(
            (table.world().join_data(Seat(1)), taken(&chimes).first()),
            (Some(Name("Bo".into())), Some(&Chime(0)))
        );
        assert_eq!(
            (table.guests[1].rejections(), table.signatures()),
            (vec!["it was given before the server changed the level or went back"], vec![])
        );
        table.finish(mode);
    }
}

#[test]
fn a_client_whose_clock_is_off_stays_in_step_and_its_inputs_in_time() {
    for (mode, pace) in [(Mode::State, 1.03), (Mode::Inputs, 0.97)] {
        let mut table = Table::yard(mode, 0.08);
        table.network.set_conditions(Conditions::new().delay(0.08).jitter(0.03).loss(0.05));
        let (mut client, mut sim) =
            table.joining().feed(wanderer(1)).connect(table.network.client()).unwrap();
        let (mut missing, mut furthest) = (0, 0);
        for frame in 0..60 * 60 {
            table.frame();
            client.advance(&mut sim, FRAME * pace).unwrap();
            if frame > 300 && frame % 3 == 0 {
                missing += usize::from(
                    !table.world().inputs::<Stick>().unwrap().get(Seat(0)).unwrap().is_real,
                );
                furthest = furthest.max(sim.tick() - table.server.simulation().tick());
            }
        }
        assert!(
            missing < 11 && furthest <= 7,
            "{mode:?}: {missing} of 1100 missing, {furthest} ahead"
        );
    }
}
