//! `play`, `replay`, `host` and `join`, in a window or for a screenshot.

use std::path::Path;
use std::pin::pin;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

use super::arguments::{Display, Host, Join, Play};
use super::play::{DEFAULT_TICKS, listen_to_terminal};
use super::report::{Verdict, remark};
use super::{Game, host, interrupt, join, players, progress};
use crate::engine::Engine;
use crate::game::Levels;
use crate::render::{Screen, Window};
use crate::shell::{HostRequest, Invitation, Launch, Opening, Remains};
use crate::{Error, ErrorKind, Recording, Result, Role, Save, Session, Simulation};

/// So many of the ticks before a screenshot have a frame each, so that it has what they left in the air.
const LEAD_UP: u64 = 600;

/// Where a game is to be shown.
pub(super) struct Venue<'a> {
    game: &'a Game,
    display: &'a Display,
    kind: Kind<'a>,
}

enum Kind<'a> {
    Window(Box<Window>),
    Screenshot(&'a Path),
}

impl<'a> Venue<'a> {
    /// There is none if none is wanted, or if there is no display, which it then says.
    pub fn find(game: &'a Game, display: &'a Display, otherwise: &str) -> Option<Self> {
        let kind = match &display.screenshot {
            Some(path) => Kind::Screenshot(path),
            None if display.headless => return None,
            None => {
                let window = Window::open(game.name).inspect_err(|why| {
                    remark(format_args!("There is no display ({why}), so {otherwise}."));
                });
                Kind::Window(window.ok()?.size(display.size).into())
            }
        };
        Some(Self { game, display, kind })
    }

    pub fn play(self, options: &Play, levels: Levels, sim: Simulation) -> Result<Verdict> {
        let Play { start, run, record, record_changes, ticks } = options;
        let (game, is_picture) = (self.game, self.is_for_a_picture());
        let files = [&start.level, &start.load, &run.save, record];
        let is_plain = files.iter().all(|file| file.is_none())
            && ticks.is_none()
            && self.display.inspect.is_none();
        let opening =
            if is_plain && !is_picture { Opening::Menu } else { Opening::Play(sim.into()) };
        let launch = Launch {
            ticks: ticks.or(is_picture.then_some(DEFAULT_TICKS)),
            is_of_one_match: run.save.is_some(),
            is_saved: run.save.is_some(),
            record: record
                .clone()
                .map(|path| (Recording::new().with_changes(*record_changes), path)),
            ..Launch::new(opening, levels)
        };
        let Remains { session, custom, failure, .. } = self.show(launch);
        let Some(mut session) = session else { return failure.map_or(Ok(Verdict::Success), Err) };
        let saved = game.save(&mut session, run, custom);
        game.summary_of(&mut session, 0.0, run.threads()).print(run.json)?;
        match failure.or(session.simulation().failure().cloned()) {
            Some(failure) => Err(failure),
            None => saved.map(|()| Verdict::Success),
        }
    }

    pub fn is_for_a_picture(&self) -> bool {
        matches!(self.kind, Kind::Screenshot(_))
    }

    /// Gives the session back, as it is when it is left.
    pub fn replay(self, session: Session) -> Result<Session> {
        let opening = Opening::Replay(Box::new(session));
        let ticks = self.is_for_a_picture().then_some(0);
        let launch =
            Launch { ticks, is_of_one_match: true, ..Launch::new(opening, self.game.levels()) };
        let Remains { session, failure, .. } = self.show(launch);
        match failure {
            Some(failure) => Err(failure),
            None => session.ok_or_else(|| "the game has unbound its replay".into()),
        }
    }

    pub fn host(
        self,
        options: &Host,
        simulation: Simulation,
        save: Option<Save>,
    ) -> Result<Verdict> {
        let game = self.game.clone();
        let as_json = options.json;
        let opening = Opening::Host(Box::new(HostRequest {
            simulation,
            save,
            settings: host::settings(options),
            listen: options.listen,
        }));
        let launch = Launch {
            record: options.record.clone().map(|path| (Recording::new(), path)),
            announce: Some(Box::new(move |target| host::announce(&game, target, as_json))),
            ..Launch::new(opening, options.start.levels(self.game, 1))
        };
        self.play_online(launch, as_json)
    }

