//! Reporting to Agones, which runs fleets of game servers on Kubernetes.
//!
//! Agones puts a sidecar beside each server, with an HTTP API on loopback. The server tells it that it is *ready*
//! for players, that it is *allocated* while it has a match and so must not be scaled away, that it is healthy,
//! and in the end that it has shut down.

#![expect(clippy::disallowed_methods, reason = "the sidecar's port is no part of a tick")]
#![expect(clippy::disallowed_types, reason = "the clock paces the reports from outside the ticks")]

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::engine::log::{Level, Logger};
use crate::net::{JoinAddress, MatchesStats};
use crate::{Error, ErrorKind, Result};

/// Agones sets it in every server's container.
const PORT_VARIABLE: &str = "AGONES_SDK_HTTP_PORT";
/// The sidecar starts at the same time as the server, and may be the slower.
const STARTING: Duration = Duration::from_secs(30);
const ANSWER: Duration = Duration::from_secs(2);
const RETRY_AFTER: Duration = Duration::from_millis(250);
/// By default Agones wants to hear every five seconds.
const HEALTH_EVERY: Duration = Duration::from_secs(2);

pub struct Sidecar {
    agent: ureq::Agent,
    url: String,
    /// What it has last been told, with success.
    state: Option<State>,
    next_try_at: Instant,
    next_health_at: Instant,
    /// The server's count of rounds at the last report of health.
    rounds: u64,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Ready,
    Allocated,
}

impl Sidecar {
    pub fn is_there() -> bool {
        std::env::var_os(PORT_VARIABLE).is_some()
    }

    pub fn connect() -> Result<Self> {
        let text = std::env::var(PORT_VARIABLE).unwrap_or_default();
        let port: u16 =
            text.parse().map_err(|_| format!("{PORT_VARIABLE} has to be a port, not {text:?}"))?;
        // The library would go through any proxy that the environment names.
        let settings =
            ureq::Agent::config_builder().proxy(None).max_redirects(0).timeout_global(Some(ANSWER));
        let now = Instant::now();
        Ok(Self {
            agent: settings.build().into(),
            url: format!("http://127.0.0.1:{port}"),
            state: None,
            next_try_at: now,
            next_health_at: now,
            rounds: 0,
        })
    }

    /// The address by which Agones has the server reached from outside. It is published as an annotation, since
    /// whoever allocates the server needs its pin too.
    pub fn join_address(&self, inside: &JoinAddress, keeps_host: bool) -> Result<JoinAddress> {
        let status = &self.wait_for_description()?["status"];
        let mut address = inside.clone();
        if let Some(host) =
            status["address"].as_str().filter(|host| !host.is_empty() && !keeps_host)
        {
            address = address.at_host(host)?;
        }
        if let Some(port) =
            status["ports"][0]["port"].as_u64().and_then(|port| port.try_into().ok())
        {
            address = address.at_port(port);
        }
        let annotation = json!({ "key": "join-address", "value": address.to_string() });
        let request = self
            .agent
            .put(format!("{}/metadata/annotation", self.url))
            .content_type("application/json");
        request.send(annotation.to_string()).map_err(failure)?;
        Ok(address)
    }

    fn wait_for_description(&self) -> Result<Value> {
        let started = Instant::now();
        loop {
            let answer = self.agent.get(format!("{}/gameserver", self.url)).call();
            match answer.and_then(|mut answer| answer.body_mut().read_to_vec()) {
                Ok(body) => return serde_json::from_slice(&body).map_err(failure),
                Err(cause) if started.elapsed() > STARTING => return Err(failure(cause)),
                Err(_) => std::thread::sleep(RETRY_AFTER),
            }
        }
    }

    /// Call it several times a second. What fails is logged, and tried again.
    pub fn report(&mut self, stats: &MatchesStats) {
        let now = Instant::now();
        // A server that has stalled says nothing, and so is replaced.
        if now >= self.next_health_at && stats.rounds != self.rounds {
            self.next_health_at = now + HEALTH_EVERY;
            self.rounds = stats.rounds;
            self.post("health");
        }
        let (state, path) = match stats.running {
            1.. => (State::Allocated, "allocate"),
            // One that has no room is about to shut down, and must not be allocated again.
            0 if stats.free_seats == 0 => return,
            0 => (State::Ready, "ready"),
        };
        if self.state != Some(state) && now >= self.next_try_at {
            if self.post(path) {
                self.state = Some(state);
            } else {
                self.next_try_at = now + HEALTH_EVERY;
            }
        }
    }

    pub fn shut_down(&self) {
        self.post("shutdown");
    }

    /// Says whether it was taken.
    fn post(&self, path: &str) -> bool {
        let request =
            self.agent.post(format!("{}/{path}", self.url)).content_type("application/json");
        let sent = request.send("{}").map_err(failure);
        sent.inspect_err(|error| {
            Logger::new("game").log(Level::Warn, format_args!("/{path}: {error}"));
        })
        .is_ok()
    }
}

fn failure(cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Network, format_args!("the sidecar of Agones has failed: {cause}"))
}
