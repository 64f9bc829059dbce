//! What each client is sent: updates of the state, or the ticks themselves.

use tickwright_core::__net::{self, Queued};
use tickwright_core::{Entity, Field, Result, World, math};

use super::member::Presence;
use super::{Mode, Server};
use crate::link::Link;
use crate::protocol::{Begin, Confirmed, Inputs, Note, Stamp, ToClient};
use crate::state::{Head, Outlook, Scene, Shard, Viewpoint};
use crate::{Farewell, Peer, Reason, limits};

pub enum Feed {
    State(Box<Updates>),
    Inputs(Relay),
}

/// One tick's events, each with the entities that it speaks of.
pub type Happenings = (u64, Vec<(Queued, Vec<Entity>)>);

#[derive(Default)]
pub struct Updates {
    pub outlook: Outlook,
    /// How many messages of events have gone.
    events: u64,
    /// The last update, unless it went as a message, when no other follows until it is acknowledged.
    last: Option<Vec<u8>>,
    /// The number of the first update that has the tick of the last, and that tick.
    current: (u64, u64),
    /// The share of the budget that is held back, while the link is congested.
    restraint: f64,
}

pub struct Relay {
    /// What is left to send of the state that it began at.
    pieces: Option<Box<dyn Iterator<Item = Vec<u8>> + Send>>,
    began_at: f64,
    pub wants_state: bool,
    /// What it was last told of its orders.
    handled: u64,
}

impl Feed {
    /// Whether it has been sent all that there is, as of this tick.
    fn is_complete(&self, tick: u64) -> bool {
        match self {
            Self::Inputs(relay) => relay.pieces.is_none() && !relay.wants_state,
            Self::State(own) => {
                own.outlook.is_settled()
                    && own.current.1 == tick
                    && own.outlook.progress().0 >= own.current.0
            }
        }
    }
}

impl Updates {
    fn send_events(
        &mut self,
        link: &mut Link,
        world: &World,
        scene: &Scene,
        viewpoint: Viewpoint<'_>,
        all: &[Happenings],
    ) {
        for (tick, events) in all {
            let heard = events
                .iter()
                .filter(|(event, ends)| self.outlook.hears(world, scene, viewpoint, event, ends));
            let events: Vec<_> = heard.map(|(event, _)| event.clone()).collect();
            if !events.is_empty() {
                link.send(&ToClient::Events { tick: *tick, events }.encode());
                self.events += 1;
            }
        }
    }

    /// `make` gives the next update, in so many bytes or fewer.
    fn send_update(
        &mut self,
        link: &mut Link,
        round: u32,
        budget: f64,
        make: impl FnOnce(&mut Outlook, usize) -> Result<(u64, Vec<u8>)>,
    ) -> Result {
        let (acknowledged, sent) = self.outlook.progress();
        if self.last.is_none() && acknowledged < sent {
            return Ok(());
        }
        // With too many in flight the last is sent again, until there is word of one.
        if self.outlook.has_room() {
            let eased = if link.quality.is_congested() {
                0.1 + 0.9 * self.restraint
            } else {
                self.restraint - 0.02
            };
            self.restraint = eased.clamp(0.0, 0.9);
            let (tick, update) =
                make(&mut self.outlook, (budget * (1.0 - self.restraint)) as usize)?;
            if sent == 0 || tick != self.current.1 {
                self.current = (sent + 1, tick);
            }
            // Notes would carry it again in every tick until it is acknowledged.
            let is_far_over = update.len() as f64 > 2.0 * budget + 4.0 * link.room() as f64;
            if is_far_over || !Shard::can_carry(&update, link.room()) {
                self.last = None;
                return {
                    link.send(&ToClient::Update(update).encode());
                    Ok(())
                };
            }
            self.last = Some(update);
        }
        let (update, room, loss) =
            (self.last.as_deref().unwrap_or_default(), link.room(), link.quality.loss);
        Shard::cut(self.outlook.progress().1, update, room, loss, |shard| {
            link.note(Note::Shard(shard).encode(round, room));
        });
        Ok(())
    }
}

