//! Where a run's levels come from.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use crate::engine::{IS_BROWSER, load_data_models, load_scenery, read_level, read_level_data};
use crate::scene::{AssetSource, Assets};
use crate::{Error, ErrorKind, Level, Result, Rules, Save, Seed, Setup, Simulation, World};

/// What errors and saves know a level by that the game has as a text.
const BUILT_IN: &str = "the built-in level";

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
    pub setup: fn(Setup) -> Setup,
    /// What the command line gives.
    pub chosen: Option<PathBuf>,
    pub seed: Option<Seed>,
    pub threads: usize,
    pub history: Option<u32>,
}

impl Levels {
    /// The same for a server. A level's own seed is in a file that every player has, so these take
    /// one from the operating system, unless the command line has given one.
    pub fn for_hosting(mut self) -> Result<Self> {
        if self.seed.is_none() {
            self.seed = Some(crate::Random::from_entropy()?.seed().into());
        }
        Ok(self)
    }

    /// The first level.
    pub async fn first(&self) -> Result<Simulation> {
        let level = match (&self.chosen, self.first) {
            (Some(path), _) => self.find(path).await?,
            (None, First::Text(text)) => load_scenery(&self.assets, built_in(text)?, "").await?,
            (None, First::Asset(path)) => read_level(&self.assets, path).await?,
        };
        self.build(&level).await
    }

    /// One beside the file that was chosen, or else one of the game's own.
    pub async fn named(&self, name: &str) -> Result<Simulation> {
        let beside = self.folder().map(|folder| folder.join(name)).filter(|file| file.is_file());
        let level = match beside {
            Some(file) => self.read_file(&file, name).await?,
            None => read_level(&self.assets, name).await?,
        };
        self.build(&level).await
    }

    /// The name of what follows a simulation that is over, if anything does.
    pub fn next(&self, simulation: &Simulation) -> Option<String> {
        if let Some(exit) = simulation.world().exit() {
            return Some(exit.level.clone());
        }
        simulation.is_over().then(|| (self.next)(simulation.world())).flatten()
    }

    /// That level, with all that travels there. One that was left is restored under the rules that
    /// [`named`](Self::named) builds it with.
    #[cfg(not(target_family = "wasm"))]
    pub fn after(&self, simulation: &Simulation) -> Result<Option<Simulation>> {
        let Some(name) = self.next(simulation) else { return Ok(None) };
        let level = pollster::block_on(self.named(&name))?;
        simulation.travel_to(level).map(Some)
    }

    /// Any data that the save's level names is read again, unless the rules have it already.
    pub async fn restore(&self, save: &Save, name: impl Display) -> Result<Simulation> {
        let adjust = |setup| self.adjust(setup);
        let restored = match save.level_file() {
            Some(path) if self.rules.level_data().is_none() => {
                let level = self.remembered(path).await;
                level.and_then(|level| level.restore_with(save, self.rules.clone(), adjust))
            }
            _ => save.restore_with(self.rules.clone(), adjust),
        };
        restored.map_err(|error| Error::new(error.kind(), format_args!("{name}: {error}")))
    }

    /// The level that a save has its data from.
    async fn remembered(&self, path: &str) -> Result<Level> {
        let level = match self.first {
            First::Text(text) if path == BUILT_IN => built_in(text),
            _ if is_on_disk(path.as_ref()) => read_from_disk(path.as_ref()),
            _ => read_level_data(&self.assets, path).await,
        };
        level.map_err(|cause| {
            let message = format_args!("it takes its tables from the level {path:?}: {cause}");
            Error::new(cause.kind(), message)
        })
    }

    /// Where the scenes and models of these levels are: beside the file that was chosen, or else in
    /// the game.
    pub fn scenery(&self) -> Assets {
        self.folder().map_or(self.assets.clone(), |folder| {
            Assets::new(Either([self.assets_in(Some(folder)), self.assets.clone()]))
        })
    }

    fn folder(&self) -> Option<&Path> {
        self.chosen.as_deref().filter(|path| path.exists() && !path.is_dir()).map(folder_of)
    }

