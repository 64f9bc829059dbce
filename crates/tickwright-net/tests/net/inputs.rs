//! Input sync: rollback, lockstep, fairness, and desyncs.

use tickwright_files::Replay;

use crate::table::*;

/// The ticks that each guest shows beyond those that are final for it, at most and on the average.
fn predicted(table: &mut Table) -> Vec<(u64, f64)> {
    let mut found = vec![(0, 0.0); table.guests.len()];
    for _ in 0..300 {
        table.frame();
        for (guest, (most, mean)) in table.guests.iter().zip(&mut found) {
            let ticks = guest.sim.tick() - guest.client.stats().confirmed_tick;
            (*most, *mean) = (ticks.max(*most), *mean + ticks as f64 / 300.0);
        }
    }
    found
}

fn duel(hosting: Hosting, delays: [f64; 2], joining: impl Fn(Joining) -> Joining) -> Table {
    let mut table = Table::new(hosting, start(rules(), 20));
    for (seed, delay) in (0..).zip(delays) {
        let guest = table.invite(joining(table.joining().feed(wanderer(seed))));
        table.network.set_conditions_of(table.guests[guest].peer, Conditions::new().delay(delay));
    }
    table.run(5.0);
    table
}

#[test]
fn clients_rewind_when_they_are_wrong_and_only_then() {
    let mut table = duel(hosting(Mode::Inputs), [0.1, 0.1], |joining| joining);
    assert!(table.guests.iter().all(|guest| guest.client.stats().rollbacks > 5));
    for guest in &mut table.guests {
        let steady =
            |controls: &mut Controls| controls.set_input(Stick { way: [0, 1], ..Stick::default() });
        guest.client.assign(guest.seat(), steady).unwrap();
    }
    let counts =
        [1.0, 3.0].map(|seconds| (table.run(seconds), table.guests[0].client.stats().rollbacks).1);
    assert_eq!(counts[0], counts[1]);
    table.finish(Mode::Inputs);
}

#[test]
fn a_window_of_zero_is_lockstep_and_input_delay_takes_the_place_of_prediction() {
    for mode in [Mode::Inputs, Mode::Fair] {
        let mut table = duel(hosting(mode).prediction_window(0), [0.02, 0.1], |joining| joining);
        let tick = table.guests[1].sim.tick();
        assert!(predicted(&mut table).iter().all(|(most, _)| *most == 0));
        assert!(
            table.guests[1].sim.tick() - tick >= 98
                && table.guests.iter().all(|guest| guest.client.stats().rollbacks == 0)
        );
        table.finish(mode);
    }
    let [none, two, following] =
        [InputDelay::Ticks(0), InputDelay::Ticks(2), InputDelay::RoundTrip].map(|delay| {
            predicted(&mut duel(hosting(Mode::Inputs), [0.1, 0.1], |joining| {
                joining.input_delay(delay)
            }))[0]
                .1
        });
    assert!((none - two - 2.0).abs() < 0.1 && following < 0.5, "{none}, {two}, {following}");
}

#[test]
fn a_client_beyond_the_window_waits_and_the_others_do_not_unless_it_is_fair() {
    for (mode, others_run) in [(Mode::Inputs, 40..=41), (Mode::Fair, 0..=10)] {
        let mut table = duel(hosting(mode).prediction_window(8), [0.02, 0.02], |joining| joining);
        table.network.set_conditions_of(table.guests[1].peer, Conditions::partition());
        let before = [0, 1].map(|guest| table.guests[guest].sim.tick());
        table.run(2.0);
        let ran = [0, 1].map(|guest| table.guests[guest].sim.tick() - before[guest]);
        assert!(others_run.contains(&ran[0]) && ran[1] <= 9, "{mode:?}: {ran:?}");
        table.network.set_conditions(Conditions::new());
        table.run(3.0);
        table.finish(mode);
    }
}

#[test]
fn in_fair_mode_no_input_is_ever_missing_and_the_host_has_no_advantage() {
    let mut table = duel(hosting(Mode::Fair).wait_for(2), [0.0, 0.15], |joining| joining);
    let mut gap = 0;
    for _ in 0..300 {
        table.frame();
        gap = gap.max(table.guests[0].sim.tick().abs_diff(table.guests[1].sim.tick()));
    }
    // They show the same tick, and each hears of the other's input as late.
    let [near, far] = [0, 1].map(|guest| {
        let other = table.guests[1 - guest].seat();
        let turn =
            |controls: &mut Controls| controls.set_input(Stick { way: [5, 5], ..Stick::default() });
        table.guests[1 - guest].client.assign(other, turn).unwrap();
        let has_heard = |table: &Table| {
            table.guests[guest].sim.world().inputs::<Stick>().unwrap().get(other).unwrap().way
                == [5, 5]
        };
        (0..60).take_while(|_| !(table.frame(), has_heard(&table)).1).count()
    });
    assert!(gap <= 1 && near.abs_diff(far) <= 4 && near >= 9, "{gap}, {near}, {far}");

    table.network.set_conditions_of(
        table.guests[1].peer,
        Conditions::new().delay(0.1).jitter(0.1).loss(0.3),
    );
    let start = table.server.simulation().tick();
    for _ in 0..600 {
        table.frame();
        assert!(table.world().inputs::<Stick>().unwrap().iter().all(|stick| stick.is_real));
    }
    assert!(table.server.simulation().tick() - start > 170);
    table.finish(Mode::Fair);
}

