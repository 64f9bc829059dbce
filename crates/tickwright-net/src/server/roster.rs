//! Who has which seat, as a checkpoint keeps it. `docs/formats.md` has the form.
//!
//! A server knows tickets and tokens by their digests alone, so whoever reads a checkpoint cannot
//! take a seat with what is in it.

use std::collections::BTreeMap;

use sha2::{Digest, Sha256};
use tickwright_core::__net::Packed;
use tickwright_core::{Field, Result, Seat, State};

use super::member::{Member, Presence, Standing};
use super::{Hosting, Server};
use crate::error::error;

/// The key of the roster in a save's envelope.
pub const ROSTER: &str = "tickwright.roster";
const VERSION: u32 = 2;

#[derive(State, Clone)]
#[state(name = "tickwright::Roster")]
struct Roster {
    round: u32,
    members: Vec<Entry>,
}

#[derive(State, Clone)]
#[state(name = "tickwright::RosterEntry")]
struct Entry {
    ticket_digest: u128,
    standing: Standing,
    may_return: bool,
}

/// Version 1 has the ticket and the token themselves.
#[derive(State, Clone)]
#[state(name = "tickwright::RosterEntry1")]
struct EntryOfVersion1 {
    ticket: u128,
    seats: Vec<(Seat, Option<Packed>)>,
    token: Option<String>,
    has_joined: bool,
    handled: u64,
    may_return: bool,
}

impl From<EntryOfVersion1> for Entry {
    fn from(old: EntryOfVersion1) -> Self {
        let standing = Standing {
            seats: old.seats,
            token: old.token.as_deref().map(token_digest),
            has_joined: old.has_joined,
            handled: old.handled,
        };
        Self { ticket_digest: ticket_digest(old.ticket), standing, may_return: old.may_return }
    }
}

/// The first half of a ticket's SHA-256, which is as hard to guess as the ticket.
pub fn ticket_digest(ticket: u128) -> u128 {
    let digest = Sha256::digest(ticket.to_le_bytes());
    u128::from_le_bytes(std::array::from_fn(|at| digest[at]))
}

/// A token's SHA-256.
pub fn token_digest(token: &str) -> [u8; 32] {
    Sha256::digest(token).into()
}

/// The round, and the members, who have the grace period to come back.
pub fn read_roster(hosting: &Hosting) -> Result<(u32, BTreeMap<u128, Member>)> {
    let Some(text) = &hosting.roster else { return Ok(Default::default()) };
    let Roster { round, members } = decode(text)?;
    let members = members.into_iter().map(|entry| {
        let presence =
            if entry.may_return { Presence::Away(hosting.grace) } else { Presence::Leaving };
        (entry.ticket_digest, Member::new(entry.standing, presence, hosting))
    });
    Ok((round, members.collect()))
}

fn decode(text: &str) -> Result<Roster> {
    let damaged = || error!(Data, "the checkpoint's list of players is damaged");
    let bytes = hex::decode(text).map_err(|_| damaged())?;
    let (version, rest) = bytes.split_first_chunk().ok_or_else(damaged)?;
    match u32::from_le_bytes(*version) {
        1 => {
            let (round, members) =
                <(u32, Vec<EntryOfVersion1>)>::from_bytes(rest).map_err(|_| damaged())?;
            Ok(Roster { round, members: members.into_iter().map(Entry::from).collect() })
        }
        VERSION => Roster::from_bytes(rest).map_err(|_| damaged()),
        _ => Err(error!(Version, "the checkpoint's list of players is from a later build")),
    }
}

impl Server {
    /// The members who have seats, as the text for a checkpoint's envelope.
    pub(super) fn write_roster(&self) -> String {
        let seated = self.members.iter().filter(|(_, member)| !member.seats.is_empty());
        let entries = seated.map(|(ticket_digest, member)| {
            let may_return = match member.presence {
                // A client that is told goodbye forgets its ticket.
                Presence::Here(_) => self.closing.is_none() || self.hosting.needs_token,
                Presence::Away(_) => true,
                Presence::Leaving => false,
            };
            Entry { ticket_digest: *ticket_digest, standing: member.standing.clone(), may_return }
        });
        let roster = Roster { round: self.round, members: entries.collect() };
        hex::encode((VERSION, roster).to_bytes())
    }
}
