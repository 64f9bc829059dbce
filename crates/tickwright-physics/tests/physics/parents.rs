//! A body's `Transform` is within its parent's, as any entity's is.

use crate::*;

fn in_world(sim: &Simulation, entity: Entity) -> DVec3 {
    sim.world().world_transform(entity).unwrap().translation
}

#[test]
fn a_body_in_a_turned_and_scaled_parent_lands_where_it_is_drawn_and_sleeps() {
    at_every_rate(|mut sim| {
        sim.spawn(floor())?;
        let rotation = Quat::from_rotation_y(0.7) * Quat::from_rotation_x(std::f32::consts::PI);
        let room =
            sim.spawn(Transform { rotation, scale: Vec3::splat(2.0), ..at(30.0, 5.0, 0.0) })?;
        let load = sim.spawn((cube(1.0, 1.0, 0.0), Pair::new(ChildOf, room)))?;
        let start = in_world(&sim, load);
        run_for(&mut sim, 4.0)?;
        assert_near(in_world(&sim, load).distance(start.with_y(1.0)), 0.0, 0.02);
        assert_eq!(get::<Transform>(&sim, load).scale, Vec3::ONE);

        let down = Cast::ray(start.with_y(9.0), Vec3::NEG_Y, 20.0);
        let hit = sim.derived::<Colliders>()?.first(&down).unwrap();
        assert_eq!(hit.collider, load);
        assert_near(hit.distance, 7.0, 0.02);

        let ticks_run = sim.metrics().ticks_run;
        run_for(&mut sim, 1.0)?;
        assert_eq!(sim.metrics().ticks_run, ticks_run);
        Ok(())
    });
}

#[test]
fn a_kinematic_body_goes_with_its_parent_and_pushes_what_it_meets() -> Result {
    let mut sim = weightless()?;
    let truck = sim.spawn((at(20.0, 0.0, 0.0), Body::kinematic(), Velocity::linear(Vec3::X)))?;
    let blade = (at(2.0, 0.0, 0.0), Body::kinematic(), Collider::default());
    let blade = sim.spawn((blade, Pair::new(ChildOf, truck)))?;
    let rock = sim.spawn(cube(24.0, 0.0, 0.0))?;
    run_for(&mut sim, 3.0)?;
    assert_eq!(place(&sim, blade), DVec3::X * 2.0);
    assert!(place(&sim, rock).x > 25.9, "{}", place(&sim, rock));
    Ok(())
}

#[test]
fn a_dynamic_child_of_a_falling_body_falls_no_faster() -> Result {
    let mut sim = setup(rules()).build("test")?;
    let parent = sim.spawn(cube(10.0, 0.0, 0.0))?;
    let child = sim.spawn((cube(3.0, 0.0, 0.0), Pair::new(ChildOf, parent)))?;
    run_for(&mut sim, 1.0)?;
    assert!(place(&sim, parent).y < -4.0);
    assert_near(in_world(&sim, child).distance(place(&sim, parent) + DVec3::X * 3.0), 0.0, 1e-3);
    Ok(())
}

#[test]
fn a_turret_that_turns_by_itself_goes_with_its_ship() -> Result {
    let mut sim = weightless()?;
    let ship = sim.spawn((at(20.0, 0.0, 0.0), Body::kinematic(), Velocity::linear(Vec3::X)))?;
    let turret = (at(2.0, 0.0, 0.0), Body::kinematic(), Collider::default(), spinning(Vec3::Y));
    let turret = sim.spawn((turret, Pair::new(ChildOf, ship)))?;
    run_for(&mut sim, 1.0)?;
    assert_near(in_world(&sim, turret).x, 23.0, 1e-3);
    assert_near(get::<Transform>(&sim, turret).rotation.to_scaled_axis().y, 1.0, 1e-3);
    Ok(())
}

#[test]
fn a_body_is_where_its_ancestors_put_it_though_they_shear() -> Result {
    let stretched = Transform { scale: Vec3::new(4.0, 1.0, 1.0), ..at(0.0, 5.0, 0.0) };
    let turned = Transform { rotation: Quat::from_rotation_y(0.6), ..at(1.0, 0.0, 0.0) };
    let own = DVec3::new(3.0, 0.0, 2.0);
    let mut sim = floored()?;
    let top = sim.spawn((stretched,))?;
    let middle = sim.spawn((turned, Pair::new(ChildOf, top)))?;
    let body = sim.spawn((cube(own.x, own.y, own.z), Pair::new(ChildOf, middle)))?;
    let hole = stretched.transform_point(turned.transform_point(own));
    let region =
        sim.spawn((Transform::at(hole.with_y(0.5)), Collider::ball(0.05), Sensor::default()))?;
    sim.run_ticks(120)?;
    assert_eq!(get::<Sensor>(&sim, region).inside(), [body]);
    assert!(place(&sim, body).with_y(0.0).abs_diff_eq(own, 0.02));
    Ok(())
}

#[test]
fn a_turned_body_under_an_uneven_parent_comes_to_rest_and_sleeps() -> Result {
    for scale in [Vec3::new(2.0, 1.0, 2.0), Vec3::new(4.0, 1.0, 1.0)] {
        for yaw in [0.0, 0.5, std::f32::consts::FRAC_PI_4, std::f32::consts::FRAC_PI_2] {
            let mut sim = floored()?;
            let parent = sim.spawn((Transform { scale, ..Transform::IDENTITY },))?;
            let rotation = Quat::from_rotation_y(yaw) * Quat::from_rotation_x(0.1);
            let start = Transform { rotation, ..at(0.0, 1.0, 0.0) };
            let body = sim.spawn((
                start,
                Body::dynamic(),
                Collider::default(),
                Pair::new(ChildOf, parent),
            ))?;
            sim.run_ticks(240)?;
            assert_near(place(&sim, body).y, 0.5, 0.005);
            assert_eq!(*get::<Velocity>(&sim, body), Velocity::ZERO, "{scale} at {yaw}");
        }
    }
    Ok(())
}
