//! The golden scenarios, as a program that `cargo xtask test` builds for each target.
//!
//! WebAssembly has neither arguments nor files, so it takes one request and gives one answer. The
//! request is a line that says what to do, followed by any file.
//!
//! | Request | Answer |
//! |---|---|
//! | `arithmetic`, `battle`, `physics`, `voyage`, `crowd`, `delve` | a line for each scenario, with its name and its hash |
//! | `save` | a save of the battle at its halfway tick |
//! | `record` | a replay of the ticks just before that |
//! | `carry-on` and a save, `verify` and a replay | the line of the scenario that it leads to |
//! | `save-physics`, `carry-on-physics`, and both with `-large` or `-2d` | the same for the yard and the cave, in mid-collision |
//! | `save-voyage`, `carry-on-voyage` | the same for the trip to the Moon |
//! | `save-crowd-grid`, `carry-on-crowd-grid`, and both with `-mesh` | the same for the crowds |
//! | `save-delve`, `carry-on-delve` | the same for the dungeon |

mod arithmetic;
mod battle;
#[cfg(feature = "physics")]
mod crowds;
#[cfg(feature = "delve")]
mod dungeon;
#[cfg(feature = "physics")]
mod physics;
#[cfg(feature = "physics")]
mod physics2d;
#[cfg(feature = "physics")]
mod sleepers;
#[cfg(feature = "voyage")]
mod trip;
#[cfg(target_family = "wasm")]
mod wasm;

use std::io::{self, Read, Write};

use tickwright::{Hash, Result};

#[cfg(feature = "physics")]
use crate::{crowds::Crowd, physics::Yard};

/// Scenarios by name.
type Hashes = Vec<(String, Hash)>;

fn answer(request: &[u8]) -> Result<Vec<u8>> {
    let mut parts = request.splitn(2, |byte| *byte == b'\n');
    let hashes = match (parts.next().unwrap_or_default(), parts.next().unwrap_or_default()) {
        (b"arithmetic", _) => arithmetic::hashes()?,
        (b"battle", _) => battle::hashes()?,
        (b"save", _) => return battle::save(),
        (b"record", _) => return battle::record(),
        (b"carry-on", save) => battle::carry_on(save)?,
        (b"verify", replay) => battle::verify(replay)?,
        #[cfg(feature = "physics")]
        (b"physics", _) => [physics::hashes()?, physics2d::hashes()?].concat(),
        #[cfg(feature = "physics")]
        (b"save-physics", _) => return Yard::Near.save(),
        #[cfg(feature = "physics")]
        (b"save-physics-large", _) => return Yard::Far.save(),
        #[cfg(feature = "physics")]
        (b"carry-on-physics", save) => Yard::Near.carry_on(save)?,
        #[cfg(feature = "physics")]
        (b"carry-on-physics-large", save) => Yard::Far.carry_on(save)?,
        #[cfg(feature = "physics")]
        (b"save-physics-2d", _) => return physics2d::save(),
        #[cfg(feature = "physics")]
        (b"carry-on-physics-2d", save) => physics2d::carry_on(save)?,
        #[cfg(feature = "physics")]
        (b"crowd", _) => crowds::hashes()?,
        #[cfg(feature = "physics")]
        (b"save-crowd-grid", _) => return Crowd::OnGrid.save(),
        #[cfg(feature = "physics")]
        (b"save-crowd-mesh", _) => return Crowd::OnMesh.save(),
        #[cfg(feature = "physics")]
        (b"carry-on-crowd-grid", save) => Crowd::OnGrid.carry_on(save)?,
        #[cfg(feature = "physics")]
        (b"carry-on-crowd-mesh", save) => Crowd::OnMesh.carry_on(save)?,
        #[cfg(feature = "voyage")]
        (b"voyage", _) => trip::hashes()?,
        #[cfg(feature = "voyage")]
        (b"save-voyage", _) => return trip::save(),
        #[cfg(feature = "voyage")]
        (b"carry-on-voyage", save) => trip::carry_on(save)?,
        #[cfg(feature = "delve")]
        (b"delve", _) => dungeon::hashes()?,
        #[cfg(feature = "delve")]
        (b"save-delve", _) => return dungeon::save(),
        #[cfg(feature = "delve")]
        (b"carry-on-delve", save) => dungeon::carry_on(save)?,
        _ => return Err("there is no such request".into()),
    };
    Ok(hashes.iter().map(|(name, hash)| format!("{name} {hash}\n")).collect::<String>().into())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut request = Vec::new();
    io::stdin().read_to_end(&mut request)?;
    Ok(io::stdout().write_all(&answer(&request)?)?)
}
