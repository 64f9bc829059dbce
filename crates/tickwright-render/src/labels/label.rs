//! Text in the world.

use std::sync::Arc;

use egui::epaint::{Galley, Shape, TextShape};
use egui::text::{LayoutJob, TextWrapping};
use egui::{Color32, FontId, Pos2, vec2};
use tickwright_core::math;
use tickwright_scene::Colour;

use super::ink;

/// More would not fit in its width, and would only take time to lay out.
const MOST_CHARACTERS: usize = 200;
/// The widest that a label is, in multiples of its size.
const MOST_WIDTH: f32 = 24.0;
/// In points. Larger letters would crowd the rest out of the fonts' texture.
const MOST_SIZE: f32 = 128.0;

/// One line of text, to [show](crate::Screen::show_label) or [float](crate::Screen::float_label) over
/// something in the world. It has an outline, so it can be read against anything. A long one is cut short.
#[derive(Clone, Debug)]
#[must_use]
pub struct Label {
    text: String,
    size: f32,
    colour: Colour,
    pub(super) above: f32,
    pub(super) shift: egui::Vec2,
}

impl Label {
    /// White text, 14 points high, which stands on its anchor.
    pub fn new(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            size: 14.0,
            colour: Colour::WHITE,
            above: 0.0,
            shift: egui::Vec2::ZERO,
        }
    }

    /// Its height in points, from 1 to 128. It is the same at any distance.
    pub fn size(self, points: f32) -> Self {
        Self { size: math::min(math::max(points, 1.0), MOST_SIZE), ..self }
    }

    /// Its colour.
    pub fn colour(self, colour: Colour) -> Self {
        Self { colour, ..self }
    }

    /// Raises it over its anchor by so many of the world's units, along +Y.
    pub fn above(self, height: f32) -> Self {
        Self { above: height, ..self }
    }

    /// Moves it on the screen, by so many points to the right and down.
    pub fn shifted(self, right: f32, down: f32) -> Self {
        Self { shift: vec2(right, down), ..self }
    }

    pub(super) fn lay_out(&self, context: &egui::Context) -> Arc<Galley> {
        let printable = |own: char| if own.is_control() { ' ' } else { own };
        let text = self.text.chars().take(MOST_CHARACTERS).map(printable).collect();
        let font = FontId::proportional(self.size);
        let mut job = LayoutJob::simple_singleline(text, font, Color32::PLACEHOLDER);
        job.wrap = TextWrapping::truncate_at_width(MOST_WIDTH * self.size);
        context.fonts_mut(|fonts| fonts.layout_job(job))
    }

    /// Its outline and then its letters, from their top left corner.
    pub(super) fn shapes(
        &self,
        galley: &Arc<Galley>,
        corner: Pos2,
        opacity: f32,
    ) -> impl Iterator<Item = Shape> {
        let letters = ink(self.colour.with_alpha(u8::MAX));
        let outline = if letters.intensity() < 0.2 { Color32::WHITE } else { Color32::BLACK };
        let opacity = opacity * f32::from(self.colour.to_array()[3]) / 255.0;
        let copy = move |offset, colour, opacity_factor| {
            let text = TextShape::new(corner + offset, galley.clone(), colour);
            Shape::Text(TextShape { override_text_color: Some(colour), opacity_factor, ..text })
        };
        // The outline's copies overlap, so each fades faster for the whole to fade with the letters.
        let sides = [vec2(-1.0, 0.0), vec2(1.0, 0.0), vec2(0.0, -1.0), vec2(0.0, 1.0)];
        let outline = sides.map(|side| copy(side, outline, opacity * opacity));
        // The letters go on twice, since the outline would show through the soft edges of thin strokes.
        let faces = [opacity * opacity, opacity].map(|own| copy(egui::Vec2::ZERO, letters, own));
        outline.into_iter().chain(faces)
    }
}
