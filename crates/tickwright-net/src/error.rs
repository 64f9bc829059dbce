//! Making the network's errors.
//!
//! They are the core's `Error`, and the kind matters: when reading a peer's bytes fails, an error of the kind
//! `Limit` ends the connection as over a limit, and any other ends it as malformed. See `farewell.rs`.

use tickwright_core::Error;

/// An [`Error`] of the named kind, with a formatted message.
macro_rules! error {
    ($kind:ident, $($message:tt)*) => {
        tickwright_core::Error::new(tickwright_core::ErrorKind::$kind, format_args!($($message)*))
    };
}
pub(crate) use error;

/// For bytes that no sound peer sends.
#[cold]
pub fn malformed(what: &str) -> Error {
    error!(Network, "{what}")
}

/// Text for a log. It may be a peer's, and must not pass for another line or move the cursor.
pub fn one_line(text: impl ToString) -> String {
    let plain = |c: char| if c.is_control() { c.escape_debug().collect() } else { String::from(c) };
    text.to_string().chars().map(plain).collect()
}
