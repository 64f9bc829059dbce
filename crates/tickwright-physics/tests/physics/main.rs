//! Physics, through its public API.

mod bad_input;
mod bodies;
mod bouncing;
mod casts;
mod characters;
mod contacts;
mod costs;
mod dormant;
mod fast_spin;
mod files;
mod honoured;
mod joints;
#[cfg(feature = "large-world")]
mod large_world;
mod network;
mod ovals;
mod parents;
mod predicting;
mod rates;
mod regions;
mod rewinding;
mod riding;
mod seams;
mod sleeping;
mod slow_bodies;
mod stored;
mod tunnelling;
mod waking;
mod warnings;
mod wedged;
mod wide_faces;
mod wide_floors;
mod yard;

use std::sync::mpsc::{Receiver, channel};

use tickwright_core::math::{self, DVec3, Quat, Transform, Vec3};
use tickwright_core::*;
use tickwright_physics::*;

use self::rates::*;

fn rules() -> Rules {
    Rules::new().plugin(Physics::new())
}

fn setup(rules: Rules) -> Setup {
    Setup::new(TickRate::hz(60), rules)
}

fn at(x: f64, y: f64, z: f64) -> Transform {
    Transform::at(DVec3::new(x, y, z))
}

/// Its top is at a height of zero.
fn floor() -> (Transform, Collider) {
    (at(0.0, -0.5, 0.0), Collider::cuboid(Vec3::new(100.0, 1.0, 100.0)))
}

/// It weighs a tonne.
fn cube(x: f64, y: f64, z: f64) -> (Transform, Body, Collider) {
    (at(x, y, z), Body::dynamic(), Collider::default())
}

/// A level square of two triangles.
fn square(side: f32) -> Collider {
    let corners = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]];
    let points = corners.map(|[x, z]| Vec3::new(x, 0.0, z) * side / 2.0);
    Collider::mesh(points.to_vec(), vec![[0, 2, 1], [0, 3, 2]])
}

fn octahedron(radius: f32) -> Collider {
    Collider::hull(Vec3::AXES.iter().flat_map(|axis| [axis * radius, axis * -radius]).collect())
}

/// A simulation with only the floor, which is the first entity.
fn floored() -> Result<Simulation> {
    setup(rules()).fill(|world| world.spawn(floor()).map(drop)).build("test")
}

fn weightless() -> Result<Simulation> {
    setup(Rules::new().plugin(Physics::new().gravity(Vec3::ZERO))).build("test")
}

fn get<T: State>(sim: &Simulation, entity: Entity) -> &T {
    sim.world().require(entity).unwrap()
}

fn edit<T: State>(sim: &mut Simulation, entity: Entity) -> &mut T {
    sim.world_mut().get_mut(entity).unwrap()
}

fn place(sim: &Simulation, entity: Entity) -> DVec3 {
    get::<Transform>(sim, entity).translation
}

fn is_asleep(sim: &Simulation, body: Entity) -> bool {
    sim.world().get::<Asleep>(body).is_some()
}

/// Runs until every body sleeps.
#[track_caller]
fn settle(sim: &mut Simulation) {
    for _ in 0..3000 {
        sim.run_ticks(1).unwrap();
        if awake_bodies(sim).is_empty() {
            return;
        }
    }
    panic!("these never fell asleep: {:?}", awake_bodies(sim));
}

fn awake_bodies(sim: &Simulation) -> Vec<Entity> {
    let world = sim.world();
    let can_move = |entity: &Entity| match world.get::<Body>(*entity) {
        Some(body) => body.kind != BodyKind::Fixed,
        None => world.get::<Character>(*entity).is_some(),
    };
    world.entities().filter(can_move).filter(|body| !is_asleep(sim, *body)).collect()
}

fn heard<E: State>(sim: &mut Simulation) -> Receiver<Event<E>> {
    let (sender, receiver) = channel();
    sim.bus().subscribe(move |event: &Event<E>| _ = sender.send(event.clone()));
    receiver
}

#[track_caller]
fn assert_near(found: impl Into<f64>, expected: f64, within: f64) {
    let found = found.into();
    assert!((found - expected).abs() <= within, "{found} is not within {within} of {expected}");
}
