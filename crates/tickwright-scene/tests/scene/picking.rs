//! Picking.

use crate::fixture::*;

const DOWN_Z: DVec3 = DVec3::NEG_Z;

#[test]
fn a_ray_gives_the_nearest_entity_with_point_normal_and_distance() -> Result {
    let (mut sim, mut scene) = (simulation(), scene());
    let far = sim.spawn((at(0.0, 0.0, -9.0), cube()))?;
    let near = sim.spawn((Transform { scale: Vec3::splat(2.0), ..at(0.0, 0.0, -4.0) }, cube()))?;
    scene.follow(&sim);
    let ray = Ray::new(DVec3::ZERO, DOWN_Z * 7.0);
    let Pick { entity, point, normal, distance, .. } = scene.pick(ray).unwrap();
    assert_eq!((entity, point, normal, distance), (Some(near), DOWN_Z * 3.0, Vec3::Z, 3.0));

    let beyond = scene.pick_where(ray, |node| scene.owner(node) != Some(near));
    assert_eq!(beyond.unwrap().entity, Some(far));
    assert_eq!(scene.pick(ray.up_to(2.9)), None);
    for direction in [DVec3::Z, DVec3::ZERO, DVec3::NAN] {
        assert_eq!(scene.pick(Ray::new(DVec3::ZERO, direction)), None);
    }
    scene.set_visible(scene.node_of(near).unwrap(), false)?;
    assert_eq!(scene.pick(ray).unwrap().entity, Some(far));
    Ok(())
}

#[test]
fn any_mesh_is_traced_up_to_its_entity() -> Result {
    let (mut sim, mut scene) = (simulation(), scene());
    let cart = sim.spawn(at(0.0, 0.0, -1.0))?;
    let puppet = sim.spawn((Visual::new("puppet.glb"), Pair::new(ChildOf, cart)))?;
    scene.follow(&sim);
    let feather = scene.pick(Ray::new(DVec3::new(10.2, 5.2, 0.0), DOWN_Z)).unwrap();
    assert_eq!((scene.node(feather.node)?.name(), feather.entity), ("feather", Some(puppet)));
    let scenery = scene.add(Cuboid::default(), Transform::IDENTITY)?;
    assert_eq!(scene.owner(scenery), None);
    Ok(())
}

#[test]
fn a_screen_point_goes_through_the_active_camera() -> Result {
    let mut scene = scene();
    let wall = Cuboid { size: Vec3::new(100.0, 100.0, 2.0) };
    scene.add(wall, at(0.0, 0.0, -5.0))?;
    let (surface, top_right) = (Vec2::new(200.0, 100.0), Vec2::new(200.0, 0.0));
    assert_fails(scene.screen_ray(top_right, surface), &["no camera"]);

    let wide = Perspective::default().fov_y(std::f32::consts::FRAC_PI_2);
    let cameras = [
        (scene.add(wide, Transform::IDENTITY)?, [8.0, 4.0, -4.0]),
        (scene.add(Orthographic::default(), at(1.0, 0.0, 0.0))?, [11.0, 5.0, -4.0]),
    ];
    for (camera, point) in cameras {
        scene.set_active_camera(camera)?;
        assert_near(scene.pick(scene.screen_ray(top_right, surface)?).unwrap().point, point);
        assert_eq!(scene.screen_ray(surface / 2.0, surface)?, scene.forward_ray(camera)?);
    }
    assert_fails(scene.screen_ray(Vec2::ZERO, Vec2::ZERO), &["no points"]);

    let short = scene.add(wide.far(3.0), Transform::IDENTITY)?;
    assert_eq!(scene.pick(scene.forward_ray(short)?), None);
    Ok(())
}

#[test]
fn faces_point_outward_under_one_and_two_mirrors_near_and_far() -> Result {
    let mirrors = [Vec3::new(1.0, 1.0, -2.0), Vec3::new(-1.0, 1.0, 1.0)];
    for (count, distance) in [(0, 0.0), (1, 0.0), (2, 0.0), (0, 1e7), (1, 1e7), (2, 1e7)] {
        let (mut scene, middle) = (scene(), DVec3::splat(distance));
        let mut parent = scene.add((), Transform::at(middle))?;
        for scale in &mirrors[..count] {
            let mirror = scene.add((), Transform { scale: *scale, ..Transform::IDENTITY })?;
            scene.set_parent(mirror, std::mem::replace(&mut parent, mirror))?;
        }
        let cube = scene.add(Cuboid::default(), Transform::IDENTITY)?;
        scene.set_parent(cube, parent)?;
        for side in DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
            let camera = scene.add(Perspective::default(), Transform::at(middle + side * 3.001))?;
            scene.look_at(camera, middle)?;
            let pick = scene.pick(scene.forward_ray(camera)?).unwrap();
            let half = if count > 0 && side.z != 0.0 { 1.0 } else { 0.5 };
            assert_near(pick.normal, side.into());
            assert_near(pick.point - middle, (side * half).into());
            assert!((pick.distance - (3.001 - half)).abs() < 1e-6);
        }
    }
    Ok(())
}

#[test]
fn a_normal_stays_square_to_a_stretched_face() -> Result {
    let mut scene = scene();
    let slope = Triangles { positions: Vec3::AXES.into(), indices: vec![[0, 1, 2]] };
    let stretched = Transform { scale: Vec3::new(2.0, 1.0, 1.0), ..Transform::IDENTITY };
    scene.add(Arc::new(Mesh::new(slope, Material::default())?), stretched)?;
    let pick = scene.pick(Ray::new(DVec3::new(0.2, 0.2, 9.0), DOWN_Z)).unwrap();
    assert_near(pick.normal * 3.0, [1.0, 2.0, 2.0]);
    Ok(())
}

#[test]
fn a_back_is_met_only_if_it_is_double_sided() -> Result {
    for double_sided in [false, true] {
        let mut material = Material::default();
        material.double_sided = double_sided;
        let mesh = Mesh::new(Gltf::triangle().read()?.meshes[0].triangles(), material)?;
        let mut scene = scene();
        scene.add(Arc::new(mesh), Transform::IDENTITY)?;
        let pick = scene.pick(Ray::new(DVec3::new(0.2, 0.2, -1.0), DVec3::Z));
        assert_eq!(pick.map(|pick| pick.normal), double_sided.then_some(Vec3::NEG_Z));
    }
    Ok(())
}

#[test]
fn no_ray_slips_between_the_triangles_of_a_sphere() -> Result {
    let mut scene = scene();
    let ball = scene.add(Sphere { diameter: 2.0, segments: 64 }, Transform::IDENTITY)?;
    let Triangles { positions, indices } = scene.node(ball)?.mesh.as_ref().unwrap().triangles();
    for triangle in indices {
        let [a, b, c] = triangle.map(|index| positions[index as usize].as_dvec3());
        for point in [a, (a + b) / 2.0, (a + b + c) / 3.0] {
            assert_near(scene.pick(Ray::new(point * 3.0, -point)).unwrap().point, point.into());
        }
    }
    Ok(())
}
