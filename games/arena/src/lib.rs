//! Arena: two teams run, jump and shoot, and shove a ball and crates into each other's goals.
//!
//! | Module | Shows |
//! |---|---|
//! | [`pitch`] | classes for a level's markers, bodies, sensors |
//! | [`runners`] | inputs, a character controller, seats |
//! | [`shots`] | casts, lag compensation, timers |
//! | [`lobby`] | telling people from bots |
//! | [`score`] | triggers, phases, the next level |
//! | [`controls`] | actions and bindings |
//! | [`sounds`] | audio from predicted events |
//! | `front` | a sky and a sun, a camera that follows, a HUD, effects |
//! | [`bot`] | a player with only a person's inputs, a navigation mesh, neighbours |

pub mod bot;
pub mod controls;
#[cfg(feature = "window")]
pub mod front;
pub mod lobby;
pub mod pitch;
pub mod runners;
pub mod score;
pub mod shots;
pub mod sounds;

use tickwright::engine::Scenery;
use tickwright::navigation::mesh::MeshNavigation;
use tickwright::physics::{Character, Physics, Velocity};
use tickwright::prelude::*;
use tickwright::scene::Assets;

/// The most players.
pub const SEATS: u16 = 16;
/// The level that a match begins in.
pub const FIRST_LEVEL: &str = "court.toml";

/// The whole game.
pub fn rules() -> Rules {
    Rules::new()
        .game("arena")
        .plugin(Scenery::plugin)
        .plugin(Physics::new())
        .plugin(MeshNavigation::new())
        .class::<pitch::Solid>()
        .class::<pitch::Ball>()
        .class::<pitch::Crate>()
        .class::<pitch::Stack>()
        .class::<pitch::Goal>()
        .class::<pitch::Start>()
        .class::<runners::Runner>()
        .resource(score::Terms::default())
        .resource(score::Score::default())
        .resource(lobby::KickOff::At(0))
        .join_data::<runners::Name>()
        .first_phase(lobby::Lobby)
        .phase::<score::Playing>()
        .phase::<score::Aftermath>()
        .system(runners::muster)
        .never_predicted()
        .system(shots::shoot)
        .each(runners::run)
        .each(pitch::fetch_strays)
        .never_predicted()
        .on(shots::take_hit)
        .on(score::count_goal)
        .event::<runners::Jumped>()
        .event::<shots::Shot>()
        .event::<score::Scored>()
        .owned_by(|athlete: &runners::Athlete| athlete.seat)
        .predict_owned()
        .transform_precision(0.005, 0.002)
        .precision::<Velocity>(0.05)
        .precision::<Character>(0.05)
        .compensate_lag::<Transform>(0.4)
}

/// The levels, models and sounds, which the program carries. `workshop` makes them.
pub fn assets() -> Assets {
    Assets::embedded(tickwright::embed_folder!("../assets"))
}
