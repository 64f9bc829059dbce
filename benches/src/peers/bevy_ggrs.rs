//! bevy_ggrs with checksums. Its schedules run in the order that its session runner gives them,
//! without the cost of a session.

// The derives name `bevy_ecs`, and here that must be the version that bevy_ggrs is built on.
use bevy::ecs as bevy_ecs;
use bevy::ecs::schedule::{ScheduleLabel, SingleThreadedExecutor};
use bevy::prelude::*;
use bevy::time::TimePlugin;
use bevy_ggrs::prelude::{GgrsConfig, GgrsPlugin, GgrsSchedule, Rollback, RollbackApp};
use bevy_ggrs::{
    AdvanceWorld, ConfirmedFrameCount, LoadWorld, MaxPredictionWindow, RollbackFrameCount,
    RollbackFrameRate, SaveWorld,
};
use twox_hash::XxHash3_64;

use crate::harness::Contender;
use crate::workload::{
    self, Checksum, ENTITIES, LAST_TICK, Movers, REWIND_TICKS, REWOUND_TICK, Vector,
};

#[derive(Component, Clone, Copy)]
struct Position(Vector);
#[derive(Component, Clone, Copy)]
struct Velocity(Vector);
/// Never added or removed, so it needs no snapshots.
#[derive(Component)]
struct Edited;

#[derive(Component)]
struct Inventory {
    items: Vec<u32>,
    label: String,
}

impl Clone for Inventory {
    fn clone(&self) -> Self {
        Self { items: self.items.clone(), label: self.label.clone() }
    }

    /// Loading calls this, and the derived one would allocate.
    fn clone_from(&mut self, source: &Self) {
        self.items.clone_from(&source.items);
        self.label.clone_from(&source.label);
    }
}

pub fn rollback(movers: Movers) -> Box<dyn Contender> {
    let mut app = app();
    for (position, velocity) in movers.bodies() {
        let mut entity = app.world_mut().spawn((Rollback, Position(position)));
        if let Some(velocity) = velocity {
            entity.insert(Velocity(velocity));
        }
    }
    Runner::build(app)
}

pub fn rollback_heap() -> Box<dyn Contender> {
    let mut app = app();
    app.rollback_component_with_clone::<Inventory>()
        .checksum_component::<Inventory>(|inventory| {
            let items = XxHash3_64::oneshot(bytemuck::cast_slice(&inventory.items));
            items ^ XxHash3_64::oneshot(inventory.label.as_bytes())
        })
        .add_systems(GgrsSchedule, edit_inventories);
    for index in 0..ENTITIES {
        let (items, label) = workload::inventory(index);
        let mut entity = app.world_mut().spawn((
            Rollback,
            Position(workload::position(index)),
            Velocity(workload::velocity(index)),
            Inventory { items, label },
        ));
        if workload::is_edited(index) {
            entity.insert(Edited);
        }
    }
    Runner::build(app)
}

fn app() -> App {
    let mut app = App::new();
    app.add_plugins((TimePlugin, GgrsPlugin::<GgrsConfig<u8>>::default()))
        .init_resource::<RollbackFrameRate>()
        .rollback_component_with_copy::<Position>()
        .rollback_component_with_copy::<Velocity>()
        .checksum_component::<Position>(|position| fold(&position.0))
        .checksum_component::<Velocity>(|velocity| fold(&velocity.0))
        .add_systems(GgrsSchedule, movement);
    for label in [LoadWorld.intern(), SaveWorld.intern(), GgrsSchedule.intern()] {
        app.edit_schedule(label, |schedule| {
            schedule.set_executor(SingleThreadedExecutor::new());
        });
    }
    // Only a session can size this window. The confirmed tick bounds the snapshots instead.
    app.world_mut().remove_resource::<MaxPredictionWindow>();
    app.insert_resource(ConfirmedFrameCount(REWOUND_TICK as i32));
    app
}

/// bevy_ggrs hashes this again, so the cheapest fold of the bits will do.
fn fold(vector: &Vector) -> u64 {
    let [x, y, z] = vector.map(|coordinate| u64::from(coordinate.to_bits()));
    x ^ (y << 16) ^ (z << 32)
}

fn movement(mut bodies: Query<(&mut Position, &Velocity)>) {
    bodies.iter_mut().for_each(|(mut position, velocity)| {
        workload::step(&mut position.bypass_change_detection().0, &velocity.0);
    });
}

fn edit_inventories(
    mut edited: Query<&mut Inventory, With<Edited>>,
    tick: Res<RollbackFrameCount>,
) {
    edited.iter_mut().for_each(|mut inventory| {
        let Inventory { items, label } = inventory.bypass_change_detection();
        workload::edit_inventory(items, label, tick.0 as u64);
    });
}

struct Runner(App);

impl Runner {
    fn build(mut app: App) -> Box<dyn Contender> {
        app.finish();
        app.cleanup();
        let mut runner = Self(app);
        runner.advance(LAST_TICK);
        Box::new(runner)
    }

    fn advance(&mut self, ticks: u64) {
        let world = self.0.world_mut();
        for _ in 0..ticks {
            world.resource_mut::<RollbackFrameCount>().0 += 1;
            world.run_schedule(AdvanceWorld);
            world.run_schedule(SaveWorld);
        }
    }
}

impl Contender for Runner {
    fn name(&self) -> &'static str {
        "bevy_ggrs"
    }

    fn run(&mut self) {
        let world = self.0.world_mut();
        world.resource_mut::<RollbackFrameCount>().0 = REWOUND_TICK as i32;
        world.run_schedule(LoadWorld);
        self.advance(REWIND_TICKS);
    }

    fn outcome(&mut self) -> u64 {
        let world = self.0.world_mut();
        let mut checksum = Checksum::default();
        for (position, inventory) in world.query::<(&Position, Option<&Inventory>)>().iter(world) {
            match inventory {
                Some(Inventory { items, label }) => {
                    checksum.add_inventory(&position.0, items, label)
                }
                None => checksum.add_position(&position.0),
            }
        }
        checksum.finish()
    }
}
