//! Opening a file after a class has gained components, behaviours and tags.

use std::path::Path;

use tickwright_core::*;
use tickwright_files::{Compression, Recording, Replay, Save};

use crate::zoo;

#[derive(State, Clone, Debug, Default, PartialEq)]
struct Hull(u32);
#[derive(State, Clone, Debug, Default, PartialEq)]
struct Shield(u32);
#[derive(State, Clone, Debug, Default, PartialEq)]
struct Clock(u32);

impl Behaviour for Clock {
    fn hooks(hooks: &mut Hooks<Self>) {
        hooks.update(|mut clock| clock.0 += 1);
    }
}

#[derive(Class, Default)]
struct Station {
    shield: Shield,
}

#[derive(Class, Default)]
#[class(name = "Ship", tags("afloat"))]
struct OldShip {
    hull: Hull,
}

/// It has gained a type that another class had, a type that is new, and a tag.
#[derive(Class)]
#[class(tags("afloat", "armed"))]
struct Ship {
    hull: Hull,
    shield: Shield,
    #[class(behaviour)]
    clock: Clock,
}

impl Default for Ship {
    fn default() -> Self {
        Self { hull: Hull(1), shield: Shield(50), clock: Clock(7) }
    }
}

fn old_game() -> Result<Simulation> {
    let rules = Rules::new().class::<OldShip>().class::<Station>();
    Simulation::new("sea", TickRate::hz(20), rules)
}

fn new_rules() -> Rules {
    Rules::new().class::<Ship>().class::<Station>()
}

/// The simulation as it is loaded from a snapshot, from bytes and from JSON.
fn loads(old: &mut Simulation, rules: &Rules) -> Result<Vec<Simulation>> {
    let save = Save::new(old);
    let binary = Save::from_bytes(&save.to_bytes(Compression::default())?)?;
    let json = Save::from_bytes(save.to_json()?.as_bytes())?;
    [save, binary, json].iter().map(|save| save.restore(rules.clone())).collect()
}

#[test]
fn old_members_get_what_their_class_gained_and_not_what_was_taken_from_them() -> Result {
    let mut old = old_game()?;
    let plain = old.spawn(OldShip { hull: Hull(9) })?;
    let shielded = old.spawn((OldShip::default(), Shield(3)))?;
    let wreck = old.spawn(OldShip::default())?;
    old.world_mut().remove::<Hull>(wreck)?;
    old.world_mut().untag(wreck, "afloat");
    // No station is left with a shield.
    let station = old.spawn(Station::default())?;
    old.world_mut().remove::<Shield>(station)?;
    old.run_ticks(1)?;
    let pending = old.spawn(OldShip::default())?;
    old.world_mut().insert(shielded, Tag::new("flagship"))?;

    for mut new in loads(&mut old, &new_rules())? {
        new.run_ticks(2)?;
        let world = new.world();
        for ship in [plain, wreck, pending] {
            assert_eq!((world.get(ship), world.get(ship)), (Some(&Shield(50)), Some(&Clock(9))));
        }
        assert_eq!((world.get(plain), world.get(shielded)), (Some(&Hull(9)), Some(&Shield(3))));
        assert_eq!((world.get::<Hull>(wreck), world.get::<Shield>(station)), (None, None));
        assert_eq!(world.tags(wreck), ["armed"]);
        assert_eq!(world.tags(shielded), ["afloat", "armed", "flagship"]);
        assert_eq!(world.tagged("armed").count(), 4);

        // What the game takes away from here on stays away.
        new.world_mut().remove::<Shield>(plain)?;
        for mut again in loads(&mut new, &new_rules())? {
            assert_eq!(again.hash(), new.hash());
        }
    }
    Ok(())
}

#[test]
fn a_rewind_to_the_loaded_tick_keeps_what_was_gained() -> Result {
    let mut old = old_game()?;
    let ship = old.spawn(OldShip::default())?;
    old.run_ticks(1)?;
    let mut new = Save::new(&mut old).restore(new_rules())?;
    new.run_ticks(1)?;
    new.rewind_to(1)?;
    assert_eq!(new.world().get(ship), Some(&Shield(50)));
    Ok(())
}

#[test]
fn so_do_the_members_in_a_replays_keyframe() -> Result {
    let mut old = old_game()?;
    let ship = old.spawn(OldShip::default())?;
    let (tape, recorder) = zoo::Tape::record(Recording::new().keyframe_interval(2), &mut old);
    old.run_ticks(5)?;
    recorder.finish(&mut old)?;
    let (mut playback, mut new) = Replay::from_bytes(tape.bytes())?.play(new_rules())?;
    playback.seek(&mut new, 0, 5)?;
    assert_eq!(new.world().get(ship), Some(&Shield(50)));
    Ok(())
}

