//! The description of an effect.

use std::f32::consts::PI;
use std::ops::Range;
use std::sync::Arc;

use tickwright_core::math::Vec3;

use super::curve::Curve;
use crate::{Colour, Mesh};

/// How particles are launched, how they move and how they look. It is plain data, and can be a constant.
/// A scene shows it as a [burst](crate::Scene::burst), a [beam](crate::Scene::beam) or a
/// [stream](crate::Scene::emit).
///
/// Each particle takes a value of its own from each range. Lengths are in the world's units, times in
/// seconds, and angles in radians.
///
/// ```
/// # use tickwright_core::math::*;
/// # use tickwright_scene::*;
/// const SPARKS: ParticleEffect = ParticleEffect::new()
///     .count(20)
///     .speed(2.0..6.0)
///     .gravity(Vec3::new(0.0, -9.8, 0.0))
///     .colour(Colour::rgb(255, 200, 80))
///     .additive();
///
/// let mut scene = Scene::new(&Assets::embedded(&[]));
/// scene.burst(&SPARKS, DVec3::Y);
/// assert_eq!(scene.particle_count(), 20);
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct ParticleEffect {
    pub(crate) count: u32,
    pub(crate) rate: f32,
    pub(crate) inherit: f32,
    pub(super) life: Range<f32>,
    pub(super) speed: Range<f32>,
    pub(super) spin: Range<f32>,
    pub(super) direction: Vec3,
    pub(super) spread: f32,
    pub(super) velocity: Vec3,
    pub(super) offset: Vec3,
    pub(super) scatter: Vec3,
    /// Whether the sizes were given, and are not the default.
    pub(super) is_sized: bool,
    pub(super) style: Style,
}

/// The part of an effect that a particle needs once it is launched.
#[derive(Clone, Debug)]
pub struct Style {
    pub gravity: Vec3,
    pub drag: f32,
    pub sizes: Curve<f32>,
    pub colours: Curve<Colour>,
    pub stretch: f32,
    pub shape: ParticleShape,
    pub is_additive: bool,
    /// The normal of the plane that it lies in, if it does not face the camera.
    pub plane: Option<Vec3>,
    pub mesh: Option<Arc<Mesh>>,
    #[cfg(feature = "sprites")]
    pub sprite: Option<super::sprite::SpriteStyle>,
}

/// The outline of a flat particle.
// The renderer's `particle.wgsl` has the same numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ParticleShape {
    /// Round, and fading towards its edge: for fire, smoke and glows.
    Soft = 0,
    /// Round, with a sharp edge.
    Disc = 1,
    /// A thin circle: for shock waves and ripples.
    Ring = 2,
    /// For confetti and pixels.
    Square = 3,
}

impl Default for ParticleEffect {
    fn default() -> Self {
        Self::new()
    }
}

/// Launching.
impl ParticleEffect {
    /// A puff of soft white dots, which fly every way and fade.
    pub const fn new() -> Self {
        Self {
            count: 16,
            rate: 30.0,
            inherit: 0.0,
            life: 0.5..1.0,
            speed: 1.0..2.0,
            spin: 0.0..0.0,
            direction: Vec3::Y,
            spread: PI,
            velocity: Vec3::ZERO,
            offset: Vec3::ZERO,
            scatter: Vec3::ZERO,
            is_sized: false,
            style: Style {
                gravity: Vec3::ZERO,
                drag: 0.0,
                sizes: Curve::new([0.2]),
                colours: Curve::new([Colour::WHITE, Colour::WHITE.with_alpha(0)]),
                stretch: 0.0,
                shape: ParticleShape::Soft,
                is_additive: false,
                plane: None,
                mesh: None,
                #[cfg(feature = "sprites")]
                sprite: None,
            },
        }
    }

    /// One particle that stays where it is for so long: a flash, a shock wave or a beam.
    pub const fn single(seconds: f32) -> Self {
        Self::new().count(1).life(seconds..seconds).speed(0.0..0.0)
    }

    /// How many particles a burst has. The default is 16.
    pub const fn count(mut self, count: u32) -> Self {
        self.count = count;
        self
    }

    /// How many an emitter launches in a second. The default is 30.
    pub const fn rate(mut self, per_second: f32) -> Self {
        self.rate = per_second;
        self
    }

