//! Files that are cut short, corrupt, foreign or made to do harm.

use std::iter::{empty, once};

use allocation_counter::measure;
use tickwright_core::*;
use tickwright_files::{Compression, Ending, Recording, Replay, Save};

use crate::exercise::{self, Chunks};
use crate::replays::hashes;
use crate::saves::forms;
use crate::{assert_says, zoo};

/// The file with one byte changed, for each offset.
fn corruptions(file: &[u8], seed: u32) -> impl Iterator<Item = Vec<u8>> {
    let mut random = Random::new(seed);
    (0..file.len()).map(move |at| {
        let mut file = file.to_vec();
        file[at] ^= *random.pick(&[1, 2, 4, 8, 16, 32, 64, 128, 255]).unwrap();
        file
    })
}

fn short_replay() -> Vec<u8> {
    zoo::record(Recording::new().keyframe_interval(20), &mut zoo::start(), 32)
}

#[test]
fn a_save_that_is_cut_or_corrupt_at_any_offset_is_an_error() {
    let [compressed, plain, json] = forms(&mut zoo::busy());
    for file in [compressed, plain] {
        (1..file.len()).for_each(|end| assert_says(Save::from_bytes(&file[..end]), &["cut short"]));
        corruptions(&file, 1).for_each(|file| assert_says(Save::from_bytes(&file), &[]));
        assert_says(Save::from_bytes(&[&file[..], &[0]].concat()), &["more follows its end"]);
    }
    (1..json.len() - 1).for_each(|end| assert_says(Save::from_bytes(&json[..end]), &["not"]));
}

#[test]
fn a_replay_that_is_cut_or_corrupt_at_any_offset_is_an_error_or_a_verified_prefix() {
    let (file, hashes) = (short_replay(), hashes(32));
    let cuts = (0..file.len()).map(|end| (file[..end].to_vec(), true));
    let mut reached = std::collections::BTreeSet::new();
    for (file, is_cut) in cuts.chain(corruptions(&file, 2).map(|file| (file, false))) {
        let Ok(replay) = Replay::from_bytes(file) else { continue };
        assert!(matches!(
            (replay.ending(), is_cut),
            (Ending::Unfinished, true) | (Ending::Damaged(_), false)
        ));
        let (mut playback, mut sim) = replay.play(zoo::rules()).unwrap();
        let ticks = playback.run_ticks(&mut sim, u64::MAX).unwrap();
        assert_eq!(sim.hash(), hashes[ticks as usize]);
        reached.insert(ticks);
    }
    assert_eq!(Vec::from_iter(reached), [0, 10, 20, 32]);
}

#[test]
fn a_chunk_that_is_dropped_repeated_or_from_another_file_does_not_pass() -> Result {
    let plain = |file: &[u8]| Chunks::of(file).seal();
    let (file, mut chunks) = (plain(&short_replay()), Chunks::of(&short_replay()));
    let ends: Vec<_> = chunks
        .1
        .iter()
        .scan(12, |end, (.., bytes)| Some(*end + 36 + bytes.len()).inspect(|next| *end = *next))
        .collect();
    chunks.1[2].2[40] ^= 1;
    for spliced in [
        [&file[..ends[1]], &file[ends[2]..]],
        [&file[..ends[2]], &file[ends[1]..]],
        [&chunks.seal()[..ends[2]], &file[ends[2]..]],
    ] {
        assert!(matches!(Replay::from_bytes(spliced.concat())?.ending(), Ending::Damaged(_)));
    }
    Ok(())
}

#[test]
fn corruption_behind_right_checksums_causes_no_panic() {
    let state = zoo::busy().snapshot().to_bytes().unwrap();
    let accepted = corruptions(&state, 3).filter_map(|state| Snapshot::from_bytes(&state).ok());
    assert!(accepted.map(|snapshot| exercise::state(&snapshot)).count() > 100);

    let mut chunks =
        Chunks::of(&zoo::record(Recording::new().with_changes(true), &mut zoo::busy(), 3));
    for at in [0, 2] {
        let sound = chunks.1[at].2.clone();
        for bytes in corruptions(&sound, 4).chain([sound.clone()]) {
            chunks.1[at].2 = bytes;
            exercise::replay(&chunks.seal());
        }
    }
}

#[test]
fn corrupt_json_causes_no_panic() {
    let [.., json] = forms(&mut zoo::busy());
    corruptions(&json, 5).step_by(5).for_each(|json| exercise::save(&json));
}

