//! Hundreds of agents in each other's way.

use tickwright_core::math::{DVec3, Transform};
use tickwright_core::*;
use tickwright_navigation::{Agent, Agents, Goal, Stride, Tile};

use crate::{RATE, at, layout, place, rules, run_until_arrived, set_tile, start, step};

const RADIUS: f32 = 0.3;

/// Spawns agents in ranks of so many, from a corner.
fn ranks(
    sim: &mut Simulation,
    count: u32,
    abreast: u32,
    corner: DVec3,
    goal: impl Fn(DVec3) -> Goal,
) -> Result<Vec<Entity>> {
    let places =
        (0..count).map(|nth| corner + at((nth / abreast).into(), (nth % abreast).into()) * 0.7);
    places
        .map(|place| {
            sim.spawn((Agent::new(RADIUS, 3.0).going_to(goal(place)), Transform::at(place)))
        })
        .collect()
}

/// The least distance between two, as a share of that at which they touch.
fn tightest(sim: &Simulation, agents: &[Entity]) -> f64 {
    let places = Vec::from_iter(agents.iter().map(|agent| place(sim, *agent)));
    let pairs = places
        .iter()
        .enumerate()
        .flat_map(|(nth, one)| places[..nth].iter().map(|other| one.distance(*other)));
    pairs.fold(f64::INFINITY, math::min) / f64::from(2.0 * RADIUS)
}

/// Checks that a crowd stops for good within so many seconds, with hardly any overlap.
fn assert_comes_to_rest(sim: &mut Simulation, agents: &[Entity], seconds: u64) -> Result {
    for _ in 0..seconds * RATE {
        step(sim)?;
    }
    let places = |sim: &Simulation| Vec::from_iter(agents.iter().map(|agent| place(sim, *agent)));
    let before = places(sim);
    sim.run_ticks(RATE)?;
    assert!(places(sim) == before, "it is still moving");
    assert!(tightest(sim, agents) > 0.85, "{}", tightest(sim, agents));
    Ok(())
}

/// Two groups swap halls, by a corridor 30 long. Each has one goal, or else each agent has its own.
fn corridor(width: u32, has_one_goal: bool, most_seconds: u64) -> Result {
    let side = 12 - width / 2;
    let is_wall = |x, y| (25..55).contains(&x) && !(side..side + width).contains(&y);
    let mut sim = start(rules(), [80, 24], is_wall)?;
    let goal = |x: f64, shift: f64| {
        move |from: DVec3| {
            Goal::Place(if has_one_goal { at(x, 12.0) } else { from + at(shift, 0.0) })
        }
    };
    let west = ranks(&mut sim, 200, 20, at(8.0, 5.3), goal(70.0, 58.0))?;
    let east = ranks(&mut sim, 200, 20, at(66.0, 5.3), goal(10.0, -58.0))?;
    run_until_arrived(&mut sim, &[&west[..], &east].concat(), most_seconds)?;
    assert!(west.iter().all(|agent| place(&sim, *agent).x > 55.0));
    assert!(east.iter().all(|agent| place(&sim, *agent).x < 25.0));
    Ok(())
}

#[test]
fn two_groups_of_200_pass_each_other_in_a_corridor() -> Result {
    corridor(6, true, 55)
}

#[test]
fn they_pass_with_a_goal_and_a_path_each() -> Result {
    corridor(4, false, 55)
}

#[test]
fn they_squeeze_past_where_two_do_not_fit_abreast() -> Result {
    corridor(1, true, 170)
}

#[test]
fn five_hundred_go_through_one_door() -> Result {
    let mut sim = start(rules(), [60, 30], |x, y| x == 25 && y != 15)?;
    let goal = at(45.0, 15.0);
    let all = ranks(&mut sim, 500, 25, at(3.0, 6.5), |_| goal.into())?;
    for _ in 0..10 * RATE {
        step(&mut sim)?;
    }
    assert!(tightest(&sim, &all) > 0.7, "they are crushed at the door");
    run_until_arrived(&mut sim, &all, 150)?;
    assert_comes_to_rest(&mut sim, &all, 25)?;
    assert!(all.iter().all(|agent| place(&sim, *agent).distance(goal) < 12.0));
    Ok(())
}

#[test]
fn a_crowd_settles_where_walls_leave_no_room_round_its_goal() -> Result {
    let small_room = |x, y| x == 26 && y != 10 || x > 26 && !(8..13).contains(&y);
    let dead_end = |x, y| x >= 20 && y != 10;
    let walls: [&dyn Fn(u32, u32) -> bool; 2] = [&small_room, &dead_end];
    for is_wall in walls {
        let mut sim = start(rules(), [31, 21], is_wall)?;
        let all = ranks(&mut sim, 120, 20, at(3.0, 3.0), |_| at(29.5, 10.5).into())?;
        run_until_arrived(&mut sim, &all, 120)?;
    }
    Ok(())
}

#[test]
fn solid_bodies_that_the_game_moves_gather_too() -> Result {
    let mut sim = start(rules(), [30, 30], |_, _| false)?;
    let all = ranks(&mut sim, 12, 4, at(3.0, 3.0), |_| at(15.0, 15.0).into())?;
    sim.world_mut().query_mut::<&mut Agent, ()>()?.each(|_, agent| agent.is_moved = false);
    for _ in 0..40 * RATE {
        sim.run_ticks(1)?;
        for &agent in &all {
            let velocity =
                sim.world().get::<Stride>(agent).map(Stride::velocity).unwrap_or_default();
            let next = place(&sim, agent) + velocity.as_dvec3() / RATE as f64;
            let is_in_the_way =
                |other: &Entity| *other != agent && place(&sim, *other).distance(next) < 0.6;
            if !all.iter().any(is_in_the_way) {
                sim.world_mut().insert(agent, Transform::at(next))?;
            }
        }
    }
    run_until_arrived(&mut sim, &all, 1)
}

