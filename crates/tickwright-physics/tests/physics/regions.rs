//! What is inside a sensor that is a mesh.

use crate::*;

/// An octahedron that reaches four metres along each axis.
fn closed_mesh() -> Collider {
    let points = Vec3::AXES.iter().flat_map(|axis| [axis * 4.0, axis * -4.0]).collect();
    let upper = [[0, 2, 4], [4, 2, 1], [1, 2, 5], [5, 2, 0]];
    let lower = upper.map(|[a, _, c]| [c, 3, a]);
    Collider::mesh(points, [upper, lower].concat())
}

fn is_inside(sim: &Simulation, region: Entity, entity: Entity) -> bool {
    get::<Sensor>(sim, region).inside().contains(&entity)
}

#[test]
fn what_crosses_one_enters_once_and_leaves_once() -> Result {
    for scale in [Vec3::ONE, Vec3::new(-1.0, 1.0, 1.0)] {
        for visitor in [Collider::ball(0.2), octahedron(0.2), square(0.4)] {
            let mut sim = weightless()?;
            let began = heard::<TriggerBegan>(&mut sim);
            let ended = heard::<TriggerEnded>(&mut sim);
            let mirrored = Transform { scale, ..Transform::IDENTITY };
            let region = sim.spawn((mirrored, closed_mesh(), Sensor::default()))?;
            let across = Velocity::linear(Vec3::X * 6.0);
            let visitor = sim.spawn((at(-6.0, 0.5, 0.3), Body::kinematic(), across, visitor))?;
            sim.run_ticks(60)?;
            assert!(is_inside(&sim, region, visitor));
            sim.run_ticks(60)?;
            assert_eq!([began.try_iter().count(), ended.try_iter().count()], [1, 1]);
        }
    }
    Ok(())
}

#[test]
fn what_is_only_within_its_bounds_is_outside() -> Result {
    let mut sim = weightless()?;
    let region = sim.spawn((Transform::IDENTITY, closed_mesh(), Sensor::default()))?;
    let within = sim.spawn(cube(0.0, 0.0, 0.0))?;
    let in_the_corner = sim.spawn(cube(3.0, 3.0, 3.0))?;
    sim.run_ticks(2)?;
    assert!(is_inside(&sim, region, within));
    assert!(!is_inside(&sim, region, in_the_corner));
    Ok(())
}

#[test]
fn a_solid_mesh_is_only_its_walls() -> Result {
    let mut sim = weightless()?;
    let cave = sim.spawn((Transform::IDENTITY, closed_mesh()))?;
    let feeler = (Transform::IDENTITY, Body::kinematic(), Collider::ball(0.5), Sensor::default());
    let feeler = sim.spawn(feeler)?;
    sim.run_ticks(2)?;
    assert!(!is_inside(&sim, feeler, cave));
    Ok(())
}
