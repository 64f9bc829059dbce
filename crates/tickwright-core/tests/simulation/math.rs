//! Arithmetic that is the same everywhere.

use std::cmp::Ordering;
use std::f64::consts::{E, FRAC_PI_2, FRAC_PI_4, LN_2};

use tickwright_core::math::*;

#[test]
fn min_and_max_order_the_zeros_and_pass_over_nan() {
    for (a, b) in [(0.0f32, -0.0), (-0.0, 0.0)] {
        assert_eq!([to_bits(min(a, b)), to_bits(max(a, b))], [1 << 31, 0]);
    }
    for (a, b) in [(f64::NAN, 1.0), (1.0, f64::NAN), (-f64::NAN, 1.0), (1.0, -f64::NAN)] {
        assert_eq!([min(a, b), max(a, b)], [1.0, 1.0]);
    }
    assert_eq!([min(2.0, -3.0), max(2.0, -3.0)], [-3.0, 2.0]);
}

#[test]
fn nothing_shows_a_nans_sign_or_payload() {
    let odd = f32::from_bits(0xffc0_0123);
    assert_eq!(to_bits(odd), to_bits(f32::NAN));
    assert_eq!(total_cmp(odd, f32::NAN), Ordering::Equal);
    assert_eq!((is_sign_negative(odd), copysign(-2.0, odd)), (false, 2.0));
    assert_eq!((is_sign_negative(-0.0), copysign(2.0, -0.0)), (true, -2.0));
    let rising = [f32::NEG_INFINITY, -2.0, -1.0, -0.0, 0.0, 1.0, f32::INFINITY, odd];
    assert!(rising.is_sorted_by(|a, b| total_cmp(*a, *b).is_lt()));
}

#[test]
fn the_functions_give_known_bits() {
    let circular = [sin(1.0), cos(1.0), tan(1.0), asin(1.0), acos(0.0), atan(1.0), atan2(1.0, 0.0)];
    let [sine, cosine, tangent] = [0.8414709848078965, 0.5403023058681398, 1.5574077246549023];
    assert_eq!(circular, [sine, cosine, tangent, FRAC_PI_2, FRAC_PI_2, FRAC_PI_4, FRAC_PI_2]);
    assert_eq!([ln(2.0), ln(E), log2(8.0), log10(100.0), exp(0.0)], [LN_2, 1.0, 3.0, 2.0, 1.0]);
    assert_eq!([pow(2f32, 10.0), exp2(3.0), cbrt(27.0), hypot(3.0, 4.0)], [1024.0, 8.0, 3.0, 5.0]);
}

#[test]
fn a_childs_transform_is_scaled_turned_and_moved_by_its_parents() {
    let rotation = Quat::from_rotation_y(FRAC_PI_2 as f32);
    let parent = Transform { translation: DVec3::Y, rotation, scale: Vec3::splat(2.0) };
    let child = parent * Transform::at(DVec3::X);
    assert!(child.translation.abs_diff_eq(DVec3::new(0.0, 1.0, -2.0), 1e-6));
    assert!(child.forward().abs_diff_eq(Vec3::NEG_X, 1e-6));
}
