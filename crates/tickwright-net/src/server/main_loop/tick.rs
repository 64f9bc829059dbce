//! Running one tick, with what everyone has sent for it.
//!
//! The server first makes a [`TickPlan`]. That has the commands of the host and its bots, and for each
//! client its joining or leaving, the commands that are due, and its inputs, all of them past the game's
//! checks. So that no seat always acts first, the senders go in an order that is drawn for each tick. The
//! plan is then submitted to the simulation as one journal.
//!
//! If the tick fails, `failed_tick.rs` finds whose fault that was, and it is run again without that. The
//! roster learns what was handled only once the tick stands.

use tickwright_core::netcode::SeatInputs;
use tickwright_core::{Command, Journal, Result, World};

use crate::protocol::NumberedCommand;
use crate::server::roster::{ClientId, Roster};
use crate::sharing::Lag;
use crate::{Server, limits};

/// Whose commands and inputs a step takes.
#[derive(Clone, Copy, PartialEq)]
pub enum Senders {
    Everyone,
    /// Within a batch of time warp nothing new has come from the clients.
    HostAndBots,
}

/// What goes into a tick.
#[derive(Default)]
pub struct TickPlan {
    /// Once they are submitted, each has the same index here as among the simulation's pending commands.
    pub commands: Vec<PlannedCommand>,
    inputs: SeatInputs,
    pub outcomes: Vec<ClientOutcome>,
}

pub struct PlannedCommand {
    /// The client that sent it, or for which the server made it. The host and its bots have none.
    pub client: Option<ClientId>,
    rank: Rank,
    pub command: Command,
    /// As the client sent it, before its entities were resolved. One that the server made has none.
    pub as_sent: Option<Command>,
}

/// When in a tick a sender's commands run.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    /// Those who leave go first, since a newcomer may have been given their seat.
    Leaving,
    /// The rest go by a lot that is drawn for each tick.
    Drawn(u64),
}

/// How a client will stand once the tick has run.
pub struct ClientOutcome {
    pub id: ClientId,
    last_handled: u64,
    has_joined: bool,
}

/// A client whose part of a plan is being made.
#[derive(Clone, Copy)]
struct Sender {
    id: ClientId,
    rank: Rank,
}

impl TickPlan {
    fn add(&mut self, sender: Sender, command: Command, as_sent: Option<Command>) {
        let Sender { id, rank } = sender;
        self.commands.push(PlannedCommand { client: Some(id), rank, command, as_sent });
    }

    /// Adds the commands that tell the world that a client has joined, or of a change in who is in its
    /// seats or in whether they are away.
    fn add_seat_changes(&mut self, sender: Sender, roster: &Roster, world: &World) {
        let client = roster.client(sender.id);
        let registration = client.registration();
        for (seat, join_data) in &registration.seats {
            if !registration.has_joined {
                let occupant = client.occupant().unwrap_or_default();
                for command in Command::to_join(world, *seat, occupant, join_data.clone()) {
                    self.add(sender, command, None);
                }
            } else if sender.rank != Rank::Leaving {
                // One more tick away makes the input neutral, or the bot's last would be held.
                let is_away = client.is_away() || roster.had_stand_in(*seat);
                for change in Command::to_update_seat(world, *seat, client.occupant(), is_away) {
                    self.add(sender, change, None);
                }
            }
        }
    }
}

impl Server {
    /// Runs a tick, or skips at most so many idle ones, and gives how many have passed.
    pub(super) fn run_step(&mut self, most_ticks: u64, senders: Senders) -> Result<u64> {
        let first_tick = self.simulation.tick();
        let outcome = self.try_step(most_ticks, senders);
        self.epoch.follow_ticks(&self.simulation);
        outcome?;
        // Run again without an earlier command, the game may have ended before this tick.
        let passed = self.simulation.tick().saturating_sub(first_tick);
        self.clock.count_ticks(passed);
        Ok(passed)
    }

    fn try_step(&mut self, most_ticks: u64, senders: Senders) -> Result {
        let tick = self.simulation.tick();
        if senders == Senders::Everyone {
            self.roster.update_reserved_seats(&mut self.simulation, self.clock.now());
        }
        let hosts_command_count = self.simulation.pending().count_commands();
        let bots_idle = self.roster.run_bots(&mut self.simulation, self.clock.now())?;
        let most_ticks = bots_idle.ticks_from(tick).clamp(1, most_ticks);

        let mut plan = TickPlan::default();
        self.plan_host_and_bots(&mut plan, hosts_command_count);
        if senders == Senders::Everyone {
            let ids: Vec<_> = self.roster.iter().map(|(id, _)| id).collect();
            for id in ids {
                self.plan_client(&mut plan, id);
            }
        }
        // The sort is stable, so each sender's commands stay in their order.
        plan.commands.sort_by_key(|planned| planned.rank);
        self.run_plan(&mut plan, most_ticks)?;

        // Only now, so that a checkpoint after a failure does not count what never ran.
        for outcome in plan.outcomes {
            let client = self.roster.client_mut(outcome.id);
            client.set_last_handled(outcome.last_handled);
            client.set_joined(outcome.has_joined);
        }
        self.sweep_roster();
        self.sync.after_tick(&mut self.simulation, tick, self.clock.now());
        Ok(())
    }

