//! Finding the file and the place that an error from the core is about.

use tickwright_core::Error;

use super::Level;
use super::merge::{Layer, Origin, Source};
use super::sources::LevelFile;
use crate::FileError;
use crate::toml_file::locate;

impl Level {
    pub(super) fn explain(&self, error: &Error) -> FileError {
        let path = &self.sources.own().path;
        if let Some((marker, scene)) = self.marker_of(error).zip(self.scene()) {
            let field = error.path().get(3..).filter(|path| !path.is_empty());
            let field = field.map_or(String::new(), |path| format!(", `{}`", path.join(".")));
            let message = format_args!("the marker {marker:?}{field}: {}", error.message());
            return FileError::new(&self.resolve(scene), message);
        }
        if self.scenery.as_deref().is_some_and(|name| error.path() == ["resources", name]) {
            let cause =
                "a level with a scene or assets needs `.plugin(Scenery::plugin)` in the rules";
            return FileError::new(path, cause);
        }
        self.locate(error).unwrap_or_else(|| FileError::new(path, error))
    }

    /// The marker that an error is about, if it is about one.
    fn marker_of(&self, error: &Error) -> Option<&str> {
        let [list, index, ..] = error.path() else { return None };
        let first = self.merged.population.spawns.len() - self.markers.len();
        let index = index.parse::<usize>().ok().filter(|_| list == "spawn")?;
        self.markers.get(index.checked_sub(first)?).map(String::as_str)
    }

    fn locate(&self, error: &Error) -> Option<FileError> {
        let [list, step, keys @ ..] = error.path() else { return None };
        let origins = &self.merged.origins;
        let by_name = || origins.resources.iter().position(|origin| origin.key == *step);
        let index = step.parse().ok().or_else(by_name)?;
        let origin = match list.as_str() {
            "tables" => {
                return Some(self.blame_data(list, self.merged.tables.get(index)?, keys, error));
            }
            "constants" => {
                return Some(self.blame_data(list, self.merged.constants.get(index)?, keys, error));
            }
            "grids" => {
                let keys = self.keys_in_grid(index, keys).unwrap_or_default();
                return Some(self.blame_origin(list, origins.grids.get(index)?, &keys, error));
            }
            "resources" => origins.resources.get(index)?,
            "prefabs" => origins.prefabs.get(index)?,
            "spawn" => origins.spawns.get(index)?,
            _ => return None,
        };
        Some(self.blame_origin(list, origin, keys, error))
    }

    /// An item of a grid's palette is written in its legend, or else as a cell.
    fn keys_in_grid(&self, grid: usize, keys: &[String]) -> Option<Vec<String>> {
        let [_palette, item, inside @ ..] = keys else { return None };
        let item: usize = item.parse().ok()?;
        let width = self.merged.population.grids.get(grid)?.size.x as usize;
        let written = match self.merged.origins.legends.get(grid)?.get(item) {
            Some(key) => vec!["legend".into(), key.clone()],
            None => vec![
                "rows".into(),
                item.checked_div(width)?.to_string(),
                (item % width).to_string(),
            ],
        };
        Some([&written, inside].concat())
    }

    pub(super) fn blame_data(
        &self,
        list: &str,
        layer: &Layer,
        keys: &[String],
        error: &Error,
    ) -> FileError {
        match layer.source {
            Source::File(file) => self.sources.data[file].blame(keys, error),
            Source::Inline(_) => self.blame_origin(list, &layer.origin, keys, error),
        }
    }

    pub(super) fn blame_origin(
        &self,
        list: &str,
        origin: &Origin,
        keys: &[String],
        error: &Error,
    ) -> FileError {
        let keys = [&[list.to_owned(), origin.key.clone()], keys].concat();
        self.sources.levels[origin.file].blame_keys(&keys, error)
    }
}

impl LevelFile {
    pub fn blame_keys(&self, keys: &[String], error: &Error) -> FileError {
        let Some(span) = locate::span(&self.text, keys, error) else {
            return FileError::new(&self.path, error);
        };
        match error.system() {
            Some(hook) => self.blame(span, format_args!("`{hook}`: {}", error.message())),
            None => self.blame(span, error.message()),
        }
    }
}
