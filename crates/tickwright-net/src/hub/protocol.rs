//! What a player and the hub say to each other, over a WebSocket.
//!
//! One hub serves games that were built years apart, so this has a version of its own. Every message starts
//! with that, and the rest is encoded as `State`: the order of variants and of fields is part of the protocol.
//!
//! ```text
//! guest                         hub                          host
//!                                         <-  Enter(Key)             a key of its own drawing
//!                                         ->  Status { code }
//!   Enter(Code)           ->
//!   Status { key, host }  <-
//!   Signal(Description)   ->              ->  Signal(Description)
//!   Signal(Description)   <-              <-  Signal(Description)    the hub opens a route for the two
//!   Signal(Candidate)..  <->             <->  Signal(Candidate)..
//! ```
//!
//! After losing the hub, everyone enters by the key.

use sha2::{Digest, Sha256};
use tickwright_core::netcode::Identity;
use tickwright_core::{Field, Result, State};

use super::RoomCode;
use crate::Farewell;
use crate::error::{error, malformed};
use crate::protocol::succession::Ballot;

const VERSION: u8 = 1;
/// The most bytes of a message to the hub, and of one from it.
pub const TO_HUB_BYTES: usize = 1024;
#[cfg(all(feature = "hub", not(target_family = "wasm")))]
pub const FROM_HUB_BYTES: usize = 32 << 10;
/// The most characters of a room's title, and of its level's name.
pub const TITLE_CHARS: usize = 40;

#[derive(State, Clone)]
pub enum ToHub {
    /// It is answered in kind.
    KeepAlive,
    List(Identity),
    QuickMatch(Identity),
    /// From a dedicated server, whenever its free seats change.
    Offer(Offer),
    Enter {
        member: MemberKey,
        game: Identity,
        entry: Entry,
    },
    /// From a guest to the host, or from the host to a guest.
    Signal {
        to: MemberId,
        connection: ConnectionId,
        signal: Signal,
    },
    FromHost(HostMessage),
    FromGuest(GuestMessage),
}

#[derive(State, Clone)]
pub enum HostMessage {
    Advertise(Advert),
    /// The answer to a probe.
    Alive,
    /// Asks for a lease, at a time on the server's clock.
    Renew {
        asked_at: f64,
        /// Whether it is sure, without the hub, that nobody has been elected in its place.
        is_in_power: bool,
    },
    Expel(MemberId),
    /// It has stopped, for another to take over.
    Resign,
    /// The match is over for everyone.
    End(Farewell),
}

#[derive(State, Clone)]
pub enum GuestMessage {
    /// It is repeated for as long as it is true.
    HostIsSilent,
    /// A guest that could not take over has no ballot.
    Vote { round: u32, ballot: Option<Ballot>, is_browser: bool },
}

#[derive(State, Clone)]
pub enum FromHub {
    KeepAlive,
    Rooms(Vec<RoomListing>),
    QuickMatch(QuickMatch),
    /// It is sent on entering, and whenever it changes.
    Status(Status),
    Signal {
        from: MemberId,
        connection: ConnectionId,
        signal: Signal,
    },
    /// Asks the host whether its game is running.
    Probe,
    Lease {
        term: u32,
        asked_at: f64,
    },
    /// The room is no more.
    Ended(Farewell),
    /// What was asked is refused, and the asker is in no room.
    Refused(Farewell),
    /// For the player's log.
    Warning(String),
}

#[derive(State, Clone)]
pub enum Entry {
    Code(RoomCode),
    /// The hub makes the room if it does not have it.
    Key(Membership),
}

/// What every member knows of a room, which is enough for a hub to make it again.
#[derive(State, Clone, Copy, PartialEq)]
pub struct Membership {
    pub key: RoomKey,
    /// A new room has yet to be given one.
    pub code: Option<RoomCode>,
    /// Counts the room's hosts.
    pub term: u32,
    pub host: MemberId,
    pub is_public: bool,
    pub migrates: bool,
}

#[derive(State, Clone)]
pub struct Status {
    pub membership: Membership,
    pub host: HostState,
    /// Where the relay is, for a browser, which cannot look the hub's name up.
    pub relay_ips: Vec<String>,
}

