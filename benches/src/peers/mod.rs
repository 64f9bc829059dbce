//! The outside references. Each uses its fastest documented API, and where a library offers two
//! kinds of storage for a job, both compete.

pub mod bare;
pub mod bare_crowd;
pub mod bare_drawing;
pub mod bare_flight;
pub mod bare_grid;
pub mod bevy_ecs;
pub mod bevy_ggrs;
pub mod bevy_replicon;
pub mod flecs;
pub mod hecs;
pub mod hecs_columns;
pub mod mixed;
pub mod pathfinding;
pub mod polyanya;
pub mod postcard;
pub mod rapier;
pub mod rapier_caves;
pub mod rapier_level;
