//! A dedicated server's offer of its seats to a hub.

use sha2::{Digest, Sha256};
use tickwright_core::Result;

use super::HubConnection;
use super::hub_connection::Event;
use crate::hub::protocol::{FromHub, Offer, ToHub};
use crate::{JoinAddress, Joining};

/// Keeps a server registered with a hub, which sends it players who want a
/// [quick match](crate::Matchmaker::quick_match) for as long as it has free seats. Dropping it ends that.
pub struct ServerListing {
    hub: HubConnection,
    offer: Offer,
    /// Whether the hub has that offer, on the present socket.
    is_sent: bool,
}

impl ServerListing {
    /// For a server that players join so, at this address.
    pub fn new(hub: HubConnection, joining: &Joining, address: &JoinAddress) -> Self {
        let join_address = address.to_string();
        let offer = Offer { game: joining.identity(), secret: None, join_address, free_seats: 0 };
        Self { hub, offer, is_sent: false }
    }

    /// The secret that the hub shares with its servers. One on the hub's own machine may need none.
    #[must_use]
    pub fn secret(mut self, secret: &[u8]) -> Self {
        self.offer.secret = Some(Sha256::digest(secret).into());
        self
    }

    /// Says how many more players the server has room for, after so many more seconds.
    ///
    /// # Errors
    /// The hub has refused it, or has not answered in the first ten seconds. It goes on trying.
    pub fn advance(&mut self, seconds: f64, free_seats: u32) -> Result {
        self.hub.advance(seconds);
        while let Some(event) = self.hub.poll() {
            match event {
                Event::Connected => self.is_sent = false,
                Event::Failed(farewell) | Event::Message(FromHub::Refused(farewell)) => {
                    return Err(farewell.into());
                }
                _ => {}
            }
        }
        if self.hub.is_connected() && (!self.is_sent || self.offer.free_seats != free_seats) {
            self.offer.free_seats = free_seats;
            self.is_sent = true;
            self.hub.ask(&ToHub::Offer(self.offer.clone()));
        }
        Ok(())
    }
}
