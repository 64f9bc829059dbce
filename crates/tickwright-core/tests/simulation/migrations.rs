//! Opening a state under rules that have changed.

use std::collections::{BTreeMap, BTreeSet};

use crate::fixture::*;

/// Through bytes, and from the snapshot itself, which have to agree.
fn load(old: &mut Simulation, rules: Rules) -> Result<Simulation> {
    let stored = Snapshot::from_bytes(&old.snapshot().to_bytes()?)?;
    let [mut direct, mut loaded] =
        [old.snapshot(), stored].map(|state| setup(rules.clone()).restore(&state));
    let verdict = |sim: &mut Result<Simulation>| {
        sim.as_mut().map(Simulation::hash).map_err(|e| e.to_string())
    };
    assert_eq!(verdict(&mut direct), verdict(&mut loaded));
    loaded
}

/// What a resource of one type becomes under rules that have the other.
fn carried<New: State>(old: impl State, rules: Rules, start: New) -> Result<New> {
    load(&mut build(Rules::new().resource(old)), rules.resource(start))?.world().resource().cloned()
}

#[track_caller]
fn assert_says<T>(outcome: Result<T>, words: &[&str]) {
    let said = outcome.err().expect("it should have been refused").to_string();
    words.iter().for_each(|part| assert!(said.contains(part), "no {part:?} in: {said}"));
}

#[derive(State, Clone, Debug, PartialEq)]
#[state(name = "It")]
struct Of<T>(T);

/// A resource named `It`, with these fields.
macro_rules! it {
    ($name:ident $($body:tt)*) => {
        #[derive(State, Clone, Debug, PartialEq)]
        #[state(name = "It")]
        struct $name $($body)*
    };
}

mod first {
    use super::*;

    #[derive(State, Clone, Default)]
    pub struct Stats {
        pub hp: u16,
        pub mana: u16,
    }
    #[derive(Class, Default)]
    pub struct Hero {
        pub stats: Stats,
    }
}

mod second {
    use super::*;

    #[derive(State, Clone, Default)]
    pub struct Stats {
        #[state(default = 3)]
        pub armour: u8,
        #[state(was = "hp")]
        pub health: u32,
        pub mana: u16,
    }
    #[derive(Class, Default)]
    pub struct Hero {
        pub stats: Stats,
    }

    /// The second version also hands out boots.
    pub fn from_first(world: &mut Migration) -> Result {
        world.of_class("Hero").into_iter().try_for_each(|hero| world.insert(hero, third::Boots(2)))
    }
}

mod third {
    use super::*;

    #[derive(State, Clone, Debug, Default, PartialEq)]
    pub struct Body {
        pub health: u32,
        pub armour: u8,
    }
    #[derive(State, Clone, Debug, Default, PartialEq)]
    pub struct Mana(pub u16);
    #[derive(State, Clone, Debug, Default, PartialEq)]
    pub struct Boots(pub u8);
    #[derive(Class, Default)]
    #[class(was = "Hero")]
    pub struct Knight {
        pub body: Body,
        pub mana: Mana,
        pub boots: Boots,
    }

    pub fn from_second(world: &mut Migration) -> Result {
        for (hero, second::Stats { armour, health, mana }) in world.take()? {
            world.insert(hero, Body { health, armour })?;
            world.insert(hero, Mana(mana))?;
        }
        Ok(())
    }

    pub fn rules() -> Rules {
        Rules::new()
            .version(3)
            .class::<Knight>()
            .migration(2, from_second)
            .migration(1, second::from_first)
    }
}

