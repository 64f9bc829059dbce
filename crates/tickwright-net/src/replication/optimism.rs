//! Choosing which baseline an update is against.
//!
//! Against the acknowledged baseline, every change goes again in each update for a whole round trip. That
//! costs several times the bytes, and in return a lost update costs nothing but itself. Against all that
//! has been sent, each change goes once. But after a loss the client can read nothing more, until the
//! server has noticed and gone back to the acknowledged baseline. That is a pause of about a round trip.
//!
//! So the server is *optimistic* only where it gains much and risks little: when updates are not tiny, and
//! none has been lost for a long while. Only a game that states a precision makes that trade at all.

use tickwright_core::__replication::Layout;

use super::Ack;
use super::baseline::Against;
use crate::limits;

/// So many updates in a row have to have arrived at first, and so many after one has not.
const FIRST_PROBATION: u64 = 16;
const PROBATION: u64 = 1024;
/// With no new acknowledgement for so many updates, the client is taken to have lost one.
const MOST_UNANSWERED: u32 = 2;
/// Optimism begins when updates average so many bytes. It shrinks them, so it ends only far below that.
const WORTHWHILE_BYTES: f64 = 128.0;
const NEGLIGIBLE_BYTES: f64 = 24.0;

pub struct Optimism {
    against: Against,
    /// How many more updates have to arrive before the link is trusted.
    probation: u64,
    /// The first few may get to a client before it is ready for them, which says nothing of the link.
    has_any_arrived: bool,
    /// How many updates have been made since an acknowledgement came.
    unanswered: u32,
    /// Of about the last eight updates.
    mean_bytes: f64,
}

impl Default for Optimism {
    fn default() -> Self {
        Self {
            against: Against::Acknowledged,
            probation: FIRST_PROBATION,
            has_any_arrived: false,
            unanswered: 0,
            mean_bytes: 0.0,
        }
    }
}

impl Optimism {
    /// What the last update was against, unless that has since proved wrong.
    pub fn against(&self) -> Against {
        self.against
    }

    /// Notes what an acknowledgement says of an update.
    pub fn note_answer(&mut self, ack: Ack, update: u64) {
        self.unanswered = 0;
        if ack.has(update) {
            self.has_any_arrived = true;
            self.probation = self.probation.saturating_sub(1);
        } else if self.has_any_arrived {
            self.probation = PROBATION;
            self.against = Against::Acknowledged;
        }
    }

    /// Chooses for the next update, when so many are in flight.
    pub fn choose(&self, layout: &Layout, in_flight: usize) -> Against {
        if layout.precisions().is_empty() {
            return Against::Acknowledged;
        }
        let is_worthwhile = match self.against {
            Against::Acknowledged => in_flight > 0 && self.mean_bytes >= WORTHWHILE_BYTES,
            Against::Sent => self.mean_bytes >= NEGLIGIBLE_BYTES,
        };
        // The last update that there is room for is repeated until it arrives, and so has to be readable.
        let has_room = (in_flight as u64) < limits::UPDATES_IN_FLIGHT / 2;
        let is_trusted = self.probation == 0 && self.unanswered <= MOST_UNANSWERED;
        if is_worthwhile && has_room && is_trusted { Against::Sent } else { Against::Acknowledged }
    }

    pub fn note_sent(&mut self, against: Against, bytes: usize) {
        self.against = against;
        self.unanswered = self.unanswered.saturating_add(1);
        self.mean_bytes += (bytes as f64 - self.mean_bytes) / 8.0;
    }
}
