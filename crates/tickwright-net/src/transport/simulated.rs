//! Transports that never leave the process.
//!
//! A [`SimulatedNetwork`] is a queue of arriving datagrams for each end, behind one lock. Sending puts a
//! datagram in the other end's queue, under the conditions of the client that it is to or from. The network's
//! clock moves only when it is told to, so a test of a bad connection never sleeps, and always runs alike.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tickwright_core::{Random, Result, Seed};

use super::{BottleneckQueue, Conditions, DelayLine, Peer, Transport};

/// A server's end and a client's end of a perfect connection, which may be on different threads.
/// For more clients, use a [`SimulatedNetwork`] and leave its conditions alone.
pub fn in_process() -> (Port, Port) {
    let network = SimulatedNetwork::new(0);
    (network.server(), network.client())
}

/// One server and any number of clients, on a clock of their own. One seed gives one run of faults.
/// Clones are the same network.
#[derive(Clone)]
pub struct SimulatedNetwork(Arc<Mutex<Network>>);

struct Network {
    now: f64,
    random: Random,
    /// The server's is under [`Peer::SERVER`], and its conditions are those that a client starts with.
    ends: BTreeMap<Peer, End>,
    clients: u64,
}

#[derive(Default)]
struct End {
    conditions: Conditions,
    arriving: DelayLine<(Peer, Vec<u8>)>,
    /// A client's bottleneck, from the server and to it.
    downstream: BottleneckQueue,
    upstream: BottleneckQueue,
}

/// One end of a [`SimulatedNetwork`].
pub struct Port {
    network: SimulatedNetwork,
    peer: Peer,
}

impl SimulatedNetwork {
    /// A network on which nothing goes wrong.
    pub fn new(seed: impl Into<Seed>) -> Self {
        let ends = [(Peer::SERVER, End::default())].into();
        Self(Arc::new(Mutex::new(Network {
            now: 0.0,
            random: Random::new(seed),
            ends,
            clients: 0,
        })))
    }

    /// The server's end. A server that is started again can ask for it again.
    pub fn server(&self) -> Port {
        Port { network: self.clone(), peer: Peer::SERVER }
    }

    /// A new client's end.
    pub fn client(&self) -> Port {
        let mut network = self.lock();
        network.clients += 1;
        let peer = Peer(network.clients);
        let conditions = network.ends[&Peer::SERVER].conditions;
        network.ends.insert(peer, End { conditions, ..End::default() });
        Port { network: self.clone(), peer }
    }

    /// Sets the conditions of every client, and of those to come.
    pub fn set_conditions(&self, conditions: Conditions) {
        for end in self.lock().ends.values_mut() {
            end.conditions = conditions;
        }
    }

    /// Sets those between one client and the server.
    pub fn set_conditions_of(&self, client: Peer, conditions: Conditions) {
        if let Some(end) = self.lock().ends.get_mut(&client) {
            end.conditions = conditions;
        }
    }

    /// Moves its clock on, so that delayed datagrams arrive.
    pub fn advance(&self, seconds: f64) {
        self.lock().now += seconds;
    }

    fn lock(&self) -> MutexGuard<'_, Network> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Port {
    /// What the network knows this end as.
    pub fn peer(&self) -> Peer {
        self.peer
    }
}

impl Transport for Port {
    fn datagram_size(&self) -> usize {
        1200
    }

    fn send(&mut self, to: Peer, datagram: &[u8]) {
        let Network { now, random, ends, .. } = &mut *self.network.lock();
        let is_server = self.peer == Peer::SERVER;
        let client = if is_server { to } else { self.peer };
        // A client can reach only the server.
        let to = if is_server { to } else { Peer::SERVER };
        let Some(end) = ends.get_mut(&client) else { return };
        let conditions = end.conditions;
        let bottleneck = if is_server { &mut end.downstream } else { &mut end.upstream };
        let Some(through_at) = bottleneck.pass(*now, datagram.len(), &conditions) else { return };
        if let Some(end) = ends.get_mut(&to) {
            end.arriving.put(through_at, (self.peer, datagram.to_vec()), &conditions, random);
        }
    }

    fn receive(&mut self) -> Result<Option<(Peer, Vec<u8>)>> {
        let Network { now, ends, .. } = &mut *self.network.lock();
        Ok(ends.get_mut(&self.peer).and_then(|end| end.arriving.take(*now)))
    }
}

impl Drop for Port {
    fn drop(&mut self) {
        if self.peer != Peer::SERVER {
            self.network.lock().ends.remove(&self.peer);
        }
    }
}
