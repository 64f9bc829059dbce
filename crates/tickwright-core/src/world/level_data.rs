//! The constant data that a level adds to the rules.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::World;
use super::blueprint::{Promised, Resolver};
use super::constants::{Encoded, check_row_among};
use super::data_sources::RowsOnly;
use super::population::SpawnData;
use super::prefab::{Prefabs, Templates};
use super::rulebook::Rulebook;
use crate::error::{Error, Result, error};
use crate::state::{AsStoredValue, Field, Names, State, Value};
use crate::time::TickRate;

/// The tables, constants and prefabs that a level adds to the rules, for
/// [`Rules::with_level_data`](crate::Rules::with_level_data). A `Level` makes one from its files.
///
/// It is no part of the world. A server sends it to its clients and a replay holds it, while a save
/// keeps only [`level`](Self::level).
///
/// An error's [`path`](Error::path) starts with `tables`, `constants` or `prefabs`, and an index.
#[derive(State, Clone, Debug, Default, PartialEq)]
#[state(name = "tickwright::LevelData")]
#[non_exhaustive]
pub struct LevelData {
    /// The path of the level that it can be read from again.
    pub level: String,
    /// Each with a map from rows' names to what differs from the row so far, or from its type's
    /// defaults. A table may come more than once.
    pub tables: Vec<NamedData>,
    /// Each with what differs from the constant so far. One may come more than once.
    pub constants: Vec<NamedData>,
    /// For [`World::spawn_prefab`]. Only rules that ask for [them](crate::Rules::prefabs) keep them.
    pub prefabs: Vec<(String, SpawnData)>,
}

/// Data for the table or the constant of one type.
#[derive(State, Clone, Debug, PartialEq)]
#[state(name = "tickwright::NamedData")]
#[non_exhaustive]
pub struct NamedData {
    /// The type's name.
    pub name: String,
    /// The data.
    #[state(with = AsStoredValue)]
    pub value: Value,
}

impl NamedData {
    /// Data for the type of this name.
    pub fn new(name: impl Into<String>, value: Value) -> Self {
        Self { name: name.into(), value }
    }
}

impl LevelData {
    /// The most that it may come to as bytes.
    pub const MAX_BYTES: usize = 6 << 20;

    /// The part that these rules keep, if there is any.
    pub(crate) fn kept_by(mut self, book: &Rulebook) -> Option<Self> {
        if !book.keeps_prefabs {
            self.prefabs.clear();
        }
        if self.tables.is_empty() && self.constants.is_empty() && self.prefabs.is_empty() {
            return None;
        }
        Some(self)
    }

    /// What could not be sent or recorded is refused at once, and not when the first guest joins.
    fn check_size(&self) -> Result {
        let bytes = self.to_bytes();
        if bytes.len() > Self::MAX_BYTES {
            let most = Self::MAX_BYTES >> 20;
            return Err(error!(
                Limit,
                "the level's tables, constants and prefabs are over the limit of {most} MiB; \
                 give the largest tables to the rules, with `table_from`"
            ));
        }
        Self::from_bytes(&bytes).map(drop)
    }
}

/// Some of a level's data, with the constant that it is for.
struct Layer<'a> {
    /// Where it is in the [`LevelData`].
    list: &'static str,
    index: usize,
    /// The constant's place among the rules'.
    constant: usize,
    value: &'a Value,
}

impl Rulebook {
    /// Replaces the data of any level before. After an error the rules have to be dropped.
    pub fn set_level_data(&mut self, data: Option<LevelData>) -> Result {
        self.level_data = None;
        for constant in &mut self.constants {
            constant.from_level = None;
        }
        let Some(data) = data else { return Ok(()) };
        // Data that is laid over faulty rules would only hide their mistake behind its own.
        self.validate()?;
        data.check_size()?;
        self.overlay_constants(&data)?;
        self.check_prefabs(&data.prefabs)?;
        self.level_data = Some(Arc::new(data));
        Ok(())
    }

    fn overlay_constants(&mut self, data: &LevelData) -> Result {
        let layers = self.layers(data)?;

        // A row may name one that comes later, so all the names are gathered first.
        let mut rows = self.row_names();
        for layer in &layers {
            let constant = &self.constants[layer.constant];
            if let (true, Value::Map(added)) = (constant.is_table, layer.value) {
                let known = rows.entry(constant.type_name.clone()).or_default();
                known.extend(added.iter().map(|(row, _)| row.clone()));
            }
        }
        let names = RowsOnly(|table: &str, row: &str| check_row_among(rows.get(table), table, row));

        let mut contents = BTreeMap::<usize, Encoded>::new();
        for layer in &layers {
            self.overlay_layer(layer, &mut contents, &names)
                .map_err(|error| error.under(layer.index).under(layer.list))?;
        }
        for (place, encoded) in contents {
            let constant = &mut self.constants[place];
            constant.from_level = Some((constant.decode)(&encoded)?);
        }
        Ok(())
    }

    fn overlay_layer(
        &self,
        layer: &Layer<'_>,
        contents: &mut BTreeMap<usize, Encoded>,
        names: &dyn Names,
    ) -> Result {
        let constant = &self.constants[layer.constant];
        let content = contents.entry(layer.constant).or_insert_with(|| constant.own_encoded());
        constant.overlay(content, self.schema_of(constant), layer.value, names)
    }

    fn layers<'a>(&self, data: &'a LevelData) -> Result<Vec<Layer<'a>>> {
        let mut layers = Vec::new();
        for (list, is_table, all) in
            [("tables", true, &data.tables), ("constants", false, &data.constants)]
        {
            for (index, NamedData { name, value }) in all.iter().enumerate() {
                let found = self.constant_named(name, is_table);
                let constant = found.map_err(|error: Error| error.under(index).under(list))?;
                layers.push(Layer { list, index, constant, value });
            }
        }
        Ok(layers)
    }

    /// A save is loaded with no population to check its level's prefabs, so they are checked here.
    /// Which ids there will be is not known until one is spawned.
    fn check_prefabs(&self, prefabs: &[(String, SpawnData)]) -> Result {
        if prefabs.is_empty() {
            return Ok(());
        }
        let world = World::blank(Arc::new(self.clone()), "prefabs".into(), TickRate::hz(60));
        let names = Resolver { world: &world, promised: Promised::Any };
        Templates::new(names, &Prefabs::checked(prefabs)?).prepare_every_prefab()
    }

    /// The names of each table's rows, with those of the level.
    pub fn row_names(&self) -> BTreeMap<String, BTreeSet<String>> {
        let tables = self.constants.iter().filter(|constant| constant.is_table);
        let names = tables.filter_map(|table| {
            Some((table.type_name.clone(), BTreeSet::clone(&table.content()?.rows)))
        });
        names.collect()
    }
}
