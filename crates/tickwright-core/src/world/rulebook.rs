//! What [`Rules`](crate::Rules) gather, in the form that a world looks things up in.
//!
//! A world holds its rulebook, and the rulebook holds functions of a world. `world/mod.rs` says
//! why.

use std::any::{Any, TypeId};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use super::World;
use super::callbacks::{
    ClassSpec, HookGroup, InputSpec, Listeners, OpaqueSpec, PhaseSpec, Start, SystemSpec,
};
use super::constants::Constant;
use super::derivation::DerivationSpec;
use super::level_data::LevelData;
use super::site::OnError;
use crate::entity::Entity;
use crate::error::{Error, Result, error};
use crate::events::EventTypes;
use crate::id::IdAllocator;
use crate::image::Description;
use crate::matching::Monitors;
use crate::math::{DVec3, Quat};
use crate::migration::MigrationFn;
use crate::registry::{Columns, Kind, Message, Types};
use crate::state::{Schema, State, TypeKey};
use crate::store::ColumnId;
use crate::type_map::TypeMap;

#[derive(Clone, Default)]
pub struct Rulebook {
    pub game: String,
    pub version: u32,
    pub on_error: OnError,

    // What can be stored.
    pub columns: Columns,
    pub types: Types,
    pub monitors: Monitors,

    // The game's code.
    /// In the order they run.
    pub systems: Vec<SystemSpec>,
    /// The place in `systems` of the one that was added last.
    pub(crate) last_system: Option<usize>,
    /// Whether the systems that are being added are never predicted.
    pub(crate) adds_unpredicted: bool,
    pub classes: Vec<ClassSpec>,
    /// Whether any class has one. If not, a despawn need not ask for its entity's class.
    pub has_destroy_hooks: bool,
    /// The behaviours' update hooks.
    pub updates: Vec<HookGroup>,
    pub listeners: BTreeMap<TypeKey, Listeners>,
    pub phases: BTreeMap<TypeKey, PhaseSpec>,
    pub input: Option<InputSpec>,
    pub derivations: Vec<DerivationSpec>,
    pub opaques: Vec<OpaqueSpec>,
    pub starts: Vec<Start>,
    pub id_allocator: Option<IdAllocator>,
    pub locators: Vec<fn(&World, Entity, f64) -> Option<DVec3>>,
    pub orienters: Vec<fn(&World, Entity, f64) -> Option<Quat>>,

    // Constant data.
    pub constants: Vec<Constant>,
    /// Each constant's place in `constants`, by its type.
    pub(super) constant_places: TypeMap<usize>,
    /// Constants that a system reads, and the error if one is never added.
    pub(super) wanted: Vec<(TypeId, Error)>,
    /// What the level has added. It has been laid over `constants`.
    pub level_data: Option<Arc<LevelData>>,
    /// Whether that includes the level's prefabs.
    pub keeps_prefabs: bool,
    /// What other crates keep with the rules, by its type.
    pub plugin_data: TypeMap<Arc<dyn Any + Send + Sync>>,

    // Loading old saves.
    /// By the version that each starts from.
    pub migrations: BTreeMap<u32, MigrationFn>,
    pub discarded: BTreeSet<String>,

    // Worked out from the rest when they are first asked for.
    pub(super) description: OnceLock<Description>,
    event_types: OnceLock<Arc<EventTypes>>,

    /// Mistakes in the rules, which are reported when a simulation is built.
    pub(super) faults: Vec<Error>,
}

/// Looking things up.
impl Rulebook {
    /// The column of a kind, if the rules have one.
    #[inline]
    pub fn find<K: Kind>(&self) -> Option<ColumnId> {
        self.columns.find::<K>()
    }

    /// The column of a kind, or an error that says how to register it.
    #[inline]
    pub fn column<K: Kind>(&self) -> Result<ColumnId> {
        self.find::<K>().ok_or_else(unregistered::<K>)
    }

    /// The schema of a component, relation or resource.
    pub fn schema(&self, column: ColumnId) -> &Schema {
        let key = TypeKey::of_name(&self.columns[column.index()].name);
        &self.types.get(&key).expect("such a column is named for its type").schema
    }

    /// What the bus needs of these rules.
    pub fn event_types(&self) -> Arc<EventTypes> {
        let gather = || {
            let listened_to = self.listeners.keys().copied().collect();
            Arc::new(EventTypes { types: self.types.clone(), listened_to })
        };
        self.event_types.get_or_init(gather).clone()
    }

    /// Every mistake in the rules, as one error.
    pub fn validate(&self) -> Result {
        let mut faults = self.faults.clone();
        for (constant, if_missing) in &self.wanted {
            if !self.constant_places.contains_key(constant) {
                faults.push(if_missing.clone());
            }
        }
        for constant in &self.constants {
            faults.extend(self.check_references(constant).err());
        }
        let version = self.version;
        for (from, _) in self.migrations.range(version..) {
            faults.push(error!(
                Rules,
                "there is a migration from version {from}, but the rules are version {version}; raise `.version(…)`"
            ));
        }
        match faults.len() {
            0 => Ok(()),
            1 => Err(faults.remove(0)),
            count => Err(error!(Rules, "the rules have {count} mistakes").caused_by(faults)),
        }
    }
}

/// Adding to the rules.
impl Rulebook {
    /// Drops what was worked out from the rules, which are about to change.
    pub fn forget_summaries(&mut self) {
        self.description.take();
        self.event_types.take();
    }

    /// The column of a kind, which is added if there is none.
    pub fn register<K: Kind>(&mut self) -> ColumnId {
        if let Some(column) = self.find::<K>() {
            return column;
        }
        self.add_type::<K::Named>();
        self.columns.add_kind::<K>()
    }

    pub fn add_type<T: State>(&mut self) {
        for clash in self.types.add::<T>() {
            self.fault(clash);
        }
    }

    pub fn add_message<T: State>(&mut self, role: Message) {
        self.add_type::<T>();
        self.types.allow(TypeKey::of::<T>(), role);
    }

    /// Notes a mistake in the rules, once however often it is made.
    pub fn fault(&mut self, fault: Error) {
        if self.faults.iter().all(|known| known.to_string() != fault.to_string()) {
            self.faults.push(fault);
        }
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
    let noun = K::ROLE.word();
    let name = K::name();
    let [before, after] = K::REGISTER;
    let written = K::spelling();
    error!(
        Unregistered,
        "the rules do not know the {noun} `{name}`; add `{before}{written}{after}` to them"
    )
}
