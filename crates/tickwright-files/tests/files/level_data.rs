//! Tables and constants that a level names, through saves, replays and campaigns.

use tickwright_core::*;
use tickwright_files::{Compression, Level, Recording, Replay, Save, Slots};

use crate::armoury::*;
use crate::assert_says;

const KEEP: &str = r#"name = "keep"
tables = { Weapon = "../data/weapons.csv", Ammunition.arrow = 20 }
constants.Tuning = "tuning.toml"

[[spawn]]
class = "Soldier"
id = "ada"
state.arms = "pike"
"#;
const WEAPONS: &str =
    "name;damage;ammunition;title\npike;7;;the long one\nbow;4;arrow;\nfist;2;;\n";

fn keep() -> Folder {
    Folder::with(&[
        ("levels/keep.toml", KEEP),
        ("levels/tuning.toml", "cost.gold = 3"),
        ("data/weapons.csv", WEAPONS),
    ])
}

fn dealt(sim: &Simulation) -> u32 {
    sim.world().get::<Record>(sim.world().find("ada").unwrap()).unwrap().dealt
}

#[test]
fn a_level_adds_rows_and_changes_what_the_rules_give() -> Result {
    let mut sim = keep().build("levels/keep.toml")?;
    sim.run_ticks(2)?;
    assert_eq!(dealt(&sim), 14);
    assert_eq!((weapon(&sim, "fist").damage, weapon(&sim, "fist").reload), (2, 0.5));
    let tuning = Tuning { gravity: 9.8, cost: Cost { gold: 3, wood: 1 } };
    assert_eq!(sim.world().constant::<Tuning>()?, &tuning);

    // None of it stays for the next level.
    let plain = Level::parse("name = 'moor'", "moor.toml")?;
    assert_eq!(plain.build(sim.rules())?.fingerprint(), plain.build(rules())?.fingerprint());
    assert_ne!(sim.fingerprint(), plain.build(rules())?.fingerprint());
    assert_eq!(sim.rules().identity(), rules().identity());
    Ok(())
}

#[test]
fn a_balance_change_reaches_a_save_which_holds_no_table() -> Result {
    let folder = keep();
    let mut sim = folder.build("levels/keep.toml")?;
    sim.run_ticks(1)?;
    let json = Save::new(&mut sim).to_json()?;
    assert!(!json.contains("the long one"));
    let save = Save::from_bytes(json.as_bytes())?;
    assert_eq!(save.restore(rules())?.fingerprint(), sim.fingerprint());

    folder.write("data/weapons.csv", &WEAPONS.replace("pike;7", "pike;100").replace("bow", "axe"));
    let mut loaded = save.restore(rules())?;
    assert_eq!(loaded.hash(), sim.hash());
    loaded.run_ticks(1)?;
    assert_eq!(dealt(&loaded), 107);
    assert_eq!(Save::new(&mut loaded).level_file(), save.level_file());

    folder.write("data/weapons.csv", &WEAPONS.replace("pike", "spear"));
    assert_says(save.restore(rules()), &["`Weapon` no longer has the row \"pike\""]);
    Ok(())
}

#[test]
fn a_save_whose_level_has_moved_says_so_and_can_be_given_it() -> Result {
    let folder = keep();
    let save = Save::new(&mut folder.build("levels/keep.toml")?);
    std::fs::rename(folder.path("levels/keep.toml"), folder.path("levels/keep2.toml")).unwrap();
    assert_says(save.restore(rules()), &["did you mean `keep2.toml`?", "`Level::restore`"]);

    let mut loaded = Level::read(folder.path("levels/keep2.toml"))?.restore(&save, rules())?;
    assert_eq!(weapon(&Save::new(&mut loaded).restore(rules())?, "pike").damage, 7);
    Ok(())
}

