//! What a client has to tell its game.

use std::collections::VecDeque;

use tickwright_core::{Command, Seat};
use tickwright_files::Desync;

use crate::error::one_line;

/// Something that has happened to a [`Client`](crate::Client).
#[derive(Debug)]
#[non_exhaustive]
pub enum News {
    /// It has been admitted, or let back in, with these seats.
    Joined(Vec<Seat>),
    /// The server has begun sending a level, by this name.
    Loading(String),
    /// The simulation has been replaced by the server's.
    Started,
    /// The connection has been lost, and it is trying to get it back.
    Interrupted,
    /// A command will not run, or the server will never say whether it did.
    Rejected {
        /// The command.
        command: Command,
        /// The reason.
        why: String,
    },
    /// It went astray of the server, and has been put right unless the match has ended.
    Desync(Box<DesyncReport>),
}

/// Where a client went astray. In the fields the server is on the left.
#[non_exhaustive]
pub struct DesyncReport {
    /// The first bad tick, and the fields that differed by the time that the server's state came.
    pub desync: Desync,
    /// A replay of the ticks around it, with the server's hashes, as the bytes of a file. Where the
    /// fault repeats, it fails to verify at the same tick.
    pub replay: Vec<u8>,
}

impl std::fmt::Debug for DesyncReport {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.desync.fmt(f)
    }
}

/// News that nobody has asked for yet. Whatever goes wrong is logged too, in case nobody does.
#[derive(Default)]
pub struct Bulletin(VecDeque<News>);

impl Bulletin {
    pub fn post(&mut self, news: News) {
        const MOST: usize = 4096;
        /// A report holds whole states.
        const MOST_REPORTS: usize = 4;
        match &news {
            News::Rejected { why, .. } => {
                tracing::warn!("a command was rejected: {}", one_line(why));
            }
            News::Desync(report) => tracing::warn!("desynced from the server: {}", report.desync),
            _ => {}
        }
        self.0.push_back(news);
        if let Some(News::Desync(_)) = self.0.back() {
            let reports =
                self.0.iter().enumerate().filter(|(_, own)| matches!(own, News::Desync(_)));
            if let Some(oldest) = reports.map(|(at, _)| at).nth_back(MOST_REPORTS) {
                self.0.remove(oldest);
            }
        }
        self.0.drain(..self.0.len().saturating_sub(MOST));
    }

    pub fn take(&mut self) -> Option<News> {
        self.0.pop_front()
    }
}
