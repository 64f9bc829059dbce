//! A directory and a relay with no sockets, for tests, and a script by which any bytes can be given to them.

use std::net::{Ipv4Addr, SocketAddr};

use stun_types::attribute::Username;
use stun_types::message::{
    BINDING, IntegrityAlgorithm, Message, MessageClass, MessageType, MessageWriteVec,
    ShortTermCredentials,
};
use stun_types::prelude::*;
use tickwright_core::Rules;

use super::directory::{Directory, Output, Settings, SocketId};
use super::protocol::*;
use super::relay::{Address, Relay};
use crate::protocol::succession::{Ballot, Progress};
use crate::{Farewell, Reason, RoomCode, Secrets};

pub(super) struct Bench {
    pub directory: Directory,
    pub relay: Relay,
    pub now: f64,
    /// All that has been sent to a socket, and has yet to be taken.
    pub sent: Vec<(SocketId, FromHub)>,
}

pub(super) fn udp(number: u8) -> Address {
    Address::Udp(SocketAddr::new(Ipv4Addr::new(10, 0, 0, number).into(), 1000))
}

pub(super) fn credentials(socket: u64) -> IceCredentials {
    IceCredentials { username: format!("name{socket}"), password: format!("{socket:022}") }
}

/// Socket N is member N's, and room N is the one that member N opens.
pub(super) fn enter(socket: u64, room: u64, code: Option<RoomCode>) -> ToHub {
    let host = MemberKey(room.into()).id();
    let membership = Membership {
        key: RoomKey(room.into()),
        code,
        term: 0,
        host,
        is_public: room % 2 == 1,
        migrates: true,
    };
    ToHub::Enter {
        member: MemberKey(socket.into()),
        game: Rules::new().identity(),
        entry: Entry::Key(membership),
    }
}

pub(super) fn describe(from: u64, to: u64) -> ToHub {
    let description =
        Description { ice: credentials(from), fingerprint: [0; 32], is_browser: false };
    ToHub::Signal {
        to: MemberKey(to.into()).id(),
        connection: ConnectionId(1),
        signal: Signal::Description(description),
    }
}

fn stun(class: MessageClass, transaction: u64) -> MessageWriteVec {
    let kind = MessageType::from_class_method(class, BINDING);
    Message::builder(kind, u128::from(transaction).into(), MessageWriteVec::new())
}

/// ICE's check from one socket's player to another's, signed with the password of a third.
pub(super) fn check(from: u64, to: u64, signed_as: u64) -> Vec<u8> {
    let username = format!("{}:{}", credentials(to).username, credentials(from).username);
    let password = ShortTermCredentials::new(credentials(signed_as).password);
    let mut check = stun(MessageClass::Request, from);
    check.add_attribute(&Username::new(&username).expect("it is short")).expect("it is the first");
    check
        .add_message_integrity(&password.into(), IntegrityAlgorithm::Sha1)
        .expect("it is the first");
    check.finish()
}

pub(super) fn answer(to: u64) -> Vec<u8> {
    stun(MessageClass::Success, to).finish()
}

impl Bench {
    pub fn new(rooms_per_address: u32, relay_bytes_per_second: u32) -> Self {
        let settings = Settings { rooms_per_address, server_secret: None, relay_ips: Vec::new() };
        let directory = Directory::new(settings, Secrets::with_key([3; 32]));
        Self { directory, relay: Relay::new(relay_bytes_per_second), now: 0.0, sent: Vec::new() }
    }

    pub fn connect(&mut self, socket: u64, address: u8) {
        self.directory.connect(SocketId(socket), Ipv4Addr::new(10, 0, 0, address).into());
        self.take_outputs();
    }

    pub fn send(&mut self, socket: u64, bytes: &[u8]) {
        self.directory.receive(SocketId(socket), bytes);
        self.take_outputs();
    }

    pub fn pass(&mut self, seconds: f64) {
        self.now += seconds;
        self.directory.set_time(self.now);
        self.directory.run_timers();
        self.relay.sweep(self.now);
        self.take_outputs();
    }

