//! A hub and its players' machines inside the process, on a virtual clock.
//!
//! The directory is the real one. A machine's socket to it is reliable and in order, as TCP is: loss only delays a
//! message, and a cut holds it back until that is mended. A connection between two machines opens when each has
//! had the other's description, and then carries datagrams under the conditions of both.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::net::Ipv4Addr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tickwright_core::{Random, Seed};

use super::directory::{Directory, Output, Settings, SocketId, limits};
use super::protocol::{ConnectionId, Description, IceCredentials, Signal};
use crate::room::network::{Dial, Network, NetworkEvent, Request};
use crate::transport::DelayLine;
use crate::{Conditions, HubConnection, Path, Secrets};

/// How long a machine waits between its attempts to connect.
const RETRY_SECONDS: f64 = 0.5;
/// The hub is on this island.
const MAINLAND: u32 = 0;

/// A hub and any number of [`Machine`]s, on a clock of their own, for testing [rooms](crate::Room). One seed gives
/// one run of faults. Clones are the same hub.
#[derive(Clone)]
pub struct SimulatedHub(Arc<Mutex<World>>);

/// One player's machine, which has an address of its own.
#[derive(Clone)]
pub struct Machine {
    hub: SimulatedHub,
    index: usize,
}

struct World {
    now: f64,
    random: Random,
    /// There is none while the hub is stopped.
    directory: Option<Directory>,
    machines: Vec<Place>,
    processes: Vec<Process>,
    /// Those that the hub has introduced since it last started, and so can relay.
    routes: BTreeSet<ConnectionId>,
    sockets_opened: u64,
}

#[derive(Default)]
struct Place {
    conditions: Conditions,
    island: u32,
}

/// What one [`HubConnection`] has.
struct Process {
    machine: usize,
    is_dead: bool,
    socket: Option<Socket>,
    connect_at: f64,
    connections: BTreeMap<ConnectionId, Connection>,
    datagrams: DelayLine<(ConnectionId, Vec<u8>)>,
    events: VecDeque<NetworkEvent>,
}

struct Socket {
    id: SocketId,
    up: VecDeque<InFlight>,
    down: VecDeque<InFlight>,
}

struct InFlight {
    arrives_at: f64,
    segment: Segment,
}

enum Segment {
    Message(Vec<u8>),
    Ping,
    Close,
}

struct Connection {
    dial: Dial,
    has_description: bool,
    /// The process at the other end, once it is open.
    other: Option<usize>,
}

impl SimulatedHub {
    /// One that is running, on a network where nothing goes wrong.
    pub fn new(seed: impl Into<Seed>) -> Self {
        let hub = Self(Arc::new(Mutex::new(World {
            now: 0.0,
            random: Random::new(seed),
            directory: None,
            machines: Vec::new(),
            processes: Vec::new(),
            routes: BTreeSet::new(),
            sockets_opened: 0,
        })));
        hub.start();
        hub
    }

    /// A new machine.
    pub fn machine(&self) -> Machine {
        let machines = &mut self.lock().machines;
        machines.push(Place::default());
        Machine { hub: self.clone(), index: machines.len() - 1 }
    }

    /// Ends the hub, which forgets everything. Its relay stops too.
    pub fn stop(&self) {
        let mut world = self.lock();
        world.directory = None;
        world.routes.clear();
        for index in 0..world.processes.len() {
            world.send_down(index, Segment::Close);
        }
    }

    /// Starts it again, unless it is running.
    pub fn start(&self) {
        let mut world = self.lock();
        let rooms_per_address = limits::DEFAULT_ROOMS_PER_ADDRESS;
        let settings = Settings { rooms_per_address, server_secret: None, relay_ips: Vec::new() };
        let secrets = world.draw_secrets();
        world.directory.get_or_insert_with(|| Directory::new(settings, secrets));
    }

    /// Moves its clock on, so that what is on its way arrives.
    pub fn advance(&self, seconds: f64) {
        let mut world = self.lock();
        world.now += seconds;
        world.deliver();
    }

    fn lock(&self) -> MutexGuard<'_, World> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Machine {
    /// A way to the hub from here.
    pub fn connect(&self) -> HubConnection {
        let mut world = self.hub.lock();
        world.processes.push(Process {
            machine: self.index,
            is_dead: false,
            socket: None,
            connect_at: 0.0,
            connections: BTreeMap::new(),
            datagrams: DelayLine::default(),
            events: VecDeque::new(),
        });
        let network = SimulatedNetwork { hub: self.hub.clone(), index: world.processes.len() - 1 };
        HubConnection::over(Box::new(network), "the simulated hub".into(), world.draw_secrets())
    }

