//! Input sync: running the server's ticks, and guessing at those that have yet to come.

use std::collections::{BTreeMap, VecDeque};

use tickwright_core::__net::{self, Correction, Packed, SeatInputs, Smoothing, Still};
use tickwright_core::{Confirm, Hash, Journal, Result, Seat, Simulation, Snapshot};

use super::DesyncReport;
use super::evidence::Evidence;
use super::outbox::{self, Outbox};
use crate::error::{error, malformed};
use crate::limits;
use crate::protocol::{Confirmed, Inputs};

/// The server's ticks that have yet to be run.
#[derive(Default)]
pub struct Queue {
    /// Each with how far the client's orders are then handled, and its size.
    ticks: VecDeque<(Confirmed, u64, usize)>,
    bytes: usize,
    /// How many ticks they come to.
    span: u64,
}

impl Queue {
    pub fn push(&mut self, bytes: &[u8], last_journal: &mut Vec<u8>, handled: u64) -> Result {
        let tick = Confirmed::decode(bytes, last_journal)?;
        self.bytes += last_journal.len();
        if tick.leap as f64 > limits::WARP_BATCHES_OWED * Simulation::MAX_WARP {
            return Err(malformed("a leap is longer than any that a server makes"));
        }
        self.span += tick.leap + 1;
        self.ticks.push_back((tick, handled, last_journal.len()));
        if self.ticks.len() > limits::CLIENT_QUEUE || self.bytes > limits::CLIENT_BYTES {
            return Err(error!(
                Limit,
                "the client cannot run the ticks as fast as the server does: over {} of them, or {} MiB, are waiting",
                limits::CLIENT_QUEUE,
                limits::CLIENT_BYTES >> 20
            ));
        }
        Ok(())
    }

    fn pop(&mut self) -> Option<(Confirmed, u64)> {
        let (tick, handled, size) = self.ticks.pop_front()?;
        self.bytes -= size;
        self.span -= tick.leap + 1;
        Some((tick, handled))
    }
}

pub struct Follower {
    round: u32,
    window: u32,
    fades: bool,
    /// How many ticks are final.
    pub confirmed: u64,
    pub queue: Queue,
    /// The ticks from there on that have been run on a guess.
    ahead: VecDeque<(Guess, Ran)>,
    /// The real inputs of the last final tick, and those of later ones that there is word of.
    last_inputs: SeatInputs,
    hints: BTreeMap<u64, SeatInputs>,
    /// Nothing is predicted until more ticks are final than this, since a guess has failed.
    stuck_at: Option<u64>,
    /// A final tick has failed here, so there is nothing to do but wait for the server's state.
    is_broken: bool,
    /// The tick that was shown when a rewind began, as it was.
    shown: Option<(u64, Still)>,
    evidence: Evidence,
    /// What is left of this frame's work.
    work: Work,
    pub rollbacks: u64,
}

/// The numbers of the client's own orders, and everyone's inputs.
type Guess = (Vec<u64>, SeatInputs);

struct Ran {
    journal: Journal,
    hash: Hash,
    state: Option<Snapshot>,
}

/// How many of the server's messages may be run, and how many steps within their leaps.
struct Work {
    messages: u32,
    steps: u32,
    /// After each so many messages the server is shown that the client is alive.
    stretch: u32,
}

pub const KEEP_ALIVES_PER_FRAME: u32 = 32;

impl Work {
    /// One who is far behind catches up over several frames.
    const OF_A_FRAME: Self = Self::new(limits::WINDOW_TICKS + 8, 4 * limits::WARP_BATCH_STEPS);
    /// Each step of a leap may have an input, and so a message.
    const OF_A_FRAME_OF_LEAPS: Self =
        Self::new(4 * limits::WARP_BATCH_STEPS, 4 * limits::WARP_BATCH_STEPS);
    const ANY: Self = Self::new(u32::MAX, u32::MAX);

    const fn new(messages: u32, steps: u32) -> Self {
        Self { messages, steps, stretch: messages / KEEP_ALIVES_PER_FRAME }
    }

