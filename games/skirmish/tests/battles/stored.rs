//! A save of the first release, which is never written again.

use tickwright::prelude::*;

#[test]
fn a_save_from_the_deployment_opens_and_keeps_its_time() -> Result {
    let save = Save::from_bytes(include_bytes!("../stored/deploying-1.save"))?;
    let mut sim = save.restore(skirmish::rules())?;
    assert_eq!((sim.tick(), sim.world().entity_count()), (0, 36));
    for (ticks, phase) in [(100, "Deploy"), (1, "Battle")] {
        sim.run_ticks(ticks)?;
        assert_eq!(sim.world().phase_name(), Some(phase));
    }
    Ok(())
}
