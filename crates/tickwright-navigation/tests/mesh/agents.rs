//! Agents on a mesh.

use tickwright_navigation::{Agent, Agents, Goal, Jumping, Status};

use crate::*;

const RATE: u64 = 30;

#[derive(State, Clone, Default)]
struct Jumps(u32);

fn level(blocks: impl IntoIterator<Item = (Transform, Collider)>) -> Result<Simulation> {
    let count =
        |world: &mut World, _: &Event<Jumping>| world.resource_mut::<Jumps>().map(|own| own.0 += 1);
    let rules =
        Rules::new().plugin(Agents::on_mesh(MeshNavigation::new())).resource(Jumps(0)).on(count);
    let mut sim = Simulation::new("level", TickRate::hz(RATE as f64), rules)?;
    sim.world_mut().spawn_batch(blocks)?;
    Ok(sim)
}

fn spawn(sim: &mut Simulation, from: DVec3, goal: impl Into<Goal>) -> Result<Entity> {
    sim.spawn((Agent::new(0.3, 3.0).going_to(goal), Transform::at(from)))
}

/// In ranks of 20 along z, from a corner.
fn ranks(sim: &mut Simulation, count: u32, corner: DVec3, goal: DVec3) -> Result<Vec<Entity>> {
    let offset = |nth: u32| at((nth / 20).into(), 0.0, (nth % 20).into()) * 0.7;
    (0..count).map(|nth| spawn(sim, corner + offset(nth), goal)).collect()
}

fn place(sim: &Simulation, entity: Entity) -> DVec3 {
    sim.world().get::<Transform>(entity).unwrap().translation
}

fn status(sim: &Simulation, entity: Entity) -> Status {
    sim.world().get::<Agent>(entity).unwrap().status()
}

/// Every place on the way has to pass a check.
fn run_until_arrived(
    sim: &mut Simulation,
    agents: &[Entity],
    most_seconds: u64,
    is_allowed: impl Fn(DVec3) -> bool,
) -> Result {
    for _ in 0..most_seconds * RATE {
        sim.run_ticks(1)?;
        if let Some(stray) = agents.iter().map(|own| place(sim, *own)).find(|own| !is_allowed(*own))
        {
            return Err(format!("one is at {stray}").into());
        }
        if agents.iter().all(|agent| status(sim, *agent) == Status::Arrived) {
            return Ok(());
        }
    }
    let late = agents.iter().filter(|agent| status(sim, **agent) != Status::Arrived);
    let late = Vec::from_iter(late.map(|agent| (status(sim, *agent), place(sim, *agent))));
    Err(format!("{} have not arrived, such as {:?}", late.len(), late[0]).into())
}

#[test]
fn two_groups_of_200_pass_each_other_in_a_corridor() -> Result {
    let walls = [
        block([-10.0, 0.0, 2.5], [10.0, 3.0, 35.0]),
        block([-10.0, 0.0, -35.0], [10.0, 3.0, -2.5]),
    ];
    let mut sim = level(walls.into_iter().chain([floor(70.0)]))?;
    let west = ranks(&mut sim, 200, at(-28.0, 0.0, -7.0), at(25.0, 0.0, 0.0))?;
    let east = ranks(&mut sim, 200, at(21.0, 0.0, -7.0), at(-25.0, 0.0, 0.0))?;
    let is_outside_walls = |own: DVec3| own.x.abs() > 10.1 || own.z.abs() < 2.4;
    run_until_arrived(&mut sim, &[&west[..], &east].concat(), 70, is_outside_walls)?;
    assert!(west.iter().all(|agent| place(&sim, *agent).x > 10.0));
    assert!(east.iter().all(|agent| place(&sim, *agent).x < -10.0));
    Ok(())
}

