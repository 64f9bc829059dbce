//! What an hour's replay and a large save as JSON keep in memory.

use allocation_counter::measure;
use tickwright_core::math::{UVec2, Vec2};
use tickwright_core::*;
use tickwright_files::{Recording, Replay, Save};

#[derive(State, Clone)]
struct Fuel(u64);

fn burn(_: Entity, fuel: &mut Fuel, throttles: Inputs<Fuel>) {
    fuel.0 += throttles.iter().map(|throttle| throttle.0).sum::<u64>();
}

/// The most that recording, and then playing, so many minutes at 60 ticks a second holds at once.
fn peaks(minutes: u64) -> [u64; 2] {
    let (folder, rules, ticks) =
        (tempfile::tempdir().unwrap(), Rules::new().each(burn), minutes * 3600);
    let (path, mut sim) = (
        folder.path().join("long.replay"),
        Simulation::new("long", TickRate::hz(60), rules.clone()).unwrap(),
    );
    (0..100).for_each(|_| _ = sim.spawn(Fuel(0)).unwrap());
    let recording = measure(|| {
        let recorder = Recording::new().to_file(&path, &mut sim).unwrap();
        for tick in 0..ticks {
            sim.set_input(Seat(0), Fuel(tick)).and_then(|()| sim.run_ticks(1)).unwrap();
        }
        recorder.finish(&mut sim).unwrap();
    });
    let playing = measure(|| {
        let (mut playback, mut played) = Replay::open(&path).unwrap().play(rules).unwrap();
        assert_eq!(
            (playback.run_ticks(&mut played, u64::MAX).unwrap(), played.hash()),
            (ticks, sim.hash())
        );
    });
    [recording.bytes_max, playing.bytes_max]
}

#[test]
fn an_hour_takes_no_more_memory_than_a_minute_but_for_the_index_of_keyframes() {
    let ([recording_minute, playing_minute], [recording_hour, playing_hour]) =
        (peaks(1), peaks(60));
    assert!(recording_hour <= recording_minute + 1024, "{recording_minute} and {recording_hour}");
    assert!(playing_hour <= playing_minute + 16 * 1024, "{playing_minute} and {playing_hour}");
}

#[derive(State, Clone, Default)]
struct Position(Vec2);
#[derive(State, Clone, Default)]
struct Velocity(Vec2);
#[derive(State, Clone, Default)]
struct Side(u8);
#[derive(Class, Default)]
struct Ship {
    position: Position,
    velocity: Velocity,
    side: Side,
}
#[derive(State, Clone, Default)]
struct Terrain {
    heights: Vec<u8>,
}

#[derive(Clone)]
struct Solver;

impl Opaque for Solver {
    const NAME: &'static str = "solver";
    const VERSION: &'static str = "1";

    fn rebuild(_: &World) -> Self {
        Self
    }
    fn save(&self) -> Vec<u8> {
        (0..=255).cycle().take(500_000).collect()
    }
    fn load(_: &[u8]) -> Result<Self> {
        Ok(Self)
    }
}

fn launch_ships(world: &mut World) -> Result {
    for nth in 0..10_000u16 {
        let position = Position(Vec2::splat(f32::from(nth) / 7.0));
        world.spawn(Ship { position, ..Ship::default() })?;
    }
    Ok(())
}

/// Writes and loads a world, and then compares it with itself as `tickwright diff` would.
#[track_caller]
fn assert_json_takes_at_most_three_times_its_size(mut sim: Simulation) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("large.json");
    let (hash, rules) = (sim.hash(), sim.rules());
    let writing = measure(|| Save::new(&mut sim).write(&path).unwrap());
    let loading = measure(|| {
        let mut loaded = Save::read(&path).unwrap().restore(rules).unwrap();
        assert_eq!(loaded.hash(), hash);
    });
    let comparing = measure(|| {
        let [left, right] = [(); 2].map(|()| Save::read(&path).unwrap());
        assert!(left.snapshot().diff(right.snapshot()).unwrap().is_empty());
    });
    let size = path.metadata().unwrap().len() as f64;
    let ratios = [writing, loading, comparing].map(|peak| peak.bytes_max as f64 / size);
    println!("{size} bytes: {ratios:.2?}");
    assert!(ratios.iter().all(|ratio| *ratio <= 3.0), "{ratios:.2?} times {size} bytes");
}

fn setup(rules: Rules) -> Setup {
    Setup::new(TickRate::hz(20), rules)
}

#[test]
fn json_of_many_entities_takes_at_most_three_times_its_size() -> Result {
    let sim = setup(Rules::new().class::<Ship>()).fill(launch_ships).build("fleet")?;
    assert_json_takes_at_most_three_times_its_size(sim);
    Ok(())
}

#[test]
fn json_of_many_pending_spawns_takes_at_most_three_times_its_size() -> Result {
    let mut sim = setup(Rules::new().class::<Ship>()).build("fleet")?;
    launch_ships(sim.world_mut())?;
    assert_json_takes_at_most_three_times_its_size(sim);
    Ok(())
}

#[test]
fn json_of_a_large_grid_resource_or_blob_takes_at_most_three_times_its_size() -> Result {
    let grid = setup(Rules::new().grid::<Side>())
        .fill(|world| world.reset_grid(UVec2::splat(700), |x, _| Side(x as u8)));
    let terrain = Terrain { heights: Solver.save() };
    let blob = setup(Rules::new().opaque::<Solver>());
    for setup in [grid, setup(Rules::new().resource(terrain)), blob] {
        assert_json_takes_at_most_three_times_its_size(setup.build("land")?);
    }
    Ok(())
}
