//! Errors of the renderer.

/// An error of the named kind, with a formatted message.
macro_rules! error {
    ($kind:ident, $($message:tt)*) => {
        tickwright_core::Error::new(tickwright_core::ErrorKind::$kind, format_args!($($message)*))
    };
}
pub(crate) use error;
