//! The solver as bytes: a seal, then what it knows of the world, then Rapier's state.

use tickwright_core::{Error, ErrorKind, Field, Opaque, Result, World};
use twox_hash::XxHash3_64;

use super::engine::Engine;
use super::{Known, Solver, precision};

/// Seeds the seal. Raise it when the bytes come to mean something else.
const LAYOUT: u64 = 1;

/// Rapier reads damaged bytes without complaint, and later panics or never returns. So it is given
/// only what this layout wrote, whatever has been done to the blob's own checksum.
fn seal(contents: &[u8]) -> [u8; 8] {
    XxHash3_64::oneshot_with_seed(LAYOUT, contents).to_le_bytes()
}

impl Opaque for Solver {
    const NAME: &'static str = precision::NAME;
    const VERSION: &'static str = precision::rapier::VERSION;

    fn rebuild(_: &World) -> Self {
        Self::default()
    }

    fn save(&self) -> Vec<u8> {
        let contents = postcard::to_stdvec(&(self.known.to_bytes(), &self.engine))
            .expect("every shape that a collider can have is serialisable");
        [&seal(&contents)[..], &contents].concat()
    }

    fn load(bytes: &[u8]) -> Result<Self> {
        let contents = match bytes.split_first_chunk() {
            Some((found, contents)) if *found == seal(contents) => contents,
            _ => return Err(Error::new(ErrorKind::Data, "it is damaged, or of another layout")),
        };
        let (known, engine): (&[u8], Engine) =
            postcard::from_bytes(contents).map_err(|error| Error::new(ErrorKind::Data, error))?;
        Ok(Self { engine, known: Known::from_bytes(known)? })
    }
}
