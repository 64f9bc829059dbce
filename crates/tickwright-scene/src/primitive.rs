//! The four meshes that need no file. Each is centred on its node.

use tickwright_core::math::Vec3;
use tickwright_core::{Adapter, Result, State};

/// Declares each struct with its defaults, and a stored twin in which every field is optional, so
/// that a level gives only those that differ.
macro_rules! primitives {
    ($($(#[$doc:meta])* $name:ident, $stored:ident {
        $($(#[$field_doc:meta])* $field:ident: $ty:ty = $default:expr,)*
    })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub struct $name {
            $($(#[$field_doc])* pub $field: $ty,)*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }

        #[derive(State, Clone)]
        pub struct $stored {
            $($field: Option<$ty>,)*
        }

        impl Adapter for $stored {
            type Foreign = $name;
            type Stored = Self;

            fn store(value: &$name) -> Self {
                Self { $($field: Some(value.$field),)* }
            }
            fn restore(stored: Self) -> Result<$name> {
                Ok($name { $($field: stored.$field.unwrap_or($default),)* })
            }
        }
    )*};
}

primitives! {
    /// A sphere, with its poles on Y.
    Sphere, SphereFields {
        /// The default is 1.
        diameter: f32 = 1.0,
        /// How many it has around, from 3 to 1024, with half as many from pole to pole. The
        /// default is 32.
        segments: u32 = 32,
    }

    /// A box.
    Cuboid, CuboidFields {
        /// Its width, height and depth. The default is 1 for each.
        size: Vec3 = Vec3::ONE,
    }

    /// A flat rectangle that faces +Y.
    Ground, GroundFields {
        /// Along X. The default is 6.
        width: f32 = 6.0,
        /// Along Z. The default is 6.
        depth: f32 = 6.0,
        /// How many cells it has each way, from 1 to 1024. The default is 2.
        subdivisions: u32 = 2,
    }

    /// A cylinder along Y, or with one diameter of 0 a cone.
    Cylinder, CylinderFields {
        /// The default is 2.
        height: f32 = 2.0,
        /// The default is 1.
        top_diameter: f32 = 1.0,
        /// The default is 1.
        bottom_diameter: f32 = 1.0,
        /// How many it has around, from 3 to 1024. The default is 24.
        segments: u32 = 24,
    }
}
