//! What a save or a recording may replace, and who can read it.

use std::fs;
use std::path::Path;

use tickwright_core::*;
use tickwright_files::user_files::{NextPart, Readers, write_numbered};
use tickwright_files::{Ending, Recording, Replay, Save, Slots};

use crate::{assert_says, zoo};

/// Records so many ticks, and gives the last hash.
fn record(path: &Path, ticks: u64) -> Result<Hash> {
    let mut sim = zoo::start();
    let recorder = Recording::new().to_file(path, &mut sim)?;
    zoo::play(&mut sim, ticks);
    recorder.finish(&mut sim)?;
    Ok(sim.hash())
}

fn last_hash(path: &Path) -> Result<Hash> {
    let mut replay = Replay::open(path)?;
    assert!(matches!(replay.ending(), Ending::Complete));
    replay.last_hash(0)
}

#[test]
fn a_save_or_a_replay_replaces_no_file_of_another_kind() -> Result {
    let folder = tempfile::tempdir().unwrap();
    let save = Save::new(&mut zoo::start());
    let foreign: [(&str, &[u8]); 4] = [
        ("level.toml", b"name = 'mine'"),
        ("court.glb", b"glTF\x02\0\0\0"),
        ("model.json", br#"{ "asset": { "version": "2.0" } }"#),
        ("notes.json", br#"{ "about": "tickwright save" }"#),
    ];
    for (name, bytes) in foreign {
        let path = folder.path().join(name);
        fs::write(&path, bytes).unwrap();
        assert_says(save.write(&path), &[name, "is not a save"]);
        assert_says(record(&path, 1), &[name, "is not a replay"]);
        assert_eq!(fs::read(&path).unwrap(), bytes);
    }

    let [saved, recorded] = ["a", "b"].map(|name| folder.path().join(name));
    save.write(&saved)?;
    record(&recorded, 1)?;
    assert_says(save.write(&recorded), &["is not a save"]);
    assert_says(record(&saved, 1), &["is not a replay"]);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), foreign.len() + 2);
    Ok(())
}

#[test]
fn a_save_replaces_a_save_in_any_form_or_an_empty_file() -> Result {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.json");
    let save = Save::new(&mut zoo::start());
    let json = save.to_json()?;
    let reordered = json.replacen(r#""format": "tickwright save","#, "", 1).replacen(
        r#""state":"#,
        r#""format": "tickwright save", "state":"#,
        1,
    );
    let forms = [
        Vec::new(),
        save.to_bytes(Default::default())?[..40].to_vec(),
        json.as_bytes()[..100].to_vec(),
        format!("\u{feff}{json}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        reordered.into_bytes(),
    ];
    for bytes in forms {
        fs::write(&path, bytes).unwrap();
        save.write(&path)?;
        assert_eq!(fs::read_to_string(&path).unwrap(), json);
    }
    Ok(())
}

#[test]
fn a_slot_that_holds_no_save_is_usable_and_what_it_held_is_kept() -> Result {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("quick.save"), "an editor's backup").unwrap();
    let slots = Slots::in_folder(folder.path());
    slots.save("quick", &Save::new(&mut zoo::start()))?;
    slots.load("quick")?;
    assert_eq!(fs::read(folder.path().join("quick.save.old")).unwrap(), b"an editor's backup");
    Ok(())
}

#[test]
fn a_replay_makes_way_for_the_next_and_is_kept() -> Result {
    let folder = tempfile::tempdir().unwrap();
    let mut hashes = Vec::new();
    for ticks in [1, 2, 3] {
        hashes.push(record(&folder.path().join("a.replay"), ticks)?);
    }
    for (name, hash) in ["a-old.replay", "a-old-2.replay", "a.replay"].into_iter().zip(hashes) {
        assert_eq!(last_hash(&folder.path().join(name))?, hash);
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 3);
    Ok(())
}

#[test]
fn a_file_that_is_being_recorded_takes_no_second_writer() -> Result {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.replay");
    let mut sim = zoo::start();
    let recorder = Recording::new().to_file(&path, &mut sim)?;
    assert_says(record(&path, 1), &["a.replay", "is writing it"]);
    assert_says(record(&folder.path().join("./a.replay"), 1), &["is writing it"]);
    #[cfg(unix)]
    {
        let link = folder.path().join("link");
        std::os::unix::fs::symlink(&path, &link).unwrap();
        assert_says(record(&link, 1), &["is writing it"]);
    }
    zoo::play(&mut sim, 5);
    recorder.finish(&mut sim)?;
    assert_eq!(last_hash(&path)?, sim.hash());
    Ok(())
}

#[test]
#[cfg(unix)]
fn only_its_owner_can_read_a_save_or_a_replay_whatever_it_replaces() -> Result {
    use std::os::unix::fs::PermissionsExt;

    let folder = tempfile::tempdir().unwrap();
    let files = || fs::read_dir(&folder).unwrap().map(|file| file.unwrap().path());
    let save = Save::new(&mut zoo::start());
    for _ in ["new", "over files that anyone can read"] {
        files()
            .for_each(|path| fs::set_permissions(path, PermissionsExt::from_mode(0o644)).unwrap());
        save.write(folder.path().join("a.save"))?;
        save.write(folder.path().join("a.json"))?;
        Slots::in_folder(folder.path()).save("quick", &save)?;
        record(&folder.path().join("a.replay"), 1)?;
        for path in files() {
            assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o600, "{path:?}");
        }
    }
    Ok(())
}

#[test]
fn a_numbered_file_replaces_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("report.txt");
    let write = |bytes| write_numbered(&path, Readers::Usual, bytes).unwrap();
    assert_eq!(write(b"first"), path);
    assert_eq!(write(b"later"), folder.path().join("report-2.txt"));
    assert_eq!(fs::read(&path).unwrap(), b"first");
}

#[test]
fn the_next_part_of_a_replay_has_a_free_name_and_keeps_the_earlier_path_locked() -> Result {
    let folder = tempfile::tempdir().unwrap();
    let earlier = folder.path().join("match.replay");
    let hash = record(&earlier, 3)?;
    let part = NextPart::after(&earlier).unwrap();
    assert_eq!(part.path(), folder.path().join("match-2.replay"));
    record(part.path(), 5)?;
    assert_says(record(&earlier, 1), &["a running server or recording"]);
    assert_eq!(last_hash(&earlier)?, hash);
    drop(part);
    assert_eq!(NextPart::after(&earlier).unwrap().path(), folder.path().join("match-3.replay"));
    Ok(())
}
