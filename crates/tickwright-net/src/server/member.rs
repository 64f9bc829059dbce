//! A client's place in a match, which outlasts its connection.

use std::collections::{BTreeMap, VecDeque};

use tickwright_core::__net::{self, Packed, SeatInputs};
use tickwright_core::{Field, Seat, State, World};

use super::feed::Feed;
use crate::allowance::Allowance;
use crate::protocol::{Inputs, Order};
use crate::{Farewell, Peer, Reason, limits};

/// What a checkpoint keeps of a member.
#[derive(State, Clone)]
#[state(name = "tickwright::Standing")]
pub struct Standing {
    /// Each with its join data. A spectator has none.
    pub seats: Vec<(Seat, Option<Packed>)>,
    pub token: Option<String>,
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
}

pub struct Member {
    pub standing: Standing,
    pub seats: Vec<Seat>,
    pub presence: Presence,
    /// Each with its size.
    orders: VecDeque<(Order, usize)>,
    order_bytes: usize,
    /// The number of the last order to have come.
    received: u64,
    pub failures: Allowance,
    pub inputs: BTreeMap<u64, SeatInputs>,
    /// In fair mode, from when it has loaded: the first tick whose inputs have not come.
    pub awaited: Option<u64>,
    /// Since when a tick has been waiting for it.
    pub late_since: Option<f64>,
}

impl Member {
    pub fn new(standing: Standing, presence: Presence) -> Self {
        let (seats, received) =
            (standing.seats.iter().map(|(seat, _)| *seat).collect(), standing.handled);
        let failures = Allowance::new(limits::FAILURES.0, limits::FAILURES.1);
        let (orders, order_bytes, inputs, awaited, late_since) = Default::default();
        Self {
            standing,
            seats,
            presence,
            orders,
            order_bytes,
            received,
            failures,
            inputs,
            awaited,
            late_since,
        }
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
        if self.orders.len() == limits::WAITING_COMMANDS
            || self.order_bytes + size > limits::WAITING_COMMAND_BYTES
        {
            return Err(Farewell::new(
                Reason::Limit,
                "it sent more commands than may wait for a tick",
            ));
        }
        (self.received, self.order_bytes) = (order.number, self.order_bytes + size);
        self.orders.push_back((order, size));
        Ok(())
    }

    /// The next order, if it is for this tick or was for an earlier one, or for another round.
    pub fn next_order(&mut self, round: u32, tick: u64) -> Option<Order> {
        let (order, size) =
            self.orders.pop_front_if(|(order, _)| order.tick <= tick || order.round != round)?;
        self.order_bytes -= size;
        Some(order)
    }

    /// Says whether any is new.
    pub fn accept_inputs(&mut self, world: &World, inputs: Inputs) -> Result<bool, Farewell> {
        let (now, mut is_news) = (world.tick().number(), false);
        for (tick, own) in inputs
            .by_tick()
            .filter(|(tick, _)| (now..now.saturating_add(limits::AHEAD_TICKS)).contains(tick))
        {
            if !self.inputs.contains_key(&tick) {
                self.check_inputs(world, &own)?;
                is_news |= !own.is_empty();
                self.inputs.insert(tick, own);
            }
        }
        if let Some(awaited) = &mut self.awaited {
            *awaited =
                (now.max(*awaited)..).find(|tick| !self.inputs.contains_key(tick)).unwrap_or(now);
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
                _ => Err(Farewell::new(Reason::Limit, "it sent too large an input")),
            }
        })
    }

    fn check_seat(&self, seat: Option<Seat>) -> Result<(), Farewell> {
        match seat.is_some_and(|seat| self.seats.contains(&seat)) {
            true => Ok(()),
            false => {
                Err(Farewell::new(Reason::Malformed, "it spoke for a seat that is not its own"))
            }
        }
    }
}
