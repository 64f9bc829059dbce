//! Levels: what a simulation starts with, as a file that people write. `docs/levels.md` has the
//! format.

mod read;

use std::path::{Path, PathBuf};

use tickwright_core::{
    Error, Population, Result, Rules, Seed, Setup, Simulation, SpawnData, State, TickRate, Value,
};
use toml::de::DeTable;

use crate::toml_file::{locate, syntax_error};
use crate::{FileError, text};

/// A simulation's name, tick rate, seed, resources and entities.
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
    path: PathBuf,
    /// Kept to point into, since most mistakes show only once the rules are known.
    text: String,
    contents: read::Contents,
    /// The name of the resource that [`add_scenery`](Self::add_scenery) added.
    scenery: Option<String>,
    /// The names of the scene's nodes that the last spawns are from, in the same order.
    markers: Vec<String>,
}

impl Level {
    /// Reads a file of at most 16 MiB.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, FileError> {
        Self::parse(&text::read_text(&path)?, path)
    }

    /// Reads a level's text. `path` names it in errors, and is what paths inside are relative to.
    pub fn parse(text: &str, path: impl AsRef<Path>) -> Result<Self, FileError> {
        let path = path.as_ref();
        text::check_size(path, text.len())?;
        let text = text::clean(text);
        let root = DeTable::parse(&text).map_err(|error| syntax_error(path, &text, &error))?;
        let contents = read::contents(root.get_ref());
        let contents =
            contents.map_err(|(span, cause)| FileError::new(path, cause).at(&text, span))?;
        Ok(Self { path: path.to_owned(), text, contents, scenery: None, markers: Vec::new() })
    }

    /// Reads the bytes of a level's file, in any encoding that [`read`](Self::read) takes. `path` is as
    /// for [`parse`](Self::parse).
    pub fn from_bytes(bytes: &[u8], path: impl AsRef<Path>) -> Result<Self, FileError> {
        let path = path.as_ref();
        text::check_size(path, bytes.len())?;
        Self::parse(&text::decode(path, bytes)?, path)
    }

    /// A level that has nothing but a name and the path of a scene.
    pub fn of_scene(name: &str, scene: &str) -> Self {
        let contents =
            read::Contents { name: name.into(), scene: Some(scene.into()), ..Default::default() };
        Self {
            path: scene.into(),
            text: String::new(),
            contents,
            scenery: None,
            markers: Vec::new(),
        }
    }

    /// Its name, which is its simulation's.
    pub fn name(&self) -> &str {
        &self.contents.name
    }

    /// Its tick rate, which is 60 a second if it gives none.
    pub fn tick_rate(&self) -> TickRate {
        self.contents.tick_rate.unwrap_or(TickRate::hz(60))
    }

    /// Gives the level a tick rate, unless it already has one.
    pub fn suggest_tick_rate(&mut self, rate: TickRate) {
        self.contents.tick_rate.get_or_insert(rate);
    }

    /// Its seed, if it gives one.
    pub fn seed(&self) -> Option<&Seed> {
        self.contents.seed.as_ref()
    }

    /// The resources and spawns that the level starts a world with.
    pub fn population(&self) -> &Population {
        &self.contents.population
    }

    /// Where a path that is written inside the level leads: relative paths start at its folder.
    pub fn resolve(&self, path: impl AsRef<Path>) -> PathBuf {
        self.path.parent().unwrap_or(Path::new("")).join(path)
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
        let read::Contents { name, seed, scene, population, .. } = &self.contents;
        if scene.is_some() && self.scenery.is_none() {
            let cause = "a level with a scene has to be read by the engine, with `read_level`";
            return Err(FileError::new(&self.path, cause));
        }
        let setup = seed.iter().cloned().fold(Setup::new(self.tick_rate(), rules), Setup::seed);
        let built = adjust(setup).population(population.clone()).build(name);
        built.map_err(|error| self.explain(&error))
    }

    /// The marker that an error is about, if it is about one.
    fn marker_of(&self, error: &Error) -> Option<&str> {
        let [list, index, ..] = error.path() else { return None };
        let first = self.contents.population.spawns.len() - self.markers.len();
        let index = index.parse::<usize>().ok().filter(|_| list == "spawn")?;
        self.markers.get(index.checked_sub(first)?).map(String::as_str)
    }

    fn explain(&self, error: &Error) -> FileError {
        if let Some((marker, scene)) = self.marker_of(error).zip(self.contents.scene.as_ref()) {
            let field = error.path().get(3..).filter(|path| !path.is_empty());
            let field = field.map_or(String::new(), |path| format!(", `{}`", path.join(".")));
            let message = format_args!("the marker {marker:?}{field}: {}", error.message());
            return FileError::new(&self.resolve(scene), message);
        }
        if self.scenery.as_deref().is_some_and(|name| error.path() == ["resources", name]) {
            let cause =
                "a level with a scene or assets needs `.plugin(Scenery::plugin)` in the rules";
            return FileError::new(&self.path, cause);
        }
        let Some(span) = locate::span(&self.text, error.path(), error) else {
            return FileError::new(&self.path, error);
        };
        let error = match error.system() {
            Some(hook) => FileError::new(&self.path, format_args!("`{hook}`: {}", error.message())),
            None => FileError::new(&self.path, error.message()),
        };
        error.at(&self.text, span)
    }
}

/// Loading a level's scene. The engine's `read_level` does all of this, and a loader for another engine
/// or another format of scene does the same: it loads the files that the level names, adds a marker for
/// each node that spawns an entity, and adds the scenery.
impl Level {
    /// The path of the level's scene, as the file gives it.
    pub fn scene(&self) -> Option<&str> {
        self.contents.scene.as_deref()
    }

    /// The paths of the other files that the level keeps loaded, as the file gives them.
    pub fn assets(&self) -> &[String] {
        &self.contents.assets
    }

    /// Adds a spawn that comes from a node of the scene. An error in it will name the node.
    pub fn add_marker(&mut self, node_name: String, spawn: SpawnData) {
        self.contents.population.spawns.push(spawn);
        self.markers.push(node_name);
    }

    /// Adds the resource by which a world, and so a save of it, remembers its scene and assets. A level
    /// that has a scene cannot be built until this has been done.
    pub fn add_scenery<T: State>(&mut self, scenery: &T) -> Result {
        self.contents.population.resources.push((T::name(), Value::of(scenery)?));
        self.scenery = Some(T::name());
        Ok(())
    }
}
