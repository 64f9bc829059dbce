//! The inspector's tab for the engine's console.

use std::collections::VecDeque;

use egui::{Key, Modifiers};
use tickwright_engine::Engine;
use tickwright_inspector::show_rows;

const MOST_LINES: usize = 1000;

#[derive(Default)]
pub struct ConsoleTab {
    lines: VecDeque<String>,
    typed: String,
    /// A command that has been entered in this frame, and has yet to run.
    entered: Option<String>,
    /// The last command, which the up arrow brings back.
    last: String,
}

impl ConsoleTab {
    pub fn show(&mut self, ui: &mut egui::Ui) {
        let prompt =
            egui::TextEdit::singleline(&mut self.typed).hint_text("A command, such as help");
        let prompt = ui.add(prompt.font(egui::TextStyle::Monospace).desired_width(f32::INFINITY));
        if prompt.has_focus()
            && ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::ArrowUp))
        {
            self.typed.clone_from(&self.last);
        }
        if prompt.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)) {
            self.entered = Some(std::mem::take(&mut self.typed));
            prompt.request_focus();
        }
        let area = egui::ScrollArea::vertical().id_salt("console").stick_to_bottom(true);
        show_rows(ui, area, self.lines.len(), |ui, rows| {
            for line in self.lines.range(rows) {
                ui.horizontal(|ui| ui.monospace(line));
            }
        });
    }

    pub fn run_entered(&mut self, engine: &Engine) {
        let Some(command) = self.entered.take() else { return };
        let answer = engine.command(&command).unwrap_or_else(|error| format!("error: {error}"));
        self.lines.extend(format!("> {command}\n{answer}").lines().map(String::from));
        self.lines.drain(..self.lines.len().saturating_sub(MOST_LINES));
        self.last = command;
    }
}
