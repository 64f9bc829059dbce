//! A server and its clients on a simulated network, and what they have to agree on.

use std::sync::{Arc, Mutex};

pub use tickwright_core::math::Transform;
pub use tickwright_core::*;
pub use tickwright_net::*;

pub(crate) use crate::assert_says;
pub use crate::yard::*;

/// A third of a tick.
pub const FRAME: f64 = 1.0 / 60.0;
pub const MODES: [Mode; 3] = [Mode::State, Mode::Inputs, Mode::Fair];

pub struct Table {
    pub network: SimulatedNetwork,
    pub server: Server,
    pub guests: Vec<Guest>,
}

pub struct Guest {
    pub client: Client,
    pub sim: Simulation,
    pub peer: Peer,
    pub news: Vec<News>,
    /// Every byte that it has been sent.
    pub received: Log<u8>,
}

pub type Log<T> = Arc<Mutex<Vec<T>>>;

pub fn taken<T>(log: &Log<T>) -> Vec<T> {
    std::mem::take(&mut log.lock().unwrap())
}

/// Hears a simulation's confirmed events of one type.
pub fn listen<E: State>(sim: &Simulation) -> Log<E> {
    let (log, heard) = (Log::default(), |log: Log<E>| {
        move |event: &Event<E>| log.lock().unwrap().push(event.data.clone())
    });
    sim.bus().subscribe(heard(log.clone()));
    log
}

pub fn hosting(mode: Mode) -> Hosting {
    Hosting::new().mode(mode).waive_hiding().keys(Secrets::with_key([7; 32]))
}

struct Tapped(Port, Log<u8>);

impl Transport for Tapped {
    fn datagram_size(&self) -> usize {
        self.0.datagram_size()
    }
    fn send(&mut self, to: Peer, datagram: &[u8]) {
        assert!(datagram.len() <= self.datagram_size());
        self.0.send(to, datagram);
    }
    fn receive(&mut self) -> Result<Option<(Peer, Vec<u8>)>> {
        let Some((peer, bytes)) = self.0.receive()? else { return Ok(None) };
        assert!(bytes.len() <= self.datagram_size());
        self.1.lock().unwrap().extend(&bytes);
        Ok(Some((peer, bytes)))
    }
}

impl Table {
    pub fn new(hosting: Hosting, sim: Simulation) -> Self {
        Self::seeded(0, hosting, sim)
    }

    pub fn seeded(seed: u64, hosting: Hosting, sim: Simulation) -> Self {
        let network = SimulatedNetwork::new(seed);
        Self { server: hosting.start(sim, network.server()).unwrap(), network, guests: Vec::new() }
    }

    /// The yard, with this delay each way.
    pub fn yard(mode: Mode, delay: f64) -> Self {
        let table = Self::new(hosting(mode), start(rules(), 20));
        table.network.set_conditions(Conditions::new().delay(delay));
        table
    }

    pub fn joining(&self) -> Joining {
        Joining::new(self.server.simulation().rules())
    }

    /// Gives the guest's index.
    pub fn invite(&mut self, joining: Joining) -> usize {
        let (port, received) = (self.network.client(), Log::default());
        let peer = port.peer();
        let (client, sim) = joining.connect(Tapped(port, received.clone())).unwrap();
        self.guests.push(Guest { client, sim, peer, news: Vec::new(), received });
        self.guests.len() - 1
    }

    /// The same, and waits until it has played for a while.
    pub fn seat(&mut self, joining: Joining) -> usize {
        let guest = self.invite(joining);
        self.until(|table| table.guests[guest].client.is_playing());
        self.run(2.0);
        guest
    }

    pub fn frame_without_server(&mut self) {
        self.network.advance(FRAME);
        for Guest { client, sim, news, .. } in &mut self.guests {
            if let Err(error) = client.advance(sim, FRAME) {
                assert!(client.farewell().is_some(), "{error}");
            }
            news.extend(std::iter::from_fn(|| client.poll()));
        }
    }

    pub fn frame(&mut self) {
        self.frame_without_server();
        self.server.advance(FRAME).unwrap();
    }

