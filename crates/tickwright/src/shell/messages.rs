//! What has gone wrong, in a player's words. The log gets the programmer's.

use crate::net::{Farewell, Reason};
use crate::{Error, ErrorKind};

pub const NO_ADDRESS: &str = "Type or paste the address that the host gave you.";
pub const BAD_ADDRESS: &str =
    "That is not a server's address. Ask the host for the whole of it, from https:// to the end.";
pub const NO_CODE: &str = "Type the code that the host gave you.";
pub const BAD_CODE: &str = "That is not a room's code, which has up to 8 letters and digits.";
pub const NOT_THE_HOST: &str = "Only the host can save this match.";
pub const NOT_ALONE: &str = "Leave this match to load another.";
pub const CONTROLS_NOT_LOADED: &str =
    "Your own controls could not be read, so these are the game's. The log says why.";
pub const CONTROLS_NOT_SAVED: &str =
    "The controls have changed, but could not be stored for next time. The log says why.";

pub fn failure_to_save(error: &Error) -> &'static str {
    match error.kind() {
        ErrorKind::Io => {
            "The game was not saved, since the storage is full or locked. Make room, and try again."
        }
        _ => "The game could not be saved.",
    }
}

pub fn failure_to_load(error: &Error) -> &'static str {
    match error.kind() {
        ErrorKind::Missing => "There is no saved game yet. F5 saves one.",
        ErrorKind::Io => "The saved game cannot be read, since the storage is out of reach.",
        _ => "The saved game is damaged, or is from another version of the game.",
    }
}

/// A headline and its lines, with `; ` between them.
pub fn ending(headline: &str, farewell: &Farewell) -> String {
    match farewell.reason {
        Reason::Protocol | Reason::Rules => {
            format!("{headline}; the server has another game, or another version of this one")
        }
        Reason::Replaced => format!("{headline}; you have joined it from somewhere else"),
        _ => format!("{headline}; {farewell}"),
    }
}
