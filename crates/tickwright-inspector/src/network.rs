//! Graphs of the connection to the server.

use std::collections::VecDeque;

use tickwright_session::{ClientStats, Session};

use crate::Graph;

const SAMPLE_SECONDS: f64 = 0.25;

#[derive(Default)]
pub struct NetworkGraphs {
    /// Oldest first.
    samples: VecDeque<Sample>,
}

struct Sample {
    at_seconds: f64,
    stats: ClientStats,
}

impl NetworkGraphs {
    pub fn sample(&mut self, session: &Session, now_seconds: f64) {
        let Some(stats) = session.stats().client else {
            self.samples.clear();
            return;
        };
        if self.samples.back().is_some_and(|last| now_seconds - last.at_seconds < SAMPLE_SECONDS) {
            return;
        }
        if self.samples.len() == Graph::SAMPLES {
            self.samples.pop_front();
        }
        self.samples.push_back(Sample { at_seconds: now_seconds, stats });
    }

    pub fn show(&self, ui: &mut egui::Ui) {
        let Some(Sample { stats, .. }) = self.samples.back() else {
            ui.weak("This game is not on a network.");
            return;
        };
        let ClientStats { confirmed_tick, desyncs, .. } = stats;
        ui.weak(format!("Tick {confirmed_tick} is confirmed. There have been {desyncs} desyncs."));
        let graphs = [
            self.level("ms round trip", |stats| stats.round_trip * 1e3),
            self.level("% lost", |stats| stats.loss * 100.0),
            self.rate("kB/s in", |stats| stats.bytes_in as f64 / 1e3),
            self.rate("kB/s out", |stats| stats.bytes_out as f64 / 1e3),
            self.rate("rollbacks/s", |stats| stats.rollbacks as f64),
        ];
        Graph::show_all(ui, &graphs);
    }

    fn level(&self, unit: &'static str, read: fn(&ClientStats) -> f64) -> Graph {
        Graph::new(unit, self.samples.iter().map(|sample| read(&sample.stats)))
    }

    /// How fast a total grows. It starts again from 0 in another match.
    fn rate(&self, unit: &'static str, read_total: fn(&ClientStats) -> f64) -> Graph {
        let rate = |(earlier, later): (&Sample, &Sample)| {
            let growth = read_total(&later.stats) - read_total(&earlier.stats);
            if growth > 0.0 { growth / (later.at_seconds - earlier.at_seconds) } else { 0.0 }
        };
        Graph::new(unit, self.samples.iter().zip(self.samples.iter().skip(1)).map(rate))
    }
}
