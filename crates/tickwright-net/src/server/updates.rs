//! State sync: sending a client its events and updates.

use tickwright_core::__net::{self, Queued};
use tickwright_core::{Entity, Result, math};

use super::Server;
use super::feed::Feed;
use super::member::Presence;
use crate::limits;
use crate::link::Link;
use crate::protocol::{Note, ToClient};
use crate::state::{Head, Outlook, Shard, Stage, Viewpoint};

/// After so many clients' updates they are sent, so that a transport with a thread of its own can work
/// on them while the rest are made.
const CLIENTS_AT_ONCE: usize = 32;

/// One tick's events, each with the entities that it speaks of.
pub struct Happenings {
    tick: u64,
    events: Vec<(Queued, Vec<Entity>)>,
}

#[derive(Default)]
pub struct Updates {
    pub outlook: Outlook,
    /// How many messages of events have gone.
    events: u64,
    /// The last update, unless it went as a message, when no other follows until it is acknowledged.
    last: Option<Vec<u8>>,
    /// The tick of the last update, and the number of the first that had it.
    tick: u64,
    first_of_tick: u64,
    /// The share of the budget that is held back, while the link is congested.
    restraint: f64,
}

impl Updates {
    /// Whether the client has all that there is, as of this tick.
    pub fn is_complete(&self, tick: u64) -> bool {
        self.outlook.is_settled()
            && self.tick == tick
            && self.outlook.acknowledged() >= self.first_of_tick
    }

    fn send_events(&mut self, link: &mut Link, stage: &Stage<'_>, all: &[Happenings]) {
        for Happenings { tick, events } in all {
            let heard =
                events.iter().filter(|(event, ends)| self.outlook.hears(stage, event, ends));
            let events: Vec<_> = heard.map(|(event, _)| event.clone()).collect();
            if !events.is_empty() {
                link.send(&ToClient::Events { tick: *tick, events }.encode());
                self.events += 1;
            }
        }
    }

    fn send_update(
        &mut self,
        link: &mut Link,
        stage: &mut Stage<'_>,
        round: u32,
        handled: u64,
        budget: f64,
    ) -> Result {
        let (room, sent) = (link.room(), self.outlook.sent());
        if self.last.is_none() && self.outlook.acknowledged() < sent {
            return Ok(());
        }
        // With too many in flight the last is sent again, until there is word of one.
        if self.outlook.has_room() {
            let tick = stage.world.tick().number();
            let head = Head { number: sent + 1, tick, handled, events: self.events };
            let allowed = self.restrain(link, budget);
            let update = self.outlook.update(stage, head, allowed)?;
            if sent == 0 || tick != self.tick {
                self.tick = tick;
                self.first_of_tick = head.number;
            }
            // Notes would carry it again in every tick until it is acknowledged.
            let is_far_over = update.len() as f64 > 2.0 * budget + 4.0 * room as f64;
            if is_far_over || !Shard::can_carry(&update, room) {
                self.last = None;
                link.send(&ToClient::Update(update).encode());
                return Ok(());
            }
            self.last = Some(update);
        }
        let update = self.last.as_deref().unwrap_or_default();
        Shard::cut(self.outlook.sent(), update, room, link.quality.loss, |shard| {
            link.note(Note::Shard(shard).encode(round, room));
        });
        Ok(())
    }

    /// As much of a budget as the link can take.
    fn restrain(&mut self, link: &Link, budget: f64) -> usize {
        self.restraint = match link.quality.is_congested() {
            true => math::min(0.1 + 0.9 * self.restraint, 0.9),
            false => math::max(self.restraint - 0.02, 0.0),
        };
        (budget * (1.0 - self.restraint)) as usize
    }
}

impl Server {
    /// Keeps what happened in a tick that has just run, until the state is next sent.
    pub(super) fn note_happenings(&mut self, tick: u64) {
        let Some(scene) = &mut self.scene else { return };
        scene.records.note_teleports(__net::teleported(&self.simulation));
        let events = __net::take_events(&mut self.simulation).into_iter().map(|event| {
            let ends = __net::ends_of(self.simulation.world(), &event);
            (event, ends)
        });
        self.happenings.push(Happenings { tick, events: events.collect() });
    }

    pub(super) fn send_state(&mut self) -> Result {
        self.unsent_ticks = 0;
        self.sent_at = self.now;
        let happenings = std::mem::take(&mut self.happenings);
        let budget = math::min(self.budget(), limits::UPDATE_BYTES as f64);
        let Some(scene) = self.scene.as_mut().filter(|_| !self.tickets.is_empty()) else {
            return Ok(());
        };
        let world = self.simulation.world();
        scene.catch_up(world);
        // Neighbours see the same records, which are then still in the cache.
        let mut members: Vec<_> = self.members.values_mut().collect();
        members.sort_by_cached_key(|member| scene.index.whereabouts(&member.seats));
        let mut ready = Vec::new();
        for member in members {
            let Presence::Here(connection) = &mut member.presence else { continue };
            let Feed::State(updates) = &mut connection.feed else { continue };
            let Some(link) = self.gate.link(connection.peer) else { continue };
            let sees_all = member.seats.is_empty() && self.hosting.spectators_see_all;
            let viewpoint = Viewpoint { seats: &member.seats, sees_all };
            let mut stage = Stage { world, scene, viewpoint };
            updates.outlook.look(&stage);
            updates.send_events(link, &stage, &happenings);
            updates.send_update(link, &mut stage, self.round, member.standing.handled, budget)?;
            ready.push(connection.peer);
            if ready.len() == CLIENTS_AT_ONCE {
                self.gate.flush_to(self.now, &ready);
                ready.clear();
            }
        }
        Ok(())
    }
}
