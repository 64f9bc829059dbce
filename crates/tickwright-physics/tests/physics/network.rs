//! Physics under both kinds of sync.

use std::collections::BTreeMap;

use tickwright_net::{
    Client, Conditions, Hosting, Joining, Mode, News, Server, Sharing, SimulatedNetwork,
};

use crate::*;

const TICK: f64 = 1.0 / 60.0;

struct Match {
    network: SimulatedNetwork,
    server: Server,
    client: Client,
    sim: Simulation,
}

impl Match {
    fn join(host: Simulation, mode: Mode, conditions: Conditions) -> Result<Self> {
        let network = SimulatedNetwork::new("physics");
        network.set_conditions(conditions);
        let (client, sim) = Joining::new(host.rules()).connect(network.client())?;
        let server = Hosting::new().mode(mode).start(host, network.server())?;
        let mut game = Self { network, server, client, sim };
        for _ in 0..300 {
            if game.client.is_playing() {
                return Ok(game);
            }
            game.tick()?;
        }
        Err("the client never joined".into())
    }

    fn tick(&mut self) -> Result {
        self.network.advance(TICK);
        self.client.advance(&mut self.sim, TICK)?;
        self.server.step().map(drop)
    }
}

#[test]
fn a_client_that_joins_in_mid_collision_in_input_sync_stays_equal() -> Result {
    let mut host = yard::start()?;
    host.run_ticks(36)?;
    let mut game = Match::join(host, Mode::Inputs, Conditions::new().delay(0.04).loss(0.05))?;
    let mut random = Random::new("orders");
    let mut predicted = BTreeMap::new();
    let mut agreed = 0;
    for tick in 0..300 {
        if tick % 10 == 0 && tick < 200 {
            game.sim.send(game.client.seats()[0], yard::Order::random(&mut random)?)?;
        }
        if tick % 25 == 0 && tick < 200 {
            // The client cannot foresee this, and has to rewind.
            game.server.simulation_mut().spawn(cube(1.0, 6.0, 0.0))?;
        }
        game.tick()?;
        predicted.insert(game.sim.tick(), game.sim.hash());
        let host = game.server.simulation_mut();
        agreed += u32::from(tick >= 240 && predicted.get(&host.tick()) == Some(&host.hash()));
        while let Some(news) = game.client.poll() {
            assert!(!matches!(news, News::Desync(_)), "{news:?}");
        }
    }
    assert!(agreed > 50 && game.client.stats().rollbacks >= 8, "{agreed}");
    Ok(())
}

#[derive(State, Clone)]
struct Pilot(Seat);
#[derive(State, Clone)]
struct Pace(f32);

fn steer(_: Entity, (pilot, character): (&Pilot, &mut Character), paces: Inputs<Pace>) {
    character.wanted = Vec3::new(paces.get(pilot.0).map_or(0.0, |pace| pace.0), -2.0, 0.0);
}

#[test]
fn a_client_in_state_sync_predicts_its_character_and_sees_what_it_shoves() -> Result {
    let rules = rules().each(steer).owned_by(|pilot: &Pilot| pilot.0).predict_owned();
    let mut host = setup(rules).build("test")?;
    host.spawn((Transform::IDENTITY, square(100.0)))?;
    host.spawn((at(4.9, 0.0, 0.0), Collider::cuboid(Vec3::new(1.0, 9.0, 9.0))))?;
    let ball = host.spawn((
        at(-3.0, 0.7, 0.0),
        Body::dynamic().damping(2.0, 2.0),
        Collider::ball(0.7).density(10.0),
    ))?;
    let walker = host.spawn((characters::walker(0.0, 0.02), Pilot(Seat(0))))?;
    let mut game = Match::join(host, Mode::State, Conditions::new().delay(0.08))?;
    let hold = |game: &mut Match, pace, ticks| -> Result {
        for _ in 0..ticks {
            game.sim.set_input(Seat(0), Pace(pace))?;
            game.tick()?;
            let at = place(&game.sim, walker);
            assert!(at.x < 4.0 && at.y > 0.0, "the prediction is in the wall or the floor: {at}");
        }
        Ok(())
    };
    hold(&mut game, 0.0, 60)?;
    hold(&mut game, 3.0, 40)?;
    assert_near(place(&game.sim, walker).x, 2.0, 0.11);
    assert!(place(game.server.simulation(), walker).x < 1.8);
    assert!(get::<Character>(&game.sim, walker).is_grounded());

    hold(&mut game, 3.0, 80)?;
    hold(&mut game, -3.0, 160)?;
    hold(&mut game, 0.0, 200)?;
    assert!(place(&game.sim, ball).x < -4.0);
    for entity in [ball, walker] {
        assert!(place(&game.sim, entity).distance(place(game.server.simulation(), entity)) < 1e-3);
    }
    Ok(())
}

/// The furthest that an entity is predicted to be from where the server then finds it, over so many ticks.
fn worst_error(game: &mut Match, entity: Entity, ticks: u32) -> Result<f64> {
    let mut predicted = BTreeMap::new();
    let mut worst = 0.0;
    for _ in 0..ticks {
        game.tick()?;
        predicted.insert(game.sim.tick(), place(&game.sim, entity));
        let host = game.server.simulation();
        if let Some(guess) = predicted.get(&host.tick()) {
            worst = math::max(worst, guess.distance(place(host, entity)));
        }
    }
    Ok(worst)
}

