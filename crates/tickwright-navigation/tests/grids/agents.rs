//! Agents, one or a few at a time.

use tickwright_core::math::{DVec3, Quat, Transform};
use tickwright_core::*;
use tickwright_navigation::{Agent, Agents, Arrived, Blocked, Goal, NoPath, Status, Stride, Tile};

use crate::{at, drawn, layout, place, rules, run_until_arrived, set_tile, start, status, step};

fn spawn(sim: &mut Simulation, from: DVec3, goal: impl Into<Goal>) -> Result<Entity> {
    sim.spawn((Agent::new(0.3, 4.0).going_to(goal), Transform::at(from)))
}

#[derive(State, Clone, Default)]
struct Heard {
    arrivals: u32,
    blocks: Vec<NoPath>,
}

fn listening() -> Rules {
    let arrive = |world: &mut World, _: &Event<Arrived>| {
        world.resource_mut::<Heard>().map(|heard| heard.arrivals += 1)
    };
    let block = |world: &mut World, event: &Event<Blocked>| {
        world.resource_mut::<Heard>().map(|heard| heard.blocks.push(event.data.0))
    };
    rules().resource(Heard::default()).on(arrive).on(block)
}

#[test]
fn an_agent_of_any_size_finds_its_way_through_random_walls() -> Result {
    let mut trips = 0;
    for seed in 0..90_u64 {
        let random = &mut Random::new(Seed::Number(seed));
        let (radius, density) =
            [(0.1, 0.3), (0.3, 0.3), (0.5, 0.3), (0.7, 0.08), (1.4, 0.03)][seed as usize % 5];
        let walls = Vec::from_iter((0..900).map(|_| random.float() < density));
        let is_corner = |x: u32, y: u32| x.max(y) < 4 || x.min(y) > 25;
        let mut sim =
            start(rules(), [30, 30], |x, y| walls[(y * 30 + x) as usize] && !is_corner(x, y))?;
        let agent =
            Agent::new(radius, [2.0, 5.0, 20.0][seed as usize % 3]).going_to(at(28.0, 28.2));
        // Alone it has a path, and with others a field.
        let count = if seed % 2 == 0 || radius > 0.5 { 1 } else { 8 };
        let agents = Result::<Vec<_>>::from_iter(
            (0..count).map(|_| sim.spawn((agent, Transform::at(at(1.9, 2.0))))),
        )?;
        step(&mut sim)?;
        if status(&sim, agents[0]) != Status::Blocked(NoPath::Unreachable) {
            run_until_arrived(&mut sim, &agents, 60)
                .map_err(|error| format!("seed {seed}: {error}"))?;
            for agent in agents {
                let miss = place(&sim, agent).distance(at(28.0, 28.2));
                assert!(
                    miss <= if count == 1 { f64::from(radius) / 4.0 } else { 5.0 },
                    "seed {seed}: {miss}"
                );
            }
            trips += 1;
        }
    }
    assert!(trips > 70, "{trips}");
    Ok(())
}

#[test]
fn it_says_once_that_it_cannot_and_once_that_it_has_arrived_when_a_door_opens() -> Result {
    let mut sim = start(listening(), [12, 8], |x, _| x == 6)?;
    let agent = spawn(&mut sim, at(1.5, 1.5), at(10.5, 1.5))?;
    sim.run_ticks(20)?;
    assert_eq!(status(&sim, agent), Status::Blocked(NoPath::Unreachable));
    set_tile(&mut sim, [6, 1], Tile::FLOOR)?;
    set_tile(&mut sim, [6, 7], Tile::FLOOR)?;
    sim.run_ticks(15)?;
    // The near door shuts in its face, so it takes the far one.
    set_tile(&mut sim, [6, 1], Tile::WALL)?;
    run_until_arrived(&mut sim, &[agent], 8)?;
    sim.run_ticks(20)?;
    let heard = sim.world().resource::<Heard>()?;
    assert_eq!((heard.arrivals, &heard.blocks[..]), (1, &[NoPath::Unreachable][..]));
    Ok(())
}

