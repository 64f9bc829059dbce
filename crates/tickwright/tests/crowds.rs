//! Agents in a hosted match, over a bad link.

use tickwright::navigation::{Agent, Agents, GridLayout, Status, Tile};
use tickwright::net::{Conditions, Hosting, Joining, Mode, SimulatedNetwork};
use tickwright::{Session, prelude::*};

const SECONDS: f64 = 1.0 / 30.0;
const HOME: DVec3 = DVec3::new(4.5, 0.0, 4.5);
const FAR: DVec3 = DVec3::new(28.5, 0.0, 4.5);

#[derive(State, Clone)]
struct Hero(Seat);

/// A player's click.
#[derive(State, Clone)]
struct WalkTo(DVec3);

fn obey(clicks: Commands<WalkTo>, mut heroes: Query<&mut Agent, Hero>) {
    for (_, WalkTo(place)) in clicks.iter() {
        heroes.each(|_, agent| agent.go_to(place));
    }
}

fn rules() -> Rules {
    let rules = Rules::new().plugin(Agents::on_grid::<Tile>(GridLayout::default())).system(obey);
    rules.owned_by(|hero: &Hero| hero.0).predict_owned()
}

/// A hero, a slow pack that follows it from afar, and many more who rest as children of their barracks.
fn dungeon() -> Result<Simulation> {
    let mut sim = Simulation::new("dungeon", TickRate::hz(30), rules())?;
    let world = sim.world_mut();
    world.reset_grid(
        UVec2::splat(96),
        |x, y| if x == 16 && y < 12 { Tile::WALL } else { Tile::FLOOR },
    )?;
    let hero =
        world.spawn((Hero(Seat(0)), Id::new("hero"), Agent::new(0.3, 6.0), Transform::at(HOME)))?;
    let place = |nth: u32| DVec3::new(f64::from(nth % 30), 0.0, f64::from(nth / 30)) + 0.5;
    for nth in 0..60 {
        world.spawn((
            Agent::new(0.3, 2.0).going_to(hero),
            Transform::at(place(nth) + DVec3::Z * 40.0),
        ))?;
    }
    let barracks = world.spawn(Transform::at(DVec3::new(60.0, 0.0, 60.0)))?;
    for nth in 0..900 {
        world.spawn((
            Agent::new(0.3, 2.0),
            Transform::at(place(nth)),
            Pair::new(ChildOf, barracks),
        ))?;
    }
    Ok(sim)
}

fn hero(session: &Session) -> (DVec3, Status) {
    let world = session.simulation().world();
    let hero = world.find("hero").unwrap();
    (world.get::<Transform>(hero).unwrap().translation, world.get::<Agent>(hero).unwrap().status())
}

#[test]
fn a_guests_hero_sets_off_at_once_and_arrives_where_the_servers_does() -> Result {
    for mode in [Mode::State, Mode::Inputs] {
        let network = SimulatedNetwork::new("a seed");
        network.set_conditions(Conditions::new().delay(0.1).loss(0.05));
        let mut server =
            Session::serve(Hosting::new().mode(mode).start(dungeon()?, network.server())?);
        let mut guest = Session::join(Joining::new(rules()), network.client())?;
        let mut run = |frames, guest: &mut Session| -> Result<DVec3> {
            for _ in 0..frames {
                network.advance(SECONDS);
                server.advance(SECONDS)?;
                guest.advance(SECONDS)?;
            }
            Ok(hero(&server).0)
        };
        run(90, &mut guest)?;

        guest.simulation_mut().send(Seat(0), WalkTo(FAR))?;
        assert_eq!(run(2, &mut guest)?, HOME, "{mode:?}: the server has not heard yet");
        assert!(hero(&guest).0 != HOME, "{mode:?}: it is not predicted");

        let on_server = run(200, &mut guest)?;
        assert!(on_server.distance(FAR) < 0.1, "{mode:?}: {on_server}");
        assert_eq!(hero(&guest), (on_server, Status::Arrived), "{mode:?}");
        assert_eq!(guest.stats().client.unwrap().desyncs, 0, "{mode:?}");
    }
    Ok(())
}
