//! The menus.

use super::choices::{Choice, Offers};
use super::controls::{self, Line};
use super::cover::Cover;
use super::finding::Finding;
use super::lobby::LobbyView;
use super::rebinding::Rebinding;
use super::saves::Slot;
use super::{Front, Launch, Shell, messages, widgets};
use crate::engine::IS_BROWSER;
use crate::engine::log::{Level, Logger};
use crate::render::egui::{self, Key, Modifiers};
use crate::{Error, Game, Result, Role};

const LONGEST_NAME: usize = 24;
const NEWS_SECONDS: f32 = 2.5;
/// Long enough to be read and acted on.
const ADVICE_SECONDS: f32 = 10.0;

pub struct Menus {
    /// Whether the menu of a match is open. The main menu is, whenever there is no match.
    pub is_open: bool,
    /// Whether a level failed to load, and so is not to be tried again unasked.
    pub is_stuck: bool,
    pub has_save: bool,
    pub has_hosted_save: bool,
    pub name: String,
    /// The first is for hosting with no hub, and the second for a room.
    pub admits_others: bool,
    pub is_public: bool,
    /// Or a room's code.
    pub address: String,
    /// The line that is being typed.
    pub chat: String,
    /// The list of rooms, while that is open.
    pub finding: Option<Finding>,
    /// The screen for changing the controls, while that is open.
    pub rebinding: Option<Rebinding>,
    /// The level that is chosen, unless that is the first.
    pub level: Option<&'static str>,
    message: Option<Message>,
}

struct Message {
    text: String,
    seconds_left: f32,
}

impl Menus {
    pub fn new(game: &Game, launch: &Launch) -> Self {
        Self {
            is_open: false,
            is_stuck: false,
            has_save: Slot::Quick.is_filled(game.name),
            has_hosted_save: Slot::Hosted.is_filled(game.name),
            name: launch.name.as_deref().unwrap_or("Player").chars().take(LONGEST_NAME).collect(),
            admits_others: false,
            is_public: false,
            chat: String::new(),
            finding: None,
            address: launch.address.clone(),
            rebinding: None,
            level: None,
            message: None,
        }
    }

    /// Makes way for a level that has begun. The screen of controls stays, since the level may only be
    /// the next one behind the main menu.
    pub fn close(&mut self) {
        self.is_open = false;
        self.is_stuck = false;
    }

    pub fn tell(&mut self, news: &str) {
        self.message = Some(Message { text: news.into(), seconds_left: NEWS_SECONDS });
    }

    pub fn advise(&mut self, advice: &str) {
        self.message = Some(Message { text: advice.into(), seconds_left: ADVICE_SECONDS });
    }