#[test]
fn a_bad_goal_or_start_blocks_an_agent_with_its_cause() -> Result {
    let mut sim = start(listening(), [12, 12], |x, _| x >= 6)?;
    let gone = sim.spawn(Transform::IDENTITY)?;
    sim.world_mut().despawn(gone)?;
    let placeless = sim.spawn(())?;
    let floor = at(1.5, 1.5);
    let cases = [
        (floor, Goal::Place(at(-0.1, 1.0)), NoPath::GoalOffMap),
        (floor, Goal::Place(at(1e300, 1.0)), NoPath::GoalOffMap),
        (floor, Goal::Place(at(6.1, 1.0)), NoPath::GoalBlocked),
        (floor, Goal::Place(DVec3::NAN), NoPath::NotFinite),
        (floor, Goal::Entity(gone), NoPath::GoalGone),
        (floor, Goal::Entity(placeless), NoPath::GoalGone),
        (at(9.0, 9.0), Goal::Place(floor), NoPath::StartBlocked),
        (at(20.0, 9.0), Goal::Place(floor), NoPath::StartOffMap),
        (DVec3::INFINITY, Goal::Place(floor), NoPath::NotFinite),
    ];
    for (from, goal, _) in cases {
        spawn(&mut sim, from, goal)?;
    }
    sim.run_ticks(10)?;
    assert_eq!(sim.world().resource::<Heard>()?.blocks, cases.map(|(.., why)| why));

    let mut empty = start(rules(), [0, 0], |_, _| false)?;
    let agent = spawn(&mut empty, floor, floor)?;
    empty.run_ticks(1)?;
    assert_eq!(status(&empty, agent), Status::Blocked(NoPath::EmptyMap));

    empty.spawn((Agent::new(f32::NAN, 1.0), Transform::IDENTITY, Id::new("ghost")))?;
    let error = empty.run_ticks(1).unwrap_err().to_string();
    assert!(error.contains("`ghost` has a radius of NaN"), "{error}");
    Ok(())
}

#[test]
fn followers_keep_up_with_an_entity_alone_and_as_a_party() -> Result {
    for count in [1, 12] {
        let mut sim = start(rules(), [40, 20], |x, y| x % 10 == 9 && (y + x / 10 * 9) % 20 > 2)?;
        let hero = sim
            .spawn((Agent::new(0.3, 3.0).going_to(at(37.0, 10.0)), Transform::at(at(6.0, 10.0))))?;
        let pack = Result::<Vec<_>>::from_iter(
            (0..count).map(|nth| spawn(&mut sim, at(1.0, 2.0 + f64::from(nth)), hero)),
        )?;
        run_until_arrived(&mut sim, &[hero], 60)?;
        sim.run_ticks(200)?;
        assert!(pack.iter().all(|own| place(&sim, *own).distance(place(&sim, hero)) < 2.5));
        assert!(pack.iter().any(|own| status(&sim, *own) == Status::Arrived));
    }
    Ok(())
}

#[test]
fn it_goes_round_a_swamp_and_round_one_who_will_not_move() -> Result {
    let mut sim =
        drawn(&["...999.........", "...999.........", "...............", "..............."])?;
    let agent = spawn(&mut sim, at(0.5, 0.5), at(14.0, 2.0))?;
    let statue = sim.spawn((Agent::new(0.6, 0.0), Transform::at(at(10.0, 2.2))))?;
    while status(&sim, agent) != Status::Arrived {
        step(&mut sim)?;
        let here = place(&sim, agent);
        assert!(!(3.3..5.7).contains(&here.x) || here.y > 1.9, "it is in the swamp, at {here}");
        assert!(here.distance(place(&sim, statue)) > 0.75, "it is in the statue, at {here}");
        assert!(sim.tick() < 300);
    }
    assert_eq!(place(&sim, statue), at(10.0, 2.2));
    Ok(())
}

