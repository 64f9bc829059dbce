//! Typing with a phone's own keyboard, which comes up for a field of the page but not for a canvas.
//!
//! While a field of the user interface has the focus, a real one lies across the top of the page, where
//! the keyboard cannot cover it. Its whole text is copied over at each change, so corrections, dictation
//! and pasting need nothing of ours.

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
}

impl TextEntry {
    pub fn new(screen: &Screen) -> Option<Self> {
        let document = web_sys::window()?.document()?;
        let field: HtmlElement = document.create_element("input").ok()?.dyn_into().ok()?;
        for (name, value) in ATTRIBUTES {
            field.set_attribute(name, value).ok()?;
        }
        document.body()?.append_child(&field).ok()?;
        let entry = Self { field };
        entry.connect(screen);
        Some(entry)
    }

    pub fn is_open(&self) -> bool {
        !self.field.hidden()
    }

    /// Opens or closes, by what a frame's user interface has asked for.
    pub fn follow(&self, output: &PlatformOutput, is_touch: bool) {
        let Some(wanted) = output.ime.filter(|_| is_touch) else { return self.close() };
        if self.is_open() {
            return;
        }
        // A field says what it holds as it gets the focus. One for a password says only dots.
        let is_password = wanted.purpose == IMEPurpose::Password;
        let mut widgets = output.events.iter().map(egui::output::OutputEvent::widget_info);
        let widget = widgets.rfind(|widget| widget.current_text_value.is_some());
        let text =
            widget.and_then(|own| own.current_text_value.as_deref()).filter(|_| !is_password);
        let hint = widget.and_then(|own| own.hint_text.as_deref());
        self.set("type", if is_password { "password" } else { "text" });
        self.set("value", text.unwrap_or_default());
        self.set("placeholder", hint.unwrap_or_default());
        self.field.set_hidden(false);
        _ = self.field.focus();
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
                own.field.set_hidden(true);
                context.memory_mut(egui::Memory::stop_text_input);
            }
        });
        // An iPhone raises its keyboard only from within a touch's own event, and never from a frame.
        let own = self.clone();
        if let Some(canvas) = element(CANVAS) {
            listen(&canvas, "touchend", move |_: Event| {
                if own.is_open() {
                    _ = own.field.focus();
                }
            });
        }
    }

    fn close(&self) {
        if !self.is_open() {
            return;
        }
        self.field.set_hidden(true);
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
