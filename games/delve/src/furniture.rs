//! What a map's objects spawn. They name the prefabs of `common.toml`, which give these classes their looks.

use tickwright::physics2d::{Asleep, Body, Collider, HitBox};
use tickwright::prelude::*;
use tickwright::scene::Sprite;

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
        .class::<Mark>()
        .class::<Furniture>()
        .class::<Stairs>()
        .class::<Chest>()
        .class::<Ware>()
        .class::<Keg>()
        .each(open_chest)
        .each(buy)
}

/// A place, which a tag gives its meaning: `entrance`, `torch` or `throne`.
#[derive(Class, Default)]
pub struct Mark {
    transform: Transform,
}

/// The same, with a look: a `pit` that monsters come from, or a `brazier`.
#[derive(Class, Default)]
pub struct Furniture {
    transform: Transform,
    sprite: Sprite,
}

/// Where stairs lead.
#[derive(State, Clone, Debug, Default)]
pub struct Below(pub Exit);

/// The way to the next floor.
#[derive(Class, Default)]
pub struct Stairs {
    #[class(flatten)]
    furniture: Furniture,
    below: Below,
}

/// What a chest holds until it is opened, or what a ware is.
#[derive(State, Clone, Copy, Debug, Default)]
pub struct Hoard(pub Option<Row<Item>>);

/// Whoever opens it, each hero gets what it holds.
#[derive(Class, Default)]
pub struct Chest {
    #[class(flatten)]
    furniture: Furniture,
    hoard: Hoard,
}

/// Any hero can buy it, as often as they have the gold.
#[derive(Class, Default)]
pub struct Ware {
    transform: Transform,
    hoard: Hoard,
}

/// A keg of powder, which heroes can shove to where it will do most good.
#[derive(Class, Default)]
pub struct Keg {
    #[class(flatten)]
    furniture: Furniture,
    body: Body,
    collider: Collider,
    hit_box: HitBox,
    asleep: Asleep,
}

/// The places of all that have a tag.
pub fn places(world: &World, tag: &str) -> Vec<DVec3> {
    world
        .tagged(tag)
        .filter_map(|entity| Some(world.get::<Transform>(entity)?.translation))
        .collect()
}

fn open_chest(
    _: Entity,
    (hoard, sprite, place): (&mut Hoard, &mut Sprite, &Transform),
    heroes: Query<&Transform, Hero>,
    tick: Tick,
    mut deferred: Deferred,
) {
    let is_near = |(_, hero): (_, &Transform)| hero.translation.distance(place.translation) < ARM;
    let Some(item) = hoard.0.take_if(|_| heroes.iter().any(is_near)) else { return };
    sprite.play("open", tick);
    for (hero, _) in &heroes {
        deferred.emit(Event::new(Gained(item)).to(hero));
    }
}

fn buy(
    entity: Entity,
    (hero, health, inventory, place): (&Hero, &Health, &mut Inventory, &Transform),
    wares: Query<(&Hoard, &Transform), Ware>,
    intents: Inputs<Intent>,
    items: &Table<Item>,
    mut deferred: Deferred,
) {
    if !Intent::of(hero, health, &intents).buttons.pressed(Act::Buy) {
        return;
    }
    let near =
        wares.iter().find(|(_, (_, ware))| ware.translation.distance(place.translation) < ARM);
    let Some((_, (Hoard(Some(item)), _))) = near else { return };
    let Item { price, effect, .. } = items[*item];
    if price <= inventory.gold && inventory.has_room_for(effect) {
        inventory.gold -= price;
        deferred.emit(Event::new(Gained(*item)).to(entity));
    }
}

/// Sets a keg off, unless it has gone already.
pub fn set_off(world: &mut World, keg: Entity) -> Result {
    let Some(blast) = world.get(keg).map(Blast::of_powder) else { return Ok(()) };
    world.despawn(keg)?;
    world.emit(blast)
}