#[test]
fn a_child_walks_in_the_world_and_one_that_the_game_moves_is_only_steered() -> Result {
    let mut sim = start(rules(), [12, 12], |_, _| false)?;
    let turned = Transform { rotation: Quat::from_rotation_z(1.0), ..Transform::at(at(5.0, 5.0)) };
    let room = sim.spawn(turned)?;
    let child = spawn(&mut sim, at(1.0, 0.0), at(10.0, 2.0))?;
    sim.world_mut().relate(child, ChildOf, room)?;
    let mut agent = Agent::new(0.3, 4.0).going_to(at(1.0, 10.0));
    agent.is_moved = false;
    let steered = sim.spawn((agent, Transform::at(at(1.0, 1.0))))?;
    sim.run_ticks(90)?;
    assert!(place(&sim, child).distance(at(10.0, 2.0)) < 0.1);
    assert_eq!(place(&sim, steered), at(1.0, 1.0));
    assert!(
        sim.world().require::<Stride>(steered)?.velocity().distance([0.0, 4.0, 0.0].into()) < 0.01
    );
    Ok(())
}

#[test]
fn a_budget_spreads_searches_over_ticks_and_serves_everyone() -> Result {
    let waiting_by_tick = |budget, has_one_goal: bool| -> Result<Vec<usize>> {
        let rules = Rules::new().plugin(Agents::on_grid::<Tile>(layout()).budget(budget));
        let mut sim = start(rules, [64, 64], |x, y| x == 32 && y > 2)?;
        let mut agents = Vec::new();
        for nth in 0..40 {
            let goal = at(60.0, if has_one_goal { 20.0 } else { 20.0 + f64::from(nth) });
            agents.push(spawn(
                &mut sim,
                at(2.0 + f64::from(nth % 20), 20.0 + f64::from(nth)),
                goal,
            )?);
        }
        let mut counts = Vec::new();
        while counts.last() != Some(&0) {
            sim.run_ticks(1)?;
            counts.push(agents.iter().filter(|own| status(&sim, **own) == Status::Waiting).count());
        }
        run_until_arrived(&mut sim, &agents, 60)?;
        Ok(counts)
    };
    for has_one_goal in [false, true] {
        assert_eq!(waiting_by_tick(u32::MAX, has_one_goal)?, [0]);
        let counts = waiting_by_tick(500, has_one_goal)?;
        assert!(counts.len() > 5 && counts.is_sorted_by(|one, next| one >= next), "{counts:?}");
    }
    Ok(())
}

#[test]
fn the_sketches_have_a_loners_path_and_a_partys_field() -> Result {
    let mut sim = start(rules(), [12, 12], |x, y| x == 6 && y < 10)?;
    let loner = spawn(&mut sim, at(1.5, 1.5), at(10.5, 1.5))?;
    for nth in 0..8 {
        spawn(&mut sim, at(9.0, 3.0 + f64::from(nth)), at(2.5, 2.5))?;
    }
    sim.run_ticks(1)?;
    let lines = |name| -> Result<Vec<SketchLine>> {
        let mut sketch = Sketch::new(DVec3::new(6.0, 6.0, 20.0), DVec3::NEG_Z, None);
        sim.world().draw_sketch(name, &mut sketch)?;
        Ok(sketch.lines().to_vec())
    };
    let path = lines("Paths")?;
    assert_eq!(
        [path[0].ends[0], path[path.len() - 1].ends[1]],
        [place(&sim, loner), at(10.5, 1.5)]
    );
    // An arrow of three lines on each open tile but the goal.
    assert_eq!(lines("Field")?.len(), 3 * (12 * 12 - 10 - 1));
    Ok(())
}

