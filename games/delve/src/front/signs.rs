//! Names, bars and prices in the world, and the way to go.

use tickwright::Frame;
use tickwright::navigation::GridPaths;
use tickwright::prelude::*;
use tickwright::render::egui::{Color32, Id, Shape, Stroke, vec2};
use tickwright::render::{Bar, Label};
use tickwright::scene::Colour;

use super::{GOLD, colour_of, place_of};
use crate::furniture::{ARM, Hoard, Ware};
use crate::heroes::{Health, Hero, Name};
use crate::loot::{Inventory, Item};
use crate::monsters::{Breed, Crown, Monster};
use crate::quest::{CIRCLE, Quest};

/// Only monsters with more health than this get a bar.
const TOUGH: u32 = 20;
/// The arrow points at where the way to go is in so many tiles.
const LOOK_AHEAD: usize = 6;

/// `own` is the hero that the camera follows, and `buy_key` what its player presses to buy.
pub fn show(frame: &Frame<'_>, own: Entity, buy_key: &str) -> Result {
    let (world, screen) = (frame.simulation.world(), frame.screen);
    for (entity, (hero, health)) in &world.query::<(&Hero, &Health), ()>()? {
        let colour = colour_of(hero.seat);
        let share = health.points as f32 / health.most as f32;
        screen.show_bar(entity, Bar::new(share).size(26.0, 3.0).colour(colour).above(1.15));
        if let Some(seconds) = seconds_down(health, world.tick()) {
            screen.show_label(
                entity,
                Label::new(format!("Up in {seconds}")).colour(colour).above(1.15),
            );
        } else if let Some(Name(name)) = world.join_data(hero.seat).filter(|_| entity != own) {
            screen.show_label(entity, Label::new(name).size(11.0).colour(colour).above(1.15));
        }
    }

    let breeds = world.table::<Breed>()?;
    for (entity, monster) in &world.query::<&Monster, Not<Crown>>()? {
        let most = breeds[monster.breed].health;
        if most > TOUGH && monster.health < most {
            let bar = Bar::new(monster.health as f32 / most as f32).size(22.0, 3.0);
            screen.show_bar(entity, bar.colour(Colour::rgb(232, 74, 74)).above(1.1));
        }
    }

    let Some(here) = place_of(frame, own) else { return Ok(()) };
    for (entity, (hoard, place)) in &world.query::<(&Hoard, &Transform), Ware>()? {
        let Some(item) = hoard.0 else { continue };
        let item = &world.table::<Item>()?[item];
        let is_near = place.translation.distance(here) < ARM;
        let text = if is_near {
            offer(item, world.require(own)?, buy_key)
        } else {
            item.price.to_string()
        };
        screen.show_label(entity, Label::new(text).size(12.0).colour(GOLD).above(0.7));
    }
    point_the_way(frame, here)
}

/// For how much longer a hero lies, if it does.
fn seconds_down(health: &Health, now: Tick) -> Option<f32> {
    let end = health.guard.next_ring(now).filter(|_| health.points == 0)?;
    Some(((end - now.number()) as f32 * now.seconds()).ceil())
}

/// What is said of a ware to a hero who stands at it.
fn offer(item: &Item, inventory: &Inventory, buy_key: &str) -> String {
    let Item { title, price, effect, .. } = item;
    if !inventory.has_room_for(*effect) {
        format!("{title}: you can carry no more")
    } else if inventory.gold < *price {
        format!("{title}: you need {} more gold", price - inventory.gold)
    } else {
        format!("{buy_key}: {title}, for {price} gold")
    }
}

/// An arrow beside the hero, along the way round the walls to the quest's target.
fn point_the_way(frame: &Frame<'_>, here: DVec3) -> Result {
    let world = frame.simulation.world();
    let target = world.resource::<Quest>()?.target().and_then(|target| place_of(frame, target));
    let Some(target) = target.filter(|target| target.distance(here) > 2.0 * CIRCLE) else {
        return Ok(());
    };
    let ahead =
        world.with_derived(|map: &GridPaths| map.way(here, target).take(LOOK_AHEAD).last())?;
    let Some((from, to)) =
        frame.on_screen(here).zip(ahead.and_then(|ahead| frame.on_screen(ahead)))
    else {
        return Ok(());
    };
    // It swings round, and does not jump from tile to tile.
    let ease = |name, value| frame.ui.ctx().animate_value_with_time(Id::unique(name), value, 0.25);
    let way = vec2(ease("arrow x", to.x - from.x), ease("arrow y", to.y - from.y)).normalized();
    let base = from + way * 58.0;
    let corners = vec![base + way * 16.0, base + way.rot90() * 8.0, base - way.rot90() * 8.0];
    frame.ui.painter().add(Shape::convex_polygon(
        corners,
        Color32::GOLD,
        Stroke::new(1.5, Color32::BLACK),
    ));
    Ok(())
}
