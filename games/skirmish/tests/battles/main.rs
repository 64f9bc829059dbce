//! The game's rules, and that the engine's promises hold for a whole game.

mod stored;
mod traffic;
mod waiting;

use skirmish::fleets::Fleets;
use skirmish::flight::Course;
use skirmish::gunnery::{Shot, Targeting};
use skirmish::hangar::DockedIn;
use skirmish::orders::{Order, Selection};
use skirmish::phases::Decision;
use skirmish::ships::{Model, Position, Side};
use skirmish::wrecks::Wreck;
use tickwright::prelude::*;
use tickwright::{Filter, Local};

const DUEL: &str = include_str!("../../levels/duel.toml");
const BATTLE: &str = include_str!("../../levels/battle.toml");
const WEST: Seat = Seat(0);
const EAST: Seat = Seat(1);

fn start(level: &str, threads: usize) -> Simulation {
    let level = Level::parse(level, "level.toml").unwrap();
    level.build_with(skirmish::rules(), |setup| setup.threads(threads)).unwrap()
}

fn play(sim: &mut Simulation, ticks: u64) {
    let mut bots = Local::new();
    for (seat, bot) in skirmish::bots(sim.world()) {
        bots.assign(seat, bot);
    }
    assert_eq!(bots.run_ticks(sim, ticks).unwrap(), ticks);
}

fn count<F: Filter>(sim: &Simulation) -> usize {
    sim.world().query::<(), F>().unwrap().count()
}

#[test]
fn the_levels_have_the_ships_that_they_say() {
    for (level, ships) in
        [(DUEL, 36), (BATTLE, 2000), (include_str!("../../levels/armada.toml"), 100_000)]
    {
        assert_eq!(count::<Model>(&start(level, 1)), ships);
    }
}

#[test]
fn bots_take_the_default_battle_from_deployment_to_a_result() {
    let mut sim = start(BATTLE, 1);
    assert_eq!((sim.world().phase_name(), count::<Pair<DockedIn>>(&sim)), (Some("Deploy"), 800));

    play(&mut sim, 180);
    assert_eq!(sim.world().phase_name(), Some("Battle"));
    assert!(count::<Shot>(&sim) > 1000 && count::<Wreck>(&sim) > 100);
    assert!(count::<Pair<Targeting>>(&sim) > 500 && count::<Pair<DockedIn>>(&sim) < 200);

    play(&mut sim, 420);
    let Ok(&Decision::Victory(winner, _)) = sim.world().resource() else { panic!("nobody won") };
    let Fleets(fleets) = sim.world().resource().unwrap();
    for (side, fleet) in fleets {
        let ships = sim.world().query::<&Side, ()>().unwrap();
        assert_eq!(fleet.ships as usize, ships.iter().filter(|(_, owner)| *owner == side).count());
        assert!(*side == winner || fleet.losses() >= 0.6);
    }
    assert_eq!(count::<Shot>(&sim), 0);
}

#[test]
fn a_battle_is_the_same_through_rewinds_snapshots_threads_and_a_rebuilt_radar() {
    let (mut straight, mut winding) = (start(BATTLE, 1), start(BATTLE, 3));
    for round in 0..12 {
        play(&mut straight, 21);
        play(&mut winding, 21);
        winding.rewind_to(winding.tick() - 1 - round % 8).unwrap();
        if round % 2 == 0 {
            winding.world_mut().forget_derived();
        }
        winding.rerun_to(winding.latest_tick()).unwrap();
        if round % 3 == 0 {
            let setup = Setup::new(winding.rate(), winding.rules()).threads(2);
            winding = setup.restore(&winding.snapshot()).unwrap();
        }
        assert_eq!(winding.hash(), straight.hash(), "at tick {}", straight.tick());
    }
}

#[test]
fn docked_fighters_die_with_their_carrier_and_leave_no_wreck() {
    let mut sim = start(DUEL, 1);
    sim.run_ticks(1).unwrap();
    let flagship = sim.world().find("west-flagship").unwrap();
    let place = sim.world().get::<Position>(flagship).unwrap().0;
    sim.world_mut().despawn(flagship).unwrap();
    sim.run_ticks(2).unwrap();

    assert_eq!((count::<Model>(&sim), sim.world().find("west-ace")), (26, None));
    let wrecks = sim.world().query::<&Wreck, ()>().unwrap();
    assert_eq!(Vec::from_iter(wrecks.iter().map(|(_, wreck)| wreck.position)), [place]);
    assert_eq!(sim.world().resource::<Fleets>().unwrap().0[&Side(WEST)].ships, 8);
}

