//! The kinds of datagram: those of the handshake, those that carry a link's packets, and those that end it.
//!
//! The handshake is a challenge. A client sends `ConnectRequest`, and the server answers with a
//! `Challenge` that has a random key. Every later datagram carries that key, so only whoever receives at
//! the client's address can speak for it. No answer to a stranger is longer than what the stranger sent,
//! so a server cannot be used to flood a third party.
//!
//! Each datagram is a byte for its kind, a nonce or a key of eight bytes, and then whatever else it has.

use tickwright_core::{Field, Result};

use crate::Farewell;
use crate::error::malformed;
#[cfg(not(target_family = "wasm"))]
use crate::protocol::Destination;
use crate::protocol::NoMatch;
use crate::protocol::wire::Reader;

/// `ConnectRequest` and `WrongVersion` have the same bytes in every version of the protocol.
pub enum Datagram<'a> {
    /// From a client that wants a link. The answer repeats the nonce.
    ConnectRequest { nonce: u64, version: u32 },
    /// The server speaks this version of the protocol, and the client another.
    WrongVersion { nonce: u64, version: u32 },
    /// From the server: the key that every packet of the link will carry. The match's id is for
    /// [`PlayerKey`](crate::PlayerKey)s.
    Challenge { nonce: u64, key: u64, match_id: u32 },
    /// From a server of many matches, which has none for the client.
    NoMatch { nonce: u64, why: NoMatch },
    /// A packet of the link. See `packet.rs`.
    Packet { key: u64, body: &'a [u8] },
    /// The server knows no such key, as after a restart.
    Reset { key: u64 },
    /// Either side ends the link.
    Close { key: u64, farewell: Farewell },
}

const CONNECT_REQUEST: u8 = 0;
const WRONG_VERSION: u8 = 1;
const CHALLENGE: u8 = 2;
const PACKET: u8 = 3;
const RESET: u8 = 4;
const CLOSE: u8 = 5;
const NO_MATCH: u8 = 6;

/// It follows a request's version, which tells that from stray traffic and makes it longer than any answer.
const MAGIC: &[u8] = b"Tickwright";

impl<'a> Datagram<'a> {
    /// The bytes that come before a packet's body.
    pub const HEADER_BYTES: usize = 9;

    /// Writes those bytes.
    pub fn begin_packet(key: u64, out: &mut Vec<u8>) {
        out.push(PACKET);
        out.extend(key.to_le_bytes());
    }

    /// The key that a packet or a closing says it has. Nothing more of the datagram is read.
    pub fn key_of(bytes: &[u8]) -> Option<u64> {
        let (&[kind, key @ ..], _) = bytes.split_first_chunk::<9>()?;
        matches!(kind, PACKET | CLOSE).then_some(u64::from_le_bytes(key))
    }

    /// Where a request for a link wants to go. That follows the request's own bytes, and a server of one
    /// match never reads it.
    #[cfg(not(target_family = "wasm"))]
    pub fn destination_of(request: &[u8]) -> Option<Destination> {
        let request_bytes = Self::HEADER_BYTES + size_of::<u32>() + MAGIC.len();
        Destination::from_bytes(request.get(request_bytes..)?).ok()
    }

    pub fn encode(&self) -> Vec<u8> {
        let join = |kind: u8, nonce_or_key: &u64, rest: &[u8]| {
            [&[kind], &nonce_or_key.to_le_bytes()[..], rest].concat()
        };
        match self {
            Self::ConnectRequest { nonce, version } => {
                join(CONNECT_REQUEST, nonce, &[&version.to_le_bytes(), MAGIC].concat())
            }
            Self::WrongVersion { nonce, version } => {
                join(WRONG_VERSION, nonce, &version.to_le_bytes())
            }
            Self::Challenge { nonce, key, match_id } => {
                join(CHALLENGE, nonce, &[&key.to_le_bytes()[..], &match_id.to_le_bytes()].concat())
            }
            Self::NoMatch { nonce, why } => join(NO_MATCH, nonce, &why.to_bytes()),
            Self::Packet { key, body } => join(PACKET, key, body),
            Self::Reset { key } => join(RESET, key, &[]),
            Self::Close { key, farewell } => join(CLOSE, key, &farewell.to_bytes()),
        }
    }

    pub fn decode(bytes: &'a [u8]) -> Result<Self> {
        let mut input = Reader(bytes);
        let kind = input.byte()?;
        let nonce_or_key = u64::from_le_bytes(input.array()?);
        let has_magic = || input.0.get(4..).is_some_and(|rest| rest.starts_with(MAGIC));
        match kind {
            CONNECT_REQUEST if has_magic() => {
                let version = u32::from_le_bytes(input.array()?);
                Ok(Self::ConnectRequest { nonce: nonce_or_key, version })
            }
            WRONG_VERSION => {
                let version = u32::from_le_bytes(input.array()?);
                Ok(Self::WrongVersion { nonce: nonce_or_key, version })
            }
            CHALLENGE => {
                let key = u64::from_le_bytes(input.array()?);
                let match_id = u32::from_le_bytes(input.array()?);
                Ok(Self::Challenge { nonce: nonce_or_key, key, match_id })
            }
            NO_MATCH => {
                Ok(Self::NoMatch { nonce: nonce_or_key, why: NoMatch::from_bytes(input.0)? })
            }
            PACKET => Ok(Self::Packet { key: nonce_or_key, body: input.0 }),
            RESET => Ok(Self::Reset { key: nonce_or_key }),
            CLOSE => {
                Ok(Self::Close { key: nonce_or_key, farewell: Farewell::from_bytes(input.0)? })
            }
            _ => Err(malformed("a datagram is of no known sort")),
        }
    }
}
