//! What a save or a replay says of itself.

use std::collections::BTreeMap;

use tickwright_core::{
    Adapter, Field, Hash, LevelData, Result, Rules, Seed, Setup, Simulation, State, TickRate,
};

use crate::error::error;

/// The envelope of a save, or of one segment of a replay. It can be read without the state.
#[derive(State, Clone, Debug, PartialEq)]
#[state(name = "tickwright::Header")]
#[non_exhaustive]
pub struct Header {
    /// The version of Tickwright that wrote it.
    pub engine_version: String,
    /// See [`Rules::game`].
    pub game: String,
    /// See [`Rules::version`].
    pub game_version: u32,
    /// See [`Simulation::fingerprint`].
    #[state(with = AsText)]
    pub fingerprint: Hash,
    /// The name of the level, which is the simulation's.
    pub level: String,
    /// What the generator was first seeded with.
    pub seed: Seed,
    /// The length of a tick.
    pub tick_seconds: f64,
    /// How many ticks were complete.
    pub tick: u64,
    /// When it was made, in seconds since 1970 began in UTC, if there was a clock to ask.
    pub unix_time: Option<u64>,
    /// The game's own, such as a title for a menu of saves.
    pub custom: BTreeMap<String, String>,
}

impl Header {
    /// The key among a file's custom fields of the level that the simulation has its [data](LevelData)
    /// from. A save gives that as [`level_file`](crate::Save::level_file), and not in its header.
    pub const LEVEL_FILE: &str = "tickwright.level_file";
    /// The key of that data itself, compressed and in hexadecimal. Only a replay has it.
    pub const LEVEL_DATA: &str = "tickwright.level_data";

    pub(crate) fn of(simulation: &Simulation) -> Self {
        let rules = simulation.rules();
        let level_file =
            rules.level_data().map(|data| (Self::LEVEL_FILE.into(), data.level.clone()));
        Self {
            engine_version: env!("CARGO_PKG_VERSION").into(),
            game: simulation.game().into(),
            game_version: simulation.version(),
            fingerprint: simulation.fingerprint(),
            level: simulation.name().into(),
            seed: simulation.seed().clone(),
            tick_seconds: simulation.rate().tick_seconds(),
            tick: simulation.tick(),
            unix_time: now(),
            custom: level_file.into_iter().collect(),
        }
    }

    /// Leaves a save's custom fields to the game.
    pub(crate) fn take_level_file(&mut self) -> Option<String> {
        self.custom.remove(Self::LEVEL_FILE)
    }

    /// A replay has to give the very ticks that were played, so it keeps the level's data as it was.
    pub(crate) fn of_segment(simulation: &Simulation) -> Self {
        let mut header = Self::of(simulation);
        if let Some(data) = simulation.rules().level_data() {
            header.custom.insert(Self::LEVEL_DATA.into(), pack(data));
        }
        header
    }

    /// The rules with the level's data that a segment holds.
    pub(crate) fn rules_of_segment(&self, rules: Rules) -> Result<Rules> {
        let Some(text) = self.custom.get(Self::LEVEL_DATA) else {
            return rules.with_level_data(None);
        };
        let bytes = unpack(text).ok_or_else(|| error!(Data, "its level's data is damaged"))?;
        rules.with_level_data(Some(LevelData::from_bytes(&bytes)?)).map_err(|cause| {
            error!(
                Version,
                "the level's data that it was recorded with does not fit the rules: {cause}"
            )
        })
    }

    pub(crate) fn setup(&self, rules: Rules) -> Setup {
        Setup::new(TickRate::from_tick_seconds(self.tick_seconds), rules).seed(self.seed.clone())
    }
}

/// Every row repeats its fields' names, so a table shrinks to a small part of its size.
fn pack(data: &LevelData) -> String {
    hex::encode(lz4_flex::block::compress_prepend_size(&data.to_bytes()))
}

/// The bytes of what was [packed](pack), unless the text is damaged.
fn unpack(text: &str) -> Option<Vec<u8>> {
    let packed = hex::decode(text).ok()?;
    let (size, block) = lz4_flex::block::uncompressed_size(&packed).ok()?;
    // The size is only the file's claim, and is what gets allocated.
    if size > LevelData::MAX_BYTES {
        return None;
    }
    lz4_flex::block::decompress(block, size).ok().filter(|bytes| bytes.len() == size)
}

#[expect(clippy::disallowed_types, reason = "the time is only ever shown")]
fn now() -> Option<u64> {
    use std::time::SystemTime;
    let now =
        cfg!(not(all(target_family = "wasm", target_os = "unknown"))).then(SystemTime::now)?;
    now.duration_since(SystemTime::UNIX_EPOCH).ok().map(|since| since.as_secs())
}

/// A hash as it prints.
struct AsText;

impl Adapter for AsText {
    type Foreign = Hash;
    type Stored = String;

    fn store(hash: &Hash) -> String {
        hash.to_string()
    }
    fn restore(text: String) -> Result<Hash> {
        text.parse()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A replay's checksums keep such a text from any test of the public API.
    #[test]
    fn level_data_that_is_cut_or_claims_too_much_is_not_unpacked() {
        let data = LevelData::default();
        let text = pack(&data);
        assert_eq!(unpack(&text), Some(data.to_bytes()));
        for length in 0..text.len() {
            assert_eq!(unpack(&text[..length]), None);
        }
        let too_large = lz4_flex::block::compress_prepend_size(&vec![0; LevelData::MAX_BYTES + 1]);
        assert_eq!(unpack(&hex::encode(too_large)), None);
    }
}
