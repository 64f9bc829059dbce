//! Sprites in the user interface.

use egui::load::SizedTexture;
use egui::{Color32, ColorImage, Rect, TextureHandle, TextureId, TextureOptions, pos2};
use tickwright_scene::{Image, Scene, Sprite};

use super::Screen;
use crate::draw::Cache;

pub type Icons = Cache<Image, TextureHandle>;

impl Screen {
    /// A sprite as a widget, such as for an inventory, with its animation, colour and flips. It is a point
    /// for each of its pixels, unless it is given another size, and clear until its sheet has loaded.
    pub fn sprite_image(&self, scene: &mut Scene, sprite: &Sprite) -> egui::Image<'static> {
        let context = &self.0.interface.context;
        let most = context.input(|input| input.max_texture_side) as u32;
        let fits = |picture: &std::sync::Arc<Image>| picture.width.max(picture.height) <= most;
        let Some(picture) = scene.sprite_picture(sprite).filter(fits) else {
            let nothing = SizedTexture::new(TextureId::default(), [1.0; 2]);
            return egui::Image::new(nothing).uv(Rect::ZERO).tint(Color32::TRANSPARENT);
        };

        let mut icons = self.0.interface.icons.borrow_mut();
        if !icons.has(&picture) {
            icons.sweep();
        }
        let texture = icons.get(&picture, |picture| {
            let size = [picture.width as usize, picture.height as usize];
            let pixels = ColorImage::from_rgba_unmultiplied(size, &picture.rgba);
            context.load_texture("sprite", pixels, TextureOptions::NEAREST)
        });
        let edges = |is_flipped| if is_flipped { [1.0, 0.0] } else { [0.0, 1.0] };
        let ([left, right], [top, bottom]) = (edges(sprite.flip_x), edges(sprite.flip_y));
        let [red, green, blue, alpha] = sprite.colour.to_array();
        egui::Image::new(texture)
            .uv(Rect::from_min_max(pos2(left, top), pos2(right, bottom)))
            .tint(Color32::from_rgba_unmultiplied(red, green, blue, alpha))
    }
}
