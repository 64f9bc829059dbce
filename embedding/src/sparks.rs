//! Events, as effects that live in Bevy alone.

use std::sync::mpsc::{Receiver, channel};

use bevy::prelude::*;
use duel::rules::Hit;
use tickwright_core::{Bus, Event, Prediction};

/// Each hit comes at once and only once, however often its tick is run again. A spark is too brief
/// to be worth taking back.
pub fn listen(bus: &Bus) -> Receiver<Hit> {
    let (sender, hits) = channel();
    bus.subscribe_predicted(move |hit: &Event<Hit>, news| {
        if news == Prediction::Happened {
            _ = sender.send(**hit);
        }
    });
    hits
}

#[derive(Component)]
pub struct Spark;

pub fn fly(
    hits: NonSend<Receiver<Hit>>,
    mut sparks: Query<(Entity, &mut Transform), With<Spark>>,
    time: Res<Time>,
    mut commands: Commands,
) {
    for Hit { at, is_blocked } in hits.try_iter() {
        let colour =
            if is_blocked { Color::srgb(0.7, 0.9, 1.0) } else { Color::srgb(1.0, 0.8, 0.2) };
        let place = Transform::from_xyz(at.x, at.y, 8.0).with_rotation(Quat::from_rotation_z(0.8));
        commands.spawn((Spark, Sprite::from_color(colour, Vec2::splat(44.0)), place));
    }
    for (spark, mut place) in &mut sparks {
        place.scale -= vec3(4.0, 4.0, 0.0) * time.delta_secs();
        if place.scale.x <= 0.0 {
            commands.entity(spark).despawn();
        }
    }
}
