//! What it takes to join a match, once or again.

use crate::game::Target;
use crate::net::{Conditions, Joining, Ticket};

#[derive(Clone)]
pub struct Invitation {
    pub target: Target,
    pub token: Option<String>,
    pub match_name: Option<String>,
    pub spectates: bool,
    /// Whether the game's bot plays the seat, while the person watches.
    pub is_for_a_bot: bool,
    pub conditions: Option<Conditions>,
    /// That of the seat which the person has, or had when they were cut off.
    pub ticket: Option<Ticket>,
}

impl Invitation {
    pub fn to(target: Target) -> Self {
        Self {
            target,
            token: None,
            match_name: None,
            spectates: false,
            is_for_a_bot: false,
            conditions: None,
            ticket: None,
        }
    }

    pub fn apply_to(&self, mut joining: Joining) -> Joining {
        if let Some(token) = &self.token {
            joining = joining.token(token);
        }
        if let Some(name) = &self.match_name {
            joining = joining.in_match(name);
        }
        if let Some(conditions) = self.conditions {
            joining = joining.conditions(conditions);
        }
        if let Some(ticket) = self.ticket {
            joining = joining.ticket(ticket);
        }
        joining
    }
}
