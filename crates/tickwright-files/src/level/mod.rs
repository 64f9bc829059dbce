//! Levels: what a simulation starts with, as a file that people write. `docs/levels.md` has the
//! format.

mod locate;
mod read;

use std::path::{Path, PathBuf};

use tickwright_core::{Error, Rules, Seed, Setup, Simulation, SpawnData, TickRate, Value};
use toml::de::DeTable;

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
    /// The names of the nodes that the last spawns are from, once its scene has been read.
    markers: Option<Vec<String>>,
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
        Ok(Self { path: path.to_owned(), text, contents, markers: None })
    }

    /// Its name, which is its simulation's.
    pub fn name(&self) -> &str {
        &self.contents.name
    }

    /// Its tick rate, which is 60 a second if it gives none.
    pub fn tick_rate(&self) -> TickRate {
        self.contents.tick_rate.unwrap_or(TickRate::hz(60))
    }

    /// Its seed, if it gives one.
    pub fn seed(&self) -> Option<&Seed> {
        self.contents.seed.as_ref()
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
        if scene.is_some() && self.markers.is_none() {
            let cause = "a level with a scene has to be read by the engine, with `read_level`";
            return Err(FileError::new(&self.path, cause));
        }
        let setup = seed.iter().cloned().fold(Setup::new(self.tick_rate(), rules), Setup::seed);
        let built = adjust(setup).population(population.clone()).build(name);
        built.map_err(|error| self.explain(&error))
    }

    /// The marker that an error is about, if it is about one.
    fn marker_of(&self, error: &Error) -> Option<&str> {
        let ([list, index, ..], markers) = (error.path(), self.markers.as_ref()?) else {
            return None;
        };
        let first = self.contents.population.spawns.len() - markers.len();
        let index = index.parse::<usize>().ok().filter(|_| list == "spawn")?;
        markers.get(index.checked_sub(first)?).map(String::as_str)
    }

    fn explain(&self, error: &Error) -> FileError {
        if let Some((marker, scene)) = self.marker_of(error).zip(self.contents.scene.as_ref()) {
            let field = error.path().get(3..).filter(|path| !path.is_empty());
            let field = field.map_or(String::new(), |path| format!(", `{}`", path.join(".")));
            let message = format_args!("the marker {marker:?}{field}: {}", error.message());
            return FileError::new(&self.resolve(scene), message);
        }
        let added = self.contents.population.resources.last().filter(|_| self.markers.is_some());
        if added.is_some_and(|(name, _)| error.path() == ["resources", name]) {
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

/// What the engine does with levels and TOML. None of it is part of the API.
pub mod for_engine {
    use super::*;

    /// A level from the bytes of its file.
    pub fn level_of(bytes: &[u8], path: &Path) -> Result<Level, FileError> {
        text::check_size(path, bytes.len())?;
        Level::parse(&text::decode(path, bytes)?, path)
    }

    /// A level that is nothing but a scene.
    pub fn level_of_scene(name: &str, scene: &str) -> Level {
        let contents =
            read::Contents { name: name.into(), scene: Some(scene.into()), ..Default::default() };
        Level { path: scene.into(), text: String::new(), contents, markers: None }
    }

    /// The paths of a level's scene and of its other assets, as it has them.
    pub fn assets_of(level: &Level) -> (Option<&str>, &[String]) {
        (level.contents.scene.as_deref(), &level.contents.assets)
    }

    /// What a level gives its resources and its spawns.
    pub fn values_of(level: &Level) -> impl Iterator<Item = &Value> {
        let tickwright_core::Population { resources, spawns, .. } = &level.contents.population;
        resources.iter().map(|(_, value)| value).chain(spawns.iter().map(|spawn| &spawn.state))
    }

    /// Gives a level a tick rate, unless it has its own.
    pub fn suggest_tick_rate(level: &mut Level, rate: TickRate) {
        level.contents.tick_rate.get_or_insert(rate);
    }

    /// Adds a resource to a level, and the spawns of its scene's markers, each with its node's name.
    pub fn complete(
        level: &mut Level,
        resource: (String, Value),
        markers: Vec<(String, SpawnData)>,
    ) {
        let (names, spawns): (Vec<_>, Vec<_>) = markers.into_iter().unzip();
        level.contents.population.resources.push(resource);
        level.contents.population.spawns.extend(spawns);
        level.markers = Some(names);
    }

    /// Any TOML, as data.
    pub fn parse_toml(text: &str, path: &Path) -> Result<Value, FileError> {
        let text = text::clean(text);
        let root = DeTable::parse(&text).map_err(|error| syntax_error(path, &text, &error))?;
        let entries = read::named_values(root.get_ref());
        entries.map(Value::Map).map_err(|(span, cause)| FileError::new(path, cause).at(&text, span))
    }

    /// Points at what some keys and indexes lead to, in TOML that parsed.
    pub fn blame(text: &str, path: &Path, keys: &[String], error: &Error) -> Error {
        let text = text::clean(text);
        let span = locate::span(&text, keys, error).unwrap_or_default();
        Error::new(error.kind(), FileError::new(path, error.message()).at(&text, span))
    }
}

fn syntax_error(path: &Path, text: &str, error: &toml::de::Error) -> FileError {
    let span = error.span().unwrap_or_default();
    // What a word processor or a web page puts in looks right, or looks like nothing.
    let line = text.lines().nth(text[..text.floor_char_boundary(span.start)].matches('\n').count());
    let hint = line.unwrap_or_default().chars().find_map(|found| match found {
        '\u{a0}' | '\u{2000}'..='\u{200b}' | '\u{202f}' | '\u{3000}' | '\u{feff}' => {
            Some(format!("; the line has U+{:04X}, which is not a plain space", u32::from(found)))
        }
        '“' | '”' | '‘' | '’' | '„' => {
            Some(format!("; the line has {found}, which is not a plain quote"))
        }
        _ => None,
    });
    let (cause, hint) = (error.message(), hint.unwrap_or_default());
    FileError::new(path, format_args!("this is not valid TOML: {cause}{hint}")).at(text, span)
}
