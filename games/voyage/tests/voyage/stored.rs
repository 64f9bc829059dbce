//! A save of the first release, at the end of the autopilot's trip. It is never written again.

use tickwright::prelude::*;
use tickwright::space::{Address, Happening, InSpace, Situation};
use voyage::crew;

use crate::{ME, SECOND, assert_has_arrived};

#[test]
fn it_opens_whole_and_carries_on() -> Result {
    let save = Save::from_bytes(include_bytes!("../stored/arrived-1.save"))?;
    let mut sim = save.restore(voyage::rules())?;
    sim.run_ticks(10 * SECOND)?;
    assert_has_arrived(sim.world());

    let chart = sim.world().chart()?;
    let structures = chart.structures(None);
    let sizes = structures.iter().map(|(_, own)| (own.id.as_str(), own.radius, own.ramp));
    assert_eq!(Vec::from_iter(sizes), [("hut 0.0", 4.5, 0.0), ("pad 0", 25.0, 0.0)]);
    let (ship, pilot) = crew::ship_of(sim.world(), ME).unwrap();
    let character = chart.character(pilot.walker.unwrap())?;
    assert!(character.vessel == ship && character.is_grounded);
    assert_eq!(chart.situation(ship), Some(Situation::Landed));

    let log = Vec::from_iter(chart.log(None)?.into_iter().map(|entry| entry.happening));
    let [
        Happening::LiftedOff { .. },
        Happening::SphereChanged { to, .. },
        Happening::Landed { .. },
    ] = log[..]
    else {
        panic!("{log:?}")
    };
    assert_eq!(to.body(), Some(Address::MOON));
    Ok(())
}
