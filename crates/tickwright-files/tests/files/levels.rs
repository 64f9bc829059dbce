//! Levels, as people write them and get them wrong.

use std::collections::BTreeMap;
use std::path::Path;

use tickwright_core::math::Vec3;
use tickwright_core::*;
use tickwright_files::{FileError, Level};

#[derive(State, Clone, Debug, Default, PartialEq)]
struct Position(Vec3);

#[derive(State, Clone, Debug, PartialEq)]
struct Health {
    points: u8,
    most: u8,
}

impl Default for Health {
    fn default() -> Self {
        Self { points: 10, most: 10 }
    }
}

#[derive(State, Clone, Debug, Default, PartialEq)]
enum Duty {
    #[default]
    Rest,
    Guard {
        gate: Entity,
    },
}

#[derive(State, Clone, Debug, PartialEq)]
struct Weapon;

#[derive(State, Clone, Debug, Default, PartialEq)]
struct Arms(Option<Row<Weapon>>);

#[derive(State, Clone, Debug, PartialEq)]
struct Sign(String);

#[derive(State, Clone, Debug, PartialEq)]
struct Trusts {
    share: f32,
}

#[derive(State, Clone, Debug, Default, PartialEq)]
struct Weather {
    wind: f64,
    rain: bool,
    prices: BTreeMap<String, u32>,
}

#[derive(Class, Default)]
#[class(tags("folk"))]
struct Soldier {
    position: Position,
    health: Health,
    duty: Duty,
    arms: Arms,
}

#[derive(State, Clone, Default)]
struct Hinge(u8);

impl Behaviour for Hinge {
    fn hooks(hooks: &mut Hooks<Self>) {
        hooks.create(|hinge| if hinge.0 > 2 { Err("it is rusted solid".into()) } else { Ok(()) });
    }
}

#[derive(Class, Default)]
struct Gate {
    #[class(behaviour)]
    hinge: Hinge,
}

fn rules() -> Rules {
    (Rules::new().class::<Soldier>().class::<Gate>().component::<Sign>().relation::<Trusts>())
        .resource(Weather { wind: 3.0, ..Weather::default() })
        .table([("pike", Weapon), ("bow", Weapon)])
}

const KEEP: &str = r#"name = "крепость"
tick_rate = 20.0
seed = 7

[resources.Weather]
rain = true
prices = { "小麦" = 4 }

[[spawn]]
class = "Soldier"
id = "captain"
tags = ["officer"]
state = { position = [1.0, 2.0, 3.0], health = { points = 4 }, duty = { Guard = { gate = "北門" } } }
relations = [{ relation = "ChildOf", object = "北門" }]

[[spawn]]
class = "Soldier"
count = 3
state = { arms = "pike", position = { y = 5.0 } }
relations = [{ relation = "Trusts", object = "captain", data = { share = 0.5 } }]

[[spawn]]
class = "Gate"
id = "北門"
state.Sign = """
Keep
out"""
"#;

fn build(text: &str) -> Result<Simulation, FileError> {
    Level::parse(text, "keep.toml")?.build(rules())
}

fn load(bytes: &[u8]) -> Result<Simulation, FileError> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("уровень 1.toml");
    std::fs::write(&path, bytes).unwrap();
    Level::read(path)?.build(rules())
}

