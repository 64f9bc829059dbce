//! The players' heroes.

use std::f32::consts::TAU;

use tickwright::navigation::Agent;
use tickwright::physics2d::{Collider, HitBox, TopDown};
use tickwright::prelude::*;
use tickwright::scene::{Order, Sprite};

use crate::controls::Act;
use crate::furniture;
use crate::loot::Inventory;
use crate::quest::{Quest, Task};

/// In tiles.
pub const RADIUS: f32 = 0.38;
/// The group of their hit boxes and colliders. The walls have the first.
pub const HEROES: u32 = 4;
/// In tiles a second.
const SPEED: f32 = 5.5;
const DASH_SPEED: f32 = 17.0;
/// In seconds: how long a dash lasts, and from one to the next.
const DASH: f32 = 0.2;
const DASH_COOLDOWN: f32 = 1.2;
/// After a wound a hero is safe for so many seconds, so that a hundred rats are no worse than five.
const GUARD: f32 = 0.7;
/// The seconds that a hero lies, unless the whole party falls.
const DOWN: f32 = 10.0;

/// Adds what is here to the rules.
pub fn plugin(rules: Rules) -> Rules {
    let rules = rules.class::<Adventurer>().join_data::<Name>().event::<Dashed>();
    rules.unpredicted(|rules: Rules| rules.system(muster).each(get_up)).each(walk).on(take_wound)
}

/// What a player joins with.
#[derive(State, Clone, Debug)]
pub struct Name(pub String);

/// A seat's input. Its directions are in whole numbers, which are cheap to send and cannot be NaN.
#[derive(State, Clone, Copy, Debug, Default, PartialEq)]
pub struct Intent {
    run: [i8; 2],
    /// In 256ths of a turn, while the hero is to shoot.
    aim: Option<u8>,
    /// The rest of the [`Act`]s.
    pub buttons: Buttons,
}

impl Intent {
    /// For running, at full speed if `run` is of length 1 or more, and for shooting along `aim` unless it is zero.
    pub fn new(run: Vec2, aim: Vec2, buttons: Buttons) -> Self {
        let run = (run.clamp_length_max(1.0) * 127.0).to_array().map(|part| part as i8);
        let turn = (math::atan2(aim.y, aim.x) / TAU * 256.0).round() as i32;
        Self { run, aim: (aim != Vec2::ZERO).then_some(turn as u8), buttons }
    }

    /// That of a hero's player. A hero who is down has none.
    pub fn of(hero: &Hero, health: &Health, intents: &Inputs<Self>) -> Self {
        let intent = intents.get(hero.seat).filter(|_| health.points > 0);
        intent.map_or_else(Self::default, |intent| **intent)
    }

    fn run(&self) -> Vec2 {
        Vec2::from(self.run.map(f32::from)) / 127.0
    }

    /// The angle at which it shoots, if it does.
    pub fn aim(&self) -> Option<f32> {
        self.aim.map(|turn| f32::from(turn) / 256.0 * TAU)
    }
}

/// Whose a hero is, and how it moves.
#[derive(State, Clone, Copy, Debug, Default)]
pub struct Hero {
    /// Its player's.
    pub seat: Seat,
    /// The angle at which it last shot or ran.
    #[state(precision = 0.05)]
    pub facing: f32,
    /// It dashes while this runs.
    pub dash: Timer,
    /// And cannot again while this does.
    pub dash_cooldown: Timer,
}

/// A hero's. With no points it is down.
#[derive(State, Clone, Copy, Debug)]
pub struct Health {
    /// What it has.
    pub points: u32,
    /// What it can have.
    pub most: u32,
    /// Nothing wounds it while this runs. If it is down, it then gets up.
    pub guard: Timer,
}

impl Health {
    /// Gives it so many points back.
    pub fn heal(&mut self, points: u32) {
        self.points = self.most.min(self.points + points);
    }
}

/// An event of a hero's.
#[derive(State, Clone, Copy, Debug)]
pub struct Dashed;

/// An event: its target, a hero, loses so many points.
#[derive(State, Clone, Copy, Debug)]
pub struct Wounded(pub u32);

/// A hero.
#[derive(Class)]
pub struct Adventurer {
    hero: Hero,
    health: Health,
    inventory: Inventory,
    transform: Transform,
    character: TopDown,
    collider: Collider,
    hit_box: HitBox,
    /// With no speed of its own, it only makes the monsters give way.
    agent: Agent,
    sprite: Sprite,
}

impl Default for Adventurer {
    fn default() -> Self {
        Self::new(Seat(0), DVec3::ZERO)
    }
}

