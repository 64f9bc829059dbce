//! Migrations: an old save's world, for a game to bring from one version to the next.
//!
//! A migration works on an [`Image`]. `snapshot/conform.rs` runs the rules' migrations during a
//! load.

mod renames;
mod rewrite;
mod saved_classes;

use std::any::TypeId;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

pub(crate) use renames::Renames;
pub(crate) use saved_classes::SavedClasses;

use crate::entity::{Entity, Origin};
use crate::error::Result;
use crate::id::Id;
use crate::image::{Column, ColumnType, Edits, Image, encode_pairs};
use crate::math::UVec2;
use crate::random::mix;
use crate::registry::{ClassMember, Pair, PairsOf, Role};
use crate::state::{Field, Replacement, Schema, State, Target, label, name_key, respell};

pub type MigrationFn = Arc<dyn Fn(&mut Migration) -> Result + Send + Sync>;

/// The whole world of an older save, on its way to the next version of the game.
/// See [`Rules::migration`](crate::Rules::migration).
///
/// It holds data, not Rust types, so any type will do to read it that has the right name and whose
/// fields match as they would in a load. Keep a copy of each type as it was, beside its migration.
/// No hooks run, and monitors do not report what a migration does.
///
/// ```
/// # use tickwright_core::*;
/// # #[derive(State, Clone)] struct Health(u32);
/// # #[derive(State, Clone)] struct Mana(u32);
/// fn split_stats(world: &mut Migration) -> Result {
///     #[derive(State, Clone)]
///     struct Stats {
///         health: u32,
///         mana: u32,
///     }
///     for (entity, stats) in world.take::<Stats>()? {
///         world.insert(entity, Health(stats.health))?;
///         world.insert(entity, Mana(stats.mana))?;
///     }
///     Ok(())
/// }
///
/// let rules = Rules::new().version(2).migration(1, split_stats);
/// ```
pub struct Migration {
    image: Image,
    /// The pending commands and inputs.
    arrivals: Vec<u8>,
    discarded: Discarded,
    renames: Renames,
    /// Writes that the columns have yet to get, since they take them a page at a time.
    writes: BTreeMap<(Role, String), Edits>,
    /// The Rust type that each written column was last given.
    adopted: BTreeMap<(Role, String), TypeId>,
    despawned: BTreeSet<u64>,
    classes: SavedClasses,
}

/// Entities.
impl Migration {
    /// How many ticks the world had completed.
    pub fn tick(&self) -> u64 {
        self.image.head.tick
    }

    /// Every entity, in spawn order.
    pub fn entities(&mut self) -> Vec<Entity> {
        self.members(Role::Entity, "origin")
    }

    /// The members of the class that has or had this name, in spawn order.
    pub fn of_class(&mut self, class: &str) -> Vec<Entity> {
        self.members(Role::Class, &self.class_name(class))
    }

    /// Each entity that has or had an id of its own, by that id.
    pub fn ids(&mut self) -> Result<BTreeMap<String, Entity>> {
        Ok(self
            .read(Role::Id, &["text".into()])?
            .into_iter()
            .map(|(number, id)| (id, Entity(number)))
            .collect())
    }

    /// Each entity that has tags, with them.
    pub fn tags(&mut self) -> Result<BTreeMap<Entity, Vec<String>>> {
        self.read(Role::Entity, &["tags".into()]).map(by_entity)
    }

    /// Adds an entity, with nothing in it.
    pub fn spawn(&mut self) -> Result<Entity> {
        let head = &mut self.image.head;
        let number = head.counter;
        let origin = Origin(mix(name_key(&head.name), head.counter));
        head.counter += 1;
        self.write(Role::Entity, &["origin".into()], number, &origin).map(|()| Entity(number))
    }

    /// Removes an entity, with its descendants and pairs, when this migration ends.
    pub fn despawn(&mut self, entity: Entity) {
        self.despawned.insert(entity.0);
    }

    /// Gives an entity an id, in place of any that it has.
    pub fn set_id(&mut self, entity: Entity, id: &str) -> Result {
        self.write(Role::Id, &["text".into()], entity.0, &Id::new(id))
    }

