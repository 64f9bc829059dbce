//! The events on the simulation's bus.

use std::collections::VecDeque;

use tickwright_core::{Bus, Entity, Shared, Simulation, Subscription};

use crate::fields::brief;
use crate::inspector::Selection;
use crate::show_rows;

const MOST_IN_A_FRAME: usize = 200;
const MOST_KEPT: usize = 1000;

#[derive(Default)]
pub struct EventLog {
    listener: Option<Listener>,
    /// Oldest first.
    lines: VecDeque<Line>,
    filter: String,
}

/// Hears a bus for one frame. The next frame's simulation may be another, with a bus of its own.
struct Listener {
    bus: Bus,
    subscription: Subscription,
    heard: Shared<Vec<Line>>,
}

struct Line {
    /// The tick that had been reached at the end of its frame.
    tick: u64,
    text: String,
    sender: Option<Entity>,
    target: Option<Entity>,
}

impl EventLog {
    /// Takes in what has been heard. It goes on hearing only while it is shown.
    pub fn listen(&mut self, simulation: &Simulation, is_shown: bool) {
        if let Some(listener) = self.listener.take() {
            let tick = simulation.tick();
            let filter = self.filter.to_lowercase();
            let wanted = listener.heard.take().into_iter().filter(|line| line.has(&filter));
            self.lines.extend(wanted.map(|line| Line { tick, ..line }));
            self.lines.drain(..self.lines.len().saturating_sub(MOST_KEPT));
        }
        if is_shown {
            self.listener = Some(Listener::new(simulation.bus()));
        }
    }

    pub fn show(&mut self, ui: &mut egui::Ui, selection: &mut Selection) {
        let field = egui::TextEdit::singleline(&mut self.filter).hint_text("Only those with");
        if ui.add(field).changed() {
            let filter = self.filter.to_lowercase();
            self.lines.retain(|line| line.has(&filter));
        }
        let area = egui::ScrollArea::vertical().id_salt("events").stick_to_bottom(true);
        show_rows(ui, area, self.lines.len(), |ui, rows| {
            for line in self.lines.range(rows) {
                ui.horizontal(|ui| line.show(ui, selection));
            }
        });
    }
}

impl Listener {
    fn new(bus: &Bus) -> Self {
        let heard = Shared::<Vec<Line>>::default();
        let filled = heard.clone();
        let subscription = bus.subscribe_all(move |event| {
            filled.update(|lines| {
                if lines.len() < MOST_IN_A_FRAME {
                    let text = format!("{} {}", event.name(), brief(event.value().ok().as_ref()));
                    lines.push(Line {
                        tick: 0,
                        text,
                        sender: event.sender(),
                        target: event.target(),
                    });
                }
            });
        });
        Self { bus: bus.clone(), subscription, heard }
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.bus.unsubscribe(&self.subscription);
    }
}

impl Line {
    /// The filter is in lower case.
    fn has(&self, filter: &str) -> bool {
        self.text.to_lowercase().contains(filter)
    }

    fn show(&self, ui: &mut egui::Ui, selection: &mut Selection) {
        ui.weak(self.tick.to_string());
        for (word, entity) in [("from", self.sender), ("to", self.target)] {
            if let Some(entity) = entity
                && ui.link(format!("{word} {}", entity.number())).clicked()
            {
                selection.entity = Some(entity);
            }
        }
        ui.label(&self.text);
    }
}
