//! An event on its way over a bus, and how subscribers see it.

use std::sync::Arc;

use super::endpoint::Member;
use super::event::{Event, PackedEvent};
use crate::entity::Entity;
use crate::error::Result;
use crate::state::{Schema, State, TypeKey, Value};

/// What a subscriber to predicted events is told.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prediction {
    /// A tick emitted the event, for the first time.
    Happened,
    /// A re-run no longer emits it.
    Cancelled,
}

/// An event of any type, for a subscriber to everything.
pub struct AnyEvent<'a>(pub(super) &'a Notice);

/// Which of a bus's subscribers hear an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Audience {
    /// Both sorts: the event is final, and was not predicted.
    All,
    /// Subscribers to confirmed events: the others have heard it as a prediction.
    Confirmed,
    /// Subscribers to predicted events, who are told that it happened or was cancelled.
    Predicted(Prediction),
}

pub(super) struct Notice {
    pub event: PackedEvent,
    pub audience: Audience,
    pub source: Source,
}

pub(super) enum Source {
    Simulation(Arc<Member>),
    /// Emitted from outside: the type's name and schema, and the simulation whose bus it was put on.
    Outside(fn() -> (String, Schema), Option<Arc<Member>>),
}

impl Notice {
    pub fn prediction(&self) -> Prediction {
        match self.audience {
            Audience::Predicted(prediction) => prediction,
            _ => Prediction::Happened,
        }
    }

    pub fn is_from(&self, member: &Arc<Member>) -> bool {
        matches!(&self.source, Source::Simulation(from) | Source::Outside(_, Some(from)) if Arc::ptr_eq(from, member))
    }
}

impl AnyEvent<'_> {
    /// The name of its type.
    pub fn name(&self) -> String {
        match &self.0.source {
            Source::Simulation(member) => {
                member.rules.types.name(self.0.event.payload.key()).to_owned()
            }
            Source::Outside(describe, _) => describe().0,
        }
    }

    /// The event, if it is an `E`.
    pub fn get<E: State>(&self) -> Option<Event<E>> {
        (self.0.event.payload.key() == TypeKey::of::<E>()).then(|| self.0.event.unpack().ok())?
    }

    /// Its data.
    pub fn value(&self) -> Result<Value> {
        let payload = &self.0.event.payload;
        match &self.0.source {
            Source::Simulation(member) => member.rules.types.read_packed(payload),
            Source::Outside(describe, _) => describe().1.read(payload.bytes()),
        }
    }

    /// Who it is from.
    pub fn sender(&self) -> Option<Entity> {
        self.0.event.sender
    }

    /// Who it is for.
    pub fn target(&self) -> Option<Entity> {
        self.0.event.target
    }

    /// The name of the simulation whose tick emitted it, unless it came from outside.
    pub fn simulation(&self) -> Option<&str> {
        match &self.0.source {
            Source::Simulation(member) => Some(&member.name),
            Source::Outside(..) => None,
        }
    }
}
