//! What a client has to tell its game.
//!
//! The client calls nothing of the game's. It queues [`News`], and the game polls for it when it likes. A game
//! may never poll, so the queue is bounded, and drops the oldest. For the same reason, news of something going
//! wrong is logged as well.

use std::collections::VecDeque;

use tickwright_core::{Command, Seat};
use tickwright_files::Desync;

use crate::ChatLine;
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
    /// Somebody in the lobby has said something.
    Chat(ChatLine),
    /// The [room](crate::Room) has another host.
    NewHost {
        /// Whether that is this machine.
        is_here: bool,
    },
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

/// News that the game has yet to poll.
#[derive(Default)]
pub struct NewsQueue(VecDeque<News>);

impl NewsQueue {
    const MOST: usize = 4096;
    /// A report holds whole states, so far fewer of those are kept.
    const MOST_REPORTS: usize = 4;

    pub fn post(&mut self, news: News) {
        match &news {
            News::Rejected { why, .. } => {
                tracing::warn!("a command was rejected: {}", one_line(why));
            }
            News::Desync(report) => {
                tracing::warn!("desynced from the server: {}", report.desync);
                self.make_room_for_a_report();
            }
            _ => {}
        }
        if self.0.len() == Self::MOST {
            self.0.pop_front();
        }
        self.0.push_back(news);
    }

    pub fn take(&mut self) -> Option<News> {
        self.0.pop_front()
    }

    fn make_room_for_a_report(&mut self) {
        let is_report = |news: &News| matches!(news, News::Desync(_));
        let reports = self.0.iter().filter(|news| is_report(news)).count();
        if reports >= Self::MOST_REPORTS
            && let Some(oldest) = self.0.iter().position(is_report)
        {
            self.0.remove(oldest);
        }
    }
}
