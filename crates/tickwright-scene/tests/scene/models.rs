//! What is read from a good file.

use tickwright_core::math::{DQuat, Mat4, Vec4};

use crate::fixture::*;

fn geometry(file: &Gltf) -> Arc<Geometry> {
    file.read().unwrap().meshes[0].parts()[0].geometry().clone()
}

/// One primitive with these attributes and no indices.
fn unindexed(mut file: Gltf, mode: u32, attributes: Json) -> Gltf {
    file.push("meshes", json!({ "primitives": [{ "attributes": attributes, "mode": mode }] }));
    file
}

#[test]
fn the_three_containers_give_one_model() -> Result {
    let file = Gltf::puppet();
    let with_mark = ["\u{feff}".into(), file.embedded()].concat();
    let memory = Memory::of([("it.glb", file.text("it.bin")), ("it.bin", file.buffer.clone())]);
    let expected = format!("{:?}", file.read()?);
    for model in [read(file.embedded()), read(with_mark), block_on(memory.assets().read("it.glb"))]
    {
        assert_eq!(format!("{:?}", model?), expected);
    }
    Ok(())
}

#[test]
fn nodes_have_their_family_and_their_places() -> Result {
    let quarter = Quat::from_rotation_y(std::f32::consts::FRAC_PI_2);
    let matrix = Mat4::from_scale_rotation_translation(Vec3::splat(2.0), quarter, Vec3::X);
    let nodes = json!([
        { "name": "leaf", "translation": [0, 0, -1] },
        { "name": "trunk", "matrix": matrix.to_cols_array(), "children": [0] },
        { "name": "spare" },
    ]);
    let scenes = json!([{ "nodes": [2] }, { "nodes": [1], "extras": 7 }]);
    let model = Gltf::new()
        .with("/nodes", nodes)
        .with("/scenes", scenes)
        .with("/scene", json!(1))
        .read()?;
    let (leaf, trunk) = (model.node("leaf")?, model.node("trunk")?);
    assert_eq!((leaf.parent, &trunk.children[..]), (Some(1), &[0][..]));
    assert!(model.walk().eq([1, 0]));
    assert_eq!(model.extras, Value::Integer(7));
    assert_eq!(leaf.local, at(0.0, 0.0, -1.0));
    assert_near(leaf.world.translation, [-1.0, 0.0, 0.0]);
    assert_near(leaf.world.forward(), [-1.0, 0.0, 0.0]);
    assert_near(trunk.local.scale, [2.0; 3]);
    assert_fails(model.node("leef"), &["did you mean `leaf`"]);
    Ok(())
}

#[test]
fn a_marker_under_mirrors_faces_the_way_that_it_looks() -> Result {
    let turned = Quat::from_rotation_y(0.5).to_array();
    for (scale, forward) in [([-1, 1, 1], [1.0, -1.0]), ([1, 1, -1], [-1.0, 1.0])] {
        let nodes = json!([{ "scale": scale, "children": [1] }, { "rotation": turned }]);
        let model = Gltf::new().with("/nodes", nodes).read()?;
        let (marker, point) = (&model.nodes[1], DVec3::new(1.0, 2.0, 3.0));
        let (sin, cos) = (math::sin(0.5), math::cos(0.5));
        assert_near(marker.canonical().forward(), [forward[0] * sin, 0.0, forward[1] * cos]);
        assert_near(marker.canonical().scale, [1.0; 3]);
        let exact = marker.matrix.transform_point3(point);
        assert_near(marker.world.transform_point(point), exact.into());
    }
    Ok(())
}

#[test]
fn extras_are_values_with_every_bit() -> Result {
    let extras =
        json!({ "z": [true, null], "class": "Goal", "a": u64::MAX, "b": 1.5777777777770001 });
    let model = Gltf::triangle().with("/nodes/0/extras", extras).read()?;
    let expected = Value::map([
        ("a", u64::MAX.into()),
        ("b", 1.5777777777770001.into()),
        ("class", "Goal".into()),
        ("z", Value::List(vec![true.into(), Value::None])),
    ]);
    assert_eq!(model.nodes[0].extras, expected);
    assert_eq!(Gltf::triangle().read()?.nodes[0].extras, Value::None);
    Ok(())
}

