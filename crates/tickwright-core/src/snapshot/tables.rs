//! Columns as the two tables of a document: `world` by label, and `entities` by number and label.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use crate::error::{Error, Result, error};
use crate::image::{Column, Image, OpenPage};
use crate::registry::Role;
use crate::state::{Form, Messages, Sink, Tree, Value, from_tree, mismatch};

/// Writes the entries `world` and `entities`.
pub fn write(columns: &[Column], messages: &Messages, out: &mut dyn Sink) -> Result {
    let (by_entity, others): (Vec<_>, Vec<_>) = (columns.iter())
        .filter(|column| !column.pages.is_empty())
        .partition(|column| column.kind.role.is_by_entity());
    out.key("world")?;
    out.open_map()?;
    for column in others {
        out.key(&column.kind.label())?;
        write_sequence(column, messages, out)?;
    }
    out.close()?;
    out.key("entities")?;
    write_entities(&by_entity, messages, out)
}

/// A resource is its value. A vector or a grid is a list if it has no gaps, and else a map by index.
fn write_sequence(column: &Column, messages: &Messages, out: &mut dyn Sink) -> Result {
    let schema = &column.kind.schema;
    if column.kind.role == Role::Resource {
        return column
            .cells()
            .try_for_each(|(_, bytes)| schema.read_stored_to(out, bytes, messages));
    }
    let is_gapless = column.numbers().zip(0..).all(|(number, index)| number == index);
    if is_gapless {
        out.open_list()?;
    } else {
        out.open_map()?;
    }
    for (index, bytes) in column.cells() {
        if !is_gapless {
            out.key(&index.to_string())?;
        }
        schema.read_stored_to(out, bytes, messages)?;
    }
    out.close()
}

/// Merges the columns, each of which is in order of entity.
fn write_entities(columns: &[&Column], messages: &Messages, out: &mut dyn Sink) -> Result {
    let labels: Vec<_> = columns.iter().map(|column| column.kind.label()).collect();
    let mut cells: Vec<_> = columns.iter().map(|column| column.cells()).collect();
    let mut next_of =
        |at: usize| cells[at].next().map(|(number, bytes)| Reverse((number, at, bytes)));
    let mut heads: BinaryHeap<_> = (0..columns.len()).filter_map(&mut next_of).collect();

    out.open_map()?;
    let mut open_entity = None;
    while let Some(Reverse((number, at, bytes))) = heads.pop() {
        if open_entity != Some(number) {
            if open_entity.is_some() {
                out.close()?;
            }
            out.key(&number.to_string())?;
            out.open_map()?;
            open_entity = Some(number);
        }
        out.key(&labels[at])?;
        columns[at].kind.schema.read_stored_to(out, bytes, messages)?;
        heads.extend(next_of(at));
    }
    if open_entity.is_some() {
        out.close()?;
    }
    out.close()
}

/// The columns that the tables have values for, each with its position in the image that describes it.
pub fn read<'t, T: Tree<'t>>(image: &Image, world: T, entities: T) -> Result<Vec<(usize, Column)>> {
    let labels = image.columns.iter().enumerate().map(|(at, column)| (column.kind.label(), at));
    let mut reader = Reader { image, positions: labels.collect(), columns: BTreeMap::new() };
    reader.world(world).map_err(|error| error.under("world"))?;
    reader.entities(entities).map_err(|error| error.under("entities"))?;
    let close = |(at, Filling { mut column, mut page, .. })| {
        page.close(&mut column);
        (at, column)
    };
    Ok(reader.columns.into_iter().map(close).collect())
}

struct Reader<'a> {
    image: &'a Image,
    positions: BTreeMap<String, usize>,
    columns: BTreeMap<usize, Filling>,
}

struct Filling {
    column: Column,
    page: OpenPage,
    last_number: Option<u64>,
}

impl Reader<'_> {
    fn world<'t>(&mut self, world: impl Tree<'t>) -> Result {
        for (label, data) in table(world)?.entries() {
            self.sequence(&label, data).map_err(|error| error.under(&label))?;
        }
        Ok(())
    }

    fn sequence<'t>(&mut self, label: &str, data: impl Tree<'t>) -> Result {
        let at = self.position(label, false)?;
        if self.image.columns[at].kind.role == Role::Resource {
            return self.add(at, 0, data);
        }
        let add = |(index, item)| self.add(at, index, item).map_err(|error| error.under(index));
        if data.form() == Form::List {
            return (0..).zip(data.items()).try_for_each(add);
        }
        let by_index = in_order(data, |index| from_tree(&Value::from(index)))?;
        by_index.into_iter().try_for_each(add)
    }

    fn entities<'t>(&mut self, entities: impl Tree<'t>) -> Result {
        let number =
            |key: &str| key.parse().map_err(|_| error!(Data, "an entity goes by its number"));
        for (number, own) in in_order(entities, number)? {
            self.entity(number, own).map_err(|error| error.under(number))?;
        }
        Ok(())
    }

    fn entity<'t>(&mut self, number: u64, own: impl Tree<'t>) -> Result {
        for (label, data) in table(own)?.entries() {
            let added = self.position(&label, true).and_then(|at| self.add(at, number, data));
            added.map_err(|error| error.under(&label))?;
        }
        Ok(())
    }

    fn position(&self, label: &str, is_by_entity: bool) -> Result<usize> {
        let fits = |at: &usize| self.image.columns[*at].kind.role.is_by_entity() == is_by_entity;
        self.positions.get(label).copied().filter(fits).ok_or_else(|| {
            let known = self.positions.iter().filter(|(_, at)| fits(at)).map(|(label, _)| label);
            Error::unknown_name("column", label, known)
        })
    }

    fn add<'t>(&mut self, at: usize, number: u64, data: impl Tree<'t>) -> Result {
        let kind = &self.image.columns[at].kind;
        let bytes = kind.schema.write_stored(data, &self.image.head.catalog.messages)?;
        let Filling { column, page, last_number } =
            self.columns.entry(at).or_insert_with(|| Filling {
                column: Column::empty(kind.clone()),
                page: OpenPage::new(),
                last_number: None,
            });
        if *last_number >= Some(number) {
            return Err(error!(Data, "it is given twice"));
        }
        *last_number = Some(number);
        page.add(column, number, &bytes);
        Ok(())
    }
}

/// A table's entries by the numbers that their keys spell. A tool may have sorted those as text.
fn in_order<'t, T: Tree<'t>>(
    data: T,
    number: impl Fn(&str) -> Result<u64>,
) -> Result<Vec<(u64, T)>> {
    let mut entries = Vec::new();
    for (key, part) in table(data)?.entries() {
        entries.push((number(&key).map_err(|error| error.under(&key))?, part));
    }
    entries.shrink_to_fit();
    entries.sort_by_key(|(number, _)| *number);
    Ok(entries)
}

/// The data, which has to be a map.
pub fn table<'t, T: Tree<'t>>(data: T) -> Result<T> {
    if data.form() == Form::Map { Ok(data) } else { Err(mismatch("a table", data)) }
}
