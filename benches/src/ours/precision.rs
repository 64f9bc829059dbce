//! The bytes of state with a stated precision: tumbling rocks, and a horde.
//!
//! Each scene is served at 60 ticks and 30 updates a second, over a round trip of 50 ms. After every
//! tick the client has to hold one of the server's recent states, to within the precision.

use std::collections::{BTreeMap, VecDeque};

use tickwright::net::{Conditions, Hosting, Joining};
use tickwright::physics::{Body, Collider, Physics, Velocity};

use super::traffic::Match;
use super::{NAME, setup};
use crate::harness::Figure;
use tickwright::prelude::*;

pub const UPDATES_PER_SECOND: u32 = 30;
const SECONDS: u32 = 20;
const PLACE_PRECISION: f64 = 0.01;
const ROTATION_PRECISION: f64 = 0.001;

/// The bytes of whole datagrams that come to a client in a second.
fn bytes_per_second(sim: Simulation) -> Result<Figure> {
    const RECENT_TICKS: usize = 16;
    let hosting = Hosting::new().send_every(60 / UPDATES_PER_SECOND).bandwidth(10_000_000);
    let joinings = vec![Joining::new(sim.rules())];
    let mut game = Match::start(hosting, sim, joinings, Conditions::new().delay(0.025))?;

    let bytes_before = game.clients[0].0.stats().bytes_in;
    let mut recent_states = VecDeque::new();
    for _ in 0..SECONDS * 60 {
        game.step()?;
        recent_states.push_back(transforms(game.server.simulation().world())?);
        if recent_states.len() > RECENT_TICKS {
            recent_states.pop_front();
            let shown = transforms(game.clients[0].1.world())?;
            let is_shown = |state: &Vec<Transform>| is_within_precision(&shown, state);
            assert!(recent_states.iter().any(is_shown), "the client is beyond the precision");
        }
    }
    let bytes = game.clients[0].0.stats().bytes_in - bytes_before;
    Ok(Figure { name: NAME, value: bytes as f64 / f64::from(SECONDS), outcome: 0 })
}

fn transforms(world: &World) -> Result<Vec<Transform>> {
    Ok(world.query::<&Transform, ()>()?.iter().map(|(_, transform)| *transform).collect())
}

fn is_within_precision(shown: &[Transform], truth: &[Transform]) -> bool {
    let is_near = |(shown, truth): (&Transform, &Transform)| {
        let rotation = truth.rotation.as_dquat();
        let is_turned =
            |rotation| shown.rotation.as_dquat().abs_diff_eq(rotation, ROTATION_PRECISION);
        // A quaternion and its negative are one rotation.
        shown.translation.abs_diff_eq(truth.translation, PLACE_PRECISION)
            && (is_turned(rotation) || is_turned(-rotation))
    };
    shown.len() == truth.len() && shown.iter().zip(truth).all(is_near)
}

const ROCKS: u32 = 250;
/// In metres, metres a second and radians a second.
const FIELD_RADIUS: f64 = 25.0;
const SLOWEST: f32 = 1.0;
const FASTEST: f32 = 4.0;
const FASTEST_SPIN: f32 = std::f32::consts::FRAC_PI_4;

/// Rocks of uneven shapes, 1 to 3 m across, which tumble and collide.
pub fn rocks_bytes() -> Result<Figure> {
    let rules = Rules::new()
        .plugin(Physics::new().gravity(Vec3::ZERO))
        .each(keep_in_the_field)
        .transform_precision(PLACE_PRECISION, ROTATION_PRECISION)
        .precision::<Velocity>(0.01);
    let fill = |world: &mut World| {
        let random = &mut Random::new(1);
        for _ in 0..ROCKS {
            world.spawn(rock(random)?)?;
        }
        Ok(())
    };
    bytes_per_second(setup(rules).fill(fill).build("rocks")?)
}

fn rock(random: &mut Random) -> Result<impl Bundle + use<>> {
    let distance = (FIELD_RADIUS - 1.0) * math::cbrt(random.float());
    let transform = Transform {
        rotation: Quat::from_axis_angle(direction(random), random.range(0.0..6.0)?),
        ..Transform::at(direction(random).as_dvec3() * distance)
    };
    let velocity = Velocity {
        linear: direction(random) * random.range(SLOWEST..FASTEST)?,
        angular: direction(random) * random.range(0.0..FASTEST_SPIN)?,
    };
    let mut radius = || random.range(0.5..1.5);
    let radii = Vec3::new(radius()?, radius()?, radius()?);
    let corners = (0..16).map(|_| direction(random) * radii).collect();
    Ok((transform, velocity, Body::dynamic(), Collider::hull(corners).restitution(0.8)))
}

