//! Rapier by itself, with the features that Tickwright builds it with. It copies nothing out.

use rapier3d::prelude::*;

use crate::harness::Contender;
use crate::workload::{Checksum, DT, heap, heaps};

struct Heap {
    world: PhysicsWorld,
    tables: Vec<RigidBodyHandle>,
    table_rotation: Rotation,
    steps_a_run: u64,
}

pub fn steps(steps_a_run: u64) -> Box<dyn Contender> {
    let mut heap = Heap::new([[0.0; 3]], heap::TABLE_SIZE, heap::position);
    heap.steps_a_run = steps_a_run;
    heap.step(heap::FALLING_TICKS);
    Box::new(heap)
}

/// One step of many small heaps.
pub fn heaps() -> Box<dyn Contender> {
    let tables = (0..heaps::HEAPS).map(heaps::table);
    let mut heap = Heap::new(tables, heaps::TABLE_SIZE, heaps::position);
    heap.step(heaps::FALLING_TICKS);
    Box::new(heap)
}

impl Heap {
    fn new(
        tables: impl IntoIterator<Item = [f32; 3]>,
        table_size: [f32; 3],
        position: fn(usize) -> [f32; 3],
    ) -> Self {
        let cuboid = |size: [f32; 3]| {
            ColliderBuilder::cuboid(size[0] / 2.0, size[1] / 2.0, size[2] / 2.0).density(1000.0)
        };
        let mut world = PhysicsWorld::new();
        let tables = Vec::from_iter(tables.into_iter().map(|place| {
            let body = RigidBodyBuilder::kinematic_position_based().translation(place.into());
            world.insert(body, cuboid(table_size)).0
        }));
        for index in 0..heap::CUBES {
            let body = RigidBodyBuilder::dynamic().translation(position(index).into());
            world.insert(body, cuboid([1.0; 3]));
        }
        Self { world, tables, table_rotation: Rotation::IDENTITY, steps_a_run: 1 }
    }

    fn step(&mut self, count: u64) {
        let turn = Rotation::from_scaled_axis(Vector::Y * heap::TABLE_SPIN * DT);
        for _ in 0..count {
            self.table_rotation = (turn * self.table_rotation).normalize();
            for table in &self.tables {
                let table = &mut self.world.bodies[*table];
                table.set_next_kinematic_rotation(self.table_rotation.normalize());
            }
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
