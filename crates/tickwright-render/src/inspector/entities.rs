//! The list of entities.

use egui::text::LayoutJob;
use egui::{Color32, TextFormat};
use tickwright_core::__inspect::{components, entities_from};
use tickwright_core::{Entity, World};

use super::{Wishes, rows};

/// How many entities a search looks at in one frame.
const PACE: usize = 2000;

#[derive(Default)]
pub struct List {
    search: String,
    /// What the last whole search found, unless that was for another text.
    found: Option<Vec<Entity>>,
    /// What the search that is under way has found, and how many it has looked at.
    finding: Vec<Entity>,
    searched: usize,
}

/// Its id, and more faintly its class or else its first component.
pub fn describe(world: &World, entity: Entity, ui: &egui::Ui) -> LayoutJob {
    let kind = world.class_of(entity).or_else(|| components(world, entity).first().copied());
    let (mut text, font) = (LayoutJob::default(), egui::TextStyle::Body.resolve(ui.style()));
    text.append(
        &world.id(entity),
        0.0,
        TextFormat::simple(font.clone(), ui.visuals().strong_text_color()),
    );
    text.append(
        &format!("  {}", kind.unwrap_or_default()),
        0.0,
        TextFormat::simple(font, Color32::from_gray(160)),
    );
    text
}

impl List {
    pub fn show(&mut self, world: &World, wishes: &mut Wishes, ui: &mut egui::Ui) {
        ui.add_space(4.0);
        let search = egui::TextEdit::singleline(&mut self.search).hint_text("Search");
        if ui
            .add(search.desired_width(f32::INFINITY))
            .on_hover_text("By id, class, tag or component")
            .changed()
        {
            (self.found, self.finding, self.searched) = Default::default();
        }
        let found = (!self.search.trim().is_empty()).then(|| self.search_on(world));
        let count = found.map_or(world.entity_count(), <[_]>::len);
        if ui
            .selectable_label(wishes.selected.is_none(), format!("Resources, and {count} entities"))
            .clicked()
        {
            wishes.selected = None;
        }
        ui.separator();
        rows(ui, egui::ScrollArea::vertical(), count, |ui, rows| {
            let shown: Vec<_> = match found {
                Some(found) => found[rows].to_vec(),
                None => entities_from(world, rows.start).take(rows.len()).collect(),
            };
            for entity in shown {
                if ui
                    .selectable_label(wishes.selected == Some(entity), describe(world, entity, ui))
                    .clicked()
                {
                    wishes.selected = Some(entity);
                }
            }
        });
    }

    /// It goes round and round, so that what it has found keeps up with the world.
    fn search_on(&mut self, world: &World) -> &[Entity] {
        let text = self.search.trim().to_lowercase();
        let is_match = |entity: &Entity| {
            let (id, tags) = (world.id(*entity), world.tags(*entity).iter().map(String::as_str));
            let names = [&*id].into_iter().chain(world.class_of(*entity)).chain(tags);
            names.chain(components(world, *entity)).any(|name| name.to_lowercase().contains(&text))
        };
        self.finding.extend(entities_from(world, self.searched).take(PACE).filter(is_match));
        self.searched += PACE;
        if self.searched >= world.entity_count() {
            (self.found, self.searched) = (Some(std::mem::take(&mut self.finding)), 0);
        }
        self.found.as_ref().unwrap_or(&self.finding)
    }
}
