//! Casts and characters on a floor that is thousands of times their size.

use crate::*;

const SIDE: f32 = 2000.0;

fn box_corners(size: Vec3) -> Vec<Vec3> {
    let signs = |bits: u8| [1, 2, 4].map(|bit| if bits & bit == 0 { -0.5 } else { 0.5 });
    (0..8).map(|bits| Vec3::from_array(signs(bits)) * size).collect()
}

/// Each has its top at a height of zero.
fn floors() -> [(&'static str, Transform, Collider); 4] {
    let size = Vec3::new(SIDE, 1.0, SIDE);
    [
        ("cuboid", at(0.0, -0.5, 0.0), Collider::cuboid(size)),
        ("mesh", Transform::IDENTITY, square(SIDE)),
        ("hull", at(0.0, -0.5, 0.0), Collider::hull(box_corners(size))),
        ("cylinder", at(0.0, -0.5, 0.0), Collider::cylinder(SIDE / 2.0, 1.0)),
    ]
}

/// Each is a metre high.
fn shapes() -> [Collider; 4] {
    [Collider::default(), Collider::ball(0.5), Collider::capsule(0.3, 1.0), octahedron(0.5)]
}

fn somewhere(random: &mut Random, height: f64) -> Result<Transform> {
    let spread = *random.pick(&[10.0, 700.0])?;
    let place = at(random.range(-spread..spread)?, height, random.range(-spread..spread)?);
    Ok(Transform { rotation: Quat::from_rotation_y(random.range(0.0..6.0)?), ..place })
}

#[test]
fn a_shape_finds_it_from_just_inside_and_from_just_above() -> Result {
    let mut random = Random::new("wide floors");
    for (name, place, floor) in floors() {
        for (nth, shape) in shapes().iter().enumerate() {
            for gap in [-0.02, -0.002, -0.0002, 0.002, 0.02] {
                for _ in 0..100 {
                    let start = somewhere(&mut random, 0.5 + gap)?;
                    let length = *random.pick(&[0.05, f32::INFINITY])?;
                    let down = Cast::shape(shape, &start, Vec3::NEG_Y, length);
                    let hit = down.against(Entity::from_number(0), &floor, &place);
                    let what = format!("shape {nth} on the {name} at {}", start.translation);
                    let hit = hit.unwrap_or_else(|| panic!("{what} misses"));
                    let error = f64::from(hit.distance) - math::max(gap, 0.0);
                    assert!(error.abs() < 1e-3, "{what} is off by {error}");
                    assert!(gap < 0.0 || hit.normal.y > 0.99, "{what} finds a slope");
                }
            }
        }
    }
    Ok(())
}

/// The edge between its triangles passes through each corner of the part that is looked at.
#[test]
fn a_shape_finds_a_mesh_at_any_distance_from_an_edge() {
    let floor = square(100.0);
    for shape in shapes() {
        for step in -400..400 {
            let start = at(f64::from(step) * 0.025, 0.51, 0.0);
            let down = Cast::shape(&shape, &start, Vec3::NEG_Y, 0.05);
            let hit = down.against(Entity::from_number(0), &floor, &Transform::IDENTITY);
            assert!(hit.is_some(), "{shape:?} at {}", start.translation);
        }
    }
}

#[test]
fn a_character_that_starts_in_it_comes_out_and_walks_level() -> Result {
    let mut random = Random::new("wide floors");
    for (name, floor_place, floor) in floors() {
        let mut sim = setup(rules()).build("test")?;
        sim.spawn((floor_place, floor))?;
        let mut walkers = Vec::new();
        for (nth, shape) in shapes().into_iter().enumerate() {
            for _ in 0..10 {
                let start = somewhere(&mut random, 0.498)?;
                let mut character = Character::default();
                character.wanted = Vec3::new(3.0, -5.0, 0.0);
                let aloof = shape.clone().groups(0b10).meets(0b01);
                walkers.push((sim.spawn((start, character, aloof))?, nth, start.translation));
            }
        }
        sim.run_ticks(20)?;
        for (walker, nth, start) in walkers {
            let expected = DVec3::new(start.x + 1.0, 0.51, start.z);
            let error = place(&sim, walker) - expected;
            assert!(error.length() < 0.006, "shape {nth} on the {name} is off by {error}");
        }
    }
    Ok(())
}

#[test]
fn a_thin_hull_keeps_both_its_faces_however_it_is_tilted() {
    for (side, thickness) in [(SIDE, 1.0), (20.0, 0.002), (20.0, 0.2), (1.0, 0.001)] {
        for tilt in [Quat::IDENTITY, Quat::from_rotation_z(0.7) * Quat::from_rotation_x(2.0)] {
            let corners = box_corners(Vec3::new(side, thickness, side));
            let slab = Collider::hull(corners.into_iter().map(|corner| tilt * corner).collect());
            for normal in [tilt * Vec3::Y, tilt * Vec3::NEG_Y] {
                let ray = Cast::ray((normal * 2.0).as_dvec3(), -normal, 4.0);
                let hit = ray.against(Entity::from_number(0), &slab, &Transform::IDENTITY).unwrap();
                let error = hit.distance - (2.0 - thickness / 2.0);
                assert!(error.abs() < thickness / 10.0, "{side} by {thickness} is off by {error}");
            }
        }
    }
}
