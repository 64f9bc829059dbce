//! One frame of a client, which is one call of `advance` or `wait`.
//!
//! 1. Take the commands and inputs that the game has given its simulation since the last frame.
//! 2. Receive what the server has sent.
//! 3. Move the clock on. For each tick that comes due, ask the feeds, and commit the tick's inputs.
//! 4. Bring the simulation to the clock, by prediction or interpolation.
//! 5. Send.
//!
//! There are two sorts of error. A `Farewell` ends the client. Any other is the game's own, such as a feed's
//! failure or an edit of the world: the frame is completed, and the first of them is returned.

use tickwright_core::{Command, Controls, Result, Simulation};

use super::epoch::{Epoch, ShowFor, Syncing};
use super::unacked::Holdback;
use super::{Client, News};
use crate::error::error;
use crate::link::Link;
use crate::sharing::Lag;
use crate::{Farewell, Reason};

struct Played {
    ticks: u64,
    /// The first error of the game's.
    outcome: Result,
}

impl Client {
    /// Runs a frame, and gives how many ticks came due. While it is paused they have no inputs.
    pub(super) fn run_frame(
        &mut self,
        sim: &mut Simulation,
        seconds: f64,
        is_paused: bool,
    ) -> Result<u64> {
        if !(seconds.is_finite() && seconds >= 0.0) {
            return Err(error!(
                Argument,
                "elapsed time must be finite and not negative, not {seconds}"
            ));
        }
        self.now += seconds;
        if let Some(Epoch { sync: Syncing::State(sync), .. }) = &mut self.epoch {
            sync.begin_frame();
        }
        let taken = self.take_pending(sim);

        let mut ticks = Ok(0);
        if self.farewell.is_none() {
            match self.run_connected_frame(sim, seconds, is_paused) {
                Ok(played) => {
                    let outcome = played.outcome.and_then(|()| sim.bus().drain());
                    ticks = outcome.map(|()| played.ticks);
                }
                Err(farewell) => self.end(sim, farewell)?,
            }
        }
        match &self.farewell {
            Some(farewell) if !farewell.is_orderly() => Err(farewell.clone().into()),
            _ => taken.and(ticks),
        }
    }

    fn run_connected_frame(
        &mut self,
        sim: &mut Simulation,
        seconds: f64,
        is_paused: bool,
    ) -> Result<Played, Farewell> {
        sim.smoothing_mut().fade_corrections(self.joining.faded_share(seconds));
        if self.is_out_of_patience() {
            return Err(Farewell::new(Reason::Lost, "the connection to the server was lost"));
        }
        self.receive(sim).or_else(|farewell| self.outlive_host(farewell))?;
        let played = self.play(sim, seconds, is_paused)?;
        self.send(played.ticks > 0);
        self.track_overload(seconds);
        self.report_absence(seconds, is_paused);
        self.connection.flush(self.now);
        Ok(played)
    }

    /// Takes the commands and inputs that the simulation has been given, for the clock's next tick.
    pub(super) fn take_pending(&mut self, sim: &mut Simulation) -> Result {
        let journal = sim.pending().take()?;
        for command in journal.commands() {
            if let Err(why) = self.take_command(sim, command) {
                self.news.post(News::Rejected { command: command.clone(), why: why.to_string() });
            }
        }
        for (seat, input) in journal.inputs() {
            if self.seats.contains(seat) {
                self.unacked.inputs.stage(*seat, input)?;
            }
        }
        if journal.has_edits() {
            return Err(error!(
                Argument,
                "a client cannot edit the world, so the edit was undone; send a command"
            ));
        }
        Ok(())
    }

    fn take_command(&mut self, sim: &Simulation, command: &Command) -> Result {
        let (Some(epoch), None) = (&self.epoch, &self.farewell) else {
            return Err("the client is not in a match".into());
        };
        if command.seat().is_none_or(|seat| !self.seats.contains(&seat)) {
            return Err("the seat is not this client's".into());
        }
        let tick = epoch.clock.next_tick;
        self.unacked.commands.push(sim.world(), command.clone(), epoch.start.epoch, tick, self.now)
    }

