//! Seeded levels, against the reference search and against physics' own casts.

use std::collections::BTreeSet;
use std::ops::Range;

use tickwright_core::math::EulerRot;
use tickwright_physics::{Cast, Colliders, Shape};

use crate::reference::Reference;
use crate::*;

const SEEDS: Range<u32> = 0..6;
const EXTRA_COST: f32 = 1.5;

fn place(random: &mut Random) -> Result<DVec3> {
    Ok(at(random.range(-9.0..9.0)?, 0.0, random.range(-9.0..9.0)?))
}

/// It is too high for its top to be within reach of the floor. Half are square to the cells, which
/// puts many corners in line.
fn wall(random: &mut Random) -> Result<(Transform, Collider)> {
    let size = Vec3::new(random.range(0.6..7.0)?, 30.0, random.range(0.6..1.0)?);
    let middle = place(random)?;
    if random.chance(0.5)? {
        let size = if random.chance(0.5)? { size } else { Vec3::new(size.z, size.y, size.x) };
        return Ok((Transform::at(middle.round()), Collider::cuboid(size.round())));
    }
    let rotation = Quat::from_rotation_y(random.range(0.0..6.3)?);
    Ok((Transform { rotation, ..Transform::at(middle) }, Collider::cuboid(size)))
}

/// Each leg of the path is clear, and an agent that slides along it ends at its waypoint.
fn assert_is_walked(mesh: &NavMesh, start: Spot, path: &MeshPath) -> Result {
    let mut spot = start;
    for waypoint in &path.waypoints {
        if waypoint.is_jump {
            spot = mesh.locate(waypoint.place)?;
            continue;
        }
        assert!(mesh.is_clear(spot, waypoint.place), "from {spot:?} to {waypoint:?}");
        spot = mesh.slide(spot, from_above(waypoint.place - spot.place));
        assert_near(from_above(spot.place - waypoint.place).length(), 0.0, 1e-6);
    }
    Ok(())
}

#[test]
fn paths_are_as_short_as_the_references() -> Result {
    let mut bent = 0;
    for seed in SEEDS {
        let random = &mut Random::new(seed);
        let mut sim = floored(20.0)?;
        for _ in 0..10 {
            sim.spawn(wall(random)?)?;
        }
        for _ in 0..3 {
            let door = sim.spawn((wall(random)?, Door::default()))?;
            mesh(&mut sim);
            sim.world_mut().insert(door, Door { is_open: random.chance(0.5)? })?;
            let link = if random.chance(0.5)? { Link::one_way } else { Link::two_way };
            sim.spawn(link(place(random)?, place(random)?).extra_cost(EXTRA_COST))?;
        }
        let mesh = mesh(&mut sim);
        let reference = Reference::new(mesh, EXTRA_COST.into());
        for round in 0..30 {
            // Whole metres are on the lines between cells, so often on a polygon's side or corner.
            let ends = [place(random)?, place(random)?]
                .map(|own| if round % 2 == 0 { own.round() } else { own });
            let [Ok(start), Ok(goal)] = ends.map(|end| mesh.locate(end)) else { continue };
            let [from, to] = [start.place, goal.place].map(from_above);
            let expected = reference.cost(from, to);
            assert_eq!(mesh.can_reach(start, goal), expected.is_finite(), "{seed}: {from} {to}");
            assert_eq!(
                mesh.is_clear(start, goal.place),
                reference.walk(from, to).is_finite(),
                "{seed}: {from} {to}"
            );
            if expected.is_finite() {
                let path = mesh.path(start.place, goal.place)?;
                let jumps = path.waypoints.iter().filter(|own| own.is_jump).count();
                let cost = path.length + jumps as f64 * f64::from(EXTRA_COST);
                assert!((cost - expected).abs() < 1e-4, "{seed}: {from} {to}: {cost} {expected}");
                assert_is_walked(mesh, start, &path)?;
                bent += u32::from(path.waypoints.len() > 2);
            }
        }
    }
    assert!(bent > 40, "{bent}");
    Ok(())
}

#[test]
fn the_mesh_is_never_nearer_a_wall_than_the_radius_less_half_a_cell() -> Result {
    for seed in SEEDS {
        let random = &mut Random::new(seed);
        let mut sim = floored(20.0)?;
        let (place, collider) = wall(random)?;
        let Shape::Cuboid { size } = collider.shape else { panic!("a wall is a box") };
        sim.spawn((place, collider))?;
        let on_floor = mesh(&mut sim).polygons().filter(|polygon| polygon.corners[0].y == 0.0);
        for Polygon { corners, .. } in on_floor {
            for (from, to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
                for share in (0..20).map(|step| f64::from(step) / 20.0) {
                    let local =
                        Transform::at(from.lerp(*to, share)).relative_to(&place).translation;
                    let outside = (local.abs() - size.as_dvec3() / 2.0).max(DVec3::ZERO);
                    assert!(outside.length() > 0.3, "{seed}: {outside}");
                }
            }
        }
    }
    Ok(())
}

