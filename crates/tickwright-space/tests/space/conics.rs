use crate::rig::*;

/// Each kind of conic, as a share of the speed of escape and an angle from straight out.
fn kinds(random: &mut Random) -> [(&'static str, f64, f64); 10] {
    let (any, right) = (random.float() * 3.1, std::f64::consts::FRAC_PI_2);
    [
        ("circle", 0.5f64.sqrt(), right),
        ("ellipse", 0.1 + 0.85 * random.float(), any),
        ("all but a parabola", 1.0 - scale(random, -15.0, -4.0), any),
        ("parabola", 1.0, any),
        ("just a hyperbola", 1.0 + scale(random, -15.0, -4.0), any),
        ("hyperbola", scale(random, 0.01, 3.0), any),
        ("straight up", 2.0 * random.float(), 0.0),
        ("from rest", 0.0, 0.0),
        ("almost straight down", 2.0 * random.float(), 2.0 * right - scale(random, -9.0, -2.0)),
        ("a fast near miss", scale(random, 1.0, 4.0), 2.0 * right - scale(random, -7.0, -2.0)),
    ]
}

#[test]
fn every_kind_of_conic_keeps_its_energy_and_momentum_forwards_and_backwards() -> Result {
    let random = &mut Random::new("conics");
    for _ in 0..3000 {
        let (gravity, radius, out) =
            (scale(random, 0.0, 21.0), scale(random, 0.0, 13.0), direction(random));
        let (escape, across) =
            ((2.0 * gravity / radius).sqrt(), out.cross(direction(random)).normalize());
        for (kind, share, angle) in kinds(random) {
            let start = (
                out * radius,
                (out * math::cos(angle) + across * math::sin(angle)) * share * escape,
            );
            let seconds = radius / escape
                * scale(random, -6.0, 3.0)
                * if random.chance(0.5)? { 1.0 } else { -1.0 };
            let conic = Conic::new(gravity, start.0, start.1)?;
            let (position, velocity) = conic.at(seconds);
            let (after, what) = (
                Conic::new(gravity, position, velocity)?,
                format!("{kind}: {conic:?} for {seconds}"),
            );

            let energy = escape * escape + start.1.length_squared() + velocity.length_squared();
            assert!((after.energy() - conic.energy()).abs() < 1e-9 * energy, "{what}");
            let momentum =
                radius * (escape + start.1.length()) + position.length() * velocity.length();
            assert!(after.momentum().distance(conic.momentum()) < 1e-10 * momentum, "{what}");
            // The time has to be right too, which neither of those shows.
            let halves = conic.at(seconds / 2.0);
            let twice = Conic::new(gravity, halves.0, halves.1)?.at(seconds / 2.0).0;
            let travel = radius
                + position.length()
                + (velocity.length() + halves.1.length()) * seconds.abs();
            assert!(twice.distance(position) < 1e-6 * travel, "{what}");
        }
    }
    Ok(())
}

#[test]
fn a_conic_is_what_small_steps_come_to() -> Result {
    let random = &mut Random::new("steps");
    for _ in 0..20 {
        let (mut position, mut velocity) =
            (DVec3::X, DVec3::Y * (0.8 + random.float()) + direction(random) * 0.3);
        let conic = Conic::new(1.0, position, velocity)?;
        for _ in 0..30_000 {
            position += velocity * 0.5e-4;
            velocity -= position.normalize() / position.length_squared() * 1e-4;
            position += velocity * 0.5e-4;
        }
        assert!(conic.at(3.0).0.distance(position) < 1e-5);
        assert!(Conic::new(1.0, position, velocity)?.at(-3.0).0.distance(DVec3::X) < 1e-5);
    }
    Ok(())
}

#[test]
fn no_time_at_no_energy_gives_the_input_back_and_a_fall_takes_as_long_as_it_should() -> Result {
    let start = (DVec3::X, DVec3::new(-1.0, -1.0, 0.0));
    assert_eq!(
        [0.0, -0.0].map(|seconds| Conic::new(1.0, start.0, start.1).unwrap().at(seconds)),
        [start; 2]
    );

    // From rest, half of the way down takes this long.
    let seconds = (0.5 + std::f64::consts::FRAC_PI_4) * (1e21 / (2.0 * EARTH_GRAVITY)).sqrt();
    for aside in [0.0, 1e-12, 1e-6] {
        let (position, velocity) =
            Conic::new(EARTH_GRAVITY, DVec3::X * 1e7, DVec3::Y * aside)?.at(seconds);
        assert_near(position.x, 5e6, 1e-4);
        assert_near(velocity.x, -(2.0 * EARTH_GRAVITY / 1e7).sqrt(), 1e-7);
    }
    Ok(())
}

#[test]
fn apsides_are_where_and_when_they_are_said_to_be() -> Result {
    let random = &mut Random::new("apsides");
    for _ in 0..200 {
        let conic =
            Conic::new(1.0, direction(random), direction(random) * (0.3 + 1.5 * random.float()))?;
        assert_eq!(conic.apoapsis().is_some(), conic.eccentricity() < 1.0);
        let apsides = [
            conic.until_periapsis().zip(Some(conic.periapsis())),
            conic.until_apoapsis().zip(conic.apoapsis()),
        ];
        for (seconds, radius) in apsides.into_iter().flatten() {
            assert!(seconds >= 0.0);
            assert_near(conic.at(seconds).0.length(), radius, 1e-8 * radius);
        }
        let points: Vec<_> = conic.points(0.1..0.5, 9).collect();
        assert!(points[0].distance(conic.at(0.1).0) + points[8].distance(conic.at(0.5).0) < 1e-9);
    }
    Ok(())
}

#[test]
fn what_is_not_finite_or_is_at_the_centre_is_no_conic() {
    for (gravity, position, velocity) in [
        (-1.0, 1.0, 0.0),
        (f64::NAN, 1.0, 0.0),
        (1.0, 0.0, 0.0),
        (1.0, f64::INFINITY, 0.0),
        (1.0, 1.0, f64::NAN),
    ] {
        assert!(Conic::new(gravity, DVec3::X * position, DVec3::Y * velocity).is_err());
    }
}
