//! Running one tick with what the clients have sent for it.

use tickwright_core::__net::{self, SeatInputs};
use tickwright_core::{Command, Controls, Error, Result};

use super::feed::Feed;
use super::member::{Member, Presence};
use super::{Server, guarded};
use crate::protocol::{Order, ToClient};
use crate::sharing::Lag;
use crate::{Farewell, Reason, limits};

/// A command that a member gave, or that was given for it.
struct Due {
    ticket: u128,
    command: Command,
    /// As it was sent, if it was.
    sent: Option<Command>,
}

impl Server {
    pub(super) fn run_tick(&mut self) -> Result {
        let tick = self.simulation.tick();
        self.feed_bots()?;
        let (mut due, mut inputs, mut handled) = (Vec::new(), SeatInputs::new(), Vec::new());
        for ticket in self.members.keys().copied().collect::<Vec<_>>() {
            handled.push((ticket, self.gather(ticket, &mut due, &mut inputs)));
        }
        let commands = due.iter().map(|due| due.command.clone()).collect();
        self.simulation.submit(&__net::journal(commands, inputs))?;
        while let Err(error) = self.simulation.run_ticks(1) {
            match __net::failed_command(&self.simulation) {
                _ if self.simulation.tick() > tick => {
                    // It stands, and only its event handlers failed.
                    tracing::error!("{error}");
                    break;
                }
                None => return Err(error),
                // The members' commands come first, and then the host's own and its bots'.
                Some(place) if place < due.len() => self.blame(due.remove(place), &error),
                Some(_) => tracing::error!("a command of the host's was dropped: {error}"),
            }
            self.simulation.resume()?;
        }
        // Only now, so that a checkpoint after a failure does not count what never ran.
        for (ticket, (handled, has_left)) in handled {
            let standing =
                &mut self.members.get_mut(&ticket).expect("members go only between ticks").standing;
            (standing.handled, standing.has_joined) = (handled, !has_left);
        }
        self.sweep_members();
        self.follow_tick(tick);
        Ok(())
    }

    fn feed_bots(&mut self) -> Result {
        for (seat, bot) in &mut self.hosting.bots {
            if !self.members.values().any(|member| member.seats.contains(seat)) {
                bot.feed(&mut Controls::new(&mut self.simulation, *seat))?;
            }
        }
        Ok(())
    }

    /// Adds a member's part of the tick. It gives the number of its last order, and whether it leaves.
    fn gather(&mut self, ticket: u128, due: &mut Vec<Due>, inputs: &mut SeatInputs) -> (u64, bool) {
        let (world, member) =
            (self.simulation.world(), self.members.get_mut(&ticket).expect("it is a member"));
        let (tick, mut handled) = (world.tick().number(), member.standing.handled);
        let joins = member.standing.seats.iter().filter(|_| !member.standing.has_joined);
        due.extend(joins.map(|(seat, data)| Due {
            ticket,
            command: __net::join(*seat, data.clone()),
            sent: None,
        }));

        for _ in 0..limits::COMMANDS_PER_TICK {
            let Some(order) = member.next_order(self.round, tick) else { break };
            handled = order.number;
            let verdict = resolve(&order, self.round, member, world).and_then(|command| {
                let mut checks = self
                    .hosting
                    .command_checks
                    .iter_mut()
                    .filter(|_| command.get::<Lag>().is_none());
                guarded(|| checks.try_for_each(|check| check(world, &command))).map(|()| command)
            });
            match verdict {
                Ok(command) => due.push(Due { ticket, command, sent: Some(order.command) }),
                Err(why) => {
                    self.counts.rejected += 1;
                    let message =
                        ToClient::Rejected { command: order.command, why: why.to_string() };
                    member
                        .connection()
                        .into_iter()
                        .for_each(|own| self.gate.send(own.peer, &message.encode()));
                }
            }
        }

        let has_left = matches!(member.presence, Presence::Leaving) && !member.has_orders();
        let own = member.inputs.remove(&tick).filter(|_| !has_left).unwrap_or_default();
        inputs.extend(own.into_iter().filter(|(seat, input)| {
            let mut checks = self.hosting.input_checks.iter_mut();
            guarded(|| Ok(checks.all(|check| check(world, *seat, input)))).unwrap_or(false)
        }));
        let leaves = member.seats.iter().filter(|_| has_left);
        due.extend(leaves.map(|seat| Due { ticket, command: __net::leave(*seat), sent: None }));
        (handled, has_left)
    }

    /// Tells a member that its command made the tick fail.
    fn blame(&mut self, Due { ticket, command, sent }: Due, error: &Error) {
        tracing::warn!(
            "a command from seat {:?} was rejected: {}",
            command.seat().map(|seat| seat.0),
            error.to_string().escape_debug()
        );
        self.counts.rejected += 1;
        let member = self.members.get_mut(&ticket).expect("it is a member");
        let Some(peer) = member.connection().map(|own| own.peer) else { return };
        let is_within_limit = member.failures.spend(self.now, 1.0);
        match sent {
            None => self.dismiss(peer, Farewell::new(Reason::Refused, error.message())),
            Some(_) if !is_within_limit => {
                self.dismiss(peer, Farewell::new(Reason::Limit, "too many of its commands failed"));
            }
            Some(command) => self
                .gate
                .send(peer, &ToClient::Rejected { command, why: error.message().into() }.encode()),
        }
    }

    /// Whether the next tick has every input that it waits for. One who keeps it waiting is dropped.
    pub(super) fn has_inputs(&mut self) -> bool {
        let (tick, mut stalled, mut has_all) = (self.simulation.tick(), Vec::new(), true);
        for member in self.members.values_mut() {
            let is_late = member.awaited.is_some_and(|awaited| awaited <= tick)
                && !matches!(member.presence, Presence::Leaving);
            member.late_since = member
                .late_since
                .or(Some(self.now))
                .filter(|_| is_late && member.connection().is_some());
            has_all &= !is_late;
            if member.late_since.is_some_and(|since| self.now - since > 2.0 * self.hosting.timeout)
            {
                stalled.extend(member.connection().map(|own| own.peer));
            }
        }
        let farewell = Farewell::new(Reason::Limit, "it kept the others waiting for its input");
        stalled.into_iter().for_each(|peer| self.dismiss(peer, farewell.clone()));
        has_all
    }
}

fn resolve(
    order: &Order,
    round: u32,
    member: &Member,
    world: &tickwright_core::World,
) -> Result<Command> {
    if order.round != round {
        return Err("it was for a level that has ended".into());
    }
    let is_known = |entity| match member.connection().map(|own| &own.feed) {
        Some(Feed::State(updates)) => updates.outlook.has_seen(entity),
        _ => true,
    };
    order.resolve(world, is_known).ok_or("what it names is gone, or out of sight".into())
}
