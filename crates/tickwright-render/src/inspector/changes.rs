//! What the last tick changed.

use tickwright_core::{Diff, Difference, Entity, Result, Subject};
use tickwright_engine::Engine;

use super::fields::brief;
use super::time::Time;
use super::{Wishes, rows};

const MOST: usize = 2000;
/// It takes running the tick again and comparing two whole worlds, so for more entities it waits to be asked.
const FEW_ENTITIES: usize = 10_000;

#[derive(Default)]
pub struct Changes {
    /// With the boundary that it leads to.
    diff: Option<(u64, Result<Diff>)>,
    /// With the entity that they are of, or none for all.
    listed: Option<(Option<Entity>, Vec<Difference>)>,
}

impl Changes {
    /// Ticks that have been played may be other ticks of the same numbers.
    pub fn forget_unless_paused(&mut self, engine: &Engine) {
        let tick = engine.with_simulation(|sim| sim.tick()).ok().filter(|_| engine.is_paused());
        if self.diff.take_if(|(own, _)| Some(*own) != tick).is_some() {
            self.listed = None;
        }
    }

    pub fn show(
        &mut self,
        engine: &Engine,
        time: &mut Time,
        wishes: &mut Wishes,
        ui: &mut egui::Ui,
    ) {
        self.forget_unless_paused(engine);
        let Ok((tick, count)) =
            engine.with_simulation(|sim| (sim.tick(), sim.world().entity_count()))
        else {
            return;
        };
        if self.diff.is_none() {
            if !engine.is_paused() || ui.dragged_id().is_some() || time.is_searching() {
                return drop(ui.weak("Pause to see what the last tick changed."));
            }
            if count > FEW_ENTITIES && !ui.button("Find what the last tick changed").clicked() {
                return;
            }
        }
        let diff = match self.diff.get_or_insert_with(|| (tick, compare(engine, time, tick))) {
            (_, Ok(diff)) => diff,
            (_, Err(why)) => return drop(ui.weak(why.to_string())),
        };
        self.listed.take_if(|(whose, _)| *whose != wishes.selected);
        let (_, found) =
            self.listed.get_or_insert_with(|| (wishes.selected, list(diff, wishes.selected)));
        let more = if found.len() == MOST { " or more" } else { "" };
        let whose = wishes.selected.map_or("", |_| " of this entity");
        ui.weak(format!("Tick {} changed {}{more} fields{whose}.", tick - 1, found.len()));
        rows(ui, egui::ScrollArea::vertical().id_salt("changes"), found.len(), |ui, rows| {
            for difference in &found[rows] {
                ui.horizontal(|ui| {
                    if difference.id.as_ref().is_some_and(|id| ui.link(id).clicked()) {
                        wishes.selected = difference.entity;
                    }
                    let [left, right] =
                        [&difference.left, &difference.right].map(|own| brief(own.as_ref()));
                    ui.label(format!("{} went from {left} to {right}", difference.field()));
                });
            }
        });
    }
}

fn compare(engine: &Engine, time: &mut Time, tick: u64) -> Result<Diff> {
    time.with_past(engine, |past| match tick > *past.ticks().start() {
        true => past.changes(tick - 1),
        false => Err("The timeline begins here.".into()),
    })?
}

fn list(diff: &Diff, whose: Option<Entity>) -> Vec<Difference> {
    let is_wanted = |own: &Difference| {
        let is_the_engines = matches!(own.subject, Subject::Simulation | Subject::Monitor)
            || own.name.starts_with("tickwright::");
        !is_the_engines && whose.is_none_or(|whose| own.entity == Some(whose))
    };
    diff.iter().filter(is_wanted).take(MOST).collect()
}
