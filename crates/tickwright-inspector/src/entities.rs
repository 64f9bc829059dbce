//! The list of entities.

use egui::text::LayoutJob;
use egui::{Color32, TextFormat};
use tickwright_core::{Entity, World};

use crate::inspector::Selection;
use crate::show_rows;

/// How many entities a search looks at in one frame.
const SEARCHED_PER_FRAME: usize = 2000;

#[derive(Default)]
pub struct EntityList {
    search_text: String,
    search: Search,
}

/// It goes through the world again and again, so that what it has found keeps up.
#[derive(Default)]
struct Search {
    /// What the last whole pass found.
    found: Option<Vec<Entity>>,
    /// What the pass that is under way has found, and how many it has looked at.
    found_so_far: Vec<Entity>,
    looked_at: usize,
}

/// An entity's id, and more faintly its class or else its first component.
pub fn describe(ui: &egui::Ui, world: &World, entity: Entity) -> LayoutJob {
    let kind = world.class_of(entity).or_else(|| world.component_names(entity).first().copied());
    let font = egui::TextStyle::Body.resolve(ui.style());
    let strong = TextFormat::simple(font.clone(), ui.visuals().strong_text_color());
    let faint = TextFormat::simple(font, Color32::from_gray(160));
    let mut text = LayoutJob::default();
    text.append(&world.id(entity), 0.0, strong);
    text.append(&format!("  {}", kind.unwrap_or_default()), 0.0, faint);
    text
}

impl EntityList {
    pub fn show(&mut self, ui: &mut egui::Ui, world: &World, selection: &mut Selection) {
        ui.add_space(4.0);
        let field = egui::TextEdit::singleline(&mut self.search_text).hint_text("Search");
        let field = ui.add(field.desired_width(f32::INFINITY));
        if field.on_hover_text("By id, class, tag or component").changed() {
            self.search = Search::default();
        }
        let text = self.search_text.trim().to_lowercase();
        let found = if text.is_empty() { None } else { Some(self.search.go_on(world, &text)) };

        let count = found.map_or(world.entity_count(), <[_]>::len);
        let heading = format!("Resources, and {count} entities");
        if ui.selectable_label(selection.entity.is_none(), heading).clicked() {
            selection.entity = None;
        }
        ui.separator();
        show_rows(ui, egui::ScrollArea::vertical(), count, |ui, rows| {
            let shown: Vec<_> = match found {
                Some(found) => found[rows].to_vec(),
                None => world.entities_after(rows.start).take(rows.len()).collect(),
            };
            for entity in shown {
                let is_selected = selection.entity == Some(entity);
                if ui.selectable_label(is_selected, describe(ui, world, entity)).clicked() {
                    selection.entity = Some(entity);
                }
            }
        });
    }
}

impl Search {
    /// Looks at some more entities, and gives the best that is known. The text is in lower case.
    fn go_on(&mut self, world: &World, text: &str) -> &[Entity] {
        let next = world.entities_after(self.looked_at).take(SEARCHED_PER_FRAME);
        self.found_so_far.extend(next.filter(|entity| is_match(world, *entity, text)));
        self.looked_at += SEARCHED_PER_FRAME;
        if self.looked_at >= world.entity_count() {
            self.found = Some(std::mem::take(&mut self.found_so_far));
            self.looked_at = 0;
        }
        self.found.as_ref().unwrap_or(&self.found_so_far)
    }
}

fn is_match(world: &World, entity: Entity, text: &str) -> bool {
    let has_text = |name: &str| name.to_lowercase().contains(text);
    has_text(&world.id(entity))
        || world.class_of(entity).is_some_and(has_text)
        || world.tags(entity).iter().any(|tag| has_text(tag))
        || world.component_names(entity).into_iter().any(has_text)
}
