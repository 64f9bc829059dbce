//! Health and Prometheus metrics over HTTP.
//!
//! A small HTTP server runs on a thread of its own, and knows what it watches only as [`Monitored`].
//! So it never holds up a tick, and still answers when a server is stuck. `/metrics` prints the latest
//! statistics. `/health` looks at those too, and then waits to see some progress. Anyone
//! may be asking, so connections are limited in number and in time.

use std::convert::Infallible;
use std::fmt::{Display, Write};
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use hyper::{Response, StatusCode, server::conn::http1, service::service_fn};
use hyper_util::rt::TokioIo;
use tickwright_core::Result;
use tokio::net::TcpListener;
use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};

use crate::background::Background;
use crate::error::error;

/// What a [`MetricsPage`] can watch: a server's [`Remote`](crate::Remote), or that of many matches or of a hub.
pub trait Monitored: Send + Sync + 'static {
    /// Its metrics, in Prometheus's format.
    fn metrics(&self) -> String;

    /// What is wrong, if anything. The cause stays in the log, since anyone may be asking.
    fn problem(&self) -> Option<&'static str>;

    /// A count that goes up for as long as it is running.
    fn progress(&self) -> u64;
}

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
    pub fn listen(address: SocketAddr, server: impl Monitored) -> Result<Self> {
        let server: Arc<dyn Monitored> = Arc::new(server);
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

async fn serve(listener: TcpListener, server: Arc<dyn Monitored>) {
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

async fn answer(path: String, server: Arc<dyn Monitored>) -> Result<Response<String>, Infallible> {
    let (status, text) = match &*path {
        "/metrics" => (StatusCode::OK, server.metrics()),
        "/health" => match server.problem() {
            None if is_alive(&*server).await => (StatusCode::OK, "ok\n".into()),
            problem => {
                (StatusCode::SERVICE_UNAVAILABLE, format!("{}\n", problem.unwrap_or("stalled")))
            }
        },
        _ => (StatusCode::NOT_FOUND, "there are /health and /metrics\n".into()),
    };
    let response = Response::builder()
        .status(status)
        .header("content-type", "text/plain; version=0.0.4; charset=utf-8");
    Ok(response.body(text).expect("the header is valid"))
}

async fn is_alive(server: &dyn Monitored) -> bool {
    let before = server.progress();
    let next_pass = async {
        while server.progress() == before {
            sleep(Duration::from_millis(5)).await;
        }
    };
    timeout(Duration::from_secs(2), next_pass).await.is_ok()
}

/// Text in Prometheus's format. Every name is given `tickwright_` in front.
#[derive(Default)]
pub struct Page(String);

impl Page {
    pub fn gauge(&mut self, name: &str, help: &str, value: u64) {
        self.heading(name, "gauge", help);
        self.sample(name, value);
    }

    pub fn counter(&mut self, name: &str, help: &str, value: u64) {
        self.heading(name, "counter", help);
        self.sample(name, value);
    }

    pub fn heading(&mut self, name: &str, kind: &str, help: &str) {
        _ = writeln!(self.0, "# HELP tickwright_{name} {help}\n# TYPE tickwright_{name} {kind}");
    }

    pub fn sample(&mut self, name: impl Display, value: impl Display) {
        _ = writeln!(self.0, "tickwright_{name} {value}");
    }

    pub fn into_text(self) -> String {
        self.0
    }
}
