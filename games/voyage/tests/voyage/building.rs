use tickwright::prelude::*;
use tickwright::space::{InSpace, Structure};
use voyage::crew::{self, Name};
use voyage::orders::{Order, Stride};

use crate::{ME, level, obey};

/// How far from its body's centre a structure's disk is.
fn top(world: &World, structure: &Structure) -> Result<f64> {
    let body = world.chart()?.galaxy().body(structure.body)?;
    Ok(body.radius() + body.terrain_height(structure.site()?.up()) + structure.height)
}

#[test]
fn huts_stand_on_the_pad_clear_of_the_ship_and_of_each_other() -> Result {
    for (number, heading) in [(0, 0.0), (1, 0.0), (1, 90.0), (1, 180.0)] {
        let mut sim = level(number, str::to_owned)?;
        sim.join(ME, Name("Ada".into()))?;
        obey(&mut sim, Order::StepOut, 1)?;
        obey(&mut sim, Order::Walk(Stride { heading, ..Stride::default() }), 1)?;
        // That is more than there is room for.
        for _ in 0..8 {
            obey(&mut sim, Order::Build, 1)?;
        }

        let (world, chart) = (sim.world(), sim.world().chart()?);
        let (ship, pilot) = crew::ship_of(world, ME).unwrap();
        let pad = top(world, chart.structure("pad 0").unwrap().1)?;
        assert!((2..8).contains(&pilot.huts), "{} huts", pilot.huts);
        let mut others = vec![ship];
        for nth in 0..pilot.huts {
            let (hut, structure) = chart.structure(&format!("hut 0.{nth}")).unwrap();
            let step = top(world, structure)? - pad;
            assert!((0.0..0.35).contains(&step), "hut {nth} is {step} m above the pad");
            for other in &others {
                let distance = chart.position(hut)?.distance(chart.position(*other)?);
                assert!(distance > 2.0 * structure.radius, "hut {nth} is {distance} m away");
            }
            others.push(hut);
        }
    }
    Ok(())
}
