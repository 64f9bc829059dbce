//! `join`.

#![expect(
    clippy::disallowed_types,
    reason = "the clock paces the clients from outside their ticks"
)]

use std::time::{Duration, Instant};

use super::arguments::Join;
use super::report::{Verdict, remark};
use super::{Game, interrupt};
use crate::net::{Client, Conditions, DesyncReport, Joining, News, Waiting, WebClient};
use crate::user_files::{Readers, write_numbered};
use crate::{Driver, Error, ErrorKind, Result, Seat, Simulation};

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

/// Says what the match waits for, but not over and over if that comes and goes.
#[derive(Default)]
struct Notices {
    last: Option<(Waiting, Instant)>,
}

impl Notices {
    fn show(&mut self, waiting: Option<Waiting>, now: Instant) {
        const REPEAT_AFTER: Duration = Duration::from_secs(5);
        let waiting = match waiting {
            // These are said in other words, or are no news.
            Some(Waiting::Connecting | Waiting::Reconnecting | Waiting::ClientBehind)
            | Some(Waiting::Loading | Waiting::PlayersLoading(_) | Waiting::Commands(_))
            | None => return,
            Some(waiting) => waiting,
        };
        let is_repeat = |(last, seen_at): &(Waiting, Instant)| {
            *last == waiting && now - *seen_at < REPEAT_AFTER
        };
        if !self.last.as_ref().is_some_and(is_repeat) {
            remark(format_args!("{waiting}."));
        }
        self.last = Some((waiting, now));
    }
}

pub(super) fn join(game: &Game, options: &Join) -> Result<Verdict> {
    if options.display.screenshot.is_some() {
        return Err("`--screenshot` is for `play` and `replay`".into());
    }
    #[cfg(feature = "window")]
    if options.bots == 1
        && let Some(venue) =
            super::window::Venue::find(game, &options.display, "a bot plays headless")
    {
        return venue.join(options);
    }
    #[cfg(not(feature = "window"))]
    super::do_without(&options.display, "a bot plays headless")?;
    if options.display.console {
        return Err("a client has a console only in a window".into());
    }
    let mut guests =
        (0..options.bots).map(|_| Guest::connect(game, options)).collect::<Result<Vec<_>>>()?;
    interrupt::listen();

    let (start, mut last) = (Instant::now(), Instant::now());
    let mut notices = Notices::default();
    while guests.iter().any(|guest| guest.client.farewell().is_none()) {
        std::thread::sleep(FRAME.saturating_sub(last.elapsed()));
        let (then, now) = (std::mem::replace(&mut last, Instant::now()), last);
        if (then..now).contains(&(start + QUIET_WAIT)) && guests[0].last_tick.is_none() {
            remark(format_args!("Waiting for the server at {}", options.address));
        }
        notices.show(guests.iter().find_map(|guest| guest.client.waiting()), now);
        for guest in guests.iter_mut().filter(|guest| guest.client.farewell().is_none()) {
            guest.play(game, (now - then).as_secs_f64())?;
            let is_done =
                guest.last_tick.and(options.ticks).is_some_and(|most| guest.played >= most);
            if interrupt::has_come() || is_done {
                guest.client.leave(&mut guest.sim)?;
            }
        }
    }

    for guest in guests.iter_mut().filter(|guest| guest.last_tick.is_some()) {
        report(game, &guest.client, &mut guest.sim, options.json)?;
    }
    verdict(guests.iter().map(|guest| &guest.client))
}

pub(super) fn verdict<'a>(
    mut clients: impl Iterator<Item = &'a Client> + Clone,
) -> Result<Verdict> {
    match clients.clone().filter_map(Client::farewell).find(|own| !own.is_orderly()) {
        Some(farewell) => Err(farewell.clone().into()),
        None if clients.clone().any(Client::is_interrupted) => {
            let why = "the connection to the server was lost, and the client never got back";
            Err(Error::new(ErrorKind::Network, why))
        }
        None if clients.any(|client| client.stats().desyncs > 0) => Ok(Verdict::Difference),
        None => Ok(Verdict::Success),
    }
}

pub(super) fn conditions(options: &Join) -> Conditions {
    Conditions::new().delay(f64::from(options.lag) / 2e3).loss(options.loss / 100.0)
}

fn joining(game: &Game, options: &Join) -> Joining {
    let conditions = conditions(options);
    let joining = Joining::new(game.rules.clone()).seats((!options.spectate).into());
    options.token.iter().fold(joining.conditions(conditions), Joining::token)
}

impl Guest {
    fn connect(game: &Game, options: &Join) -> Result<Self> {
        let (client, sim) = joining(game, options)
            .test_bot()
            .fade(0.0)
            .connect(WebClient::connect(&options.address)?)?;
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
                News::Desync(report) => keep(game, &self.client, &report),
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
}

pub(super) fn report(game: &Game, client: &Client, sim: &mut Simulation, as_json: bool) -> Result {
    let (stats, hash, mut report) = (client.stats(), sim.hash(), game.standing(sim, true));
    report
        .row("hash", hash.to_string())
        .row("seat", client.seats().first().map(|seat| u32::from(seat.0)));
    report.row("desyncs", stats.desyncs).row("rollbacks", stats.rollbacks);
    report.row("bytes_in", stats.bytes_in).row("bytes_out", stats.bytes_out);
    report.row("ping_ms", (stats.round_trip * 1e3).round() as u64);
    report.row("ended", client.farewell().map(ToString::to_string)).print(as_json)
}

/// Writes a report, with its replay beside it, in the present folder. They replace nothing, and
/// since they hold the state, only their owner can read them.
pub fn keep(game: &Game, client: &Client, DesyncReport { desync, replay, .. }: &DesyncReport) {
    if client.stats().desyncs > MOST_REPORTS {
        return;
    }
    let name = format!("{}-desync-{}.txt", game.name, desync.tick);
    let write = || {
        let path = write_numbered(name.as_ref(), Readers::Owner, format!("{desync}\n").as_bytes())?;
        write_numbered(&path.with_extension("replay"), Readers::Owner, replay).map(|_| path)
    };
    match write() {
        Ok(path) => remark(format_args!(
            "The desync's report is {}, with a replay beside it.",
            path.display()
        )),
        Err(cause) => remark(format_args!("warning: cannot write {name}: {cause}")),
    }
}
