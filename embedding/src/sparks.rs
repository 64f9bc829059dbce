//! Events, as effects that live in Bevy alone.

use bevy::prelude::*;
use duel::rules::Hit;
use tickwright_core::Inbox;

/// Each hit comes at once and only once, however often its tick is run again. A spark is too brief
/// to be worth taking back.
#[derive(Resource)]
pub struct Hits(pub Inbox<Hit>);

#[derive(Component)]
pub struct Spark;

pub fn fly(
    hits: Res<Hits>,
    mut sparks: Query<(Entity, &mut Transform), With<Spark>>,
    time: Res<Time>,
    mut commands: Commands,
) {
    for Hit { at, is_blocked } in hits.0.take().into_iter().map(|hit| hit.data) {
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
