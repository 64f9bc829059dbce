//! What has happened lately.

use std::collections::VecDeque;

use tickwright_core::{Entity, Event, Result, Rules, State, World};

use crate::{Address, Chart, ReferenceFrame};

const KEPT: usize = 256;
const USUALLY_READ: usize = 32;

/// Something that has happened in space. It is an event, sent by its entity, which drains in the next
/// tick. Loading is not state, so only a [`Bus`](tickwright_core::Bus)'s subscribers hear of that.
#[derive(State, Clone, Copy, Debug, PartialEq)]
#[state(name = "space::Happening")]
#[non_exhaustive]
pub enum Happening {
    /// An entity has come under another body's gravity, or under none.
    SphereChanged {
        /// The frame that it has left.
        from: ReferenceFrame,
        /// The one that it is in.
        to: ReferenceFrame,
    },
    /// One has come to rest on the ground.
    Landed {
        /// Where.
        site: ReferenceFrame,
        /// Its speed over the ground until then.
        speed: f64,
        /// Whether that was 12 m/s or more.
        is_hard: bool,
    },
    /// One has left the ground, under thrust or because its support has gone.
    LiftedOff {
        /// Where.
        site: ReferenceFrame,
    },
    /// A system has been loaded. That is not state.
    Loaded(Address),
    /// One has been unloaded.
    Unloaded(Address),
    /// A character's vessel has been despawned. It walks on, until the game removes it or gives it
    /// [another](crate::Verbs::set_vessel).
    VesselLost {
        /// What it belonged to.
        vessel: Entity,
    },
}

/// A line of the log.
#[derive(State, Clone, Copy, Debug, PartialEq)]
#[state(name = "space::Entry")]
#[non_exhaustive]
pub struct Entry {
    /// The number of the tick.
    pub tick: u64,
    /// Who it happened to.
    pub entity: Option<Entity>,
    /// What happened.
    pub happening: Happening,
}

#[derive(State, Clone, Default)]
#[state(name = "space::Log")]
pub struct Log(VecDeque<Entry>);

impl Log {
    pub fn add(&mut self, entry: Entry) {
        self.0.drain(..self.0.len().saturating_sub(KEPT - 1));
        self.0.push_back(entry);
    }
}

pub fn register(rules: Rules) -> Rules {
    rules.resource(Log::default()).event::<Happening>()
}

pub fn report(world: &mut World, entity: Entity, happening: Happening) -> Result {
    let entry = Entry { tick: world.tick().number(), entity: Some(entity), happening };
    world.resource_mut::<Log>()?.add(entry);
    world.emit(Event::new(happening).by(entity))
}

/// The log.
impl Chart<'_> {
    /// The latest entries, oldest first: as many as are asked for of the 256 that are kept, or else 32.
    ///
    /// Those about loading are not state, so this is for showing. Rules hear each [`Happening`] as an event.
    pub fn log(&self, count: impl Into<Option<usize>>) -> Result<Vec<Entry>> {
        let (now, loads) =
            (self.world.tick().number(), self.with_loaded(|loaded| loaded.log.clone()));
        let loads = loads.0.iter().filter(|entry| entry.tick <= now);
        let mut entries: Vec<_> = loads.chain(&self.world.resource::<Log>()?.0).copied().collect();
        entries.sort_by_key(|entry| entry.tick);
        let count = count.into().unwrap_or(USUALLY_READ).min(KEPT);
        Ok(entries.split_off(entries.len().saturating_sub(count)))
    }
}
