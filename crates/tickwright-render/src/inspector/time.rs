//! The timeline, and the question of who last changed a field.

use std::ops::RangeInclusive;
use std::task::Poll;
use std::time::Duration;

use tickwright_core::{
    Change, FieldPath, Local, Past, Result, Search, Simulation, Timeline, Value,
};
use tickwright_engine::Engine;
use tickwright_files::Playback;

use super::{MARK, fields};
use crate::Instant;
use crate::error::error;

const REASON: &str = "the inspector";
/// How much of each frame a search may take.
const SEARCH_TIME: Duration = Duration::from_millis(12);

#[derive(Default)]
pub struct Time {
    /// That of a game that is played on this machine alone.
    timeline: Option<Timeline>,
    inquiry: Option<(FieldPath, Answer)>,
}

enum Answer {
    /// With the tick that the simulation was at.
    Sought(Box<Search>, u64),
    Found(Option<Change>),
}

impl Time {
    /// It runs whether or not the inspector is open, so that the past is there when it is wanted.
    pub fn follow(&mut self, engine: &Engine) {
        let is_local = engine.is_driven_by::<Local>();
        let follow = |sim: &mut Simulation| {
            let own = self.timeline.take().filter(|timeline| timeline.is_watching(sim));
            // An answer is of one past, which playing on may change.
            self.inquiry.take_if(|_| (is_local && own.is_none()) || !engine.is_paused());
            is_local.then(|| own.unwrap_or_else(|| Timeline::new(sim)))
        };
        self.timeline = engine.with_simulation(follow).ok().flatten();
    }

    pub fn is_live(&self) -> bool {
        self.timeline.is_some()
    }

    pub fn is_searching(&self) -> bool {
        matches!(self.inquiry, Some((_, Answer::Sought(..))))
    }

    pub fn with_past<T>(
        &mut self,
        engine: &Engine,
        work: impl FnOnce(&mut dyn Past) -> T,
    ) -> Result<T> {
        match &mut self.timeline {
            Some(timeline) => Ok(work(timeline)),
            None => engine.with_driver(|playback: &mut Playback| work(playback)).map_err(|_| {
                error!(Missing, "Only local play and replays have a timeline. Record the match on its server, and open that.")
            }),
        }
    }

    fn seek(&mut self, engine: &Engine, tick: u64) -> Result {
        engine.pause(REASON);
        engine.with_simulation(|sim| match &mut self.timeline {
            Some(timeline) => timeline.seek(sim, tick),
            None => engine.with_driver(|playback: &mut Playback| {
                playback.seek(sim, playback.segment(), tick).map(|()| sim.show_present())
            })?,
        })?
    }

    pub fn show(&mut self, engine: &Engine, ui: &mut egui::Ui) -> Result {
        let tick = engine.with_simulation(|sim| sim.tick())?;
        ui.add_space(4.0);
        ui.horizontal(|ui| match self.with_past(engine, |past| past.ticks()) {
            Ok(ticks) => self.show_controls(engine, tick, ticks, ui),
            Err(why) => {
                ui.label(format!("Tick {tick}. {why}"));
                Ok(())
            }
        })
        .inner
    }

    fn show_controls(
        &mut self,
        engine: &Engine,
        tick: u64,
        ticks: RangeInclusive<u64>,
        ui: &mut egui::Ui,
    ) -> Result {
        let (first, last, mut wanted) = (*ticks.start(), *ticks.end(), tick);
        let button = |ui: &mut egui::Ui, is_enabled, text| {
            ui.add_enabled(is_enabled, egui::Button::new(text).min_size([56.0, 0.0].into()))
                .clicked()
        };
        if button(ui, true, if engine.is_paused() { "Play on" } else { "Pause" }) {
            match engine.is_paused() {
                true => {
                    engine.with_simulation(Simulation::resume)?.map(|()| engine.resume(REASON))?;
                }
                false => engine.step(0, REASON)?,
            }
        }
        if button(ui, tick > first, "Back") {
            wanted = tick - 1;
        }
        if button(ui, tick < last || self.is_live(), "Step") {
            // An edit makes a new future, where a step would otherwise go through the known one.
            match tick < last && !engine.with_simulation(|sim| sim.is_edited())? {
                true => wanted = tick + 1,
                false => engine.step(1, REASON)?,
            }
        }
        ui.add_sized(
            [90.0, 18.0],
            egui::DragValue::new(&mut wanted).prefix("tick ").update_while_editing(false),
        );
        ui.weak(first.to_string());
        ui.spacing_mut().slider_width = ui.available_width() - 60.0;
        let slider = egui::Slider::new(&mut wanted, ticks).clamping(egui::SliderClamping::Edits);
        let slider = ui.add(slider.show_value(false).smart_aim(false).trailing_fill(true));
        ui.weak(last.to_string());
        match wanted.clamp(first, last) {
            goal if wanted != tick => self.seek(engine, goal),
            _ if slider.is_pointer_button_down_on() => engine.step(0, REASON),
            _ => Ok(()),
        }
    }

    pub fn show_answer(
        &mut self,
        engine: &Engine,
        question: Option<FieldPath>,
        ui: &mut egui::Ui,
    ) -> Result {
        let tick = engine.with_simulation(|sim| sim.tick())?;
        if let Some(field) = question {
            self.with_past(engine, |_| ())?;
            engine.step(0, REASON)?;
            self.inquiry =
                Some((field.clone(), Answer::Sought(Search::new(field, tick).into(), tick)));
        }
        let inquiry = self.inquiry.take();
        let Some((field, mut answer)) =
            inquiry.filter(|(_, own)| !matches!(own, Answer::Sought(_, then) if *then != tick))
        else {
            return Ok(());
        };
        let start = Instant::now();
        while let Answer::Sought(search, _) = &mut answer
            && start.elapsed() < SEARCH_TIME
        {
            if let Poll::Ready(change) = self.with_past(engine, |past| search.advance(past))?? {
                answer = Answer::Found(change);
            }
        }
        let (mut goal, mut is_closed) = (None, false);
        egui::Frame::group(ui.style()).stroke((1.0, MARK)).show(ui, |ui| {
            ui.take_available_width();
            ui.label(describe(&field, &answer));
            if engine.with_simulation(|sim| sim.is_edited()).unwrap_or(false) {
                ui.weak("That leaves out the edits that no tick has taken yet.");
            }
            ui.horizontal(|ui| {
                if let Answer::Found(Some(change)) = &answer {
                    goal = ui.button("Go there").clicked().then_some(change.tick + 1);
                }
                is_closed = ui.button("Close").clicked();
            });
        });
        self.inquiry = (!is_closed).then_some((field, answer));
        goal.map_or(Ok(()), |goal| self.seek(engine, goal))
    }
}

fn describe(field: &FieldPath, answer: &Answer) -> String {
    match answer {
        Answer::Sought(search, _) => {
            format!("{field} has not changed since tick {}, so far…", search.reached())
        }
        Answer::Found(None) => format!("{field} has not changed since the timeline began."),
        Answer::Found(Some(Change { tick, system, before, after, .. })) => {
            let [before, after] =
                [before, after].map(|own: &Option<Value>| fields::brief(own.as_ref()));
            let system = system.as_deref().unwrap_or("an edit");
            format!(
                "{field} was last changed in tick {tick}, by {system}, from {before} to {after}."
            )
        }
    }
}
