//! What the server sends.

use tickwright_core::__net::{self, Audience};
use tickwright_core::{Field, Result, Seat, Simulation};

use super::dial::Call;
use super::round::{Arriving, ArrivingState, Syncing, Told};
use super::viewer::Viewer;
use super::{Client, News};
use crate::error::malformed;
use crate::protocol::{Absence, Hello, Note, ToClient, ToServer};
use crate::{Farewell, limits};

impl Client {
    pub(super) fn receive(&mut self, sim: &mut Simulation) -> Result<(), Farewell> {
        let mut calls = Vec::new();
        for _ in 0..limits::DATAGRAMS_AT_ONCE {
            let is_more = self.dial.receive(self.now, &mut calls)?;
            for call in calls.drain(..) {
                match call {
                    Call::Opened => self.say_hello(),
                    Call::Lost => self.lose_link(),
                    Call::Note(bytes, is_latest) => {
                        self.read_note(sim, &bytes, is_latest).map_err(Farewell::of_bytes)?;
                    }
                    Call::Message(bytes) => {
                        match ToClient::decode(&bytes).map_err(Farewell::of_bytes)? {
                            ToClient::Goodbye(farewell) => return Err(farewell),
                            message => self.hear(sim, message).map_err(Farewell::of_bytes)?,
                        }
                    }
                }
            }
            if !is_more {
                break;
            }
        }
        Ok(())
    }

    fn say_hello(&mut self) {
        let seats =
            (0..self.joining.seats).map(|nth| self.joining.join_data.get(nth).cloned()).collect();
        let (identity, token) = (self.joining.identity(), self.joining.token.clone());
        let hello = ToServer::Hello(Hello {
            identity,
            token,
            ticket: self.ticket.or(self.joining.ticket.map(|earlier| earlier.0)),
            is_new: self.ticket.is_none(),
            seats,
            last_rejection: self.last_rejection,
            is_test_bot: self.joining.is_test_bot,
            events_heard: self.round.as_ref().map(super::Round::events_heard),
        });
        if let Some(link) = &mut self.dial.link {
            link.send(&hello.to_bytes());
        }
    }

    fn lose_link(&mut self) {
        if std::mem::take(&mut self.is_welcome) {
            self.lost_at = Some(self.now);
            self.is_interrupted = true;
            self.news.post(News::Interrupted);
        }
        self.arriving = None;
        self.is_current = false;
    }

    fn hear(&mut self, sim: &mut Simulation, message: ToClient) -> Result {
        let out_of_place = || malformed("a message is out of place");
        match message {
            ToClient::Welcome { ticket, seats, timeout } if !self.is_welcome => {
                self.be_welcomed(ticket, seats, timeout);
            }
            _ if !self.is_welcome => return Err(out_of_place()),
            ToClient::Begin(mut begin) => {
                self.last_journal = std::mem::take(&mut begin.last_journal);
                if self.level != Some(begin.round) {
                    self.level = Some(begin.round);
                    self.has_loaded = self.joining.loads_by_itself;
                    self.news.post(News::Loading(begin.level.clone()));
                }
                self.is_current &=
                    self.round.as_ref().is_some_and(|own| own.begin.round == begin.round);
                self.arriving = Some(Arriving::new(&self.joining, begin, !self.seats.is_empty())?);
            }
            ToClient::Piece(piece) => {
                self.arriving.as_mut().ok_or_else(out_of_place)?.add_piece(&piece)?;
            }
            ToClient::Whole if self.viewer().is_none() && self.arriving.is_some() => {
                self.start(sim)?;
            }
            ToClient::Tick(bytes) => {
                let queue = match (&mut self.arriving, self.round.as_mut().map(|own| &mut own.sync))
                {
                    (Some(Arriving { state: ArrivingState::Whole(_, queue), .. }), _) => queue,
                    (None, Some(Syncing::Inputs(follower))) if self.is_current => {
                        &mut follower.queue
                    }
                    _ => return Err(out_of_place()),
                };
                queue.push(&bytes, &mut self.last_journal, self.handled)?;
            }
            ToClient::Handled(number) => self.handled = number,
            ToClient::Waiting(waiting) => self.holdups.of_the_server = waiting,
            ToClient::Update(bytes) => self.read_update(sim, &bytes)?,
            ToClient::Events { tick, events } => {
                events.iter().try_for_each(|event| __net::check_event(sim.world(), event))?;
                match self.viewer() {
                    Some(viewer) => viewer.echoes.receive(tick, events)?,
                    None => self.arriving.as_mut().ok_or_else(out_of_place)?.add_missed(events)?,
                }
            }
            ToClient::Told { number, event } => {
                self.last_rejection = number;
                __net::check_event(sim.world(), &event)?;
                __net::announce(sim, &event, Audience::All);
            }
            ToClient::Rejected { number, command, why } => {
                self.last_rejection = number;
                self.news.post(News::Rejected { command, why });
            }
            _ => return Err(out_of_place()),
        }
        Ok(())
    }

