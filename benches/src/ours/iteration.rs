//! Reading and writing. A run is a whole tick, with all that a tick does besides.

use super::*;

pub fn iterate(bodies: Bodies) -> Box<dyn Contender> {
    let sim = bodies.build(setup(Rules::new().system(move_each)).history(0));
    Run::new(bodies.name(), sim, one_tick)
}

pub fn iterate_slices() -> Box<dyn Contender> {
    let sim = Bodies::Fresh(Movers::All).build(setup(Rules::new().system(move_slices)).history(0));
    Run::new(NAME, sim, one_tick)
}

/// Enough ticks to fill the history, and to start reusing its records.
pub fn memory_with_history(name: &'static str, ticks: u32) -> Box<dyn Contender> {
    let setup = setup(Rules::new().system(move_each)).history(ticks);
    Run::new(name, Bodies::Fresh(Movers::Neighbours).build(setup), |sim| {
        sim.run_ticks(32).map(drop)
    })
}

pub fn lookup() -> Box<dyn Contender> {
    let sim = Bodies::Fresh(Movers::All).build(setup(Rules::new().system(move_each)));
    let entities: Vec<_> = sim.world().entities().collect();
    let order = workload::lookup_order().into_iter().map(|index| entities[index]).collect();
    Box::new(Lookup { sim, order, sum: 0 })
}

struct Lookup {
    sim: Simulation,
    order: Vec<Entity>,
    sum: u64,
}

impl Contender for Lookup {
    fn name(&self) -> &'static str {
        NAME
    }

    fn run(&mut self) {
        let positions = self.sim.world().query::<&Position, ()>().expect("it is registered");
        let term = |entity: &Entity| {
            workload::lookup_term(&positions.get(*entity).expect("it is alive").0)
        };
        self.sum = self.order.iter().map(term).sum();
    }

    fn outcome(&mut self) -> u64 {
        self.sum
    }
}

pub fn threads(name: &'static str, threads: usize) -> Box<dyn Contender> {
    fn swirl(mut bodies: Query<(&mut Position, &Velocity)>) {
        bodies.par_each(|_, (Position(position), Velocity(velocity))| {
            for _ in 0..4 {
                *position = [0, 1, 2].map(|axis| math::sin(position[axis] + velocity[axis]));
            }
        });
    }
    let setup = setup(Rules::new().system(swirl)).threads(threads);
    Run::new(name, Bodies::Fresh(Movers::All).build(setup), one_tick)
}