#[test]
fn a_very_deep_chain_loads_and_is_copied_and_disposed_of() -> Result {
    const DEPTH: usize = 50_000;
    let link = |index| json!({ "translation": [1, 0, 0], "children": [index + 1] });
    let nodes: Vec<_> = (0..DEPTH).map(link).chain([json!({})]).collect();
    let model = Gltf::new().with("/nodes", nodes.into()).read()?;
    assert_eq!(model.nodes[DEPTH].world.translation.x, DEPTH as f64);
    let mut scene = scene();
    let copy = scene.instantiate(&model, Meshes::Cloned);
    assert_eq!(place(&scene, copy.nodes[DEPTH].unwrap()).x, DEPTH as f64);
    scene.dispose(copy.roots[0])?;
    assert_eq!(scene.nodes().len(), 0);
    Ok(())
}

#[test]
fn strips_loops_and_fans_become_lists() {
    let cases = [
        (0, Topology::Points, &[0, 1, 2, 3][..]),
        (1, Topology::Lines, &[0, 1, 2, 3]),
        (2, Topology::Lines, &[0, 1, 1, 2, 2, 3, 3, 0]),
        (3, Topology::Lines, &[0, 1, 1, 2, 2, 3]),
        (5, Topology::Triangles, &[0, 1, 2, 1, 3, 2]),
        (6, Topology::Triangles, &[1, 2, 0, 2, 3, 0]),
    ];
    for (mode, topology, indices) in cases {
        let mut file = Gltf::new();
        let corners = file.floats("VEC3", &[1.0; 12]);
        let file = unindexed(file, mode, json!({ "POSITION": corners, "NORMAL": corners }));
        assert_eq!((geometry(&file).topology, &geometry(&file).indices[..]), (topology, indices));
        assert_eq!(file.read().unwrap().triangle_count(), if mode < 5 { 0 } else { 2 });
    }
}

#[test]
fn missing_normals_are_flat_and_a_collider_gets_the_corners_joined_again() -> Result {
    let mut file = Gltf::new();
    let corners = file.floats("VEC3", &[&TRIANGLE[..], &[0.0, 0.0, 1.0]].concat());
    let indices = file.accessor("SCALAR", 5123, 6, &[0, 0, 1, 0, 2, 0, 0, 0, 2, 0, 3, 0]);
    let file = unindexed(file, 4, json!({ "POSITION": corners }))
        .with("/meshes/0/primitives/0/indices", json!(indices));
    assert_eq!(geometry(&file).normals, [[Vec3::Z; 3], [Vec3::X; 3]].concat());
    let Triangles { positions, indices } = file.read()?.meshes[0].triangles();
    assert_eq!(positions, [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z]);
    assert_eq!(indices, [[0, 1, 2], [0, 2, 3]]);
    Ok(())
}

#[test]
fn interleaved_and_normalised_attributes_are_read() {
    let mut file = Gltf::new();
    let vertex = |x: f32, colour: [u8; 4]| [float_bytes(&[x, 0.0, 0.0]), colour.into()].concat();
    let bytes = [vertex(1.0, [255, 0, 51, 9]), vertex(2.0, [0, 255, 0, 9])].concat();
    let position = file.accessor("VEC3", 5126, 2, &bytes);
    let colour = json!({
        "bufferView": 0, "byteOffset": 12, "type": "VEC3", "componentType": 5121,
        "normalized": true, "count": 2,
    });
    let attributes = json!({ "POSITION": position, "COLOR_0": file.push("accessors", colour) });
    let geometry =
        geometry(&unindexed(file, 1, attributes).with("/bufferViews/0/byteStride", json!(16)));
    assert_eq!(geometry.positions, [Vec3::X, Vec3::X * 2.0]);
    assert_eq!(geometry.colours, [Vec4::new(1.0, 0.0, 0.2, 1.0), Vec4::new(0.0, 1.0, 0.0, 1.0)]);
}

#[test]
fn sparse_values_replace_stored_ones_or_zeros() {
    let mut file = Gltf::triangle();
    let sparse = json!({
        "count": 1,
        "indices": { "bufferView": file.view(&[2, 0]), "componentType": 5123 },
        "values": { "bufferView": file.view(&float_bytes(&[0.0, 7.0, 0.0])) },
    });
    let file = file.with("/accessors/0/sparse", sparse);
    assert_eq!(geometry(&file).positions, [Vec3::ZERO, Vec3::X, Vec3::Y * 7.0]);
    let file = file.with("/accessors/0/bufferView", Json::Null);
    assert_eq!(geometry(&file).positions, [Vec3::ZERO, Vec3::ZERO, Vec3::Y * 7.0]);
    let file = file.with("/accessors/0/count", json!(2));
    assert_fails(file.read(), &["it.glb", "sparse index 2 is out of range"]);
}