#[test]
fn a_foreign_or_newer_file_is_named_for_what_it_is() {
    let ([save, ..], replay) = (forms(&mut zoo::start()), short_replay());
    let newer = |file: &[u8]| [&file[..8], &[7], &file[9..]].concat();
    let as_text = save
        .split_inclusive(|byte| *byte == b'\r')
        .flat_map(|piece| piece.strip_suffix(b"\r").unwrap_or(piece))
        .copied()
        .collect();
    let saves = [
        (vec![], "empty"),
        (b"name = 'level'".into(), "not a Tickwright save"),
        (b"{\"asset\": 1}".into(), "JSON, but not a Tickwright save"),
        (replay.clone(), "a replay, not a save"),
        (as_text, "copied as text"),
        (newer(&save), "format version 7, and this build reads versions 1 to 3"),
    ];
    saves.iter().for_each(|(file, cause)| assert_says(Save::from_bytes(file), &[cause]));
    assert_says(Replay::from_bytes(save), &["a save, not a replay"]);
    assert_says(
        Replay::from_bytes(newer(&replay)),
        &["format version 7, and this build reads versions 1 to 3"],
    );
}

#[test]
fn a_length_is_checked_before_anything_is_allocated_for_it() {
    let save = Save::new(&mut zoo::start()).to_bytes(Compression::None).unwrap();
    let small = |read: &dyn Fn()| assert!(measure(read).bytes_max < 8 << 20);
    // Sizes in a frame whose check is right.
    for (kind, compression, stored, size, cause) in [
        (1u16, 0, u32::MAX, 0, "over the limit of 2000 MiB"),
        (0, 1, 1 << 20, 1 << 25, "over the limit of 16 MiB"),
        (1, 0, 1 << 30, 9, "cut short"),
        (1, 1, 9, 1 << 30, "claims more bytes"),
        (1, 0, 2000 << 20, 9, "cut short"),
        (1, 0, (2000 << 20) + 1, 9, "over the limit of 2000 MiB"),
        (1, 1, 1 << 24, (2000 << 20) + 1, "over the limit of 2000 MiB"),
        (0, 0, 16 << 20, 9, "cut short"),
        (0, 0, (16 << 20) + 1, 9, "over the limit of 16 MiB"),
        (1, 1, 9, 9 * 255, "a checksum is wrong"),
        (1, 1, 9, 9 * 255 + 1, "claims more bytes"),
    ] {
        let frame = (kind, compression as u16, 0u64, stored, size as u32, 0u64).to_bytes();
        let check = twox_hash::XxHash3_64::oneshot_with_seed(
            twox_hash::XxHash3_64::oneshot(&save[..12]),
            &frame,
        );
        let file = [&save[..12], &frame, &check.to_le_bytes(), &save[48..]].concat();
        small(&|| assert_says(Save::from_bytes(&file), &[cause]));
    }
    // Every length inside a state.
    let state = zoo::busy().snapshot().to_bytes().unwrap();
    for at in 0..state.len() - 8 {
        let mut state = state.clone();
        state[at..at + 8].copy_from_slice(&(1u64 << 31).to_le_bytes());
        small(&|| _ = Snapshot::from_bytes(&state));
    }
}

