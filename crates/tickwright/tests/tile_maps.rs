//! A map with 2D physics, agents, saves, check mode and guests.

use tickwright::engine::read_level;
use tickwright::maps::Maps;
use tickwright::navigation::{Agent, Agents};
use tickwright::net::{Conditions, Hosting, Joining, Mode, SimulatedNetwork};
use tickwright::physics2d::{Body, Collider, Physics, Shape};
use tickwright::scene::Assets;
use tickwright::tiles::{Cell, EditTiles, GridLayout, LayerId, Tile, TileShape, Tiles};
use tickwright::{Compression, Session, prelude::*};

const SECONDS: f64 = 1.0 / 60.0;
const WALLS: LayerId = LayerId(0);
const PILLAR: [IVec2; 3] = [IVec2::new(2, 0), IVec2::new(2, 1), IVec2::new(2, 2)];

/// A ball on a pillar, which parts a walker from the far side.
const YARD: &str = r#"{ "defaultGridSize": 8,
  "defs": { "layers": [{ "uid": 1, "intGridValues": [{ "value": 1, "identifier": "wall" }] }, { "uid": 2 }] },
  "levels": [{ "identifier": "Yard", "iid": "yard", "pxWid": 40, "pxHei": 24, "layerInstances": [
    { "__type": "Entities", "layerDefUid": 2, "__cWid": 5, "__cHei": 3, "__gridSize": 8, "entityInstances": [
      { "__identifier": "Ball", "iid": "ball", "px": [20, -2], "__pivot": [0.5, 0.5], "width": 4, "height": 4,
        "fieldInstances": [{ "__identifier": "Solid", "__type": "Bool", "__value": true }] },
      { "__identifier": "Walker", "iid": "walker", "px": [0, 8], "__pivot": [0, 0], "width": 8, "height": 8 }] },
    { "__type": "IntGrid", "__identifier": "Walls", "layerDefUid": 1, "__cWid": 5, "__cHei": 3, "__gridSize": 8,
      "intGridCsv": [0, 0, 1, 0, 0,  0, 0, 1, 0, 0,  0, 0, 1, 0, 0] }] }] }"#;

#[derive(Class)]
struct Ball {
    body: Body,
    collider: Collider,
}

impl Default for Ball {
    fn default() -> Self {
        Self { body: Body::dynamic(), collider: Collider::circle(5.0) }
    }
}

#[derive(Class)]
struct Walker {
    agent: Agent,
}

impl Default for Walker {
    fn default() -> Self {
        Self { agent: Agent::new(0.3, 6.0) }
    }
}

/// After a second the top of the pillar goes, a wall is put outside the map, and the walker sets off.
fn crumble(
    tick: Tick,
    tiles: Tiles,
    mut walkers: Query<&mut Agent>,
    mut deferred: Deferred,
) -> Result {
    if tick.number() == 60 {
        deferred.set_tile(WALLS, PILLAR[1], Cell::EMPTY);
        deferred.set_tile(WALLS, PILLAR[2], Cell::EMPTY);
        deferred.set_tile(WALLS, IVec2::splat(-5), tiles.find_tile("wall")?);
        walkers.each(|_, walker| walker.go_to(DVec3::new(4.5, 1.5, 0.0)));
    }
    Ok(())
}

fn game() -> Rules {
    Rules::new().class::<Ball>().class::<Walker>().system(crumble)
}

fn with_others(rules: Rules) -> Rules {
    rules.plugin(Agents::on_grid::<Tile>(GridLayout::default())).plugin(Physics::new())
}

fn rules() -> Rules {
    with_others(game().plugin(Maps::new()))
}

fn build(rules: Rules) -> Result<Simulation> {
    let files: [(&str, &[u8]); 2] = [
        ("levels/yard.toml", b"name = 'yard'\nscene = '../world.ldtk#Yard'"),
        ("world.ldtk", YARD.as_bytes()),
    ];
    Ok(pollster::block_on(read_level(&Assets::embedded(&files), "levels/yard.toml"))?
        .build(rules)?)
}

fn place(world: &World, id: &str) -> DVec3 {
    world.get::<Transform>(world.find(id).unwrap()).unwrap().translation
}

#[test]
fn bodies_and_agents_meet_the_map_and_its_edits_whatever_the_order_of_plugins() -> Result {
    for rules in [rules(), with_others(game()).plugin(Maps::new())] {
        let mut sim = build(rules)?;
        let ball = sim.world().find("ball").ok_or("it is there")?;
        assert_eq!(
            sim.world().require::<Collider>(ball)?.shape,
            Shape::Rectangle { size: Vec2::splat(0.5) }
        );

        sim.run_ticks(60)?;
        assert!((place(sim.world(), "ball").y - 3.25).abs() < 0.05);
        sim.run_ticks(120)?;
        assert!((place(sim.world(), "ball").y - 1.25).abs() < 0.05);
        assert!(place(sim.world(), "walker").x > 4.3);
    }
    Ok(())
}

#[test]
fn edits_are_rewound_and_a_save_needs_no_map() -> Result {
    let mut sim = build(rules())?;
    sim.run_ticks(63)?;
    let hash = sim.hash();
    sim.rewind_to(58)?;
    assert!(Tiles::of(sim.world())?.tile(WALLS, PILLAR[2]).is_some());
    sim.run_ticks(5)?;
    assert_eq!(sim.hash(), hash);

    let mut restored = Save::from_bytes(&Save::new(&mut sim).to_bytes(Compression::default())?)?
        .restore(rules())?;
    restored.run_ticks(30)?;
    sim.run_ticks(30)?;
    assert_eq!(restored.hash(), sim.hash());
    Ok(())
}

#[test]
fn a_guest_has_the_map_and_its_edits_with_no_file() -> Result {
    for mode in [Mode::State, Mode::Inputs] {
        let network = SimulatedNetwork::new("a seed");
        network.set_conditions(Conditions::new().delay(0.06).loss(0.05));
        let mut server =
            Session::serve(Hosting::new().mode(mode).start(build(rules())?, network.server())?);
        let mut guest = Session::join(Joining::new(rules()), network.client())?;
        for _ in 0..200 {
            network.advance(SECONDS);
            server.advance(SECONDS)?;
            guest.advance(SECONDS)?;
        }
        let world = guest.simulation().world();
        let cells = Vec::from_iter(Tiles::of(world)?.cells(WALLS).map(|(at, _)| at));
        assert_eq!(cells, [PILLAR[0], IVec2::splat(-5)], "{mode:?}");
        assert_eq!(
            world.grid::<TileShape>()?.iter().filter(|own| **own == TileShape::Full).count(),
            2,
            "{mode:?}"
        );
        assert_eq!(guest.stats().client.unwrap().desyncs, 0, "{mode:?}");
    }
    Ok(())
}
