//! A plugin's own state.

use std::sync::{Arc, Mutex};

use crate::*;

/// Winds up unseen, and moves the resource on every fourth tick.
#[derive(Clone, Debug, PartialEq)]
struct Spring(u8);

impl Opaque for Spring {
    const NAME: &'static str = "spring";
    const VERSION: &'static str = "1.0";

    fn rebuild(world: &World) -> Self {
        Self(world.resource::<Health>().unwrap().0 as u8)
    }
    fn save(&self) -> Vec<u8> {
        vec![self.0]
    }
    fn load(bytes: &[u8]) -> Result<Self> {
        Ok(Self(*bytes.first().ok_or("it is empty")?))
    }
}

fn wound(ticks: u64) -> Simulation {
    let wind = |mut spring: OpaqueMut<Spring>, mut shown: ResMut<Health>, tick: Tick| {
        spring.0 += 1;
        if tick.number() % 4 == 3 {
            shown.0 = spring.0.into();
        }
    };
    let mut sim = start(Rules::new().resource(Health(0)).system(wind));
    sim.run_ticks(ticks).unwrap();
    sim
}

fn spring(sim: &Simulation) -> u8 {
    sim.world().opaque::<Spring>().unwrap().0
}

/// Loads a simulation's blobs after `tamper`, and gives what was logged.
fn load(sim: &mut Simulation, tamper: fn(&mut Vec<Blob>)) -> (Simulation, String) {
    struct Log(Arc<Mutex<Vec<u8>>>);
    impl std::io::Write for Log {
        fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
            self.0.lock().unwrap().write(bytes)
        }
        fn flush(&mut self) -> std::io::Result<()> {
            Ok(())
        }
    }
    let mut snapshot = sim.snapshot();
    let mut blobs = snapshot.blobs();
    tamper(&mut blobs);
    snapshot.set_blobs(blobs);
    let log = Arc::<Mutex<Vec<u8>>>::default();
    let shared = log.clone();
    let subscriber = tracing_subscriber::fmt().with_writer(move || Log(shared.clone())).finish();
    let restore = || setup(sim.rules()).restore(&snapshot).unwrap();
    let loaded = tracing::subscriber::with_default(subscriber, restore);
    (loaded, String::from_utf8(log.lock().unwrap().clone()).unwrap())
}

#[test]
fn it_is_rewound_to_every_tick_in_reach() {
    let mut sim = wound(21);
    let hash = sim.hash();
    for tick in [20, 13, 17, 16, 15, 21] {
        sim.rewind_to(tick).unwrap();
        assert_eq!((u64::from(spring(&sim)), sim.hash()), (tick, wound(tick).hash()));
        sim.rerun_to(21).unwrap();
        assert_eq!(sim.hash(), hash);
    }
}

#[test]
fn rewinds_that_keep_their_stride_rerun_only_their_own_ticks() -> Result {
    for stride in [1, 2, 3] {
        let runs = Arc::new(Mutex::new(0));
        let counted = runs.clone();
        let wind = move |mut spring: OpaqueMut<Spring>| {
            spring.0 += 1;
            *counted.lock().unwrap() += 1;
        };
        let mut sim = start(Rules::new().resource(Health(0)).system(wind));
        sim.run_ticks(20)?;
        for nth in 0..10 {
            sim.run_ticks(stride)?;
            let now = sim.tick();
            *runs.lock().unwrap() = 0;
            sim.rewind_to(now - 5)?;
            sim.rerun_to(now)?;
            assert_eq!(u64::from(spring(&sim)), now);
            assert!(nth < 2 || *runs.lock().unwrap() == 5, "at a stride of {stride}");
        }
    }
    Ok(())
}

#[test]
fn a_blob_carries_it_exactly() {
    let (loaded, log) = load(&mut wound(6), |blobs| assert_eq!(blobs[0].version, "1.0"));
    assert_eq!((spring(&loaded), &*log), (6, ""));
}

#[test]
fn an_unusable_blob_is_rebuilt_with_a_warning_and_the_difference_shows_in_a_component() {
    let tamperings: [fn(&mut Vec<Blob>); 3] =
        [Vec::clear, |blobs| blobs[0].version.push('1'), |blobs| blobs[0].bytes[0] ^= 1];
    for tamper in tamperings {
        let mut sim = wound(6);
        let (mut loaded, log) = load(&mut sim, tamper);
        assert!(spring(&loaded) == 4 && log.contains("WARN") && log.contains("spring"), "{log}");
        for agrees in [true, true, false] {
            assert_eq!(loaded.hash() == sim.hash(), agrees);
            loaded.run_ticks(1).and(sim.run_ticks(1)).unwrap();
        }
    }
}
