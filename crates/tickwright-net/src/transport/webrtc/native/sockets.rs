//! The task of one connection: its sockets, and finding their addresses outside the NAT.
//!
//! A connection has a UDP socket of its own for each family of addresses that the hub has, so that the relay can
//! tell a host's guests apart. It asks the hub, by STUN, where each appears to be. If that gets no answer then UDP
//! is blocked, and it opens a TCP connection to the relay too.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;
use futures_util::{SinkExt, StreamExt};
use is::Protocol;
use stun_types::attribute::XorMappedAddress;
use stun_types::message::{BINDING, Message, MessageWriteVec, TransactionId};
use stun_types::prelude::*;
use tickwright_core::Result;
use tokio::net::{TcpStream, UdpSocket};
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio::time::sleep_until;

use super::connection::{Connection, Output, Packet, Route};
use super::{Events, PACKET_BYTES, framed};
use crate::hub::protocol::{Candidate, ConnectionId, Signal};
use crate::room::network::{Dial, NetworkEvent};

/// How often the hub is asked where a socket is, and how many times.
const ASK_EVERY: Duration = Duration::from_millis(200);
const MOST_ASKS: u32 = 10;
/// TCP is tried after so many of those rounds with no answer, or after all of them with no connection.
const ASKS_BEFORE_TCP: u32 = 2;
/// The packets that wait to be read, and to be written to TCP.
const WAITING_PACKETS: usize = 256;

pub enum ConnectionRequest {
    Signal(Signal),
    Send(Vec<u8>),
}

struct Task {
    id: ConnectionId,
    is_relayed: bool,
    connection: Connection,
    udp: Vec<Udp>,
    tcp: Option<mpsc::Sender<Vec<u8>>>,
    /// The hub's address that is known to work.
    relay: SocketAddr,
    asks: u32,
    next_ask_at: Instant,
    arrivals: mpsc::Sender<Arrival>,
    /// What reads each socket. They end with this.
    readers: JoinSet<()>,
    events: Events,
}

struct Udp {
    socket: Arc<UdpSocket>,
    /// From the socket to the hub.
    route: Route,
    /// The question to the hub, until that has been answered.
    question: Option<Question>,
}

struct Question {
    transaction: TransactionId,
    bytes: Vec<u8>,
}

enum Arrival {
    Packet(Packet),
    TcpOpened(Route),
}

pub async fn run(
    id: ConnectionId,
    dial: Dial,
    relays: Vec<SocketAddr>,
    requests: mpsc::UnboundedReceiver<ConnectionRequest>,
    events: Events,
) {
    let (arrivals, arrived) = mpsc::channel(WAITING_PACKETS);
    let outcome = match Task::new(id, &dial, &relays, arrivals, events.clone()).await {
        Ok(task) => task.run(requests, arrived).await,
        Err(error) => Err(error),
    };
    if let Err(error) = outcome {
        tracing::debug!("a connection to another player has ended: {error}");
    }
    events.push(NetworkEvent::Closed(id));
}

impl Task {
    async fn new(
        id: ConnectionId,
        dial: &Dial,
        relays: &[SocketAddr],
        arrivals: mpsc::Sender<Arrival>,
        events: Events,
    ) -> Result<Self> {
        let now = Instant::now();
        let mut task = Self {
            id,
            is_relayed: dial.is_relayed,
            connection: Connection::new(dial.is_caller, relays, now)?,
            udp: Vec::new(),
            tcp: None,
            relay: *relays.first().ok_or("the hub has not been reached")?,
            asks: 0,
            next_ask_at: now,
            arrivals,
            readers: JoinSet::new(),
            events,
        };
        task.signal(Signal::Description(task.connection.description()));
        for &relay in relays {
            // A machine may lack one family, or UDP altogether.
            if let Err(cause) = task.open_udp(relay).await {
                tracing::debug!("there is no UDP towards {relay}: {cause}");
            }
        }
        Ok(task)
    }

