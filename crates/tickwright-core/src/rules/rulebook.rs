//! What [`Rules`](super::Rules) gather, in the form that a world looks things up in.

use std::any::{Any, TypeId};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use super::constants::Constant;
use super::phase::PhaseSpec;
use super::type_table::TypeTable;
use super::types::TypeSpec;
use super::*;
use crate::error::error;
use crate::events::{EventQueue, Listeners};
use crate::players::{InputSpec, Seats};
use crate::query::Monitors;
use crate::snapshot::{Description, MigrationFn};
use crate::state::{Schema, TypeKey};
use crate::store::{ColumnId, Values};
use crate::world::{DerivationSpec, Id, IdAllocator, Minted, OpaqueSpec, Tags};
use crate::{ChildOf, Error, Inanimate, Origin, Random, Result};

#[derive(Clone, Default)]
pub struct Rulebook {
    pub game: String,
    pub version: u32,
    /// By the version that each starts from.
    pub migrations: BTreeMap<u32, MigrationFn>,
    pub discarded: BTreeSet<String>,
    /// Worked out when it is first asked for.
    pub description: OnceLock<Description>,
    pub on_error: OnError,
    pub id_allocator: Option<IdAllocator>,
    pub columns: Vec<ColumnSpec>,
    by_kind: TypeTable,
    /// The relations that are hierarchical.
    pub hierarchies: Vec<ColumnId>,
    /// The columns besides the entities' that a despawn takes a value from: those with no index, and
    /// those with one.
    pub unindexed: Vec<ColumnId>,
    pub indexed: Vec<ColumnId>,
    /// Those of them whose value it keeps for an `Out` monitor, and where.
    pub keepsakes: Vec<(ColumnId, ColumnId)>,
    /// The classes that have a destroy hook.
    pub mourned: Vec<usize>,
    pub types: BTreeMap<TypeKey, TypeSpec>,
    /// Those, and the types of their fields.
    pub(super) names: BTreeMap<TypeKey, TypeId>,
    pub monitors: Monitors,
    /// In the order they run.
    pub systems: Vec<SystemSpec>,
    pub(super) last_system: Option<usize>,
    pub classes: Vec<ClassSpec>,
    pub updates: Vec<HookGroup>,
    pub listeners: BTreeMap<TypeKey, Listeners>,
    pub phases: BTreeMap<TypeKey, PhaseSpec>,
    pub input: Option<InputSpec>,
    pub derivations: Vec<DerivationSpec>,
    pub opaques: Vec<OpaqueSpec>,
    pub constants: Vec<Constant>,
    pub(super) constant_places: TypeMap<usize>,
    /// Constants that a system reads, and the error if one is never added.
    pub(super) wanted: Vec<(TypeId, Error)>,
    /// The names of each table's rows.
    pub tables: BTreeMap<String, BTreeSet<String>>,
    pub starts: Vec<Start>,
    pub locators: Vec<fn(&World, Entity, f64) -> Option<DVec3>>,
    pub orienters: Vec<fn(&World, Entity, f64) -> Option<Quat>>,
    /// What other crates keep with the rules, by its type.
    pub annexes: TypeMap<Arc<dyn Any + Send + Sync>>,
    pub(super) faults: Vec<Error>,
}

/// Something that every new world is given.
#[derive(Clone)]
pub struct Start {
    /// The resource that it gives a value. With none, it pushes the first phase.
    pub resource: Option<ColumnId>,
    pub run: Arc<dyn Fn(&mut World) -> Result + Send + Sync>,
}

impl Rulebook {
    pub fn new() -> Self {
        let mut book = Self { version: 1, ..Self::default() };
        let columns = [
            book.add(ColumnSpec::new(Role::Entity, "origin".into(), || {
                Box::new(Values::<Origin>::by_entity(None))
            })),
            book.add(ColumnSpec::new(Role::Id, "text".into(), Id::column)),
            book.add(ColumnSpec::new(Role::Entity, "tags".into(), Tags::column)),
            book.register::<AsResource<Random>>(),
            book.register::<AsResource<EventQueue>>(),
            book.register::<AsResource<Phases>>(),
            book.register::<AsResource<Seats>>(),
            book.register::<AsResource<Minted>>(),
        ];
        assert_eq!(columns, [ENTITIES, IDS, TAGS, RANDOM, EVENTS, PHASES, SEATS, MINTED]);
        book.register::<AsComponent<Inanimate>>();
        book.register::<AsRelation<ChildOf>>();
        book.add_seat_statuses();
        book
    }

