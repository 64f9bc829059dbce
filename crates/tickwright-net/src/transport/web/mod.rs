//! WebTransport over QUIC: one encrypted UDP port, for native clients and for browsers.
//!
//! Only QUIC's unreliable datagrams are used, since the link above does its own resending. A host has threads,
//! and all of a process's clients share one, that do their I/O and pass datagrams on through a channel.
//!
//! QUIC has congestion control of its own, and holds back the datagrams that that has no room for. To the link
//! this looks like any other queue on the path, and the link sends less until it has drained. That takes a
//! round trip or two, so the queue is also kept short here.
//!
//! | File | Job |
//! |---|---|
//! | `host.rs` | the server's end, and its limits on connections |
//! | `client.rs` | a native client's end, which connects again whenever it has to |
//! | `happy_eyeballs.rs` | trying all of a host's IP addresses |
//! | `certificate.rs` | what the server proves itself with |

mod certificate;
mod client;
mod happy_eyeballs;
mod host;

use std::sync::Arc;
use std::time::Duration;

pub use certificate::Certificate;
pub use client::WebClient;
pub use host::WebHost;
use wtransport::Connection;
use wtransport::quinn::{TransportConfig, congestion};

use super::{DATAGRAM_SIZE, JoinAddress, WAITING};

/// The most bytes of one connection's datagrams that QUIC holds back.
const SEND_BUFFER_BYTES: usize = 256 << 10;

/// Sends a datagram, or drops it if QUIC would hold it back for long.
fn send_unless_stale(connection: &Connection, datagram: &[u8]) {
    const ALWAYS_HELD_BYTES: usize = 16 << 10;
    const LONGEST_WAIT_SECONDS: f64 = 0.25;
    let quic = connection.quic_connection();
    let held_bytes = SEND_BUFFER_BYTES.saturating_sub(quic.datagram_send_buffer_space());
    if held_bytes > ALWAYS_HELD_BYTES {
        // QUIC sends a window's worth in each round trip.
        let path = quic.stats().path;
        let wait_seconds = held_bytes as f64 / path.cwnd as f64 * path.rtt.as_secs_f64();
        if wait_seconds > LONGEST_WAIT_SECONDS {
            return;
        }
    }
    _ = connection.send_datagram(datagram);
}

fn quic_settings() -> TransportConfig {
    const IDLE: Duration = Duration::from_secs(20);
    let mut settings = TransportConfig::default();
    // The default takes any loss for congestion, and on a poor wireless link all but stops.
    settings.congestion_controller_factory(Arc::new(congestion::BbrConfig::default()));
    settings.max_idle_timeout(IDLE.try_into().ok()).keep_alive_interval(Some(IDLE / 4));
    // Only the session's own few streams are used, and stale datagrams are better dropped than sent.
    settings.max_concurrent_bidi_streams(4u8.into()).max_concurrent_uni_streams(8u8.into());
    settings.receive_window((64u32 << 10).into()).datagram_send_buffer_size(SEND_BUFFER_BYTES);
    settings.datagram_receive_buffer_size(Some(256 << 10)).mtu_discovery_config(None);
    settings
}
