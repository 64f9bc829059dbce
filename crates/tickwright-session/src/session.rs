//! The session, and the ways to begin one.

use tickwright_core::{Driver, Local, Result, Rules, Setup, Simulation, Timeline};
use tickwright_files::{Playback, Recorder, Replay};
use tickwright_net::{
    Client, Host, HubConnection, Joining, Room, RoomCode, RoomOptions, Server, Transport,
};

use crate::driver::{AnyDriver, Kind};
use crate::status::TickCount;

/// One running match: a simulation, and what drives it. See the [crate's example](crate).
///
/// | To play | Begin with |
/// |---|---|
/// | on this machine alone | [`alone`](Self::alone) |
/// | as the host of others | [`host`](Self::host) |
/// | in another's match | [`join`](Self::join) |
/// | by room code, through a hub | [`host_room`](Self::host_room), [`join_room`](Self::join_room) |
/// | a replay | [`replay`](Self::replay) |
/// | a dedicated server, with no player of its own | [`serve`](Self::serve) |
/// | with a driver of your own | [`new`](Self::new) |
///
/// Then call [`advance`](Self::advance) once a frame, paused or not, and draw the
/// [simulation](Self::simulation). In the end, [`leave`](Self::leave).
pub struct Session {
    pub(crate) running: Running,
    pub(crate) is_paused: bool,
    pub(crate) has_left: bool,
    pub(crate) time_scale: f64,
    pub(crate) played: TickCount,
    /// These two are for a match that has no server here. A server records for itself.
    pub(crate) recorder: Option<Recorder>,
    pub(crate) timeline: Option<Timeline>,
}

pub(crate) enum Running {
    Driven {
        simulation: Box<Simulation>,
        driver: AnyDriver,
    },
    /// A server owns its simulation, so with no player here there is no other.
    Dedicated(Box<Server>),
}

/// The part that this machine has in a match.
///
/// It is for telling a player where they are. To learn what a session can do, ask it that, as with
/// [`can_edit`](Session::can_edit).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// All of the players are here.
    Alone,
    /// It runs the server, and has a player too.
    Host,
    /// It has joined a server.
    Guest,
    /// It plays a recording.
    Replay,
    /// It runs the server, and has no player.
    Server,
    /// A driver of the game's own decides.
    Custom,
}

/// Beginning a match.
impl Session {
    /// A match on this machine alone. [Assign](Self::assign) its seats, or begin with
    /// [`new`](Self::new) and a [`Local`] that has them.
    pub fn alone(simulation: Simulation) -> Self {
        Self::new(simulation, Local::new())
    }

    /// A match that others can join. The player here joins it too, through a transport that leads to
    /// the server, and so has no advantage but a short way.
    pub fn host(
        server: Server,
        joining: Joining,
        transport: impl Transport + 'static,
    ) -> Result<Self> {
        let (client, simulation) = joining.connect(transport)?;
        Ok(Self::new(simulation, Host::new(server, client)))
    }

    /// Another's match. The simulation is empty until the session [is playing](Self::is_playing).
    pub fn join(joining: Joining, transport: impl Transport + 'static) -> Result<Self> {
        let (client, simulation) = joining.connect(transport)?;
        Ok(Self::new(simulation, client))
    }

    /// A match that others can join by its [room](Self::room)'s code.
    pub fn host_room(
        options: RoomOptions,
        hub: HubConnection,
        simulation: Simulation,
    ) -> Result<Self> {
        let (room, simulation) = options.host(hub, simulation)?;
        Ok(Self::new(simulation, room))
    }

    /// The match in the room that has a code. If its host goes, this machine may become the host.
    pub fn join_room(options: RoomOptions, hub: HubConnection, code: RoomCode) -> Result<Self> {
        let (room, simulation) = options.join(hub, code)?;
        Ok(Self::new(simulation, room))
    }

    /// A replay, from its start. Each tick is checked against its recorded hash.
    pub fn replay(replay: Replay, rules: Rules) -> Result<Self> {
        Self::replay_with(replay, rules, |setup| setup)
    }

    /// A replay whose simulations have their [`Setup`] changed by `adjust`, to give them threads, for one.
    pub fn replay_with(
        replay: Replay,
        rules: Rules,
        adjust: impl Fn(Setup) -> Setup + Send + 'static,
    ) -> Result<Self> {
        let (playback, simulation) = replay.play_with(rules, adjust)?;
        Ok(Self::new(simulation, playback))
    }

    /// A dedicated server's match. Its simulation is the server's own.
    pub fn serve(server: Server) -> Self {
        Self::of(Running::Dedicated(Box::new(server)))
    }

