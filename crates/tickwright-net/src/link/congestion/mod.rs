//! Congestion control: finding how fast a link may send.
//!
//! A game mostly sends far less than its path can carry, and wants a sudden burst to go at once. So a link
//! has no limit until there is a sign that it has passed the path's capacity. The limit is then *cut* to
//! below the rate at which the peer was getting bytes, until any queue has drained. From there it grows,
//! slowly at first and then faster, until there is another sign or it is no longer in the way.
//!
//! The signs can have other causes: a longer route, somebody else's download, a noisy radio. So every cut
//! is also an experiment. One that does not help is undone, and what was seen is taken as the path's own.
//!
//! Trouble that passes by itself makes a cut seem to have helped. And a sender that had little to send, which
//! BBR calls *application-limited*, has learned only that the path carries that little. So a cut is
//! *provisional* unless the sender was pressing on a limit. It is undone when the queue has gone, if the sender
//! had not outrun the path by much, and otherwise once the rate that it was made for goes through again.
//!
//! | File | Job |
//! |---|---|
//! | this one | the limit |
//! | `queueing.rs` | the first sign: round trips that grow, as packets wait in a queue |
//! | `overflow.rs` | the second: heavy loss, where the queue is too short to show |
//! | `pacer.rs` | keeping to the limit |

mod overflow;
mod pacer;
mod queueing;

use tickwright_core::math;

use self::overflow::OverflowDetector;
pub use self::pacer::Pacer;
use self::queueing::QueueDetector;
use super::receipt::Feedback;

/// No limit is lower than this, in bytes a second.
const LEAST_LIMIT: f64 = 4000.0;
/// With so long between two packets' coming, the link was down or an end stood still. That says nothing
/// of the path's capacity.
const OUTAGE_SECONDS: f64 = 0.4;

/// The share of the capacity that the limit is set to when there is no queue to drain.
const CRUISING_SHARE: f64 = 0.9;
/// The limit grows by a share of itself in each clear round. That share is itself multiplied each time.
const FIRST_GROWTH: f64 = 0.015;
const ACCELERATION: f64 = 1.2;
const MOST_GROWTH: f64 = 0.5;
/// A sender that has less than this share of a rate to send does not put that rate to the test.
const USED_SHARE: f64 = 1.0 / 3.0;

/// One rate is well above another if it is so many times as high. A round measures them only roughly.
const HEADROOM: f64 = 1.5;
/// A sign that is back so soon after a provisional cut was undone is the sender's own doing.
const RELAPSE_SECONDS: f64 = 1.0;

/// What a detector makes of the latest packets. Rates are in bytes a second.
enum Verdict {
    /// Nothing is wrong, and bytes went and came at these rates.
    Clear { sent: f64, delivered: f64 },
    /// Of what was `sent` the path carries no more than `capacity`. For now only a share of that should go.
    Congested { sent: f64, capacity: f64, share: f64 },
    /// The queue has gone.
    Drained { capacity: f64 },
    /// Sending less has made no difference.
    Mistaken,
}

/// A cut that was made while no limit held the sender back. Rates are in bytes a second.
struct ProvisionalCut {
    limit_before: Option<f64>,
    /// The rate that seemed to be too much.
    sent: f64,
    /// Whether the sign has come a second time, so that it takes more than a drained queue to undo the cut.
    has_relapsed: bool,
}

pub struct CongestionControl {
    /// In bytes a second.
    limit: Option<f64>,
    /// What a mistaken cut is undone to.
    limit_before_cut: Option<f64>,
    provisional: Option<ProvisionalCut>,
    /// When a provisional cut was last undone.
    undone_at: f64,
    /// A limit above this is dropped, unless it is being used.
    ample_limit: f64,
    growth: f64,
    /// Only packets that were sent since then can show what came of the limit's last growth.
    grown_at: f64,
    /// When the latest packet that has been heard of was sent.
    heard_until: f64,
    queue: QueueDetector,
    overflow: OverflowDetector,
}

impl CongestionControl {
    /// For a link that is not expected to send more than so many bytes in a second.
    pub fn new(ample_limit: f64) -> Self {
        Self {
            limit: None,
            limit_before_cut: None,
            provisional: None,
            undone_at: f64::NEG_INFINITY,
            ample_limit,
            growth: FIRST_GROWTH,
            grown_at: 0.0,
            heard_until: 0.0,
            queue: QueueDetector::default(),
            overflow: OverflowDetector::default(),
        }
    }

    /// The most bytes to send in a second, if there is a limit.
    pub fn limit(&self) -> Option<f64> {
        self.limit
    }

