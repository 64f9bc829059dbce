//! `voyage`, through its rules and its program.

mod building;
mod pads;
mod stored;

use std::process::{Command, Output};

use tickwright::net::{Client, Conditions, Hosting, Joining, Mode, Server, SimulatedNetwork};
use tickwright::prelude::*;
use tickwright::space::{Address, Helm, InSpace, Position, Situation};
use tickwright::{Driver, Local};
use voyage::autopilot;
use voyage::crew::{self, Name};
use voyage::helmsman::{self, Aim, Burn};
use voyage::orders::{Order, Refused, Stride};

const SECOND: u64 = 64;
/// The autopilot has built its hut by then, whenever it set out.
const TRIP: u64 = 5 * 86_400 * SECOND;
const ME: Seat = Seat(0);

fn level(number: usize, change: impl Fn(&str) -> String) -> Result<Simulation> {
    Ok(Level::parse(&change(std::str::from_utf8(voyage::LEVELS[number].1).unwrap()), "level.toml")?
        .build(voyage::rules())?)
}

fn autopilot() -> Local {
    let mut driver = Local::new();
    driver.assign(ME, autopilot::seated(ME));
    driver
}

#[track_caller]
fn assert_has_arrived(world: &World) {
    let outcome = crew::outcome(world);
    assert!(outcome.contains("is on Moon, after a soft landing"), "{outcome}");
    assert_eq!(world.chart().unwrap().structures(Address::MOON).len(), 1);
}

#[test]
fn the_autopilot_lands_on_the_moon_with_one_hash_at_every_warp() -> Result {
    let mut hashes = Vec::new();
    for warps in [&[1e6][..], &[1e4, 3e5], &[1.0, 0.3, 40.0, 1e3, 1e6]] {
        let (mut sim, mut driver) = (level(0, str::to_owned)?, autopilot());
        for warp in warps.iter().cycle() {
            let left = TRIP - sim.tick();
            if left == 0 {
                break;
            }
            sim.set_warp(*warp)?;
            driver.advance(&mut sim, math::min(1.0 / 60.0, left as f64 / 64.0 / warp))?;
        }
        assert_has_arrived(sim.world());
        hashes.push(sim.hash());
    }
    let mut straight = level(0, str::to_owned)?;
    autopilot().run_ticks(&mut straight, TRIP)?;
    assert_eq!(hashes, [straight.hash(); 3]);
    Ok(())
}

#[test]
fn it_gets_there_on_other_days_and_over_other_ground() -> Result {
    for (day, seed) in [(0.0, "a"), (3.3, "b"), (17.7, "c"), (24.5, "d"), (9000.2, "e")] {
        let mut sim = level(0, |text| {
            text.replace("start_day = ", &format!("start_day = {day:?} # "))
                .replace("\"tickwright\"", &format!("{seed:?}"))
        })?;
        autopilot().run_ticks(&mut sim, TRIP)?;
        assert_has_arrived(sim.world());
    }
    Ok(())
}

fn obey(sim: &mut Simulation, order: Order, seconds: u64) -> Result {
    sim.send(ME, order)?;
    sim.run_ticks(seconds * SECOND).map(drop)
}

#[test]
fn a_player_steps_out_builds_boards_and_is_told_what_cannot_be_done() -> Result {
    let mut sim = level(1, str::to_owned)?;
    let (sender, refusals) = std::sync::mpsc::channel();
    sim.bus().subscribe(move |event: &Event<Refused>| _ = sender.send(event.data.0.clone()));
    sim.join(ME, Name("Ada".into()))?;
    let walk = |forward| Order::Walk(Stride { forward, heading: 180.0, ..Stride::default() });
    let steps = [
        (Order::Build, 1, "step out first"),
        (Order::StarDrive(true), 1, "10,000 km"),
        (Order::Throttle(f64::NAN), 1, "finite"),
        (Order::Aim(Aim::Along(DVec3::NAN)), 1, "finite"),
        (Order::Plan(Some(Burn { tick: 0, change: DVec3::INFINITY })), 1, "finite"),
        (Order::Plan(Some(Burn { tick: 0, change: DVec3::X * 1e100 })), 1, "at most"),
        (Order::Plan(Some(Burn { tick: 0, change: DVec3::X })), 1, "lift off first"),
        (Order::StepOut, 1, ""),
        (Order::Throttle(1.0), 1, "board the ship first"),
        (walk(1.0), 5, ""),
        (Order::Board, 0, "too far"),
        (walk(-1.0), 4, ""),
        (Order::Build, 0, ""),
        (Order::Board, 1, ""),
        (Order::Throttle(0.5), 2, ""),
        (Order::StepOut, 1, "land first"),
    ];
    for (order, seconds, words) in steps {
        obey(&mut sim, order, seconds)?;
        sim.run_ticks(1)?;
        let heard: String = refusals.try_iter().collect();
        assert!(
            heard.contains(words) && heard.is_empty() == words.is_empty(),
            "{order:?}: {heard}"
        );
    }
    assert_eq!(sim.world().chart()?.structures(None).len(), 2);
    Ok(())
}

