//! The kind of sync: how the server keeps its clients' worlds the same as its own.
//!
//! [`SyncKind`] has a variant for each [`Mode`], which holds all that only that mode needs, for the match
//! and for each client. The main loop tells it what happens, in the same words whatever the mode, and this
//! file is the only place where the modes are told apart.
//!
//! A *stream* is what one connection is sent in one epoch. It starts from nothing, when a client connects
//! or an epoch begins, and ends with the connection. What a variant keeps of a client besides that lasts
//! until the roster forgets the client.
//!
//! | File | Job |
//! |---|---|
//! | `state_sync.rs` | State sync: the events and the updates for every client |
//! | `update_sender.rs` | One connection's updates: when, how large, and reliable or not |
//! | `input_relay.rs` | Input sync: a snapshot, and then each tick's inputs and commands |
//! | `shared_snapshot.rs` | That snapshot, encoded once for all who start from it |
//! | `fair.rs` | What fair mode adds to that: waiting for every input, and hints |
//! | `event_log.rs` | Events that are kept for a client that may have missed them |

mod event_log;
mod fair;
mod input_relay;
mod shared_snapshot;
mod state_sync;
mod update_sender;

use std::sync::Arc;

use tickwright_core::__replication::Layout;
use tickwright_core::netcode::PackedEvent;
use tickwright_core::{Command, Result, Seat, Simulation, World, math};

pub use self::fair::BlockedPass;
use self::fair::FairPlay;
use self::input_relay::InputRelay;
use self::state_sync::StateSync;
use super::endpoint::Endpoint;
use super::roster::{ClientId, CommandQueue, InputBuffer, RemoteClient, Roster};
use super::{Hosting, Mode};
use crate::error::error;
use crate::protocol::NumberedCommand;
use crate::replication::Ack;
use crate::sharing::Policy;
use crate::workers::Workers;
use crate::{Farewell, Peer, Reason, limits};

#[expect(clippy::large_enum_variant, reason = "a server has only one")]
pub enum SyncKind {
    State(StateSync),
    Inputs(InputRelay),
    Fair(InputRelay, FairPlay),
}

/// The rest of the server, as sending needs it.
pub struct Outbound<'a> {
    pub simulation: &'a mut Simulation,
    pub roster: &'a Roster,
    pub endpoint: &'a mut Endpoint,
    pub workers: &'a mut Workers,
    pub epoch: u32,
    pub now: f64,
    /// Each client's bandwidth.
    pub bytes_per_second: f64,
    /// The seconds from one sending of the state to the next.
    pub interval_seconds: f64,
}

impl Outbound<'_> {
    /// The bytes that one client in input sync may be sent at a time.
    pub fn relay_budget_bytes(&self) -> f64 {
        self.bytes_per_second * math::min(self.interval_seconds, 1.0)
    }
}

/// How a simulation that can be served is to be shared.
pub struct Prepared {
    policy: Arc<Policy>,
    layout: Layout,
}

/// Sees that a simulation can be served in the hosting's mode, and starts collecting its events.
pub fn prepare(hosting: &Hosting, simulation: &mut Simulation) -> Result<Prepared> {
    let rules = simulation.rules();
    let policy = Policy::of(&rules);
    let layout = policy.layout(&rules)?;
    if !simulation.has_history() {
        return Err(error!(
            Argument,
            "a server needs a simulation with history, to undo a tick that a command fails"
        ));
    }
    simulation.take_events();
    if hosting.mode != Mode::State
        && !hosting.waives_hiding
        && let Some(secret) = &policy.first_hidden
    {
        return Err(error!(
            Rules,
            "the rules hide {secret}, and input sync sends every client everything; use state \
             sync, or `Hosting::waive_hiding`"
        ));
    }
    Ok(Prepared { policy, layout })
}

/// The match.
impl SyncKind {
    pub fn new(hosting: &Hosting, simulation: &mut Simulation) -> Result<Self> {
        let Prepared { policy, layout } = prepare(hosting, simulation)?;
        Ok(match hosting.mode {
            Mode::State => Self::State(StateSync::new(hosting, policy, layout, simulation)),
            Mode::Inputs => Self::Inputs(InputRelay::new(hosting)),
            Mode::Fair => Self::Fair(InputRelay::new(hosting), FairPlay::new(hosting)),
        })
    }

    /// Drops what was for the last epoch. Every connected client's stream has then to be started again.
    pub fn begin_epoch(&mut self, hosting: &Hosting, simulation: &mut Simulation) -> Result {
        let Prepared { policy, layout } = prepare(hosting, simulation)?;
        match self {
            Self::State(state) => state.begin_epoch(policy, layout, simulation),
            Self::Inputs(relay) => relay.begin_epoch(),
            Self::Fair(relay, fair) => {
                relay.begin_epoch();
                fair.begin_epoch();
            }
        }
        Ok(())
    }