#[test]
fn a_replay_verifies_with_each_levels_data_as_it_was() -> Result {
    let folder = keep();
    let mut first = folder.build("levels/keep.toml")?;
    let mut recorder = Recording::new().to_file(folder.path("run.replay"), &mut first)?;
    first.run_ticks(5)?;
    folder.write("data/weapons.csv", &WEAPONS.replace("pike;7", "pike;100"));
    let mut second = folder.build("levels/keep.toml")?;
    recorder.switch(&mut first, &mut second)?;
    second.run_ticks(5)?;
    recorder.finish(&mut second)?;

    std::fs::remove_dir_all(folder.path("data")).unwrap();
    let (mut playback, mut sim) = Replay::open(folder.path("run.replay"))?.play(rules())?;
    assert_eq!(playback.run_ticks(&mut sim, 100)?, 10);
    assert_eq!(dealt(&sim), 500);
    playback.seek(&mut sim, 0, 3)?;
    assert_eq!(dealt(&sim), 21);
    Ok(())
}

#[test]
fn a_traveller_needs_its_rows_in_the_next_level_and_a_level_left_gets_new_ones() -> Result {
    let folder = keep();
    folder.write("moor.toml", "name = 'moor'");
    folder.write("fen.toml", "name = 'fen'\ntables.Weapon.pike.damage = 50");
    let rules = rules().plugin(Campaign::new().class::<Soldier>());
    let level = |path| Level::read(folder.path(path))?.build(rules.clone());
    let keep = level("levels/keep.toml")?;
    assert_says(keep.travel_to(level("moor.toml")?), &["\"pike\" travels", "`Weapon` lacks it"]);

    let mut fen = keep.travel_to(level("fen.toml")?)?;
    fen.run_ticks(1)?;
    folder.write("data/weapons.csv", &WEAPONS.replace("pike;7", "pike;8"));
    let fen = Save::new(&mut fen).restore(rules.clone())?;
    let mut back = fen.travel_to(level("levels/keep.toml")?)?;
    back.run_ticks(1)?;
    assert_eq!(dealt(&back), 58);
    Ok(())
}

#[test]
fn a_mistake_is_found_in_the_file_that_has_it() {
    let in_level = [
        ("Weapon =", "Wepon =", "keep.toml:2:12", "unknown table `Wepon`; did you mean `Weapon`?"),
        ("weapons.csv", "wepons.csv", "keep.toml:2:21", "did you mean `weapons.csv`?"),
        ("data/", "dta/", "keep.toml:2:21", "unknown folder `dta`; did you mean `data`?"),
        ("weapons.csv", "weapons.xlsx", "keep.toml:2:21", "as CSV"),
        ("../data", "/data", "keep.toml:2:21", "from this file's folder"),
        ("= 20", "= -20", "keep.toml:2:63", "found -20"),
        (".arrow", ".bolt", "weapons.csv:3:7", "unknown `Ammunition` `arrow`"),
        (".Tuning", ".Tunig", "keep.toml:3:11", "did you mean `Tuning`?"),
        ("\"tuning.toml\"", "{ gravty = 1 }", "keep.toml:3:22", "did you mean `gravity`?"),
        ("\"pike\"", "\"pyke\"", "keep.toml:8:14", "did you mean `pike`?"),
    ];
    for (right, wrong, place, cause) in in_level {
        let folder = keep();
        folder.write("levels/keep.toml", &KEEP.replacen(right, wrong, 1));
        assert_mistake(folder.build("levels/keep.toml"), place, cause);
    }
    let folder = keep();
    folder.write("levels/tuning.toml", "\ngravity = 'low'");
    assert_mistake(folder.build("levels/keep.toml"), "tuning.toml:2:11", "expected a number");
}

#[test]
fn a_row_in_two_files_is_a_mistake_unless_one_includes_the_other() -> Result {
    let folder = Folder::with(&[
        ("a.csv", "name,damage,reload\npike,7,2"),
        ("b.csv", "name,damage\nbow,4\npike,9"),
        ("a.toml", "tables.Weapon = 'a.csv'"),
        ("b.toml", "tables.Weapon = 'b.csv'"),
        ("list.toml", "name = 'x'\ntables.Weapon = ['a.csv', 'b.csv']"),
        ("siblings.toml", "name = 'x'\ninclude = ['a.toml', 'b.toml']"),
        ("hard.toml", "name = 'x'\ninclude = 'a.toml'\ntables.Weapon = ['a.csv', 'b.csv']"),
    ]);
    for level in ["list.toml", "siblings.toml"] {
        assert_mistake(folder.build(level), "b.csv:3:1", "`pike` is given twice, first at");
        assert_mistake(folder.build(level), "b.csv:3:1", "a.csv:2");
    }
    let pike = weapon(&folder.build("hard.toml")?, "pike");
    assert_eq!((pike.damage, pike.reload), (9, 2.0));
    Ok(())
}

