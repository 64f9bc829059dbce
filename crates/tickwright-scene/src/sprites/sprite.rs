//! The component that gives an entity a flat picture.

use tickwright_core::math::Vec2;
use tickwright_core::{Result, State, Tick, Timer};
use tickwright_tiles::TileSet;

use super::SpriteName;
use crate::sheet::parts;
use crate::stopwatch::Stopwatch;
use crate::{Colour, Sheet};

/// A picture from a [`Sheet`], in the XY plane of an entity's `Transform`. A scene that
/// [follows](crate::Scene::follow) the world shows it.
///
/// ```
/// # use tickwright_core::*;
/// # use tickwright_scene::*;
/// let hero = Sprite::new("hero.aseprite").playing("idle").ordered(Order::Height);
/// let key = Sprite::new("items.png#16x16").frame(5);
/// let spark = Sprite::plain(Colour::rgb(255, 200, 0)).additive();
///
/// fn walk(_: Entity, sprite: &mut Sprite, tick: Tick) {
///     sprite.play("walk", tick);
/// }
/// ```
#[derive(State, Clone, Debug, PartialEq)]
#[state(name = "scene::Sprite")]
#[non_exhaustive]
pub struct Sprite {
    /// A path that [`Assets::load_sheet`](crate::Assets::load_sheet) takes. With none, the sprite is a
    /// square of one unit in its colour.
    pub sheet: SpriteName,
    /// A name that [`Sheet::animation`] takes, or none to show [`frame`](#structfield.frame).
    pub animation: SpriteName,
    /// The frame that it shows while it has no animation, from 0.
    pub frame: u32,
    /// Whether the animation stops at its end, whatever the sheet says.
    pub once: bool,
    /// How fast the animation plays. The default is 1.
    pub speed: f32,
    /// How many seconds into the animation it starts, so that neighbours are out of step.
    pub phase: f32,
    start: Stopwatch,
    /// Multiplies its colours, and its opacity.
    pub colour: Colour,
    /// Until this rings, the sprite is all white.
    pub flash: Timer,
    /// Whether its light is added to what is behind it.
    pub additive: bool,
    /// Whether left and right are exchanged, about the anchor.
    pub flip_x: bool,
    /// The same for up and down.
    pub flip_y: bool,
    /// The point of it that is at the entity, from (0, 0) at its lower left to (1, 1). With none it is
    /// the sheet's pivot, or else the middle.
    pub anchor: Option<Vec2>,
    /// Its size in units. With none, the scene's [pixels per unit](crate::Scene::pixels_per_unit) give it.
    pub size: Option<Vec2>,
    /// A higher layer covers a lower one.
    pub layer: i16,
    /// How it is sorted within its layer.
    pub order: Order,
}

/// How a [`Sprite`] is sorted within its layer. Of two that tie, the later spawn is in front.
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[state(name = "scene::Order")]
#[non_exhaustive]
pub enum Order {
    /// A greater Z is in front.
    #[default]
    Depth,
    /// An anchor that is lower on the screen is in front. A sprite with neither an anchor nor a pivot goes by
    /// its lower edge. All these cover those that are sorted by depth.
    Height,
    /// It stays with its parent's sprite, in that one's layer: in front of it, or behind if its Z is less.
    Parent,
}

impl Default for Sprite {
    #[inline]
    fn default() -> Self {
        Self {
            sheet: SpriteName::default(),
            animation: SpriteName::default(),
            frame: 0,
            once: false,
            speed: 1.0,
            phase: 0.0,
            start: Stopwatch::default(),
            colour: Colour::WHITE,
            flash: Timer::default(),
            additive: false,
            flip_x: false,
            flip_y: false,
            anchor: None,
            size: None,
            layer: 0,
            order: Order::Depth,
        }
    }
}

impl Sprite {
    /// The first frame of a sheet.
    #[inline]
    pub fn new(sheet: impl Into<SpriteName>) -> Self {
        Self { sheet: sheet.into(), ..Self::default() }
    }

    /// A tile of a map's, if it has a picture. It plays the tile's animation, if that is all in one image.
    pub fn of_tile(set: &TileSet, index: u32) -> Option<Self> {
        let animated =
            parts::path_of_animation(set, index).map(|own| Self::new(own).playing("all"));
        animated.or_else(|| parts::path_of_tile(set, index).map(Self::new))
    }

    /// A square of one unit, in one colour.
    #[inline]
    pub fn plain(colour: Colour) -> Self {
        Self { colour, ..Self::default() }
    }

    /// Starts an animation in this tick. If it is the one that is playing, nothing changes.
    pub fn play(&mut self, animation: impl Into<SpriteName>, now: Tick) {
        let animation = animation.into();
        if self.animation != animation {
            self.animation = animation;
            self.once = false;
            self.restart(now);
        }
    }

    /// The same, for one that is to stop at its end.
    pub fn play_once(&mut self, animation: impl Into<SpriteName>, now: Tick) {
        self.play(animation, now);
        self.once = true;
    }

    /// Starts its animation again in this tick.
    pub fn restart(&mut self, now: Tick) {
        self.start = Stopwatch::start(now);
    }

    /// For how many seconds its animation has played, whatever the speed.
    pub fn seconds_played(&self, now: Tick) -> f64 {
        self.start.seconds(now)
    }

    /// It is an error if the sheet lacks its animation or its frame.
    pub fn check(&self, sheet: &Sheet) -> Result {
        if self.animation.is_empty() {
            return sheet.check_frame(self.frame);
        }
        sheet.animation(&self.animation).map(drop)
    }
}

/// Setters.
impl Sprite {
    /// Gives it an animation that has played since the level began.
    #[inline]
    #[must_use]
    pub fn playing(self, animation: impl Into<SpriteName>) -> Self {
        Self { animation: animation.into(), ..self }
    }

    /// Has it show one frame, and no animation.
    #[inline]
    #[must_use]
    pub fn frame(self, frame: u32) -> Self {
        Self { frame, animation: SpriteName::default(), ..self }
    }

    /// Sets the [colour](#structfield.colour).
    #[inline]
    #[must_use]
    pub fn coloured(self, colour: Colour) -> Self {
        Self { colour, ..self }
    }

    /// Makes it [additive](#structfield.additive).
    #[inline]
    #[must_use]
    pub fn additive(self) -> Self {
        Self { additive: true, ..self }
    }

    /// Sets the [anchor](#structfield.anchor).
    #[inline]
    #[must_use]
    pub fn anchored(self, anchor: Vec2) -> Self {
        Self { anchor: Some(anchor), ..self }
    }

    /// Sets the [size](#structfield.size).
    #[inline]
    #[must_use]
    pub fn sized(self, size: Vec2) -> Self {
        Self { size: Some(size), ..self }
    }

    /// Sets the [layer](#structfield.layer).
    #[inline]
    #[must_use]
    pub fn in_layer(self, layer: i16) -> Self {
        Self { layer, ..self }
    }

    /// Sets the [order](#structfield.order).
    #[inline]
    #[must_use]
    pub fn ordered(self, order: Order) -> Self {
        Self { order, ..self }
    }
}
