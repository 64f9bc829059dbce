use std::collections::{BTreeMap, BTreeSet};

use tickwright_core::math::{IVec2, UVec2, Vec2};
use tickwright_core::{Cursor, Deferred, Result, Rules, Tick};

use super::*;

/// Far apart, on both sides of zero, and often in a chunk that exists.
fn scattered(step: u64) -> IVec2 {
    let mixed = step.wrapping_mul(0x2545_f491_4f6c_dd1d);
    let spread = [1, 1, 40, 1 << 24][step as usize % 4];
    IVec2::new((mixed >> 58) as i32 - 32, (mixed >> 40 & 63) as i32 - 32) * spread
}

fn dig(tiles: Tiles, tick: Tick, mut deferred: Deferred) -> Result {
    let layer = tiles.find_layer(["ground", "walls"][tick.number() as usize % 2])?;
    deferred.set_tile(layer, scattered(tick.number() / 2), tile(tick.number() as u32 % 16));
    Ok(())
}

#[test]
fn edits_anywhere_are_read_back_and_rewound() -> Result {
    let mut sim = start(blank_map(UVec2::splat(8), |_| {})?, Rules::new().system(dig))?;
    sim.run_ticks(400)?;
    let hash = sim.hash();
    sim.rewind_to(394)?;
    assert_eq!(Tiles::of(sim.world())?.tile(WALLS, scattered(199)), None);
    sim.run_ticks(6)?;
    assert_eq!(sim.hash(), hash);

    let tiles = Tiles::of(sim.world())?;
    let edits = (0..200).map(|step| (scattered(step), tile((step as u32 * 2 + 1) % 16).into()));
    let expected = BTreeMap::from_iter(edits.map(|(at, cell)| (at.to_array(), cell)));
    let found = BTreeMap::from_iter(tiles.cells(WALLS).map(|(at, cell)| (at.to_array(), cell)));
    assert_eq!(found, expected);
    assert!(expected.iter().all(|(at, cell)| tiles.cell(WALLS, IVec2::from(*at)) == *cell));
    Ok(())
}

#[test]
fn a_follower_is_told_of_just_the_cells_that_differ() -> Result {
    let mut map = blank_map(UVec2::splat(128), |_| {})?;
    for index in 0..128 * 128 {
        map.set(GROUND, IVec2::new(index % 128, index / 128), tile(0))?;
    }
    let mut sim = start(map, Rules::new())?;
    let mut cursor = MapChanges::follow(Cursor::new());
    assert!(MapChanges::new(cursor.read(sim.world())).is_other_map());

    sim.world_mut().set_tile(GROUND, IVec2::new(100, 37), tile(3))?;
    sim.world_mut().set_tile(GROUND, IVec2::new(5, 5), tile(0))?;
    sim.world_mut().show_layer(WALLS, false)?;
    let tiles = Tiles::of(sim.world())?;
    let changes = MapChanges::new(cursor.read(sim.world()));
    assert!(changes.cells(&tiles).map(|(_, at)| at).eq([IVec2::new(100, 37)]));
    assert!(changes.layers().eq([WALLS]));
    assert!(!changes.is_other_map() && changes.chunks().next().is_none());
    Ok(())
}

#[test]
fn a_tile_or_a_layer_that_the_map_lacks_is_an_error() -> Result {
    let mut sim =
        start(blank_map(UVec2::ONE, |set| set.tile_mut(2).class = "door".into())?, Rules::new())?;
    let world = sim.world_mut();
    for wrong in
        [tile(16), tile(1 << 20), TileId { set: 1, index: 0 }, TileId { set: 511, index: 0 }]
    {
        assert!(world.set_tile(GROUND, IVec2::ZERO, wrong).is_err(), "{wrong:?}");
    }
    assert!(world.set_tile(LayerId(2), IVec2::ZERO, tile(0)).is_err());

    let tiles = Tiles::of(world)?;
    assert_eq!(tiles.find_tile("door")?, tile(2));
    assert!(tiles.find_tile("doors").is_err_and(|error| error.message().contains("`door`")));
    assert!(tiles.find_layer("wall").is_err_and(|error| error.message().contains("`walls`")));
    Ok(())
}

#[test]
fn the_eight_flips_differ_and_can_be_undone() {
    let point = Vec2::new(0.125, 0.25);
    let mut seen = BTreeSet::new();
    for bits in 0..8 {
        let flips =
            Flips { horizontal: bits & 1 != 0, vertical: bits & 2 != 0, diagonal: bits & 4 != 0 };
        assert_eq!(flips.undo(flips.apply(point)), point);
        seen.insert((flips.apply(point) * 8.0).as_ivec2().to_array());
    }
    assert_eq!(seen.len(), 8);

    // Tiled turns a tile clockwise with these two, which takes its top left corner to the top right.
    let clockwise = Flips { horizontal: true, diagonal: true, ..Flips::NONE };
    assert_eq!(clockwise.apply(Vec2::Y), Vec2::ONE);
}
