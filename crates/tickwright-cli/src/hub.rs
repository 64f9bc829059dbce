//! `tickwright hub`.

use std::net::SocketAddr;
use std::path::PathBuf;

use clap::{Args, value_parser};
use tickwright::Result;
use tickwright::cli::{self, Report, Verdict, remark};
use tickwright::net::{Certificate, HubOptions, MetricsPage};

#[derive(Args)]
pub struct Hub {
    /// Listen on this address, by TCP and by UDP. Port 0 picks one, and [::] lets other machines in
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:4434", value_parser = cli::parse_socket)]
    listen: SocketAddr,

    /// The name or IP address that players reach it by, in place of the one that is listened on
    #[arg(long, value_name = "HOST")]
    host: Option<String>,

    /// Use the certificate in this PEM file, and not one of its own making. Pages from HTTPS need that
    #[arg(long, value_name = "FILE", requires = "key")]
    cert: Option<PathBuf>,

    /// The PEM file with that certificate's private key
    #[arg(long, value_name = "FILE", requires = "cert")]
    key: Option<PathBuf>,

    /// Serve /health and /metrics over HTTP on this address
    #[arg(long, value_name = "ADDR", value_parser = cli::parse_socket)]
    metrics: Option<SocketAddr>,

    /// Let one address have this many rooms, and connections and messages in proportion [default: 16]
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = value_parser!(u32).range(1..))]
    per_address: Option<u32>,

    /// Relay at most this many bytes from one address in a second [default: 1000000]
    #[arg(long, value_name = "BYTES", allow_negative_numbers = true, value_parser = value_parser!(u32).range(1000..))]
    relay_rate: Option<u32>,

    /// Let servers on other machines register, if they have the secret in this file
    #[arg(long, value_name = "FILE")]
    server_secret: Option<PathBuf>,
}

pub fn hub(arguments: &Hub, as_json: bool) -> Result<Verdict> {
    let hub = options(arguments)?.listen(arguments.listen)?;
    let metrics = arguments.metrics.map(|at| MetricsPage::listen(at, hub.remote())).transpose()?;
    let wait_for_signal = cli::wait_for_signal();
    let page = metrics.as_ref().map(|page| format!("http://{}/metrics", page.address()));
    Report::default().row("hub", hub.address().to_string()).row("metrics", page).print(as_json)?;
    if arguments.listen.ip().is_unspecified() && arguments.host.is_none() {
        remark(
            "On other machines, put this one's address in place of the loopback one, or give --host.",
        );
    }

    wait_for_signal();
    let stats = hub.remote().stats();
    let mut report = Report::default();
    report.row("rooms", stats.rooms).row("migrations", stats.migrations);
    report.row("relayed_bytes", stats.relayed_bytes).row("refusals", stats.refusals);
    report.print(as_json)?;
    Ok(Verdict::Success)
}

fn options(arguments: &Hub) -> Result<HubOptions> {
    let mut options = HubOptions::new();
    if let Some((chain, key)) = arguments.cert.as_ref().zip(arguments.key.as_ref()) {
        options = options.certificate(Certificate::from_pem(chain, key)?);
    } else if !arguments.listen.ip().is_loopback() || arguments.host.is_some() {
        options = options.certificate(cli::kept_certificate("tickwright", "hub.pem")?);
    }
    if let Some(host) = &arguments.host {
        options = options.host(host);
    }
    if let Some(rooms) = arguments.per_address {
        options = options.rooms_per_address(rooms);
    }
    if let Some(bytes_per_second) = arguments.relay_rate {
        options = options.relay_rate(bytes_per_second);
    }
    if let Some(path) = &arguments.server_secret {
        options = options.server_secret(&cli::read_secret(path)?);
    }
    Ok(options)
}
