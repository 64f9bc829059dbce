//! How the sticks and buttons look: clear enough to read on any scene, and to see it through.

use egui::{Align, Color32, FontId, Painter, Pos2};
use tickwright_engine::TouchShape;

use super::to_egui;

const AT_REST: Color32 = Color32::from_black_alpha(100);
const HELD: Color32 = Color32::from_rgba_premultiplied(70, 70, 70, 130);
const RIM: Color32 = Color32::from_rgba_premultiplied(130, 130, 130, 130);
const KNOB: Color32 = Color32::from_rgba_premultiplied(90, 90, 90, 140);
/// A knob's radius, as a share of its stick's.
const KNOB_SHARE: f32 = 0.5;
/// A label gets the largest with which it fits.
const FONT_SIZES: [f32; 4] = [15.0, 13.0, 11.0, 9.0];

pub fn paint(painter: &Painter, shape: TouchShape<'_>) {
    let fill = if shape.is_held { HELD } else { AT_REST };
    painter.circle(to_egui(shape.centre), shape.radius, fill, (1.5, RIM));
    let middle = to_egui(shape.knob.unwrap_or(shape.centre));
    if shape.knob.is_some() {
        painter.circle_filled(middle, KNOB_SHARE * shape.radius, KNOB);
    }
    if !shape.label.is_empty() {
        paint_label(painter, shape.label, middle, 1.7 * shape.radius);
    }
}

fn paint_label(painter: &Painter, label: &str, middle: Pos2, room: f32) {
    let lay_out = |text: &str, size, width| {
        let font = FontId::proportional(size);
        let mut job = egui::text::LayoutJob::simple(text.into(), font, Color32::WHITE, width);
        job.halign = Align::Center;
        painter.layout_job(job)
    };
    let fits = |size: &f32| {
        let is_unbroken = |word| lay_out(word, *size, f32::INFINITY).size().x <= room;
        label.split(' ').all(is_unbroken) && lay_out(label, *size, room).size().y <= 0.8 * room
    };
    let size = FONT_SIZES.into_iter().find(fits).unwrap_or(FONT_SIZES[FONT_SIZES.len() - 1]);
    let lines = lay_out(label, size, room);
    painter.galley(middle - egui::vec2(0.0, lines.size().y / 2.0), lines, Color32::WHITE);
}