impl Relay {
    /// Sends a little more of the state, if the link is ready for it. So a large one costs no tick much.
    fn send_pieces(&mut self, link: &mut Link, budget: f64) {
        const PIECE_BYTES: usize = 64 << 10;
        const PIECES_AT_ONCE: usize = 16;
        for _ in 0..PIECES_AT_ONCE {
            let Some(pieces) =
                self.pieces.as_mut().filter(|_| (link.backlog() as f64) < 2.0 * budget)
            else {
                return;
            };
            let mut bytes = Vec::new();
            let is_whole = pieces.all(|piece| (bytes.extend(piece), bytes.len() < PIECE_BYTES).1);
            link.send(&ToClient::Piece(bytes).encode());
            if is_whole {
                self.pieces = None;
                link.send(&ToClient::Whole.encode());
            }
        }
    }
}

impl Server {
    /// Starts a peer on the round, from where that is.
    pub(super) fn begin(&mut self, peer: Peer) -> Feed {
        let sim = &self.simulation;
        let begin = Begin {
            round: self.round,
            level: sim.name().into(),
            // Whoever has the seed can work out where things began.
            seed: if self.scene.is_some() { sim.name().into() } else { sim.seed().clone() },
            tick_seconds: sim.rate().tick_seconds(),
            mode: self.hosting.mode,
            window: self.window(),
            send_every: self.hosting.send_every,
            last_journal: self.last_journal.clone(),
        };
        self.gate.send(peer, &ToClient::Begin(begin).encode());
        if self.scene.is_some() {
            return Feed::State(Box::default());
        }
        let mut state = self.simulation.snapshot();
        state.drop_pending();
        Feed::Inputs(Relay {
            pieces: Some(state.into_pieces()),
            began_at: self.now,
            wants_state: false,
            handled: 0,
        })
    }

    /// Takes note of a tick that has just run, and in input sync passes it on.
    pub(super) fn follow_tick(&mut self, tick: u64) {
        self.unsent_ticks += 1;
        if let Some(scene) = &mut self.scene {
            let events = __net::take_events(&mut self.simulation).into_iter();
            let events =
                events.map(|event| (__net::ends_of(self.simulation.world(), &event), event));
            self.happenings.push((tick, events.map(|(ends, event)| (event, ends)).collect()));
            return scene.records.note_teleports(__net::teleported(&self.simulation));
        }
        if self.tickets.is_empty() {
            return;
        }
        let journal = self.simulation.journal(tick).cloned().unwrap_or_default();
        let confirmed = Confirmed { journal, hash: self.simulation.hash() };
        let message = ToClient::Tick(confirmed.encode(&mut self.last_journal)).encode();
        for member in self.members.values_mut() {
            let Presence::Here(connection) = &mut member.presence else { continue };
            let (Feed::Inputs(relay), Some(link)) =
                (&mut connection.feed, self.gate.link(connection.peer))
            else {
                continue;
            };
            if std::mem::replace(&mut relay.handled, member.standing.handled) != relay.handled {
                link.send(&ToClient::Handled(relay.handled).encode());
            }
            link.send(&message);
        }
    }

