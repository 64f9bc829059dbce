//! Errors of the network.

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