    /// Gives each tick that is due its inputs, and brings the simulation up to date.
    fn play(
        &mut self,
        sim: &mut Simulation,
        seconds: f64,
        is_paused: bool,
    ) -> Result<Played, Farewell> {
        let Some(epoch) = &mut self.epoch else { return Ok(Played { ticks: 0, outcome: Ok(()) }) };
        // An epoch that the server has left behind stands still until the next has loaded.
        let ticks = epoch.clock.advance(if self.is_current { seconds } else { 0.0 });
        let is_due_in_warp = epoch.clock.advance_during_warp(seconds);
        match &mut epoch.sync {
            Syncing::State(sync) => {
                sync.pass_time(epoch.clock.ticks_in(seconds), self.joining.faded_share(seconds));
            }
            Syncing::Inputs(sync) => sync.begin_frame(sim, &epoch.clock, seconds),
        }

        let mut outcome = Ok(());
        for _ in 0..ticks {
            if !is_paused {
                self.show_for_feeds(sim)?;
                outcome = outcome.and(self.feed(sim));
            }
            outcome = outcome.and(self.commit_tick());
        }
        if is_due_in_warp && !is_paused {
            self.show_for_feeds(sim)?;
            outcome = outcome.and(self.feed(sim));
        }
        self.show(sim, ShowFor::Drawing)?;
        Ok(Played { ticks, outcome })
    }

    /// Gives the clock's next tick the inputs that are staged, and moves on to the one after.
    fn commit_tick(&mut self) -> Result {
        let epoch = self.epoch.as_mut().expect("ticks come due only in an epoch");
        let room = self.connection.link.as_ref().map_or(usize::MAX, Link::room);
        let holdbacks = self.seats.iter().enumerate().map(|(nth_seat, seat)| Holdback {
            seat: *seat,
            ticks: epoch.input_delays.holdback_ticks(nth_seat),
        });
        let committed = self.unacked.inputs.commit(epoch.clock.next_tick, holdbacks, room);
        epoch.clock.next_tick += 1;
        committed
    }

    /// Asks the feeds what they do, and takes that. What was given before a feed failed is still taken.
    fn feed(&mut self, sim: &mut Simulation) -> Result {
        let fed = self.report_lag(sim).and_then(|()| self.ask_feeds(sim));
        let taken = self.take_pending(sim);
        fed.and(taken)
    }

    fn ask_feeds(&mut self, sim: &mut Simulation) -> Result {
        let first_fed = sim.pending().count_commands();
        for (seat, feed) in self.seats.iter().zip(&mut self.joining.feeds) {
            feed.feed(&mut Controls::new(sim, *seat))?;
        }
        // The server keeps a client's commands in their order, so its seats' ties are broken here.
        sim.pending().break_ties_from(first_fed);
        Ok(())
    }

    /// For lag compensation: tells the rules, by a command, how far behind each seat sees the others,
    /// whenever that changes.
    fn report_lag(&mut self, sim: &mut Simulation) -> Result {
        if !self.compensates_lag {
            return Ok(());
        }
        let Some(epoch) = &mut self.epoch else { return Ok(()) };
        for (nth_seat, seat) in self.seats.iter().enumerate() {
            let lag_ticks = epoch.lag_ticks(nth_seat);
            let last_reported = epoch.reported.lag_ticks.insert(*seat, lag_ticks);
            if last_reported != Some(lag_ticks) {
                sim.send(*seat, Lag(lag_ticks as f32))?;
            }
        }
        Ok(())
    }

    fn show_for_feeds(&mut self, sim: &mut Simulation) -> Result<(), Farewell> {
        if self.joining.feeds.is_empty() || self.seats.is_empty() {
            return Ok(());
        }
        self.show(sim, ShowFor::Feed)
    }

    fn show(&mut self, sim: &mut Simulation, purpose: ShowFor) -> Result<(), Farewell> {
        let Some(epoch) = &mut self.epoch else { return Ok(()) };
        // Catching up can take longer than the server's timeout.
        let mut keep_alive = || {
            if let Some(link) = &mut self.connection.link
                && self.keep_alives.spend(self.now, 1.0)
            {
                link.force_keep_alive();
                self.connection.flush(self.now);
            }
        };
        let shown = epoch.show(sim, &mut self.unacked, &self.seats, purpose, &mut keep_alive);
        shown.map_err(Farewell::of_bytes)
    }
}
