//! The level in Rapier by itself. It copies nothing out, and keeps no history.

use rapier3d::prelude::*;

use crate::harness::Contender;
use crate::workload::{Checksum, level};

struct Level {
    world: PhysicsWorld,
    balls: Vec<RigidBodyHandle>,
    steps_a_run: u64,
}

pub fn steps(steps_a_run: u64) -> Box<dyn Contender> {
    let cuboid = |size: [f32; 3]| {
        ColliderBuilder::cuboid(size[0] / 2.0, size[1] / 2.0, size[2] / 2.0).density(1000.0)
    };
    let dynamic = |position: [f32; 3]| RigidBodyBuilder::dynamic().translation(position.into());
    let mut world = PhysicsWorld::new();
    world.colliders.insert(cuboid(level::FLOOR_SIZE).translation(level::FLOOR_CENTRE.into()));
    for index in 0..level::BOXES {
        world.colliders.insert(cuboid([1.0; 3]).translation(level::box_position(index).into()));
    }
    for index in 0..level::CRATES {
        world.insert(dynamic(level::crate_position(index)), cuboid([1.0; 3]));
    }
    let mut balls = Vec::new();
    for index in 0..level::BALLS {
        let ball = ColliderBuilder::ball(level::BALL_RADIUS).density(1000.0);
        balls.push(world.insert(dynamic(level::ball_position(index)), ball).0);
    }
    let mut level = Level { world, balls, steps_a_run };
    level.step(level::SETTLING_TICKS);
    Box::new(level)
}

impl Level {
    fn step(&mut self, count: u64) {
        for _ in 0..count {
            for handle in &self.balls {
                let ball = &mut self.world.bodies[*handle];
                let velocity =
                    level::ball_velocity(ball.translation().into(), ball.linvel().into());
                ball.set_linvel(velocity.into(), true);
            }
            self.world.step();
        }
    }
}

impl Contender for Level {
    fn name(&self) -> &'static str {
        "bare Rapier"
    }

    fn run(&mut self) {
        self.step(self.steps_a_run);
    }

    fn outcome(&mut self) -> u64 {
        assert_eq!(self.world.islands.num_active_bodies(), level::BALLS, "only the balls move");
        let mut checksum = Checksum::default();
        for ball in self.balls.iter().map(|handle| &self.world.bodies[*handle]) {
            checksum.add_body(&ball.translation().into(), &ball.linvel().into());
        }
        checksum.finish()
    }
}
