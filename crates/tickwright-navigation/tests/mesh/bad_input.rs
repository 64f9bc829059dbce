//! Places, settings and levels that make no sense.

use crate::*;

#[test]
fn each_bad_place_has_its_own_answer() -> Result {
    let mut sim = floored(20.0)?;
    sim.spawn(block([2.0, 0.0, -3.0], [8.0, 4.0, 3.0]))?;
    let mesh = mesh(&mut sim);
    let cases = [
        (at(5.0, 0.0, 0.0), NoPath::StartBlocked, NoPath::GoalBlocked),
        (at(12.0, 0.0, 0.0), NoPath::StartOffMap, NoPath::GoalOffMap),
        (at(0.0, 50.0, 0.0), NoPath::StartOffMap, NoPath::GoalOffMap),
        (at(0.0, -5.0, 0.0), NoPath::StartOffMap, NoPath::GoalOffMap),
        (DVec3::MAX, NoPath::StartOffMap, NoPath::GoalOffMap),
        (at(-1e30, 0.0, 1e30), NoPath::StartOffMap, NoPath::GoalOffMap),
        (at(0.0, f64::NAN, 0.0), NoPath::NotFinite, NoPath::NotFinite),
        (DVec3::NEG_INFINITY, NoPath::NotFinite, NoPath::NotFinite),
        (at(5.0, 4.0, 0.0), NoPath::Unreachable, NoPath::Unreachable),
    ];
    let spot = mesh.locate(DVec3::ZERO)?;
    for (place, as_start, as_goal) in cases {
        assert_eq!(mesh.path(place, DVec3::ZERO), Err(as_start), "{place}");
        assert_eq!(mesh.path(DVec3::ZERO, place), Err(as_goal), "{place}");
        assert!(!mesh.is_clear(spot, place), "{place}");
    }
    for step in [DVec2::NAN, DVec2::INFINITY, DVec2::ZERO] {
        assert_eq!(mesh.slide(spot, step), spot);
    }
    Ok(())
}

#[test]
fn a_path_to_its_own_start_is_the_goal_alone() -> Result {
    let path = mesh(&mut floored(20.0)?).path(DVec3::X, DVec3::X)?;
    assert!(path.waypoints.iter().map(|own| own.place).eq([DVec3::X]));
    assert_eq!(path.length, 0.0);
    Ok(())
}

#[test]
fn an_empty_mesh_says_so() -> Result {
    let stale = mesh(&mut floored(20.0)?).locate(DVec3::ZERO)?;
    let mut sim = empty(MeshNavigation::new())?;
    sim.spawn((Transform::at(DVec3::NAN), Collider::default()))?;
    sim.spawn((Transform::IDENTITY, Collider::ball(-1.0)))?;
    sim.spawn((Transform::IDENTITY, Collider::mesh(vec![Vec3::ONE], vec![[0, 1, 2]])))?;
    sim.spawn((Transform::at(DVec3::X * 1e11), floor(20.0).1))?;
    sim.spawn(floor(0.5))?;
    let mesh = mesh(&mut sim);
    assert_eq!(mesh.path(DVec3::ZERO, DVec3::X), Err(NoPath::EmptyMap));
    assert_eq!(mesh.slide(stale, DVec2::X), stale);
    assert!(!mesh.can_reach(stale, stale));
    Ok(())
}

#[test]
fn bad_settings_are_refused_by_name() {
    let good = MeshNavigation::new();
    let cases = [
        (good.cell_size(0.0), "`cell_size` must be"),
        (good.agent_radius(f32::NAN), "`agent_radius` must be"),
        (good.agent_radius(50.0), "`agent_radius` must be from 0 to 6.4"),
        (good.agent_height(-1.0), "`agent_height` must be"),
        (good.max_slope(45.0), "`max_slope` must be"),
        (good.step_height(2.0), "`step_height` must be"),
        (good.cell_size(2.0), "too coarse"),
        (good.bounds(DVec2::ONE, DVec2::ZERO), "`bounds` must"),
        (good.bounds(DVec2::NAN, DVec2::ONE), "`bounds` must"),
    ];
    for (settings, expected) in cases {
        let error = empty(settings).expect_err(expected).to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn a_floor_that_is_too_wide_is_refused_unless_it_is_bounded() -> Result {
    let mut sim = floored(10_000.0)?;
    let error = sim.derived::<NavMesh>().err().ok_or("it is refused")?.to_string();
    assert!(error.contains("too large") && error.contains("`bounds`"), "{error}");

    let mut sim = empty(MeshNavigation::new().bounds(DVec2::splat(-30.0), DVec2::splat(30.0)))?;
    sim.spawn(floor(10_000.0))?;
    assert_eq!(length(&mut sim, at(-29.0, 0.0, 0.0), at(29.0, 0.0, 0.0)), Ok(58.0));
    assert!(mesh(&mut sim).locate(at(35.0, 0.0, 0.0)).is_err());
    Ok(())
}
