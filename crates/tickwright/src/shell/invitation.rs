//! What it takes to join a match, once or again.

use crate::net::{Conditions, JoinAddress, Joining, Ticket};

#[derive(Clone)]
pub struct Invitation {
    pub address: JoinAddress,
    pub token: Option<String>,
    pub spectates: bool,
    pub conditions: Option<Conditions>,
    /// That of the seat which the person has, or had when they were cut off.
    pub ticket: Option<Ticket>,
}

impl Invitation {
    pub fn to(address: JoinAddress) -> Self {
        Self { address, token: None, spectates: false, conditions: None, ticket: None }
    }

    pub fn apply_to(&self, mut joining: Joining) -> Joining {
        if let Some(token) = &self.token {
            joining = joining.token(token);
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
