//! State sync: one predicted hero, and a horde that chases it round pillars and keeps apart.

use tickwright::physics::Velocity;

use super::*;
use crate::ours::{NAME, setup};

const ENEMIES: u32 = 2000;
const PILLARS: u32 = 16;
/// In metres, and metres a second.
const PILLAR_RADIUS: f32 = 4.0;
const ELBOW_ROOM: f64 = 1.0;
const HERO_SPEED: f32 = 6.0;
const ENEMY_SPEED: f32 = 3.0;

/// What the client predicts.
#[derive(Clone, Copy, PartialEq)]
pub enum Prediction {
    Hero,
    Nothing,
}

#[derive(State, Clone)]
struct Enemy;
#[derive(State, Clone)]
struct Pillar;

fn run(_: Entity, (owner, velocity): (&Owner, &mut Velocity), sticks: Inputs<Stick>) {
    velocity.linear = sticks.get(owner.0).map_or(Vec3::ZERO, |stick| stick.0 * HERO_SPEED);
}

fn chase(
    mut enemies: Query<(&Transform, &mut Velocity), Enemy>,
    heroes: Query<&Transform, Owner>,
    pillars: Query<&Transform, Pillar>,
) {
    let Some((_, hero)) = heroes.iter().next() else { return };
    enemies.each(|_, (place, velocity)| {
        let mut way = (hero.translation - place.translation).as_vec3().normalize_or_zero();
        for (_, pillar) in &pillars {
            let away = (place.translation - pillar.translation).as_vec3();
            if away.length() < PILLAR_RADIUS {
                way += away.normalize_or_zero() * 2.0;
            }
        }
        velocity.linear = velocity.linear.lerp(way.normalize_or_zero() * ENEMY_SPEED, 0.1);
    });
}

/// It begins by reading the whole horde, which a prediction would not spare it. So it is the server's.
fn keep_apart(mut enemies: Query<(&Transform, &mut Velocity), Enemy>) {
    let mut places: Vec<_> = enemies.iter().map(|(_, (place, _))| place.translation).collect();
    places.sort_by(|a, b| math::total_cmp(a.x, b.x));
    enemies.each(|_, (place, velocity)| {
        let own = place.translation;
        let first = places.partition_point(|other| other.x < own.x - ELBOW_ROOM);
        for other in places[first..].iter().take_while(|other| other.x < own.x + ELBOW_ROOM) {
            if own.distance_squared(*other) < ELBOW_ROOM * ELBOW_ROOM {
                velocity.linear += (own - *other).as_vec3().normalize_or_zero() * 0.3;
            }
        }
    });
}

fn advance(_: Entity, (place, velocity): (&mut Transform, &Velocity), tick: Tick) {
    place.translation += (velocity.linear * tick.seconds()).as_dvec3();
}

fn fill(world: &mut World) -> Result {
    let at = |x: f64, z: f64| Transform::at(DVec3::new(x, 0.0, z));
    world.spawn((Owner(Seat(0)), at(0.0, 0.0), Velocity::ZERO))?;
    for nth in 0..PILLARS {
        let [x, z] = [nth % 4, nth / 4].map(|place| f64::from(place) * 40.0 - 60.0);
        world.spawn((Pillar, at(x, z)))?;
    }
    for _ in 0..ENEMIES {
        let x = world.random().range(-100.0..100.0)?;
        let z = world.random().range(-100.0..100.0)?;
        world.spawn((Enemy, at(x, z), Velocity::ZERO))?;
    }
    Ok(())
}

pub fn predict_horde(prediction: Prediction) -> Box<dyn Contender> {
    let rules = Rules::new().system(chase).system(keep_apart).never_predicted();
    let rules = rules.each(run).each(advance).owned_by(|owner: &Owner| owner.0).predict_owned();
    let sim = setup(rules.clone()).fill(fill).build("bench").expect("the rules are valid");
    let name = match prediction {
        Prediction::Hero => NAME,
        Prediction::Nothing => "Tickwright, predicting nothing",
    };
    let joining = || match prediction {
        Prediction::Hero => Joining::new(rules.clone()),
        Prediction::Nothing => Joining::new(rules.clone()).without_prediction(),
    };
    let frames = Frames::start(name, Hosting::new(), sim, joining);
    Box::new(Frames { rolls_back: prediction == Prediction::Hero, ..frames })
}