fn direction(random: &mut Random) -> Vec3 {
    DVec3::from([(); 3].map(|()| random.standard_normal())).normalize().as_vec3()
}

fn keep_in_the_field(_: Entity, (transform, velocity): (&Transform, &mut Velocity)) {
    let outwards = transform.translation.normalize().as_vec3();
    if transform.translation.length() > FIELD_RADIUS && velocity.linear.dot(outwards) > 0.0 {
        velocity.linear = velocity.linear.reflect(outwards);
    }
    velocity.linear = velocity.linear.clamp_length(SLOWEST, FASTEST);
    velocity.angular = velocity.angular.clamp_length_max(FASTEST_SPIN);
}

pub const ENEMIES: u32 = 2000;
/// In metres: half the width of the map, and from the middle of one wall to that of the next.
const MAP_REACH: f32 = 60.0;
const WALL_SPACING: f32 = 12.0;
const WALL_HALF_LENGTH: f32 = 3.0;
/// An enemy steers away from a wall, or from another enemy, that is nearer than this.
const CLEARANCE: f32 = 1.2;
/// In metres a second, and in metres a second squared.
const RUNNING_SPEED: f32 = 3.0;
const AGILITY: f32 = 12.0;

/// What an enemy's steering keeps from tick to tick. No client needs it.
#[derive(State, Clone, Copy)]
struct Steering {
    velocity: Vec2,
    /// Which of the four heroes it chases.
    quarry: u8,
}

/// Enemies that chase four heroes, who run round the map.
pub fn horde_bytes() -> Result<Figure> {
    let rules = Rules::new()
        .system(steer)
        .server_only::<Steering>()
        .transform_precision(PLACE_PRECISION, ROTATION_PRECISION);
    let fill = |world: &mut World| {
        let mut random = Random::new(1);
        for index in 0..ENEMIES {
            let mut coordinate = || random.range(-MAP_REACH..MAP_REACH).map(f64::from);
            let transform = Transform::at(DVec3::new(coordinate()?, 0.0, coordinate()?));
            world.spawn((transform, Steering { velocity: Vec2::ZERO, quarry: index as u8 % 4 }))?;
        }
        Ok(())
    };
    bytes_per_second(setup(rules).fill(fill).build("horde")?)
}

fn steer(mut enemies: Query<(&mut Transform, &mut Steering)>, tick: Tick) {
    let on_the_map = |transform: &Transform| {
        Vec2::new(transform.translation.x as f32, transform.translation.z as f32)
    };
    let cell_of = |place: Vec2| (place / CLEARANCE).floor().as_ivec2();
    let mut cells = BTreeMap::<[i32; 2], Vec<Vec2>>::new();
    enemies.each(|_, (transform, _)| {
        let place = on_the_map(transform);
        cells.entry(cell_of(place).into()).or_default().push(place);
    });

    let seconds = tick.number() as f32 * tick.seconds();
    enemies.each(|_, (transform, steering)| {
        let place = on_the_map(transform);
        let hero_angle = 0.1 * seconds + f32::from(steering.quarry) * std::f32::consts::FRAC_PI_2;
        let hero = Vec2::from_angle(hero_angle) * 0.7 * MAP_REACH;
        let mut way = (hero - place).normalize_or_zero();

        let push = push_from(nearest_wall_point(place), place);
        let along_the_wall = push.perp() * push.perp().dot(way).signum();
        way += 4.0 * push + 2.0 * along_the_wall;
        for offset in (0..9).map(|nth| IVec2::new(nth % 3 - 1, nth / 3 - 1)) {
            for other in cells.get(&(cell_of(place) + offset).to_array()).into_iter().flatten() {
                way += 2.0 * push_from(*other, place);
            }
        }
        let change = way.clamp_length_max(1.0) * RUNNING_SPEED - steering.velocity;
        steering.velocity += change.clamp_length_max(AGILITY * tick.seconds());
        let step = (steering.velocity * tick.seconds()).as_dvec2();
        transform.translation += DVec3::new(step.x, 0.0, step.y);
    });
}

/// The walls stand in a grid, and lie along each axis in turn.
fn nearest_wall_point(place: Vec2) -> Vec2 {
    let cell = (place / WALL_SPACING).round();
    let middle = cell * WALL_SPACING;
    let axis = if cell.element_sum() as i32 % 2 == 0 { Vec2::X } else { Vec2::Y };
    middle + axis * (place - middle).dot(axis).clamp(-WALL_HALF_LENGTH, WALL_HALF_LENGTH)
}

/// Away from an obstacle: of length 1 beside it, and 0 at the clearance.
fn push_from(obstacle: Vec2, place: Vec2) -> Vec2 {
    let offset = place - obstacle;
    offset.normalize_or_zero() * math::max(1.0 - offset.length() / CLEARANCE, 0.0)
}
