//! Levels: what a simulation starts with, as files that people write. `docs/levels.md` has the
//! format.

mod data;
mod disk;
mod explain;
mod grids;
mod merge;
mod paths;
mod read;
mod scenes;
mod sources;

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tickwright_core::{
    Population, Result, Rules, Seed, Setup, Simulation, SpawnData, State, TickRate, Value,
};

use self::merge::Merged;
use self::read::{Contents, Reference};
pub use self::scenes::{SceneContent, add_custom_property, undot};
use self::sources::{LevelFile, Sources};
use crate::error::error;
use crate::{FileError, Mention, Save, mention, text};

/// A simulation's name, tick rate, seed, data, resources, grids and entities.
///
/// ```
/// # use tickwright_core::*;
/// # use tickwright_files::Level;
/// # #[derive(State, Clone, Default)] struct Height(f32);
/// #[derive(Class, Default)]
/// struct Tree {
///     height: Height,
/// }
///
/// let text = r#"
///     name = "wood"
///     tick_rate = 30
///
///     [[spawn]]
///     class = "Tree"
///     count = 40
///     state = { height = 12 }
/// "#;
/// let sim = Level::parse(text, "wood.toml")?.build(Rules::new().class::<Tree>())?;
/// assert_eq!(sim.world().entity_count(), 40);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Level {
    name: String,
    /// What a save knows it by.
    remembered_path: String,
    sources: Sources,
    /// While a file is missing, this has only the settings of the level's own.
    merged: Merged,
    /// The name of the resource that [`add_scenery`](Self::add_scenery) added.
    scenery: Option<String>,
    /// The names of the scene's nodes that the last spawns are from, in the same order.
    markers: Vec<String>,
    scene_content: Option<Arc<dyn SceneContent>>,
}

impl Level {
    /// Reads a file of at most 16 MiB, with the levels that it includes and the data files that it names.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, FileError> {
        Self::parse(&text::read_text(&path)?, path)?.with_files_from_disk()
    }

    /// Reads a level's text. `path` names it in errors, and is what paths inside are relative to.
    ///
    /// No other file is read yet. Those that it includes or names for data are read from disk when it is
    /// built, unless they have been [supplied](Self::supply_file).
    pub fn parse(text: &str, path: impl AsRef<Path>) -> Result<Self, FileError> {
        let path = path.as_ref();
        let file_name = path.file_name().unwrap_or_default().to_string_lossy();
        let own = LevelFile::parse(text, path, file_name.into_owned())?;
        let Some(name) = own.contents.name.clone() else {
            return Err(own.blame(0..0, "a level needs a name: start it with `name = \"…\"`"));
        };
        let mut level = Self::of_own_settings(name, Sources::new(own)?);
        level.merge_if_whole()?;
        Ok(level)
    }

    /// Reads the bytes of a level's file, in any encoding that [`read`](Self::read) takes. The rest is as
    /// for [`parse`](Self::parse).
    pub fn from_bytes(bytes: &[u8], path: impl AsRef<Path>) -> Result<Self, FileError> {
        let path = path.as_ref();
        text::check_size(path, bytes.len())?;
        Self::parse(&text::decode(path, bytes)?, path)
    }

    /// A level that has nothing but a name and the path of a scene.
    pub fn of_scene(name: &str, scene: &str) -> Self {
        let reference = Reference { path: scene.into(), span: 0..0 };
        let own = LevelFile {
            path: scene.into(),
            relative: String::new(),
            text: String::new(),
            contents: Contents { scene: Some(reference), ..Contents::default() },
        };
        Self::of_own_settings(name.into(), Sources::alone(own))
    }

    fn of_own_settings(name: String, sources: Sources) -> Self {
        let mut merged = Merged::default();
        merged.add_settings(&sources, 0);
        let remembered_path = sources.own().path.to_string_lossy().into_owned();
        Self {
            name,
            remembered_path,
            sources,
            merged,
            scenery: None,
            markers: Vec::new(),
            scene_content: None,
        }
    }

    /// Its name, which is its simulation's.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its tick rate, which is 60 a second if it gives none.
    pub fn tick_rate(&self) -> TickRate {
        self.merged.tick_rate.unwrap_or(TickRate::hz(60))
    }

    /// Gives the level a tick rate, unless it already has one.
    pub fn suggest_tick_rate(&mut self, rate: TickRate) {
        self.merged.tick_rate.get_or_insert(rate);
    }

    /// Gives the level a seed, unless it already has one.
    pub fn suggest_seed(&mut self, seed: Seed) {
        self.merged.seed.get_or_insert(seed);
    }

    /// Its seed, if it gives one.
    pub fn seed(&self) -> Option<&Seed> {
        self.merged.seed.as_ref()
    }

    /// The resources, grids, prefabs and spawns that the level starts a world with.
    pub fn population(&self) -> &Population {
        &self.merged.population
    }

    /// Where a path that is written inside the level leads: relative paths start at its folder.
    pub fn resolve(&self, path: impl AsRef<Path>) -> PathBuf {
        self.sources.resolve(path.as_ref())
    }

    /// Builds its simulation, at tick 0.
    pub fn build(&self, rules: Rules) -> Result<Simulation, FileError> {
        self.build_with(rules, |setup| setup)
    }

    /// Builds its simulation with a [`Setup`] that `adjust` has changed, to give it another seed,
    /// threads or settings. The level's resources and entities come after whatever that fills in.
    pub fn build_with(
        &self,
        rules: Rules,
        adjust: impl FnOnce(Setup) -> Setup,
    ) -> Result<Simulation, FileError> {
        let level = self.whole()?;
        if level.scene().is_some() && level.scenery.is_none() && level.scene_content.is_none() {
            let cause = "a level with a scene has to be read by the engine, with `read_level`";
            return Err(FileError::new(&level.sources.own().path, cause));
        }
        let setup = Setup::new(level.tick_rate(), level.rules(rules)?);
        let setup = level.seed().cloned().into_iter().fold(setup, Setup::seed);
        let population = level.population().clone();
        let built = match &level.scene_content {
            Some(content) => content.build(&level.name, adjust(setup), population)?,
            None => adjust(setup).population(population).build(&level.name),
        };
        built.map_err(|error| level.explain(&error))
    }
}

