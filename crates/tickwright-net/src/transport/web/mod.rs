//! WebTransport over QUIC: one encrypted UDP port, for native clients and for browsers.
//!
//! Only QUIC's unreliable datagrams are used, since the link above does its own resending. A host, and all of
//! a process's clients, each have a thread that does their I/O and passes datagrams on through a channel.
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
use wtransport::quinn::{TransportConfig, congestion};

use super::{DATAGRAM_SIZE, JoinAddress, WAITING};

fn quic_settings() -> TransportConfig {
    const IDLE: Duration = Duration::from_secs(20);
    let mut settings = TransportConfig::default();
    // The default takes any loss for congestion, and on a poor wireless link all but stops.
    settings.congestion_controller_factory(Arc::new(congestion::BbrConfig::default()));
    settings.max_idle_timeout(IDLE.try_into().ok()).keep_alive_interval(Some(IDLE / 4));
    // Only the session's own few streams are used, and stale datagrams are better dropped than sent.
    settings.max_concurrent_bidi_streams(4u8.into()).max_concurrent_uni_streams(8u8.into());
    settings.receive_window((64u32 << 10).into()).datagram_send_buffer_size(256 << 10);
    settings.datagram_receive_buffer_size(Some(256 << 10)).mtu_discovery_config(None);
    settings
}
