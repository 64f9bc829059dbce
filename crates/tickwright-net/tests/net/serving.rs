//! The server's ticks, and the commands that go into them.

use crate::table::*;

#[test]
fn step_runs_exactly_one_tick_and_says_when_the_game_is_over() -> Result {
    let mut server = Server::new(open_rules(), in_process().0)?;
    assert_eq!(server.simulation().rate(), TickRate::hz(20));
    for tick in 1..=1000 {
        assert_eq!((server.step()?, server.remote().tick()), (true, tick));
    }
    server.simulation_mut().send(None, Act::End)?;
    assert_eq!((server.step()?, server.step()?, server.simulation().tick()), (false, false, 1001));
    Ok(())
}

#[test]
fn uneven_frames_add_up_with_no_drift_and_a_long_stall_is_not_made_up_for() -> Result {
    let (mut server, mut random, mut time) =
        (Server::new(Rules::new(), in_process().0)?, Random::new(1), 0.0);
    for _ in 0..20_000 {
        let frame = random.range(0.0..0.2)?;
        time += frame;
        server.advance(frame)?;
    }
    assert_eq!(server.simulation().tick(), (time * 20.0) as u64);
    assert_eq!((server.advance(3600.0)?, server.seconds_until_due() <= 0.05), (20, true));
    assert_says(server.advance(f64::NAN), &["finite"]);
    Ok(())
}

#[test]
fn run_ends_when_it_is_stopped_from_another_thread_or_the_game_is_over() -> Result {
    for ends_the_game in [false, true] {
        let mut server = Server::new(open_rules(), in_process().0)?;
        let remote = server.remote();
        let thread = std::thread::spawn(move || server.run().map(|()| server));
        while remote.tick() < 3 {
            std::thread::yield_now();
        }
        match ends_the_game {
            true => remote.ask(|server| server.simulation_mut().send(None, Act::End)),
            false => remote.stop(),
        }
        let server = thread.join().unwrap()?;
        assert!(server.is_closed() && server.simulation().is_over() == ends_the_game);
    }
    Ok(())
}

#[test]
fn the_server_says_who_sent_a_command_and_joins_and_leaves_are_commands() {
    for mode in MODES {
        let mut table = Table::yard(mode, 0.03);
        table.seat(table.joining());
        let guest = table.seat(table.joining().join_data(Name("Ada".into())));
        assert_eq!(
            (table.world().join_data(Seat(1)), table.world().seats().count()),
            (Some(Name("Ada".into())), 2)
        );
        table.guests[guest].send(Act::Sign(1, 1));
        table.guests[guest].sim.send(Seat(0), Act::Sign(0, 1)).unwrap();
        table.until(|table| !table.signatures().is_empty());
        let sim = table.server.simulation();
        assert_eq!(sim.journal(sim.tick() - 1).unwrap().commands()[0].seat(), Some(Seat(1)));
        assert_eq!(table.guests[guest].rejections(), ["the seat is not this client's"]);

        let Guest { client, sim, .. } = &mut table.guests[guest];
        client.leave(sim).unwrap();
        table.run(0.5);
        assert_eq!((walker(table.world(), Seat(1)), table.signatures().len()), (None, 1));
        table.finish(mode);
    }
}

#[test]
fn the_game_can_turn_down_commands_and_inputs() {
    let hosting = hosting(Mode::State)
        .validate_commands(|_, command| match command.get() {
            Some(Act::Sign(_, 1)) => Err("not that one".into()),
            Some(Act::Sign(_, 2)) => std::panic::resume_unwind(Box::new(())),
            _ => Ok(()),
        })
        .validate_inputs(|_, _, stick: &Stick| stick.way[0].abs() <= 1);
    let mut table = Table::new(hosting, start(rules(), 0));
    table.seat(table.joining().feed(|controls: &mut Controls| {
        controls.set_input(Stick { way: [9, 0], ..Stick::default() })
    }));
    (1..=3).for_each(|count| table.guests[0].send(Act::Sign(0, count)));
    table.run(1.0);
    assert_eq!(table.signatures(), [Signature(0, 3)]);
    assert_eq!(table.guests[0].rejections(), ["not that one", "the server's check of it panicked"]);
    assert_eq!(table.world().get(walker(table.world(), Seat(0)).unwrap()), Some(&at(0.0, 0.0)));
}