    /// Whether anything is kept from the clients.
    pub fn hides_anything(&self) -> bool {
        match self {
            Self::State(state) => state.hides_anything(),
            Self::Inputs(_) | Self::Fair(..) => false,
        }
    }

    /// Time warp takes no inputs, so a mode that waits for them cannot have it.
    pub fn most_speed(&self) -> f64 {
        match self {
            Self::State(_) | Self::Inputs(_) => Simulation::MAX_WARP,
            Self::Fair(..) => limits::PREDICTED_SPEED,
        }
    }

    /// The longest that a server may sleep without looking for datagrams. In fair mode a tick waits for
    /// an input, and so should not wait for a poll as well.
    #[cfg(not(target_family = "wasm"))]
    pub fn poll_seconds(&self) -> f64 {
        match self {
            Self::State(_) | Self::Inputs(_) => 0.005,
            Self::Fair(..) => 0.001,
        }
    }
}

/// Clients' coming and going.
impl SyncKind {
    /// What the first tick of a stream that starts now is a delta from.
    pub fn last_journal(&self) -> &[u8] {
        match self {
            Self::State(_) => &[],
            Self::Inputs(relay) | Self::Fair(relay, _) => relay.last_journal(),
        }
    }

    /// Starts a client on the simulation as it is, in place of any stream that it has.
    pub fn start_stream(&mut self, id: ClientId, peer: Peer, sim: &mut Simulation, now: f64) {
        match self {
            Self::State(state) => state.start_stream(id, sim),
            Self::Inputs(relay) | Self::Fair(relay, _) => {
                relay.start_stream(id, peer, sim, now);
            }
        }
    }

    /// For a client whose connection has ended.
    pub fn end_stream(&mut self, id: ClientId, client: &RemoteClient) {
        match self {
            Self::State(state) => state.end_stream(id, !client.commands.is_empty()),
            Self::Inputs(relay) | Self::Fair(relay, _) => relay.end_stream(id),
        }
    }

    /// Sends a client whose stream has just started the events from a tick on.
    pub fn resend_events(&mut self, endpoint: &mut Endpoint, id: ClientId, peer: Peer, first: u64) {
        match self {
            Self::State(state) => state.resend_events(endpoint, id, peer, first),
            Self::Inputs(relay) | Self::Fair(relay, _) => {
                relay.resend_events(endpoint, peer, first);
            }
        }
    }

    /// Keeps the events of a tick that an earlier host ran, for the clients that missed it.
    pub fn inherit_events(&mut self, tick: u64, events: Vec<PackedEvent>, now: f64) {
        if let Self::Inputs(relay) | Self::Fair(relay, _) = self {
            relay.after_tick(tick, events, now);
        }
    }

    /// Follows [`Roster::change_id`].
    pub fn change_id(&mut self, old: ClientId, new: ClientId) {
        match self {
            Self::State(state) => state.change_id(old, new),
            Self::Inputs(relay) => relay.change_id(old, new),
            Self::Fair(relay, fair) => {
                relay.change_id(old, new);
                fair.change_id(old, new);
            }
        }
    }

    /// Has to be told of every client that the roster removes.
    pub fn forget(&mut self, id: ClientId) {
        match self {
            Self::State(state) => state.forget(id),
            Self::Inputs(relay) => relay.forget(id),
            Self::Fair(relay, fair) => {
                relay.forget(id);
                fair.forget(id);
            }
        }
    }
}

/// What clients send.
impl SyncKind {
    /// Notes that a client is ready to play, from this tick on.
    pub fn note_loaded(&mut self, id: ClientId, client: &RemoteClient, tick: u64) {
        if let Self::Fair(_, fair) = self
            && !client.is_spectator()
        {
            fair.await_player(id, tick);
        }
    }

    /// Notes that a client has desynced, and says whether that is news. In state sync none can.
    pub fn note_desync(&mut self, id: ClientId) -> bool {
        match self {
            Self::State(_) => false,
            Self::Inputs(relay) | Self::Fair(relay, _) => relay.note_desync(id),
        }
    }

    /// Takes note of a client's buffer, after a batch of inputs has gone into it. `tick` is the next to run.
    pub fn note_inputs(&mut self, id: ClientId, buffer: &InputBuffer, tick: u64, has_new: bool) {
        if let Self::Fair(_, fair) = self {
            fair.note_inputs(id, buffer, tick, has_new);
        }
    }

    /// Takes in an acknowledgement of updates and events, which only a client in state sync sends.
    pub fn acknowledge(
        &mut self,
        id: ClientId,
        updates: Ack,
        events_before_tick: u64,
    ) -> Result<(), Farewell> {
        let Self::State(state) = self else { return Err(unexpected_message()) };
        state.acknowledge(id, updates, events_before_tick);
        Ok(())
    }

