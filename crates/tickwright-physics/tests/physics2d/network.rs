//! 2D physics under both kinds of sync, with lag and loss.

use std::collections::BTreeMap;

use tickwright_net::{
    Client, Conditions, Hosting, Joining, Mode, Server, Sharing, SimulatedNetwork,
};

use crate::*;

#[derive(State, Clone)]
struct Pilot(Seat);

#[derive(State, Clone, Copy, Default)]
struct Pad {
    run: f32,
    jump: bool,
}

fn control(_: Entity, (pilot, hero): (&Pilot, &mut Platformer), pads: Inputs<Pad>) {
    let pad = pads.get(pilot.0).map(|pad| **pad).unwrap_or_default();
    hero.run = pad.run;
    hero.jump = pad.jump;
}

fn host() -> Result<Simulation> {
    setup(rules().each(control).owned_by(|pilot: &Pilot| pilot.0).predict_owned()).build("test")
}

struct Link {
    network: SimulatedNetwork,
    server: Server,
    client: Client,
    sim: Simulation,
}

impl Link {
    /// With a round trip of 120 ms. The client is playing after these two seconds.
    fn open(host: Simulation, mode: Mode, loss: f64) -> Result<Self> {
        let network = SimulatedNetwork::new("2d");
        network.set_conditions(Conditions::new().delay(0.06).loss(loss));
        let (client, sim) = Joining::new(host.rules()).connect(network.client())?;
        let server = Hosting::new().mode(mode).start(host, network.server())?;
        let mut link = Self { network, server, client, sim };
        (0..120).try_for_each(|_| link.pass(TICK))?;
        assert!(link.client.is_playing());
        Ok(link)
    }

    fn pass(&mut self, seconds: f64) -> Result {
        self.network.advance(seconds);
        self.client.advance(&mut self.sim, seconds)?;
        self.server.advance(seconds).map(drop)
    }
}

#[test]
fn a_client_in_input_sync_that_joins_a_busy_yard_never_desyncs() -> Result {
    let mut link = Link::open(rewinding::yard()?, Mode::Inputs, 0.05)?;
    for tick in 0..200 {
        if tick % 25 == 0 {
            // The client cannot foresee this, and has to rewind.
            link.server.simulation_mut().spawn(block(14.0, 6.0))?;
        }
        link.pass(TICK)?;
    }
    let stats = link.client.stats();
    assert!(stats.desyncs == 0 && stats.confirmed_tick > 280 && stats.rollbacks >= 7, "{stats:?}");
    Ok(())
}

#[test]
fn a_client_in_state_sync_predicts_its_run_over_tiles_and_hears_of_an_edit() -> Result {
    let mut host = host()?;
    draw(
        host.world_mut(),
        &["#        ---       #", "#    u#d           #", "####################"],
    )?;
    let hero = host.spawn((hero(2.0, 1.0), Pilot(Seat(0))))?;
    let mut link = Link::open(host, Mode::State, 0.05)?;
    let mut predicted = BTreeMap::new();
    let mut exact = 0;
    for tick in 0..240 {
        link.sim.set_input(Seat(0), Pad { run: 1.0, jump: (45..60).contains(&tick) })?;
        link.pass(TICK)?;
        predicted.insert(link.sim.tick(), place(&link.sim, hero));
        let truth = link.server.simulation();
        let error = predicted.get(&truth.tick()).map(|guess| guess.distance(place(truth, hero)));
        exact += u32::from(error.is_some_and(|error| error < 0.01));
    }
    assert!(exact > 220, "{exact}");
    assert_near(place(&link.sim, hero).x, 18.64, 0.01);

    set_tile(link.server.simulation_mut().world_mut(), 19, 1, TileShape::Empty)?;
    (0..60).try_for_each(|_| link.pass(TICK))?;
    assert!(place(&link.sim, hero).x > 21.0);
    Ok(())
}

#[test]
fn a_predicted_rider_is_drawn_where_it_stands_on_a_platform() -> Result {
    for (is_crate, one_way) in [(false, false), (false, true), (true, false), (true, true)] {
        let mut host = host()?;
        let mut deck = plank(20.0);
        deck.one_way = one_way;
        let deck = host.spawn((at(0.0, -0.1), Body::kinematic(), deck, moving(4.0, 0.5)))?;
        let rider =
            if is_crate { host.spawn(block(0.0, 0.5))? } else { host.spawn(hero(0.0, 0.0))? };
        host.world_mut().insert(rider, Pilot(Seat(0)))?;
        let mut link = Link::open(host, Mode::State, 0.0)?;
        (0..120).try_for_each(|_| link.pass(TICK))?;
        let truth = link.server.simulation();
        let offset = place(truth, rider) - place(truth, deck);
        assert!(place(truth, rider).x > 10.0);
        for _ in 0..60 {
            link.pass(0.7 * TICK)?;
            let [rider, deck] =
                [rider, deck].map(|own| link.sim.blended::<Transform>(own).unwrap());
            let drawn = (rider.translation - deck.translation).truncate();
            assert!(drawn.distance(offset) < 0.02, "{drawn} for {offset}: {is_crate} {one_way}");
        }
    }
    Ok(())
}