    async fn run(
        mut self,
        mut requests: mpsc::UnboundedReceiver<ConnectionRequest>,
        mut arrived: mpsc::Receiver<Arrival>,
    ) -> Result {
        loop {
            self.run_timers()?;
            self.take_outputs();
            let mut wake_at = self.connection.next_timeout();
            if self.asks <= MOST_ASKS {
                wake_at = wake_at.min(self.next_ask_at);
            }
            tokio::select! {
                request = requests.recv() => match request {
                    Some(request) => self.handle_request(request)?,
                    None => break,
                },
                Some(arrival) = arrived.recv() => self.handle_arrival(arrival)?,
                () = sleep_until(wake_at.into()) => {}
            }
        }
        // The last datagrams, which say goodbye, are given a moment to leave by TCP.
        tokio::time::sleep(Duration::from_millis(20)).await;
        Ok(())
    }

    fn handle_request(&mut self, request: ConnectionRequest) -> Result {
        match request {
            ConnectionRequest::Signal(Signal::Description(description)) => {
                self.connection.set_remote_description(description, Instant::now());
            }
            ConnectionRequest::Signal(Signal::Candidate(_)) if self.is_relayed => {}
            ConnectionRequest::Signal(Signal::Candidate(candidate)) => {
                self.connection.add_remote_candidate(&candidate, Instant::now());
            }
            ConnectionRequest::Send(datagram) => self.connection.send(&datagram, Instant::now())?,
        }
        Ok(())
    }

    fn handle_arrival(&mut self, arrival: Arrival) -> Result {
        match arrival {
            Arrival::TcpOpened(route) => self.connection.add_socket(route, Instant::now()),
            Arrival::Packet(packet) if self.take_answer(&packet) => {}
            Arrival::Packet(packet) => self.connection.receive(&packet, Instant::now())?,
        }
        Ok(())
    }

    fn run_timers(&mut self) -> Result {
        let now = Instant::now();
        if self.asks <= MOST_ASKS && now >= self.next_ask_at {
            self.ask_hub();
            self.asks += 1;
            self.next_ask_at = now + ASK_EVERY;
        }
        self.connection.run_timers(now)
    }

    fn take_outputs(&mut self) {
        while let Some(output) = self.connection.poll() {
            match output {
                Output::Packet(packet) => self.transmit(packet),
                Output::Opened => self.events.push(NetworkEvent::Opened(self.id)),
                Output::PathChanged(path) => {
                    self.events.push(NetworkEvent::PathChanged(self.id, path));
                }
                Output::Datagram(datagram) => {
                    self.events.push(NetworkEvent::Datagram(self.id, datagram));
                }
            }
        }
    }

    /// A packet that there is no room for is lost, as it may be anywhere.
    fn transmit(&self, Packet { route, bytes }: Packet) {
        if route.protocol == Protocol::Tcp {
            _ = self.tcp.as_ref().map(|tcp| tcp.try_send(bytes));
        } else if let Some(udp) = self.udp.iter().find(|udp| udp.route.local == route.local) {
            _ = udp.socket.try_send_to(&bytes, route.remote);
        }
    }

    fn signal(&self, signal: Signal) {
        self.events.push(NetworkEvent::Signal(self.id, signal));
    }

    fn offer_candidate(&self, address: SocketAddr, is_reflexive: bool) {
        if !self.is_relayed {
            let host = address.ip().to_string();
            self.signal(Signal::Candidate(Candidate { host, port: address.port(), is_reflexive }));
        }
    }
}

/// The sockets.
impl Task {
    async fn open_udp(&mut self, relay: SocketAddr) -> io::Result<()> {
        let socket = Arc::new(UdpSocket::bind((own_ip_towards(relay)?, 0)).await?);
        socket.writable().await?;
        let route = Route { protocol: Protocol::Udp, local: socket.local_addr()?, remote: relay };
        self.readers.spawn(read_udp(socket.clone(), route, self.arrivals.clone()));
        self.connection.add_socket(route, Instant::now());
        self.offer_candidate(route.local, false);

        let request = Message::builder_request(BINDING, MessageWriteVec::new());
        let question = Question { transaction: request.transaction_id(), bytes: request.finish() };
        self.udp.push(Udp { socket, route, question: Some(question) });
        Ok(())
    }