    fn is_spent(&self) -> bool {
        self.messages == 0 || self.steps == 0
    }
}

impl Follower {
    pub fn new(
        sim: &mut Simulation,
        round: u32,
        window: u32,
        fades: bool,
        queue: Queue,
    ) -> Result<Self> {
        let (confirmed, evidence) = (sim.tick(), Evidence::new(sim.snapshot()));
        sim.confirm(Confirm::Before(confirmed))?;
        Ok(Self {
            round,
            window,
            fades,
            confirmed,
            queue,
            ahead: VecDeque::new(),
            last_inputs: Vec::new(),
            hints: BTreeMap::new(),
            stuck_at: None,
            is_broken: false,
            shown: None,
            evidence,
            work: Work::OF_A_FRAME,
            rollbacks: 0,
        })
    }

    /// How many ticks the server has said are final.
    pub fn heard(&self) -> u64 {
        self.confirmed.saturating_add(self.queue.span)
    }

    pub fn begin_frame(&mut self, is_leaping: bool) {
        self.work = if is_leaping { Work::OF_A_FRAME_OF_LEAPS } else { Work::OF_A_FRAME };
    }

    /// Whether more of the server's ticks have come than this frame could run.
    pub fn is_behind(&self) -> bool {
        self.work.is_spent() && !self.queue.ticks.is_empty()
    }

    /// The first tick that did not give the server's hash.
    pub fn bad_tick(&self) -> Option<u64> {
        self.evidence.fault.as_ref().map(|(tick, _)| *tick)
    }

    pub fn hint(&mut self, inputs: Inputs) {
        let wanted = self.confirmed..self.confirmed.saturating_add(limits::AHEAD_TICKS);
        for (tick, new) in inputs.by_tick().filter(|(tick, _)| wanted.contains(tick)) {
            let known = self.hints.entry(tick).or_default();
            if new.len() > known.len() {
                *known = new;
            }
        }
    }

    /// Brings the simulation as near to a boundary as what has come and the window allow.
    pub fn run_to(
        &mut self,
        sim: &mut Simulation,
        outbox: &mut Outbox,
        seats: &[Seat],
        goal: u64,
        keep_alive: &mut dyn FnMut(),
    ) -> Result {
        let goal = goal.max(sim.tick());
        self.confirm(sim, outbox, goal, keep_alive)?;
        if self.queue.ticks.is_empty() && !self.is_broken && self.stuck_at != Some(self.confirmed) {
            self.predict(
                sim,
                outbox,
                seats,
                goal.min(self.confirmed.saturating_add(self.window.into())),
            )?;
        }
        self.shown = None;
        __net::settle_events(sim).and(sim.confirm(Confirm::Before(self.confirmed)))
    }

    /// Runs all that has come, and takes back all that was a guess.
    pub fn finish(&mut self, sim: &mut Simulation, outbox: &mut Outbox) -> Result {
        self.work = Work::ANY;
        self.confirm(sim, outbox, u64::MAX, &mut || {})?;
        sim.confirm(Confirm::Before(self.confirmed))?;
        self.ahead.clear();
        sim.rewind_to(sim.tick().min(self.confirmed))
    }

    pub fn report(
        &self,
        sim: &mut Simulation,
        server: Option<&Snapshot>,
    ) -> Result<Option<DesyncReport>> {
        self.evidence.report(sim, server)
    }

