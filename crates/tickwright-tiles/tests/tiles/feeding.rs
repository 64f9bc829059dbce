use tickwright_core::math::{DVec2, IVec2, Vec2};
use tickwright_core::{Deferred, Random, Tick, World};

use super::*;

const BRICK: u32 = 1;
const SLOPE: u32 = 2;
const PLANK: u32 = 3;
const MUD: u32 = 4;

fn rules() -> Rules {
    Rules::new().grid::<Tile>().grid::<TileShape>()
}

/// Its layer of walls is half a cell to the right, and a second set has trees of two cells by two.
fn map() -> Result<MapData> {
    let mut map = blank_map(UVec2::splat(6), |set| {
        set.tile_mut(BRICK).properties.set("Solid", true);
        set.tile_mut(SLOPE).outline = vec![vec![Vec2::ZERO, Vec2::X, Vec2::ONE]];
        set.tile_mut(PLANK).class = "OneWay".into();
        set.tile_mut(MUD).properties.set("cost", 3);
    })?;
    let mut trees =
        TileSet::new("trees", UVec2::splat(32), Some(Sheet::new("trees.png", UVec2::ONE)));
    trees.tile_mut(0).outline =
        vec![vec![Vec2::splat(0.5), Vec2::new(1.0, 0.5), Vec2::ONE, Vec2::new(0.5, 1.0)]];
    map.add_tile_set(trees)?;
    map.layers_mut()[1].origin = DVec2::new(0.5, 0.0);
    Ok(map)
}

/// Each cell's cost, and its shape with any outline written out.
fn grids(world: &World) -> Result<Vec<(u8, String)>> {
    let TileOutlines(outlines) = world.resource()?;
    let describe = |shape: &TileShape| match shape {
        TileShape::Outline(number) => format!("{:?}", outlines[usize::from(*number)]),
        plain => format!("{plain:?}"),
    };
    let costs = Vec::from_iter(world.grid::<Tile>()?.iter().map(|tile| tile.cost));
    Ok(costs.into_iter().zip(world.grid::<TileShape>()?.iter().map(describe)).collect())
}

#[test]
fn edits_leave_the_grids_as_a_new_map_would() -> Result {
    let mut map = map()?;
    let mut sim = start(map.clone(), rules())?;
    let mut random = Random::new("edits");
    let mut below = |end: u32| (random.float() * f64::from(end)) as u32;
    for step in 0..300 {
        let layer = LayerId(below(2) as u16);
        let at = IVec2::new(below(8) as i32 - 1, below(8) as i32 - 1);
        let flips =
            Flips { horizontal: below(2) == 0, vertical: below(2) == 0, diagonal: below(2) == 0 };
        let cell = match below(12) {
            index @ 0..5 => Cell::new(tile(index), flips),
            5 => Cell::new(TileId { set: 1, index: 0 }, flips),
            _ => Cell::EMPTY,
        };
        sim.world_mut().set_tile(layer, at, cell)?;
        map.set(layer, at, cell)?;
        if step % 10 == 0 {
            assert_eq!(
                grids(sim.world())?,
                grids(start(map.clone(), rules())?.world())?,
                "step {step}"
            );
        }
    }
    Ok(())
}

#[test]
fn a_large_tile_is_solid_where_its_outline_is() -> Result {
    let mut sim = start(map()?, rules())?;
    let world = sim.world_mut();
    world.set_tile(GROUND, IVec2::ZERO, TileId { set: 1, index: 0 })?;
    world.set_tile(GROUND, IVec2::new(2, 0), tile(PLANK))?;
    world.set_tile(GROUND, IVec2::new(3, 0), tile(MUD))?;
    let unusual =
        grids(world)?.into_iter().enumerate().filter(|(_, cell)| *cell != (1, "Empty".into()));
    assert_eq!(
        Vec::from_iter(unusual),
        [(2, (1, "OneWay".into())), (3, (3, "Empty".into())), (7, (0, "Full".into()))]
    );
    Ok(())
}

#[test]
fn a_layer_stays_solid_while_hidden_and_can_be_opened() -> Result {
    let mut sim = start(map()?, rules())?;
    let world = sim.world_mut();
    let walls = |world: &World| {
        Ok::<_, tickwright_core::Error>(grids(world)?.iter().filter(|(cost, _)| *cost == 0).count())
    };
    world.set_tile(WALLS, IVec2::ZERO, tile(0))?;
    world.show_layer(WALLS, false)?;
    assert_eq!(walls(world)?, 2);
    world.edit_layer(WALLS, |layer| layer.origin = DVec2::ZERO)?;
    assert_eq!(walls(world)?, 1);
    world.edit_layer(WALLS, |layer| layer.properties.set("solid", false))?;
    assert_eq!(walls(world)?, 0);
    Ok(())
}

#[test]
fn steady_edits_allocate_nothing() -> Result {
    let toggle = |tick: Tick, mut deferred: Deferred| {
        let index = [0, BRICK, MUD][tick.number() as usize % 3];
        deferred.set_tile(GROUND, IVec2::new(2, 2), tile(index));
    };
    let mut sim = start(map()?, rules().system(toggle))?;
    sim.run_ticks(200)?;
    let allocations = allocation_counter::measure(|| sim.run_ticks(30).map(drop).unwrap());
    assert_eq!(allocations.count_total, 0);
    Ok(())
}
