//! Choosing which baseline an update is against.
//!
//! Against the acknowledged baseline, every change goes again in each update for a whole round trip. That
//! costs several times the bytes, and in return a lost update costs nothing but itself. Against all that
//! has been sent, each change goes once. But after a loss the client can read nothing more, until the
//! server has noticed and gone back to the acknowledged baseline. That is a pause of about a round trip.
//!
//! So the server is *optimistic* only where it gains much and risks little. Updates must not be tiny, and
//! only a game that states a precision makes that trade at all. The rest depends on the link:
//!
//! | Lately the link has | Updates are against | And are sent |
//! |---|---|---|
//! | lost nothing | all that was sent | once |
//! | lost a little | all that was sent | *guarded*: with a copy or a spare shard, so that one loss is made good |
//! | lost much, or a guarded update | what was acknowledged | once |

use tickwright_core::__replication::Layout;

use super::Ack;
use super::baseline::Against;
use crate::limits;

/// So many updates in a row have to have arrived, at first and after a loss.
const SHORT_PROBATION: u64 = 16;
/// For so many updates a loss is remembered.
const LONG_MEMORY: u64 = 1024;
/// On a link that loses a greater share of its packets, a guard would fail too often.
const MOST_GUARDED_LOSS: f64 = 0.05;
/// With fewer updates in flight, the acknowledged baseline costs no more than a guard.
const FEWEST_GUARDED_IN_FLIGHT: usize = 2;
/// With no new acknowledgement for so many updates, the client is taken to have lost one.
const MOST_UNANSWERED: u32 = 2;
/// Optimism begins when updates average so many bytes. It shrinks them, so it ends only far below that.
const WORTHWHILE_BYTES: f64 = 128.0;
const NEGLIGIBLE_BYTES: f64 = 24.0;

pub struct Optimism {
    against: Against,
    /// How many more updates have to arrive before the link is trusted.
    probation: u64,
    /// For how many more updates optimism needs a guard.
    wariness: u64,
    /// The first of the updates that have all been guarded, up to the last.
    guarded_since: Option<u64>,
    /// The first few may get to a client before it is ready for them, which says nothing of the link.
    has_any_arrived: bool,
    /// How many updates have been made since an acknowledgement came.
    unanswered: u32,
    /// Of about the last eight updates.
    mean_bytes: f64,
}

/// The update that is about to be made.
#[derive(Clone, Copy)]
pub struct NextUpdate {
    pub number: u64,
    /// How many earlier ones have yet to be answered.
    pub in_flight: usize,
}

impl Default for Optimism {
    fn default() -> Self {
        Self {
            against: Against::Acknowledged,
            probation: SHORT_PROBATION,
            wariness: 0,
            guarded_since: None,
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
            let was_guarded = self.guarded_since.is_some_and(|first| first <= update);
            let probation = if was_guarded { LONG_MEMORY } else { SHORT_PROBATION };
            self.probation = self.probation.max(probation);
            self.wariness = LONG_MEMORY + self.probation;
            self.against = Against::Acknowledged;
            // Those in flight may be unreadable for want of this one, which is no fault of their guards.
            self.guarded_since = None;
        }
    }

    /// Decides whether the next update is guarded, on a link that loses this share of its packets.
    pub fn choose_guard(&mut self, layout: &Layout, next: NextUpdate, loss: f64) -> bool {
        self.wariness = self.wariness.saturating_sub(1);
        if loss > 0.0 {
            self.wariness = self.wariness.max(LONG_MEMORY);
        }
        // Guarding begins with the short probation, since optimism counts on those updates too.
        let may_trust_soon = self.probation <= SHORT_PROBATION && loss <= MOST_GUARDED_LOSS;
        let is_far = self.guarded_since.is_some() || next.in_flight >= FEWEST_GUARDED_IN_FLIGHT;
        let is_guarded =
            self.wariness > 0 && may_trust_soon && is_far && self.is_worthwhile(layout, next);
        self.guarded_since = is_guarded.then(|| self.guarded_since.unwrap_or(next.number));
        is_guarded
    }

    /// Chooses the baseline of the next update.
    pub fn choose(&self, layout: &Layout, next: NextUpdate) -> Against {
        // The last update that there is room for is repeated until it arrives, and so has to be readable.
        let has_room = (next.in_flight as u64) < limits::UPDATES_IN_FLIGHT / 2;
        let is_safe = self.wariness == 0 || self.guarded_since.is_some();
        let is_trusted = self.probation == 0 && self.unanswered <= MOST_UNANSWERED && is_safe;
        if self.is_worthwhile(layout, next) && has_room && is_trusted {
            Against::Sent
        } else {
            Against::Acknowledged
        }
    }

    fn is_worthwhile(&self, layout: &Layout, next: NextUpdate) -> bool {
        let is_large = match self.against {
            Against::Acknowledged => next.in_flight > 0 && self.mean_bytes >= WORTHWHILE_BYTES,
            Against::Sent => self.mean_bytes >= NEGLIGIBLE_BYTES,
        };
        is_large && !layout.precisions().is_empty()
    }

    pub fn note_sent(&mut self, against: Against, bytes: usize) {
        self.against = against;
        self.unanswered = self.unanswered.saturating_add(1);
        self.mean_bytes += (bytes as f64 - self.mean_bytes) / 8.0;
    }
}
