//! The engine's console.

use std::collections::VecDeque;

use egui::{Key, Modifiers};
use tickwright_engine::Engine;

use super::rows;

const MOST_LINES: usize = 1000;

#[derive(Default)]
pub struct Console {
    lines: VecDeque<String>,
    typed: String,
    /// The last command, which the up arrow brings back.
    last: String,
}

impl Console {
    pub fn show(&mut self, engine: &Engine, ui: &mut egui::Ui) {
        let prompt =
            egui::TextEdit::singleline(&mut self.typed).hint_text("A command, such as help");
        let prompt = ui.add(prompt.font(egui::TextStyle::Monospace).desired_width(f32::INFINITY));
        if prompt.has_focus()
            && ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::ArrowUp))
        {
            self.typed.clone_from(&self.last);
        }
        if prompt.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)) {
            self.last = std::mem::take(&mut self.typed);
            let answer =
                engine.command(&self.last).unwrap_or_else(|error| format!("error: {error}"));
            self.lines.extend(format!("> {}\n{answer}", self.last).lines().map(String::from));
            self.lines.drain(..self.lines.len().saturating_sub(MOST_LINES));
            prompt.request_focus();
        }
        let area = egui::ScrollArea::vertical().id_salt("console").stick_to_bottom(true);
        rows(ui, area, self.lines.len(), |ui, rows| {
            self.lines.range(rows).for_each(|line| _ = ui.horizontal(|ui| ui.monospace(line)));
        });
    }
}
