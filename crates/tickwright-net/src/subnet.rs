//! Which peers count as being at one address.
//!
//! A server limits the handshakes, connections and seats that one address can have. With IPv4 that is the
//! address itself. An IPv6 subscriber has a whole network of 64 bits, and could use a new address for each
//! connection, so there the limits go by the network.

use std::net::{IpAddr, Ipv6Addr, SocketAddr};

/// What the limits for each address go by: an IPv4 address, or an IPv6 network of 64 bits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Subnet(IpAddr);

impl Subnet {
    /// Loopback is in none, and so has no limit.
    pub fn of(address: SocketAddr) -> Option<Self> {
        Some(Self::containing(address.ip())).filter(|subnet| !subnet.0.is_loopback())
    }

    /// For limits that hold on loopback too.
    pub fn containing(ip: IpAddr) -> Self {
        const PREFIX: u128 = u128::MAX << 64;
        match ip.to_canonical() {
            IpAddr::V6(ip) if !ip.is_loopback() => {
                Self(Ipv6Addr::from_bits(ip.to_bits() & PREFIX).into())
            }
            ip => Self(ip),
        }
    }
}
