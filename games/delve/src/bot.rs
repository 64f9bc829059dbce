//! A bot, with only the inputs that a person has.

use std::f32::consts::FRAC_PI_2;

use tickwright::navigation::GridPaths;
use tickwright::prelude::*;

use crate::SEATS;
use crate::controls::Act;
use crate::furniture::{ARM, Chest, Hoard, Ware};
use crate::heroes::{self, Health, Intent, Name};
use crate::loot::{Inventory, Item};
use crate::monsters::Horde;
use crate::quest::{Quest, Task};
use crate::weapons::Weapon;

const NAMES: [&str; SEATS as usize] = ["Ember", "Frost", "Fern", "Flint"];
/// In tiles: it backs away from monsters that are this near.
const WARY: f64 = 2.6;
/// It goes so far out of its way for a chest or a ware.
const DETOUR: f64 = 11.0;
/// It keeps about so far from the king, and from a person whom it follows or the middle of the party.
const FROM_KING: f64 = 6.0;
const FROM_FRIENDS: f64 = 2.0;
/// With so many monsters that near it dashes, and with so many it sets off a bomb.
const CROWDED: usize = 10;
const SWAMPED: usize = 24;

/// A bot for each seat.
pub fn bots(_: &World) -> Vec<(Seat, impl Feed + use<>)> {
    let bot = |(seat, name): (u16, &str)| (Seat(seat), play.joins_as(Name(name.into())));
    (0..).zip(NAMES).map(bot).collect()
}

/// Follows a person if there is one, and otherwise the quest, and shoots at what is nearest.
///
/// It remembers nothing, so it carries on the same after a rewind or from a save.
pub fn play(controls: &mut Controls) -> Result {
    let world = controls.world();
    let Some(hero) = world.entity_of(controls.seat()) else { return Ok(()) };
    let Some(bot) = Bot::of(world, controls.seat(), hero) else { return Ok(()) };
    let think = |map: &GridPaths| world.with_derived(|horde| bot.think(map, horde)).flatten();
    let intent = world.with_derived(think).flatten()?;
    controls.set_input(intent)
}

/// A place to go to, and how near.
struct Errand {
    place: DVec3,
    within: f64,
}

struct Bot<'w> {
    world: &'w World,
    seat: Seat,
    here: DVec3,
    health: &'w Health,
    inventory: &'w Inventory,
}

impl<'w> Bot<'w> {
    fn of(world: &'w World, seat: Seat, hero: Entity) -> Option<Self> {
        let here = world.get::<Transform>(hero)?.translation;
        Some(Self { world, seat, here, health: world.get(hero)?, inventory: world.get(hero)? })
    }

    fn think(&self, map: &GridPaths, horde: &Horde) -> Result<Intent> {
        let threats = Vec::from_iter(horde.within(self.here, WARY).map(|monster| monster.place));
        let away = |monster: &DVec3| {
            let offset = self.here - *monster;
            offset.normalize_or_zero() * (1.0 - offset.length() / WARY)
        };
        let retreat = threats.iter().map(away).sum::<DVec3>().clamp_length_max(1.6);
        let ware = self.wanted_ware()?;
        let errand = self.errand(ware)?;
        let onwards = errand.and_then(|errand| self.way_to(map, &errand)).unwrap_or_default();

        let mut buttons = Buttons::default();
        for (act, is_wanted) in [
            (Act::Dash, threats.len() >= CROWDED),
            (Act::Bomb, threats.len() >= SWAMPED),
            (Act::Drink, 3 * self.health.points < self.health.most),
            (Act::Buy, ware.is_some_and(|ware| ware.distance(self.here) < ARM)),
        ] {
            // A client hears of what it has done only a round trip later.
            if is_wanted && self.is_on_beat() {
                buttons.press(act);
                buttons.release(act);
            }
        }
        let flat = |vector: DVec3| vector.truncate().as_vec2();
        Ok(Intent::new(flat(onwards + retreat), flat(self.aim(map, horde)?), buttons))
    }

    fn is_on_beat(&self) -> bool {
        (self.world.tick().number() + 7 * u64::from(self.seat.0)).is_multiple_of(30)
    }

