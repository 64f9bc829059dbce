//! Bars in the world.

use egui::{Color32, Mesh, Pos2, Rect, vec2};
use tickwright_core::math;
use tickwright_scene::Colour;

use super::ink;

const BORDER: Color32 = Color32::from_black_alpha(220);
const EMPTY: Color32 = Color32::from_gray(70);

/// A bar, such as one of health, to [show](crate::Screen::show_bar) over something in the world.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Bar {
    share: f32,
    size: egui::Vec2,
    colour: Colour,
    pub(super) above: f32,
    pub(super) shift: egui::Vec2,
}

impl Bar {
    /// A green one that is so full, from 0 to 1. It hangs from its anchor, and so is under a label there.
    pub fn new(share: f32) -> Self {
        Self {
            share: math::min(math::max(share, 0.0), 1.0),
            size: vec2(32.0, 4.0),
            colour: Colour::rgb(90, 220, 100),
            above: 0.0,
            shift: egui::Vec2::ZERO,
        }
    }

    /// Its size in points, which is the same at any distance. The default is 32 by 4.
    pub fn size(self, width: f32, height: f32) -> Self {
        Self { size: vec2(width, height), ..self }
    }

    /// The colour of its full part.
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

    /// Adds it to a mesh, unless it is off the screen. Its corner and its lengths are rounded to whole
    /// pixels each by itself, so that it stays sharp and keeps its size as it moves.
    pub(super) fn paint(&self, top: Pos2, screen: Rect, pixel_ratio: f32, mesh: &mut Mesh) {
        let whole = |points: f32| (points * pixel_ratio).round() / pixel_ratio;
        let pixel = 1.0 / pixel_ratio;
        let border = math::max(whole(1.0), pixel);
        let corner = Pos2::new(whole(top.x - self.size.x / 2.0), whole(top.y) + border);
        let inside = Rect::from_min_size(corner, vec2(whole(self.size.x), whole(self.size.y)));
        if !(inside.is_finite() && screen.intersects(inside)) {
            return;
        }
        // What is nearly empty must not look empty.
        let least = if self.share > 0.0 { pixel } else { 0.0 };
        let full = math::max(whole(inside.width() * self.share), least);
        mesh.add_colored_rect(inside.expand(border), BORDER);
        mesh.add_colored_rect(inside, EMPTY);
        mesh.add_colored_rect(inside.with_max_x(inside.left() + full), ink(self.colour));
    }
}
