//! The players' bodies.

use tickwright::net::Trail;
use tickwright::physics::{Character, Collider, Gravity, Velocity};
use tickwright::prelude::*;
use tickwright::scene::Visual;

use crate::controls::Act;
use crate::lobby::KickOff;
use crate::pitch::{self, ABYSS, MOVING, Start, Team};

/// In metres a second.
const SPEED: f32 = 7.0;
const JUMP_SPEED: f32 = 5.5;
/// How quickly a runner takes up the speed that it wants, per second.
const GRIP: f32 = 10.0;
const GRIP_IN_THE_AIR: f32 = 1.5;
const HEIGHT: f32 = 1.8;

/// What a player joins with.
#[derive(State, Clone, Debug)]
pub struct Name(pub String);

/// A seat's input. Its directions are in whole numbers, which are cheap to send and cannot be NaN.
#[derive(State, Clone, Copy, Debug, Default, PartialEq)]
pub struct Intent {
    run: [i8; 2],
    aim: [i16; 3],
    /// [`Act::Jump`] and [`Act::Shoot`].
    pub buttons: Buttons,
}

impl Intent {
    /// For running along the ground, at full speed if `run` is of length 1 or more, and for aiming.
    pub fn new(run: Vec3, aim: Vec3, buttons: Buttons) -> Self {
        let run = run.with_y(0.0).clamp_length_max(1.0) * 127.0;
        let aim = aim.normalize_or_zero() * 32767.0;
        Self {
            run: [run.x as i8, run.z as i8],
            aim: aim.to_array().map(|part| part as i16),
            buttons,
        }
    }

    fn run(&self) -> Vec3 {
        (Vec3::new(self.run[0].into(), 0.0, self.run[1].into()) / 127.0).clamp_length_max(1.0)
    }

    /// Which way it aims, if any.
    pub fn aim(&self) -> Option<Vec3> {
        Vec3::from(self.aim.map(f32::from)).try_normalize()
    }
}

/// Whose a runner is.
#[derive(State, Clone, Copy, Debug)]
pub struct Athlete {
    /// Its player's.
    pub seat: Seat,
    /// It cannot shoot while this runs.
    pub reload: Timer,
}

/// An event of a runner's, with where it was.
#[derive(State, Clone, Copy, Debug)]
pub struct Jumped(pub DVec3);

/// A player's body.
#[derive(Class)]
pub struct Runner {
    athlete: Athlete,
    transform: Transform,
    velocity: Velocity,
    character: Character,
    collider: Collider,
    visual: Visual,
    trail: Trail<Transform>,
}

impl Default for Runner {
    fn default() -> Self {
        Self::new(Seat(0), DVec3::ZERO)
    }
}

impl Runner {
    fn new(seat: Seat, place: DVec3) -> Self {
        let model = if Team::of(seat) == Team::Red { "pieces.glb#red" } else { "pieces.glb#blue" };
        Self {
            athlete: Athlete { seat, reload: Timer::default() },
            transform: Transform::at(place),
            velocity: Velocity::ZERO,
            character: Character::default(),
            collider: Collider::capsule(0.4, HEIGHT).groups(MOVING),
            visual: Visual::new(model),
            trail: Trail::default(),
        }
    }
}

/// Gives each seat that is taken a runner, and a new one if that has fallen off the pitch.
pub fn muster(world: &mut World) -> Result {
    let seats: Vec<_> = world.seats().collect();
    let is_gone = |(athlete, place): &(&Athlete, &Transform)| {
        !seats.contains(&athlete.seat) || place.translation.y < ABYSS
    };
    let runners = world.query::<(&Athlete, &Transform), ()>()?;
    let gone: Vec<_> =
        runners.iter().filter(|(_, own)| is_gone(own)).map(|(runner, _)| runner).collect();
    gone.into_iter().try_for_each(|runner| world.despawn(runner).map(drop))?;

    for seat in seats {
        if world.entity_of(seat).is_none() {
            let line = pitch::place_of::<Start>(world, Team::of(seat)).unwrap_or_default();
            world.spawn(Runner::new(seat, line + starting_offset(seat)))?;
        }
    }
    Ok(())
}

/// Where a seat's runner begins, from the middle of its team's line.
pub fn starting_offset(seat: Seat) -> DVec3 {
    // From the middle outwards, to one side and the other.
    let nth = i32::from(seat.0 / 2 % 8);
    let along = f64::from(if nth % 2 == 0 { -nth - 1 } else { nth }) * 1.25;
    DVec3::new(0.0, f64::from(HEIGHT) / 2.0 + 0.05, along)
}

/// Runs, jumps and falls.
pub fn run(
    runner: Entity,
    (athlete, character, place): (&Athlete, &mut Character, &mut Transform),
    intents: Inputs<Intent>,
    gravity: Res<Gravity>,
    kick_off: Res<KickOff>,
    tick: Tick,
    mut deferred: Deferred,
) {
    let mut intent = intents.get(athlete.seat).map_or_else(Intent::default, |intent| **intent);
    if !kick_off.has_come(tick) {
        intent = Intent { aim: intent.aim, ..Intent::default() };
    }
    let is_standing = character.is_grounded() && character.wanted.y <= 0.0;
    let grip = if is_standing { GRIP } else { GRIP_IN_THE_AIR };
    let along = character
        .wanted
        .with_y(0.0)
        .lerp(intent.run() * SPEED, math::min(grip * tick.seconds(), 1.0));
    let mut rise = if is_standing { 0.0 } else { character.wanted.y };
    if is_standing && intent.buttons.pressed(Act::Jump) {
        rise = JUMP_SPEED;
        deferred.emit(Event::new(Jumped(place.translation)).by(runner));
    }
    character.wanted = along.with_y(rise) + gravity.0 * tick.seconds();
    if let Some(aim) = intent.aim() {
        place.rotation = Quat::from_rotation_y(math::atan2(-aim.x, -aim.z));
    }
}
