//! What brings a player back to their seats.
//!
//! A ticket is a random number that the server gives in its welcome. The client shows it in the hello on each
//! later link: see `handshake.rs`. This file is its public face, by which a game can keep it as text and give
//! it to another client.

use std::fmt;
use std::str::FromStr;

use tickwright_core::{Error, Result};

use super::Client;
use crate::error::error;
use crate::server::ClientId;

/// A player's claim to their seats, which a server gives each client that it admits.
///
/// A client shows it by itself when it connects again. To come back in another process, or after a
/// page is reloaded, keep [`Client::ticket`] as text and give it to
/// [`Joining::ticket`](crate::Joining::ticket). It is a secret: whoever has it can take the seats.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Ticket(pub(super) u128);

impl Ticket {
    /// What a server knows its holder by.
    pub(crate) fn digest(self) -> ClientId {
        ClientId::of_ticket(self.0)
    }
}

impl Client {
    /// Its claim to its seats, once it has been admitted.
    pub fn ticket(&self) -> Option<Ticket> {
        self.admission.ticket.map(Ticket)
    }

    /// Ends the client without leaving the match. The server keeps its seats as it does for one
    /// whose connection is lost, and its [ticket](Self::ticket) gets them back.
    pub fn suspend(mut self) {
        // With no link, dropping the client tells the server nothing.
        self.connection.link = None;
    }
}

impl fmt::Display for Ticket {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}

impl fmt::Debug for Ticket {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Ticket(..)")
    }
}

impl FromStr for Ticket {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let bytes = hex::FromHex::from_hex(text.trim());
        let bytes = bytes.map_err(|_| error!(Argument, "a ticket has 32 hexadecimal digits"))?;
        Ok(Self(u128::from_be_bytes(bytes)))
    }
}
