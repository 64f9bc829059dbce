//! What the party has to do next.

use tickwright::prelude::*;
use tickwright::scene::Sprite;
use tickwright::tiles::{Cell, EditTiles, Tiles};

use crate::furniture::{self, Below, Stairs};
use crate::heroes::{self, Hero, Standing};
use crate::monsters::{self, Monster};

/// In tiles: how near to a brazier or the stairs a hero has to be.
pub const CIRCLE: f64 = 3.5;
/// The seconds that a brazier takes to light.
const LIGHTING: f32 = 30.0;
/// The seconds that the stairs wait once all the players are there, and for those who are not.
const LEAVING: f32 = 2.0;
const WAITING: f32 = 25.0;
/// The seconds that the floor goes on after it is won or lost.
const AFTERMATH: f32 = 4.0;

/// Adds what is here to the rules.
pub fn plugin(rules: Rules) -> Rules {
    rules
        .constant(Floor::default())
        .resource(Quest::default())
        .first_phase(Delving)
        .event::<Advanced>()
}

/// What a level says of itself.
#[derive(State, Clone, Debug, Default)]
pub struct Floor {
    /// What players are told that it is.
    pub title: String,
}

/// How far the party is on this floor.
#[derive(State, Clone, Copy, Debug, Default, PartialEq)]
pub struct Quest {
    /// What it has to do.
    pub task: Task,
    /// How much of that is done, from 0 to 1.
    #[state(precision = 0.005)]
    pub progress: f32,
    /// How many braziers burn.
    pub lit: u32,
    /// The tick in which the task was set.
    pub began: u64,
}

/// What the party has to do.
#[derive(State, Clone, Copy, Debug, Default, PartialEq)]
pub enum Task {
    /// Nothing, until a player has come.
    #[default]
    Wait,
    /// Stay by this brazier.
    Light(Entity),
    /// Gather at these stairs. In the camp that is all, which makes it the lobby.
    Descend(Entity),
    /// Kill the king.
    Slay(Entity),
    /// It has won.
    Won,
    /// All of it is down, and is about to begin the floor again.
    Lost,
}

/// An event: a task is done.
#[derive(State, Clone, Copy, Debug)]
pub struct Advanced;

impl Quest {
    /// Where the party has to go.
    pub fn target(&self) -> Option<Entity> {
        match self.task {
            Task::Light(target) | Task::Descend(target) | Task::Slay(target) => Some(target),
            Task::Wait | Task::Won | Task::Lost => None,
        }
    }

    fn set(&mut self, task: Task, now: Tick) {
        *self = Self { task, progress: 0.0, lit: self.lit, began: now.number() };
    }
}

/// The one phase, which ends with the game.
#[derive(State, Clone)]
struct Delving;

impl Phase for Delving {
    fn tick(&mut self, world: &mut World) -> Result<Next> {
        // No step of the quest is shown on a guess.
        if world.tick().is_predicted() {
            return Ok(Next::stay());
        }
        let mut quest = *world.resource::<Quest>()?;
        let party = heroes::standing(world)?;
        let has_fallen = party.is_empty() && world.query::<(), Hero>()?.count() > 0;
        if has_fallen && quest.target().is_some() {
            quest.set(Task::Lost, world.tick());
        }
        quest.progress = progress(world, &quest, &party)?;
        if quest.progress >= 1.0 {
            if quest.task == Task::Won {
                return Ok(Next::done());
            }
            finish_task(world, &mut quest)?;
        }
        world.insert_resource(quest)?;
        Ok(Next::stay())
    }
}

/// How much of its task is done after this tick.
fn progress(world: &World, quest: &Quest, party: &[Standing]) -> Result<f32> {
    let towards = |seconds: f32| quest.progress + world.tick().seconds() / seconds;
    let target = quest.target().and_then(|target| world.get::<Transform>(target));
    let is_there =
        |hero: &Standing| target.is_some_and(|own| own.translation.distance(hero.place) < CIRCLE);
    Ok(match quest.task {
        Task::Wait if world.players().next().is_some() => 1.0,
        Task::Light(_) if party.iter().any(is_there) => towards(LIGHTING),
        Task::Wait | Task::Light(_) => quest.progress,
        Task::Descend(_) => {
            // Bots that only fill seats are taken along, wherever they are.
            let is_ready = |seat| party.iter().any(|hero| hero.seat == seat && is_there(hero));
            match world.players().filter(|seat| is_ready(*seat)).count() {
                0 => 0.0,
                ready if ready == world.players().count() => towards(LEAVING),
                _ => towards(WAITING),
            }
        }
        Task::Slay(king) => match world.get::<Monster>(king) {
            Some(king) => 1.0 - king.health as f32 / world.table()?[king.breed].health as f32,
            None => 1.0,
        },
        Task::Won | Task::Lost => towards(AFTERMATH),
    })
}

fn finish_task(world: &mut World, quest: &mut Quest) -> Result {
    let now = world.tick();
    let next = match quest.task {
        Task::Descend(stairs) => {
            let Below(exit) = world.require::<Below>(stairs)?.clone();
            return world.go_to(exit.at("entrance"));
        }
        Task::Lost => {
            return world.go_to(Exit::to(format!("{}.toml", world.name())).at("entrance"));
        }
        Task::Slay(_) => {
            world.query_mut::<&mut Monster, ()>()?.each(|_, monster| monster.health = 0);
            world.emit(Advanced)?;
            Task::Won
        }
        Task::Light(brazier) => {
            quest.lit += 1;
            world.get_mut::<Sprite>(brazier).ok_or("it is no brazier")?.play("lit", now);
            world.emit(Advanced)?;
            next_task(world, quest.lit)?
        }
        Task::Wait | Task::Won => next_task(world, quest.lit)?,
    };
    quest.set(next, now);
    Ok(())
}

fn next_task(world: &mut World, lit: u32) -> Result<Task> {
    if let Some(brazier) = world.find(&format!("brazier {}", lit + 1)) {
        return Ok(Task::Light(brazier));
    }
    open_the_gate(world)?;
    if let Some(stairs) = world.of_class::<Stairs>().next() {
        return Ok(Task::Descend(stairs));
    }
    let throne = furniture::places(world, "throne").pop();
    monsters::raise_the_king(world, throne.ok_or("the map has no stairs and no throne")?)
        .map(Task::Slay)
}

/// Paths, collision and the picture all follow the tiles.
fn open_the_gate(world: &mut World) -> Result {
    let tiles = Tiles::of(world)?;
    let gate = tiles.find_layer("gate")?;
    let bars = Vec::from_iter(tiles.cells(gate).map(|(at, _)| at));
    bars.into_iter().try_for_each(|at| world.set_tile(gate, at, Cell::EMPTY))
}
