//! The game's code as the [`Rulebook`](super::Rulebook) keeps it: functions of a world, with their
//! types erased.
//!
//! Only the records are here. The traits that a game implements, and the code that makes these
//! records from them, are in `rules/` and `players/`, and beside the methods of the world that run
//! them.

use std::any::{Any, TypeId};
use std::sync::Arc;

use super::World;
use super::blob::AnyOpaque;
use super::site::Site;
use crate::entity::Entity;
use crate::error::Result;
use crate::events::PackedEvent;
use crate::journal::Command;
use crate::seat::Seat;
use crate::state::Packed;
use crate::store::ColumnId;
use crate::time::{Idle, Stage};

/// A system.
#[derive(Clone)]
pub struct SystemSpec {
    pub name: String,
    pub stage: Stage,
    /// Stands for the system in origins.
    pub key: u64,
    pub run: Arc<dyn Fn(&mut World, &Site<'_>) -> Result + Send + Sync>,
    pub idle: Option<Arc<dyn Fn(&World) -> Idle + Send + Sync>>,
    /// Whether predicted ticks run it. That changes no real tick, so it is not in the fingerprint.
    pub is_predicted: bool,
}

/// One of a behaviour's hooks.
#[derive(Clone)]
pub struct Hook {
    /// The behaviour's name, and its column.
    pub name: String,
    pub column: ColumnId,
    /// Stands for the hook in origins.
    pub key: u64,
    pub run: Arc<dyn Fn(&mut World, Entity, Option<&PackedEvent>) -> Result + Send + Sync>,
    pub idle: Option<fn(&World) -> Idle>,
}

/// Hooks of one class, in its order.
#[derive(Clone)]
pub struct HookGroup {
    pub class: ColumnId,
    pub hooks: Vec<Hook>,
}

impl HookGroup {
    pub(crate) fn add(groups: &mut Vec<Self>, class: ColumnId, hook: Hook) {
        match groups.iter_mut().find(|group| group.class == class) {
            Some(group) => group.hooks.push(hook),
            None => groups.push(Self { class, hooks: vec![hook] }),
        }
    }
}

/// A class.
#[derive(Clone)]
pub struct ClassSpec {
    pub name: &'static str,
    pub former_names: &'static [&'static str],
    pub tags: &'static [&'static str],
    /// The column that says which entities are members.
    pub column: ColumnId,
    pub parts: Vec<Part>,
    /// One for each behaviour that has a create or a destroy hook, in the class's order.
    pub lifecycles: Vec<Lifecycle>,
    pub operations: Vec<OperationSpec>,
}

/// A field of a class.
#[derive(Clone)]
pub struct Part {
    pub label: &'static str,
    pub column: ColumnId,
    pub default: Vec<u8>,
}

/// A behaviour's hooks for spawning and despawning.
#[derive(Clone)]
pub struct Lifecycle {
    pub create: Option<Hook>,
    pub destroy: Option<Hook>,
}

/// A behaviour's answer to one type of operation, `O`.
#[derive(Clone)]
pub struct OperationSpec {
    pub type_id: TypeId,
    /// The behaviour's column.
    pub column: ColumnId,
    /// An `Answer<O>`.
    pub answer: Arc<dyn Any + Send + Sync>,
}

/// Who hears one type of event.
#[derive(Clone, Default)]
pub struct Listeners {
    pub handlers: Vec<Handler>,
    pub behaviours: Vec<HookGroup>,
}

/// An event handler that belongs to no entity.
#[derive(Clone)]
pub struct Handler {
    pub(crate) name: String,
    /// Stands for the handler in origins.
    pub key: u64,
    pub(crate) run: Arc<dyn Fn(&mut World, &PackedEvent) -> Result + Send + Sync>,
}

/// A type of phase.
#[derive(Clone)]
pub struct PhaseSpec {
    /// Handles the command, or else ticks.
    pub run: fn(&Packed, &mut World, Option<&Command>) -> Result<PhaseRun>,
    pub idle: fn(&Packed, &World) -> Idle,
}

/// What came of running a phase.
pub struct PhaseRun {
    /// The phase's new state, which stands even if it failed.
    pub state: Packed,
    pub transition: Result<Transition>,
}

/// A change to the stack of phases.
pub struct Transition {
    /// Whether the phase that ran is popped.
    pub pops: bool,
    /// Pushes another phase, after any pop.
    pub push: Option<Box<dyn FnOnce(&mut World) -> Result>>,
}

/// The game's input type, erased.
#[derive(Clone)]
pub struct InputSpec {
    pub(crate) type_id: TypeId,
    pub(crate) name: String,
    /// An `fn(&I) -> I`.
    pub(crate) predict: Arc<dyn Any + Send + Sync>,
    /// Whether that is the game's, and not the default.
    pub has_custom_predictor: bool,
    /// A `Neutral<I>`.
    pub(crate) neutral: Arc<dyn Any + Send + Sync>,
    pub has_custom_neutral: bool,
    /// Makes the tick's real inputs readable, and predicts the others.
    pub apply: fn(&mut World, &[(Seat, Packed)]) -> Result,
    /// Whether a tick with no real input would leave every seat's as it is.
    pub is_steady: fn(&World) -> bool,
    pub forget: fn(&mut World, Seat),
    pub predict_packed: fn(&World, &Packed) -> Option<Packed>,
}

/// A type of opaque state.
#[derive(Clone)]
pub struct OpaqueSpec {
    pub name: &'static str,
    pub version: &'static str,
    pub(crate) type_id: TypeId,
    pub rebuild: fn(&World) -> Arc<dyn AnyOpaque>,
    pub(crate) load: fn(&[u8]) -> Result<Arc<dyn AnyOpaque>>,
}

/// Something that every new world is given.
#[derive(Clone)]
pub struct Start {
    /// The resource that it gives a value. With none, it pushes the first phase.
    pub resource: Option<ColumnId>,
    pub run: Arc<dyn Fn(&mut World) -> Result + Send + Sync>,
}

impl ClassSpec {
    pub fn has_destroy_hook(&self) -> bool {
        self.lifecycles.iter().any(|lifecycle| lifecycle.destroy.is_some())
    }
}
