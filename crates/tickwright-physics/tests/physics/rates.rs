//! Running one test at several tick rates, and in both precisions.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::*;

/// Gives the test an empty simulation for each, and tries all before it fails.
#[track_caller]
pub fn at_every_rate(test: impl Fn(Simulation) -> Result) {
    let cases = [
        (20, Physics::new()),
        (60, Physics::new()),
        (240, Physics::new()),
        #[cfg(feature = "large-world")]
        (30, Physics::new().large_world(true)),
    ];
    let mut failed = Vec::new();
    for (hertz, physics) in cases {
        println!("at {hertz} Hz:");
        let sim = Simulation::new("test", TickRate::hz(hertz), Rules::new().plugin(physics));
        if catch_unwind(AssertUnwindSafe(|| test(sim.unwrap()).unwrap())).is_err() {
            failed.push(hertz);
        }
    }
    assert!(failed.is_empty(), "it fails at {failed:?} Hz");
}

pub fn tick_seconds(sim: &Simulation) -> f64 {
    sim.world().tick().rate().tick_seconds()
}

pub fn ticks_in(sim: &Simulation, seconds: f64) -> u64 {
    (seconds / tick_seconds(sim)).round() as u64
}

pub fn run_for(sim: &mut Simulation, seconds: f64) -> Result {
    sim.run_ticks(ticks_in(sim, seconds)).map(drop)
}

/// A dynamic body that gravity does not pull.
pub fn floating() -> Body {
    Body::dynamic().gravity_scale(0.0)
}

pub fn spinning(angular: Vec3) -> Velocity {
    Velocity { angular, ..Velocity::ZERO }
}
