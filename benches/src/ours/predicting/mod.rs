//! A client's frame, at 60 ticks and frames a second and a round trip of 100 ms. Only the client is timed.

mod heaps;
mod horde;
mod level;

use tickwright::Driver;
use tickwright::net::{Client, Conditions, Hosting, Joining, Server, SimulatedNetwork};
use tickwright::prelude::*;

pub use self::heaps::predict_region;
pub use self::horde::{Prediction, predict_horde};
pub use self::level::{Scenery, predict_level};
use crate::harness::Contender;
use crate::workload::{DT, REWIND_TICKS};

const ONE_WAY_SECONDS: f64 = 0.05;
/// Long enough to have loaded, and for the clock and the delays to settle.
const SETTLING_FRAMES: u32 = 240;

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
    network: SimulatedNetwork,
    server: Server,
    client: Client,
    sim: Simulation,
    /// Whether each frame has to go back and run ticks again.
    rolls_back: bool,
}

impl Frames {
    fn start(name: &'static str, hosting: Hosting, sim: Simulation, joining: Joining) -> Self {
        let network = SimulatedNetwork::new(0);
        network.set_conditions(Conditions::new().delay(ONE_WAY_SECONDS));
        // Every update is to be whole, so that both sides of a row take in as much.
        let hosting = hosting.bandwidth(100_000_000).wait_for(1);
        let server = hosting.start(sim, network.server()).expect("the server starts");
        let (client, sim) =
            joining.feed(circling).connect(network.client()).expect("the client connects");
        let mut frames = Self { name, network, server, client, sim, rolls_back: true };
        for _ in 0..SETTLING_FRAMES {
            frames.prepare();
            frames.run();
        }
        frames
    }
}

impl Contender for Frames {
    fn name(&self) -> &'static str {
        self.name
    }

    fn prepare(&mut self) {
        self.server.step().expect("the server's tick succeeds");
        self.network.advance(DT.into());
    }

    fn run(&mut self) {
        self.client.advance(&mut self.sim, DT.into()).expect("the frame succeeds");
    }

    /// It only checks that the frames have been as the row says.
    fn outcome(&mut self) -> u64 {
        const FRAMES: u64 = 20;
        let before = self.client.stats();
        let mut ticks_ahead = 0;
        for _ in 0..FRAMES {
            self.prepare();
            self.run();
            ticks_ahead += self.sim.tick() - self.client.stats().confirmed_tick;
        }
        let after = self.client.stats();
        let rollbacks = after.rollbacks - before.rollbacks;
        assert!(!self.rolls_back || rollbacks >= FRAMES - 1, "only {rollbacks} frames rolled back");
        assert!(ticks_ahead >= FRAMES * (REWIND_TICKS - 1), "{ticks_ahead} ticks were predicted");
        assert_eq!(after.desyncs, 0);
        let truth = self.server.simulation().world();
        assert_eq!(self.sim.world().entity_count(), truth.entity_count(), "all is in view");
        0
    }
}
