//! Events in state sync: the server's, and the client's own predictions of them.

use std::collections::VecDeque;

use tickwright_core::__net::{self, Audience, Queued};
use tickwright_core::{Entity, Prediction, Result, Simulation};

use crate::error::error;
use crate::limits;

#[derive(Default)]
pub struct Echoes {
    /// The server's, each with its tick and whether it was foretold, until that tick is shown.
    waiting: VecDeque<(u64, Queued, bool)>,
    /// How many messages of them have come.
    messages: u64,
    /// The tick after that of the last.
    pub heard_before: u64,
    /// The client's own that the server has yet to bear out.
    foretold: Vec<(u64, Queued)>,
    /// States that have come: each one's tick, and how many messages were sent up to it.
    marks: VecDeque<(u64, u64)>,
}

impl Echoes {
    pub fn receive(&mut self, tick: u64, events: Vec<Queued>) -> Result {
        self.messages += 1;
        self.heard_before = tick.saturating_add(1);
        for event in events {
            let known = self.foretold.iter().position(|(_, own)| is_echo(own, &event));
            self.waiting.push_back((
                tick,
                event,
                known.map(|at| self.foretold.remove(at)).is_some(),
            ));
        }
        match self.waiting.len() {
            ..=limits::CLIENT_QUEUE => Ok(()),
            _ => Err(error!(
                Limit,
                "over {} events are waiting for their ticks",
                limits::CLIENT_QUEUE
            )),
        }
    }

    pub fn mark(&mut self, tick: u64, messages: u64) {
        self.marks.pop_back_if(|(_, own)| *own == messages);
        self.marks.push_back((tick, messages));
        self.marks.drain(..self.marks.len().saturating_sub(limits::UPDATES_IN_FLIGHT as usize));
    }

    pub fn foretell(&mut self, sim: &Simulation, events: Vec<(u64, Queued)>) {
        events.iter().for_each(|(_, event)| {
            __net::announce(sim, event, Audience::Predicted(Prediction::Happened));
        });
        self.foretold.extend(events);
    }

    /// Announces the server's events of the ticks before this, and cancels what it has passed over.
    pub fn deliver(&mut self, sim: &Simulation, tick: u64) {
        while let Some((_, event, was_foretold)) =
            self.waiting.pop_front_if(|(own, ..)| *own < tick)
        {
            __net::announce(
                sim,
                &event,
                if was_foretold { Audience::Confirmed } else { Audience::All },
            );
        }
        let heard_all = self
            .marks
            .iter()
            .rfind(|(_, messages)| *messages <= self.messages)
            .map_or(0, |(tick, _)| *tick);
        for (_, event) in
            self.foretold.extract_if(.., |(own, _)| *own < heard_all || tick == u64::MAX)
        {
            __net::announce(sim, &event, Audience::Predicted(Prediction::Cancelled));
        }
    }
}

/// A system that takes the whole world numbers its events in turn, so an origin alone could be that of
/// another player's.
fn is_echo(foretold: &Queued, real: &Queued) -> bool {
    let is_same =
        |own: Option<Entity>, real| own == real || own.is_some_and(Entity::is_provisional);
    foretold.origin == real.origin
        && is_same(foretold.sender, real.sender)
        && is_same(foretold.target, real.target)
}
