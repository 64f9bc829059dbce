//! A client's place in a match, which outlasts its connection.

use std::collections::{BTreeMap, VecDeque};

use tickwright_core::__net::{self, Packed, SeatInputs};
use tickwright_core::{Command, Entity, Field, Occupant, Seat, State, World};

use super::feed::Feed;
use super::gate::Gate;
use super::updates::Interest;
use super::{Hosting, Mode};
use crate::allowance::Allowance;
use crate::network::Network;
use crate::protocol::{Absence, Inputs, Order, ToClient};
use crate::{Farewell, Peer, Reason, Waiting, limits};

/// What a checkpoint keeps of a member.
#[derive(State, Clone)]
#[state(name = "tickwright::Standing")]
pub struct Standing {
    /// Each with its join data. A spectator has none.
    pub seats: Vec<(Seat, Option<Packed>)>,
    /// The digest of its token.
    pub token: Option<[u8; 32]>,
    /// Whether the world has been told that it has joined.
    pub has_joined: bool,
    /// Its orders up to this number have run, or been rejected.
    pub handled: u64,
}

pub enum Presence {
    Here(Connection),
    /// Its seats are kept until then.
    Away(f64),
    /// Its orders are run, and then it leaves.
    Leaving,
}

pub struct Connection {
    pub peer: Peer,
    pub feed: Feed,
    pub is_loaded: bool,
    pub has_had_goodbye: bool,
    /// What it has said of its player, and what it was last told that the server waits for.
    pub absence: Absence,
    pub told_waiting: Option<Waiting>,
}

impl Connection {
    pub fn new(peer: Peer, feed: Feed) -> Self {
        Self {
            peer,
            feed,
            is_loaded: false,
            has_had_goodbye: false,
            absence: Absence::default(),
            told_waiting: None,
        }
    }
}

pub struct Member {
    pub standing: Standing,
    pub seats: Vec<Seat>,
    pub presence: Presence,
    /// Who it last said that it is, and where it last was. One from a checkpoint has yet to show.
    pub occupant: Option<Occupant>,
    pub network: Option<Network>,
    pub heard_at: f64,
    pub is_away: bool,
    /// Each with its size.
    orders: VecDeque<(Order, usize)>,
    order_bytes: usize,
    /// The number of the last order to have come.
    received: u64,
    /// In input sync everyone is sent its commands, so it has only a share of their bandwidth.
    order_pace: Option<Allowance>,
    /// In order: what it had in view when its last connection ended, for the orders that it left.
    last_seen: Vec<Entity>,
    pub interest: Interest,
    rejections: Rejections,
    pub failures: Allowance,

    pub inputs: BTreeMap<u64, SeatInputs>,
    /// The bytes that its notes of inputs unpack to.
    input_pace: Allowance,
    /// In fair mode, from when it has loaded: the first tick whose inputs have not come.
    pub awaited: Option<u64>,
    /// For how many more seconds it may keep the others waiting.
    pub lateness: Allowance,
}

/// The latest messages that reject its commands or tell it of an event, to send again if their link is lost.
#[derive(Default)]
struct Rejections {
    /// Each with its number.
    latest: VecDeque<(u64, Vec<u8>)>,
    bytes: usize,
    count: u64,
}

impl Member {
    pub fn new(standing: Standing, presence: Presence, hosting: &Hosting) -> Self {
        let share = f64::from(hosting.bandwidth) * limits::RELAYED_SHARE;
        let order_pace = Allowance::new(share, limits::COMMAND_BYTES as f64);
        Self {
            seats: standing.seats.iter().map(|(seat, _)| *seat).collect(),
            presence,
            occupant: None,
            network: None,
            heard_at: 0.0,
            is_away: false,
            orders: VecDeque::new(),
            order_bytes: 0,
            received: standing.handled,
            order_pace: (hosting.mode != Mode::State).then_some(order_pace),
            last_seen: Vec::new(),
            interest: Interest::default(),
            rejections: Rejections::default(),
            failures: Allowance::new(limits::FAILURES_PER_SECOND, limits::FAILURES_AT_ONCE),
            inputs: BTreeMap::new(),
            input_pace: Allowance::new(
                limits::INPUT_BYTES_PER_SECOND,
                limits::INPUT_BYTES_PER_SECOND,
            ),
            awaited: None,
            lateness: Allowance::new(limits::LATE_SHARE, 2.0 * hosting.timeout + hosting.grace),
            standing,
        }
    }

    /// Makes it the member of another client, which counts its orders from the start.
    pub fn start_over(&mut self) {
        self.orders.iter_mut().for_each(|(order, _)| order.number = 0);
        self.received = 0;
        self.standing.handled = 0;
        self.rejections = Rejections::default();
    }

    pub fn set_presence(&mut self, presence: Presence) {
        if let Some(Connection { feed: Feed::State(updates), .. }) = self.connection()
            && self.has_orders()
        {
            self.last_seen = updates.outlook.seen().collect();
        }
        self.presence = presence;
    }

    /// Whether all that is left of it is to leave.
    pub fn is_done(&self) -> bool {
        matches!(self.presence, Presence::Leaving) && !self.has_orders()
    }

    /// In state sync, whether it may have been showing an entity.
    pub fn has_seen(&self, entity: Entity) -> bool {
        let feed = self.connection().map(|connection| &connection.feed);
        matches!(feed, Some(Feed::State(updates)) if updates.outlook.has_seen(entity))
            || self.interest.view.sees(entity)
            || self.last_seen.binary_search(&entity).is_ok()
    }

    pub fn reject(&mut self, gate: &mut Gate, command: Command, why: String) {
        self.notify(gate, |number| ToClient::Rejected { number, command, why });
    }

