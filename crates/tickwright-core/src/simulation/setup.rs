//! Building a simulation, new or from a snapshot.

use std::sync::Arc;

use super::Simulation;
use super::history::History;
use super::metrics::Metrics;
use super::probe::Probes;
use super::rewind::Future;
use super::smoothing::Smoothing;
use super::snapshots::restore;
use super::time::Accumulator;
use super::warp::Warp;
use crate::error::{Result, error};
use crate::events::{Bus, Endpoint, EventLog};
use crate::journal::Journal;
use crate::panics;
use crate::random::{Random, Seed};
use crate::rules::Rules;
use crate::snapshot::Snapshot;
use crate::state::State;
use crate::time::TickRate;
use crate::workers::Workers;
use crate::world::{Population, World};

/// How to build a [`Simulation`].
///
/// ```
/// # use tickwright_core::*;
/// let setup = Setup::new(TickRate::hz(30), Rules::new()).seed("tuesday").history(60).threads(2);
/// let mut sim = setup.clone().build("arena")?;
/// sim.run_ticks(10)?;
///
/// let mut twin = setup.restore(&sim.snapshot())?;
/// assert_eq!(twin.hash(), sim.hash());
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Setup {
    rate: TickRate,
    rules: Rules,
    seed: Option<Seed>,
    history: u32,
    threads: usize,
    catch_up: u32,
    warp_budget: u32,
    outer_bus: Option<Bus>,
    fills: Vec<Arc<dyn Fn(&mut World) -> Result + Send + Sync>>,
    /// Those that some of the fills spawn.
    populations: Vec<Arc<Population>>,
}

impl Setup {
    /// The defaults.
    pub fn new(rate: TickRate, rules: Rules) -> Self {
        let (seed, outer_bus, fills, populations) = Default::default();
        Self {
            rate,
            rules,
            seed,
            history: 8,
            threads: 1,
            catch_up: 5,
            warp_budget: 2000,
            outer_bus,
            fills,
            populations,
        }
    }

    /// Seeds the generator, with a number or a text. The default is the simulation's name.
    pub fn seed(self, seed: impl Into<Seed>) -> Self {
        Self { seed: Some(seed.into()), ..self }
    }

    /// How many ticks can be rewound. The default is 8. With 0 nothing is kept, and a failed tick
    /// cannot be undone.
    pub fn history(self, ticks: u32) -> Self {
        Self { history: ticks, ..self }
    }

    /// How many threads parallel queries use, from 1, the default, to 256. It changes no result.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// The most ticks that one call of [`Simulation::advance`] runs. The default is 5.
    pub fn catch_up(self, ticks: u32) -> Self {
        Self { catch_up: ticks, ..self }
    }

    /// The most that it runs above a [warp](Simulation::set_warp) of 1, besides those that it skips.
    /// The default is 2,000.
    pub fn warp_budget(self, ticks: u32) -> Self {
        Self { warp_budget: ticks, ..self }
    }

    /// Adds an [id allocator](Rules::id_allocator) to the rules. Whatever loads, replays or joins the
    /// simulation needs it too, so it is best added where the rules are made.
    pub fn id_allocator(self, allocate: impl Fn(u64) -> String + Send + Sync + 'static) -> Self {
        Self { rules: self.rules.id_allocator(allocate), ..self }
    }

    /// The bus that [`Simulation::attach`] attaches to.
    pub fn outer_bus(self, bus: Bus) -> Self {
        Self { outer_bus: Some(bus), ..self }
    }

    /// The match's settings, which become a [resource](Rules::resource). A snapshot that has some of
    /// this type keeps its own.
    pub fn settings<T: State>(self, settings: T) -> Self {
        Self { rules: self.rules.resource(settings), ..self }
    }

    /// Starts a new world with these resources and entities.
    pub fn population(mut self, population: Population) -> Self {
        let population = Arc::new(population);
        self.populations.push(population.clone());
        self.fill(move |world| world.populate(&population))
    }

    /// Starts a new world with whatever `fill` does to it. Unlike an edit, that is there at tick 0:
    /// a rewind keeps it, and it is in no journal.
    pub fn fill(mut self, fill: impl Fn(&mut World) -> Result + Send + Sync + 'static) -> Self {
        self.fills.push(Arc::new(fill));
        self
    }

    /// Builds a new simulation. Its name must not be empty, nor `global`.
    pub fn build(self, name: &str) -> Result<Simulation> {
        let mut sim = self.assemble(name, 0)?;
        let (world, book) = (&mut sim.world, &self.rules.0);
        world.add_builtins(Random::new(sim.seed.clone()));
        if book.id_allocator.is_some() {
            let ids = self.populations.iter().flat_map(|population| population.ids());
            world.reserved_ids = ids.map(str::to_owned).collect();
        }
        let fill = || {
            book.starts
                .iter()
                .map(|start| &start.run)
                .chain(&self.fills)
                .try_for_each(|fill| fill(world))
        };
        let filled = panics::catch(fill).unwrap_or_else(|panic| Err(panic.into_error()));
        filled.map_err(|error| error.during(name, None))?;
        world.reserved_ids.clear();

        book.monitors.settle(&mut world.store, &book.columns, &mut world.scratch.runs);
        world.opaques = book.opaques.iter().map(|opaque| (opaque.rebuild)(world)).collect();
        sim.begin_history();
        Ok(sim)
    }

    /// Builds a simulation that carries on from a snapshot, with the snapshot's name, tick, world
    /// and generator. No create hook runs, and nothing is filled in. It starts detached.
    ///
    /// A snapshot from other rules is [migrated](Rules::migration), and matched to these by name.
    pub fn restore(self, snapshot: &Snapshot) -> Result<Simulation> {
        let name = snapshot.name();
        restore(snapshot, || self.assemble(name, snapshot.tick()))
            .map_err(|error| error.during(name, None))
    }

    /// What a simulation was built with that can change its results.
    pub(crate) fn like(sim: &Simulation) -> Self {
        Self::new(sim.rate(), sim.rules()).seed(sim.seed.clone())
    }

    /// The rules, with what has been added to them here.
    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// The same, with all else that it was built with but its outer bus.
    pub(crate) fn exactly_like(sim: &Simulation) -> Self {
        let (history, threads) = (sim.history.depth(), sim.world.workers.helpers() + 1);
        Self {
            history,
            threads,
            catch_up: sim.accumulator.most(),
            warp_budget: sim.accumulator.warp.budget,
            ..Self::like(sim)
        }
    }

    fn assemble(&self, name: &str, tick: u64) -> Result<Simulation> {
        if name.is_empty() || name == "global" {
            return Err(error!(Argument, "a simulation cannot be named {name:?}"));
        }
        let (book, name) = (&self.rules.0, Arc::<str>::from(name));
        self.rate.validate()?;
        book.validate()?;
        let mut world = World::blank(book.clone(), name.clone(), self.rate);
        world.tick.number = tick;
        world.workers = Workers::new(self.threads)?;
        let endpoint = Endpoint::new(name.clone(), book.event_types(), self.outer_bus.clone())?;
        world.bus = endpoint.bus.clone();
        Ok(Simulation {
            world,
            seed: self.seed.clone().unwrap_or_else(|| Seed::from(&*name)),
            pending: Journal::default(),
            edited: false,
            history: History::new(self.history),
            future: Future::default(),
            halt: None,
            accumulator: Accumulator::new(self.catch_up, Warp::new(self.warp_budget)?)?,
            endpoint,
            event_log: EventLog::default(),
            probes: Probes::default(),
            metrics: Metrics::default(),
            smoothing: Smoothing::default(),
            tapped: None,
        })
    }
}
