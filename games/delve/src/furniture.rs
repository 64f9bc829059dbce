//! What a map's objects spawn.

use tickwright::physics2d::{Asleep, Body, Collider, HitBox};
use tickwright::prelude::*;
use tickwright::scene::{Order, Sprite};

use crate::controls::Act;
use crate::heroes::{Health, Hero, Intent};
use crate::loot::{Gained, Inventory, Item};
use crate::weapons::Blast;

/// The group of kegs' hit boxes and colliders.
pub const KEGS: u32 = 2;
/// From so many tiles a hero opens a chest, or buys.
pub const ARM: f64 = 1.2;

/// Adds what is here to the rules.
pub fn plugin(rules: Rules) -> Rules {
    rules
        .class::<Entrance>()
        .class::<Torch>()
        .class::<Throne>()
        .class::<Pit>()
        .class::<Stairs>()
        .class::<Brazier>()
        .class::<Chest>()
        .class::<Ware>()
        .class::<Keg>()
        .system(open_chests)
        .never_predicted()
        .each(buy)
        .never_predicted()
        .each(burn)
        .never_predicted()
}

fn standing(tag: &'static str) -> Sprite {
    let sprite = Sprite::new("sprites/furniture.aseprite").playing(tag);
    sprite.anchored(Vec2::new(0.5, 0.17)).ordered(Order::Height)
}

fn lying(tag: &'static str) -> Sprite {
    Sprite::new("sprites/furniture.aseprite").playing(tag)
}

/// Where a hero comes in.
#[derive(Class, Default)]
pub struct Entrance {
    transform: Transform,
}

/// Where a wall has one, for its light.
#[derive(Class, Default)]
pub struct Torch {
    transform: Transform,
}

/// Where the king rises.
#[derive(Class, Default)]
pub struct Throne {
    transform: Transform,
}

/// Where monsters come from.
#[derive(Class)]
pub struct Pit {
    transform: Transform,
    sprite: Sprite,
}

impl Default for Pit {
    fn default() -> Self {
        Self { transform: Transform::IDENTITY, sprite: lying("pit") }
    }
}

/// Where stairs lead.
#[derive(State, Clone, Debug, Default)]
pub struct Below(pub Exit);

/// The way to the next floor.
#[derive(Class)]
pub struct Stairs {
    transform: Transform,
    below: Below,
    sprite: Sprite,
}

impl Default for Stairs {
    fn default() -> Self {
        Self { transform: Transform::IDENTITY, below: Below::default(), sprite: lying("stairs") }
    }
}

/// One of those that open a floor's gate. Their ids are `brazier 1` and so on.
#[derive(Class)]
pub struct Brazier {
    transform: Transform,
    sprite: Sprite,
}

impl Default for Brazier {
    fn default() -> Self {
        Self { transform: Transform::IDENTITY, sprite: standing("brazier") }
    }
}

/// What a chest holds for each hero, until it is opened.
#[derive(State, Clone, Copy, Debug, Default)]
pub struct Hoard(pub Option<Row<Item>>);

/// A chest.
#[derive(Class)]
pub struct Chest {
    transform: Transform,
    hoard: Hoard,
    sprite: Sprite,
}

impl Default for Chest {
    fn default() -> Self {
        Self { transform: Transform::IDENTITY, hoard: Hoard(None), sprite: standing("chest") }
    }
}

/// An item that any hero can buy, as often as they have the gold.
#[derive(State, Clone, Copy, Debug)]
pub struct Offer(pub Row<Item>);

/// A place at which something is for sale.
#[derive(Class)]
pub struct Ware {
    transform: Transform,
    offer: Offer,
}

impl Default for Ware {
    fn default() -> Self {
        Self { transform: Transform::IDENTITY, offer: Offer(Row::named("potion")) }
    }
}

/// On a keg that goes off when this rings.
#[derive(State, Clone, Copy, Debug)]
pub struct Fuse(Timer);

impl Fuse {
    /// Lights a keg's, unless it is burning already.
    pub fn light(world: &mut World, keg: Entity) -> Result {
        if world.get::<Self>(keg).is_some() {
            return Ok(());
        }
        let timer = Timer::delay(world.tick(), 0.25);
        if let Some(sprite) = world.get_mut::<Sprite>(keg) {
            sprite.flash = timer;
        }
        world.insert(keg, Self(timer))
    }
}

/// A keg of powder, which heroes can shove to where it will do most good.
#[derive(Class)]
pub struct Keg {
    transform: Transform,
    body: Body,
    asleep: Asleep,
    collider: Collider,
    hit_box: HitBox,
    sprite: Sprite,
}

impl Default for Keg {
    fn default() -> Self {
        Self {
            transform: Transform::IDENTITY,
            body: Body::dynamic().locked_rotation().damping(7.0, 0.0),
            asleep: Asleep,
            collider: Collider::circle(0.36).groups(KEGS),
            hit_box: HitBox::circle(0.4).groups(KEGS),
            sprite: standing("keg"),
        }
    }
}

fn open_chests(
    chests: Query<(&Hoard, &Transform)>,
    heroes: Query<&Transform, Hero>,
    mut deferred: Deferred,
) {
    for (chest, (hoard, place)) in &chests {
        let is_near =
            |(_, hero): (_, &Transform)| hero.translation.distance(place.translation) < ARM;
        let Some(item) = hoard.0.filter(|_| heroes.iter().any(is_near)) else { continue };
        deferred.insert(chest, (Hoard(None), standing("open")));
        for (hero, _) in &heroes {
            deferred.emit(Event::new(Gained(item)).to(hero));
        }
    }
}

fn buy(
    entity: Entity,
    (hero, health, inventory, place): (&Hero, &Health, &mut Inventory, &Transform),
    wares: Query<(&Offer, &Transform)>,
    intents: Inputs<Intent>,
    items: &Table<Item>,
    mut deferred: Deferred,
) {
    if !Intent::of(hero, health, &intents).buttons.pressed(Act::Buy) {
        return;
    }
    let near =
        wares.iter().find(|(_, (_, ware))| ware.translation.distance(place.translation) < ARM);
    let Some((_, (Offer(item), _))) = near else { return };
    if let Some(change) = inventory.gold.checked_sub(items[*item].price) {
        inventory.gold = change;
        deferred.emit(Event::new(Gained(*item)).to(entity));
    }
}

fn burn(keg: Entity, (fuse, place): (&Fuse, &Transform), tick: Tick, mut deferred: Deferred) {
    if !fuse.0.is_running(tick) {
        deferred.emit(Blast::of_powder(place));
        deferred.despawn(keg);
    }
}
