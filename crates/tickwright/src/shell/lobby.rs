//! The parts of a match's menu that are about other people: how they can join, who has, and chat.

use super::choices::{Choice, Offers};
use super::{Front, Shell, widgets};
use crate::game::Target;
use crate::net::{ChatLine, Lobby, LobbyPlayer, PlayerId};
use crate::render::egui::{self, Align, Color32, Key, Layout, RichText};
use crate::{Role, Session, math};

const LONGEST_LINE: usize = 200;
const CHAT_HEIGHT: f32 = 84.0;
const READY: Color32 = Color32::from_rgb(120, 220, 140);

/// A copy of what the session has, since that cannot be borrowed while a menu is shown.
pub struct LobbyView {
    lobby: Lobby,
    own: Option<PlayerId>,
    is_host: bool,
    chat: Vec<ChatLine>,
}

impl LobbyView {
    pub fn of(session: &mut Session) -> Option<Self> {
        Some(Self {
            lobby: session.lobby()?.clone(),
            own: session.own_player().map(|player| player.id),
            is_host: session.role() == Role::Host,
            chat: session.chat().cloned().collect(),
        })
    }

    pub fn is_ready(&self) -> bool {
        self.lobby.players.iter().any(|player| Some(player.id) == self.own && player.is_ready)
    }

    pub fn show_players(&self, ui: &mut egui::Ui, offers: &mut Offers) {
        ui.scope(|ui| {
            ui.spacing_mut().item_spacing = egui::vec2(6.0, 2.0);
            ui.spacing_mut().button_padding = egui::vec2(6.0, 1.0);
            // A host's rows have a button, for which a finger needs its room.
            let least = if self.is_host { ui.spacing().interact_size.y } else { 0.0 };
            let height = math::max(least, 20.0);
            ui.spacing_mut().interact_size.y = height;
            for player in &self.lobby.players {
                // The right end is laid out first, so that it is a long name that is cut short.
                let row = egui::vec2(ui.available_width(), height);
                ui.allocate_ui_with_layout(row, Layout::right_to_left(Align::Center), |ui| {
                    self.show_standing(ui, player, offers);
                    ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                        self.show_name(ui, player);
                    });
                });
            }
        });
    }

    fn show_name(&self, ui: &mut egui::Ui, player: &LobbyPlayer) {
        let seats: Vec<_> =
            player.seats.iter().map(|seat| (u32::from(seat.0) + 1).to_string()).collect();
        ui.weak(if seats.is_empty() { "–".to_owned() } else { seats.join(", ") });
        let mut name = RichText::new(&player.name);
        if Some(player.id) == self.own {
            name = name.color(Color32::WHITE);
        }
        ui.add(egui::Label::new(name).truncate());
    }

    fn show_standing(&self, ui: &mut egui::Ui, player: &LobbyPlayer, offers: &mut Offers) {
        if self.is_host && !player.is_host && ui.button("Kick").clicked() {
            offers.choose(Choice::Kick(player.id));
        }
        match player.ping_ms {
            _ if player.is_host => ui.weak("host"),
            Some(ping_ms) => ui.weak(format!("{ping_ms} ms")),
            None => ui.weak("away"),
        };
        if self.lobby.is_open && player.is_ready && !player.is_host {
            ui.label(RichText::new("ready").color(READY));
        }
    }

    pub fn show_chat(&self, ui: &mut egui::Ui, typed: &mut String, offers: &mut Offers) {
        if !self.chat.is_empty() {
            let log = egui::ScrollArea::vertical().id_salt("chat").max_height(CHAT_HEIGHT);
            log.min_scrolled_height(CHAT_HEIGHT).stick_to_bottom(true).show(ui, |ui| {
                ui.with_layout(Layout::top_down_justified(Align::Min), |ui| {
                    ui.spacing_mut().item_spacing.y = 2.0;
                    for line in &self.chat {
                        ui.add(egui::Label::new(in_words(line)).halign(Align::Min));
                    }
                });
            });
        }
        let field = ui.add(
            widgets::field(ui, typed, "Say something").id_salt("say").char_limit(LONGEST_LINE),
        );
        if field.lost_focus()
            && ui.input(|input| input.key_pressed(Key::Enter))
            && !typed.trim().is_empty()
        {
            offers.choose(Choice::Say);
            field.request_focus();
        }
    }
}

pub fn in_words(line: &ChatLine) -> String {
    match &line.name {
        Some(name) => format!("{name}: {}", line.text),
        None => line.text.clone(),
    }
}

impl<F: Front> Shell<F> {
    pub(super) fn show_way_in(&self, ui: &mut egui::Ui) {
        match self.way_in() {
            Some(Target::Server(address)) => {
                widgets::copyable(ui, "Others can join at", &address.to_string());
            }
            Some(Target::Room(code)) => {
                ui.label("Friends can join with the code");
                let spaced = RichText::new(code.to_string()).size(34.0).extra_letter_spacing(4.0);
                ui.label(spaced.color(Color32::WHITE));
                let link = self.game.link_to(code);
                #[cfg(target_family = "wasm")]
                if let Some(link) = &link
                    && crate::render::Page::can_share()
                    && widgets::choice(ui, "Invite a friend")
                {
                    crate::render::Page::share(link);
                }
                let link = link.map(|link| ("Copy link", link));
                let copies: Vec<_> =
                    [("Copy code", code.to_string())].into_iter().chain(link).collect();
                ui.columns(copies.len(), |columns| {
                    for (ui, (label, text)) in columns.iter_mut().zip(copies) {
                        if ui.vertical_centered_justified(|ui| ui.button(label)).inner.clicked() {
                            ui.copy_text(text);
                        }
                    }
                });
            }
            None => {}
        }
    }
}
