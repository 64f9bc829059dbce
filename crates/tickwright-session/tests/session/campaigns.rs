//! A campaign alone, hosted, in a room, in a save and in a replay.

use tickwright_core::*;
use tickwright_files::{Recording, Replay, Save};
use tickwright_net::{
    Hosting, Joining, Mode, Ownership, RoomOptions, Sharing, SimulatedHub, SimulatedNetwork,
};
use tickwright_session::*;

use crate::{TICK, assert_refused};

const MODES: [Mode; 3] = [Mode::State, Mode::Inputs, Mode::Fair];
const PASSWORD: &str = "the password of the town";

#[derive(State, Clone)]
struct Hero {
    seat: Seat,
    steps: u32,
}

#[derive(State, Clone)]
struct Name(String);

#[derive(State, Clone)]
struct Secret(String);

/// It gives a hero to whoever joins, with no look at whether they have one.
#[derive(State, Clone)]
struct Playing;

impl Phase for Playing {
    fn command(&mut self, world: &mut World, command: &Command) -> Result<Next> {
        if let Some(seat) = command.joined() {
            world.spawn(Hero { seat, steps: 0 })?;
        } else if let Some(hero) = command.left().and_then(|seat| world.entity_of(seat)) {
            world.despawn(hero)?;
        } else if let Some(exit) = command.get() {
            world.go_to(exit)?;
        }
        Ok(Next::stay())
    }
}

fn open_rules() -> Rules {
    let rules = Rules::new().first_phase(Playing).command::<Exit>().join_data::<Name>();
    rules
        .component::<Secret>()
        .each(|_: Entity, hero: &mut Hero| hero.steps += 1)
        .owned_by(|hero: &Hero| hero.seat)
        .plugin(Campaign::new().entities_with::<Hero>())
}

fn rules() -> Rules {
    open_rules().server_only::<Secret>()
}

fn level_under(rules: Rules, name: &str) -> Result<Simulation> {
    let secret = Secret(format!("the password of the {name}"));
    let fill = move |world: &mut World| world.spawn(secret.clone()).map(drop);
    Setup::new(TickRate::hz(20), rules).fill(fill).build(name)
}

fn level(name: &str) -> Result<Simulation> {
    level_under(rules(), name)
}

/// What a game's own loop does after each frame.
fn follow_exit(session: &mut Session) -> Result {
    let Some(exit) = session.exit() else { return Ok(()) };
    let next = level_under(session.simulation().rules(), &exit.level)?;
    session.travel_to(next)
}

fn leave_for(session: &mut Session, level: &str) -> Result {
    let seat = session.local_seats().first().copied();
    session.simulation_mut().send(seat, Exit::to(level))
}

/// The level's name, and each hero's seat.
fn party(simulation: &Simulation) -> (&str, Vec<u16>) {
    let heroes = simulation.world().query::<&Hero, ()>().unwrap();
    let mut seats: Vec<_> = heroes.iter().map(|(_, hero)| hero.seat.0).collect();
    seats.sort();
    (simulation.name(), seats)
}

fn steps(simulation: &Simulation, seat: u16) -> u32 {
    let world = simulation.world();
    world.get::<Hero>(world.entity_of(Seat(seat)).unwrap()).unwrap().steps
}

/// A server that goes on by itself, and its clients.
struct Table {
    network: SimulatedNetwork,
    server: Session,
    clients: Vec<Session>,
}

impl Table {
    fn new(hosting: Hosting, simulation: Simulation) -> Result<Self> {
        let network = SimulatedNetwork::new("a seed");
        let hosting = hosting.waive_hiding().next_level(|over| {
            let Some(exit) = over.world().exit() else { return Ok(None) };
            over.travel_to(level(&exit.level)?).map(Some)
        });
        let server = Session::serve(hosting.start(simulation, network.server())?);
        Ok(Self { network, server, clients: Vec::new() })
    }

    fn for_two(hosting: Hosting) -> Result<Self> {
        let mut table = Self::new(hosting, level("town")?)?;
        table.join(Joining::new(rules()))?;
        table.join(Joining::new(rules()))?;
        Ok(table)
    }