#[test]
fn agents_with_nothing_to_do_are_not_written_and_their_ticks_can_be_skipped() -> Result {
    let mut sim = start(rules(), [64, 64], |_, _| false)?;
    for nth in 0..900 {
        sim.spawn((
            Agent::new(0.3, 4.0),
            Transform::at(at(f64::from(nth % 30 * 2 + 1), f64::from(nth / 30 * 2 + 1))),
        ))?;
    }
    let walker = spawn(&mut sim, at(2.0, 62.5), at(30.0, 62.5))?;
    sim.run_ticks(2)?;
    let mut cursor = Cursor::new().follow::<Transform>().follow::<Agent>().follow::<Stride>();
    cursor.read(sim.world());
    run_until_arrived(&mut sim, &[walker], 10)?;
    let changes = cursor.read(sim.world());
    let written = changes.changed::<Transform>().chain(changes.changed::<Agent>());
    assert!(written.chain(changes.changed::<Stride>()).all(|entity| entity == walker));
    // This would take hours if each tick were run.
    sim.run_ticks(10_000_000_000)?;
    Ok(())
}

#[test]
fn an_agent_takes_the_door_that_it_fits_through() -> Result {
    for radius in [0.04, 0.5, 0.51, 0.6, 0.7, 1.0, 1.01, 1.2, 1.4] {
        for width in [1, 2] {
            let is_door = |y| (5..5 + width).contains(&y) || (14..18).contains(&y);
            let mut sim = start(rules(), [20, 20], |x, y| x == 10 && !is_door(y))?;
            let y = 5.0 + f64::from(width) / 2.0;
            // The goal is against the edge of the map.
            let agent = Agent::new(radius, 4.0).going_to(at(19.999, y));
            let agent = sim.spawn((agent, Transform::at(at(3.0, y))))?;
            let trip = run_until_arrived(&mut sim, &[agent], 12);
            trip.map_err(|error| format!("{radius} at a door of {width}: {error}"))?;
        }
    }
    Ok(())
}

#[test]
fn whoever_stands_in_a_corridor_is_squeezed_past() -> Result {
    for kind in ["idle", "blocked", "following", "inanimate"] {
        let mut sim = start(rules(), [30, 3], |_, y| y != 1)?;
        for x in 10..15 {
            let place = Transform::at(at(f64::from(x), 1.5));
            let post = sim.spawn(place)?;
            let agent = Agent::new(0.4, 3.0);
            match kind {
                "idle" => sim.spawn((agent, place))?,
                "blocked" => sim.spawn((agent.going_to(at(-5.0, 0.0)), place))?,
                "following" => sim.spawn((agent.going_to(post), place))?,
                _ => sim.spawn((agent.going_to(at(0.5, 1.5)), place, Inanimate))?,
            };
        }
        let walker =
            sim.spawn((Agent::new(0.4, 3.0).going_to(at(28.0, 1.5)), Transform::at(at(2.0, 1.5))))?;
        run_until_arrived(&mut sim, &[walker], 40).map_err(|error| format!("{kind}: {error}"))?;
    }
    Ok(())
}

#[test]
fn an_entity_in_a_wall_is_reached_from_either_side() -> Result {
    let mut sim = start(rules(), [13, 12], |x, _| x == 6)?;
    let lever = sim.spawn(Transform::at(at(6.5, 5.5)))?;
    let from = |nth: u32| at(if nth.is_multiple_of(2) { 1.0 } else { 12.0 }, 1.0 + f64::from(nth));
    let agents = Result::<Vec<_>>::from_iter((0..2).map(|nth| spawn(&mut sim, from(nth), lever)))?;
    run_until_arrived(&mut sim, &agents, 5)
}

