//! The time that each part of a tick takes.

use std::sync::{Arc, Mutex, PoisonError};

use tickwright_core::{Probe, Simulation, World, math};

use crate::{Instant, show_rows};

/// About how many ticks a time is the mean of.
const MEAN_OF_TICKS: u32 = 30;

#[derive(Default)]
pub struct SystemTimes(Option<Arc<Mutex<Stopwatch>>>);

struct Stopwatch {
    started: Instant,
    /// In the order in which they run.
    parts: Vec<Part>,
}

/// A system, a phase or another part of a tick.
struct Part {
    name: String,
    mean_seconds: f64,
    /// How many ticks the mean is of.
    samples: u32,
}

impl Probe for Stopwatch {
    fn begin(&mut self, _: &str, _: &World) {
        self.started = Instant::now();
    }

    fn end(&mut self, name: &str, _: &World) {
        let seconds = self.started.elapsed().as_secs_f64();
        let Some(part) = self.parts.iter_mut().find(|part| part.name == name) else {
            self.parts.push(Part { name: name.into(), mean_seconds: seconds, samples: 1 });
            return;
        };
        part.samples = MEAN_OF_TICKS.min(part.samples + 1);
        part.mean_seconds += (seconds - part.mean_seconds) / f64::from(part.samples);
    }
}

impl SystemTimes {
    /// Ticks are timed only while the times are shown. A simulation forgets a probe that is dropped.
    pub fn watch(&mut self, simulation: &mut Simulation, is_shown: bool) {
        if !is_shown {
            self.0 = None;
            return;
        }
        let new = || Arc::new(Mutex::new(Stopwatch { started: Instant::now(), parts: Vec::new() }));
        simulation.watch(self.0.get_or_insert_with(new));
    }

    pub fn show(&self, ui: &mut egui::Ui) {
        let Some(stopwatch) = &self.0 else { return };
        let parts = &stopwatch.lock().unwrap_or_else(PoisonError::into_inner).parts;
        let tick_seconds: f64 = parts.iter().map(|part| part.mean_seconds).sum();
        if parts.is_empty() {
            ui.weak("Ticks are timed while this is shown.");
        } else {
            ui.weak(format!("A tick takes {:.3} ms.", tick_seconds * 1e3));
        }
        show_rows(ui, egui::ScrollArea::vertical().id_salt("systems"), parts.len(), |ui, rows| {
            for part in &parts[rows] {
                ui.horizontal(|ui| part.show(ui, tick_seconds));
            }
        });
    }
}

impl Part {
    fn show(&self, ui: &mut egui::Ui, tick_seconds: f64) {
        let share = self.mean_seconds / math::max(tick_seconds, 1e-9);
        let bar = egui::ProgressBar::new(share as f32);
        ui.add(bar.desired_width(160.0).desired_height(12.0).corner_radius(2));
        ui.monospace(format!("{:8.3} ms", self.mean_seconds * 1e3));
        ui.label(&self.name);
    }
}
