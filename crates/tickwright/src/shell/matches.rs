//! Beginning a match, and leaving it.

use super::person::Outbox;
use super::{Finished, Front, HostRequest, Opening, Shell};
use crate::game::{HostSettings, Levels};
use crate::net::JoinAddress;
use crate::{Feed, Local, Occupant, Result, Role, Seat, Session, Simulation, World};

/// What the shell keeps about the match that the engine's session is.
#[derive(Default)]
pub struct Match {
    /// Where the front's commands go, if a person is playing.
    pub outbox: Option<Outbox>,
    /// The seat of the bot that a picture is taken over the shoulder of.
    pictured_seat: Option<Seat>,
    /// Where others can join, if it is hosted here with no hub.
    pub address: Option<JoinAddress>,
    /// Whether its scene has yet to load.
    pub is_arriving: bool,
}

/// What a level is being loaded for.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// For bots to play behind the main menu.
    Backdrop,
    Alone,
    Hosting,
    /// For a public room, since the hub had no free seat.
    QuickMatch,
    /// To follow the level that is hosted here.
    NextHosted,
}

impl Match {
    pub fn played_through(outbox: Option<Outbox>) -> Self {
        Self { outbox, ..Self::default() }
    }
}

/// The simulation that says whether the level is over. A host's own player may only have predicted the
/// end, or see a part of the world.
pub fn leading_simulation(session: &mut Session) -> &Simulation {
    if session.server_mut().is_none() {
        return session.simulation();
    }
    session.server_mut().expect("it has a server").simulation()
}

impl<F: Front> Shell<F> {
    pub(super) fn open(&mut self, opening: Opening) -> Result {
        match opening {
            Opening::Menu => self.load(Purpose::Backdrop, None),
            #[cfg(target_family = "wasm")]
            Opening::Level => self.load(Purpose::Alone, None),
            Opening::Play(simulation) => {
                self.play_alone(*simulation)?;
                if let Some((recording, path)) = self.launch.record.take() {
                    self.engine.with_session(|session| session.record(recording, path))??;
                }
            }
            Opening::Replay(mut session) => {
                session.simulation_mut().show_present();
                // One that opens paused is at the tick that someone wants to look into.
                if session.is_paused() {
                    self.screen.inspect(None);
                }
                self.enter(*session, Some(Match::default()))?;
            }
            Opening::Host(request) => self.host(*request)?,
            Opening::Join(invitation) => self.join(*invitation)?,
            Opening::QuickMatch => {
                self.load(Purpose::Backdrop, None);
                self.begin_finding(true)?;
            }
        }
        if self.launch.inspect.is_some() {
            self.screen.inspect(None);
        }
        Ok(())
    }

    /// Starts loading a level, or with none the first.
    pub(super) fn load(&mut self, purpose: Purpose, level: Option<String>) {
        self.start_loading(self.launch.levels.clone(), purpose, level, Finished::Loading);
    }

    /// Starts loading the level that follows the one which is over.
    pub(super) fn load_next(&mut self, purpose: Purpose, level: String) -> Result {
        let following =
            |session: &mut Session| self.launch.levels.following(leading_simulation(session));
        let levels = self.engine.with_session(following)?;
        self.start_loading(levels, purpose, Some(level), Finished::LoadingNext);
        Ok(())
    }

    fn start_loading(
        &mut self,
        levels: Levels,
        purpose: Purpose,
        level: Option<String>,
        finished: fn(Purpose, Box<Simulation>) -> Finished,
    ) {
        self.task = Some(Box::pin(async move {
            let is_hosted = !matches!(purpose, Purpose::Backdrop | Purpose::Alone);
            let levels = if is_hosted { levels.for_hosting()? } else { levels };
            let simulation = match level {
                Some(name) => levels.named(&name).await?,
                None => levels.first().await?,
            };
            Ok(finished(purpose, simulation.into()))
        }));
    }

    /// Goes on from the level that is over to the one that has been loaded to follow it.
    pub(super) fn travel_to(&mut self, purpose: Purpose, next: Simulation) -> Result {
        // While it loaded, another may have become the host, or the inspector may have gone back.
        if purpose == Purpose::NextHosted && !self.is_playing_as(Role::Host) {
            return Ok(());
        }
        let arrived = self.engine.with_session(|session| {
            let simulation = leading_simulation(session);
            simulation.is_over().then(|| simulation.travel_to(next))
        })?;
        match arrived {
            Some(arrived) => self.begin(purpose, arrived?),
            None => Ok(()),
        }
    }