    /// The next of a client's commands, if it can run in this tick of this epoch.
    pub fn next_command(
        &mut self,
        id: ClientId,
        queue: &mut CommandQueue,
        epoch: u32,
        tick: u64,
        now: f64,
    ) -> Option<NumberedCommand> {
        match self {
            Self::State(state) => {
                if queue.is_empty() {
                    state.note_commands_drained(id);
                }
                queue.pop_due(epoch, tick, |_| true)
            }
            Self::Inputs(relay) | Self::Fair(relay, _) => {
                queue.pop_due(epoch, tick, |bytes| relay.may_relay_command(id, bytes, now))
            }
        }
    }

    /// A client's command, with its entities as they are in the server's world. In state sync it can name
    /// only what the client has seen. There is none if all that it names is gone or hidden.
    pub fn resolve_command(
        &self,
        world: &World,
        id: ClientId,
        seats: &[Seat],
        numbered: &NumberedCommand,
    ) -> Option<Command> {
        match self {
            Self::State(state) => state.resolve_command(world, id, seats, numbered),
            Self::Inputs(_) | Self::Fair(..) => numbered.resolve(world),
        }
    }
}

/// Why a client that has sent an unreliable message of the wrong sort is disconnected.
pub fn unexpected_message() -> Farewell {
    Farewell::new(Reason::Malformed, "it sent a message that is not a client's to send")
}

/// Waiting for inputs, which only fair mode does.
impl SyncKind {
    pub fn lacks_inputs(&self, roster: &Roster, tick: u64) -> bool {
        matches!(self, Self::Fair(_, fair) if fair.lacks_inputs(roster, tick))
    }

    /// Gives the peers that have been waited for too long, each with what to tell it.
    pub fn wait_for_inputs(
        &mut self,
        roster: &Roster,
        pass: &BlockedPass,
    ) -> Vec<(Peer, Farewell)> {
        match self {
            Self::State(_) | Self::Inputs(_) => Vec::new(),
            Self::Fair(_, fair) => fair.wait(roster, pass),
        }
    }

    pub fn end_wait(&mut self) {
        if let Self::Fair(_, fair) = self {
            fair.end_wait();
        }
    }

    /// Leaves so many seconds out of the wait so far.
    pub fn extend_deadlines(&mut self, seconds: f64) {
        if let Self::Fair(_, fair) = self {
            fair.extend_deadline(seconds);
        }
    }

    /// The seats that the players can see that they are waiting for.
    pub fn late_seats(&self) -> &[Seat] {
        match self {
            Self::State(_) | Self::Inputs(_) => &[],
            Self::Fair(_, fair) => fair.late_seats(),
        }
    }
}

/// Sending.
impl SyncKind {
    /// Collects what happened in the tick that has just run.
    pub fn after_tick(&mut self, simulation: &mut Simulation, tick: u64, now: f64) {
        let events = simulation.take_events();
        match self {
            Self::State(state) => state.after_tick(simulation, tick, events),
            Self::Inputs(relay) | Self::Fair(relay, _) => relay.after_tick(tick, events, now),
        }
    }

    /// In input sync, sends everyone the last tick, and the count of those before it that had nothing from
    /// outside. It gives the bytes that each client is sent.
    pub fn relay_tick(&mut self, out: &mut Outbound<'_>, empty_ticks_before: u64) -> usize {
        match self {
            Self::State(_) => 0,
            Self::Inputs(relay) | Self::Fair(relay, _) => relay.relay_tick(out, empty_ticks_before),
        }
    }

    /// The clients whose streams have to be started again, because they have desynced.
    pub fn due_for_resync(&self, now: f64) -> Vec<(Peer, ClientId)> {
        match self {
            Self::State(_) => Vec::new(),
            Self::Inputs(relay) | Self::Fair(relay, _) => relay.due_for_resync(now),
        }
    }

    /// Sends the state that is due at a heartbeat: updates, or pieces of snapshots.
    pub fn send_state(&mut self, out: &mut Outbound<'_>) -> Result {
        match self {
            Self::State(state) => state.send_if_due(out),
            Self::Inputs(relay) | Self::Fair(relay, _) => {
                relay.send_snapshots(out);
                Ok(())
            }
        }
    }

    /// Sends any ticks that `send_every` is holding back, before their level is replaced.
    pub fn send_unsent_ticks(&mut self, out: &mut Outbound<'_>) -> Result {
        match self {
            Self::State(state) => state.send_unsent_ticks(out),
            Self::Inputs(_) | Self::Fair(..) => Ok(()),
        }
    }

    /// In fair mode, passes on the inputs that have just come.
    pub fn send_hints(&mut self, out: &mut Outbound<'_>) {
        if let Self::Fair(_, fair) = self {
            fair.send_hints(out);
        }
    }

    /// Whether a connected client needs nothing more to reach this tick.
    pub fn is_up_to_date(&self, id: ClientId, tick: u64) -> bool {
        match self {
            Self::State(state) => state.is_up_to_date(id, tick),
            Self::Inputs(relay) | Self::Fair(relay, _) => relay.is_up_to_date(id),
        }
    }
}