    /// The way to the king if he can be hit and nothing presses, or else to the nearest monster that can.
    fn aim(&self, map: &GridPaths, horde: &Horde) -> Result<DVec3> {
        let range = self.world.table::<Weapon>()?[self.inventory.held()].range.into();
        let can_hit = |place: &DVec3| {
            place.distance(self.here) < range && map.is_clear(self.here, *place, 0.0)
        };
        let nearest =
            horde.nearest_few(self.here, range, 8).map(|monster| monster.place).find(can_hit);
        let is_pressed = nearest.is_some_and(|place| place.distance(self.here) < WARY);
        let king = match self.world.resource::<Quest>()?.task {
            Task::Slay(king) if !is_pressed => self.place_of(king).filter(can_hit),
            _ => None,
        };
        Ok(king.or(nearest).map_or(DVec3::ZERO, |target| target - self.here))
    }

    fn errand(&self, ware: Option<DVec3>) -> Result<Option<Errand>> {
        if let Some(place) = ware {
            return Ok(Some(Errand { place, within: ARM / 2.0 }));
        }
        let party = heroes::standing(self.world)?;
        let is_person = |hero: &&heroes::Standing| {
            self.world.occupant(hero.seat) == Some(Occupant::Person)
                && !self.world.is_away(hero.seat)
        };
        // One that stands in for an away player keeps to the party too.
        let is_filler = self.world.occupant(self.seat) != Some(Occupant::TestBot);
        if let Some(person) = party.iter().find(is_person).filter(|_| is_filler) {
            return Ok(Some(self.beside(person.place, FROM_FRIENDS)));
        }

        let chests = self.world.query::<(&Hoard, &Transform), Chest>()?;
        let shut = chests.iter().filter(|(_, (hoard, _))| hoard.0.is_some());
        let mut places = shut.map(|(_, (_, chest))| chest.translation);
        if let Some(place) = places.find(|place| place.distance(self.here) < DETOUR) {
            return Ok(Some(Errand { place, within: 0.0 }));
        }
        let quest = self.world.resource::<Quest>()?;
        let distance = if matches!(quest.task, Task::Slay(_)) { FROM_KING } else { FROM_FRIENDS };
        let target = quest.target().and_then(|target| self.place_of(target));
        Ok(target.map(|place| self.beside(place, distance)))
    }

    /// Each seat has a side of its own, so that they do not stand in one spot. It may be in a wall, so a bot
    /// makes for it only when it is near.
    fn beside(&self, place: DVec3, distance: f64) -> Errand {
        let side = heroes::direction((f32::from(self.seat.0) + 0.5) * FRAC_PI_2).extend(0.0);
        let is_near = place.distance(self.here) < 1.5 * distance;
        let offset = if is_near { side.as_dvec3() * distance } else { DVec3::ZERO };
        Errand { place: place + offset, within: 0.6 }
    }

    /// Where the dearest thing is that it can buy nearby.
    fn wanted_ware(&self) -> Result<Option<DVec3>> {
        // Gold keeps coming, so it could shop for ever while the others fight.
        if self.world.resource::<Quest>()?.lit > 0 {
            return Ok(None);
        }
        let items = self.world.table::<Item>()?;
        let wares = self.world.query::<(&Hoard, &Transform), Ware>()?;
        let offers = wares
            .iter()
            .filter_map(|(_, (hoard, ware))| Some((&items[hoard.0?], ware.translation)));
        let in_reach = |(item, place): &(&Item, DVec3)| {
            let is_wanted =
                item.price <= self.inventory.gold && self.inventory.has_room_for(item.effect);
            is_wanted && place.distance(self.here) < DETOUR
        };
        // The seats differ in which of two alike they take.
        let mut wares = Vec::from_iter(offers.filter(in_reach));
        if self.seat.0.is_multiple_of(2) {
            wares.reverse();
        }
        Ok(wares.into_iter().max_by_key(|(item, _)| item.price).map(|(_, place)| place))
    }

    /// A direction, unless it is there or cannot get there.
    fn way_to(&self, map: &GridPaths, errand: &Errand) -> Option<DVec3> {
        let offset = errand.place - self.here;
        if map.is_clear(self.here, errand.place, heroes::RADIUS.into()) {
            return (offset.length() > errand.within).then(|| offset.normalize_or_zero());
        }
        (map.way(self.here, errand.place).next()? - self.here).try_normalize()
    }

    fn place_of(&self, entity: Entity) -> Option<DVec3> {
        self.world.get::<Transform>(entity).map(|own| own.translation)
    }
}
