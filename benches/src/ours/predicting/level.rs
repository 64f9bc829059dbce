//! State sync: one predicted ball, in a level that is still.

use tickwright::physics::{Physics, Velocity};

use super::*;
use crate::ours::{NAME, ball, setup, spawn_scenery};
use crate::workload::level;

const BOXES: usize = 2000;
const CRATES: usize = 500;
/// In metres a second.
const WANDERING_SPEED: f32 = 0.5;

/// What there is besides the floor and the balls.
#[derive(Clone, Copy, PartialEq)]
pub enum Scenery {
    BoxesAndCrates,
    Nothing,
}

#[derive(State, Clone)]
struct Ball;

/// Each ball goes round the level, and the player's wanders from its way by the stick.
fn roll(
    mut balls: Query<(&Transform, &mut Velocity, Option<&Owner>), Ball>,
    sticks: Inputs<Stick>,
) {
    balls.each(|_, (place, velocity, owner)| {
        let place = place.translation.as_vec3();
        velocity.linear = level::ball_velocity(place.into(), velocity.linear.into()).into();
        if let Some(stick) = owner.and_then(|owner| sticks.get(owner.0)) {
            velocity.linear += stick.0 * WANDERING_SPEED;
        }
    });
}

fn fill(world: &mut World, scenery: Scenery) -> Result {
    match scenery {
        Scenery::BoxesAndCrates => spawn_scenery(world, BOXES, CRATES)?,
        Scenery::Nothing => spawn_scenery(world, 0, 0)?,
    }
    for index in 0..level::BALLS {
        world.spawn((ball(index), Ball, (index == 0).then_some(Owner(Seat(0)))))?;
    }
    Ok(())
}

pub fn predict_level(scenery: Scenery) -> Box<dyn Contender> {
    let rules = Rules::new().plugin(Physics::new()).system(roll);
    let rules = rules.owned_by(|owner: &Owner| owner.0).predict_owned();
    let filled = setup(rules.clone()).fill(move |world| fill(world, scenery));
    let mut sim = filled.build("bench").expect("the rules are valid");
    sim.run_ticks(level::SETTLING_TICKS).expect("the ticks succeed");
    let name = match scenery {
        Scenery::BoxesAndCrates => NAME,
        Scenery::Nothing => "Tickwright, the floor and balls alone",
    };
    Box::new(Frames::start(name, Hosting::new(), sim, || Joining::new(rules.clone())))
}