#[test]
fn a_command_that_panics_is_rejected_and_the_tick_is_run_without_it() {
    #[derive(State, Clone)]
    struct Divisor(u64);
    fn divide(divisors: Commands<Divisor>) -> Result {
        divisors
            .iter()
            .try_for_each(|(_, by)| 1u64.checked_div(by.0).map(drop).ok_or("by zero".into()))
    }
    for mode in MODES {
        let mut table = Table::new(hosting(mode), start(rules().system(divide), 5));
        let [first, second] = [(); 2].map(|()| table.seat(table.joining()));
        [Act::Sign(0, 1), Act::Panic, Act::Sign(0, 2)]
            .into_iter()
            .for_each(|act| table.guests[first].send(act));
        [Divisor(1), Divisor(0), Divisor(2)]
            .into_iter()
            .for_each(|by| table.guests[second].send(by));
        let tick = table.server.simulation().tick();
        table.run(1.0);
        assert_eq!((table.signatures().len(), table.server.simulation().tick()), (2, tick + 20));
        assert_eq!(
            [first, second].map(|own| table.guests[own].rejections()),
            [
                [if mode == Mode::State {
                    "its handling panicked"
                } else {
                    "panicked: a bad command"
                }],
                ["by zero"]
            ]
        );

        (0..40).for_each(|_| table.guests[first].send(Act::Panic));
        table.run(1.0);
        assert_eq!(table.guests[first].reason(), Some(Reason::Limit));
        table.finish(mode);
    }
}

#[test]
fn a_command_reaches_the_entity_that_its_sender_saw_or_is_rejected() {
    for mode in [Mode::State, Mode::Inputs] {
        let mut table = Table::new(hosting(mode), start(rules(), 0));
        table.network.set_conditions(Conditions::new().delay(0.15));
        table.seat(table.joining());
        let mut stick = Stick::default();
        stick.buttons.press(FIRE);
        table.guests[0].sim.set_input(Seat(0), stick).unwrap();
        table.run(0.1);
        let bolt =
            |world: &World| world.query::<&Bolt, ()>().unwrap().iter().next().map(|(bolt, _)| bolt);
        let predicted = bolt(table.guests[0].sim.world()).unwrap();
        table.guests[0].send(Act::Despawn(predicted));
        // On the server this takes the number that the bolt has on the client.
        let bystander = table.edit().spawn((Sheep("".into()), at(1.0, 1.0))).unwrap();
        table.until(|table| bolt(table.world()).is_some());
        assert_ne!(bolt(table.world()), Some(predicted));
        table.run(0.4);
        assert!(bolt(table.world()).is_none() && table.world().contains(bystander));

        table.guests[0].send(Act::Despawn(bystander));
        table.edit().despawn(bystander).unwrap();
        table.run(1.0);
        assert_eq!(table.guests[0].rejections(), ["what it names is gone, or out of sight"]);
    }
}

#[test]
fn the_servers_edits_and_rewinds_are_relayed_and_a_client_cannot_edit() {
    for mode in MODES {
        let mut table = Table::yard(mode, 0.05);
        table.seat(table.joining());
        let stray = table.edit().spawn((Sheep("stray".into()), at(-20.0, 0.0))).unwrap();
        table.run(1.0);
        let Guest { client, sim, .. } = &mut table.guests[0];
        assert!(sim.world_mut().despawn(stray).unwrap());
        assert_says(client.advance(sim, 0.0), &["a client cannot edit"]);
        assert!(sim.world().contains(stray));

        let sim = table.server.simulation_mut();
        sim.rewind_to(sim.tick() - 5).unwrap();
        table.run(1.0);
        table.finish(mode);
        assert_eq!(table.guests[0].client.stats().desyncs, 0);
    }
}

#[test]
fn the_host_sets_pause_and_speed_for_everyone() {
    for mode in MODES {
        let mut table = Table::yard(mode, 0.05);
        table.seat(table.joining().feed(wanderer(1)));
        for (is_paused, speed, ticks) in
            [(true, 1.0, 0), (false, 4.0, 160), (false, 0.5, 20), (false, 1.0, 40)]
        {
            table.server.set_paused(is_paused);
            table.server.set_speed(speed).unwrap();
            table.run(8.0);
            let now =
                |table: &Table| [table.server.simulation().tick(), table.guests[0].sim.tick()];
            let before = now(&table);
            table.run(2.0);
            now(&table).iter().zip(before).for_each(|(after, before)| {
                assert!(
                    (after - before).abs_diff(ticks) <= ticks / 15,
                    "{mode:?}: {} of {ticks}",
                    after - before
                );
            });
        }
        let (most, too_much) = if mode == Mode::Fair { ("8,", 9.0) } else { ("1000000,", 2e6) };
        for speed in [0.0, too_much, f64::NAN] {
            assert_says(table.server.set_speed(speed), &["from 1/16 to ", most]);
        }
        table.finish(mode);
    }
}

