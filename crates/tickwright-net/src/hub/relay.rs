//! The relay: passing on the packets of two players who cannot reach each other.
//!
//! Each takes the hub's address for one more of the other's, and ICE checks it as it does any. A check names the
//! two sides and is signed with a password that the hub passed on, so it shows whose *leg* of which *route* the
//! sender's address is. From then on, what comes from one side's legs goes to the other's. That is DTLS from end
//! to end, of which the relay has no key.
//!
//! A route is there only for a host and a guest that the directory has introduced, and goes when either leaves the
//! room. Nothing but checks is sent to an address until it has answered one. The relay also tells anyone their own
//! address, as a STUN server does. It does no I/O and reads no clock.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::net::SocketAddr;

use stun_types::attribute::{Username, XorMappedAddress};
use stun_types::message::{
    BINDING, Message, MessageClass, MessageWriteVec, ShortTermCredentials, TransactionId,
};
use stun_types::prelude::*;

use super::directory::{Introduction, Party, SocketId};
use crate::rate_limit::TokenBucket;
use crate::subnet::Subnet;

pub const DEFAULT_BYTES_PER_SECOND: u32 = 1_000_000;
/// An address can send so many seconds' worth at once.
const BURST_SECONDS: f64 = 4.0;
/// A packet is charged for its headers too.
const HEADER_BYTES: usize = 48;
/// A route outlasts a member's leaving by so long, for the last packets of a match.
const LINGER_SECONDS: f64 = 10.0;
/// ICE checks a path every few seconds for as long as it has it.
const IDLE_SECONDS: f64 = 30.0;
const FRESH_SECONDS: f64 = 8.0;
const WARN_EVERY_SECONDS: f64 = 10.0;
/// A guest has one connection that works, and one that it is trying.
const ROUTES_PER_GUEST: usize = 3;
const LEGS_PER_SIDE: usize = 6;
const CHECKS_REMEMBERED: usize = 32;
/// For telling anyone their address, all together.
const PLAIN_ANSWERS_PER_SECOND: f64 = 20_000.0;

/// Where a packet has come from, or is to go.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Address {
    Udp(SocketAddr),
    /// The number of a connection.
    Tcp(u64),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct RouteId(u64);

/// One side of a route.
#[derive(Clone, Copy, PartialEq)]
struct End {
    route: RouteId,
    /// 0 for the guest, and 1 for the host.
    side: usize,
}

struct Route {
    sides: [Side; 2],
    used_at: f64,
    closes_at: f64,
    /// The latest checks, so that each answer goes back the way that its check came.
    checks: VecDeque<(TransactionId, Address)>,
}

struct Side {
    party: Party,
    /// What its checks have as their username.
    username: String,
    /// The oldest comes first.
    legs: Vec<Leg>,
}

struct Leg {
    address: Address,
    /// When it last answered a check, which shows that it gets what is sent there.
    answered_at: Option<f64>,
}

struct Allowance {
    bytes: TokenBucket,
    warned_at: f64,
}

/// The totals are since the hub started.
#[derive(Clone, Copy, Default)]
pub struct Traffic {
    pub packets: u64,
    pub bytes: u64,
    pub bytes_over_limit: u64,
}

pub struct Relay {
    bytes_per_second: f64,
    routes: BTreeMap<RouteId, Route>,
    routes_opened: u64,
    /// These three are indexes of the routes.
    by_username: BTreeMap<String, End>,
    by_address: BTreeMap<Address, End>,
    by_socket: BTreeSet<(SocketId, RouteId)>,
    allowances: BTreeMap<Subnet, Allowance>,
    plain_answers: TokenBucket,
    /// The players who have yet to be told that they are over their limit.
    pub to_warn: Vec<SocketId>,
    pub traffic: Traffic,
}

/// Routes.
impl Relay {
    pub fn new(bytes_per_second: u32) -> Self {
        Self {
            bytes_per_second: bytes_per_second.into(),
            routes: BTreeMap::new(),
            routes_opened: 0,
            by_username: BTreeMap::new(),
            by_address: BTreeMap::new(),
            by_socket: BTreeSet::new(),
            allowances: BTreeMap::new(),
            plain_answers: TokenBucket::new(PLAIN_ANSWERS_PER_SECOND, PLAIN_ANSWERS_PER_SECOND),
            to_warn: Vec::new(),
            traffic: Traffic::default(),
        }
    }

    pub fn route_count(&self) -> usize {
        self.routes.len()
    }

