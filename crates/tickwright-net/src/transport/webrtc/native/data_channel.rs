//! A WebRTC data channel, which is the only way to send a browser datagrams.
//!
//! It is one stream of an SCTP association, which is unordered and never sends a message twice. Both sides know
//! that beforehand, so nothing is negotiated. The browser opens the association.

use std::collections::VecDeque;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::Instant;

use sctp_proto::{
    Association, DatagramEvent, Endpoint, EndpointConfig, Event, Payload,
    PayloadProtocolIdentifier, ReliabilityType, ServerConfig, TransportConfig,
};
use tickwright_core::Result;

use super::PACKET_BYTES;
use super::connection::Output;
use crate::error::error;
use crate::transport::webrtc::SEND_BUFFER_BYTES;

const STREAM: u16 = 0;
/// The library wants one, and over DTLS there is none.
const NO_ADDRESS: SocketAddr = SocketAddr::new(std::net::IpAddr::V4(Ipv4Addr::LOCALHOST), 5000);

pub struct DataChannel {
    endpoint: Endpoint,
    association: Option<Association>,
}

impl DataChannel {
    pub fn new() -> Self {
        // After a loss the defaults would send nothing for a second, and after several for a minute.
        let transport = TransportConfig::default()
            .with_rto_initial_ms(300)
            .with_rto_min_ms(200)
            .with_rto_max_ms(1000)
            .with_max_data_retransmits(None)
            .with_max_num_inbound_streams(1)
            .with_max_receive_message_size(PACKET_BYTES as u32);
        let mut settings = ServerConfig::new();
        settings.transport = Arc::new(transport);
        let endpoint = Endpoint::new(Arc::new(EndpointConfig::new()), Some(Arc::new(settings)));
        Self { endpoint, association: None }
    }

    pub fn receive(&mut self, packet: &[u8], now: Instant) {
        match (
            self.endpoint.handle(now, NO_ADDRESS, None, None, packet.to_vec().into()),
            &mut self.association,
        ) {
            (Some((_, DatagramEvent::NewAssociation(new))), None) => {
                self.association = Some(new);
                self.endpoint.reject_new_associations();
            }
            (Some((_, DatagramEvent::AssociationEvent(event))), Some(association)) => {
                association.handle_event(event);
            }
            _ => {}
        }
    }

    /// It is dropped if the channel is not open, or is far behind.
    pub fn send(&mut self, datagram: &[u8]) {
        if let Some(association) = &mut self.association
            && let Ok(mut stream) = association.stream(STREAM)
            && stream.buffered_amount().is_ok_and(|bytes| bytes < SEND_BUFFER_BYTES)
        {
            _ = stream.write_with_ppi(datagram, PayloadProtocolIdentifier::Binary);
        }
    }

    pub fn next_timeout(&self) -> Option<Instant> {
        self.association.as_ref()?.poll_timeout()
    }

    pub fn run_timers(&mut self, now: Instant) {
        if let Some(association) = &mut self.association {
            association.handle_timeout(now);
        }
    }

    /// Adds what has come to `outputs`, and gives the packets to send.
    pub fn drain(
        &mut self,
        now: Instant,
        outputs: &mut VecDeque<Output>,
    ) -> Result<Vec<bytes::Bytes>> {
        let Some(association) = &mut self.association else { return Ok(Vec::new()) };
        while let Some(event) = association.poll() {
            match event {
                Event::Connected => {
                    // It is there already if the browser's first message came with the end of the handshake.
                    _ = association.open_stream(STREAM, PayloadProtocolIdentifier::Binary);
                    let stream = association.stream(STREAM);
                    let set = stream.and_then(|mut own| {
                        own.set_reliability_params(true, ReliabilityType::Rexmit, 0)
                    });
                    set.map_err(|cause| error!(Network, "cannot open a data channel: {cause}"))?;
                    outputs.push_back(Output::Opened);
                }
                Event::HandshakeFailed { reason } | Event::AssociationLost { reason } => {
                    return Err(error!(Network, "the data channel has closed: {reason}"));
                }
                _ => {}
            }
        }
        while let Ok(Some(message)) = association.stream(STREAM).and_then(|mut own| own.read()) {
            let mut datagram = vec![0; message.len()];
            if message.read(&mut datagram).is_ok() {
                outputs.push_back(Output::Datagram(datagram));
            }
        }
        let mut packets = Vec::new();
        while let Some(transmit) = association.poll_transmit(now) {
            if let Payload::RawEncode(encoded) = transmit.payload {
                packets.extend(encoded);
            }
        }
        Ok(packets)
    }
}
