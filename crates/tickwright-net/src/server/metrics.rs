//! Health and Prometheus metrics over HTTP.
//!
//! A small HTTP server runs on a thread of its own, and knows the game's server only through a [`Remote`].
//! So it never holds up a tick, and still answers when the server is stuck. `/metrics` prints the latest
//! statistics. `/health` looks at those too, and then waits to see the server finish another pass. Anyone
//! may be asking, so connections are limited in number and in time.

use std::convert::Infallible;
use std::fmt::Write;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use hyper::{Response, StatusCode, server::conn::http1, service::service_fn};
use hyper_util::rt::TokioIo;
use tickwright_core::Result;
use tokio::net::TcpListener;
use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};

use super::stats::Histogram;
use super::{Remote, ServerStats};
use crate::background::Background;
use crate::error::error;

/// Serves `/metrics` for Prometheus, and `/health`, until it is dropped. It has a thread of its own.
///
/// `/health` is 200 while the server is being advanced, and 503 if it is closing, has stood still
/// for two seconds, could not write its latest checkpoint, has had to stop recording, or has a disk that
/// has stalled.
pub struct MetricsPage {
    address: SocketAddr,
    _thread: Background,
}

impl MetricsPage {
    /// Listens on a TCP address. With port 0 the system picks one.
    pub fn listen(address: SocketAddr, server: Remote) -> Result<Self> {
        let started = Background::start("metrics", 1, |stopped| {
            let listener = std::net::TcpListener::bind(address)?;
            listener.set_nonblocking(true)?;
            let listener = TcpListener::from_std(listener)?;
            Ok((listener.local_addr()?, async move {
                tokio::select! { () = serve(listener, server) => {}, _ = stopped => {} }
            }))
        });
        let (address, thread) =
            started.map_err(|cause| error!(Io, "cannot listen on {address}: {cause}"))?;
        Ok(Self { address, _thread: thread })
    }

    /// Where it is listening.
    pub fn address(&self) -> SocketAddr {
        self.address
    }
}

async fn serve(listener: TcpListener, server: Remote) {
    const CONNECTIONS: usize = 32;
    const PATIENCE: Duration = Duration::from_secs(5);
    let places = Arc::new(Semaphore::new(CONNECTIONS));
    while let Ok(place) = places.clone().acquire_owned().await {
        let Ok((stream, _)) = listener.accept().await else {
            sleep(Duration::from_millis(100)).await;
            continue;
        };
        let server = server.clone();
        let service =
            service_fn(move |request| answer(request.uri().path().to_owned(), server.clone()));
        let connection = http1::Builder::new()
            .keep_alive(false)
            .max_buf_size(16 << 10)
            .serve_connection(TokioIo::new(stream), service);
        tokio::spawn(async move { (timeout(PATIENCE, connection).await.is_ok(), place) });
    }
}

async fn answer(path: String, server: Remote) -> Result<Response<String>, Infallible> {
    let (status, text) = match &*path {
        "/metrics" => (StatusCode::OK, page(&server.stats())),
        "/health" => match problem(&server).await {
            None => (StatusCode::OK, "ok\n".into()),
            Some(problem) => (StatusCode::SERVICE_UNAVAILABLE, format!("{problem}\n")),
        },
        _ => (StatusCode::NOT_FOUND, "there are /health and /metrics\n".into()),
    };
    let response = Response::builder()
        .status(status)
        .header("content-type", "text/plain; version=0.0.4; charset=utf-8");
    Ok(response.body(text).expect("the header is valid"))
}

/// What is wrong, if anything. The cause stays in the log, since anyone may be asking.
async fn problem(server: &Remote) -> Option<&'static str> {
    let stats = server.stats();
    if stats.is_closing {
        Some("closing")
    } else if stats.checkpoint_failure.is_some() {
        Some("checkpoints are failing")
    } else if stats.recording_failure.is_some() {
        Some("the recording has failed")
    } else if stats.is_disk_stalled {
        Some("the disk has stalled")
    } else if is_alive(server).await {
        None
    } else {
        Some("stalled")
    }
}

async fn is_alive(server: &Remote) -> bool {
    let passes = server.passes();
    let next_pass = async {
        while server.passes() == passes {
            sleep(Duration::from_millis(5)).await;
        }
    };
    timeout(Duration::from_secs(2), next_pass).await.is_ok()
}

fn page(stats: &ServerStats) -> String {
    let mut page = String::new();
    let mut add = |name: &str, kind: &str, help: &str, samples: Vec<(String, f64)>| {
        _ = writeln!(page, "# HELP tickwright_{name} {help}\n# TYPE tickwright_{name} {kind}");
        for (suffix, value) in samples {
            _ = writeln!(page, "tickwright_{name}{suffix} {value}");
        }
    };
    for (name, kind, help, value) in [
        ("tick", "gauge", "Ticks that the simulation has completed.", stats.tick),
        ("players", "gauge", "Seats whose player is connected.", stats.players.len() as u64),
        ("behind", "gauge", "1 while the server cannot keep its rate.", stats.is_behind.into()),
        ("spectators", "gauge", "Spectators.", stats.spectators),
        ("received_bytes_total", "counter", "Bytes of datagrams received.", stats.bytes_in),
        ("sent_bytes_total", "counter", "Bytes of datagrams sent.", stats.bytes_out),
        ("desyncs_total", "counter", "Times that a client has desynced.", stats.desyncs),
        ("rejected_commands_total", "counter", "Commands rejected.", stats.rejected),
        ("dropped_peers_total", "counter", "Peers refused, dropped or lost.", stats.dropped),
        (
            "failed_checkpoints_total",
            "counter",
            "Checkpoints not written.",
            stats.failed_checkpoints,
        ),
        (
            "checkpoint_failing",
            "gauge",
            "1 if the latest checkpoint was not written.",
            stats.checkpoint_failure.is_some().into(),
        ),
        (
            "recording_failed",
            "gauge",
            "1 if the replay could not be written, and has stopped.",
            stats.recording_failure.is_some().into(),
        ),
        ("disk_stalled", "gauge", "1 while a file makes no headway.", stats.is_disk_stalled.into()),
    ] {
        add(name, kind, help, vec![(String::new(), value as f64)]);
    }
    let trips =
        stats.players.iter().map(|(seat, seconds)| (format!("{{seat=\"{}\"}}", seat.0), *seconds));
    add("round_trip_seconds", "gauge", "The smoothed round trip to each player.", trips.collect());

    let Histogram { counts, seconds } = stats.tick_times;
    let bounds = Histogram::BOUNDS.iter().map(f64::to_string).chain(["+Inf".into()]);
    let buckets = bounds
        .zip(counts)
        .map(|(bound, count)| (format!("_bucket{{le=\"{bound}\"}}"), count as f64));
    let totals = [("_sum".into(), seconds), ("_count".into(), counts[counts.len() - 1] as f64)];
    add(
        "tick_seconds",
        "histogram",
        "How long ticks took, with receiving and sending.",
        buckets.chain(totals).collect(),
    );
    page
}
