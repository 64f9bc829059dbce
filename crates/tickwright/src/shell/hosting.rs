//! Hosting a match from the menu: in a room if the game has a hub, and otherwise at an address.

use std::net::SocketAddr;

use super::{Front, Invitation, Shell};
use crate::game::{HostSettings, Hosted, Target};
use crate::{Result, Save, Session, Simulation};

pub struct HostRequest {
    pub simulation: Simulation,
    /// What that was restored from, whose players get their seats back.
    pub save: Option<Save>,
    pub settings: HostSettings,
    /// Where to listen, in place of using any hub.
    pub listen: Option<SocketAddr>,
}

impl<F: Front> Shell<F> {
    /// A page cannot listen, so it hosts only through a hub.
    pub(super) fn can_host(&self) -> bool {
        self.game.has_hub() || cfg!(not(target_family = "wasm"))
    }

    /// Hosts as the menu says.
    pub(super) fn host_as_chosen(&mut self, simulation: Simulation, save: Option<Save>) -> Result {
        let settings = HostSettings { is_public: self.menus.is_public, ..HostSettings::default() };
        self.host(HostRequest { simulation, save, settings, listen: None })
    }

    /// The match waits in its lobby until its host starts it.
    pub(super) fn host(&mut self, request: HostRequest) -> Result {
        let HostRequest { simulation, save, settings, listen } = request;
        let (joining, mut new_match) = self.prepare_to_join(false);
        let hosted = Hosted { simulation, save, joining, settings, later_levels: None };
        let mut session = if self.game.has_hub() && listen.is_none() {
            self.game.host_room(hosted)?
        } else {
            let (session, address) = self.host_at(listen, hosted)?;
            new_match.address = Some(address);
            session
        };
        if let Some((recording, path)) = self.launch.record.take() {
            session.record(recording, path)?;
        }
        session.open_lobby()?;
        self.invitation = None;
        self.enter(session, Some(new_match))
    }

    /// It gives the address for others too.
    #[cfg(not(target_family = "wasm"))]
    fn host_at(
        &self,
        listen: Option<SocketAddr>,
        hosted: Hosted,
    ) -> Result<(Session, crate::net::JoinAddress)> {
        use std::net::Ipv4Addr;

        let ip = if self.menus.admits_others { Ipv4Addr::UNSPECIFIED } else { Ipv4Addr::LOCALHOST };
        let at = listen.unwrap_or((ip, 0).into());
        let transport = crate::cli::host::listen(&self.game, at, listen.is_none())?;
        let address = match own_ip().filter(|_| at.ip().is_unspecified()) {
            Some(ip) => transport.address().at_host(&ip.to_string())?,
            None => transport.address().clone(),
        };
        Ok((self.game.host_at(transport, hosted)?, address))
    }

    #[cfg(target_family = "wasm")]
    fn host_at(
        &self,
        _: Option<SocketAddr>,
        _: Hosted,
    ) -> Result<(Session, crate::net::JoinAddress)> {
        Err("a page can host only through a hub".into())
    }

    /// How others can join the match, once that is known. A guest knows a room's code too.
    pub(super) fn way_in(&self) -> Option<Target> {
        let code = self.ask(|session| session.room()?.code())?;
        let address = self.current.as_ref()?.address.clone();
        code.map(Target::Room).or(address.map(Target::Server))
    }

    /// A host too can come back to a room, as a guest of whoever has taken over.
    pub(super) fn note_way_in(&mut self) -> Result {
        let Some(target) = self.way_in() else { return Ok(()) };
        if matches!(target, Target::Room(_))
            && self.invitation.as_ref().is_none_or(|own| own.target != target)
        {
            self.menus.address = target.to_string();
            self.invitation.get_or_insert(Invitation::to(target.clone())).target = target.clone();
        }
        match self.launch.announce.take() {
            Some(announce) => announce(&target),
            None => Ok(()),
        }
    }
}

/// This machine's address on its network: the one that a datagram to the outside would come from.
/// None is sent.
#[cfg(not(target_family = "wasm"))]
fn own_ip() -> Option<std::net::IpAddr> {
    let socket = std::net::UdpSocket::bind("0.0.0.0:0").ok()?;
    socket.connect("192.0.2.1:4433").ok()?;
    Some(socket.local_addr().ok()?.ip())
}
