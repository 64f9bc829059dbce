//! What a match of `arena` costs a server of many, in state sync, with four players who are connected.
//!
//! The players are the game's bots, and predict nothing, so that one core can play them all.

use std::process::Command;
use std::time::Duration;

use tickwright::Result;
use tickwright::net::{Client, JoinAddress, Joining, WebClient};

use crate::process::Process;
use crate::{FRAME, Player, play, play_until};

/// Few enough that the server and the players keep their rate on two cores.
pub const MATCHES: usize = 16;
const PLAYERS: usize = 4;
const SAMPLE: Duration = Duration::from_secs(10);
/// A match counts down to its kick-off, and only then is anything shot or knocked over.
const KICK_OFF: Duration = Duration::from_secs(8);

pub fn measure(matches: usize) -> Result {
    let (server, address) = serve(matches, &[])?;
    let cores = server.cores_used(|| {
        std::thread::sleep(SAMPLE);
        Ok(())
    })?;
    println!("room for {matches} matches, and no player: {:.2}% of a core", cores * 100.0);
    let empty_kilobytes = server.resident_kilobytes();
    let mut players = gather(&address, matches)?;
    play(&mut players, FRAME, KICK_OFF)?;

    let before = Totals::of(&players);
    let cores = server.cores_used(|| play(&mut players, FRAME, SAMPLE))?;
    let after = Totals::of(&players);
    let each = |total: u64| total as f64 / players.len() as f64 / SAMPLE.as_secs_f64();
    let kilobytes = (server.resident_kilobytes() - empty_kilobytes) / matches as f64;
    println!(
        "{matches} matches: {:.1}% of a core, so {:.0} to a core; each has {:.1} ticks a second, and {kilobytes:.0} kB; \
         each player is sent {:.0} bytes a second",
        cores * 100.0,
        matches as f64 / cores,
        each(after.ticks - before.ticks),
        each(after.bytes_in - before.bytes_in),
    );
    drop((server, players));

    let (server, address) = serve(matches, &["--wait-for", "5"])?;
    let mut players = gather(&address, matches)?;
    let cores = server.cores_used(|| play(&mut players, FRAME, SAMPLE))?;
    println!("{matches} matches that wait for a fifth player: {:.1}% of a core", cores * 100.0);
    Ok(())
}

struct Totals {
    ticks: u64,
    bytes_in: u64,
}

impl Totals {
    fn of(players: &[Player<Client>]) -> Self {
        let stats = || players.iter().map(|player| player.driver.stats());
        Self {
            ticks: stats().map(|stats| stats.confirmed_tick).sum(),
            bytes_in: stats().map(|stats| stats.bytes_in).sum(),
        }
    }
}

/// The game's own program, which is built beside this one.
fn serve(matches: usize, options: &[&str]) -> Result<(Process, JoinAddress)> {
    let own = std::env::current_exe().map_err(|cause| cause.to_string())?;
    let mut command = Command::new(own.with_file_name("arena"));
    command.args(["serve", "--listen", "127.0.0.1:0", "--log-level", "warn", "--json"]);
    command.args(["--matches", &matches.to_string()]).args(options);
    let mut server = Process::start(&mut command)?;
    let line: serde_json::Value =
        server.read_line()?.parse().map_err(|_| "the server has ended")?;
    let address = line["join"].as_str().unwrap_or_default().parse()?;
    Ok((server, address))
}

fn gather(address: &JoinAddress, matches: usize) -> Result<Vec<Player<Client>>> {
    let mut players = Vec::new();
    for number in 0..matches {
        for _ in 0..PLAYERS {
            let joining = Joining::new(arena::rules()).test_bot().feed(arena::bot::play);
            let joining = joining.without_prediction().in_match(number.to_string());
            players.push(Player::new(joining.connect(WebClient::connect(address)?)?));
        }
        play(&mut players, FRAME, FRAME)?;
    }
    play_until(&mut players, Client::is_playing)?;
    Ok(players)
}
