//! What `tickwright-net` needs of a world and a simulation, with the game's types erased. None of it
//! is part of the API: the two crates are released together.

mod hierarchies;
mod layout;
mod messages;
mod platforms;
mod record;
mod sightings;
mod write;

use std::any::{Any, TypeId};
use std::sync::Arc;

pub use hierarchies::*;
pub use layout::{Header, Key, Layout, PageKind, Secrecy};
pub use messages::*;
pub use platforms::{find_platforms_by, platform_of};
pub use record::Record;
pub use write::{Batch, Replica, Written};

pub use crate::events::{Audience, Queued};
pub use crate::journal::SeatInputs;
pub use crate::matching::EarlierReports;
use crate::registry::AsResource;
pub use crate::simulation::{Correction, Smoothing, Still, culprit::*, remote::*};
pub use crate::state::Packed;
use crate::{Hash, Result, Rules, Stage, State, System, TickRate, World};

/// Changes a value that rules carry for another crate. It is not in the fingerprint.
pub fn annex<T: Any + Clone + Default + Send + Sync>(
    rules: Rules,
    change: impl FnOnce(&mut T),
) -> Rules {
    let mut value = T::clone(&annex_of(&rules));
    change(&mut value);
    rules.with(|book| book.annexes.insert(TypeId::of::<T>(), Arc::new(value)))
}

/// Reads it.
pub fn annex_of<T: Any + Default + Send + Sync>(rules: &Rules) -> Arc<T> {
    let known = rules.0.annexes.get(&TypeId::of::<T>());
    known.and_then(|value| value.clone().downcast().ok()).unwrap_or_default()
}

/// Adds a resource whose first value is made anew for each world.
pub fn resource_from<T: State>(rules: Rules, make: fn(&mut World) -> Result<T>) -> Rules {
    rules.with(|book| {
        let resource = book.register::<AsResource<T>>();
        book.on_start(Some(resource), move |world| {
            make(world).and_then(|value| world.insert_resource(value))
        });
    })
}

/// Adds a system that runs before all others.
pub fn system_first<M>(rules: Rules, system: impl System<M>) -> Rules {
    rules.system_in(Stage::Global, system).with(|book| book.move_last_system_first())
}

/// The game's name and version, and a fingerprint that leaves out the tick rate.
pub fn identity(rules: &Rules) -> (String, u32, Hash) {
    (rules.0.game.clone(), rules.0.version, rules.0.fingerprint(TickRate::hz(1)))
}
