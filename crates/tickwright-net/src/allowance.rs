//! A rate, with a burst.

use tickwright_core::math;

/// A token bucket, which starts full.
pub struct Allowance {
    per_second: f64,
    most: f64,
    left: f64,
    counted_at: f64,
}

impl Allowance {
    pub fn new(per_second: f64, most: f64) -> Self {
        Self { per_second, most, left: most, counted_at: 0.0 }
    }

    /// Takes an amount if there is that much, and says whether there was.
    pub fn spend(&mut self, now: f64, amount: f64) -> bool {
        let earned = (now - self.counted_at) * self.per_second;
        self.counted_at = now;
        // It has more than the most only by a grant.
        self.left = (self.left + earned).clamp(0.0, math::max(self.most, self.left));
        let can = amount <= self.left;
        self.left -= if can { amount } else { 0.0 };
        can
    }

    /// Lets so many seconds' worth be spent at once, even if that is more than a burst. Grants do not
    /// add up.
    pub fn grant(&mut self, seconds: f64) {
        self.left = math::max(self.left, self.per_second * seconds);
    }
}
