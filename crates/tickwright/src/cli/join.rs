//! `join`.

#![expect(
    clippy::disallowed_types,
    reason = "the clock paces the clients from outside their ticks"
)]

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use super::arguments::Join;
use super::report::{Verdict, remark};
use super::{Game, outputs};
use crate::net::{Client, Conditions, DesyncReport, Joining, News, WebClient};
use crate::{Driver, ErrorKind, Result, Seat, Simulation};

const FRAME: Duration = Duration::from_millis(5);
/// After so long without a server it says that it is waiting for one.
const QUIET_WAIT: Duration = Duration::from_secs(3);
/// A game that desyncs again and again must not fill the disk.
const MOST_REPORTS: u64 = 3;

/// One client.
struct Guest {
    client: Client,
    sim: Simulation,
    /// Its seats that have no bot yet. The world may not show at once which bot is theirs.
    unplayed: Vec<Seat>,
    /// How many of the server's ticks it has had, in all levels, and the last of those.
    played: u64,
    last_tick: Option<u64>,
}

pub fn join(game: &Game, options: &Join) -> Result<Verdict> {
    if !options.headless {
        remark("This build has no window, so the client runs headless.");
    }
    let mut guests =
        (0..options.bots).map(|_| Guest::connect(game, options)).collect::<Result<Vec<_>>>()?;
    let is_stopped = Arc::new(AtomicBool::new(false));
    let stop = is_stopped.clone();
    _ = ctrlc::set_handler(move || stop.store(true, Relaxed));

    let (start, mut last) = (Instant::now(), Instant::now());
    while guests.iter().any(|guest| guest.client.farewell().is_none()) {
        std::thread::sleep(FRAME.saturating_sub(last.elapsed()));
        let (then, now) = (std::mem::replace(&mut last, Instant::now()), last);
        if (then..now).contains(&(start + QUIET_WAIT)) && guests[0].last_tick.is_none() {
            remark(format_args!("Waiting for the server at {}", options.address));
        }
        for guest in guests.iter_mut().filter(|guest| guest.client.farewell().is_none()) {
            guest.play(game, (now - then).as_secs_f64())?;
            let is_done =
                guest.last_tick.and(options.ticks).is_some_and(|most| guest.played >= most);
            if is_stopped.load(Relaxed) || is_done {
                guest.client.leave(&mut guest.sim)?;
            }
        }
    }

    for guest in guests.iter_mut().filter(|guest| guest.last_tick.is_some()) {
        guest.report(game, options.json)?;
    }
    match guests.iter().filter_map(|guest| guest.client.farewell()).find(|own| !own.is_orderly()) {
        Some(farewell) => Err(farewell.clone().into()),
        None if guests.iter().any(|guest| guest.client.stats().desyncs > 0) => {
            Ok(Verdict::Difference)
        }
        None => Ok(Verdict::Success),
    }
}

impl Guest {
    fn connect(game: &Game, options: &Join) -> Result<Self> {
        let conditions =
            Conditions::new().delay(f64::from(options.lag) / 2e3).loss(options.loss / 100.0);
        let joining = Joining::new(game.rules.clone()).seats((!options.spectate).into()).fade(0.0);
        let joining = options.token.iter().fold(joining.conditions(conditions), Joining::token);
        let (client, sim) = joining.connect(WebClient::connect(&options.address)?)?;
        Ok(Self { client, sim, unplayed: Vec::new(), played: 0, last_tick: None })
    }

    fn play(&mut self, game: &Game, seconds: f64) -> Result {
        let tick = self.sim.tick();
        match self.client.advance(&mut self.sim, seconds) {
            Err(error) if error.kind() != ErrorKind::Network => return Err(error),
            _ => {}
        }
        while let Some(news) = self.client.poll() {
            match news {
                News::Joined(seats) => self.unplayed = seats,
                News::Started => self.last_tick = Some(self.client.stats().confirmed_tick),
                News::Interrupted => remark("The connection was lost. Trying to get it back."),
                News::Desync(report) if self.client.stats().desyncs <= MOST_REPORTS => {
                    keep(game, &report);
                }
                _ => {}
            }
        }
        if let Some(last) = &mut self.last_tick {
            let confirmed = self.client.stats().confirmed_tick;
            self.played += confirmed.saturating_sub(*last);
            *last = confirmed;
        }
        if !self.unplayed.is_empty() && self.client.is_playing() && self.sim.tick() != tick {
            for (seat, bot) in (game.bots)(self.sim.world()) {
                if self.unplayed.extract_if(.., |own| *own == seat).count() > 0 {
                    self.client.assign(seat, bot)?;
                }
            }
        }
        Ok(())
    }

    fn report(&mut self, game: &Game, as_json: bool) -> Result {
        let (stats, hash, mut report) =
            (self.client.stats(), self.sim.hash(), game.standing(&self.sim));
        report
            .row("hash", hash.to_string())
            .row("seat", self.client.seats().first().map(|seat| u32::from(seat.0)));
        report.row("desyncs", stats.desyncs).row("rollbacks", stats.rollbacks);
        report.row("bytes_in", stats.bytes_in).row("bytes_out", stats.bytes_out);
        report.row("ping_ms", (stats.round_trip * 1e3).round() as u64);
        report.row("ended", self.client.farewell().map(ToString::to_string)).print(as_json)
    }
}

/// Writes a report, with its replay beside it, in the present folder.
fn keep(game: &Game, DesyncReport { desync, replay, .. }: &DesyncReport) {
    let path = outputs::unused(format!("{}-desync-{}.txt", game.name, desync.tick).as_ref());
    let written = std::fs::write(&path, format!("{desync}\n"));
    match written
        .and_then(|()| std::fs::write(outputs::unused(&path.with_extension("replay")), replay))
    {
        Ok(()) => remark(format_args!(
            "The desync's report is {}, with a replay beside it.",
            path.display()
        )),
        Err(cause) => remark(format_args!("warning: cannot write {}: {cause}", path.display())),
    }
}
