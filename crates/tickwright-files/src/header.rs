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
    /// The key in [`custom`](Self::custom) of the level file that the simulation has its
    /// [data](LevelData) from, if it has any.
    pub const LEVEL_FILE: &str = "tickwright.level_file";
    /// The key of that data itself, in hexadecimal. Only a replay has it.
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

    /// A replay has to give the very ticks that were played, so it keeps the level's data as it was.
    pub(crate) fn of_segment(simulation: &Simulation) -> Self {
        let mut header = Self::of(simulation);
        if let Some(data) = simulation.rules().level_data() {
            header.custom.insert(Self::LEVEL_DATA.into(), hex::encode(data.to_bytes()));
        }
        header
    }

    /// The rules with the level's data that a segment holds.
    pub(crate) fn rules_of_segment(&self, rules: Rules) -> Result<Rules> {
        let Some(text) = self.custom.get(Self::LEVEL_DATA) else {
            return rules.with_level_data(None);
        };
        let bytes = hex::decode(text).map_err(|_| error!(Data, "its level's data is damaged"))?;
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
