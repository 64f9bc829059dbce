//! What a scene has in two dimensions.
//!
//! A sprite has no node, since a frame visits every node. Sprites are filed by place, and a frame visits
//! only those near its view.

#![expect(clippy::disallowed_types, reason = "drawing is outside the ticks")]

mod clock;
mod cut_outs;
mod followed;
mod gather;
mod index;
mod library;
mod map;
mod name;
mod outline;
mod pick;
mod sorting;
mod sprite;

use tickwright_core::math::{DVec2, DVec3, Transform};
use tickwright_core::{Changes, Cursor, Entity, Result, Simulation};
use tickwright_tiles::MapChanges;

use self::clock::Clock;
use self::followed::Followed;
pub use self::gather::{Quad, Quads, StoredImage};
use self::library::{Library, Resolved};
use self::map::MapCopy;
pub use self::map::TilePick;
pub use self::name::SpriteName;
use self::outline::Place;
pub use self::sprite::{Order, Sprite};
use crate::error::error;
use crate::{Assets, Colour, Sampling, Scene, placement};

const DEFAULT_PIXELS_PER_UNIT: f32 = 16.0;

pub struct Sprites {
    library: Library,
    cut_outs: cut_outs::CutOuts,
    followed: Followed,
    map: MapCopy,
    /// What has been drawn for the coming frame, and for the one that is shown.
    coming: Vec<Shown>,
    drawn: Vec<Shown>,
    clock: Clock,
    pixels_per_unit: Option<f32>,
    sampling: Sampling,
}

/// A sprite, and what a scene has worked out about it.
struct Shown {
    sprite: Sprite,
    /// There is none until its sheet has loaded.
    resolved: Option<Resolved>,
    place: Place,
    entity: Option<Entity>,
}

impl Sprites {
    pub fn new(assets: &Assets) -> Self {
        Self {
            library: Library::new(assets),
            cut_outs: cut_outs::CutOuts::new(),
            followed: Followed::default(),
            map: MapCopy::default(),
            coming: Vec::new(),
            drawn: Vec::new(),
            clock: Clock::default(),
            pixels_per_unit: None,
            sampling: Sampling::Nearest,
        }
    }

    /// Adds what [`follow`](Self::follow) needs besides places.
    pub fn follow_with(cursor: Cursor) -> Cursor {
        MapChanges::follow(cursor).follow::<Sprite>()
    }

    pub fn follow(&mut self, sim: &Simulation, changes: &Changes) {
        let has_rewound = self.clock.is_after(sim);
        self.clock = Clock::of(sim);
        self.followed.update(sim.world(), changes, &mut self.library);
        if has_rewound {
            self.followed.wake_all();
        }
        let has_loaded = self.begin_frame();
        self.map.update(sim.world(), changes, &mut self.library, has_loaded);
        let pixels_per_unit = self.pixels_per_unit();
        self.followed.place(sim, &self.library, pixels_per_unit);
    }

    /// Says whether any sheet has finished loading.
    pub fn begin_frame(&mut self) -> bool {
        std::mem::swap(&mut self.coming, &mut self.drawn);
        self.coming.clear();
        let has_loaded = self.library.poll();
        if has_loaded {
            self.followed.resolve_waiting(&mut self.library);
            for shown in &mut self.drawn {
                shown.resolved = self.library.resolve(&shown.sprite);
            }
        }
        has_loaded
    }

    /// That of the map.
    pub fn background(&self) -> Option<Colour> {
        self.map.background()
    }

    /// Adds to the frame that has begun.
    pub fn draw_at_once(&mut self, sprite: Sprite, transform: &Transform) {
        let shown = self.shown(sprite, transform, None);
        self.drawn.push(shown);
    }

    #[inline]
    fn shown(&mut self, sprite: Sprite, transform: &Transform, entity: Option<Entity>) -> Shown {
        let resolved = self.library.resolve(&sprite);
        let place = Place::new(placement::axes(transform), transform.translation);
        Shown { sprite, resolved, place, entity }
    }

    pub fn is_loading(&self) -> bool {
        self.library.is_loading()
    }

    /// Where an entity's sprite is. One that was drawn for the frame is searched for.
    pub fn place_of(&self, entity: Entity) -> Option<DVec3> {
        let drawn = || self.drawn.iter().find(|shown| shown.entity == Some(entity));
        self.followed.get(entity).map(|own| &own.shown).or_else(drawn).map(|own| own.place.origin)
    }

    fn pixels_per_unit(&self) -> f32 {
        self.pixels_per_unit.or(self.map.pixels_per_unit()).unwrap_or(DEFAULT_PIXELS_PER_UNIT)
    }
}

/// Sprites.
impl Scene {
    /// Draws a sprite that is not in the world, for one frame: from the next [`follow`](Self::follow) until
    /// the one after. Call it in each frame, as from a query. [Picking](Self::pick_sprite) gives the entity.
    ///
    /// It is sorted with all other sprites. Ties go by the entity, and then by the order of the calls. With
    /// [`Order::Parent`] it stays with the last one that was drawn with another order.
    #[inline]
    pub fn draw_sprite(
        &mut self,
        sprite: Sprite,
        transform: Transform,
        entity: impl Into<Option<Entity>>,
    ) {
        let shown = self.sprites.shown(sprite, &transform, entity.into());
        self.sprites.coming.push(shown);
    }

    /// The least and the greatest corner of a rectangle around all the sprites, unless there are none.
    pub fn sprite_bounds(&self) -> Option<[DVec2; 2]> {
        let Sprites { library, followed, drawn, .. } = &self.sprites;
        let mut bounds: Option<[DVec2; 2]> = None;
        let mut include = |shown: &Shown| {
            let Some(radius) = shown.radius(library, self.pixels_per_unit()) else { return };
            let (anchor, radius) = (shown.place.origin.truncate(), f64::from(radius));
            let [min, max] = bounds.unwrap_or([anchor; 2]);
            bounds = Some([min.min(anchor - radius), max.max(anchor + radius)]);
        };
        followed.search(None, |entry| include(&entry.shown));
        drawn.iter().for_each(include);
        bounds.filter(|[min, max]| (*max - *min).is_finite() && min.cmplt(*max).all())
    }

    /// How many pixels of a sheet make one unit. Unless it is set, that is the width of the map's tiles, or 16.
    pub fn pixels_per_unit(&self) -> f32 {
        self.sprites.pixels_per_unit()
    }

    /// Sets that, to a number above zero.
    pub fn set_pixels_per_unit(&mut self, pixels: f32) -> Result {
        if !(pixels.is_normal() && pixels > 0.0) {
            return Err(error!(Argument, "a unit needs more than 0 pixels, not {pixels}"));
        }
        self.sprites.pixels_per_unit = Some(pixels);
        Ok(())
    }

    /// Sets how sprites and tiles are filtered. The default, `Nearest`, is for pixel art: it keeps each
    /// pixel's colour, and moves sprites by whole pixels of the screen. `Linear` is smooth.
    pub fn set_sprite_sampling(&mut self, sampling: Sampling) {
        self.sprites.sampling = sampling;
    }
}
