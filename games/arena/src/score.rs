//! Goals, and the course of a match.

use tickwright::engine::Engine;
use tickwright::physics::TriggerBegan;
use tickwright::prelude::*;

use crate::lobby::{KickOff, Lobby};
use crate::pitch::{self, Ball, Prize, Team};

/// The terms of a match, which a level can set.
#[derive(State, Clone, Debug)]
pub struct Terms {
    /// The seconds after which the team that is ahead wins.
    pub playing_time: f32,
    /// The points with which a team wins at once.
    pub winning_score: u32,
    /// The seconds that the result stays up.
    pub result_time: f32,
    /// The level that follows.
    pub next_level: Option<String>,
}

impl Default for Terms {
    fn default() -> Self {
        Self { playing_time: 120.0, winning_score: 12, result_time: 5.0, next_level: None }
    }
}

/// Each team's points.
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Score {
    /// Of [`Team::Red`].
    pub red: u32,
    /// Of [`Team::Blue`].
    pub blue: u32,
}

impl Score {
    /// By how many points a team is ahead, or 0.
    pub fn lead_of(self, team: Team) -> u32 {
        match team {
            Team::Red => self.red.saturating_sub(self.blue),
            Team::Blue => self.blue.saturating_sub(self.red),
        }
    }
}

/// An event: a team has scored.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scored(pub Team);

/// Goals count.
#[derive(State, Clone)]
pub struct Playing;

/// The result is shown, until this rings.
#[derive(State, Clone)]
pub struct Aftermath(Timer);

impl Phase for Playing {
    fn tick(&mut self, world: &mut World) -> Result<Next> {
        let (tick, terms, score) =
            (world.tick(), world.resource::<Terms>()?, world.resource::<Score>()?);
        let is_won = score.red.max(score.blue) >= terms.winning_score;
        let is_time_up = match *world.resource()? {
            KickOff::At(start) => {
                tick.number() + 1 >= start.saturating_add(tick.rate().ticks_in(terms.playing_time))
            }
            KickOff::Waiting => false,
        };
        if is_won || is_time_up {
            return Ok(Next::replace(Aftermath(Timer::delay(tick, terms.result_time))));
        }
        Ok(Next::stay())
    }
}

impl Phase for Aftermath {
    fn tick(&mut self, world: &mut World) -> Result<Next> {
        Ok(if self.0.is_running(world.tick()) { Next::stay() } else { Next::done() })
    }
}

/// Counts a prize that has entered a goal.
pub fn count_goal(world: &mut World, entry: &Event<TriggerBegan>) -> Result {
    let (defenders, prize) = (world.get::<Team>(entry.sensor), world.get::<Prize>(entry.other));
    let Some((defenders, prize)) =
        defenders.zip(prize).filter(|_| world.phase::<Playing>().is_some())
    else {
        return Ok(());
    };
    let (team, points) = (defenders.opponent(), prize.points);
    let score = world.resource_mut::<Score>()?;
    let own = if team == Team::Red { &mut score.red } else { &mut score.blue };
    *own = own.saturating_add(points);
    world.emit(Scored(team))?;
    let is_ball = world.of_class::<Ball>().any(|ball| ball == entry.other);
    match is_ball {
        true => pitch::send_home(world, entry.other),
        false => world.despawn(entry.other).map(drop),
    }
}

/// The level that follows one that is over.
pub fn next_level(world: &World) -> Option<String> {
    world.resource::<Terms>().ok()?.next_level.clone()
}

/// Lets the debug console show the score.
pub fn expose(engine: &Engine) -> Result {
    let Some(console) = engine.console() else { return Ok(()) };
    console.expose("score", |engine| {
        engine.with_simulation(|sim| sim.world().resource::<Score>().copied())?
    })
}

/// How the match stands, in a few words.
pub fn headline(world: &World) -> &'static str {
    let Score { red, blue } = world.resource().copied().unwrap_or_default();
    match red.cmp(&blue) {
        _ if world.phase::<Lobby>().is_some() => "Waiting for a player",
        _ if world.phase::<Playing>().is_some() => "Still playing",
        std::cmp::Ordering::Greater => "Red wins",
        std::cmp::Ordering::Less => "Blue wins",
        std::cmp::Ordering::Equal => "A draw",
    }
}

/// The same, and the score, in a line.
pub fn outcome(world: &World) -> String {
    let Score { red, blue } = world.resource().copied().unwrap_or_default();
    format!("{}; Red has {red} and Blue {blue}", headline(world))
}
