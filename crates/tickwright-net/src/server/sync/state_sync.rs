//! State sync: each client is sent the events that it may hear, and updates of what it may see.
//!
//! The events of each tick are collected as it runs. Once in `send_every` ticks the server sends, in steps:
//!
//! 1. It brings the state that all clients share up to date.
//! 2. On all its threads, it refreshes each client's interest.
//! 3. On all its threads, it reads the records that any client sees.
//! 4. On all its threads, it sends each client its events reliably, has its [`UpdateSender`] send an update,
//!    and makes the packets.
//!
//! `replication/` says how interest and updates work.
//!
//! A client whose connection is lost still has its interest refreshed, and its events logged. So when it
//! comes back it hears what it would have heard, judged by the world as it then was.

use std::collections::BTreeMap;
use std::sync::Arc;

use tickwright_core::__replication::Layout;
use tickwright_core::netcode::PackedEvent;
use tickwright_core::{Command, Entity, Result, Seat, Simulation, World};

use super::Outbound;
use super::event_log::EventLog;
use super::update_sender::{UpdateRequest, UpdateSender};
use crate::link::Link;
use crate::protocol::NumberedCommand;
use crate::replication::{Ack, ClientContext, EventIndex, Interest, SharedState, Viewpoint};
use crate::server::endpoint::Endpoint;
use crate::server::outgoing::{Datagrams, Links};
use crate::server::roster::{ClientId, Roster};
use crate::sharing::Policy;
use crate::{Hosting, Peer};

/// How many clients a thread takes at a time.
const CLIENTS_PER_BATCH: usize = 8;

pub struct StateSync {
    shared: SharedState,
    /// A client from a checkpoint has no entry until the server first sends.
    clients: BTreeMap<ClientId, ClientState>,
    /// Those of each tick since the server last sent.
    unsent_events: Vec<TickEvents>,
    unsent_ticks: u32,
    /// On the server's clock.
    last_sent_at: f64,
    send_every_ticks: u32,
    spectators_see_all: bool,
}

#[derive(Default)]
struct ClientState {
    interest: Interest,
    /// The events for it that it has not acknowledged.
    events: EventLog,
    /// It has one while it is connected.
    sender: Option<Box<UpdateSender>>,
    /// What it was showing when its last connection ended, in order, for the commands that it left.
    last_shown: Vec<Entity>,
}

struct TickEvents {
    tick: u64,
    events: Vec<TickEvent>,
    /// It is made as they are sent, since it depends on which entities are living then.
    index: EventIndex,
}

struct TickEvent {
    event: PackedEvent,
    /// Its sender, its target and every entity in it.
    named: Vec<Entity>,
}

/// All that is one client's own while the server sends, so that any thread can work on it.
struct Recipient<'a> {
    state: &'a mut ClientState,
    viewpoint: Viewpoint<'a>,
    last_handled: u64,
    connection: Option<(Peer, &'a mut Link)>,
}

/// Epochs, and clients' coming and going.
impl StateSync {
    pub fn new(
        hosting: &Hosting,
        policy: Arc<Policy>,
        layout: Layout,
        simulation: &mut Simulation,
    ) -> Self {
        Self {
            shared: SharedState::new(policy, layout, simulation),
            clients: BTreeMap::new(),
            unsent_events: Vec::new(),
            unsent_ticks: 0,
            last_sent_at: 0.0,
            send_every_ticks: hosting.send_every_ticks,
            spectators_see_all: hosting.spectators_see_all,
        }
    }

    pub fn begin_epoch(&mut self, policy: Arc<Policy>, layout: Layout, sim: &mut Simulation) {
        self.shared = SharedState::new(policy, layout, sim);
        self.unsent_events.clear();
        for client in self.clients.values_mut() {
            client.interest = Interest::default();
            client.events = EventLog::default();
        }
    }

    /// Starts a client's updates from nothing.
    pub fn start_stream(&mut self, id: ClientId, simulation: &Simulation) {
        let sender = UpdateSender::new(simulation.first_new_entity());
        self.clients.entry(id).or_default().sender = Some(Box::new(sender));
    }

    pub fn end_stream(&mut self, id: ClientId, has_commands_left: bool) {
        if let Some(client) = self.clients.get_mut(&id)
            && let Some(sender) = client.sender.take()
            && has_commands_left
        {
            client.last_shown = sender.replicator().tracked_entities().collect();
        }
    }

    pub fn change_id(&mut self, old: ClientId, new: ClientId) {
        if let Some(client) = self.clients.remove(&old) {
            self.clients.insert(new, client);
        }
    }

