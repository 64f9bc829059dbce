//! Rapier by itself, with the features that Tickwright builds it with. It copies nothing out.

use rapier3d::prelude::*;

use crate::harness::Contender;
use crate::workload::{Checksum, DT, heap};

struct Heap {
    world: PhysicsWorld,
    table: RigidBodyHandle,
    table_rotation: Rotation,
    steps_a_run: u64,
}

pub fn steps(steps_a_run: u64) -> Box<dyn Contender> {
    let cuboid = |size: [f32; 3]| {
        ColliderBuilder::cuboid(size[0] / 2.0, size[1] / 2.0, size[2] / 2.0).density(1000.0)
    };
    let mut world = PhysicsWorld::new();
    let (table, _) =
        world.insert(RigidBodyBuilder::kinematic_position_based(), cuboid(heap::TABLE_SIZE));
    for index in 0..heap::CUBES {
        let body = RigidBodyBuilder::dynamic().translation(heap::position(index).into());
        world.insert(body, cuboid([1.0; 3]));
    }
    let mut heap = Heap { world, table, table_rotation: Rotation::IDENTITY, steps_a_run };
    heap.step(heap::FALLING_TICKS);
    Box::new(heap)
}

impl Heap {
    fn step(&mut self, count: u64) {
        let turn = Rotation::from_scaled_axis(Vector::Y * heap::TABLE_SPIN * DT);
        for _ in 0..count {
            self.table_rotation = (turn * self.table_rotation).normalize();
            let table = &mut self.world.bodies[self.table];
            table.set_next_kinematic_rotation(self.table_rotation.normalize());
            self.world.step();
        }
    }
}

impl Contender for Heap {
    fn name(&self) -> &'static str {
        "bare Rapier"
    }

    fn run(&mut self) {
        self.step(self.steps_a_run);
    }

    fn outcome(&mut self) -> u64 {
        assert!(self.world.islands.num_active_bodies() > heap::CUBES, "every body is awake");
        let mut checksum = Checksum::default();
        for (_, body) in self.world.bodies.iter().filter(|(_, body)| body.is_dynamic()) {
            checksum.add_body(&body.translation().into(), &body.linvel().into());
        }
        checksum.finish()
    }
}
