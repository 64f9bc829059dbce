//! The menus, and what is chosen from them.

use super::matches::{Mode, has_quick_save};
use super::widgets::{self, choice};
use super::{Errand, Front, Launch, Shell, words};
use crate::engine::IS_BROWSER;
use crate::engine::log::{Level, Logger};
use crate::net::Waiting;
use crate::render::egui::{self, Key, Modifiers};
use crate::{Error, Game, Playback, Result};

const LONGEST_NAME: usize = 24;

pub struct Menus {
    /// Whether that of a match is.
    pub is_open: bool,
    /// Whether a level failed to load, and so is not to be tried again unasked.
    pub is_stuck: bool,
    /// Whether a match that is hosted has yet to be started.
    pub is_lobby: bool,
    pub has_save: bool,
    pub name: String,
    #[cfg_attr(target_family = "wasm", expect(dead_code, reason = "a browser cannot host"))]
    pub admits_others: bool,
    /// The one that is chosen, unless that is the first.
    level: Option<&'static str>,
    pub address: String,
    /// With the seconds for which it is still to be shown.
    message: Option<(String, f32)>,
}

/// What is over the game.
pub enum Cover {
    Main,
    Pause,
    Waiting(String),
    Result(String),
}

pub enum Choice {
    Play,
    #[cfg(not(target_family = "wasm"))]
    Host,
    Join,
    JoinAgain,
    Resume,
    Save,
    Load,
    Leave,
    Quit,
}

impl Menus {
    pub fn new(game: &Game, launch: &Launch) -> Self {
        Self {
            is_open: false,
            is_stuck: false,
            is_lobby: false,
            has_save: has_quick_save(game.name),
            name: launch.name.as_deref().unwrap_or("Player").chars().take(LONGEST_NAME).collect(),
            admits_others: false,
            level: None,
            address: launch.address.clone(),
            message: None,
        }
    }

    pub fn tell(&mut self, news: &str) {
        self.message = Some((news.into(), 2.5));
    }

    /// Shows something for long enough to be read and acted on.
    pub fn advise(&mut self, advice: &str) {
        self.message = Some((advice.into(), 10.0));
    }

    /// For what a player can run into. A page would show the cause too, were it logged as a warning.
    pub fn explain(&mut self, advice: &str, cause: &Error) {
        Logger::new("game").log(Level::Info, cause);
        self.advise(advice);
    }

    /// For a fault in the game or its files.
    pub fn complain(&mut self, error: &Error) {
        Logger::new("game").log(Level::Error, error);
        self.advise(&error.to_string());
    }
}

impl<F: Front> Shell<F> {
    pub(super) fn cover(&self) -> Option<Cover> {
        let is_finished = self.engine.with_driver(|playback: &mut Playback| playback.is_finished());
        let is_over = self
            .engine
            .with_simulation(|sim| sim.is_over() && self.launch.levels.next(sim).is_none());
        let outcome = || {
            let outcome = self
                .game
                .outcome
                .map(|outcome| self.engine.with_simulation(|sim| outcome(sim.world())));
            outcome.and_then(Result::ok).unwrap_or("The game is over".into())
        };
        let ending = self.with_client(|client| {
            client.farewell().map(|farewell| words::ending(farewell, client.ticket().is_some()))
        });
        let is_playing = self.with_client(|client| client.is_playing()).unwrap_or(true);
        Some(match (&self.mode, ending.flatten()) {
            (Mode::Menu, _) => Cover::Main,
            _ if matches!(is_over, Ok(true)) => Cover::Result(outcome()),
            (_, Some(ending)) => Cover::Result(ending),
            (Mode::Guest, _) if !is_playing => {
                Cover::Waiting(self.waiting().unwrap_or_else(|| Waiting::Loading.to_string()))
            }
            _ if self.menus.is_open => Cover::Pause,
            _ if matches!(is_finished, Ok(true))
                && !self.engine.is_paused()
                && !self.launch.is_for_a_picture =>
            {
                Cover::Result(format!("The replay has ended; {}", outcome()))
            }
            _ => return None,
        })
    }

    pub(super) fn show_menus(&mut self, ui: &egui::Ui, cover: Option<Cover>) -> Result {
        let is_alone = matches!(self.mode, Mode::Alone(_));
        let pressed = |key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        self.menus.is_open ^= matches!(cover, None | Some(Cover::Pause)) && pressed(Key::Escape);
        let has_ended = matches!(cover, Some(Cover::Result(_)));
        let mut chosen = None;
        // A game that is over is not worth the save that it would replace.
        if pressed(Key::F5) && !has_ended && self.mode != Mode::Menu {
            chosen = Some(Choice::Save);
        }
        if pressed(Key::F9) {
            chosen = Some(Choice::Load);
        }
        if !is_alone && self.mode != Mode::Menu && chosen.take().is_some() {
            self.menus.advise(words::NOT_ALONE);
        }
        // A host knows of their own pause, and the other covers say what they wait for themselves.
        let is_in_view = matches!(cover, None | Some(Cover::Pause));
        let is_own_pause = self.menus.is_lobby || self.engine.is_paused();
        if is_in_view
            && !is_own_pause
            && let Some(waiting) = self.waiting()
        {
            widgets::banner(ui, &waiting);
        }
        match cover {
            Some(cover) => {
                widgets::card(ui, |ui| chosen = self.show_cover(ui, cover).or(chosen.take()));
            }
            None => {
                let saving = [("F5, F9", "save, load")].into_iter().filter(|_| is_alone);
                let common = saving.chain([("F1", "inspector"), ("Esc", "menu")]);
                widgets::legend(ui, F::CONTROLS.iter().copied().chain(common));
            }
        }
        if let Some((text, seconds)) = &mut self.menus.message {
            widgets::toast(ui, text);
            // A frame that took long must not use it up unseen.
            *seconds -= ui.input(|input| input.unstable_dt).clamp(0.0, 0.1);
        } else if self.engine.is_paused()
            && !has_ended
            && !self.holds_pause
            && !self.menus.is_open
            && !self.launch.is_for_a_picture
        {
            widgets::toast(ui, "Paused");
        }
        self.menus.message.take_if(|(_, seconds)| *seconds <= 0.0);
        chosen.map_or(Ok(()), |chosen| self.obey(chosen))
    }

