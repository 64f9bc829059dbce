//! Checkpoints: saves that also say who has which seat.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::thread::JoinHandle;

use tickwright_core::{Field, Result};
use tickwright_files::__network::write_privately;
use tickwright_files::Save;

use super::member::{Member, Presence, Standing};
use super::{Hosting, Server};
use crate::error::error;

/// The key of the roster in a save's envelope. `docs/formats.md` has its form.
pub const ROSTER: &str = "tickwright.roster";
const ROSTER_VERSION: u32 = 1;

/// The round, and each member with a seat by its ticket, with whether it may come back.
type Roster = (u32, Vec<(u128, Standing, bool)>);

pub struct Checkpoints {
    path: PathBuf,
    every: f64,
    due_at: f64,
    writer: Option<JoinHandle<()>>,
}

impl Checkpoints {
    pub fn new(path: PathBuf, every: f64) -> Self {
        Self { path, every, due_at: 0.0, writer: None }
    }

    pub fn make_due(&mut self) {
        self.due_at = 0.0;
    }
}

impl Drop for Checkpoints {
    fn drop(&mut self) {
        _ = self.writer.take().map(JoinHandle::join);
    }
}

/// The round, and the members, who have the grace period to come back.
pub fn read_roster(hosting: &Hosting) -> Result<(u32, BTreeMap<u128, Member>)> {
    let Some(text) = &hosting.roster else { return Ok(Default::default()) };
    let damaged = || error!(Data, "the checkpoint's list of players is damaged");
    let bytes = hex::decode(text).map_err(|_| damaged())?;
    let (version, rest) = bytes.split_first_chunk().ok_or_else(damaged)?;
    if u32::from_le_bytes(*version) != ROSTER_VERSION {
        return Err(error!(Version, "the checkpoint's list of players is from a later build"));
    }
    let (round, members) = Roster::from_bytes(rest).map_err(|_| damaged())?;
    let members = members.into_iter().map(|(ticket, standing, may_return)| {
        let presence = if may_return { Presence::Away(hosting.grace) } else { Presence::Leaving };
        (ticket, Member::new(standing, presence, hosting))
    });
    Ok((round, members.collect()))
}

/// Checkpoints.
impl Server {
    /// A save of the last boundary, from which [`Hosting::resume`](crate::Hosting::resume) gives players
    /// their seats back. It holds the secrets that let them in, so keep it from them.
    pub fn checkpoint(&mut self) -> Save {
        let seated = self.members.iter().filter(|(_, member)| !member.seats.is_empty());
        let entries = seated.map(|(ticket, member)| {
            let may_return = match member.presence {
                // A client that is told goodbye forgets its ticket.
                Presence::Here(_) => self.closing.is_none() || self.hosting.needs_token,
                Presence::Away(_) => true,
                Presence::Leaving => false,
            };
            (*ticket, member.standing.clone(), may_return)
        });
        let roster: Roster = (self.round, entries.collect());
        let mut save = Save::new(&mut self.simulation);
        save.custom_mut().insert(ROSTER.into(), hex::encode((ROSTER_VERSION, roster).to_bytes()));
        save
    }

    /// Starts writing one, if that is due and the last is done. One that fails is logged.
    pub(super) fn keep_checkpoint(&mut self) {
        let is_free = |own: &Checkpoints| own.writer.as_ref().is_none_or(JoinHandle::is_finished);
        let Some(mut own) = self.checkpoints.take_if(|own| self.now >= own.due_at && is_free(own))
        else {
            return;
        };
        let (save, path) = (self.checkpoint(), own.path.clone());
        let write = move || {
            write_privately(&save, &path)
                .unwrap_or_else(|error| tracing::error!("a checkpoint failed: {error}"));
        };
        own.writer = std::thread::Builder::new()
            .name("checkpoint".into())
            .spawn(write)
            .inspect_err(|cause| tracing::error!("a checkpoint failed: {cause}"))
            .ok();
        own.due_at = self.now + own.every;
        self.checkpoints = Some(own);
    }

    pub(super) fn write_last_checkpoint(&mut self) -> Result {
        // Dropping them waits for the one that is being written.
        let path = self.checkpoints.take().map(|own| own.path.clone());
        path.map_or(Ok(()), |path| write_privately(&self.checkpoint(), &path))
    }
}
