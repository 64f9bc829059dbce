//! Errors of the engine.

use tickwright_core::Result;

/// An error of the named kind, with a formatted message.
macro_rules! error {
    ($kind:ident, $($message:tt)*) => {
        tickwright_core::Error::new(tickwright_core::ErrorKind::$kind, format_args!($($message)*))
    };
}
pub(crate) use error;

/// Sees that an amount is finite, and zero or more.
pub fn check_amount(what: &str, amount: f64) -> Result {
    match amount.is_finite() && amount >= 0.0 {
        true => Ok(()),
        false => Err(error!(Argument, "{what} must be finite and not negative, not {amount}")),
    }
}

/// Runs code of the game's, and makes a panic in it an error.
pub fn catch<T>(run: impl FnOnce() -> Result<T>) -> Result<T> {
    tickwright_core::catch_panic(run).flatten()
}

/// The same, for code whose failure is to stop nothing else.
pub fn forgive(what: &str, run: impl FnOnce() -> Result) {
    if let Err(error) = catch(run) {
        tracing::error!("{what} failed: {error}");
    }
}
