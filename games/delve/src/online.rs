//! How the game is sent and hosted. None of it changes a tick.

use tickwright::navigation::{Agent, Route, Stride};
use tickwright::net::Hosting;
use tickwright::physics2d::{TopDown, Velocity};
use tickwright::prelude::*;

use crate::monsters::{Crown, Monster};
use crate::{SEATS, heroes, weapons};

/// A player is sent the monsters within so many tiles of their hero, each way. The camera shows no more.
pub const VIEW: f64 = 24.0;

/// What a client is sent in state sync, and what it predicts.
pub fn sharing(rules: Rules) -> Rules {
    rules
        .owned_by(|hero: &heroes::Hero| hero.seat)
        .owned_by(|shooter: &weapons::FiredBy| shooter.0)
        .predict_owned()
        .transform_precision(0.06, 0.05)
        .precision::<Velocity>(0.5)
        .precision::<TopDown>(0.5)
        .server_only::<Agent>()
        .server_only::<Route>()
        .server_only::<Stride>()
        .visible_if(is_in_view)
}

/// How it is hosted.
pub fn hosting(hosting: Hosting) -> Hosting {
    // Far monsters are left out to save bytes. They are no secret, so input sync will do too.
    let hosting = hosting.waive_hiding().spectators_see_all();
    // Events and acknowledgements come on top of the budget for state.
    hosting.seats(SEATS).stand_in_after(3.0).send_every(3).bandwidth(56_000)
}

/// Whether a seat is sent an entity in state sync. Only monsters are many enough to be worth hiding.
fn is_in_view(world: &World, seat: Seat, entity: Entity) -> bool {
    if world.get::<Monster>(entity).is_none() || world.get::<Crown>(entity).is_some() {
        return true;
    }
    let hero = world.entity_of(seat).and_then(|hero| world.get::<Transform>(hero));
    let Some((hero, own)) = hero.zip(world.get::<Transform>(entity)) else { return false };
    (hero.translation - own.translation).abs().max_element() < VIEW
}
