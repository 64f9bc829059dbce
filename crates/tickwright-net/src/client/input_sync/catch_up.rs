//! How much of a backlog of the server's ticks one frame may run.
//!
//! A client that is far behind, as after loading a large state, catches up over several frames, so that its
//! game goes on drawing. Even one such frame may be longer than the server's timeout. So the budget also says
//! when to send a keep-alive from the middle of it.

use crate::limits;

pub const KEEP_ALIVES_PER_FRAME: u32 = 32;

/// What is left of a frame's work.
pub struct Budget {
    /// The server's messages, each of which is one tick and any empty ticks before it.
    messages: u32,
    /// The steps that those empty ticks take.
    steps: u32,
    messages_per_keep_alive: u32,
}

impl Budget {
    /// A little more than the most that is ever predicted, so a client that keeps up never runs out.
    pub const FRAME: Self = Self::new(limits::WINDOW_TICKS + 8, 4 * limits::WARP_BATCH_STEPS);
    /// In time warp each of the server's steps may have an input, and so a message.
    pub const FRAME_IN_WARP: Self =
        Self::new(4 * limits::WARP_BATCH_STEPS, 4 * limits::WARP_BATCH_STEPS);
    pub const UNLIMITED: Self = Self::new(u32::MAX, u32::MAX);

    const fn new(messages: u32, steps: u32) -> Self {
        Self { messages, steps, messages_per_keep_alive: messages / KEEP_ALIVES_PER_FRAME }
    }

    pub fn is_spent(&self) -> bool {
        self.messages == 0 || self.steps == 0
    }

    pub fn spend_message(&mut self) {
        self.messages -= 1;
    }

    pub fn spend_steps(&mut self, steps: u32) {
        self.steps = self.steps.saturating_sub(steps);
    }

    pub fn is_keep_alive_due(&self) -> bool {
        self.messages.is_multiple_of(self.messages_per_keep_alive)
    }
}
