//! Running one tick with what the clients have sent for it.

use tickwright_core::__net::{self, Culprit, SeatInputs};
use tickwright_core::{Command, Controls, Error, ErrorKind, Idle, Occupant, Result, Seat, World};

use super::member::{Member, Presence};
use super::{Server, guarded};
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

/// What everyone brings to a tick.
#[derive(Default)]
struct Agenda {
    commands: Vec<Due>,
    inputs: SeatInputs,
    /// How each member will stand once it has run.
    outcomes: Vec<Outcome>,
}

struct Due {
    /// That of the member who gave it, or for whom it was given. The host and its bots have none.
    ticket: Option<u128>,
    turn: Turn,
    command: Command,
    /// As it was sent, if it was.
    sent: Option<Command>,
}

/// When in a tick a sender's commands run.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Turn {
    /// Those who leave go first, since a newcomer may have been given their seat.
    Leaving,
    /// The rest go by a lot that is drawn for each tick.
    Drawn(u64),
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
        // A rewind to be rid of a culprit is left for the next turn to find.
        self.reached.tick = self.simulation.tick();
        outcome?;
        // Without an earlier culprit, the game may have ended before this tick.
        let passed = self.simulation.tick().saturating_sub(tick);
        self.hosting.ticks = self.hosting.ticks.map(|left| left - passed);
        Ok(passed)
    }

    fn try_step(&mut self, most: u64, taking: Taking) -> Result {
        let tick = self.simulation.tick();
        if taking == Taking::Everything {
            self.tend_unclaimed_seats();
        }
        let hosts_own = __net::count_commands(&mut self.simulation);
        let most = self.feed_bots()?.ticks_from(tick).clamp(1, most);
        let mut agenda = Agenda::default();
        for (place, command) in __net::take_commands(&mut self.simulation).into_iter().enumerate() {
            // The host is one sender, whichever seats it speaks for, and each bot is another.
            let sender = command.seat().filter(|_| place >= hosts_own);
            let turn = Turn::Drawn(__net::tie_rank(self.simulation.world(), sender));
            agenda.commands.push(Due { ticket: None, turn, command, sent: None });
        }
        if taking == Taking::Everything {
            for ticket in self.members.keys().copied().collect::<Vec<_>>() {
                self.gather(ticket, &mut agenda);
            }
        }
        // The sort is stable, so each sender's commands stay in their order.
        agenda.commands.sort_by_key(|due| due.turn);

        let commands = agenda.commands.iter().map(|due| due.command.clone()).collect();
        self.simulation.submit(&__net::journal(commands, std::mem::take(&mut agenda.inputs)))?;
        while let Err(error) = self.simulation.step(most) {
            if self.simulation.tick() > tick {
                // It stands, and only its event handlers failed.
                tracing::error!("{error}");
                break;
            }
            match __net::resume_without_culprit(&mut self.simulation)? {
                Some((Culprit::Command(place), error)) => self.blame(&mut agenda, place, &error),
                Some((Culprit::Input(seat), error)) => self.blame_input(&mut agenda, seat, &error),
                Some((Culprit::Earlier(commands), error)) => {
                    self.blame_earlier(&mut agenda, commands, &error);
                }
                None => return Err(error),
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
                // It may be taking over from the player of a save.
                __net::update_seat(&mut self.simulation, *seat, Some(Occupant::FillerBot), false);
                let controls = Controls::new(&mut self.simulation, *seat);
                bot.feed(&mut controls.played_by(Occupant::FillerBot))?;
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
        let turn = if member.is_done() {
            Turn::Leaving
        } else {
            Turn::Drawn(__net::tie_rank(world, member.seats.first().copied()))
        };
        let mut add = |command, sent| {
            agenda.commands.push(Due { ticket: Some(ticket), turn, command, sent });
        };
        for (seat, data) in &member.standing.seats {
            if !member.standing.has_joined {
                let occupant = member.occupant.unwrap_or_default();
                __net::changes_for_joining(world, *seat, occupant).for_each(|own| add(own, None));
                add(__net::join(*seat, data.clone()), None);
            } else if turn != Turn::Leaving {
                let changes =
                    __net::changes_for_seat(world, *seat, member.occupant, member.is_away);
                changes.for_each(|change| add(change, None));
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
        // Events that came from the bus at the last moment follow the agenda.
        let due = (place < agenda.commands.len()).then(|| agenda.commands.remove(place));
        let Some(Due { ticket: Some(ticket), command, sent, .. }) = due else {
            tracing::error!("a command of the host's was dropped: {error}");
            return;
        };
        let seat = command.seat().map(|seat| seat.0);
        tracing::warn!("a command from seat {seat:?} was rejected: {}", one_line(error));
        self.counts.rejected += 1;
        let why = self.words_for_a_player(error);

        let member = self.members.get_mut(&ticket).expect("it is a member");
        match sent {
            Some(sent) if member.failures.spend(self.now, 1.0) => {
                member.reject(&mut self.gate, sent, why.into());
            }
            Some(_) => self.expel_for_failures(ticket, "commands", agenda),
            None if command.joined().is_some() => {
                self.expel(ticket, Farewell::new(Reason::Refused, why), agenda, |_| true);
                agenda.outcomes.retain(|outcome| outcome.ticket != ticket);
            }
            None => {}
        }
    }

    /// Tells their senders of commands that have been undone. The first made a later tick fail.
    fn blame_earlier(&mut self, agenda: &mut Agenda, commands: Vec<Command>, error: &Error) {
        for (nth, command) in commands.into_iter().enumerate() {
            let Some(seat) = command.seat() else { continue };
            let is_culprit = nth == 0;
            let why = if is_culprit {
                tracing::warn!("a command from seat {} was undone: {}", seat.0, one_line(error));
                self.words_for_a_player(error)
            } else {
                "it was undone with an earlier command, which made a tick fail"
            };
            self.counts.rejected += 1;
            let mut staying = self.members.iter_mut().filter(|(_, member)| !member.is_done());
            let sender = staying.find(|(_, member)| member.seats.contains(&seat));
            let Some((&ticket, member)) = sender else { continue };
            // Every client has to load the state again, so this costs far more than a rejection.
            if !is_culprit || member.failures.spend(self.now, limits::FAILURES_AT_ONCE / 2.0) {
                member.reject(&mut self.gate, command, why.into());
            } else {
                self.expel_for_failures(ticket, "commands", agenda);
            }
        }
    }

    /// A panic's words were not written for a player, and may tell of what is hidden.
    fn words_for_a_player<'a>(&self, error: &'a Error) -> &'a str {
        let is_hiding = self.scene.as_ref().is_some_and(|scene| scene.policy.hides.is_some());
        match error.kind() {
            ErrorKind::Panic if is_hiding => "its handling panicked",
            _ => error.message(),
        }
    }

    /// A seat's input has made the tick fail, and so counts as missing.
    fn blame_input(&mut self, agenda: &mut Agenda, seat: Seat, error: &Error) {
        tracing::warn!("an input from seat {} was dropped: {}", seat.0, one_line(error));
        let mut staying = self.members.iter_mut().filter(|(_, member)| !member.is_done());
        if let Some((&ticket, member)) = staying.find(|(_, member)| member.seats.contains(&seat))
            && !member.failures.spend(self.now, 1.0)
        {
            self.expel_for_failures(ticket, "inputs", agenda);
        }
    }

    fn expel_for_failures(&mut self, ticket: u128, of_what: &str, agenda: &mut Agenda) {
        let (burst, rate) = (limits::FAILURES_AT_ONCE, limits::FAILURES_PER_SECOND);
        let units = format!("at once, and {rate} in a second");
        let farewell = Farewell::over(&format!("too many of its {of_what} failed"), burst, &units);
        self.expel(ticket, farewell, agenda, |due| due.sent.is_some());
    }

    /// Sends a member away, with its orders and inputs, and with those of its commands in the tick that `is_void`.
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
        member.seats.iter().for_each(|seat| __net::withdraw_input(&mut self.simulation, *seat));
        for place in (0..agenda.commands.len()).rev() {
            if agenda.commands[place].ticket == Some(ticket) && is_void(&agenda.commands[place]) {
                agenda.commands.remove(place);
                __net::withdraw_command(&mut self.simulation, place);
            }
        }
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
