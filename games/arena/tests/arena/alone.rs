//! The rules.

use arena::controls::Act;
use arena::pitch::{Crate, Prize};
use arena::runners::{Intent, Name, Runner};
use arena::score::{self, Score};
use arena::shots::MUZZLE;
use tickwright::physics::{Character, PhysicsError, Velocity};
use tickwright::prelude::*;

use crate::{bots, place, start, tap};

const RED: Seat = Seat(0);

fn with_a_runner() -> (Simulation, Entity) {
    let mut sim = start("court.toml");
    sim.join(RED, Name("Ada".into())).unwrap();
    sim.run_ticks(sim.rate().ticks_in(arena::lobby::COUNTDOWN) + 1).unwrap();
    let runner = sim.world().entity_of(RED).unwrap();
    (sim, runner)
}

#[test]
fn each_level_comes_to_rest_with_its_stacks_standing() -> Result {
    for (level, crates) in [("court.toml", 20), ("ramps.toml", 12)] {
        let mut sim = start(level);
        sim.bus().subscribe(|error: &Event<PhysicsError>| panic!("{}", error.data));
        sim.run_ticks(600)?;
        let world = sim.world();
        assert_eq!(world.of_class::<Crate>().count(), crates);
        for piece in world.of_class::<Crate>() {
            assert!(place(world, piece).distance(world.require::<Prize>(piece)?.home) < 0.05);
            assert_eq!(world.require::<Velocity>(piece)?, &Velocity::ZERO);
        }
    }
    Ok(())
}

#[test]
fn a_runner_jumps_lands_and_shoves_the_ball_into_the_goal() -> Result {
    let (mut sim, runner) = with_a_runner();
    let ground = place(sim.world(), runner).y;
    sim.set_input(RED, Intent::new(Vec3::ZERO, Vec3::X, tap(Act::Jump)))?;
    sim.run_ticks(30)?;
    assert!(place(sim.world(), runner).y > ground + 1.0);
    sim.run_ticks(60)?;
    assert!(sim.world().require::<Character>(runner)?.is_grounded());

    let ball = sim.world().find("ball").unwrap();
    sim.world_mut().insert(runner, Transform::at(DVec3::new(13.0, ground, 0.0)))?;
    sim.world_mut().insert(ball, Transform::at(DVec3::new(15.0, 0.7, 0.0)))?;
    sim.set_input(RED, Intent::new(Vec3::X, Vec3::X, Buttons::default()))?;
    sim.run_ticks(120)?;
    assert_eq!(sim.world().resource::<Score>()?, &Score { red: 3, blue: 0 });
    assert!(place(sim.world(), ball).x.abs() < 0.01);
    Ok(())
}

#[test]
fn a_shot_pushes_what_it_hits_and_then_has_to_be_reloaded() -> Result {
    let (mut sim, runner) = with_a_runner();
    let ball = sim.world().find("ball").unwrap();
    let mut speeds = Vec::new();
    for _ in 0..2 {
        let aim = place(sim.world(), ball) - place(sim.world(), runner) - MUZZLE;
        sim.set_input(RED, Intent::new(Vec3::ZERO, aim.as_vec3(), tap(Act::Shoot)))?;
        sim.run_ticks(3)?;
        speeds.push(sim.world().require::<Velocity>(ball)?.linear.x);
    }
    assert!(speeds[0] > 5.0 && speeds[1] < speeds[0], "{speeds:?}");
    Ok(())
}

#[test]
fn sixteen_can_play_and_a_runner_leaves_with_its_player() -> Result {
    let mut sim = start("ramps.toml");
    (0..arena::SEATS).try_for_each(|seat| sim.join(Seat(seat), Name("Bo".into())))?;
    bots(&sim).run_ticks(&mut sim, 200)?;
    assert_eq!(sim.world().of_class::<Runner>().count(), 16);
    sim.leave(Seat(9));
    sim.run_ticks(1)?;
    assert_eq!(
        (sim.world().of_class::<Runner>().count(), sim.world().entity_of(Seat(9))),
        (15, None)
    );
    Ok(())
}

#[test]
fn bots_win_a_match_on_each_level() -> Result {
    for (level, next) in [("court.toml", Some("ramps.toml")), ("ramps.toml", None)] {
        let mut sim = start(level);
        bots(&sim).run_ticks(&mut sim, u64::MAX)?;
        let Score { red, blue } = *sim.world().resource()?;
        assert!(red + blue >= 6, "{}", score::outcome(sim.world()));
        assert_eq!(score::next_level(sim.world()).as_deref(), next);
    }
    Ok(())
}
