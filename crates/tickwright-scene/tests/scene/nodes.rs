//! The tree, and what the game adds to it.

use crate::fixture::*;

fn mesh_of(content: impl Into<Content>) -> Result<Arc<Mesh>> {
    let mut scene = scene();
    let node = scene.add(content, Transform::IDENTITY)?;
    Ok(scene.node(node)?.mesh.clone().unwrap())
}

#[test]
fn lights_have_defaults_that_are_overridden_field_by_field() -> Result {
    assert_eq!(HemisphericLight::default().intensity, 0.7);
    let others = [
        DirectionalLight::default().intensity,
        PointLight::default().intensity,
        SpotLight::default().intensity,
        AreaLight::default().intensity,
    ];
    assert_eq!(others, [1.0; 4]);

    let mut scene = scene();
    assert_eq!(scene.nodes().len(), 0);
    let torch = SpotLight::default().range(8.0);
    let node = scene.add(torch, Transform::IDENTITY)?;
    assert_eq!(scene.node(node)?.light(), Some(Light::Spot(torch)));
    Ok(())
}

#[test]
fn primitives_have_their_default_sizes() -> Result {
    let cases = [
        (mesh_of(Sphere::default())?, [0.5; 3], 32 * 30),
        (mesh_of(Cuboid::default())?, [0.5; 3], 12),
        (mesh_of(Ground::default())?, [3.0, 0.0, 3.0], 8),
        (mesh_of(Cylinder::default())?, [0.5, 1.0, 0.5], 24 * 4),
        (mesh_of(Cylinder { top_diameter: 0.0, ..Cylinder::default() })?, [0.5, 1.0, 0.5], 24 * 2),
    ];
    for (mesh, extent, triangles) in cases {
        assert_near(mesh.bounds().max, extent);
        assert_near(-mesh.bounds().min, extent);
        assert_eq!(mesh.triangle_count(), triangles);
    }
    Ok(())
}

#[test]
fn solids_are_closed_and_face_outward() -> Result {
    let solids = [
        mesh_of(Sphere { segments: 7, diameter: 3.0 })?,
        mesh_of(Cuboid { size: Vec3::new(1.0, 2.0, 3.0) })?,
        mesh_of(Cylinder { top_diameter: 0.3, ..Cylinder::default() })?,
        mesh_of(Cylinder { bottom_diameter: 0.0, ..Cylinder::default() })?,
    ];
    for mesh in solids {
        let geometry = mesh.parts()[0].geometry();
        for triangle in geometry.triangles() {
            let [a, b, c] = triangle.map(|index| geometry.positions[index as usize]);
            let face = (b - a).cross(c - a).normalize();
            assert!(face.dot(a) > 0.0, "{}", mesh.name());
            assert!(triangle.iter().all(|index| geometry.normals[*index as usize].dot(face) > 0.7));
        }
        let indices = mesh.triangles().indices;
        let edges: Vec<_> =
            indices.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]).collect();
        assert!(edges.iter().all(|&(a, b)| edges.contains(&(b, a))), "{}", mesh.name());
    }
    Ok(())
}

#[test]
fn a_mesh_that_makes_no_sense_is_refused() {
    assert_fails(mesh_of(Sphere { diameter: 0.0, segments: 8 }), &["diameter"]);
    assert_fails(mesh_of(Sphere { diameter: 1.0, segments: u32::MAX }), &["3 to 1024"]);
    assert_fails(mesh_of(Cuboid { size: Vec3::NAN }), &["size"]);
    assert_fails(mesh_of(Ground { subdivisions: 0, ..Ground::default() }), &["subdivisions"]);
    assert_fails(mesh_of(Cylinder { top_diameter: -0.5, ..Cylinder::default() }), &["negative"]);
    let torn = Triangles { positions: vec![Vec3::ZERO], indices: vec![[0, 0, 1]] };
    assert_fails(Mesh::new(torn, Material::default()), &["index 1 is out of range"]);
    for (normals, colours) in [(vec![Vec3::Y], vec![]), (vec![Vec3::NAN], vec![math::Vec4::ONE])] {
        let dot = Triangles { positions: vec![Vec3::ZERO], indices: vec![[0; 3]] };
        assert_fails(
            Mesh::smooth(dot, normals, colours, Material::default()),
            &["as many", "finite"],
        );
    }
}

