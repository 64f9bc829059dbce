//! Paths on grids, and agents on them.

mod agents;
mod crowds;
mod dijkstra;
mod paths;

use tickwright_core::math::{DVec2, DVec3, Transform, UVec2};
use tickwright_core::*;
use tickwright_navigation::{Agent, Agents, GridLayout, GridPaths, Plane, Status, Tile};

const RATE: u64 = 30;

fn layout() -> GridLayout {
    GridLayout { plane: Plane::Xy, ..GridLayout::default() }
}

fn rules() -> Rules {
    Rules::new().plugin(Agents::on_grid::<Tile>(layout()))
}

fn start(rules: Rules, size: [u32; 2], is_wall: impl Fn(u32, u32) -> bool) -> Result<Simulation> {
    let mut sim = Simulation::new("map", TickRate::hz(RATE as f64), rules)?;
    let tile = |x, y| if is_wall(x, y) { Tile::WALL } else { Tile::FLOOR };
    sim.world_mut().reset_grid(UVec2::from(size), tile)?;
    Ok(sim)
}

/// `#` is a wall, a digit is a cost, and anything else is floor.
fn drawn(rows: &[&str]) -> Result<Simulation> {
    let mut sim = start(rules(), [0, 0], |_, _| false)?;
    let size = UVec2::new(rows[0].len() as u32, rows.len() as u32);
    sim.world_mut().reset_grid(size, |x, y| match rows[y as usize].as_bytes()[x as usize] {
        b'#' => Tile::WALL,
        digit @ b'1'..=b'9' => Tile { cost: digit - b'0' },
        _ => Tile::FLOOR,
    })?;
    Ok(sim)
}

fn set_tile(sim: &mut Simulation, [x, y]: [u32; 2], tile: Tile) -> Result {
    *sim.world_mut().grid_mut::<Tile>()?.get_mut(x, y).ok_or("it is off the map")? = tile;
    Ok(())
}

fn paths(sim: &mut Simulation) -> Result<&GridPaths> {
    sim.derived::<GridPaths>()
}

fn at(x: f64, y: f64) -> DVec3 {
    DVec3::new(x, y, 0.0)
}

fn place(sim: &Simulation, entity: Entity) -> DVec3 {
    sim.world().world_transform(entity).unwrap().translation
}

fn status(sim: &Simulation, entity: Entity) -> Status {
    sim.world().get::<Agent>(entity).unwrap().status()
}

/// Runs a tick, and checks that it leaves no agent's body in a wall.
fn step(sim: &mut Simulation) -> Result {
    sim.run_ticks(1)?;
    let grid = sim.world().grid::<Tile>()?;
    for (entity, (agent, own)) in &sim.world().query::<(&Agent, &Transform), ()>()? {
        let centre = own.translation.truncate();
        let reach = f64::from(agent.radius) * 0.98;
        let (low, high) =
            ((centre - reach).floor().as_ivec2(), (centre + reach).floor().as_ivec2());
        for (x, y) in (low.x..=high.x).flat_map(|x| (low.y..=high.y).map(move |y| (x, y))) {
            let corner = DVec2::new(x.into(), y.into());
            let is_wall = grid.get(x as u32, y as u32).is_none_or(|tile| *tile == Tile::WALL);
            let gap = centre.distance(centre.clamp(corner, corner + 1.0));
            assert!(!is_wall || gap >= reach, "{entity:?} is in a wall, at {centre}");
        }
    }
    Ok(())
}

fn run_until_arrived(sim: &mut Simulation, agents: &[Entity], most_seconds: u64) -> Result {
    for _ in 0..most_seconds * RATE {
        step(sim)?;
        if agents.iter().all(|agent| status(sim, *agent) == Status::Arrived) {
            return Ok(());
        }
    }
    let late = agents.iter().filter(|agent| status(sim, **agent) != Status::Arrived);
    let late = Vec::from_iter(late.map(|agent| (status(sim, *agent), place(sim, *agent))));
    Err(format!("{} have not arrived, such as {:?}", late.len(), late[0]).into())
}