#[test]
fn ships_obey_their_own_side() {
    let mut sim = start(DUEL, 1);
    let [west, east] = ["west-flagship", "east-flagship"].map(|id| sim.world().find(id).unwrap());
    let (both, goal) = (Selection::Ships(vec![west, east]), Vec2::new(-300.0, 100.0));
    sim.send(WEST, Order::Move(both.clone(), goal)).unwrap();
    sim.send(WEST, Order::Launch(both.clone())).unwrap();
    sim.run_ticks(90).unwrap();
    assert!(sim.world().get::<Position>(west).unwrap().0.distance(goal) < 20.0);
    assert_eq!(sim.world().get(east), Some(&Course::Hold));
    assert_eq!([west, east].map(|ship| sim.world().subjects::<DockedIn>(ship).count()), [0, 12]);
    assert_eq!((sim.world().phase_name(), count::<Shot>(&sim)), (Some("Deploy"), 0));

    sim.run_ticks(20).unwrap();
    sim.send(EAST, Order::Attack(both, west)).unwrap();
    sim.run_ticks(1).unwrap();
    assert!(matches!(sim.world().get(east), Some(Course::Advance(_))));
}

#[test]
fn an_order_that_makes_no_sense_changes_nothing() {
    let (mut sim, mut twin) = (start(DUEL, 1), start(DUEL, 1));
    let (own, nobody) = (sim.world().find("west-flagship").unwrap(), Entity::from_number(u64::MAX));
    let orders = [
        Order::Move(Selection::All, Vec2::NAN),
        Order::Advance(Selection::All, Vec2::splat(f32::MAX)),
        Order::Move(Selection::Area { centre: Vec2::INFINITY, reach: f32::INFINITY }, Vec2::ZERO),
        Order::Move(Selection::Area { centre: Vec2::ZERO, reach: -1e9 }, Vec2::ZERO),
        Order::Launch(Selection::Area { centre: Vec2::ZERO, reach: f32::NAN }),
        Order::Move(Selection::Ships(vec![nobody]), Vec2::ZERO),
        Order::Attack(Selection::All, own),
        Order::Attack(Selection::All, nobody),
    ];
    orders.into_iter().for_each(|order| sim.send(WEST, order).unwrap());
    sim.send(Seat(9), Order::Surrender).unwrap();
    sim.send(None, Order::Launch(Selection::All)).unwrap();
    sim.run_ticks(3).unwrap();
    twin.run_ticks(3).unwrap();
    assert_eq!(sim.hash(), twin.hash());
}

#[test]
fn wild_numbers_in_a_level_break_nothing() {
    let states = [
        "velocity = [-inf, 0]",
        "velocity = [0, 1e30]",
        "velocity = [6e12, inf]",
        "course.Move = [inf, 3e38]",
    ];
    let ships =
        states.map(|state| format!("[[spawn]]\nclass = \"Ship\"\nstate.{state}\n")).concat();
    let endless = DUEL.replace("result_time = 30", "result_time = 3e38");
    for rate in ["20", "1e300", "1e-30"] {
        play(&mut start(&(endless.replace("= 20\n", &format!("= {rate}\n")) + &ships), 1), 200);
    }
}

#[test]
fn a_surrender_decides_the_match_which_ends_when_a_side_leaves_the_result() {
    let mut sim = start(DUEL, 1);
    let ready =
        |sim: &mut Simulation| [WEST, EAST].map(|seat| sim.send(seat, Order::Ready).unwrap());
    ready(&mut sim);
    sim.run_ticks(1).unwrap();
    sim.send(WEST, Order::Surrender).unwrap();
    sim.run_ticks(1).unwrap();
    assert_eq!(sim.world().resource().ok(), Some(&Decision::Victory(Side(EAST), 1)));
    assert_eq!(
        skirmish::outcome(sim.world()),
        "Blue wins; Red has surrendered; Blue has 18 ships and lost 0% of its tonnage"
    );

    sim.send(WEST, Order::Ready).unwrap();
    assert_eq!((sim.run_ticks(u64::MAX).unwrap(), sim.is_over()), (1, true));
}