#[test]
fn a_hosts_time_scale_is_the_speed_of_the_match_and_a_guests_is_nothing() -> Result {
    let mut table = Table::yard(Mode::State, 0.0);
    table.seat(table.joining());
    let mut host = Host::new(table.server, table.guests.remove(0).client);
    for (scale, speed) in [(0.5, 0.5), (0.0, 0.0625), (100.0, 8.0), (1.0, 1.0)] {
        assert_eq!((host.scale_time(scale), host.server().speed()), (1.0, speed));
        assert_eq!(host.client().scale_time(scale), 1.0);
    }
    host.server().set_speed(50.0)?;
    for scale in [1.0, 0.5, 2.0, 1.0] {
        host.scale_time(scale);
        assert_eq!(host.server().speed(), 50.0 * scale, "a scale multiplies a warp");
    }
    Ok(())
}

#[test]
fn a_time_scale_that_meets_a_limit_leaves_the_speed_as_it_was_set() -> Result {
    let mut table = Table::yard(Mode::State, 0.0);
    table.seat(table.joining());
    let mut host = Host::new(table.server, table.guests.remove(0).client);
    for speed in [0.0625, 0.5, 8.4, 1e6] {
        for scale in [0.0, 0.25, 8.0] {
            host.scale_time(scale);
            host.server().set_speed(speed)?;
            host.scale_time(1.0);
            assert_eq!(host.server().speed(), speed, "set at a scale of {scale}");
            host.scale_time(scale);
            host.scale_time(1.0);
            assert_eq!(host.server().speed(), speed, "after a scale of {scale}");
        }
    }
    Ok(())
}

#[test]
fn a_speed_that_is_not_whole_is_kept_and_told() -> Result {
    for speed in [0.3, 7.7, 8.4, 8.6, 100.5] {
        let mut table = Table::yard(Mode::State, 0.0);
        table.seat(table.joining());
        table.server.set_speed(speed)?;
        table.run(1.0);
        let start = table.server.simulation().tick();
        table.run(10.0);

        let sim = table.server.simulation();
        let seconds = (sim.tick() - start) as f64 * sim.rate().tick_seconds();
        assert!((seconds / 10.0 / speed - 1.0).abs() < 0.02, "{seconds} s at {speed}");
        assert!((table.guests[0].client.speed() - speed).abs() < 0.01, "at {speed}");
    }
    Ok(())
}

#[test]
fn clients_follow_a_leap_whether_its_ticks_are_skipped_or_run_and_their_commands_count() {
    #[derive(State, Clone)]
    struct Asleep;
    impl Phase for Asleep {
        fn command(&mut self, world: &mut World, command: &Command) -> Result<Next> {
            command.get::<Act>().map_or(Ok(Next::stay()), |_| Open.command(world, command))
        }
        fn idle(&self, _: &World) -> Idle {
            Idle::Always
        }
    }
    let idle = || Rules::new().first_phase(Asleep).command::<Act>().paged_vec::<Signature>();
    for mode in [Mode::State, Mode::Inputs] {
        let still = Setup::new(TickRate::hz(20), idle()).build("still");
        for (sim, speed) in [(still.unwrap(), 1e6), (start(open_rules(), 3), 50.0)] {
            let mut table = Table::new(hosting(mode), sim);
            table.network.set_conditions(Conditions::new().delay(0.05));
            table.seat(table.joining());
            table.server.set_speed(speed).unwrap();
            let before = table.server.simulation().tick();
            table.run(1.0);
            table.guests[0].send(Act::Sign(1, 2));
            table.run(1.0);
            let passed = (table.server.simulation().tick() - before) as f64;
            assert!((passed / (40.0 * speed) - 1.0).abs() < 0.06, "{mode:?}: {passed} at {speed}");
            assert_eq!(table.guests[0].client.speed(), speed);
            assert_eq!(table.signatures(), [Signature(1, 2)]);

            table.server.set_speed(1.0).unwrap();
            table.run(2.0);
            let guest = &table.guests[0];
            assert!(guest.sim.tick().abs_diff(table.server.simulation().tick()) < 10);
            assert_eq!((guest.client.stats().desyncs, guest.reason()), (0, None));
        }
    }
}

