//! `host`.

use std::net::{Ipv4Addr, SocketAddr};

use super::arguments::Host;
use super::outputs::{self, Kind};
use super::players::{self, Frames, Player};
use super::report::{Report, Verdict};
use super::{Game, interrupt};
use crate::game::{HostSettings, Hosted, Target};
use crate::net::{RoomCode, WebHost};
use crate::{Recording, Result};

/// That of `serve`.
const USUAL_PORT: u16 = 4433;

pub(super) fn host(game: &Game, options: &Host) -> Result<Verdict> {
    let Host { start, display, record, .. } = options;
    if display.screenshot.is_some() {
        return Err("`--screenshot` is for `play` and `replay`".into());
    }
    if options.public && !game.has_hub() {
        return Err("only a hub can list a room: give its address with --hub".into());
    }
    if game.is_relayed && (options.listen.is_some() || !game.has_hub()) {
        return Err("only a room is relayed: --relay needs a hub, and takes no --listen".into());
    }
    outputs::check(Kind::Replay, record, [&start.level, &start.load])?;
    let levels = start.levels(game, 1).for_hosting()?;
    let (simulation, save) = start.simulation_and_save(&levels)?;
    #[cfg(feature = "window")]
    if let Some(venue) = super::window::Venue::find(game, display, "a bot plays headless") {
        return venue.host(options, simulation, save);
    }
    #[cfg(not(feature = "window"))]
    super::do_without(display, "a bot plays headless")?;
    if display.console {
        return Err("a host has a console only in a window".into());
    }

    interrupt::listen();
    let joining = players::bot_joining(game, display);
    let hosted = Hosted {
        simulation,
        save,
        joining,
        settings: settings(options),
        later_levels: Some(levels),
    };
    let (mut player, address) = if game.has_hub() && options.listen.is_none() {
        (Player::new(game.host_room(hosted)?), None)
    } else {
        let transport = listen(
            game,
            options.listen.unwrap_or((Ipv4Addr::LOCALHOST, 0).into()),
            options.listen.is_none(),
        )?;
        let address = transport.address().clone();
        (Player::new(game.host_at(transport, hosted)?), Some(address))
    };
    if let Some(path) = record {
        player.session.record(Recording::new(), path)?;
    }
    let target = match address {
        Some(address) => Target::Server(address),
        None => Target::Room(wait_for_code(game, &mut player)?),
    };
    announce(game, &target, options.json)?;
    players::play(game, vec![player], None, None, options.json)
}

pub(super) fn settings(options: &Host) -> HostSettings {
    HostSettings {
        mode: options.sync.map(Into::into),
        wait_for: options.wait_for,
        ticks: options.ticks,
        is_public: options.public,
        ends_with_host: options.no_migration,
    }
}

/// With `tries_usual_port`, the address's own port is only for when that one is taken.
pub(crate) fn listen(game: &Game, at: SocketAddr, tries_usual_port: bool) -> Result<WebHost> {
    if tries_usual_port
        && let Ok(transport) = WebHost::listen((at.ip(), USUAL_PORT).into(), game.certificate()?)
    {
        return Ok(transport);
    }
    WebHost::listen(at, game.certificate()?)
}

/// No tick runs meanwhile, since nobody could yet have joined.
pub(super) fn wait_for_code(game: &Game, host: &mut Player) -> Result<RoomCode> {
    host.session.open_lobby()?;
    let mut frames = Frames::begin();
    while !interrupt::has_come() {
        host.advance(game, frames.wait())?;
        if let Some(farewell) = host.session.farewell() {
            return Err(farewell.clone().into());
        }
        if let Some(code) = host.session.room().and_then(|room| room.code()) {
            host.session.start();
            return Ok(code);
        }
    }
    Err("it was interrupted before the hub had answered".into())
}

/// Prints how others can join.
pub(super) fn announce(game: &Game, target: &Target, as_json: bool) -> Result {
    let mut report = Report::default();
    match target {
        Target::Room(code) => report.row("code", code.to_string()).row("link", game.link_to(*code)),
        Target::Server(address) => {
            report.row("code", None::<String>).row("join", address.to_string())
        }
    };
    report.print(as_json)
}
