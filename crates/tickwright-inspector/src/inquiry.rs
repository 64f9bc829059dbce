//! The question of who last changed a field.
//!
//! The answer takes running the past again, latest first, so it is sought a little in each frame.

use std::task::Poll;
use std::time::Duration;

use tickwright_core::{Change, FieldPath, Result, Search};
use tickwright_session::Session;

use crate::fields::brief;
use crate::{HIGHLIGHT, Instant};

/// How much of each frame a search may take.
const SEARCH_TIME: Duration = Duration::from_millis(12);

pub struct Inquiry {
    field: FieldPath,
    answer: Answer,
}

enum Answer {
    Sought { search: Box<Search>, from_tick: u64 },
    Unchanged,
    Found(Box<Change>),
}

impl Inquiry {
    /// Pauses the match, unless that has no past to search.
    pub fn begin(session: &mut Session, field: FieldPath) -> Result<Self> {
        session.past()?;
        session.step(0)?;
        let from_tick = session.simulation().tick();
        let search = Box::new(Search::new(field.clone(), from_tick));
        Ok(Self { field, answer: Answer::Sought { search, from_tick } })
    }

    pub fn is_searching(&self) -> bool {
        matches!(self.answer, Answer::Sought { .. })
    }

    /// Searches on, and shows what is known. It gives itself back unless it is done with.
    pub fn show(mut self, ui: &mut egui::Ui, session: &mut Session) -> Result<Option<Self>> {
        let tick = session.simulation().tick();
        if matches!(self.answer, Answer::Sought { from_tick, .. } if from_tick != tick) {
            return Ok(None);
        }
        self.search_on(session)?;

        let mut destination = None;
        let mut is_closed = false;
        egui::Frame::group(ui.style()).stroke((1.0, HIGHLIGHT)).show(ui, |ui| {
            ui.take_available_width();
            ui.label(self.describe());
            if session.simulation().is_edited() {
                ui.weak("That leaves out the edits that no tick has taken yet.");
            }
            ui.horizontal(|ui| {
                if let Answer::Found(change) = &self.answer
                    && ui.button("Go there").clicked()
                {
                    destination = Some(change.tick + 1);
                }
                is_closed = ui.button("Close").clicked();
            });
        });
        if let Some(tick) = destination {
            session.seek(tick)?;
        }
        Ok(if is_closed { None } else { Some(self) })
    }

    fn search_on(&mut self, session: &mut Session) -> Result {
        let start = Instant::now();
        while let Answer::Sought { search, .. } = &mut self.answer
            && start.elapsed() < SEARCH_TIME
        {
            match search.advance(session.past()?)? {
                Poll::Ready(Some(change)) => self.answer = Answer::Found(Box::new(change)),
                Poll::Ready(None) => self.answer = Answer::Unchanged,
                Poll::Pending => {}
            }
        }
        Ok(())
    }

    fn describe(&self) -> String {
        let field = &self.field;
        match &self.answer {
            Answer::Sought { search, .. } => {
                format!("{field} has not changed since tick {}, so far…", search.reached())
            }
            Answer::Unchanged => format!("{field} has not changed since the timeline began."),
            Answer::Found(change) => {
                let tick = change.tick;
                let system = change.system.as_deref().unwrap_or("an edit");
                let before = brief(change.before.as_ref());
                let after = brief(change.after.as_ref());
                format!(
                    "{field} was last changed in tick {tick}, by {system}, from {before} to {after}."
                )
            }
        }
    }
}
