//! Assets and scenes, on small files that the tests make.

mod animation;
mod bad_models;
mod cache;
mod copies;
mod crowds;
mod fixture;
mod following;
mod memory;
mod models;
mod nodes;
mod paths;
mod picking;
mod pools;
mod preload;
mod state;
