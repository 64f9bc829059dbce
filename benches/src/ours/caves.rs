//! Bodies on a map of tiles.

use tickwright::physics2d::{Asleep, Body, Collider, Physics, Velocity};
use tickwright::prelude::*;
use tickwright::tiles::TileShape;

use super::physics::Rollback;
use super::setup;
use crate::harness::Contender;
use crate::workload::{Checksum, REWIND_TICKS, caves};

fn fill(world: &mut World) -> Result {
    let tile = |x, y| if caves::is_solid(x, y) { TileShape::Full } else { TileShape::Empty };
    world.reset_grid(UVec2::splat(caves::SIDE), tile)?;
    for body in 0..caves::BODIES {
        let place = Transform::at(Vec2::from(caves::start(body)).extend(0.0).into());
        let collider = if caves::is_ball(body) {
            Collider::circle(caves::HALF_WIDTH)
        } else {
            Collider::rectangle(Vec2::splat(2.0 * caves::HALF_WIDTH))
        };
        world.spawn((place, Body::dynamic(), Velocity::ZERO, collider))?;
    }
    Ok(())
}

fn kick(mut bodies: Query<&mut Velocity>, tick: Tick) {
    for body in 0..caves::BODIES {
        if let Some(kick) = caves::kick(body, tick.number())
            && let Some(velocity) = bodies.get_mut(Entity::from_number(body.into()))
        {
            velocity.linear = kick.into();
        }
    }
}

fn bodies(sim: &mut Simulation) -> Result<u64> {
    let awake = sim.world().query::<&Body, Not<Asleep>>()?.iter().count();
    assert!(awake >= caves::LEAST_AWAKE, "the bodies are awake");
    let mut checksum = Checksum::default();
    for (_, (place, velocity)) in &sim.world().query::<(&Transform, &Velocity), ()>()? {
        checksum.add_body(&place.translation.as_vec3().into(), &velocity.linear.extend(0.0).into());
    }
    Ok(checksum.finish())
}

pub fn physics_2d() -> Box<dyn Contender> {
    let rules = Rules::new().plugin(Physics::new()).system(kick);
    let setup = setup(rules).history(REWIND_TICKS as u32).fill(fill);
    let mut sim = setup.build("bench").expect("the rules are valid");
    sim.run_ticks(caves::SETTLING_TICKS).expect("the ticks succeed");
    Box::new(Rollback { sim, outcome: bodies })
}
