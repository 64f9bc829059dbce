//! Bringing a snapshot from other rules to these: migrations first, and then all by name.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::bytes::Arrivals;
use super::column::Column;
use super::{Catalog, ColumnType, Head, Image, Migration, Snapshot};
use crate::error::error;
use crate::rules::{Role, Rulebook};
use crate::state::{Conversion, Messenger, Schema, Target, TypeKey, homeless, respell};
use crate::{Entity, Error, Field, Journal, Result};

impl Snapshot {
    /// Pending edits become part of the world, so that a migration sees one world.
    pub(super) fn conform(&self, book: &Rulebook) -> Result<(Image, Journal)> {
        let Catalog { game, version, .. } = &*self.head().catalog;
        if !(game.is_empty() || book.game.is_empty() || *game == book.game) {
            return Err(error!(Data, "the state is of the game {game:?}, not {:?}", book.game));
        }
        if *version > book.version {
            let ours = book.version;
            return Err(error!(
                Version,
                "the state is from version {version} of the game, and this is version {ours}"
            ));
        }
        let mut old =
            Migration::new(self.edited()?.into_owned(), self.arrivals(), book.discarded.clone());
        for (from, migrate) in book.migrations.range(version..) {
            let during = |error: Error| error.by(&format!("migration from version {from}"));
            migrate(&mut old).and_then(|()| old.settle()).map_err(during)?;
        }
        let (image, arrivals) = old.into_parts();

        let target = NewRules::new(book, &image);
        let schema = Schema::of::<Arrivals>();
        let mut conversion = Conversion::new(&schema, &schema, &target);
        let arrivals = conversion.convert(&arrivals).map_err(|error| error.under("pending"))?;
        let (commands, inputs) = Arrivals::from_bytes(arrivals)?;
        Ok((target.image(&image)?, Journal { edits: None, commands, inputs }))
    }
}

impl Column {
    /// The column with each value converted to another type.
    pub(super) fn converted(&self, kind: Arc<ColumnType>, target: &dyn Target) -> Result<Self> {
        let (from, to) = (&self.kind.schema, &kind.schema);
        if from == to && !from.refers_outside() && target.replacement().is_none() {
            return Ok(Self { kind, pages: self.pages.clone() });
        }
        let (mut conversion, mut column) =
            (Conversion::new(from, to, target), Self::empty(kind.clone()));
        for page in &self.pages {
            let cells = self.cells_of(page).map(|(number, bytes)| {
                let entity = kind.role.is_by_entity().then_some(Entity(number));
                Ok((
                    number,
                    conversion
                        .convert(bytes)
                        .map_err(|e| e.under(self.kind.label()).on(entity))?
                        .to_vec(),
                ))
            });
            column.extend(cells.collect::<Result<Vec<_>>>()?.into_iter());
        }
        Ok(column)
    }
}

/// The rules, as where an old world's data has to go.
struct NewRules<'a> {
    book: &'a Rulebook,
    old: &'a Catalog,
    /// The old world's names that the rules have changed. Classes have names of their own.
    types: Vec<(&'a str, &'a str)>,
    classes: Vec<(&'a str, &'a str)>,
}

impl<'a> NewRules<'a> {
    fn new(book: &'a Rulebook, image: &'a Image) -> Self {
        // A world that knows a type by its new name means something else by the old one.
        let old = &*image.head.catalog;
        let schemas =
            image.columns.iter().map(|column| &column.kind.schema).chain(old.messages.values());
        let names = schemas.flat_map(Schema::names).chain(old.tables.keys().map(|table| &**table));
        let known: BTreeSet<_> = names.filter_map(|name| name.split('<').next()).collect();
        let renames = book.types.values().flat_map(|known| known.schema.renames());
        let types = renames
            .filter(|(_, new)| !known.contains(new))
            .collect::<BTreeSet<_>>()
            .into_iter()
            .collect();
        let classes =
            book.classes.iter().filter(|class| image.column(Role::Class, class.name).is_none());
        let classes =
            classes.flat_map(|class| class.former_names.iter().map(|former| (*former, class.name)));
        Self { book, old, types, classes: classes.collect() }
    }

