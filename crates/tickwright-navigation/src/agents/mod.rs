//! Agents: entities that go to a goal, round walls and each other.
//!
//! Each tick reads the world, works out a step for every agent that is awake, and only then writes. So
//! none sees another's move of the same tick, and their order does not matter.
//!
//! | File | Job |
//! |---|---|
//! | `agent.rs` | The components and events that a game sees |
//! | `plugin.rs` | Adding them to the rules |
//! | `ground.rs`, `on_mesh.rs` | What agents need of a grid or a mesh |
//! | `tick.rs` | The order of the steps below |
//! | `turn.rs` | The ticks in which agents steer |
//! | `roster.rs` | Which agents are awake, and where the others rest |
//! | `walker.rs` | One agent during a tick: reading it, and writing it back |
//! | `places.rs` | Where agents are in the world, and writing their moves |
//! | `parties.rs` | Those with one goal, and whether they have arrived or cannot |
//! | `shared_fields.rs` | A large party's way, by a flow field |
//! | `routes.rs`, `budget.rs` | The others' ways, by a path each |
//! | `throng.rs`, `avoidance.rs` | Keeping out of each other's way |
//! | `stepping.rs` | Moving, and joining the crowd at a goal |
//! | `coasting.rs` | Moving in the ticks between turns |
//! | `sketches.rs` | What the inspector can draw |

mod agent;
mod avoidance;
mod budget;
mod coasting;
mod ground;
#[cfg(feature = "mesh")]
mod on_mesh;
mod parties;
mod places;
mod plugin;
mod roster;
mod routes;
mod shared_fields;
mod sketches;
mod stepping;
mod throng;
mod tick;
mod turn;
mod walker;

pub use agent::{Agent, Arrived, Blocked, Goal, Jumping, Route, Status, Stride};
pub use ground::{Ground, Way};
pub use plugin::Agents;
