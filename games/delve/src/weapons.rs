//! Shots and blasts.

use tickwright::navigation::GridPaths;
use tickwright::physics2d::{Area, HitBoxes};
use tickwright::prelude::*;

use crate::controls::Act;
use crate::furniture::{KEGS, set_off};
use crate::heroes::{self, HEROES, Health, Hero, Intent, Wounded};
use crate::loot::Inventory;
use crate::monsters::{self, Breed, Horde, Monster};

/// Of every shot, in tiles.
const SHOT_RADIUS: f64 = 0.25;
/// What a hero's bomb does, and a keg of powder.
const BOMB_RADIUS: f32 = 6.0;
const BOMB_DAMAGE: u32 = 40;

/// Adds what is here to the rules.
pub fn plugin(rules: Rules) -> Rules {
    let strikes = |rules: Rules| rules.system(strike_monsters).system(strike_others);
    let rules = rules.component::<FiredBy>().event::<Fired>().unpredicted(strikes);
    rules.each(shoot).each(fly).on(blow_up)
}

/// A row of `weapons.csv`.
#[derive(State, Clone, Debug, Default)]
pub struct Weapon {
    /// Of each shot.
    pub damage: u32,
    /// In seconds.
    pub reload: f32,
    /// In tiles a second.
    pub speed: f32,
    /// In tiles.
    pub range: f32,
    /// How many it fires at once, in a fan.
    pub shots: u32,
    /// The angle from the middle of the fan to its edge.
    pub spread: f32,
    /// How many monsters a shot can go into.
    pub pierce: u32,
    /// The radius of the blast with which a shot ends, if it has one.
    pub blast: f32,
}

impl Weapon {
    /// The shots that it fires at once, if it is this row.
    pub fn volley(&self, weapon: Row<Self>, aim: f32, tick: Tick) -> impl Iterator<Item = Shot> {
        (0..self.shots).map(move |nth| {
            let across = (2 * nth + 1) as f32 / self.shots as f32 - 1.0;
            let velocity = heroes::direction(aim + across * self.spread) * self.speed;
            let flight = Timer::delay(tick, self.range / self.speed);
            Shot { weapon, velocity, flight, struck: Vec::new() }
        })
    }
}

/// A shot in flight.
#[derive(State, Clone, Debug)]
pub struct Shot {
    /// What fired it.
    pub weapon: Row<Weapon>,
    /// In tiles a second.
    pub velocity: Vec2,
    /// It ends with this.
    flight: Timer,
    /// It wounds no monster twice.
    struck: Vec<Entity>,
}

/// On a hero's shot. Any other is the king's.
#[derive(State, Clone, Copy, Debug)]
pub struct FiredBy(pub Seat);

/// An event of a hero who has shot.
#[derive(State, Clone, Copy, Debug)]
pub struct Fired;

/// An event that wounds the monsters round a place, and sets off kegs.
#[derive(State, Clone, Copy, Debug)]
pub struct Blast {
    /// Its middle.
    pub place: Vec2,
    /// In tiles.
    pub radius: f32,
    damage: u32,
}

impl Blast {
    /// That of a bomb or a keg.
    pub fn of_powder(at: &Transform) -> Self {
        let place = at.translation.truncate().as_vec2();
        Self { place, radius: BOMB_RADIUS, damage: BOMB_DAMAGE }
    }
}

fn shoot(
    entity: Entity,
    (hero, health, inventory, place): (&Hero, &Health, &mut Inventory, &Transform),
    intents: Inputs<Intent>,
    weapons: &Table<Weapon>,
    tick: Tick,
    mut deferred: Deferred,
) {
    let intent = Intent::of(hero, health, &intents);
    if intent.buttons.pressed(Act::Bomb) && inventory.bombs > 0 {
        inventory.bombs -= 1;
        deferred.emit(Event::new(Blast::of_powder(place)).by(entity));
    }
    let Some(aim) = intent.aim().filter(|_| !inventory.reload.is_running(tick)) else { return };
    let weapon = &weapons[inventory.held()];
    inventory.reload = Timer::delay(tick, weapon.reload / inventory.haste);
    for shot in weapon.volley(inventory.held(), aim, tick) {
        deferred.spawn((shot, FiredBy(hero.seat), *place));
    }
    deferred.emit(Event::new(Fired).by(entity));
}

