//! Draws the benchmarks' table, so that each figure is written in one place.

use std::fs;

use crate::process::{Outcome, root};

const TABLE: &str = "docs/benchmarks.md";
const CHART: &str = "docs/images/benchmarks.svg";
/// In pixels: a row's height, the place of a ratio of 1, and the width of a factor of ten.
const LINE: usize = 20;
const EVEN: f64 = 700.0;
const DECADE: f64 = 100.0;

struct Row<'a> {
    name: &'a str,
    reference: &'a str,
    ratio: f64,
    target: f64,
}

pub fn write() -> Outcome {
    fs::write(root().join(CHART), chart()?)
        .map_err(|cause| format!("cannot write {CHART}: {cause}"))
}

fn chart() -> Outcome<String> {
    let page = fs::read_to_string(root().join(TABLE));
    let page = page.map_err(|cause| format!("cannot read {TABLE}: {cause}"))?;
    let lines = page.lines().skip_while(|line| !line.starts_with("| `"));
    let mut rows: Vec<_> =
        lines.take_while(|line| !line.is_empty()).map(row).collect::<Outcome<_>>()?;
    // The others are measured against ourselves, or against time.
    rows.retain(|row| {
        !["ours", "the tick", "a month"].iter().any(|own| row.reference.starts_with(own))
    });
    Ok(draw(&rows))
}

fn row(line: &str) -> Outcome<Row<'_>> {
    let cells = Vec::from_iter(line.split('|').map(|cell| cell.trim_matches([' ', '`', '*'])));
    let number = |cell: &str| cell.parse().map_err(|_| format!("`{cell}` is no number in {line}"));
    let [_, name, _, _, reference, ratio, _, target, _] = cells[..] else {
        return Err(format!("{line} has not got seven cells"));
    };
    Ok(Row { name, reference, ratio: number(ratio)?, target: number(target)? })
}

fn x(ratio: f64) -> i32 {
    (EVEN + DECADE * ratio.log10()).round() as i32
}

fn draw(rows: &[Row<'_>]) -> String {
    let (top, even) = (3 * LINE, x(1.0));
    let bottom = top + rows.len() * LINE;
    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='820' height='{}' font-family='sans-serif' \
         font-size='12'>\n<rect width='100%' height='100%' fill='white'/>\n<text x='10' y='22'>\
         Ours over the reference: further left is better. A black mark is the target, and an \
         orange bar misses it.</text>\n",
        bottom + LINE / 2
    );
    for ratio in [0.001, 0.01, 0.1, 1.0, 10.0] {
        let (x, y) = (x(ratio), top - 8);
        svg += &format!("<path d='M{x} {top}V{bottom}' stroke='#ccc'/>");
        svg += &format!("<text x='{x}' y='{y}' text-anchor='middle'>{ratio}</text>\n");
    }
    for (Row { name, reference, ratio, target }, y) in rows.iter().zip((top + 10..).step_by(LINE)) {
        let colour = if ratio > target { "#e07b20" } else { "#3274b5" };
        let (end, mark, base) = (x(*ratio), x(*target), y + 4);
        svg += &format!("<text x='10' y='{base}'>{name}</text>");
        svg += &format!("<text x='150' y='{base}' fill='#666'>{reference}</text>");
        svg += &format!("<path d='M{even} {y}H{end}' stroke='{colour}' stroke-width='12'/>");
        svg += &format!("<path d='M{mark} {}v16' stroke='black' stroke-width='2'/>\n", y - 8);
    }
    svg + "</svg>\n"
}

#[test]
fn the_chart_is_that_of_the_table() -> Outcome {
    let drawn = fs::read_to_string(root().join(CHART)).unwrap_or_default();
    assert!(drawn.lines().eq(chart()?.lines()), "draw it again with `cargo xtask chart`");
    Ok(())
}
