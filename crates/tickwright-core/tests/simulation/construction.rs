//! Names, rates and seeds.

use crate::fixture::*;

#[test]
fn an_empty_or_reserved_name_is_refused() {
    for name in ["", "global"] {
        assert_eq!(refusal(setup(rules()).build(name)), ErrorKind::Argument);
    }
}

#[test]
fn a_tick_must_last_a_finite_time_above_zero() {
    for value in [0.0, -0.0, -1.0, f64::NAN, f64::INFINITY] {
        for rate in [TickRate::from_tick_seconds(value), TickRate::hz(value)] {
            assert_eq!(refusal(Simulation::new("test", rate, rules())), ErrorKind::Argument);
        }
    }
}

#[test]
fn the_seed_is_the_name_unless_a_number_or_a_text_is_given() {
    let generator = |setup: Setup| setup.build("arena").unwrap().world_mut().random().clone();
    assert_eq!(generator(setup(rules())), Random::new("arena"));
    assert_eq!(generator(setup(rules()).seed(7)), Random::new(7));
    assert_eq!(generator(setup(rules()).seed("moon")), Random::new("moon"));
}

#[test]
fn different_games_are_one_type_and_count_ticks_in_64_bits() -> Result {
    let mut games = [build(churning()), build(rules())];
    games[1].run_ticks(u64::MAX - 1)?;
    games.iter_mut().try_for_each(|game| game.run_ticks(1).map(drop))?;
    assert_eq!(games.each_ref().map(Simulation::tick), [1, u64::MAX]);
    assert_eq!(refusal(games[1].run_ticks(1)), ErrorKind::Limit);
    Ok(())
}

#[test]
fn a_fill_that_fails_or_panics_builds_nothing() {
    assert_eq!(refusal(setup(rules()).fill(|_| Err("no".into())).build("a")), ErrorKind::Game);
    assert_eq!(refusal(setup(rules()).fill(|_| panic!("no")).build("a")), ErrorKind::Panic);
}
