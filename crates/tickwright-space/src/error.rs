//! Refusing what makes no sense.

use std::fmt::Debug;

use tickwright_core::Result;

macro_rules! error {
    ($kind:ident, $($message:tt)*) => {
        tickwright_core::Error::new(tickwright_core::ErrorKind::$kind, format_args!($($message)*))
    };
}
pub(crate) use error;

/// An error that names the value, unless it `holds` to what it `has_to_be`.
pub fn require(holds: bool, what: &str, has_to_be: &str, value: impl Debug) -> Result {
    match holds {
        true => Ok(()),
        false => Err(error!(Argument, "{what} has to be {has_to_be}, not {value:?}")),
    }
}

pub fn require_finite(what: &str, value: f64) -> Result {
    require(value.is_finite(), what, "finite", value)
}

/// The bounds keep all that is worked out from a value finite too.
pub fn require_within(what: &str, value: f64, least: f64, most: f64) -> Result {
    match (least..=most).contains(&value) {
        true => Ok(()),
        false => Err(error!(
            Argument,
            "{what} has to be finite and from {least:?} to {most:?}, not {value:?}"
        )),
    }
}
