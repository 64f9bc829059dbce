//! What becomes ground, and what does not.

use tickwright_physics::Character;

use crate::*;

const WEST: DVec3 = DVec3::new(-8.0, 0.0, 0.0);
const EAST: DVec3 = DVec3::new(8.0, 0.0, 0.0);

#[test]
fn a_path_keeps_the_agents_radius_from_a_wall() -> Result {
    let mut sim = floored(20.0)?;
    sim.spawn(block([-1.0, 0.0, -3.0], [1.0, 2.0, 5.0]))?;
    let path = mesh(&mut sim).path(WEST, EAST)?;
    let expected = [at(-1.4, 0.0, -3.4), at(1.4, 0.0, -3.4), EAST];
    assert_eq!(path.waypoints.len(), expected.len());
    for (waypoint, expected) in path.waypoints.iter().zip(expected) {
        assert_near(waypoint.place.distance(expected), 0.0, 1e-9);
    }
    assert_near(path.length, 2.8 + 2.0 * DVec2::new(6.6, 3.4).length(), 1e-9);
    Ok(())
}

#[test]
fn a_slope_is_walked_up_to_the_steepest() -> Result {
    for (degrees, is_walked) in [(10.0_f32, true), (45.0, true), (47.0, false), (70.0, false)] {
        let mut sim = floored(20.0)?;
        let height = 4.0 * math::tan(degrees.to_radians());
        sim.spawn(ramp(-2.0, 2.0, height))?;
        sim.spawn(block([2.0, 0.0, -2.0], [6.0, height.into(), 2.0]))?;
        let found = length(&mut sim, WEST, at(4.0, height.into(), 0.0));
        assert_eq!(
            found,
            if is_walked { Ok(12.0) } else { Err(NoPath::Unreachable) },
            "{degrees}°"
        );
    }
    Ok(())
}

#[test]
fn a_step_is_walked_up_to_the_highest() -> Result {
    for (height, is_walked) in [(0.1, true), (0.3, true), (0.31, false), (1.0, false)] {
        let mut sim = floored(20.0)?;
        sim.spawn(block([0.0, 0.0, -10.0], [10.0, height, 10.0]))?;
        let found = length(&mut sim, WEST, EAST.with_y(height));
        assert_eq!(found, if is_walked { Ok(16.0) } else { Err(NoPath::Unreachable) }, "{height}");
    }
    Ok(())
}

#[test]
fn a_ceiling_needs_the_agents_height() -> Result {
    for (height, is_walked) in [(1.0, false), (1.79, false), (1.8, true), (3.0, true)] {
        let mut sim = floored(20.0)?;
        sim.spawn(block([-1.0, height, -10.0], [1.0, height + 0.2, 10.0]))?;
        assert_eq!(length(&mut sim, WEST, EAST).is_ok(), is_walked, "{height}");
    }
    Ok(())
}

#[test]
fn a_gap_of_the_agents_width_and_two_cells_is_found_wherever_it_is() -> Result {
    for shift in [0.0, 0.03, 0.1, 0.17] {
        for (width, is_walked) in [(0.79, false), (1.2, true)] {
            let mut sim = floored(20.0)?;
            sim.spawn(block([-0.1, 0.0, -10.0], [0.1, 2.0, shift]))?;
            sim.spawn(block([-0.1, 0.0, shift + width], [0.1, 2.0, 10.0]))?;
            assert_eq!(length(&mut sim, WEST, EAST).is_ok(), is_walked, "{width} at {shift}");
        }
    }
    Ok(())
}

#[test]
fn a_corridor_of_nine_cells_is_found_at_any_angle() -> Result {
    for degrees in (0..90_u8).step_by(5) {
        let mut sim = floored(20.0)?;
        let rotation = Quat::from_rotation_y(f32::from(degrees).to_radians());
        let frame = Transform { rotation, ..Transform::at(at(0.07, 0.0, 0.0)) };
        let parent = sim.spawn(frame)?;
        for z in [0.9, -20.9] {
            sim.spawn((block([-3.0, 0.0, z], [3.0, 2.0, z + 20.0]), Pair::new(ChildOf, parent)))?;
        }
        let found = length(&mut sim, frame.transform_point(WEST), frame.transform_point(EAST));
        assert!(found.is_ok_and(|length| length < 16.1), "{degrees}°: {found:?}");
    }
    Ok(())
}

#[test]
fn a_bridge_and_the_floor_under_it_are_both_ground() -> Result {
    let mut sim = floored(30.0)?;
    sim.spawn(ramp(-8.0, -2.0, 3.0))?;
    sim.spawn(block([-2.0, 2.8, -2.0], [8.0, 3.0, 2.0]))?;
    let mesh = mesh(&mut sim);
    let [under, over] = [at(4.0, 0.0, 0.0), at(4.0, 3.0, 0.0)];
    assert_near(mesh.locate(under + DVec3::Y)?.place.y, 0.0, 1e-6);
    assert_near(mesh.locate(over + DVec3::Y)?.place.y, 3.0, 1e-6);
    assert_eq!(mesh.path(at(4.0, 0.0, -6.0), at(4.0, 0.0, 6.0))?.length, 12.0);
    assert!(mesh.path(under, over)?.length > 23.0);

    let beside = mesh.locate(at(4.0, 0.0, 6.0))?;
    assert!(mesh.is_clear(beside, under));
    assert!(!mesh.is_clear(beside, over));
    Ok(())
}