/// A level's data.
impl Level {
    /// The rules with the level's tables, constants and prefabs, in place of any other level's.
    /// [`build`](Self::build) does this itself. Use it to restore a snapshot of the level.
    pub fn rules(&self, rules: Rules) -> Result<Rules, FileError> {
        let level = self.whole()?;
        let data = level.data_for(&rules)?;
        rules.with_level_data(Some(data)).map_err(|error| level.explain(&error))
    }

    /// Has its saves [remember](Save::level_file) this path, and not the one that it was read by.
    pub fn remember_as(&mut self, path: impl Into<String>) {
        self.remembered_path = path.into();
    }

    /// Restores a save with this level's data, and not that of the file which the save
    /// [remembers](Save::level_file). Use it for a level that has moved, or is not on disk.
    pub fn restore(&self, save: &Save, rules: Rules) -> Result<Simulation> {
        self.restore_with(save, rules, |setup| setup)
    }

    /// The same, with a [`Setup`] that `adjust` has changed.
    pub fn restore_with(
        &self,
        save: &Save,
        rules: Rules,
        adjust: impl FnOnce(Setup) -> Setup,
    ) -> Result<Simulation> {
        save.restore_under(self.rules(rules)?, adjust)
    }

    /// Reads the level that a save remembers.
    pub(crate) fn read_for_save(path: &str) -> Result<Self> {
        let bytes = disk::read_named(path.as_ref()).map_err(|cause| {
            error!(
                Io,
                "the save takes its tables from its level, which cannot be read: {cause}\n\
                 If the level is elsewhere, restore the save with `Level::restore`"
            )
        })?;
        Ok(Self::from_bytes(&bytes, path)?.with_files_from_disk()?)
    }
}

/// Reading a level's other files from somewhere else than a disk. The engine's `read_level` does this.
///
/// ```
/// # use tickwright_files::Level;
/// let mut level = Level::parse("name = 'wood'\ninclude = 'common.toml'", "wood.toml")?;
/// while let Some(path) = level.missing_file() {
///     assert!(path.ends_with("common.toml"));
///     level.supply_file(Ok(b"seed = 7"))?;
/// }
/// assert!(level.seed().is_some());
/// # Ok::<(), tickwright_core::Error>(())
/// ```
impl Level {
    /// The next file that it includes or names for data, and has yet to read. Until there is none, it
    /// has no population, and only its own file's settings.
    pub fn missing_file(&self) -> Option<&Path> {
        self.sources.wanted()
    }