/// Any shape, tilted and at any height, so that there are slopes, steps, ceilings and storeys.
fn rubble(random: &mut Random) -> Result<(Transform, Collider)> {
    let [x, z] = [random.range(-0.7..0.7)?, random.range(-0.3..0.3)?];
    let rotation = Quat::from_euler(EulerRot::YXZ, random.range(0.0..6.3)?, x, z);
    let middle = place(random)?.with_y(random.range(-1.0..4.0)?);
    let collider = match random.whole(0..=5)? {
        0 => Collider::ball(random.range(0.2..2.0)?),
        1 => Collider::cylinder(random.range(0.2..3.0)?, random.range(0.2..2.0)?),
        _ => Collider::cuboid(Vec3::new(random.range(2.0..6.0)?, 0.3, random.range(2.0..14.0)?)),
    };
    Ok((Transform { rotation, ..Transform::at(middle) }, collider))
}

fn ruin(random: &mut Random) -> Result<Simulation> {
    let mut sim = Simulation::new("ruin", TickRate::hz(60), rules().derived::<Colliders>())?;
    sim.spawn(floor(24.0))?;
    for _ in 0..14 {
        sim.spawn(rubble(random)?)?;
    }
    Ok(sim)
}

#[test]
fn an_agent_that_wanders_a_ruin_has_ground_headroom_and_a_way_back() -> Result {
    let mut climbed = 0;
    for seed in SEEDS {
        let random = &mut Random::new(seed);
        let mut sim = ruin(random)?;
        let mesh = mesh(&mut sim);
        let polygons: Vec<_> = mesh.polygons().collect();
        let mut visited = Vec::new();
        for _ in 0..20 {
            let start = mesh.locate(random.pick(&polygons)?.corners[0])?;
            let mut spot = start;
            for _ in 0..15 {
                let step = from_above(place(random)?) / 3.0;
                let next = mesh.slide(spot, step);
                assert!(from_above(next.place - spot.place).length() <= 1.5 * step.length());
                spot = next;
                visited.push(spot.place);
            }
            let back = mesh.path(spot.place, start.place)?;
            assert_near(back.length, mesh.path(start.place, spot.place)?.length, 1e-4);
            assert_is_walked(mesh, spot, &back)?;
        }
        let colliders = sim.derived::<Colliders>()?;
        for place in visited {
            let drop = |aside: DVec3| {
                let down = Cast::ray(place + aside + DVec3::Y * 1.5, Vec3::NEG_Y, 3.0);
                colliders.first(&down).map_or(3.0, |hit| hit.distance)
            };
            assert!(drop(DVec3::ZERO) > 0.9, "{seed}: no headroom at {place}");
            // A crack that is under two cells wide may be walked over.
            let around = [DVec3::ZERO, DVec3::X, DVec3::Z, DVec3::NEG_X, DVec3::NEG_Z];
            let has_ground = around.iter().any(|way| (drop(*way * 0.3) - 1.5).abs() < 0.6);
            assert!(has_ground, "{seed}: no ground at {place}");
            climbed += u32::from(place.y > 2.0);
        }
    }
    assert!(climbed > 100, "{climbed}");
    Ok(())
}

#[test]
fn a_patched_mesh_is_the_same_as_a_new_one() -> Result {
    for seed in SEEDS.take(3) {
        let random = &mut Random::new(seed);
        let mut sim = ruin(random)?;
        for _ in 0..12 {
            let entities: Vec<_> = sim.world().entities().skip(1).collect();
            let entity = *random.pick(&entities)?;
            let world = sim.world_mut();
            match random.whole(0..=5)? {
                0 => drop(world.despawn(entity)?),
                1 => world.insert(entity, rubble(random)?)?,
                2 => world.insert(entity, Body::dynamic())?,
                3 => world.insert(entity, Link::one_way(place(random)?, place(random)?))?,
                _ => world.insert(entity, Door { is_open: random.chance(0.5)? })?,
            }
            sim.run_ticks(2)?;
            mesh(&mut sim);
            if random.chance(0.3)? {
                sim.rewind_to(sim.tick() - 2)?;
                mesh(&mut sim);
            }
        }
        assert_same_from_nothing(&mut sim);
    }
    Ok(())
}

#[test]
fn the_indexed_mesh_has_the_open_polygons_with_their_shared_sides() -> Result {
    let mut sim = ruin(&mut Random::new(1))?;
    sim.spawn((wall(&mut Random::new(2))?, Door::default()))?;
    let mesh = mesh(&mut sim);
    let IndexedMesh { vertices, polygons, .. } = mesh.to_indexed();
    let open: Vec<_> = mesh.polygons().filter(|polygon| !polygon.is_closed).collect();
    assert_eq!(polygons.len(), open.len());
    assert!(open.len() < mesh.polygons().len());

    let mut sides = BTreeSet::new();
    for (indices, polygon) in polygons.iter().zip(open) {
        let corners: Vec<_> =
            indices.iter().map(|own| from_above(vertices[*own as usize])).collect();
        assert!(polygon.corners.into_iter().map(from_above).eq(corners.iter().copied()));
        for index in 0..corners.len() {
            let [a, b, c] = [0, 1, 2].map(|step| (index + step) % corners.len());
            assert!((corners[b] - corners[a]).perp_dot(corners[c] - corners[b]) > -1e-9);
            assert!(sides.insert([indices[a], indices[b]]));
        }
    }
    // Each vertex starts one wall at most, so the walls are closed loops.
    let walls: Vec<_> = sides.iter().filter(|[a, b]| !sides.contains(&[*b, *a])).collect();
    assert!(walls.len() < sides.len() / 2);
    assert!(walls.is_sorted_by(|[a, _], [b, _]| a < b));
    Ok(())
}
