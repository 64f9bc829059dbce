//! Transports that never leave the process.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tickwright_core::{Random, Result, Seed};

use super::{Conditions, Peer, Transport, Wire};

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
    arriving: Wire<(Peer, Vec<u8>)>,
}

/// One end of a [`SimulatedNetwork`].
pub struct Port {
    network: SimulatedNetwork,
    own: Peer,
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
        Port { network: self.clone(), own: Peer::SERVER }
    }

    /// A new client's end.
    pub fn client(&self) -> Port {
        let mut network = self.lock();
        network.clients += 1;
        let (own, conditions) = (Peer(network.clients), network.ends[&Peer::SERVER].conditions);
        network.ends.insert(own, End { conditions, ..End::default() });
        Port { network: self.clone(), own }
    }

    /// Sets the conditions of every client, and of those to come.
    pub fn set_conditions(&self, conditions: Conditions) {
        self.lock().ends.values_mut().for_each(|end| end.conditions = conditions);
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
        self.own
    }
}

impl Transport for Port {
    fn datagram_size(&self) -> usize {
        1200
    }

    fn send(&mut self, to: Peer, datagram: &[u8]) {
        let Network { now, random, ends, .. } = &mut *self.network.lock();
        let (client, to) =
            if self.own == Peer::SERVER { (to, to) } else { (self.own, Peer::SERVER) };
        let conditions = ends.get(&client).map(|end| end.conditions);
        if let Some((end, conditions)) = ends.get_mut(&to).zip(conditions) {
            end.arriving.put(*now, (self.own, datagram.to_vec()), &conditions, random);
        }
    }

    fn receive(&mut self) -> Result<Option<(Peer, Vec<u8>)>> {
        let Network { now, ends, .. } = &mut *self.network.lock();
        Ok(ends.get_mut(&self.own).and_then(|end| end.arriving.take(*now)))
    }
}

impl Drop for Port {
    fn drop(&mut self) {
        if self.own != Peer::SERVER {
            self.network.lock().ends.remove(&self.own);
        }
    }
}