    pub fn warning(&self) -> String {
        let most = self.bytes_per_second;
        format!(
            "the relay is dropping packets from this address: the limit is {most} bytes in a second"
        )
    }

    pub fn open(&mut self, Introduction { guest, host, .. }: Introduction, now: f64) {
        // A check has the receiver's name first.
        let guests = format!("{}:{}", host.ice.username, guest.ice.username);
        let hosts = format!("{}:{}", guest.ice.username, host.ice.username);
        if guests == hosts || self.by_username.contains_key(&guests) {
            return;
        }
        let of_the_guest = self.routes_of(guest.socket);
        for old in of_the_guest.iter().rev().skip(ROUTES_PER_GUEST - 1) {
            self.remove(*old);
        }

        self.routes_opened += 1;
        let id = RouteId(self.routes_opened);
        let sides = [(guest, guests), (host, hosts)].map(|(party, username)| Side {
            party,
            username,
            legs: Vec::new(),
        });
        for (side, own) in sides.iter().enumerate() {
            self.by_username.insert(own.username.clone(), End { route: id, side });
            self.by_socket.insert((own.party.socket, id));
        }
        self.routes.insert(
            id,
            Route { sides, used_at: now, closes_at: f64::INFINITY, checks: VecDeque::new() },
        );
    }

    /// The oldest comes first.
    fn routes_of(&self, socket: SocketId) -> Vec<RouteId> {
        let own = self.by_socket.range((socket, RouteId(0))..=(socket, RouteId(u64::MAX)));
        own.map(|(_, id)| *id).collect()
    }

    pub fn close_routes_of(&mut self, socket: SocketId, now: f64) {
        for id in self.routes_of(socket) {
            let route = self.routes.get_mut(&id).expect("an indexed route is there");
            route.closes_at = tickwright_core::math::min(route.closes_at, now + LINGER_SECONDS);
        }
    }

    /// Whether an address is a leg of some route.
    pub fn knows(&self, address: Address) -> bool {
        self.by_address.contains_key(&address)
    }

    pub fn forget(&mut self, address: Address) {
        if let Some(end) = self.by_address.remove(&address)
            && let Some(route) = self.routes.get_mut(&end.route)
        {
            route.sides[end.side].legs.retain(|leg| leg.address != address);
        }
    }

    /// Call it about once a second.
    pub fn sweep(&mut self, now: f64) {
        let is_over = |route: &Route| now > route.closes_at || now - route.used_at > IDLE_SECONDS;
        let over = self.routes.iter().filter(|(_, route)| is_over(route));
        for id in Vec::from_iter(over.map(|(id, _)| *id)) {
            self.remove(id);
        }
        self.allowances.retain(|_, allowance| !allowance.bytes.is_full(now));
    }

    fn remove(&mut self, id: RouteId) {
        for side in self.routes.remove(&id).expect("the route is there").sides {
            self.by_username.remove(&side.username);
            self.by_socket.remove(&(side.party.socket, id));
            for leg in side.legs {
                self.by_address.remove(&leg.address);
            }
        }
    }
}

/// Packets.
impl Relay {
    /// Takes in a packet, and gives `send` whatever is to go because of it.
    pub fn receive(
        &mut self,
        from: Address,
        packet: &[u8],
        now: f64,
        mut send: impl FnMut(Address, &[u8]),
    ) {
        // The first byte tells them apart, as RFC 7983 has it.
        match packet.first() {
            Some(0..=3) => {
                if let Ok(message) = Message::from_bytes(packet)
                    && message.has_method(BINDING)
                {
                    self.receive_stun(from, &message, now, &mut send);
                }
            }
            Some(20..=63) => {
                if let Some(&end) = self.by_address.get(&from)
                    && let Some(to) = self.routes[&end.route].sides[1 - end.side].best_leg(now)
                    && self.charge(end, packet.len(), now)
                {
                    send(to, packet);
                }
            }
            _ => {}
        }
    }

    fn receive_stun(
        &mut self,
        from: Address,
        message: &Message<'_>,
        now: f64,
        send: &mut impl FnMut(Address, &[u8]),
    ) {
        match (message.class(), message.attribute::<Username>(), from) {
            (MessageClass::Request, Ok(username), _) => {
                self.pass_check(from, username.username(), message, now, send);
            }
            (MessageClass::Request, Err(_), Address::Udp(outside))
                if self.plain_answers.spend(now, 1.0) =>
            {
                send(from, &tell_address(message, outside));
            }
            (MessageClass::Success | MessageClass::Error, ..) => {
                self.pass_answer(from, message, now, send);
            }
            _ => {}
        }
    }