#[test]
fn a_primitive_has_at_most_1024_segments_or_subdivisions() {
    assert!(mesh_of(Cylinder { segments: 1024, ..Cylinder::default() }).is_ok());
    assert_fails(mesh_of(Cylinder { segments: 1025, ..Cylinder::default() }), &["3 to 1024"]);
    assert_fails(mesh_of(Sphere { diameter: 1.0, segments: 1025 }), &["3 to 1024"]);
    assert_fails(mesh_of(Ground { subdivisions: 1025, ..Ground::default() }), &["1 to 1024"]);
}

#[test]
fn air_that_makes_no_sense_is_refused_and_the_old_is_kept() -> Result {
    let (mut scene, sound) = (scene(), Air::EARTH);
    scene.set_air(sound)?;
    for air in [
        sound.scale_height(0.0),
        sound.radius(f32::NAN),
        sound.centre(DVec3::INFINITY),
        sound.scattering(-sound.scattering),
    ] {
        assert_fails(scene.set_air(air), &["air must"]);
    }
    assert_eq!(scene.air(), Some(sound));
    Ok(())
}

#[test]
fn primitives_that_are_alike_are_instances() -> Result {
    let mut scene = scene();
    let mut add = |diameter| -> Result<_> {
        let node = scene.add(Sphere { diameter, segments: 8 }, Transform::IDENTITY)?;
        Ok(Arc::as_ptr(scene.node(node)?.mesh.as_ref().unwrap()))
    };
    let [first, other, again] = [add(1.0)?, add(2.0)?, add(1.0)?];
    assert!(first == again && first != other);
    Ok(())
}

#[test]
fn descendants_move_hide_and_go_with_their_ancestor() -> Result {
    let mut scene = scene();
    let [top, left, middle, right, leaf] = [(); 5].map(|()| scene.add((), at(1., 0., 0.)).unwrap());
    for (child, parent) in [(left, top), (middle, top), (right, top), (leaf, middle)] {
        scene.set_parent(child, parent)?;
    }
    scene.set_transform(top, at(5.0, 0.0, 0.0))?;
    assert_eq!(place(&scene, leaf).x, 7.0);
    scene.set_visible(top, false)?;
    assert!(!scene.node(leaf)?.is_shown());
    assert_fails(scene.set_parent(top, leaf), &["itself"]);
    assert_fails(scene.set_parent(leaf, leaf), &["itself"]);

    scene.dispose(middle)?;
    assert!(scene.children(top).eq([left, right]));
    assert_fails(scene.node(leaf), &["disposed"]);
    assert_fails(scene.dispose(middle), &["disposed"]);
    scene.set_parent(right, None)?;
    assert!(scene.node(right)?.is_shown() && place(&scene, right).x == 1.0);
    Ok(())
}

#[test]
fn the_active_camera_is_chosen_and_goes_with_its_node() -> Result {
    let mut scene = scene();
    let camera = scene.add(Perspective::default(), Transform::IDENTITY)?;
    let empty = scene.add((), Transform::IDENTITY)?;
    assert_eq!(scene.active_camera(), None);
    assert_fails(scene.set_active_camera(empty), &["no camera"]);
    scene.set_active_camera(camera)?;
    assert_eq!(scene.active_camera(), Some(camera));
    scene.dispose(camera)?;
    assert_eq!(scene.active_camera(), None);
    Ok(())
}

