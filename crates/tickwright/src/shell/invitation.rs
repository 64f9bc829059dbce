//! What it takes to join a match, once or again.

use crate::Rules;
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

    pub(super) fn joining(&self, rules: &Rules) -> Joining {
        let joining = Joining::new(rules.clone());
        let joining = self.token.iter().fold(joining, Joining::token);
        let joining = self.conditions.into_iter().fold(joining, Joining::conditions);
        self.ticket.into_iter().fold(joining, Joining::ticket)
    }
}