#[test]
fn every_shape_is_an_obstacle_with_no_ground_inside() -> Result {
    let corners = [Vec3::X, Vec3::Y, Vec3::Z].map(|axis| [axis * 3.0, axis * -3.0]).concat();
    let shapes = [
        Collider::ball(3.0),
        Collider::cuboid(Vec3::new(6.0, 20.0, 6.0)),
        Collider::capsule(3.0, 20.0),
        Collider::cylinder(3.0, 20.0),
        Collider::hull(corners),
    ];
    for shape in shapes {
        let mut sim = floored(20.0)?;
        sim.spawn((Transform::IDENTITY, shape.clone()))?;
        assert!(length(&mut sim, WEST, EAST)? > 17.0, "{shape:?}");
        assert_eq!(mesh(&mut sim).locate(DVec3::ZERO), Err(NoPath::GoalBlocked), "{shape:?}");
    }
    Ok(())
}

#[test]
fn a_mesh_is_ground_and_walls_with_no_thickness() -> Result {
    let quad = |corners: [[f32; 3]; 4]| {
        let points = corners.map(Vec3::from_array).to_vec();
        (Transform::IDENTITY, Collider::mesh(points, vec![[0, 1, 2], [0, 2, 3]]))
    };
    let mut sim = empty(MeshNavigation::new())?;
    sim.spawn(quad([
        [-20.0, -2.0, -20.0],
        [20.0, 2.0, -20.0],
        [20.0, 2.0, 20.0],
        [-20.0, -2.0, 20.0],
    ]))?;
    assert_near(mesh(&mut sim).locate(at(7.3, 1.0, 3.0))?.place.y, 0.73, 1e-6);
    assert_eq!(length(&mut sim, WEST, EAST), Ok(16.0));

    // It is exactly between two rows of cells.
    sim.spawn(quad([[0.0, -1.0, -20.0], [0.0, 3.0, -20.0], [0.0, 3.0, 20.0], [0.0, -1.0, 20.0]]))?;
    assert_eq!(length(&mut sim, WEST, EAST), Err(NoPath::Unreachable));
    Ok(())
}

#[test]
fn a_child_is_baked_where_its_parents_put_it() -> Result {
    let mut sim = floored(20.0)?;
    let rotation = Quat::from_rotation_y(std::f32::consts::FRAC_PI_2);
    let parent =
        sim.spawn(Transform { rotation, scale: Vec3::splat(2.0), ..Transform::IDENTITY })?;
    sim.spawn((block([-5.0, 0.0, 1.0], [5.0, 5.0, 3.0]), Pair::new(ChildOf, parent)))?;
    assert_eq!(mesh(&mut sim).locate(at(4.0, 0.0, 0.0)), Err(NoPath::GoalBlocked));
    assert_eq!(length(&mut sim, WEST, EAST), Err(NoPath::Unreachable));

    sim.world_mut().insert(parent, Transform::IDENTITY)?;
    assert_eq!(length(&mut sim, WEST, EAST), Ok(16.0));
    Ok(())
}

#[test]
fn only_what_is_fixed_and_solid_is_baked() -> Result {
    let wall = || block([-1.0, 0.0, -10.0], [1.0, 2.0, 10.0]);
    let mut sim = empty(MeshNavigation::new().groups(1))?;
    sim.spawn(floor(20.0))?;
    sim.spawn((wall(), Sensor::default()))?;
    sim.spawn((wall(), Body::kinematic()))?;
    sim.spawn((wall(), Character::default()))?;
    sim.spawn((wall().0, wall().1.groups(2)))?;
    let cart = sim.spawn((Transform::IDENTITY, Body::dynamic()))?;
    sim.spawn((wall(), Pair::new(ChildOf, cart)))?;
    assert_eq!(length(&mut sim, WEST, EAST), Ok(16.0));

    sim.world_mut().insert(cart, Body::fixed())?;
    assert_eq!(length(&mut sim, WEST, EAST), Err(NoPath::Unreachable));
    Ok(())
}

#[test]
fn a_level_far_from_the_origin_has_the_same_paths() -> Result {
    let mut lengths = Vec::new();
    for origin in [DVec3::ZERO, at(1e7, 5e3, -1e7)] {
        let mut sim = empty(MeshNavigation::new())?;
        for (place, collider) in [floor(20.0), block([-1.0, 0.0, -3.0], [1.0, 2.0, 5.0])] {
            sim.spawn((Transform::at(origin + place.translation), collider))?;
        }
        lengths.push(length(&mut sim, origin + WEST, origin + EAST)?);
    }
    assert_near(lengths[1], lengths[0], 1e-6);
    Ok(())
}

#[test]
fn a_winding_stair_leads_to_the_landings_over_its_own_foot() -> Result {
    let mut sim = floored(20.0)?;
    let tread = |stair: u8| {
        let rotation = Quat::from_rotation_y(f32::from(stair) * std::f32::consts::TAU / 16.0);
        let middle = rotation.as_dquat() * at(2.5, 0.25 * f64::from(stair), 0.0);
        Transform { rotation, ..Transform::at(middle) }
    };
    for stair in 0..=48 {
        sim.spawn((tread(stair), Collider::cuboid(Vec3::new(3.0, 0.2, 1.7))))?;
    }
    let [first, second, third] =
        [16, 32, 48].map(|stair| tread(stair).translation + DVec3::Y * 0.1);
    let one_turn = length(&mut sim, first, second)?;
    assert!((8.0..16.0).contains(&one_turn), "{one_turn}");
    assert!(length(&mut sim, WEST, third)? > 2.5 * one_turn);
    Ok(())
}
