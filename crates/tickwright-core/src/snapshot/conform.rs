//! Bringing a snapshot from other rules to these: migrations first, and then all by name.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::Snapshot;
use crate::error::{Error, Result, error};
use crate::image::{Catalog, Column, ColumnType, Head, Image};
use crate::journal::{Arrivals, Journal};
use crate::migration::{Migration, Renames, SavedClasses};
use crate::registry::Role;
use crate::state::{Conversion, Field, Messenger, Schema, Target, TypeKey, homeless, respell};
use crate::world::Rulebook;

impl Snapshot {
    /// Pending edits become part of the world, so that a migration sees one world.
    pub(super) fn conform(&self, book: &Rulebook) -> Result<(Image, Journal, SavedClasses)> {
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
        let image = self.edited()?.into_owned();
        let class_names = book
            .classes
            .iter()
            .flat_map(|class| class.former_names.iter().map(|former| (*former, class.name)));
        let renames = Renames::new(&image, &book.types, class_names);
        let mut old =
            Migration::new(image, self.arrivals(), book.discarded.clone(), renames.clone());
        for (from, migrate) in book.migrations.range(version..) {
            let during = |error: Error| error.by(&format!("migration from version {from}"));
            migrate(&mut old).and_then(|()| old.settle()).map_err(during)?;
        }
        let (image, arrivals, mut classes) = old.into_parts();
        classes.rename(&renames);

        let target = NewRules { book, old: &image.head.catalog, renames };
        let schema = Schema::of::<Arrivals>();
        let mut conversion = Conversion::new(&schema, &schema, &target);
        let arrivals = conversion.convert(&arrivals).map_err(|error| error.under("pending"))?;
        let (commands, inputs) = Arrivals::from_bytes(arrivals)?;
        Ok((target.image(&image)?, Journal { edits: None, commands, inputs }, classes))
    }
}

/// The rules, as where an old world's data has to go.
struct NewRules<'a> {
    book: &'a Rulebook,
    old: &'a Catalog,
    renames: Renames,
}

impl NewRules<'_> {
    /// Whether it is, or is made of, something that the game has said to drop.
    fn is_discarded(&self, name: &str) -> bool {
        self.book.discarded.iter().any(|discarded| respell(name, discarded, "") != name)
    }

    fn home(&self, old: &ColumnType) -> Option<&Arc<ColumnType>> {
        let rules = self.book.description();
        let found = match old.role {
            Role::Class => rules.column((Role::Class, self.renames.of_class(&old.name))),
            // A monitor is named for what it tests, in an order that a new name may change.
            Role::Monitor => {
                let class = |name: String, (old, new): &(&str, &str)| {
                    respell(&name, &format!("class:{old}"), &format!("class:{new}"))
                };
                let name = self.renames.classes.iter().fold(self.renames.of_type(&old.name), class);
                let alike = || {
                    rules.columns.iter().find(|(own, _)| {
                        own.role == Role::Monitor && words(&own.name) == words(&name)
                    })
                };
                rules.column((Role::Monitor, &name)).or_else(alike)
            }
            role => rules.column((role, &self.renames.of_type(&old.name))),
        };
        found.map(|(kind, _)| kind)
    }

    fn image(&self, old: &Image) -> Result<Image> {
        let (mut columns, mut errors) = (BTreeMap::new(), Vec::new());
        for column in old.columns.iter().filter(|column| !column.pages.is_empty()) {
            let ColumnType { role, name, .. } = &*column.kind;
            let convert = |kind: &Arc<ColumnType>| {
                column.converted(kind.clone(), self).and_then(|new| check_kept(column, new))
            };
            match self.home(&column.kind).map(|kind| (kind, convert(kind))) {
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
        match has(self.old, table)
            && !has(&self.book.description().catalog, &self.renames.of_type(table))
        {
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
        match self
            .book
            .description()
            .catalog
            .messages
            .get(&TypeKey::of_name(&self.renames.of_type(&name)))
        {
            Some(new) => Ok(Messenger::Convert(old, new)),
            None if self.is_discarded(&name) => Ok(Messenger::Drop),
            None => Err(unplaced("phase, event, command, input or join data", &name)),
        }
    }
}

/// A discarded value takes its list's item with it, which here would end the game or unseat a player.
fn check_kept(old: &Column, new: Column) -> Result<Column> {
    let what = match old.kind.place() {
        (Role::Resource, "tickwright::Phases") => "a phase that is on the stack",
        (Role::Resource, "tickwright::Seats") => "what a seated player joined with",
        _ => return Ok(new),
    };
    let length = |column: &Column| column.get(0).and_then(<[u8]>::first_chunk::<8>).copied();
    match length(old) == length(&new) {
        true => Ok(new),
        false => Err(error!(Data, "{what} cannot be discarded; convert it in a migration")),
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