    /// Gives an entity these tags, in place of those that it has.
    pub fn set_tags(&mut self, entity: Entity, tags: &[&str]) -> Result {
        let tags = BTreeSet::from_iter(tags.iter().map(|tag| (*tag).to_owned()));
        self.write(Role::Entity, &["tags".into()], entity.0, &tags)?;
        if tags.is_empty() {
            self.writes.entry((Role::Entity, "tags".into())).or_default().insert(entity.0, None);
        }
        Ok(())
    }

    /// Makes an entity a member of the class of this name, and of no other. That adds and removes no
    /// components, but the load still gives it whatever the class has gained since the save.
    pub fn set_class(&mut self, entity: Entity, class: &str) -> Result {
        for old in self.image.of_role(Role::Class) {
            self.writes
                .entry((Role::Class, old.kind.name.clone()))
                .or_default()
                .insert(entity.0, None);
        }
        self.write(Role::Class, &[self.class_name(class)], entity.0, &ClassMember)
    }
}

/// Components, relations and resources.
impl Migration {
    /// Each entity that has the component, with it.
    pub fn components<T: State>(&mut self) -> Result<BTreeMap<Entity, T>> {
        self.read(Role::Component, &self.names::<T>()).map(by_entity)
    }

    /// Like [`components`](Self::components), and removes them from the world.
    pub fn take<T: State>(&mut self) -> Result<BTreeMap<Entity, T>> {
        let taken = self.components()?;
        let names = self.names::<T>();
        if let Some(at) = self.find(Role::Component, &names) {
            self.classes.note_taken(&self.image, &self.image.columns[at], &names);
        }
        self.remove(Role::Component, &names);
        Ok(taken)
    }

    /// Gives an entity a component, in place of any that it has.
    pub fn insert<T: State>(&mut self, entity: Entity, component: T) -> Result {
        self.classes.note_inserted(T::name());
        self.write(Role::Component, &self.names::<T>(), entity.0, &component)
    }

    /// Each pair of the relation, with its subject, in order.
    pub fn pairs<R: State>(&mut self) -> Result<Vec<(Entity, Pair<R>)>> {
        let subjects = self.read::<PairsOf<R>>(Role::Relation, &self.names::<R>())?.into_iter();
        let pairs = |(subject, pairs): (u64, PairsOf<R>)| {
            pairs.0.into_iter().map(move |(object, data)| (Entity(subject), Pair { object, data }))
        };
        Ok(subjects.flat_map(pairs).collect())
    }

    /// Like [`pairs`](Self::pairs), and removes them from the world.
    pub fn take_pairs<R: State>(&mut self) -> Result<Vec<(Entity, Pair<R>)>> {
        self.pairs().inspect(|_| self.remove(Role::Relation, &self.names::<R>()))
    }

    /// Adds a pair, or replaces its data.
    pub fn relate<R: State>(&mut self, subject: Entity, data: R, object: Entity) -> Result {
        let names = self.names::<R>();
        let data = readable(&data)?;
        let at = self.adopt::<PairsOf<R>>(Role::Relation, &names, R::HIERARCHY)?;
        let column = &self.image.columns[at];
        let writes = self.writes.entry((Role::Relation, R::name())).or_default();
        let old = writes.get(&subject.0).map_or_else(|| column.get(subject.0), Option::as_deref);
        let mut pairs: BTreeMap<_, _> =
            old.into_iter().flat_map(|old| column.kind.pairs(old)).collect();
        pairs.insert(object, &data);
        let pairs = encode_pairs(pairs);
        writes.insert(subject.0, pairs);
        Ok(())
    }

    /// The resource, if it has a value.
    pub fn resource<T: State>(&mut self) -> Result<Option<T>> {
        Ok(self.read(Role::Resource, &self.names::<T>())?.pop().map(|(_, value)| value))
    }

    /// Like [`resource`](Self::resource), and removes it from the world.
    pub fn take_resource<T: State>(&mut self) -> Result<Option<T>> {
        self.resource().inspect(|_| self.remove(Role::Resource, &self.names::<T>()))
    }

