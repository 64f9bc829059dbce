//! Keeping the evidence of a desync.

use super::Game;
use super::report::remark;
use crate::Session;
use crate::net::DesyncReport;
use crate::user_files::{Readers, write_numbered};

/// A game that desyncs again and again must not fill the disk.
const MOST_REPORTS: u64 = 3;

/// Writes a report, with its replay beside it, in the present folder. They replace nothing, and
/// since they hold the state, only their owner can read them.
pub fn keep(game: &Game, session: &Session, DesyncReport { desync, replay, .. }: &DesyncReport) {
    if session.stats().client.is_some_and(|stats| stats.desyncs > MOST_REPORTS) {
        return;
    }
    let name = format!("{}-desync-{}.txt", game.name, desync.tick);
    let write = || {
        let path = write_numbered(name.as_ref(), Readers::Owner, format!("{desync}\n").as_bytes())?;
        write_numbered(&path.with_extension("replay"), Readers::Owner, replay).map(|_| path)
    };
    match write() {
        Ok(path) => remark(format_args!(
            "The desync's report is {}, with a replay beside it.",
            path.display()
        )),
        Err(cause) => remark(format_args!("warning: cannot write {name}: {cause}")),
    }
}
