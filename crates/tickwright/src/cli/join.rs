//! `join`.

#![expect(
    clippy::disallowed_types,
    reason = "the clock paces the clients from outside their ticks"
)]

use std::time::{Duration, Instant};

use super::arguments::Join;
use super::report::{Verdict, remark};
use super::{Game, desyncs, interrupt};
use crate::net::{Conditions, News, Waiting, WebClient};
use crate::{Error, ErrorKind, Result, Seat, Session};

const FRAME: Duration = Duration::from_millis(5);
/// After so long without a server it says that it is waiting for one.
const QUIET_WAIT: Duration = Duration::from_secs(3);

/// One client, which bots play.
struct Guest {
    session: Session,
    /// Its seats that have no bot yet. The world may not show at once which bot is theirs.
    unplayed: Vec<Seat>,
    /// Whether it has ever had the server's state.
    has_started: bool,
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
    play_until_all_have_left(game, &mut guests, options)?;

    for guest in guests.iter_mut().filter(|guest| guest.has_started) {
        report(game, &mut guest.session, options.json)?;
    }
    let sessions: Vec<_> = guests.into_iter().map(|guest| guest.session).collect();
    verdict(&sessions)
}

fn play_until_all_have_left(game: &Game, guests: &mut [Guest], options: &Join) -> Result {
    let mut last_frame = Instant::now();
    let end_of_quiet = last_frame + QUIET_WAIT;
    let mut notices = Notices::default();
    while guests.iter().any(|guest| !guest.session.is_closed()) {
        std::thread::sleep(FRAME.saturating_sub(last_frame.elapsed()));
        let now = Instant::now();
        if (last_frame..now).contains(&end_of_quiet) && !guests[0].has_started {
            remark(format_args!("Waiting for the server at {}", options.address));
        }
        notices.show(guests.iter().find_map(|guest| guest.session.waiting()), now);
        for guest in guests.iter_mut().filter(|guest| !guest.session.is_closed()) {
            guest.play(game, (now - last_frame).as_secs_f64())?;
            if interrupt::has_come() || guest.has_played(options.ticks) {
                guest.session.leave()?;
            }
        }
        last_frame = now;
    }
    Ok(())
}

/// How some matches that were joined have gone, taken together.
pub(super) fn verdict(sessions: &[Session]) -> Result<Verdict> {
    let mut farewells = sessions.iter().filter_map(Session::farewell);
    if let Some(farewell) = farewells.find(|farewell| !farewell.is_orderly()) {
        return Err(farewell.clone().into());
    }
    if sessions.iter().any(Session::is_interrupted) {
        let why = "the connection to the server was lost, and the client never got back";
        return Err(Error::new(ErrorKind::Network, why));
    }
    let mut connections = sessions.iter().filter_map(|session| session.stats().client);
    let has_desynced = connections.any(|stats| stats.desyncs > 0);
    Ok(if has_desynced { Verdict::Difference } else { Verdict::Success })
}

pub(super) fn conditions(options: &Join) -> Conditions {
    let one_way_seconds = f64::from(options.lag) / 2e3;
    Conditions::new().delay(one_way_seconds).loss(options.loss / 100.0)
}

impl Guest {
    fn connect(game: &Game, options: &Join) -> Result<Self> {
        let seats = if options.spectate { 0 } else { 1 };
        // Nothing is drawn, so no correction has to fade.
        let mut joining =
            game.joining().seats(seats).conditions(conditions(options)).test_bot().fade(0.0);
        if let Some(token) = &options.token {
            joining = joining.token(token);
        }
        let session = Session::join(joining, WebClient::connect(&options.address)?)?;
        Ok(Self { session, unplayed: Vec::new(), has_started: false })
    }

    fn play(&mut self, game: &Game, seconds: f64) -> Result {
        let tick_before = self.session.simulation().tick();
        self.session.advance(seconds)?;
        while let Some(news) = self.session.poll() {
            match news {
                News::Joined(seats) => self.unplayed = seats,
                News::Started => self.has_started = true,
                News::Interrupted => remark("The connection was lost. Trying to get it back."),
                News::Desync(report) => desyncs::keep(game, &self.session, &report),
                _ => {}
            }
        }
        let has_ticked = self.session.simulation().tick() != tick_before;
        if !self.unplayed.is_empty() && self.session.is_playing() && has_ticked {
            self.assign_bots(game)?;
        }
        Ok(())
    }

    fn assign_bots(&mut self, game: &Game) -> Result {
        for (seat, bot) in (game.bots)(self.session.simulation().world()) {
            if self.unplayed.contains(&seat) {
                self.unplayed.retain(|unplayed| *unplayed != seat);
                self.session.assign(seat, bot)?;
            }
        }
        Ok(())
    }

    fn has_played(&self, most_ticks: Option<u64>) -> bool {
        self.has_started && most_ticks.is_some_and(|most| self.session.stats().ticks_played >= most)
    }
}

pub(super) fn report(game: &Game, session: &mut Session, as_json: bool) -> Result {
    let stats = session.stats().client.unwrap_or_default();
    let mut report = game.standing(session.simulation(), true);
    report.row("hash", session.simulation_mut().hash().to_string());
    report.row("seat", session.local_seats().first().map(|seat| u32::from(seat.0)));
    report.row("desyncs", stats.desyncs).row("rollbacks", stats.rollbacks);
    report.row("bytes_in", stats.bytes_in).row("bytes_out", stats.bytes_out);
    report.row("ping_ms", (stats.round_trip * 1e3).round() as u64);
    report.row("ended", session.farewell().map(ToString::to_string));
    report.print(as_json)
}
