//! How the menus look.

use super::controls::Line;
use crate::render::egui::{self, Align2, Color32, RichText};

const WIDTH: f32 = 300.0;
const SHADE: Color32 = Color32::from_rgba_premultiplied(10, 13, 20, 225);

fn area(ui: &egui::Ui, name: &'static str, anchor: Align2, offset: [f32; 2]) -> egui::Area {
    egui::Area::new(egui::Id::unique(name))
        .constrain_to(ui.available_rect_before_wrap())
        .anchor(anchor, offset)
}

fn frame(margin: i8) -> egui::Frame {
    egui::Frame::new().fill(SHADE).corner_radius(8).inner_margin(margin)
}

/// So wide, or as wide as fits on the screen with this margin at each side.
fn fitted(ui: &egui::Ui, width: f32, margin: f32) -> f32 {
    (ui.available_width() - 2.0 * margin).clamp(0.0, width)
}

/// A column in the middle of the screen.
pub fn card(ui: &egui::Ui, show: impl FnOnce(&mut egui::Ui)) {
    let height = ui.available_height() - 40.0;
    let width = fitted(ui, WIDTH, 26.0);
    area(ui, "menu", Align2::CENTER_CENTER, [0.0; 2]).show(ui, |ui| {
        frame(18).show(ui, |ui| {
            ui.set_width(width);
            ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Wrap);
            ui.set_max_height(height);
            ui.spacing_mut().item_spacing.y = 8.0;
            ui.style_mut().override_font_id = Some(egui::FontId::proportional(15.0));
            egui::ScrollArea::vertical().show(ui, |ui| ui.vertical_centered(show));
        });
    });
}

pub fn title(ui: &mut egui::Ui, text: &str) {
    ui.label(RichText::new(text).size(28.0).color(Color32::WHITE));
}

pub fn choice(ui: &mut egui::Ui, text: &str) -> bool {
    let size = egui::vec2(ui.available_width(), 32.0);
    ui.add(egui::Button::new(RichText::new(text).size(18.0)).min_size(size)).clicked()
}

pub fn field<'a>(text: &'a mut String, hint: &str) -> egui::TextEdit<'a> {
    egui::TextEdit::singleline(text).hint_text(hint).desired_width(WIDTH).margin(6)
}

pub fn copyable(ui: &mut egui::Ui, label: &str, text: &str) {
    ui.label(label);
    ui.label(RichText::new(text).font(egui::FontId::monospace(11.0)));
    if choice(ui, "Copy") {
        ui.copy_text(text.into());
    }
}

/// The controls, in a corner.
pub fn legend(ui: &egui::Ui, lines: &[Line]) {
    let column_width = fitted(ui, 2.0 * WIDTH, 21.0) / 2.0;
    area(ui, "controls", Align2::LEFT_BOTTOM, [8.0, -8.0]).interactable(false).show(ui, |ui| {
        frame(8).multiply_with_opacity(0.7).show(ui, |ui| {
            ui.spacing_mut().interact_size.y = 14.0;
            egui::Grid::new("controls").spacing([10.0, 1.0]).max_col_width(column_width).show(
                ui,
                |ui| {
                    for Line { controls, effect } in lines {
                        ui.label(RichText::new(controls).size(12.0).color(Color32::WHITE));
                        ui.label(RichText::new(effect).size(12.0));
                        ui.end_row();
                    }
                },
            );
        });
    });
}

/// News, at the foot of the screen.
pub fn toast(ui: &egui::Ui, text: &str) {
    notice(ui, area(ui, "message", Align2::CENTER_BOTTOM, [0.0, -16.0]), text);
}

/// What the match waits for, under a game's own headings.
pub fn banner(ui: &egui::Ui, text: &str) {
    notice(ui, area(ui, "waiting", Align2::CENTER_TOP, [0.0, 96.0]), text);
}

fn notice(ui: &egui::Ui, area: egui::Area, text: &str) {
    // An area would offer the text only the width that its last text had.
    let width = fitted(ui, 2.0 * WIDTH, 18.0);
    let font = egui::FontId::proportional(16.0);
    let lines = ui.painter().layout(text.into(), font, Color32::WHITE, width);
    area.order(egui::Order::Foreground).interactable(false).show(ui, |ui| {
        frame(10).show(ui, |ui| ui.label(lines));
    });
}