    /// Submits a plan, and steps until that succeeds or nobody is left to blame.
    fn run_plan(&mut self, plan: &mut TickPlan, most_ticks: u64) -> Result {
        let tick = self.simulation.tick();
        let commands = plan.commands.iter().map(|planned| planned.command.clone()).collect();
        let inputs = std::mem::take(&mut plan.inputs);
        self.simulation.submit(&Journal::new(commands, inputs))?;
        while let Err(error) = self.simulation.step(most_ticks) {
            if self.simulation.tick() > tick {
                // The tick stands, and only its event handlers failed.
                tracing::error!("{error}");
                break;
            }
            self.recover_from_failed_tick(plan, error)?;
        }
        Ok(())
    }

    /// Takes the simulation's pending commands into the plan. So many of the first are the host's, and
    /// the rest are its bots'.
    fn plan_host_and_bots(&mut self, plan: &mut TickPlan, hosts_command_count: usize) {
        for (index, command) in self.simulation.pending().take_commands().into_iter().enumerate() {
            // The host is one sender, whichever seats it speaks for, and each bot is another.
            let sender = if index < hosts_command_count { None } else { command.seat() };
            let rank = Rank::Drawn(self.simulation.world().tie_rank(sender));
            plan.commands.push(PlannedCommand { client: None, rank, command, as_sent: None });
        }
    }

    fn plan_client(&mut self, plan: &mut TickPlan, id: ClientId) {
        let world = self.simulation.world();
        let client = self.roster.client(id);
        let rank = if client.leaves_next_tick() {
            Rank::Leaving
        } else {
            Rank::Drawn(world.tie_rank(client.seats().first().copied()))
        };
        let sender = Sender { id, rank };
        plan.add_seat_changes(sender, &self.roster, world);
        let last_handled = self.plan_commands(plan, sender);

        let world = self.simulation.world();
        let client = self.roster.client_mut(id);
        let inputs = client.inputs.take(world.tick().number());
        // A client that is leaving may just have given its last command.
        let leaves = client.leaves_next_tick();
        if leaves {
            for seat in client.seats() {
                plan.add(sender, Command::to_leave(*seat), None);
            }
        } else {
            for (seat, input) in inputs {
                if self.hosting.passes_input(world, seat, &input) {
                    plan.inputs.push((seat, input));
                }
            }
        }
        plan.outcomes.push(ClientOutcome { id, last_handled, has_joined: !leaves });
    }

    /// Plans or rejects each of a client's commands that is due, and gives the number of the last.
    fn plan_commands(&mut self, plan: &mut TickPlan, sender: Sender) -> u64 {
        let epoch = self.epoch.number();
        let tick = self.simulation.tick();
        let now = self.clock.now();
        let mut last_handled = self.roster.client(sender.id).last_handled();
        for _ in 0..limits::COMMANDS_PER_TICK {
            let queue = &mut self.roster.client_mut(sender.id).commands;
            let Some(numbered) = self.sync.next_command(sender.id, queue, epoch, tick, now) else {
                break;
            };
            last_handled = numbered.number;
            match self.check_command(sender.id, &numbered) {
                Ok(command) => plan.add(sender, command, Some(numbered.command)),
                Err(why) => {
                    self.stats.rejected += 1;
                    let client = self.roster.client_mut(sender.id);
                    client.reject(&mut self.endpoint, numbered.command, why.to_string());
                }
            }
        }
        last_handled
    }

    /// A client's command as it is to run, or why it may not.
    fn check_command(&mut self, id: ClientId, numbered: &NumberedCommand) -> Result<Command> {
        if numbered.epoch != self.epoch.number() {
            return Err("it was given before the server changed the level or went back".into());
        }
        let world = self.simulation.world();
        let seats = self.roster.client(id).seats();
        let Some(command) = self.sync.resolve_command(world, id, seats, numbered) else {
            return Err("what it names is gone, or out of sight".into());
        };
        // A client's word on its lag is the engine's own command, which the game's checks do not expect.
        if command.get::<Lag>().is_none() {
            self.hosting.check_command(world, &command)?;
        }
        Ok(command)
    }
}
