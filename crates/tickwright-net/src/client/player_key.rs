//! What brings a player back to their seat on another day.
//!
//! A ticket is one match's, and a game would have to keep each one. A key is the player's, and is kept once.
//! It never leaves the machine: a server is shown its HMAC of the match's id, which is no use in another match.

use std::fmt;
use std::str::FromStr;

use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;
use tickwright_core::{Error, Result};

use crate::Secrets;
use crate::error::error;

/// A player's own secret, by which any match knows them again: after a crash, or when its host resumes it
/// from a save. Make one once, keep it as text, and give it to [`Joining::key`](crate::Joining::key).
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct PlayerKey(u128);

impl PlayerKey {
    /// A new one, from the operating system or the browser.
    pub fn new() -> Result<Self> {
        Ok(Self(Secrets::from_entropy()?.next_u128()))
    }

    pub(super) fn claim_in(self, match_id: u32) -> [u8; 32] {
        let mac = Hmac::<Sha256>::new_from_slice(&self.0.to_le_bytes());
        let mac = mac.expect("an HMAC takes a key of any length");
        mac.chain_update(match_id.to_le_bytes()).finalize().into_bytes().into()
    }
}

impl fmt::Display for PlayerKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}

impl fmt::Debug for PlayerKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("PlayerKey(..)")
    }
}

impl FromStr for PlayerKey {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let bytes = hex::FromHex::from_hex(text.trim());
        let bytes = bytes.map_err(|_| error!(Argument, "a key has 32 hexadecimal digits"))?;
        Ok(Self(u128::from_be_bytes(bytes)))
    }
}
