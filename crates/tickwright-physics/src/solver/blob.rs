//! The solver as bytes: a seal, then what it knows of the world, then Rapier's state.

use tickwright_core::{Error, ErrorKind, Field, Opaque, Result, World};
use twox_hash::XxHash3_64;

use super::engine::Engine;
use super::{Known, Solver, bodies, precision, regions};

/// Seeds the seal. Raise it when the bytes come to mean something else.
const LAYOUT: u64 = 2;
/// It has the same fields, but its bodies and colliders have Rapier's own limits and no hooks.
const FIRST_LAYOUT: u64 = 1;

/// Rapier reads damaged bytes without complaint, and later panics or never returns. So it is given
/// only what we wrote, whatever has been done to the blob's own checksum.
fn seal(layout: u64, contents: &[u8]) -> [u8; 8] {
    XxHash3_64::oneshot_with_seed(layout, contents).to_le_bytes()
}

impl Opaque for Solver {
    const NAME: &'static str = precision::NAME;
    const VERSION: &'static str = precision::rapier::VERSION;

    fn rebuild(world: &World) -> Self {
        if world.is_partial() { Self::for_prediction(world) } else { Self::default() }
    }

    fn save(&self) -> Vec<u8> {
        let contents = postcard::to_stdvec(&(self.known.to_bytes(), &self.engine))
            .expect("every shape that a collider can have is serialisable");
        [&seal(LAYOUT, &contents)[..], &contents].concat()
    }

    fn load(bytes: &[u8]) -> Result<Self> {
        let unreadable = || Error::new(ErrorKind::Data, "it is damaged, or of another layout");
        let (found, contents) = bytes.split_first_chunk().ok_or_else(unreadable)?;
        let is_sealed = |layout: &u64| *found == seal(*layout, contents);
        let layout = [LAYOUT, FIRST_LAYOUT].into_iter().find(is_sealed).ok_or_else(unreadable)?;
        let (known, mut engine): (&[u8], Engine) =
            postcard::from_bytes(contents).map_err(|error| Error::new(ErrorKind::Data, error))?;
        for (handle, collider) in engine.colliders.iter() {
            engine.scenery.place(handle, collider, &engine.bodies);
        }
        if layout == FIRST_LAYOUT {
            migrate(&mut engine);
        }
        Ok(Self { engine, known: Known::from_bytes(known)? })
    }
}

/// Sets up what the first layout holds as if it had just been added, and keeps its contacts and sleep.
fn migrate(engine: &mut Engine) {
    let handles: Vec<_> = engine.bodies.iter().map(|(handle, _)| handle).collect();
    for handle in handles {
        bodies::lift_limits(&mut engine.bodies[handle]);
        // A load has nobody to tell of a mass that is out of range.
        _ = engine.weigh(handle);
    }
    let handles: Vec<_> = engine.colliders.iter().map(|(handle, _)| handle).collect();
    for handle in handles {
        engine.fit_collider(handle);
        if let Some(region) = regions::of_hollow_sensor(&engine.colliders[handle]) {
            engine.colliders[handle].set_shape(region);
        }
    }
}
