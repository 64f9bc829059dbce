//! Rapier by itself on a map of tiles, which it can be given in two ways. It copies nothing out.

use rapier2d::prelude::*;

use crate::harness::Contender;
use crate::workload::{Checksum, REWIND_TICKS, caves};

struct Caves {
    name: &'static str,
    world: PhysicsWorld,
    bodies: Vec<RigidBodyHandle>,
    tick: u64,
}

/// Its own shape for tiles, which has no seams.
pub fn on_voxels() -> Box<dyn Contender> {
    let tiles = (0..caves::SIDE).flat_map(|y| (0..caves::SIDE).map(move |x| (x, y)));
    let solid = tiles.filter(|(x, y)| caves::is_solid(*x, *y));
    let voxels = Vec::from_iter(solid.map(|(x, y)| IVector::new(x as i32, y as i32)));
    Caves::boxed("bare Rapier, voxels", vec![ColliderBuilder::voxels(Vector::ONE, &voxels)])
}

/// A box for each run of tiles in a row. Bodies catch on the seams between those.
pub fn on_boxes() -> Box<dyn Contender> {
    let mut boxes = Vec::new();
    for y in 0..caves::SIDE {
        let row = Vec::from_iter(0..caves::SIDE);
        let runs = row.chunk_by(|one, next| caves::is_solid(*one, y) == caves::is_solid(*next, y));
        for run in runs.filter(|run| caves::is_solid(run[0], y)) {
            let half_width = run.len() as f32 / 2.0;
            let middle = Vector::new(run[0] as f32 + half_width, y as f32 + 0.5);
            boxes.push(ColliderBuilder::cuboid(half_width, 0.5).translation(middle));
        }
    }
    Caves::boxed("bare Rapier, boxes", boxes)
}

impl Caves {
    fn boxed(name: &'static str, map: Vec<ColliderBuilder>) -> Box<dyn Contender> {
        let mut world = PhysicsWorld::new();
        for part in map {
            world.colliders.insert(part);
        }
        let bodies = Vec::from_iter((0..caves::BODIES).map(|index| {
            let body = RigidBodyBuilder::dynamic().translation(caves::start(index).into());
            let collider = if caves::is_ball(index) {
                ColliderBuilder::ball(caves::HALF_WIDTH)
            } else {
                ColliderBuilder::cuboid(caves::HALF_WIDTH, caves::HALF_WIDTH)
            };
            world.insert(body, collider).0
        }));
        let mut caves = Self { name, world, bodies, tick: 0 };
        caves.step(caves::SETTLING_TICKS);
        Box::new(caves)
    }

    fn step(&mut self, count: u64) {
        for _ in 0..count {
            for (index, body) in (0..).zip(&self.bodies) {
                if let Some(kick) = caves::kick(index, self.tick) {
                    self.world.bodies[*body].set_linvel(kick.into(), true);
                }
            }
            self.world.step();
            self.tick += 1;
        }
    }
}

impl Contender for Caves {
    fn name(&self) -> &'static str {
        self.name
    }

    fn run(&mut self) {
        self.step(REWIND_TICKS);
    }

    fn outcome(&mut self) -> u64 {
        let awake = self.world.islands.num_active_bodies();
        assert!(awake >= caves::LEAST_AWAKE, "the bodies are awake");
        let mut checksum = Checksum::default();
        for (_, body) in self.world.bodies.iter() {
            let [place, velocity] = [body.translation(), body.linvel()].map(|own| own.extend(0.0));
            checksum.add_body(&place.into(), &velocity.into());
        }
        checksum.finish()
    }
}
