//! Where a run's levels come from.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use super::LevelOrigin;
use super::map_folder::{MapFolder, file_of};
use crate::engine::{
    IS_BROWSER, check_exits, full_path, is_map, load_data_models, load_scenery, log, read_level,
    read_level_data,
};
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

/// A level that has been read.
struct Found {
    level: Level,
    /// What exits know it by.
    path: String,
    /// What a save knows it by. A scene that is a level by itself has no data, and so nothing.
    file: Option<String>,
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
        let found = match (&self.chosen, self.first) {
            (Some(path), _) => self.find(path).await?,
            (None, First::Text(text)) => {
                let level = load_scenery(&self.assets, built_in(text)?, "").await?;
                Found { level, path: BUILT_IN.into(), file: Some(BUILT_IN.into()) }
            }
            (None, First::Asset(path)) => self.read_own(path).await?,
        };
        self.build(found).await
    }

    /// One beside the file that was chosen, or else one of the game's own.
    pub async fn named(&self, name: &str) -> Result<Simulation> {
        if let Some(folder) = self.folder() {
            let within = path_within(folder, self.own_folder(), name);
            let file = folder.join(within);
            if file_of(&file).is_file() {
                tell(log::Level::Info, format_args!("the level {name} is {}", file.display()));
                return self.build(self.read_file(&file, within).await?).await;
            }
        }
        if self.folder().is_some() && is_map(name) {
            let level = read_level(&self.scenery(), name).await?;
            return self.build(Found { level, path: name.to_owned(), file: None }).await;
        }
        let found = self.read_own(name).await?;
        if let Some(chosen) = self.chosen_file() {
            let news = format_args!("{name} is not beside {chosen}, so the game's own is played");
            tell(log::Level::Warn, news);
        }
        self.build(found).await
    }

    /// The same, with later levels from where this simulation's came. That is elsewhere if it is from a save.
    pub fn following(&self, simulation: &Simulation) -> Self {
        let mut levels = self.clone();
        let origin = LevelOrigin::of(simulation);
        // A guest that has become the host knows of no origin.
        if origin.file.is_some() || origin.chosen.is_some() {
            levels.chosen = origin.chosen.map(PathBuf::from);
        }
        levels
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
        let level = pollster::block_on(self.following(simulation).named(&name))?;
        simulation.travel_to(level).map(Some)
    }

    /// Any data that the save's level names is read again, unless the rules have it already.
    pub async fn restore(&self, save: &Save, name: impl Display) -> Result<Simulation> {
        let restored = self.restore_with_origin(save).await;
        restored.map_err(|error| Error::new(error.kind(), format_args!("{name}: {error}")))
    }

    async fn restore_with_origin(&self, save: &Save) -> Result<Simulation> {
        let mut origin = self.origin_of(save);
        let level = match save.level_file() {
            _ if self.rules.level_data().is_some() => None,
            Some(path) => Some(self.remembered(path).await.map_err(|cause| {
                let message = format_args!("it takes its tables from the level {path:?}: {cause}");
                Error::new(cause.kind(), message)
            })?),
            None => self.level_with_later_data(save, &mut origin).await,
        };
        let rules = origin.add_to(self.rules.clone());
        let adjust = |setup| self.adjust(setup);
        match level {
            Some(level) => level.restore_with(save, rules, adjust),
            None => save.restore_with(rules, adjust),
        }
    }

    /// A server's checkpoint and an old save name no origin, so theirs is what else is known.
    fn origin_of(&self, save: &Save) -> LevelOrigin {
        let origin = LevelOrigin::of_save(save);
        if origin.file.is_some() || origin.chosen.is_some() {
            return origin;
        }
        let file = save.level_file().map(str::to_owned);
        let on_disk = file.clone().filter(|file| is_on_disk(file.as_ref()));
        LevelOrigin { file, chosen: self.chosen_file().or(on_disk) }
    }

    /// The level of a save that took no data from it, since it may have some by now. The save does not
    /// depend on it, so one that cannot be read is no error.
    async fn level_with_later_data(&self, save: &Save, origin: &mut LevelOrigin) -> Option<Level> {
        let is_the_saves = |level: &Level| level.name() == save.header().level;
        if let Some(file) = &origin.file {
            let level = self.remembered(file).await.inspect_err(|cause| {
                tell(
                    log::Level::Warn,
                    format_args!("the save goes on without any tables of {file}: {cause}"),
                );
            });
            return level.ok().filter(is_the_saves);
        }
        // Of a save that names no level, only the first can be recognised.
        let first = match (&origin.chosen, self.first) {
            (Some(chosen), _) => chosen,
            (None, First::Text(_)) => BUILT_IN,
            (None, First::Asset(path)) => path,
        };
        let level = self.remembered(first).await.ok().filter(is_the_saves)?;
        origin.file = Some(first.to_owned());
        Some(level)
    }

    /// The level that a save has its data from.
    async fn remembered(&self, path: &str) -> Result<Level> {
        match self.first {
            First::Text(text) if path == BUILT_IN => built_in(text),
            _ if is_on_disk(path.as_ref()) => read_from_disk(path.as_ref()),
            _ => read_level_data(&self.assets, path).await,
        }
    }

    /// Where the scenes and models of these levels are: beside the file that was chosen, or else in
    /// the game.
    pub fn scenery(&self) -> Assets {
        self.folder().map_or(self.assets.clone(), |folder| {
            let MapFolder { root, prefix } = MapFolder::new(folder, self.own_folder());
            Assets::new(ChosenFirst {
                map_prefix: prefix,
                map_root: self.assets_in(Some(&root)),
                folder: folder.to_owned(),
                own_folder: self.own_folder(),
                on_disk: self.assets_in(Some(folder)),
                own: self.assets.clone(),
            })
        })
    }

    fn folder(&self) -> Option<&Path> {
        self.chosen
            .as_deref()
            .map(file_of)
            .filter(|path| path.exists() && !path.is_dir())
            .map(folder_of)
    }

    /// The file that was chosen, as a save remembers it, unless that is one of the game's own levels.
    fn chosen_file(&self) -> Option<String> {
        let chosen = self.chosen.as_deref()?;
        // One that a save has named may have gone since.
        let is_of_disk = !IS_BROWSER && (self.folder().is_some() || is_marked(chosen));
        is_of_disk.then(|| marked(chosen))
    }

    /// The folder of the game's first level among its assets, with its last `/` if it is not the root.
    fn own_folder(&self) -> &'static str {
        match self.first {
            First::Asset(path) => &path[..path.rfind('/').map_or(0, |slash| slash + 1)],
            First::Text(_) => "",
        }
    }

    fn assets_in(&self, folder: Option<&Path>) -> Assets {
        match folder {
            #[cfg(not(target_family = "wasm"))]
            Some(folder) => Assets::folder(folder),
            _ => self.assets.clone(),
        }
    }

    /// A file, or if there is none, one of the game's own levels.
    async fn find(&self, file: &Path) -> Result<Found> {
        if IS_BROWSER || !file_of(file).exists() || file.is_dir() {
            return self.find_own(file).await;
        }
        let name = file.strip_prefix(folder_of(file_of(file))).unwrap_or(file);
        self.read_file(file, &name.to_string_lossy()).await
    }

    /// A level on disk, which has this name within the folder of the one that was chosen.
    async fn read_file(&self, file: &Path, name: &str) -> Result<Found> {
        // That folder stands in for the one that has the game's own levels.
        let own_folder = self.own_folder();
        let path = format!("{own_folder}{}", name.strip_prefix(own_folder).unwrap_or(name));
        let prefix = self.folder().map(|folder| MapFolder::new(folder, own_folder).prefix);
        let name_for_maps = format!("{}{name}", prefix.unwrap_or_default());
        if is_map(name) {
            let level = read_level(&self.scenery(), &name_for_maps).await?;
            return Ok(Found { level, path: name_for_maps, file: None });
        }
        if is_scene(file) {
            return Ok(Found { level: read_level(&self.scenery(), name).await?, path, file: None });
        }
        let level = read_from_disk(file)?;
        let name = if level.scene().is_some_and(is_map) { &name_for_maps } else { name };
        let level = load_scenery(&self.scenery(), level, name).await?;
        Ok(Found { level, path, file: Some(marked(file)) })
    }

    async fn read_own(&self, path: &str) -> Result<Found> {
        let level = read_level(&self.assets, path).await?;
        let file = (!is_scene(path.as_ref())).then(|| path.to_owned());
        Ok(Found { level, path: path.to_owned(), file })
    }

    /// One of the game's own, by its path among the assets, or by its name beside the first level.
    async fn find_own(&self, file: &Path) -> Result<Found> {
        let name = file.to_string_lossy();
        let mut paths = vec![name.to_string()];
        if !self.own_folder().is_empty() {
            paths.push(format!("{}{name}", self.own_folder()));
        }
        if file.extension().is_none() {
            // These go first, since a web server may answer for a folder, or for any path at all.
            paths = paths.iter().map(|path| format!("{path}.toml")).chain(paths.clone()).collect();
        }
        for path in &paths {
            if self.assets.bytes(&file_of(path.as_ref()).to_string_lossy()).await.is_ok() {
                return self.read_own(path).await;
            }
        }
        // The assets' error has the nearest names.
        let own = self.read_own(&paths[0]).await;
        if IS_BROWSER {
            return own;
        }
        let has_own = matches!(self.first, First::Asset(_)) && file.is_relative();
        match (Level::read(file_of(file)), own) {
            (Err(on_disk), Err(own)) if has_own => Err(Error::new(
                ErrorKind::Missing,
                format_args!("{on_disk}\nNor is it one of the game's own: {own}"),
            )),
            (on_disk, _) => Ok(Found { level: on_disk?, path: name.into_owned(), file: None }),
        }
    }

    async fn build(&self, Found { level, path, file }: Found) -> Result<Simulation> {
        let scenery = self.scenery();
        load_data_models(&scenery, &self.rules).await?;

        let origin = LevelOrigin { file, chosen: self.chosen_file() };
        let path = full_path(&level, &path);
        let note_path = move |world: &mut World| {
            world.set_level_path(&path);
            Ok(())
        };
        let adjust = |setup| {
            let setup = self.adjust(setup).fill(note_path);
            self.seed.iter().cloned().fold(setup, Setup::seed)
        };
        let simulation = level.build_with(origin.add_to(self.rules.clone()), adjust)?;
        check_exits(&scenery, &level, simulation.world()).await?;
        #[cfg(feature = "sprites")]
        crate::engine::load_sheets(&scenery, &level, simulation.world()).await?;
        Ok(simulation)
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

fn read_from_disk(file: &Path) -> Result<Level> {
    let mut level = Level::read(file)?;
    level.remember_as(marked(file));
    Ok(level)
}

/// Saves remember a file by a path that starts with `.` or is absolute, which tells it from an asset.
fn marked(file: &Path) -> String {
    let marked = if file.starts_with(".") { file.to_owned() } else { Path::new(".").join(file) };
    marked.to_string_lossy().into_owned()
}

fn is_marked(path: &Path) -> bool {
    path.starts_with(".") || path.is_absolute()
}

/// Whether a path that a save remembers is one from [`read_from_disk`].
fn is_on_disk(path: &Path) -> bool {
    is_marked(path) && path.is_file()
}

fn is_scene(file: &Path) -> bool {
    let is_of = |kind: &str| file.extension().is_some_and(|own| own.eq_ignore_ascii_case(kind));
    is_of("glb") || is_of("gltf") || is_map(&file.to_string_lossy())
}

/// Where an asset would be in the folder of the file that was chosen. That folder is an asset root, and
/// also stands in for `own_folder` and for one of its own name: `levels/two.toml` is found beside
/// `work/levels/one.toml`.
fn path_within<'a>(folder: &Path, own_folder: &str, path: &'a str) -> &'a str {
    let path = path.trim_start_matches("./");
    if file_of(&folder.join(path)).exists() {
        return path;
    }
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    let in_own_folder = path.strip_prefix(own_folder).filter(|_| !own_folder.is_empty());
    in_own_folder.or_else(|| path.strip_prefix(&format!("{name}/"))).unwrap_or(path)
}

fn tell(level: log::Level, news: std::fmt::Arguments<'_>) {
    log::Logger::new("game").log(level, news);
}

/// The files beside the level that was chosen, and then the game's own.
struct ChosenFirst {
    folder: PathBuf,
    own_folder: &'static str,
    on_disk: Assets,
    /// What a map knows that folder as, and the assets that it is then among.
    map_prefix: String,
    map_root: Assets,
    own: Assets,
}

impl AssetSource for ChosenFirst {
    async fn read(&self, path: &str) -> std::io::Result<Vec<u8>> {
        let in_folder =
            path.strip_prefix(&self.map_prefix).filter(|name| self.folder.join(name).exists());
        let within = in_folder.unwrap_or_else(|| path_within(&self.folder, self.own_folder, path));
        let mut on_disk = self.on_disk.bytes(within).await;
        if on_disk.is_err() && MapFolder::covers(path) {
            on_disk = self.map_root.bytes(path).await.or(on_disk);
        }
        let bytes = match on_disk {
            Err(error) => self.own.bytes(path).await.or(Err(error)),
            found => found,
        };
        bytes.map(|bytes| bytes.to_vec()).map_err(std::io::Error::other)
    }
}

fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
