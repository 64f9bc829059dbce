//! Levels, saves and replays, through their public API.

mod armoury;
mod background;
mod class_changes;
mod damage;
mod data_files;
mod defaults;
mod desyncs;
mod durability;
mod exercise;
mod grids;
mod id_allocators;
mod includes;
mod json;
mod level_data;
mod levels;
mod outputs;
mod prefabs;
mod replays;
mod saves;
mod slots;
mod stored;
mod zoo;

#[track_caller]
fn assert_says<T>(outcome: tickwright_core::Result<T>, words: &[&str]) {
    let said = outcome.err().expect("it should have been refused").to_string();
    words.iter().for_each(|part| assert!(said.contains(part), "no {part:?} in: {said}"));
}
