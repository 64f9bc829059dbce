//! The roster as a checkpoint keeps it, so that players get their seats back after a restart.
//!
//! A checkpoint is an ordinary save, with the roster as hexadecimal text under one key of its header.
//! That has the epoch, the match's id, and the name and [`Registration`] of each client that has seats.
//! `docs/formats.md` gives the bytes, which are a promise: every earlier version is still read. A successor
//! inherits the same roster.

use tickwright_core::netcode::Packed;
use tickwright_core::{Field, Result, Seat, State};

use super::client::Presence;
use super::{ClientId, Clients, Credential, Registration, RemoteClient};
use crate::error::{error, malformed};
use crate::limits;
use crate::protocol::succession::Handled;
use crate::text::plain_line;

/// The key of the roster among a save's custom fields.
pub const ROSTER_KEY: &str = "tickwright.roster";
const VERSION: u32 = 3;

/// The default is that of a server that resumes from no checkpoint.
#[derive(State, Clone, Default)]
#[state(name = "tickwright::Roster")]
pub struct SavedRoster {
    /// The number of the epoch.
    round: u32,
    members: Vec<Entry>,
    match_id: Option<u32>,
}

#[derive(State, Clone)]
#[state(name = "tickwright::RosterEntry")]
struct Entry {
    ticket_digest: u128,
    standing: Registration,
    may_return: bool,
    name: String,
}

/// Version 2 has no names.
#[derive(State, Clone)]
#[state(name = "tickwright::RosterEntry2")]
struct EntryOfVersion2 {
    ticket_digest: u128,
    standing: Registration,
    may_return: bool,
}

impl From<EntryOfVersion2> for Entry {
    fn from(old: EntryOfVersion2) -> Self {
        let EntryOfVersion2 { ticket_digest, standing, may_return } = old;
        Self { ticket_digest, standing, may_return, name: String::new() }
    }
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
        let ClientId(ticket_digest) = ClientId::of_ticket(old.ticket);
        let standing = Registration {
            seats: old.seats,
            credential: old.token.as_deref().map(Credential::of_token),
            has_joined: old.has_joined,
            handled: old.handled,
        };
        Self { ticket_digest, standing, may_return: old.may_return, name: String::new() }
    }
}

impl SavedRoster {
    pub(super) fn new(
        epoch: u32,
        match_id: u32,
        clients: &Clients,
        connected_may_return: bool,
    ) -> Self {
        let mut entries = Vec::new();
        for (&ClientId(ticket_digest), client) in clients {
            if client.is_spectator() {
                continue;
            }
            let is_connected = client.connection().is_some();
            let may_return = if is_connected { connected_may_return } else { !client.is_leaving() };
            entries.push(Entry {
                ticket_digest,
                standing: client.registration().clone(),
                may_return,
                name: client.name.clone(),
            });
        }
        Self { round: epoch, members: entries, match_id: Some(match_id) }
    }

    pub fn epoch(&self) -> u32 {
        self.round
    }

    pub fn match_id(&self) -> Option<u32> {
        self.match_id
    }

    pub fn set_handled(&mut self, handled: Handled) -> Result {
        let entry = self.members.get_mut(usize::from(handled.index));
        let entry =
            entry.ok_or_else(|| malformed("the host has named a player who is not there"))?;
        entry.standing.handled = handled.number;
        Ok(())
    }

    /// Its clients, none of them connected. Those who may return have their seats until a time.
    pub(super) fn into_clients(self, reserved_until: f64) -> Clients {
        let mut clients = Clients::new();
        for entry in self.members {
            let presence = if entry.may_return {
                Presence::Disconnected { reserved_until }
            } else {
                Presence::Leaving
            };
            let mut client = RemoteClient::new(entry.standing, presence);
            client.name = plain_line(&entry.name, limits::NAME_CHARS);
            clients.insert(ClientId(entry.ticket_digest), client);
        }
        clients
    }

    pub fn into_text(self) -> String {
        hex::encode((VERSION, self).to_bytes())
    }

    pub fn from_text(text: &str) -> Result<Self> {
        let damaged = || error!(Data, "the checkpoint's list of players is damaged");
        let bytes = hex::decode(text).map_err(|_| damaged())?;
        let (version, rest) = bytes.split_first_chunk().ok_or_else(damaged)?;
        let read = match u32::from_le_bytes(*version) {
            1 => Self::from_earlier::<EntryOfVersion1>(rest),
            2 => Self::from_earlier::<EntryOfVersion2>(rest),
            VERSION => Self::from_bytes(rest),
            _ => {
                return Err(error!(
                    Version,
                    "the checkpoint's list of players is from a later build"
                ));
            }
        };
        read.map_err(|_| damaged())
    }

    fn from_earlier<E: Field + Into<Entry>>(bytes: &[u8]) -> Result<Self> {
        let (round, entries) = <(u32, Vec<E>)>::from_bytes(bytes)?;
        Ok(Self { round, members: entries.into_iter().map(E::into).collect(), match_id: None })
    }
}
