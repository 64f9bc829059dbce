//! A snapshot as a [`Value`], laid out for people to read. `docs/formats.md` defines it.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use super::bytes::check_version;
use super::{Snapshot, tables};
use crate::digest::digest;
use crate::error::{Error, Result, error};
use crate::image::{Column, ColumnType, Head, Image};
use crate::journal::{ColumnPatch, Journal, Patch};
use crate::state::{Field, Messages, Schema, Sink, Tree, Value, from_tree};

const KEYS: [&str; 13] = [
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
];

/// Values.
impl Snapshot {
    /// The whole state as data, entity by entity, with a description of its types. Nothing is lost.
    pub fn to_value(&self) -> Result<Value> {
        Value::build(|out| self.write_document(out))
    }

    /// Reads what [`to_value`](Self::to_value) gave, perhaps edited since, and checks it as
    /// [`from_bytes`](Self::from_bytes) does.
    pub fn from_value(value: &Value) -> Result<Self> {
        Self::read_document(value)
    }

    /// Gives a sink what [`to_value`](Self::to_value) would hold, a part at a time, so that a large
    /// world is never all in memory as a `Value`. See [`document`](crate::document).
    pub fn write_document(&self, out: &mut dyn Sink) -> Result {
        let image = self.boundary()?;
        let Head { name, tick, counter, catalog } = &image.head;
        let messages = &catalog.messages;
        out.open_map()?;
        out.entry("version", &Self::VERSION.into())?;
        out.entry("name", &(**name).into())?;
        out.entry("tick", &(*tick).into())?;
        out.entry("counter", &(*counter).into())?;
        tables::write(&image.columns, messages, out)?;
        out.key("edits")?;
        match &self.pending.edits {
            Some(patch) => image.write_patch(patch, out)?,
            None => out.scalar(Value::None)?,
        }
        write_field(out, "commands", &self.pending.commands, messages)?;
        write_field(out, "inputs", &self.pending.inputs, messages)?;
        out.entry("releases_ids", &self.releases_ids.into())?;
        write_field(out, "blobs", &self.blobs(), messages)?;
        write_field(out, "rules", &**catalog, messages)?;
        let columns: Vec<_> = image.columns.iter().map(|column| (*column.kind).clone()).collect();
        write_field(out, "columns", &columns, messages)?;
        out.close()
    }

    /// Reads what [`write_document`](Self::write_document) wrote, from data that is parsed as it is
    /// asked for. It checks the state as [`from_bytes`](Self::from_bytes) does.
    pub fn read_document<'t>(document: impl Tree<'t>) -> Result<Self> {
        let parts = Parts::of(document)?;
        check_version(parts.field("version")?)?;
        parts.allow_only(&KEYS)?;
        let head = Head {
            name: parts.field::<String>("name")?.into(),
            tick: parts.field("tick")?,
            counter: parts.field("counter")?,
            catalog: Arc::new(parts.field("rules")?),
        };
        let kinds = parts.field::<Vec<ColumnType>>("columns")?.into_iter().map(Arc::new);
        let mut image = Image { head, columns: kinds.map(Column::empty).collect() };
        image.validate()?;

        for (at, column) in tables::read(&image, parts.get("world")?, parts.get("entities")?)? {
            image.columns[at] = column;
        }
        let edits = parts.get("edits")?;
        let edits = match edits.scalar().as_deref() {
            Some(Value::None) => None,
            _ => Some(image.read_patch(edits).map_err(|error| error.under("edits"))?),
        };
        let messages = &image.head.catalog.messages;
        let commands = parts.field_with_messages("commands", messages)?;
        let inputs = parts.field_with_messages("inputs", messages)?;
        let pending = Journal { edits, commands, inputs };
        Self::checked(image, pending, parts.field("blobs")?, parts.field("releases_ids")?)
    }
}

fn write_field<T: Field>(out: &mut dyn Sink, key: &str, value: &T, messages: &Messages) -> Result {
    out.key(key)?;
    Schema::of::<T>().read_stored_to(out, &value.to_bytes(), messages)
}

impl Image {
    fn write_patch(&self, patch: &Patch, out: &mut dyn Sink) -> Result {
        let messages = &self.head.catalog.messages;
        let mut edits = self.edits(patch)?;
        edits.sort_by_key(|(at, _)| *at);
        let mut set = Vec::new();
        for (at, edits) in &edits {
            let kind = &self.columns[*at].kind;
            let mut column = Column::empty(kind.clone());
            column.extend(edits.cells(&kind.schema));
            set.push(column);
        }

        out.open_map()?;
        out.entry("spawned", &patch.spawned.into())?;
        tables::write(&set, messages, out)?;
        out.key("removed")?;
        out.open_map()?;
        for (at, edits) in edits.iter().filter(|(_, edits)| !edits.removed.is_empty()) {
            write_field(out, &self.columns[*at].kind.label(), &edits.removed, messages)?;
        }
        out.close()?;
        out.close()
    }

    fn read_patch<'t>(&self, patch: impl Tree<'t>) -> Result<Patch> {
        let parts = Parts::of(patch)?;
        parts.allow_only(&["spawned", "world", "entities", "removed"])?;
        let mut columns = BTreeMap::new();
        let empty =
            |key| ColumnPatch { key, removed: Vec::new(), set: Vec::new(), values: Vec::new() };
        for (_, column) in tables::read(self, parts.get("world")?, parts.get("entities")?)? {
            let key = column.kind.key();
            let mut set = Vec::with_capacity(column.len());
            set.extend(column.numbers());
            let pages: Vec<_> = column.pages.iter().map(|page| &*page.bytes).collect();
            columns.insert(key, ColumnPatch { set, values: pages.concat(), ..empty(key) });
        }
        for (label, mut removed) in parts.field::<BTreeMap<String, Vec<u64>>>("removed")? {
            let key = digest(label.as_bytes());
            removed.sort();
            columns.entry(key).or_insert_with(|| empty(key)).removed = removed;
        }
        Ok(Patch {
            counter: self.head.counter,
            spawned: parts.field("spawned")?,
            columns: columns.into_values().collect(),
        })
    }
}

/// The entries of a table whose keys are few. They are found once, since that reads all of it.
struct Parts<'t, T>(Vec<(Cow<'t, str>, T)>);

impl<'t, T: Tree<'t>> Parts<'t, T> {
    fn of(table: T) -> Result<Self> {
        Ok(Self(tables::table(table)?.entries().collect()))
    }

    fn allow_only(&self, known: &[&str]) -> Result {
        match self.0.iter().find(|(key, _)| !known.contains(&&**key)) {
            Some((key, _)) => Err(Error::unknown_name("key", key, known).under(key)),
            None => Ok(()),
        }
    }

    fn get(&self, key: &str) -> Result<T> {
        let found = self.0.iter().find(|(own, _)| own == key);
        found.map(|(_, part)| *part).ok_or_else(|| error!(Data, "`{key}` is missing"))
    }

    fn field<F: Field>(&self, key: &str) -> Result<F> {
        from_tree(self.get(key)?).map_err(|error| error.under(key))
    }

    /// A field that holds packed values.
    fn field_with_messages<F: Field>(&self, key: &str, messages: &Messages) -> Result<F> {
        let bytes = Schema::of::<F>().write_stored(self.get(key)?, messages);
        F::from_bytes(&bytes.map_err(|error| error.under(key))?)
    }
}
