//! A hub's address: where it is, and how to know that it is the one.

use std::fmt;
use std::str::FromStr;

use tickwright_core::{Error, Result};

use crate::JoinAddress;
use crate::error::error;

/// A hub's address, as `tickwright hub` prints it.
///
/// | Form | The hub |
/// |---|---|
/// | `wss://hub.example.org` | has a certificate that the system trusts. The port is 443 unless one follows |
/// | `wss://203.0.113.7:4434/#9f86d081…` | made its own, whose key is pinned as in a [`JoinAddress`] |
/// | `ws://127.0.0.1:4434` | is on this machine, and its messages are not encrypted |
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HubAddress {
    pub(crate) place: JoinAddress,
    pub(crate) is_encrypted: bool,
}

impl HubAddress {
    /// Its name or IP address, without the brackets of IPv6.
    pub(crate) fn host(&self) -> &str {
        self.place.host.trim_matches(['[', ']'])
    }

    /// Whether it leads only to the machine that uses it.
    pub fn is_loopback(&self) -> bool {
        self.place.is_loopback()
    }
}

impl fmt::Display for HubAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scheme = if self.is_encrypted { "wss" } else { "ws" };
        write!(f, "{scheme}://{}", self.place.authority())?;
        self.place.pin.iter().try_for_each(|pin| write!(f, "/#{}", hex::encode(pin)))
    }
}

/// `wss://` can be left out, and on this machine `ws://`.
impl FromStr for HubAddress {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let bad = |why: &str| error!(Argument, "{text:?} is not a hub's address: {why}");
        let (scheme, rest) = match text.trim().split_once("://") {
            Some((scheme, rest)) => (Some(scheme.to_ascii_lowercase()), rest),
            None => (None, text.trim()),
        };
        let place = JoinAddress::parse_place(rest, Some(443)).map_err(bad)?;
        let mut address = Self { place, is_encrypted: true };
        let may_be_plain = address.is_loopback() && address.place.pin.is_none();
        address.is_encrypted = match scheme.as_deref() {
            Some("wss" | "https") => true,
            Some("ws" | "http") if may_be_plain => false,
            Some("ws" | "http") => return Err(bad("one on another machine starts with `wss://`")),
            Some(_) => return Err(bad("it starts with `wss://`")),
            None => !may_be_plain,
        };
        Ok(address)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_hub_on_this_machine_goes_unencrypted() -> Result {
        let pinned = format!("wss://127.0.0.1:9/#{}", "ab".repeat(32));
        for (typed, meant) in [
            ("hub.example.org", "wss://hub.example.org:443"),
            (" HTTPS://hub.example.org:4434/ ", "wss://hub.example.org:4434"),
            ("[2001:db8::1]", "wss://[2001:db8::1]:443"),
            ("localhost:4434", "ws://localhost:4434"),
            ("ws://[::1]:4434", "ws://[::1]:4434"),
            (&pinned["wss://".len()..], &pinned),
        ] {
            assert_eq!(typed.parse::<HubAddress>()?.to_string(), meant);
        }
        for typed in ["ws://hub.example.org", "ftp://a:1", "", "a:0", "a:1/#12", "a b"] {
            assert!(typed.parse::<HubAddress>().is_err(), "{typed}");
        }
        Ok(())
    }
}
