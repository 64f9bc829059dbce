//! Check mode: running each tick in every way that has to give the same result.

mod cause;
mod explain;
mod finding;
mod late_join;
mod run;

use std::collections::BTreeMap;

pub use finding::{Finding, Trial};

use self::cause::{Case, Disagreement};
use self::explain::explain;
use self::late_join::Logbook;
use self::run::{Manner, Run};
use crate::driver::Local;
use crate::error::Result;
use crate::hash::Hash;
use crate::image::FrozenWorld;
use crate::simulation::{Setup, Simulation};
use crate::snapshot::Snapshot;

/// Opaque state is not hashed, so what a save leaves out of it may take some ticks to show. A loaded
/// simulation that has any is kept running for this many.
const LOADED_TICKS: u64 = 16;

/// Finds what would make a game desync, on one machine and before any player meets it.
///
/// It runs each tick plainly, and then in each way of [`Trial`], and stops at the first result that
/// differs or the first NaN. The trial that needs another process is
/// [a step of its own](Self::try_late_joins).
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
    logbook: Logbook,
    finding: Option<Finding>,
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
        Ok(Self {
            setup,
            plain,
            twins,
            allows_nan: false,
            scanned: None,
            logbook: Logbook::default(),
            finding: None,
        })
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
        let (tick, before) = (self.plain.tick(), self.plain.snapshot());
        let saved = before.to_bytes()?;
        let plain = Run::of(&mut self.plain, Manner::Plain);
        let hash = plain.outcome.clone()?;
        let journal = self.plain.journal(tick).cloned().expect("the tick has just run");
        if let Some(nan) = self.first_nan(&plain, &journal)? {
            return Ok(Some(nan));
        }
        let case = Case { tick, journal: &journal, plain: &plain };
        let Some(Disagreement { trial, run }) = self.run_trials(&case, &saved)? else {
            self.logbook.add(before, journal, hash);
            return Ok(None);
        };
        explain(&mut self.plain, trial, &plain.account(), &run.account(), &journal).map(Some)
    }

    /// The order is such that each trial has the faults of those before it ruled out.
    fn run_trials(&mut self, case: &Case<'_>, saved: &[u8]) -> Result<Option<Disagreement>> {
        let was_skipped = case.plain.parts.is_empty();
        for trial in [Trial::Rewind, Trial::Idle, Trial::Derived, Trial::Load, Trial::Threads] {
            if trial == Trial::Rewind || (trial == Trial::Idle && was_skipped) {
                let run = Run::again(&mut self.plain, case.tick, case.journal, trial.manner())?;
                if !run.agrees_with(case.plain) {
                    return self.true_cause(Disagreement { trial, run }, None, case).map(Some);
                }
            }
            if let Some(twin) = self.twins.get_mut(&trial) {
                twin.submit(case.journal)?;
                let run = Run::of(twin, trial.manner());
                if !run.agrees_with(case.plain) {
                    let twin = self.twins.remove(&trial);
                    return self.true_cause(Disagreement { trial, run }, twin, case).map(Some);
                }
            }
            if trial == Trial::Load {
                let mut loaded = self.setup.clone().restore(&Snapshot::from_bytes(saved)?)?;
                let run = Run::of(&mut loaded, Manner::Plain);
                if !run.agrees_with(case.plain) {
                    let found = Disagreement { trial, run };
                    return self.true_cause(found, Some(loaded), case).map(Some);
                }
                if !loaded.world.opaques.is_empty() && case.tick.is_multiple_of(LOADED_TICKS) {
                    self.twins.insert(trial, loaded);
                }
            }
        }
        Ok(None)
    }
}
