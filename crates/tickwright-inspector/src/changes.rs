//! What the last tick changed.

use tickwright_core::{Diff, Difference, Entity, Result, Subject};
use tickwright_session::Session;

use crate::fields::brief;
use crate::inspector::Selection;
use crate::show_rows;

const MOST_LISTED: usize = 2000;
/// It takes running the tick again and comparing two whole worlds, so for more entities it waits to be asked.
const FEW_ENTITIES: usize = 10_000;

#[derive(Default)]
pub struct Changes(Option<Comparison>);

/// The worlds before and after one tick, compared.
struct Comparison {
    /// How many ticks were complete after it.
    boundary: u64,
    diff: Result<Diff>,
    listing: Option<Listing>,
}

struct Listing {
    /// Whose differences they are, or with none everyone's.
    entity: Option<Entity>,
    differences: Vec<Difference>,
}

impl Changes {
    /// Once the match has played on, a tick of the same number may be another tick.
    pub fn forget_if_stale(&mut self, session: &Session) {
        let tick = session.simulation().tick();
        self.0.take_if(|comparison| !session.is_paused() || comparison.boundary != tick);
    }

    pub fn show(
        &mut self,
        ui: &mut egui::Ui,
        session: &mut Session,
        is_searching: bool,
        selection: &mut Selection,
    ) {
        self.forget_if_stale(session);
        if self.0.is_none() {
            // A search runs the same past, and cannot share it.
            if !session.is_paused() || ui.dragged_id().is_some() || is_searching {
                ui.weak("Pause to see what the last tick changed.");
                return;
            }
            let is_large = session.simulation().world().entity_count() > FEW_ENTITIES;
            if is_large && !ui.button("Find what the last tick changed").clicked() {
                return;
            }
        }
        self.0.get_or_insert_with(|| Comparison::of_last_tick(session)).show(ui, selection);
    }
}

impl Comparison {
    fn of_last_tick(session: &mut Session) -> Self {
        let boundary = session.simulation().tick();
        let diff = session.past().and_then(|past| {
            if boundary <= *past.ticks().start() {
                return Err("The timeline begins here.".into());
            }
            past.changes(boundary - 1)
        });
        Self { boundary, diff, listing: None }
    }

    fn show(&mut self, ui: &mut egui::Ui, selection: &mut Selection) {
        let diff = match &self.diff {
            Ok(diff) => diff,
            Err(why) => {
                ui.weak(why.to_string());
                return;
            }
        };
        self.listing.take_if(|listing| listing.entity != selection.entity);
        let Listing { entity, differences } =
            self.listing.get_or_insert_with(|| Listing::new(diff, selection.entity));

        let count = differences.len();
        let more = if count == MOST_LISTED { " or more" } else { "" };
        let whose = if entity.is_some() { " of this entity" } else { "" };
        ui.weak(format!("Tick {} changed {count}{more} fields{whose}.", self.boundary - 1));
        show_rows(ui, egui::ScrollArea::vertical().id_salt("changes"), count, |ui, rows| {
            for difference in &differences[rows] {
                ui.horizontal(|ui| show_difference(ui, difference, selection));
            }
        });
    }
}

impl Listing {
    fn new(diff: &Diff, entity: Option<Entity>) -> Self {
        let is_wanted = |difference: &Difference| {
            let is_the_engines =
                matches!(difference.subject, Subject::Simulation | Subject::Monitor)
                    || difference.name.starts_with("tickwright::");
            !is_the_engines && (entity.is_none() || difference.entity == entity)
        };
        Self { entity, differences: diff.iter().filter(is_wanted).take(MOST_LISTED).collect() }
    }
}

fn show_difference(ui: &mut egui::Ui, difference: &Difference, selection: &mut Selection) {
    if let Some(id) = &difference.id
        && ui.link(id).clicked()
    {
        selection.entity = difference.entity;
    }
    let before = brief(difference.left.as_ref());
    let after = brief(difference.right.as_ref());
    ui.label(format!("{} went from {before} to {after}", difference.field()));
}
