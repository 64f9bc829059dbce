//! The monsters, their waves and their king.

use tickwright::navigation::Agent;
use tickwright::prelude::*;

use crate::furniture;
use crate::heroes::{self, Health, Hero, Wounded};
use crate::loot::{Item, Loot};
use crate::quest::Quest;
use crate::weapons::Weapon;

/// No wave makes them more than this, though the king's guards may.
pub const MOST_MONSTERS: usize = 2000;
/// No breed's radius is over this.
pub const LARGEST_RADIUS: f64 = 1.0;
/// In tiles: how far past its edge a monster bites.
const BITE_REACH: f64 = 0.15;
/// Each looks for the nearest hero once in so many ticks.
const LOOK_TICKS: u64 = 32;
const KING: Row<Breed> = Row::named("king");
const CURSE: Row<Weapon> = Row::named("curse");

/// Finds monsters by their places.
pub type Horde = Neighbours<Transform, Monster>;

/// Adds what is here to the rules.
pub fn plugin(rules: Rules) -> Rules {
    rules.event::<Slain>().system(bite).system(bury).system(send_waves).system(hunt).each(reign)
}

/// A row of `breeds.csv`.
#[derive(State, Clone, Debug)]
pub struct Breed {
    /// The damage that kills one.
    pub health: u32,
    /// The damage that it does.
    pub bite: u32,
    /// In tiles a second.
    pub speed: f32,
    /// In tiles.
    pub radius: f32,
    /// What it may leave.
    pub drop: Row<Item>,
    /// How likely that is.
    pub odds: f32,
}

/// A row of a floor's waves. Times are in seconds.
#[derive(State, Clone, Debug)]
pub struct Wave {
    /// It comes while so many braziers are lit.
    lit: u32,
    /// From when that is so.
    at: f32,
    /// From each start to the next, or 0 if it comes once.
    repeat: f32,
    breed: Row<Breed>,
    count: u32,
    /// How long they take to climb out.
    over: f32,
}

impl Wave {
    /// How many have come, so long after the last brazier was lit.
    fn come_by(&self, seconds: f32) -> u32 {
        let seconds = math::max(seconds - self.at, 0.0);
        let rounds = if self.repeat > 0.0 { (seconds / self.repeat).floor() } else { 0.0 };
        let share = math::min((seconds - rounds * self.repeat) / self.over, 1.0);
        ((rounds + share) * self.count as f32) as u32
    }
}

/// One of them.
#[derive(State, Clone, Copy, Debug)]
pub struct Monster {
    /// What it is.
    pub breed: Row<Breed>,
    /// With none, it is buried in the next tick at the latest.
    pub health: u32,
    /// It flashes while this runs.
    pub flinch: Timer,
}

impl Monster {
    /// Takes so much of its health.
    pub fn wound(&mut self, damage: u32, tick: Tick) {
        self.health = self.health.saturating_sub(damage);
        self.flinch = Timer::delay(tick, 0.08);
    }
}

/// All that a new monster is made of.
fn hatch(breed: Row<Breed>, breeds: &Table<Breed>, place: DVec3) -> (Monster, Agent, Transform) {
    let Breed { health, radius, speed, .. } = breeds[breed];
    let monster = Monster { breed, health, flinch: Timer::default() };
    (monster, Agent::new(radius, speed), Transform::at(place))
}

/// On the Bone King, who curses again when this rings.
#[derive(State, Clone, Copy, Debug, Default)]
pub struct Crown(Timer);

/// An event: a monster has died.
#[derive(State, Clone, Copy, Debug)]
pub struct Slain {
    /// What it was.
    pub breed: Row<Breed>,
    /// Where.
    pub place: Vec2,
}

/// Spawns the Bone King.
pub fn raise_the_king(world: &mut World, place: DVec3) -> Result<Entity> {
    let monster = hatch(KING, world.table()?, place);
    world.spawn((monster, Crown::default()))
}

fn send_waves(world: &mut World) -> Result {
    let due = due_now(world)?;
    let pits = furniture::places(world, "pit");
    let room = MOST_MONSTERS.saturating_sub(world.query::<(), Monster>()?.count());
    // If there is not room for all, no wave is favoured.
    for breed in world.resource_mut::<Random>()?.shuffle(&due).into_iter().take(room) {
        let random = world.resource_mut::<Random>()?;
        let offset = DVec3::new(random.range(-0.6..0.6)?, random.range(-0.4..0.4)?, 0.0);
        let place = *random.pick(&pits)? + offset;
        world.spawn(hatch(breed, world.table()?, place))?;
    }
    Ok(())
}

