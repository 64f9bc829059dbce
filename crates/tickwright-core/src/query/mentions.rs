//! Resolving the types that a query or a system mentions to columns.

use crate::error::{Error, Result, error};
use crate::matching::{Monitor, Test, all};
use crate::registry::{ColumnSpec, Columns, ENTITIES, Edge, Kind};
use crate::store::{Claims, ColumnId};
use crate::world::Rulebook;

/// While rules are built, a mention registers. In a running world it can only look up.
pub struct Mentions<'a> {
    book: Book<'a>,
    fault: Option<Error>,
}

enum Book<'a> {
    Open(&'a mut Rulebook),
    Closed(&'a Rulebook),
}

impl<'a> Mentions<'a> {
    pub(crate) fn registering(book: &'a mut Rulebook) -> Self {
        Self { book: Book::Open(book), fault: None }
    }

    pub(crate) fn looking_up(book: &'a Rulebook) -> Self {
        Self { book: Book::Closed(book), fault: None }
    }

    /// After a failed look-up the columns that were given out are stand-ins, and must not be used.
    pub(crate) fn finish(self) -> Result {
        match self.fault {
            Some(fault) => Err(fault),
            None => Ok(()),
        }
    }

    pub(crate) fn fault(&mut self, fault: Error) {
        match &mut self.book {
            Book::Open(book) => book.fault(fault),
            Book::Closed(_) => _ = self.fault.get_or_insert(fault),
        }
    }

    fn book(&self) -> &Rulebook {
        match &self.book {
            Book::Open(book) => book,
            Book::Closed(book) => book,
        }
    }

    pub(crate) fn columns(&self) -> &Columns {
        &self.book().columns
    }

    pub(crate) fn spec(&self, column: ColumnId) -> &ColumnSpec {
        &self.book().columns[column.index()]
    }

    pub(crate) fn column<K: Kind>(&mut self) -> ColumnId {
        if let Some(book) = self.open_book() {
            return book.register::<K>();
        }
        match self.book().column::<K>() {
            Ok(column) => column,
            Err(fault) => {
                self.fault(fault);
                ENTITIES
            }
        }
    }

    /// The rules, if they are still being built.
    pub(crate) fn open_book(&mut self) -> Option<&mut Rulebook> {
        match &mut self.book {
            Book::Open(book) => Some(book),
            Book::Closed(_) => None,
        }
    }

    pub(crate) fn claim_write(&mut self, claims: &mut Claims, column: ColumnId) {
        if let Err(fault) = self.columns().claim_write(claims, column) {
            self.fault(fault);
        }
    }

    /// The column for the values that despawned entities last had in this one.
    pub(crate) fn last(&mut self, column: ColumnId) -> ColumnId {
        if let Some(last) = self.spec(column).last {
            return last;
        }
        if let Some(book) = self.open_book() {
            return book.columns.add_last_values(column);
        }
        self.fault(unwatched());
        column
    }

    pub(crate) fn monitor(&mut self, edge: Edge, over: Test) -> Option<Monitor> {
        if over.has_monitor() {
            self.fault(error!(Rules, "a monitor cannot be inside another"));
            return None;
        }
        let test = all([Test::Has(ENTITIES), over]);
        let name = format!("{edge:?}{}", Monitor::describe(&test, &self.book().columns));
        // Queries that ask the same question share a monitor.
        let mut monitors = self.book().monitors.0.iter();
        if let Some(known) = monitors.find(|known| self.spec(known.result).name == name) {
            return Some(known.clone());
        }
        let Some(book) = self.open_book() else {
            self.fault(unwatched());
            return None;
        };
        let monitor = book.monitors.add(&mut book.columns, edge, test, name);
        if edge == Edge::Changed && monitor.components.is_empty() && monitor.pairs.is_empty() {
            book.fault(error!(
                Rules,
                "a `Changed` has no component or relation to watch; name one, as in `Changed<Health>`"
            ));
        }
        Some(monitor)
    }
}

fn unwatched() -> Error {
    error!(
        Unregistered,
        "the rules do not watch this query's monitor; add `.query::<Data, Filter>()` with the query's two types to them"
    )
}