    /// Sends what goes once a tick, or as often while no tick runs.
    pub(super) fn beat(&mut self) -> Result {
        self.heal();
        let is_due = self.unsent_ticks >= self.hosting.send_every
            || self.now - self.sent_at > 1.5 * self.send_seconds();
        let stamp = Stamp {
            tick: self.simulation.tick(),
            owed: self.owed,
            speed: if self.is_running() { self.speed } else { 0.0 },
        };
        let (stamp, world) = (Note::Stamp(stamp).encode(self.round, 0), self.simulation.world());
        let budget = f64::from(self.hosting.bandwidth) * math::min(self.send_seconds(), 1.0);
        let mut scene = self.scene.as_mut().filter(|_| is_due && !self.tickets.is_empty());
        if let Some(scene) = &mut scene {
            scene.index.catch_up(world);
            scene.records.next_turn();
        }
        let mut swamped = Vec::new();
        for member in self.members.values_mut() {
            let Presence::Here(connection) = &mut member.presence else { continue };
            let Some(link) = self.gate.link(connection.peer) else { continue };
            swamped.extend(
                (link.backlog_besides_longest() > limits::BACKLOG_BYTES).then_some(connection.peer),
            );
            link.note(stamp.clone());
            match (&mut connection.feed, &mut scene) {
                (Feed::Inputs(relay), _) => relay.send_pieces(link, budget),
                (Feed::State(updates), Some(scene)) => {
                    let viewpoint = Viewpoint {
                        seats: &member.seats,
                        sees_all: member.seats.is_empty() && self.hosting.spectators_see_all,
                    };
                    updates.outlook.look(world, scene, viewpoint);
                    updates.send_events(link, world, scene, viewpoint, &self.happenings);
                    let head = Head {
                        number: 0,
                        tick: world.tick().number(),
                        handled: member.standing.handled,
                        events: updates.events,
                    };
                    updates.send_update(
                        link,
                        self.round,
                        math::min(budget, limits::UPDATE_BYTES as f64),
                        |outlook, budget| {
                            outlook
                                .update(world, scene, viewpoint, head, budget)
                                .map(|update| (head.tick, update))
                        },
                    )?;
                }
                (Feed::State(_), None) => {}
            }
        }
        if is_due {
            (self.unsent_ticks, self.sent_at) = (0, self.now);
            self.happenings.clear();
        }
        let farewell = Farewell::new(Reason::Lost, "it could not keep up with what it was sent");
        swamped.into_iter().for_each(|peer| self.dismiss(peer, farewell.clone()));
        self.beat_at = self.now;
        Ok(())
    }

    fn send_seconds(&self) -> f64 {
        self.simulation.rate().tick_seconds() * f64::from(self.hosting.send_every) / self.speed
    }

    /// Sends the state again to those who have desynced, but to none more than once a second.
    fn heal(&mut self) {
        for (peer, ticket) in self.tickets.clone() {
            let Some(Feed::Inputs(relay)) = self.members[&ticket].connection().map(|own| &own.feed)
            else {
                continue;
            };
            if relay.wants_state && relay.pieces.is_none() && self.now - relay.began_at >= 1.0 {
                let feed = self.begin(peer);
                self.members
                    .get_mut(&ticket)
                    .and_then(|own| own.connection_mut())
                    .expect("it is here")
                    .feed = feed;
            }
        }
    }

    /// In fair mode, passes on inputs before their tick, so that all hear of them equally soon.
    pub(super) fn send_hints(&mut self) {
        if !std::mem::take(&mut self.has_hints) || self.hosting.mode != Mode::Fair {
            return;
        }
        let first = self.simulation.tick();
        for (peer, ticket) in &self.tickets {
            let others = || {
                self.members
                    .iter()
                    .filter(|(own, _)| *own != ticket)
                    .map(|(_, other)| &other.inputs)
            };
            let end = others()
                .filter_map(|inputs| inputs.last_key_value())
                .map(|(last, _)| last + 1)
                .max()
                .unwrap_or(first);
            let of_tick = |tick| {
                others()
                    .filter_map(|inputs| inputs.get(&tick))
                    .flatten()
                    .cloned()
                    .collect::<Vec<_>>()
            };
            let ticks = (first..end).take(Inputs::MOST as usize).map(of_tick);
            let ticks =
                ticks.take_while(|inputs| inputs.to_bytes().len() <= Inputs::MOST_BYTES).collect();
            let Some(link) = self.gate.link(*peer) else { continue };
            link.note(Note::Inputs(Inputs { first, ticks }).encode(self.round, link.room()));
        }
    }

    /// While the server is closing: says goodbye to each client that has had everything, and lets it
    /// go once that has arrived.
    pub(super) fn see_off(&mut self) {
        let Some((farewell, deadline)) = self.closing.clone() else { return };
        for (peer, ticket) in self.tickets.clone() {
            let connection = self
                .members
                .get_mut(&ticket)
                .and_then(|own| own.connection_mut())
                .expect("it is here");
            let Some(link) = self.gate.link(peer) else { continue };
            if connection.feed.is_complete(self.simulation.tick())
                && !std::mem::replace(&mut connection.has_had_goodbye, true)
            {
                link.send(&ToClient::Goodbye(farewell.clone()).encode());
            }
            if (connection.has_had_goodbye && link.is_delivered()) || self.now > deadline {
                self.dismiss(peer, farewell.clone());
            }
        }
    }
}
