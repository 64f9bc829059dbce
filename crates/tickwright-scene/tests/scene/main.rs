//! Assets and scenes, on small files that the tests make.

mod animation;
mod bad_models;
mod cache;
mod clip_players;
#[cfg(all(feature = "draco", feature = "ktx2", feature = "meshopt", feature = "webp"))]
mod compressed;
mod copies;
mod crowds;
mod extensions;
mod fixture;
mod following;
mod memory;
mod models;
mod nodes;
mod packed;
mod particles;
mod paths;
mod picking;
mod pools;
mod preload;
mod reparenting;
#[cfg(feature = "sprites")]
mod sprites;
mod state;
mod weights;
