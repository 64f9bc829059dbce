//! Paths on a grid of tiles.
//!
//! The tiles are state: a `Grid` of [`Tile`](crate::Tile), or of a game's own [`Terrain`](crate::Terrain). All else is worked out from
//! them by [`GridPaths`], and patched as they change.
//!
//! | File | Job |
//! |---|---|
//! | `paths.rs` | The derived data, which follows the tiles |
//! | `map.rs` | What it can be asked |
//! | `graph.rs` | The tiles as nodes and steps, for an agent of one size |
//! | `regions.rs` | Which nodes are connected |
//! | `astar.rs`, `field.rs`, `queue.rs` | The searches |
//! | `field_cache.rs` | The flow fields that are kept |
//! | `sweep.rs` | Straight lines, smoothing, and sliding along walls |
//! | `ground.rs` | Agents on it |

mod astar;
mod field;
mod field_cache;
mod graph;
mod ground;
mod map;
mod paths;
mod queue;
mod regions;
mod sweep;

pub use astar::GridPath;
pub use field_cache::FlowField;
pub use ground::Footing;
pub use map::TileMap;
pub use paths::GridPaths;
