//! A level's tables, constants and prefabs, as what it adds to the rules.

use std::collections::BTreeMap;

use tickwright_core::{Error, LevelData, NamedData, Rules, Value};

use super::Level;
use super::merge::{Layer, Source};
use crate::FileError;

impl Level {
    /// CSV can be read only now, by the types that the rules have.
    pub(super) fn data_for(&self, rules: &Rules) -> Result<LevelData, FileError> {
        let mut data = LevelData::default();
        data.level.clone_from(&self.remembered_path);
        for layer in &self.merged.tables {
            let row_type = rules.table_type(&layer.origin.key);
            let row_type = row_type.map_err(|error| self.blame_type("tables", layer, &error))?;
            let rows = match &layer.source {
                Source::Inline(rows) => rows.clone(),
                Source::File(file) => self.sources.data[*file].read_rows(row_type)?,
            };
            data.tables.push(NamedData::new(&layer.origin.key, rows));
        }
        self.check_rows_are_given_once(&data.tables)?;
        for layer in &self.merged.constants {
            let own_type = rules.constant_type(&layer.origin.key);
            let own_type = own_type.map_err(|error| self.blame_type("constants", layer, &error))?;
            let value = match &layer.source {
                Source::Inline(value) => value.clone(),
                Source::File(file) => self.sources.data[*file].read_constant(own_type)?,
            };
            data.constants.push(NamedData::new(&layer.origin.key, value));
        }
        data.prefabs.clone_from(&self.merged.population.prefabs);
        Ok(data)
    }

    /// A level may change the rows of one that it includes. Any other repeat is a mistake.
    fn check_rows_are_given_once(&self, tables: &[NamedData]) -> Result<(), FileError> {
        let mut latest = BTreeMap::new();
        for (layer, table) in self.merged.tables.iter().zip(tables) {
            let Value::Map(rows) = &table.value else { continue };
            for (row, _) in rows {
                let Some(earlier) = latest.insert((&table.name, row), layer) else { continue };
                if self.merged.overrides(layer.origin.file, earlier.origin.file) {
                    continue;
                }
                let keys = [row.clone()];
                let first = self.blame_data("tables", earlier, &keys, &"".into());
                let line = first.position().map_or(1, |(line, _)| line);
                let first = first.path().display();
                let cause = format!("the row `{row}` is given twice, first at {first}:{line}");
                return Err(self.blame_data("tables", layer, &keys, &cause.into()));
            }
        }
        Ok(())
    }

    /// Points at the type's name in the level.
    fn blame_type(&self, list: &str, layer: &Layer, error: &Error) -> FileError {
        self.blame_origin(list, &layer.origin, &[], error)
    }
}
