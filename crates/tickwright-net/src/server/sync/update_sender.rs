//! State sync on one connection: when an update goes, how large it may be, and by what means.
//!
//! An update normally goes as unreliable messages, since a lost one is made good by the next. Four things
//! change that:
//!
//! - One that the next may count on is *guarded*, on a link that loses a little. If it is a single message it
//!   goes again ahead of the next, and otherwise it has one more spare shard.
//! - One that is far over the budget, such as the first, goes as a reliable message, at the link's own
//!   pace. No other follows until it is acknowledged. So does every update on a delayed link.
//! - With too many updates in flight, none is made until there is word of one. If none comes, the last goes
//!   again as a reliable message, so that the link sees to it that one arrives.
//! - A congested link has less room than the bandwidth allows. The update is then smaller, or left out.

use tickwright_core::{Entity, Result, math};

use crate::link::Link;
use crate::protocol::{ToClient, Unreliable};
use crate::replication::{Ack, ClientContext, Head, Interest, Replicator, Shard, Spares};

/// An update is not worth its packet with less room than this.
const LEAST_BUDGET_BYTES: f64 = 32.0;

/// What an update needs to know of the server.
pub struct UpdateRequest {
    pub epoch: u32,
    /// What the bandwidth allows until the next update, and the time until that.
    pub budget_bytes: f64,
    pub interval_seconds: f64,
    /// On the server's clock.
    pub now: f64,
}

pub struct UpdateSender {
    replicator: Replicator,
    /// How many messages of events have gone on this connection. Each update says so, and the client can
    /// then tell when it has all the events up to that update's tick.
    event_messages_sent: u64,
    /// The last update, while it may have to go again as a message, and when it was made.
    last_unreliable: Option<Vec<u8>>,
    last_made_at: f64,
    /// The last update, if it is to go again with the next.
    guard_copy: Option<Vec<u8>>,
    /// The number of the last update that was made to go as a message.
    last_reliable: u64,
    /// The tick of the last update, and the number of the first update that had that tick.
    last_tick: u64,
    first_of_last_tick: u64,
}

impl UpdateSender {
    /// For a client that is to take the entities from `first_new` on as just spawned.
    pub fn new(first_new: Entity) -> Self {
        Self {
            replicator: Replicator::new(first_new),
            event_messages_sent: 0,
            last_unreliable: None,
            last_made_at: 0.0,
            guard_copy: None,
            last_reliable: 0,
            last_tick: 0,
            first_of_last_tick: 0,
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

    /// Sends what the client is due, after a refresh of its interest. `last_handled` is the number of its
    /// last command to have run, or been rejected.
    pub fn send(
        &mut self,
        link: &mut Link,
        context: &ClientContext<'_>,
        interest: &Interest,
        request: &UpdateRequest,
        last_handled: u64,
    ) -> Result {
        let last_sent = self.replicator.last_sent();
        if link.is_delayed() {
            // Its own word would come far too late. Each update goes as a message, so it will have it.
            self.replicator.acknowledge(Ack { latest: last_sent, missed: 0 });
        }
        self.replicator.catch_up(interest);
        let copied_bytes = self.send_guard_copy(link, request.epoch);
        if self.replicator.last_acknowledged() < self.last_reliable {
            return Ok(());
        }
        if !self.replicator.has_room() {
            self.resend_if_overdue(link, request.now);
            return Ok(());
        }
        let Some(budget_bytes) = budget_on(link, request) else { return Ok(()) };
        let budget_bytes = math::max(budget_bytes - copied_bytes as f64, budget_bytes / 2.0);
        let is_guarded = self.replicator.choose_guard(context, link.quality().loss);
        let update = self.make_update(context, interest, last_handled, budget_bytes)?;
        self.last_made_at = request.now;
        if self.needs_a_message(&update, link, budget_bytes) {
            debug_assert!(!self.replicator.is_optimistic(), "it might never be acknowledged");
            self.last_unreliable = None;
            self.last_reliable = self.replicator.last_sent();
            link.send_reliable(&ToClient::Update(update).encode());
        } else {
            self.send_unreliably(&update, link, request.epoch, usize::from(is_guarded));
            if is_guarded && Shard::fits_one(&update, link.room()) {
                self.guard_copy = Some(update.clone());
            }
            // Only the last that there is room for may have to go again.
            self.last_unreliable = if self.replicator.has_room() { None } else { Some(update) };
        }
        Ok(())
    }

    /// Gives the bytes that it sent.
    fn send_guard_copy(&mut self, link: &mut Link, epoch: u32) -> usize {
        let is_unanswered = self.replicator.last_acknowledged() < self.replicator.last_sent();
        let Some(update) = self.guard_copy.take().filter(|_| is_unanswered) else { return 0 };
        self.send_unreliably(&update, link, epoch, 0);
        update.len()
    }

    fn resend_if_overdue(&mut self, link: &mut Link, now: f64) {
        if now - self.last_made_at > link.resend_timeout_seconds()
            && let Some(update) = self.last_unreliable.take()
        {
            link.send_reliable(&ToClient::Update(update).encode());
        }
    }

    fn make_update(
        &mut self,
        context: &ClientContext<'_>,
        interest: &Interest,
        last_handled: u64,
        budget_bytes: f64,
    ) -> Result<Vec<u8>> {
        let head = Head {
            number: self.replicator.last_sent() + 1,
            tick: context.world.tick().number(),
            handled: last_handled,
            events: self.event_messages_sent,
        };
        let update = self.replicator.make_update(context, interest, head, budget_bytes as usize)?;
        if head.number == 1 || head.tick != self.last_tick {
            self.last_tick = head.tick;
            self.first_of_last_tick = head.number;
        }
        Ok(update)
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

    fn send_unreliably(&self, update: &[u8], link: &mut Link, epoch: u32, extra_spares: usize) {
        let room = link.room();
        let spares = Spares { loss: link.quality().loss, extra: extra_spares };
        Shard::cut(self.replicator.last_sent(), update, room, spares, |shard| {
            link.send_unreliable(Unreliable::Shard(shard).encode(epoch, room));
        });
    }
}

/// The bytes for an update on a link, unless it has no room for one.
fn budget_on(link: &Link, request: &UpdateRequest) -> Option<f64> {
    // On a delayed link nothing else keeps updates from piling up behind each other.
    if link.is_delayed() && link.backlog() as f64 > 2.0 * request.budget_bytes {
        return None;
    }
    let room_bytes = link.unreliable_budget(request.now, request.interval_seconds);
    if room_bytes < math::min(LEAST_BUDGET_BYTES, request.budget_bytes / 2.0) {
        return None;
    }
    Some(math::min(room_bytes, request.budget_bytes))
}
