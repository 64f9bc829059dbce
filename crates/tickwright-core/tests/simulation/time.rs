//! Turning elapsed time into ticks.

use crate::fixture::*;

#[test]
fn whole_intervals_run_and_the_remainder_is_kept() -> Result {
    let mut sim = build(churning());
    assert_eq!([sim.advance(0.25)?, sim.advance(0.025)?], [5, 0]);
    assert_eq!(sim.step_fraction(), 0.5);
    assert_eq!((sim.advance(0.025)?, sim.tick(), sim.step_fraction()), (1, 6, 0.0));
    Ok(())
}

#[test]
fn intervals_beyond_the_limit_are_dropped_and_the_fraction_is_kept() -> Result {
    let mut sim = setup(churning()).catch_up(2).build("test")?;
    assert_eq!([sim.advance(1.025)?, sim.advance(0.0)?], [2, 0]);
    assert!((sim.step_fraction() - 0.5).abs() < 1e-9);
    assert_eq!(sim.advance(f64::MAX)?, 2);
    assert!((0.0..1.0).contains(&sim.step_fraction()));
    assert_eq!(refusal(setup(rules()).catch_up(0).build("test")), ErrorKind::Argument);
    Ok(())
}

#[test]
fn time_that_is_negative_or_not_finite_is_refused() -> Result {
    let mut sim = build(churning());
    sim.advance(0.025)?;
    for seconds in [-0.001, f64::NAN, f64::INFINITY] {
        assert_eq!(refusal(sim.advance(seconds)), ErrorKind::Argument);
    }
    assert_eq!((sim.tick(), sim.step_fraction()), (0, 0.5));
    Ok(())
}

#[test]
fn a_million_frames_do_not_drift() -> Result {
    for (hz, frames_per_second, ticks) in
        [(60, 60, 1_000_000), (30, 150, 200_000), (7, 70, 100_000)]
    {
        let mut sim = Simulation::new("test", TickRate::hz(hz), rules())?;
        let frames = (0..1_000_000).map(|_| sim.accumulate(1.0 / f64::from(frames_per_second)));
        assert_eq!(frames.sum::<Result<u64>>()?, ticks);
    }
    Ok(())
}

#[test]
fn a_count_of_ticks_has_no_limit_and_the_accumulator_is_not_state() -> Result {
    let mut sim = build(churning());
    let hash = sim.hash();
    sim.advance(0.025)?;
    assert_eq!((sim.run_ticks(0)?, sim.hash()), (0, hash));
    assert_eq!((sim.run_ticks(300)?, sim.step_fraction()), (300, 0.5));
    Ok(())
}

#[test]
fn a_warp_is_at_most_a_million() -> Result {
    let mut sim = build(rules());
    let error = sim.set_warp(1e6f64.next_up()).unwrap_err();
    assert!(error.message().contains("0 to 1,000,000"), "{error}");
    sim.set_warp(1e6)
}
