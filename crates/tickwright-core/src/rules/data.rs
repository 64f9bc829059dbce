//! Rules whose tables, constants and prefabs come from a designer's files.

use std::sync::Arc;

use super::Rules;
use crate::error::{Error, Result};
use crate::state::{DataSource, DataType, State, Table, Value};
use crate::world::{LevelData, Part};

/// A field of a class, for a reader of levels that has to fit another tool's data to it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ClassField<'a> {
    /// Its name in the class.
    pub name: &'a str,
    /// The name of its type.
    pub component: &'a str,
    /// Its type.
    pub data_type: DataType<'a>,
    /// The value that the class gives it.
    pub default: Value,
}

/// A designer's data.
impl Rules {
    /// Adds a [table](Self::table) with the rows of a file, such as a `DataFile`. A mistake in it is
    /// reported with its place when a simulation is built, and so is a row that it names and no table
    /// of the rules has.
    pub fn table_from<T: State>(self, source: impl DataSource) -> Self {
        self.with(|book| book.add_table_from::<T>(Arc::new(source)))
    }

    /// Adds a [constant](Self::constant) from a file, as [`table_from`](Self::table_from) does a table.
    pub fn constant_from<T: State>(self, source: impl DataSource) -> Self {
        self.with(|book| book.add_constant_from::<T>(Arc::new(source)))
    }

    /// Adds a [table](Self::table) that has no rows but those that a level gives it.
    pub fn empty_table<T: State>(self) -> Self {
        self.with(|book| book.add_table(Table::<T>::new::<&str>([])))
    }

    /// Keeps a level's prefabs once it is built, for [`World::spawn_prefab`](crate::World::spawn_prefab).
    /// They are then a part of its [data](LevelData), as its tables are.
    pub fn prefabs(self) -> Self {
        self.with(|book| book.keeps_prefabs = true)
    }

    /// The same rules with a level's data, or with none, in place of that of any level before. Levels,
    /// saves, replays and clients all do this themselves.
    pub fn with_level_data(self, data: Option<LevelData>) -> Result<Self> {
        let data = data.and_then(|data| data.kept_by(&self.0));
        // Rules that need no change stay shared among all the matches that have them.
        if data.is_none() && self.level_data().is_none() {
            return Ok(self);
        }
        let mut outcome = Ok(());
        let rules = self.with(|book| outcome = book.set_level_data(data));
        outcome.map(|()| rules)
    }

    /// What a level has added to them, if anything.
    pub fn level_data(&self) -> Option<&LevelData> {
        self.0.level_data.as_deref()
    }

    /// The type of a table's rows by its name, or an error that offers the nearest.
    pub fn table_type(&self, name: &str) -> Result<DataType<'_>> {
        self.data_type(name, true)
    }

    /// The same for a constant.
    pub fn constant_type(&self, name: &str) -> Result<DataType<'_>> {
        self.data_type(name, false)
    }

    /// The fields of a class by its name, or an error that offers the nearest.
    pub fn class_fields(&self, name: &str) -> Result<Vec<ClassField<'_>>> {
        let book = &*self.0;
        let names = book.classes.iter().map(|class| class.name);
        let class = book.classes.iter().find(|class| class.name == name);
        let class = class.ok_or_else(|| Error::unknown_name("class", name, names))?;
        let field = |part: &Part| {
            let schema = book.schema(part.column);
            Ok(ClassField {
                name: part.label,
                component: &book.columns[part.column.index()].name,
                data_type: DataType(schema),
                default: schema.read(&part.default)?,
            })
        };
        class.parts.iter().map(field).collect()
    }

    /// What [`table_from`](Self::table_from) and [`constant_from`](Self::constant_from) were given.
    pub fn data_sources(&self) -> impl Iterator<Item = &dyn DataSource> {
        let provenances = self.0.constants.iter().filter_map(|known| known.provenance.as_ref());
        provenances.map(|provenance| &*provenance.source)
    }

    fn data_type(&self, name: &str, is_table: bool) -> Result<DataType<'_>> {
        let book = &*self.0;
        let place = book.constant_named(name, is_table)?;
        Ok(DataType(book.schema_of(&book.constants[place])))
    }
}
