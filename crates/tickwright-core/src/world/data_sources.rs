//! Tables and constants that the game's code takes from a designer's files.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use super::constants::{Constant, Encoded, SOLE_ROW};
use super::rulebook::Rulebook;
use crate::entity::Entity;
use crate::error::{Result, error};
use crate::state::{DataSource, DataType, Names, Schema, Value};

/// Where one of the rules' constants came from.
#[derive(Clone)]
pub struct Provenance {
    pub source: Arc<dyn DataSource>,
    /// Each table and row that it names. The table may be added to the rules later, so these are
    /// checked only when a simulation is built.
    references: BTreeSet<(String, String)>,
}

/// The names in constant data, where rows are checked by this function.
pub(super) struct RowsOnly<F>(pub F);

impl<F: Fn(&str, &str) -> Result> Names for RowsOnly<F> {
    fn entity(&self, _: &str) -> Result<Entity> {
        Err(error!(Data, "constant data cannot name an entity; keep its id as text"))
    }

    fn check_row(&self, table: &str, row: &str) -> Result {
        (self.0)(table, row)
    }
}

impl Rulebook {
    /// Adds a constant whose type has been added, with the content that `source` has for it.
    pub(super) fn add_from_source(&mut self, mut constant: Constant, source: Arc<dyn DataSource>) {
        let references = RefCell::new(BTreeSet::new());
        let note = RowsOnly(|table: &str, row: &str| {
            references.borrow_mut().insert((table.to_owned(), row.to_owned()));
            Ok(())
        });
        let content = self
            .read_source(&constant, &*source, &note)
            .and_then(|encoded| (constant.decode)(&encoded).map_err(|error| source.locate(&error)));
        match content {
            Ok(content) => {
                constant.own = Some(content);
                constant.provenance =
                    Some(Provenance { source, references: references.into_inner() });
            }
            Err(fault) => self.fault(fault),
        }
        self.keep(constant);
    }

    /// Checks the rows that a constant's source names. They have to be the rules' own, since the
    /// rules have to stand without any level.
    pub(super) fn check_references(&self, constant: &Constant) -> Result {
        let Some(Provenance { source, references }) = &constant.provenance else { return Ok(()) };
        let names = RowsOnly(|table: &str, row: &str| self.check_own_row(table, row));
        if references.iter().all(|(table, row)| names.check_row(table, row).is_ok()) {
            return Ok(());
        }
        // Reading it again finds the place.
        self.read_source(constant, &**source, &names).map(drop)
    }

    fn read_source(
        &self,
        constant: &Constant,
        source: &dyn DataSource,
        names: &dyn Names,
    ) -> Result<Encoded> {
        let schema = self.schema_of(constant);
        let value = if constant.is_table {
            source.rows(DataType(schema))?
        } else {
            source.constant(DataType(schema))?
        };
        let mut encoded = Encoded::new();
        let written = constant.overlay(&mut encoded, schema, &value, names);
        written.map_err(|error| source.locate(&error))?;
        Ok(encoded)
    }
}

impl Constant {
    /// Writes data over some content. What it leaves out of a row stays as it is, or in a new row
    /// has its default.
    pub(super) fn overlay(
        &self,
        content: &mut Encoded,
        schema: &Schema,
        data: &Value,
        names: &dyn Names,
    ) -> Result {
        let mut write = |row: &str, value: &Value| {
            let bytes = schema.write(value, content.get(row).map(Vec::as_slice), names)?;
            (self.check)(row, &bytes)?;
            content.insert(row.to_owned(), bytes);
            Ok(())
        };
        if !self.is_table {
            return write(SOLE_ROW, data);
        }
        let mut seen = BTreeSet::new();
        for (row, value) in data.entries()? {
            if !seen.insert(row) {
                return Err(error!(Data, "the row `{row}` is given twice").under(row));
            }
            write(row, value).map_err(|error| error.under(row))?;
        }
        Ok(())
    }
}
