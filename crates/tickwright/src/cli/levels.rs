//! Where a run's levels come from.

use std::path::{Path, PathBuf};

use pollster::block_on;

use crate::engine::read_level;
use crate::scene::Assets;
use crate::{
    __engine, Error, ErrorKind, Level, Result, Rules, Save, Seed, Setup, Simulation, World,
};

/// The level that a game begins in.
#[derive(Clone, Copy)]
pub enum First {
    Text(&'static str),
    /// The path of one of its assets.
    Asset(&'static str),
}

/// Builds the simulations of one run.
#[derive(Clone)]
pub struct Levels {
    pub rules: Rules,
    pub assets: Assets,
    pub first: First,
    pub next: fn(&World) -> Option<String>,
    /// What the command line gives.
    pub chosen: Option<PathBuf>,
    pub seed: Option<Seed>,
    pub threads: usize,
    pub history: Option<u32>,
}

impl Levels {
    /// The first, from a save or else from a level.
    pub fn start(&self, save: Option<&Path>) -> Result<Simulation> {
        if let Some(path) = save {
            return self.restore(&Save::read(path)?, path);
        }
        self.build(&match (&self.chosen, self.first) {
            (Some(path), _) => self.find(path, &path.to_string_lossy())?,
            (None, First::Text(text)) => Level::parse(text, "the built-in level")?,
            (None, First::Asset(path)) => block_on(read_level(&self.assets, path))?,
        })
    }

    pub fn restore(&self, save: &Save, path: &Path) -> Result<Simulation> {
        let restored = save.restore_with(self.rules.clone(), |setup| self.adjust(setup));
        restored
            .map_err(|error| Error::new(error.kind(), format_args!("{}: {error}", path.display())))
    }

    /// What follows a simulation that is over, if anything does.
    pub fn after(&self, simulation: &Simulation) -> Result<Option<Simulation>> {
        let Some(name) = (self.next)(simulation.world()).filter(|_| simulation.is_over()) else {
            return Ok(None);
        };
        let level = match self.folder() {
            Some(folder) if folder.join(&name).exists() => {
                block_on(read_level(&Assets::folder(folder), &name))?
            }
            _ => block_on(read_level(&self.assets, &name))?,
        };
        self.build(&level).map(Some)
    }

    /// That of the level that the command line gives, if that is a file.
    pub fn folder(&self) -> Option<&Path> {
        self.chosen.as_deref().filter(|path| path.exists()).map(folder_of)
    }

    /// A file, or if there is none, one of the game's own levels.
    fn find(&self, file: &Path, asset: &str) -> Result<Level> {
        if !file.exists() && block_on(self.assets.bytes(asset)).is_ok() {
            return block_on(read_level(&self.assets, asset));
        }
        let is_scene =
            |kind: &str| file.extension().is_some_and(|own| own.eq_ignore_ascii_case(kind));
        if !(is_scene("glb") || is_scene("gltf")) {
            let level = Level::load(file)?;
            if __engine::assets_of(&level) == (None, &[]) {
                return Ok(level);
            }
        }
        let name = file.file_name().and_then(|name| name.to_str());
        let name =
            name.ok_or_else(|| Error::new(ErrorKind::Argument, "a level's name must be Unicode"))?;
        block_on(read_level(&Assets::folder(folder_of(file)), name))
    }

    fn build(&self, level: &Level) -> Result<Simulation> {
        let adjust = |setup| self.seed.iter().cloned().fold(self.adjust(setup), Setup::seed);
        Ok(level.build_with(self.rules.clone(), adjust)?)
    }

    fn adjust(&self, setup: Setup) -> Setup {
        self.history.into_iter().fold(setup.threads(self.threads), Setup::history)
    }
}

fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
