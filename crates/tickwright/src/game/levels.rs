//! Where a run's levels come from.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use crate::engine::{IS_BROWSER, load_models, read_level};
use crate::scene::{AssetSource, Assets};
use crate::{Error, ErrorKind, Level, Result, Rules, Save, Seed, Setup, Simulation, World};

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
        self.build(&match (&self.chosen, self.first) {
            (Some(path), _) => self.find(path).await?,
            (None, First::Text(text)) => {
                self.checked(Level::parse(text, "the built-in level")?).await?
            }
            (None, First::Asset(path)) => read_level(&self.assets, path).await?,
        })
    }

    /// One beside the file that was chosen, or else one of the game's own.
    pub async fn named(&self, name: &str) -> Result<Simulation> {
        let is_beside = self.folder().is_some_and(|folder| folder.join(name).exists());
        let assets = if is_beside { self.scenery() } else { self.assets.clone() };
        self.build(&read_level(&assets, name).await?)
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

    pub fn restore(&self, save: &Save, name: impl Display) -> Result<Simulation> {
        let restored = save.restore_with(self.rules.clone(), |setup| self.adjust(setup));
        restored.map_err(|error| Error::new(error.kind(), format_args!("{name}: {error}")))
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
        let is_scene =
            |kind: &str| file.extension().is_some_and(|own| own.eq_ignore_ascii_case(kind));
        if !(is_scene("glb") || is_scene("gltf")) {
            let level = Level::read(file)?;
            if level.scene().is_none() && level.assets().is_empty() {
                return self.checked(level).await;
            }
        }
        let name = file.file_name().and_then(|name| name.to_str());
        let name =
            name.ok_or_else(|| Error::new(ErrorKind::Argument, "a level's name must be Unicode"))?;
        let beside = self.assets_in(Some(folder_of(file)));
        read_level(&Assets::new(Either([beside, self.assets.clone()])), name).await
    }

    /// A level with no scene and no assets, once the models that it names have been found to load.
    async fn checked(&self, level: Level) -> Result<Level> {
        load_models(&self.scenery(), &level).await?;
        Ok(level)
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

    fn build(&self, level: &Level) -> Result<Simulation> {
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
