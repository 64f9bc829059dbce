//! Signed tokens that run out, by which a server admits only those whom a service has sent.
//!
//! The server and the service that issues tokens, such as a lobby, share a secret and never have to talk.
//! A token is a name and a time, with an HMAC of both under that secret. The server computes the HMAC
//! again, and compares the time with the system's clock.

#![expect(clippy::disallowed_types, reason = "a token runs out in real time, outside any tick")]

use std::time::{Duration, SystemTime};

use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;
use tickwright_core::Result;

use crate::error::error;

/// Issues and checks the tokens of [`Hosting::require_token`](crate::Hosting::require_token).
///
/// A token is `NAME.END.SIGNATURE`, so a service in any language can issue one. `NAME` is the
/// hexadecimal of its holder's name, `END` is in seconds since 1970, and `SIGNATURE` is the
/// hexadecimal HMAC-SHA-256 of the text `NAME.END`.
#[derive(Clone)]
pub struct Tokens(Hmac<Sha256>);

impl Tokens {
    /// For a secret of at least 16 bytes, which the server shares with whoever issues them.
    pub fn new(secret: &[u8]) -> Result<Self> {
        let mac = Hmac::new_from_slice(secret).ok().filter(|_| secret.len() >= 16);
        mac.map(Self).ok_or_else(|| {
            error!(Argument, "a secret for tokens has at least 16 bytes, not {}", secret.len())
        })
    }

    /// A token for someone, which is good until a time.
    pub fn issue(&self, name: &str, until: SystemTime) -> String {
        let end = until.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_secs();
        let claim = format!("{}.{end}", hex::encode(name));
        format!(
            "{claim}.{}",
            hex::encode(self.0.clone().chain_update(&claim).finalize().into_bytes())
        )
    }

    /// The name in a token, if that is one of these and has not run out.
    pub fn verify(&self, token: &str) -> Result<String> {
        let read = || {
            let (claim, signature) = token.rsplit_once('.')?;
            // Only one spelling passes, so that a token which is in use cannot come as another.
            let signature =
                hex::decode(signature).ok().filter(|bytes| hex::encode(bytes) == signature)?;
            self.0.clone().chain_update(claim).verify_slice(&signature).ok()?;
            let (name, end) = claim.split_once('.')?;
            Some((
                String::from_utf8(hex::decode(name).ok()?).ok()?,
                Duration::from_secs(end.parse().ok()?),
            ))
        };
        match read().ok_or_else(|| error!(Network, "the token is not one of this server's"))? {
            (name, end) if SystemTime::UNIX_EPOCH.elapsed().is_ok_and(|now| now < end) => Ok(name),
            _ => Err(error!(Network, "the token has run out")),
        }
    }
}
