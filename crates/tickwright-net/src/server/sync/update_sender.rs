//! State sync on one connection: when an update goes, how large it may be, and by what means.
//!
//! An update normally goes as unreliable messages, since a lost one is made good by the next. Three things
//! change that:
//!
//! - One that is far over the budget, such as the first, goes as a reliable message, at the link's own
//!   pace. No other follows until it is acknowledged. So does every update on a delayed link.
//! - With too many updates in flight, the last is sent again until there is word of one.
//! - While the link is congested the budget is cut, quickly, and afterwards it is given back slowly.

use tickwright_core::{Entity, Result, math};

use crate::link::Link;
use crate::protocol::{ToClient, Unreliable};
use crate::replication::{Ack, ClientContext, Head, Interest, Replicator, Shard};

/// What an update needs to know of the server and of its client.
pub struct UpdateRequest {
    pub epoch: u32,
    /// The number of the client's last command to have run, or been rejected.
    pub last_handled: u64,
    pub budget_bytes: f64,
}

pub struct UpdateSender {
    replicator: Replicator,
    /// How many messages of events have gone on this connection. Each update says so, and the client can
    /// then tell when it has all the events up to that update's tick.
    event_messages_sent: u64,
    /// The last update, unless it went as a message.
    last_unreliable: Option<Vec<u8>>,
    /// The tick of the last update, and the number of the first update that had that tick.
    last_tick: u64,
    first_of_last_tick: u64,
    /// The share of the budget that is held back, for congestion.
    throttle: f64,
}

impl UpdateSender {
    /// For a client that is to take the entities from `first_new` on as just spawned.
    pub fn new(first_new: Entity) -> Self {
        Self {
            replicator: Replicator::new(first_new),
            event_messages_sent: 0,
            last_unreliable: None,
            last_tick: 0,
            first_of_last_tick: 0,
            throttle: 0.0,
        }
    }

    pub fn replicator(&self) -> &Replicator {
        &self.replicator
    }

    pub fn acknowledge(&mut self, ack: Ack) {
        self.replicator.acknowledge(ack);
    }

    pub fn count_event_messages(&mut self, count: u64) {
        self.event_messages_sent += count;
    }

    /// Whether the client has all that there is, as of this tick.
    pub fn is_up_to_date(&self, tick: u64) -> bool {
        self.replicator.is_settled()
            && self.last_tick == tick
            && self.replicator.last_acknowledged() >= self.first_of_last_tick
    }

    /// Sends what the client is due, after a refresh of its interest.
    pub fn send(
        &mut self,
        link: &mut Link,
        context: &ClientContext<'_>,
        interest: &Interest,
        request: &UpdateRequest,
    ) -> Result {
        let last_sent = self.replicator.last_sent();
        if link.is_delayed() {
            // Its own word would come far too late. Each update goes as a message, so it will have it.
            self.replicator.acknowledge(Ack { latest: last_sent, missed: 0 });
        }
        self.replicator.catch_up(interest);
        let is_awaiting_message =
            self.last_unreliable.is_none() && self.replicator.last_acknowledged() < last_sent;
        if is_awaiting_message {
            return Ok(());
        }
        if self.replicator.has_room() {
            let update = self.make_update(link, context, interest, request)?;
            if self.needs_a_message(&update, link, request.budget_bytes) {
                debug_assert!(!self.replicator.is_optimistic(), "it might never be acknowledged");
                self.last_unreliable = None;
                link.send_reliable(&ToClient::Update(update).encode());
                return Ok(());
            }
            self.last_unreliable = Some(update);
        }
        self.send_last_unreliably(link, request.epoch);
        Ok(())
    }

    fn make_update(
        &mut self,
        link: &Link,
        context: &ClientContext<'_>,
        interest: &Interest,
        request: &UpdateRequest,
    ) -> Result<Vec<u8>> {
        let head = Head {
            number: self.replicator.last_sent() + 1,
            tick: context.world.tick().number(),
            handled: request.last_handled,
            events: self.event_messages_sent,
        };
        self.adjust_throttle(link, request.budget_bytes);
        let allowed_bytes = (request.budget_bytes * (1.0 - self.throttle)) as usize;
        let update = self.replicator.make_update(context, interest, head, allowed_bytes)?;
        if head.number == 1 || head.tick != self.last_tick {
            self.last_tick = head.tick;
            self.first_of_last_tick = head.number;
        }
        Ok(update)
    }

    /// Congestion takes a tenth of what is left of the budget, down to a tenth of it all. Each update
    /// without congestion gives a fiftieth back.
    fn adjust_throttle(&mut self, link: &Link, budget_bytes: f64) {
        // On a delayed link nothing else keeps updates from piling up behind each other.
        let is_piling_up = link.is_delayed() && link.backlog() as f64 > 2.0 * budget_bytes;
        self.throttle = if link.is_congested() || is_piling_up {
            math::min(0.1 + 0.9 * self.throttle, 0.9)
        } else {
            math::max(self.throttle - 0.02, 0.0)
        };
    }

    /// Decides whether a new update has to go reliably.
    fn needs_a_message(&mut self, update: &[u8], link: &Link, budget_bytes: f64) -> bool {
        // Unreliable messages would carry all that is in it again in every tick, until it is acknowledged.
        let is_far_over_budget =
            update.len() as f64 > 2.0 * budget_bytes + 4.0 * link.room() as f64;
        if is_far_over_budget {
            self.replicator.forgive_overdraft();
            return true;
        }
        !Shard::can_carry(update, link.room()) || link.is_delayed()
    }

    fn send_last_unreliably(&self, link: &mut Link, epoch: u32) {
        let update = self.last_unreliable.as_deref().unwrap_or_default();
        let room = link.room();
        Shard::cut(self.replicator.last_sent(), update, room, link.quality().loss, |shard| {
            link.send_unreliable(Unreliable::Shard(shard).encode(epoch, room));
        });
    }
}
