//! Noticing that a queue overflows, where it is too short to delay anything.
//!
//! Loss is the only sign then, and a poor wireless link loses packets however few are sent. So a link with no
//! limit takes only very heavy loss for congestion. Right after a cut it is sending less than the path
//! carries, so what it loses then is the path's own *background* loss. From there on it takes any loss that
//! is well above that.

use tickwright_core::math;

use super::{CRUISING_SHARE, Verdict};
use crate::link::receipt::Delivery;

/// Loss is measured over at least so much time and so many packets.
const WINDOW_SECONDS: f64 = 1.0;
const WINDOW_PACKETS: u64 = 32;
/// The share of the bytes that a link with no limit may lose.
const HEAVY_LOSS: f64 = 0.45;
/// A cut has helped if it leaves no more than this much of the loss.
const HELPED_SHARE: f64 = 0.7;
/// A path is taken to lose no more than this of itself, when its capacity is worked out.
const MOST_DISCOUNTED_LOSS: f64 = 0.5;

#[derive(Default)]
pub struct OverflowDetector {
    window: Delivery,
    /// Packets that were sent before this are left out.
    cut_at: f64,
    /// The loss that a cut was made for, until it is known whether that has helped.
    loss_at_cut: Option<f64>,
    background_loss: f64,
}

impl OverflowDetector {
    pub fn add_delivery(&mut self, delivery: &Delivery, sent_at: f64) {
        if sent_at > self.cut_at {
            self.window.add(delivery);
        }
    }

    /// A delivery with only the loss that is not the path's own.
    pub fn discount(&self, delivery: &Delivery) -> Delivery {
        delivery.without_loss(math::min(self.background_loss, MOST_DISCOUNTED_LOSS))
    }

    /// Whether it has yet to see what comes of a cut of its own.
    pub fn is_trying_a_cut(&self) -> bool {
        self.loss_at_cut.is_some()
    }

    pub fn note_cut(&mut self, now: f64) {
        self.window = Delivery::default();
        self.cut_at = now;
    }

    /// Ends the window if it is long enough, and says what follows from it, if anything does.
    pub(super) fn judge(&mut self, has_limit: bool) -> Option<Verdict> {
        if self.window.seconds < WINDOW_SECONDS || self.window.packets < WINDOW_PACKETS {
            return None;
        }
        let window = std::mem::take(&mut self.window);
        let loss = window.lost_share();
        if let Some(loss_at_cut) = self.loss_at_cut.take() {
            self.background_loss = loss;
            return (loss > HELPED_SHARE * loss_at_cut).then_some(Verdict::Mistaken);
        }
        if loss > self.tolerated_loss(has_limit) {
            self.loss_at_cut = Some(loss);
            let capacity = window.bytes_per_second();
            let sent = window.sent_bytes_per_second();
            return Some(Verdict::Congested { capacity, share: CRUISING_SHARE, sent });
        }
        // A link with a limit keeps passing it a little, and what it loses by that must not be got used to.
        if !has_limit || loss < self.background_loss {
            self.background_loss = (self.background_loss + loss) / 2.0;
        }
        None
    }

    /// The margin is for chance, in a window of few packets.
    fn tolerated_loss(&self, has_limit: bool) -> f64 {
        let above_background = 1.5 * self.background_loss + 0.1;
        if has_limit { above_background } else { math::max(above_background, HEAVY_LOSS) }
    }
}
