//! Which menu is over the game, if any.

use super::{Front, Shell, messages};
use crate::net::Waiting;
use crate::{Role, Seat, Session, World};

/// What is over the game.
pub enum Cover {
    Main,
    /// The menu of a match, which before a hosted one starts is its lobby.
    Pause,
    Finding,
    Controls,
    Waiting(String),
    /// A headline and its lines, with `; ` between them.
    Result(String),
}

impl<F: Front> Shell<F> {
    pub(super) fn cover(&self) -> Option<Cover> {
        let cover = self.ask(|session| self.cover_of(session)).unwrap_or(Some(Cover::Main));
        match cover {
            Some(Cover::Main | Cover::Pause) if self.menus.rebinding.is_some() => {
                Some(Cover::Controls)
            }
            Some(Cover::Main) if self.menus.finding.is_some() => Some(Cover::Finding),
            cover => cover,
        }
    }

    fn cover_of(&self, session: &Session) -> Option<Cover> {
        let simulation = session.simulation();
        if simulation.is_over() && self.launch.levels.next(simulation).is_none() {
            return Some(Cover::Result(self.outcome(simulation.world())));
        }
        let has_no_code = session.room().is_some_and(|room| room.code().is_none());
        if let Some(farewell) = session.farewell() {
            let headline = match session.ticket() {
                _ if has_no_code && session.role() == Role::Host => "You could not host",
                Some(_) => "The match has ended",
                None => "You could not join",
            };
            return Some(Cover::Result(messages::ending(headline, farewell)));
        }
        // A host has the lobby to look at while its own player connects.
        if has_no_code || (!session.is_playing() && session.role() != Role::Host) {
            let waiting = self.waiting_in_words(session);
            return Some(Cover::Waiting(waiting.unwrap_or_else(|| Waiting::Loading.to_string())));
        }
        if self.menus.is_open || session.is_in_lobby() {
            return Some(Cover::Pause);
        }
        // One who has paused at a replay's end is looking into it.
        let has_replay_ended = session.playback().is_some_and(|playback| playback.is_finished());
        if has_replay_ended && !session.is_paused() && !self.launch.is_for_a_picture {
            let outcome = self.outcome(simulation.world());
            return Some(Cover::Result(format!("The replay has ended; {outcome}")));
        }
        None
    }

    fn outcome(&self, world: &World) -> String {
        match self.game.outcome {
            Some(outcome) => outcome(world),
            None => "The game is over".into(),
        }
    }

    /// What holds the match up, with the names of any players that it waits for.
    pub(super) fn waiting_in_words(&self, session: &Session) -> Option<String> {
        let world = session.simulation().world();
        let name = |seat: &Seat| {
            F::name_of(world, *seat).unwrap_or_else(|| format!("player {}", u32::from(seat.0) + 1))
        };
        let names = |seats: &[Seat]| seats.iter().map(name).collect::<Vec<_>>().join(" and ");
        let waiting = session.waiting()?;
        Some(match &waiting {
            Waiting::Connecting if session.room().is_some() => "Connecting to the host".to_owned(),
            Waiting::Connecting => format!("{waiting} at {}", self.menus.address),
            Waiting::Inputs(seats) => format!("Waiting for {}", names(seats)),
            Waiting::PlayersLoading(seats) => format!("Waiting for {} to load", names(seats)),
            _ => waiting.to_string(),
        })
    }
}