#[test]
fn a_party_waits_for_the_field_to_a_new_goal_but_not_for_one_that_creeps() -> Result {
    let rules = Rules::new().plugin(Agents::on_grid::<Tile>(layout()).budget(500));
    let mut sim = start(rules, [64, 64], |_, _| false)?;
    let party = (0..8).map(|nth| spawn(&mut sim, at(2.0, 2.0 + f64::from(nth)), at(60.0, 2.0)));
    let party = Result::<Vec<_>>::from_iter(party)?;
    sim.run_ticks(20)?;
    for (goal, wanted) in [(at(60.0, 3.5), Status::Moving), (at(2.0, 60.0), Status::Waiting)] {
        sim.world_mut().query_mut::<&mut Agent, ()>()?.each(|_, agent| agent.go_to(goal));
        sim.run_ticks(2)?;
        assert!(party.iter().all(|agent| status(&sim, *agent) == wanted), "{wanted:?}");
    }
    run_until_arrived(&mut sim, &party, 30)
}

#[test]
fn a_hero_that_the_game_moves_nudges_those_at_rest_and_a_bad_radius_is_found_at_rest() -> Result {
    let mut sim = start(rules(), [12, 12], |_, _| false)?;
    let hero = sim.spawn((Agent::new(0.4, 0.0), Transform::at(at(1.0, 6.0))))?;
    let idler = sim.spawn((Agent::new(0.4, 3.0), Transform::at(at(6.0, 6.1))))?;
    sim.run_ticks(5)?;
    sim.world_mut().insert(hero, Transform::at(at(6.0, 6.0)))?;
    sim.run_ticks(60)?;
    assert!(place(&sim, idler).distance(place(&sim, hero)) > 0.75);

    sim.world_mut().get_mut::<Agent>(idler).unwrap().radius = f32::NAN;
    assert_eq!(sim.run_ticks(1).unwrap_err().kind(), ErrorKind::Argument);
    Ok(())
}

#[test]
fn a_level_writes_tiles_and_agents_by_their_short_names() -> Result {
    #[derive(Class, Default)]
    struct Rat {
        transform: Transform,
    }
    /// A game's own name is free.
    #[derive(State, Clone)]
    struct Route;

    let text = r##"
        name = "cellar"
        resources.GridLayout.tile_size = 2
        grids.Tile = { legend = { "#" = { cost = 0 }, "." = {} }, rows = [".#.", "..."] }
        [[spawn]]
        class = "Rat"
        id = "rat"
        state = { transform.translation = [1, 1, 0], Agent = { speed = 9, goal.Place = [5, 1, 0] } }
    "##;
    let rules = rules().class::<Rat>().component::<Route>();
    let mut sim = tickwright_files::Level::parse(text, "cellar.toml")?.build(rules)?;
    sim.run_ticks(90)?;
    assert_eq!(status(&sim, sim.world().find("rat").unwrap()), Status::Arrived);
    Ok(())
}

#[test]
fn a_traveller_keeps_only_a_goal_that_has_come_too() -> Result {
    let rules = rules().plugin(Campaign::new().entities_with::<Agent>());
    let mut town = start(rules.clone(), [12, 12], |_, _| false)?;
    let stairs = town.spawn(Transform::at(at(9.0, 9.0)))?;
    let hero = spawn(&mut town, at(1.0, 1.0), at(3.0, 1.0))?;
    spawn(&mut town, at(1.0, 5.0), stairs)?;
    spawn(&mut town, at(1.0, 3.0), hero)?;
    town.run_ticks(30)?;
    town.world_mut().go_to(Exit::to("crypt"))?;

    let crypt = town.travel_to(Simulation::new("crypt", TickRate::hz(30), rules)?)?;
    let agents = crypt.world().query::<&Agent, ()>()?;
    let hero = agents.iter().next().unwrap().0;
    let found = Vec::from_iter(agents.iter().map(|(_, agent)| (agent.goal(), agent.status())));
    assert_eq!(
        found,
        [(None, Status::Idle), (None, Status::Idle), (Some(hero.into()), Status::Waiting)]
    );
    Ok(())
}