    /// A match with any driver, and the simulation that it is to drive. Of a driver that is not one of
    /// Tickwright's, even one that wraps ours, it knows only what [`Driver`] has methods for.
    pub fn new(simulation: Simulation, driver: impl Driver + Send + 'static) -> Self {
        let driver = AnyDriver::new(driver);
        Self::of(Running::Driven { simulation: Box::new(simulation), driver })
    }

    fn of(running: Running) -> Self {
        Self {
            running,
            is_paused: false,
            has_left: false,
            time_scale: 1.0,
            played: TickCount::default(),
            recorder: None,
            timeline: None,
        }
    }
}

/// Its parts.
impl Session {
    /// The simulation to draw. A host's is the one that its own player sees, and not the server's.
    pub fn simulation(&self) -> &Simulation {
        match &self.running {
            Running::Driven { simulation, .. } => simulation,
            Running::Dedicated(server) => server.simulation(),
        }
    }

    /// The simulation, to send it commands and inputs, or to [edit](Self::can_edit) it.
    pub fn simulation_mut(&mut self) -> &mut Simulation {
        match &mut self.running {
            Running::Driven { simulation, .. } => simulation,
            Running::Dedicated(server) => server.simulation_mut(),
        }
    }

    /// The part that this machine has in the match. In a room that can change.
    pub fn role(&self) -> Role {
        match self.kind() {
            Some(Kind::Local(_)) => Role::Alone,
            Some(Kind::Replay(_)) => Role::Replay,
            Some(Kind::Host(_)) => Role::Host,
            Some(Kind::Room(room)) if room.server().is_some() => Role::Host,
            Some(Kind::Guest(_) | Kind::Room(_)) => Role::Guest,
            Some(Kind::Custom(_)) => Role::Custom,
            None => Role::Server,
        }
    }

    /// The driver, to put another in its place, or for what only that driver can do. A dedicated
    /// server has none.
    pub fn driver_mut(&mut self) -> Option<&mut AnyDriver> {
        match &mut self.running {
            Running::Driven { driver, .. } => Some(driver),
            Running::Dedicated(_) => None,
        }
    }

    /// The server, if it runs on this machine.
    pub fn server_mut(&mut self) -> Option<&mut Server> {
        match &mut self.running {
            Running::Driven { driver: AnyDriver(Kind::Host(host)), .. } => Some(host.server()),
            Running::Driven { driver: AnyDriver(Kind::Room(room)), .. } => room.server_mut(),
            Running::Driven { .. } => None,
            Running::Dedicated(server) => Some(server),
        }
    }

    /// If it is played through a hub: its code, and how its host is reached.
    pub fn room(&self) -> Option<&Room> {
        match self.kind()? {
            Kind::Room(room) => Some(room),
            _ => None,
        }
    }

    /// If this is a replay: where it has got to, and whether it has verified so far.
    pub fn playback(&self) -> Option<&Playback> {
        match self.kind()? {
            Kind::Replay(playback) => Some(playback),
            _ => None,
        }
    }

    pub(crate) fn server(&self) -> Option<&Server> {
        match &self.running {
            Running::Driven { driver: AnyDriver(Kind::Host(host)), .. } => Some((**host).as_ref()),
            Running::Driven { driver: AnyDriver(Kind::Room(room)), .. } => room.server(),
            Running::Driven { .. } => None,
            Running::Dedicated(server) => Some(server),
        }
    }

    /// A host has a client too, for its own player.
    pub(crate) fn client(&self) -> Option<&Client> {
        match self.kind()? {
            Kind::Host(host) => Some((**host).as_ref()),
            Kind::Room(room) => Some(room.client()),
            Kind::Guest(client) => Some(client),
            _ => None,
        }
    }

    pub(crate) fn client_mut(&mut self) -> Option<&mut Client> {
        match &mut self.driver_mut()?.0 {
            Kind::Host(host) => Some(host.client()),
            Kind::Room(room) => Some(room.client_mut()),
            Kind::Guest(client) => Some(client),
            _ => None,
        }
    }

    pub(crate) fn kind(&self) -> Option<&Kind> {
        match &self.running {
            Running::Driven { driver, .. } => Some(&driver.0),
            Running::Dedicated(_) => None,
        }
    }

    /// The simulation and its driver at once.
    pub(crate) fn driven(&mut self) -> Option<(&mut Simulation, &mut Kind)> {
        match &mut self.running {
            Running::Driven { simulation, driver } => Some((simulation, &mut driver.0)),
            Running::Dedicated(_) => None,
        }
    }
}
