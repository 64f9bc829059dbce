//! What can be chosen from the menus, and doing it.

use super::matches::Purpose;
use super::rebinding::Rebinding;
use super::saves::Slot;
use super::{Finished, Front, Invitation, Shell, widgets};
use crate::game::Target;
use crate::net::{PlayerId, RoomCode};
use crate::render::egui;
use crate::{Result, Role, Session};

#[derive(Clone, Copy)]
pub enum Choice {
    Play,
    Host,
    ResumeHosting,
    Join,
    JoinAgain,
    FindRooms,
    QuickMatch,
    JoinRoom(RoomCode),
    SetReady(bool),
    Say,
    Kick(PlayerId),
    Resume,
    Save,
    Load,
    Controls,
    Back,
    Leave,
    Quit,
}

/// A column of buttons, and the one that has been clicked.
pub struct Offers {
    pub chosen: Option<Choice>,
}

impl Offers {
    pub fn add(&mut self, ui: &mut egui::Ui, text: &str, choice: Choice) {
        if widgets::choice(ui, text) {
            self.choose(choice);
        }
    }

    /// Side by side, where a screen may be too short for them all.
    pub fn add_row(&mut self, ui: &mut egui::Ui, row: &[(&str, Choice)]) {
        ui.columns(row.len(), |columns| {
            for (ui, (text, choice)) in columns.iter_mut().zip(row) {
                ui.spacing_mut().button_padding.x = 0.0;
                ui.vertical_centered(|ui| self.add(ui, text, *choice));
            }
        });
    }

    pub fn choose(&mut self, choice: Choice) {
        self.chosen = Some(choice);
    }
}

impl<F: Front> Shell<F> {
    pub(super) fn obey(&mut self, chosen: Choice) -> Result {
        // It was about what was chosen before.
        self.menus.forget_message();
        if self.launch.is_of_one_match && matches!(chosen, Choice::Play | Choice::Leave) {
            if let Some(hooks) = self.before_save() {
                self.task = Some(Box::pin(async move {
                    hooks.await;
                    Ok(Finished::HooksBefore(chosen))
                }));
                return Ok(());
            }
            self.leave()?;
            // The command line has the remains of that match, and later ones go elsewhere.
            self.launch.remains = Default::default();
            self.launch.is_of_one_match = false;
        }
        match chosen {
            Choice::Play => self.load(Purpose::Alone, self.chosen_level()),
            Choice::Host => self.load(Purpose::Hosting, self.chosen_level()),
            Choice::ResumeHosting => self.load_save(Slot::Hosted),
            Choice::Join => self.join_typed()?,
            Choice::FindRooms => self.begin_finding(false)?,
            Choice::QuickMatch => self.begin_finding(true)?,
            Choice::JoinRoom(code) => self.join(Invitation::to(Target::Room(code)))?,
            Choice::SetReady(is_ready) => _ = self.ask(|session| session.set_ready(is_ready)),
            Choice::Say => self.say(),
            // A player who has gone by themselves meanwhile needs no kicking.
            Choice::Kick(player) => _ = self.ask(|session| session.kick(player)),
            Choice::JoinAgain => {
                if let Some(invitation) = self.invitation.clone() {
                    self.join(invitation)?;
                }
            }
            Choice::Resume => {
                self.menus.is_open = false;
                self.ask(Session::start);
                self.engine.resume("the menu");
            }
            Choice::Save => self.quick_save(),
            Choice::Load => self.load_save(Slot::Quick),
            Choice::Controls => self.menus.rebinding = Some(Rebinding::default()),
            Choice::Back => {
                self.menus.rebinding = None;
                self.menus.finding = None;
            }
            Choice::Leave => {
                self.load(Purpose::Backdrop, None);
                // The seat is not held while the menu's level loads.
                if self.is_playing_as(Role::Guest) {
                    self.leave()?;
                }
            }
            Choice::Quit => self.engine.quit(),
        }
        Ok(())
    }

    /// A line that cannot be sent stays in its field.
    fn say(&mut self) {
        match self.ask(|session| session.say(&self.menus.chat)) {
            Some(Err(error)) => {
                self.menus.explain("That was not sent, since there is no connection.", &error);
            }
            _ => self.menus.chat.clear(),
        }
    }

    /// The level that the menu shows as chosen. With none it is the command line's, or the game's first.
    pub(super) fn chosen_level(&self) -> Option<String> {
        let first = F::LEVELS.first().filter(|_| self.launch.levels.chosen.is_none());
        self.menus.level.or(first.map(|(_, path)| *path)).map(String::from)
    }
}
