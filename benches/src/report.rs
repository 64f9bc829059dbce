//! Results as a Markdown table or as JSON lines.

use crate::harness::{Comparison, Measure};

pub fn table(comparisons: &[Comparison]) -> String {
    let header = "| Name | Ours | Reference | Reference name | Ratio | Target | Result |\n\
                  |---|--:|--:|---|--:|--:|---|\n";
    let lines = comparisons.iter().map(|comparison @ Comparison { row, ours, reference }| {
        format!(
            "| `{}` | {} | {} | {} | {} | {} | {} |\n",
            row.name,
            readable(ours.value, row.measure),
            readable(reference.value, row.measure),
            reference.name,
            three_digits(comparison.ratio()),
            row.target,
            if comparison.ratio() <= row.target { "met" } else { "missed" },
        )
    });
    std::iter::once(header.to_owned()).chain(lines).collect()
}

/// Names are plain literals of this crate, so nothing needs escaping.
pub fn json(comparisons: &[Comparison]) -> String {
    let lines = comparisons.iter().map(|comparison @ Comparison { row, ours, reference }| {
        format!(
            concat!(
                r#"{{"name":"{}","ours":{},"reference":{},"unit":"{}","#,
                r#""reference_name":"{}","ratio":{},"target":{}}}"#,
                "\n",
            ),
            row.name,
            ours.value,
            reference.value,
            units(row.measure)[0],
            reference.name,
            comparison.ratio(),
            row.target,
        )
    });
    lines.collect()
}

/// A measurement in the largest unit that leaves it at 1 or more.
pub fn readable(value: f64, measure: Measure) -> String {
    let thousands = (value.log10() / 3.0).clamp(0.0, 3.0) as i32;
    let unit = units(measure)[thousands as usize];
    format!("{} {unit}", three_digits(value / 1000_f64.powi(thousands)))
}

/// Each unit is 1,000 of the one before.
fn units(measure: Measure) -> [&'static str; 4] {
    match measure {
        Measure::Time { .. } | Measure::OwnTime => ["ns", "µs", "ms", "s"],
        Measure::Bytes | Measure::PeakBytes | Measure::OwnBytes => ["bytes", "kB", "MB", "GB"],
    }
}

fn three_digits(value: f64) -> String {
    let decimals = (2.0 - value.log10().floor()).clamp(0.0, 9.0) as usize;
    format!("{value:.decimals$}")
}
