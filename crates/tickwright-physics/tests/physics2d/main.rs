//! 2D physics, through its public API.

mod bad_input;
mod bodies;
mod casts;
mod costs;
mod hit_boxes;
mod levels;
mod network;
mod one_way;
mod platformer;
mod rewinding;
mod room;
mod seams;
mod tiles;
mod top_down;

use std::sync::mpsc::{Receiver, channel};

use tickwright_core::math::{self, DVec2, DVec3, Quat, Transform, UVec2, Vec2, Vec3};
use tickwright_core::*;
use tickwright_physics::physics2d::*;
use tickwright_tiles::{GridLayout, TileOutline, TileOutlines, TileShape};

const TICK: f64 = 1.0 / 60.0;
const UP_SLOPE: TileShape = TileShape::Outline(0);
const DOWN_SLOPE: TileShape = TileShape::Outline(1);

fn rules() -> Rules {
    let slope = |peak| TileOutline {
        polygons: vec![vec![Vec2::ZERO, Vec2::X, Vec2::new(peak, 1.0)]],
        is_one_way: false,
    };
    Rules::new().plugin(Physics::new()).resource(TileOutlines(vec![slope(1.0), slope(0.0)]))
}

fn setup(rules: Rules) -> Setup {
    Setup::new(TickRate::hz(60), rules)
}

fn empty() -> Result<Simulation> {
    setup(rules()).build("test")
}

fn tiled(width: u32, height: u32, tile: impl Fn(u32, u32) -> TileShape) -> Result<Simulation> {
    let mut sim = empty()?;
    sim.world_mut().reset_grid(UVec2::new(width, height), tile)?;
    Ok(sim)
}

/// The last row is the lowest.
fn draw(world: &mut World, rows: &[&str]) -> Result {
    let size = UVec2::new(rows[0].len() as u32, rows.len() as u32);
    world.reset_grid(size, |x, y| match rows[(size.y - 1 - y) as usize].as_bytes()[x as usize] {
        b'#' => TileShape::Full,
        b'-' => TileShape::OneWay,
        b'u' => UP_SLOPE,
        b'd' => DOWN_SLOPE,
        _ => TileShape::Empty,
    })
}

fn drawn(rows: &[&str]) -> Result<Simulation> {
    let mut sim = empty()?;
    draw(sim.world_mut(), rows)?;
    Ok(sim)
}

fn full_if(is_full: bool) -> TileShape {
    if is_full { TileShape::Full } else { TileShape::Empty }
}

/// Its top is at a height of 1, and it is 64 long.
fn floored() -> Result<Simulation> {
    tiled(64, 16, |_, y| full_if(y == 0))
}

fn set_tile(world: &mut World, x: u32, y: u32, shape: TileShape) -> Result {
    *world.grid_mut::<TileShape>()?.get_mut(x, y).ok_or("it is off the grid")? = shape;
    Ok(())
}

fn at(x: f64, y: f64) -> Transform {
    Transform::at(DVec3::new(x, y, 0.0))
}

/// It weighs a kilogram.
fn block(x: f64, y: f64) -> (Transform, Body, Collider) {
    (at(x, y), Body::dynamic(), Collider::default())
}

fn ball(x: f64, y: f64) -> (Transform, Body, Collider) {
    (at(x, y), Body::dynamic(), Collider::circle(0.5))
}

fn moving(x: f32, y: f32) -> Velocity {
    Velocity::linear(Vec2::new(x, y))
}

fn plank(width: f32) -> Collider {
    Collider::rectangle(Vec2::new(width, 0.2))
}

/// Both are 0.9 tall.
fn figures() -> [Collider; 2] {
    [Collider::rectangle(Vec2::new(0.7, 0.9)), Collider::capsule(0.35, 0.9)]
}

/// A platformer whose feet are just above a point.
fn hero(x: f64, y: f64) -> (Transform, Platformer, Collider) {
    let [figure, _] = figures();
    (at(x, y + 0.46), Platformer::default(), figure)
}

fn get<T: State>(sim: &Simulation, entity: Entity) -> &T {
    sim.world().require(entity).unwrap()
}

fn edit<T: State>(sim: &mut Simulation, entity: Entity) -> &mut T {
    sim.world_mut().get_mut(entity).unwrap()
}

fn place(sim: &Simulation, entity: Entity) -> DVec2 {
    get::<Transform>(sim, entity).translation.truncate()
}

fn angle(sim: &Simulation, entity: Entity) -> f32 {
    (get::<Transform>(sim, entity).rotation * Vec3::X).truncate().to_angle()
}

fn is_asleep(sim: &Simulation, body: Entity) -> bool {
    sim.world().get::<Asleep>(body).is_some()
}

/// Runs until something is so, which has to be within ten seconds.
#[track_caller]
fn run_until(sim: &mut Simulation, is_done: impl Fn(&Simulation) -> bool) {
    for _ in 0..600 {
        sim.run_ticks(1).unwrap();
        if is_done(sim) {
            return;
        }
    }
    panic!("it never came about");
}

#[track_caller]
fn settle(sim: &mut Simulation, body: Entity) {
    run_until(sim, |sim| is_asleep(sim, body));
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