    fn show_cover(&mut self, ui: &mut egui::Ui, cover: Cover) -> Option<Choice> {
        let (is_alone, mut chosen) = (matches!(self.mode, Mode::Alone(_)), None);
        let mut is_address_entered = false;
        let mut offer = |ui: &mut egui::Ui, is_offered: bool, text: &str, own: Choice| {
            if is_offered && choice(ui, text) {
                chosen = Some(own);
            }
        };
        match cover {
            Cover::Main => is_address_entered = self.show_main(ui, &mut offer),
            Cover::Pause => {
                let (title, way_on) = match (self.menus.is_lobby, self.engine.is_paused()) {
                    (true, _) => ("Waiting for players", "Start"),
                    (_, true) => ("Paused", "Resume"),
                    (_, false) => ("The match goes on", "Resume"),
                };
                widgets::title(ui, title);
                #[cfg(not(target_family = "wasm"))]
                if let Mode::Host(Some(address)) = &self.mode {
                    widgets::copyable(ui, "Others can join at", &address.to_string());
                }
                offer(ui, true, way_on, Choice::Resume);
                offer(ui, is_alone, "Quick save", Choice::Save);
                offer(ui, is_alone && self.menus.has_save, "Quick load", Choice::Load);
                offer(ui, true, "Leave", Choice::Leave);
            }
            Cover::Waiting(text) => {
                ui.label(text);
                ui.spinner();
                offer(ui, true, "Leave", Choice::Leave);
            }
            Cover::Result(text) => {
                let mut lines = text.split("; ");
                lines.next().into_iter().for_each(|headline| widgets::title(ui, headline));
                lines.for_each(|line| _ = ui.label(line));
                ui.add_space(6.0);
                offer(ui, is_alone, "Play again", Choice::Play);
                offer(ui, self.mode == Mode::Guest, "Join again", Choice::JoinAgain);
                offer(ui, true, "Leave", Choice::Leave);
            }
        }
        offer(ui, !IS_BROWSER, "Quit", Choice::Quit);
        chosen.or(is_address_entered.then_some(Choice::Join))
    }

    /// It says whether Enter was pressed in the address field.
    fn show_main(
        &mut self,
        ui: &mut egui::Ui,
        offer: &mut impl FnMut(&mut egui::Ui, bool, &str, Choice),
    ) -> bool {
        let Self { menus, game, .. } = self;
        widgets::title(ui, &game.name.to_uppercase());
        game.about.into_iter().for_each(|about| _ = ui.label(about));
        ui.add(widgets::field(&mut menus.name, "Your name").char_limit(LONGEST_NAME));
        if !F::LEVELS.is_empty() {
            ui.columns(F::LEVELS.len(), |columns| {
                for (nth, (ui, (name, path))) in columns.iter_mut().zip(F::LEVELS).enumerate() {
                    let is_chosen = menus.level.map_or(nth == 0, |level| level == *path);
                    if ui
                        .vertical_centered_justified(|ui| ui.selectable_label(is_chosen, *name))
                        .inner
                        .clicked()
                    {
                        menus.level = Some(path);
                    }
                }
            });
        }
        offer(ui, true, "Play", Choice::Play);
        offer(ui, menus.has_save, "Continue", Choice::Load);
        #[cfg(not(target_family = "wasm"))]
        {
            offer(ui, true, "Host", Choice::Host);
            ui.checkbox(&mut menus.admits_others, "Let other machines in");
        }
        let address = ui.add(widgets::field(&mut menus.address, "A server's join address"));
        offer(ui, true, "Join", Choice::Join);
        address.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter))
    }

    pub(super) fn obey(&mut self, chosen: Choice) -> Result {
        let first = F::LEVELS
            .first()
            .map(|(_, path)| *path)
            .filter(|_| self.launch.levels.chosen.is_none());
        let level = self.menus.level.or(first).map(String::from);
        // It was about what was chosen before.
        self.menus.message = None;
        if self.launch.is_of_one_match && matches!(chosen, Choice::Play | Choice::Leave) {
            if let Some(hooks) = self.before_save() {
                self.errand = Some(Box::pin(async {
                    hooks.await;
                    Ok(Errand::ReadyFor(chosen))
                }));
                return Ok(());
            }
            self.leave()?;
            self.launch.remains = Default::default();
        }
        match chosen {
            Choice::Play => self.load(Mode::Alone(None), level),
            #[cfg(not(target_family = "wasm"))]
            Choice::Host => self.load(Mode::Host(None), level),
            Choice::Join => self.join_typed()?,
            Choice::JoinAgain => self.invitation.clone().map_or(Ok(()), |own| self.join(own))?,
            Choice::Resume => {
                self.menus.is_open = false;
                self.engine.resume("the menu");
            }
            Choice::Save => self.quick_save(),
            Choice::Load => self.quick_load()?,
            Choice::Leave => {
                self.load(Mode::Menu, None);
                // The seat is not held while the menu's level loads.
                if self.mode == Mode::Guest {
                    self.leave()?;
                }
            }
            Choice::Quit => self.engine.quit(),
        }
        Ok(())
    }
}