#[test]
fn one_who_leaves_with_the_controls_held_does_not_hold_up_the_warp() -> Result {
    let spin = Order::Helm(Helm { thrust: DVec3::X, turn: DVec3::Y });
    let walk = Order::Walk(Stride { forward: 1.0, ..Stride::default() });
    for orders in [&[Order::Throttle(1.0), Order::Assist(false), spin][..], &[Order::StepOut, walk]]
    {
        let mut sim = level(1, str::to_owned)?;
        sim.join(ME, Name("Ada".into()))?;
        orders.iter().try_for_each(|order| obey(&mut sim, *order, 1))?;
        sim.leave(ME);
        sim.run_ticks(600 * SECOND)?;
        sim.set_warp(1e6)?;
        assert_eq!(sim.advance(1.0)?, 1_000_000 * SECOND);
    }
    Ok(())
}

#[test]
fn the_star_drive_takes_a_ship_to_another_star() -> Result {
    let mut sim = level(1, str::to_owned)?;
    sim.join(ME, Name("Ada".into()))?;
    let (star, _) = sim.world().chart()?.galaxy().stars_within(Position::SUN, 1e17)?[1];
    let steps = [
        (Order::Throttle(1.0), 200),
        (Order::Throttle(0.0), 3000),
        (Order::StarDrive(true), 1),
        (Order::Aim(Aim::At(star)), 20),
        (Order::Throttle(1.0), 100),
        (Order::Throttle(0.0), 20),
    ];
    steps.into_iter().try_for_each(|(order, seconds)| obey(&mut sim, order, seconds))?;
    let ship = crew::ship_of(sim.world(), ME).unwrap().0;
    let path = sim.world().chart()?.path(ship, 1e9)?;
    let leg = path.encounters().find(|(body, _)| *body == star).unwrap().1;
    let nearest = leg.periapsis().unwrap();
    let burn = Burn {
        tick: leg.ticks.start + sim.rate().ticks_in(nearest.seconds),
        change: -leg.conic.at(nearest.seconds).1,
    };
    let seconds = (burn.tick - sim.tick()) / SECOND + 100;
    obey(&mut sim, Order::Plan(Some(burn)), seconds)?;

    let chart = sim.world().chart()?;
    let motion = helmsman::inertial(&chart, ship)?;
    assert_eq!(
        (chart.body_of(ship), chart.situation(ship)),
        (Some(star), Some(Situation::Coasting))
    );
    assert!(motion.position.length() < 1e13 && motion.velocity.length() < 1e5, "{motion:?}");
    Ok(())
}

