//! The client's own commands and inputs, from when the player gives them until the server is done with them.
//!
//! They are kept for two reasons. They may have to be sent again. And prediction needs them: the server's
//! latest word does not have them yet, so the client runs them again on top of it, each in its own tick.
//!
//! | File | Job |
//! |---|---|
//! | `commands.rs` | numbering commands, and keeping each until it is acknowledged |
//! | `inputs.rs` | giving each tick its inputs, and keeping those until the server has run the tick |

mod commands;
mod inputs;

pub use commands::UnackedCommands;
pub use inputs::{Holdback, UnackedInputs};

#[derive(Default)]
pub struct Unacked {
    pub commands: UnackedCommands,
    pub inputs: UnackedInputs,
}

impl Unacked {
    /// Forgets what the server is done with, once it has completed so many ticks and has run or rejected
    /// the commands up to this number.
    pub fn acknowledge(&mut self, last_command: u64, ticks: u64) {
        self.commands.acknowledge(last_command);
        self.inputs.forget_before(ticks);
    }
}