    /// Gives a resource a value, or a new one.
    pub fn insert_resource<T: State>(&mut self, value: T) -> Result {
        self.write(Role::Resource, &self.names::<T>(), 0, &value)
    }

    /// The items of a paged vector.
    pub fn paged_vec<T: State>(&mut self) -> Result<Vec<T>> {
        Ok(self.read(Role::Vector, &self.names::<T>())?.into_iter().map(|(_, item)| item).collect())
    }

    /// Replaces the items of a paged vector.
    pub fn set_paged_vec<T: State>(&mut self, items: Vec<T>) -> Result {
        self.write_all(Role::Vector, &self.names::<T>(), items)
    }

    /// Replaces a grid by one of this width and height, with these cells row by row.
    pub fn set_grid<T: State>(&mut self, size: UVec2, cells: Vec<T>) -> Result {
        self.write_all(Role::Resource, &self.extents::<T>(), vec![(size, ())])?;
        self.write_all(Role::Grid, &self.names::<T>(), cells)
    }

    /// The width and height of a grid, and its cells row by row.
    pub fn grid<T: State>(&mut self) -> Result<(UVec2, Vec<T>)> {
        let size = self
            .read::<(UVec2, ())>(Role::Resource, &self.extents::<T>())?
            .pop()
            .map_or(UVec2::ZERO, |(_, size)| size.0);
        Ok((
            size,
            self.read(Role::Grid, &self.names::<T>())?.into_iter().map(|(_, cell)| cell).collect(),
        ))
    }

    /// Passes every value of the type named as `Old` is through `convert`, wherever it is: in a
    /// component, a resource, a relation, a grid, a phase, an event or a command, or deep inside one.
    ///
    /// `Old` can also be a type such as `Row<Design>`, to rename rows.
    pub fn convert<Old: Field, New: Field>(&mut self, convert: impl Fn(Old) -> New) -> Result {
        self.flush();
        let replace = |old: &[u8]| readable(&convert(Old::from_bytes(old)?));
        let schema = Schema::of::<Old>();
        let present = label::<Old>();
        let mut names = schema.renames();
        let former = names.find(|(former, now)| *now == present && self.renames.knows(former));
        let name = match former {
            Some((former, _)) if !self.renames.knows(&present) => former.to_owned(),
            _ => present,
        };
        drop(names);
        self.classes.respell(|component| respell(component, &name, &label::<New>()));
        let old = Replacement { name, schema, target: &self.discarded, replace: &replace };
        self.image.replace(&mut self.arrivals, old, &Schema::of::<New>())?;
        self.adopted.clear();
        Ok(())
    }
}

impl Migration {
    pub(crate) fn new(
        image: Image,
        arrivals: Vec<u8>,
        discarded: BTreeSet<String>,
        renames: Renames,
    ) -> Self {
        Self {
            classes: SavedClasses::of(&image),
            image,
            arrivals,
            discarded: Discarded(discarded),
            renames,
            writes: BTreeMap::new(),
            adopted: BTreeMap::new(),
            despawned: BTreeSet::new(),
        }
    }

    pub(crate) fn into_parts(self) -> (Image, Vec<u8>, SavedClasses) {
        (self.image, self.arrivals, self.classes)
    }

    /// Ends one migration, and sees that it left a valid world.
    pub(crate) fn settle(&mut self) -> Result {
        self.flush();
        self.classes.end_migration();
        self.image.despawn(std::mem::take(&mut self.despawned));
        self.image.validate()
    }

    fn flush(&mut self) {
        for ((role, name), edits) in std::mem::take(&mut self.writes) {
            let at =
                self.image.position((role, &name)).expect("only a column that is there is written");
            self.image.columns[at].edit(&edits);
        }
    }

    fn members(&mut self, role: Role, name: &str) -> Vec<Entity> {
        self.flush();
        self.image.column(role, name).into_iter().flat_map(Column::numbers).map(Entity).collect()
    }

