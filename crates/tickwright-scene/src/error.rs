//! Making errors, and saying where they are.

use std::fmt::Display;

use tickwright_core::Error;

/// An [`Error`] of the named kind, with a formatted message.
macro_rules! error {
    ($kind:ident, $($message:tt)*) => {
        tickwright_core::Error::new(tickwright_core::ErrorKind::$kind, format_args!($($message)*))
    };
}
pub(crate) use error;

/// Puts a file, or a part of one, in front of an error. Names come from files, so whatever a
/// terminal would act on is escaped.
pub fn within(place: impl Display) -> impl FnOnce(Error) -> Error {
    move |error| {
        let place = place.to_string().replace(char::is_control, "\u{fffd}");
        Error::new(error.kind(), format_args!("{place}: {error}"))
    }
}
