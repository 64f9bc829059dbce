//! The reference values in the shared folder, which is `TICKWRIGHT_SHARED` or else `../shared`, both
//! from the root of the project.

#![expect(clippy::disallowed_methods, reason = "variables set the tests up")]

use std::path::Path;

use serde_json::Value;
use tickwright_core::Result;
use tickwright_core::math::DVec3;
use tickwright_space::*;

fn cases(file: &str) -> Vec<Value> {
    let shared = std::env::var_os("TICKWRIGHT_SHARED").unwrap_or("../shared".into());
    let path =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(shared).join("vectors").join(file);
    let cases: Vec<Value> = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    assert!(!cases.is_empty());
    cases
}

fn vector(value: &Value) -> DVec3 {
    DVec3::from([0, 1, 2].map(|axis| value[axis].as_f64().unwrap()))
}

fn miss(ours: DVec3, right: &Value) -> f64 {
    ours.distance(vector(right)) / vector(right).length()
}

#[test]
fn two_body_cases_match_to_a_part_in_a_billion() -> Result {
    for case in cases("orbits.json") {
        let conic =
            Conic::new(case["mu"].as_f64().unwrap(), vector(&case["r"]), vector(&case["v"]))?;
        let (position, velocity) = conic.at(case["dt"].as_f64().unwrap());
        let misses = [miss(position, &case["r_after"]), miss(velocity, &case["v_after"])];
        assert!(misses.iter().all(|miss| *miss < 1e-9), "{}: {misses:?}", case["name"]);
    }
    Ok(())
}

#[test]
fn the_planets_and_the_moon_are_where_the_ephemeris_has_them() -> Result {
    let galaxy = Galaxy::new("any", Catalog::default());
    for case in cases("planets.json") {
        let [body, parent] =
            ["body", "relative_to"].map(|key| galaxy.catalog().find(case[key].as_str().unwrap()));
        let (body, days) = (body?, case["days_after_j2000"].as_f64().unwrap());
        let motion = galaxy.reframe(Motion::at(body, DVec3::ZERO), parent?, days * 86_400.0)?;
        let allowed = match days {
            0.0 => 1e-5,
            _ if body == Address::MOON => 0.01,
            ..=366.0 => 0.002,
            _ => 0.04,
        };
        let miss = miss(motion.position, &case["r"]);
        assert!(miss < allowed, "{} after {days} days: {miss}", case["body"]);
    }
    Ok(())
}