    pub fn run(&mut self, seconds: f64) {
        (0..(seconds / FRAME).round() as u32).for_each(|_| self.frame());
    }

    #[track_caller]
    pub fn until(&mut self, is_done: impl Fn(&Self) -> bool) {
        for _ in 0..60 * 60 {
            if is_done(self) {
                return;
            }
            self.frame();
        }
        panic!("it did not happen in a minute");
    }

    pub fn world(&self) -> &World {
        self.server.simulation().world()
    }

    pub fn edit(&mut self) -> &mut World {
        self.server.simulation_mut().world_mut()
    }

    pub fn signatures(&self) -> Vec<Signature> {
        self.world().paged_vec().unwrap().iter().cloned().collect()
    }

    /// Closes the server, and sees that every client that was still there is left with its state.
    #[track_caller]
    pub fn finish(&mut self, mode: Mode) {
        let staying: Vec<_> =
            self.guests.iter().map(|guest| guest.client.farewell().is_none()).collect();
        self.server.close().unwrap();
        self.until(|table| {
            table.server.is_closed()
                && table.guests.iter().all(|own| own.client.farewell().is_some())
        });
        let hash = self.server.simulation_mut().hash();
        for (guest, _) in self.guests.iter_mut().zip(staying).filter(|(_, stays)| *stays) {
            let farewell = guest.client.farewell().unwrap();
            assert!(farewell.is_orderly(), "{farewell}");
            assert_eq!(guest.sim.tick(), self.server.simulation().tick());
            match mode {
                Mode::State => guest.assert_sees(self.server.simulation().world()),
                _ => assert_eq!(guest.sim.hash(), hash),
            }
        }
    }
}

impl Guest {
    pub fn seat(&self) -> Seat {
        self.client.seats()[0]
    }

    pub fn send(&mut self, command: impl State) {
        self.sim.send(self.seat(), command).unwrap();
    }

    pub fn rejections(&self) -> Vec<&str> {
        self.news
            .iter()
            .filter_map(
                |news| if let News::Rejected { why, .. } = news { Some(&**why) } else { None },
            )
            .collect()
    }

    pub fn reason(&self) -> Option<Reason> {
        self.client.farewell().map(|farewell| farewell.reason)
    }

    /// Under [`rules`]: it has all that it may see of this world, and nothing else.
    #[track_caller]
    pub fn assert_sees(&self, truth: &World) {
        let (own, place) =
            (self.sim.world(), |entity| truth.get::<Transform>(entity).unwrap().translation);
        let owns = |entity: &Entity| {
            truth.get::<Owner>(*entity).is_some_and(|owner| self.client.seats().contains(&owner.0))
        };
        for entity in truth.entities() {
            let distance = truth
                .entities()
                .filter(owns)
                .map(|eye| place(eye).distance(place(entity)))
                .fold(f64::MAX, math::min);
            assert!(
                if own.contains(entity) { distance <= SIGHT * 1.1 } else { distance > SIGHT },
                "{entity:?} at {distance}"
            );
        }
        for entity in own.entities() {
            let parts = |world: &World| {
                let plain = (
                    world.get::<Transform>(entity).copied(),
                    world.get::<Sheep>(entity).cloned(),
                    world.get::<Bolt>(entity).cloned(),
                );
                (
                    world.origin(entity),
                    plain,
                    world.get::<Owner>(entity).copied(),
                    world.tags(entity).to_vec(),
                )
            };
            assert_eq!(parts(own), parts(truth));
            assert_eq!(
                (own.get::<Plan>(entity), own.get::<Purse>(entity)),
                (None, truth.get(entity).filter(|_| owns(&entity)))
            );
            assert!(
                own.objects::<Follows>(entity)
                    .eq(truth.objects(entity).filter(|(object, _)| own.contains(*object)))
            );
        }
        assert!(own.grid::<Grass>().unwrap().iter().eq(truth.grid().unwrap().iter()));
        assert!(own.paged_vec::<Signature>().unwrap().iter().eq(truth.paged_vec().unwrap().iter()));
        assert!(own.seats().eq(truth.seats()));
        assert_ne!(own.resource::<Random>().unwrap().seed(), Seed::from(SEED).word());
    }
}
