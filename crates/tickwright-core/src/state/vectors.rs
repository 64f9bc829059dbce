//! [`Field`] for glam's types, through their public constructors, so that the bytes are the same
//! whichever of glam's features are on.

use glam::*;

use super::Field;
use super::decoder::Decoder;
use super::plain::Plain;
use super::schema::{NodeId, SchemaBuilder, record};
use crate::error::Result;

macro_rules! vectors {
    ($($($ty:ident: $part:ty, $new:ident;)+ => $fields:tt)*) => {
        $($(vectors!(@one $ty: $part, $new, $fields);)+)*
    };
    (@one $ty:ident: $part:ty, $new:ident, ($($field:ident),*)) => {
        impl Field for $ty {
            const PLAIN: Plain = <$part>::PLAIN.times([$(stringify!($field)),*].len());

            fn describe(schema: &mut SchemaBuilder) -> NodeId {
                let part = <$part>::describe(schema);
                let fields = [$((stringify!($field), part)),*];
                schema.add_built_in::<Self>(record(stringify!($ty), &fields))
            }
            #[inline]
            fn encode(&self, out: &mut Vec<u8>) {
                $(self.$field.encode(out);)*
            }
            #[inline]
            fn put_plain(&self, out: &mut &mut [u8], raw: bool) {
                $(self.$field.put_plain(out, raw);)*
            }
            #[inline]
            fn decode(input: &mut Decoder<'_>) -> Result<Self> {
                $(let $field = <$part>::decode(input)?;)*
                Ok(Self::$new($($field),*))
            }
            #[inline]
            fn same(&self, other: &Self) -> bool {
                $(self.$field.same(&other.$field))&*
            }
        }
    };
}

vectors! {
    Vec2: f32, new; DVec2: f64, new; IVec2: i32, new; UVec2: u32, new; I64Vec2: i64, new;
    => (x, y)
    Vec3: f32, new; DVec3: f64, new; IVec3: i32, new; UVec3: u32, new; I64Vec3: i64, new;
    Vec3A: f32, new;
    => (x, y, z)
    Vec4: f32, new; DVec4: f64, new; IVec4: i32, new; UVec4: u32, new; I64Vec4: i64, new;
    Quat: f32, from_xyzw; DQuat: f64, from_xyzw;
    => (x, y, z, w)
    Mat2: Vec2, from_cols; DMat2: DVec2, from_cols;
    => (x_axis, y_axis)
    Mat3: Vec3, from_cols; DMat3: DVec3, from_cols; Mat3A: Vec3A, from_cols;
    Affine2: Vec2, from_cols; DAffine2: DVec2, from_cols;
    => (x_axis, y_axis, z_axis)
    Mat4: Vec4, from_cols; DMat4: DVec4, from_cols;
    Affine3A: Vec3A, from_cols; DAffine3: DVec3, from_cols;
    => (x_axis, y_axis, z_axis, w_axis)
}