    /// How long each lasts. The default is `0.5..1.0`.
    pub const fn life(mut self, seconds: Range<f32>) -> Self {
        self.life = seconds;
        self
    }

    /// How fast each leaves. The default is `1.0..2.0`.
    pub const fn speed(mut self, speed: Range<f32>) -> Self {
        self.speed = speed;
        self
    }

    /// Sends them within an angle of a direction, which turns with an emitter. By default they go every way.
    pub const fn towards(mut self, direction: Vec3, spread: f32) -> Self {
        self.direction = direction;
        self.spread = spread;
        self
    }

    /// Adds a velocity in the world to each, such as that of what has burst.
    pub const fn velocity(mut self, velocity: Vec3) -> Self {
        self.velocity = velocity;
        self
    }

    /// Adds a share of an emitter's own velocity. At 0, the default, a moving emitter leaves a trail.
    pub const fn inherit(mut self, share: f32) -> Self {
        self.inherit = share;
        self
    }

    /// Starts them so far from the burst's place, or from the emitter along its own axes.
    pub const fn offset(mut self, offset: Vec3) -> Self {
        self.offset = offset;
        self
    }

    /// Starts them anywhere in a box, which reaches so far each way.
    pub const fn scatter(mut self, reach: Vec3) -> Self {
        self.scatter = reach;
        self
    }

    /// Multiplies every length, and so the sizes and speeds too.
    pub fn scaled(mut self, factor: f32) -> Self {
        self.speed = self.speed.start * factor..self.speed.end * factor;
        self.offset *= factor;
        self.scatter *= factor;
        self.style.gravity *= factor;
        self.style.sizes = self.style.sizes.scaled(factor);
        self
    }
}

/// Moving.
impl ParticleEffect {
    /// Their acceleration, in the world's axes. By default there is none.
    pub const fn gravity(mut self, acceleration: Vec3) -> Self {
        self.style.gravity = acceleration;
        self
    }

    /// Slows them. With no gravity, each comes to rest at a distance of its speed divided by this.
    pub const fn drag(mut self, per_second: f32) -> Self {
        self.style.drag = per_second;
        self
    }

    /// Starts each at any angle, and turns it so far in a second.
    pub const fn spin(mut self, per_second: Range<f32>) -> Self {
        self.spin = per_second;
        self
    }

    /// Launches them within the plane that has this normal, and lays them flat in it. By default they face
    /// the camera.
    pub const fn in_plane(mut self, normal: Vec3) -> Self {
        self.style.plane = Some(normal);
        self
    }
}

/// Looks.
impl ParticleEffect {
    /// One to four widths, at even steps from birth to death. The default is `[0.2]`. For a mesh or a
    /// sheet they multiply its own size, and the default is `[1.0]`.
    pub const fn sizes<const N: usize>(mut self, widths: [f32; N]) -> Self {
        self.style.sizes = Curve::new(widths);
        self.is_sized = true;
        self
    }

    /// One colour, which fades away. The default is white.
    pub const fn colour(self, colour: Colour) -> Self {
        self.colours([colour, colour.with_alpha(0)])
    }

    /// One to four colours, at even steps from birth to death.
    pub const fn colours<const N: usize>(mut self, colours: [Colour; N]) -> Self {
        self.style.colours = Curve::new(colours);
        self
    }

    /// Their outline. The default is [`Soft`](ParticleShape::Soft).
    pub const fn shape(mut self, shape: ParticleShape) -> Self {
        self.style.shape = shape;
        self
    }

    /// Adds their light to what is behind them, as fire does. By default they cover it, as smoke does.
    pub const fn additive(mut self) -> Self {
        self.style.is_additive = true;
        self
    }

    /// Draws each as a streak, longer by the way that it flies in so many seconds.
    pub const fn stretch(mut self, seconds: f32) -> Self {
        self.style.stretch = seconds;
        self
    }

    /// Draws each as a mesh, which the colours tint. It does not fade, so let it
    /// shrink to nothing.
    pub fn mesh(mut self, mesh: Arc<Mesh>) -> Self {
        self.style.mesh = Some(mesh);
        self.at_true_size()
    }

    /// A mesh or a frame has a size of its own, which by default is kept.
    pub(super) const fn at_true_size(self) -> Self {
        if self.is_sized { self } else { self.sizes([1.0]) }
    }
}