    /// Every mistake in the rules, as one error.
    pub fn validate(&self) -> Result {
        let missing = self.wanted.iter().filter(|(id, _)| !self.constant_places.contains_key(id));
        let mut faults: Vec<_> =
            self.faults.iter().chain(missing.map(|(_, e)| e)).cloned().collect();
        faults.extend(self.migrations.range(self.version..).map(|(from, _)| {
            let version = self.version;
            error!(Rules, "there is a migration from version {from}, but the rules are version {version}; raise `.version(…)`")
        }));
        match faults.len() {
            0 => Ok(()),
            1 => Err(faults.remove(0)),
            count => Err(error!(Rules, "the rules have {count} mistakes").caused_by(faults)),
        }
    }

    pub fn fault(&mut self, fault: Error) {
        if self.faults.iter().all(|known| known.to_string() != fault.to_string()) {
            self.faults.push(fault);
        }
    }

    #[inline]
    pub fn find<K: Kind>(&self) -> Option<ColumnId> {
        self.by_kind.get::<K>()
    }

    /// The column, or an error that says how to register it.
    #[inline]
    pub fn column<K: Kind>(&self) -> Result<ColumnId> {
        self.find::<K>().ok_or_else(unregistered::<K>)
    }

    pub fn column_by_key(&self, key: u128) -> Option<ColumnId> {
        self.columns.iter().position(|spec| spec.key == key).map(|at| ColumnId(at as u32))
    }

    /// The column of a role by its type's name, or an error that offers the nearest.
    pub fn column_named(&self, role: Role, name: &str) -> Result<ColumnId> {
        let found = self.public_columns(role).find(|(_, spec)| spec.name == name);
        let known = self.public_columns(role).map(|(_, spec)| &spec.name);
        found.map(|(column, _)| column).ok_or_else(|| Error::unknown_name(role.word(), name, known))
    }

    /// The columns of a role, without the engine's own.
    pub fn public_columns(&self, role: Role) -> impl Iterator<Item = (ColumnId, &ColumnSpec)> {
        let all = (0..).map(ColumnId).zip(&self.columns);
        all.filter(move |(_, spec)| spec.role == role && !spec.name.starts_with("tickwright::"))
    }

    /// The schema of a component, relation or resource.
    pub fn schema(&self, column: ColumnId) -> &Schema {
        &self.types[&TypeKey::of_name(&self.columns[column.index()].name)].schema
    }

    pub fn register<K: Kind>(&mut self) -> ColumnId {
        if let Some(column) = self.find::<K>() {
            return column;
        }
        self.add_type::<K::Named>();
        let spec = ColumnSpec {
            relation: K::RELATION,
            ..ColumnSpec::new(K::ROLE, K::name(), K::empty_column)
        };
        let column = self.add(spec);
        self.by_kind.insert::<K>(column);
        if K::RELATION.is_some_and(|relation| relation.is_hierarchy()) {
            self.hierarchies.push(column);
        }
        column
    }

    pub(super) fn add(&mut self, spec: ColumnSpec) -> ColumnId {
        let column = ColumnId(self.columns.len() as u32);
        if spec.role == Role::Relation || column == TAGS {
            self.indexed.push(column);
        } else if spec.role.is_mortal() && column != ENTITIES {
            self.unindexed.push(column);
        }
        self.columns.push(spec);
        column
    }

    pub fn on_start(
        &mut self,
        resource: Option<ColumnId>,
        run: impl Fn(&mut World) -> Result + Send + Sync + 'static,
    ) {
        self.starts.push(Start { resource, run: Arc::new(run) });
    }
}

#[cold]
fn unregistered<K: Kind>() -> Error {
    let (noun, name, [before, after]) = (K::ROLE.word(), K::name(), K::REGISTER);
    let written = K::spelling();
    error!(
        Unregistered,
        "the rules do not know the {noun} `{name}`; add `{before}{written}{after}` to them"
    )
}