    fn join(&mut self, joining: Joining) -> Result {
        self.clients.push(Session::join(joining, self.network.client())?);
        self.run(30)
    }

    fn go_to(&mut self, level: &str) -> Result {
        leave_for(&mut self.clients[0], level)?;
        self.run(40)
    }

    fn run(&mut self, frames: u32) -> Result {
        for _ in 0..frames {
            self.network.advance(TICK);
            self.server.advance(TICK)?;
            self.clients.iter_mut().try_for_each(|client| client.advance(TICK).map(drop))?;
        }
        Ok(())
    }

    #[track_caller]
    fn assert_all_see(&self, level: &str, seats: &[u16]) {
        for session in self.clients.iter().chain([&self.server]) {
            assert_eq!(party(session.simulation()), (level, seats.to_vec()));
        }
        assert_eq!(self.server.stats().server.unwrap().desyncs, 0);
    }
}

#[test]
fn alone_it_goes_on_from_a_save_of_any_level_and_its_replay_verifies() -> Result {
    let folder = tempfile::tempdir().unwrap();
    let seated = |simulation| {
        let mut session = Session::alone(simulation);
        let idler = |_: &mut Controls<'_>| Ok(());
        session.assign(Seat(0), idler.joins_as(Name("Ada".into()))).map(|()| session)
    };
    let walk = |session: &mut Session, level: &str| {
        follow_exit(session)?;
        session.run_ticks(9)?;
        leave_for(session, level)?;
        session.run_ticks(9).map(drop)
    };
    let route = ["crypt", "vault", "crypt", "town", "vault"];

    let mut session = seated(level("town")?)?;
    session.record(Recording::new().keyframe_interval(4), folder.path().join("replay"))?;
    let mut saves = Vec::new();
    for (stage, level) in route.into_iter().enumerate() {
        walk(&mut session, level)?;
        let path = folder.path().join(format!("{stage}.{}", ["save", "json"][stage % 2]));
        session.save()?.write(&path)?;
        saves.push(path);
    }
    session.leave()?;
    let end = session.simulation_mut();
    assert_eq!((party(end), end.tick(), steps(end, 0)), (("town", vec![0]), 20, 50));

    for (stage, path) in saves.iter().enumerate() {
        let mut loaded = seated(Save::read(path)?.restore(rules())?)?;
        route[stage + 1..].iter().try_for_each(|level| walk(&mut loaded, level))?;
        assert_eq!(loaded.simulation_mut().hash(), end.hash(), "from stage {stage}");
    }

    let mut replay = Session::replay(Replay::open(folder.path().join("replay"))?, rules())?;
    assert_eq!(replay.run_ticks(u64::MAX)?, 50);
    assert_eq!((replay.simulation_mut().hash(), replay.exit()), (end.hash(), None));
    Ok(())
}

#[test]
fn each_player_has_one_hero_in_every_level_and_the_servers_replay_verifies() -> Result {
    for mode in MODES {
        let folder = tempfile::tempdir().unwrap();
        let mut table = Table::for_two(Hosting::new().mode(mode))?;
        table.server.record(Recording::new(), folder.path().join("replay"))?;
        table.go_to("crypt")?;
        table.assert_all_see("crypt", &[0, 1]);

        table.join(Joining::new(rules()))?;
        table.clients.remove(1).leave()?;
        table.run(10)?;
        let left_at = steps(table.server.simulation(), 0);
        table.go_to("town")?;
        table.assert_all_see("town", &[0, 2]);
        assert!(steps(table.clients[1].simulation(), 0) > left_at, "{mode:?}");

        table.server.leave()?;
        table.run(20)?;
        let mut replay = Session::replay(Replay::open(folder.path().join("replay"))?, rules())?;
        replay.run_ticks(u64::MAX)?;
        assert_eq!(replay.simulation_mut().hash(), table.server.simulation_mut().hash());
    }
    Ok(())
}

