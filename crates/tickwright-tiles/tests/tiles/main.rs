//! The map as state.

mod edits;
mod feeding;

use tickwright_core::math::UVec2;
use tickwright_core::{Result, Rules, Setup, Simulation, TickRate};
use tickwright_tiles::*;

const GROUND: LayerId = LayerId(0);
const WALLS: LayerId = LayerId(1);

fn tile(index: u32) -> TileId {
    TileId { set: 0, index }
}

/// A map with the two layers, and one set of 16 tiles that `describe` has added to.
fn blank_map(size: UVec2, describe: impl FnOnce(&mut TileSet)) -> Result<MapData> {
    let mut map = MapData::new(Map::new(size, UVec2::splat(16)));
    let mut set =
        TileSet::new("rock", UVec2::splat(16), Some(Sheet::new("rock.png", UVec2::splat(4))));
    describe(&mut set);
    map.add_tile_set(set)?;
    map.add_layer(Layer::of_tiles("ground"))?;
    map.add_layer(Layer::of_tiles("walls"))?;
    Ok(map)
}

fn start(map: MapData, rules: Rules) -> Result<Simulation> {
    let setup = Setup::new(TickRate::hz(60), rules.plugin(Tiles::plugin));
    setup.fill(move |world| map.install(world)).build("cave")
}
