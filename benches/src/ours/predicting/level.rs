//! State sync: one predicted ball, in a level that is still.

use tickwright::physics::{Body, Collider, Physics, Velocity};

use super::*;
use crate::ours::{NAME, setup};

const BOXES: u32 = 2000;
const CRATES: u32 = 500;
const BALLS: u32 = 10;
/// In metres a second.
const ROLLING_SPEED: f32 = 3.0;
const TICKS_TO_FALL_ASLEEP: u64 = 240;

/// What there is besides the floor and the balls.
#[derive(Clone, Copy, PartialEq)]
pub enum Scenery {
    BoxesAndCrates,
    Nothing,
}

#[derive(State, Clone)]
struct Ball;

/// Each ball goes in a circle: the player's by the stick, and the others by themselves.
fn roll(
    mut balls: Query<(&mut Velocity, Option<&Owner>), Ball>,
    sticks: Inputs<Stick>,
    tick: Tick,
) {
    let angle = tick.number() as f32 * 0.05;
    let round = Vec3::new(math::cos(angle), 0.0, math::sin(angle));
    balls.each(|_, (velocity, owner)| {
        let stick = owner.and_then(|owner| sticks.get(owner.0));
        let way = stick.map_or(round, |stick| stick.0);
        velocity.linear = (way * ROLLING_SPEED).with_y(velocity.linear.y);
    });
}

fn fill(world: &mut World, scenery: Scenery) -> Result {
    let at = |x: f64, y: f64, z: f64| Transform::at(DVec3::new(x, y, z));
    world.spawn((
        at(0.0, -0.5, 0.0),
        Body::fixed(),
        Collider::cuboid(Vec3::new(500.0, 1.0, 500.0)),
    ))?;
    for nth in 0..BALLS {
        let place = at(f64::from(nth) * 8.0, 0.5, -20.0);
        let owner = (nth == 0).then_some(Owner(Seat(0)));
        world.spawn((Ball, owner, place, Body::dynamic(), Velocity::ZERO, Collider::ball(0.5)))?;
    }
    if scenery == Scenery::Nothing {
        return Ok(());
    }
    let in_rows = |nth: u32| at(f64::from(nth % 50) * 3.0, 0.5, f64::from(nth / 50) * 3.0);
    for nth in 0..BOXES {
        world.spawn((in_rows(nth), Body::fixed(), Collider::cuboid(Vec3::ONE)))?;
    }
    for nth in BOXES..BOXES + CRATES {
        world.spawn((
            in_rows(nth),
            Body::dynamic(),
            Velocity::ZERO,
            Collider::cuboid(Vec3::ONE),
        ))?;
    }
    Ok(())
}

pub fn predict_level(scenery: Scenery) -> Box<dyn Contender> {
    let rules = Rules::new().plugin(Physics::new()).system(roll);
    let rules = rules.owned_by(|owner: &Owner| owner.0).predict_owned();
    let filled = setup(rules.clone()).fill(move |world| fill(world, scenery));
    let mut sim = filled.build("bench").expect("the rules are valid");
    sim.run_ticks(TICKS_TO_FALL_ASLEEP).expect("the ticks succeed");
    let name = match scenery {
        Scenery::BoxesAndCrates => NAME,
        Scenery::Nothing => "Tickwright, the floor and balls alone",
    };
    Box::new(Frames::start(name, Hosting::new(), sim, Joining::new(rules)))
}
