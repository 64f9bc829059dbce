//! A snapshot as a [`Value`], laid out for people to read. `docs/formats.md` defines it.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::bytes::{Arrivals, check_version};
use super::column::{Column, Edits};
use super::{Catalog, ColumnType, Head, Image, Snapshot};
use crate::error::error;
use crate::rules::Role;
use crate::state::Schema;
use crate::world::{ColumnPatch, Patch};
use crate::{Error, Field, Journal, Result, Value};

/// Values.
impl Snapshot {
    /// The whole state as data, entity by entity, with a description of its types. Nothing is lost.
    pub fn to_value(&self) -> Result<Value> {
        let image = self.boundary()?;
        let Head { name, tick, counter, catalog } = &image.head;
        let mut world = Tables::default();
        for column in &image.columns {
            column
                .cells()
                .try_for_each(|(number, bytes)| world.add(&column.kind, number, bytes, catalog))?;
        }
        let edits =
            self.pending.edits.as_ref().map(|patch| image.patch_to_value(patch)).transpose()?;
        let arrivals = Schema::of::<Arrivals>().read_stored(&self.arrivals(), &catalog.messages)?;
        let [commands, inputs] = ["0", "1"].map(|part| arrivals.get(part).cloned().into());
        let columns: Vec<_> = image.columns.iter().map(|column| (*column.kind).clone()).collect();
        let [singles, entities] = world.into_values();
        Ok(Value::map([
            ("version", Self::VERSION.into()),
            ("name", (**name).into()),
            ("tick", (*tick).into()),
            ("counter", (*counter).into()),
            ("world", singles),
            ("entities", entities),
            ("edits", edits.into()),
            ("commands", commands),
            ("inputs", inputs),
            ("releases_ids", self.releases_ids.into()),
            ("blobs", Value::of(&self.blobs())?),
            ("rules", Value::of(&**catalog)?),
            ("columns", Value::of(&columns)?),
        ]))
    }

    /// Reads what [`to_value`](Self::to_value) gave, perhaps edited since, and checks it as
    /// [`from_bytes`](Self::from_bytes) does.
    pub fn from_value(value: &Value) -> Result<Self> {
        check_version(field(value, "version")?)?;
        only(
            value,
            &[
                "version",
                "name",
                "tick",
                "counter",
                "world",
                "entities",
                "edits",
                "commands",
                "inputs",
                "releases_ids",
                "blobs",
                "rules",
                "columns",
            ],
        )?;
        let (name, catalog) =
            (field::<String>(value, "name")?.into(), Arc::new(field(value, "rules")?));
        let head =
            Head { name, tick: field(value, "tick")?, counter: field(value, "counter")?, catalog };
        let columns = field::<Vec<ColumnType>>(value, "columns")?
            .into_iter()
            .map(Arc::new)
            .map(Column::empty);
        let mut image = Image { head, columns: columns.collect() };
        image.validate()?;

        for (at, edits) in image.read_tables(value)? {
            image.columns[at].edit(&edits);
        }
        let edits = match part(value, "edits")? {
            Value::None => None,
            edits => Some(image.patch_from_value(edits).map_err(|error| error.under("edits"))?),
        };
        let messages = &image.head.catalog.messages;
        let list = |key, schema: Schema| {
            schema.write_stored(part(value, key)?, messages).map_err(|e| e.under(key))
        };
        let commands = Field::from_bytes(&list("commands", Schema::of::<Vec<crate::Command>>())?)?;
        let inputs = Field::from_bytes(&list(
            "inputs",
            Schema::of::<Vec<(crate::Seat, crate::state::Packed)>>(),
        )?)?;
        Self::checked(
            image,
            Journal { edits, commands, inputs },
            field(value, "blobs")?,
            field(value, "releases_ids")?,
        )
    }
}

/// Values by label and then index, and by entity and then label.
#[derive(Default)]
struct Tables {
    world: Vec<(String, Value)>,
    entities: BTreeMap<u64, Vec<(String, Value)>>,
}

impl Tables {
    /// A sequence is a list if it comes whole, and a table by index if it does not.
    fn add(&mut self, kind: &ColumnType, number: u64, bytes: &[u8], catalog: &Catalog) -> Result {
        let (label, value) = (kind.label(), kind.schema.read_stored(bytes, &catalog.messages)?);
        if kind.role.is_by_entity() {
            self.entities.entry(number).or_default().push((label, value));
            return Ok(());
        }
        if kind.role == Role::Resource {
            self.world.push((label, value));
            return Ok(());
        }
        if self.world.last().is_none_or(|(last, _)| *last != label) {
            self.world.push((label, Value::List(Vec::new())));
        }
        let (_, sequence) = self.world.last_mut().expect("it has just been added");
        match sequence {
            Value::List(items) if items.len() as u64 == number => items.push(value),
            Value::List(items) => {
                let earlier =
                    items.drain(..).enumerate().map(|(index, item)| (index.to_string(), item));
                *sequence = Value::map(earlier.chain([(number.to_string(), value)]));
            }
            Value::Map(entries) => entries.push((number.to_string(), value)),
            _ => unreachable!("a sequence is one of those"),
        }
        Ok(())
    }

