//! A campaign against a naive model, in which each thing has one number for good.

use super::*;

const LEVELS: [&str; 3] = ["town", "crypt", "vault"];

/// A thing's place in the model's list.
#[derive(State, Clone, Copy)]
struct Serial(u32);

struct Thing {
    /// None once it has been despawned, or its level forgotten.
    level: Option<&'static str>,
    travels: bool,
    target: u32,
}

#[test]
fn every_thing_is_in_one_level_and_a_handle_finds_its_own_entity_or_none() -> Result {
    for seed in 0..12u32 {
        let mut random = Random::new(seed);
        let mut below = |count: usize| random.word() as usize % count;
        let mut things = Vec::<Thing>::new();
        let mut here = LEVELS[0];
        let mut sim = level(here, &rules().component::<Serial>());
        for _ in 0..150 {
            let present = things_in(&sim)?;
            let picked = [(); 2].map(|()| present.get(below(present.len().max(1))).copied());
            match (below(8), picked) {
                (0, [Some((entity, serial)), _]) => {
                    sim.world_mut().despawn(entity)?;
                    things[serial].level = None;
                }
                (1 | 2, [Some((entity, serial)), _]) => {
                    if !sim.world_mut().remove::<Hero>(entity)? {
                        sim.world_mut().insert(entity, Hero(0))?;
                    }
                    things[serial].travels ^= true;
                }
                (3, [Some((entity, serial)), Some((target, target_serial))]) => {
                    sim.world_mut().insert(entity, Target(target))?;
                    things[serial].target = target_serial as u32;
                }
                (4 | 5, _) => {
                    let exit = Exit::to(LEVELS[below(3)]);
                    let exit = if below(6) == 0 { exit.for_good() } else { exit };
                    here = follow(&mut things, here, &exit);
                    sim = take(&mut sim, exit)?;
                }
                (6, _) => {
                    sim.run_ticks(1)?;
                    let rules = sim.rules();
                    sim = reloaded(&mut sim, rules)?;
                }
                _ => {
                    let serial = things.len() as u32;
                    let entity = sim.spawn((Serial(serial), Hero(0)))?;
                    sim.world_mut().insert(entity, Target(entity))?;
                    things.push(Thing { level: Some(here), travels: true, target: serial });
                }
            }
            compare(&sim, &things, here)?;
        }
    }
    Ok(())
}

/// Moves the model's things through an exit, and gives the level that it leads to.
fn follow(things: &mut [Thing], here: &str, exit: &Exit) -> &'static str {
    let next = LEVELS.into_iter().find(|name| *name == exit.level).unwrap();
    for thing in things.iter_mut().filter(|thing| thing.level == Some(here)) {
        if thing.travels {
            thing.level = Some(next);
        } else if exit.for_good {
            thing.level = None;
        }
    }
    next
}

fn things_in(sim: &Simulation) -> Result<Vec<(Entity, usize)>> {
    let world = sim.world();
    world
        .entities()
        .map(|entity| Ok((entity, world.require::<Serial>(entity)?.0 as usize)))
        .collect()
}

fn compare(sim: &Simulation, things: &[Thing], here: &str) -> Result {
    let is_here = |serial: &usize| things[*serial].level == Some(here);
    let present = things_in(sim)?;
    assert_eq!(present.len(), (0..things.len()).filter(is_here).count());
    for (entity, serial) in present {
        assert!(is_here(&serial));
        let Target(target) = *sim.world().require(entity)?;
        let found = sim.world().get::<Serial>(target).map(|serial| serial.0 as usize);
        assert_eq!(found, Some(things[serial].target as usize).filter(is_here));
    }
    Ok(())
}