    /// Sends a numbered message, and keeps it in case that does not arrive.
    pub fn notify(&mut self, gate: &mut Gate, message: impl FnOnce(u64) -> ToClient) {
        let peer = self.peer();
        let Rejections { latest, bytes, count } = &mut self.rejections;
        *count = count.saturating_add(1);
        let message = message(*count).encode();
        if let Some(peer) = peer {
            gate.send(peer, &message);
        }
        while *bytes > limits::REJECTION_BYTES
            && let Some((_, oldest)) = latest.pop_front()
        {
            *bytes -= oldest.len();
        }
        *bytes += message.len();
        latest.push_back((*count, message));
    }

    /// Sends again the rejections that came after the one with this number.
    pub fn repeat_rejections(&mut self, gate: &mut Gate, peer: Peer, heard: u64) {
        let Rejections { latest, count, .. } = &mut self.rejections;
        // A server that has been restarted has lost count.
        *count = heard.max(*count);
        for (_, message) in latest.iter().filter(|(number, _)| *number > heard) {
            gate.send(peer, message);
        }
    }

    pub fn peer(&self) -> Option<Peer> {
        self.connection().map(|connection| connection.peer)
    }

    pub fn connection(&self) -> Option<&Connection> {
        if let Presence::Here(connection) = &self.presence { Some(connection) } else { None }
    }

    pub fn connection_mut(&mut self) -> Option<&mut Connection> {
        if let Presence::Here(connection) = &mut self.presence { Some(connection) } else { None }
    }

    pub fn has_orders(&self) -> bool {
        !self.orders.is_empty()
    }

    pub fn accept_order(&mut self, world: &World, mut order: Order) -> Result<(), Farewell> {
        self.check_seat(order.command.seat())?;
        __net::check_command(world, &order.command).map_err(Farewell::of_bytes)?;
        // After a lost connection it sends again all that it is not sure of.
        if order.number <= self.received {
            return Ok(());
        }
        order.tick = order.tick.min(world.tick().number().saturating_add(limits::AHEAD_TICKS));
        let size = order.size();
        let too_many = "it sent more commands than may wait for a tick";
        if self.orders.len() == limits::WAITING_COMMANDS {
            return Err(Farewell::over(too_many, limits::WAITING_COMMANDS, "commands"));
        }
        if self.order_bytes + size > limits::WAITING_COMMAND_BYTES {
            return Err(Farewell::over(too_many, limits::WAITING_COMMAND_BYTES, "bytes"));
        }
        self.received = order.number;
        self.order_bytes += size;
        self.orders.push_back((order, size));
        Ok(())
    }

    pub fn drop_orders(&mut self) {
        self.orders.clear();
        self.order_bytes = 0;
    }

    /// The next order, if it is for this tick or was for an earlier one, or for another round.
    pub fn next_order(&mut self, round: u32, tick: u64, now: f64) -> Option<Order> {
        if self.orders.is_empty() {
            self.last_seen = Vec::new();
        }
        let (order, size) = self.orders.pop_front_if(|(order, size)| {
            (order.tick <= tick || order.round != round)
                && self.order_pace.as_mut().is_none_or(|pace| pace.spend(now, *size as f64))
        })?;
        self.order_bytes -= size;
        debug_assert_eq!(self.order_bytes, self.orders.iter().map(|(_, size)| size).sum::<usize>());
        Some(order)
    }

    /// Says whether any is new.
    pub fn accept_inputs(
        &mut self,
        world: &World,
        inputs: Inputs,
        now: f64,
    ) -> Result<bool, Farewell> {
        if inputs.ticks.iter().any(|own| own.len() > self.seats.len()) {
            return Err(not_its_own());
        }
        if !self.input_pace.spend(now, inputs.size() as f64) {
            let most = limits::INPUT_BYTES_PER_SECOND;
            return Err(Farewell::over("it sent inputs too fast", most, "bytes in a second"));
        }
        let (next, mut is_news) = (world.tick().number(), false);
        let wanted = next..next.saturating_add(limits::AHEAD_TICKS);
        for (tick, own) in inputs.by_tick().filter(|(tick, _)| wanted.contains(tick)) {
            if !self.inputs.contains_key(&tick) {
                self.check_inputs(world, &own)?;
                is_news |= !own.is_empty();
                self.inputs.insert(tick, own);
            }
        }
        if let Some(awaited) = &mut self.awaited {
            *awaited =
                (next.max(*awaited)..).find(|tick| !self.inputs.contains_key(tick)).unwrap_or(next);
        }
        Ok(is_news)
    }

    fn check_inputs(&self, world: &World, inputs: &SeatInputs) -> Result<(), Farewell> {
        if !inputs.is_sorted_by(|a, b| a.0 < b.0) {
            return Err(Farewell::new(Reason::Malformed, "it sent two inputs for one seat"));
        }
        inputs.iter().try_for_each(|(seat, input)| {
            self.check_seat(Some(*seat))?;
            match input.to_bytes().len() {
                ..=limits::INPUT_BYTES => {
                    __net::check_input(world, input).map_err(Farewell::of_bytes)
                }
                _ => {
                    Err(Farewell::over("it sent too large an input", limits::INPUT_BYTES, "bytes"))
                }
            }
        })
    }

    fn check_seat(&self, seat: Option<Seat>) -> Result<(), Farewell> {
        seat.filter(|seat| self.seats.contains(seat)).map(drop).ok_or_else(not_its_own)
    }
}

fn not_its_own() -> Farewell {
    Farewell::new(Reason::Malformed, "it spoke for a seat that is not its own")
}
