//! What each client may see.

use crate::table::*;

#[derive(State, Clone)]
struct Secret([u32; 32]);

#[test]
fn what_is_hidden_never_reaches_the_wire() {
    type Planting = fn(&mut World, Secret, [Entity; 2]) -> Result;
    let unseen: fn(Rules) -> Rules = |rules| rules.visible_if(|_, _, _| false);
    let plantings: [(Planting, fn(Rules) -> Rules); 9] = [
        (|world, secret, [own, _]| world.insert(own, secret), Rules::server_only::<Secret>),
        (|world, secret, [_, other]| world.insert(other, secret), Rules::owner_only::<Secret>),
        (|world, secret, _| world.insert_resource(secret), Rules::server_only::<Secret>),
        (
            |world, secret, _| world.spawn((secret, at(500.0, 0.0))).map(drop),
            |rules| rules.visible_within(SIGHT),
        ),
        (|world, secret, [_, other]| world.insert(other, secret), unseen),
        (|world, secret, [own, other]| world.relate(own, secret, other), unseen),
        (|world, secret, [_, other]| world.emit(Event::new(secret).by(other)), unseen),
        (
            |world, secret, [_, other]| world.emit(Event::new(secret).to(other)),
            Rules::owner_only::<Secret>,
        ),
        (
            |world, secret, _| world.emit(secret),
            |rules| rules.audience::<Secret>(|_, seat, _| seat == Seat(1)),
        ),
    ];
    for ((nth, (plant, hide)), is_hidden) in
        plantings.into_iter().enumerate().flat_map(|own| [(own, false), (own, true)])
    {
        let [first, second] = [0x5ec2_e751, 0x0dd_ba11].map(|word| {
            let rules = open_rules()
                .event::<Secret>()
                .resource(Secret([0; 32]))
                .component::<Secret>()
                .relation::<Secret>();
            let mut table = Table::new(
                hosting(Mode::State),
                start(if is_hidden { hide(rules) } else { rules }, 0),
            );
            (0..2).for_each(|_| _ = table.seat(table.joining()));
            let walkers = [0, 1].map(|seat| walker(table.world(), Seat(seat)).unwrap());
            plant(table.edit(), Secret([word; 32]), walkers).unwrap();
            table.run(1.0);
            taken(&table.guests[0].received)
        });
        // If not a byte depends on it, it is there in no form.
        assert_eq!(first == second, is_hidden, "planting {nth}");
    }
}

#[test]
fn an_owner_is_sent_what_is_only_for_owners_and_the_host_can_tell_one_player() {
    let mut table = Table::new(
        hosting(Mode::State),
        start(rules().owner_only::<Fired>().server_only::<Name>(), 0),
    );
    [(); 2]
        .into_iter()
        .for_each(|()| _ = table.seat(table.joining().join_data(Name("Ada".into()))));
    let heard = [0, 1].map(|guest| listen::<Fired>(&table.guests[guest].sim));
    let second = walker(table.world(), Seat(1)).unwrap();
    table.edit().emit(Event::new(Fired).by(second)).unwrap();
    table.run(1.0);
    assert_eq!(heard.each_ref().map(|log| taken(log).len()), [0, 1]);
    table.server.tell(Seat(0), Fired).unwrap();
    table.run(1.0);
    assert_eq!(heard.each_ref().map(|log| taken(log).len()), [1, 0]);
    assert_eq!(
        [0, 1].map(|guest| table.guests[guest].sim.world().get::<Purse>(second).is_some()),
        [false, true]
    );
    assert_eq!(table.guests[0].sim.world().join_data::<Name>(Seat(1)), None);
}

#[test]
fn what_is_in_view_stays_so_a_little_further_and_leaving_view_is_not_despawning() {
    let mut table = Table::new(hosting(Mode::State), start(rules(), 0));
    table.seat(table.joining());
    let stone = table.edit().spawn(at(500.0, 0.0)).unwrap();
    let watch = |table: &mut Table| {
        let has_left =
            (0..40).any(|_| (table.frame(), table.guests[0].client.has_left_view(stone)).1);
        (table.guests[0].sim.world().contains(stone), has_left)
    };
    for (x, expected) in [
        (32.0, (false, false)),
        (29.0, (true, false)),
        (32.0, (true, false)),
        (34.0, (false, true)),
        (0.0, (true, false)),
    ] {
        table.edit().insert(stone, at(x, 0.0)).unwrap();
        assert_eq!(watch(&mut table), expected, "at {x}");
    }
    table.edit().despawn(stone).unwrap();
    assert_eq!(watch(&mut table), (false, false));
}

