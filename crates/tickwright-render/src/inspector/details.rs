//! One entity's components and relations, or the resources.

use tickwright_core::__inspect::{components, relations, resources};
use tickwright_core::{Entity, FieldPath, Result, Simulation, Value, World};

use super::fields::{Form, MOST_ITEMS};
use super::{Wishes, entities};

pub fn show(
    sim: &mut Simulation,
    can_edit: bool,
    wishes: &mut Wishes,
    ui: &mut egui::Ui,
) -> Result {
    let (world, selected) = (sim.world(), wishes.selected);
    let mut form = Form { world, can_edit, wishes, edit: None };
    ui.add_space(4.0);
    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
    egui::ScrollArea::both().id_salt(selected.map(Entity::number)).auto_shrink(false).show(
        ui,
        |ui| match selected {
            None => {
                ui.strong("Resources");
                resources(world)
                    .into_iter()
                    .for_each(|name| form.show_whole(name, FieldPath::resource(name), ui));
            }
            Some(entity) if !world.contains(entity) => {
                _ = ui.label(format!("{} does not exist at this tick.", world.id(entity)));
            }
            Some(entity) => {
                ui.horizontal(|ui| {
                    ui.label(entities::describe(world, entity, ui));
                    world.tags(entity).iter().for_each(|tag| _ = ui.weak(format!("#{tag}")));
                });
                for name in components(world, entity) {
                    form.show_whole(name, FieldPath::component(entity, name), ui);
                }
                show_relations(world, entity, &mut form, ui);
            }
        },
    );
    let Some((field, value)) = form.edit else { return Ok(()) };
    // Resuming makes a failed tick's own edits again, so it has to come before one that mends them.
    sim.resume()?;
    sim.world_mut().set_field(&field, value)
}

fn show_relations(world: &World, entity: Entity, form: &mut Form<'_>, ui: &mut egui::Ui) {
    form.can_edit = false;
    for (name, subjects) in relations(world, entity) {
        let field = FieldPath::relation(entity, name);
        if let Some(Value::List(pairs)) = world.field(&field) {
            for pair in pairs.iter().take(MOST_ITEMS) {
                ui.horizontal(|ui| {
                    form.name(name, &field, ui);
                    pair.get("0")
                        .into_iter()
                        .for_each(|object| form.show_plain(&field, object, ui));
                    ui.weak(super::fields::brief(pair.get("1")));
                });
            }
        }
        let mut subjects = subjects.peekable();
        if subjects.peek().is_some() {
            ui.collapsing(format!("{name}, from others"), |ui| {
                for subject in subjects.by_ref().take(MOST_ITEMS) {
                    form.show_plain(&field, &subject.into(), ui);
                }
                subjects.next().map(|_| ui.weak("and more"));
            });
        }
    }
}
