//! What a game that syncs its state by hand would send.

use crate::harness::Figure;
use crate::workload::{self, Checksum, MOVERS, SETTLING_TICKS, UPDATES, VISIBLE};

/// The bytes of the movers' ids, positions and velocities, with nothing around them.
pub fn state_bytes() -> Figure {
    let indices = (0..VISIBLE).step_by(VISIBLE / MOVERS);
    let mut movers: Vec<_> =
        indices.map(|i| (i as u32, workload::position(i), workload::velocity(i))).collect();
    for _ in 0..SETTLING_TICKS + UPDATES {
        movers.iter_mut().for_each(|(_, position, velocity)| workload::step(position, velocity));
    }
    let mut checksum = Checksum::default();
    movers.iter().for_each(|(_, position, velocity)| checksum.add_body(position, velocity));
    let bytes = postcard::to_stdvec(&movers).expect("numbers can be encoded").len();
    Figure { name: "postcard", value: bytes as f64, outcome: checksum.finish() }
}
