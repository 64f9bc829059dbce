//! A save of the first release, 15 seconds into a match. It is never written again.

use arena::score;
use tickwright::prelude::*;

use crate::{bots, place};

#[test]
fn it_opens_whole_and_the_match_goes_on() -> Result {
    let save = Save::from_bytes(include_bytes!("../stored/playing-1.save"))?;
    let mut sim = save.restore(arena::rules())?;
    assert_eq!((sim.tick(), sim.world().entity_count()), (900, 33));
    assert_eq!(score::outcome(sim.world()), "Still playing; Red has 6 and Blue 3");

    let runner = sim.world().of_class::<arena::runners::Runner>().next().unwrap();
    let before = place(sim.world(), runner);
    bots(&sim).run_ticks(&mut sim, 30)?;
    assert!(place(sim.world(), runner).distance(before) > 0.5);
    Ok(())
}
