//! A page's connection to another player: an `RTCPeerConnection` with one data channel.

use std::rc::Rc;

use futures_channel::mpsc::{UnboundedReceiver, UnboundedSender, unbounded};
use futures_util::StreamExt;
use js_sys::{Array, Function, Reflect};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{
    RtcConfiguration, RtcDataChannel, RtcDataChannelInit, RtcDataChannelType, RtcIceCandidateInit,
    RtcIceServer, RtcPeerConnection, RtcPeerConnectionIceEvent, RtcSdpType,
    RtcSessionDescriptionInit,
};

use super::{Events, Handler, sdp};
use crate::hub::protocol::{ConnectionId, Description, Signal};
use crate::room::network::{Dial, NetworkEvent};
use crate::transport::webrtc::SEND_BUFFER_BYTES;
use crate::{HubAddress, Path};

/// The browser is asked which path it has chosen once in so many datagrams.
const DATAGRAMS_PER_LOOK: u32 = 64;

pub struct Connection {
    shared: Rc<Shared>,
    channel: RtcDataChannel,
    signals: UnboundedSender<Signal>,
    datagrams_sent: u32,
    _handlers: [Handler; 4],
}

struct Shared {
    id: ConnectionId,
    dial: Dial,
    peer: RtcPeerConnection,
    /// The hub's IP addresses, or else its name.
    relay_hosts: Vec<String>,
    relay_port: u16,
    events: Events,
}

impl Connection {
    pub fn open(
        id: ConnectionId,
        dial: Dial,
        hub: &HubAddress,
        events: Events,
    ) -> Result<Self, JsValue> {
        // The hub is the only server that the browser is told of.
        let stun = RtcIceServer::new();
        stun.set_urls(&format!("stun:{}", hub.place.authority()).into());
        let settings = RtcConfiguration::new();
        settings.set_ice_servers(&Array::of1(&stun));
        let peer = RtcPeerConnection::new_with_configuration(&settings)?;

        let unreliable = RtcDataChannelInit::new();
        unreliable.set_negotiated(true);
        unreliable.set_id(0);
        unreliable.set_ordered(false);
        unreliable.set_max_retransmits(0);
        let channel = peer.create_data_channel_with_data_channel_dict("match", &unreliable);
        channel.set_binary_type(RtcDataChannelType::Arraybuffer);

        let is_a_name = hub.host().parse::<std::net::IpAddr>().is_err();
        let relay_hosts = if is_a_name && !dial.relay_ips.is_empty() {
            dial.relay_ips.clone()
        } else {
            vec![hub.host().into()]
        };
        let shared =
            Rc::new(Shared { id, dial, peer, relay_hosts, relay_port: hub.place.port, events });
        let handlers = shared.listen_to(&channel);
        let (signals, received) = unbounded();
        spawn_local(shared.clone().negotiate_or_close(received));
        Ok(Self { shared, channel, signals, datagrams_sent: 0, _handlers: handlers })
    }

    pub fn signal(&mut self, signal: Signal) {
        _ = self.signals.unbounded_send(signal);
    }

    pub fn send(&mut self, datagram: &[u8]) {
        if (self.channel.buffered_amount() as usize) < SEND_BUFFER_BYTES {
            _ = self.channel.send_with_u8_array(datagram);
        }
        if self.datagrams_sent.is_multiple_of(DATAGRAMS_PER_LOOK)
            && let Some(path) = self.shared.path()
        {
            self.shared.events.push(NetworkEvent::PathChanged(self.shared.id, path));
        }
        self.datagrams_sent = self.datagrams_sent.wrapping_add(1);
    }
}

