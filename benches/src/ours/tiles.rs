//! From an edited tile map to a frame's quads.

use tickwright::math::{DVec2, IVec2};
use tickwright::prelude::*;
use tickwright::scene::preparation::{Preparation, View};
use tickwright::scene::{Assets, Orthographic, Scene};
use tickwright::tiles::{EditTiles, Layer, LayerId, Map, MapData, TileId, TileSet, Tiles};

use super::setup;
use crate::harness::Contender;

const KINDS: u32 = 16;
const EDITS: usize = 20;
/// Tiles of 16 pixels, at twice their size.
const SCREEN: UVec2 = UVec2::new(1920, 1080);
const VIEW_HEIGHT: f32 = 1080.0 / 32.0;

/// Each run is of a frame that follows a tick.
struct Frames {
    name: &'static str,
    side: i32,
    sim: Simulation,
    random: Random,
    scene: Scene,
    preparation: Preparation,
}

/// One full layer with so many tiles each way, of which the middle is in view.
pub fn draw_tiles(name: &'static str, side: i32) -> Box<dyn Contender> {
    let build = || -> Result<_> {
        let map = map(side)?;
        let sim = setup(Rules::new().plugin(Tiles::plugin))
            .fill(move |world| map.install(world))
            .build("bench")?;
        let mut scene = Scene::new(&Assets::embedded(&[]));
        let eye = DVec2::splat(f64::from(side) / 2.0 + 0.25).extend(10.0);
        let camera = scene.add(Orthographic::default().height(VIEW_HEIGHT), Transform::at(eye))?;
        scene.set_active_camera(camera)?;
        scene.follow(&sim);
        Ok(Frames {
            name,
            side,
            sim,
            random: Random::new(1),
            scene,
            preparation: Preparation::default(),
        })
    };
    Box::new(build().expect("the map is valid"))
}

/// Its tiles are plain colours, which cost a frame the same as pictures and need no file.
fn map(side: i32) -> Result<MapData> {
    let mut map = MapData::new(Map::new(UVec2::splat(side as u32), UVec2::splat(16)));
    let mut set = TileSet::new("greys", UVec2::splat(16), None);
    for index in 0..KINDS {
        set.tile_mut(index).colour = Some([index as u8, index as u8, index as u8, 255]);
    }
    let set = map.add_tile_set(set)?;
    let layer = map.add_layer(Layer::of_tiles("ground"))?;
    for nth in 0..side * side {
        let tile = TileId { set, index: nth as u32 % KINDS };
        map.set(layer, IVec2::new(nth % side, nth / side), tile)?;
    }
    Ok(map)
}

impl Frames {
    /// The edits are anywhere on the map.
    fn tick(&mut self) -> Result {
        let Self { side, sim, random, .. } = self;
        for _ in 0..EDITS {
            let at = IVec2::new(random.whole(0..=*side - 1)?, random.whole(0..=*side - 1)?);
            let tile = TileId { set: 0, index: random.whole(0..=KINDS - 1)? };
            sim.world_mut().set_tile(LayerId(0), at, tile)?;
        }
        sim.run_ticks(1).map(drop)
    }
}

impl Contender for Frames {
    fn name(&self) -> &'static str {
        self.name
    }

    fn prepare(&mut self) {
        self.tick().expect("the tick succeeds");
    }

    fn run(&mut self) {
        self.scene.follow(&self.sim);
        self.preparation.gather(Some(&self.scene), &View::of(Some(&self.scene), SCREEN));
    }

    fn outcome(&mut self) -> u64 {
        self.preparation.quads().list().len() as u64
    }
}
