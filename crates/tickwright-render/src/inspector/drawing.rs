//! The inspector's graphs of drawing.

use std::collections::VecDeque;

use tickwright_inspector::Graph;

use crate::{DrawStats, Screen};

#[derive(Default)]
pub struct DrawingTab {
    /// Oldest first.
    frames: VecDeque<DrawStats>,
}

impl DrawingTab {
    pub fn sample(&mut self, screen: &Screen) {
        if self.frames.len() == Graph::SAMPLES {
            self.frames.pop_front();
        }
        self.frames.push_back(screen.stats());
    }

    pub fn show(&self, ui: &mut egui::Ui, screen: &Screen) {
        let DrawStats { instances, culled, .. } = screen.stats();
        let backend = screen.backend();
        ui.weak(format!(
            "{instances} instances are drawn through {backend}, and {culled} are culled."
        ));
        let graph =
            |unit, read: fn(&DrawStats) -> f64| Graph::new(unit, self.frames.iter().map(read));
        let graphs = [
            graph("ms a frame", |frame| frame.frame_seconds * 1e3),
            graph("ms to draw", |frame| frame.draw_seconds * 1e3),
            graph("draw calls", |frame| frame.draw_calls.into()),
            graph("thousand triangles", |frame| frame.triangles as f64 / 1e3),
        ];
        Graph::show_all(ui, &graphs);
    }
}
