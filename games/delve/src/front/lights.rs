//! Pools of light, which are sprites that add to what is behind them.

use tickwright::Frame;
use tickwright::prelude::*;
use tickwright::scene::{Colour, Sprite};

use super::{GOLD, place_of, sprites, time};
use crate::heroes::Hero;
use crate::monsters::Crown;
use crate::quest::{CIRCLE, HEARTH, Quest, Task};
use crate::weapons::{FiredBy, Shot};

const FIRE: Colour = Colour::rgb(255, 150, 60);
const LAMP: Colour = Colour::rgb(255, 214, 170);
const SORCERY: Colour = Colour::rgb(170, 90, 255);

pub fn draw(frame: &mut Frame<'_>) -> Result {
    let world = frame.simulation.world();
    let time = time(frame);
    let flicker = |flame: Entity| 1.0 + 0.04 * math::sin(11.0 * time + 1.7 * flame.number() as f32);
    for torch in world.tagged("torch") {
        glow(frame, torch, FIRE.with_alpha(70), 8.0 * flicker(torch));
    }
    for brazier in world.tagged("brazier") {
        if world.require::<Sprite>(brazier)?.animation == "lit" {
            glow(frame, brazier, FIRE.with_alpha(110), 15.0 * flicker(brazier));
        }
    }
    if let Task::Carry(flame) = world.resource::<Quest>()?.task {
        glow(frame, flame, FIRE.with_alpha(130), 9.0 * flicker(flame));
    }
    for (hero, ()) in &world.query::<(), Hero>()? {
        glow(frame, hero, LAMP.with_alpha(14), 15.0);
    }
    for (king, ()) in &world.query::<(), Crown>()? {
        glow(frame, king, SORCERY.with_alpha(90), 12.0 * flicker(king));
    }
    for (shot, shooter) in &world.query::<Option<&FiredBy>, Shot>()? {
        let colour = if shooter.is_some() { LAMP.with_alpha(50) } else { SORCERY.with_alpha(200) };
        glow(frame, shot, colour, 2.2);
    }
    mark_the_target(frame, world.resource()?, time);
    Ok(())
}

fn light(tag: &'static str, colour: Colour, width: f32) -> Sprite {
    Sprite::new("sprites/lights.aseprite")
        .playing(tag)
        .coloured(colour)
        .sized(Vec2::splat(width))
        .additive()
}

fn glow(frame: &mut Frame<'_>, source: Entity, colour: Colour, width: f32) {
    if let Some(place) = place_of(frame, source) {
        // It lights the map, and is under whatever stands on that.
        let sprite = light("glow", colour, width);
        frame.scene.draw_sprite(sprite, Transform::at(place + sprites::WAIST), None);
    }
}

/// A circle on the floor where the party is to stand, which fills as it does.
fn mark_the_target(frame: &mut Frame<'_>, quest: &Quest, time: f32) {
    let (target, radius) = match quest.task {
        Task::Light(target) | Task::Carry(target) | Task::Descend(target) => {
            (target, CIRCLE as f32)
        }
        Task::Feed(target) => (target, HEARTH),
        Task::Wait | Task::Slay(_) | Task::Won | Task::Lost => return,
    };
    let Some(place) = place_of(frame, target) else { return };
    let width = 2.0 * radius;
    let pulse = (130.0 + 50.0 * math::sin(4.0 * time)) as u8;
    let ring = light("ring", GOLD.with_alpha(pulse), width);
    let filling = light("disc", FIRE.with_alpha(36), width * quest.progress);
    for sprite in [ring, filling] {
        frame.scene.draw_sprite(sprite, Transform::at(place), None);
    }
}