    /// Sets what happens to all that it sends and receives. A bottleneck is not simulated here.
    pub fn set_conditions(&self, conditions: Conditions) {
        self.hub.lock().machines[self.index].conditions = conditions;
    }

    /// Has it reach only the machines on the same island. The hub is on island 0, where all begin.
    pub fn move_to_island(&self, island: u32) {
        self.hub.lock().machines[self.index].island = island;
    }

    /// Ends its programs at once. They send nothing more, and the system closes their sockets.
    pub fn kill(&self) {
        let mut world = self.hub.lock();
        for index in 0..world.processes.len() {
            if world.processes[index].machine == self.index {
                world.kill(index);
            }
        }
    }
}

/// The sockets to the hub.
impl World {
    fn draw_secrets(&mut self) -> Secrets {
        Secrets::with_key(std::array::from_fn(|_| self.random.word() as u8))
    }

    fn place_of(&self, index: usize) -> &Place {
        &self.machines[self.processes[index].machine]
    }

    fn in_flight(&mut self, index: usize, segment: Segment) -> InFlight {
        let conditions = self.place_of(index).conditions;
        InFlight { arrives_at: self.now + conditions.stream_delay(&mut self.random), segment }
    }

    fn send_up(&mut self, index: usize, segment: Segment) {
        let in_flight = self.in_flight(index, segment);
        if let Some(socket) = &mut self.processes[index].socket {
            socket.up.push_back(in_flight);
        }
    }

    fn send_down(&mut self, index: usize, segment: Segment) {
        let in_flight = self.in_flight(index, segment);
        if let Some(socket) = &mut self.processes[index].socket {
            socket.down.push_back(in_flight);
        }
    }

    fn kill(&mut self, index: usize) {
        self.send_up(index, Segment::Close);
        self.processes[index].is_dead = true;
        self.processes[index].connections.clear();
    }

    fn deliver(&mut self) {
        if let Some(directory) = &mut self.directory {
            directory.set_time(self.now);
            directory.run_timers();
        }
        for index in 0..self.processes.len() {
            if self.place_of(index).island == MAINLAND {
                self.connect(index);
                self.deliver_up(index);
                self.take_outputs();
                self.deliver_down(index);
            }
            self.open_connections(index);
        }
        self.take_outputs();
    }

    fn connect(&mut self, index: usize) {
        let process = &mut self.processes[index];
        if process.is_dead || process.socket.is_some() || self.now < process.connect_at {
            return;
        }
        process.connect_at = self.now + RETRY_SECONDS;
        let Some(directory) = &mut self.directory else { return };
        self.sockets_opened += 1;
        let id = SocketId(self.sockets_opened);
        directory.connect(id, Ipv4Addr::from_bits((10 << 24) + process.machine as u32).into());
        process.socket = Some(Socket { id, up: VecDeque::new(), down: VecDeque::new() });
        process.events.push_back(NetworkEvent::HubConnected);
    }

    fn deliver_up(&mut self, index: usize) {
        let Some(socket) = &mut self.processes[index].socket else { return };
        while let Some(arrived) = socket.up.pop_front_if(|first| first.arrives_at <= self.now) {
            let Some(directory) = &mut self.directory else { continue };
            match arrived.segment {
                Segment::Message(bytes) => directory.receive(socket.id, &bytes),
                Segment::Ping => directory.pong(socket.id),
                Segment::Close => directory.hang_up(socket.id),
            }
        }
    }

    fn deliver_down(&mut self, index: usize) {
        while let Process { socket: Some(socket), is_dead: false, events, .. } =
            &mut self.processes[index]
            && let Some(arrived) = socket.down.pop_front_if(|first| first.arrives_at <= self.now)
        {
            match arrived.segment {
                Segment::Message(bytes) => events.push_back(NetworkEvent::FromHub(bytes)),
                Segment::Ping => self.send_up(index, Segment::Ping),
                Segment::Close => self.drop_socket(index),
            }
        }
    }

    fn drop_socket(&mut self, index: usize) {
        let process = &mut self.processes[index];
        process.socket = None;
        process.events.push_back(NetworkEvent::HubLost("the connection was closed".into()));
    }

