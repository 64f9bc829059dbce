//! The integration of powered flight, in a loop over an array, with nothing to meet and no history.

use tickwright::math::{DQuat, DVec3};

use crate::harness::Contender;
use crate::workload::{Checksum, orbits};

const SECONDS: f64 = 1.0 / 64.0;

struct Ship {
    position: DVec3,
    velocity: DVec3,
    rotation: DQuat,
    spin: DVec3,
    thrust: DVec3,
    turning: DVec3,
}

struct Fleet(Vec<Ship>);

pub fn flight() -> Box<dyn Contender> {
    let ship = |[position, velocity]: [DVec3; 2]| Ship {
        position,
        velocity,
        rotation: DQuat::IDENTITY,
        spin: DVec3::ZERO,
        thrust: DVec3::NEG_Z * (orbits::THROTTLE * 30.0),
        turning: orbits::TURN * (1.2 * SECONDS),
    };
    Box::new(Fleet((0..orbits::BURNING).map(orbits::low).map(ship).collect()))
}

impl Contender for Fleet {
    fn name(&self) -> &'static str {
        "a bare loop"
    }

    fn run(&mut self) {
        for Ship { position, velocity, rotation, spin, thrust, turning } in &mut self.0 {
            *spin += *turning;
            let angle = *spin * SECONDS;
            let square = angle.length_squared() / 4.0;
            let axis = angle * ((1.0 - square * (1.0 / 6.0 - square * (1.0 / 120.0))) / 2.0);
            let turned = *rotation
                * DQuat::from_xyzw(
                    axis.x,
                    axis.y,
                    axis.z,
                    1.0 - square * (0.5 - square * (1.0 / 24.0)),
                );
            *rotation = turned * (1.5 - turned.length_squared() / 2.0);

            let middle = *position + *velocity * (SECONDS / 2.0);
            let radius = middle.length();
            *velocity += (*rotation * *thrust
                - middle * (orbits::GRAVITY / (radius * radius * radius)))
                * SECONDS;
            *position = middle + *velocity * (SECONDS / 2.0);
        }
    }

    fn outcome(&mut self) -> u64 {
        let mut checksum = Checksum::default();
        self.0.iter().for_each(|ship| checksum.add_position(&ship.position.as_vec3().into()));
        checksum.finish()
    }
}
