//! How two states differ, field by field. It needs none of the game's types.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::Arc;

use super::difference::{Difference, Subject};
use super::{Held, Snapshot};
use crate::entity::Entity;
use crate::error::Result;
use crate::image::{CHECKED, Column, Image};
use crate::journal::Arrivals;
use crate::registry::Role;
use crate::state::{Field, Schema, Value, compare, find_nan};

/// How two states differ. It prints as the first twenty differences, one to a line.
///
/// Differences are worked out as they are read, so it holds no more than the two states.
#[derive(Clone)]
pub struct Diff(Arc<[Side; 2]>);

struct Side {
    image: Image,
    ids: BTreeMap<u64, String>,
    /// The commands and the inputs.
    pending: Value,
}

/// Comparing.
impl Snapshot {
    /// Compares two states, with their pending edits made. They may be from different versions of a
    /// game: types and fields are matched by name. Opaque state is left out, as in the hash.
    ///
    /// With no such edits, the pages that two snapshots of one simulation share are not read, but for
    /// those of entities' origins, tags, ids and classes.
    pub fn diff(&self, other: &Self) -> Result<Diff> {
        let side = |snapshot: &Self, other: &Self| {
            let image = snapshot.image_beside(other)?;
            let pending = Schema::of::<Arrivals>()
                .read_stored(&snapshot.arrivals(), &image.head.catalog.messages)?;
            Ok::<_, crate::Error>(Side { pending, ..Side::new(image) })
        };
        Ok(Diff(Arc::new([side(self, other)?, side(other, self)?])))
    }

    /// As much of the world as a diff with another needs.
    fn image_beside(&self, other: &Self) -> Result<Image> {
        let is_edited = self.pending.has_edits() || other.pending.has_edits();
        match (&self.world, &other.world) {
            (Held::Frozen(own), Held::Frozen(other)) if !is_edited && own.is_like(other) => {
                self.check_whole()?;
                let names_entities = |role| matches!(role, Role::Entity | Role::Id | Role::Class);
                let image = own.encode_with(Some(other), names_entities);
                image.check_values().map(|()| image)
            }
            _ => Ok(self.edited()?.into_owned()),
        }
    }
}

impl Diff {
    pub(crate) fn of_images(left: Image, right: Image) -> Self {
        Self(Arc::new([Side::new(left), Side::new(right)]))
    }

    /// Whether the states are the same.
    pub fn is_empty(&self) -> bool {
        self.iter().next().is_none()
    }

    /// Every difference, by subject, then name, then entity. The game's own data comes before the
    /// engine's record of which entities there are, which mostly differs as a result.
    pub fn iter(&self) -> impl Iterator<Item = Difference> {
        let [left, right] = &*self.0;
        let columns = self.0.iter().flat_map(|side| &side.image.columns);
        let is_record =
            |role| matches!(role, Role::Entity | Role::Id | Role::Class | Role::Monitor);
        let places: BTreeSet<_> =
            columns.map(|column| (is_record(column.kind.role), column.kind.place())).collect();
        let singles = |subject, values: &dyn Fn(&Side) -> Value| {
            let (left, right) = (values(left), values(right));
            let whole = |(name, _): &(String, Value)| {
                self.fields(subject, name, None, [left.get(name), right.get(name)])
            };
            left.entries().into_iter().flatten().flat_map(whole).collect::<Vec<_>>()
        };
        let simulation =
            singles(Subject::Simulation, &|Side { image: Image { head, .. }, .. }| {
                Value::map([
                    ("name", (*head.name).into()),
                    ("tick", head.tick.into()),
                    ("counter", head.counter.into()),
                ])
            });
        let pending = singles(Subject::Pending, &|side| {
            Value::map(
                ["commands", "inputs"]
                    .into_iter()
                    .zip(side.pending.items().unwrap_or_default().iter().cloned()),
            )
        });
        simulation
            .into_iter()
            .chain(places.into_iter().flat_map(|(_, place)| self.column(place)))
            .chain(pending)
    }

    /// The first field of the second state that is NaN.
    pub(super) fn first_nan(&self, column: &Column, number: u64) -> Option<Difference> {
        let [old, new] = self.0.each_ref().map(|side| {
            let column = side.image.column(column.kind.role, &column.kind.name)?;
            Some(side.value(column, column.get(number)?))
        });
        let (new, mut path) = (new?, Vec::new());
        find_nan(&new, &mut path)?;
        let at =
            |value: &Value| path.iter().try_fold(value, |value, step| value.get(step)).cloned();
        let mut found = self
            .fields(column.kind.role.into(), &column.kind.name, Some(number), [None, Some(&new)])
            .pop()?;
        (found.left, found.right) = (old.as_ref().and_then(at), at(&new));
        found.path.extend(path);
        Some(found)
    }