#[test]
fn a_desync_heals_and_its_report_names_the_tick_and_the_field_with_a_replay() -> Result {
    let machine = |is_faulty: bool| {
        rules().each(move |_: Entity, purse: &mut Purse, tick: Tick| {
            purse.0 += u64::from(is_faulty && tick.number() == 1300);
        })
    };
    let mut table = Table::new(hosting(Mode::Inputs), start(machine(false), 20));
    table.network.set_conditions(Conditions::new().delay(0.08).loss(0.05));
    [false, true]
        .into_iter()
        .for_each(|is_faulty| _ = table.seat(Joining::new(machine(is_faulty)).feed(wanderer(4))));
    let chimes = listen::<Chime>(&table.guests[1].sim);
    table.run(70.0);
    table.finish(Mode::Inputs);
    assert_eq!(
        (table.guests[0].client.stats().desyncs, table.guests[1].client.stats().desyncs),
        (0, 1)
    );
    assert_eq!(table.server.remote().stats().desyncs, 1);
    assert!(taken(&chimes).array_windows().all(|[a, b]| a.0 + 3 == b.0));

    let report = table.guests[1]
        .news
        .iter()
        .find_map(|news| if let News::Desync(own) = news { Some(own) } else { None })
        .unwrap();
    assert_says::<()>(
        Err(report.desync.to_string().into()),
        &["first bad tick is 1300", "component `Purse`: 7 against 8"],
    );
    for (is_faulty, bad_tick) in [(false, None), (true, Some(1300))] {
        let (mut playback, mut sim) =
            Replay::from_bytes(report.replay.clone())?.play(machine(is_faulty))?;
        assert_eq!((sim.tick(), playback.run_ticks(&mut sim, u64::MAX).is_err()), (600, is_faulty));
        assert_eq!(playback.desync().map(|desync| desync.tick), bad_tick);
    }
    Ok(())
}

#[test]
fn a_client_on_which_a_final_tick_fails_is_healed_too() {
    let machine = |is_faulty: bool| {
        rules().system(move |tick: Tick| {
            if is_faulty && tick.number() == 60 { Err(Error::from("oh")) } else { Ok(()) }
        })
    };
    let mut table = Table::new(hosting(Mode::Inputs), start(machine(false), 20));
    table.seat(Joining::new(machine(true)));
    table.run(3.0);
    table.finish(Mode::Inputs);
    let said = format!("{:?}", table.guests[0].news);
    assert!(said.contains("first bad tick is 60, which did not run"), "{said}");
}

#[test]
fn traffic_does_not_depend_on_the_size_of_the_world() {
    let [small, large] = [2, 3000].map(|sheep| {
        let mut table = Table::new(hosting(Mode::Inputs).wait_for(1), start(rules(), sheep));
        table.seat(table.joining().feed(wanderer(1)));
        taken(&table.guests[0].received);
        table.run(10.0);
        taken(&table.guests[0].received).len() as f64
    });
    assert!((large / small - 1.0).abs() < 0.05, "{large} against {small}");
}

/// An input of 200 bytes, all of which change in every tick.
#[derive(State, Clone, Default)]
struct Pose(Vec<u32>);

fn posing(mode: Mode, seats: u16) -> Table {
    let rules = Rules::new().input::<Pose>();
    let sim = Simulation::new("studio", TickRate::hz(60), rules).unwrap();
    let mut table = Table::new(hosting(mode), sim);
    table.network.set_conditions(Conditions::new().delay(0.15));
    let joining = (0..seats).fold(table.joining().seats(seats), |joining, seat| {
        let mut random = Random::new(u32::from(seat));
        joining.feed(move |controls: &mut Controls| {
            controls.set_input(Pose((0..50).map(|_| random.word()).collect()))
        })
    });
    table.invite(joining);
    table
}

#[test]
fn large_inputs_are_in_time_over_a_long_round_trip() {
    for (mode, seats) in MODES.into_iter().flat_map(|mode| [(mode, 1), (mode, 3)]) {
        let mut table = posing(mode, seats);
        table.run(5.0);
        let start = table.server.simulation().tick();
        for _ in 0..120 {
            table.frame();
            let poses = table.world().inputs::<Pose>().unwrap();
            let real = poses.iter().filter(|pose| pose.is_real).count();
            assert_eq!(real, usize::from(seats), "{mode:?}");
        }
        assert!(table.server.simulation().tick() - start >= 118, "{mode:?}");
    }
}

#[test]
fn each_of_a_clients_seats_has_its_own_input_delay() {
    for (mode, delays) in [(Mode::Inputs, [1, 4]), (Mode::Inputs, [5, 0]), (Mode::Fair, [2, 3])] {
        let sim = Simulation::new("studio", TickRate::hz(60), Rules::new().input::<Pose>());
        let mut table = Table::new(hosting(mode), sim.unwrap());
        let tell_tick = |controls: &mut Controls| {
            controls.set_input(Pose(vec![controls.world().tick().number() as u32]))
        };
        table.invite(delays.iter().fold(table.joining().seats(2), |joining, ticks| {
            joining.input_delay(InputDelay::Ticks(*ticks)).feed(tell_tick)
        }));
        table.run(3.0);
        let (ran, poses) = (table.world().tick().number() - 1, table.world().inputs::<Pose>());
        let waits = poses.unwrap().iter().map(|pose| ran as u32 - pose.0[0]);
        assert_eq!(waits.collect::<Vec<_>>(), delays, "{mode:?}");
    }
}

#[test]
fn inputs_that_no_datagram_holds_are_an_error() {
    let Table { network, mut server, mut guests } = posing(Mode::Inputs, 8);
    let Guest { client, sim, .. } = &mut guests[0];
    let played = (0..300).try_for_each(|_| {
        network.advance(FRAME);
        server.advance(FRAME).and(client.advance(sim, FRAME)).map(drop)
    });
    assert_says(played, &["inputs", "bytes together"]);
}