#[test]
fn five_hundred_wait_for_a_door_and_go_through_it() -> Result {
    let walls =
        [block([0.0, 0.0, 1.0], [0.4, 3.0, 30.0]), block([0.0, 0.0, -30.0], [0.4, 3.0, -1.0])];
    let mut sim = level(walls.into_iter().chain([floor(60.0)]))?;
    let door = sim.spawn((block([0.0, 0.0, -1.0], [0.4, 3.0, 1.0]), Door { is_open: false }))?;
    let all = ranks(&mut sim, 500, at(-22.0, 0.0, -7.0), at(15.0, 0.0, 0.0))?;
    sim.run_ticks(2)?;
    assert!(all.iter().all(|agent| status(&sim, *agent) == Status::Blocked(NoPath::Unreachable)));

    sim.world_mut().insert(door, Door { is_open: true })?;
    run_until_arrived(&mut sim, &all, 150, |own| {
        !(-0.1..0.5).contains(&own.x) || own.z.abs() < 0.9
    })?;
    assert!(all.iter().all(|agent| place(&sim, *agent).x > 1.0));
    Ok(())
}

/// A ramp up to a deck over the floor, and a jump from there to a tower.
fn heights() -> Result<Simulation> {
    let deck = block([6.0, 2.8, -2.0], [12.0, 3.0, 2.0]);
    let tower = block([15.0, 0.0, -3.0], [20.0, 3.0, 3.0]);
    let mut sim = level([floor(44.0), ramp(0.0, 6.0, 3.0), deck, tower])?;
    sim.spawn(Link::one_way(at(11.4, 3.0, 0.0), at(15.8, 3.0, 0.0)))?;
    Ok(sim)
}

#[test]
fn they_climb_and_jump_and_mind_nobody_on_another_storey() -> Result {
    let mut sim = heights()?;
    let below = sim.spawn((Agent::new(0.3, 3.0), Transform::at(at(9.0, 0.0, 0.0))))?;
    let mut capsule = Agent::new(0.3, 3.0).going_to(at(18.5, 3.0, 0.0));
    capsule.lift = 0.9;
    // Its own collider is no wall.
    let first =
        sim.spawn((capsule, Transform::at(at(-3.0, 0.9, 0.0)), Collider::capsule(0.3, 1.8)))?;
    let mut all = vec![first];
    for nth in 0..12 {
        all.push(spawn(&mut sim, at(8.0, 0.0, 5.0 + f64::from(nth)), at(18.5, 3.0, 0.0))?);
    }
    run_until_arrived(&mut sim, &all, 30, |_| true)?;
    assert_eq!(sim.world().resource::<Jumps>()?.0, 13);
    assert_near(place(&sim, first).y, 3.9, 1e-3);
    assert!(all[1..].iter().all(|agent| (place(&sim, *agent).y - 3.0).abs() < 1e-3));
    assert_eq!(place(&sim, below), at(9.0, 0.0, 0.0));

    // The link does not lead back.
    sim.world_mut().get_mut::<Agent>(first).unwrap().go_to(below);
    sim.run_ticks(1)?;
    assert_eq!(status(&sim, first), Status::Blocked(NoPath::Unreachable));
    Ok(())
}

#[test]
fn a_lone_agent_arrives_among_turned_crates() -> Result {
    let random = &mut Random::new("crates");
    let spot = |random: &mut Random| at(random.float() - 0.5, 0.0, random.float() - 0.5) * 38.0;
    let mut sim = level([floor(40.0)])?;
    for _ in 0..90 {
        let rotation = Quat::from_rotation_y(3.0 * random.float() as f32);
        sim.spawn((
            Transform { rotation, ..Transform::at(spot(random)) },
            Collider::cuboid(Vec3::new(3.0, 4.0, 1.0)),
        ))?;
    }
    let mut trips = 0;
    for _ in 0..80 {
        let [from, to] = [spot(random), spot(random)];
        let Ok(shortest) = length(&mut sim, from, to) else { continue };
        let agent = spawn(&mut sim, from, to)?;
        run_until_arrived(&mut sim, &[agent], (shortest / 3.0 * 1.1) as u64 + 2, |_| true)?;
        sim.world_mut().despawn(agent)?;
        trips += 1;
    }
    assert!(trips > 50, "{trips}");
    Ok(())
}

#[test]
fn an_empty_mesh_blocks_an_agent_with_that_cause() -> Result {
    let mut sim = level([])?;
    let agent = spawn(&mut sim, DVec3::ZERO, DVec3::X)?;
    sim.run_ticks(1)?;
    assert_eq!(status(&sim, agent), Status::Blocked(NoPath::EmptyMap));
    Ok(())
}

