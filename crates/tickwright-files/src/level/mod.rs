//! Levels: what a simulation starts with, as a file that people write. `docs/levels.md` has the
//! format.

mod locate;
mod read;

use std::path::{Path, PathBuf};

use tickwright_core::{Error, Population, Rules, Seed, Setup, Simulation, TickRate};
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
    name: String,
    tick_rate: TickRate,
    seed: Option<Seed>,
    population: Population,
}

impl Level {
    /// Reads a file of at most 16 MiB.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, FileError> {
        Self::parse(&text::read(path.as_ref())?, path)
    }

    /// Reads a level's text. `path` names it in errors, and is what paths inside are relative to.
    pub fn parse(text: &str, path: impl AsRef<Path>) -> Result<Self, FileError> {
        let path = path.as_ref();
        text::check_size(path, text.len())?;
        let text = text::clean(text);
        let root = DeTable::parse(&text).map_err(|error| syntax_error(path, &text, &error))?;
        let contents = read::contents(root.get_ref());
        let read::Contents { name, tick_rate, seed, population } =
            contents.map_err(|(span, cause)| FileError::new(path, cause).at(&text, span))?;
        Ok(Self { path: path.to_owned(), text, name, tick_rate, seed, population })
    }

    /// Its name, which is its simulation's.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its tick rate, which is 60 a second if it gives none.
    pub fn tick_rate(&self) -> TickRate {
        self.tick_rate
    }

    /// Its seed, if it gives one.
    pub fn seed(&self) -> Option<&Seed> {
        self.seed.as_ref()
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
        let setup = self.seed.iter().cloned().fold(Setup::new(self.tick_rate, rules), Setup::seed);
        let built = adjust(setup).population(self.population.clone()).build(&self.name);
        built.map_err(|error| self.explain(&error))
    }

    fn explain(&self, error: &Error) -> FileError {
        let Some(span) = locate::span(&self.text, error) else {
            return FileError::new(&self.path, error);
        };
        let error = match error.system() {
            Some(hook) => FileError::new(&self.path, format_args!("`{hook}`: {}", error.message())),
            None => FileError::new(&self.path, error.message()),
        };
        error.at(&self.text, span)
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
