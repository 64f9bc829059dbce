//! Epochs: the stretches of a match in which the simulation only goes forwards.
//!
//! All that a client holds is built on what it was sent before: a delta on its baseline, or a tick on
//! the tick before. That stops being true when the server switches to another level, or its simulation
//! is rewound or run by someone else. The server then begins a new epoch, and every client loads the
//! state again. Unreliable messages and commands carry their epoch's number, so one that was on its way across the
//! change is known for what it is.
//!
//! The host can get at the simulation without the server's knowing. So the server notes where it last
//! left it, and looks whether it is still there.

use tickwright_core::Simulation;

pub struct Epoch {
    number: u32,
    /// Where the server last left the simulation.
    tick: u64,
    rewinds: u64,
}

impl Epoch {
    /// An epoch that begins where a simulation now is.
    pub fn new(number: u32, simulation: &Simulation) -> Self {
        Self { number, tick: simulation.tick(), rewinds: simulation.metrics().rewinds }
    }

    pub fn next(&self, simulation: &Simulation) -> Self {
        Self::new(self.number.wrapping_add(1), simulation)
    }

    pub fn number(&self) -> u32 {
        self.number
    }

    /// Notes the ticks that the server itself has run. A rewind among them, to be rid of a command that
    /// made one fail, still ends the epoch.
    pub fn follow_ticks(&mut self, simulation: &Simulation) {
        self.tick = simulation.tick();
    }

    /// Whether the simulation has gone another way than the clients have been told.
    pub fn has_ended(&self, simulation: &Simulation) -> bool {
        simulation.tick() != self.tick || simulation.metrics().rewinds != self.rewinds
    }
}
