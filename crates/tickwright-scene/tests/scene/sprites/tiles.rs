//! Tile layers, as a scene follows and draws them.

use allocation_counter::measure;
use tickwright_core::math::IVec2;
use tickwright_tiles::{
    self as tiles, Cell, Decoration, EditTiles, Flips, Layer, LayerId, LayerKind, Map, MapData,
    Picture, Piece, TileId, TileSet,
};

use super::*;

const GROUND: LayerId = LayerId(0);

fn files() -> Memory {
    Memory::of([("tiles.png", numbered_png(16, 8))])
}

/// Tiles 0 to 7 are 4 pixels each way, and those of set 1 twice as high. Tile 7 is animated.
fn map(side: u32) -> MapData {
    let mut map = MapData::new(Map::new(UVec2::splat(side), UVec2::splat(4)));
    let sheet = |rows| Some(tiles::Sheet::new("tiles.png", UVec2::new(4, rows)));
    let mut set = TileSet::new("small", UVec2::splat(4), sheet(2));
    set.tile_mut(7).animation = [(1, 100), (2, 200)]
        .map(|(index, milliseconds)| tiles::Frame { index, milliseconds })
        .into();
    map.add_tile_set(set).unwrap();
    map.add_tile_set(TileSet::new("tall", UVec2::new(4, 8), sheet(1))).unwrap();
    map.add_layer(Layer::of_tiles("ground")).unwrap();
    map
}

fn tile(index: u32) -> TileId {
    TileId { set: 0, index }
}

fn with_map(map: MapData) -> Simulation {
    let setup = Setup::new(TickRate::hz(10), rules()).history(64).threads(1);
    setup.fill(move |world| map.install(world)).build("mapped").unwrap()
}

/// The column and the row in the image of what is shown at a place.
fn source(stage: &Stage, x: f64, y: f64) -> Option<[u8; 2]> {
    let [column, row, _, opacity] = stage.texel(x, y);
    (opacity > 0).then_some([column, row])
}

#[test]
fn tiles_are_flipped_animated_and_may_reach_into_the_view_from_outside() -> Result {
    let mut map = map(8);
    let flips = |horizontal, vertical, diagonal| Flips { horizontal, vertical, diagonal };
    let all = [
        Flips::NONE,
        flips(true, false, false),
        flips(false, true, false),
        flips(false, false, true),
        flips(true, false, true),
    ];
    for (x, flips) in (0..).zip(all) {
        map.set(GROUND, IVec2::new(x, 0), Cell::new(tile(0), flips))?;
    }
    map.set(GROUND, IVec2::new(-3, -3), tile(7))?;
    map.set(GROUND, IVec2::new(0, -11), TileId { set: 1, index: 2 })?;
    let (assets, held) = files().held_assets();
    let (mut sim, mut stage) = (with_map(map), Stage::new(&assets));
    assert!(stage.frame(&sim).is_empty() && stage.scene.is_loading());
    held.run();
    stage.look_at(DVec2::new(0.0, 0.5), 20.0);
    stage.frame(&sim);
    let second_pixels = [0.0, 1.0, 2.0, 3.0, 4.0].map(|x| source(&stage, x + 0.3, 0.9).unwrap());
    assert_eq!(second_pixels, [[1, 0], [2, 0], [1, 3], [0, 1], [0, 2]]);
    assert_eq!(source(&stage, 0.1, -9.1), Some([8, 0]));
    assert_eq!(
        stage.scene.pick_tile(down_at(0.1, -9.1)).map(|pick| pick.cell),
        Some(IVec2::new(0, -11))
    );
    assert_eq!(
        (stage.scene.pixels_per_unit(), stage.scene.map_bounds()),
        (4.0, Some([DVec2::ZERO, DVec2::splat(8.0)]))
    );

    for column in [4, 8, 8, 4] {
        sim.run_ticks(1)?;
        stage.frame(&sim);
        assert_eq!(source(&stage, -2.9, -2.1), Some([column, 0]));
    }
    Ok(())
}

#[test]
fn sprites_go_between_layers_and_are_sorted_with_decorations() -> Result {
    let mut map = map(8);
    let mut objects = Layer::new("objects", LayerKind::Objects { sorts_by_height: true });
    objects.order = 0;
    let objects = map.add_layer(objects)?;
    let mut roof = Layer::of_tiles("roof");
    roof.order = 1;
    let roof = map.add_layer(roof)?;
    map.set(GROUND, IVec2::ZERO, tile(0))?;
    map.set(roof, IVec2::ZERO, tile(3))?;
    map.add_decoration(Decoration::new(objects, tile(1), DVec2::ZERO, Vec2::ONE))?;
    let (mut sim, mut stage) = (with_map(map), Stage::new(&files().assets()));
    let sprite = |frame| Sprite::new("tiles.png#4x4").frame(frame).ordered(Order::Height);
    // Their lower edges are just below the decoration's, and just above.
    sim.spawn((at(0.0, 0.4, 0.0), sprite(2)))?;
    sim.spawn((at(0.0, 0.6, 0.0), sprite(0)))?;
    let columns = Vec::from_iter(stage.frame(&sim).iter().map(|quad| quad.first_texel % 16 / 4));
    assert_eq!(columns, [0, 0, 1, 2, 3]);

    let picked = |stage: &Stage| stage.scene.pick_tile(down_at(0.5, 0.5)).map(|pick| pick.layer);
    assert_eq!(picked(&stage), Some(roof));
    sim.world_mut().show_layer(roof, false)?;
    assert_eq!(stage.frame(&sim).len(), 4);
    assert_eq!(picked(&stage), Some(GROUND));
    Ok(())
}

