//! The time that each part of a tick takes.

use std::sync::{Arc, Mutex, PoisonError};

use tickwright_core::{Probe, World, math};
use tickwright_engine::Engine;

use super::rows;
use crate::Instant;

/// About how many ticks a time is the mean of.
const MEMORY: u32 = 30;

#[derive(Default)]
pub struct Systems(Option<Arc<Mutex<Stopwatch>>>);

struct Stopwatch {
    started: Instant,
    /// In the order in which they run, each with its seconds and how many ticks those are from.
    parts: Vec<(String, f64, u32)>,
}

impl Probe for Stopwatch {
    fn begin(&mut self, _: &str, _: &World) {
        self.started = Instant::now();
    }

    fn end(&mut self, part: &str, _: &World) {
        let seconds = self.started.elapsed().as_secs_f64();
        match self.parts.iter_mut().find(|(name, ..)| name == part) {
            Some((_, mean, count)) => {
                *count = MEMORY.min(*count + 1);
                *mean += (seconds - *mean) / f64::from(*count);
            }
            None => self.parts.push((part.into(), seconds, 1)),
        }
    }
}

impl Systems {
    /// Ticks are timed only while it is shown.
    pub fn watch(&mut self, engine: &Engine, is_shown: bool) {
        let new = || Arc::new(Mutex::new(Stopwatch { started: Instant::now(), parts: Vec::new() }));
        self.0 = is_shown.then(|| self.0.take().unwrap_or_else(new));
        self.0.iter().for_each(|stopwatch| _ = engine.with_simulation(|sim| sim.watch(stopwatch)));
    }

    pub fn show(&self, ui: &mut egui::Ui) {
        let Some(stopwatch) = &self.0 else { return };
        let parts = &stopwatch.lock().unwrap_or_else(PoisonError::into_inner).parts;
        let total: f64 = parts.iter().map(|(_, seconds, _)| seconds).sum();
        ui.weak(match parts.is_empty() {
            true => "Ticks are timed while this is shown.".into(),
            false => format!("A tick takes {:.3} ms.", total * 1e3),
        });
        rows(ui, egui::ScrollArea::vertical().id_salt("systems"), parts.len(), |ui, rows| {
            for (name, seconds, _) in &parts[rows] {
                ui.horizontal(|ui| {
                    let share = seconds / math::max(total, 1e-9);
                    ui.add(
                        egui::ProgressBar::new(share as f32)
                            .desired_width(160.0)
                            .desired_height(12.0)
                            .corner_radius(2),
                    );
                    ui.monospace(format!("{:8.3} ms", seconds * 1e3));
                    ui.label(name);
                });
            }
        });
    }
}
