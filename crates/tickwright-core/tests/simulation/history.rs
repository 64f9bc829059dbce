//! Going back.

use crate::fixture::*;

#[test]
fn each_of_the_last_eight_ticks_is_in_reach_and_no_other() -> Result {
    let mut sim = build(churning());
    let mut hashes = vec![sim.hash()];
    for _ in 0..20 {
        sim.run_ticks(1)?;
        hashes.push(sim.hash());
    }
    assert_eq!(refusal(sim.rewind_to(21)), ErrorKind::OutOfReach);
    for tick in (12..=20).rev() {
        assert_eq!(refusal(sim.rewind_to(11)), ErrorKind::OutOfReach);
        sim.rewind_to(tick)?;
        assert_eq!(sim.hash(), hashes[tick as usize]);
    }
    sim.run_ticks(8)?;
    assert_eq!(sim.hash(), hashes[20]);
    Ok(())
}

#[test]
fn the_depth_can_be_set_and_zero_turns_history_off() -> Result {
    for depth in [0, 1, 30] {
        let mut sim = setup(churning()).history(depth).build("test")?;
        sim.run_ticks(50)?;
        assert_eq!(sim.oldest_tick(), 50 - u64::from(depth));
        assert_eq!(sim.rewind_to(49).is_ok(), depth > 0);
    }
    Ok(())
}
