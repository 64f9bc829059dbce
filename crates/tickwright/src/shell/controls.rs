//! The lines of the panel of controls, made from the bindings.

use crate::engine::{Control, Keymap, KeymapRow};

/// What to press, and what that does.
#[derive(Debug, PartialEq)]
pub struct Line {
    pub controls: String,
    pub effect: String,
}

impl Line {
    pub fn new(controls: &str, effect: &str) -> Self {
        Self { controls: controls.into(), effect: effect.into() }
    }
}

/// What a front has written, and then each action that has a label. A game that has said nothing of
/// its controls has all of its actions shown, by their names.
pub fn lines(written: &[(&str, &str)], keymaps: &[Keymap]) -> Vec<Line> {
    let tables: Vec<_> = keymaps.iter().map(Keymap::rows).collect();
    let has_labels = tables.iter().flatten().any(|row| row.label.is_some());
    let shows_names = written.is_empty() && !has_labels;
    let effect_of = |row: &KeymapRow| {
        if shows_names { Some(row.action_in_words().to_lowercase()) } else { row.label.clone() }
    };

    let mut lines: Vec<_> =
        written.iter().map(|(controls, effect)| Line::new(controls, effect)).collect();
    for rows in &tables {
        let rows = main_controls(rows);
        for effect in rows.iter().filter_map(|row| effect_of(row)) {
            let with_effect = rows.iter().filter(|row| effect_of(row).as_ref() == Some(&effect));
            let line = Line { controls: in_words(with_effect.map(|row| row.control)), effect };
            if !lines.contains(&line) {
                lines.push(line);
            }
        }
    }
    lines
}

/// The panel is small, so each way of each action gets one control: its first on the keyboard or the
/// mouse. A gamepad's is shown only for an action that has no other.
fn main_controls(rows: &[KeymapRow]) -> Vec<&KeymapRow> {
    let is_on_a_pad = |row: &KeymapRow| matches!(row.control, Control::Pad(_));
    let in_force = || rows.iter().filter(|row| row.is_in_force);
    let mut chosen: Vec<&KeymapRow> = Vec::new();
    for row in in_force() {
        let has_desk_control =
            in_force().any(|other| other.action == row.action && !is_on_a_pad(other));
        let is_shown_already = chosen
            .iter()
            .any(|other| other.action == row.action && other.is_negative == row.is_negative);
        if is_shown_already || (is_on_a_pad(row) && has_desk_control) {
            continue;
        }
        chosen.push(row);
    }
    chosen
}

fn in_words(controls: impl Iterator<Item = Control>) -> String {
    const WASD: [&str; 4] = ["W", "A", "S", "D"];
    let mut names: Vec<String> = Vec::new();
    for name in controls.map(Control::in_words) {
        if !names.contains(&name) {
            names.push(name);
        }
    }
    // They are bound as two axes, and known in this order.
    if WASD.iter().all(|key| names.iter().any(|name| name == key)) {
        names.retain(|name| !WASD.contains(&name.as_str()));
        names.splice(..0, WASD.map(String::from));
    }
    let are_letters = names.iter().all(|name| name.chars().count() == 1);
    names.join(if are_letters { " " } else { ", " })
}
