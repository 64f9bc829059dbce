//! The roster as a checkpoint keeps it, so that players get their seats back after a restart.
//!
//! A checkpoint is an ordinary save, with the roster as hexadecimal text under one key of its header.
//! That has the epoch, and the [`Registration`] of each client that has seats. `docs/formats.md` gives
//! the bytes, which are a promise: every earlier version is still read.

use tickwright_core::netcode::Packed;
use tickwright_core::{Field, Result, Seat, State};

use super::client::Presence;
use super::{ClientId, Clients, Registration, RemoteClient, token_digest};
use crate::error::error;

/// The key of the roster among a save's custom fields.
pub const ROSTER_KEY: &str = "tickwright.roster";
const VERSION: u32 = 2;

/// The default is that of a server that resumes from no checkpoint.
#[derive(State, Clone, Default)]
#[state(name = "tickwright::Roster")]
pub struct SavedRoster {
    /// The number of the epoch.
    round: u32,
    members: Vec<Entry>,
}

#[derive(State, Clone)]
#[state(name = "tickwright::RosterEntry")]
struct Entry {
    ticket_digest: u128,
    standing: Registration,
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
        let ClientId(ticket_digest) = ClientId::of_ticket(old.ticket);
        let standing = Registration {
            seats: old.seats,
            token: old.token.as_deref().map(token_digest),
            has_joined: old.has_joined,
            handled: old.handled,
        };
        Self { ticket_digest, standing, may_return: old.may_return }
    }
}

impl SavedRoster {
    pub(super) fn new(epoch: u32, clients: &Clients, connected_may_return: bool) -> Self {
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
            });
        }
        Self { round: epoch, members: entries }
    }

    pub fn epoch(&self) -> u32 {
        self.round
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
            clients
                .insert(ClientId(entry.ticket_digest), RemoteClient::new(entry.standing, presence));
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
        match u32::from_le_bytes(*version) {
            1 => {
                let (epoch, entries) =
                    <(u32, Vec<EntryOfVersion1>)>::from_bytes(rest).map_err(|_| damaged())?;
                Ok(Self { round: epoch, members: entries.into_iter().map(Entry::from).collect() })
            }
            VERSION => Self::from_bytes(rest).map_err(|_| damaged()),
            _ => Err(error!(Version, "the checkpoint's list of players is from a later build")),
        }
    }
}
