//! Signed tokens that run out, by which a server admits only those whom a service has sent.
//!
//! The server and the service that issues tokens, such as a lobby, share a secret and never have to talk.
//! A token is a player's name, perhaps a match's, and a time, with an HMAC of those under that secret. The
//! server computes the HMAC again, and compares the time with the system's clock.

#![expect(clippy::disallowed_types, reason = "a token runs out in real time, outside any tick")]

use std::time::{Duration, SystemTime};

use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;
use tickwright_core::Result;

use crate::error::error;

/// Issues and checks the tokens of [`Hosting::require_token`](crate::Hosting::require_token).
///
/// A token is `NAME.MATCH.END.SIGNATURE`, or for no match in particular `NAME.END.SIGNATURE`, so a service in any
/// language can issue one. `NAME` is the hexadecimal of its holder's name, and `MATCH` that of the
/// [match](crate::Matches)'s. `END` is in seconds since 1970. `SIGNATURE` is the hexadecimal HMAC-SHA-256 of
/// the text before the last dot. Tokens with one name are one player's.
#[derive(Clone)]
pub struct Tokens(Hmac<Sha256>);

/// What a token says.
pub(crate) struct Claims {
    pub player: String,
    pub match_name: Option<String>,
    /// Since 1970.
    end: Duration,
}

impl Tokens {
    /// For a secret of at least 16 bytes, which the server shares with whoever issues them.
    pub fn new(secret: &[u8]) -> Result<Self> {
        let mac = Hmac::new_from_slice(secret).ok().filter(|_| secret.len() >= 16);
        mac.map(Self).ok_or_else(|| {
            error!(Argument, "a secret for tokens has at least 16 bytes, not {}", secret.len())
        })
    }

    /// A token for someone, which names no match, and is good until a time.
    pub fn issue(&self, name: &str, until: SystemTime) -> String {
        self.sign(&hex::encode(name), until)
    }

    /// A token that takes someone to the [match](crate::Matches) of this name, and is good in no other.
    pub fn issue_for(&self, name: &str, match_name: &str, until: SystemTime) -> String {
        self.sign(&format!("{}.{}", hex::encode(name), hex::encode(match_name)), until)
    }

    /// The name in a token, if that is one of these and has not run out.
    pub fn verify(&self, token: &str) -> Result<String> {
        self.claims(token).map(|claims| claims.player)
    }

    fn sign(&self, names: &str, until: SystemTime) -> String {
        let end = until.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_secs();
        let signed = format!("{names}.{end}");
        let signature = self.0.clone().chain_update(&signed).finalize().into_bytes();
        format!("{signed}.{}", hex::encode(signature))
    }

    /// What a token says, if it is one of these and has not run out.
    pub(crate) fn claims(&self, token: &str) -> Result<Claims> {
        let Some(claims) = self.signed_part(token).and_then(Claims::parse) else {
            return Err(error!(Network, "the token is not one of this server's"));
        };
        if !SystemTime::UNIX_EPOCH.elapsed().is_ok_and(|now| now < claims.end) {
            return Err(error!(Network, "the token has run out"));
        }
        Ok(claims)
    }

    fn signed_part<'a>(&self, token: &'a str) -> Option<&'a str> {
        let (signed, signature) = token.rsplit_once('.')?;
        // Only one spelling passes, since an older checkpoint knows a player by the digest of their token.
        let bytes = hex::decode(signature).ok().filter(|bytes| hex::encode(bytes) == signature)?;
        self.0.clone().chain_update(signed).verify_slice(&bytes).ok()?;
        Some(signed)
    }
}

impl Claims {
    fn parse(signed: &str) -> Option<Self> {
        let text = |digits: &str| String::from_utf8(hex::decode(digits).ok()?).ok();
        let (names, end) = signed.rsplit_once('.')?;
        let (player, match_name) = match names.split_once('.') {
            Some((player, match_name)) => (player, Some(text(match_name)?)),
            None => (names, None),
        };
        Some(Self {
            player: text(player)?,
            match_name,
            end: Duration::from_secs(end.parse().ok()?),
        })
    }
}