    fn take_outputs(&mut self) {
        while let Some(output) = self.directory.as_mut().and_then(Directory::poll) {
            let (id, segment) = match output {
                Output::Send(id, bytes) => (id, Segment::Message(bytes)),
                Output::Ping(id) => (id, Segment::Ping),
                Output::Close(id) => (id, Segment::Close),
                Output::OpenRoute(route) => {
                    self.routes.insert(route.connection);
                    continue;
                }
                // A real relay lingers, for the last packets of a match.
                Output::CloseRoutes(_) => continue,
            };
            if let Some(index) = self.process_with(id) {
                self.send_down(index, segment);
            }
        }
    }

    fn process_with(&self, id: SocketId) -> Option<usize> {
        self.processes
            .iter()
            .position(|own| own.socket.as_ref().is_some_and(|socket| socket.id == id))
    }
}

/// The connections between machines.
impl World {
    fn open_connections(&mut self, index: usize) {
        let connections = self.processes[index].connections.iter();
        let waiting = connections.filter(|(_, own)| own.has_description && own.other.is_none());
        for id in Vec::from_iter(waiting.map(|(id, _)| *id)) {
            let is_other_end = |other: &usize| {
                *other != index
                    && self.processes[*other]
                        .connections
                        .get(&id)
                        .is_some_and(|own| own.has_description)
            };
            let Some(other) = (0..self.processes.len()).find(is_other_end) else { continue };
            let Some(path) = self.path_between(index, other, id) else { continue };
            let process = &mut self.processes[index];
            process.connections.get_mut(&id).expect("it is waiting").other = Some(other);
            process.events.extend([NetworkEvent::PathChanged(id, path), NetworkEvent::Opened(id)]);
        }
    }

    fn path_between(&self, one: usize, other: usize, id: ConnectionId) -> Option<Path> {
        let island = self.place_of(one).island;
        if island != self.place_of(other).island {
            return None;
        }
        let is_relayed =
            |index: usize| Some(self.processes[index].connections.get(&id)?.dial.is_relayed);
        if !is_relayed(one)? && !is_relayed(other)? {
            return Some(Path::Direct);
        }
        (island == MAINLAND && self.routes.contains(&id)).then_some(Path::Relayed)
    }

    fn send_datagram(&mut self, index: usize, id: ConnectionId, datagram: Vec<u8>) {
        let connection = self.processes[index].connections.get(&id);
        let Some(other) = connection.and_then(|connection| connection.other) else { return };
        if self.path_between(index, other, id).is_some() {
            let conditions = self.place_of(index).conditions.then(self.place_of(other).conditions);
            self.processes[other].datagrams.put(
                self.now,
                (id, datagram),
                &conditions,
                &mut self.random,
            );
        }
    }

    fn describe(&mut self, index: usize, id: ConnectionId) {
        let ice =
            IceCredentials { username: format!("{index:04}"), password: format!("{:022}", id.0) };
        let description = Description { ice, fingerprint: [0; 32], is_browser: false };
        self.processes[index]
            .events
            .push_back(NetworkEvent::Signal(id, Signal::Description(description)));
    }
}

struct SimulatedNetwork {
    hub: SimulatedHub,
    index: usize,
}

impl Network for SimulatedNetwork {
    fn request(&mut self, request: Request) {
        let mut world = self.hub.lock();
        let process = &mut world.processes[self.index];
        if process.is_dead {
            return;
        }
        match request {
            Request::TellHub(bytes) => world.send_up(self.index, Segment::Message(bytes)),
            Request::ReconnectHub => world.drop_socket(self.index),
            Request::Open(id, dial) => {
                process
                    .connections
                    .insert(id, Connection { dial, has_description: false, other: None });
                world.describe(self.index, id);
            }
            Request::Signal(id, _) => {
                if let Some(connection) = process.connections.get_mut(&id) {
                    connection.has_description = true;
                }
            }
            Request::Send(id, datagram) => world.send_datagram(self.index, id, datagram),
            Request::Close(id) => _ = process.connections.remove(&id),
        }
    }

    fn poll(&mut self) -> Option<NetworkEvent> {
        let World { now, processes, .. } = &mut *self.hub.lock();
        let process = &mut processes[self.index];
        process.events.pop_front().or_else(|| {
            let (id, datagram) = process.datagrams.take(*now)?;
            Some(NetworkEvent::Datagram(id, datagram))
        })
    }
}

impl Drop for SimulatedNetwork {
    fn drop(&mut self) {
        self.hub.lock().kill(self.index);
    }
}