#[test]
fn a_node_is_aimed_in_the_world_whatever_its_parent() -> Result {
    let mut scene = scene();
    let scale = Vec3::new(-2.0, 1.0, 3.0);
    let odd = Transform { rotation: Quat::from_rotation_z(1.0), scale, ..at(0.0, 9.0, 0.0) };
    let (parent, node) = (scene.add((), odd)?, scene.add((), Transform::IDENTITY)?);
    scene.set_parent(node, parent)?;
    scene.look_at(node, DVec3::new(3.0, 9.0, 4.0))?;
    assert_near(scene.node(node)?.canonical().forward(), [0.6, 0.0, 0.8]);
    assert_near(scene.node(node)?.canonical().rotation * Vec3::Y, [0.0, 1.0, 0.0]);
    scene.look_at(node, DVec3::ZERO)?;
    assert_near(scene.node(node)?.canonical().forward(), [0.0, -1.0, 0.0]);
    Ok(())
}

#[test]
fn the_canonical_transform_keeps_place_and_facing_under_any_mirrors() -> Result {
    let mut random = Random::new(14);
    for mirrors in (0..4).cycle().take(200) {
        let mut scene = scene();
        let (mut parent, mut plain) = (None, Transform::IDENTITY);
        for depth in 0..4 {
            let mut number = || random.range(-2.0..2.0).unwrap();
            let rotation = Quat::from_scaled_axis(Vec3::new(number(), number(), number()));
            let mut scale = Vec3::splat(number().abs() + 0.5);
            if depth < mirrors {
                scale[random.whole(0..=2u32)? as usize] *= -1.0;
            }
            let transform = Transform { rotation, scale, ..at(1.0, 2.0, 3.0) };
            let node = scene.add((), transform)?;
            scene.set_parent(node, parent.replace(node))?;
            plain = plain * transform;
        }
        let node = scene.node(parent.unwrap())?;
        let (canonical, axes) = (node.canonical(), node.matrix().matrix3);
        assert_eq!(node.is_mirrored(), mirrors % 2 == 1);
        assert_eq!(canonical.translation, node.matrix().translation);
        assert!(canonical.rotation.is_normalized());
        assert_near(canonical.scale / plain.scale.abs(), [1.0; 3]);
        assert_near(canonical.forward(), (-axes.z_axis.normalize()).into());
        assert_near(canonical.rotation * Vec3::Y, axes.y_axis.normalize().into());
        if mirrors == 0 {
            assert_near(canonical.rotation * Vec3::X, (plain.rotation * Vec3::X).as_dvec3().into());
        }
    }
    Ok(())
}

#[test]
fn a_node_scaled_to_nothing_still_has_a_true_canonical_transform() -> Result {
    let mut scene = scene();
    for scale in [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z, Vec3::new(1.0, 1.0, 0.0)] {
        let node = scene.add((), Transform { scale, ..Transform::IDENTITY })?;
        let canonical = scene.node(node)?.canonical();
        assert!(canonical.rotation == Quat::IDENTITY && canonical.scale.min_element() > 0.0);
    }
    Ok(())
}

#[test]
fn making_a_node_unlit_leaves_others_of_its_mesh_lit() -> Result {
    let mut scene = scene();
    let spark = scene.add(Cuboid::default(), Transform::IDENTITY)?;
    let wall = scene.add(Cuboid::default(), Transform::IDENTITY)?;
    scene.node_mut(spark)?.make_unlit();
    let later_wall = scene.add(Cuboid::default(), Transform::IDENTITY)?;
    let is_unlit = |id| scene.node(id).unwrap().mesh.as_ref().unwrap().parts()[0].material().unlit;
    assert_eq!([spark, wall, later_wall].map(is_unlit), [true, false, false]);
    Ok(())
}

#[test]
fn an_unlit_material_is_blended_only_if_its_colour_is_not_opaque() {
    let white = Material::unlit(Colour::WHITE);
    assert!(white.unlit);
    assert_eq!(white.base_colour, Material::default().base_colour);
    assert_eq!(white.alpha, Alpha::Opaque);
    assert_eq!(Material::unlit(Colour::WHITE.with_alpha(254)).alpha, Alpha::Blend);
}