    fn into_values(self) -> [Value; 2] {
        let entities =
            self.entities.into_iter().map(|(number, own)| (number.to_string(), Value::Map(own)));
        [Value::Map(self.world), Value::map(entities)]
    }
}

impl Image {
    /// The values under `world` and `entities`, by the position of their column.
    fn read_tables(&self, tables: &Value) -> Result<BTreeMap<usize, Edits>> {
        let labels: BTreeMap<_, _> =
            self.columns.iter().enumerate().map(|(at, column)| (column.kind.label(), at)).collect();
        let column = |label: &str, is_by_entity| {
            let fits = |at: &usize| self.columns[*at].kind.role.is_by_entity() == is_by_entity;
            let known = labels.iter().filter(|(_, at)| fits(at)).map(|(label, _)| label);
            labels
                .get(label)
                .copied()
                .filter(fits)
                .ok_or_else(|| Error::unknown_name("column", label, known))
        };
        let mut columns = BTreeMap::<_, Edits>::new();
        let mut add = |at: usize, number: u64, value: &Value| {
            let bytes =
                self.columns[at].kind.schema.write_stored(value, &self.head.catalog.messages)?;
            match columns.entry(at).or_default().insert(number, Some(bytes)) {
                Some(_) => Err(error!(Data, "it is given twice")),
                None => Ok(()),
            }
        };
        each(part(tables, "world")?, |label, value| match (column(label, false)?, value) {
            (at, _) if self.columns[at].kind.role == Role::Resource => add(at, 0, value),
            (at, Value::List(items)) => (0..)
                .zip(items)
                .try_for_each(|(index, item)| add(at, index, item).map_err(|e| e.under(index))),
            (at, _) => each(value, |index, item| add(at, Value::from(index).to()?, item)),
        })
        .map_err(|error| error.under("world"))?;
        each(part(tables, "entities")?, |number, own| {
            let number =
                number.parse().map_err(|_| error!(Data, "an entity goes by its number"))?;
            each(own, |label, value| add(column(label, true)?, number, value))
        })
        .map_err(|error| error.under("entities"))?;
        Ok(columns)
    }

    fn patch_to_value(&self, patch: &Patch) -> Result<Value> {
        let (mut set, mut removed, mut columns) =
            (Tables::default(), Vec::new(), self.edits(patch)?);
        columns.sort_by_key(|(at, _)| *at);
        for (at, edits) in &columns {
            let (kind, mut gone) = (&self.columns[*at].kind, Vec::new());
            for (number, value) in edits {
                match value {
                    Some(bytes) => set.add(kind, *number, bytes, &self.head.catalog)?,
                    None => gone.push(Value::from(*number)),
                }
            }
            removed.extend((!gone.is_empty()).then(|| (kind.label(), Value::List(gone))));
        }
        let [world, entities] = set.into_values();
        Ok(Value::map([
            ("spawned", patch.spawned.into()),
            ("world", world),
            ("entities", entities),
            ("removed", Value::Map(removed)),
        ]))
    }

    fn patch_from_value(&self, value: &Value) -> Result<Patch> {
        only(value, &["spawned", "world", "entities", "removed"])?;
        let mut columns = BTreeMap::new();
        let empty =
            |key| ColumnPatch { key, removed: Vec::new(), set: Vec::new(), values: Vec::new() };
        for (at, edits) in self.read_tables(value)? {
            let key = self.columns[at].kind.key();
            let (set, values) = (
                edits.keys().copied().collect(),
                edits.into_values().flatten().flatten().collect(),
            );
            columns.insert(key, ColumnPatch { set, values, ..empty(key) });
        }
        for (label, removed) in field::<BTreeMap<String, Vec<u64>>>(value, "removed")? {
            let key = crate::store::digest(label.as_bytes());
            columns.entry(key).or_insert_with(|| empty(key)).removed = removed;
        }
        Ok(Patch {
            counter: self.head.counter,
            spawned: field(value, "spawned")?,
            columns: columns.into_values().collect(),
        })
    }
}

fn each(table: &Value, mut visit: impl FnMut(&str, &Value) -> Result) -> Result {
    table
        .entries()?
        .iter()
        .try_for_each(|(key, value)| visit(key, value).map_err(|error| error.under(key)))
}

fn only(table: &Value, known: &[&str]) -> Result {
    each(table, |key, _| {
        if known.contains(&key) { Ok(()) } else { Err(Error::unknown_name("key", key, known)) }
    })
}

fn part<'a>(table: &'a Value, key: &str) -> Result<&'a Value> {
    table.get(key).ok_or_else(|| error!(Data, "`{key}` is missing"))
}

fn field<T: Field>(table: &Value, key: &str) -> Result<T> {
    part(table, key)?.to().map_err(|error| error.under(key))
}
