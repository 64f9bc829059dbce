//! Gathering a level's files: its own, those that it includes, and its data files.
//!
//! This does no I/O, so that one reader serves a disk and a browser. It says which file it wants
//! next, and is given the bytes. Each file is wanted once, however many name it.

use std::collections::{BTreeMap, VecDeque};
use std::fmt::Display;
use std::ops::Range;
use std::path::{Path, PathBuf};

use toml::de::DeTable;

use super::paths;
use super::read::{self, Contents, Reference};
use crate::toml_file::syntax_error;
use crate::{DataFile, FileError, text};

/// The most files that a level may be made of, and the most bytes in them all.
const MAX_FILES: usize = 256;
const MAX_BYTES: usize = 64 << 20;

/// A level's own file, or one that it includes.
#[derive(Clone, Debug)]
pub struct LevelFile {
    pub path: PathBuf,
    /// Its path from the level's folder.
    pub relative: String,
    /// Kept to point into, since most mistakes show only once the rules are known.
    pub text: String,
    pub contents: Contents,
}

impl LevelFile {
    pub fn parse(text: &str, path: &Path, relative: String) -> Result<Self, FileError> {
        text::check_size(path, text.len())?;
        let text = text::clean(text);
        let root = DeTable::parse(&text).map_err(|error| syntax_error(path, &text, &error))?;
        let contents = read::contents(root.get_ref(), &text);
        let contents =
            contents.map_err(|(span, cause)| FileError::new(path, cause).at(&text, span))?;
        Ok(Self { path: path.to_owned(), relative, text, contents })
    }

    pub fn blame(&self, span: Range<usize>, cause: impl Display) -> FileError {
        FileError::new(&self.path, cause).at(&self.text, span)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Level,
    Data,
}

#[derive(Clone, Debug)]
struct Wanted {
    kind: Kind,
    path: PathBuf,
    relative: String,
    /// The level file that first named it, and where.
    by: usize,
    span: Range<usize>,
}

#[derive(Clone, Debug)]
pub struct Sources {
    /// The level's own is the first.
    pub levels: Vec<LevelFile>,
    pub data: Vec<DataFile>,
    /// The index that each file has in its list, or will have. They come in the order wanted.
    indexes: BTreeMap<(Kind, PathBuf), usize>,
    wanted: VecDeque<Wanted>,
    bytes: usize,
}

impl Sources {
    pub fn new(own: LevelFile) -> Result<Self, FileError> {
        let mut sources = Self::alone(own);
        sources.want_what_is_named_by(0)?;
        Ok(sources)
    }

    /// For a level that names no other file.
    pub fn alone(own: LevelFile) -> Self {
        Self {
            indexes: [((Kind::Level, paths::identity(&own.path)), 0)].into(),
            bytes: own.text.len(),
            levels: vec![own],
            data: Vec::new(),
            wanted: VecDeque::new(),
        }
    }

    pub fn own(&self) -> &LevelFile {
        &self.levels[0]
    }

    /// Where a path from the level's folder leads.
    pub fn resolve(&self, path: &Path) -> PathBuf {
        self.own().path.parent().unwrap_or(Path::new("")).join(path)
    }

    /// The index of the file that the level file `by` names.
    pub fn index_of(&self, kind: Kind, by: usize, reference: &Reference) -> usize {
        let relative = paths::join(&self.levels[by].relative, &reference.path);
        self.indexes[&(kind, paths::identity(&self.resolve(relative.as_ref())))]
    }

    pub fn wanted(&self) -> Option<&Path> {
        self.wanted.front().map(|wanted| wanted.path.as_path())
    }

    /// Takes the file that is wanted, or why it cannot be read. After an error it is still wanted.
    pub fn supply(&mut self, bytes: Result<&[u8], String>) -> Result<(), FileError> {
        let Some(Wanted { kind, path, relative, by, span }) = self.wanted.front().cloned() else {
            return Ok(());
        };
        let blame = |cause: String| self.levels[by].blame(span.clone(), cause);
        let bytes = bytes.map_err(blame)?;
        if self.bytes + bytes.len() > MAX_BYTES {
            let most = MAX_BYTES >> 20;
            return Err(blame(format!(
                "the level's files are over the limit of {most} MiB in all"
            )));
        }
        match kind {
            Kind::Data => self.data.push(DataFile::from_bytes(bytes, &path)?),
            Kind::Level => {
                let file = LevelFile::parse(&text::decode(&path, bytes)?, &path, relative)?;
                self.levels.push(file);
                self.want_what_is_named_by(self.levels.len() - 1)?;
            }
        }
        self.bytes += bytes.len();
        self.wanted.pop_front();
        Ok(())
    }

    fn want_what_is_named_by(&mut self, by: usize) -> Result<(), FileError> {
        let file = &self.levels[by];
        let includes = file.contents.includes.iter().map(|reference| (Kind::Level, reference));
        let data = file.contents.data_files().map(|reference| (Kind::Data, reference));
        for (kind, Reference { path: written, span }) in includes.chain(data) {
            let relative = paths::join(&file.relative, written);
            let path = self.resolve(relative.as_ref());
            let key = (kind, paths::identity(&path));
            if self.indexes.contains_key(&key) {
                continue;
            }
            if self.indexes.len() == MAX_FILES {
                let cause = format!("a level can be made of at most {MAX_FILES} files");
                return Err(file.blame(span.clone(), cause));
            }
            if kind == Kind::Data {
                let checked = DataFile::check_ending(&path);
                checked.map_err(|error| file.blame(span.clone(), error.message()))?;
            }
            let index = self.indexes.keys().filter(|(known, _)| *known == kind).count();
            self.indexes.insert(key, index);
            self.wanted.push_back(Wanted { kind, path, relative, by, span: span.clone() });
        }
        Ok(())
    }
}