#[test]
fn a_player_who_is_away_finds_their_hero_in_the_next_level() -> Result {
    for mode in [Mode::State, Mode::Inputs] {
        let mut table = Table::for_two(Hosting::new().mode(mode))?;
        let ticket = table.clients[1].ticket().unwrap();
        table.clients.remove(1).suspend()?;
        table.run(30)?;
        table.go_to("crypt")?;
        table.assert_all_see("crypt", &[0, 1]);
        assert!(table.server.simulation().world().is_away(Seat(1)));

        table.join(Joining::new(rules()).ticket(ticket))?;
        table.assert_all_see("crypt", &[0, 1]);
        assert!(!table.server.simulation().world().is_away(Seat(1)));
    }
    Ok(())
}

#[test]
fn a_checkpoint_has_the_levels_that_were_left() -> Result {
    let mut table = Table::for_two(Hosting::new())?;
    let town_ticks = table.server.simulation().tick();
    table.go_to("crypt")?;
    let checkpoint = table.server.save()?;

    let mut resumed = Table::new(Hosting::new().resume(&checkpoint), checkpoint.restore(rules())?)?;
    for client in &table.clients {
        resumed.join(Joining::new(rules()).ticket(client.ticket().unwrap()))?;
    }
    resumed.go_to("town")?;
    resumed.assert_all_see("town", &[0, 1]);
    assert!(resumed.server.simulation().tick() > town_ticks);
    Ok(())
}

#[test]
fn in_state_sync_neither_a_player_nor_a_spectator_is_sent_a_level_that_was_left() -> Result {
    let knows_the_town = |session: &mut Session| {
        let bytes = session.simulation_mut().snapshot().to_bytes().unwrap();
        bytes.windows(PASSWORD.len()).any(|text| text == PASSWORD.as_bytes())
    };
    let mut table = Table::for_two(Hosting::new().mode(Mode::State).spectators_see_all())?;
    table.join(Joining::new(rules()).seats(0))?;
    table.go_to("crypt")?;
    table.assert_all_see("crypt", &[0, 1]);
    assert!(knows_the_town(&mut table.server));
    assert!(!table.clients.iter_mut().any(knows_the_town));
    assert_refused(table.clients[0].travel_to(level("town")?), "can change level");
    Ok(())
}

#[test]
fn a_guest_who_takes_over_as_the_host_has_the_levels_that_were_left() -> Result {
    let hub = SimulatedHub::new("a seed");
    let options = || RoomOptions::new(Joining::new(open_rules()));
    let run = |sessions: &mut [Session]| {
        for _ in 0..60 {
            hub.advance(TICK);
            for session in &mut *sessions {
                session.advance(TICK)?;
                follow_exit(session)?;
            }
        }
        Ok::<_, Error>(())
    };
    let town = level_under(open_rules(), "town")?;
    let mut sessions = vec![Session::host_room(options(), hub.machine().connect(), town)?];
    run(&mut sessions)?;
    let code = sessions[0].room().unwrap().code().unwrap();
    sessions.push(Session::join_room(options(), hub.machine().connect(), code)?);
    run(&mut sessions)?;
    let town_ticks = sessions[1].simulation().tick();

    leave_for(&mut sessions[1], "crypt")?;
    run(&mut sessions)?;
    assert_eq!(party(sessions[1].simulation()), ("crypt", vec![0, 1]));
    sessions[0].leave()?;
    run(&mut sessions)?;
    assert_eq!(sessions[1].role(), Role::Host);

    leave_for(&mut sessions[1], "town")?;
    run(&mut sessions)?;
    assert_eq!(party(sessions[1].simulation()), ("town", vec![1]));
    assert!(sessions[1].simulation().tick() > town_ticks);
    Ok(())
}

const STORED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stored/campaign.save");

/// The file is never written again: it is what a release has to go on opening.
#[test]
fn a_stored_campaign_goes_back_to_the_level_that_it_left() -> Result {
    let mut session = Session::alone(Save::read(STORED)?.restore(rules())?);
    assert_eq!(party(session.simulation()), ("crypt", vec![0]));
    leave_for(&mut session, "town")?;
    session.run_ticks(1)?;
    follow_exit(&mut session)?;
    let town = session.simulation();
    assert_eq!((party(town), town.tick(), steps(town, 0)), (("town", vec![0]), 6, 7));
    Ok(())
}
