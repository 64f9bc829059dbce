//! The JSON form of a save.

use tickwright_core::*;
use tickwright_files::Save;

use crate::{assert_says, zoo};

fn through_json<T: State>(value: T) -> T {
    let rules = Rules::new().resource(value);
    let mut sim = Simulation::new("numbers", TickRate::hz(1), rules.clone()).unwrap();
    let save = Save::from_bytes(Save::new(&mut sim).to_json().unwrap().as_bytes()).unwrap();
    assert_eq!(save.snapshot().to_bytes().unwrap(), sim.snapshot().to_bytes().unwrap());
    save.restore(rules).unwrap().world().resource::<T>().unwrap().clone()
}

#[test]
fn every_float_comes_back_with_its_bits_and_every_nan_as_one() {
    #[derive(State, Clone)]
    struct Floats(Vec<f32>, Vec<f64>);
    let mut random = Random::new(1);
    // The third is one that goes astray if it is read as a double and then narrowed.
    let mut singles =
        vec![-0.0, 1e-45, 7.038531e-26, f32::MAX, f32::MIN_POSITIVE, f32::NEG_INFINITY, -f32::NAN];
    let mut doubles = vec![
        1.5777777777770001,
        f64::INFINITY,
        -0.0,
        5e-324,
        f64::MAX,
        1e23,
        1e15,
        f64::from_bits(u64::MAX),
    ];
    for _ in 0..50_000 {
        singles.push(f32::from_bits(random.word()));
        doubles.push(f64::from_bits(u64::from(random.word()) << 32 | u64::from(random.word())));
    }
    let floats = Floats(singles, doubles);
    assert!(through_json(floats.clone()).same(&floats));
}

#[test]
fn large_numbers_odd_text_and_nested_options_come_back() {
    type Map<K> = std::collections::BTreeMap<K, u8>;
    #[derive(State, Clone)]
    struct Odd(
        [u64; 3],
        [i64; 2],
        [u128; 2],
        [i128; 2],
        Entity,
        [String; 3],
        [Option<Option<u8>>; 3],
        Map<String>,
        Map<i8>,
        Journal,
    );
    let mut journal = Journal::default();
    journal.send(None, zoo::Bell(4));
    let odd = Odd(
        [u64::MAX, 1 << 53, (1 << 53) + 1],
        [i64::MIN, i64::MAX],
        [u128::MAX, 1 << 64],
        [i128::MIN, i128::MAX],
        Entity::from_number(u64::MAX),
        ["NaN".into(), "\0\u{7f}\r\n\"\\😀".into(), "e\u{301}".into()],
        [None, Some(None), Some(Some(0))],
        [("e\u{301}".into(), 1), ("é".into(), 2), (String::new(), 3)].into(),
        [(-1, 1)].into(),
        journal,
    );
    assert!(through_json(odd.clone()).same(&odd));
}

#[test]
fn it_reads_the_same_however_an_editor_or_a_tool_saved_it() -> Result {
    let mut sim = zoo::busy();
    let text = Save::new(&mut sim).to_json()?;
    // This one sorts the keys.
    let rewritten =
        serde_json::to_vec_pretty(&serde_json::from_str::<serde_json::Value>(&text).unwrap())
            .unwrap();
    let windows = format!("\u{feff}\r\n{}", text.replace('\n', "\r\n"));
    let utf16 = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [rewritten, utf16, windows.into_bytes()] {
        assert_eq!(Save::from_bytes(&bytes)?.snapshot().to_bytes()?, sim.snapshot().to_bytes()?);
    }
    Ok(())
}

/// A small world, with the first `old` in its JSON replaced.
fn edited(old: &str, new: &str) -> Result<Simulation> {
    let mut sim = zoo::start();
    let root = sim.spawn(Id::new("root"))?;
    let gone = sim.spawn(())?;
    sim.spawn((Pair::new(ChildOf, root), Id::new("leaf"), zoo::Place::default()))?;
    sim.world_mut().despawn(gone)?;
    sim.run_ticks(1)?;
    let text = Save::new(&mut sim).to_json()?;
    assert!(text.contains(old), "no {old} in {text}");
    Save::from_bytes(text.replacen(old, new, 1).as_bytes())?.restore(zoo::rules())
}

