//! What is too many to have a `Sprite` each in the world: monsters, shots and loot. Their rows name their tags.

use tickwright::Frame;
use tickwright::prelude::*;
use tickwright::scene::{Colour, Order, Sprite};

use super::{OVER_ALL, place_of, time};
use crate::furniture::{Hoard, Ware};
use crate::heroes::{self, Health, Hero};
use crate::loot::{Inventory, Item, Loot};
use crate::monsters::{Breed, Crown, Monster};
use crate::quest::{Quest, Task};
use crate::weapons::Shot;

/// Things are held and shots fly so many tiles above the floor.
pub const WAIST: DVec3 = DVec3::new(0.0, 0.3, 0.0);
/// Loot blinks for its last so many ticks.
const FADING: u64 = 180;

pub fn draw(frame: &mut Frame<'_>) -> Result {
    draw_monsters(frame)?;
    draw_flame(frame)?;
    draw_weapons(frame)?;
    draw_shots(frame)?;
    draw_loot(frame)
}

pub fn icon(name: &str) -> Sprite {
    Sprite::new("sprites/items.aseprite").playing(name.to_owned())
}

fn draw_monsters(frame: &mut Frame<'_>) -> Result {
    let world = frame.simulation.world();
    let heroes = heroes::standing(world)?;
    let breeds = world.table::<Breed>()?;
    let look_of = |breed: Row<Breed>| {
        let look = Sprite::new("sprites/monsters.aseprite").playing(breed.name().to_owned());
        (breed, look.anchored(Vec2::new(0.5, 0.17)).ordered(Order::Height))
    };
    let looks = Vec::from_iter(breeds.iter().map(|(breed, _)| look_of(breed)));
    for (entity, (monster, crown)) in &world.query::<(&Monster, Option<&Crown>), ()>()? {
        let Some(place) = place_of(frame, entity) else { continue };
        let Some((_, look)) = looks.iter().find(|(breed, _)| *breed == monster.breed) else {
            continue;
        };
        let mut sprite = look.clone();
        let mut transform = Transform::at(place);
        if crown.is_some() {
            sprite.sheet = "sprites/king.aseprite".into();
            transform.scale *= 2.0;
        } else {
            // The king is hit all the time, and would never be seen.
            sprite.flash = monster.flinch;
        }
        let prey = heroes::nearest(&heroes, place);
        sprite.flip_x = prey.is_some_and(|hero| hero.place.x < place.x);
        sprite.phase = phase_of(entity);
        draw_shadow(frame, place, breeds[monster.breed].radius);
        frame.scene.draw_sprite(sprite, transform, entity);
    }
    Ok(())
}

/// The flame that the party carries from one brazier to the next.
fn draw_flame(frame: &mut Frame<'_>) -> Result {
    let Task::Carry(flame) = frame.simulation.world().resource::<Quest>()?.task else {
        return Ok(());
    };
    let Some(place) = place_of(frame, flame) else { return Ok(()) };
    let lift = DVec3::Y * f64::from(0.9 + 0.1 * math::sin(3.0 * time(frame)));
    let sprite = Sprite::new("sprites/furniture.aseprite").playing("flame").in_layer(OVER_ALL);
    draw_shadow(frame, place, 0.25);
    frame.scene.draw_sprite(sprite, Transform::at(place + lift), flame);
    Ok(())
}

fn draw_shadow(frame: &mut Frame<'_>, place: DVec3, radius: f32) {
    let shadow = Sprite::new("sprites/lights.aseprite").playing("disc");
    let shadow = shadow.coloured(Colour::BLACK.with_alpha(80)).sized(Vec2::new(2.4, 1.1) * radius);
    frame.scene.draw_sprite(shadow, Transform::at(place + DVec3::new(0.0, -0.12, 0.1)), None);
}

fn draw_weapons(frame: &mut Frame<'_>) -> Result {
    let world = frame.simulation.world();
    for (entity, (hero, health, inventory)) in &world.query::<(&Hero, &Health, &Inventory), ()>()? {
        let Some(place) = place_of(frame, entity) else { continue };
        draw_shadow(frame, place, heroes::RADIUS);
        if health.points == 0 {
            continue;
        }
        let mut weapon =
            icon(inventory.held().name()).anchored(Vec2::new(0.0, 0.5)).in_layer(OVER_ALL);
        weapon.flip_y = heroes::direction(hero.facing).x < 0.0;
        frame.scene.draw_sprite(weapon, turned(place + WAIST * 0.6, hero.facing), None);
    }
    Ok(())
}

fn draw_shots(frame: &mut Frame<'_>) -> Result {
    for (entity, shot) in &frame.simulation.world().query::<&Shot, ()>()? {
        let Some(place) = place_of(frame, entity) else { continue };
        let sprite = Sprite::new("sprites/shots.aseprite").playing(shot.weapon.name().to_owned());
        let angle = math::atan2(shot.velocity.y, shot.velocity.x);
        frame.scene.draw_sprite(sprite.in_layer(OVER_ALL), turned(place + WAIST, angle), entity);
    }
    Ok(())
}

fn draw_loot(frame: &mut Frame<'_>) -> Result {
    let world = frame.simulation.world();
    let now = world.tick();
    for (entity, loot) in &world.query::<&Loot, ()>()? {
        let ticks_left = loot.lifetime.next_ring(now).map_or(0, |end| end - now.number());
        if ticks_left > FADING || ticks_left % 16 < 10 {
            draw_item(frame, entity, loot.item);
        }
    }
    for (entity, hoard) in &world.query::<&Hoard, Ware>()? {
        if let Some(item) = hoard.0 {
            draw_item(frame, entity, item);
        }
    }
    Ok(())
}

fn draw_item(frame: &mut Frame<'_>, entity: Entity, item: Row<Item>) {
    let Some(place) = place_of(frame, entity) else { return };
    let bob = 0.08 * math::sin(4.0 * time(frame) + entity.number() as f32);
    let mut sprite = icon(item.name()).anchored(Vec2::new(0.5, 0.2 + bob)).ordered(Order::Height);
    sprite.phase = phase_of(entity);
    draw_shadow(frame, place, 0.2);
    frame.scene.draw_sprite(sprite, Transform::at(place), entity);
}

/// It keeps neighbours out of step.
fn phase_of(entity: Entity) -> f32 {
    (entity.number() % 16) as f32 / 16.0
}

fn turned(place: DVec3, angle: f32) -> Transform {
    Transform { rotation: Quat::from_rotation_z(angle), ..Transform::at(place) }
}