    /// It stops at a boundary, or when it has done the frame's work.
    fn confirm(
        &mut self,
        sim: &mut Simulation,
        outbox: &mut Outbox,
        goal: u64,
        keep_alive: &mut dyn FnMut(),
    ) -> Result {
        while self.confirmed < goal
            && !self.work.is_spent()
            && let Some((tick, handled)) = self.queue.pop()
        {
            self.work.messages -= 1;
            if self.work.messages.is_multiple_of(self.work.stretch) {
                keep_alive();
            }
            let is_right =
                |(_, ran): &mut (Guess, Ran)| tick.leap == 0 && ran.journal == tick.journal;
            let ran = match self.ahead.pop_front_if(is_right) {
                Some((_, ran)) => Ok(ran),
                None if self.is_broken => Err("an earlier tick failed".into()),
                None => self.undo_from(sim, 0).and_then(|()| self.leap(sim, &tick)),
            };
            if self.evidence.fault.is_none() && !ran.as_ref().is_ok_and(|ran| ran.hash == tick.hash)
            {
                self.evidence.fault = Some((self.confirmed, ran.as_ref().err().cloned()));
            }
            self.is_broken = ran.is_err();
            self.last_inputs.clone_from(__net::inputs_of(&tick.journal));
            self.hints.remove(&self.confirmed);
            self.confirmed = self.confirmed.saturating_add(tick.leap + 1);
            outbox.settle(handled, self.confirmed);
            self.evidence.add(tick, ran.ok().and_then(|ran| ran.state));
        }
        Ok(())
    }

    fn predict(
        &mut self,
        sim: &mut Simulation,
        outbox: &Outbox,
        seats: &[Seat],
        goal: u64,
    ) -> Result {
        let mut others: BTreeMap<Seat, Packed> = self.last_inputs.iter().cloned().collect();
        for (at, tick) in (self.confirmed..goal).enumerate() {
            // A seat that gave an input is taken to give its stand-in next, so that a right guess is
            // the very journal that the server will send, and costs no rewind.
            others.values_mut().for_each(|input| *input = __net::predict_input(sim.world(), input));
            others.extend(self.hints.get(&tick).into_iter().flatten().cloned());
            others.retain(|seat, _| !seats.contains(seat));
            let inputs = others
                .iter()
                .map(|(seat, input)| (*seat, input.clone()))
                .chain(outbox.inputs_at(tick).iter().cloned());
            let round = self.round;
            let orders = || outbox.orders_at(round, tick, at == 0);
            let guess: Guess = (orders().map(|order| order.number).collect(), inputs.collect());
            if self.ahead.get(at).is_some_and(|(old, _)| *old == guess) {
                continue;
            }
            self.undo_from(sim, at)?;
            match self.run(sim, outbox::predicted(sim.world(), orders(), guess.1.clone())) {
                Ok(ran) => self.ahead.push_back((guess, ran)),
                Err(_) => {
                    self.stuck_at = Some(self.confirmed);
                    break;
                }
            }
        }
        Ok(())
    }

    /// Takes back the guesses from this one on.
    fn undo_from(&mut self, sim: &mut Simulation, first: usize) -> Result {
        if self.ahead.len() <= first {
            return Ok(());
        }
        if self.fades && self.shown.is_none() {
            self.shown = Some((sim.tick(), Still::of(sim)));
        }
        self.rollbacks += 1;
        self.ahead.truncate(first);
        sim.rewind_to(self.confirmed + first as u64)
    }

    /// Runs a final tick, after any that the server has leapt over.
    fn leap(&mut self, sim: &mut Simulation, tick: &Confirmed) -> Result<Ran> {
        if tick.leap == 0 {
            return self.run(sim, tick.journal.clone());
        }
        let steps = __net::run_unprompted(sim, tick.leap, limits::WARP_BATCH_STEPS)?;
        self.work.steps = self.work.steps.saturating_sub(steps);
        let ran = self.run(sim, tick.journal.clone())?;
        Ok(Ran { state: Some(sim.snapshot()), ..ran })
    }

    fn run(&mut self, sim: &mut Simulation, journal: Journal) -> Result<Ran> {
        __net::run_journal(sim, &journal)?;
        if let Some((_, wrong)) = self.shown.take_if(|(tick, _)| *tick == sim.tick()) {
            let right = Still::of(sim);
            Smoothing::of(sim).corrections.push(Correction { wrong, right, weight: 1.0 });
        }
        let state = sim.tick().is_multiple_of(Evidence::INTERVAL).then(|| sim.snapshot());
        Ok(Ran { journal, hash: sim.hash(), state })
    }
}
