use std::sync::mpsc::{Receiver, channel};

use crate::rig::*;

#[derive(State, Clone)]
struct Heard(u32);

fn count(world: &mut World, _: &Event<Happening>) -> Result {
    world.resource_mut::<Heard>()?.0 += 1;
    Ok(())
}

fn start() -> Result<Simulation> {
    Simulation::new("space", Space::TICK_RATE, rules().resource(Heard(0)).on(count))
}

fn listen(sim: &Simulation) -> Receiver<Happening> {
    let (sender, heard) = channel();
    sim.bus().subscribe(move |event: &Event<Happening>| _ = sender.send(event.data));
    heard
}

#[test]
fn subscribers_hear_of_loading_once_and_the_rules_never_do() -> Result {
    let (mut sim, mut twin) = (start()?, start()?);
    let heard = listen(&sim);
    sim.chart().load(MOON)?;
    sim.chart().load(EARTH)?;
    sim.run_ticks(2)?;
    assert_eq!(Vec::from_iter(heard.try_iter()), [Happening::Loaded(Address::SUN)]);

    sim.rewind_to(0)?;
    sim.rerun_to(2)?;
    sim.chart().unload(MOON)?;
    sim.bus().drain()?;
    assert_eq!(Vec::from_iter(heard.try_iter()), [Happening::Unloaded(Address::SUN)]);

    sim.run_ticks(2)?;
    twin.run_ticks(4)?;
    assert_eq!(sim.hash(), twin.hash());
    Ok(())
}

#[test]
fn what_is_heard_adds_up_to_what_is_loaded() -> Result {
    let mut sim = start()?;
    let heard = listen(&sim);
    // The subscriber stays through a change of level.
    sim.replace(start()?)?;
    sim.chart().focus(Position::SUN, 20.0 * LIGHT_YEAR)?;
    sim.chart().focus(Position::SUN, 12.0 * LIGHT_YEAR)?;
    sim.world_mut().resource_mut::<Universe>()?.seed = "another".into();
    sim.chart().focus(Position::SUN, 12.0 * LIGHT_YEAR)?;
    sim.bus().drain()?;

    let mut systems = std::collections::BTreeSet::new();
    for happening in heard.try_iter() {
        match happening {
            Happening::Loaded(system) => assert!(systems.insert(system)),
            Happening::Unloaded(system) => assert!(systems.remove(&system)),
            other => panic!("{other:?}"),
        }
    }
    assert!(systems.len() > 1 && systems.into_iter().eq(sim.chart().loaded()?.into_keys()));
    Ok(())
}
