//! `serve` and `join`, as processes that talk over loopback.

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

/// A folder with a short duel in it, as `level.toml`.
struct Venue(TempDir);

/// Dropping it kills it, so a test that fails leaves nothing running.
struct Process {
    child: Child,
    output: BufReader<ChildStdout>,
}

impl Venue {
    fn new() -> Self {
        let level = include_str!("../levels/duel.toml")
            .replace("deploy_time = 5", "deploy_time = 1")
            .replace("battle_time = 120", "battle_time = 12")
            .replace("result_time = 30", "result_time = 1");
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("level.toml"), level).unwrap();
        Self(folder)
    }

    fn start(&self, arguments: &str) -> Process {
        let mut program = Command::new(env!("CARGO_BIN_EXE_skirmish"));
        program.args(arguments.split_whitespace()).arg("--json").current_dir(&self.0);
        let mut child = program.stdout(Stdio::piped()).spawn().unwrap();
        Process { output: BufReader::new(child.stdout.take().unwrap()), child }
    }

    /// The server, and its join address.
    fn serve(&self, arguments: &str) -> (Process, String) {
        let mut server = self.start(&format!("serve --level level.toml {arguments}"));
        let address = server.line()["join"].as_str().unwrap().to_owned();
        (server, address)
    }

    fn join(&self, address: &str, arguments: &str) -> Process {
        self.start(&format!("join {address} --headless {arguments}"))
    }
}

impl Process {
    fn line(&mut self) -> Value {
        let mut line = String::new();
        self.output.read_line(&mut line).unwrap();
        serde_json::from_str(&line).unwrap()
    }

