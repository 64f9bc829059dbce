//! What a network [`Driver`](crate::Driver) of your own is made from. A game that uses
//! `tickwright::net` needs none of it.
//!
//! A driver works for any game, so it handles commands, inputs and events without knowing their
//! types: as [`Command`], [`Packed`] and [`PackedEvent`]. All three are [`State`](crate::State), and
//! so is a [`Journal`], so they can be sent as bytes.
//!
//! | To | Use |
//! |---|---|
//! | see that a peer has the same rules | [`Rules::identity`](crate::Rules::identity) |
//! | take what the local players did | [`Simulation::pending`] |
//! | check what a peer sent | [`Journal::check_from_player`], or piece by piece [`Command::check_from_player`], [`Packed::check_as_input`], [`PackedEvent::check`] |
//! | predict a remote player's input | [`Packed::stand_in`] |
//! | run a tick, predicted or real | [`Journal::new`], [`Simulation::run_journal`] |
//! | predict only some entities | [`Simulation::begin_prediction`], [`Simulation::end_prediction`] |
//! | roll back | [`Simulation::rewind_to`] |
//! | hide the jump that a rollback makes | [`Simulation::capture`], [`Smoothing`] |
//! | cancel and confirm events | [`Simulation::settle_events`], [`Simulation::confirm`] |
//! | pass events on to a peer that does not run the tick | [`Simulation::take_events`], [`Simulation::publish_event`] |
//! | go on after a player's command has failed a tick | [`Simulation::resume_without_culprit`] |
//!
//! ```
//! use tickwright_core::netcode::Packed;
//! use tickwright_core::*;
//!
//! #[derive(State, Clone)]
//! struct Throttle(i32);
//! #[derive(State, Clone)]
//! struct Distance(i32);
//!
//! fn drive(inputs: Inputs<Throttle>, mut distance: ResMut<Distance>) {
//!     distance.0 += inputs.iter().map(|input| input.0).sum::<i32>();
//! }
//!
//! let rules = Rules::new().system(drive).resource(Distance(0));
//! let mut sim = Simulation::new("road", TickRate::hz(60), rules)?;
//! let journal_of = |input| Journal::new(Vec::new(), vec![(Seat(1), input)]);
//!
//! // The remote player's input for tick 0 has come. That for tick 1 is predicted from it.
//! let first = Packed::new(&Throttle(1));
//! let predicted = first.stand_in(sim.world());
//! sim.run_journal(&journal_of(first))?;
//! sim.run_journal(&journal_of(predicted))?;
//! assert_eq!(sim.world().resource::<Distance>()?.0, 2);
//!
//! // The real one is different, so tick 1 is run again.
//! sim.rewind_to(1)?;
//! sim.run_journal(&journal_of(Packed::new(&Throttle(5))))?;
//! sim.settle_events()?;
//! assert_eq!(sim.world().resource::<Distance>()?.0, 6);
//! # Ok::<(), Error>(())
//! ```
//!
//! The example `predicting_driver` is a whole peer-to-peer driver.

mod hierarchies;
mod identity;
mod messages;
mod platforms;
mod spawns;

pub use identity::Identity;

pub use crate::events::{Audience, PackedEvent};
pub use crate::journal::SeatInputs;
pub use crate::simulation::{Blame, Capture, Correction, Culprit, Pending, Smoothing};
pub use crate::state::Packed;
#[cfg(doc)]
use crate::{Command, Journal, Simulation};
