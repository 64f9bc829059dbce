//! Sharing fingers between the sticks and buttons, the user interface and the world.

mod pointer;
mod shapes;

use egui::{Context, Event, Pos2};
use tickwright_core::math::Vec2;
use tickwright_engine::{Engine, Finger, FingerPhase, Signal, TouchControls};

use self::pointer::{Pointer, Surface};
use crate::cameras::world_id;

/// The least room around a button's text, and how far a tap may slip, in points.
const FINGER_PADDING: egui::Vec2 = egui::Vec2::splat(10.0);
const FINGER_SLIP: f32 = 12.0;

#[derive(Default)]
pub struct TouchScreen {
    controls: TouchControls,
    pointer: Pointer,
    /// What to go back to, while the style is adapted to fingers.
    mouse_style: Option<MouseStyle>,
}

struct MouseStyle {
    button_padding: egui::Vec2,
    slip: f32,
}

impl TouchScreen {
    /// A finger stays with what it landed on: a button, or else a widget, a stick or the world.
    pub fn hear(&mut self, engine: &Engine, ui: &Context, finger: Finger, events: &mut Vec<Event>) {
        let Self { controls, pointer, .. } = self;
        if finger.phase == FingerPhase::Pressed {
            engine.signal(Signal::TouchScreen);
            if is_on_a_widget(ui, to_egui(finger.place)) && !controls.has_button_at(finger.place) {
                pointer.press(finger, Surface::Widget, events);
            } else if !controls.hear(engine, finger) {
                pointer.press(finger, Surface::World, events);
            }
        } else {
            controls.hear(engine, finger);
        }
        if pointer.surface_under(finger.id) == Some(Surface::World) {
            engine.signal(Signal::Cursor(Some(finger.place * ui.pixels_per_point())));
        }
        pointer.follow(finger, events);
    }

    /// Makes every button, a game's own too, large enough for a finger, and every list scroll by a drag.
    pub fn adapt(&mut self, ui: &Context, is_touch: bool, events: &mut Vec<Event>) {
        if is_touch && self.mouse_style.is_none() {
            events.push(pointer::announcement());
            let button_padding = ui.global_style().spacing.button_padding;
            let slip = ui.options(|options| options.input_options.max_click_dist);
            self.mouse_style = Some(MouseStyle { button_padding, slip });
            set_style(ui, button_padding.max(FINGER_PADDING), FINGER_SLIP);
        } else if let Some(old) = self.mouse_style.take_if(|_| !is_touch) {
            set_style(ui, old.button_padding, old.slip);
        }
    }

    pub fn show_controls(&mut self, engine: &Engine, ui: &egui::Ui, is_looking: bool) {
        let area = ui.content_rect();
        self.controls.place(engine, from_egui(area.min), from_egui(area.max));
        self.controls.set_looking(is_looking);
        let layer = egui::LayerId::new(egui::Order::Foreground, egui::Id::unique("touch controls"));
        let painter = ui.ctx().layer_painter(layer);
        for shape in self.controls.shapes() {
            shapes::paint(&painter, shape);
        }
    }

    pub fn hide_controls(&mut self) {
        self.controls.hide();
    }
}

fn set_style(ui: &Context, button_padding: egui::Vec2, slip: f32) {
    ui.all_styles_mut(|style| style.spacing.button_padding = button_padding);
    ui.options_mut(|options| options.input_options.max_click_dist = slip);
}

/// As the last frame had them.
fn is_on_a_widget(ui: &Context, place: Pos2) -> bool {
    ui.viewport(|viewport| {
        let mut widgets = viewport.prev_pass.widgets.layers().flat_map(|(_, widgets)| widgets);
        widgets.any(|widget| {
            let is_live = widget.enabled && widget.sense.interactive() && widget.id != world_id();
            is_live && widget.interact_rect.contains(place)
        })
    })
}

fn to_egui(place: Vec2) -> Pos2 {
    place.to_array().into()
}

fn from_egui(place: Pos2) -> Vec2 {
    Vec2::new(place.x, place.y)
}
