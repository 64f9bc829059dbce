//! Where a simulation's level came from, which its saves remember.

use std::collections::BTreeMap;

use crate::{Rules, Save, Session, Simulation};

/// The keys in a save's envelope. Unlike `Header::LEVEL_FILE`, neither names a file that the save needs.
const FILE_KEY: &str = "tickwright.level_origin";
const CHOSEN_KEY: &str = "tickwright.chosen_level";

/// It is kept with the simulation's rules, and so is in no hash and no fingerprint.
#[derive(Clone, Default)]
pub struct LevelOrigin {
    /// What the level's data can be read from again.
    pub file: Option<String>,
    /// The file on disk that the run began with, beside which its other levels are.
    pub chosen: Option<String>,
}

impl LevelOrigin {
    pub fn of(simulation: &Simulation) -> Self {
        Self::clone(&simulation.rules().plugin_data())
    }

    pub fn of_save(save: &Save) -> Self {
        let custom = &save.header().custom;
        Self { file: custom.get(FILE_KEY).cloned(), chosen: custom.get(CHOSEN_KEY).cloned() }
    }

    /// That of the simulation which a save of this session holds.
    pub fn of_session(session: &mut Session) -> Self {
        match session.server_mut() {
            Some(server) => Self::of(server.simulation()),
            None => Self::of(session.simulation()),
        }
    }

    pub fn add_to(self, rules: Rules) -> Rules {
        rules.with_plugin_data(|origin: &mut Self| *origin = self)
    }

    /// Puts it in the custom part of a save's envelope, in place of any other.
    pub fn write_to(self, custom: &mut BTreeMap<String, String>) {
        for (key, path) in [(FILE_KEY, self.file), (CHOSEN_KEY, self.chosen)] {
            match path {
                Some(path) => custom.insert(key.into(), path),
                None => custom.remove(key),
            };
        }
    }
}
