//! Notices: the messages that are for one client alone, and have to outlast its link.
//!
//! A notice rejects one of the client's commands, or brings it an event from `Server::tell`. A link is
//! reliable only while it lasts, so notices are numbered, and the latest are kept. A client that comes
//! back says which it heard last, and is sent the rest again.

use std::collections::VecDeque;

use crate::limits;
use crate::protocol::ToClient;

#[derive(Default)]
pub struct Notices {
    /// The oldest comes first.
    kept: VecDeque<Notice>,
    /// The sum of their messages' lengths.
    bytes: usize,
    last_number: u64,
}

struct Notice {
    number: u64,
    message: Vec<u8>,
}

impl Notices {
    /// Keeps a notice, which is given its number, and gives its message.
    pub fn push(&mut self, notice: impl FnOnce(u64) -> ToClient) -> &[u8] {
        // Room is made first, so that the new one is kept however large it is.
        while self.bytes > limits::REJECTION_BYTES
            && let Some(oldest) = self.kept.pop_front()
        {
            self.bytes -= oldest.message.len();
        }
        self.last_number = self.last_number.saturating_add(1);
        let message = notice(self.last_number).encode();
        self.bytes += message.len();
        self.kept.push_back(Notice { number: self.last_number, message });
        &self.kept[self.kept.len() - 1].message
    }

    /// The messages for a client that has come back, and last heard the notice with this number.
    pub fn resume_after(&mut self, last_heard: u64) -> impl Iterator<Item = &[u8]> {
        // A server that has been restarted has lost count.
        self.last_number = self.last_number.max(last_heard);
        let unheard = self.kept.iter().filter(move |notice| notice.number > last_heard);
        unheard.map(|notice| notice.message.as_slice())
    }
}
