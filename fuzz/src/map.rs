//! Maps from Tiled and LDtk: reading, building, and printing their mistakes.

#![no_main]

use libfuzzer_sys::fuzz_target;
use tickwright_core::Rules;
use tickwright_maps::{MapFile, Maps};
use tickwright_scene::{AssetSource, Assets};

/// Every file has the same bytes, so one input is a map, its tile sets and its templates.
struct Everywhere(Vec<u8>);

impl AssetSource for Everywhere {
    async fn read(&self, _: &str) -> std::io::Result<Vec<u8>> {
        Ok(self.0.clone())
    }
}

fuzz_target!(|bytes: &[u8]| {
    let assets = Assets::new(Everywhere(bytes.to_vec())).run_on(pollster::block_on);
    for path in ["map.tmx", "world.ldtk"] {
        let built = pollster::block_on(MapFile::load(&assets, path))
            .and_then(|map| Ok(map.to_level().build(Rules::new().plugin(Maps::new()))?));
        built.err().iter().for_each(|mistake| _ = mistake.to_string());
    }
});
