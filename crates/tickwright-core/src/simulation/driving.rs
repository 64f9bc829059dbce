//! Running a simulation on another machine's word, or for other machines.
//!
//! `run_ticks` suits one machine: it uses what is pending, halts when a tick fails, and tells the bus
//! which events no longer happened as soon as it returns. A driver that predicts wants none of those. It
//! gives each tick's whole journal, expects some predicted ticks to fail, and runs many ticks again, one
//! call at a time, before it knows which events are gone. So here each of those is a call of its own.

use super::{History, Simulation};
use crate::error::error;
use crate::events::{Audience, PackedEvent};
use crate::journal::{Journal, SeatInputs};
use crate::matching::EarlierReports;
use crate::{Entity, Result, panics};

/// For a [network driver](crate::netcode).
impl Simulation {
    /// Runs the next tick with a journal. After a rewind this plays on, and drops the undone ticks'
    /// journals. So [take](crate::netcode::Pending::take) what is pending before you rewind, or it is
    /// dropped with them. What is still pending goes into the tick too.
    ///
    /// Predicted events that a rewind has put in doubt are not cancelled until
    /// [`settle_events`](Self::settle_events), so call that after the last tick of a rollback.
    ///
    /// # Errors
    /// A tick that fails is undone and forgotten, and the simulation does not halt: a predicted tick may
    /// fail where the real one will not. If only event handlers fail, the tick stands, with no error.
    /// With history off a tick cannot be undone, so then the simulation does halt.
    pub fn run_journal(&mut self, journal: &Journal) -> Result {
        self.check_running()?;
        let tick = self.tick();
        // Only an edit can give a game that is over a new phase.
        if (self.is_over() && !journal.has_edits()) || tick == u64::MAX {
            return Err("the game is over".into());
        }
        self.future.clear();
        let outcome = self.submit(journal).and_then(|()| self.run_step(tick + 1, true));
        self.forget_if_failed(tick, outcome)
    }

    /// Runs so many ticks as [`run_journal`](Self::run_journal) would with an empty journal, but skips
    /// those that are [idle](crate::Rules::idle). It returns how many steps that took.
    ///
    /// # Errors
    /// It stops with an error if the game ends first, or if it has taken `most_steps`. A peer's word on
    /// how many ticks to run therefore costs no more than that.
    pub fn run_empty_journals(&mut self, ticks: u64, most_steps: u32) -> Result<u32> {
        self.check_running()?;
        let end = self.tick().saturating_add(ticks);
        self.future.clear();
        let mut steps = 0;
        while self.tick() < end {
            if steps == most_steps || self.is_over() {
                return Err("the game is not idle, as it was on the server".into());
            }
            let tick = self.tick();
            let outcome = self.run_step(end, true);
            self.forget_if_failed(tick, outcome)?;
            steps += 1;
        }
        Ok(steps)
    }

    /// Deals with the outcome of a step that began at `tick`.
    fn forget_if_failed(&mut self, tick: u64, outcome: Result) -> Result {
        match outcome {
            Err(error) if self.tick() == tick => {
                if self.has_history() {
                    // Rewinding to the present ends the halt, and puts the tick's journal among the undone.
                    self.rewind_to(tick)?;
                    self.future.clear();
                }
                Err(error)
            }
            // The tick has been completed, so any error was only an event handler's.
            _ => Ok(()),
        }
    }

    /// Ends a rollback: cancels each predicted event that the ticks up to now have been run again
    /// without, and drains the bus.
    pub fn settle_events(&mut self) -> Result {
        self.run(|_| Ok(()))
    }

    /// Takes the events of the ticks that have run since the last call, to send them to a peer. None are
    /// kept until the first call, and from then on all are, so go on calling it.
    pub fn take_events(&mut self) -> Vec<PackedEvent> {
        self.tapped.replace(Vec::new()).unwrap_or_default()
    }

    /// Puts an event from a peer on the bus, as if this simulation had emitted it. Subscribers hear it at
    /// the next drain. No handler in the rules does.
    pub fn publish_event(&self, event: &PackedEvent, audience: Audience) {
        self.endpoint.publish(event, audience);
    }

    /// The entities that [teleported](crate::World::mark_teleported) in the last tick, in order.
    pub fn teleported(&self) -> &[Entity] {
        self.history.last_teleported()
    }

    /// The same in all the ticks since so many were complete, as far as history has those, in no order.
    pub fn teleported_since(&self, tick: u64) -> impl Iterator<Item = Entity> {
        self.history.teleported_since(tick)
    }

    /// Whether it keeps any [history](crate::Setup::history), and so can rewind or undo a failed tick.
    pub fn has_history(&self) -> bool {
        self.history.is_on()
    }

    /// The entities from this handle on are those that [`In`](crate::In) reports as spawned: the last
    /// step's, or before the first tick all of them.
    pub fn first_new_entity(&self) -> Entity {
        if self.tick() == 0 {
            return Entity(0);
        }
        Entity(self.history.counter_before_last_step().unwrap_or(self.world.counter))
    }

    /// Takes the world, as it has been edited, for the part of a server's world that a client can see at
    /// `tick`, and gets ready to predict from there. `last_inputs` are what the seats had before that, in
    /// order of seat.
    ///
    /// From now on the world [is partial](crate::World::is_partial), and spawns are
    /// [provisional](Entity::is_provisional). History starts again here.
    ///
    /// # Errors
    /// Provisional handles start again too, so it is an error if any has been given out since the last
    /// call and not rewound. So is an input that is not the game's. Nothing has then changed.
    pub fn begin_partial_prediction(&mut self, tick: u64, last_inputs: &SeatInputs) -> Result {
        if self.history.prediction().is_some() {
            return Err(error!(Argument, "a prediction is under way; end that one first"));
        }
        let world = &mut self.world;
        if world.counter > Entity::PROVISIONAL {
            return Err(error!(Argument, "the world has predicted spawns; rewind to before them"));
        }
        for (_, input) in last_inputs {
            input.check_as_input(world)?;
        }
        world.counter = Entity::PROVISIONAL;
        world.is_provisional = true;
        if let Some(apply) = world.book.input.as_ref().map(|input| input.apply) {
            apply(world, last_inputs)?;
        }
        self.restart_history_at(tick, EarlierReports::Dropped)
    }

    /// Makes the world, as it has been written from outside, the boundary of `tick` and the first in the
    /// history. Monitors report what was written.
    pub(crate) fn restart_history_at(&mut self, tick: u64, earlier: EarlierReports) -> Result {
        debug_assert!(self.history.prediction().is_none(), "a prediction is not written over");
        self.settle_monitors(earlier);
        // Opaque state was not written with the rest, so it is made again from what was.
        self.rebuild_opaques()?;
        self.world.tick.number = tick;
        self.restart_history();
        Ok(())
    }

    pub(super) fn settle_monitors(&mut self, earlier: EarlierReports) {
        let world = &mut self.world;
        let book = &world.book;
        book.monitors.settle_with(
            earlier,
            &mut world.store,
            &book.columns,
            &mut world.scratch.runs,
        );
    }

    pub(super) fn rebuild_opaques(&mut self) -> Result {
        let world = &self.world;
        let rebuild = || world.book.opaques.iter().map(|opaque| (opaque.rebuild)(world)).collect();
        self.world.opaques = panics::catch(rebuild).map_err(panics::Panic::into_error)?;
        Ok(())
    }

    /// Forgets every tick, and makes the world as it is the first boundary.
    pub(super) fn restart_history(&mut self) {
        self.history = History::new(self.history.depth());
        self.edited = false;
        self.future.clear();
        self.begin_history();
    }
}
