//! Doing what the course of a match calls for.

use super::matches::{Purpose, leading_simulation};
use super::{Front, Shell, lobby};
use crate::net::News;
use crate::{Result, Role, Session};

impl<F: Front> Shell<F> {
    pub(super) fn follow(&mut self) -> Result {
        if !self.engine.has_session() {
            return Ok(());
        }
        self.inspect_once_spawned()?;
        while let Some(news) = self.engine.with_session(Session::poll)? {
            self.hear(news);
        }
        self.note_way_in()?;
        self.note_ticket();
        let (is_over, next) = self.engine.with_session(|session| {
            let simulation = leading_simulation(session);
            (simulation.is_over(), self.launch.levels.next(simulation))
        })?;
        if self.has_played_enough(is_over && next.is_none()) {
            self.engine.quit();
            return Ok(());
        }
        if is_over && self.task.is_none() && !self.menus.is_stuck {
            return self.go_on_to(next);
        }
        Ok(())
    }

    /// The entity that the command line asks for may not be there from the start.
    fn inspect_once_spawned(&mut self) -> Result {
        if let Some(Some(id)) = &self.launch.inspect
            && let Some(entity) = self.engine.with_simulation(|sim| sim.world().find(id))?
        {
            self.launch.inspect = None;
            self.screen.inspect(Some(entity));
        }
        Ok(())
    }

    fn note_ticket(&mut self) {
        if let Some(ticket) = self.ask(|session| session.ticket()).flatten()
            && let Some(invitation) = &mut self.invitation
        {
            invitation.ticket = Some(ticket);
        }
    }

    fn hear(&mut self, news: News) {
        match news {
            News::NewHost { is_here: true } => self.menus.tell("You are now the host"),
            News::NewHost { is_here: false } => self.menus.tell("Another player is now the host"),
            // The menu has the chat, while that is open.
            News::Chat(line) if self.cover().is_none() => {
                self.menus.advise(&lobby::in_words(&line));
            }
            News::Rejected { why, .. } => {
                self.menus.tell(&format!("An order was not carried out: {why}"));
            }
            #[cfg(not(target_family = "wasm"))]
            News::Desync(report) => {
                self.ask(|session| crate::cli::desyncs::keep(&self.game, session, &report));
            }
            _ => {}
        }
    }

    /// Whether the ticks that the command line allows are used up, or never can be.
    fn has_played_enough(&self, has_ended: bool) -> bool {
        let Some(most) = self.launch.ticks else { return false };
        let is_enough = |session: &mut Session| {
            let played = self.earlier_ticks + session.stats().ticks_played;
            has_ended || (session.is_playing() && played >= most)
        };
        self.ask(is_enough).unwrap_or(false)
    }

    /// Follows a level that is over with the next, if there is one.
    fn go_on_to(&mut self, next: Option<String>) -> Result {
        let Some(next) = next else {
            if self.current.is_none() {
                self.load(Purpose::Backdrop, None);
            } else if self.engine.with_session(|session| session.is_over())? {
                self.engine.with_session(Session::close_server)??;
            }
            return Ok(());
        };
        if self.current.is_none() {
            self.load_next(Purpose::Backdrop, next)?;
        } else if self.is_playing_as(Role::Alone) {
            self.load_next(Purpose::Alone, next)?;
        } else if self.is_playing_as(Role::Host) {
            self.load_next(Purpose::NextHosted, next)?;
        }
        Ok(())
    }
}
