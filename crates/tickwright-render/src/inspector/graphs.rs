//! Graphs of the network and of drawing.

use std::collections::VecDeque;

use egui::{Align2, FontId, pos2};
use tickwright_core::math;
use tickwright_engine::Engine;
use tickwright_net::{Client, ClientStats, Host};

use super::MARK;
use crate::{DrawStats, Screen};

const SAMPLES: usize = 120;
const SAMPLE_SECONDS: f64 = 0.25;

#[derive(Default)]
pub struct Graphs {
    drawing: VecDeque<DrawStats>,
    /// Each with its time.
    network: VecDeque<(f64, ClientStats)>,
}

impl Graphs {
    pub fn sample(&mut self, screen: &Screen, engine: &Engine, now: f64) {
        keep(&mut self.drawing, screen.stats());
        let stats = engine.with_driver(|client: &mut Client| client.stats());
        match stats.or_else(|_| engine.with_driver(|host: &mut Host| host.client().stats())) {
            Ok(_) if self.network.back().is_some_and(|(then, _)| now - then < SAMPLE_SECONDS) => {}
            Ok(stats) => keep(&mut self.network, (now, stats)),
            Err(_) => self.network.clear(),
        }
    }

    pub fn show_network(&self, ui: &mut egui::Ui) {
        let Some((_, last)) = self.network.back() else {
            return drop(ui.weak("This game is not on a network."));
        };
        ui.weak(format!(
            "Tick {} is confirmed. There have been {} desyncs.",
            last.confirmed_tick, last.desyncs
        ));
        let level =
            |read: fn(&ClientStats) -> f64| self.network.iter().map(|(_, own)| read(own)).collect();
        let rate = |read: fn(&ClientStats) -> u64, unit: f64| {
            let pairs = self.network.iter().zip(self.network.iter().skip(1));
            pairs
                .map(|((then, old), (now, new))| {
                    read(new).saturating_sub(read(old)) as f64 / (now - then) / unit
                })
                .collect()
        };
        show(
            ui,
            [
                ("ms round trip", level(|own| own.round_trip * 1e3)),
                ("% lost", level(|own| own.loss * 100.0)),
                ("kB/s in", rate(|own| own.bytes_in, 1e3)),
                ("kB/s out", rate(|own| own.bytes_out, 1e3)),
                ("rollbacks/s", rate(|own| own.rollbacks, 1.0)),
            ],
        );
    }

    pub fn show_drawing(&self, screen: &Screen, ui: &mut egui::Ui) {
        let DrawStats { instances, culled, .. } = screen.stats();
        ui.weak(format!(
            "{instances} instances are drawn through {}, and {culled} are culled.",
            screen.backend()
        ));
        let level = |read: fn(&DrawStats) -> f64| self.drawing.iter().map(read).collect();
        show(
            ui,
            [
                ("ms a frame", level(|own| own.frame_seconds * 1e3)),
                ("ms to draw", level(|own| own.draw_seconds * 1e3)),
                ("draw calls", level(|own| own.draw_calls.into())),
                ("thousand triangles", level(|own| own.triangles as f64 / 1e3)),
            ],
        );
    }
}

fn keep<T>(samples: &mut VecDeque<T>, sample: T) {
    samples.drain(..samples.len().saturating_sub(SAMPLES - 1));
    samples.push_back(sample);
}

/// Side by side, each from 0 to a little over its highest value.
fn show<const N: usize>(ui: &mut egui::Ui, graphs: [(&str, Vec<f64>); N]) {
    ui.columns(N, |columns| {
        for (ui, (unit, values)) in columns.iter_mut().zip(graphs) {
            let (response, painter) =
                ui.allocate_painter(ui.available_size(), egui::Sense::hover());
            let (area, highest) = (response.rect, values.iter().copied().fold(0.0, math::max));
            let point = |(age, value): (usize, &f64)| {
                let height = value / math::max(1.4 * highest, 1e-9);
                pos2(
                    area.right() - area.width() * age as f32 / SAMPLES as f32,
                    area.bottom() - 1.0 - area.height() * height as f32,
                )
            };
            painter.rect_filled(area, 3.0, ui.visuals().extreme_bg_color);
            painter.line(values.iter().rev().enumerate().map(point).collect(), (1.5, MARK));
            let label =
                format!("{:.1} {unit}, at most {highest:.1}", values.last().unwrap_or(&0.0));
            painter.text(
                area.min + [4.0, 2.0].into(),
                Align2::LEFT_TOP,
                label,
                FontId::proportional(12.0),
                ui.visuals().text_color(),
            );
        }
    });
}