    fn column<'a>(&'a self, (role, name): (Role, &'a str)) -> impl Iterator<Item = Difference> {
        let columns = self.0.each_ref().map(|side| side.image.column(role, name));
        // Equal bytes are equal values only if they are read alike.
        let [left, right] = &*self.0;
        let is_alike = matches!(columns, [Some(a), Some(b)] if a.kind.schema == b.kind.schema
            && (!a.kind.schema.refers_outside() || left.image.head.catalog.messages == right.image.head.catalog.messages));
        let runs: BTreeSet<_> = columns
            .iter()
            .flatten()
            .flat_map(|column| &column.pages)
            .map(|page| page.run)
            .collect();
        runs.into_iter().flat_map(move |run| {
            let pages = columns.map(|column| column.and_then(|column| column.page(run)));
            let mut cells = BTreeMap::<u64, [Option<&[u8]>; 2]>::new();
            for (side, both) in columns
                .into_iter()
                .zip(pages)
                .enumerate()
                .filter(|_| !is_alike || pages[0] != pages[1])
            {
                let (Some(column), Some(page)) = both else { continue };
                column.cells_of(page).for_each(|(number, bytes)| {
                    cells.entry(number).or_default()[side] = Some(bytes);
                });
            }
            cells.retain(|_, [a, b]| !is_alike || a != b);
            cells.into_iter().flat_map(move |(number, bytes)| {
                let exists =
                    |side: &Side| side.image.entities().is_some_and(|all| all.contains(number));
                let (name, [a, b]) = match ((role, name), [exists(left), exists(right)]) {
                    ((Role::Entity, "origin"), [a, b]) if a != b => {
                        ("exists", [a, b].map(|is| Some(is.into())))
                    }
                    (_, [a, b]) if a != b && role.is_mortal() => return Vec::new(),
                    _ => (name, [0, 1].map(|at| Some(self.0[at].value(columns[at]?, bytes[at]?)))),
                };
                self.fields(role.into(), name, Some(number), [a.as_ref(), b.as_ref()])
            })
        })
    }

    /// The differences between two values that are at the same number of a column, or in none.
    fn fields(
        &self,
        subject: Subject,
        name: &str,
        number: Option<u64>,
        values: [Option<&Value>; 2],
    ) -> Vec<Difference> {
        let is_indexed = matches!(subject, Subject::Vector | Subject::Grid);
        let entity = number.filter(|_| !is_indexed && subject != Subject::Resource);
        let mut found = Vec::new();
        let mut path = Vec::from_iter(number.filter(|_| is_indexed).map(|index| index.to_string()));
        compare(values, &mut path, &mut |path, [left, right]| {
            found.push(Difference {
                entity: entity.map(Entity),
                id: entity.map(|number| {
                    self.0[usize::from(!self.0[0].ids.contains_key(&number))].id(number)
                }),
                class: entity
                    .and_then(|number| self.0.iter().find_map(|side| side.image.class_of(number)))
                    .map(str::to_owned),
                subject,
                name: name.to_owned(),
                path: path.to_vec(),
                left: left.cloned(),
                right: right.cloned(),
            });
        });
        found
    }
}

impl fmt::Display for Diff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 20;
        let mut differences = self.iter();
        let lines: Vec<_> = differences.by_ref().take(SHOWN).map(|each| each.to_string()).collect();
        f.write_str(&lines.join("\n"))?;
        match differences.count() {
            0 if lines.is_empty() => f.write_str("no differences"),
            0 => Ok(()),
            more => write!(f, "\nand {more} more"),
        }
    }
}

impl fmt::Debug for Diff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Side {
    fn new(image: Image) -> Self {
        let ids = image.column(Role::Id, "text").into_iter().flat_map(Column::cells);
        let ids =
            ids.filter_map(|(number, id)| Some((number, String::from_bytes(id).ok()?))).collect();
        Self { image, ids, pending: Value::None }
    }

    fn id(&self, number: u64) -> String {
        self.ids
            .get(&number)
            .cloned()
            .unwrap_or_else(|| format!("{}-{number}", self.image.head.name))
    }

    /// Pairs go by their object, so that one more does not make all that follow it differ.
    fn value(&self, column: &Column, bytes: &[u8]) -> Value {
        match column
            .kind
            .schema
            .read_stored(bytes, &self.image.head.catalog.messages)
            .expect(CHECKED)
        {
            Value::List(pairs) if column.kind.role == Role::Relation => {
                let objects = column.kind.pairs(bytes).map(|(object, _)| self.id(object.0));
                Value::map(
                    objects.zip(
                        pairs.iter().map(|pair| pair.get("1").cloned().unwrap_or(Value::None)),
                    ),
                )
            }
            value => value,
        }
    }
}