    pub(super) fn begin(&mut self, purpose: Purpose, simulation: Simulation) -> Result {
        match purpose {
            Purpose::Backdrop => {
                let bots = self.game.test_bots(simulation.world());
                self.enter(Session::new(simulation, bots), None)
            }
            Purpose::Alone => self.play_alone(simulation),
            Purpose::Hosting => self.host_as_chosen(simulation, None),
            Purpose::QuickMatch => {
                let settings = HostSettings { is_public: true, ..HostSettings::default() };
                self.host(HostRequest { simulation, save: None, settings, listen: None })
            }
            Purpose::NextHosted => {
                self.engine.with_session(|session| session.change_level(simulation))?
            }
        }
    }

    fn play_alone(&mut self, simulation: Simulation) -> Result {
        let (driver, new_match) = self.seat_players(simulation.world());
        if !self.is_playing_as(Role::Alone) {
            return self.enter(Session::new(simulation, driver), Some(new_match));
        }
        // The session goes on, and with it any recording.
        self.engine.bind(simulation)?;
        self.engine.set_driver(driver)?;
        self.engine.resume("a new match");
        self.arrive_in(Some(new_match))
    }

    /// The person has the seat of the first bot, and bots fill the rest.
    fn seat_players(&self, world: &World) -> (Local, Match) {
        let first_seat = (self.game.bots)(world).first().map_or(Seat(0), |(seat, _)| *seat);
        if self.launch.is_for_a_picture {
            let pictured_seat = F::HAS_SEAT.then_some(first_seat);
            return (self.game.test_bots(world), Match { pictured_seat, ..Match::default() });
        }
        let Some(person) = self.person() else {
            return (self.game.test_bots(world), Match::default());
        };
        let new_match = Match::played_through(Some(person.outbox()));
        let mut driver = self.game.seat_bots(world, Occupant::FillerBot);
        match F::join_data(self.menus.name.clone()) {
            Some(data) => driver.assign_as(first_seat, Occupant::Person, person.joins_as(data)),
            None => driver.assign_as(first_seat, Occupant::Person, person),
        };
        (driver, new_match)
    }

    /// The seat whose view the front is to draw.
    pub(super) fn shown_seat(&self) -> Option<Seat> {
        let local_seat = self.ask(|session| session.local_seats().first().copied())?;
        local_seat.or(self.current.as_ref()?.pictured_seat)
    }

    /// Leaves the match so far for another, which with no `new_match` is that behind the main menu.
    pub(super) fn enter(&mut self, mut session: Session, new_match: Option<Match>) -> Result {
        self.leave()?;
        // Slow motion is the console's, and outlasts a match.
        session.set_time_scale(self.engine.time_scale())?;
        self.engine.set_session(session)?;
        self.arrive_in(new_match)
    }

    fn arrive_in(&mut self, new_match: Option<Match>) -> Result {
        self.current = new_match.map(|new_match| Match { is_arriving: true, ..new_match });
        self.menus.close();
        if self.current.is_some() {
            self.menus.finding = None;
        }
        match self.engine.audio() {
            Some(audio) => audio.set_master_volume(if self.current.is_some() { 1.0 } else { 0.0 }),
            None => Ok(()),
        }
    }

    /// Ends the match, and keeps its session for the command line.
    pub(super) fn leave(&mut self) -> Result {
        let was_played = self.current.take().is_some();
        let Some(mut session) = self.engine.set_session(None)? else { return Ok(()) };
        let was_recording = session.recorder().is_some();
        let left = session.leave();
        if !was_played {
            return left;
        }
        self.earlier_ticks += session.stats().ticks_played;
        let remains = &mut *self.launch.remains.borrow_mut();
        let earlier = remains.session.replace(session);
        self.closing.extend(earlier.filter(|earlier| earlier.role() == Role::Host));
        // A failure here must not keep the player from the next match.
        if let Err(failure) = left {
            self.menus.complain(&failure);
            if was_recording {
                remains.failure = Some(failure);
            }
        }
        Ok(())
    }

    /// A host that has been left is advanced until it has told its guests, and then gives up its port.
    pub(super) fn see_off_guests(&mut self, seconds: f64) {
        let last = &mut self.launch.remains.borrow_mut().session;
        let last_host = last.as_mut().filter(|last| last.role() == Role::Host);
        for session in self.closing.iter_mut().chain(last_host) {
            // A server that fails now goes on closing, and nobody is left to tell.
            _ = session.advance(seconds);
        }
        self.closing.retain(|session| !session.is_closed());
        if let Some(host) = last.take_if(|last| last.role() == Role::Host && last.is_closed()) {
            // The summary needs only the simulation.
            *last = host.into_simulation().map(Session::alone);
        }
    }
}
