//! 3D has no tiles. This answers the code that it shares with 2D, and compiles to nothing.

use tickwright_core::{Changes, Cursor, Entity, Result, World};

use super::index::Bounds;
use super::outcome::TileTouch;
use super::survey::ColliderSpec;
use super::{Cast, Hit};

#[derive(Default)]
pub struct Tiles;

impl Tiles {
    pub fn follow(cursor: Cursor) -> Cursor {
        cursor
    }

    pub fn catch_up(&mut self, _: &World, _: &Changes) -> Vec<Bounds> {
        Vec::new()
    }

    pub fn is_empty(&self) -> bool {
        true
    }

    pub fn digest(&self) -> u64 {
        0
    }

    pub fn problem(&self) -> Option<String> {
        None
    }

    pub fn is_piece(_: Entity) -> bool {
        false
    }

    pub fn spec(&self, _: Entity) -> Option<ColliderSpec> {
        None
    }

    pub fn each_within(&self, _: &Bounds, _: impl FnMut(Entity)) {}

    pub fn cast(&self, _: &Cast, _: f32, _: &mut dyn FnMut(Hit) -> f32) {}

    pub fn summarise(_: &World, _: &Bounds, _: &mut impl Extend<u8>) {}

    pub fn report(_: &mut World, _: Entity, _: TileTouch) -> Result {
        Ok(())
    }
}
