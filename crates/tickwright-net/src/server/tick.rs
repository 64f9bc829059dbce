//! Running one tick with what the clients have sent for it.

use tickwright_core::__net::{self, SeatInputs};
use tickwright_core::{Command, Controls, Error, ErrorKind, Idle, Result, World};

use super::member::{Member, Presence};
use super::{Server, guarded, round};
use crate::error::one_line;
use crate::protocol::Order;
use crate::sharing::Lag;
use crate::state::Scene;
use crate::{Farewell, Reason, limits};

/// Whose commands a step takes.
#[derive(Clone, Copy, PartialEq)]
pub enum Taking {
    Everything,
    /// Within a leap nothing new has come from the members.
    TheHostsOwn,
}

/// What the members bring to a tick.
#[derive(Default)]
struct Agenda {
    commands: Vec<Due>,
    inputs: SeatInputs,
    /// How each member will stand once it has run.
    outcomes: Vec<Outcome>,
}

/// A command that a member gave, or that was given for it.
struct Due {
    ticket: u128,
    command: Command,
    /// As it was sent, if it was.
    sent: Option<Command>,
}

struct Outcome {
    ticket: u128,
    handled: u64,
    is_in_the_world: bool,
}

impl Server {
    /// Runs a tick, or skips at most so many, and says how many have passed.
    pub(super) fn run_step(&mut self, most: u64, taking: Taking) -> Result<u64> {
        let tick = self.simulation.tick();
        let outcome = self.try_step(most, taking);
        self.reached = round::progress(&self.simulation);
        outcome?;
        let passed = self.simulation.tick() - tick;
        self.hosting.ticks = self.hosting.ticks.map(|left| left - passed);
        Ok(passed)
    }

    fn try_step(&mut self, most: u64, taking: Taking) -> Result {
        let tick = self.simulation.tick();
        self.empty_unclaimed_seats();
        let most = self.feed_bots()?.ticks_from(tick).clamp(1, most);
        let mut agenda = Agenda::default();
        // Those who leave go first, since a newcomer may have been given their seat.
        let mut tickets: Vec<_> =
            self.members.keys().copied().filter(|_| taking == Taking::Everything).collect();
        tickets.sort_by_key(|ticket| !self.members[ticket].is_done());
        tickets.into_iter().for_each(|ticket| self.gather(ticket, &mut agenda));

        let commands = agenda.commands.iter().map(|due| due.command.clone()).collect();
        self.simulation.submit(&__net::journal(commands, std::mem::take(&mut agenda.inputs)))?;
        while let Err(error) = self.simulation.step(most) {
            if self.simulation.tick() > tick {
                // It stands, and only its event handlers failed.
                tracing::error!("{error}");
                break;
            }
            let Some(place) = __net::failed_command(&self.simulation) else { return Err(error) };
            self.simulation.resume()?;
            // The members' commands come first, and then the host's own and its bots'.
            match place < agenda.commands.len() {
                true => self.blame(&mut agenda, place, &error),
                false => tracing::error!("a command of the host's was dropped: {error}"),
            }
        }
        // Only now, so that a checkpoint after a failure does not count what never ran.
        for Outcome { ticket, handled, is_in_the_world } in agenda.outcomes {
            let member = self.members.get_mut(&ticket).expect("members go only between ticks");
            member.standing.handled = handled;
            member.standing.has_joined = is_in_the_world;
        }
        self.sweep_members();
        self.unsent_ticks += 1;
        self.note_happenings(tick);
        Ok(())
    }

    /// It gives how long they are all idle.
    fn feed_bots(&mut self) -> Result<Idle> {
        let mut idle = Idle::Always;
        for (seat, bot) in &mut self.bots {
            if !self.members.values().any(|member| member.seats.contains(seat)) {
                bot.feed(&mut Controls::new(&mut self.simulation, *seat))?;
                idle = idle.min(bot.idle(self.simulation.world()));
            }
        }
        Ok(idle)
    }

    /// Adds a member's part of the tick.
    fn gather(&mut self, ticket: u128, agenda: &mut Agenda) {
        let world = self.simulation.world();
        let member = self.members.get_mut(&ticket).expect("it is a member");
        let (tick, mut handled) = (world.tick().number(), member.standing.handled);
        let mut add = |command, sent| agenda.commands.push(Due { ticket, command, sent });
        if !member.standing.has_joined {
            for (seat, data) in &member.standing.seats {
                add(__net::join(*seat, data.clone()), None);
            }
        }
        for _ in 0..limits::COMMANDS_PER_TICK {
            let Some(order) = member.next_order(self.round, tick, self.now) else { break };
            handled = order.number;
            let verdict = resolve(&order, self.round, member, world, self.scene.as_ref());
            let verdict = verdict.and_then(|command| {
                if command.get::<Lag>().is_none() {
                    let mut checks = self.hosting.command_checks.iter_mut();
                    guarded(|| checks.try_for_each(|check| check(world, &command)))?;
                }
                Ok(command)
            });
            match verdict {
                Ok(command) => add(command, Some(order.command)),
                Err(why) => {
                    self.counts.rejected += 1;
                    member.reject(&mut self.gate, order.command, why.to_string());
                }
            }
        }

        // A leap passes over ticks whose inputs are never taken.
        member.inputs.retain(|own, _| *own >= tick);
        let inputs = member.inputs.remove(&tick).unwrap_or_default();
        if member.is_done() {
            member.seats.iter().for_each(|seat| add(__net::leave(*seat), None));
        } else {
            agenda.inputs.extend(inputs.into_iter().filter(|(seat, input)| {
                let mut checks = self.hosting.input_checks.iter_mut();
                guarded(|| Ok(checks.all(|check| check(world, *seat, input)))).unwrap_or(false)
            }));
        }
        agenda.outcomes.push(Outcome { ticket, handled, is_in_the_world: !member.is_done() });
    }

