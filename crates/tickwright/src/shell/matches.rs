//! Beginning a match, following it, and leaving it.

use super::{Errand, Front, Invitation, Opening, Shell, Warp, words};
use crate::net::{Client, Host, Joining, News, Waiting, WebClient};
use crate::{
    Controls, Driver, Feed, Idle, Local, Occupant, Result, Seat, Simulation, Slots, State, World,
};

const QUICK: &str = "quick";

#[derive(Clone, PartialEq)]
pub enum Mode {
    /// Bots play behind the menu.
    Menu,
    /// With the seat that is shown, once that is known.
    Alone(Option<Seat>),
    /// With the address that others can join, once that is known.
    #[cfg(not(target_family = "wasm"))]
    Host(Option<crate::net::JoinAddress>),
    /// In the match of the shell's invitation.
    Guest,
    Replay,
}

/// A person's feed, which first takes its seat if the rules want that.
struct Seated<J> {
    data: Option<J>,
    feed: Box<dyn Feed>,
}

impl<J: State> Feed for Seated<J> {
    fn feed(&mut self, controls: &mut Controls<'_>) -> Result {
        let is_out = controls.world().seats().all(|own| own != controls.seat());
        self.data.iter().filter(|_| is_out).try_for_each(|data| controls.join(data.clone()))?;
        self.feed.feed(controls)
    }

    fn idle(&self, world: &World) -> Idle {
        self.feed.idle(world)
    }
}

pub fn has_quick_save(game: &str) -> bool {
    let slots = Slots::for_game(game).and_then(|slots| slots.list());
    slots.is_ok_and(|slots| slots.iter().any(|slot| slot.name == QUICK))
}

impl<F: Front> Shell<F> {
    pub(super) fn open(&mut self, opening: Opening) -> Result {
        match opening {
            Opening::Menu => self.load(Mode::Menu, None),
            #[cfg(target_family = "wasm")]
            Opening::Level => self.load(Mode::Alone(None), None),
            Opening::Play(mut simulation) => {
                let record = self.launch.record.take();
                self.recorder =
                    record.map(|(how, path)| how.to_file(path, &mut simulation)).transpose()?;
                self.play_alone(*simulation)?;
            }
            Opening::Replay { playback, mut simulation, is_paused } => {
                simulation.show_present();
                self.enter(Mode::Replay, *playback, *simulation)?;
                if is_paused {
                    self.engine.pause("the replay");
                    self.screen.inspect(None);
                }
            }
            Opening::Join(invitation) => self.join(*invitation)?,
        }
        self.launch.inspect.iter().for_each(|_| self.screen.inspect(None));
        Ok(())
    }

    /// Starts loading a level, or with none the first.
    pub(super) fn load(&mut self, mode: Mode, level: Option<String>) {
        let levels = self.launch.levels.clone();
        self.errand = Some(Box::pin(async move {
            #[cfg(not(target_family = "wasm"))]
            let levels = if let Mode::Host(_) = mode { levels.for_hosting()? } else { levels };
            let simulation = match level {
                Some(name) => levels.named(&name).await?,
                None => levels.first().await?,
            };
            Ok(Errand::Loaded(mode, simulation.into()))
        }));
    }

    pub(super) fn begin(&mut self, mode: Mode, mut simulation: Simulation) -> Result {
        match (&mode, &mut self.recorder) {
            (Mode::Alone(_), Some(recorder)) => {
                // The game goes on, and the recorder has its failure until the end.
                let switched =
                    self.engine.with_simulation(|old| recorder.switch(old, &mut simulation))?;
                switched.err().iter().for_each(|error| self.menus.complain(error));
            }
            _ => self.leave()?,
        }
        match mode {
            Mode::Alone(_) => self.play_alone(simulation),
            #[cfg(not(target_family = "wasm"))]
            Mode::Host(_) => self.host(simulation),
            _ => self.enter(Mode::Menu, self.game.local(simulation.world()), simulation),
        }
    }

    /// The person has the seat of the first bot.
    fn play_alone(&mut self, simulation: Simulation) -> Result {
        let first = (self.game.bots)(simulation.world()).first().map_or(Seat(0), |(seat, _)| *seat);
        let person = (!self.launch.is_for_a_picture).then(|| self.person()).flatten();
        let bots = if person.is_some() { Occupant::FillerBot } else { Occupant::TestBot };
        let mut driver = self.game.local_with(bots, simulation.world());
        if let Some(feed) = person {
            let data = F::join_data(self.menus.name.clone());
            driver.assign_as(first, Occupant::Person, Seated { data, feed });
        }
        self.enter(Mode::Alone(F::HAS_SEAT.then_some(first)), driver, simulation)
    }

