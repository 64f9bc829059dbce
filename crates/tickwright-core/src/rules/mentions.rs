//! Resolving the types that a query or a system mentions to columns.

use super::{AsClass, Class, ColumnSpec, ENTITIES, Kind, Role, Rulebook};
use crate::error::error;
use crate::query::{Edge, Monitor, PairMarks, Test, all};
use crate::store::{AnyValues, Claims, ColumnId, Values};
use crate::world::PairsOf;
use crate::{Error, Result};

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
        self.fault.map_or(Ok(()), Err)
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

    pub(crate) fn spec(&self, column: ColumnId) -> &ColumnSpec {
        &self.book().columns[column.index()]
    }

    pub(crate) fn column<K: Kind>(&mut self) -> ColumnId {
        let found = match &mut self.book {
            Book::Open(book) => return book.register::<K>(),
            Book::Closed(book) => book.column::<K>(),
        };
        found.map_err(|fault| self.fault(fault)).unwrap_or(ENTITIES)
    }

    pub(crate) fn class<C: Class>(&mut self) -> ColumnId {
        if let Book::Open(book) = &mut self.book {
            book.add_class::<C>();
        }
        self.column::<AsClass<C>>()
    }

    pub(crate) fn claim_write(&mut self, claims: &mut Claims, column: ColumnId) {
        if !claims.write(column) {
            let name = &self.spec(column).name;
            self.fault(error!(
                Rules,
                "`{name}` is written twice at once; keep the queries apart by their classes \
                 or with a `Not`, or use one query, with `get_mut` or `get_many_mut` for the \
                 other entities"
            ));
        }
    }

    /// The column for the values that despawned entities last had in this one.
    pub(crate) fn last(&mut self, column: ColumnId) -> ColumnId {
        let ColumnSpec { last, new, .. } = *self.spec(column);
        let name = format!("last {}", self.spec(column).label());
        match (last, &mut self.book) {
            (Some(last), _) => last,
            (None, Book::Open(book)) => {
                let last = book.add(ColumnSpec::new(Role::Monitor, name, new));
                book.keepsakes.push((column, last));
                *book.columns[column.index()].last.insert(last)
            }
            (None, Book::Closed(_)) => {
                self.fault(unwatched());
                column
            }
        }
    }

    pub(crate) fn monitor(&mut self, edge: Edge, over: Test) -> Option<Monitor> {
        if over.has_monitor() {
            self.fault(error!(Rules, "a monitor cannot be inside another"));
            return None;
        }
        let test = all([Test::Has(ENTITIES), over]);
        let name = format!("{edge:?}{}", Monitor::describe(&test, &self.book().columns));
        let known =
            self.book().monitors.0.iter().find(|known| self.spec(known.result).name == name);
        match (known.cloned(), &mut self.book) {
            (Some(known), _) => Some(known),
            (None, Book::Open(book)) => Some(book.add_monitor(edge, test, name)),
            (None, Book::Closed(_)) => {
                self.fault(unwatched());
                None
            }
        }
    }
}

fn unwatched() -> Error {
    error!(
        Unregistered,
        "the rules do not watch this query's monitor; add `.query::<Data, Filter>()` with the query's two types to them"
    )
}

impl Rulebook {
    fn add_monitor(&mut self, edge: Edge, test: Test, name: String) -> Monitor {
        let mut inputs = Vec::new();
        Monitor::inputs_of(&test, &mut inputs);
        let mut required: Vec<_> =
            test.clone().conjuncts().iter().filter_map(Test::required).collect();
        required.sort();
        required.dedup();

        let (mut components, mut pairs) = (Vec::new(), Vec::new());
        for column in required {
            let ColumnSpec { role, new, name: ref relation, .. } =
                self.columns[column.index()].clone();
            if role == Role::Relation {
                let mut add = |what, new: fn() -> Box<dyn AnyValues>| {
                    self.add(ColumnSpec::new(
                        Role::Monitor,
                        format!("{name} {what} {relation}"),
                        new,
                    ))
                };
                let marked = add("marks", PairsOf::<()>::column);
                let former = (edge == Edge::Out).then(|| add("former", new));
                pairs.push(PairMarks { relation: column, marked, former });
            } else if role == Role::Component && edge == Edge::Changed {
                components.push(column);
                self.columns[column.index()].watched = true;
            }
        }
        if edge == Edge::Changed && components.is_empty() && pairs.is_empty() {
            self.fault(error!(Rules, "a `Changed` has no component or relation to watch; name one, as in `Changed<Health>`"));
        }
        for input in &inputs {
            let spec = &mut self.columns[input.index()];
            spec.watched |= spec.role == Role::Relation;
        }
        let result =
            ColumnSpec::new(Role::Monitor, name, || Box::new(Values::<()>::by_entity(None)));
        let monitor = Monitor { edge, test, inputs, components, pairs, result: self.add(result) };
        self.monitors.0.push(monitor.clone());
        monitor
    }
}
