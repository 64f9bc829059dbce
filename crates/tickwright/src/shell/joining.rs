//! Joining a match.

use super::matches::Match;
use super::{Front, Invitation, Shell, messages};
use crate::Result;
use crate::game::Target;
use crate::net::Joining;

impl<F: Front> Shell<F> {
    pub(super) fn join(&mut self, invitation: Invitation) -> Result {
        let (joining, new_match) = if invitation.is_for_a_bot && !invitation.spectates {
            (self.game.joining_as_bot().name(&self.menus.name), Match::default())
        } else {
            self.prepare_to_join(invitation.spectates)
        };
        let session = self.game.join(&invitation.target, invitation.apply_to(joining), None)?;
        self.task = None;
        self.menus.address = invitation.target.to_string();
        self.invitation = Some(invitation);
        self.enter(session, Some(new_match))
    }

    /// Joins the match whose code or address the person has typed.
    pub(super) fn join_typed(&mut self) -> Result {
        let has_hub = self.game.has_hub();
        if self.menus.address.trim().is_empty() {
            self.menus.advise(if has_hub { messages::NO_CODE } else { messages::NO_ADDRESS });
            return Ok(());
        }
        let target = match self.menus.address.parse() {
            Ok(Target::Room(_)) if !has_hub => {
                self.menus.advise(messages::BAD_ADDRESS);
                return Ok(());
            }
            Ok(target) => target,
            Err(error) => {
                self.menus.explain(
                    if has_hub { messages::BAD_CODE } else { messages::BAD_ADDRESS },
                    &error,
                );
                return Ok(());
            }
        };
        // The menu has no field for a token, so the one that this server was given before is kept.
        let earlier = self.invitation.as_ref().filter(|earlier| earlier.target == target);
        let token = earlier.and_then(|earlier| earlier.token.clone());
        self.join(Invitation { token, ..Invitation::to(target) })
    }

    /// How the person joins, as a player or else as a spectator.
    pub(super) fn prepare_to_join(&self, spectates: bool) -> (Joining, Match) {
        let mut joining = self.game.joining().name(&self.menus.name);
        let Some(person) = self.person().filter(|_| !spectates) else {
            return (joining.seats(0), Match::default());
        };
        if let Some(key) = self.game.player_key() {
            joining = joining.key(key);
        }
        if let Some(data) = F::join_data(self.menus.name.clone()) {
            joining = joining.join_data(data);
        }
        let new_match = Match::played_through(Some(person.outbox()));
        (joining.feed(person), new_match)
    }
}
