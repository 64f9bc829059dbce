//! Levels: reading, building, and printing their mistakes.

#![no_main]

use libfuzzer_sys::fuzz_target;
use tickwright_files::Level;
use tickwright_fuzz::zoo;

fuzz_target!(|text: &str| {
    // A level may ask for millions of entities, which is slow and finds nothing.
    if !text
        .as_bytes()
        .windows(5)
        .any(|digits| digits.iter().all(|byte| byte.is_ascii_hexdigit() || *byte == b'_'))
    {
        let built = Level::parse(text, "level.toml").and_then(|mut level| {
            // Building would otherwise read whatever file the text names.
            level.supply_file(Err("there are no other files".into()))?;
            level.build(zoo::rules())
        });
        built.err().iter().for_each(|mistake| _ = mistake.to_string());
    }
});
