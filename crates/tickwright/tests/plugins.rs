//! The plugins work together, and leave ordinary names to a game.

use tickwright::physics::Physics;
use tickwright::prelude::*;
use tickwright::scene::{Assets, Cuboid, Scene, Visual};
use tickwright::space::{Address, InSpace, Motion, Ship, Site, Space, Structure};

#[test]
fn physics_space_and_a_games_own_types_fit_in_one_set_of_rules() -> Result {
    macro_rules! with_components {
        ($rules:expr, $($name:ident)*) => {{
            $(#[derive(State, Clone)] struct $name;)*
            $rules$(.component::<$name>())*
        }};
    }
    let rules = Rules::new().plugin(Physics::new()).plugin(Space::new());
    let rules = with_components!(rules, Position Ship Motion Entry Landed Walker Drive Role Mount);
    assert_eq!(Simulation::new("both", Space::TICK_RATE, rules)?.run_ticks(2)?, 2);
    Ok(())
}

#[test]
fn the_visual_of_what_is_in_space_turns_with_it() -> Result {
    let rules = Rules::new().plugin(Space::new()).component::<Visual>().component::<Transform>();
    let mut sim = Simulation::new("turning", Space::TICK_RATE, rules)?;
    let site = Site::new(Address::MOON, 40.0, 20.0)?;
    let orbit = Motion::at(Address::EARTH, DVec3::X * 7e6).moving(DVec3::Y * 7.6e3);
    let verbs = &mut sim.world_mut().verbs();
    let coasting = verbs.spawn(Motion { spin: DVec3::X, ..orbit })?;
    let landed = verbs.spawn_ship(Motion::at(site, DVec3::ZERO), Ship::default())?;
    let walker = verbs.spawn_character(landed, site)?;
    let hut = verbs.place(Structure::new("hut", "hut", site).heading(30.0))?;
    let entities = [coasting, landed, walker, hut];
    let enlarged = Transform { scale: Vec3::splat(3.0), ..Transform::IDENTITY };
    for entity in entities {
        sim.world_mut().insert(entity, (Visual::new(Cuboid::default()), enlarged))?;
    }

    let mut scene = Scene::new(&Assets::embedded(&[]));
    for ticks in [1, 100, 64 * 86_400] {
        sim.run_ticks(ticks)?;
        sim.advance(0.5 / 64.0)?;
        scene.follow(&sim);
        let chart = sim.world().chart()?;
        let fraction = sim.step_fraction() - 1.0;
        let seconds = chart.clock().seconds(sim.tick(), fraction);
        for entity in entities {
            let motion = chart.motion_at(entity, sim.tick(), fraction)?;
            let motion = chart.galaxy().reframe(motion, Address::SUN, seconds)?;
            let drawn = scene.node(scene.node_of(entity).unwrap())?.transform();
            for axis in [DVec3::Y, DVec3::Z] {
                let error = (drawn.rotation.as_dquat() * axis).distance(motion.rotation * axis);
                assert!(error < 1e-5, "{entity:?} is out by {error}");
            }
            assert_eq!(drawn.scale, enlarged.scale);
        }
    }
    Ok(())
}
