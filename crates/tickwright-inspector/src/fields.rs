//! A value as widgets that edit it.

use egui::collapsing_header::CollapsingState;
use tickwright_core::{Entity, FieldPath, Value, World};

use crate::inspector::Selection;

/// The most of a list or a map that are shown.
pub const MOST_ITEMS: usize = 64;
/// Above this many, a list or a map starts folded.
const FEW_ITEMS: usize = 8;
/// egui's widget for a number holds an `f64`, which has so many bits.
const EXACT_BITS: u32 = 53;

/// Shows fields of a world, and notes the edit that is asked for, if any.
pub struct Form<'a> {
    pub world: &'a World,
    pub can_edit: bool,
    pub selection: &'a mut Selection,
    pub edit: Option<Edit>,
}

pub struct Edit {
    pub field: FieldPath,
    pub value: Value,
}

/// An entry of a map, or an item of a list.
struct Part<'v> {
    key: String,
    value: &'v Value,
}

impl Form<'_> {
    /// Shows a whole component or resource.
    pub fn show_field(&mut self, ui: &mut egui::Ui, name: &str, field: &FieldPath) {
        if let Some(value) = self.world.field(field) {
            self.show_value(ui, name, field, &value);
        }
    }

    fn show_value(&mut self, ui: &mut egui::Ui, name: &str, field: &FieldPath, value: &Value) {
        let count = count_parts(value);
        let parts = first_parts(value);
        // A plain value takes one line, and so does a vector.
        if count <= 4 && parts.iter().all(Part::is_coordinate) {
            ui.horizontal(|ui| {
                self.show_name(ui, name, field);
                if parts.is_empty() {
                    self.show_plain(ui, field, value);
                }
                for part in &parts {
                    self.show_plain(ui, &field.clone().then(&part.key), part.value);
                }
            });
            return;
        }
        let id = ui.scope_id().with(name);
        let folder = CollapsingState::load_with_default_open(ui, id, count <= FEW_ITEMS);
        folder.show_header(ui, |ui| self.show_name(ui, name, field)).body(|ui| {
            for part in &parts {
                self.show_value(ui, &part.key, &field.clone().then(&part.key), part.value);
            }
            if count > MOST_ITEMS {
                ui.weak(format!("and {} more", count - MOST_ITEMS));
            }
        });
    }

    /// A click on a field's name asks who changed it.
    pub fn show_name(&mut self, ui: &mut egui::Ui, name: &str, field: &FieldPath) {
        let label = ui.add(egui::Button::new(name).frame_when_inactive(false));
        if label.on_hover_text("Who changed it last?").clicked() {
            self.selection.asked_about = Some(field.clone());
        }
    }

    /// Shows a value that has no parts.
    pub fn show_plain(&mut self, ui: &mut egui::Ui, field: &FieldPath, value: &Value) {
        let edited = match value {
            Value::Entity(entity) => {
                if ui.link(self.world.id(*entity)).clicked() {
                    self.selection.entity = Some(*entity);
                }
                None
            }
            Value::Bool(flag) if self.can_edit => edit_flag(ui, *flag),
            Value::Float(number) if self.can_edit && number.is_finite() => edit_float(ui, *number),
            Value::Integer(number) if self.can_edit && number.unsigned_abs() < 1 << EXACT_BITS => {
                edit_integer(ui, *number as i64)
            }
            Value::Text(text) if self.can_edit => edit_text(ui, field, text),
            _ => {
                ui.monospace(brief(Some(value)));
                None
            }
        };
        if let Some(value) = edited {
            self.edit = Some(Edit { field: field.clone(), value });
        }
    }
}

fn edit_flag(ui: &mut egui::Ui, mut flag: bool) -> Option<Value> {
    let response = ui.checkbox(&mut flag, "");
    response.changed().then_some(Value::Bool(flag))
}

fn edit_float(ui: &mut egui::Ui, old: f64) -> Option<Value> {
    let mut number = old;
    let widget = egui::DragValue::new(&mut number).speed(0.02).update_while_editing(false);
    let response = ui.add(widget.custom_formatter(|number, _| format!("{number:.3}")));
    let response = response.on_hover_text(brief(Some(&Value::Float(old))));
    // As the widget loses the focus it takes its own text for an edit, though that has fewer digits.
    let is_only_rounded = format!("{old:.3}").parse() == Ok(number);
    (response.changed() && !is_only_rounded).then_some(Value::Float(number))
}

fn edit_integer(ui: &mut egui::Ui, mut number: i64) -> Option<Value> {
    let response = ui.add(egui::DragValue::new(&mut number).update_while_editing(false));
    response.changed().then_some(Value::Integer(number.into()))
}

/// An edit takes effect with Enter, since half of a name is seldom one. Until then egui keeps it.
fn edit_text(ui: &mut egui::Ui, field: &FieldPath, old: &str) -> Option<Value> {
    let id = egui::Id::unique((field.entity().map(Entity::number), field.to_string()));
    let typed: Option<String> = ui.data_mut(|data| data.remove_temp(id));
    let mut text = typed.unwrap_or_else(|| old.to_owned());
    let response = ui.add(egui::TextEdit::singleline(&mut text).id(id).desired_width(150.0));
    if response.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, text.clone()));
    }
    let is_entered = response.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter));
    is_entered.then_some(Value::Text(text))
}

impl Part<'_> {
    fn is_coordinate(&self) -> bool {
        let is_number = matches!(self.value, Value::Float(_) | Value::Integer(_) | Value::Bool(_));
        is_number && self.key.len() == 1
    }
}

fn count_parts(value: &Value) -> usize {
    match value {
        Value::Map(entries) => entries.len(),
        Value::List(items) => items.len(),
        _ => 0,
    }
}

/// As many of a value's parts as are shown.
fn first_parts(value: &Value) -> Vec<Part<'_>> {
    match value {
        Value::Map(entries) => {
            let entries = entries.iter().take(MOST_ITEMS);
            entries.map(|(key, value)| Part { key: key.clone(), value }).collect()
        }
        Value::List(items) => {
            let items = items.iter().take(MOST_ITEMS).enumerate();
            items.map(|(index, value)| Part { key: index.to_string(), value }).collect()
        }
        _ => Vec::new(),
    }
}

/// A value in a few words.
pub fn brief(value: Option<&Value>) -> String {
    const MOST_LETTERS: usize = 100;
    let text = match value {
        None => "nothing".into(),
        // Most were `f32`, and are shortest as that.
        Some(Value::Float(wide)) if f64::from(*wide as f32) == *wide => {
            format!("{:?}", *wide as f32)
        }
        Some(Value::Map(entries)) => {
            in_brackets(entries.iter().map(|(key, value)| format!("{key}: {}", brief(Some(value)))))
        }
        Some(Value::List(items)) => in_brackets(items.iter().map(|item| brief(Some(item)))),
        Some(plain) => plain.to_string(),
    };
    match text.char_indices().nth(MOST_LETTERS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}

fn in_brackets(parts: impl Iterator<Item = String>) -> String {
    format!("({})", parts.take(FEW_ITEMS).collect::<Vec<_>>().join(", "))
}
