//! The maths functions on awkward values, and the generator.

use std::f64::consts::{FRAC_PI_2, PI};
use std::hint::black_box;

use tickwright::math::{DQuat, EulerRot, Mat4, Vec4};
use tickwright::prelude::*;
use tickwright::{Field, Hash};

use crate::Hashes;

#[derive(State, Clone)]
struct Results<T>(Vec<T>);

/// The hash of a world that holds the results, so that they go the way that a game's would.
fn hash(name: &str, results: Vec<impl Field>) -> Result<(String, Hash)> {
    let rules = Rules::new().resource(Results(results));
    Ok((name.into(), Simulation::new("golden", TickRate::hz(60), rules)?.hash()))
}

/// Both signs of zero, subnormals, the ends of the range, where functions have poles or change
/// their method, NaN, and then values of every size.
fn awkward() -> Vec<f64> {
    let mut random = Random::new("awkward");
    let edges = [
        0.0,
        5e-324,
        1e-45,
        1e-38,
        2.3e-308,
        1e-9,
        0.5,
        1.0,
        1.0 + f64::EPSILON,
        1.5,
        2.5,
        FRAC_PI_2,
        PI,
    ];
    let large = [88.7, 709.8, 1e9, 1e22, f32::MAX.into(), f64::MAX, f64::INFINITY, f64::NAN];
    let any = (-30..30).map(|power| random.float() * math::exp2(f64::from(power)));
    edges.into_iter().chain(large).chain(any).flat_map(|value| [value, -value]).collect()
}

/// Each function on each value, or each two, in both sizes of float. The compiler cannot see the
/// values, and so cannot work out the results itself.
macro_rules! each {
    (|$x:ident, $y:ident| $($result:expr),* $(,)?) => {{
        let (values, mut results) = (black_box(awkward()), Vec::new());
        for (a, b) in values.iter().flat_map(|a| values.iter().map(move |b| (*a, *b))) {
            let singles = { let ($x, $y) = (a as f32, b as f32); [$($result),*] };
            results.push((singles, { let ($x, $y) = (a, b); [$($result),*] }));
        }
        results
    }};
    (|$x:ident| $($result:expr),* $(,)?) => {{
        let both = |value: f64| ({ let $x = value as f32; [$($result),*] }, { let $x = value; [$($result),*] });
        black_box(awkward()).into_iter().map(both).collect::<Vec<_>>()
    }};
}

pub fn hashes() -> Result<Hashes> {
    use math::*;
    [
        hash(
            "operators",
            each!(|x, y| x + y, x - y, x * y, x / y, x % y, x * y + x, x.mul_add(y, x)),
        ),
        hash(
            "roundings",
            each!(
                |x| x.sqrt(),
                x.abs(),
                x.floor(),
                x.ceil(),
                x.round(),
                x.round_ties_even(),
                x.trunc(),
                x.fract(),
                x.clamp(-0.0, 1.0)
            ),
        ),
        hash(
            "casts",
            each!(|x| x as i64, (x as u64).cast_signed(), (x as i32).into(), (x as u8).into()),
        ),
        hash("signs", each!(|x, y| min(x, y), max(x, y), copysign(x, y), copysign(1.0, x / y))),
        hash("order", each!(|x, y| total_cmp(x / y, y) as i8, is_sign_negative(x / y).into())),
        hash("constants", constants()),
        hash("trigonometry", each!(|x| sin(x), cos(x), tan(x), asin(x), acos(x), atan(x))),
        hash("hyperbolic", each!(|x| sinh(x), cosh(x), tanh(x), asinh(x), acosh(x), atanh(x))),
        hash(
            "exponentials",
            each!(|x| exp(x), exp2(x), exp_m1(x), ln(x), ln_1p(x), log2(x), log10(x), cbrt(x)),
        ),
        hash("two-arguments", each!(|x, y| atan2(x, y), pow(x, y), hypot(x, y))),
        hash("vectors", vectors()),
        hash("generator", generator()?),
    ]
    .into_iter()
    .collect()
}

/// What the compiler does work out itself, with the sign of NaN that it prefers, beside the same
/// from the processor.
fn constants() -> Vec<[f64; 5]> {
    let cases = |zero: f64| {
        let (single, nan) = (zero as f32, zero / (zero * 2.0));
        [
            math::min(zero, -zero),
            math::max(-single, single).into(),
            nan,
            -nan,
            math::to_bits(nan) as f64,
        ]
    };
    vec![cases(0.0), cases(black_box(0.0))]
}

fn vectors() -> Vec<(Vec3, [f32; 2], [Quat; 2], DVec3, Mat4, Vec4)> {
    let mut random = black_box(Random::new("vectors"));
    let mut vector = || Vec3::from([(); 3].map(|()| random.standard_normal() as f32 * 4.0));
    let case = |_| {
        let (a, b, c) = (vector(), vector(), vector());
        let (turn, other) = (
            Quat::from_euler(EulerRot::YXZ, a.x, a.y, a.z),
            Quat::from_axis_angle(b.normalize(), c.x),
        );
        let wide = DQuat::from_scaled_axis(c.as_dvec3()) * a.as_dvec3().normalize();
        let matrix = Mat4::from_scale_rotation_translation(c, turn, b).inverse();
        let turns = [turn * other, turn.slerp(other, 0.3)];
        (
            turn * a.cross(b),
            [a.angle_between(b), a.distance(c)],
            turns,
            wide,
            matrix,
            matrix * c.extend(1.0),
        )
    };
    (0..500).map(case).collect()
}

fn generator() -> Result<Vec<impl Field>> {
    let draws = |mut random: Random| {
        let words = [
            random.word(),
            random.fork().word(),
            random.stream(Entity::from_number(1 << 40)).word(),
        ];
        let floats = [
            random.float(),
            random.range(-1e300..1e300)?,
            random.normal(3.0, 0.1)?,
            random.standard_normal(),
        ];
        let (single, whole, chance) =
            (random.range(0.0f32..1e-3)?, random.whole(-5i64..=1 << 31)?, random.chance(0.3)?);
        Ok((
            words,
            floats,
            single,
            whole,
            chance,
            *random.pick(&[1u8, 2, 3])?,
            random.shuffle(&[1u8, 2, 3, 4, 5, 6, 7]),
            random,
        ))
    };
    let numbers = (0..1000).map(|seed: u64| Random::new(black_box(seed << (seed % 50))));
    numbers.chain(["", "battle", "種"].map(Random::new)).map(draws).collect()
}
