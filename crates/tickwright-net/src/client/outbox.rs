//! A client's own commands and inputs, from when they are given until the server is done with them.

use std::collections::{BTreeMap, VecDeque};

use tickwright_core::__net::{self, Packed, SeatInputs};
use tickwright_core::{Command, Field, Journal, Result, Seat, World};

use crate::error::error;
use crate::limits;
use crate::link::Link;
use crate::protocol::{Inputs, Order, ToServer};

#[derive(Default)]
pub struct Outbox {
    orders: VecDeque<Unsettled>,
    bytes: usize,
    /// The numbers of the last order to be given, and of the last to be sent on this link.
    given: u64,
    sent: u64,
    /// The inputs for the next tick, and those of the ticks before it.
    staged: BTreeMap<Seat, Packed>,
    inputs: BTreeMap<u64, SeatInputs>,
    /// For a seat with a longer delay than the others, those of the ticks to come.
    held_back: BTreeMap<Seat, VecDeque<Option<Packed>>>,
    /// Those that the seats had before the first that is kept.
    pub last_inputs: BTreeMap<Seat, Packed>,
}

struct Unsettled {
    order: Order,
    size: usize,
    /// On the client's clock.
    given_at: f64,
}

impl Outbox {
    /// Takes a command that was given in this world, unless the server would not.
    pub fn give(
        &mut self,
        world: &World,
        mut command: Command,
        round: u32,
        tick: u64,
        now: f64,
    ) -> Result {
        __net::check_command(world, &command)?;
        let origins = Order::origins_of(world, &mut command);
        let order = Order { number: self.given + 1, round, tick, command, origins };
        let size = order.size();
        if size + 8 > limits::COMMAND_BYTES {
            return Err(error!(
                Limit,
                "a command has at most {} KiB, and this has {size} bytes",
                limits::COMMAND_BYTES >> 10
            ));
        }
        if self.orders.len() == limits::WAITING_COMMANDS
            || self.bytes + size > limits::WAITING_COMMAND_BYTES
        {
            return Err(error!(
                Limit,
                "too many commands are waiting for the server: the limit is {}, or {} KiB",
                limits::WAITING_COMMANDS,
                limits::WAITING_COMMAND_BYTES >> 10
            ));
        }
        self.given = order.number;
        self.bytes += size;
        self.orders.push_back(Unsettled { order, size, given_at: now });
        Ok(())
    }

    /// How many orders that were given before this time the server has yet to be done with.
    pub fn count_given_before(&self, time: f64) -> usize {
        self.orders.partition_point(|own| own.given_at < time)
    }

    pub fn stage(&mut self, seat: Seat, input: &Packed) -> Result {
        match input.to_bytes().len() {
            ..=limits::INPUT_BYTES => Ok(_ = self.staged.insert(seat, input.clone())),
            size => Err(error!(
                Limit,
                "an input has at most {} bytes over a network, not {size}",
                limits::INPUT_BYTES
            )),
        }
    }

    /// Makes what is staged the inputs of a tick, or for each seat of one so much later. A tick has none
    /// if no note has the room for them.
    pub fn commit(
        &mut self,
        tick: u64,
        holdbacks: impl Iterator<Item = (Seat, u64)>,
        room: usize,
    ) -> Result {
        holdbacks.for_each(|(seat, ticks)| self.hold_back(seat, ticks as usize));
        self.inputs.insert(tick, std::mem::take(&mut self.staged).into_iter().collect());
        self.settle(0, tick.saturating_sub(limits::AHEAD_TICKS));
        // One input is within its own limit, so only several are measured.
        if self.inputs_at(tick).len() < 2 || self.inputs(tick..tick + 1).fit(room) {
            return Ok(());
        }
        self.inputs.insert(tick, SeatInputs::new());
        Err(error!(
            Limit,
            "the inputs of one client's seats have to pack into {room} bytes together"
        ))
    }

