//! What a save or a replay says of itself.

use std::collections::BTreeMap;

use tickwright_core::{Adapter, Hash, Result, Rules, Seed, Setup, Simulation, State, TickRate};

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
    pub(crate) fn of(simulation: &Simulation) -> Self {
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
            custom: BTreeMap::new(),
        }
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