    /// The rest of its lines, once it has exited with this code.
    fn finish_with(mut self, code: i32) -> Vec<Value> {
        let mut text = String::new();
        self.output.read_to_string(&mut text).unwrap();
        assert_eq!(self.child.wait().unwrap().code(), Some(code), "{text}");
        text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    fn finish(self) -> Value {
        self.finish_with(0).remove(0)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// The reports of the server, of a player, of a late one, and of two late spectators.
fn play_a_match(sync: &str) -> (Value, Vec<Value>) {
    let venue = Venue::new();
    let options = format!("--listen 127.0.0.1:0 --sync {sync} --wait-for 1 --record match.replay");
    let (server, address) = venue.serve(&format!("{options} --spectators-see-all"));
    let first = venue.join(&address, "--lag 150 --loss 10");
    let early = venue.join(&address, "--spectate --ticks 60").finish();
    assert!(early["tick"].as_u64() >= Some(60));
    let players = [first, venue.join(&address, "")];
    let late = venue.join(&address, "--spectate --bots 2 --lag 150 --loss 10");

    let mut clients = Vec::from(players.map(Process::finish));
    clients.extend(late.finish_with(0));
    let (server, replay) =
        (server.finish(), venue.start("replay match.replay --headless").finish());
    assert_eq!((&replay["hash"], &replay["verified"]), (&server["hash"], &true.into()));
    assert_eq!((&server["desyncs"], clients.len()), (&0.into(), 4));
    assert_eq!((&clients[0]["seat"], &clients[1]["seat"]), (&0.into(), &1.into()));
    for client in &clients {
        assert_eq!((&client["tick"], &client["desyncs"]), (&server["tick"], &0.into()));
        assert_eq!(client["ended"], "the game is over");
    }
    (server, clients)
}

#[test]
fn a_match_in_state_sync_is_played_to_its_end_and_its_recording_verifies() {
    let (server, clients) = play_a_match("state");
    assert!(clients[2..].iter().all(|spectator| spectator["entities"] == server["entities"]));
}

#[test]
fn a_match_in_input_sync_leaves_everyone_with_the_servers_hash() {
    let (server, clients) = play_a_match("inputs");
    assert!(clients.iter().all(|client| client["hash"] == server["hash"]));
}

#[test]
fn in_state_sync_a_side_starts_with_the_enemy_in_the_fog() {
    let venue = Venue::new();
    let (_server, address) = venue.serve("--listen 127.0.0.1:0 --wait-for 1");
    assert_eq!(venue.join(&address, "--ticks 1").finish()["entities"], 18);
}

#[test]
fn a_spectator_sees_no_ship_unless_the_host_opens_the_view_which_it_can_delay() {
    let venue = Venue::new();
    let (_server, address) = venue.serve("--listen 127.0.0.1:0");
    assert_eq!(venue.join(&address, "--spectate --ticks 5").finish()["entities"], 0);

    let (_server, address) =
        venue.serve("--listen 127.0.0.1:0 --spectators-see-all --spectator-delay 0.5");
    assert!(venue.join(&address, "--spectate --ticks 5").finish()["entities"].as_u64() >= Some(36));
}

#[test]
#[cfg(unix)]
fn a_server_resumes_after_a_kill_and_exits_cleanly_when_it_is_told_to() {
    let venue = Venue::new();
    let options = "--sync inputs --checkpoint match.save --wait-for 1 --listen";
    let (server, address) = venue.serve(&format!("{options} 127.0.0.1:0"));
    let player = venue.join(&address, "");
    venue.join(&address, "--spectate --ticks 130").finish();
    drop(server);

    let socket = address.trim_start_matches("https://").split(['/', '#']).next().unwrap();
    let (server, same_address) = venue.serve(&format!("{options} {socket}"));
    assert_eq!(same_address, address);
    // No tick runs until the player is back.
    venue.join(&address, "--spectate --ticks 5").finish();
    assert!(Command::new("kill").arg(server.child.id().to_string()).status().unwrap().success());

    let (server, player) = (server.finish(), player.finish());
    let saved = venue.start("--headless --load match.save --ticks 0").finish();
    assert_eq!((&player["hash"], &saved["hash"]), (&server["hash"], &server["hash"]));
    assert_eq!((&player["seat"], &player["ended"]), (&0.into(), &"the server has stopped".into()));
}

#[test]
fn a_server_that_loads_a_checkpoint_keeps_its_address_and_its_seats() {
    let venue = Venue::new();
    let (server, address) =
        venue.serve("--listen 127.0.0.1:0 --checkpoint match.save --wait-for 1");
    let player = venue.join(&address, "");
    // Ticks run only once the player is in, and the next checkpoint has them.
    venue.join(&address, "--spectate --ticks 5").finish();
    let checkpoint = || std::fs::read(venue.0.path().join("match.save")).ok();
    let earlier = checkpoint();
    while checkpoint() == earlier {
        venue.join(&address, "--spectate --ticks 15").finish();
    }
    drop((server, player));

    let socket = address.trim_start_matches("https://").split(['/', '#']).next().unwrap();
    let mut server = venue.start(&format!("serve --listen {socket} --load match.save"));
    assert_eq!(server.line()["join"], address);
    assert_eq!(venue.join(&address, "--ticks 1").finish()["seat"], 1);
}

#[test]
fn a_server_whose_checkpoint_is_of_a_finished_match_begins_another() {
    let venue = Venue::new();
    let options = "--listen 127.0.0.1:0 --checkpoint match.save";
    let (server, address) = venue.serve(&format!("{options} --speed 8"));
    let _player = venue.join(&address, "");
    let whole = server.finish();
    assert!(whole["tick"].as_u64() > Some(5));
    assert_eq!(venue.serve(&format!("{options} --ticks 5")).0.finish()["tick"], 5);
}

#[test]
fn a_client_that_is_refused_exits_with_2() {
    let venue = Venue::new();
    std::fs::write(venue.0.path().join("secret"), "sixteen bytes or more\n").unwrap();
    let (_server, address) = venue.serve("--listen 127.0.0.1:0 --token-secret secret");
    assert!(venue.join(&address, "--token forged").finish_with(2).is_empty());
}