    fn be_welcomed(&mut self, ticket: u128, seats: Vec<Seat>, timeout: f64) {
        if self.ticket.replace(ticket).is_some_and(|old| old != ticket) {
            // Sending them again might run them twice.
            self.abandon_orders("the seat was lost before the server said whether it ran");
            self.handled = 0;
            self.level = None;
        }
        self.outbox.restart(true);
        self.dial.timeout = if timeout >= 1.0 { timeout } else { 1.0 };
        self.is_welcome = true;
        self.lost_at = None;
        self.holdups.of_the_server = None;
        self.holdups.told = Absence::default();
        self.news.post(News::Joined(seats.clone()));
        self.seats = seats;
    }

    /// The viewer that what comes now is for.
    pub(super) fn viewer(&mut self) -> Option<&mut Viewer> {
        match (&mut self.arriving, self.round.as_mut().map(|own| &mut own.sync)) {
            (Some(Arriving { state: ArrivingState::Updates(viewer), .. }), _) => Some(viewer),
            (None, Some(Syncing::State(viewer))) if self.is_current => Some(viewer),
            _ => None,
        }
    }

    fn read_note(&mut self, sim: &mut Simulation, bytes: &[u8], is_latest: bool) -> Result {
        if self.level != Some(Note::round_of(bytes)?)
            || !(self.is_current || self.arriving.is_some())
        {
            return Ok(());
        }
        match Note::decode(bytes)? {
            Note::Stamp(stamp) if is_latest => {
                // The server may be holding back its updates until it hears of the last.
                self.owes_ack = true;
                if let Some(arriving) = &mut self.arriving {
                    arriving.stamp = Some(stamp);
                }
                if let Some((round, link)) =
                    self.round.as_mut().filter(|_| self.is_current).zip(self.dial.link.as_ref())
                {
                    round.observe(stamp, &link.quality, &self.joining);
                }
            }
            Note::Inputs(inputs) => {
                inputs
                    .ticks
                    .iter()
                    .flatten()
                    .try_for_each(|(_, input)| __net::check_input(sim.world(), input))?;
                if let Some(Syncing::Inputs(follower)) =
                    self.round.as_mut().filter(|_| self.is_current).map(|own| &mut own.sync)
                {
                    follower.hint(inputs);
                }
            }
            Note::Shard(shard) => {
                self.owes_ack = true;
                let viewer =
                    self.viewer().ok_or_else(|| malformed("an update came in input sync"))?;
                if shard.update > viewer.receiver.ack.latest
                    && let Some(update) = viewer.assembly.add(shard)?
                {
                    self.read_update(sim, &update)?;
                }
            }
            Note::Stamp(_) | Note::Ack { .. } => {}
        }
        Ok(())
    }

    fn read_update(&mut self, sim: &mut Simulation, bytes: &[u8]) -> Result {
        let (viewer, clock) = match (&mut self.arriving, &mut self.round) {
            (Some(Arriving { state: ArrivingState::Updates(viewer), .. }), _) => (viewer, None),
            (None, Some(super::Round { sync: Syncing::State(viewer), clock, .. }))
                if self.is_current =>
            {
                (viewer, Some(&*clock))
            }
            _ => return Err(malformed("an update is out of place")),
        };
        viewer.receive(bytes, clock, &mut self.outbox)?;
        self.owes_ack = true;
        self.unpolled = viewer.latest;
        if viewer.latest.is_some() && self.arriving.is_some() { self.start(sim) } else { Ok(()) }
    }

    /// Replaces the simulation by the one that has come.
    fn start(&mut self, sim: &mut Simulation) -> Result {
        let arriving = self.arriving.take().expect("a round is arriving");
        let mut old = self.round.take();
        if let Some(old) = &mut old {
            old.finish(sim, &mut self.outbox)?;
            self.stats.rollbacks += old.rollbacks();
            self.stats.desyncs += u64::from(old.bad_tick().is_some());
        }
        let stamp = arriving.stamp;
        let (mut round, report) = arriving.start(&self.joining, sim, old.as_ref())?;
        if let Some(old) = old.filter(|_| self.is_current) {
            // After a desync only the state is new, and the clock and the inputs go on.
            round.clock = old.clock;
            round.told = Told { desynced: false, ..old.told };
        } else {
            self.outbox.restart(false);
            if let Some((stamp, link)) = stamp.zip(self.dial.link.as_ref()) {
                round.observe(stamp, &link.quality, &self.joining);
            }
        }
        self.round = Some(round);
        self.is_current = true;
        self.is_interrupted = false;
        self.news.post(News::Started);
        if let Some(report) = report {
            self.news.post(News::Desync(Box::new(report)));
        }
        Ok(())
    }
}