    fn ask_hub(&mut self) {
        for udp in &self.udp {
            if let Some(question) = &udp.question {
                _ = udp.socket.try_send_to(&question.bytes, udp.route.remote);
            }
        }
        let is_udp_blocked =
            self.asks >= ASKS_BEFORE_TCP && self.udp.iter().all(|udp| udp.question.is_some());
        let is_udp_no_use = self.asks == MOST_ASKS && !self.connection.has_path();
        if self.tcp.is_none() && (is_udp_blocked || is_udp_no_use) {
            let (sender, outgoing) = mpsc::channel(WAITING_PACKETS);
            self.tcp = Some(sender);
            let carried = carry_tcp(self.relay, outgoing, self.arrivals.clone());
            self.readers.spawn(async { _ = carried.await });
        }
    }

    /// If a packet is the hub's answer to a question, offers the address in it and says so.
    fn take_answer(&mut self, packet: &Packet) -> bool {
        let Some(udp) = self.udp.iter_mut().find(|udp| udp.route == packet.route) else {
            return false;
        };
        let Some(transaction) = udp.question.as_ref().map(|question| question.transaction) else {
            return false;
        };
        let answer = Message::from_bytes(&packet.bytes)
            .ok()
            .filter(|own| own.transaction_id() == transaction);
        let Some(mapped) = answer.and_then(|answer| answer.attribute::<XorMappedAddress>().ok())
        else {
            return false;
        };
        udp.question = None;
        let outside = mapped.addr(transaction);
        if outside != udp.route.local {
            self.offer_candidate(outside, true);
        }
        true
    }
}

/// The address that a datagram to there would come from. None is sent.
fn own_ip_towards(destination: SocketAddr) -> io::Result<IpAddr> {
    let any: IpAddr = if destination.is_ipv4() {
        Ipv4Addr::UNSPECIFIED.into()
    } else {
        Ipv6Addr::UNSPECIFIED.into()
    };
    let socket = std::net::UdpSocket::bind((any, 0))?;
    socket.connect(destination)?;
    Ok(socket.local_addr()?.ip())
}

async fn read_udp(socket: Arc<UdpSocket>, to_hub: Route, arrivals: mpsc::Sender<Arrival>) {
    let mut buffer = [0; PACKET_BYTES];
    loop {
        // On Windows, a check that went to a closed port comes back as an error here.
        let Ok((length, remote)) = socket.recv_from(&mut buffer).await else { continue };
        let packet = Packet { route: Route { remote, ..to_hub }, bytes: buffer[..length].to_vec() };
        if arrivals.send(Arrival::Packet(packet)).await.is_err() {
            return;
        }
    }
}

async fn carry_tcp(
    relay: SocketAddr,
    mut outgoing: mpsc::Receiver<Vec<u8>>,
    arrivals: mpsc::Sender<Arrival>,
) -> io::Result<()> {
    let stream = TcpStream::connect(relay).await?;
    stream.set_nodelay(true)?;
    let route = Route { protocol: Protocol::Tcp, local: stream.local_addr()?, remote: relay };
    _ = arrivals.send(Arrival::TcpOpened(route)).await;
    let (mut writer, mut reader) = framed(stream).split::<Bytes>();
    let write = async {
        while let Some(packet) = outgoing.recv().await {
            writer.send(packet.into()).await?;
        }
        Ok(())
    };
    let read = async {
        while let Some(frame) = reader.next().await {
            _ = arrivals.send(Arrival::Packet(Packet { route, bytes: frame?.to_vec() })).await;
        }
        Ok(())
    };
    tokio::select! { written = write => written, read = read => read }
}
