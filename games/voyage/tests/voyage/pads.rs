use tickwright::prelude::*;
use tickwright::space::InSpace;
use voyage::crew::{self, Name};
use voyage::orders::{Order, Stride};

use crate::{ME, SECOND, level};

#[test]
fn one_who_walks_off_a_pad_on_any_side_can_walk_back_and_board() -> Result {
    for (number, seat) in [(0, ME), (1, ME), (1, Seat(3))] {
        for heading in (0..8).map(|eighth| 45.0 * f64::from(eighth)) {
            let mut sim = level(number, str::to_owned)?;
            sim.join(seat, Name("Ada".into()))?;
            let walk = |forward| {
                Order::Walk(Stride { forward, heading, sprint: true, ..Stride::default() })
            };
            sim.send(seat, Order::StepOut)?;
            sim.run_ticks(1)?;
            let pad = sim.world().chart()?.structures(None)[0].1.clone();
            // Further out the terrain may be too steep to climb, which is no fault of the pad's.
            let beyond_the_ramp = pad.radius + pad.ramp + 1.0;
            for (forward, goal) in [(1.0, beyond_the_ramp), (-1.0, 20.0)] {
                sim.send(seat, walk(forward))?;
                let start = sim.tick();
                while (goal - distance_from_ship(&sim, seat)?) * forward > 0.0 {
                    sim.run_ticks(1)?;
                    let distance = distance_from_ship(&sim, seat)?;
                    let is_stuck = sim.tick() - start > 20 * SECOND;
                    assert!(!is_stuck, "{number}, {heading}°: {distance} m, and not {goal}");
                }
            }
            sim.run_ticks(2 * SECOND)?;
            sim.send(seat, Order::Board)?;
            sim.run_ticks(1)?;
            assert_eq!(crew::ship_of(sim.world(), seat).unwrap().1.walker, None);
        }
    }
    Ok(())
}

fn distance_from_ship(sim: &Simulation, seat: Seat) -> Result<f64> {
    let (ship, pilot) = crew::ship_of(sim.world(), seat).unwrap();
    let chart = sim.world().chart()?;
    Ok(chart.position(ship)?.distance(chart.position(pilot.walker.unwrap())?))
}
