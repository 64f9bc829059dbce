//! A client's frame, at 60 ticks and frames a second and a round trip of 100 ms. Only the client is timed.

mod heaps;
mod horde;
mod level;
mod tape;

use tickwright::Driver;
use tickwright::net::{Client, Conditions, Hosting, Joining, SimulatedNetwork, Transport};
use tickwright::prelude::*;

pub use self::heaps::predict_region;
pub use self::horde::{Prediction, predict_horde};
pub use self::level::{Scenery, predict_level};
use self::tape::{Playing, Recording, Tape};
use crate::harness::{Contender, Measure};
use crate::workload::{DT, REWIND_TICKS};

const ONE_WAY_SECONDS: f64 = 0.05;
/// Long enough to have loaded, and for the clock and the delays to settle.
const SETTLING_FRAMES: u32 = 240;
const SAMPLES: u32 = 41;
const BATCH: u32 = 4;
/// The harness warms up with one more before each batch.
const TIMED_FRAMES: u32 = SAMPLES * (BATCH + 1);
const CHECKED_FRAMES: u32 = 20;

/// How these rows are measured.
pub const FRAMES: Measure = Measure::Time { samples: SAMPLES as usize, batch: BATCH };

#[derive(State, Clone, Copy)]
struct Owner(Seat);

/// Which way a player steers.
#[derive(State, Clone, Copy, Default)]
struct Stick(Vec3);

/// A player who turns steadily, so that no two ticks have the same input.
fn circling(controls: &mut Controls) -> Result {
    let angle = controls.world().tick().number() as f32 * 0.05;
    controls.set_input(Stick(Vec3::new(math::cos(angle), 0.0, math::sin(angle))))
}

struct Frames {
    name: &'static str,
    client: Client,
    sim: Simulation,
    /// How many the server's world has.
    entity_count: usize,
    /// Whether each frame has to go back and run ticks again.
    rolls_back: bool,
}

impl Frames {
    /// Plays a match, and then has another client go through the same frames by itself.
    fn start(
        name: &'static str,
        hosting: Hosting,
        sim: Simulation,
        joining: impl Fn() -> Joining,
    ) -> Self {
        let entity_count = sim.world().entity_count();
        let playing = record(hosting, sim, joining()).expect("the match is played");
        let (client, sim) = joining().feed(circling).connect(playing).expect("the client connects");
        let mut frames = Self { name, client, sim, entity_count, rolls_back: true };
        for _ in 0..SETTLING_FRAMES {
            frames.run();
        }
        frames
    }
}

fn record(hosting: Hosting, sim: Simulation, joining: Joining) -> Result<Playing> {
    let network = SimulatedNetwork::new(0);
    network.set_conditions(Conditions::new().delay(ONE_WAY_SECONDS));
    // Every update is to be whole, so that both sides of a row take in as much.
    let mut server = hosting.bandwidth(100_000_000).wait_for(1).start(sim, network.server())?;
    let recording = Recording { port: network.client(), tape: Tape::default() };
    let playing =
        Playing { datagram_size: recording.datagram_size(), tape: recording.tape.clone() };
    let (mut client, mut sim) = joining.feed(circling).connect(recording)?;
    for _ in 0..SETTLING_FRAMES + TIMED_FRAMES + CHECKED_FRAMES {
        server.step()?;
        network.advance(DT.into());
        client.advance(&mut sim, DT.into())?;
    }
    Ok(playing)
}

impl Contender for Frames {
    fn name(&self) -> &'static str {
        self.name
    }

    fn run(&mut self) {
        self.client.advance(&mut self.sim, DT.into()).expect("the frame succeeds");
    }

    /// It only checks that the frames have been as the row says.
    fn outcome(&mut self) -> u64 {
        for _ in 0..CHECKED_FRAMES {
            let before = self.client.stats();
            self.run();
            let after = self.client.stats();
            assert_eq!(after.confirmed_tick, before.confirmed_tick + 1);
            assert!(self.sim.tick() >= after.confirmed_tick + REWIND_TICKS, "it is too near");
            assert!(!self.rolls_back || after.rollbacks > before.rollbacks, "it did not roll back");
        }
        assert_eq!(self.client.stats().desyncs, 0);
        assert_eq!(self.sim.world().entity_count(), self.entity_count, "all is in view");
        0
    }
}
