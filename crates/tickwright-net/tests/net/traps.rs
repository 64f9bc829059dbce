//! Faults that users of other engines have met.

use crate::table::*;

#[test]
fn a_late_join_with_megabytes_of_state_completes_at_a_tenth_lost_and_the_others_notice_nothing() {
    for mode in MODES {
        let mut table = Table::new(hosting(mode), start(open_rules(), 10));
        table.network.set_conditions(Conditions::new().delay(0.05));
        let (world, mut random) = (table.edit(), Random::new(1));
        (0..20_000).for_each(|_| {
            _ = world
                .spawn((at(random.float(), random.float()), Purse(random.word().into())))
                .unwrap();
        });
        world.reset_grid(math::UVec2::splat(600), |_, _| Grass(random.word() as u16)).unwrap();
        table.run(0.1);
        table.seat(table.joining().feed(wanderer(1)));
        table.run(5.0);

        let late = table.invite(table.joining());
        table
            .network
            .set_conditions_of(table.guests[late].peer, Conditions::new().delay(0.05).loss(0.1));
        let mut frames = 0;
        while table.guests[late].sim.world().entity_count() < 20_000 {
            let before = table.guests[0].client.stats().confirmed_tick;
            (0..12).for_each(|_| table.frame());
            assert!(
                (2..=6).contains(&(table.guests[0].client.stats().confirmed_tick - before)),
                "{mode:?}"
            );
            frames += 12;
            assert!(frames < 20 * 60, "{mode:?}");
        }
        assert!(table.guests[late].client.stats().bytes_in > 1_000_000);
        table.server.close().unwrap();
        table.until(|table| table.guests[late].reason().is_some());
        assert!(
            table.guests[late].sim.world().grid::<Grass>().unwrap().iter().eq(table
                .world()
                .grid()
                .unwrap()
                .iter())
        );
    }
}

#[test]
fn a_player_who_comes_back_sees_no_ghosts() {
    for mode in [Mode::State, Mode::Inputs] {
        let mut table = Table::new(hosting(mode).timeout(2.0), start(rules(), 0));
        let stones: Vec<_> =
            (0..10).map(|x| table.edit().spawn(at(x.into(), 0.0)).unwrap()).collect();
        table.seat(table.joining());
        table.network.set_conditions(Conditions::partition());
        table.run(3.0);
        stones[..5].iter().for_each(|stone| _ = table.edit().despawn(*stone));
        table.network.set_conditions(Conditions::new());
        table.run(2.0);
        let guest = &table.guests[0];
        assert!(guest.news.iter().any(|news| matches!(news, News::Interrupted)));
        assert!(guest.sim.world().entities().eq(table.world().entities()));
        table.finish(mode);
    }
}

#[test]
fn updates_still_arrive_after_a_long_idle_spell_and_past_tick_65536() {
    for mode in MODES {
        let sim =
            Simulation::new("still", TickRate::hz(60), Rules::new().resource(Purse(0))).unwrap();
        let mut table = Table::new(hosting(mode), sim);
        table.seat(table.joining());
        for tick in [40_000, 65_530, 65_600] {
            (0..tick - table.server.simulation().tick()).for_each(|_| table.frame());
            table.edit().insert_resource(Purse(tick)).unwrap();
            table.run(0.5);
            assert_eq!(table.guests[0].sim.world().resource().ok(), Some(&Purse(tick)));
        }
        assert_eq!(table.guests[0].news.len(), 3);
    }
}

#[test]
fn tick_numbers_do_not_wrap() {
    for mode in MODES {
        let mut sim =
            Simulation::new("old", TickRate::hz(20), Rules::new().resource(Purse(0))).unwrap();
        sim.run_ticks((1 << 60) - 50).unwrap();
        let mut table = Table::new(hosting(mode), sim);
        table.seat(table.joining());
        table.edit().insert_resource(Purse(1)).unwrap();
        table.run(2.0);
        let sim = &table.guests[0].sim;
        assert!(sim.world().resource().ok() == Some(&Purse(1)) && sim.tick() > 1 << 60);
    }
}
