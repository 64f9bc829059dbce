//! Measures what a hub and a server of many matches carry: `cargo xtask load [relay|matches] [COUNT]`.
//!
//! What is measured runs in a process of its own, and this one plays all of its players over loopback. It needs Linux.

#![expect(
    clippy::disallowed_types,
    reason = "the clock paces and times the players, outside any tick"
)]
#![expect(clippy::disallowed_methods, reason = "the arguments choose what is measured")]

mod matches;
mod process;
mod relay;

use std::time::{Duration, Instant};

use tickwright::{Driver, Result, Simulation};

/// That of a player's machine.
const FRAME: Duration = Duration::from_micros(16_667);

fn main() -> Result {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let count = |default| match arguments.get(1) {
        Some(text) => text.parse().map_err(|_| format!("{text:?} is not a count of matches")),
        None => Ok(default),
    };
    match arguments.first().map(String::as_str) {
        Some(relay::HUB_ARGUMENT) => relay::be_the_hub(),
        Some("relay") => relay::measure(count(relay::MATCHES)?),
        Some("matches") => matches::measure(count(matches::MATCHES)?),
        Some(other) => Err(format!("{other:?} is neither `relay` nor `matches`").into()),
        None => relay::measure(relay::MATCHES).and_then(|()| matches::measure(matches::MATCHES)),
    }
}

struct Player<D> {
    driver: D,
    simulation: Simulation,
    last_frame_at: Instant,
}

impl<D: Driver> Player<D> {
    fn new((driver, simulation): (D, Simulation)) -> Self {
        Self { driver, simulation, last_frame_at: Instant::now() }
    }

    fn run_frame(&mut self) -> Result {
        let now = Instant::now();
        let seconds = (now - self.last_frame_at).as_secs_f64();
        self.last_frame_at = now;
        self.driver.advance(&mut self.simulation, seconds).map(drop)
    }
}

/// Runs everyone's frames for so long. They are spread over each frame's time, as those of real machines would be.
fn play<D: Driver>(players: &mut [Player<D>], frame: Duration, duration: Duration) -> Result {
    let began_at = Instant::now();
    let count = players.len() as u32;
    while began_at.elapsed() < duration {
        let frame_began_at = Instant::now();
        for (done, player) in (1..).zip(&mut *players) {
            player.run_frame()?;
            std::thread::sleep((frame * done / count).saturating_sub(frame_began_at.elapsed()));
        }
    }
    Ok(())
}

fn play_until<D: Driver>(players: &mut [Player<D>], is_ready: impl Fn(&D) -> bool) -> Result {
    let began_at = Instant::now();
    while !players.iter().all(|player| is_ready(&player.driver)) {
        if began_at.elapsed() > Duration::from_secs(120) {
            return Err("the players have not all joined in two minutes".into());
        }
        play(players, FRAME, FRAME)?;
    }
    Ok(())
}