impl Shared {
    fn listen_to(&self, channel: &RtcDataChannel) -> [Handler; 4] {
        let id = self.id;
        let on = |event: fn(ConnectionId) -> NetworkEvent| {
            let events = self.events.clone();
            Handler::new(move |_| events.push(event(id)))
        };
        let opened = on(NetworkEvent::Opened);
        let closed = on(NetworkEvent::Closed);
        let events = self.events.clone();
        let received =
            Handler::of_bytes(move |bytes| events.push(NetworkEvent::Datagram(id, bytes)));

        let events = self.events.clone();
        let is_relayed = self.dial.is_relayed;
        let found = Handler::new(move |event| {
            let line = event.unchecked_into::<RtcPeerConnectionIceEvent>().candidate();
            let candidate = line.and_then(|line| sdp::read_candidate(&line.candidate()));
            if let Some(candidate) = candidate.filter(|_| !is_relayed) {
                events.push(NetworkEvent::Signal(id, Signal::Candidate(candidate)));
            }
        });
        channel.set_onopen(opened.function());
        channel.set_onclose(closed.function());
        channel.set_onmessage(received.function());
        self.peer.set_onicecandidate(found.function());
        [opened, closed, received, found]
    }

    async fn negotiate_or_close(self: Rc<Self>, signals: UnboundedReceiver<Signal>) {
        if let Err(cause) = self.negotiate(signals).await {
            tracing::info!("a connection to another player has failed: {cause:?}");
            self.events.push(NetworkEvent::Closed(self.id));
        }
    }

    /// The browser takes each step in its own time, so the signals wait their turn here.
    async fn negotiate(&self, mut signals: UnboundedReceiver<Signal>) -> Result<(), JsValue> {
        if self.dial.is_caller {
            self.describe(JsFuture::from(self.peer.create_offer()).await?).await?;
        }
        while let Some(signal) = signals.next().await {
            match signal {
                Signal::Description(description) => self.accept(&description).await?,
                Signal::Candidate(_) if self.dial.is_relayed => {}
                Signal::Candidate(candidate) => {
                    self.add_candidate(&sdp::write_candidate(&candidate)).await;
                }
            }
        }
        Ok(())
    }

    /// The description is sent before the browser is given it, and so before any candidate is found.
    async fn describe(&self, own: JsValue) -> Result<(), JsValue> {
        let own: RtcSessionDescriptionInit = own.unchecked_into();
        let description = own.get_sdp().and_then(|text| sdp::read_description(&text));
        let description = description.ok_or("the browser's description lacks a field")?;
        self.events.push(NetworkEvent::Signal(self.id, Signal::Description(description)));
        JsFuture::from(self.peer.set_local_description(&own)).await.map(drop)
    }

    async fn accept(&self, description: &Description) -> Result<(), JsValue> {
        let is_offer = !self.dial.is_caller;
        let remote = RtcSessionDescriptionInit::new(if is_offer {
            RtcSdpType::Offer
        } else {
            RtcSdpType::Answer
        });
        remote.set_sdp(&sdp::write_description(description, is_offer));
        JsFuture::from(self.peer.set_remote_description(&remote)).await?;
        if is_offer {
            self.describe(JsFuture::from(self.peer.create_answer()).await?).await?;
        }
        for host in &self.relay_hosts {
            for line in sdp::relay_candidates(host, self.relay_port) {
                self.add_candidate(&line).await;
            }
        }
        Ok(())
    }

    /// One that the browser will not use is no reason to give up the others.
    async fn add_candidate(&self, line: &str) {
        let candidate = RtcIceCandidateInit::new(line);
        candidate.set_sdp_m_line_index(Some(0));
        _ = JsFuture::from(
            self.peer.add_ice_candidate_with_opt_rtc_ice_candidate_init(Some(&candidate)),
        )
        .await;
    }

    /// Not every browser says.
    fn path(&self) -> Option<Path> {
        let get = |object: &JsValue, key: &str| Reflect::get(object, &key.into()).ok();
        let ice = get(&get(&get(&self.peer, "sctp")?, "transport")?, "iceTransport")?;
        let pair =
            get(&ice, "getSelectedCandidatePair")?.dyn_into::<Function>().ok()?.call0(&ice).ok()?;
        let remote = get(&pair, "remote")?;
        Some(
            match (
                get(&remote, "type")?.as_string()?.as_str(),
                get(&remote, "protocol")?.as_string()?.as_str(),
            ) {
                ("relay", "tcp") => Path::RelayedOverTcp,
                ("relay", _) => Path::Relayed,
                _ => Path::Direct,
            },
        )
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.channel.set_onopen(None);
        self.channel.set_onclose(None);
        self.channel.set_onmessage(None);
        self.shared.peer.set_onicecandidate(None);
        self.shared.peer.close();
    }
}
