//! Check mode: running each tick in every way that has to give the same result.

mod explain;
mod finding;
mod trace;

use std::collections::BTreeMap;

pub use finding::{Finding, Trial};
pub(crate) use trace::{Trace, Watch};

use crate::snapshot::FrozenWorld;
use crate::store::Moment;
use crate::{ErrorKind, Hash, Local, Result, Setup, Simulation, Snapshot};

/// Opaque state is not hashed, so what a save leaves out of it may take some ticks to show. A loaded
/// simulation that has any is kept running for this many.
const LOADED_TICKS: u64 = 16;

/// Finds what would make a game desync, on one machine and before any player meets it.
///
/// It runs each tick plainly, and then in each way of [`Trial`], and stops at the first result that
/// differs or the first NaN.
///
/// ```
/// # use tickwright_core::*;
/// use std::sync::atomic::{AtomicU32, Ordering};
///
/// #[derive(State, Clone)]
/// struct Serial(u32);
///
/// fn stamp(_: Entity, serial: &mut Serial) {
///     static NEXT: AtomicU32 = AtomicU32::new(0);
///     serial.0 = NEXT.fetch_add(1, Ordering::Relaxed);
/// }
///
/// let mut sim = Simulation::new("mint", TickRate::hz(60), Rules::new().each(stamp))?;
/// sim.spawn(Serial(0))?;
/// let finding = Checker::new(&mut sim)?.run_ticks(&mut Local::new(), 100)?.unwrap();
/// assert_eq!((finding.tick, finding.system.as_str()), (0, "stamp"));
/// assert_eq!(finding.difference.unwrap().field(), "Serial");
/// # Ok::<(), Error>(())
/// ```
pub struct Checker {
    setup: Setup,
    plain: Simulation,
    /// Simulations that follow the plain one by its journals.
    twins: BTreeMap<Trial, Simulation>,
    allows_nan: bool,
    /// The world in which NaNs were last looked for.
    scanned: Option<FrozenWorld>,
    finding: Option<Finding>,
}

/// One run of one tick.
struct Run {
    /// The world as the tick began, with the edits for it made.
    start: FrozenWorld,
    parts: Vec<(String, FrozenWorld)>,
    end: FrozenWorld,
    outcome: Result<Hash>,
}

impl Checker {
    /// Checks from where a simulation is. It works on copies, and leaves that one alone.
    pub fn new(simulation: &mut Simulation) -> Result<Self> {
        let (setup, snapshot) = (Setup::like(simulation), simulation.snapshot());
        let mut boundary = snapshot.clone();
        boundary.drop_pending();
        let mut twins = BTreeMap::new();
        if !simulation.world.book.derivations.is_empty() {
            twins.insert(Trial::Derived, setup.clone().restore(&boundary)?);
        }
        if cfg!(not(target_family = "wasm")) {
            let mut threaded = setup.clone().threads(4).restore(&boundary)?;
            threaded.world.workers.is_contrary = true;
            twins.insert(Trial::Threads, threaded);
        }
        let plain = setup.clone().restore(&snapshot)?;
        Ok(Self { setup, plain, twins, allows_nan: false, scanned: None, finding: None })
    }

    /// Passes over NaNs, for a game that stores them on purpose. They are deterministic.
    #[must_use]
    pub fn allow_nan(self) -> Self {
        Self { allows_nan: true, ..self }
    }

    /// The simulation that is run plainly.
    pub fn simulation(&self) -> &Simulation {
        &self.plain
    }

    /// Its hash.
    pub fn hash(&mut self) -> Hash {
        self.plain.hash()
    }

    /// Checks a count of ticks, or until the game ends, with `players` feeding the seats. After a
    /// finding it runs no more, and gives that again.
    ///
    /// # Errors
    /// A tick that fails in the plain run is an error, not a finding.
    pub fn run_ticks(&mut self, players: &mut Local, count: u64) -> Result<Option<Finding>> {
        for _ in 0..count {
            if self.finding.is_some() || self.plain.is_over() {
                break;
            }
            players.feed(&mut self.plain)?;
            self.finding = self.check_tick()?;
        }
        Ok(self.finding.clone())
    }

    fn check_tick(&mut self) -> Result<Option<Finding>> {
        let (tick, saved) = (self.plain.tick(), self.plain.snapshot().to_bytes()?);
        let plain = Run::of(&mut self.plain, false);
        plain.outcome.clone()?;
        let journal = self.plain.journal(tick).cloned().expect("the tick has just run");
        if let Some(nan) = self.first_nan(&plain, &journal)? {
            return Ok(Some(nan));
        }
        // The order is such that each trial has the faults of those before it ruled out.
        for trial in [Trial::Rewind, Trial::Idle, Trial::Derived, Trial::Load, Trial::Threads] {
            let mut runs = Vec::new();
            if trial == Trial::Rewind || (trial == Trial::Idle && plain.parts.is_empty()) {
                self.plain.rewind_to(tick)?;
                self.plain.submit(&journal)?;
                runs.push(Run::of(&mut self.plain, trial == Trial::Idle));
            }
            if let Some(twin) = self.twins.get_mut(&trial) {
                twin.submit(&journal)?;
                if trial == Trial::Derived {
                    twin.world.forget_derived();
                }
                runs.push(Run::of(twin, false));
            }
            if trial == Trial::Load {
                let mut loaded = self.setup.clone().restore(&Snapshot::from_bytes(&saved)?)?;
                runs.push(Run::of(&mut loaded, false));
                if !loaded.world.opaques.is_empty() && tick.is_multiple_of(LOADED_TICKS) {
                    self.twins.insert(trial, loaded);
                }
            }
            let hash = plain.outcome.as_ref().ok();
            if let Some(run) = runs.iter().find(|run| run.outcome.as_ref().ok() != hash) {
                return self.explain(trial, &plain, run, &journal).map(Some);
            }
        }
        Ok(None)
    }
}

impl Run {
    fn of(sim: &mut Simulation, is_restless: bool) -> Self {
        let start = sim.world.freeze(Moment::Now);
        sim.world.trace = Some(Box::new(Trace { is_restless, ..Trace::default() }));
        // A tick stands though its handlers fail.
        let outcome = sim
            .run_ticks(1)
            .map(drop)
            .or_else(|error| if error.kind() == ErrorKind::Handlers { Ok(()) } else { Err(error) });
        let parts = sim.world.trace.take().map_or(Vec::new(), |trace| trace.parts);
        Self {
            start,
            parts,
            end: sim.world.freeze(Moment::Now),
            outcome: outcome.map(|()| sim.hash()),
        }
    }

    /// The world after a part. A skip has none.
    fn after(&self, part: usize) -> &FrozenWorld {
        self.parts.get(part).or(self.parts.last()).map_or(&self.start, |(_, world)| world)
    }
}
