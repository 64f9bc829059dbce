//! A value as widgets that edit it.

use egui::collapsing_header::CollapsingState;
use tickwright_core::{FieldPath, Value, World};

use super::Wishes;

/// The most of a list or a map that are shown.
pub const MOST_ITEMS: usize = 64;
/// Above this many, a list or a map starts folded.
const FEW: usize = 8;

pub struct Form<'a> {
    pub world: &'a World,
    pub can_edit: bool,
    pub wishes: &'a mut Wishes,
    pub edit: Option<(FieldPath, Value)>,
}

impl Form<'_> {
    pub fn show_whole(&mut self, name: &str, field: FieldPath, ui: &mut egui::Ui) {
        if let Some(value) = self.world.field(&field) {
            self.show(name, &field, &value, ui);
        }
    }

    fn show(&mut self, name: &str, field: &FieldPath, value: &Value, ui: &mut egui::Ui) {
        let (count, parts) = parts(value);
        let is_number =
            |value: &Value| matches!(value, Value::Float(_) | Value::Integer(_) | Value::Bool(_));
        let is_vector =
            count <= 4 && parts.iter().all(|(key, own)| key.len() == 1 && is_number(own));
        if is_vector {
            ui.horizontal(|ui| {
                self.name(name, field, ui);
                match count {
                    0 => self.show_plain(field, value, ui),
                    _ => parts
                        .iter()
                        .for_each(|(key, own)| self.show_plain(&field.clone().then(key), own, ui)),
                }
            });
            return;
        }
        let state =
            CollapsingState::load_with_default_open(ui, ui.scope_id().with(name), count <= FEW);
        state.show_header(ui, |ui| self.name(name, field, ui)).body(|ui| {
            parts.iter().for_each(|(key, own)| self.show(key, &field.clone().then(key), own, ui));
            if count > MOST_ITEMS {
                ui.weak(format!("and {} more", count - MOST_ITEMS));
            }
        });
    }

    /// A click on it asks who changed it.
    pub fn name(&mut self, name: &str, field: &FieldPath, ui: &mut egui::Ui) {
        let label = ui.add(egui::Button::new(name).frame_when_inactive(false));
        if label.on_hover_text("Who changed it last?").clicked() {
            self.wishes.question = Some(field.clone());
        }
    }

    /// Shows a value that has no parts.
    pub fn show_plain(&mut self, field: &FieldPath, value: &Value, ui: &mut egui::Ui) {
        let mut own = value.clone();
        let id =
            egui::Id::unique((field.entity().map(|entity| entity.number()), field.to_string()));
        let is_changed = match &mut own {
            Value::Entity(entity) => {
                if ui.link(self.world.id(*entity)).clicked() {
                    self.wishes.selected = Some(*entity);
                }
                false
            }
            _ if !self.can_edit => ui.monospace(brief(Some(value))).changed(),
            Value::Bool(own) => ui.checkbox(own, "").changed(),
            Value::Float(own) if own.is_finite() => {
                let shown = format!("{own:.3}");
                let number = egui::DragValue::new(own)
                    .speed(0.02)
                    .custom_formatter(|own, _| format!("{own:.3}"));
                let number =
                    ui.add(number.update_while_editing(false)).on_hover_text(brief(Some(value)));
                // As it loses the focus it takes its own text for an edit, though that has fewer digits.
                number.changed() && shown.parse() != Ok(*own)
            }
            // The widget holds an `f64`, which has 53 bits.
            Value::Integer(own) if own.unsigned_abs() < 1 << 53 => {
                let mut number = *own as i64;
                let is_changed =
                    ui.add(egui::DragValue::new(&mut number).update_while_editing(false)).changed();
                *own = number.into();
                is_changed
            }
            Value::Text(own) => edit_text(id, own, ui),
            _ => ui.monospace(brief(Some(value))).changed(),
        };
        if is_changed {
            self.edit = Some((field.clone(), own));
        }
    }
}

/// It takes effect with Enter, since half of a name is seldom one.
fn edit_text(id: egui::Id, text: &mut String, ui: &mut egui::Ui) -> bool {
    if let Some(typed) = ui.data_mut(|data| data.remove_temp(id)) {
        *text = typed;
    }
    let response = ui.add(egui::TextEdit::singleline(text).id(id).desired_width(150.0));
    if response.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, text.clone()));
    }
    response.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter))
}

/// How many parts a value has, and the first of those by name.
fn parts(value: &Value) -> (usize, Vec<(String, &Value)>) {
    match value {
        Value::Map(entries) => (
            entries.len(),
            entries.iter().take(MOST_ITEMS).map(|(key, own)| (key.clone(), own)).collect(),
        ),
        Value::List(items) => (
            items.len(),
            items
                .iter()
                .take(MOST_ITEMS)
                .enumerate()
                .map(|(nth, own)| (nth.to_string(), own))
                .collect(),
        ),
        _ => (0, Vec::new()),
    }
}

/// A value in a few words.
pub fn brief(value: Option<&Value>) -> String {
    const LONGEST: usize = 100;
    let text = match value {
        None => "nothing".into(),
        // Most were `f32`, and are shortest as that.
        Some(Value::Float(wide)) if f64::from(*wide as f32) == *wide => {
            format!("{:?}", *wide as f32)
        }
        Some(whole @ (Value::Map(_) | Value::List(_))) => {
            let part = |(key, own): &(String, &Value)| match whole {
                Value::Map(_) => format!("{key}: {}", brief(Some(own))),
                _ => brief(Some(own)),
            };
            format!(
                "({})",
                parts(whole).1.iter().take(FEW).map(part).collect::<Vec<_>>().join(", ")
            )
        }
        Some(plain) => plain.to_string(),
    };
    text.char_indices().nth(LONGEST).map_or(text.clone(), |(at, _)| format!("{}…", &text[..at]))
}
