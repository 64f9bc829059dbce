//! How many entities a search or an update looks at.

use std::cell::Cell;

use tickwright_core::math::Vec2;
use tickwright_core::*;
use tickwright_neighbours::{Neighbours, Place};

thread_local!(static LOOKS: Cell<u32> = const { Cell::new(0) });

#[derive(State, Clone)]
struct Counted(Vec2);

impl Place for Counted {
    type Point = Vec2;

    fn place(&self) -> Vec2 {
        LOOKS.set(LOOKS.get() + 1);
        self.0
    }
}

#[test]
fn an_update_of_a_large_still_world_reads_only_what_moved() -> Result {
    let rules = Rules::new().derived::<Neighbours<Counted>>();
    let mut sim = Simulation::new("plain", TickRate::hz(60), rules)?;
    let walker = sim.spawn(Counted(Vec2::ZERO))?;
    for nth in 0..20_000_u16 {
        sim.spawn(Counted(Vec2::new(f32::from(nth % 200), f32::from(nth / 200) + 5.0)))?;
    }
    sim.derived::<Neighbours<Counted>>()?;
    LOOKS.set(0);
    for x in 1..=50_u16 {
        let place = Vec2::new(f32::from(x), 0.0);
        sim.world_mut().insert(walker, Counted(place))?;
        sim.run_ticks(1)?;
        let near = sim.derived::<Neighbours<Counted>>()?;
        assert!(near.within(place, 2.0).map(|own| own.entity).eq([walker]));
    }
    assert_eq!(LOOKS.get(), 50);
    Ok(())
}
