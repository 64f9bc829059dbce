//! Running ticks.

use std::mem::swap;

use super::Simulation;
use crate::error::{Error, Result, error};
use crate::panics;
use crate::time::{Idle, Stage};
use crate::world::{OnError, Rulebook, Site, SystemSpec, World};

/// How a tick went that was not undone.
#[derive(Default)]
pub(super) struct Report {
    handler_errors: Vec<Error>,
    /// The command that is being handled.
    command: Option<usize>,
}

/// Running.
impl Simulation {
    /// Runs a count of ticks, and returns how many ran: fewer only if the game ends.
    ///
    /// Ticks in which everything is [idle](crate::Rules::idle) are skipped in one step. After a
    /// rewind this plays on, and drops the undone ticks' journals.
    ///
    /// # Errors
    /// A tick that fails is undone, and the simulation then halts: see [`resume`](Self::resume).
    /// If only event handlers fail, the tick stands, and their errors end the run together.
    pub fn run_ticks(&mut self, count: u64) -> Result<u64> {
        self.run_steps(count, u64::MAX)
    }

    /// Like [`run_ticks`](Self::run_ticks), but takes one step only: it runs one tick, or skips as
    /// many as are idle, up to `most`.
    pub fn step(&mut self, most: u64) -> Result<u64> {
        self.run_steps(most, 1)
    }

    fn run_steps(&mut self, count: u64, mut steps: u64) -> Result<u64> {
        self.check_running()?;
        let start = self.tick();
        if start == u64::MAX && count > 0 {
            return Err(error!(Limit, "ticks are counted in 64 bits, and there are no more"));
        }
        let end = start.saturating_add(count);
        if count > 0 {
            // What is waiting on the bus is for the first of these ticks.
            self.endpoint.bus.drain()?;
            self.future.clear();
        }
        self.run(|sim| {
            while steps > 0 && sim.tick() < end && !sim.is_over() {
                sim.collect_events();
                sim.run_step(end, true)?;
                steps -= 1;
            }
            Ok(sim.tick() - start)
        })
    }

    /// Brackets a run of ticks, however it ends, with telling the outside what no longer happened.
    pub(super) fn run<R>(&mut self, ticks: impl FnOnce(&mut Self) -> Result<R>) -> Result<R> {
        let outcome = ticks(self);
        // A game that is over will not get to the ticks that were undone.
        let passed = if self.is_over() { u64::MAX } else { self.tick() };
        self.event_log.cancel_lapsed(passed, &self.endpoint);
        let published = self.publish();
        outcome.and_then(|ran| published.map(|()| ran))
    }

    /// Runs one tick, or skips to no later than `end`. Only a tick that is run `aloud` is heard of
    /// outside: the others rebuild opaque state for ticks that already stand.
    pub(super) fn run_step(&mut self, end: u64, aloud: bool) -> Result {
        if self.edited || self.pending.has_edits() {
            self.world.store.compact();
        }
        if std::mem::take(&mut self.edited) {
            self.pending.edits = self.world.edits();
        }
        let idle_until = match self.is_busy() || (aloud && self.endpoint.has_undelivered()) {
            true => 0,
            false => panics::catch(|| self.idle_until(end))
                .map_err(|panic| self.fail(panic.into_error(), None))?,
        };
        let idle_ticks = idle_until.saturating_sub(self.tick());
        if idle_ticks > 0 {
            self.metrics.ticks_skipped += idle_ticks;
            self.seal(idle_ticks);
            return Ok(());
        }

        let (book, tick, mut report) = (self.world.book.clone(), self.tick(), Report::default());
        if !self.history.is_on() && !self.probes.want_deltas() {
            self.world.store.set_recording(false);
        }
        if let Err(error) = self.run_rules(&book, &mut report) {
            return Err(self.fail(error, report.command.or(panics::take_command())));
        }

        book.monitors.settle(&mut self.world.store, &book.columns, &mut self.world.scratch.runs);
        self.metrics.ticks_run += 1;
        self.seal(1);
        self.world.store.set_recording(true);
        if !aloud {
            self.world.outbox.clear();
            return Ok(());
        }
        self.world.drop_unsimulated_events();
        self.tapped.iter_mut().for_each(|tapped| tapped.extend_from_slice(&self.world.outbox));
        self.event_log.record(tick, &mut self.world.outbox, &self.endpoint);
        let published = self.publish();
        self.judge_handlers(tick, report.handler_errors).and(published)
    }