#[test]
fn a_level_gives_its_name_rate_seed_resources_and_entities() {
    let mut sim = build(KEEP).unwrap();
    assert_eq!((sim.name(), sim.rate(), sim.tick()), ("крепость", TickRate::hz(20), 0));
    assert_eq!(*sim.world_mut().random(), Random::new(7));

    let world = sim.world();
    let prices = BTreeMap::from([("小麦".to_owned(), 4)]);
    assert_eq!(world.resource::<Weather>().unwrap(), &Weather { wind: 3.0, rain: true, prices });

    let (captain, gate) = (world.find("captain").unwrap(), world.find("北門").unwrap());
    assert_eq!((captain.number(), gate.number()), (0, 4));
    assert_eq!(world.get(captain), Some(&Position(Vec3::new(1.0, 2.0, 3.0))));
    assert_eq!(world.get(captain), Some(&Health { points: 4, most: 10 }));
    assert_eq!(world.get(captain), Some(&Duty::Guard { gate }));
    assert_eq!(world.tags(captain), ["folk", "officer"]);
    assert_eq!(world.pair(captain, gate), Some(&ChildOf));
    assert_eq!(world.get(gate), Some(&Sign("Keep\nout".into())));

    let followers: Vec<_> = world.subjects::<Trusts>(captain).collect();
    assert_eq!(followers.len(), 3);
    for (soldier, trust) in followers {
        assert_eq!(trust, &Trusts { share: 0.5 });
        assert_eq!(world.get(soldier), Some(&Arms(Some(Row::named("pike")))));
        assert_eq!(world.get(soldier), Some(&Position(Vec3::new(0.0, 5.0, 0.0))));
    }
}

#[test]
fn a_rewind_to_the_start_keeps_the_level() {
    let mut sim = build(KEEP).unwrap();
    let start = sim.hash();
    sim.run_ticks(3).unwrap();
    sim.rewind_to(0).unwrap();
    assert_eq!((sim.world().entity_count(), sim.hash()), (5, start));
}

#[test]
fn the_caller_can_replace_the_seed() {
    let level = Level::parse(KEEP, "keep.toml").unwrap();
    let mut sim = level.build_with(rules(), |setup| setup.seed("other")).unwrap();
    assert_eq!(*sim.world_mut().random(), Random::new("other"));
}