    /// Gives where the relay sends anything because of a packet.
    pub fn relay(&mut self, from: Address, packet: &[u8]) -> Vec<Address> {
        let mut receivers = Vec::new();
        self.relay.receive(from, packet, self.now, |to, _| receivers.push(to));
        receivers
    }

    pub fn take_outputs(&mut self) {
        while let Some(output) = self.directory.poll() {
            match output {
                Output::Send(id, bytes) => {
                    assert!(bytes.len() <= FROM_HUB_BYTES);
                    self.sent.push((id, decode(&bytes).expect("the hub sends what can be read")));
                }
                Output::OpenRoute(introduction) => self.relay.open(introduction, self.now),
                Output::CloseRoutes(id) => self.relay.close_routes_of(id, self.now),
                Output::Ping(_) | Output::Close(_) => {}
            }
        }
    }
}

/// One of the messages that a sound player may send.
fn sound_message(kind: u8, socket: u64, other: u64) -> ToHub {
    let game = Rules::new().identity();
    let progress = Progress { is_sound: true, term: 0, epoch: 0, tick: other };
    let advert = Advert { seats: 4, free_seats: other as u16, ..Advert::default() };
    match kind % 16 {
        0 | 1 => enter(socket, other % 2, None),
        2 => enter(socket, other, "CCCCCC".parse().ok()),
        3 | 4 => describe(socket, other),
        5 => ToHub::List(game),
        6 => ToHub::QuickMatch(game),
        7 => ToHub::Offer(Offer { game, secret: None, join_address: "a:1".into(), free_seats: 1 }),
        8 => ToHub::FromHost(HostMessage::Advertise(advert)),
        9 => ToHub::FromHost(HostMessage::Renew { asked_at: 0.0, is_in_power: other == 0 }),
        10 => ToHub::FromHost(HostMessage::Expel(MemberKey(other.into()).id())),
        11 => ToHub::FromHost(HostMessage::Resign),
        12 => ToHub::FromHost(HostMessage::End(Farewell::new(Reason::Over, "over"))),
        13 => ToHub::FromGuest(GuestMessage::HostIsSilent),
        _ => ToHub::FromGuest(GuestMessage::Vote {
            round: 1,
            ballot: Some(Ballot { progress, quorum: 1 }),
            is_browser: false,
        }),
    }
}

/// Runs a script of steps, each of which sends a sound message or packet, one with a byte altered, or the script's
/// own bytes. It panics if the hub does, or if anything is left once everyone has gone.
pub fn run_hub_script(mut script: &[u8]) {
    const SOCKETS: u64 = 4;
    let mut bench = Bench::new(2, 2000);
    let mut connected = [false; SOCKETS as usize];
    while let Some((&[step, who, kind, place], rest)) = script.split_first_chunk() {
        script = rest;
        let socket = u64::from(who) % SOCKETS;
        let other = u64::from(who >> 4) % SOCKETS;
        let from = if who & 8 == 0 { udp(who % 8) } else { Address::Tcp(socket) };
        let mut bytes = match step % 8 {
            0..=3 => encode(&sound_message(kind, socket, other)),
            4 | 5 => [check(socket, other, other), answer(other), vec![23; 900]]
                [usize::from(kind % 3)]
            .clone(),
            6 => {
                bench.directory.hang_up(SocketId(socket));
                bench.relay.forget(from);
                connected[socket as usize] = false;
                continue;
            }
            _ => {
                bench.pass(f64::from(kind % 32) / 8.0);
                continue;
            }
        };
        match step >> 6 {
            0 => {
                let at = usize::from(place) % bytes.len();
                bytes[at] ^= kind | 1;
            }
            1 if step & 32 == 0 => {
                bytes =
                    script.split_off(..script.len().min(place.into())).unwrap_or_default().to_vec();
            }
            _ => {}
        }
        if step % 8 >= 4 {
            bench.relay(from, &bytes);
            continue;
        }
        if !std::mem::replace(&mut connected[socket as usize], true) {
            bench.connect(socket, socket as u8 / 2);
        }
        bench.send(socket, &bytes);
    }
    bench.pass(60.0);
    bench.pass(60.0);
    assert_eq!(
        (bench.directory.room_count(), bench.directory.socket_count(), bench.relay.route_count()),
        (0, 0, 0)
    );
}
