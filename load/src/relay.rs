//! The relay: what it adds to a round trip, and what a relayed match costs the hub.
//!
//! A match is a host and two guests at 60 ticks a second, whose inputs change in every tick. Its world is empty,
//! since in input sync that makes no difference to what is sent.

use std::io::Write;
use std::process::Command;
use std::time::Duration;

use tickwright::net::{HubAddress, HubConnection, HubOptions, Joining, Path, Room, RoomOptions};
use tickwright::prelude::*;

use crate::process::Process;
use crate::{FRAME, Player, play, play_until};

pub const HUB_ARGUMENT: &str = "hub";
/// As many as one core can play the players of.
pub const MATCHES: usize = 100;
const GUESTS: usize = 2;
const SAMPLE: Duration = Duration::from_secs(10);

#[derive(State, Clone, Default)]
struct Stick([f32; 3]);

/// Prints its address, and then for each line that it is given, the packets that it has relayed.
pub fn be_the_hub() -> Result {
    // Every player here is at one address.
    let options = HubOptions::new().rooms_per_address(100_000).relay_rate(u32::MAX);
    let hub = options.listen(([127, 0, 0, 1], 0).into())?;
    println!("{}", hub.address());
    for _ in std::io::stdin().lines() {
        println!("{}", hub.remote().stats().relayed_packets);
    }
    Ok(())
}

pub fn measure(matches: usize) -> Result {
    let program = std::env::current_exe().map_err(|cause| cause.to_string())?;
    let mut hub = Process::start(Command::new(program).arg(HUB_ARGUMENT))?;
    let address: HubAddress = hub.read_line()?.parse()?;
    for path in [Path::Direct, Path::Relayed] {
        println!(
            "a round trip that is {path}: {:.3} ms",
            round_trip_seconds(&address, path)? * 1e3
        );
    }

    let empty_kilobytes = hub.resident_kilobytes();
    let mut players = gather(&address, matches, Path::Relayed)?;
    let cores = hub.cores_used(|| play(&mut players, FRAME, SAMPLE))?;
    println!("{matches} relayed matches in their lobbies: {:.1}% of a core", cores * 100.0);

    start(&mut players)?;
    let packets_before = relayed_packets(&mut hub)?;
    let cores = hub.cores_used(|| play(&mut players, FRAME, SAMPLE))?;
    let packets = (relayed_packets(&mut hub)? - packets_before) / SAMPLE.as_secs_f64();
    let kilobytes = (hub.resident_kilobytes() - empty_kilobytes) / matches as f64;
    println!(
        "{matches} relayed matches: {:.1}% of a core, so {:.0} to a core; each has {:.0} packets a second, and {kilobytes:.0} kB",
        cores * 100.0,
        matches as f64 / cores,
        packets / matches as f64,
    );
    Ok(())
}

fn relayed_packets(hub: &mut Process) -> Result<f64> {
    writeln!(hub.child.stdin.as_ref().expect("it is piped")).map_err(|cause| cause.to_string())?;
    hub.read_line()?.parse().map_err(|_| "the hub has ended".into())
}

/// The mean of what the guests of one match measure, with frames so short that no packet waits long for one.
fn round_trip_seconds(address: &HubAddress, path: Path) -> Result<f64> {
    const SHORT_FRAME: Duration = Duration::from_micros(100);
    const LOOKS: u32 = 40;
    let mut players = gather(address, 1, path)?;
    start(&mut players)?;
    play(&mut players, SHORT_FRAME, SAMPLE / 4)?;
    let mut sum = 0.0;
    for _ in 0..LOOKS {
        play(&mut players, SHORT_FRAME, SAMPLE / LOOKS)?;
        sum +=
            players[1..].iter().map(|guest| guest.driver.client().stats().round_trip).sum::<f64>();
    }
    Ok(sum / f64::from(LOOKS) / GUESTS as f64)
}

/// Fills some lobbies. The hosts come first.
fn gather(address: &HubAddress, matches: usize, path: Path) -> Result<Vec<Player<Room>>> {
    let rules = Rules::new().input::<Stick>();
    let options = || {
        let steer = |controls: &mut Controls<'_>| {
            let turn = controls.world().tick().number() as f32;
            controls.set_input(Stick([turn * 0.01, turn * 0.02, turn * 0.03]))
        };
        RoomOptions::new(Joining::new(rules.clone()).feed(steer))
    };
    let mut players = Vec::new();
    for _ in 0..matches {
        let empty = Simulation::new("empty", TickRate::hz(60), rules.clone())?;
        let mut host = Player::new(options().host(HubConnection::to(address)?, empty)?);
        host.driver.server_mut().expect("it hosts").open_lobby();
        players.push(host);
    }
    play_until(&mut players, |room| room.code().is_some())?;
    for host in 0..matches {
        let code = players[host].driver.code().expect("the hub has answered");
        for _ in 0..GUESTS {
            let hub = HubConnection::to(address)?;
            let hub = if path == Path::Direct { hub } else { hub.relayed() };
            players.push(Player::new(options().join(hub, code)?));
        }
        play(&mut players, FRAME, FRAME)?;
    }
    play_until(&mut players, |room| room.server().is_some() || room.path() == Some(path))?;
    play_until(&mut players, |room| room.client().own_player().is_some())?;
    Ok(players)
}

fn start(players: &mut [Player<Room>]) -> Result {
    for server in players.iter_mut().filter_map(|player| player.driver.server_mut()) {
        server.start();
    }
    play_until(players, |room| room.client().stats().confirmed_tick > 60)
}