#[test]
fn a_heap_in_one_spot_spreads_out() -> Result {
    let mut sim = start(rules(), [30, 30], |_, _| false)?;
    let heap =
        (0..300).map(|_| sim.spawn((Agent::new(RADIUS, 3.0), Transform::at(at(15.0, 15.0)))));
    let all = Result::<Vec<_>>::from_iter(heap)?;
    assert_comes_to_rest(&mut sim, &all, 25)
}

/// A pack after a hero, strays with a goal each, and a door that flaps, on a tight budget.
fn hunt(steer_every: u32) -> Result<Simulation> {
    let agents = Agents::on_grid::<Tile>(layout()).budget(300).steer_every(steer_every);
    let rules = Rules::new().plugin(agents);
    let mut sim = start(rules, [48, 24], |x, y| x % 12 == 11 && y % 10 != 3)?;
    let hero =
        sim.spawn((Agent::new(0.4, 4.0).going_to(at(44.0, 20.0)), Transform::at(at(15.0, 12.0))))?;
    ranks(&mut sim, 40, 10, at(1.0, 1.0), |_| hero.into())?;
    ranks(&mut sim, 20, 10, at(40.0, 9.0), |from| (from - at(35.0, 0.0)).into())?;
    sim.spawn((Agent::new(0.9, 2.0).going_to(hero), Transform::at(at(20.0, 20.0))))?;
    Ok(sim)
}

#[test]
fn a_crowd_is_the_same_after_rewinds_from_a_snapshot_and_with_nothing_remembered() -> Result {
    [1, 3].into_iter().try_for_each(disturb)
}

fn disturb(steer_every: u32) -> Result {
    let mut plain = hunt(steer_every)?;
    let mut disturbed = hunt(steer_every)?;
    for round in 0..40_u64 {
        for sim in [&mut plain, &mut disturbed] {
            set_tile(sim, [23, 13], if round % 3 == 0 { Tile::WALL } else { Tile::FLOOR })?;
            sim.run_ticks(8)?;
        }
        match round % 3 {
            0 => disturbed.world_mut().forget_derived(),
            1 => {
                disturbed = Setup::new(TickRate::hz(30), disturbed.rules())
                    .restore(&disturbed.snapshot())?;
            }
            _ => {
                // The ticks that are taken back have another door, which the fields are repaired for.
                let tick = disturbed.tick();
                set_tile(&mut disturbed, [11, 3], Tile::WALL)?;
                disturbed.run_ticks(6)?;
                disturbed.rewind_to(tick)?;
            }
        }
        assert_eq!(disturbed.hash(), plain.hash(), "in round {round}");
    }
    Ok(())
}

#[test]
fn a_crowd_passes_check_mode() -> Result {
    for steer_every in [1, 3] {
        let mut sim = hunt(steer_every)?;
        let finding = Checker::new(&mut sim)?.run_ticks(&mut Local::new(), 120)?;
        assert!(finding.is_none(), "{finding:?}");
    }
    Ok(())
}

fn steering_every(ticks: u32) -> Rules {
    Rules::new().plugin(Agents::on_grid::<Tile>(layout()).steer_every(ticks))
}

#[test]
fn a_level_whose_turns_have_no_ticks_is_told_so() -> Result {
    let mut data = LevelData::default();
    data.constants.push(NamedData::new("tickwright::AgentTurn", Value::Integer(0)));
    let mut sim = start(steering_every(4).with_level_data(Some(data))?, [9, 9], |_, _| false)?;
    sim.spawn((Transform::IDENTITY, Agent::default()))?;
    let error = sim.run_ticks(1).unwrap_err().to_string();
    assert!(error.contains("`tickwright::AgentTurn` is 0"), "{error}");
    Ok(())
}

#[test]
fn one_that_seldom_steers_moves_in_every_tick_and_stops_on_its_goal() -> Result {
    let mut sim = start(steering_every(4), [30, 9], |_, _| false)?;
    let goal = at(25.0, 4.0);
    let agent = ranks(&mut sim, 1, 1, at(2.0, 4.0), |_| goal.into())?[0];
    sim.run_ticks(RATE)?;
    for _ in 0..RATE {
        let before = place(&sim, agent);
        step(&mut sim)?;
        let speed = place(&sim, agent).distance(before) * RATE as f64;
        assert!((speed - 3.0).abs() < 1e-3, "it goes at {speed}");
    }
    run_until_arrived(&mut sim, &[agent], 10)?;
    assert_comes_to_rest(&mut sim, &[agent], 1)?;
    assert!(place(&sim, agent).distance(goal) < 0.1);
    Ok(())
}

#[test]
fn a_crowd_that_seldom_steers_gets_through_a_door_and_never_into_a_wall() -> Result {
    // A party follows a field, and the others have a path each.
    for has_one_goal in [true, false] {
        let mut sim = start(steering_every(2), [50, 20], |x, y| x == 20 && y != 10)?;
        let goal = |from: DVec3| {
            Goal::Place(if has_one_goal { at(38.0, 10.0) } else { from + at(30.0, 0.0) })
        };
        let all = ranks(&mut sim, 120, 15, at(3.0, 4.5), goal)?;
        run_until_arrived(&mut sim, &all, 90)?;
        assert_comes_to_rest(&mut sim, &all, 25)?;
    }
    Ok(())
}