impl Adventurer {
    fn new(seat: Seat, place: DVec3) -> Self {
        let mut agent = Agent::new(RADIUS, 0.0);
        agent.is_moved = false;
        let sheet = format!("sprites/hero-{}.aseprite", seat.0 % crate::SEATS);
        Self {
            hero: Hero { seat, ..Hero::default() },
            health: Health { points: 100, most: 100, guard: Timer::default() },
            inventory: Inventory::default(),
            transform: Transform::at(place),
            character: TopDown::default().speed(SPEED).acceleration(160.0),
            // Heroes pass through each other, so that nobody blocks a door.
            collider: Collider::circle(RADIUS).groups(HEROES).meets(!HEROES),
            hit_box: HitBox::circle(RADIUS).groups(HEROES),
            agent,
            sprite: Sprite::new(sheet).anchored(Vec2::new(0.5, 0.2)).ordered(Order::Height),
        }
    }
}

/// A hero who is not down.
#[derive(Clone, Copy)]
pub struct Standing {
    /// Its entity.
    pub entity: Entity,
    /// Its player's.
    pub seat: Seat,
    /// Where it is.
    pub place: DVec3,
}

/// The one of some heroes who is nearest to a place.
pub fn nearest(heroes: &[Standing], to: DVec3) -> Option<&Standing> {
    let distance = |hero: &&Standing| hero.place.distance_squared(to);
    heroes.iter().min_by(|a, b| math::total_cmp(distance(a), distance(b)))
}

/// All the heroes who are not down.
pub fn standing(world: &World) -> Result<Vec<Standing>> {
    let heroes = world.query::<(&Hero, &Health, &Transform), ()>()?;
    let mut standing = Vec::new();
    for (entity, (hero, _, own)) in heroes.iter().filter(|(_, (_, health, _))| health.points > 0) {
        standing.push(Standing { entity, seat: hero.seat, place: own.translation });
    }
    Ok(standing)
}

/// Gives each seat that is taken a hero, beside the others if the party is on its way. A hero outlasts its
/// player, so whoever has the seat next has all that it carries.
fn muster(world: &mut World) -> Result {
    for seat in Vec::from_iter(world.seats().filter(|seat| world.entity_of(*seat).is_none())) {
        let entrance = furniture::places(world, "entrance").get(usize::from(seat.0)).copied();
        let friend = standing(world)?.first().map(|hero| hero.place);
        let place = if world.tick().number() == 0 { entrance } else { friend.or(entrance) };
        world.spawn(Adventurer::new(seat, place.ok_or("the map has too few entrances")?))?;
    }
    Ok(())
}

fn walk(
    entity: Entity,
    (hero, health, character, sprite): (&mut Hero, &Health, &mut TopDown, &mut Sprite),
    intents: Inputs<Intent>,
    tick: Tick,
    mut deferred: Deferred,
) {
    let intent = Intent::of(hero, health, &intents);
    let run = intent.run();
    let heading = (run != Vec2::ZERO).then(|| math::atan2(run.y, run.x));
    hero.facing = intent.aim().or(heading).unwrap_or(hero.facing);

    if intent.buttons.pressed(Act::Dash) && !hero.dash_cooldown.is_running(tick) {
        hero.dash = Timer::delay(tick, DASH);
        hero.dash_cooldown = Timer::delay(tick, DASH_COOLDOWN);
        character.wanted = direction(heading.unwrap_or(hero.facing)) * DASH_SPEED;
        deferred.emit(Event::new(Dashed).by(entity));
    } else if !hero.dash.is_running(tick) {
        character.steer(run);
    }

    let gait = if heading.is_some() { "run" } else { "idle" };
    sprite.play(if health.points == 0 { "down" } else { gait }, tick);
    sprite.flip_x = direction(hero.facing).x < 0.0;
}

/// The vector of length 1 at an angle.
pub fn direction(angle: f32) -> Vec2 {
    Vec2::new(math::cos(angle), math::sin(angle))
}

/// Whether a hero can be wounded now.
pub fn is_exposed(hero: &Hero, health: &Health, tick: Tick) -> bool {
    health.points > 0 && !health.guard.is_running(tick) && !hero.dash.is_running(tick)
}

fn take_wound(world: &mut World, wound: &Event<Wounded>) {
    let tick = world.tick();
    let Some(hero) = wound.target else { return };
    let Some(health) = world.get_mut::<Health>(hero) else { return };
    // Of several wounds in one tick, only the first counts.
    if health.guard.is_running(tick) {
        return;
    }
    health.points = health.points.saturating_sub(wound.data.0);
    health.guard = Timer::delay(tick, if health.points == 0 { DOWN } else { GUARD });
    if let Some(sprite) = world.get_mut::<Sprite>(hero) {
        sprite.flash = Timer::delay(tick, 0.1);
    }
}

fn get_up(_: Entity, health: &mut Health, quest: Res<Quest>, tick: Tick) {
    if health.points == 0 && !health.guard.is_running(tick) && quest.task != Task::Lost {
        health.points = health.most / 2;
        health.guard = Timer::delay(tick, 3.0 * GUARD);
    }
}

/// Nobody comes to a floor with under half of their points.
pub fn rest(world: &mut World, _: &Arrival) -> Result {
    world.query_mut::<&mut Health, ()>()?.each(|_, health| {
        health.points = health.points.max(health.most / 2);
        health.guard = Timer::default();
    });
    Ok(())
}
