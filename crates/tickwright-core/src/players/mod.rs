//! Players inside the world: who is in which seat, and the commands and inputs that systems read.
//!
//! The plain types that come from outside are below, in `seat.rs` and `journal/`.

mod command;
mod command_order;
mod input;
mod neutral;
mod occupant;
mod seats;

pub use command::Commands;
pub use input::{Input, Inputs};
pub(crate) use seats::Seats;
