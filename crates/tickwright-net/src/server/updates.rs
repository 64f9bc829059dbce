//! State sync: sending a client its events and updates.

use tickwright_core::__net::{self, Queued};
use tickwright_core::{Entity, Result, math};

use super::Server;
use super::feed::Feed;
use super::member::{Connection, Member, Presence};
use super::missed::EventLog;
use crate::link::Link;
use crate::protocol::{Note, ToClient};
use crate::state::{Ack, Head, Outlook, Shard, Stage, View, Viewpoint};

/// After so many clients' updates they are sent, so that a transport with a thread of its own can work
/// on them while the rest are made.
const CLIENTS_AT_ONCE: usize = 32;

/// One tick's events, each with the entities that it speaks of.
pub struct Happenings {
    tick: u64,
    events: Vec<(Queued, Vec<Entity>)>,
}

/// A member's part in state sync that outlasts its connections, but not the round.
#[derive(Default)]
pub struct Interest {
    pub view: View,
    /// The events for it that it has not acknowledged.
    pub events: EventLog,
}

pub struct Updates {
    pub outlook: Outlook,
    /// How many messages of events have gone.
    pub events: u64,
    /// The last update, unless it went as a message, when no other follows until it is acknowledged.
    last: Option<Vec<u8>>,
    /// The tick of the last update, and the number of the first that had it.
    tick: u64,
    first_of_tick: u64,
    /// The share of the budget that is held back, while the link is congested.
    restraint: f64,
}

impl Updates {
    /// For a client that is to take the entities from `first_new` on as just spawned.
    pub fn new(first_new: Entity) -> Self {
        let outlook = Outlook::new(first_new);
        Self { outlook, events: 0, last: None, tick: 0, first_of_tick: 0, restraint: 0.0 }
    }

    /// Whether the client has all that there is, as of this tick.
    pub fn is_complete(&self, tick: u64) -> bool {
        self.outlook.is_settled()
            && self.tick == tick
            && self.outlook.acknowledged() >= self.first_of_tick
    }

    fn send_update(
        &mut self,
        link: &mut Link,
        stage: &mut Stage<'_>,
        view: &View,
        round: u32,
        handled: u64,
        budget: f64,
    ) -> Result {
        let (room, sent) = (link.room(), self.outlook.sent());
        if link.is_delayed() {
            // Its own word would come far too late. Each update goes as a message, so it will have it.
            self.outlook.acknowledge(Ack { latest: sent, missed: 0 });
        }
        self.outlook.follow(view);
        if self.last.is_none() && self.outlook.acknowledged() < sent {
            return Ok(());
        }
        // With too many in flight the last is sent again, until there is word of one.
        if self.outlook.has_room() {
            let tick = stage.world.tick().number();
            let head = Head { number: sent + 1, tick, handled, events: self.events };
            let allowed = self.restrain(link, budget);
            let update = self.outlook.update(stage, view, head, allowed)?;
            if sent == 0 || tick != self.tick {
                self.tick = tick;
                self.first_of_tick = head.number;
            }
            // Notes would carry it again in every tick until it is acknowledged.
            let is_far_over = update.len() as f64 > 2.0 * budget + 4.0 * room as f64;
            if is_far_over || !Shard::can_carry(&update, room) || link.is_delayed() {
                if is_far_over {
                    self.outlook.note_paced();
                }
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
        // On a delayed link nothing else keeps updates from piling up behind each other.
        let is_piling_up = link.is_delayed() && link.backlog() as f64 > 2.0 * budget;
        self.restraint = if link.quality.is_congested() || is_piling_up {
            math::min(0.1 + 0.9 * self.restraint, 0.9)
        } else {
            math::max(self.restraint - 0.02, 0.0)
        };
        (budget * (1.0 - self.restraint)) as usize
    }
}

impl Server {
    /// Keeps what happened in a tick that has just run, until the state is next sent.
    pub(super) fn note_happenings(&mut self, tick: u64) {
        let events = __net::take_events(&mut self.simulation);
        let Some(scene) = &mut self.scene else {
            // In input sync all hear the same, and only one who comes back has to be sent any.
            self.events.forget_older_than(self.now - self.hosting.longest_absence());
            if !events.is_empty() {
                self.events.add(tick, events, self.now);
            }
            return;
        };
        scene.records.note_teleports(__net::teleported(&self.simulation));
        let events = events.into_iter().map(|event| {
            let ends = __net::ends_of(self.simulation.world(), &event);
            (event, ends)
        });
        self.happenings.push(Happenings { tick, events: events.collect() });
    }

    pub(super) fn send_state(&mut self) -> Result {
        self.unsent_ticks = 0;
        self.sent_at = self.now;
        let happenings = std::mem::take(&mut self.happenings);
        let budget = f64::from(self.hosting.bandwidth) * self.send_seconds();
        let Some(scene) = &mut self.scene else { return Ok(()) };
        if self.members.is_empty() {
            scene.despawns.discard();
            return Ok(());
        }
        let world = self.simulation.world();
        scene.catch_up(world, self.members.values().flat_map(|own| &own.seats).copied());
        // Neighbours see the same records, which are then still in the cache.
        let mut members: Vec<_> = self.members.values_mut().collect();
        members.sort_by_cached_key(|member| scene.index.whereabouts(&member.seats));
        let mut ready = Vec::new();
        for Member { seats, presence, interest, standing, .. } in members {
            if matches!(presence, Presence::Leaving) {
                continue;
            }
            let sees_all = seats.is_empty() && self.hosting.spectators_see_all;
            let mut stage = Stage { world, scene, viewpoint: Viewpoint { seats, sees_all } };
            let Interest { view, events: log } = interest;
            view.look(&stage);

            let mut connected = match presence {
                Presence::Here(Connection { peer, feed: Feed::State(updates), .. }) => {
                    self.gate.link(*peer).map(|link| (*peer, updates, link))
                }
                _ => None,
            };
            for Happenings { tick, events } in &happenings {
                let heard = events.iter().filter(|(event, ends)| view.hears(&stage, event, ends));
                let heard: Vec<_> = heard.map(|(event, _)| event.clone()).collect();
                if heard.is_empty() {
                    continue;
                }
                let message = log.add(*tick, heard, self.now);
                if let Some((_, updates, link)) = &mut connected {
                    link.send(message);
                    updates.events += 1;
                }
            }
            let Some((peer, updates, link)) = connected else { continue };
            updates.send_update(link, &mut stage, view, self.round, standing.handled, budget)?;
            ready.push(peer);
            if ready.len() == CLIENTS_AT_ONCE {
                self.gate.flush_to(self.now, &ready);
                ready.clear();
            }
        }
        Ok(())
    }
}
