//! Finding the sprite that a ray meets.

use tickwright_core::Entity;
use tickwright_core::math::{DMat3, DVec2, UVec2};

use super::outline::Outline;
use super::{Shown, Sprites};
use crate::preparation::View;
use crate::{Ray, Scene};

/// A pixel that is fainter than this, such as the edge of a glow, is passed through.
pub const LEAST_OPACITY: u8 = 32;

/// Picking in two dimensions.
impl Scene {
    /// The entity of the topmost sprite that a ray meets, as the sprites are shown. It passes through clear
    /// pixels, through sprites that stand for no entity, and through tiles and meshes.
    pub fn pick_sprite(&self, ray: Ray) -> Option<Entity> {
        let ray = Ray { direction: ray.direction.try_normalize()?, ..ray };
        let is_head_on = ray.direction.truncate() == DVec2::ZERO;
        let rectangle = is_head_on.then(|| [ray.origin.truncate(); 2]);
        let mut topmost = None;
        self.sprites.search(rectangle, &View::of(Some(self), UVec2::ONE), |shown, key| {
            if let Some(entity) = shown.entity
                && self.sprites.opacity_along(&ray, shown).is_some_and(|own| own >= LEAST_OPACITY)
            {
                topmost = topmost.max(Some((key(), entity)));
            }
        });
        topmost.map(|(_, entity)| entity)
    }
}

impl Sprites {
    /// That of the pixel which a ray meets, if it meets one.
    fn opacity_along(&self, ray: &Ray, shown: &Shown) -> Option<u8> {
        let resolved = shown.resolved.filter(|_| shown.sprite.colour.to_array()[3] > 0)?;
        let frame = self.library.frame(&shown.sprite, resolved, &self.clock);
        let Outline { corner, across, down } = shown.outline(frame, self.pixels_per_unit());
        let to_sprite = DMat3::from_cols(across.as_dvec3(), down.as_dvec3(), -ray.direction);
        let met = to_sprite.inverse() * (ray.origin - shown.place.origin - corner.as_dvec3());
        let (within, distance) = (met.truncate(), met.z);
        let is_inside = within.cmpge(DVec2::ZERO).all() && within.cmplt(DVec2::ONE).all();
        if !is_inside || !(ray.near..=ray.far).contains(&distance) {
            return None;
        }
        let pixel = frame.corner + (within * frame.stored_size.as_dvec2()).as_uvec2();
        let image = &self.library.sheet(resolved).sheet.image;
        image.rgba.get(4 * (pixel.y * image.width + pixel.x) as usize + 3).copied()
    }
}