#[test]
fn a_blow_is_predicted_whatever_moves_the_body_that_deals_it() -> Result {
    #[derive(State, Clone)]
    struct Winched;
    let winch = |_: Entity, (_, place): (&Winched, &mut Transform)| {
        place.translation.x += 4.0 * TICK;
    };
    let rules = rules().each(winch).owned_by(|pilot: &Pilot| pilot.0).predict_owned();
    for (mode, is_winched) in [(Mode::State, true), (Mode::State, false), (Mode::Inputs, true)] {
        // The region is too small to be what finds it.
        let rules = rules.clone().predict_within(0.1);
        let mut host = setup(rules).build("test")?;
        host.world_mut().insert_resource(Gravity(Vec3::ZERO))?;
        let struck = host.spawn((cube(0.0, 0.0, 0.0), Pilot(Seat(0))))?;
        let ram = host.spawn(cube(-12.0, 0.0, 0.0))?;
        if is_winched {
            host.world_mut().insert(ram, (Body::kinematic(), Winched))?;
        } else {
            host.world_mut().insert(ram, Velocity::linear(Vec3::X * 4.0))?;
        }
        let mut game = Match::join(host, mode, Conditions::new().delay(0.08))?;
        (0..60).try_for_each(|_| game.tick())?;
        let error = worst_error(&mut game, struck, 180)?;
        assert!(place(&game.sim, struck).x > 1.0 && error < 0.08, "{mode:?} {is_winched}: {error}");
    }
    Ok(())
}

#[test]
fn whatever_lifts_pulls_or_shoots_a_predicted_body_is_simulated_with_it() -> Result {
    #[derive(State, Clone)]
    struct Hoisted;

    /// Each builds what will move a cube that is at the origin.
    type Rig = fn(&mut Simulation, Entity) -> Result<Entity>;
    fn deck() -> Collider {
        Collider::cuboid(Vec3::new(9.0, 1.0, 9.0))
    }
    let rigs: [(&str, Rig); 5] = [
        ("a lift with no body", |host, _| host.spawn((at(0.0, -1.0, 0.0), deck(), Hoisted))),
        ("a lift on a parent", |host, _| {
            let parent = host.spawn((at(0.0, -1.0, 0.0), Hoisted))?;
            host.spawn((Transform::IDENTITY, deck(), Pair::new(ChildOf, parent)))
        }),
        ("a lift under a stack", |host, _| {
            (1..5).try_for_each(|depth| host.spawn(cube(0.0, -f64::from(depth), 0.0)).map(drop))?;
            host.spawn((at(0.0, -5.0, 0.0), Body::kinematic(), deck(), Hoisted))
        }),
        ("a crane", |host, load| {
            let hook = host.spawn((at(0.0, 10.0, 0.0), Body::kinematic(), Hoisted))?;
            let rope = Joint::ball().to(hook).anchors(Vec3::Y * 10.0, DVec3::ZERO);
            host.world_mut().insert(load, rope).map(|()| hook)
        }),
        ("a shot", |host, _| {
            host.world_mut().insert_resource(Gravity(Vec3::ZERO))?;
            host.spawn((cube(-60.0, 0.0, 0.0), Velocity::linear(Vec3::X * 30.0)))
        }),
    ];

    let hoist = |_: Entity, (_, place): (&Hoisted, &mut Transform)| place.translation.y += TICK;
    let rules = rules().each(hoist).owned_by(|pilot: &Pilot| pilot.0).predict_owned();
    for (name, rig) in rigs {
        let mut host = setup(rules.clone()).build("test")?;
        let load = host.spawn((cube(0.0, 0.0, 0.0), Pilot(Seat(0))))?;
        rig(&mut host, load)?;
        let mut game = Match::join(host, Mode::State, Conditions::new().delay(0.05))?;
        (0..60).try_for_each(|_| game.tick())?;
        let error = worst_error(&mut game, load, 120)?;
        assert!(place(&game.sim, load).length() > 2.0 && error < 0.04, "{name}: {error}");
    }
    Ok(())
}

#[test]
fn a_region_that_cuts_through_a_heap_changes_no_confirmed_hash() -> Result {
    let rules = rules().owned_by(|pilot: &Pilot| pilot.0).predict_within(1.5);
    let mut host = setup(rules).build("test")?;
    host.spawn(floor())?;
    host.spawn((cube(0.0, 0.5, 0.0), Pilot(Seat(0))))?;
    let mut game = Match::join(host, Mode::Inputs, Conditions::new().delay(0.05).loss(0.05))?;
    let mut random = Random::new("rain");
    for tick in 0..400 {
        if tick % 8 == 0 && tick < 240 {
            let [x, z] = [random.range(-2.0..2.0)?, random.range(-2.0..2.0)?];
            game.server.simulation_mut().spawn(cube(x, 5.0, z))?;
        }
        game.tick()?;
    }
    let stats = game.client.stats();
    assert!(stats.desyncs == 0 && stats.confirmed_tick > 350 && stats.rollbacks > 300, "{stats:?}");
    assert!(game.sim.world().entities().any(|entity| !game.sim.world().is_simulated(entity)));
    Ok(())
}