#[test]
fn state_goes_every_so_many_ticks_and_a_client_polls_for_it() {
    let mut table = Table::new(hosting(Mode::State).send_every(4), start(rules(), 20));
    table.seat(table.joining());
    table.guests[0].client.poll_state();
    let ticks: Vec<_> =
        (0..120).filter_map(|_| (table.frame(), table.guests[0].client.poll_state()).1).collect();
    assert!(ticks.len() == 10 && ticks.array_windows().all(|[a, b]| a + 4 == *b), "{ticks:?}");
}

#[test]
fn a_game_can_send_the_state_in_its_own_form() {
    /// Only how many entities are in view.
    struct Census;
    impl Codec for Census {
        fn encode(&self, _: &World, _: &[Seat], visible: &[Entity]) -> Result<Vec<u8>> {
            Ok(visible.len().to_string().into())
        }
        fn decode(&self, tick: u64, bytes: &[u8], world: &mut World) -> Result {
            world.insert_resource(Name(format!("{} at {tick}", String::from_utf8_lossy(bytes))))
        }
    }
    let mut table =
        Table::new(hosting(Mode::State), start(rules().resource(Name("".into())).codec(Census), 0));
    table.seat(table.joining());
    table.edit().spawn(at(1.0, 0.0)).and(table.edit().spawn(at(1000.0, 0.0))).unwrap();
    let tick = table.server.simulation().tick() + 1;
    table.run(1.0);
    let world = table.guests[0].sim.world();
    assert_eq!(
        (world.resource().ok(), world.entity_count()),
        (Some(&Name(format!("2 at {tick}"))), 0)
    );
}

#[test]
fn bots_play_the_seats_that_no_player_has() {
    let bot = |controls: &mut Controls| controls.send(Act::Sign(9, 0));
    // A level has a seat for each sheep, and one more.
    let hosting = hosting(Mode::Inputs).bots(move |world| {
        let seats = 0..=world.entity_count() as u16;
        seats.map(|seat| (Seat(seat), bot)).collect()
    });
    let mut table = Table::new(hosting, start(rules(), 0));
    let signed_in_a_second = |table: &mut Table| {
        let before = table.signatures().len();
        table.run(1.0);
        table.signatures().len() - before
    };
    assert_eq!(signed_in_a_second(&mut table), 20);
    table.seat(table.joining());
    assert_eq!(signed_in_a_second(&mut table), 0);
    table.server.remove(Seat(0), "go home").unwrap();
    assert_eq!(signed_in_a_second(&mut table), 19);
    assert_eq!(table.guests[0].client.farewell().unwrap().detail, "go home");
    table.server.switch(start(rules(), 2), false).unwrap();
    table.run(1.0);
    assert_eq!(signed_in_a_second(&mut table), 60);
}

#[test]
fn what_cannot_be_served_is_refused_with_the_cause() {
    let serve = |hosting: Hosting, sim| hosting.start(sim, in_process().0);
    assert_says(
        serve(Hosting::new().mode(Mode::Inputs), start(rules(), 0)),
        &["hide what is far away", "waive_hiding"],
    );
    assert_says(
        serve(Hosting::new().mode(Mode::Fair), start(open_rules().secrets(), 0)),
        &["`tickwright::Secrets`"],
    );
    assert_says(
        serve(Hosting::new(), start(rules().server_only::<Stick>(), 0)),
        &["`Stick` cannot be hidden"],
    );
    assert_says(
        serve(Hosting::new(), start(rules().server_only::<Open>(), 0)),
        &["phase `Open` cannot be hidden"],
    );
    assert_says(serve(Hosting::new().prediction_window(500), start(rules(), 0)), &["at most 120"]);
    assert_says(Server::new(Rules::new().visible_within(5.0), in_process().0), &["owned_by"]);
    assert_says(
        serve(
            Hosting::new(),
            Setup::new(TickRate::hz(20), Rules::new()).history(0).build("a").unwrap(),
        ),
        &["history"],
    );
}