    pub fn observe(&mut self, feedback: &Feedback) {
        self.queue.add_round_trip(feedback.round_trip_seconds);
        let Some(delivery) = &feedback.delivery else { return };
        self.heard_until = feedback.sent_at;
        if delivery.seconds < OUTAGE_SECONDS {
            self.queue.add_delivery(&self.overflow.discount(delivery), feedback);
            self.overflow.add_delivery(delivery, feedback.sent_at);
        }
    }

    /// Acts on what has been observed. Receipts that waited for us make their round trips seem long, so
    /// this is for when all that have come have been taken in.
    pub fn update(&mut self, now: f64) {
        let was_draining = self.queue.is_draining();
        if let Some(verdict) = self.queue.judge(now) {
            self.follow(verdict, was_draining, now);
        }
        if !self.queue.is_draining()
            && let Some(verdict) = self.overflow.judge(self.limit.is_some())
        {
            self.follow(verdict, false, now);
        }
    }

    fn follow(&mut self, verdict: Verdict, was_draining: bool, now: f64) {
        match verdict {
            Verdict::Clear { sent, delivered } => {
                self.undo_needless_cut(sent, now);
                self.grow(delivered, now);
            }
            Verdict::Congested { sent, capacity, share } => {
                if !was_draining {
                    self.begin_cut(sent, now);
                }
                self.set_limit(capacity * share, now);
                self.overflow.note_cut(now);
            }
            Verdict::Drained { capacity } => self.end_drain(capacity, now),
            Verdict::Mistaken => self.limit = self.limit_before_cut,
        }
    }

    /// Notes how to undo the cut that is about to be made, of a sender that has been going at this rate.
    fn begin_cut(&mut self, sent: f64, now: f64) {
        let has_relapsed = self.heard_until - self.undone_at < RELAPSE_SECONDS;
        // Otherwise one needless cut would be undone only to the one before it.
        self.undo_needless_cut(sent, now);
        self.limit_before_cut = self.limit;
        if self.is_well_within_limit(sent) {
            self.provisional =
                Some(ProvisionalCut { limit_before: self.limit, sent, has_relapsed });
        } else if let Some(earlier) = &mut self.provisional {
            earlier.has_relapsed = true;
        }
    }

    fn end_drain(&mut self, capacity: f64, now: f64) {
        self.set_limit(capacity * CRUISING_SHARE, now);
        // If the path is to blame after all, a sender that hardly outruns it builds the next queue slowly.
        let is_cheap_to_retry = |cut: &ProvisionalCut| {
            !cut.has_relapsed && cut.sent < HEADROOM * math::max(capacity, LEAST_LIMIT)
        };
        if self.provisional.as_ref().is_some_and(is_cheap_to_retry) {
            self.undo_provisional_cut(now);
        }
    }

    /// Undoes a provisional cut if the limit stops neither the rate that it was made for, nor this one.
    fn undo_needless_cut(&mut self, sent: f64, now: f64) {
        let Some(cut) = &self.provisional else { return };
        if self.is_well_within_limit(math::max(cut.sent, sent)) && !self.overflow.is_trying_a_cut()
        {
            self.undo_provisional_cut(now);
        }
    }

    fn undo_provisional_cut(&mut self, now: f64) {
        let Some(cut) = self.provisional.take() else { return };
        // The limit may have grown past the old one.
        self.limit = self.limit.zip(cut.limit_before).map(|(new, old)| math::max(new, old));
        self.undone_at = now;
    }

    fn is_well_within_limit(&self, sent: f64) -> bool {
        self.limit.is_none_or(|limit| limit > HEADROOM * sent)
    }

    fn set_limit(&mut self, limit: f64, now: f64) {
        self.limit = Some(math::max(limit, LEAST_LIMIT));
        self.growth = FIRST_GROWTH;
        self.grown_at = now;
    }

    fn grow(&mut self, delivered: f64, now: f64) {
        let Some(limit) = self.limit else { return };
        if self.heard_until < self.grown_at || self.overflow.is_trying_a_cut() {
            return;
        }
        self.grown_at = now;
        // A limit that is not used has not been tried, and only creeps up.
        let is_used = delivered > USED_SHARE * limit;
        if is_used {
            self.limit = Some(limit * (1.0 + self.growth));
            self.growth = math::min(self.growth * ACCELERATION, MOST_GROWTH);
        } else if limit < self.ample_limit {
            self.limit = Some(limit * (1.0 + FIRST_GROWTH));
        } else {
            self.limit = None;
        }
    }
}