    pub fn forget(&mut self, id: ClientId) {
        self.clients.remove(&id);
    }

    /// Sends a client that has just connected the events from a tick on.
    pub fn resend_events(&mut self, endpoint: &mut Endpoint, id: ClientId, peer: Peer, first: u64) {
        let Some(client) = self.clients.get_mut(&id) else { return };
        client.events.forget_before(first);
        let message_count = client.events.resend(endpoint, peer, first);
        if let Some(sender) = &mut client.sender {
            sender.count_event_messages(message_count);
        }
    }
}

/// What clients send.
impl StateSync {
    pub fn hides_anything(&self) -> bool {
        self.shared.policy().hides_anything()
    }

    pub fn layout(&self) -> &Layout {
        self.shared.layout()
    }

    pub fn acknowledge(&mut self, id: ClientId, updates: Ack, events_before_tick: u64) {
        let Some(client) = self.clients.get_mut(&id) else { return };
        if let Some(sender) = &mut client.sender {
            sender.acknowledge(updates);
        }
        client.events.forget_before(events_before_tick);
    }

    /// A command from the client with these seats, which may name only what that has seen.
    pub fn resolve_command(
        &self,
        world: &World,
        id: ClientId,
        seats: &[Seat],
        numbered: &NumberedCommand,
    ) -> Option<Command> {
        let client = self.clients.get(&id);
        let may_name = |named: Entity, found: Entity| {
            let has_seen = client.is_some_and(|client| client.may_have_shown(found));
            // Only what a client predicts can have had another number there.
            has_seen && (named == found || self.shared.policy().predicts(world, seats, found))
        };
        numbered.resolve_for_view(world, |entity| self.shared.sent_origin(world, entity), may_name)
    }

    /// Notes that a client has no commands waiting, and so none from an earlier connection.
    pub fn note_commands_drained(&mut self, id: ClientId) {
        if let Some(client) = self.clients.get_mut(&id) {
            client.last_shown = Vec::new();
        }
    }
}

/// Sending.
impl StateSync {
    /// Keeps what happened in the tick that has just run, until the server next sends.
    pub fn after_tick(&mut self, simulation: &Simulation, tick: u64, events: Vec<PackedEvent>) {
        self.unsent_ticks += 1;
        self.shared.note_teleports(simulation.teleported());
        let events = events.into_iter().map(|event| {
            let named = event.entities(simulation.world());
            TickEvent { event, named }
        });
        self.unsent_events.push(TickEvents {
            tick,
            events: events.collect(),
            index: EventIndex::default(),
        });
    }

    /// Whether a client has all that there is, as of this tick.
    pub fn is_up_to_date(&self, id: ClientId, tick: u64) -> bool {
        let sender = self.clients.get(&id).and_then(|client| client.sender.as_ref());
        sender.is_some_and(|sender| sender.is_up_to_date(tick))
    }

    /// Sends, if enough ticks have run. While none runs it still sends now and then, for the clients that
    /// have just joined or have lost an update.
    pub fn send_if_due(&mut self, out: &mut Outbound<'_>) -> Result {
        let is_overdue = out.now - self.last_sent_at > 1.5 * out.interval_seconds;
        if self.unsent_ticks >= self.send_every_ticks || is_overdue {
            self.send(out)?;
        }
        Ok(())
    }

    /// Sends, if any tick has run since the last time.
    pub fn send_unsent_ticks(&mut self, out: &mut Outbound<'_>) -> Result {
        if self.unsent_ticks > 0 {
            self.send(out)?;
        }
        Ok(())
    }

