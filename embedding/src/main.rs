//! The command line, and Bevy's loop around the game.

mod keyboard;
mod picture;
mod sparks;

use std::net::SocketAddrV4;

use bevy::prelude::*;
use duel::game::Game;
use duel::udp::Udp;
use keyboard::Pads;
use tickwright_core::ErrorKind;
use tickwright_net::Conditions;

const USAGE: &str = "usage: duel [host IPV4:PORT | join IPV4:PORT [LAG_MILLISECONDS]]";

fn main() -> tickwright_core::Result {
    let pads = Pads::default();
    let game = start(&pads)?;
    let window = Window { title: "Duel".into(), resolution: (960, 540).into(), ..default() };
    let windows =
        WindowPlugin { primary_window: Some(window), close_when_requested: false, ..default() };
    let frame = (keyboard::read, advance, picture::draw, picture::write, sparks::fly, quit);
    let exit = App::new()
        .add_plugins(DefaultPlugins.set(windows))
        .insert_resource(pads)
        // Neither is `Sync`, as a Bevy resource has to be.
        .insert_non_send(sparks::listen(game.simulation.bus()))
        .insert_non_send(game)
        .add_systems(Startup, picture::set_up)
        .add_systems(Update, frame.chain())
        .run();
    if exit.is_success() { Ok(()) } else { Err("Bevy stopped early".into()) }
}

fn start(pads: &Pads) -> tickwright_core::Result<Game> {
    let address = |text: &str| text.parse::<SocketAddrV4>().map_err(|_| USAGE);
    #[expect(clippy::disallowed_methods, reason = "this is the command line")]
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [] => Game::local(pads.feed(0), pads.feed(1)),
        ["host", own] => Game::host(Udp::listen(address(own)?)?, pads.feed(0)),
        ["join", host] => Game::join(address(host)?.into(), pads.feed(0), Conditions::new()),
        ["join", host, lag] => {
            let each_way = f64::from(lag.parse::<u16>().map_err(|_| USAGE)?) / 2000.0;
            Game::join(address(host)?.into(), pads.feed(0), Conditions::new().delay(each_way))
        }
        _ => Err(USAGE.into()),
    }
}

/// The driver counts the ticks, and steers its clock by the server's. So it is given real time in
/// every frame, and not Bevy's fixed steps.
fn advance(mut game: NonSendMut<Game>, time: Res<Time<Real>>) -> Result {
    match game.advance(time.delta_secs_f64()) {
        // The connection has ended, and the banner says why.
        Err(error) if error.kind() == ErrorKind::Network => Ok(()),
        outcome => Ok(outcome.map(drop)?),
    }
}

/// A host stays for as many frames as it takes to tell its guest.
fn quit(
    mut game: NonSendMut<Game>,
    keys: Res<ButtonInput<KeyCode>>,
    mut requests: MessageReader<bevy::window::WindowCloseRequested>,
    mut is_quitting: Local<bool>,
    mut exit: MessageWriter<AppExit>,
) -> Result {
    *is_quitting |= keys.just_pressed(KeyCode::Escape) || requests.read().count() > 0;
    if *is_quitting && game.close()? {
        exit.write(AppExit::Success);
    }
    Ok(())
}
