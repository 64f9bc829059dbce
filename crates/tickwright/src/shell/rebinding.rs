//! The screen on which a person changes their keys and buttons. It is made from the bindings.

use std::collections::BTreeSet;

use super::keymaps::Keymaps;
use super::widgets;
use crate::Result;
use crate::engine::{Control, Engine, Key, Keymap, KeymapRow};
use crate::render::egui;

/// The menus have these, whatever the game binds.
const RESERVED: [Key; 4] = [Key::Escape, Key::F1, Key::F5, Key::F9];

#[derive(Default)]
pub struct Rebinding {
    /// The binding that the next press is for.
    listening_for: Option<Slot>,
}

/// One row of one keymap.
#[derive(Clone, Copy, PartialEq)]
struct Slot {
    keymap: usize,
    row: usize,
}

impl Rebinding {
    /// Stops waiting for a press, and says whether it was.
    pub fn cancel(&mut self) -> bool {
        self.listening_for.take().is_some()
    }

    /// A change takes effect at once, and stands for this run even if it cannot be stored.
    pub fn show(&mut self, ui: &mut egui::Ui, engine: &Engine, keymaps: &Keymaps) -> Result {
        // It is taken in every frame, so that an old press is not mistaken for the answer.
        let pressed = engine.take_last_press().filter(|control| !is_reserved(*control));
        let mut outcome = Ok(());
        if let Some(control) = pressed
            && let Some(Slot { keymap, row }) = self.listening_for
            && keymaps.all()[keymap].can_use(control)
        {
            self.listening_for = None;
            for changed in keymaps.set_control(keymap, row, control)? {
                outcome = outcome.and(keymaps.save(changed));
            }
        }

        widgets::title(ui, "Controls");
        if self.listening_for.is_some() {
            ui.label("Press a key or a button, or click beside this menu. Esc keeps the old one.");
        } else {
            ui.label("Click a control to change it.");
        }
        let tables: Vec<_> = keymaps.all().iter().map(Keymap::rows).collect();
        let contexts: BTreeSet<_> = tables.iter().flatten().map(|row| &row.context).collect();
        for (index, rows) in tables.iter().enumerate() {
            if let Some(number) = keymaps.player_number(index) {
                ui.strong(format!("Player {number}"));
            }
            self.show_keymap(ui, index, rows, contexts.len() > 1);
        }
        if widgets::choice(ui, "Reset to defaults") {
            self.listening_for = None;
            outcome = outcome.and(keymaps.reset());
        }
        outcome
    }

    /// Each way of each action has a line, with a button for each of its controls.
    fn show_keymap(
        &mut self,
        ui: &mut egui::Ui,
        keymap: usize,
        rows: &[KeymapRow],
        names_contexts: bool,
    ) {
        let changeable = || rows.iter().enumerate().filter(|(_, row)| row.control.is_button());
        let mut heading = None;
        for (first, line) in changeable() {
            let is_on_the_line = |(_, row): &(usize, &KeymapRow)| is_same_line(row, line);
            if changeable().find(is_on_the_line).is_some_and(|(index, _)| index != first) {
                continue;
            }
            if names_contexts && heading.replace(&line.context) != Some(&line.context) {
                ui.strong(&line.context);
            }
            ui.columns_const(|[left, right]| {
                left.with_layout(egui::Layout::top_down(egui::Align::Min), |ui| {
                    ui.label(line.effect_in_words())
                });
                right.horizontal_wrapped(|ui| {
                    for (row, binding) in changeable().filter(is_on_the_line) {
                        self.show_control(ui, Slot { keymap, row }, binding.control);
                    }
                });
            });
        }
    }

    fn show_control(&mut self, ui: &mut egui::Ui, slot: Slot, control: Control) {
        let is_listening = self.listening_for == Some(slot);
        let text = if is_listening { "Press…".into() } else { control.in_words() };
        let button =
            egui::Button::new(text).selected(is_listening).wrap_mode(egui::TextWrapMode::Extend);
        let response = ui.add(button);
        if response.clicked() {
            self.listening_for = Some(slot);
            // With the focus it would take the Space or Enter that is meant for the game as another click.
            response.surrender_focus();
        }
    }
}

fn is_reserved(control: Control) -> bool {
    matches!(control, Control::Key(key) if RESERVED.contains(&key))
}

fn is_same_line(row: &KeymapRow, other: &KeymapRow) -> bool {
    row.context == other.context
        && row.action == other.action
        && row.is_negative == other.is_negative
}
