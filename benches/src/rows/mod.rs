//! Every benchmark: its target, how it is measured, and who takes part.

mod drawing;
mod game;
mod mixed;
mod navigation;
mod network;
mod physics;
mod precision;
mod predicting;
mod rollback;
mod scale;
mod space;
mod world;

use crate::harness::{Contender, Figure, Measure, Row};

const GROUPS: &[&[Row]] = &[
    mixed::ROWS,
    world::ROWS,
    rollback::ROWS,
    game::ROWS,
    network::ROWS,
    precision::ROWS,
    physics::ROWS,
    predicting::ROWS,
    navigation::ROWS,
    drawing::ROWS,
    space::ROWS,
    scale::ROWS,
];

// Named for how long the slowest contender takes over a run.
const MICROSECONDS: Measure = Measure::Time { samples: 101, batch: 8 };
const MILLISECONDS: Measure = Measure::Time { samples: 21, batch: 1 };
const SLOW: Measure = Measure::Time { samples: 7, batch: 1 };

/// Every row, in the order of the report.
pub fn all() -> impl Iterator<Item = &'static Row> {
    GROUPS.iter().copied().flatten()
}

fn measured(figure: tickwright::Result<Figure>) -> Box<dyn Contender> {
    Box::new(figure.expect("the match is played"))
}
