//! One entity's components and relations, or the resources.

use tickwright_core::{Entity, FieldPath, Result, Value};
use tickwright_session::Session;

use crate::entities;
use crate::fields::{Edit, Form, MOST_ITEMS, brief};
use crate::inspector::Selection;

pub fn show(ui: &mut egui::Ui, session: &mut Session, selection: &mut Selection) -> Result {
    let selected = selection.entity;
    let world = session.simulation().world();
    let mut form = Form { world, can_edit: session.can_edit(), selection, edit: None };
    ui.add_space(4.0);
    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
    let area = egui::ScrollArea::both().id_salt(selected.map(Entity::number)).auto_shrink(false);
    area.show(ui, |ui| match selected {
        Some(entity) => show_entity(ui, &mut form, entity),
        None => show_resources(ui, &mut form),
    });

    let Some(Edit { field, value }) = form.edit else { return Ok(()) };
    let simulation = session.simulation_mut();
    // Resuming makes a failed tick's own edits again, so it has to come before one that mends them.
    simulation.resume()?;
    simulation.world_mut().set_field(&field, value)
}

fn show_resources(ui: &mut egui::Ui, form: &mut Form<'_>) {
    ui.strong("Resources");
    for name in form.world.resource_names() {
        form.show_field(ui, name, &FieldPath::resource(name));
    }
}

fn show_entity(ui: &mut egui::Ui, form: &mut Form<'_>, entity: Entity) {
    let world = form.world;
    if !world.contains(entity) {
        ui.label(format!("{} does not exist at this tick.", world.id(entity)));
        return;
    }
    ui.horizontal(|ui| {
        ui.label(entities::describe(ui, world, entity));
        for tag in world.tags(entity) {
            ui.weak(format!("#{tag}"));
        }
    });
    for name in world.component_names(entity) {
        form.show_field(ui, name, &FieldPath::component(entity, name));
    }
    // A relation has an index, which an edit of its value would go round.
    form.can_edit = false;
    for name in world.relation_names() {
        show_objects(ui, form, entity, name);
        show_subjects(ui, form, entity, name);
    }
}

/// What a relation links this entity to.
fn show_objects(ui: &mut egui::Ui, form: &mut Form<'_>, subject: Entity, relation: &str) {
    let field = FieldPath::relation(subject, relation);
    let Some(Value::List(pairs)) = form.world.field(&field) else { return };
    for pair in pairs.iter().take(MOST_ITEMS) {
        ui.horizontal(|ui| {
            form.show_name(ui, relation, &field);
            // A pair is its object, and then its data.
            if let Some(object) = pair.get("0") {
                form.show_plain(ui, &field, object);
            }
            ui.weak(brief(pair.get("1")));
        });
    }
}

/// What a relation links to this entity.
fn show_subjects(ui: &mut egui::Ui, form: &mut Form<'_>, object: Entity, relation: &str) {
    let mut subjects = form.world.subjects_named(relation, object).peekable();
    if subjects.peek().is_none() {
        return;
    }
    let field = FieldPath::relation(object, relation);
    ui.collapsing(format!("{relation}, from others"), |ui| {
        for subject in subjects.by_ref().take(MOST_ITEMS) {
            form.show_plain(ui, &field, &subject.into());
        }
        if subjects.next().is_some() {
            ui.weak("and more");
        }
    });
}
