//! Particles in two dimensions, which are sorted among the sprites.

use tickwright_core::math::{self, Quat, Transform, Vec2, Vec3};

use super::{Particle, ParticleEffect};
use crate::Sprite;

#[derive(Clone, Copy, Debug)]
pub struct SpriteStyle {
    layer: i16,
    /// If it is empty, the particle is a plain square.
    sheet: &'static str,
    animation: &'static str,
}

/// Two dimensions.
impl ParticleEffect {
    /// Keeps them in the XY plane, and draws them among the sprites of a layer. They are plain squares, whatever
    /// the [shape](Self::shape), unless they have a [sheet](Self::sheet).
    pub const fn in_layer(mut self, layer: i16) -> Self {
        self.style.sprite = Some(SpriteStyle { layer, ..self.sprite_style() });
        self.in_plane(Vec3::Z)
    }

    /// The same, drawn from a sheet, in layer 0 unless it is given another. Each plays the animation from its
    /// birth, and the colours tint it. The names are those that a [`Sprite`] takes.
    pub const fn sheet(mut self, sheet: &'static str, animation: &'static str) -> Self {
        self.style.sprite = Some(SpriteStyle { sheet, animation, ..self.sprite_style() });
        self.in_plane(Vec3::Z).at_true_size()
    }

    const fn sprite_style(&self) -> SpriteStyle {
        match self.style.sprite {
            Some(style) => style,
            None => SpriteStyle { layer: 0, sheet: "", animation: "" },
        }
    }
}

impl Particle {
    /// How it is drawn now, if it is a sprite.
    pub fn as_sprite(&self) -> Option<(Sprite, Transform)> {
        let SpriteStyle { layer, sheet, animation } = self.style.sprite?;
        let now = self.now();
        let mut sprite = Sprite::new(sheet).playing(animation).in_layer(layer).coloured(now.colour);
        sprite.additive = self.style.is_additive;
        // Its own age chooses the frame, and the tick has no say.
        sprite.speed = 0.0;
        sprite.phase = self.age;

        let mut transform = Transform::at(now.place);
        let span = now.span.truncate();
        if span == Vec2::ZERO {
            transform.rotation = Quat::from_rotation_z(now.angle);
            transform.scale = Vec3::splat(now.size);
        } else {
            transform.rotation = Quat::from_rotation_z(math::atan2(span.y, span.x));
            sprite.size = Some(Vec2::new(span.length() + now.size, now.size));
        }
        Some((sprite, transform))
    }
}