#[test]
fn a_save_from_version_1_opens_in_version_3_after_a_field_was_added_one_renamed_and_a_type_split()
-> Result {
    let mut old = build(Rules::new().class::<first::Hero>());
    let hero = |hp| first::Hero { stats: first::Stats { hp, mana: hp + 1 } };
    (0..5000).try_for_each(|hp| old.spawn(hero(hp)).map(drop))?;
    old.run_ticks(7)?;
    let pending = old.spawn((hero(9000), Id::new("late")))?;

    let mut new = load(&mut old, third::rules())?;
    assert_eq!((new.tick(), new.world().of_class::<third::Knight>().count()), (7, 5001));
    for (entity, health) in [(Entity::from_number(4321), 4321), (pending, 9000)] {
        assert_eq!(new.world().get(entity), Some(&third::Body { health, armour: 3 }));
        assert_eq!(new.world().get(entity), Some(&third::Mana(health as u16 + 1)));
        assert_eq!(new.world().get(entity), Some(&third::Boots(2)));
    }
    assert_eq!(new.world().find("late"), Some(pending));
    assert_eq!(new.spawn(())?, old.spawn(())?);

    // A save from version 2 is past the first migration, and one from version 3 is past both.
    let mut middle = build(Rules::new().version(2).class::<second::Hero>());
    let hero =
        middle.spawn(second::Hero { stats: second::Stats { armour: 8, health: 1, mana: 2 } })?;
    let mut last = load(&mut middle, third::rules())?;
    assert_eq!(last.world().get(hero), Some(&third::Body { health: 1, armour: 8 }));
    assert_eq!(last.world().get(hero), Some(&third::Boots::default()));
    assert_eq!(load(&mut last, third::rules())?.hash(), last.hash());
    Ok(())
}

#[test]
fn a_newer_version_and_another_game_are_refused_by_name() {
    let mut new = build(Rules::new().game("chess").version(5));
    assert_says(load(&mut new, Rules::new().version(4)), &["from version 5", "this is version 4"]);
    assert_says(load(&mut new, Rules::new().game("go").version(5)), &["\"chess\"", "\"go\""]);
}