    /// Swaps what a seat has staged for what it had so many ticks ago.
    fn hold_back(&mut self, seat: Seat, ticks: usize) {
        let held = self.held_back.entry(seat).or_default();
        let input = self.staged.remove(&seat);
        // A delay gets shorter only by an input that repeats the last, so that no press is lost.
        if held.len() <= ticks || held.back() != Some(&input) {
            held.push_back(input);
        }
        if held.len() > ticks {
            self.staged.extend(held.pop_front().flatten().map(|input| (seat, input)));
        }
    }

    /// Forgets the orders up to a number, and the inputs before a tick.
    pub fn settle(&mut self, handled: u64, tick: u64) {
        while let Some(settled) = self.orders.pop_front_if(|own| own.order.number <= handled) {
            self.bytes -= settled.size;
        }
        debug_assert_eq!(self.bytes, self.orders.iter().map(|own| own.size).sum::<usize>());
        while let Some(first) = self.inputs.first_entry().filter(|first| *first.key() < tick) {
            self.last_inputs.extend(first.remove());
        }
    }

    /// Starts again, on another link or on the ticks of another round.
    pub fn restart(&mut self, is_new_link: bool) {
        self.inputs.clear();
        self.held_back.clear();
        self.last_inputs.clear();
        if is_new_link {
            self.sent = 0;
            self.orders.iter_mut().for_each(|own| own.order.tick = 0);
        }
    }

    /// Gives up on every order.
    pub fn abandon(&mut self) -> impl Iterator<Item = Command> {
        self.bytes = 0;
        self.orders.drain(..).map(|own| own.order.command)
    }

    pub fn send_orders(&mut self, link: &mut Link) {
        let sent = std::mem::replace(&mut self.sent, self.given);
        for Unsettled { order, .. } in self.orders.iter().filter(|own| own.order.number > sent) {
            link.send(&ToServer::Order(order.clone()).to_bytes());
        }
    }

    /// The inputs of these ticks, or of the first of them if they are many.
    pub fn inputs(&self, ticks: std::ops::Range<u64>) -> Inputs {
        let first = ticks.start;
        Inputs {
            first,
            ticks: ticks
                .take(Inputs::MOST as usize)
                .map(|tick| self.inputs_at(tick).to_vec())
                .collect(),
        }
    }

    pub fn inputs_at(&self, tick: u64) -> &[(Seat, Packed)] {
        self.inputs.get(&tick).map_or(&[], |inputs| inputs)
    }

    /// The orders that are expected to run in a tick. The first that is predicted has the late ones.
    pub fn orders_at(&self, round: u32, tick: u64, is_first: bool) -> impl Iterator<Item = &Order> {
        let is_due = move |order: &&Order| {
            order.round == round && (order.tick == tick || (is_first && order.tick < tick))
        };
        self.orders.iter().map(|own| &own.order).filter(is_due)
    }
}

/// The journal of a predicted tick, in the world that it is about to run in.
pub fn predicted<'a>(
    world: &World,
    orders: impl Iterator<Item = &'a Order>,
    inputs: SeatInputs,
) -> Journal {
    __net::journal(orders.filter_map(|order| order.resolve(world, |_, _| true)).collect(), inputs)
}

#[cfg(test)]
mod tests {
    use tickwright_core::Random;

    use super::*;

    #[test]
    fn a_delay_that_changes_loses_no_input_but_a_repeated_one() -> Result {
        let (mut outbox, mut random) = (Outbox::default(), Random::new(1));
        let (mut given, mut sent, mut last) = (Vec::new(), Vec::new(), 0);
        for tick in 0..2000 {
            let is_calm = tick >= 1980;
            last += u16::from(!is_calm && random.chance(0.7)?);
            given.push(Seat(last));
            outbox.stage(Seat(0), &Packed::new(&Seat(last)))?;
            let holdback = if is_calm { 0 } else { random.whole(0..=6)? };
            outbox.commit(tick, [(Seat(0), holdback)].into_iter(), 1000)?;
            sent.extend(outbox.inputs_at(tick).iter().filter_map(|(_, own)| own.get::<Seat>()));
        }
        given.dedup();
        sent.dedup();
        assert_eq!(sent, given);
        assert!(outbox.held_back[&Seat(0)].is_empty());
        Ok(())
    }
}
