//! A bot, with only the inputs that a person has.

use tickwright::physics::Velocity;
use tickwright::prelude::*;

use crate::SEATS;
use crate::controls::Act;
use crate::pitch::{self, Ball, Goal, Prize, Team};
use crate::runners::{self, Intent, Name};
use crate::shots::MUZZLE;

/// How many seats bots take when they are left to it.
const TEAMS_OF: u16 = 3;
/// It lines up this many metres behind what it means to push.
const RUN_UP: f32 = 1.8;

/// A bot for each seat. Only the first few take theirs unasked.
pub fn bots(_: &World) -> Vec<(Seat, Bot)> {
    (0..SEATS).map(|seat| (Seat(seat), Bot)).collect()
}

/// Gets behind a prize, and runs and shoots it at the goal. The first of each team goes for the ball.
///
/// It remembers nothing, so it carries on the same after a rewind or from a save.
pub struct Bot;

impl Feed for Bot {
    fn feed(&mut self, controls: &mut Controls) -> Result {
        let seat = controls.seat();
        if !controls.world().seats().any(|taken| taken == seat) {
            return if seat.0 < 2 * TEAMS_OF {
                controls.join(Name(format!("Bot {}", seat.0)))
            } else {
                Ok(())
            };
        }
        controls.set_input(think(controls.world(), seat).unwrap_or_default())
    }
}

fn think(world: &World, seat: Seat) -> Option<Intent> {
    let place = |entity| world.get::<Transform>(entity).map(|own| own.translation);
    let runner = runners::runner_of(world, seat)?;
    let here = place(runner)?;
    let prize = place(choose(world, seat, here)?)?;
    let goal = pitch::place_of::<Goal>(world, Team::of(seat).opponent())?;

    let to_prize = (prize - here).as_vec3().with_y(0.0);
    let to_goal = (goal - prize).as_vec3().with_y(0.0).normalize_or_zero();
    let alignment = to_prize.normalize_or_zero().dot(to_goal);
    let sideways = Vec3::Y.cross(to_goal);
    let run = match alignment {
        0.85.. => to_prize,
        0.0.. => to_prize - to_goal * RUN_UP,
        // Round it, and not through it.
        _ => {
            to_prize
                - to_goal * RUN_UP
                - sideways * RUN_UP * if to_prize.dot(sideways) < 0.0 { -1.0 } else { 1.0 }
        }
    };

    let (mut buttons, beat) = (Buttons::default(), world.tick().number() + 7 * u64::from(seat.0));
    let is_stuck = world.get::<Velocity>(runner)?.linear.length() < 1.0;
    for (act, is_wanted) in [
        (Act::Shoot, alignment > 0.95 && beat.is_multiple_of(20)),
        (Act::Jump, is_stuck && beat.is_multiple_of(90)),
    ] {
        if is_wanted {
            buttons.press(act);
            buttons.release(act);
        }
    }
    Some(Intent::new(run.normalize_or_zero(), (prize - here - MUZZLE).as_vec3(), buttons))
}

fn choose(world: &World, seat: Seat, here: DVec3) -> Option<Entity> {
    if seat.0 < 2 {
        return world.of_class::<Ball>().next();
    }
    let prizes = world.query::<(&Prize, &Transform), ()>().ok()?;
    let distances =
        prizes.iter().map(|(prize, (_, place))| (prize, place.translation.distance_squared(here)));
    distances.min_by(|a, b| math::total_cmp(a.1, b.1)).map(|(prize, _)| prize)
}
