//! A full server, with its bots in a process of their own.

use std::path::{Path, PathBuf};
use std::process::{Command as Process, Stdio};
use std::time::{Duration, Instant};

use cpu_time::ProcessTime;
use tickwright::Driver;
use tickwright::net::{Certificate, Hosting, Joining, WebClient, WebHost};

use super::*;

/// What makes this program the bots of the server at the address that follows.
pub const BOTS_FLAG: &str = "--bots-of";
pub const PERIOD: Duration = Duration::from_millis(50);

const PLAYERS: u16 = 256;
const MOVING: usize = 10_000;
/// The side of the square that they are in, and a distance within which there are about 100.
const SIDE: f32 = 1000.0;
const SIGHT: f64 = 55.5;
const WARM_UP_TICKS: usize = 60;
const TICKS: usize = 600;

#[derive(State, Clone)]
struct Pilot(Seat);

#[derive(State, Clone, Default)]
struct Stick([i8; 2]);

#[derive(State, Clone)]
struct Open;

impl Phase for Open {
    fn command(&mut self, world: &mut World, command: &Command) -> Result<Next> {
        if let Some(seat) = command.joined() {
            let body = body(world)?;
            world.spawn((Pilot(seat), body))?;
        }
        Ok(Next::stay())
    }
}

fn body(world: &mut World) -> Result<(Position, Velocity)> {
    let mut draw = |low: f32, high: f32| world.random().range(low..high);
    Ok((
        Position([draw(0.0, SIDE)?, draw(0.0, SIDE)?, 0.0]),
        Velocity([draw(-5.0, 5.0)?, draw(-5.0, 5.0)?, 0.0]),
    ))
}

fn steer(_: Entity, (pilot, velocity): (&Pilot, &mut Velocity), sticks: Inputs<Stick>) {
    if let Some(stick) = sticks.get(pilot.0) {
        velocity.0 = [stick.0[0].into(), stick.0[1].into(), 0.0];
    }
}

fn wander(_: Entity, (position, velocity): (&mut Position, &Velocity), tick: Tick) {
    for (place, speed) in position.0.iter_mut().zip(velocity.0) {
        *place = (*place + speed * tick.seconds()).rem_euclid(SIDE);
    }
}

fn rules() -> Rules {
    Rules::new()
        .first_phase(Open)
        .each(steer)
        .each(wander)
        .owned_by(|pilot: &Pilot| pilot.0)
        .placed_by(|position: &Position| Vec3::from(position.0).as_dvec3())
        .visible_within(SIGHT)
}

/// The 99th percentile of a tick, in nanoseconds. A tick lasts from the start of its step until QUIC's
/// threads have encrypted and sent all that they were given.
pub fn players() -> Result<Figure> {
    let fill = |world: &mut World| {
        (0..MOVING).try_for_each(|_| body(world).and_then(|body| world.spawn(body)).map(drop))
    };
    let sim = Setup::new(TickRate::hz(20), rules()).fill(fill).build("bench")?;
    let host = WebHost::listen(([127, 0, 0, 1], 0).into(), Certificate::new()?)?;
    // The bots stand for other machines, so they get only the time that the server leaves.
    #[expect(clippy::zombie_processes, reason = "an error ends this program, and the bots give up")]
    let mut bots = Process::new("nice")
        .arg("-n19")
        .arg(std::env::current_exe().expect("the program has a path"))
        .args([BOTS_FLAG, &host.address().to_string()])
        .stdin(Stdio::null())
        .spawn()
        .expect("the bots start");
    let mut server = Hosting::new().wait_for(PLAYERS).start(sim, host)?;

    let (mut times, mut due, mut used) = (Vec::new(), Instant::now(), Duration::ZERO);
    let quic = std::cell::LazyCell::new(|| status_files_of("webtransport"));
    while !server.is_closed() {
        std::thread::sleep((due + PERIOD).saturating_duration_since(Instant::now()));
        due += PERIOD;
        let start = Instant::now();
        let is_open = server.step()?;
        while quic.iter().any(|thread| is_running(thread)) {
            std::thread::sleep(Duration::from_micros(100));
        }
        if is_open && server.simulation().tick() > 0 {
            times.push(start.elapsed());
        }
        if is_open && times.len() == WARM_UP_TICKS {
            used = ProcessTime::now().as_duration();
        }
        if is_open && times.len() == WARM_UP_TICKS + TICKS {
            used = (ProcessTime::now().as_duration() - used) / TICKS as u32;
            let stats = server.remote().stats();
            assert_eq!((stats.players.len(), stats.dropped), (PLAYERS.into(), 0));
            server.close()?;
        }
    }
    assert!(bots.wait().is_ok_and(|status| status.success()), "the bots failed");
    let times = &mut times[WARM_UP_TICKS..];
    times.sort_unstable();
    eprintln!("  the median is {:.1?}, and all threads use {used:.1?} in a tick", times[TICKS / 2]);
    Ok(Figure { name: NAME, value: times[TICKS * 99 / 100].as_nanos() as f64, outcome: 0 })
}

/// Where Linux says what this process's threads of one name are doing.
fn status_files_of(name: &str) -> Vec<PathBuf> {
    let threads = std::fs::read_dir("/proc/self/task").expect("this row needs Linux");
    let files = threads.flatten().map(|thread| thread.path().join("stat"));
    let is_it =
        |file: &PathBuf| std::fs::read_to_string(file).is_ok_and(|text| text.contains(name));
    let files: Vec<_> = files.filter(is_it).collect();
    assert!(!files.is_empty(), "no thread is named {name}");
    files
}

/// Whether the thread is running or ready to.
fn is_running(status_file: &Path) -> bool {
    std::fs::read_to_string(status_file).expect("the thread is there").contains(") R ")
}

/// Whole clients, each of which decodes its updates into a world and sends an input every tick.
pub fn bots(address: &str) -> Result {
    let connect = |seed: u16| {
        let (mut random, mut stick) = (Random::new(u32::from(seed)), Stick([3, 3]));
        let feed = move |controls: &mut Controls| {
            if random.chance(0.1)? {
                stick = Stick([random.whole(-5..=5)?, random.whole(-5..=5)?]);
            }
            controls.set_input(stick.clone())
        };
        Joining::new(rules()).feed(feed).connect(WebClient::connect(&address.parse()?)?)
    };
    let mut bots = (0..PLAYERS).map(connect).collect::<Result<Vec<_>>>()?;
    let (mut last, mut updates) = (Instant::now(), 0);
    while bots.iter().any(|(client, _)| client.farewell().is_none()) {
        std::thread::sleep(PERIOD.saturating_sub(last.elapsed()));
        let seconds = std::mem::replace(&mut last, Instant::now()).elapsed().as_secs_f64();
        for (client, sim) in &mut bots {
            client.advance(sim, seconds)?;
            updates += usize::from(client.poll_state().is_some());
        }
    }
    let in_view =
        bots.iter().map(|(_, sim)| sim.world().entity_count()).sum::<usize>() / bots.len();
    eprintln!("  a bot had {} fresh states, and {in_view} entities in view", updates / bots.len());
    assert!((95..=115).contains(&in_view));
    assert!(bots.iter().all(|(_, sim)| sim.tick() == (WARM_UP_TICKS + TICKS) as u64));
    Ok(())
}