/// The breed of each monster that the waves bring in this tick.
fn due_now(world: &World) -> Result<Vec<Row<Breed>>> {
    let (quest, tick) = (world.resource::<Quest>()?, world.tick());
    let mut due = Vec::new();
    let ticks = tick.number() - quest.began;
    let is_on = |wave: &Wave| wave.lit == quest.lit && quest.target().is_some();
    for (_, wave) in world.table::<Wave>()?.iter().filter(|(_, wave)| is_on(wave)) {
        let come_by = |ticks: u64| wave.come_by(ticks as f32 * tick.seconds());
        due.extend((come_by(ticks)..come_by(ticks + 1)).take(MOST_MONSTERS).map(|_| wave.breed));
    }
    Ok(due)
}

fn hunt(world: &mut World) -> Result {
    let heroes = heroes::standing(world)?;
    let now = world.tick().number();
    let monsters = world.query::<&Transform, Monster>()?;
    let looking =
        monsters.iter().filter(|(monster, _)| (monster.number() + now).is_multiple_of(LOOK_TICKS));
    let prey = |(monster, own): (Entity, &Transform)| {
        let nearest = heroes::nearest(&heroes, own.translation)?;
        let is_new = world.get::<Agent>(monster)?.goal() != Some(nearest.entity.into());
        is_new.then_some((monster, nearest.entity))
    };
    for (monster, hero) in Vec::from_iter(looking.filter_map(prey)) {
        if let Some(agent) = world.get_mut::<Agent>(monster) {
            agent.go_to(hero);
        }
    }
    Ok(())
}

fn bite(
    heroes: Query<(&Hero, &Health, &Transform)>,
    monsters: Query<&Monster>,
    horde: Derived<Horde>,
    breeds: &Table<Breed>,
    tick: Tick,
    mut deferred: Deferred,
) {
    let reach = f64::from(heroes::RADIUS) + BITE_REACH;
    for (entity, (hero, health, place)) in &heroes {
        if !heroes::is_exposed(hero, health, tick) {
            continue;
        }
        let bites = horde.within(place.translation, reach + LARGEST_RADIUS).filter_map(|near| {
            let breed = &breeds[monsters.get(near.entity)?.breed];
            let gap = near.place.distance(place.translation) - f64::from(breed.radius);
            (gap <= reach).then_some(breed.bite)
        });
        if let Some(worst) = bites.max() {
            deferred.emit(Event::new(Wounded(worst)).to(entity));
        }
    }
}

fn bury(
    monsters: Query<(&Monster, &Transform)>,
    breeds: &Table<Breed>,
    mut random: ResMut<Random>,
    tick: Tick,
    mut deferred: Deferred,
) -> Result {
    for (entity, (monster, place)) in monsters.iter().filter(|(_, (own, _))| own.health == 0) {
        let mut deferred = deferred.by(entity);
        let slain = Slain { breed: monster.breed, place: place.translation.truncate().as_vec2() };
        deferred.emit(Event::new(slain).by(entity));
        deferred.despawn(entity);
        let breed = &breeds[monster.breed];
        if random.chance(breed.odds)? {
            deferred.spawn((Loot::new(breed.drop, tick), *place));
        }
    }
    Ok(())
}

/// The king casts rings of curses and calls up guards, the faster the more he is hurt.
fn reign(
    _: Entity,
    (crown, king, place): (&mut Crown, &Monster, &Transform),
    weapons: &Table<Weapon>,
    breeds: &Table<Breed>,
    mut random: ResMut<Random>,
    tick: Tick,
    mut deferred: Deferred,
) -> Result {
    if crown.0.is_running(tick) {
        return Ok(());
    }
    let vigour = king.health as f32 / breeds[king.breed].health as f32;
    crown.0 = Timer::delay(tick, weapons[CURSE].reload * (0.5 + vigour));
    for shot in weapons[CURSE].volley(CURSE, random.range(0.0..1.0)?, tick) {
        deferred.spawn((shot, *place));
    }
    let guard = hatch(Row::named("skeleton"), breeds, place.translation);
    deferred.spawn_batch([guard; 8]);
    Ok(())
}
