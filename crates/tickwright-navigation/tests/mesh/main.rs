//! Navigation meshes, through their public API.

mod agents;
mod bad_input;
mod baking;
mod changes;
mod doors;
mod links;
mod random_levels;
mod reference;
mod walking;

use tickwright_core::math::{DVec2, DVec3, Quat, Transform, Vec3};
use tickwright_core::*;
use tickwright_navigation::NoPath;
use tickwright_navigation::mesh::*;
use tickwright_physics::{Body, Collider, Sensor};

fn rules() -> Rules {
    Rules::new().plugin(MeshNavigation::new())
}

fn empty(settings: MeshNavigation) -> Result<Simulation> {
    Simulation::new("level", TickRate::hz(60), Rules::new().plugin(settings))
}

/// A square floor around the origin, whose top is at 0.
fn floored(side: f64) -> Result<Simulation> {
    let mut sim = empty(MeshNavigation::new())?;
    sim.spawn(floor(side))?;
    Ok(sim)
}

fn floor(side: f64) -> (Transform, Collider) {
    block([-side / 2.0, -1.0, -side / 2.0], [side / 2.0, 0.0, side / 2.0])
}

/// A box from one corner to the other.
fn block(min: [f64; 3], max: [f64; 3]) -> (Transform, Collider) {
    let [min, max] = [min, max].map(DVec3::from_array);
    (Transform::at((min + max) / 2.0), Collider::cuboid((max - min).as_vec3()))
}

/// A wedge from z = -2 to 2, which rises along x from the floor.
fn ramp(from_x: f32, to_x: f32, height: f32) -> (Transform, Collider) {
    let side = |z| [(from_x, 0.0), (to_x, 0.0), (to_x, height)].map(|(x, y)| Vec3::new(x, y, z));
    (Transform::IDENTITY, Collider::hull([side(-2.0), side(2.0)].concat()))
}

fn at(x: f64, y: f64, z: f64) -> DVec3 {
    DVec3::new(x, y, z)
}

fn from_above(place: DVec3) -> DVec2 {
    DVec2::new(place.x, place.z)
}

fn mesh(sim: &mut Simulation) -> &NavMesh {
    sim.derived().unwrap()
}

fn length(sim: &mut Simulation, from: DVec3, to: DVec3) -> Result<f64, NoPath> {
    Ok(mesh(sim).path(from, to)?.length)
}

/// All that can be read of the mesh, as text that tells any two floats apart.
fn describe(sim: &mut Simulation) -> String {
    let mesh = mesh(sim);
    let path = mesh.path(at(-8.0, 0.0, -7.0), at(8.0, 0.0, 6.0));
    format!("{:?}", (Vec::from_iter(mesh.polygons()), Vec::from_iter(mesh.links()), path))
}

#[track_caller]
fn assert_same_from_nothing(sim: &mut Simulation) {
    let patched = describe(sim);
    sim.world_mut().forget_derived();
    assert!(describe(sim) == patched, "the patched mesh differs from a new one");
}

#[track_caller]
fn assert_near(found: f64, expected: f64, within: f64) {
    assert!((found - expected).abs() <= within, "{found} is not within {within} of {expected}");
}
