//! What the party has to do next.

use tickwright::navigation::GridPaths;
use tickwright::prelude::*;
use tickwright::scene::Sprite;
use tickwright::tiles::{Cell, EditTiles, Tiles};

use crate::furniture::{self, Below, Stairs};
use crate::heroes::{self, Hero, Standing};
use crate::monsters::{self, Monster, Slain};

/// In tiles: how near to a brazier or the stairs a hero has to be.
pub const CIRCLE: f64 = 3.5;
/// The seconds that the first brazier takes to light.
const LIGHTING: f32 = 30.0;
/// In tiles a second: how fast the flame goes to the second.
const FLAME_SPEED: f64 = 1.1;
/// In tiles: how near to the third a monster has to die to feed it.
pub const HEARTH: f32 = 9.0;
/// The seconds that the stairs wait once all the players are there, and for those who are not.
const LEAVING: f32 = 2.0;
const WAITING: f32 = 25.0;
/// The seconds that the floor goes on after it is won or lost.
const AFTERMATH: f32 = 4.0;

/// Adds what is here to the rules.
pub fn plugin(rules: Rules) -> Rules {
    let rules = rules.constant(Floor::default()).resource(Quest::default()).event::<Advanced>();
    rules.first_phase(Delving).on(feed_the_brazier)
}

/// What a level says of itself.
#[derive(State, Clone, Debug, Default)]
pub struct Floor {
    /// What players are told that it is.
    pub title: String,
    /// How many monsters its last brazier wants.
    pub hunger: u32,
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
    /// How many monsters there are. A guest is sent only the near ones.
    pub foes: u32,
}

/// What the party has to do.
#[derive(State, Clone, Copy, Debug, Default, PartialEq)]
pub enum Task {
    /// Nothing, until a player has come.
    #[default]
    Wait,
    /// Stay by this brazier.
    Light(Entity),
    /// Keep beside this flame, on its way to the next brazier.
    Carry(Entity),
    /// Slay monsters round this brazier.
    Feed(Entity),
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
            Task::Light(target) | Task::Carry(target) | Task::Feed(target) => Some(target),
            Task::Descend(target) | Task::Slay(target) => Some(target),
            Task::Wait | Task::Won | Task::Lost => None,
        }
    }

    fn set(&mut self, task: Task, now: Tick) {
        *self = Self { task, progress: 0.0, began: now.number(), ..*self };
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
        quest.foes = world.query::<(), Monster>()?.count() as u32;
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
fn progress(world: &mut World, quest: &Quest, party: &[Standing]) -> Result<f32> {
    let towards = |seconds: f32| quest.progress + world.tick().seconds() / seconds;
    let target = quest.target().and_then(|target| world.get::<Transform>(target).copied());
    let is_there =
        |hero: &Standing| target.is_some_and(|own| own.translation.distance(hero.place) < CIRCLE);
    Ok(match quest.task {
        Task::Wait if world.players().next().is_some() => 1.0,
        Task::Light(_) if party.iter().any(is_there) => towards(LIGHTING),
        Task::Carry(flame) if party.iter().any(is_there) => carry(world, flame, quest)?,
        Task::Wait | Task::Light(_) | Task::Carry(_) | Task::Feed(_) => quest.progress,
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

/// The braziers are numbered from 1, in the order in which they are lit.
fn brazier(world: &World, number: u32) -> Option<Entity> {
    world.find(&format!("brazier {number}"))
}

/// Moves the flame on, round the walls, and gives how much of its way it has come.
fn carry(world: &mut World, flame: Entity, quest: &Quest) -> Result<f32> {
    let goal = brazier(world, quest.lit + 1).ok_or("the flame has no brazier to go to")?;
    let from = world.require::<Transform>(flame)?.translation;
    let to = world.require::<Transform>(goal)?.translation;
    let way = Vec::from_iter(world.derived::<GridPaths>()?.way(from, to));
    if from.distance(to) < 1.5 {
        return world.despawn(flame).map(|_| 1.0);
    }
    let next = way.first().ok_or("no way leads to the flame's brazier")?;
    let step = FLAME_SPEED * f64::from(world.tick().seconds());
    world.insert(flame, Transform::at(from.move_towards(*next, step)))?;
    Ok(quest.progress + (1.0 - quest.progress) * step as f32 / way.len() as f32)
}

fn feed_the_brazier(world: &mut World, slain: &Event<Slain>) -> Result {
    let Task::Feed(brazier) = world.resource::<Quest>()?.task else { return Ok(()) };
    let hearth = world.require::<Transform>(brazier)?.translation.truncate().as_vec2();
    if slain.place.distance(hearth) < HEARTH {
        world.resource_mut::<Quest>()?.progress += 1.0 / world.constant::<Floor>()?.hunger as f32;
    }
    Ok(())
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
        Task::Light(_) | Task::Carry(_) | Task::Feed(_) => {
            quest.lit += 1;
            let sprite = brazier(world, quest.lit).and_then(|own| world.get_mut::<Sprite>(own));
            sprite.ok_or("it is no brazier")?.play("lit", now);
            world.emit(Advanced)?;
            next_task(world, quest.lit)?
        }
        Task::Wait | Task::Won => next_task(world, quest.lit)?,
    };
    quest.set(next, now);
    Ok(())
}

fn next_task(world: &mut World, lit: u32) -> Result<Task> {
    match (brazier(world, lit), brazier(world, lit + 1)) {
        (None, Some(first)) => return Ok(Task::Light(first)),
        (Some(burning), Some(_)) if lit == 1 => {
            return world.spawn(*world.require::<Transform>(burning)?).map(Task::Carry);
        }
        (Some(_), Some(last)) => return Ok(Task::Feed(last)),
        (_, None) => {}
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
