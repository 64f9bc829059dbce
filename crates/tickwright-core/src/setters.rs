//! Setters for the other crates' plain structs, which a game cannot write out since they may grow.

/// Gives each struct a method for each of these public fields, which returns it with that changed.
#[doc(hidden)]
#[macro_export]
macro_rules! __setters {
    ($($name:ident { $($field:ident: $type:ty),* $(,)? })*) => {$(
        /// Changing it, field by field.
        impl $name {$(
            #[doc = concat!("The same, with another [`", stringify!($field), "`](#structfield.", stringify!($field), ").")]
            #[must_use]
            pub const fn $field(mut self, $field: $type) -> Self {
                self.$field = $field;
                self
            }
        )*}
    )*};
}