    /// What the world calls a class.
    fn class_name(&self, class: &str) -> String {
        let mut known = self.image.of_role(Role::Class).map(|column| &*column.kind.name);
        let is_same = |saved: &&str| self.renames.of_class(saved) == self.renames.of_class(class);
        known.find(is_same).unwrap_or(class).to_owned()
    }

    /// A type's name, and then those that it had, unless the save knows it by the first.
    fn names<T: State>(&self) -> Vec<String> {
        let name = T::name();
        let arguments = &name[name.find('<').unwrap_or(name.len())..];
        let formerly = T::PAST.names_of("").filter(|_| !self.renames.knows(&name));
        [name.clone()]
            .into_iter()
            .chain(formerly.map(|former| format!("{former}{arguments}")))
            .collect()
    }

    fn extents<T: State>(&self) -> Vec<String> {
        self.names::<T>().iter().map(|name| format!("tickwright::Extent<{name}>")).collect()
    }

    fn write_all<T: Field>(&mut self, role: Role, names: &[String], values: Vec<T>) -> Result {
        self.flush();
        self.remove(role, names);
        (0..).zip(values).try_for_each(|(index, value)| self.write(role, names, index, &value))
    }

    /// The column that goes by the first of the names to be there.
    fn find(&self, role: Role, names: &[String]) -> Option<usize> {
        names.iter().find_map(|name| self.image.position((role, name)).ok())
    }

    /// The column as it would be with this type and its present name.
    fn recast<T: Field>(
        &mut self,
        role: Role,
        names: &[String],
        is_hierarchy: bool,
    ) -> Result<Column> {
        self.flush();
        let kind = Arc::new(ColumnType {
            role,
            name: names[0].clone(),
            is_hierarchy,
            schema: Schema::of::<T>(),
        });
        match self.find(role, names) {
            Some(at) => self.image.columns[at].converted(kind, &self.discarded),
            None => Ok(Column::empty(kind)),
        }
    }

    fn read<T: Field>(&mut self, role: Role, names: &[String]) -> Result<Vec<(u64, T)>> {
        let column = self.recast::<T>(role, names, false)?;
        column.cells().map(|(number, bytes)| Ok((number, T::from_bytes(bytes)?))).collect()
    }

    fn remove(&mut self, role: Role, names: &[String]) {
        if let Some(at) = self.find(role, names) {
            self.image.columns.remove(at);
        }
        self.adopted.clear();
    }

    /// Gives a column this type, so that it can be written, and says where it is.
    fn adopt<T: Field>(
        &mut self,
        role: Role,
        names: &[String],
        is_hierarchy: bool,
    ) -> Result<usize> {
        let is_adopted = self.adopted.get(&(role, names[0].clone())) == Some(&TypeId::of::<T>());
        if let Some(at) = self.find(role, &names[..1]).filter(|_| is_adopted) {
            return Ok(at);
        }
        let column = self.recast::<T>(role, names, is_hierarchy)?;
        if let Some(at) = self.find(role, names) {
            self.image.columns.remove(at);
        }
        let at = self.image.position(column.kind.place()).unwrap_or_else(|at| at);
        self.image.columns.insert(at, column);
        self.adopted.insert((role, names[0].clone()), TypeId::of::<T>());
        Ok(at)
    }

    fn write<T: Field>(&mut self, role: Role, names: &[String], number: u64, value: &T) -> Result {
        self.adopt::<T>(role, names, false)?;
        let bytes = readable(value)?;
        self.writes.entry((role, names[0].clone())).or_default().insert(number, Some(bytes));
        Ok(())
    }
}

/// The bytes of a value that does not nest too deep to be read again.
fn readable<T: Field>(value: &T) -> Result<Vec<u8>> {
    let bytes = value.to_bytes();
    T::from_bytes(&bytes).map(|_| bytes)
}

fn by_entity<T>(cells: Vec<(u64, T)>) -> BTreeMap<Entity, T> {
    cells.into_iter().map(|(number, value)| (Entity(number), value)).collect()
}

struct Discarded(BTreeSet<String>);

impl Target for Discarded {
    fn discards(&self, field: &str) -> bool {
        self.0.contains(field)
    }
}