#[derive(State, Clone, Copy, Debug, PartialEq)]
pub enum HostState {
    Present,
    /// It has no connection to the hub, and may be playing on.
    Absent,
    /// Neither the hub nor some guest can reach it. In a room that migrates, votes of this round are wanted.
    Lost {
        round: u32,
        /// Whether it resigned or its connection was closed, as when its process is ended.
        has_hung_up: bool,
    },
}

/// A room's true name, which only its members know. Its code can be guessed, and is only a way in.
#[derive(State, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct RoomKey(pub u128);

/// A secret of one member's, for as long as they are in the room.
#[derive(State, Clone, Copy)]
pub struct MemberKey(pub u128);

/// What the others know a member by. Only the holder of its key can enter as it.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct MemberId(pub u64);

impl MemberKey {
    pub fn id(self) -> MemberId {
        let digest = Sha256::digest(self.0.to_le_bytes());
        MemberId(u64::from_le_bytes(std::array::from_fn(|at| digest[at])))
    }
}

/// One attempt of a guest's to connect to its host. The guest draws it.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ConnectionId(pub u64);

/// What two players tell each other to make a WebRTC connection. These few fields stand in for its SDP, so
/// that no program is given a stranger's text to parse.
#[derive(State, Clone)]
pub enum Signal {
    /// Each side sends one, and sends it first.
    Description(Description),
    Candidate(Candidate),
}

#[derive(State, Clone)]
pub struct Description {
    pub ice: IceCredentials,
    /// The SHA-256 of the certificate that the sender will show in the DTLS handshake.
    pub fingerprint: [u8; 32],
    pub is_browser: bool,
}

/// What a side's connectivity checks are signed with. They open a path, and protect nothing that goes over it.
#[derive(State, Clone)]
pub struct IceCredentials {
    pub username: String,
    pub password: String,
}

/// A UDP address at which the sender may be reached.
#[derive(State, Clone)]
pub struct Candidate {
    /// An IP address, or the name that a browser hides its own behind.
    pub host: String,
    pub port: u16,
    /// Whether it is the outside of a NAT.
    pub is_reflexive: bool,
}

impl Signal {
    /// Whether its text has only the characters that RFC 8839 allows, and so can be written into SDP.
    pub fn is_well_formed(&self) -> bool {
        let is_made_of = |text: &str, lengths: std::ops::RangeInclusive<usize>, marks: &[u8]| {
            let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || marks.contains(&byte);
            lengths.contains(&text.len()) && text.bytes().all(is_allowed)
        };
        match self {
            Self::Description(Description { ice, .. }) => {
                is_made_of(&ice.username, 4..=64, b"+/")
                    && is_made_of(&ice.password, 22..=64, b"+/")
            }
            Self::Candidate(candidate) => is_made_of(&candidate.host, 2..=64, b".:-"),
        }
    }
}

/// What a host says of its room.
#[derive(State, Clone, Default, PartialEq)]
pub struct Advert {
    pub title: String,
    pub level: String,
    pub seats: u16,
    pub free_seats: u16,
    pub is_in_lobby: bool,
}

/// A public room, from [`Matchmaker::rooms`](crate::Matchmaker::rooms).
#[derive(State, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RoomListing {
    /// What to join it by.
    pub code: RoomCode,
    /// The name of the player who hosts.
    pub title: String,
    /// The name of its level.
    pub level: String,
    /// How many of its seats people have.
    pub players: u16,
    /// How many it has.
    pub seats: u16,
    /// Whether its match has yet to start.
    pub is_in_lobby: bool,
}

#[derive(State, Clone)]
pub struct Offer {
    pub game: Identity,
    /// The SHA-256 of the secret that the hub shares with its servers.
    pub secret: Option<[u8; 32]>,
    pub join_address: String,
    pub free_seats: u32,
}

#[derive(State, Clone)]
pub enum QuickMatch {
    Room(RoomCode),
    /// Its join address.
    Server(String),
    /// The asker is to open a public room.
    Nothing,
    /// Another has just been told that, and their room will soon be there.
    AskAgain,
}

pub fn encode(message: &impl Field) -> Vec<u8> {
    [vec![VERSION], message.to_bytes()].concat()
}

pub fn decode<M: Field>(bytes: &[u8]) -> Result<M> {
    match bytes.split_first() {
        Some((&VERSION, rest)) => M::from_bytes(rest),
        Some((other, _)) => Err(error!(
            Version,
            "the hub and the game speak versions {other} and {VERSION} of the hub's protocol"
        )),
        None => Err(malformed("a message is empty")),
    }
}
