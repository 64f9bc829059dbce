//! What one address may have of a hub. `docs/limits.md` lists the same numbers.
//!
//! They hold for loopback too, since behind a proxy on the same machine everyone is there.

use std::collections::BTreeMap;

use crate::rate_limit::TokenBucket;
use crate::subnet::Subnet;
use crate::{Farewell, Reason};

pub const DEFAULT_ROOMS_PER_ADDRESS: u32 = 16;
/// These grow with the rooms that an address may have, for a campus or a carrier's NAT.
const CONNECTIONS_PER_ROOM: u32 = 16;
const MESSAGES_PER_SECOND_PER_ROOM: f64 = 16.0;
const MESSAGE_BURST_SECONDS: f64 = 8.0;
/// An address can open all of its rooms at once, and again in so long.
const REOPENING_SECONDS: f64 = 60.0;
/// These do not, since they are what keeps a code private.
const WRONG_CODES_AT_ONCE: f64 = 20.0;
const WRONG_CODES_PER_SECOND: f64 = 0.1;

/// The members of one room, and those of them that may be at one address.
pub const MEMBERS: usize = 128;
pub const MEMBERS_PER_ADDRESS: usize = 16;
/// The rooms in a list.
pub const LISTED_ROOMS: usize = 50;

pub struct Addresses {
    most_rooms: u32,
    /// An address is forgotten once that changes nothing.
    usage: BTreeMap<Subnet, Usage>,
}

struct Usage {
    connections: u32,
    rooms: u32,
    messages: TokenBucket,
    openings: TokenBucket,
    wrong_codes: TokenBucket,
}

impl Addresses {
    pub fn new(most_rooms: u32) -> Self {
        Self { most_rooms, usage: BTreeMap::new() }
    }

    pub fn most_connections(&self) -> u32 {
        self.most_rooms.saturating_mul(CONNECTIONS_PER_ROOM)
    }

    fn messages_per_second(&self) -> f64 {
        f64::from(self.most_rooms) * MESSAGES_PER_SECOND_PER_ROOM
    }

    fn of(&mut self, subnet: Subnet) -> &mut Usage {
        let rooms = f64::from(self.most_rooms);
        let messages = self.messages_per_second();
        self.usage.entry(subnet).or_insert_with(|| Usage {
            connections: 0,
            rooms: 0,
            messages: TokenBucket::new(messages, messages * MESSAGE_BURST_SECONDS),
            openings: TokenBucket::new(rooms / REOPENING_SECONDS, rooms),
            wrong_codes: TokenBucket::new(WRONG_CODES_PER_SECOND, WRONG_CODES_AT_ONCE),
        })
    }

    pub fn add_connection(&mut self, subnet: Subnet) -> Result<(), Farewell> {
        let most = self.most_connections();
        let usage = self.of(subnet);
        if usage.connections >= most {
            return Err(Farewell::over(
                "too many players at this address",
                most,
                "connections to the hub",
            ));
        }
        usage.connections += 1;
        Ok(())
    }

    pub fn remove_connection(&mut self, subnet: Subnet) {
        self.of(subnet).connections -= 1;
    }

    pub fn add_room(&mut self, subnet: Subnet, now: f64) -> Result<(), Farewell> {
        const TOO_MANY: &str = "too many rooms have been opened from this address";
        let most = self.most_rooms;
        let usage = self.of(subnet);
        if usage.rooms >= most {
            return Err(Farewell::over(TOO_MANY, most, "at a time"));
        }
        if !usage.openings.spend(now, 1.0) {
            return Err(Farewell::over(TOO_MANY, most, "in a minute"));
        }
        usage.rooms += 1;
        Ok(())
    }

    pub fn remove_room(&mut self, subnet: Subnet) {
        self.of(subnet).rooms -= 1;
    }

    /// A message that is costly to answer counts as several.
    pub fn charge_messages(
        &mut self,
        subnet: Subnet,
        count: f64,
        now: f64,
    ) -> Result<(), Farewell> {
        let most = self.messages_per_second();
        if self.of(subnet).messages.spend(now, count) {
            return Ok(());
        }
        Err(Farewell::over("this address has sent the hub too much", most, "messages in a second"))
    }

    /// A right code is refused too, or the refusals would tell which codes are wrong.
    pub fn check_may_guess(&mut self, subnet: Subnet, now: f64) -> Result<(), Farewell> {
        if self.of(subnet).wrong_codes.has(now, 1.0) {
            return Ok(());
        }
        let why =
            "too many wrong codes have come from this address; wait ten seconds, and try again";
        Err(Farewell::new(Reason::Limit, why))
    }

    pub fn charge_wrong_code(&mut self, subnet: Subnet, now: f64) {
        self.of(subnet).wrong_codes.spend(now, 1.0);
    }

    pub fn forget_idle(&mut self, now: f64) {
        self.usage.retain(|_, usage| {
            let is_rested = usage.messages.is_full(now)
                && usage.openings.is_full(now)
                && usage.wrong_codes.is_full(now);
            usage.connections > 0 || usage.rooms > 0 || !is_rested
        });
    }
}