#[test]
fn the_host_warps_a_whole_trip_and_a_guest_who_joins_in_the_middle_keeps_up_and_can_act() -> Result
{
    for mode in [Mode::Inputs, Mode::State] {
        let network = SimulatedNetwork::new(7);
        network.set_conditions(Conditions::new().delay(0.04).loss(0.05));
        let hosting =
            Hosting::new().mode(mode).bots(|_| vec![(Seat(1), autopilot::seated(Seat(1)))]);
        let mut server = hosting.start(level(0, str::to_owned)?, network.server())?;
        let run = |server: &mut Server, guests: &mut [(Client, Simulation)], frames| {
            (0..frames).try_for_each(|_| {
                network.advance(1.0 / 60.0);
                guests
                    .iter_mut()
                    .try_for_each(|(client, sim)| client.advance(sim, 1.0 / 60.0).map(drop))?;
                server.advance(1.0 / 60.0).map(drop)
            })
        };
        server.set_speed(1e5)?;
        run(&mut server, &mut [], 30)?;
        let guests = &mut [Joining::new(voyage::rules())
            .join_data(Name("Ada".into()))
            .connect(network.client())?];
        run(&mut server, guests, 90)?;
        guests[0].1.send(ME, Order::StepOut)?;
        run(&mut server, guests, 260)?;
        assert!(guests[0].0.speed() > 9e4 && guests[0].1.tick() > TRIP * 2 / 3, "{mode:?}");
        assert!(crew::ship_of(guests[0].1.world(), ME).unwrap().1.walker.is_some());

        server.set_speed(1.0)?;
        run(&mut server, guests, 120)?;
        assert!(guests[0].1.tick().abs_diff(server.simulation().tick()) < SECOND);
        server.close()?;
        run(&mut server, guests, 120)?;
        let [(client, sim)] = guests;
        assert_has_arrived(sim.world());
        assert_eq!((client.stats().desyncs, sim.tick()), (0, server.simulation().tick()));
        assert!(mode == Mode::State || sim.hash() == server.simulation_mut().hash());
    }
    Ok(())
}

fn program(line: &str) -> Output {
    Command::new(env!("CARGO_BIN_EXE_voyage")).args(line.split(' ')).output().unwrap()
}

fn answer(line: &str) -> serde_json::Value {
    let output = program(line);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn the_program_records_the_trip_verifies_it_and_passes_its_check() {
    let folder = tempfile::tempdir().unwrap();
    let [replay, save] =
        ["trip.replay", "late.save"].map(|name| folder.path().join(name).display().to_string());
    let flown = answer(&format!("--headless --ticks {TRIP} --record {replay} --json"));
    assert!(flown["outcome"].as_str().unwrap().contains("soft landing"));
    assert_eq!(answer(&format!("replay {replay} --headless --json"))["hash"], flown["hash"]);
    let served = program(&format!("serve --listen 127.0.0.1:0 --speed 1e6 --ticks {TRIP}"));
    assert!(String::from_utf8_lossy(&served.stdout).contains("soft landing"));
    assert_eq!(answer("check --json")["passed"], true);
    answer(&format!("--headless --ticks 28000 --save {save} --json"));
    assert_eq!(answer(&format!("check --load {save} --ticks 1500 --json"))["passed"], true);
}

#[test]
fn orbit_and_where_answer_and_name_what_is_wrong() {
    let folder = tempfile::tempdir().unwrap();
    let file = |name: &str, text: &str| {
        let path = folder.path().join(name);
        std::fs::write(&path, text).unwrap();
        path.display().to_string()
    };
    let quarter = file(
        "quarter",
        "\u{feff}[{\"mu\": 1, \"r\": [1, 0, 0], \"v\": [0, 1, 0], \"dt\": 1.5707963267948966}]\r\n",
    );
    let after = &answer(&format!("orbit {quarter}"))[0];
    assert!(
        (after["r_after"][1].as_f64().unwrap() - 1.0).abs()
            + (after["v_after"][0].as_f64().unwrap() + 1.0).abs()
            < 1e-12
    );
    let moon = answer("where moon --days -3");
    let distance = DVec3::from([0, 1, 2].map(|axis| moon["r"][axis].as_f64().unwrap())).length();
    assert!(moon["relative_to"] == "Earth" && (3.5e8..4.1e8).contains(&distance));

    let centre = file("centre", r#"[{"mu": 1, "r": [0, 0, 0], "v": [0, 1, 0], "dt": 1}]"#);
    let mistakes = [
        (format!("orbit {centre}"), "case 1: a position"),
        (format!("orbit {}", file("short", r#"[{"mu": 1}]"#)), "missing field `r`"),
        ("orbit nowhere.json".into(), "nowhere.json"),
        ("where Marz".into(), "did you mean `Mars`"),
        ("where g:milky-way/s:SOL/b:9".into(), "no body"),
        ("where Mars --days nan".into(), "finite"),
        ("serve --listen 127.0.0.1:0 --speed 0".into(), "a speed is from"),
    ];
    for (line, words) in mistakes {
        let output = program(&line);
        assert!(
            output.status.code() == Some(2)
                && String::from_utf8_lossy(&output.stderr).contains(words),
            "{line}"
        );
    }
    assert!(String::from_utf8_lossy(&program("--help").stdout).contains("where"));
}