    pub fn join(self, options: &Join) -> Result<Verdict> {
        let opening = match &options.target {
            Some(target) => Opening::Join(Box::new(Invitation {
                token: options.token.clone(),
                match_name: options.match_name.clone(),
                spectates: options.spectate,
                conditions: Some(join::conditions(options)),
                ..Invitation::to(target.clone())
            })),
            None => Opening::QuickMatch,
        };
        let launch = Launch { ticks: options.ticks, ..Launch::new(opening, self.game.levels()) };
        self.play_online(launch, options.json)
    }

    fn play_online(self, launch: Launch, as_json: bool) -> Result<Verdict> {
        let game = self.game;
        let Remains { session, failure, .. } = self.show(launch);
        // The player may have gone on to a match of another kind.
        let is_online = |session: &Session| matches!(session.role(), Role::Host | Role::Guest);
        let Some(mut session) = session.filter(is_online) else {
            return failure.map_or(Ok(Verdict::Success), Err);
        };
        players::report(game, &mut session, as_json)?;
        match failure {
            Some(failure) => Err(failure),
            None => players::verdict(&[session]),
        }
    }

    /// What went wrong is among the remains, so that the match can still be saved.
    fn show(self, launch: Launch) -> Remains {
        let remains = Rc::clone(&launch.remains);
        let shown = self.run(launch);
        let mut remains = remains.take();
        if let Some(session) = &mut remains.session {
            see_off_guests(session);
        }
        Remains { failure: shown.err().or(remains.failure), ..remains }
    }

    fn run(self, mut launch: Launch) -> Result {
        let Self { game, display, kind } = self;
        let (game, graphics) = (game.clone(), game.graphics_for(display.backend));
        launch.name.clone_from(&display.name);
        launch.inspect.clone_from(&display.inspect);
        match kind {
            Kind::Window(window) => {
                let listens = display.console;
                let shown = window.run(graphics, move |screen| {
                    let engine = (game.shell)(game, launch, screen)?;
                    interrupt::quit_on_it(&engine);
                    if listens {
                        listen_to_terminal(&engine)?;
                    }
                    Ok(engine)
                });
                shown.map_err(|error| match error.kind() {
                    ErrorKind::Missing => Error::new(
                        error.kind(),
                        format_args!("{error}\n`--headless` needs no graphics."),
                    ),
                    _ => error,
                })
            }
            Kind::Screenshot(path) => {
                let screen = Screen::offscreen(display.size, graphics)?;
                let unseen = launch.ticks.unwrap_or(0).saturating_sub(LEAD_UP);
                let engine =
                    (game.shell)(game, Launch { is_for_a_picture: true, ..launch }, &screen)?;
                interrupt::quit_on_it(&engine);
                let taken = take_picture(&engine, &screen, unseen, path);
                taken.and(beside_frames(&engine, engine.stop()))
            }
        }
    }
}

/// A host whose window has closed still has its last ticks to send, for the next host to go on from.
fn see_off_guests(session: &mut Session) {
    let mut frames = players::Frames::begin();
    while session.role() == Role::Host
        && !session.is_closed()
        && session.advance(frames.wait()).is_ok()
    {}
}

/// A hook may be waiting for a frame.
fn beside_frames(engine: &Engine, work: impl Future<Output = Result>) -> Result {
    let mut work = pin!(work);
    loop {
        match work.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(outcome) => return outcome,
            Poll::Pending => engine.frame(0.0)?,
        }
    }
}

/// The first ticks are `unseen`: they have no frames, and those that are idle are skipped.
fn take_picture(engine: &Engine, screen: &Screen, unseen: u64, path: &Path) -> Result {
    beside_frames(engine, engine.start())?;
    engine.frame(0.0)?;
    if unseen > 0 {
        engine.with_session(|session| progress::run_unless_interrupted(session, unseen))??;
        engine.frame(0.0)?;
    }
    while !engine.has_quit() || engine.is_loading() {
        let tick_seconds = engine.with_simulation(|sim| sim.rate().tick_seconds())?;
        engine.frame(if engine.is_paused() || engine.has_quit() { 0.0 } else { tick_seconds })?;
        if engine.is_paused() {
            std::thread::yield_now();
        }
    }
    engine.step(0, "a screenshot")?;
    // The user interface takes a frame to find its sizes, and the scene one to catch up.
    (0..2).try_for_each(|_| engine.frame(0.0))?;
    screen.screenshot(engine)?.save(path)
}