#[test]
fn a_description_of_a_type_cannot_ask_for_endless_work() {
    let [.., json] = forms(&mut zoo::start());
    let (json, class) = (
        String::from_utf8(json).unwrap(),
        r#"[{"Struct":{"name":"tickwright::Member","fields":[]}}]"#,
    );
    let unit = r#"{"Struct":{"name":"Unit","fields":[]}}"#;
    let cases = [
        (r#"[{"Option":0}]"#.into(), "words in its name"),
        (r#"[{"List":9}]"#.into(), "a type that it lacks"),
        (r#"[{"Integer":{"signed":true,"bits":999}}]"#.into(), "no known size"),
        (r#"[{"Struct":{"name":"A","fields":[["0",0]]}}]"#.into(), "wrapped in itself"),
        (format!(r#"[{{"Array":[1,99]}},{unit}]"#), "expected a list of 99"),
    ];
    for (nodes, cause) in cases {
        assert!(json.contains(class));
        assert_says(Save::from_bytes(json.replace(class, &nodes).as_bytes()), &[cause]);
    }

    // As bytes, an array of things that take none has no need to be spelt out.
    #[derive(State, Clone)]
    struct Crowd([Inanimate; 77]);
    let mut sim =
        Simulation::new("crowd", TickRate::hz(1), Rules::new().resource(Crowd([Inanimate; 77])))
            .unwrap();
    let mut state = sim.snapshot().to_bytes().unwrap();
    let at = state.windows(8).position(|length| length == 77u64.to_le_bytes()).unwrap();
    state[at + 7] = 1;
    assert_says(Snapshot::from_bytes(&state), &["parts for each of its bytes"]);
}

#[test]
fn a_description_of_a_type_can_be_as_large_as_its_limits_and_no_larger() {
    fn list(items: impl Iterator<Item = String>) -> String {
        items.collect::<Vec<_>>().join(",")
    }
    fn record(name: &str, fields: impl Iterator<Item = String>) -> String {
        let fields = list(fields.map(|field| format!(r#"["{field}",0]"#)));
        format!(r#"{{"name":"{name}","fields":[{fields}]}}"#)
    }
    fn structure(name: &str, fields: impl Iterator<Item = String>) -> String {
        format!(r#"{{"Struct":{}}}"#, record(name, fields))
    }
    fn enumeration(variants: impl Iterator<Item = String>) -> String {
        let variants = list(variants.map(|name| record(&name, empty())));
        format!(r#"{{"Enum":{{"name":"A","variants":[{variants}]}}}}"#)
    }
    let json = Save::new(&mut zoo::start()).to_json().unwrap();
    let class = structure("tickwright::Member", empty());
    assert!(json.contains(&class));
    // Each gives the nodes to put after that one, for a size.
    type Nodes = fn(usize) -> String;
    let cases: [(usize, Nodes, &str); 7] = [
        (1 << 16, |nodes| vec![r#"{"List":0}"#; nodes - 1].join(","), "parts"),
        (1 << 16, |count| enumeration((0..count).map(|nth| format!("V{nth}"))), "variants"),
        (1024, |count| structure("A", (0..count).map(|nth| format!("f{nth}"))), "fields"),
        (1024, |bytes| structure(&"x".repeat(bytes), empty()), "bytes in a name"),
        (1024, |bytes| structure("A", once("x".repeat(bytes))), "bytes in a name"),
        (1024, |bytes| enumeration(once("x".repeat(bytes))), "bytes in a name"),
        (
            256,
            |words| list((0..words - 1).map(|at| format!(r#"{{"List":{at}}}"#))),
            "words in its name",
        ),
    ];
    for (most, nodes, cause) in cases {
        let read = |size| {
            let nodes = format!("{class},{}", nodes(size));
            Save::from_bytes(json.replacen(&class, &nodes, 1).as_bytes())
        };
        read(most).unwrap();
        assert_says(read(most + 1), &[&format!("over {most} {cause}")]);
    }
}

#[test]
fn a_state_has_at_most_16384_columns() {
    let read = |columns: u64| {
        let catalog = (String::new(), 1u32, 0u64, 0u64, 0u64, false);
        let head = (Snapshot::VERSION, String::new(), 0u64, 0u64, catalog, columns);
        Snapshot::from_bytes(&[head.to_bytes(), vec![0xff; 1 << 15]].concat())
    };
    // It gets as far as the first of them, which is nonsense.
    assert_eq!(read(16_384).unwrap_err().kind(), ErrorKind::Data);
    assert_says(read(16_385), &["over 16384 columns"]);
}

#[test]
fn a_list_is_no_longer_than_its_bytes_or_a_million_more_if_its_items_take_none() -> Result {
    let text = |length: u64| String::from_bytes(&(length, *b"abc").to_bytes());
    assert_eq!(text(3)?, "abc");
    assert_says(text(4), &["a list of 4 items is longer than its data"]);
    let nothings = |length: u64| Vec::<Inanimate>::from_bytes(&length.to_bytes());
    assert_eq!(nothings(1 << 20)?.len(), 1 << 20);
    assert_says(nothings((1 << 20) + 1), &["a list of 1048577 items is longer than its data"]);
    Ok(())
}

#[test]
fn a_state_has_16_parts_for_each_byte_and_four_million_more() -> Result {
    /// With its name, it is two parts.
    #[derive(State, Clone, Copy)]
    struct SixteenBytesLong;
    #[derive(State, Clone)]
    struct Crowd([SixteenBytesLong; 77], Vec<u8>);
    let rules = Rules::new().resource(Crowd([SixteenBytesLong; 77], vec![0; 1 << 16]));
    let mut state = Simulation::new("crowd", TickRate::hz(1), rules)?.snapshot().to_bytes()?;
    let at = state.windows(8).position(|length| length == 77u64.to_le_bytes()).unwrap();
    let mut read = |parts: u64| {
        state[at..at + 8].copy_from_slice(&(parts / 2).to_le_bytes());
        Snapshot::from_bytes(&state)
    };
    // Each byte is a part itself, and the engine's own few leave a little to spare.
    let most = (1 << 22) + (15 << 16);
    assert_says(read(most + 16_000), &["over 16 parts for each of its bytes"]);
    read(most).map(drop)
}

#[test]
fn a_chunk_is_written_with_at_most_256_entries_and_one_with_more_is_refused() -> Result {
    let rules = Rules::new().system(|_: Tick| {});
    let mut sim = Simulation::new("fast", TickRate::hz(1000), rules.clone())?;
    let (tape, recorder) = zoo::Tape::record(Recording::new().keyframe_interval(1000), &mut sim);
    sim.run_ticks(300)?;
    recorder.finish(&mut sim)?;
    let play = |chunks: &Chunks| -> Result<u64> {
        let (mut playback, mut sim) = Replay::from_bytes(chunks.seal())?.play(rules.clone())?;
        playback.run_ticks(&mut sim, u64::MAX)
    };
    let mut chunks = Chunks::of(&tape.bytes());
    assert_eq!((u64::from_bytes(&chunks.1[2].2[..8])?, play(&chunks)?), (256, 300));
    chunks.1[2].2[..8].copy_from_slice(&257u64.to_le_bytes());
    assert_says(play(&chunks), &["over 256 entries"]);
    Ok(())
}