    fn send(&mut self, out: &mut Outbound<'_>) -> Result {
        self.unsent_ticks = 0;
        self.last_sent_at = out.now;
        let mut unsent_events = std::mem::take(&mut self.unsent_events);
        if out.roster.is_empty() {
            self.shared.idle();
            return Ok(());
        }
        let world = out.simulation.world();
        let all_seats = out.roster.iter().flat_map(|(_, client)| client.seats());
        self.shared.catch_up(world, all_seats.copied());

        for TickEvents { events, index, .. } in &mut unsent_events {
            *index = EventIndex::new(world, events.iter().map(|event| &event.named[..]));
        }

        let (links, mut sender) = out.endpoint.lend();
        let mut recipients =
            recipients(&mut self.clients, out.roster, links, self.spectators_see_all);
        // Neighbours see the same records, which are then still in the cache.
        recipients.sort_by_cached_key(|recipient| self.shared.locality(recipient.viewpoint.seats));

        let refresh = |batch: &mut [Recipient<'_>]| {
            for Recipient { state, viewpoint, .. } in batch {
                state.interest.refresh(&ClientContext::new(world, &self.shared, *viewpoint));
            }
        };
        out.workers.run(&mut recipients, CLIENTS_PER_BATCH, refresh, |()| {});

        let connected = recipients.iter().filter(|recipient| recipient.state.sender.is_some());
        let wanted =
            connected.map(|recipient| (recipient.state.interest.visible(), recipient.viewpoint));
        self.shared.prepare_records(world, wanted, out.workers);

        let request = UpdateRequest {
            epoch: out.epoch,
            budget_bytes: out.bytes_per_second * out.interval_seconds,
            interval_seconds: out.interval_seconds,
            now: out.now,
        };
        let send = |batch: &mut [Recipient<'_>]| {
            let mut datagrams = Datagrams::for_links(batch.len());
            for recipient in batch {
                let context = ClientContext::new(world, &self.shared, recipient.viewpoint);
                recipient.send(&context, &unsent_events, &request, &mut datagrams)?;
            }
            Ok(datagrams)
        };
        let mut first_error = None;
        out.workers.run(&mut recipients, CLIENTS_PER_BATCH, send, |made| match made {
            Ok(datagrams) => sender.send(datagrams),
            Err(error) => _ = first_error.get_or_insert(error),
        });
        first_error.map_or(Ok(()), Err)
    }
}

/// The clients that are not leaving, in order of id.
fn recipients<'a>(
    states: &'a mut BTreeMap<ClientId, ClientState>,
    roster: &'a Roster,
    mut links: Links<'a>,
    spectators_see_all: bool,
) -> Vec<Recipient<'a>> {
    if states.len() < roster.count() {
        for (id, _) in roster.iter() {
            states.entry(id).or_default();
        }
    }
    debug_assert!(states.keys().copied().eq(roster.iter().map(|(id, _)| id)), "a client is astray");
    let mut recipients = Vec::with_capacity(states.len());
    for (state, (_, client)) in states.values_mut().zip(roster.iter()) {
        if client.is_leaving() {
            continue;
        }
        let sees_all = client.is_spectator() && spectators_see_all;
        recipients.push(Recipient {
            state,
            viewpoint: Viewpoint { seats: client.seats(), sees_all },
            last_handled: client.last_handled(),
            connection: client.peer().and_then(|peer| Some((peer, links.take(peer)?))),
        });
    }
    recipients
}

impl Recipient<'_> {
    /// Adds the datagrams with its events and its update.
    fn send(
        &mut self,
        context: &ClientContext<'_>,
        events: &[TickEvents],
        request: &UpdateRequest,
        datagrams: &mut Datagrams,
    ) -> Result {
        let Some((peer, link)) = &mut self.connection else {
            self.state.send_events(None, context, events, request.now);
            return Ok(());
        };
        self.state.send_events(Some(link), context, events, request.now);
        if let Some(sender) = &mut self.state.sender {
            sender.send(link, context, &self.state.interest, request, self.last_handled)?;
        }
        datagrams.flush(*peer, link, request.now);
        Ok(())
    }
}

impl ClientState {
    /// Whether the client may have had an entity on its screen as it gave a command.
    fn may_have_shown(&self, entity: Entity) -> bool {
        self.sender.as_ref().is_some_and(|sender| sender.replicator().tracks(entity))
            || self.interest.sees(entity)
            || self.last_shown.binary_search(&entity).is_ok()
    }

    /// Logs those of some ticks' events that the client hears, and sends them if it has a link.
    fn send_events(
        &mut self,
        mut link: Option<&mut Link>,
        context: &ClientContext<'_>,
        ticks: &[TickEvents],
        now: f64,
    ) {
        for TickEvents { tick, events, index } in ticks {
            let mut heard = Vec::new();
            for candidate in index.candidates(self.interest.visible()) {
                let TickEvent { event, named } = &events[candidate];
                if self.interest.hears(context, event, named) {
                    let mut event = event.clone();
                    event.origin =
                        context.made_up_origin(*tick, heard.len()).unwrap_or(event.origin);
                    heard.push(event);
                }
            }
            if heard.is_empty() {
                continue;
            }
            let message = self.events.add(*tick, heard, now);
            if let (Some(link), Some(sender)) = (&mut link, &mut self.sender) {
                link.send_reliable(message);
                sender.count_event_messages(1);
            }
        }
    }
}