#[test]
fn data_that_is_too_large_to_send_is_refused_as_the_level_is_built() {
    let text = format!("name = 'x'\ntables.Weapon.pike.title = '{}'", "x".repeat(6 << 20));
    let outcome = Level::parse(&text, "big.toml").unwrap().build(rules());
    assert_mistake(outcome, "big.toml", "over the limit of 6 MiB");
}

#[test]
fn the_games_part_of_a_save_can_neither_see_nor_lose_its_level() -> Result {
    let folder = keep();
    let mut save = Save::new(&mut folder.build("levels/keep.toml")?);
    assert!(save.custom_mut().is_empty());
    *save.custom_mut() = [("sheep".to_owned(), "3".to_owned())].into();

    let slots = Slots::in_folder(folder.path("saves"));
    slots.save("one", &save)?;
    assert_eq!(slots.list()?.remove(0).header?.custom, save.header().custom);

    let from_bytes = Save::from_bytes(&save.to_bytes(Compression::None)?)?;
    let from_json = Save::from_bytes(save.to_json()?.as_bytes())?;
    for mut copy in [save.clone(), from_bytes, from_json, slots.load("one")?] {
        assert_eq!(copy.header().custom, save.header().custom);
        copy.custom_mut().clear();
        assert_eq!(weapon(&copy.restore(rules())?, "pike").damage, 7);
    }
    Ok(())
}

#[test]
fn a_replay_holds_a_levels_data_in_under_twice_the_size_of_its_files() -> Result {
    let mut random = Random::new("armoury");
    let mut weapons = String::from("name,damage,reload,is_ranged,title,cost.gold\npike,7,1,no,,\n");
    for nth in 0..2000 {
        let [damage, reload, gold] = [(); 3].map(|()| random.word() % 1000);
        weapons += &format!("weapon {nth},{damage},0.{reload},yes,Mark {nth},{gold}\n");
    }
    let folder = keep();
    folder.write("data/weapons.csv", &weapons);
    let mut sim = folder.build("levels/keep.toml")?;
    let start = sim.snapshot();
    let plain = Level::parse("name = 'moor'", "moor.toml")?.build(rules())?;
    let replay = Replay::encode(&sim, &start, &[], None)?;

    let cost = replay.len() - Replay::encode(&plain, &start, &[], None)?.len();
    assert!(cost < 2 * weapons.len(), "{cost} bytes for a file of {}", weapons.len());
    assert_eq!(Replay::from_bytes(replay)?.play(rules())?.1.fingerprint(), sim.fingerprint());
    Ok(())
}

#[test]
fn a_levels_files_come_to_at_most_64_mib() -> Result {
    let text = "name = 'x'\ntables.Weapon = ['a.csv', 'b.csv', 'c.csv']\ninclude = 'd.toml'";
    let mut level = Level::parse(text, "big.toml")?;
    let included = "tables.Ammunition = ['e.csv', 'f.csv']";
    level.supply_file(Ok(included.as_bytes()))?;
    let blank = vec![b' '; 16 << 20];
    for _ in 0..3 {
        level.supply_file(Ok(&blank))?;
    }

    // The levels' own texts count too, and a file that fills the limit exactly is taken.
    let room = blank.len() - text.len() - included.len();
    assert_mistake(level.supply_file(Ok(&blank[..=room])), "d.toml:1:22", "limit of 64 MiB in all");
    level.supply_file(Ok(&blank[..room]))?;
    assert_mistake(level.supply_file(Ok(b" ")), "d.toml:1:31", "limit of 64 MiB in all");
    Ok(())
}