    /// A check goes to every leg of the other side, since it is how they are found to work.
    fn pass_check(
        &mut self,
        from: Address,
        username: &str,
        check: &Message<'_>,
        now: f64,
        send: &mut impl FnMut(Address, &[u8]),
    ) {
        let Some(&end) = self.by_username.get(username) else { return };
        let receiver = &self.routes[&end.route].sides[1 - end.side];
        let password = ShortTermCredentials::new(receiver.party.ice.password.clone());
        let bytes = check.as_bytes().len() * receiver.legs.len().max(1);
        if check.validate_integrity(&password.into()).is_err() || !self.charge(end, bytes, now) {
            return;
        }
        self.add_leg(end, from);
        let route = self.routes.get_mut(&end.route).expect("the route is there");
        if route.checks.len() == CHECKS_REMEMBERED {
            route.checks.pop_front();
        }
        route.checks.push_back((check.transaction_id(), from));
        for leg in &route.sides[1 - end.side].legs {
            send(leg.address, check.as_bytes());
        }
    }

    fn add_leg(&mut self, end: End, address: Address) {
        if self.by_address.get(&address) == Some(&end) {
            return;
        }
        self.forget(address);
        self.by_address.insert(address, end);
        let legs =
            &mut self.routes.get_mut(&end.route).expect("the route is there").sides[end.side].legs;
        legs.push(Leg { address, answered_at: None });
        if legs.len() > LEGS_PER_SIDE {
            let oldest = legs[0].address;
            self.forget(oldest);
        }
    }

    fn pass_answer(
        &mut self,
        from: Address,
        answer: &Message<'_>,
        now: f64,
        send: &mut impl FnMut(Address, &[u8]),
    ) {
        let Some(&end) = self.by_address.get(&from) else { return };
        let route = self.routes.get_mut(&end.route).expect("the route is there");
        let is_of_the_other_side = |address: Address| {
            route.sides[1 - end.side].legs.iter().any(|leg| leg.address == address)
        };
        let mut checks = route.checks.iter().rev();
        let Some(&(_, to)) =
            checks.find(|(id, to)| *id == answer.transaction_id() && is_of_the_other_side(*to))
        else {
            return;
        };
        if let Some(leg) = route.sides[end.side].legs.iter_mut().find(|leg| leg.address == from) {
            leg.answered_at = Some(now);
        }
        if self.charge(end, answer.as_bytes().len(), now) {
            send(to, answer.as_bytes());
        }
    }

    /// Counts a packet against the address that its side is at in the room, and says whether it may go.
    fn charge(&mut self, end: End, bytes: usize, now: f64) -> bool {
        let route = self.routes.get_mut(&end.route).expect("the route is there");
        route.used_at = now;
        let party = &route.sides[end.side].party;
        let allowance = self.allowances.entry(party.subnet).or_insert_with(|| Allowance {
            bytes: TokenBucket::new(self.bytes_per_second, self.bytes_per_second * BURST_SECONDS),
            warned_at: f64::NEG_INFINITY,
        });
        if allowance.bytes.spend(now, (bytes + HEADER_BYTES) as f64) {
            self.traffic.packets += 1;
            self.traffic.bytes += bytes as u64;
            return true;
        }
        self.traffic.bytes_over_limit += bytes as u64;
        if now - allowance.warned_at > WARN_EVERY_SECONDS {
            allowance.warned_at = now;
            self.to_warn.push(party.socket);
        }
        false
    }
}

impl Side {
    /// One by UDP that has lately answered, or else the last to have answered.
    fn best_leg(&self, now: f64) -> Option<Address> {
        let ranked = self.legs.iter().filter_map(|leg| {
            let answered_at = leg.answered_at?;
            let is_wanted =
                matches!(leg.address, Address::Udp(_)) && now - answered_at < FRESH_SECONDS;
            Some((is_wanted, (answered_at * 1e3) as u64, leg.address))
        });
        ranked.max().map(|(.., address)| address)
    }
}

/// The answer to a plain STUN request.
fn tell_address(request: &Message<'_>, outside: SocketAddr) -> Vec<u8> {
    // A socket of both families has an IPv4 address in the form of IPv6.
    let outside = SocketAddr::new(outside.ip().to_canonical(), outside.port());
    let mut answer = Message::builder_success(request, MessageWriteVec::new());
    let added = answer.add_attribute(&XorMappedAddress::new(outside, request.transaction_id()));
    added.expect("an empty message takes any attribute");
    answer.finish()
}