    /// Runs the game's part of a tick, which is then either to be sealed or to be undone.
    pub(super) fn run_rules(&mut self, book: &Rulebook, report: &mut Report) -> Result {
        swap(&mut self.world.commands, &mut self.pending.commands);
        self.world.origins.begin_tick();
        let outcome = panics::catch(|| self.run_stages(book, report));
        self.world.origins.end_tick();
        swap(&mut self.world.commands, &mut self.pending.commands);
        outcome.unwrap_or_else(|panic| Err(panic.into_error()))
    }

    /// The order of a tick.
    fn run_stages(&mut self, book: &Rulebook, report: &mut Report) -> Result {
        let name = self.world.name.clone();
        let site = Site { simulation: &name, tick: self.tick(), system: "", policy: book.on_error };
        let spawned_before = self.world.counter;
        let before = |stage| book.systems.partition_point(|system| system.stage < stage);
        let (earlier, last) = book.systems.split_at(before(Stage::Last));
        let (logic, physics) = earlier.split_at(before(Stage::Physics));

        self.probed("commands", |sim| sim.take_in(book, &site, report))?;
        logic.iter().try_for_each(|system| self.run_system(system, &site))?;
        self.probed("behaviours", |sim| sim.world.update_behaviours(book, &site, spawned_before))?;
        physics.iter().try_for_each(|system| self.run_system(system, &site))?;
        self.probed("events", |sim| sim.world.drain_events(book, &mut report.handler_errors));
        self.probed("phase", |sim| sim.world.run_phase(book, &site, None))?;
        last.iter().try_for_each(|system| self.run_system(system, &site))
    }

    fn take_in(&mut self, book: &Rulebook, site: &Site<'_>, report: &mut Report) -> Result {
        for index in 0..self.world.commands.len() {
            let command = self.world.commands[index].clone();
            report.command = Some(index);
            self.world.admit_command(&command);
            if !command.is_seat_change() {
                self.world.run_phase(book, site, Some(&command))?;
            }
        }
        report.command = None;
        let Some(input) = &book.input else { return Ok(()) };
        (input.apply)(&mut self.world, &self.pending.inputs)?;
        self.world.forget_leavers();
        Ok(())
    }

    fn run_system(&mut self, system: &SystemSpec, site: &Site<'_>) -> Result {
        if self.world.tick.is_predicted && !system.is_predicted {
            return Ok(());
        }
        self.probed(&system.name, |sim| {
            sim.world.origins.enter(system.key, 0);
            let site = Site { system: &system.name, ..*site };
            let outcome =
                panics::with_system(&system.name, None, || (system.run)(&mut sim.world, &site));
            outcome.map(|()| _ = panics::take_command())
        })
    }

    /// Whether the next tick has to run, whatever the rules say.
    fn is_busy(&self) -> bool {
        let (world, book) = (&self.world, &*self.world.book);
        book.systems.iter().any(|system| system.idle.is_none())
            || world.trace.as_ref().is_some_and(|trace| trace.is_restless)
            || !self.pending.is_empty()
            || !world.queued_events().is_empty()
            || book.monitors.are_pending(&world.store)
    }

    /// The number of the first tick in which the rules may do anything, up to `end`. This runs the game's
    /// code.
    fn idle_until(&mut self, end: u64) -> u64 {
        let (now, world) = (self.tick(), &mut self.world);
        if world.book.input.as_ref().is_some_and(|input| !(input.is_steady)(world)) {
            return now;
        }
        let narrow = |world: &mut World, idle: Idle| {
            world.idle_horizon = world.idle_horizon.min(now + idle.ticks_from(now));
        };
        world.idle_horizon = end;
        narrow(world, world.phase_idle().min(world.behaviours_idle()));
        for at in 0..world.book.systems.len() {
            let SystemSpec { name, idle, .. } = &world.book.systems[at];
            if let Some(idle) = idle.as_ref().filter(|_| world.idle_horizon > now) {
                narrow(world, panics::with_system(name, None, || idle(world)));
            }
        }
        world.idle_horizon
    }

    fn judge_handlers(&self, tick: u64, errors: Vec<Error>) -> Result {
        if errors.is_empty() {
            return Ok(());
        }
        let errors: Vec<_> =
            errors.into_iter().map(|error| error.during(self.name(), tick)).collect();
        if self.world.book.on_error == OnError::Log {
            errors.iter().for_each(|error| tracing::error!("{error}"));
            return Ok(());
        }
        let error = error!(Handlers, "the tick completed, but its events did not all go well");
        Err(error.during(self.name(), tick).caused_by(errors))
    }
}