    /// Gives it the bytes of its [missing file](Self::missing_file), or else why that cannot be read,
    /// which comes back with the place that names the file.
    pub fn supply_file(&mut self, bytes: Result<&[u8], String>) -> Result<(), FileError> {
        if self.missing_file().is_none() {
            return Ok(());
        }
        self.sources.supply(bytes)?;
        self.merge_if_whole()
    }

    fn with_files_from_disk(mut self) -> Result<Self, FileError> {
        while let Some(path) = self.missing_file() {
            let bytes = disk::read_named(path);
            self.supply_file(bytes.as_deref().map_err(String::clone))?;
        }
        Ok(self)
    }

    fn whole(&self) -> Result<Cow<'_, Self>, FileError> {
        match self.missing_file() {
            Some(_) => self.clone().with_files_from_disk().map(Cow::Owned),
            None => Ok(Cow::Borrowed(self)),
        }
    }

    fn merge_if_whole(&mut self) -> Result<(), FileError> {
        if self.missing_file().is_some() {
            return Ok(());
        }
        let mut merged = Merged::of(&mut self.sources)?;
        // What the caller has added meanwhile comes last, as it would have afterwards.
        merged.tick_rate = merged.tick_rate.or(self.merged.tick_rate);
        merged.seed = merged.seed.or(self.merged.seed.take());
        merged.population.resources.append(&mut self.merged.population.resources);
        merged.population.spawns.append(&mut self.merged.population.spawns);
        self.merged = merged;
        Ok(())
    }
}

/// Loading a level's scene. The engine's `read_level` does all of this, and a loader for another engine
/// or another format of scene does the same: it loads the files that the level names, adds a marker for
/// each node that spawns an entity, and adds the scenery.
impl Level {
    /// The path of the level's scene, from the level's folder.
    pub fn scene(&self) -> Option<&str> {
        self.merged.scene.as_deref()
    }

    /// The paths of the other files that the level keeps loaded, from the level's folder.
    pub fn assets(&self) -> &[String] {
        &self.merged.assets
    }

    /// Where its files name a scene or an asset. Each text is a path from the level's folder.
    pub fn asset_mentions(&self) -> Vec<Mention<'_>> {
        let mut mentions = Vec::new();
        // A scene that is a level by itself has no text to point into.
        let files =
            self.sources.levels.iter().enumerate().filter(|(_, file)| !file.text.is_empty());
        for (index, file) in files {
            for reference in file.contents.scene.iter().chain(&file.contents.assets) {
                let path = merge::from_level_folder(&self.sources, index, reference);
                mentions.push(Mention::new(&path, &file.path, &file.text, reference.span.clone()));
            }
        }
        mentions
    }

    /// Each text in its files, data files included, that is the value of a field or a variant of this
    /// name. Use it to check the files that those name, with an error that points at the name.
    pub fn mentions(&self, key: &str) -> Vec<Mention<'_>> {
        // Parsing a large level again is not worth it for a key that it cannot have.
        let levels = self.sources.levels.iter().filter(|file| file.text.contains(key));
        let in_levels = levels.flat_map(|file| mention::in_toml(&file.path, &file.text, key));
        let in_data = self.sources.data.iter().flat_map(|file| file.mentions(key));
        let in_scene = self.scene_content.iter().flat_map(|scene| scene.mentions(key));
        in_levels.chain(in_data).chain(in_scene).collect()
    }

    /// Adds a spawn that comes from a node of the scene. An error in it will name the node.
    pub fn add_marker(&mut self, node_name: String, spawn: SpawnData) {
        self.merged.population.spawns.push(spawn);
        self.markers.push(node_name);
    }

    /// Adds a scene that is more than markers, in place of any other such.
    pub fn add_scene_content(&mut self, content: impl SceneContent + 'static) {
        self.scene_content = Some(Arc::new(content));
    }

    /// Adds the resource by which a world, and so a save of it, remembers its scene and assets. A level
    /// that has a scene cannot be built until this has been done.
    pub fn add_scenery<T: State>(&mut self, scenery: &T) -> Result {
        self.merged.population.resources.push((T::name(), Value::of(scenery)?));
        self.scenery = Some(T::name());
        Ok(())
    }
}
