//! Phases: the stack of game states, such as lobby, battle and result.

use crate::error::Result;
use crate::journal::Command;
use crate::registry::{Message, PHASES};
use crate::state::{Packed, State, TypeKey};
use crate::time::Idle;
use crate::world::{Cause, PhaseRun, PhaseSpec, Rulebook, Site, Transition, World};

/// A stage of a game. Phases form a stack, and the top one handles commands and ticks.
///
/// When the stack becomes empty the game is over. A game that never pushes one runs until it is
/// stopped.
///
/// ```
/// # use tickwright_core::*;
/// #[derive(State, Clone)]
/// struct Countdown(u32);
///
/// impl Phase for Countdown {
///     fn tick(&mut self, _: &mut World) -> Result<Next> {
///         self.0 -= 1;
///         Ok(if self.0 == 0 { Next::done() } else { Next::stay() })
///     }
/// }
///
/// let mut sim = Simulation::new("launch", TickRate::hz(60), Rules::new().first_phase(Countdown(3)))?;
/// assert_eq!(sim.run_ticks(100)?, 3);
/// assert!(sim.is_over());
/// # Ok::<(), Error>(())
/// ```
pub trait Phase: State {
    /// Handles one of the tick's commands, at its start. An error fails the tick, so a command
    /// that a player had no right to give is best ignored, or answered with an event.
    fn command(&mut self, _world: &mut World, _command: &Command) -> Result<Next> {
        Ok(Next::stay())
    }

    /// Runs at the end of each tick.
    fn tick(&mut self, _world: &mut World) -> Result<Next> {
        Ok(Next::stay())
    }

    /// Says when [`tick`](Self::tick) has nothing to do. See [`Rules::idle`](crate::Rules::idle).
    fn idle(&self, _world: &World) -> Idle {
        Idle::No
    }
}

/// What a [`Phase`] wants done with the stack.
#[must_use]
pub struct Next(Transition);

impl Next {
    /// Nothing.
    pub fn stay() -> Self {
        Self(Transition { pops: false, push: None })
    }

    /// Pops this phase.
    pub fn done() -> Self {
        Self(Transition { pops: true, push: None })
    }

    /// Pushes another on top of this one.
    pub fn push(phase: impl Phase) -> Self {
        Self(Transition { pops: false, push: Some(Box::new(|world| world.push_phase(phase))) })
    }

    /// Pops this phase, then pushes another.
    pub fn replace(phase: impl Phase) -> Self {
        Self(Transition { pops: true, ..Self::push(phase).0 })
    }
}

#[derive(State, Clone, Default)]
#[state(name = "tickwright::Phases")]
pub struct Phases {
    pub stack: Vec<Packed>,
    /// Tells a game that is over from one that has no phases.
    started: bool,
}

impl Rulebook {
    pub(super) fn add_phase<P: Phase>(&mut self) {
        self.add_message::<P>(Message::Phase);
        let spec = PhaseSpec {
            run: |packed, world, command| {
                let mut phase = packed.unpack::<P>()?;
                let next = match command {
                    Some(command) => phase.command(world, command),
                    None => phase.tick(world),
                };
                Ok(PhaseRun { state: Packed::new(&phase), transition: next.map(|next| next.0) })
            },
            idle: |packed, world| packed.unpack::<P>().map_or(Idle::No, |phase| phase.idle(world)),
        };
        self.phases.insert(TypeKey::of::<P>(), spec);
    }
}

/// Phases.
impl World {
    /// Puts a phase on top of the stack.
    pub fn push_phase<P: Phase>(&mut self, phase: P) -> Result {
        let packed = self.book.types.pack(Message::Phase, &phase)?;
        let phases = self.builtin_mut::<Phases>(PHASES);
        phases.stack.push(packed);
        phases.started = true;
        Ok(())
    }

    /// A copy of the top phase, if it is a `P`.
    pub fn phase<P: Phase>(&self) -> Option<P> {
        self.phases().stack.last()?.get()
    }

    /// The name of the top phase's type.
    pub fn phase_name(&self) -> Option<&str> {
        Some(self.book.types.name(self.phases().stack.last()?.key()))
    }

    pub(crate) fn phases(&self) -> &Phases {
        self.builtin(PHASES)
    }

    pub(crate) fn is_over(&self) -> bool {
        self.have_phases_ended() || self.exit().is_some()
    }

    fn have_phases_ended(&self) -> bool {
        self.phases().started && self.phases().stack.is_empty()
    }

    /// Has a game whose last phase is done go on, in the rules' first phase if they have one.
    pub(crate) fn restart_phases_if_ended(&mut self) -> Result {
        if !self.have_phases_ended() {
            return Ok(());
        }
        *self.builtin_mut(PHASES) = Phases::default();
        let book = self.book.clone();
        let mut first_phases = book.starts.iter().filter(|start| start.resource.is_none());
        first_phases.try_for_each(|start| (start.run)(self))
    }

    pub(crate) fn phase_idle(&self) -> Idle {
        let top = self.phases().stack.last();
        top.map_or(Idle::Always, |top| (self.book.phases[&top.key()].idle)(top, self))
    }

    /// Has the top phase handle the command, or else tick.
    pub(crate) fn run_phase(
        &mut self,
        book: &Rulebook,
        site: &Site<'_>,
        command: Option<&Command>,
    ) -> Result {
        let Some(old) = self.phases().stack.last().cloned() else { return Ok(()) };
        // The phase may push others above itself while it runs.
        let place = self.phases().stack.len() - 1;
        let site = Site { system: book.types.name(old.key()), ..*site };
        self.origins.enter(old.key().0, 0);
        self.set_cause(command.map_or(Cause::Nobody, |command| Cause::Sender(command.seat)));
        let run = |world: &mut World| {
            let PhaseRun { state, transition } =
                (book.phases[&old.key()].run)(&old, world, command)?;
            if state != old {
                world.builtin_mut::<Phases>(PHASES).stack[place] = state;
            }
            let Transition { pops, push } = transition?;
            if pops {
                world.builtin_mut::<Phases>(PHASES).stack.remove(place);
            }
            match push {
                Some(push) => push(world),
                None => Ok(()),
            }
        };
        site.judge(self.acting_as(site.system, None, run))
    }
}