#[test]
fn a_layer_with_parallax_scrolls_slower_and_a_picture_repeats() -> Result {
    let mut map = map(8);
    map.layers_mut()[0].parallax = Vec2::new(0.25, 1.0);
    map.set(GROUND, IVec2::ZERO, tile(1))?;
    let picture = Picture::new("tiles.png", UVec2::new(16, 8));
    let sky =
        tiles::Backdrop { picture, size: DVec2::new(4.0, 2.0), repeats_x: true, repeats_y: false };
    let mut sky = Layer::new("sky", LayerKind::Image(sky));
    sky.origin = DVec2::new(0.0, 3.0);
    map.add_layer(sky)?;
    let (sim, mut stage) = (with_map(map), Stage::new(&files().assets()));
    stage.look_at(DVec2::new(32.0, 0.0), 20.0);
    assert_eq!(stage.frame(&sim).len(), 1 + 6);
    assert_eq!(source(&stage, 24.1, 0.9), Some([4, 0]));
    assert!(stage.scene.pick_tile(down_at(24.1, 0.9)).is_some());
    assert_eq!([3.1, 5.1].map(|y| source(&stage, 41.1, y)), [Some([4, 7]), None]);
    Ok(())
}

#[test]
fn a_deeper_piece_covers_those_of_other_cells() -> Result {
    let mut map = map(8);
    let mut piece = Piece::new(tile(1), Flips::NONE);
    piece.offset = Vec2::new(4.0, 0.0);
    piece.depth = 1;
    let stack = map.stack(&[piece])?;
    map.set(GROUND, IVec2::ZERO, stack)?;
    map.set(GROUND, IVec2::X, tile(2))?;
    let mut stage = Stage::new(&files().assets());
    stage.frame(&with_map(map));
    assert_eq!(source(&stage, 1.1, 0.9), Some([4, 0]));
    assert_eq!(stage.scene.pick_tile(down_at(1.1, 0.9)).map(|pick| pick.tile), Some(tile(1)));
    Ok(())
}

#[test]
fn a_scene_that_has_followed_edits_and_rewinds_shows_what_a_new_one_does() -> Result {
    let assets = files().assets();
    let mut two_layers = map(8);
    two_layers.add_layer(Layer::of_tiles("top"))?;
    let (mut sim, mut random) = (with_map(two_layers), Random::new(3));
    let new_stage = || {
        let mut stage = Stage::new(&assets);
        stage.look_at(DVec2::ZERO, 200.0);
        stage
    };
    let mut stage = new_stage();
    for step in 0..150 {
        if random.chance(0.2)? {
            sim.rewind_to(sim.tick().saturating_sub(random.whole(1..=4)?))?;
        }
        let layer = LayerId(random.whole(0..=1)?);
        let at = IVec2::new(random.whole(-3..=3)?, random.whole(-3..=3)?) * 25;
        let shift = random.float();
        match random.whole(0..=9)? {
            index @ 0..8 => sim.world_mut().set_tile(layer, at, tile(index))?,
            8 => sim.world_mut().set_tile(layer, at, Cell::EMPTY)?,
            _ => sim.world_mut().edit_layer(layer, move |layer| layer.origin.x = shift)?,
        }
        sim.run_ticks(1)?;
        assert_eq!(stage.frame(&sim), new_stage().frame(&sim), "step {step}");
    }
    assert!(stage.frame(&sim).len() > 20);
    assert!(
        stage.frame(&crate::fixture::simulation()).is_empty() && stage.scene.map_bounds().is_none()
    );
    Ok(())
}

#[test]
fn a_large_map_costs_what_is_in_view_and_from_afar_has_a_quad_for_each_chunk() -> Result {
    let mut map = map(544);
    for nth in 0..544 * 544 {
        map.set(GROUND, IVec2::new(nth % 544, nth / 544), tile(0))?;
    }
    let (mut sim, mut stage) = (with_map(map), Stage::new(&files().assets()));
    stage.look_at(DVec2::splat(300.5), 20.0);
    for frame in 0..6 {
        sim.world_mut().set_tile(GROUND, IVec2::new(300, 300), tile(frame % 2))?;
        sim.run_ticks(1)?;
        let allocations = measure(|| assert_eq!(stage.frame(&sim).len(), 21 * 21));
        assert!(frame < 3 || allocations.count_total == 0, "{allocations:?} in frame {frame}");
    }
    stage.look_at(DVec2::splat(272.0), 600.0);
    assert_eq!(stage.frame(&sim).len(), 17 * 17);
    assert_eq!([300.5, 301.5].map(|y| source(&stage, 300.5, y)), [Some([6, 2]), Some([2, 2])]);
    sim.world_mut().set_tile(GROUND, IVec2::new(300, 300), Cell::EMPTY)?;
    stage.frame(&sim);
    assert_eq!(source(&stage, 300.5, 300.5), None);
    Ok(())
}
