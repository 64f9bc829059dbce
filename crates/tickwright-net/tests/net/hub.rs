//! A real hub on loopback, and WebRTC between its players. `e2e/nat.test.mjs` puts routers between them.

use std::net::{Ipv4Addr, SocketAddr};
use std::time::Duration;

use crate::party::{named, options, signatures};
use crate::table::*;

const ANY_PORT: SocketAddr = SocketAddr::new(std::net::IpAddr::V4(Ipv4Addr::LOCALHOST), 0);
const STEP: Duration = Duration::from_millis(5);

/// The first is the host.
#[derive(Default)]
struct Players(Vec<(Room, Simulation)>);

impl Players {
    fn host(address: &HubAddress) -> Result<Self> {
        let host = options("host").host(HubConnection::to(address)?, start(open_rules(), 20))?;
        let mut players = Self(vec![host]);
        players.until(|all| all[0].0.code().is_some() || all[0].0.client().farewell().is_some());
        match players.0[0].0.client().farewell() {
            Some(farewell) => Err(farewell.clone().into()),
            None => Ok(players),
        }
    }

    fn join(&mut self, hub: HubConnection) {
        self.0.push(options("guest").join(hub, self.0[0].0.code().unwrap()).unwrap());
        self.until(|all| all.iter().all(|(room, _)| room.client().is_playing()));
    }

    #[track_caller]
    fn until(&mut self, mut is_done: impl FnMut(&[(Room, Simulation)]) -> bool) {
        for _ in 0..20_000 {
            if is_done(&self.0) {
                return;
            }
            std::thread::sleep(STEP);
            for (room, sim) in &mut self.0 {
                if let Err(error) = room.advance(sim, STEP.as_secs_f64()) {
                    assert!(room.client().farewell().is_some(), "{error}");
                }
            }
        }
        let states = self.0.iter().map(|(room, _)| (room.waiting(), room.client().farewell()));
        panic!("it did not happen: {:?}", Vec::from_iter(states));
    }

    /// Has the last of them sign, and waits until the host has run that.
    #[track_caller]
    fn sign(&mut self, count: u32) {
        let (room, sim) = self.0.last_mut().unwrap();
        sim.send(room.client().seats()[0], Act::Sign(0, count)).unwrap();
        self.until(|all| {
            let served = all[0].0.server().unwrap().simulation();
            signatures(served.world()).contains(&Signature(0, count))
        });
    }

    fn finish(&mut self) {
        self.0[0].0.server_mut().unwrap().close().unwrap();
        self.until(|all| all.iter().all(|(room, _)| room.client().farewell().is_some()));
        let hashes: Vec<_> = self.0.iter_mut().map(|(_, sim)| sim.hash()).collect();
        assert!(hashes.iter().all(|hash| *hash == hashes[0]), "{hashes:?}");
    }
}

fn port_of(address: &HubAddress) -> u16 {
    let address = address.to_string();
    address.rsplit(':').next().unwrap().split('/').next().unwrap().parse().unwrap()
}

#[test]
fn direct_and_relayed_guests_play_on_through_a_restart_of_the_hub() -> Result {
    let hub = HubOptions::new().listen(ANY_PORT)?;
    let address = hub.address().clone();
    let mut players = Players::host(&address)?;
    players.join(HubConnection::to(&address)?);
    players.until(|all| all[1].0.path() == Some(Path::Direct));
    players.join(HubConnection::to(&address)?.relayed());
    players.sign(1);
    assert_eq!(players.0[2].0.path(), Some(Path::Relayed));
    assert!(hub.remote().stats().relayed_packets > 0);

    drop(hub);
    let tick = players.0[1].0.client().stats().confirmed_tick;
    players.until(|all| all[1].0.client().stats().confirmed_tick > tick + 10);
    let hub = HubOptions::new().listen((Ipv4Addr::LOCALHOST, port_of(&address)).into())?;
    players.sign(2);
    players.join(HubConnection::to(&address)?);
    assert_eq!(hub.remote().stats().rooms, 1);
    players.finish();
    Ok(())
}

#[test]
fn a_hub_with_a_certificate_of_its_own_is_trusted_by_its_pin_alone() -> Result {
    let listen = || HubOptions::new().certificate(Certificate::new()?).listen(ANY_PORT);
    let (hub, other) = (listen()?, listen()?);
    let mut players = Players::host(hub.address())?;
    players.join(HubConnection::to(hub.address())?);
    players.finish();

    let [port, other_port] = [&hub, &other].map(|own| format!(":{}", port_of(own.address())));
    let impostor = hub.address().to_string().replace(&port, &other_port);
    assert_says(Players::host(&impostor.parse()?), &["cannot be trusted"]);
    Ok(())
}

#[test]
fn a_quick_match_is_sent_to_a_server_that_has_the_secret_and_room() -> Result {
    let hub = HubOptions::new().server_secret(b"shared").listen(ANY_PORT)?;
    let address: JoinAddress = "https://127.0.0.1:9/".parse()?;
    let offer = |secret: &[u8], free_seats| -> Result<ServerListing> {
        let listing = ServerListing::new(HubConnection::to(hub.address())?, &named(""), &address);
        let mut listing = listing.secret(secret);
        let before = hub.remote().stats().servers;
        while hub.remote().stats().servers == before {
            std::thread::sleep(STEP);
            listing.advance(STEP.as_secs_f64(), free_seats)?;
        }
        Ok(listing)
    };
    let quick_match = || -> Result<Found> {
        let mut matchmaker = Matchmaker::new(HubConnection::to(hub.address())?, &named(""));
        matchmaker.quick_match();
        while matchmaker.found().is_none() {
            std::thread::sleep(STEP);
            matchmaker.advance(STEP.as_secs_f64())?;
        }
        Ok(matchmaker.found().unwrap().clone())
    };
    assert_says(offer(b"guessed", 9), &["does not have the hub's secret"]);
    let _full = offer(b"shared", 0)?;
    assert_eq!(quick_match()?, Found::Nothing);
    let _roomy = offer(b"shared", 9)?;
    assert_eq!(quick_match()?, Found::Server(address.clone()));
    Ok(())
}
