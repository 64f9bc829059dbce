//! A bot, with only the inputs that a person has.

use tickwright::navigation::mesh::NavMesh;
use tickwright::physics::Velocity;
use tickwright::prelude::*;

use crate::SEATS;
use crate::controls::Act;
use crate::lobby;
use crate::pitch::{self, Ball, Goal, Prize, Start, Team};
use crate::runners::{self, Intent, Name};
use crate::score::Score;
use crate::shots::MUZZLE;

/// How many seats bots take when they are left to it.
const TEAMS_OF: u16 = 3;
/// It lines up this many metres behind what it means to push.
const RUN_UP: f32 = 1.8;
/// Within so many metres of a turn, it makes for the next.
const TURNING: f32 = 0.3;
/// A team of bots that leads a person's by this many points holds back.
const KIND_LEAD: u32 = 3;

/// How hard a bot plays.
#[derive(Clone, Copy)]
struct Effort {
    /// The share of a runner's speed that it uses.
    pace: f32,
    /// It tries a shot once in this many ticks.
    shot_ticks: u64,
}

const AMONG_BOTS: Effort = Effort { pace: 1.0, shot_ticks: 20 };
const AMONG_PEOPLE: Effort = Effort { pace: 0.5, shot_ticks: 300 };

/// A bot for each seat. Only the first few take theirs unasked.
pub fn bots(_: &World) -> Vec<(Seat, Box<dyn Feed>)> {
    let bot = |seat| -> Box<dyn Feed> {
        let name = Name(format!("Bot {seat}"));
        if seat < 2 * TEAMS_OF { Box::new(play.joins_as(name)) } else { Box::new(play) }
    };
    (0..SEATS).map(|seat| (Seat(seat), bot(seat))).collect()
}

/// Gets behind a prize, and runs and shoots it at the goal. The first bot of each team goes for the ball.
/// It goes easy on people.
///
/// It remembers nothing, so it carries on the same after a rewind or from a save.
pub fn play(controls: &mut Controls) -> Result {
    let (world, seat) = (controls.world(), controls.seat());
    let Some(runner) = world.entity_of(seat) else { return Ok(()) };
    controls.set_input(think(world, seat, runner).unwrap_or_default())
}

fn think(world: &World, seat: Seat, runner: Entity) -> Option<Intent> {
    let place = |entity| world.get::<Transform>(entity).map(|own| own.translation);
    let here = place(runner)?;
    let team = Team::of(seat);
    let effort = if lobby::people(world).next().is_some() { AMONG_PEOPLE } else { AMONG_BOTS };
    if holds_back(world, team) {
        let home = pitch::place_of::<Start>(world, team)? + runners::starting_offset(seat);
        let run = round_walls(world, here, (home - here).as_vec3().with_y(0.0));
        let run = run.clamp_length_max(effort.pace);
        return Some(Intent::new(run, -home.as_vec3(), Buttons::default()));
    }
    let prize = place(choose(world, seat, here)?)?;
    let goal = pitch::place_of::<Goal>(world, team.opponent())?;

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

    let run = round_walls(world, here, run);

    let (mut buttons, beat) = (Buttons::default(), world.tick().number() + 7 * u64::from(seat.0));
    let is_stuck = world.get::<Velocity>(runner)?.linear.length() < 1.0;
    for (act, is_wanted) in [
        (Act::Shoot, alignment > 0.95 && beat.is_multiple_of(effort.shot_ticks)),
        (Act::Jump, is_stuck && beat.is_multiple_of(90)),
    ] {
        if is_wanted {
            buttons.press(act);
            buttons.release(act);
        }
    }
    let aim = (prize - here - MUZZLE).as_vec3();
    Some(Intent::new(run.normalize_or_zero() * effort.pace, aim, buttons))
}

/// A run from here, bent round what is fixed. Where no path leads to its end, as into a wall that a prize
/// lies against, it stays straight.
fn round_walls(world: &World, here: DVec3, run: Vec3) -> Vec3 {
    let to_next_turn = world.with_derived(|mesh: &NavMesh| {
        let mut turns = mesh.path(here, here + run.as_dvec3()).ok()?.waypoints;
        // The last is only as near to the end as the mesh comes.
        turns.pop();
        let mut offsets = turns.iter().map(|turn| (turn.place - here).as_vec3().with_y(0.0));
        offsets.find(|offset| offset.length() > TURNING)
    });
    to_next_turn.ok().flatten().unwrap_or(run)
}

/// Whether a team has no person, and is well ahead of one that has.
fn holds_back(world: &World, team: Team) -> bool {
    let has_a_person = |team| lobby::people(world).any(|seat| Team::of(seat) == team);
    let is_ahead = world.resource::<Score>().is_ok_and(|score| score.lead_of(team) >= KIND_LEAD);
    is_ahead && has_a_person(team.opponent()) && !has_a_person(team)
}

fn choose(world: &World, seat: Seat, here: DVec3) -> Option<Entity> {
    // A person may leave the ball alone, so it is never left to them.
    let is_a_bot_of_ours = |other: &Seat| {
        Team::of(*other) == Team::of(seat) && world.occupant(*other) != Some(Occupant::Person)
    };
    if world.seats().find(is_a_bot_of_ours).is_none_or(|first| first == seat) {
        return world.of_class::<Ball>().next();
    }
    let nearest = |prizes: &Neighbours<Transform, Prize>| {
        prizes.nearest(here, f64::INFINITY).map(|prize| prize.entity)
    };
    world.with_derived(nearest).ok()?
}
