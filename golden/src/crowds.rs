//! A crowd on a grid and one on a mesh. Each has a pack that follows a leader, strays with a goal each,
//! and a door that opens and shuts.

use tickwright::Compression;
use tickwright::navigation::mesh::{Door, Link, MeshNavigation};
use tickwright::navigation::{Agent, Agents, GridLayout, Status, Tile};
use tickwright::physics::Collider;
use tickwright::prelude::*;

use crate::Hashes;

const SAVED: u64 = 100;
const LATER: u64 = 300;
const LAST: u64 = 600;
/// In tiles or metres.
const SIDE: u32 = 40;

#[derive(Clone, Copy)]
pub enum Crowd {
    OnGrid,
    OnMesh,
}

fn is_door_open(world: &World) -> bool {
    world.tick().number() / 70 % 2 == 1
}

fn swing_tile(world: &mut World) -> Result {
    let tile = if is_door_open(world) { Tile::FLOOR } else { Tile::WALL };
    *world.grid_mut::<Tile>()?.get_mut(20, 20).ok_or("the door is off the map")? = tile;
    Ok(())
}

fn swing_door(world: &mut World) -> Result {
    let door = world.find("door").ok_or("there is no door")?;
    world.insert(door, Door { is_open: is_door_open(world) })
}

fn lay_tiles(world: &mut World) -> Result {
    let mut random = world.random().fork();
    world.reset_grid(UVec2::splat(SIDE), |x, y| match (x, random.float()) {
        (20, _) if y > 3 => Tile::WALL,
        (12..=17 | 23..=28, ..0.12) => Tile::WALL,
        (_, 0.9..) => Tile { cost: 4 },
        _ => Tile::FLOOR,
    })
}

fn build_level(world: &mut World) -> Result {
    let block = |middle: [f64; 3], size: [f32; 3]| {
        (Transform::at(middle.into()), Collider::cuboid(size.into()))
    };
    world.spawn(block([20.0, -0.5, 20.0], [40.0, 1.0, 40.0]))?;
    world.spawn(block([20.5, 1.5, 11.5], [1.0, 3.0, 15.0]))?;
    world.spawn(block([20.5, 1.5, 31.0], [1.0, 3.0, 18.0]))?;
    world.spawn((block([20.5, 1.5, 20.5], [1.0, 3.0, 3.0]), Door::default(), Id::new("door")))?;
    world.spawn(Link::two_way(DVec3::new(19.0, 0.0, 36.0), DVec3::new(22.0, 0.0, 36.0)))?;
    for nth in 0..16 {
        let random = world.random();
        let middle = DVec3::new(14.0 + f64::from(nth % 2) * 12.0, 0.0, random.range(2.0..38.0)?);
        let tilt = Quat::from_rotation_z(random.range(0.0..0.9)?);
        let rotation = Quat::from_rotation_y(random.range(0.0..3.0)?) * tilt;
        let shape = if nth % 4 == 0 {
            Collider::ball(1.0)
        } else {
            Collider::cuboid(Vec3::new(4.0, 0.4, 2.0))
        };
        world.spawn((Transform { rotation, ..Transform::at(middle) }, shape))?;
    }
    Ok(())
}

fn muster(world: &mut World) -> Result {
    let at = |x: f64, z: f64| DVec3::new(x, 0.0, z);
    let leader = Agent::new(0.4, 3.0).going_to(at(36.0, 30.0));
    let leader = world.spawn((leader, Transform::at(at(9.0, 20.0))))?;
    for nth in 0..60 {
        // They begin in three heaps.
        let follower = Agent::new(if nth % 20 == 0 { 0.7 } else { 0.25 }, 3.5).going_to(leader);
        world.spawn((follower, Transform::at(at(4.0, 8.0 + f64::from(nth % 3) * 12.0))))?;
    }
    for z in (3..37).map(f64::from) {
        let stray = Agent::new(0.3, 4.0).going_to(at(6.3, 40.0 - z));
        world.spawn((stray, Transform::at(at(33.7, z))))?;
    }
    Ok(())
}

impl Crowd {
    fn name(self) -> &'static str {
        match self {
            Self::OnGrid => "crowd-grid",
            Self::OnMesh => "crowd-mesh",
        }
    }

    /// The budgets are small enough for agents to wait.
    fn rules(self) -> Rules {
        match self {
            Self::OnGrid => {
                let agents = Agents::on_grid::<Tile>(GridLayout::default()).budget(400);
                Rules::new().system(swing_tile).plugin(agents)
            }
            Self::OnMesh => {
                let agents = Agents::on_mesh(MeshNavigation::new()).budget(200);
                Rules::new().system(swing_door).plugin(agents)
            }
        }
    }

    fn start(self) -> Result<Simulation> {
        let mut sim = Simulation::new(self.name(), TickRate::hz(30), self.rules())?;
        match self {
            Self::OnGrid => lay_tiles(sim.world_mut())?,
            Self::OnMesh => build_level(sim.world_mut())?,
        }
        muster(sim.world_mut())?;
        Ok(sim)
    }

    /// The last ticks are run twice.
    fn line_at(self, sim: &mut Simulation, tick: u64) -> Result<(String, tickwright::Hash)> {
        sim.run_ticks(tick - sim.tick())?;
        sim.rewind_to(tick - 8)?;
        sim.rerun_to(tick)?;
        Ok((format!("{}-at-{tick}", self.name()), sim.hash()))
    }

    pub fn save(self) -> Result<Vec<u8>> {
        let mut sim = self.start()?;
        sim.run_ticks(SAVED)?;
        Save::new(&mut sim).to_bytes(Compression::default())
    }

    pub fn carry_on(self, save: &[u8]) -> Result<Hashes> {
        let mut sim = Save::from_bytes(save)?.restore(self.rules())?;
        Ok(vec![self.line_at(&mut sim, LATER)?])
    }
}

pub fn hashes() -> Result<Hashes> {
    let mut hashes = Vec::new();
    for crowd in [Crowd::OnGrid, Crowd::OnMesh] {
        let mut sim = crowd.start()?;
        hashes.push((format!("{}-rules", crowd.name()), sim.fingerprint()));
        for tick in [SAVED, LATER, LAST] {
            hashes.push(crowd.line_at(&mut sim, tick)?);
        }
        // A crowd that stood still would have the same hashes everywhere too.
        let agents = sim.world().query::<&Agent, ()>()?;
        let arrived = agents.iter().filter(|(_, agent)| agent.status() == Status::Arrived).count();
        if arrived < 25 {
            return Err(format!("only {arrived} of {} have arrived", crowd.name()).into());
        }
    }
    Ok(hashes)
}

#[cfg(test)]
mod tests {
    use tickwright::{Checker, Local};

    use super::*;

    #[test]
    fn both_pass_check_mode() -> Result {
        for crowd in [Crowd::OnGrid, Crowd::OnMesh] {
            let finding = Checker::new(&mut crowd.start()?)?.run_ticks(&mut Local::new(), 150)?;
            assert!(finding.is_none(), "{}: {finding:?}", crowd.name());
        }
        Ok(())
    }
}
