//! Doors, through ticks, rewinds and saves.

use tickwright_files::{Compression, Save};

use crate::*;

const WEST: DVec3 = DVec3::new(-8.0, 0.0, 0.0);
const EAST: DVec3 = DVec3::new(8.0, 0.0, 0.0);

/// A wall along z, with a doorway from -2 to 2.
fn build_rooms(sim: &mut Simulation) -> Result {
    sim.spawn(floor(20.0))?;
    sim.spawn(block([-0.2, 0.0, -10.0], [0.2, 3.0, -2.0]))?;
    sim.spawn(block([-0.2, 0.0, 2.0], [0.2, 3.0, 10.0]))?;
    Ok(())
}

fn door(from_z: f64, to_z: f64) -> impl Bundle {
    (block([-0.05, 0.0, from_z], [0.05, 3.0, to_z]), Door { is_open: false })
}

fn set_open(sim: &mut Simulation, door: Entity, is_open: bool) -> Result {
    sim.world_mut().insert(door, Door { is_open })
}

#[test]
fn a_door_opens_and_closes_with_no_bake() -> Result {
    let mut sim = empty(MeshNavigation::new())?;
    build_rooms(&mut sim)?;
    let door = sim.spawn(door(-2.0, 2.0))?;
    let baked = mesh(&mut sim).tiles_baked();
    for is_open in [false, true, false, true] {
        set_open(&mut sim, door, is_open)?;
        let mesh = mesh(&mut sim);
        let west = mesh.locate(WEST)?;
        assert_eq!(mesh.path(WEST, EAST).is_ok(), is_open);
        assert_eq!(mesh.can_reach(west, mesh.locate(EAST)?), is_open);
        assert_eq!(mesh.is_clear(west, EAST), is_open);
        assert_eq!(mesh.slide(west, DVec2::X * 16.0).place.x > 0.0, is_open);
        assert_eq!(mesh.polygons().all(|polygon| !polygon.is_closed), is_open);
        assert_eq!(mesh.tiles_baked(), baked);
    }
    assert_same_from_nothing(&mut sim);
    Ok(())
}

#[test]
fn a_path_goes_round_the_closed_leaf_of_a_double_door() -> Result {
    let mut sim = empty(MeshNavigation::new())?;
    build_rooms(&mut sim)?;
    let leaves = [sim.spawn(door(-2.0, 0.0))?, sim.spawn(door(0.0, 2.0))?];
    for (open, z) in [(0, -0.4), (1, 0.4)] {
        set_open(&mut sim, leaves[open], true)?;
        set_open(&mut sim, leaves[1 - open], false)?;
        assert_near(mesh(&mut sim).path(WEST, EAST)?.waypoints[0].place.z, z, 1e-9);
    }
    Ok(())
}

#[test]
fn a_door_may_be_a_scaled_box_whose_leaf_is_a_child() -> Result {
    let mut sim = empty(MeshNavigation::new())?;
    build_rooms(&mut sim)?;
    let frame = Transform { scale: Vec3::new(0.2, 3.0, 4.0), ..Transform::at(DVec3::Y * 1.5) };
    let door = sim.spawn((frame, Door::default()))?;
    let leaf = sim.spawn((Transform::IDENTITY, Collider::default(), Pair::new(ChildOf, door)))?;
    assert_eq!(length(&mut sim, WEST, EAST), Err(NoPath::Unreachable));

    let baked = mesh(&mut sim).tiles_baked();
    set_open(&mut sim, door, true)?;
    sim.world_mut().insert(leaf, Transform::at(DVec3::Y * 0.1))?;
    assert_eq!(length(&mut sim, WEST, EAST), Ok(16.0));
    assert_eq!(mesh(&mut sim).tiles_baked(), baked);
    Ok(())
}

#[test]
fn a_door_leaves_the_storey_above_it_open() -> Result {
    let mut sim = floored(20.0)?;
    sim.spawn(block([-10.0, 2.8, -10.0], [10.0, 3.0, 10.0]))?;
    sim.spawn(door(-10.0, 10.0))?;
    assert_eq!(length(&mut sim, WEST, EAST), Err(NoPath::Unreachable));
    assert_eq!(length(&mut sim, WEST.with_y(3.0), EAST.with_y(3.0)), Ok(16.0));
    Ok(())
}

#[test]
fn an_agent_that_a_door_closes_on_is_put_beside_it() -> Result {
    let mut sim = empty(MeshNavigation::new())?;
    build_rooms(&mut sim)?;
    let door = sim.spawn(door(-2.0, 2.0))?;
    set_open(&mut sim, door, true)?;
    let in_doorway = mesh(&mut sim).locate(at(0.1, 0.0, 0.0))?;
    set_open(&mut sim, door, false)?;
    assert_near(mesh(&mut sim).slide(in_doorway, DVec2::NEG_X).place.x, 0.6, 1e-9);
    Ok(())
}

#[derive(State, Clone)]
struct Walked(Vec<Option<MeshPath>>);

fn swing(tick: Tick, mut doors: Query<&mut Door>) {
    doors.each(|_, door| door.is_open = tick.number() % 6 >= 3);
}

fn ask(mesh: Derived<NavMesh>, mut walked: ResMut<Walked>) {
    walked.0.push(mesh.path(WEST.with_z(5.0), EAST).ok());
}

fn swinging_rules() -> Rules {
    rules().resource(Walked(Vec::new())).system(swing).system(ask)
}

#[test]
fn doors_rewind_and_are_saved() -> Result {
    let mut sim = Simulation::new("rooms", TickRate::hz(60), swinging_rules())?;
    build_rooms(&mut sim)?;
    sim.spawn(door(-2.0, 2.0))?;
    sim.run_ticks(5)?;
    let save = Save::new(&mut sim).to_bytes(Compression::default())?;
    sim.run_ticks(5)?;
    let hash = sim.hash();
    assert_eq!(sim.world().resource::<Walked>()?.0.iter().flatten().count(), 4);

    let baked = mesh(&mut sim).tiles_baked();
    for tick in [7, 4] {
        sim.rewind_to(tick)?;
        sim.rerun_to(10)?;
        assert_eq!(sim.hash(), hash);
    }
    assert_eq!(mesh(&mut sim).tiles_baked(), baked);

    let mut loaded = Save::from_bytes(&save)?.restore(swinging_rules())?;
    for _ in 0..5 {
        loaded.world_mut().forget_derived();
        loaded.run_ticks(1)?;
    }
    assert_eq!(loaded.hash(), hash);
    Ok(())
}