    pub fn forget_message(&mut self) {
        self.message = None;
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
    pub(super) fn show_menus(&mut self, ui: &egui::Ui, cover: Option<Cover>) -> Result {
        if !matches!(cover, Some(Cover::Controls)) {
            self.menus.rebinding = None;
        }
        let mut offers = Offers { chosen: self.read_keys(ui, cover.as_ref()) };
        // The other covers say what they wait for themselves.
        if matches!(cover, None | Some(Cover::Pause)) {
            self.show_waiting(ui);
        }
        let has_ended = matches!(cover, Some(Cover::Result(_)));
        let is_touch = self.engine.is_played_by_touch();
        match cover {
            Some(cover) => {
                self.screen.hide_touch_controls();
                widgets::card(ui, is_touch, |ui| self.show_cover(ui, cover, &mut offers));
            }
            None if is_touch => {
                // One who only watches has nothing to steer.
                if F::HAS_SEAT && self.shown_seat().is_none() {
                    self.screen.hide_touch_controls();
                }
                self.menus.is_open |= widgets::menu_button(ui);
            }
            None => self.show_controls(ui),
        }
        self.show_message(ui, has_ended);
        match offers.chosen {
            Some(chosen) => self.obey(chosen),
            None => Ok(()),
        }
    }

    fn read_keys(&mut self, ui: &egui::Ui, cover: Option<&Cover>) -> Option<Choice> {
        let is_pressed = |key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        if let Some(rebinding) = &mut self.menus.rebinding {
            let goes_back = is_pressed(Key::Escape) && !rebinding.cancel();
            return goes_back.then_some(Choice::Back);
        }
        if matches!(cover, Some(Cover::Finding)) {
            return is_pressed(Key::Escape).then_some(Choice::Back);
        }
        // A lobby stays until its match starts.
        let is_lobby = self.ask(|session| session.is_in_lobby()).unwrap_or(false);
        if matches!(cover, None | Some(Cover::Pause)) && !is_lobby && is_pressed(Key::Escape) {
            self.menus.is_open = !self.menus.is_open;
        }
        let is_alone = self.current.is_none() || self.is_playing_as(Role::Alone);
        // A game that is over is not worth the save that it would replace.
        if is_pressed(Key::F5) && !matches!(cover, Some(Cover::Result(_) | Cover::Main)) {
            if is_alone || self.is_playing_as(Role::Host) {
                return Some(Choice::Save);
            }
            self.menus.advise(messages::NOT_THE_HOST);
        }
        if is_pressed(Key::F9) {
            if is_alone {
                return Some(Choice::Load);
            }
            self.menus.advise(messages::NOT_ALONE);
        }
        None
    }

    fn show_waiting(&self, ui: &egui::Ui) {
        let waiting = self.ask(|session| {
            // A host knows of their own pause.
            let is_own_pause = session.is_in_lobby() || session.is_paused();
            self.waiting_in_words(session).filter(|_| !is_own_pause)
        });
        if let Some(waiting) = waiting.flatten() {
            widgets::banner(ui, &waiting);
        }
    }

    fn show_controls(&self, ui: &egui::Ui) {
        let mut lines = controls::lines(F::CONTROLS, self.keymaps.all());
        if self.is_playing_as(Role::Alone) {
            lines.push(Line::new("F5, F9", "save, load"));
        }
        lines.push(Line::new("F1", "inspector"));
        lines.push(Line::new("Esc", "menu"));
        widgets::legend(ui, &lines);
    }

    fn show_message(&mut self, ui: &egui::Ui, has_ended: bool) {
        if let Some(message) = &mut self.menus.message {
            widgets::toast(ui, &message.text);
            // A frame that took long must not use it up unseen.
            message.seconds_left -= ui.input(|input| input.unstable_dt).clamp(0.0, 0.1);
            self.menus.message.take_if(|message| message.seconds_left <= 0.0);
            return;
        }
        let is_pause_plain_to_see = has_ended || self.holds_pause || self.menus.is_open;
        if self.engine.is_paused() && !is_pause_plain_to_see && !self.launch.is_for_a_picture {
            widgets::toast(ui, "Paused");
        }
    }

    fn show_cover(&mut self, ui: &mut egui::Ui, cover: Cover, offers: &mut Offers) {
        match cover {
            Cover::Main => self.show_main(ui, offers),
            Cover::Pause => self.show_pause(ui, offers),
            Cover::Finding => return self.show_finding(ui, offers),
            Cover::Controls => return self.show_rebinding(ui, offers),
            Cover::Waiting(text) => {
                ui.label(text);
                ui.spinner();
                offers.add(ui, "Leave", Choice::Leave);
            }
            Cover::Result(text) => self.show_result(ui, &text, offers),
        }
        if !IS_BROWSER {
            offers.add(ui, "Quit", Choice::Quit);
        }
    }

    fn show_main(&mut self, ui: &mut egui::Ui, offers: &mut Offers) {
        widgets::title(ui, &self.game.name.to_uppercase());
        if let Some(about) = self.game.about {
            ui.label(about);
        }
        ui.add(widgets::field(ui, &mut self.menus.name, "Your name").char_limit(LONGEST_NAME));
        if !F::LEVELS.is_empty() {
            self.show_levels(ui);
        }
        offers.add(ui, "Play", Choice::Play);
        if self.menus.has_save {
            offers.add(ui, "Continue", Choice::Load);
        }
        if self.can_host() {
            self.show_hosting(ui, offers);
        }
        self.show_joining(ui, offers);
        self.offer_rebinding(ui, offers);
    }

    fn show_hosting(&mut self, ui: &mut egui::Ui, offers: &mut Offers) {
        if self.menus.has_hosted_save {
            offers.add_row(ui, &[("Host", Choice::Host), ("Resume match", Choice::ResumeHosting)]);
        } else {
            offers.add(ui, "Host", Choice::Host);
        }
        if self.game.has_hub() {
            ui.checkbox(&mut self.menus.is_public, "List the room for anyone");
        } else {
            ui.checkbox(&mut self.menus.admits_others, "Let other machines in");
        }
    }

    fn show_joining(&mut self, ui: &mut egui::Ui, offers: &mut Offers) {
        let hint = if self.game.has_hub() { "A room's code" } else { "A server's join address" };
        let address = ui.add(widgets::field(ui, &mut self.menus.address, hint));
        if address.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)) {
            offers.choose(Choice::Join);
        }
        if self.game.has_hub() {
            offers
                .add_row(ui, &[("Join by code", Choice::Join), ("Find a room", Choice::FindRooms)]);
        } else {
            offers.add(ui, "Join", Choice::Join);
        }
    }

    fn show_levels(&mut self, ui: &mut egui::Ui) {
        let chosen = self.menus.level.unwrap_or(F::LEVELS[0].1);
        ui.columns(F::LEVELS.len(), |columns| {
            for (ui, &(name, path)) in columns.iter_mut().zip(F::LEVELS) {
                // A column is narrow, and with the usual padding a word would be broken in two.
                ui.spacing_mut().button_padding.x = 0.0;
                let label =
                    ui.vertical_centered_justified(|ui| ui.selectable_label(path == chosen, name));
                if label.inner.clicked() {
                    self.menus.level = Some(path);
                }
            }
        });
    }

    fn show_pause(&mut self, ui: &mut egui::Ui, offers: &mut Offers) {
        let is_lobby = self.ask(|session| session.is_in_lobby()).unwrap_or(false);
        let title = if is_lobby {
            "Lobby"
        } else if self.engine.is_paused() {
            "Paused"
        } else {
            "The match goes on"
        };
        widgets::title(ui, title);
        self.show_way_in(ui);
        let lobby = self.ask(LobbyView::of).flatten();
        if let Some(lobby) = &lobby {
            lobby.show_players(ui, offers);
        }
        let is_host = self.is_playing_as(Role::Host);
        match &lobby {
            _ if !is_lobby && is_host => {
                offers.add_row(ui, &[("Resume", Choice::Resume), ("Save match", Choice::Save)]);
            }
            _ if !is_lobby => offers.add(ui, "Resume", Choice::Resume),
            _ if is_host => offers.add(ui, "Start", Choice::Resume),
            Some(lobby) if lobby.is_ready() => offers.add(ui, "Not ready", Choice::SetReady(false)),
            _ => offers.add(ui, "Ready", Choice::SetReady(true)),
        }
        if let Some(lobby) = &lobby {
            lobby.show_chat(ui, &mut self.menus.chat, offers);
        }
        if self.is_playing_as(Role::Alone) {
            offers.add(ui, "Quick save", Choice::Save);
            if self.menus.has_save {
                offers.add(ui, "Quick load", Choice::Load);
            }
        }
        self.offer_rebinding(ui, offers);
        offers.add(ui, "Leave", Choice::Leave);
    }

    /// It is for keys and gamepads, and a person who plays by touch is using neither.
    fn offer_rebinding(&self, ui: &mut egui::Ui, offers: &mut Offers) {
        if self.keymaps.can_be_changed() && !self.engine.is_played_by_touch() {
            offers.add(ui, "Controls", Choice::Controls);
        }
    }

    fn show_rebinding(&mut self, ui: &mut egui::Ui, offers: &mut Offers) {
        let Some(rebinding) = &mut self.menus.rebinding else { return };
        if let Err(error) = rebinding.show(ui, &self.engine, &self.keymaps) {
            self.menus.explain(messages::CONTROLS_NOT_SAVED, &error);
        }
        offers.add(ui, "Back", Choice::Back);
    }

    fn show_result(&self, ui: &mut egui::Ui, text: &str, offers: &mut Offers) {
        let mut lines = text.split("; ");
        widgets::title(ui, lines.next().unwrap_or_default());
        for line in lines {
            ui.label(line);
        }
        ui.add_space(6.0);
        if self.is_playing_as(Role::Alone) {
            offers.add(ui, "Play again", Choice::Play);
        }
        if self.is_playing_as(Role::Guest) {
            offers.add(ui, "Join again", Choice::JoinAgain);
        }
        offers.add(ui, "Leave", Choice::Leave);
    }
}
