//! Joining a match.

use super::matches::Match;
use super::{Front, Invitation, Shell, messages};
use crate::net::{Joining, WebClient};
use crate::{Result, Session};

impl<F: Front> Shell<F> {
    pub(super) fn join(&mut self, invitation: Invitation) -> Result {
        let (joining, new_match) = self.prepare_to_join(&invitation);
        let session = Session::join(joining, WebClient::connect(&invitation.address)?)?;
        self.task = None;
        self.menus.address = invitation.address.to_string();
        self.invitation = Some(invitation);
        self.enter(session, Some(new_match))
    }

    /// Joins the match whose address the person has typed.
    pub(super) fn join_typed(&mut self) -> Result {
        if self.menus.address.trim().is_empty() {
            self.menus.advise(messages::NO_ADDRESS);
            return Ok(());
        }
        let address = match self.menus.address.parse() {
            Ok(address) => address,
            Err(error) => {
                self.menus.explain(messages::BAD_ADDRESS, &error);
                return Ok(());
            }
        };
        // The menu has no field for a token, so the one that this server was given before is kept.
        let earlier = self.invitation.as_ref().filter(|earlier| earlier.address == address);
        let token = earlier.and_then(|earlier| earlier.token.clone());
        self.join(Invitation { token, ..Invitation::to(address) })
    }

    /// How the person joins, as a player or else as a spectator.
    pub(super) fn prepare_to_join(&self, invitation: &Invitation) -> (Joining, Match) {
        let mut joining = invitation.apply_to(self.game.joining());
        let Some(person) = self.person().filter(|_| !invitation.spectates) else {
            return (joining.seats(0), Match::default());
        };
        if let Some(data) = F::join_data(self.menus.name.clone()) {
            joining = joining.join_data(data);
        }
        let new_match = Match::played_through(Some(person.outbox()));
        (joining.feed(person), new_match)
    }
}