#[test]
fn an_edit_takes_effect() -> Result {
    let sim = edited(r#""id:text":"leaf""#, r#""id:text":"twig","component:Species":"yak""#)?;
    assert!(sim.world().get::<zoo::Species>(sim.world().find("twig").unwrap()).is_some());
    Ok(())
}

#[test]
fn a_world_that_there_could_not_be_is_refused_with_what_is_wrong() {
    let (pair, root) = (r#""relation:ChildOf":[[1,{}]]"#, r#""id:text":"root""#);
    let cases = [
        (
            pair,
            r#""relation:ChildOf":[[2,{}]]"#,
            "entity 3 has a pair with entity 2, which does not exist",
        ),
        (pair, r#""relation:ChildOf":[[3,{}]]"#, "cycle"),
        (root, r#""relation:ChildOf":[[3,{}]]"#, "cycle"),
        (pair, r#""relation:ChildOf":[[0,{}],[1,{}]]"#, "two parents"),
        (pair, r#""relation:Likes":[[1,5],[0,5]]"#, "out of order"),
        (pair, r#""relation:Likes":[]"#, "empty list of pairs"),
        (r#""counter": 4"#, r#""counter": 3"#, "entity 3 is beyond the counter"),
        (
            r#""entities": {"#,
            r#""entities": {"2": {"component:Species": "yak"},"#,
            "entity 2, which does not exist",
        ),
        (root, r#""id:text":"leaf""#, "two entities have the id \"leaf\""),
        (root, r#""entity:tags":["b","a"]"#, "out of order"),
        (r#"Extent<Grass>": [{"x":3"#, r#"Extent<Grass>": [{"x":4"#, "6 cells do not fill 4 by 2"),
        (r#""resource:tickwright::Minted": 0,"#, "", "lacks `resource:tickwright::Minted`"),
        (r#"{"Open":0}"#, r#"{"Bell":0}"#, "do not know the phase `Bell`"),
        (root, r#""component:Plaice":1"#, "did you mean `component:Place`?"),
        (
            root,
            r#""component:Place":{"x":1,"y":true}"#,
            "`entities.1.component:Place.y`: expected a number",
        ),
        (root, r#""id:text":"a","id:text":"b""#, "given twice"),
        (r#""counter""#, r#"counter"#, "not valid JSON: key must be a string at line"),
        (r#""version": 2"#, r#""version": 3"#, "version 3, and this build reads versions 1 to 2"),
        (r#""tick_seconds": 0.05"#, r#""tick_seconds": 0"#, "a tick must last"),
    ];
    cases.into_iter().for_each(|(old, new, cause)| assert_says(edited(old, new), &[cause]));
    assert_says(
        Save::from_bytes(format!("{{\"tickwright save\":{}", "[".repeat(100_000)).as_bytes()),
        &["nests more than 800 deep"],
    );
}

#[test]
fn a_generator_with_a_missing_or_impossible_word_is_refused() {
    let mut sim = edited("", "").unwrap();
    let words = format!("{:?}", sim.world_mut().random().words()).replace(' ', "");
    for (new, cause) in [
        ("[0,0,0,0]", "cannot all be zero"),
        ("[1,2,3]", "a list of 4"),
        ("[1,2,3,4294967296]", "from 0 to 4294967295"),
    ] {
        assert_says(edited(&words, new), &["resource:Random", cause]);
    }
}

#[test]
fn it_nests_at_most_800_deep() {
    let read = |levels: usize| {
        let [open, close] = ["[", "]"].map(|bracket| bracket.repeat(levels - 1));
        Save::from_bytes(format!("{{\"tickwright save\":{open}{close}}}").as_bytes())
    };
    assert_says(read(800), &["JSON, but not a Tickwright save"]);
    assert_says(read(801), &["nests more than 800 deep"]);
}

#[test]
fn closing_what_was_never_opened_is_an_error() {
    let built = tickwright_files::json::build(|json| json.close());
    assert_says(built, &["no list or map is open"]);
}
