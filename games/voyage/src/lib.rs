//! Voyage: lift off from the Earth, land on the Moon, walk on it, and leave for another star.
//!
//! | Module | Shows |
//! |---|---|
//! | [`crew`] | ships and structures for those who join, in a phase that is always idle |
//! | [`building`] | fitting a structure to the ground |
//! | [`orders`] | commands that call the verbs |
//! | [`helmsman`] | a system that says when it is idle, so that time can be warped |
//! | [`autopilot`] | a bot that does too, and plans by conics |
//! | `front` | terrain with levels of detail, air, stars, a map |

pub mod autopilot;
pub mod building;
pub mod crew;
#[cfg(feature = "window")]
pub mod front;
pub mod helmsman;
pub mod orders;

use tickwright::prelude::*;
use tickwright::space::{Happening, Space};

/// The most players.
pub const SEATS: u16 = 8;
/// The levels, by their names.
pub const LEVELS: [(&str, &[u8]); 2] = [
    ("cape.toml", include_bytes!("../levels/cape.toml")),
    ("moon.toml", include_bytes!("../levels/moon.toml")),
];

/// The whole game.
pub fn rules() -> Rules {
    Rules::new()
        .game("voyage")
        .plugin(Space::new())
        .resource(crew::Spaceport::default())
        .component::<crew::Pilot>()
        .join_data::<crew::Name>()
        .command::<orders::Order>()
        .event::<orders::Refused>()
        .first_phase(crew::Voyage)
        .system(helmsman::steer)
        .idle(helmsman::idle)
        .on::<Happening, _>(helmsman::shut_down)
        .owned_by(|pilot: &crew::Pilot| pilot.seat)
}
