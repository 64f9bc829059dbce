//! Hosting a match from the menu.

use std::net::{IpAddr, Ipv4Addr, UdpSocket};

use super::{Front, Invitation, Shell};
use crate::net::{Hosting, JoinAddress, WebClient, WebHost};
use crate::{Result, Session, Simulation};

/// That of `serve`. If it is taken, any will do.
const PORT: u16 = 4433;

impl<F: Front> Shell<F> {
    /// The match waits in its lobby until its host first closes the menu, which has the address.
    pub(super) fn host(&mut self, simulation: Simulation) -> Result {
        let transport = self.listen()?;
        let local_address = transport.address().clone();
        let public_address = self.address_for_others(&local_address)?;
        let later_levels = self.launch.levels.clone().for_hosting()?;
        // It waits for whoever hosts, who then has the first seat from the first tick.
        let hosting = self.game.host(Hosting::new().wait_for(F::HAS_SEAT.into()), later_levels);
        let server = hosting.start(simulation, transport)?;

        let way_in = WebClient::connect(&local_address)?;
        let (joining, mut new_match) = self.prepare_to_join(&Invitation::to(local_address));
        new_match.address = Some(public_address);
        let mut session = Session::host(server, joining, way_in)?;
        session.open_lobby()?;
        self.enter(session, Some(new_match))?;
        self.menus.is_open = true;
        Ok(())
    }

    fn listen(&self) -> Result<WebHost> {
        let ip = if self.menus.admits_others { Ipv4Addr::UNSPECIFIED } else { Ipv4Addr::LOCALHOST };
        let listen = |port| WebHost::listen((ip, port).into(), self.game.certificate()?);
        listen(PORT).or_else(|_| listen(0))
    }

    fn address_for_others(&self, local: &JoinAddress) -> Result<JoinAddress> {
        if self.menus.admits_others
            && let Some(ip) = own_ip()
        {
            return local.at_host(&ip.to_string());
        }
        Ok(local.clone())
    }
}

/// This machine's address on its network: the one that a datagram to the outside would come from.
/// None is sent.
fn own_ip() -> Option<IpAddr> {
    let socket = UdpSocket::bind((Ipv4Addr::UNSPECIFIED, 0)).ok()?;
    socket.connect((Ipv4Addr::new(192, 0, 2, 1), PORT)).ok()?;
    Some(socket.local_addr().ok()?.ip())
}
