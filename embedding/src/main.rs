//! The command line, and Bevy's loop around the game.

mod keyboard;
mod picture;
mod sparks;

use std::net::SocketAddrV4;

use bevy::prelude::*;
use duel::matches;
use duel::udp::Udp;
use keyboard::Pads;
use sparks::Hits;
use tickwright_net::Conditions;
use tickwright_session::Session;

const USAGE: &str = "usage: duel [host IPV4:PORT | join IPV4:PORT [LAG_MILLISECONDS]]";

fn main() -> tickwright_core::Result {
    let pads = Pads::default();
    let session = start(&pads)?;
    let window = Window { title: "Duel".into(), resolution: (960, 540).into(), ..default() };
    let windows =
        WindowPlugin { primary_window: Some(window), close_when_requested: false, ..default() };
    let frame = (keyboard::read, advance, picture::draw, picture::write, sparks::fly, quit);
    let exit = App::new()
        .add_plugins(DefaultPlugins.set(windows))
        .insert_resource(pads)
        .insert_resource(Hits(session.simulation().bus().predicted_inbox()))
        // It is not `Sync`, as a Bevy resource has to be.
        .insert_non_send(session)
        .add_systems(Startup, picture::set_up)
        .add_systems(Update, frame.chain())
        .run();
    if exit.is_success() { Ok(()) } else { Err("Bevy stopped early".into()) }
}

fn start(pads: &Pads) -> tickwright_core::Result<Session> {
    let address = |text: &str| text.parse::<SocketAddrV4>().map_err(|_| USAGE);
    #[expect(clippy::disallowed_methods, reason = "this is the command line")]
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [] => matches::local(pads.feed(0), pads.feed(1)),
        ["host", own] => matches::host(Udp::listen(address(own)?)?, pads.feed(0)),
        ["join", host] => matches::join(address(host)?.into(), pads.feed(0), Conditions::new()),
        ["join", host, lag] => {
            let each_way = f64::from(lag.parse::<u16>().map_err(|_| USAGE)?) / 2000.0;
            matches::join(address(host)?.into(), pads.feed(0), Conditions::new().delay(each_way))
        }
        _ => Err(USAGE.into()),
    }
}

/// The session counts the ticks, and steers its clock by the server's. So it is given real time in
/// every frame, and not Bevy's fixed steps.
fn advance(mut session: NonSendMut<Session>, time: Res<Time<Real>>) -> Result {
    session.advance(time.delta_secs_f64())?;
    Ok(())
}

/// A host stays for as many frames as it takes to tell its guest.
fn quit(
    mut session: NonSendMut<Session>,
    keys: Res<ButtonInput<KeyCode>>,
    mut requests: MessageReader<bevy::window::WindowCloseRequested>,
    mut is_quitting: Local<bool>,
    mut exit: MessageWriter<AppExit>,
) -> Result {
    if keys.just_pressed(KeyCode::Escape) || requests.read().count() > 0 {
        *is_quitting = true;
        session.leave()?;
    }
    if *is_quitting && session.is_closed() {
        exit.write(AppExit::Success);
    }
    Ok(())
}