#[test]
fn a_material_has_its_factors_and_decoded_textures() -> Result {
    let mut file = Gltf::puppet();
    let jpeg = file.view(&encoded(8, 8, image::ImageFormat::Jpeg));
    file.push("images", json!({ "bufferView": jpeg, "mimeType": "image/jpeg" }));
    file.push("images", json!({ "uri": "only-for-an-extension.webp" }));
    file.push("samplers", json!({ "magFilter": 9728, "minFilter": 9729, "wrapS": 33071 }));
    file.push("textures", json!({ "source": 1, "sampler": 0 }));
    let material = json!({
        "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 }, "roughnessFactor": 0.25 },
        "normalTexture": { "index": 1, "scale": 2, "texCoord": 1 },
        "occlusionTexture": { "index": 0, "strength": 0.5 },
        "emissiveFactor": [1, 0, 0.5], "alphaMode": "MASK", "doubleSided": true,
        "extensions": { "KHR_materials_emissive_strength": { "emissiveStrength": 4 } },
    });
    let model = file.with("/materials/0", material).read()?;
    let material = model.mesh("skin")?.parts()[0].material();
    assert_eq!((material.metallic, material.roughness), (1.0, 0.25));
    assert_eq!((material.normal_scale, material.occlusion_strength), (2.0, 0.5));
    assert_eq!((material.alpha, material.double_sided), (Alpha::Mask(0.5), true));
    assert_eq!(material.emissive, Vec3::new(4.0, 0.0, 2.0));

    let base = &material.base_colour_texture.as_ref().unwrap().image;
    assert_eq!((base.width, base.height, &base.rgba), (2, 1, &[255, 128, 0, 255].repeat(2)));
    assert!(Arc::ptr_eq(base, &material.occlusion_texture.as_ref().unwrap().image));
    let Texture { image, sampler, uv_set, .. } = material.normal_texture.as_ref().unwrap();
    assert!(image.rgba.len() == 256 && image.rgba[1].abs_diff(128) < 4 && *uv_set == 1);
    assert_eq!((sampler.magnify, sampler.mipmaps), (Sampling::Nearest, None));
    assert_eq!(sampler.wrap, [Wrap::Clamp, Wrap::Repeat]);
    Ok(())
}

#[test]
fn cameras_and_lights_are_read() -> Result {
    let cameras = json!([
        { "type": "perspective", "perspective": { "yfov": 1, "znear": 0.5 } },
        { "type": "orthographic", "orthographic": { "xmag": 1, "ymag": 2, "znear": 0, "zfar": 9 } },
    ]);
    let lamp = json!({ "type": "point", "color": [1, 0, 0], "intensity": 3 });
    let lit = json!({ "KHR_lights_punctual": { "light": 0 } });
    let model = (Gltf::new().with("/cameras", cameras))
        .with("/extensions", json!({ "KHR_lights_punctual": { "lights": [lamp] } }))
        .with("/extensionsRequired", json!(["KHR_lights_punctual"]))
        .with("/nodes", json!([{ "camera": 0 }, { "camera": 1, "extensions": lit }]))
        .read()?;
    let perspective = Perspective::default().fov_y(1.0).near(0.5).far(f32::INFINITY);
    assert_eq!(model.nodes[0].camera, Some(Camera::Perspective(perspective)));
    let orthographic = Orthographic::default().height(4.0).near(0.0).far(9.0);
    assert_eq!(model.nodes[1].camera, Some(Camera::Orthographic(orthographic)));
    let lamp = PointLight::default().colour(Colour::rgb(255, 0, 0)).intensity(3.0);
    assert_eq!(model.nodes[1].light, Some(Light::Point(lamp)));
    Ok(())
}

#[test]
fn an_empty_scene_and_a_channel_with_no_node_are_allowed() -> Result {
    let model = (Gltf::puppet().with("/scenes", json!([{ "name": "Scene" }])))
        .with("/animations/0/channels/0/target", json!({ "path": "pointer" }))
        .read()?;
    assert_eq!((model.roots.len(), model.clips[0].duration()), (0, 0.0));
    Ok(())
}

#[test]
fn a_rotation_that_was_rounded_is_a_true_one() -> Result {
    let model = Gltf::triangle().with("/nodes/0/rotation", json!([0, 0.71, 0, 0.71])).read()?;
    let expected = DQuat::from_rotation_y(std::f64::consts::FRAC_PI_2);
    assert!(model.nodes[0].local.rotation.as_dquat().abs_diff_eq(expected, 1e-6));
    Ok(())
}
