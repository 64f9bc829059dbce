//! Giving each tick its commands and inputs, and sending them.

use tickwright_core::{__net, Controls, Field, Result, Simulation};

use super::round::Syncing;
use super::{Client, News};
use crate::link::Link;
use crate::protocol::{Note, ToServer};
use crate::sharing::Lag;
use crate::{Farewell, Mode};

/// How many ticks' inputs are sent each time, at most. An older one would be too late to count.
const REPEATED_TICKS: u64 = 8;

pub struct Played {
    pub ticks: u64,
    /// The first error of a feed's, which is no reason to stop.
    pub fed: Result,
}

impl Client {
    /// Takes the commands and inputs that the simulation has been given, for the next tick.
    pub(super) fn take_pending(&mut self, sim: &mut Simulation) -> Result {
        let (journal, edited) = __net::take_pending(sim);
        let target = self
            .round
            .as_ref()
            .filter(|_| self.farewell.is_none())
            .map(|own| (own.begin.round, own.clock.next));
        for command in journal.commands() {
            let given = match target {
                None => Err("the client is not in a match".into()),
                _ if command.seat().is_none_or(|seat| !self.seats.contains(&seat)) => {
                    Err("the seat is not this client's".into())
                }
                Some((round, tick)) => {
                    self.outbox.give(sim.world(), command.clone(), round, tick, self.now)
                }
            };
            given.unwrap_or_else(|why| {
                self.news.post(News::Rejected { command: command.clone(), why: why.to_string() });
            });
        }
        let mut inputs =
            __net::inputs_of(&journal).iter().filter(|(seat, _)| self.seats.contains(seat));
        inputs.try_for_each(|(seat, input)| self.outbox.stage(*seat, input)).and(edited)
    }

    /// Gives each tick that is due its inputs, and brings the simulation up to date.
    /// While it is paused they have none, and a fair server is told so and does not wait.
    pub(super) fn play(
        &mut self,
        sim: &mut Simulation,
        seconds: f64,
        is_paused: bool,
    ) -> Result<Played, Farewell> {
        let Some(round) = &mut self.round else { return Ok(Played { ticks: 0, fed: Ok(()) }) };
        let due = round.clock.advance(if self.is_current { seconds } else { 0.0 });
        let (is_a_beat, mut outcome) = (round.clock.beat(seconds), Ok(()));
        match &mut round.sync {
            Syncing::State(viewer) => {
                viewer.adjust_lag(round.clock.ticks_in(seconds));
                viewer.riders.fade(seconds / self.joining.fade_seconds.abs());
            }
            Syncing::Inputs(follower) => follower.begin_frame(round.clock.stamp.leaping > 0.0),
        }
        let room = self.dial.link.as_ref().map_or(usize::MAX, Link::room);
        for _ in 0..due {
            if !is_paused {
                outcome = outcome.and(self.feed(sim)?);
            }
            let round = self.round.as_mut().expect("there is a round");
            let holdbacks = (self.seats.iter().enumerate())
                .map(|(nth, seat)| (*seat, round.holdback(nth, &self.joining)));
            outcome = outcome.and(self.outbox.commit(round.clock.next, holdbacks, room));
            round.clock.next += 1;
        }
        if is_a_beat && !is_paused {
            outcome = outcome.and(self.feed(sim)?);
        }
        self.show(sim, false)?;
        Ok(Played { ticks: due, fed: outcome })
    }

    fn feed(&mut self, sim: &mut Simulation) -> Result<Result, Farewell> {
        if !self.joining.feeds.is_empty() {
            self.show(sim, true)?;
        }
        let fed = self.tell_lag(sim).and_then(|()| {
            let first_fed = __net::count_commands(sim);
            for (seat, feed) in self.seats.iter().zip(&mut self.joining.feeds) {
                feed.feed(&mut Controls::new(sim, *seat))?;
            }
            // The server keeps a client's commands in their order, so its seats' ties are broken here.
            __net::break_ties_from(sim, first_fed);
            Ok(())
        });
        Ok(fed.and(self.take_pending(sim)))
    }

    fn show(&mut self, sim: &mut Simulation, is_for_a_feed: bool) -> Result<(), Farewell> {
        let Some(round) = &mut self.round else { return Ok(()) };
        // Catching up can take longer than the server's timeout.
        let keep_alive = &mut || {
            if let Some(link) = &mut self.dial.link
                && self.keep_alives.spend(self.now, 1.0)
            {
                link.prod();
                self.dial.flush(self.now);
            }
        };
        round
            .show(sim, &mut self.outbox, &self.seats, &self.joining, is_for_a_feed, keep_alive)
            .map_err(Farewell::of_bytes)
    }

    fn tell_lag(&mut self, sim: &mut Simulation) -> Result {
        let Some(round) = self.round.as_mut().filter(|_| self.compensates_lag) else {
            return Ok(());
        };
        self.seats.iter().enumerate().try_for_each(|(nth, seat)| {
            let lag = round.lag(nth, &self.joining);
            let is_news = round.told.lags.insert(*seat, lag) != Some(lag);
            if is_news { sim.send(*seat, Lag(lag as f32)) } else { Ok(()) }
        })
    }

    pub(super) fn send(&mut self, has_ticked: bool) {
        let owes_ack = std::mem::take(&mut self.owes_ack);
        let ack = self.viewer().filter(|_| owes_ack).map(|viewer| Note::Ack {
            updates: viewer.receiver.ack,
            events_before: viewer.echoes.heard_before,
        });
        let (Some(link), Some(round)) = (&mut self.dial.link, &mut self.round) else { return };
        if !self.is_current {
            return;
        }
        let (number, room) = (round.begin.round, link.room());
        if let Some(ack) = ack {
            link.note(ack.encode(number, room));
        }
        self.outbox.send_orders(link);
        if self.has_loaded && !round.told.loaded {
            round.told.loaded = true;
            link.send(&ToServer::Loaded { round: number }.to_bytes());
        }
        if let Some(tick) = round.bad_tick().filter(|_| !round.told.desynced) {
            round.told.desynced = true;
            link.send(&ToServer::Desynced { round: number, tick }.to_bytes());
        }

        // In fair mode the server waits for word of each tick, so that is repeated until it is heard.
        let (clock, is_fair) =
            (&round.clock, round.begin.mode == Mode::Fair && !self.seats.is_empty());
        let oldest = if is_fair { 0 } else { clock.next.saturating_sub(REPEATED_TICKS) };
        let inputs = self.outbox.inputs(oldest.max(clock.stamp.tick)..clock.next);
        let is_due =
            has_ticked || (is_fair && self.now - link.sent_at() > round.begin.tick_seconds);
        if is_due && inputs.ticks.iter().any(|own| is_fair || !own.is_empty()) {
            inputs.notes(number, room).into_iter().for_each(|note| link.note(note));
        }
    }
}