    fn assets_in(&self, folder: Option<&Path>) -> Assets {
        match folder {
            #[cfg(not(target_family = "wasm"))]
            Some(folder) => Assets::folder(folder),
            _ => self.assets.clone(),
        }
    }

    /// A file, or if there is none, one of the game's own levels.
    async fn find(&self, file: &Path) -> Result<Level> {
        if IS_BROWSER || !file.exists() || file.is_dir() {
            return self.find_own(file).await;
        }
        self.read_file(file, &file.file_name().unwrap_or_default().to_string_lossy()).await
    }

    /// A level on disk, which has this name within the folder of the one that was chosen.
    async fn read_file(&self, file: &Path, name: &str) -> Result<Level> {
        let is_of = |kind: &str| file.extension().is_some_and(|own| own.eq_ignore_ascii_case(kind));
        if is_of("glb") || is_of("gltf") {
            return read_level(&self.scenery(), name).await;
        }
        load_scenery(&self.scenery(), read_from_disk(file)?, name).await
    }

    /// One of the game's own, by its path among the assets, or by its name beside the first level.
    async fn find_own(&self, file: &Path) -> Result<Level> {
        let name = file.to_string_lossy();
        let mut paths = vec![name.to_string()];
        if let First::Asset(first) = self.first
            && let Some((folder, _)) = first.rsplit_once('/')
        {
            paths.push(format!("{folder}/{name}"));
        }
        if file.extension().is_none() {
            // These go first, since a web server may answer for a folder, or for any path at all.
            paths = paths.iter().map(|path| format!("{path}.toml")).chain(paths.clone()).collect();
        }
        for path in &paths {
            if self.assets.bytes(path).await.is_ok() {
                return read_level(&self.assets, path).await;
            }
        }
        // The assets' error has the nearest names.
        let own = read_level(&self.assets, &paths[0]).await;
        if IS_BROWSER {
            return own;
        }
        let has_own = matches!(self.first, First::Asset(_)) && file.is_relative();
        match (Level::read(file), own) {
            (Err(on_disk), Err(own)) if has_own => Err(Error::new(
                ErrorKind::Missing,
                format_args!("{on_disk}\nNor is it one of the game's own: {own}"),
            )),
            (on_disk, _) => Ok(on_disk?),
        }
    }

    async fn build(&self, level: &Level) -> Result<Simulation> {
        load_data_models(&self.scenery(), &self.rules).await?;
        let adjust = |setup| self.seed.iter().cloned().fold(self.adjust(setup), Setup::seed);
        Ok(level.build_with(self.rules.clone(), adjust)?)
    }

    fn adjust(&self, setup: Setup) -> Setup {
        let setup = (self.setup)(setup).threads(self.threads);
        match self.history {
            Some(ticks) => setup.history(ticks),
            None => setup,
        }
    }
}

/// A game with such a level has no assets, and so nowhere to take other files from.
fn built_in(text: &str) -> Result<Level> {
    let mut level = Level::parse(text, BUILT_IN)?;
    let cause = "a level that names other files has to be an asset; use `Game::with_assets`";
    level.supply_file(Err(cause.into()))?;
    Ok(level)
}

/// Its saves remember a path that starts with `.` or is absolute, which tells it from that of an asset.
fn read_from_disk(file: &Path) -> Result<Level> {
    let mut level = Level::read(file)?;
    let marked = if file.starts_with(".") { file.to_owned() } else { Path::new(".").join(file) };
    level.remember_as(marked.to_string_lossy());
    Ok(level)
}

/// Whether a path that a save remembers is one from [`read_from_disk`].
fn is_on_disk(path: &Path) -> bool {
    (path.starts_with(".") || path.is_absolute()) && path.is_file()
}

/// The first to have a file.
struct Either([Assets; 2]);

impl AssetSource for Either {
    async fn read(&self, path: &str) -> std::io::Result<Vec<u8>> {
        let bytes = match self.0[0].bytes(path).await {
            Err(error) => self.0[1].bytes(path).await.or(Err(error)),
            found => found,
        };
        bytes.map(|bytes| bytes.to_vec()).map_err(std::io::Error::other)
    }
}

fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