#[test]
fn a_new_field_takes_its_own_default_then_its_structs_then_its_types() -> Result {
    it!(Old { kept: u8 });
    it!(Plain { list: Vec<Entity>, kept: u8, #[state(default = "hi".into())] text: String });
    let start = Plain { list: vec![Entity::from_number(1)], kept: 0, text: String::new() };
    assert_eq!(
        carried(Old { kept: 4 }, Rules::new(), start)?,
        Plain { list: vec![], kept: 4, text: "hi".into() }
    );

    it!(Whole { kept: u8, speed: f32 });
    impl Default for Whole {
        fn default() -> Self {
            Self { kept: 1, speed: 2.5 }
        }
    }
    assert_eq!(
        carried(Old { kept: 4 }, Rules::new(), Whole { kept: 0, speed: 0.0 })?,
        Whole { kept: 4, speed: 2.5 }
    );

    it!(Stuck { kept: u8, owner: Entity });
    let stuck =
        carried(Old { kept: 4 }, Rules::new(), Stuck { kept: 0, owner: Entity::from_number(0) });
    assert_says(stuck, &["`It.owner` has no default"]);
    Ok(())
}

#[test]
fn fields_and_variants_are_matched_by_name_or_by_the_name_that_they_had() -> Result {
    #[derive(State, Clone, Debug, PartialEq)]
    enum Before {
        Idle,
        Unused,
        Go { x: i8, y: i8 },
        Flee(u8),
    }
    #[derive(State, Clone, Debug, PartialEq)]
    enum After {
        #[state(was = "Flee")]
        Retreat(u8, bool),
        // The name `x` has gone to a new field.
        Go {
            y: i8,
            #[state(was = "x")]
            east: i8,
            x: bool,
        },
        Idle,
    }
    it!(Old(Vec<Before>););
    it!(New(Vec<After>););
    let old = Old(vec![Before::Idle, Before::Go { x: 1, y: 2 }, Before::Flee(3)]);
    let new =
        New(vec![After::Idle, After::Go { y: 2, east: 1, x: false }, After::Retreat(3, false)]);
    assert_eq!(carried(old, Rules::new(), New(vec![]))?, new);
    assert_says(
        carried(Old(vec![Before::Unused]), Rules::new(), new),
        &["`Before::Unused` has nowhere to go"],
    );
    Ok(())
}

#[test]
fn a_value_follows_a_change_of_type_that_loses_nothing() -> Result {
    it!(Old { a: u8, b: f32, c: i64, d: [u8; 2], e: math::Vec3, f: Ping, g: u32, h: BTreeMap<u8, u8> });
    it!(New { a: i128, b: f64, c: Option<u8>, d: BTreeSet<u16>, e: math::DVec3, f: u32, g: Pong, h: BTreeMap<u16, f32> });
    let old = |c| Old {
        a: 200,
        b: 0.1,
        c,
        d: [9, 8],
        e: math::Vec3::Y,
        f: Ping(5),
        g: 6,
        h: [(1, 2)].into(),
    };
    let new = New {
        a: 200,
        b: 0.1f32.into(),
        c: Some(7),
        d: [8, 9].into(),
        e: math::DVec3::Y,
        f: 5,
        g: Pong(6),
        h: [(1, 2.0)].into(),
    };
    assert_eq!(carried(old(7), Rules::new(), New { a: 0, ..new.clone() })?, new);
    assert_says(carried(old(-1), Rules::new(), new), &["resource:It.c", "from 0 to 255, found -1"]);

    it!(Text(String););
    it!(Number(u8););
    assert_says(
        carried(Text("7".into()), Rules::new(), Number(0)),
        &["`String` cannot become a `u8`"],
    );
    Ok(())
}

#[test]
fn data_with_nowhere_to_go_is_named_unless_it_is_discarded() -> Result {
    it!(Old { kept: u8, mana: u8 });
    it!(New { kept: u8 });
    let old = Old { kept: 1, mana: 2 };
    assert_says(
        carried(old.clone(), Rules::new(), New { kept: 0 }),
        &["`It.mana`", ".discard(\"It.mana\")"],
    );
    assert_eq!(carried(old, Rules::new().discard("It.mana"), New { kept: 0 })?, New { kept: 1 });

    let mut old = build(rules().class::<first::Hero>().grid::<Ping>().component::<Of<u8>>());
    let hero = old.spawn(first::Hero::default())?;
    old.world_mut().reset_grid(math::UVec2::ONE, |_, _| Ping(0))?;
    old.world_mut().emit(Pong(1))?;
    old.send(None, Order(1))?;
    assert_says(load(&mut old, Rules::new()), &["`Order`"]);
    assert_says(
        load(&mut old, Rules::new().discard("Order")),
        &["`Hero`", "`Stats`", "grid `Ping`", "`Pong`", "`Notes`"],
    );
    let lenient = ["Order", "Hero", "Stats", "Ping", "Pong", "Notes", "Count"]
        .into_iter()
        .fold(Rules::new(), Rules::discard);
    let mut new = load(&mut old, lenient)?;
    assert!(new.world().contains(hero) && new.run_ticks(1)? == 1);
    Ok(())
}

#[test]
fn a_renamed_type_is_found_in_every_role_and_its_monitors_still_report() -> Result {
    #[derive(State, Clone, Debug, PartialEq)]
    #[state(was = "Ping")]
    struct Zap(u32, u8);
    fn mourn<T: State>(gone: Query<&T, (Out<(Count, T)>,)>, mut count: ResMut<Count>) {
        count.0 += gone.count() as u64;
    }
    fn roles<T: State>() -> Rules {
        let rules = Rules::new().resource(Count(0)).system(mourn::<T>).relation::<T>().grid::<T>();
        rules.event::<T>().input::<T>().join_data::<T>().component::<Of<T>>()
    }
    fn cull(world: &mut World) -> Result {
        world.despawn(Entity::from_number(0)).map(drop)
    }
    let mut old = build(roles::<Ping>().system(cull));
    old.run_ticks(1)?;
    let doomed = old.spawn((Ping(1), Count(0)))?;
    let mut old = load(&mut old, roles::<Ping>())?;
    let living = old.spawn(Of(Ping(2)))?;
    old.world_mut().relate(living, Ping(3), living)?;
    old.world_mut().reset_grid(math::UVec2::ONE, |_, _| Ping(4))?;
    old.join(Seat(0), Ping(5)).and(old.set_input(Seat(0), Ping(6)))?;
    old.run_ticks(1)?;
    old.world_mut().despawn(doomed)?;
    old.run_ticks(1)?;

    let mut new = load(&mut old, roles::<Zap>())?;
    let world = new.world();
    assert_eq!(world.get(living), Some(&Of(Zap(2, 0))));
    assert_eq!(world.pair(living, living), Some(&Zap(3, 0)));
    assert_eq!(world.grid::<Zap>()?.get(0, 0), Some(&Zap(4, 0)));
    assert_eq!(world.join_data(Seat(0)), Some(Zap(5, 0)));
    assert_eq!(world.inputs::<Zap>()?.get(Seat(0)).unwrap().value, Zap(6, 0));
    new.run_ticks(1)?;
    assert_eq!(count(&new), 1);
    Ok(())
}

#[test]
fn a_new_resource_starts_as_it_would_in_a_new_world() -> Result {
    let mut old = build(rules());
    old.world_mut().insert_resource(Count(4))?;
    let new = load(&mut old, rules().resource(Ping(7)))?;
    assert_eq!((count(&new), new.world().resource::<Ping>()?), (4, &Ping(7)));
    Ok(())
}

#[test]
fn a_row_that_has_gone_is_an_error_until_a_migration_converts_it() -> Result {
    it!(Model(Row<Ping>););
    let rules = |row: &str| Rules::new().table([(row, Ping(0))]).component::<Model>();
    let mut old = build(rules("sloop"));
    let ship = old.spawn(Model(Row::named("sloop")))?;
    assert_says(load(&mut old, rules("cutter")), &["test-0", "no longer has the row \"sloop\""]);
    let rename = |world: &mut Migration| world.convert(|_: Row<Ping>| Row::<Ping>::named("cutter"));
    let new = load(&mut old, rules("cutter").version(2).migration(1, rename))?;
    assert_eq!(new.world().get(ship), Some(&Model(Row::named("cutter"))));
    Ok(())
}

#[test]
fn a_conversion_reaches_a_type_wherever_it_is() -> Result {
    #[derive(State, Clone, Debug, PartialEq)]
    struct Label(String);
    #[derive(State, Clone, Debug, PartialEq)]
    struct Lobby<T>(Vec<Option<T>>);
    impl<T: Field> Phase for Lobby<T> {}
    fn roles<T: State>() -> Rules {
        Rules::new().component::<T>().relation::<T>().grid::<T>().command::<T>().phase::<Lobby<T>>()
    }
    let mut old = build(roles::<Ping>());
    let entity = old.spawn(Ping(1))?;
    old.world_mut().relate(entity, Ping(2), entity)?;
    old.world_mut().reset_grid(math::UVec2::ONE, |_, _| Ping(3))?;
    old.world_mut().push_phase(Lobby(vec![None, Some(Ping(4))]))?;
    old.send(None, Ping(5))?;

    let spell = |world: &mut Migration| world.convert(|Ping(number)| Label(number.to_string()));
    let mut new = load(&mut old, roles::<Label>().version(2).migration(1, spell))?;
    let (world, label) = (new.world(), |text: &str| Label(text.into()));
    assert_eq!(
        (world.get(entity), world.pair(entity, entity)),
        (Some(&label("1")), Some(&label("2")))
    );
    assert_eq!(world.grid::<Label>()?.get(0, 0), Some(&label("3")));
    assert_eq!(world.phase(), Some(Lobby(vec![None, Some(label("4"))])));
    new.run_ticks(1)?;
    assert_eq!(new.journal(0).unwrap().commands()[0].get(), Some(label("5")));
    Ok(())
}

#[test]
fn a_migration_sees_the_whole_world_and_can_reshape_it() -> Result {
    let rules = || {
        rules()
            .class::<first::Hero>()
            .relation::<Ping>()
            .relation::<Pong>()
            .grid::<Ping>()
            .paged_vec::<Pong>()
    };
    let mut old = build(rules());
    let root = old.spawn((Id::new("root"), Tag::new("old")))?;
    let (child, friend) = (old.spawn(Pair::new(ChildOf, root))?, old.spawn(Count(3))?);
    old.world_mut().relate(friend, Ping(1), child).and(old.world_mut().relate(
        friend,
        Ping(2),
        friend,
    ))?;
    old.world_mut().reset_grid(math::UVec2::new(2, 1), |x, _| Ping(x))?;
    old.world_mut().paged_vec_mut()?.push(Pong(9));
    old.run_ticks(2)?;

    let reshape = move |world: &mut Migration| {
        assert_eq!((world.tick(), world.entities()), (2, vec![root, child, friend]));
        assert_eq!(
            (world.ids()?["root"], &world.tags()?[&root][..]),
            (root, &["old".to_owned()][..])
        );
        assert_eq!(
            (world.grid()?, world.paged_vec()?),
            ((math::UVec2::new(2, 1), vec![Ping(0), Ping(1)]), vec![Pong(9)])
        );
        let (heir, total) = (world.spawn()?, world.components::<Count>()?[&friend]);
        world
            .set_class(heir, "Hero")
            .and(world.set_id(heir, "heir"))
            .and(world.insert_resource(total))?;
        for (subject, Pair { object, data }) in world.take_pairs::<Ping>()? {
            world.relate(subject, Pong(data.0), object)?;
        }
        world.despawn(root);
        Ok(())
    };
    let mut new = load(&mut old, rules().version(2).migration(1, reshape))?;
    let (world, heir) = (new.world(), Entity::from_number(3));
    assert_eq!(world.entities().collect::<Vec<_>>(), [friend, heir]);
    assert_eq!(
        (world.class_of(heir), world.find("heir"), count(&new)),
        (Some("Hero"), Some(heir), 3)
    );
    assert_eq!(world.objects::<Pong>(friend).collect::<Vec<_>>(), [(friend, &Pong(2))]);
    assert_eq!(refusal(new.spawn(Id::new("root"))), ErrorKind::Id);
    Ok(())
}

#[test]
fn a_migration_that_fails_panics_or_leaves_a_broken_world_builds_nothing() {
    let mut old = build(rules());
    let entity = old.spawn(()).unwrap();
    let mut with = |migrate: fn(&mut Migration, Entity) -> Result| {
        load(&mut old, rules().version(2).migration(1, move |world| migrate(world, entity)))
    };
    assert_says(with(|_, _| Err("no".into())), &["migration from version 1", "no"]);
    assert_says(with(|_, _| panic!("oh")), &["panicked: oh"]);
    assert_says(
        with(|world, _| world.insert(Entity::from_number(8), Count(0))),
        &["entity 8 is beyond the counter"],
    );
    assert_says(with(|world, entity| world.relate(entity, ChildOf, entity)), &["cycle"]);
    assert_says(setup(rules().migration(1, |_| Ok(()))).build("test"), &["raise `.version"]);
}

#[test]
fn a_migration_finds_a_class_by_any_of_its_names() -> Result {
    let mut old = build(Rules::new().class::<first::Hero>());
    let (hero, squire) = (old.spawn(first::Hero::default())?, old.spawn(())?);
    let knight = move |world: &mut Migration| {
        assert_eq!(world.of_class("Knight"), [hero]);
        world.set_class(squire, "Knight")
    };
    let new = load(&mut old, third::rules().version(4).migration(3, knight))?;
    assert_eq!(new.world().of_class::<third::Knight>().collect::<Vec<_>>(), [hero, squire]);
    Ok(())
}

#[test]
fn a_rename_is_applied_once_and_only_to_a_save_from_before_it() -> Result {
    #[derive(State, Clone, Debug, PartialEq)]
    #[state(was = "Ping")]
    struct Metres(u32);
    #[derive(State, Clone, Debug, PartialEq)]
    #[state(was = "Metres")]
    struct Miles(u32);
    let rules = || Rules::new().version(2).component::<Metres>();
    let mut old = build(Rules::new().component::<Ping>());
    let entity = old.spawn(Ping(2))?;
    let scale = |world: &mut Migration| world.convert(|Metres(length)| Metres(length * 100));
    assert_eq!(
        load(&mut old, rules().migration(1, scale))?.world().get(entity),
        Some(&Metres(200))
    );
    assert_eq!(load(&mut old, rules().component::<Miles>())?.world().get(entity), Some(&Metres(2)));

    // Here the old name has gone to another type.
    let mut old = build(Rules::new().component::<Metres>().component::<Ping>());
    let entity = old.spawn((Metres(1), Ping(2)))?;
    let renew =
        move |world: &mut Migration| world.take::<Metres>().and(world.insert(entity, Metres(3)));
    let new = load(&mut old, rules().component::<Ping>().migration(1, renew))?;
    assert_eq!(
        (new.world().get(entity), new.world().get(entity)),
        (Some(&Metres(3)), Some(&Ping(2)))
    );
    Ok(())
}

#[test]
fn two_forms_of_one_command_are_not_taken_for_each_other() -> Result {
    #[derive(State, Clone)]
    #[state(name = "Act")]
    enum Old {
        Rest,
    }
    #[derive(State, Clone, Debug, PartialEq)]
    enum Act {
        Signal(u32),
        Rest,
    }
    let mut old = build(Rules::new().command::<Old>().command::<Ping>());
    old.send(None, Old::Rest).and(old.send(None, Ping(4)))?;
    let fold = |world: &mut Migration| world.convert(|Ping(number)| Act::Signal(number));
    let rules = || Rules::new().version(2).command::<Act>();
    assert_says(load(&mut old, rules().migration(1, fold)), &["another form of `Act`"]);

    let both = move |world: &mut Migration| world.convert(|act: Act| act).and(fold(world));
    let mut new = load(&mut old, rules().migration(1, both))?;
    new.run_ticks(1)?;
    let acts = new.journal(0).unwrap().commands().iter().filter_map(Command::get::<Act>);
    assert_eq!(acts.collect::<Vec<_>>(), [Act::Rest, Act::Signal(4)]);
    Ok(())
}

#[test]
fn a_discard_neither_unseats_a_player_nor_ends_the_game_and_a_new_first_phase_starts() -> Result {
    #[derive(State, Clone)]
    struct Lobby;
    impl Phase for Lobby {}
    let mut old = build(Rules::new().join_data::<Ping>());
    old.join(Seat(0), Ping(1)).and(old.run_ticks(1))?;
    assert_says(load(&mut old, Rules::new().discard("Ping")), &["seated player", "convert"]);
    let mut new = load(&mut old, Rules::new().join_data::<Ping>().first_phase(Lobby))?;
    assert_eq!(new.world().phase_name(), Some("Lobby"));
    assert_says(
        load(&mut new, Rules::new().join_data::<Ping>().discard("Lobby")),
        &["on the stack"],
    );
    Ok(())
}

#[test]
fn a_migration_writes_grids_vectors_and_tags_and_opaque_state_is_rebuilt_after_it() -> Result {
    let rules = || {
        rules()
            .grid::<Ping>()
            .paged_vec::<Pong>()
            .system(|mut cache: OpaqueMut<Cache>| cache.0 += 1)
    };
    let mut old = build(rules());
    let fresh = old.world().opaque::<Cache>()?.0;
    let entity = old.spawn(Tag::new("old"))?;
    old.run_ticks(3)?;
    let rewrite = move |world: &mut Migration| {
        assert_eq!(world.take_resource()?, Some(Count(0)));
        world.set_grid(math::UVec2::new(1, 2), vec![Ping(1), Ping(2)])?;
        world.set_paged_vec(vec![Pong(3)]).and(world.set_tags(entity, &["b", "a"]))
    };
    let new = load(&mut old, rules().version(2).migration(1, rewrite))?;
    let world = new.world();
    assert_eq!(
        (world.grid()?.get(0, 1), world.paged_vec()?.get(0)),
        (Some(&Ping(2)), Some(&Pong(3)))
    );
    assert_eq!((world.tags(entity).join(""), world.opaque::<Cache>()?.0), ("ab".into(), fresh));

    for id in ["", "test-0"] {
        let name = move |world: &mut Migration| world.set_id(entity, id);
        assert_eq!(refusal(load(&mut old, rules().version(2).migration(1, name))), ErrorKind::Id);
    }
    Ok(())
}