fn fly(
    entity: Entity,
    (shot, place): (&Shot, &mut Transform),
    weapons: &Table<Weapon>,
    map: Derived<GridPaths>,
    tick: Tick,
    mut deferred: Deferred,
) {
    let next = place.translation + (shot.velocity * tick.seconds()).extend(0.0).as_dvec3();
    if shot.flight.is_running(tick) && map.is_clear(place.translation, next, 0.0) {
        place.translation = next;
        return;
    }
    deferred.despawn(entity);
    let Weapon { damage, blast: radius, .. } = weapons[shot.weapon];
    // Only the server knows what it hits, and so where it ends.
    if radius > 0.0 && !tick.is_predicted() {
        deferred.emit(Blast { place: place.translation.truncate().as_vec2(), radius, damage });
    }
}

fn strike_monsters(
    mut shots: Query<(&mut Shot, &Transform), FiredBy>,
    mut monsters: Query<&mut Monster>,
    horde: Derived<Horde>,
    weapons: &Table<Weapon>,
    breeds: &Table<Breed>,
    tick: Tick,
) {
    shots.each(|_, (shot, place)| {
        let weapon = &weapons[shot.weapon];
        for near in horde.within(place.translation, SHOT_RADIUS + monsters::LARGEST_RADIUS) {
            let Some(monster) = monsters.get(near.entity) else { continue };
            let reach = SHOT_RADIUS + f64::from(breeds[monster.breed].radius);
            let is_hit = near.place.distance(place.translation) <= reach;
            if !is_hit || monster.health == 0 || shot.struck.contains(&near.entity) {
                continue;
            }
            if let Some(monster) = monsters.get_mut(near.entity) {
                monster.wound(weapon.damage, tick);
            }
            shot.struck.push(near.entity);
            if shot.struck.len() as u32 >= weapon.pierce {
                shot.flight = Timer::default();
                break;
            }
        }
    });
}

/// Heroes' shots set off kegs, and the king's wound heroes.
fn strike_others(
    shots: Query<(&Shot, &Transform, Option<&FiredBy>)>,
    heroes: Query<(&Hero, &Health)>,
    hit_boxes: Derived<HitBoxes>,
    weapons: &Table<Weapon>,
    tick: Tick,
    mut deferred: Deferred,
) {
    for (_, (shot, place, shooter)) in &shots {
        let area = Area::circle(place.translation.truncate(), SHOT_RADIUS as f32);
        let targets = if shooter.is_some() { KEGS } else { HEROES };
        for target in hit_boxes.overlapping(&area.meets(targets)) {
            match heroes.get(target) {
                None => deferred.run(move |world| set_off(world, target)),
                Some((hero, health)) if heroes::is_exposed(hero, health, tick) => {
                    deferred.emit(Event::new(Wounded(weapons[shot.weapon].damage)).to(target));
                }
                Some(_) => {}
            }
        }
    }
}

fn blow_up(world: &mut World, blast: &Event<Blast>) -> Result {
    let tick = world.tick();
    if tick.is_predicted() {
        return Ok(());
    }
    let centre = blast.place.as_dvec2();
    let near = world.derived::<Horde>()?.within(centre.extend(0.0), blast.radius.into());
    for victim in Vec::from_iter(near.map(|near| near.entity)) {
        if let Some(monster) = world.get_mut::<Monster>(victim) {
            monster.wound(blast.damage, tick);
        }
    }
    let area = Area::circle(centre, blast.radius / 2.0).meets(KEGS);
    let kegs = world.derived::<HitBoxes>()?.overlapping(&area);
    kegs.into_iter().try_for_each(|keg| set_off(world, keg))
}