    fn rename(&self, name: &str) -> String {
        self.types.iter().fold(name.to_owned(), |name, (old, new)| respell(&name, old, new))
    }

    /// Whether it is, or is made of, something that the game has said to drop.
    fn is_discarded(&self, name: &str) -> bool {
        self.book.discarded.iter().any(|discarded| respell(name, discarded, "") != name)
    }

    fn home(&self, old: &ColumnType) -> Option<&Arc<ColumnType>> {
        let rules = self.book.description();
        let found = match old.role {
            Role::Class => {
                let renamed = self.classes.iter().find(|(former, _)| *former == old.name);
                rules.column((Role::Class, renamed.map_or(&old.name, |(_, new)| new)))
            }
            // A monitor is named for what it tests, in an order that a new name may change.
            Role::Monitor => {
                let class = |name: String, (old, new): &(&str, &str)| {
                    respell(&name, &format!("class:{old}"), &format!("class:{new}"))
                };
                let name = self.classes.iter().fold(self.rename(&old.name), class);
                let alike = || {
                    rules.columns.iter().find(|(own, _)| {
                        own.role == Role::Monitor && words(&own.name) == words(&name)
                    })
                };
                rules.column((Role::Monitor, &name)).or_else(alike)
            }
            role => rules.column((role, &self.rename(&old.name))),
        };
        found.map(|(kind, _)| kind)
    }

    fn image(&self, old: &Image) -> Result<Image> {
        let (mut columns, mut errors) = (BTreeMap::new(), Vec::new());
        for column in old.columns.iter().filter(|column| !column.pages.is_empty()) {
            let ColumnType { role, name, .. } = &*column.kind;
            match self.home(&column.kind).map(|kind| (kind, column.converted(kind.clone(), self))) {
                Some((kind, Ok(new))) if columns.insert(kind.place(), new.clone()).is_none() => {}
                // What a monitor was about to report is of no use to rules that do not ask.
                _ if *role == Role::Monitor => {}
                Some((kind, Ok(_))) => {
                    errors.push(error!(Data, "two old types would both become `{}`", kind.label()));
                }
                Some((_, Err(error))) => errors.push(error),
                None if self.is_discarded(name) => {}
                None => errors.push(unplaced(role.word(), name)),
            }
        }
        if errors.len() > 1 {
            return Err(
                Error::new(errors[0].kind(), "the state does not fit the rules").caused_by(errors)
            );
        }
        errors.pop().map_or(Ok(()), Err)?;
        let image = Image {
            head: Head { catalog: self.book.description().catalog.clone(), ..old.head.clone() },
            columns: columns.into_values().collect(),
        };
        image.validate().map(|()| image)
    }
}

impl Target for NewRules<'_> {
    fn discards(&self, field: &str) -> bool {
        self.book.discarded.contains(field)
    }

    fn check_row(&self, table: &str, row: &str) -> Result {
        let has = |catalog: &Catalog, table: &str| {
            catalog.tables.get(table).is_some_and(|rows| rows.contains(row))
        };
        match has(self.old, table) && !has(&self.book.description().catalog, &self.rename(table)) {
            true => Err(error!(
                Missing,
                "the table of `{table}` no longer has the row {row:?}; convert `Row<{table}>` in a migration"
            )),
            false => Ok(()),
        }
    }

    fn messenger(&self, key: TypeKey) -> Result<Messenger<'_>> {
        let Some(old) = self.old.messages.get(&key) else { return Ok(Messenger::Keep) };
        let name = old.name();
        match self.book.description().catalog.messages.get(&TypeKey::of_name(&self.rename(&name))) {
            Some(new) => Ok(Messenger::Convert(old, new)),
            None if self.is_discarded(&name) => Ok(Messenger::Drop),
            None => Err(unplaced("phase, event, command, input or join data", &name)),
        }
    }
}

fn words(name: &str) -> BTreeSet<&str> {
    name.split(['(', ')', '&', ' ']).collect()
}

fn unplaced(noun: &str, name: &str) -> Error {
    homeless(
        &format!("the {noun} `{name}`"),
        &format!("move it in a migration, or add `.discard({name:?})` to the rules"),
    )
}
