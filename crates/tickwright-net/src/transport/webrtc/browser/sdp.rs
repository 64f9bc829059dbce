//! The SDP that a browser wants, to and from the few fields that the hub passes on.
//!
//! Every connection is the same but for those: one data channel, which the host secures as the DTLS client. The
//! fields have been [checked](crate::hub::protocol::Signal::is_well_formed), so none can begin a line of its own.

use crate::hub::protocol::{Candidate, Description, IceCredentials};

/// As RFC 8445 works them out, in the order in which paths are wanted.
const HOST_PRIORITY: u32 = 126 << 24;
const REFLEXIVE_PRIORITY: u32 = 100 << 24;
const UDP_RELAY_PRIORITY: u32 = 2 << 24;
const TCP_RELAY_PRIORITY: u32 = 1 << 24;

pub fn read_description(text: &str) -> Option<Description> {
    let value = |key: &str| text.lines().find_map(|line| line.strip_prefix(key));
    let fingerprint = value("a=fingerprint:sha-256 ")?.replace(':', "");
    Some(Description {
        ice: IceCredentials {
            username: value("a=ice-ufrag:")?.into(),
            password: value("a=ice-pwd:")?.into(),
        },
        fingerprint: hex::FromHex::from_hex(fingerprint).ok()?,
        is_browser: true,
    })
}

pub fn write_description(description: &Description, is_offer: bool) -> String {
    let IceCredentials { username, password } = &description.ice;
    let fingerprint = description.fingerprint.map(|byte| format!("{byte:02X}")).join(":");
    let setup = if is_offer { "actpass" } else { "active" };
    format!(
        "v=0\r\n\
         o=- 1 1 IN IP4 0.0.0.0\r\n\
         s=-\r\n\
         t=0 0\r\n\
         a=group:BUNDLE 0\r\n\
         m=application 9 UDP/DTLS/SCTP webrtc-datachannel\r\n\
         c=IN IP4 0.0.0.0\r\n\
         a=mid:0\r\n\
         a=ice-options:trickle\r\n\
         a=ice-ufrag:{username}\r\n\
         a=ice-pwd:{password}\r\n\
         a=fingerprint:sha-256 {fingerprint}\r\n\
         a=setup:{setup}\r\n\
         a=sctp-port:5000\r\n"
    )
}

/// Only those of UDP are of use to another player.
pub fn read_candidate(line: &str) -> Option<Candidate> {
    let words: Vec<_> = line.split(' ').collect();
    let [_, _, protocol, _, host, port, "typ", kind, ..] = words[..] else { return None };
    if !protocol.eq_ignore_ascii_case("udp") {
        return None;
    }
    Some(Candidate { host: host.into(), port: port.parse().ok()?, is_reflexive: kind != "host" })
}

pub fn write_candidate(Candidate { host, port, is_reflexive }: &Candidate) -> String {
    if *is_reflexive {
        format!(
            "candidate:s{port} 1 udp {REFLEXIVE_PRIORITY} {host} {port} typ srflx raddr 0.0.0.0 rport 0"
        )
    } else {
        format!("candidate:h{port} 1 udp {HOST_PRIORITY} {host} {port} typ host")
    }
}

/// To the browser, the relay is the other player's.
pub fn relay_candidates(host: &str, port: u16) -> [String; 2] {
    let relay = format!("{host} {port} typ relay raddr 0.0.0.0 rport 0");
    [
        format!("candidate:udp 1 udp {UDP_RELAY_PRIORITY} {relay}"),
        format!("candidate:tcp 1 tcp {TCP_RELAY_PRIORITY} {relay} tcptype passive"),
    ]
}
