//! How the menus look.

use super::controls::Line;
use crate::render::egui::{self, Align2, Color32, RichText};

const WIDTH: f32 = 300.0;
/// The least height of what a finger is to hit.
const FINGER: f32 = 44.0;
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
pub fn card(ui: &egui::Ui, is_touch: bool, show: impl FnOnce(&mut egui::Ui)) {
    let height = ui.available_height() - 40.0;
    let width = fitted(ui, WIDTH, 26.0);
    area(ui, "menu", Align2::CENTER_CENTER, [0.0; 2]).show(ui, |ui| {
        frame(18).show(ui, |ui| {
            ui.set_width(width);
            ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Wrap);
            ui.set_max_height(height);
            ui.spacing_mut().item_spacing.y = 8.0;
            ui.style_mut().override_font_id = Some(egui::FontId::proportional(15.0));
            if is_touch {
                fit_to_fingers(ui.spacing_mut());
            }
            // The area offers the height that it had, and a phone that is turned upright has more.
            let column = egui::ScrollArea::vertical().min_scrolled_height(height);
            column.show(ui, |ui| ui.vertical_centered(show));
        });
    });
}

fn fit_to_fingers(spacing: &mut egui::Spacing) {
    spacing.interact_size.y = FINGER;
    spacing.icon_width = 22.0;
    spacing.icon_width_inner = 14.0;
    // Nothing hovers, so only a bar that is always there can say that there is more.
    spacing.scroll = egui::style::ScrollStyle::solid();
    spacing.scroll.foreground_color = true;
}

/// What a touch screen has in place of Esc, in a corner. It says whether it was tapped.
pub fn menu_button(ui: &egui::Ui) -> bool {
    let button = egui::Button::new(RichText::new("Menu").size(13.0).color(Color32::WHITE));
    let button =
        button.fill(SHADE.gamma_multiply(0.7)).stroke((1.0, Color32::GRAY)).corner_radius(8);
    let area = area(ui, "menu button", Align2::RIGHT_TOP, [-6.0, 8.0]);
    let shown = area.order(egui::Order::Foreground).show(ui, |ui| {
        ui.add(button.min_size(egui::Vec2::splat(FINGER)).wrap_mode(egui::TextWrapMode::Extend))
    });
    shown.inner.clicked()
}

pub fn title(ui: &mut egui::Ui, text: &str) {
    ui.label(RichText::new(text).size(28.0).color(Color32::WHITE));
}

pub fn choice(ui: &mut egui::Ui, text: &str) -> bool {
    let size = egui::vec2(ui.available_width(), 32.0);
    ui.add(egui::Button::new(RichText::new(text).size(18.0)).min_size(size)).clicked()
}

pub fn field<'a>(ui: &egui::Ui, text: &'a mut String, hint: &str) -> egui::TextEdit<'a> {
    let is_for_fingers = ui.spacing().interact_size.y >= FINGER;
    let margin = egui::Margin::symmetric(6, if is_for_fingers { 13 } else { 6 });
    egui::TextEdit::singleline(text).hint_text(hint).desired_width(WIDTH).margin(margin)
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
