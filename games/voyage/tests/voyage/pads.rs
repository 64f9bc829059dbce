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
            for forward in [1.0, -1.0] {
                sim.send(seat, walk(forward))?;
                sim.run_ticks(12 * SECOND)?;
                let (ship, pilot) = crew::ship_of(sim.world(), seat).unwrap();
                let chart = sim.world().chart()?;
                let distance =
                    chart.position(ship)?.distance(chart.position(pilot.walker.unwrap())?);
                assert_eq!(distance > 20.0, forward > 0.0, "{number}, {heading}°: {distance} m");
            }
            sim.send(seat, Order::Board)?;
            sim.run_ticks(1)?;
            assert_eq!(crew::ship_of(sim.world(), seat).unwrap().1.walker, None);
        }
    }
    Ok(())
}
