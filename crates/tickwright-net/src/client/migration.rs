//! Host migration in a client: following another host, voting for one, and becoming one.
//!
//! To a client a new host is a server that has restarted: it shows its ticket, gets its seats back, loads the
//! state, and sends again the commands that have not run. `protocol/succession.rs` has the rules of an
//! election, and the [`Room`](crate::Room) is what talks to the hub.

use tickwright_core::{Field, Result, Simulation};

use super::epoch::{Epoch, Syncing};
use super::input_sync::Heir;
use super::loading::{Loading, LoadingState};
use super::{Client, News};
use crate::error::error;
use crate::protocol::ToServer;
use crate::protocol::succession::{Ballot, Progress, VOTE_WITHIN_SECONDS};
use crate::server::Takeover;
use crate::{Farewell, Reason};

/// It is there only in a room.
#[derive(Default)]
pub struct Migration {
    /// The term of the host that the client is following, and of the one that its state is from.
    host_term: u32,
    state_term: u32,
    /// How many votes an election takes, once a host has made the client a successor.
    quorum: Option<u16>,
    /// Whether the host has said goodbye, for another to take over.
    has_host_left: bool,
}

impl Migration {
    pub fn note_loaded(&mut self) {
        self.state_term = self.host_term;
    }
}

/// What a room asks of its client.
impl Client {
    /// Drops any link without a word, and asks for one from the host of this term.
    pub(crate) fn follow_host(&mut self, term: u32) {
        let migration = self.migration.get_or_insert_default();
        migration.host_term = term;
        migration.has_host_left = false;
        self.unacked.commands.keep_acknowledged();
        self.abandon_link();
    }

    /// Drops any link without a word. The client's seats stay its own.
    pub(crate) fn abandon_link(&mut self) {
        self.connection.abandon_link();
        self.lose_link();
    }

    /// How long it is since anything came from a host, on any link.
    pub(crate) fn host_silence_seconds(&self) -> f64 {
        self.now - self.connection.heard_at
    }

    pub(crate) fn has_host_left(&self) -> bool {
        self.migration.as_ref().is_some_and(|migration| migration.has_host_left)
    }

    /// Its vote, if it could take over.
    pub(crate) fn ballot(&self) -> Option<Ballot> {
        let migration = self.migration.as_ref()?;
        let Epoch { start, sync: Syncing::Inputs(sync), .. } = self.epoch.as_ref()? else {
            return None;
        };
        if sync.heir().inheritance().is_none() || self.host_silence_seconds() > VOTE_WITHIN_SECONDS
        {
            return None;
        }
        let progress = Progress {
            is_sound: sync.desync_tick().is_none(),
            term: migration.state_term,
            epoch: start.epoch,
            tick: sync.received_ticks(),
        };
        // A host that has said goodbye is not running, so one vote is enough.
        let quorum = if migration.has_host_left { 1 } else { migration.quorum? };
        Some(Ballot { progress, quorum })
    }

    /// What a server needs to go on from the last tick that has come here.
    pub(crate) fn take_over(&mut self, sim: &mut Simulation) -> Result<Takeover> {
        let unable = || error!(Network, "this player does not have the match, and cannot host it");
        let Some(Epoch { start, sync: Syncing::Inputs(sync), .. }) = &mut self.epoch else {
            return Err(unable());
        };
        sync.finish(sim, &mut self.unacked)?;
        let mut state = sim.snapshot();
        state.drop_pending();
        let inheritance = sync.heir().inheritance().ok_or_else(unable)?.clone();
        if let Some(migration) = &mut self.migration {
            // A host does not count its own player among those who may vote.
            migration.quorum = None;
        }
        Ok(Takeover {
            simulation: self.joining.server_setup_for(start)?.restore(&state)?,
            start: start.clone(),
            inheritance,
            events: sync.heir().events(),
        })
    }

    pub(crate) fn announce_new_host(&mut self, is_here: bool) {
        self.news.post(News::NewHost { is_here });
    }

    /// Stops the client for good, for a reason that only its room knows.
    pub(crate) fn give_up(&mut self, sim: &mut Simulation, farewell: Farewell) -> Result {
        self.end(sim, farewell)
    }
}

/// What the host says.
impl Client {
    /// In a room, a host that leaves is not the end of the match. It gives back any other farewell.
    pub(super) fn outlive_host(&mut self, farewell: Farewell) -> Result<(), Farewell> {
        match &mut self.migration {
            Some(migration) if farewell.reason == Reason::HostGone => {
                migration.has_host_left = true;
                self.connection.say_goodbye();
                self.abandon_link();
                Ok(())
            }
            _ => Err(farewell),
        }
    }

    pub(super) fn read_quorum(&mut self, number: u32, votes: u16) {
        if let Some(migration) = &mut self.migration
            && let Some(link) = &mut self.connection.link
        {
            migration.quorum = Some(votes);
            link.send_reliable(&ToServer::QuorumHeard(number).to_bytes());
        }
    }

    /// What is kept beside the ticks that are coming now.
    pub(super) fn receiving_heir(&mut self) -> Option<&mut Heir> {
        match (&mut self.loading, &mut self.epoch) {
            (Some(Loading { state: LoadingState::Snapshot { ticks, .. }, .. }), _) => {
                Some(&mut ticks.heir)
            }
            (None, Some(Epoch { sync: Syncing::Inputs(sync), .. })) if self.is_current => {
                Some(sync.heir_mut())
            }
            _ => None,
        }
    }
}
