//! A shot pushes what it hits. It is judged by where things were on its player's screen.

use tickwright::net::{Lags, Trail};
use tickwright::physics::{Cast, Character, Collider, Colliders, Forces};
use tickwright::prelude::*;

use crate::controls::Act;
use crate::lobby::KickOff;
use crate::pitch::SCENERY;
use crate::runners::{Athlete, Intent};

/// From a runner's middle to where its shots start.
pub const MUZZLE: DVec3 = DVec3::new(0.0, 0.4, 0.0);
/// In metres.
pub const RANGE: f32 = 25.0;
const RELOAD_SECONDS: f32 = 1.0;
/// In newton seconds for a body, and in metres a second for a runner.
const IMPULSE: f32 = 70.0;
const KNOCK_BACK: f32 = 8.0;

/// An event of the runner who shot. Its target is what was hit, if anything was.
#[derive(State, Clone, Copy, Debug)]
pub struct Shot {
    /// Where it began.
    pub from: DVec3,
    /// Where it ended.
    pub to: DVec3,
}

/// Fires the shots that players ask for.
#[expect(clippy::too_many_arguments, reason = "they declare what the system touches")]
pub fn shoot(
    mut shooters: Query<(&mut Athlete, &Transform)>,
    targets: Query<(&Collider, &Trail<Transform>)>,
    colliders: Derived<Colliders>,
    intents: Inputs<Intent>,
    lags: Res<Lags>,
    kick_off: Res<KickOff>,
    tick: Tick,
    mut deferred: Deferred,
) {
    if !kick_off.has_come(tick) {
        return;
    }
    shooters.each(|shooter, (athlete, place)| {
        let intent = intents.get(athlete.seat).filter(|intent| intent.buttons.pressed(Act::Shoot));
        let Some(aim) = intent.and_then(|intent| intent.aim()) else { return };
        if athlete.reload.is_running(tick) {
            return;
        }
        athlete.reload = Timer::delay(tick, RELOAD_SECONDS);

        let from = place.translation + MUZZLE;
        let wall = colliders.first(&Cast::ray(from, aim, RANGE).meets(SCENERY));
        let reach = wall.map_or(RANGE, |wall| wall.distance);
        let (ray, moment) = (Cast::ray(from, aim, reach), lags.seen_by(athlete.seat, tick));
        let hit = (targets.iter().filter(|(target, _)| *target != shooter))
            .filter_map(|(target, (collider, trail))| {
                ray.against(target, collider, &trail.at(moment)?)
            })
            .min_by(|a, b| math::total_cmp(a.distance, b.distance));

        let to = from + (aim * hit.map_or(reach, |hit| hit.distance)).as_dvec3();
        let mut shot = Event::new(Shot { from, to }).by(shooter);
        shot.target = hit.map(|hit| hit.body);
        deferred.by(shooter).emit(shot);
    });
}

/// Pushes what was hit, along the shot and a little upwards.
pub fn take_hit(world: &mut World, shot: &Event<Shot>) {
    let Some(target) = shot.target else { return };
    let push = (shot.to - shot.from).as_vec3().with_y(0.0).normalize_or_zero() + Vec3::Y * 0.25;
    if let Some(forces) = world.get_mut::<Forces>(target) {
        forces.impulse += push * IMPULSE;
    }
    if let Some(character) = world.get_mut::<Character>(target) {
        character.wanted = push * KNOCK_BACK;
    }
}
