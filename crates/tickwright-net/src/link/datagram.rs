//! The datagrams themselves: those that open and close a link, and those that carry its packets.

use tickwright_core::{Field, Result};

use crate::Farewell;
use crate::error::malformed;
use crate::protocol::wire::Reader;

/// `Knock` and `Refusal` are the same in every version of the protocol. No answer to a stranger is
/// longer than what it sent, so a server cannot be used to flood a third party.
pub enum Datagram<'a> {
    /// From a client that wants a link.
    Knock {
        nonce: u64,
        version: u32,
    },
    /// The server speaks this version, and the client another.
    Refusal {
        nonce: u64,
        version: u32,
    },
    /// The key that every packet of the link will carry. Only whoever is at the peer learns it.
    Offer {
        nonce: u64,
        key: u64,
    },
    Packet {
        key: u64,
        body: &'a [u8],
    },
    /// The server knows no such key.
    Reset {
        key: u64,
    },
    Close {
        key: u64,
        farewell: Farewell,
    },
}

const NAME: &[u8] = b"Tickwright";

impl<'a> Datagram<'a> {
    /// The bytes that come before a packet's body.
    pub const HEADER_BYTES: usize = 9;

    pub fn encode(&self) -> Vec<u8> {
        let join =
            |kind: u8, word: &u64, rest: &[u8]| [&[kind], &word.to_le_bytes()[..], rest].concat();
        match self {
            Self::Knock { nonce, version } => {
                join(0, nonce, &[&version.to_le_bytes(), NAME].concat())
            }
            Self::Refusal { nonce, version } => join(1, nonce, &version.to_le_bytes()),
            Self::Offer { nonce, key } => join(2, nonce, &key.to_le_bytes()),
            Self::Packet { key, body } => join(3, key, body),
            Self::Reset { key } => join(4, key, &[]),
            Self::Close { key, farewell } => join(5, key, &farewell.to_bytes()),
        }
    }

    pub fn decode(bytes: &'a [u8]) -> Result<Self> {
        let mut input = Reader(bytes);
        let (kind, word) = (input.byte()?, u64::from_le_bytes(input.array()?));
        Ok(match kind {
            0 if input.0.get(4..).is_some_and(|rest| rest.starts_with(NAME)) => {
                Self::Knock { nonce: word, version: u32::from_le_bytes(input.array()?) }
            }
            1 => Self::Refusal { nonce: word, version: u32::from_le_bytes(input.array()?) },
            2 => Self::Offer { nonce: word, key: u64::from_le_bytes(input.array()?) },
            3 => Self::Packet { key: word, body: input.0 },
            4 => Self::Reset { key: word },
            5 => Self::Close { key: word, farewell: Farewell::from_bytes(input.0)? },
            _ => return Err(malformed("a datagram is of no known sort")),
        })
    }
}
