//! Time as the rules see it: ticks, their rate and stages, timers, and idleness.

mod idle;
mod rate;
mod stage;
mod tick;
mod timer;

pub use idle::Idle;
pub use rate::TickRate;
pub use stage::Stage;
pub use tick::Tick;
pub use timer::Timer;
