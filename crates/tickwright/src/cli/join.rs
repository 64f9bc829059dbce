//! `join`.

use super::arguments::Join;
use super::players::{self, Player};
use super::report::Verdict;
use super::{Game, host, interrupt, rooms};
use crate::Result;
use crate::game::{HostSettings, Hosted, Target, bad_link};
use crate::net::{Conditions, Found, Joining};

pub(super) fn join(game: &Game, options: &Join) -> Result<Verdict> {
    if options.display.screenshot.is_some() {
        return Err("`--screenshot` is for `play` and `replay`".into());
    }
    if game.is_relayed && matches!(options.target, Some(Target::Server(_))) {
        return Err("only a room is relayed: --relay needs a code, and not an address".into());
    }
    #[cfg(feature = "window")]
    if options.bots == 1
        && let Some(venue) =
            super::window::Venue::find(game, &options.display, "a bot plays headless")
    {
        return venue.join(options);
    }
    #[cfg(not(feature = "window"))]
    super::do_without(&options.display, "a bot plays headless")?;
    if options.display.console {
        return Err("a client has a console only in a window".into());
    }
    interrupt::listen();
    let mut players = Vec::new();
    let target = match &options.target {
        Some(target) => target.clone(),
        None => find_quick_match(game, options, &mut players)?,
    };
    let later_levels = game.levels().for_hosting()?;
    while players.len() < options.bots.into() {
        players.push(Player::new(game.join(
            &target,
            joining(game, options),
            Some(later_levels.clone()),
        )?));
    }
    let while_connecting = match target {
        Target::Server(address) => format!("Waiting for the server at {address}"),
        Target::Room(code) => format!("Waiting for the room {code}"),
    };
    players::play(game, players, options.ticks, Some(while_connecting), options.json)
}

/// If there is none, the first of the players hosts one.
fn find_quick_match(game: &Game, options: &Join, players: &mut Vec<Player>) -> Result<Target> {
    match rooms::quick_match(game)? {
        Found::Room(code) => Ok(Target::Room(code)),
        Found::Server(address) => Ok(Target::Server(address)),
        Found::Nothing => {
            let levels = game.levels().for_hosting()?;
            let mut player = Player::new(game.host_room(Hosted {
                simulation: pollster::block_on(levels.first())?,
                save: None,
                joining: joining(game, options),
                settings: HostSettings { is_public: true, ..HostSettings::default() },
                later_levels: Some(levels),
            })?);
            let code = host::wait_for_code(game, &mut player)?;
            players.push(player);
            Ok(Target::Room(code))
        }
    }
}

fn joining(game: &Game, options: &Join) -> Joining {
    let seats = if options.spectate { 0 } else { 1 };
    let mut joining =
        players::bot_joining(game, &options.display).seats(seats).conditions(conditions(options));
    if let Some(token) = &options.token {
        joining = joining.token(token);
    }
    if let Some(name) = &options.match_name {
        joining = joining.in_match(name);
    }
    joining
}

pub(super) fn conditions(options: &Join) -> Conditions {
    bad_link(options.lag, options.loss)
}
