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
        // The first column of the walls juts out of the map.
        let at = IVec2::new(below(6) as i32 - i32::from(layer == WALLS), below(6) as i32);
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

/// The cost and the shape of the cell that a place is in, if the grids reach there.
fn footing_at(world: &World, x: f64, y: f64) -> Result<Option<(u8, TileShape)>> {
    let at = world.resource::<GridLayout>()?.in_tiles(DVec2::new(x, y).extend(0.0));
    let UVec2 { x, y } = at.floor().as_ivec2().as_uvec2();
    let cost = world.grid::<Tile>()?.get(x, y).map(|tile| tile.cost);
    Ok(cost.zip(world.grid::<TileShape>()?.get(x, y).copied()))
}

const WALL: Option<(u8, TileShape)> = Some((0, TileShape::Full));
const FLOOR: Option<(u8, TileShape)> = Some((1, TileShape::Empty));

#[test]
fn the_grids_reach_all_that_is_solid_outside_the_map() -> Result {
    let mut map = map()?;
    let fences = Layer::new("collisions", LayerKind::Objects { sorts_by_height: false });
    let fences = map.add_layer(fences)?;
    let corners = [[-2.0, -1.0], [3.0, -1.0], [3.0, 0.0], [-2.0, 0.0]].map(DVec2::from);
    map.add_zone(Zone::new(fences, vec![corners.to_vec()]));
    map.set(GROUND, IVec2::new(2, 2), tile(BRICK))?;
    map.set(GROUND, IVec2::new(9, 0), tile(BRICK))?;
    map.set(GROUND, IVec2::new(0, 90_000), tile(0))?;
    let mut sim = start(map, rules())?;
    let world = sim.world_mut();
    assert_eq!(footing_at(world, -1.5, -0.5)?, WALL);
    assert_eq!(footing_at(world, 9.5, 0.5)?, WALL);
    assert_eq!(footing_at(world, -39.5, 50.5)?, None);

    world.set_tile(GROUND, IVec2::new(-40, 50), tile(BRICK))?;
    world.set_tile(WALLS, IVec2::ZERO, tile(0))?;
    world.edit_layer(WALLS, |layer| layer.origin = DVec2::new(70.0, -30.0))?;
    for (x, y) in [(-1.5, -0.5), (2.5, 2.5), (9.5, 0.5), (-39.5, 50.5), (70.5, -29.5)] {
        assert_eq!(footing_at(world, x, y)?, WALL);
        // Paths do not go round the end of a wall by leaving the map, and bodies can.
        let beside = if x == 2.5 { FLOOR } else { Some((0, TileShape::Empty)) };
        assert_eq!(footing_at(world, x, y + 1.0)?, beside);
    }

    let far = IVec2::new(9000, 0);
    let error = world.set_tile(GROUND, far, tile(BRICK)).err().ok_or("it is too far")?;
    assert!(error.message().contains("the limit is 8192"), "{error}");
    assert_eq!(Tiles::of(world)?.tile(GROUND, far), None);
    Ok(())
}

/// What a tile with these properties comes to, in a layer with this name and those.
fn footing_of(
    own: &[(&str, Property)],
    layer: &str,
    of_layer: &[(&str, Property)],
) -> Result<Option<(u8, TileShape)>> {
    let give = |properties: &mut Properties, all: &[(&str, Property)]| {
        for (name, value) in all {
            properties.set(*name, value.clone());
        }
    };
    let mut map = blank_map(UVec2::ONE, |set| give(&mut set.tile_mut(0).properties, own))?;
    map.layers_mut()[0].name = layer.into();
    give(&mut map.layers_mut()[0].properties, of_layer);
    map.set(GROUND, IVec2::ZERO, tile(0))?;
    footing_at(start(map, rules())?.world(), 0.5, 0.5)
}

#[test]
fn no_cost_lets_paths_through_a_wall() -> Result {
    let both = [("solid", true.into()), ("cost", 2.into())];
    let (solid, cost) = both.split_at(1);
    assert_eq!(footing_of(solid, "ground", cost)?, WALL);
    assert_eq!(footing_of(cost, "walls", &[])?, WALL);
    assert_eq!(footing_of(&both, "ground", &[])?, WALL);
    assert_eq!(footing_of(cost, "ground", &[])?, Some((2, TileShape::Empty)));
    Ok(())
}

#[test]
fn a_tile_says_what_it_is_in_any_of_the_usual_ways() -> Result {
    for name in ["solid", "Collides"] {
        for yes in [true.into(), 1.into(), "1".into(), "True".into()] {
            assert_eq!(footing_of(&[(name, yes)], "ladders", &[])?, WALL);
        }
        for no in [false.into(), 0.into(), "0".into(), "FALSE".into()] {
            assert_eq!(footing_of(&[(name, no)], "walls", &[])?, FLOOR);
        }
    }
    let one_way = Some((1, TileShape::OneWay));
    assert_eq!(footing_of(&[("one_way", true.into())], "ladders", &[])?, one_way);
    assert_eq!(footing_of(&[("OneWayPlatform", true.into())], "collisions", &[])?, one_way);
    assert_eq!(footing_of(&[("ladder", true.into())], "walls", &[])?, FLOOR);
    Ok(())
}

#[test]
fn a_cost_that_is_none_is_a_mistake_only_once_its_tile_is_painted() -> Result {
    let map = blank_map(UVec2::ONE, |set| set.tile_mut(5).properties.set("cost", 500))?;
    let mut sim = start(map, rules())?;
    let edit = sim.world_mut().set_tile(GROUND, IVec2::ZERO, tile(5));
    for error in [edit.err(), footing_of(&[("cost", 1.5.into())], "ground", &[]).err()] {
        let error = error.ok_or("it is painted")?;
        assert!(error.message().contains("of \"rock\": `cost` is a whole number"), "{error}");
    }
    Ok(())
}
