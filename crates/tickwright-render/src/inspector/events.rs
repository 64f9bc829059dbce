//! The events on the engine's bus.

use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, sync_channel};

use tickwright_core::{Entity, Subscription};
use tickwright_engine::Engine;

use super::fields::brief;
use super::{Wishes, rows};

const MOST_IN_A_FRAME: usize = 200;
const MOST: usize = 1000;

#[derive(Default)]
pub struct Events {
    ear: Option<(Subscription, Receiver<Heard>)>,
    /// Each with the tick that had been reached when it came.
    heard: VecDeque<(u64, Heard)>,
    filter: String,
}

struct Heard {
    text: String,
    ends: [Option<Entity>; 2],
}

impl Events {
    /// It hears only while it is shown.
    pub fn listen(&mut self, engine: &Engine, is_shown: bool) {
        if let Some((subscription, _)) = self.ear.take_if(|_| !is_shown) {
            engine.bus().unsubscribe(&subscription);
        }
        if !is_shown {
            return;
        }
        let (_, arrivals) = self.ear.get_or_insert_with(|| {
            let (sender, arrivals) = sync_channel(MOST_IN_A_FRAME);
            let subscription = engine.bus().subscribe_all(move |event| {
                let text = format!("{} {}", event.name(), brief(event.value().ok().as_ref()));
                _ = sender.try_send(Heard { text, ends: [event.sender(), event.target()] });
            });
            (subscription, arrivals)
        });
        let (tick, filter) =
            (engine.with_simulation(|sim| sim.tick()).unwrap_or(0), self.filter.to_lowercase());
        let wanted = arrivals.try_iter().filter(|own| own.text.to_lowercase().contains(&filter));
        self.heard.extend(wanted.map(|own| (tick, own)));
        self.heard.drain(..self.heard.len().saturating_sub(MOST));
    }

    pub fn show(&mut self, wishes: &mut Wishes, ui: &mut egui::Ui) {
        if ui
            .add(egui::TextEdit::singleline(&mut self.filter).hint_text("Only those with"))
            .changed()
        {
            let filter = self.filter.to_lowercase();
            self.heard.retain(|(_, own)| own.text.to_lowercase().contains(&filter));
        }
        let area = egui::ScrollArea::vertical().id_salt("events").stick_to_bottom(true);
        rows(ui, area, self.heard.len(), |ui, rows| {
            for (tick, Heard { text, ends }) in self.heard.range(rows) {
                ui.horizontal(|ui| {
                    ui.weak(tick.to_string());
                    for (word, end) in ["from", "to"].into_iter().zip(ends) {
                        if end.is_some_and(|end| {
                            ui.link(format!("{word} {}", end.number())).clicked()
                        }) {
                            wishes.selected = *end;
                        }
                    }
                    ui.label(text);
                });
            }
        });
    }
}
