//! Saves by name.

use std::fs;

use tickwright_core::*;
use tickwright_files::{Save, Slots};

use crate::{assert_says, zoo};

fn names(slots: &Slots) -> Vec<String> {
    slots.list().unwrap().into_iter().map(|slot| slot.name).collect()
}

#[test]
fn slots_are_saved_listed_replaced_and_deleted() -> Result {
    let (folder, mut sim) = (tempfile::tempdir().unwrap(), zoo::start());
    let slots = Slots::in_folder(folder.path().join("not/yet"));
    assert!(names(&slots).is_empty());
    for name in ["b", "a", "b"] {
        zoo::play(&mut sim, 1);
        slots.save(name, &Save::new(&mut sim))?;
    }
    let ticks: Vec<_> =
        slots.list()?.into_iter().map(|slot| (slot.name, slot.header.unwrap().tick)).collect();
    assert_eq!(ticks, [("a".into(), 2), ("b".into(), 3)]);
    assert_eq!(slots.load("b")?.restore(zoo::rules())?.hash(), sim.hash());
    assert_eq!((slots.delete("b")?, slots.delete("b")?), (true, false));
    assert_eq!(slots.load("b").unwrap_err().kind(), ErrorKind::Missing);
    Ok(())
}

#[test]
fn any_name_comes_back_as_it_was_typed_and_none_leads_outside_the_folder() -> Result {
    let (root, mut sim) = (tempfile::tempdir().unwrap(), zoo::start());
    let (folder, outside) = (root.path().join("saves"), root.path().join("x.save"));
    fs::write(&outside, "mine").unwrap();
    let (slots, long) = (Slots::in_folder(&folder), "/".repeat(80));
    let mut all = [
        ".",
        "..",
        "../x",
        "..\\x",
        "/x",
        "C:x",
        "%2F",
        "a\0b",
        "con",
        "NUL.txt",
        "День 1: дождь?",
        " ",
        &long,
    ];
    for name in all {
        slots.save(name, &Save::new(&mut sim))?;
        slots.load(name)?;
    }
    all.sort();
    assert_eq!(names(&slots), all);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), all.len());
    assert!(all.iter().all(|name| slots.delete(name).unwrap()));
    assert_eq!(
        (fs::read_dir(&root).unwrap().count(), fs::read(outside).unwrap()),
        (2, b"mine".into())
    );

    slots.save("e\u{301}", &Save::new(&mut sim))?;
    assert_eq!(names(&slots), ["é"]);
    assert_says(slots.save("", &Save::new(&mut sim)), &["1 to 80 bytes"]);
    assert_says(slots.save(&"x".repeat(81), &Save::new(&mut sim)), &["1 to 80 bytes, not 81"]);
    Ok(())
}

#[test]
fn a_damaged_slot_is_listed_with_its_error_and_other_files_are_not() -> Result {
    let folder = tempfile::tempdir().unwrap();
    let slots = Slots::in_folder(folder.path());
    slots.save("good", &Save::new(&mut zoo::start()))?;
    ["bad.save", "notes.txt"]
        .iter()
        .for_each(|name| fs::write(folder.path().join(name), "?").unwrap());
    let [bad, good] = slots.list()?.try_into().unwrap();
    assert_says(bad.header, &["slot \"bad\": this is not a Tickwright save"]);
    good.header.map(drop)
}
