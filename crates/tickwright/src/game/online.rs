//! Hosting and joining, which the menus and the command line do alike.

use std::fmt;
use std::str::FromStr;

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use super::seats_bot::SeatsBot;
use super::{Game, Levels};
use crate::net::{
    Conditions, Hosting, HubAddress, HubConnection, JoinAddress, Joining, Mode, RoomCode,
    RoomOptions, WebClient,
};
use crate::{Error, ErrorKind, Result, Save, Session, Simulation};

/// What a player joins.
#[derive(Clone, PartialEq)]
pub enum Target {
    Server(JoinAddress),
    Room(RoomCode),
}

/// What a player who hosts has chosen.
#[derive(Clone, Copy, Default)]
pub struct HostSettings {
    pub mode: Option<Mode>,
    pub wait_for: Option<u16>,
    pub ticks: Option<u64>,
    pub is_public: bool,
    pub ends_with_host: bool,
}

/// An address has a port, and a code has nothing but letters and digits. A link to a page has either.
impl FromStr for Target {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let in_a_link = text.split(['?', '&']).skip(1).find_map(|pair| pair.strip_prefix("join="));
        let text = in_a_link.unwrap_or(text);
        if text.contains([':', '.']) {
            text.parse().map(Self::Server)
        } else {
            text.parse().map(Self::Room)
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Server(address) => address.fmt(f),
            Self::Room(code) => code.fmt(f),
        }
    }
}

impl HostSettings {
    fn apply_to(self, mut hosting: Hosting) -> Hosting {
        if let Some(mode) = self.mode {
            hosting = hosting.mode(mode);
        }
        if let Some(players) = self.wait_for {
            hosting = hosting.wait_for(players);
        }
        if let Some(ticks) = self.ticks {
            hosting = hosting.stop_after(ticks);
        }
        hosting
    }
}

/// A link that adds so many milliseconds to a round trip, and loses so many datagrams in a hundred each way.
pub fn bad_link(lag: u16, loss: f64) -> Conditions {
    let one_way_seconds = f64::from(lag) / 2e3;
    Conditions::new().delay(one_way_seconds).loss(loss / 100.0)
}

/// The hub.
impl Game {
    pub(crate) fn has_hub(&self) -> bool {
        self.chosen_hub.is_some() || self.own_hub.is_some()
    }

    pub(crate) fn connect_to_hub(&self) -> Result<HubConnection> {
        let address: HubAddress = match (&self.chosen_hub, self.own_hub) {
            (Some(chosen), _) => chosen.clone(),
            (None, Some(own)) => own.parse()?,
            (None, None) => {
                let why = "rooms need a hub, and this game names none: give its address with --hub";
                return Err(Error::new(ErrorKind::Argument, why));
            }
        };
        let hub = HubConnection::to(&address)?;
        Ok(if self.is_relayed { hub.relayed() } else { hub })
    }

    /// What joins a room from a browser, if it is known where the game's page is.
    pub(crate) fn link_to(&self, code: RoomCode) -> Option<String> {
        let mut link = format!("{}?join={code}", self.page_address()?);
        if let Some(hub) = &self.chosen_hub {
            link += &format!("&hub={}", utf8_percent_encode(&hub.to_string(), NON_ALPHANUMERIC));
        }
        Some(link)
    }

    fn page_address(&self) -> Option<String> {
        #[cfg(target_family = "wasm")]
        if self.page.is_none() {
            let location = web_sys::window()?.location();
            return Some(location.origin().ok()? + &location.pathname().ok()?);
        }
        self.page.map(String::from)
    }
}

/// In each of these, `later_levels` are those that the server goes on to by itself. A window has none, since it
/// loads them over several frames.
impl Game {
    pub(crate) fn joining(&self) -> Joining {
        Joining::new(self.rules.clone()).setup(self.setup)
    }

    /// The game's bot plays whichever seat it is given.
    pub(crate) fn joining_as_bot(&self) -> Joining {
        self.joining().test_bot().feed(SeatsBot::new(self.bots.clone()))
    }

    /// Adds the game's own choices.
    pub(crate) fn host(&self, mut hosting: Hosting, later_levels: Option<Levels>) -> Hosting {
        let bots = self.bots.clone();
        hosting =
            hosting.seats_of(move |world| bots(world).into_iter().map(|(seat, _)| seat).collect());
        let bots = self.bots.clone();
        hosting = hosting.bots(move |world| bots(world));
        #[cfg(not(target_family = "wasm"))]
        if let Some(levels) = later_levels {
            hosting = hosting.next_level(move |over| levels.after(over));
        }
        #[cfg(target_family = "wasm")]
        debug_assert!(later_levels.is_none(), "a page cannot wait for a level");
        (self.hosting)(hosting)
    }

    pub(crate) fn join(
        &self,
        target: &Target,
        joining: Joining,
        later_levels: Option<Levels>,
    ) -> Result<Session> {
        match target {
            Target::Server(address) => Session::join(joining, WebClient::connect(address)?),
            Target::Room(code) => {
                let options = self.room_options(joining, HostSettings::default(), later_levels);
                Session::join_room(options, self.connect_to_hub()?, *code)
            }
        }
    }

    fn room_options(
        &self,
        joining: Joining,
        settings: HostSettings,
        later_levels: Option<Levels>,
    ) -> RoomOptions {
        let game = self.clone();
        RoomOptions::new(joining)
            .hosting(move |hosting| settings.apply_to(game.host(hosting, later_levels.clone())))
    }

    pub(crate) fn host_room(&self, hosted: Hosted) -> Result<Session> {
        let Hosted { simulation, save, joining, settings, later_levels } = hosted;
        let mut options = self.room_options(joining, settings, later_levels);
        if let Some(save) = &save {
            options = options.resume(save);
        }
        if settings.is_public {
            options = options.public();
        }
        if settings.ends_with_host {
            options = options.without_migration();
        }
        Session::host_room(options, self.connect_to_hub()?, simulation)
    }

    /// With no hub: guests come to an address.
    #[cfg(not(target_family = "wasm"))]
    pub(crate) fn host_at(
        &self,
        transport: crate::net::WebHost,
        hosted: Hosted,
    ) -> Result<Session> {
        let Hosted { simulation, save, joining, settings, later_levels } = hosted;
        let way_in = WebClient::connect(transport.address())?;
        let hosting = save.map_or_else(Hosting::new, |save| Hosting::new().resume(&save));
        let server =
            settings.apply_to(self.host(hosting, later_levels)).start(simulation, transport)?;
        Session::host(server, joining, way_in)
    }

    /// The one that its servers have on this machine, so that a join address outlasts a restart.
    #[cfg(not(target_family = "wasm"))]
    pub(crate) fn certificate(&self) -> Result<crate::net::Certificate> {
        crate::cli::kept_certificate(self.name, "server.pem")
    }
}

/// A match that a player is about to host.
pub struct Hosted {
    pub simulation: Simulation,
    /// What that was restored from, whose players get their seats back.
    pub save: Option<Save>,
    /// How the host's own player joins.
    pub joining: Joining,
    pub settings: HostSettings,
    pub later_levels: Option<Levels>,
}