#[test]
fn a_removal_is_followed_through_renames_and_migrations() -> Result {
    #[derive(State, Clone, Default)]
    #[state(was = "Hull")]
    struct Renamed(u32);
    #[derive(State, Clone, Default)]
    struct Plating(u32);
    #[derive(Class, Default)]
    #[class(was = "Ship")]
    struct Boat {
        hull: Renamed,
        clock: Clock,
    }
    #[derive(Class, Default)]
    #[class(was = "Ship")]
    struct Ironclad {
        plating: Plating,
        clock: Clock,
    }
    fn by_hand(world: &mut Migration) -> Result {
        for (ship, Hull(points)) in world.take()? {
            world.insert(ship, Plating(points))?;
        }
        Ok(())
    }
    fn by_conversion(world: &mut Migration) -> Result {
        world.convert(|Hull(points)| Plating(points))
    }

    let mut old = old_game()?;
    let (whole, wreck) = (old.spawn(OldShip::default())?, old.spawn(OldShip::default())?);
    old.world_mut().remove::<Hull>(wreck)?;
    let ironclads = Rules::new().version(2).class::<Ironclad>();
    for rules in [
        Rules::new().class::<Boat>(),
        ironclads.clone().migration(1, by_hand),
        ironclads.migration(1, by_conversion),
    ] {
        for new in loads(&mut old, &rules)? {
            let components = |ship| new.world().inspect(ship);
            assert!(matches!(components(whole)?, Value::Map(both) if both.len() == 2));
            assert_eq!(components(wreck)?, Value::map([("Clock", 0.into())]));
        }
    }
    Ok(())
}

#[test]
fn opaque_state_is_rebuilt_only_if_it_is_made_from_what_was_gained() -> Result {
    #[derive(Clone)]
    struct ShieldCount(u8);
    impl Opaque for ShieldCount {
        const NAME: &'static str = "shields";
        const VERSION: &'static str = "1";

        fn rebuild(world: &World) -> Self {
            Self(world.entities().filter(|own| world.get::<Shield>(*own).is_some()).count() as u8)
        }
        fn save(&self) -> Vec<u8> {
            vec![self.0]
        }
        fn load(bytes: &[u8]) -> Result<Self> {
            Ok(Self(bytes[0]))
        }
    }
    fn storm(mut weather: OpaqueMut<zoo::Weather>) -> Result {
        *weather = zoo::Weather::load(&[9])?;
        Ok(())
    }
    let with_both = |rules: Rules| rules.opaque::<ShieldCount>().system(storm);
    let mut old = Simulation::new("sea", TickRate::hz(20), with_both(old_game()?.rules()))?;
    old.spawn(OldShip::default())?;
    old.run_ticks(1)?;
    for new in loads(&mut old, &with_both(new_rules()))? {
        assert_eq!(new.world().opaque::<ShieldCount>()?.0, 1);
        assert_eq!(new.world().opaque::<zoo::Weather>()?.save(), [9]);
    }
    Ok(())
}

/// Version 1 does not say what its classes had, but it does list every type.
#[test]
fn members_in_a_version_1_file_get_a_type_that_is_new() -> Result {
    #[derive(Class, Default)]
    #[class(was = "Animal", tags("animal"))]
    struct Beast {
        #[class(flatten)]
        animal: zoo::Animal,
        hull: Hull,
    }
    let rules = Rules::new()
        .game("zoo")
        .table([("goat", zoo::Diet(3)), ("yak", zoo::Diet(7))])
        .class::<Beast>()
        .resource(zoo::Books::default())
        .phase::<zoo::Open>()
        .command::<zoo::Breed>()
        .join_data::<zoo::Keeper>()
        .input::<zoo::Whistle>()
        .relation::<zoo::Likes>()
        .grid::<zoo::Grass>()
        .paged_vec::<zoo::Obituary>();
    let stored = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored");
    for name in ["version-1.save", "version-1.json"] {
        let save = Save::read(stored.join(name))?;
        // Writing it again in today's format must not make it claim to know more.
        let rewritten = Save::from_bytes(save.to_json()?.as_bytes())?;
        for save in [save, rewritten] {
            let new = save.restore(rules.clone())?;
            let with_hull =
                new.world().entities().filter(|own| new.world().get::<Hull>(*own).is_some());
            let beasts: Vec<_> = new.world().of_class::<Beast>().collect();
            assert!(beasts.len() > 1);
            assert_eq!(with_hull.collect::<Vec<_>>(), beasts);
        }
    }
    Ok(())
}

#[test]
fn a_save_that_does_not_list_its_classes_gives_back_nothing_that_was_removed() -> Result {
    let mut old = old_game()?;
    let wreck = old.spawn(OldShip::default())?;
    old.world_mut().remove::<Hull>(wreck)?;
    old.world_mut().untag(wreck, "afloat");
    let mut json: serde_json::Value =
        serde_json::from_str(&Save::new(&mut old).to_json()?).unwrap();
    json["version"] = 1.into();
    json["state"]["version"] = 1.into();
    let rules = json["state"]["rules"].as_object_mut().unwrap();
    rules.retain(|key, _| ["game", "version", "messages", "tables"].contains(&&**key));
    let save = Save::from_bytes(json.to_string().as_bytes())?;
    assert_eq!(save.restore(old.rules())?.hash(), old.hash());
    Ok(())
}