    fn person(&self) -> Option<Box<dyn Feed>> {
        self.front.borrow_mut().as_mut().filter(|_| F::HAS_SEAT).map(F::feed)
    }

    pub(super) fn join(&mut self, invitation: Invitation) -> Result {
        let (client, simulation) = self.connect(&invitation)?;
        self.leave()?;
        self.errand = None;
        self.menus.address = invitation.address.to_string();
        self.invitation = Some(invitation);
        self.enter(Mode::Guest, client, simulation)
    }

    /// Joins the match whose address the person has typed.
    pub(super) fn join_typed(&mut self) -> Result {
        if self.menus.address.trim().is_empty() {
            self.menus.advise(words::NO_ADDRESS);
            return Ok(());
        }
        let address = match self.menus.address.parse() {
            Ok(address) => address,
            Err(error) => {
                self.menus.explain(words::BAD_ADDRESS, &error);
                return Ok(());
            }
        };
        // The menu has no field for a token, so the one that this server was given before is kept.
        let earlier = self.invitation.as_ref().filter(|earlier| earlier.address == address);
        let token = earlier.and_then(|earlier| earlier.token.clone());
        self.join(Invitation { token, ..Invitation::to(address) })
    }

    pub(super) fn connect(&self, invitation: &Invitation) -> Result<(Client, Simulation)> {
        let joining = invitation.joining(&self.game.rules);
        let joining = match self.person().filter(|_| !invitation.spectates) {
            Some(feed) => {
                let data = F::join_data(self.menus.name.clone());
                data.into_iter().fold(joining, Joining::join_data).feed(feed)
            }
            None => joining.seats(0),
        };
        joining.connect(WebClient::connect(&invitation.address)?)
    }

    pub(super) fn enter(
        &mut self,
        mode: Mode,
        driver: impl Driver + 'static,
        simulation: Simulation,
    ) -> Result {
        self.tick = matches!(mode, Mode::Alone(_) | Mode::Replay).then(|| simulation.tick());
        self.engine.set_driver(driver)?;
        self.engine.bind(simulation)?;
        self.engine.resume("a new match");
        self.engine
            .audio()
            .map_or(Ok(()), |audio| audio.set_master_volume((mode != Mode::Menu).into()))?;
        (self.mode, self.menus.is_open, self.menus.is_stuck) = (mode, false, false);
        (self.is_arriving, self.menus.is_lobby) = (true, false);
        Ok(())
    }

    /// The before-save hooks, if they have to run before the match is left.
    pub(super) fn before_save(&self) -> Option<impl Future<Output = ()> + use<F>> {
        let (engine, remains) = (self.engine.clone(), self.launch.remains.clone());
        self.launch.is_saved.then_some(async move {
            match engine.save().await {
                Ok(save) => remains.borrow_mut().custom.clone_from(&save.header().custom),
                Err(failure) => remains.borrow_mut().failure = Some(failure),
            }
        })
    }

    /// Ends the match, and keeps what is left of it for the command line.
    pub(super) fn leave(&mut self) -> Result {
        let Some(mut simulation) = self.engine.bind(None)? else { return Ok(()) };
        let (mut client, playback) =
            (self.engine.take_driver::<Client>().ok(), self.engine.take_driver().ok());
        let outcome = client.as_mut().map_or(Ok(()), |client| client.leave(&mut simulation));
        #[cfg(not(target_family = "wasm"))]
        let outcome = outcome.and(self.stop_hosting(&mut simulation));
        let remains = &mut *self.launch.remains.borrow_mut();
        if let Some(Err(failure)) =
            self.recorder.take().map(|recorder| recorder.finish(&mut simulation))
        {
            remains.failure = Some(failure);
        }
        if std::mem::replace(&mut self.mode, Mode::Menu) != Mode::Menu {
            (remains.simulation, remains.client, remains.playback) =
                (Some(simulation), client, playback);
        }
        outcome.and(self.engine.set_driver(Local::new()))
    }

    pub(super) fn with_client<T>(&self, work: impl FnOnce(&mut Client) -> T) -> Option<T> {
        match self.mode {
            Mode::Guest => self.engine.with_driver(work).ok(),
            _ => self.engine.with_driver(|host: &mut Host| work(host.client())).ok(),
        }
    }

