//! A yard in which a bit of everything collides: at the origin in `f32`, and 10,000 km out in `f64`.

use tickwright::Compression;
use tickwright::physics::*;
use tickwright::prelude::*;

use crate::{Hashes, sleepers};

/// The ball is half-way through the wall.
const MID_COLLISION: u64 = 50;
const LATER: u64 = 200;

#[derive(Clone, Copy)]
pub enum Yard {
    Near,
    Far,
}

/// The sum of the speeds of all impacts, which brings the events into the hash.
#[derive(State, Clone)]
struct Din(f32);

fn listen(world: &mut World, contact: &Event<ContactBegan>) -> Result {
    world.resource_mut::<Din>().map(|din| din.0 += contact.speed)
}

/// Marks the character that roams.
#[derive(State, Clone)]
struct Roamer;

/// Walks in a circle, and jumps at whatever is ahead.
fn roam(
    me: Entity,
    (character, place, _): (&mut Character, &Transform, &Roamer),
    colliders: Derived<Colliders>,
    tick: Tick,
) {
    let angle = tick.number() as f32 * 0.02;
    let way = Vec3::new(-math::cos(angle), 0.0, math::sin(angle));
    let is_blocked =
        colliders.first(&Cast::ray(place.translation, way, 0.6).ignoring(me)).is_some();
    let rise = match character.is_grounded() {
        true if is_blocked => 4.0,
        true => -1.0,
        false => character.wanted.y - 9.81 * tick.seconds(),
    };
    character.wanted = way * 3.0 + Vec3::Y * rise;
}

fn fill(world: &mut World, centre: DVec3) -> Result {
    let at = |x, y, z| Transform::at(centre + DVec3::new(x, y, z));
    let rim = [[-30.0, -30.0], [30.0, -30.0], [30.0, 30.0], [-30.0, 30.0]];
    let mut bowl = rim.map(|[x, z]| Vec3::new(x, 0.5, z)).to_vec();
    bowl.push(Vec3::ZERO);
    let ground = Collider::mesh(bowl, vec![[4, 1, 0], [4, 2, 1], [4, 3, 2], [4, 0, 3]]);
    world.spawn((at(0.0, 0.0, 0.0), ground))?;

    let shapes = [
        Collider::cuboid(Vec3::ONE),
        Collider::cylinder(0.5, 1.0),
        Collider::capsule(0.3, 1.0),
        Collider::hull(vec![Vec3::X, Vec3::Y, Vec3::Z, Vec3::splat(-0.5)]),
    ];
    for row in 0..4 {
        for column in -2..=2 {
            let place = at(0.0, 0.6 + 1.02 * f64::from(row), 1.1 * f64::from(column));
            let shape = if row == 3 { &shapes[(column + 2) as usize % 4] } else { &shapes[0] };
            world.spawn((place, Body::dynamic(), shape.clone(), Contacts::default()))?;
        }
    }
    let throw = Velocity::linear(Vec3::new(14.0, 4.0, 0.3));
    let ball = Collider::ball(0.7).density(4000.0).restitution(0.3);
    world.spawn((at(-10.0, 2.0, 0.0), Body::dynamic().ccd(), throw, ball))?;

    let pivot = centre + DVec3::new(3.0, 4.0, 0.0);
    let hinge = Joint::hinge(Vec3::Z).anchors(Vec3::NEG_X * 2.0, pivot);
    let arm = world.spawn((at(5.0, 4.0, 0.0), Body::dynamic(), shapes[1].clone(), hinge))?;
    let socket = Joint::ball().to(arm).anchors(Vec3::NEG_Z, DVec3::Z * 0.5);
    world.spawn((at(5.0, 4.0, 1.5), Body::dynamic(), Collider::ball(0.4), socket))?;

    world.spawn((at(2.0, 1.0, 0.0), Collider::ball(2.0), Sensor::default()))?;
    world.spawn((at(4.0, 1.2, -3.0), Roamer, Character::default(), Collider::capsule(0.4, 1.8)))?;
    sleepers::fill(world, centre + DVec3::Y * 20.0)
}

impl Yard {
    fn rules(self) -> Rules {
        let physics = Physics::new().large_world(matches!(self, Self::Far));
        sleepers::add_to(Rules::new().plugin(physics).resource(Din(0.0)).each(roam).on(listen))
    }

    fn start(self) -> Result<Simulation> {
        let centre = match self {
            Self::Near => DVec3::ZERO,
            Self::Far => DVec3::new(6e6, 0.0, -8e6),
        };
        let setup = Setup::new(TickRate::hz(60), self.rules());
        setup.fill(move |world| fill(world, centre)).build("yard")
    }

    fn name(self) -> &'static str {
        match self {
            Self::Near => "physics",
            Self::Far => "physics-large",
        }
    }

    fn line(self, sim: &mut Simulation) -> (String, tickwright::Hash) {
        (format!("{}-at-{}", self.name(), sim.tick()), sim.hash())
    }

    pub fn save(self) -> Result<Vec<u8>> {
        let mut sim = self.start()?;
        sim.run_ticks(MID_COLLISION)?;
        Save::new(&mut sim).to_bytes(Compression::default())
    }

    pub fn carry_on(self, save: &[u8]) -> Result<Hashes> {
        let mut sim = Save::from_bytes(save)?.restore(self.rules())?;
        sim.run_ticks(LATER - MID_COLLISION)?;
        Ok(vec![self.line(&mut sim)])
    }
}

pub fn hashes() -> Result<Hashes> {
    let mut hashes = Hashes::new();
    for yard in [Yard::Near, Yard::Far] {
        let mut sim = yard.start()?;
        hashes.push((format!("{}-rules", yard.name()), sim.fingerprint()));
        for tick in [MID_COLLISION, LATER, 400] {
            sim.run_ticks(tick - sim.tick())?;
            sim.rewind_to(tick - 8)?;
            sim.rerun_to(tick)?;
            hashes.push(yard.line(&mut sim));
        }
    }
    Ok(hashes)
}
