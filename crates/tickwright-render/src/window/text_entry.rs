//! Typing with a phone's own keyboard, which comes up for a field of the page but not for a canvas.
//!
//! While a field of the user interface has the focus, a real one lies across the top of the page, where
//! the keyboard cannot cover it. Its whole text is copied over at each change, so corrections, dictation
//! and pasting need nothing of ours.

use std::cell::Cell;
use std::rc::Rc;

use egui::{IMEPurpose, Key, Modifiers, PlatformOutput};
use js_sys::Reflect;
use wasm_bindgen::JsCast;
use web_sys::{Event, HtmlElement, KeyboardEvent};

use super::page::{CANVAS, element, keystroke, listen, method, sender};
use crate::Screen;

const ATTRIBUTES: [(&str, &str); 7] = [
    ("id", "tickwright-text"),
    ("hidden", ""),
    ("autocomplete", "off"),
    ("autocorrect", "off"),
    ("spellcheck", "false"),
    ("enterkeyhint", "done"),
    // An iPhone zooms the page in on any letters that are smaller than 16 pixels.
    (
        "style",
        "position: fixed; top: max(8px, env(safe-area-inset-top)); left: 50%; \
         transform: translateX(-50%); box-sizing: border-box; width: min(100% - 16px, 420px); \
         height: 48px; padding: 0 12px; border: 2px solid #8ab4f8; border-radius: 8px; \
         outline: none; background: #0a0d14; color: #fff; font: 18px sans-serif",
    ),
];

#[derive(Clone)]
pub struct TextEntry {
    field: HtmlElement,
    stage: Rc<Cell<Stage>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Closed,
    /// A finger is on a field of the user interface, which gets the focus once that is lifted.
    Pressed,
    /// The keyboard is up, and a frame is yet to say what the field holds.
    Raised,
    Typing,
}

impl TextEntry {
    pub fn new(screen: &Screen) -> Option<Self> {
        let document = web_sys::window()?.document()?;
        let field: HtmlElement = document.create_element("input").ok()?.dyn_into().ok()?;
        for (name, value) in ATTRIBUTES {
            field.set_attribute(name, value).ok()?;
        }
        document.body()?.append_child(&field).ok()?;
        let entry = Self { field, stage: Rc::new(Cell::new(Stage::Closed)) };
        entry.connect(screen);
        Some(entry)
    }

    pub fn is_open(&self) -> bool {
        matches!(self.stage.get(), Stage::Raised | Stage::Typing)
    }

    /// Opens or closes, by what a frame's user interface has done.
    pub fn follow(&self, context: &egui::Context, output: &PlatformOutput) {
        if !context.text_edit_focused() {
            self.close();
            if output.mutable_text_under_cursor {
                self.stage.set(Stage::Pressed);
            }
            return;
        }
        if self.stage.get() == Stage::Typing {
            return;
        }
        // A field says what it holds as it gets the focus, and what it is for only a frame later.
        let mut widgets = output.events.iter().map(egui::output::OutputEvent::widget_info);
        if let Some(widget) = widgets.rfind(|widget| widget.current_text_value.is_some()) {
            self.set("value", widget.current_text_value.as_deref().unwrap_or_default());
            self.set("placeholder", widget.hint_text.as_deref().unwrap_or_default());
        }
        let Some(wanted) = output.ime else { return };
        let is_password = wanted.purpose == IMEPurpose::Password;
        self.set("type", if is_password { "password" } else { "text" });
        if is_password {
            // All that it has said is dots.
            self.set("value", "");
        }
        self.open(Stage::Typing);
        self.select_all();
    }

    fn connect(&self, screen: &Screen) {
        let send = sender(screen);
        let own = self.clone();
        listen(&self.field, "input", move |_: Event| {
            keystroke(Key::A, Modifiers::COMMAND).into_iter().for_each(&send);
            keystroke(Key::Backspace, Modifiers::NONE).into_iter().for_each(&send);
            send(egui::Event::Text(own.text()));
        });
        let send = sender(screen);
        let own = self.clone();
        listen(&self.field, "keydown", move |event: KeyboardEvent| {
            if event.key() == "Enter" && !event.is_composing() {
                keystroke(Key::Enter, Modifiers::NONE).into_iter().for_each(&send);
                own.close();
            }
        });
        // The player has put the keyboard away, or tapped the game.
        let context = screen.0.interface.context.clone();
        let own = self.clone();
        listen(&self.field, "blur", move |_: Event| {
            if own.is_open() {
                own.hide();
                context.memory_mut(egui::Memory::stop_text_input);
            }
        });
        // An iPhone raises its keyboard only from within a touch's own event, and never from a frame.
        let own = self.clone();
        if let Some(canvas) = element(CANVAS) {
            listen(&canvas, "touchend", move |_: Event| {
                if own.stage.get() == Stage::Pressed {
                    own.open(Stage::Raised);
                }
            });
        }
    }

    fn open(&self, stage: Stage) {
        self.stage.set(stage);
        self.field.set_hidden(false);
        _ = self.field.focus();
    }

    fn hide(&self) {
        self.stage.set(Stage::Closed);
        self.field.set_hidden(true);
        self.set("value", "");
    }

    /// Hides it, and gives the keys back to the canvas.
    pub fn close(&self) {
        if !self.is_open() {
            self.stage.set(Stage::Closed);
            return;
        }
        self.hide();
        if let Some(canvas) = element(CANVAS).and_then(|own| own.dyn_into::<HtmlElement>().ok()) {
            _ = canvas.focus();
        }
    }

    fn text(&self) -> String {
        let value = Reflect::get(&self.field, &"value".into());
        value.ok().and_then(|value| value.as_string()).unwrap_or_default()
    }

    fn set(&self, property: &str, value: &str) {
        _ = Reflect::set(&self.field, &property.into(), &value.into());
    }

    fn select_all(&self) {
        if let Some(select) = method(&self.field, "select") {
            _ = select.call0(&self.field);
        }
    }
}