    /// What holds the match up, in a player's words.
    pub(super) fn waiting(&self) -> Option<String> {
        let waiting = match self.mode {
            Mode::Guest => self.engine.with_driver(|client: &mut Client| client.waiting()),
            _ => self.engine.with_driver(|host: &mut Host| host.waiting()),
        };
        let waiting = waiting.ok()??;
        let names = |seats: &[Seat]| {
            let name = |seat: &Seat| {
                let name = self.engine.with_simulation(|sim| F::name_of(sim.world(), *seat));
                name.ok().flatten().unwrap_or_else(|| format!("player {}", u32::from(seat.0) + 1))
            };
            seats.iter().map(name).collect::<Vec<_>>().join(" and ")
        };
        Some(match &waiting {
            Waiting::Connecting => format!("{waiting} at {}", self.menus.address),
            Waiting::Inputs(seats) => format!("Waiting for {}", names(seats)),
            Waiting::PlayersLoading(seats) => format!("Waiting for {} to load", names(seats)),
            _ => waiting.to_string(),
        })
    }

    pub(super) fn seat(&self) -> Option<Seat> {
        match self.mode {
            Mode::Alone(seat) => seat,
            _ => self.with_client(|client| client.seats().first().copied())?,
        }
    }

    pub(super) fn warp(&self) -> Option<Warp> {
        let own =
            |sim: &mut Simulation| Warp { wanted: Some(sim.warp()), achieved: sim.achieved_warp() };
        let own = self.engine.with_simulation(own).ok()?;
        let Some(achieved) = self.with_client(|client| client.speed()) else { return Some(own) };
        Some(Warp {
            wanted: self.engine.with_driver(|host: &mut Host| host.server().speed()).ok(),
            achieved,
        })
    }

    pub(super) fn set_warp(&self, warp: f64) -> Result {
        let hosted = self.engine.with_driver(|host: &mut Host| host.server().set_speed(warp));
        hosted.or_else(|_| self.engine.with_simulation(|sim| sim.set_warp(warp)))?
    }

    /// Does what the course of the match calls for.
    pub(super) fn follow(&mut self) -> Result {
        let standing = self
            .engine
            .with_simulation(|sim| (sim.tick(), sim.is_over(), self.launch.levels.next(sim)));
        let Ok((tick, is_over, next)) = standing else { return Ok(()) };
        if let Some(Some(id)) = &self.launch.inspect
            && let Some(entity) = self.engine.with_simulation(|sim| sim.world().find(id))?
        {
            self.launch.inspect = None;
            self.screen.inspect(Some(entity));
        }
        while let Some(news) = self.with_client(Client::poll).flatten() {
            match news {
                News::Joined(_) if self.mode == Mode::Guest => {
                    let ticket = self.with_client(|client| client.ticket()).flatten();
                    if let Some(invitation) = &mut self.invitation {
                        invitation.ticket = ticket;
                    }
                }
                News::Rejected { why, .. } => {
                    self.menus.tell(&format!("An order was not carried out: {why}"));
                }
                News::Started => self.tick = Some(tick),
                #[cfg(not(target_family = "wasm"))]
                News::Desync(report) => {
                    _ = self
                        .with_client(|client| crate::cli::join::keep(&self.game, client, &report));
                }
                _ => {}
            }
        }
        if let Some((left, last)) = self.launch.ticks.as_mut().zip(self.tick.as_mut()) {
            // Those that the timeline is dragged over have not been played.
            let played = tick.saturating_sub(std::mem::replace(last, tick));
            *left = left.saturating_sub(if self.engine.is_paused() { 0 } else { played });
            if *left == 0 || (is_over && next.is_none()) {
                self.engine.quit();
                return Ok(());
            }
        }
        if !is_over || self.errand.is_some() || self.menus.is_stuck {
            return Ok(());
        }
        match (&self.mode, next) {
            (Mode::Menu, next) | (Mode::Alone(_), next @ Some(_)) => {
                self.load(self.mode.clone(), next);
            }
            #[cfg(not(target_family = "wasm"))]
            (Mode::Host(_), None) => self.engine.with_driver(|host: &mut Host| {
                match host.server().simulation().is_over() {
                    true => host.server().close(),
                    false => Ok(()),
                }
            })??,
            _ => {}
        }
        Ok(())
    }

    pub(super) fn quick_save(&mut self) {
        let (engine, game) = (self.engine.clone(), self.game.name);
        self.errand.get_or_insert(Box::pin(async move {
            Ok(Errand::Saved(
                engine.save().await.and_then(|save| Slots::for_game(game)?.save(QUICK, &save)),
            ))
        }));
    }

    pub(super) fn quick_load(&mut self) -> Result {
        let save = Slots::for_game(self.game.name).and_then(|slots| slots.load(QUICK));
        let restored = save.and_then(|save| self.launch.levels.restore(&save, "the quick save"));
        let simulation = match restored {
            Ok(simulation) => simulation,
            Err(error) => {
                self.menus.explain(words::failure_to_load(&error), &error);
                return Ok(());
            }
        };
        self.errand = None;
        self.begin(Mode::Alone(None), simulation).map(|()| self.menus.tell("Loaded"))
    }
}
