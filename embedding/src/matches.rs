//! The three ways to begin a match.

use std::net::SocketAddr;

use tickwright_core::{Feed, Result, Seat};
use tickwright_net::{Conditions, Hosting, InputDelay, Joining, Mode};
use tickwright_session::Session;

use crate::rules;
use crate::udp::Udp;

/// Both players are at this machine.
pub fn local(one: impl Feed + 'static, two: impl Feed + 'static) -> Result<Session> {
    let mut session = Session::alone(rules::simulation()?);
    session.assign(Seat(0), one)?;
    session.assign(Seat(1), two)?;
    Ok(session)
}

/// A server has one transport, so the player who hosts joins it through that too.
pub fn host(udp: Udp, feed: impl Feed + 'static) -> Result<Session> {
    let way_in = Udp::connect(udp.address()?)?;
    let hosting = Hosting::new().mode(Mode::Fair).seats(2).wait_for(2).spectators(0);
    let server = hosting.prediction_window(15).grace(5.0).start(rules::simulation()?, udp)?;
    Session::host(server, joining(feed), way_in)
}

pub fn join(host: SocketAddr, feed: impl Feed + 'static, worse: Conditions) -> Result<Session> {
    Session::join(joining(feed).conditions(worse), Udp::connect(host)?)
}

fn joining(feed: impl Feed + 'static) -> Joining {
    Joining::new(rules::rules()).feed(feed).input_delay(InputDelay::Ticks(2)).patience(5.0)
}
