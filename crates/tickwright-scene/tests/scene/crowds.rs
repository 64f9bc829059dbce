//! Crowds, and what a renderer asks of a scene.

use tickwright_core::math::UVec2;
use tickwright_scene::preparation::{Preparation, View};

use crate::fixture::*;

#[test]
fn a_member_is_picked_and_found_as_its_entity_and_the_node_itself_is_not() -> Result {
    let (mut scene, entity) = (scene(), Entity::from_number(7));
    let node = scene.add(Cuboid::default(), at(10.0, 0.0, 0.0))?;
    scene.crowd(node)?.push(Member::new(at(0.0, 0.0, 5.0), Colour::WHITE).of(entity));
    let from_above = |z| scene.pick(Ray::new(DVec3::new(10.0, 9.0, z), DVec3::NEG_Y));
    assert_eq!(
        from_above(5.0).map(|pick| (pick.node, pick.entity, pick.distance)),
        Some((node, Some(entity), 8.5))
    );
    assert_eq!(from_above(0.0), None);
    assert_eq!(scene.place_of(entity), Some(DVec3::new(10.0, 0.0, 5.0)));
    Ok(())
}

#[test]
fn projecting_undoes_a_screen_ray() -> Result {
    let (size, point) = (Vec2::new(800.0, 600.0), Vec2::new(123.0, 456.0));
    for lens in [Content::from(Perspective::default()), Orthographic::default().into()] {
        let mut scene = scene();
        let camera = scene.add(lens, at(1e7, 3.0, 4.0))?;
        scene.look_at(camera, DVec3::new(1e7 + 2.0, 0.0, 0.0))?;
        scene.set_active_camera(camera)?;
        let ray = scene.screen_ray(point, size)?;
        assert!(
            scene.project(ray.origin + ray.direction * 9.0, size).unwrap().abs_diff_eq(point, 0.01)
        );
        assert_eq!(scene.project(ray.origin - ray.direction, size), None);
    }
    Ok(())
}

#[test]
fn lights_are_listed_however_they_came_and_went() -> Result {
    let mut scene = scene();
    let added = scene.add(PointLight::default(), Transform::IDENTITY)?;
    let given = [scene.add((), Transform::IDENTITY)?, scene.add((), Transform::IDENTITY)?];
    for (count, node) in (2..).zip(given) {
        scene.set_light(node, Light::Spot(SpotLight::default()))?;
        assert_eq!(scene.lights().count(), count);
    }
    scene.set_visible(given[0], false)?;
    scene.dispose(added)?;
    assert_eq!(scene.lights().count(), 1);
    scene.set_light(given[1], None)?;
    assert_eq!(scene.lights().count(), 0);
    Ok(())
}

#[test]
fn culling_drops_nothing_that_a_ray_from_the_screen_meets_and_a_steady_frame_does_not_allocate()
-> Result {
    let (mut random, size) = (Random::new("culling"), Vec2::new(160.0, 90.0));
    let (mut preparation, mut counts) = (Preparation::default(), [0; 2]);
    for round in 0..300 {
        let (mut scene, mut vector) =
            (scene(), || Vec3::from([(); 3].map(|()| random.float() as f32 * 2.0 - 1.0)));
        let lens = if round % 2 == 0 {
            Content::from(Perspective::default())
        } else {
            Orthographic::default().into()
        };
        let camera = scene.add(
            lens,
            Transform { rotation: Quat::from_scaled_axis(vector()), ..Transform::IDENTITY },
        )?;
        scene.set_active_camera(camera)?;
        let rotation = Quat::from_scaled_axis(vector() * 3.0);
        scene.add(
            Cuboid::default(),
            Transform { translation: (vector() * 12.0).into(), rotation, scale: vector() * 6.0 },
        )?;
        let view = View::of(Some(&scene), UVec2::new(160, 90));
        preparation.gather(Some(&scene), &view);
        let mut points =
            (0..=32).flat_map(|x| (0..=18).map(move |y| Vec2::new(x as f32, y as f32) * 5.0));
        let is_met =
            points.any(|point| scene.pick(scene.screen_ray(point, size).unwrap()).is_some());
        let count = preparation.instances().flatten().count();
        assert!(!is_met || count == 1, "round {round}");
        counts[count] += 1;
        assert_eq!(
            allocation_counter::measure(|| preparation.gather(Some(&scene), &view)).count_total,
            0
        );
    }
    assert!(counts.iter().all(|count| *count > 50), "{counts:?}");
    Ok(())
}

#[test]
fn blended_instances_come_furthest_first_in_runs_of_one_mesh() -> Result {
    let mut scene = scene();
    scene.add(Cylinder::default(), at(0.0, 0.0, -20.0))?;
    let boxes = [6.0, 12.0, 5.0, 11.0].map(|depth| (Content::from(Cuboid::default()), depth));
    let spheres = [8.0, 9.0].map(|depth| (Content::from(Sphere::default()), depth));
    for (content, depth) in boxes.into_iter().chain(spheres) {
        let node = scene.add(content, at(0.0, 0.0, -depth))?;
        scene.node_mut(node)?.colour = Colour::WHITE.with_alpha(100);
    }
    let view = View::of(Some(&scene), UVec2::new(160, 90));
    let mut preparation = Preparation::default();
    preparation.gather(Some(&scene), &view);
    let again = allocation_counter::measure(|| preparation.gather(Some(&scene), &view));
    assert_eq!(again.count_total, 0);

    let depths: Vec<_> = preparation.instances().flatten().map(|own| -own.rows[2][3]).collect();
    let mut drawn = Vec::new();
    for run in preparation.blended_runs() {
        let mesh = &preparation.batches()[run.batch].mesh;
        let range = run.instances.start as usize..run.instances.end as usize;
        drawn.push((&**mesh.name(), depths[range].to_vec()));
    }
    let expected = [("box", vec![12.0, 11.0]), ("sphere", vec![9.0, 8.0]), ("box", vec![6.0, 5.0])];
    assert_eq!(drawn, expected);
    Ok(())
}
