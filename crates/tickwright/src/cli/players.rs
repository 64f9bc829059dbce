//! Playing a match over a network with no window: bots in the seats, and a summary at the end.

#![expect(
    clippy::disallowed_types,
    reason = "the clock paces the clients from outside their ticks"
)]

use std::time::{Duration, Instant};

use super::arguments::Display;
use super::report::{Verdict, remark};
use super::{Game, desyncs, interrupt};
use crate::net::{ChatLine, Joining, News, Waiting};
use crate::{Error, ErrorKind, Result, Role, Session};

const FRAME: Duration = Duration::from_millis(5);

/// Paces a loop, and measures its frames.
pub struct Frames(Instant);

impl Frames {
    pub fn begin() -> Self {
        Self(Instant::now())
    }

    /// Waits for the next, and gives the seconds since the last.
    pub fn wait(&mut self) -> f64 {
        std::thread::sleep(FRAME.saturating_sub(self.0.elapsed()));
        let last = std::mem::replace(&mut self.0, Instant::now());
        (self.0 - last).as_secs_f64()
    }
}

/// A guest or a host, whom bots play.
pub struct Player {
    pub session: Session,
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
            Some(
                Waiting::Connecting | Waiting::Reconnecting | Waiting::Hub | Waiting::ClientBehind,
            )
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

/// How a bot joins. One that has a name is somebody, whom a saved match knows again.
pub fn bot_joining(game: &Game, display: &Display) -> Joining {
    // Nothing is drawn, so no correction has to fade.
    let joining = game.joining_as_bot().fade(0.0);
    let Some(name) = &display.name else { return joining };
    game.player_key().into_iter().fold(joining.name(name), Joining::key)
}

/// Plays until all have left, which each does after `most_ticks`, and reports. `while_connecting` is said if the
/// first has had no answer for a while.
pub fn play(
    game: &Game,
    mut players: Vec<Player>,
    most_ticks: Option<u64>,
    mut while_connecting: Option<String>,
    as_json: bool,
) -> Result<Verdict> {
    const QUIET_SECONDS: f64 = 3.0;
    let mut frames = Frames::begin();
    let mut notices = Notices::default();
    let mut seconds_so_far = 0.0;
    while players.iter().any(|player| !player.session.is_closed()) {
        let seconds = frames.wait();
        seconds_so_far += seconds;
        if let Some(notice) =
            while_connecting.take_if(|_| seconds_so_far > QUIET_SECONDS && !players[0].has_started)
        {
            remark(notice);
        }
        notices.show(players.iter().find_map(|player| player.session.waiting()), frames.0);
        for player in players.iter_mut().filter(|player| !player.session.is_closed()) {
            player.advance(game, seconds)?;
            if interrupt::has_come() || player.has_played(most_ticks) {
                player.session.leave()?;
            }
        }
    }
    for player in players.iter_mut().filter(|player| player.has_started) {
        report(game, &mut player.session, as_json)?;
    }
    verdict(&Vec::from_iter(players.into_iter().map(|player| player.session)))
}

/// How some matches have gone, taken together.
pub fn verdict(sessions: &[Session]) -> Result<Verdict> {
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

impl Player {
    pub fn new(mut session: Session) -> Self {
        session.set_ready(true);
        Self { session, has_started: false }
    }

    pub fn advance(&mut self, game: &Game, seconds: f64) -> Result {
        self.session.advance(seconds)?;
        while let Some(news) = self.session.poll() {
            match news {
                News::Started => self.has_started = true,
                News::Interrupted => remark("The connection was lost. Trying to get it back."),
                News::Desync(report) => desyncs::keep(game, &self.session, &report),
                News::Chat(ChatLine { name: Some(name), text, .. }) => {
                    remark(format_args!("<{name}> {text}"));
                }
                _ => {}
            }
        }
        if self.session.role() == Role::Host && self.session.is_over() {
            self.session.close_server()?;
        }
        Ok(())
    }

    fn has_played(&self, most_ticks: Option<u64>) -> bool {
        self.has_started && most_ticks.is_some_and(|most| self.session.stats().ticks_played >= most)
    }
}

pub fn report(game: &Game, session: &mut Session, as_json: bool) -> Result {
    let stats = session.stats().client.unwrap_or_default();
    // In state sync only the server has the whole world.
    let simulation = match session.server_mut() {
        Some(server) => server.simulation_mut(),
        None => session.simulation_mut(),
    };
    let mut report = game.standing(simulation, true);
    report.row("hash", simulation.hash().to_string());
    report.row("seat", session.local_seats().first().map(|seat| u32::from(seat.0)));
    report.row("desyncs", stats.desyncs).row("rollbacks", stats.rollbacks);
    report.row("bytes_in", stats.bytes_in).row("bytes_out", stats.bytes_out);
    report.row("ping_ms", (stats.round_trip * 1e3).round() as u64);
    if let Some(room) = session.room() {
        report.row("code", room.code().map(|code| code.to_string()));
        report.row("host", room.server().is_some()).row("migrations", room.migrations());
        report.row("path", room.path().map(|path| path.to_string()));
    }
    report.row("ended", session.farewell().map(ToString::to_string));
    report.print(as_json)
}
