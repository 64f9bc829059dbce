//! Rewinding and re-running, with the default 8 ticks of history.

use std::hint::black_box;

use super::*;
use crate::workload::{GRID_SIDE, LAST_TICK, REWOUND_TICK};

#[derive(State, Clone)]
struct Inventory {
    items: Vec<u32>,
    label: String,
}

#[derive(State, Clone)]
struct Edited;

#[derive(State, Clone, Copy)]
struct Tile(u16);

fn at_last_tick(mut sim: Simulation) -> Simulation {
    while sim.tick() < LAST_TICK {
        one_tick(&mut sim).expect("the tick succeeds");
        sim.hash();
    }
    sim
}

fn rerun_hashing_each(sim: &mut Simulation) -> Result {
    sim.rewind_to(REWOUND_TICK)?;
    for tick in REWOUND_TICK + 1..=LAST_TICK {
        sim.rerun_to(tick)?;
        black_box(sim.hash());
    }
    Ok(())
}

pub fn rollback(bodies: Bodies) -> Box<dyn Contender> {
    let rules = match bodies {
        // Where the movers lie apart, each slice would be of one.
        Bodies::Fresh(Movers::EveryHundredth) => Rules::new().system(move_each),
        _ => Rules::new().system(move_slices),
    };
    Run::new(bodies.name(), at_last_tick(bodies.build(setup(rules))), rerun_hashing_each)
}

pub fn rollback_million() -> Box<dyn Contender> {
    let sim = Bodies::Million.build(setup(Rules::new().system(move_slices)));
    Run::new(NAME, at_last_tick(sim), |sim| {
        sim.rewind_to(REWOUND_TICK)?;
        sim.rerun_to(LAST_TICK)?;
        black_box(sim.hash());
        Ok(())
    })
}

pub fn rollback_heap() -> Box<dyn Contender> {
    fn edit(mut edited: Query<&mut Inventory, With<Edited>>, tick: Tick) {
        edited.each(|_, Inventory { items, label }| {
            workload::edit_inventory(items, label, tick.number() + 1)
        });
    }
    let setup = setup(Rules::new().system(move_slices).system(edit));
    let mut sim = Bodies::Fresh(Movers::All).build(setup);
    for index in 0..ENTITIES {
        let (items, label) = workload::inventory(index);
        let bundle = (Inventory { items, label }, workload::is_edited(index).then_some(Edited));
        sim.world_mut().insert(Entity::from_number(index as u64), bundle).expect("it is alive");
    }
    let mut run = Run::new(NAME, at_last_tick(sim), rerun_hashing_each);
    run.outcome = |sim| {
        let mut checksum = Checksum::default();
        sim.world().query::<(&Position, &Inventory), ()>()?.each(|_, (position, inventory)| {
            checksum.add_inventory(&position.0, &inventory.items, &inventory.label);
        });
        Ok(checksum.finish())
    };
    run
}

pub fn rollback_grid() -> Box<dyn Contender> {
    const SIDE: u32 = GRID_SIDE as u32;
    fn edit(mut grid: GridMut<Tile>, tick: Tick) {
        for (index, tile) in workload::grid_edits(tick.number() + 1) {
            let cell = grid.get_mut(index as u32 % SIDE, index as u32 / SIDE);
            *cell.expect("it is inside") = Tile(tile);
        }
    }
    let setup = setup(Rules::new().system(edit)).fill(|world| {
        world.reset_grid(UVec2::splat(SIDE), |x, y| Tile(workload::tile((y * SIDE + x) as usize)))
    });
    let sim = setup.build("bench").expect("the rules are valid");
    let mut run = Run::new(NAME, at_last_tick(sim), rerun_hashing_each);
    run.outcome = |sim| {
        let mut checksum = Checksum::default();
        let grid = sim.world().grid::<Tile>()?;
        grid.iter().enumerate().for_each(|(index, tile)| checksum.add_tile(index, tile.0));
        Ok(checksum.finish())
    };
    run
}
