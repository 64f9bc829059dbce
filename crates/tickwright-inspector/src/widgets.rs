//! Widgets that several tabs have, and that an [`Extension`](crate::Extension) can use too.

use std::ops::Range;

use egui::{Align2, Color32, FontId, pos2, vec2};
use tickwright_core::math;

/// The colour of what the inspector points out.
pub const HIGHLIGHT: Color32 = Color32::from_rgb(255, 210, 80);

/// Scrolls through many rows of one line each, and asks `show` for only those that are in view.
pub fn show_rows(
    ui: &mut egui::Ui,
    area: egui::ScrollArea,
    count: usize,
    show: impl FnOnce(&mut egui::Ui, Range<usize>),
) {
    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Truncate);
    area.auto_shrink(false).show_rows(ui, ui.spacing().interact_size.y, count, show);
}

/// A line through recent values, from 0 to a little over the highest.
pub struct Graph {
    unit: &'static str,
    values: Vec<f64>,
}

impl Graph {
    /// How many values fill its width.
    pub const SAMPLES: usize = 120;

    /// One of values in this unit, oldest first.
    pub fn new(unit: &'static str, values: impl IntoIterator<Item = f64>) -> Self {
        Self { unit, values: values.into_iter().collect() }
    }

    /// Shows some side by side, in all the space that is left.
    pub fn show_all(ui: &mut egui::Ui, graphs: &[Self]) {
        ui.columns(graphs.len(), |columns| {
            for (ui, graph) in columns.iter_mut().zip(graphs) {
                graph.show(ui);
            }
        });
    }

    fn show(&self, ui: &mut egui::Ui) {
        let (response, painter) = ui.allocate_painter(ui.available_size(), egui::Sense::hover());
        let area = response.rect;
        let highest = self.values.iter().copied().fold(0.0, math::max);
        // The label goes in the room that this leaves above the line.
        let top = math::max(1.4 * highest, 1e-9);
        let point = |(age, value): (usize, &f64)| {
            let x = area.right() - area.width() * age as f32 / Self::SAMPLES as f32;
            let y = area.bottom() - 1.0 - area.height() * (value / top) as f32;
            pos2(x, y)
        };
        painter.rect_filled(area, 3.0, ui.visuals().extreme_bg_color);
        painter.line(self.values.iter().rev().enumerate().map(point).collect(), (1.5, HIGHLIGHT));

        let latest = self.values.last().unwrap_or(&0.0);
        let label = format!("{latest:.1} {}, at most {highest:.1}", self.unit);
        let corner = area.min + vec2(4.0, 2.0);
        let font = FontId::proportional(12.0);
        painter.text(corner, Align2::LEFT_TOP, label, font, ui.visuals().text_color());
    }
}
