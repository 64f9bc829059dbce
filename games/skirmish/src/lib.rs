//! A fleet battle, and the model of how to write a game on Tickwright.
//!
//! Each side deploys its ships, then gives them orders. Ships choose their own targets, and a side
//! breaks when it has lost too much of its tonnage.
//!
//! | Module | Shows |
//! |---|---|
//! | [`ships`] | components, classes, and constant data in a table |
//! | [`hangar`] | a behaviour, an operation and a hierarchy |
//! | [`radar`] | derived data: a spatial index |
//! | [`flight`] | systems on threads and on slices |
//! | [`gunnery`] | a relation with data, spawning from threads, and events |
//! | [`fleets`], [`wrecks`] | monitors, and a per-entity system |
//! | [`phases`], [`orders`] | the stack of phases, and commands |
//! | [`fog`] | what each player is sent over a network |
//! | [`bot`] | a player that is outside the simulation |
//! | `front` | crowds, orders by mouse, a HUD, effects, and a render pass of its own |

pub mod bot;
pub mod fleets;
pub mod flight;
pub mod fog;
#[cfg(feature = "window")]
pub mod front;
pub mod gunnery;
pub mod hangar;
pub mod orders;
pub mod phases;
pub mod radar;
pub mod ships;
pub mod wrecks;

use tickwright::prelude::*;

pub use self::bot::bots;
pub use self::phases::outcome;

/// The whole game. Systems run in the order in which they are listed.
pub fn rules() -> Rules {
    Rules::new()
        .game("skirmish")
        .table_from::<ships::Design>(ships::designs())
        .class::<ships::Ship>()
        .class::<ships::Carrier>()
        .resource(phases::Terms::default())
        .resource(phases::Decision::Open)
        .resource(fleets::Fleets::default())
        .resource(gunnery::Truce(true))
        .command::<orders::Order>()
        .join_data::<fleets::Admiral>()
        .first_phase(phases::Deploy::default())
        .phase::<phases::Battle>()
        .phase::<phases::Aftermath>()
        .system(fleets::enlist)
        .system(fleets::count_losses)
        .system(wrecks::leave_wrecks)
        .system(flight::steer)
        .system(flight::coast)
        .system(gunnery::pick_targets)
        .system(gunnery::fire)
        .system(gunnery::fly_shots)
        .each(wrecks::drift)
        .on(gunnery::take_hit)
        .event::<wrecks::Explosion>()
        .plugin(fog::fog)
        // Over a network. Ships and shots state the precisions of their own fields.
        .precision::<wrecks::Wreck>(0.1)
        .without_origins()
}
