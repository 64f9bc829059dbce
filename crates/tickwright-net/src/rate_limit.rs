//! Rate limiting, by token buckets.
//!
//! A bucket fills at a steady rate up to its capacity, and whatever is limited spends from it. So the
//! rate bounds the long run, and the capacity bounds a burst. What a token stands for is up to the
//! owner: a byte, a datagram, a failed command or a second of waiting. A bucket reads no clock, and is
//! given the time in seconds on its owner's.

use tickwright_core::math;

/// A token bucket, which starts full.
pub struct TokenBucket {
    tokens_per_second: f64,
    capacity: f64,
    tokens: f64,
    filled_at: f64,
}

impl TokenBucket {
    pub fn new(tokens_per_second: f64, capacity: f64) -> Self {
        Self { tokens_per_second, capacity, tokens: capacity, filled_at: 0.0 }
    }

    /// Takes so many tokens if there are that many, and says whether there were.
    pub fn spend(&mut self, now: f64, tokens: f64) -> bool {
        self.fill(now);
        let has_enough = tokens <= self.tokens;
        if has_enough {
            self.tokens -= tokens;
        }
        has_enough
    }

    /// Whether there are so many tokens. None is taken.
    pub fn has(&mut self, now: f64, tokens: f64) -> bool {
        self.fill(now);
        tokens <= self.tokens
    }

    /// Whether it is as it began, so that nothing is lost by forgetting it.
    pub fn is_full(&mut self, now: f64) -> bool {
        self.has(now, self.capacity)
    }

    fn fill(&mut self, now: f64) {
        let earned = (now - self.filled_at) * self.tokens_per_second;
        // It holds more than its capacity only after a grant, which is not taken back.
        let most = math::max(self.capacity, self.tokens);
        self.tokens = (self.tokens + earned).clamp(0.0, most);
        self.filled_at = now;
    }

    /// Lets so many seconds' worth be spent at once, even if that is more than its capacity. Grants do
    /// not add up.
    pub fn grant(&mut self, seconds: f64) {
        self.tokens = math::max(self.tokens, self.tokens_per_second * seconds);
    }
}