#[test]
fn a_spectator_sees_what_is_hidden_only_if_the_host_says_so() {
    for (hosting, seen) in
        [(hosting(Mode::State), 0), (hosting(Mode::State).spectators_see_all(), 20)]
    {
        let mut table = Table::new(hosting, start(rules(), 20));
        table.seat(table.joining().seats(0));
        let world = table.guests[0].sim.world();
        assert_eq!((world.entity_count(), world.query::<&Plan, ()>().unwrap().count()), (seen, 0));
    }
}

#[test]
fn secrets_differ_from_world_to_world_stay_on_the_server_and_replay() -> Result {
    fn deal(mut secrets: ResMut<Secrets>, mut deck: ResMut<Name>) {
        deck.0 = secrets.shuffle(&Vec::from_iter('a'..='z')).into_iter().collect();
    }
    let rules = open_rules().secrets().resource(Name("".into())).server_only::<Name>().system(deal);
    let folder = tempfile::tempdir().unwrap();
    let decks = ["a", "b"].map(|name| -> Result<_> {
        let (mut table, path) =
            (Table::new(hosting(Mode::State), start(rules.clone(), 0)), folder.path().join(name));
        table.server.record(tickwright_files::Recording::new(), &path)?;
        table.seat(table.joining());
        table.server.close()?;
        let key = |world: &World| {
            world.resource::<Secrets>().map(|secrets| secrets.to_bytes()[..32].to_vec())
        };
        assert_ne!(key(table.guests[0].sim.world())?, key(table.world())?);
        let (mut playback, mut played) =
            tickwright_files::Replay::open(path)?.play(rules.clone())?;
        playback.run_ticks(&mut played, u64::MAX)?;
        assert_eq!(played.world().resource::<Name>()?, table.world().resource()?);
        table.world().resource::<Name>().cloned()
    });
    assert_ne!(decks[0].clone()?, decks[1].clone()?);

    let mut counts = [0; 6];
    let mut secrets = Secrets::with_key([0; 32]);
    // The first word of ChaCha20 under a key of zeros.
    assert_eq!(rand_core::Rng::next_u32(&mut secrets), 0xade0_b876);
    (0..6000).for_each(|_| counts[secrets.whole(1..=6).unwrap() as usize - 1] += 1);
    assert!(counts.iter().all(|count| (900..1100).contains(count)));
    Ok(())
}

#[test]
fn a_player_hears_of_what_is_gone_by_the_time_that_the_event_is_sent() {
    let rules = rules().event::<Name>().owner_only::<Fired>();
    let mut table = Table::new(hosting(Mode::State), start(rules, 0));
    table.seat(table.joining());
    let (fired, named) =
        (listen::<Fired>(&table.guests[0].sim), listen::<Name>(&table.guests[0].sim));
    let own = walker(table.world(), Seat(0)).unwrap();
    let world = table.edit();
    let [bolt, far] = [0.0, 500.0].map(|x| world.spawn(at(x, 0.0)).unwrap());
    world.emit(Event::new(Name("hit".into())).by(bolt).to(own)).unwrap();
    world.emit(Event::new(Name("unseen".into())).by(far)).unwrap();
    world.emit(Event::new(Fired).to(own)).unwrap();
    [bolt, far, own].into_iter().for_each(|entity| _ = world.despawn(entity).unwrap());
    table.run(1.0);
    assert_eq!((taken(&fired).len(), taken(&named)), (1, vec![Name("hit".into())]));
}

#[test]
fn sight_goes_by_a_place_that_is_worked_out() -> Result {
    // It stands far off, and passes the origin in the ticks from 100 to 140.
    let rules = rules().locator(|world, entity, _| {
        let is_near = (100..140).contains(&world.tick().number());
        world.get::<Sheep>(entity).map(|_| math::DVec3::X * if is_near { 0.0 } else { 1e9 })
    });
    let mut table = Table::new(hosting(Mode::State), start(rules, 0));
    let comet = table.edit().spawn(Sheep("comet".into()))?;
    table.seat(table.joining());
    for (tick, is_seen) in [(90, false), (130, true), (170, false)] {
        table.until(|table| table.server.simulation().tick() >= tick);
        assert_eq!(table.guests[0].sim.world().contains(comet), is_seen, "at tick {tick}");
    }
    Ok(())
}