#[test]
fn a_crowd_passes_check_mode() -> Result {
    let mut sim = heights()?;
    ranks(&mut sim, 40, at(-4.0, 0.0, -6.0), at(18.5, 3.0, 0.0))?;
    let finding = Checker::new(&mut sim)?.run_ticks(&mut Local::new(), 7 * RATE)?;
    assert!(finding.is_none(), "{finding:?}");
    Ok(())
}

/// A thin wall across the floor, with a gap at its far end.
fn divided() -> Result<Simulation> {
    level([floor(30.0), block([-0.2, 0.0, -15.0], [0.2, 3.0, 12.0])])
}

#[test]
fn a_link_that_goes_or_is_shut_meanwhile_is_not_taken() -> Result {
    for is_shut in [false, true] {
        let mut sim = divided()?;
        let link = sim.spawn(Link::two_way(at(-1.0, 0.0, 0.0), at(1.5, 0.0, 0.0)))?;
        let door = sim.spawn((Transform::at(at(1.5, 0.5, 0.0)), Door { is_open: true }))?;
        let agent = spawn(&mut sim, at(-8.0, 0.0, 0.0), at(8.0, 0.0, 0.0))?;
        sim.run_ticks(10)?;
        if is_shut {
            sim.world_mut().insert(door, Door { is_open: false })?;
        } else {
            sim.world_mut().despawn(link)?;
        }
        run_until_arrived(&mut sim, &[agent], 20, |_| true)?;
        assert_eq!(sim.world().resource::<Jumps>()?.0, 0);
    }
    Ok(())
}

#[test]
fn a_place_in_a_thin_wall_is_blocked_and_one_on_its_face_is_not() -> Result {
    let mut sim = divided()?;
    let inside = spawn(&mut sim, at(-8.0, 0.0, 0.0), at(0.05, 0.0, 0.0))?;
    let on_face = spawn(&mut sim, at(-8.0, 0.0, 4.0), at(-0.2, 0.0, 4.0))?;
    run_until_arrived(&mut sim, &[on_face], 5, |_| true)?;
    assert_eq!(status(&sim, inside), Status::Blocked(NoPath::GoalBlocked));
    assert_eq!(length(&mut sim, at(-8.0, 0.0, 0.0), at(0.05, 0.0, 0.0)), Err(NoPath::GoalBlocked));
    Ok(())
}

#[test]
fn a_closed_door_is_reached_from_either_side() -> Result {
    let mut sim = divided()?;
    let door = sim.spawn((block([-0.2, 0.0, 12.0], [0.2, 2.0, 15.0]), Door { is_open: false }))?;
    let agents =
        [spawn(&mut sim, at(-8.0, 0.0, 0.0), door)?, spawn(&mut sim, at(8.0, 0.0, 0.0), door)?];
    run_until_arrived(&mut sim, &agents, 10, |_| true)
}

#[test]
fn one_that_seldom_steers_still_flies_along_a_link_in_every_tick() -> Result {
    let agents = Agents::on_mesh(MeshNavigation::new()).steer_every(3);
    let mut sim = Simulation::new("level", TickRate::hz(RATE as f64), Rules::new().plugin(agents))?;
    let island = |x| (Transform::at(at(x, -0.5, 0.0)), Collider::cuboid(Vec3::new(8.0, 1.0, 8.0)));
    sim.world_mut().spawn_batch([island(-6.0), island(6.0)])?;
    sim.spawn(Link::two_way(at(-3.0, 0.0, 0.0), at(3.0, 0.0, 0.0)))?;
    let agent = spawn(&mut sim, at(-8.0, 0.0, 0.0), at(8.0, 0.0, 0.0))?;
    for _ in 0..10 * RATE {
        let before = place(&sim, agent);
        sim.run_ticks(1)?;
        if before.x.abs() < 2.0 {
            assert_near(place(&sim, agent).x - before.x, 3.0 / RATE as f64, 0.01);
        }
    }
    assert_eq!(status(&sim, agent), Status::Arrived);
    Ok(())
}
