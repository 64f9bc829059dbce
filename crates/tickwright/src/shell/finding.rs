//! The screen for finding a match with no code: the public rooms, and a quick match.

use super::choices::{Choice, Offers};
use super::matches::Purpose;
use super::{Front, Invitation, Shell, widgets};
use crate::Result;
use crate::game::Target;
use crate::net::{Found, Matchmaker, RoomListing};
use crate::render::egui;

/// It is there, and connected to the hub, only while that screen is.
pub struct Finding {
    matchmaker: Matchmaker,
    wants_quick_match: bool,
}

impl<F: Front> Shell<F> {
    pub(super) fn begin_finding(&mut self, wants_quick_match: bool) -> Result {
        if self.menus.finding.is_none() {
            let matchmaker = Matchmaker::new(self.game.connect_to_hub()?, &self.game.joining());
            self.menus.finding = Some(Finding { matchmaker, wants_quick_match: false });
        }
        if let Some(finding) = self.menus.finding.as_mut().filter(|_| wants_quick_match) {
            finding.wants_quick_match = true;
            finding.matchmaker.quick_match();
        }
        Ok(())
    }

    pub(super) fn go_on_finding(&mut self, seconds: f64) -> Result {
        let Some(Finding { matchmaker, .. }) = &mut self.menus.finding else { return Ok(()) };
        if let Err(error) = matchmaker.advance(seconds) {
            self.menus.finding = None;
            self.menus.explain(&format!("No rooms can be found: {error}"), &error);
            return Ok(());
        }
        let Some(found) = matchmaker.found().cloned() else { return Ok(()) };
        self.menus.finding = None;
        match found {
            Found::Room(code) => self.join(Invitation::to(Target::Room(code))),
            Found::Server(address) => self.join(Invitation::to(Target::Server(address))),
            Found::Nothing => {
                self.load(Purpose::QuickMatch, self.chosen_level());
                Ok(())
            }
        }
    }

    pub(super) fn show_finding(&self, ui: &mut egui::Ui, offers: &mut Offers) {
        let Some(Finding { matchmaker, wants_quick_match }) = &self.menus.finding else { return };
        widgets::title(ui, "Rooms");
        match matchmaker.rooms().filter(|_| !wants_quick_match) {
            None => {
                ui.label(if *wants_quick_match { "Looking for a match" } else { "Asking the hub" });
                ui.spinner();
            }
            Some(rooms) => {
                offers.add(ui, "Quick match", Choice::QuickMatch);
                if rooms.is_empty() {
                    ui.label("Nobody is hosting a public room. A quick match opens one.");
                }
                egui::ScrollArea::vertical().id_salt("rooms").max_height(240.0).show(ui, |ui| {
                    for room in rooms {
                        show_room(ui, room, offers);
                    }
                });
            }
        }
        offers.add(ui, "Back", Choice::Back);
    }
}

fn show_room(ui: &mut egui::Ui, room: &RoomListing, offers: &mut Offers) {
    let RoomListing { code, title, level, players, seats, is_in_lobby, .. } = room;
    let name = if title.is_empty() { code.to_string() } else { title.clone() };
    let stage = if *is_in_lobby { "in the lobby" } else { "playing" };
    let text = format!("{name}\n{level}, {players} of {seats}, {stage}");
    let button = egui::Button::new(text).min_size(egui::vec2(ui.available_width(), 0.0));
    if ui.add_enabled(players < seats, button).clicked() {
        offers.choose(Choice::JoinRoom(*code));
    }
}