    /// Tells a member that its command made the tick fail.
    fn blame(&mut self, agenda: &mut Agenda, place: usize, error: &Error) {
        let Due { ticket, command, sent } = agenda.commands.remove(place);
        let seat = command.seat().map(|seat| seat.0);
        tracing::warn!("a command from seat {seat:?} was rejected: {}", one_line(error));
        self.counts.rejected += 1;
        // A panic's words were not written for a player, and may tell of what is hidden.
        let is_hiding = self.scene.as_ref().is_some_and(|scene| scene.policy.hides.is_some());
        let why = match error.kind() {
            ErrorKind::Panic if is_hiding => "its handling panicked",
            _ => error.message(),
        };

        let member = self.members.get_mut(&ticket).expect("it is a member");
        match sent {
            Some(sent) if member.failures.spend(self.now, 1.0) => {
                member.reject(&mut self.gate, sent, why.into());
            }
            Some(_) => {
                let (burst, rate) = (limits::FAILURES_AT_ONCE, limits::FAILURES_PER_SECOND);
                let units = format!("at once, and {rate} in a second");
                let farewell = Farewell::over("too many of its commands failed", burst, &units);
                self.expel(ticket, farewell, agenda, |due| due.sent.is_some());
            }
            None if command.joined().is_some() => {
                self.expel(ticket, Farewell::new(Reason::Refused, why), agenda, |_| true);
                agenda.outcomes.retain(|outcome| outcome.ticket != ticket);
            }
            None => {}
        }
    }

    /// Sends a member away, with its orders, and with those of its commands in the tick that `is_void`.
    fn expel(
        &mut self,
        ticket: u128,
        farewell: Farewell,
        agenda: &mut Agenda,
        is_void: impl Fn(&Due) -> bool,
    ) {
        if let Some(peer) = self.members[&ticket].peer() {
            self.dismiss(peer, farewell);
        }
        let member = self.members.get_mut(&ticket).expect("it is a member");
        member.set_presence(Presence::Leaving);
        member.drop_orders();
        for place in (0..agenda.commands.len()).rev() {
            if agenda.commands[place].ticket == ticket && is_void(&agenda.commands[place]) {
                agenda.commands.remove(place);
                __net::withdraw_command(&mut self.simulation, place);
            }
        }
    }

    /// Whether the next tick has every input that it waits for, after so many more seconds. One who
    /// keeps it waiting for long, or again and again, is dropped.
    pub(super) fn has_inputs(&mut self, seconds: f64) -> bool {
        let (tick, mut stalled, mut has_all) = (self.simulation.tick(), Vec::new(), true);
        for member in self.members.values_mut() {
            let is_late = member.awaited.is_some_and(|awaited| awaited <= tick)
                && !matches!(member.presence, Presence::Leaving);
            has_all &= !is_late;
            let is_too_often = is_late && !member.lateness.spend(self.now, seconds);
            let Some(peer) = member.peer().filter(|_| is_late) else {
                member.late_since = None;
                continue;
            };
            let since = *member.late_since.get_or_insert(self.now);
            if is_too_often || self.now - since > 2.0 * self.hosting.timeout {
                stalled.push(peer);
            }
        }
        let (most, units) = (2.0 * self.hosting.timeout, "s at a stretch, or half of the time");
        let farewell = || Farewell::over("it kept the others waiting for its input", most, units);
        stalled.into_iter().for_each(|peer| self.dismiss(peer, farewell()));
        has_all
    }
}

fn resolve(
    order: &Order,
    round: u32,
    member: &Member,
    world: &World,
    scene: Option<&Scene>,
) -> Result<Command> {
    if order.round != round {
        return Err("it was for a level that has ended".into());
    }
    let resolved = order.resolve(world, |named, found| {
        // Only what a client predicts can have had another number there.
        scene.is_none_or(|scene| {
            member.has_seen(found)
                && (named == found || scene.policy.predicts(world, &member.seats, found))
        })
    });
    resolved.ok_or("what it names is gone, or out of sight".into())
}
