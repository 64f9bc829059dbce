//! `serve` in a fleet of Agones, against a stand-in for its sidecar.

mod api;
mod sidecar;

use std::io::{BufRead, BufReader};
use std::net::UdpSocket;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use serde_json::Value;
use sidecar::Sidecar;
use tempfile::TempDir;

struct Pod {
    sidecar: Sidecar,
    server: Process,
    /// What it has announced, and the same from this machine.
    outside_address: String,
    inside_address: String,
    home: TempDir,
}

/// Dropping it kills it, so a test that fails leaves nothing running.
struct Process(Child);

fn arena(home: &TempDir, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_arena"));
    command.args(arguments.split_whitespace()).arg("--json").env("XDG_DATA_HOME", home.path());
    command.stdout(Stdio::piped());
    command
}

impl Pod {
    fn start(sidecar: Sidecar, options: &str) -> Self {
        let home = tempfile::tempdir().unwrap();
        let inside = UdpSocket::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
        let mut command = arena(&home, &format!("serve --listen {inside} {options}"));
        command.env("AGONES_SDK_HTTP_PORT", sidecar.port.to_string());
        let mut server = Process(command.spawn().unwrap());
        let mut line = String::new();
        BufReader::new(server.0.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        let outside_address = line.parse::<Value>().unwrap()["join"].as_str().unwrap().to_owned();
        let inside_address = outside_address.replace("203.0.113.7:7777", &inside);
        assert_ne!(inside_address, outside_address);
        Self { sidecar, server, outside_address, inside_address, home }
    }

    fn join(&self, options: &str) -> Command {
        arena(&self.home, &format!("join {} --headless {options}", self.inside_address))
    }

    /// Waits until these are the changes of state that the sidecar has been told of.
    #[track_caller]
    fn await_states(&self, wanted: &[&str]) {
        self.until(|| self.states() == wanted);
    }

    fn states(&self) -> Vec<String> {
        let paths = self.sidecar.calls().into_iter().map(|call| call.path);
        paths.filter(|path| ["/ready", "/allocate", "/shutdown"].contains(&&**path)).collect()
    }

    /// It shows that the server has gone round since.
    fn await_health(&self) {
        let count = || self.sidecar.calls().iter().filter(|call| call.path == "/health").count();
        let before = count();
        self.until(|| count() > before);
    }

    #[track_caller]
    fn until(&self, is_done: impl Fn() -> bool) {
        for _ in 0..6000 {
            if is_done() {
                return;
            }
            std::thread::sleep(Duration::from_millis(20));
        }
        panic!("it did not happen: {:?}", self.sidecar.calls());
    }
}

impl Process {
    fn terminate(&self) {
        let kill = format!("kill -TERM {}", self.0.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    fn succeeds(&mut self) -> bool {
        self.0.wait().unwrap().success()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

#[test]
fn a_server_of_one_match_is_ready_then_allocated_and_shuts_down_when_that_is_over() {
    // The sidecar may be the slower to start.
    let sidecar = Sidecar::start();
    sidecar.fail_next(3);
    let mut pod = Pod::start(sidecar, "");
    pod.await_states(&["/ready"]);
    let annotation = pod.sidecar.calls()[1].body.clone().unwrap();
    assert_eq!(annotation["key"], "join-address");
    assert_eq!(annotation["value"], pod.outside_address);

    pod.sidecar.fail_next(2);
    let mut player = Process(pod.join("").spawn().unwrap());
    pod.await_states(&["/ready", "/allocate"]);
    pod.await_health();
    player.terminate();
    assert!(player.succeeds() && pod.server.succeeds());
    assert_eq!(pod.states(), ["/ready", "/allocate", "/shutdown"]);
}

#[test]
fn a_server_of_many_is_ready_again_when_empty_and_drains_on_sigterm() {
    let mut pod = Pod::start(Sidecar::start(), "--matches 3");
    pod.await_states(&["/ready"]);
    assert!(pod.join("--ticks 30").output().unwrap().status.success());
    pod.await_states(&["/ready", "/allocate", "/ready"]);

    let mut player = Process(pod.join("").spawn().unwrap());
    pod.await_states(&["/ready", "/allocate", "/ready", "/allocate"]);
    pod.server.terminate();
    pod.await_health();
    pod.await_health();
    let refusal = String::from_utf8(pod.join("").output().unwrap().stderr).unwrap();
    assert!(refusal.contains("shutting down"), "{refusal}");
    assert!(player.0.try_wait().unwrap().is_none());

    player.terminate();
    assert!(player.succeeds() && pod.server.succeeds());
    assert_eq!(pod.states(), ["/ready", "/allocate", "/ready", "/allocate", "/shutdown"]);
}