#[test]
fn a_file_reads_the_same_however_an_editor_saved_it() {
    let clean = build(KEEP).unwrap().hash();
    let marked = format!("\u{feff}{}", KEEP.replace('\n', "\r\n"));
    let spellings = [
        marked.clone().into_bytes(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        KEEP.replace('\n', "\r").into_bytes(),
        KEEP.replace(".0", "").into_bytes(),
        KEEP.replace("count = 3", "count = 3.0").replace("points = 4", "points = 4e0").into_bytes(),
        KEEP.replace("seed = 7", "seed = \"7\"").into_bytes(),
    ];
    for (index, bytes) in spellings.iter().enumerate() {
        assert_eq!(load(bytes).unwrap().hash(), clean, "spelling {index}");
    }
}

#[test]
fn a_letter_and_its_accent_read_as_one() {
    let named = |name, id, object| {
        let text = KEEP.replace("крепость", name).replace("id = \"captain", id);
        build(&text.replace("object = \"captain", object)).unwrap().hash()
    };
    let composed = named("caf\u{e9}", "id = \"Zo\u{eb}", "object = \"Zo\u{eb}");
    assert_eq!(named("cafe\u{301}", "id = \"Zoe\u{308}", "object = \"Zo\u{eb}"), composed);
}

#[test]
fn a_character_that_only_looks_right_is_named() {
    for (line, cause) in [("name\u{a0}= \"a\"", "U+00A0"), ("name = “a”", "not a plain quote")]
    {
        let error = build(line).unwrap_err();
        assert!(error.message().contains(cause), "{error}");
    }
}

#[test]
fn a_mistake_gets_its_line_its_column_its_cause_and_the_nearest_name() {
    let mistakes = [
        ("tick_rate", "tickrate", (2, 1), "unknown key `tickrate`; did you mean `tick_rate`?"),
        ("20.0", "0", (2, 13), "above zero, found 0"),
        ("20.0", "inf", (2, 13), "above zero, found inf"),
        ("seed = 7", "seed = -7", (3, 8), "from 0 up, found -7"),
        ("\"крепость\"", "\"global\"", (1, 8), "cannot be named"),
        ("name = \"крепость\"", "", (1, 1), "needs a name"),
        (".Weather", ".Wether", (5, 12), "unknown resource `Wether`; did you mean `Weather`?"),
        ("rain = true", "rain = 1", (6, 8), "expected true or false, found 1"),
        ("rain = true", "rain = 2026-01-01", (6, 8), "no dates"),
        ("rain = true", "wind = 1e999", (6, 8), "too large"),
        ("rain = true", "rain = yes", (6, 8), "not valid TOML"),
        ("= 4 }\n", "= -4 }\n", (7, 19), "from 0 to 4294967295, found -4"),
        ("\"Gate\"", "\"gate\"", (23, 9), "unknown class `gate`; did you mean `Gate`?"),
        ("class = \"Gate\"", "", (22, 1), "the key `class` is missing"),
        ("health =", "helth =", (13, 39), "did you mean `health`?"),
        ("points = 4", "pionts = 4", (13, 50), "unknown field `pionts`; did you mean `points`?"),
        ("points = 4", "points = 400", (13, 59), "from 0 to 255, found 400"),
        ("points = 4", "points = 4.5", (13, 59), "expected a whole number, found 4.5"),
        ("2.0, 3.0]", "2.0]", (13, 22), "a list of 3 (x, y, z), found a list of 2"),
        ("2.0, 3.0]", "2.0, 1e40]", (13, 33), "too large for a 32-bit float"),
        ("Guard =", "Gard =", (13, 73), "did you mean `Guard`?"),
        ("{ gate = \"北門\" }", "{}", (13, 81), "the field `gate` is missing"),
        ("gate = \"北門\"", "gate = \"北门\"", (13, 90), "did you mean `北門`?"),
        ("\"pike\"", "\"spike\"", (19, 18), "unknown `Weapon` `spike`; did you mean `pike`?"),
        ("\"Trusts\"", "\"Trust\"", (20, 27), "did you mean `Trusts`?"),
        ("object = \"captain\"", "object = \"captian\"", (20, 46), "did you mean `captain`?"),
        (", data = { share = 0.5 }", "", (20, 14), "the field `share` is missing"),
        ("object = \"北門\"", "object = \"captain\"", (14, 14), "its own `ChildOf` parent"),
        ("id = \"北門\"", "id = \"captain\"", (24, 6), "given twice"),
        ("count = 3", "count = 3\nid = \"all\"", (19, 6), "an id is for one entity"),
        ("count = 3", "count = -3", (18, 9), "from 0 up, found -3"),
        ("tags = [\"officer\"]", "tags = \"officer\"", (12, 8), "expected a list of texts"),
        ("state.Sign", "state.hinge = 3\nstate.Sign", (22, 1), "`Hinge`: it is rusted solid"),
    ];
    for (right, wrong, position, cause) in mistakes {
        assert!(KEEP.contains(right), "{right}");
        // The place is the same in a file with a byte-order mark and CRLF.
        let text = format!("\u{feff}{}", KEEP.replacen(right, wrong, 1).replace('\n', "\r\n"));
        let error = build(&text).unwrap_err();
        assert_eq!(error.position(), Some(position), "{error}");
        assert!(error.message().contains(cause), "{error}");
        assert!(
            error.to_string().starts_with(&format!("keep.toml:{}:{}: ", position.0, position.1))
        );
    }
}

#[test]
fn a_cycle_of_parents_is_a_mistake() {
    let text = format!("{KEEP}relations = [{{ relation = \"ChildOf\", object = \"captain\" }}]");
    let error = build(&text).unwrap_err();
    assert!(error.message().contains("cycle"), "{error}");
    assert_eq!(error.position(), Some((14, 14)));
}

#[test]
fn too_many_entities_are_refused_before_any_is_made() {
    for count in [Population::MAX_ENTITIES, i64::MAX as u64, u64::MAX] {
        let error = build(&KEEP.replace("count = 3", &format!("count = {count}"))).unwrap_err();
        assert!(error.message().contains("the limit is 4000000"), "{error}");
        assert_eq!(error.position(), Some((18, 9)));
    }
}

#[test]
fn what_create_hooks_spawn_counts_towards_the_entities() {
    #[derive(State, Clone, Default)]
    struct Brood;
    impl Behaviour for Brood {
        fn hooks(hooks: &mut Hooks<Self>) {
            hooks.create(|mut me| -> Result { me.world().spawn(()).map(drop) });
        }
    }
    #[derive(Class, Default)]
    struct Nest {
        #[class(behaviour)]
        brood: Brood,
    }
    let text = "name = 'big'\nspawn = [{ class = 'Gate' }, { class = 'Nest', count = 2_000_000 }]";
    let level = Level::parse(text, "big.toml").unwrap();
    let error = level.build(rules().class::<Nest>()).unwrap_err();
    assert!(error.message().contains("4000001 entities, and the limit is 4000000"), "{error}");
}

#[test]
fn tags_and_state_are_added_up_over_the_spawns_and_held_to_their_limits() {
    let gates = |count: u32, tags: &[String]| {
        format!("[[spawn]]\nclass = 'Gate'\ncount = {count}\ntags = {tags:?}\n")
    };
    let tags: Vec<_> = (0..32).map(|nth| format!("tag{nth}")).collect();
    build(&format!("name = 'big'\n{}", gates(1, &tags))).unwrap();
    for (first, cause) in [
        (gates(500_000, &tags), "16000001 pairs and tags, and the limit is 16000000"),
        (gates(1 << 20, &["x".repeat(1 << 10)]), "bytes of state, and the limit is 1073741824"),
    ] {
        let error = build(&format!("name = 'big'\n{first}{}", gates(1, &tags[..1]))).unwrap_err();
        assert!(error.message().contains(cause), "{error}");
    }
}

#[test]
fn too_much_state_or_too_many_tags_are_refused() {
    let long = "x".repeat(1 << 20);
    let spawns = [
        (format!("count = 2000\ntags = [{long:?}]"), "bytes of state"),
        (format!("count = 2000\nstate.Sign = {long:?}"), "bytes of state"),
        (format!("count = 3_000_000\ntags = {:?}", ["a"; 6]), "pairs and tags"),
        (format!("tags = {:?}", ["a"; 33]), "at most 32 tags"),
    ];
    for (spawn, cause) in spawns {
        let error =
            build(&format!("name = \"big\"\n[[spawn]]\nclass = \"Gate\"\n{spawn}")).unwrap_err();
        assert!(error.message().contains(cause), "{error}");
    }
}

#[test]
fn a_file_that_is_not_a_level_gets_an_error() {
    assert_eq!(load(b"name = \"caf\xe9\"").unwrap_err().position(), Some((1, 12)));
    assert!(load(b"n\0a\0m\0e\0").unwrap_err().message().contains("save the file as UTF-8"));
    assert!(load(&vec![b' '; (16 << 20) + 1]).unwrap_err().message().contains("16 MiB"));
    assert!(load(format!("a = {}", "[".repeat(100_000)).as_bytes()).is_err());
    assert!(load(format!("{} = 1", "a.".repeat(100_000) + "a").as_bytes()).is_err());
    let error = Level::read("no/such/level.toml").unwrap_err();
    assert!(error.to_string().starts_with("no/such/level.toml: cannot read"), "{error}");
}

#[test]
fn no_cut_or_damaged_byte_causes_a_panic() {
    let (mut random, mut refused) = (Random::new("damage"), 0);
    for at in 0..KEEP.len() {
        let mut damaged = KEEP.as_bytes().to_vec();
        damaged[at] = random.word() as u8;
        for bytes in [&KEEP.as_bytes()[..at], &damaged] {
            let outcome = build(&String::from_utf8_lossy(bytes)).map_err(|error| error.to_string());
            assert!(
                !outcome.as_ref().is_err_and(|error| error.contains("panicked")),
                "{outcome:?}"
            );
            refused += usize::from(outcome.is_err());
        }
    }
    assert!(refused > KEEP.len());
}

#[test]
fn paths_inside_a_level_start_at_its_folder() {
    let level = Level::parse(KEEP, "maps/north/keep.toml").unwrap();
    assert_eq!(level.resolve("art/keep.glb"), Path::new("maps/north/art/keep.glb"));
}
