//! Hosting a match from the menu.

use std::net::{IpAddr, Ipv4Addr, UdpSocket};

use super::matches::Mode;
use super::{Front, Invitation, Shell};
use crate::net::{Host, Hosting, WebHost};
use crate::{Result, Simulation};

/// That of `serve`. If it is taken, any will do.
const PORT: u16 = 4433;

impl<F: Front> Shell<F> {
    pub(super) fn host(&mut self, simulation: Simulation) -> Result {
        let ip = if self.menus.admits_others { Ipv4Addr::UNSPECIFIED } else { Ipv4Addr::LOCALHOST };
        let listen = |port| WebHost::listen((ip, port).into(), self.game.certificate()?);
        let transport = listen(PORT).or_else(|_| listen(0))?;
        let address = transport.address().clone();
        let public = match self.menus.admits_others.then(own_ip).flatten() {
            Some(ip) => address.at_host(&ip.to_string())?,
            None => address.clone(),
        };
        let later_levels = self.launch.levels.clone().for_hosting()?;
        // It waits for whoever hosts, who then has the first seat from the first tick.
        let hosting = self.game.host(Hosting::new().wait_for(F::HAS_SEAT.into()), later_levels);
        let mut server = hosting.start(simulation, transport)?;
        server.set_paused(true);
        let (client, simulation) = self.connect(&Invitation::to(address))?;
        self.enter(Mode::Host(Some(public)), Host::new(server, client), simulation)?;
        (self.menus.is_open, self.menus.is_lobby) = (true, true);
        Ok(())
    }

    /// The match waits until its host first closes the menu, which has the address.
    pub(super) fn hold_lobby(&mut self) {
        if self.menus.is_lobby && !self.menus.is_open {
            self.menus.is_lobby = false;
            _ = self.engine.with_driver(|host: &mut Host| host.server().set_paused(false));
        }
    }

    /// The server is kept until it has told its clients.
    pub(super) fn stop_hosting(&mut self, simulation: &mut Simulation) -> Result {
        let Ok(mut host) = self.engine.take_driver::<Host>() else { return Ok(()) };
        let closed = host.client().leave(simulation).and(host.server().close());
        let told = host.server().advance(0.0);
        self.closing.push(host);
        closed.and(told.map(drop))
    }
}

/// This machine's address on its network: the one that a datagram to the outside would come from.
/// None is sent.
fn own_ip() -> Option<IpAddr> {
    let socket = UdpSocket::bind((Ipv4Addr::UNSPECIFIED, 0)).ok()?;
    socket.connect((Ipv4Addr::new(192, 0, 2, 1), PORT)).ok()?;
    Some(socket.local_addr().ok()?.ip())
}
