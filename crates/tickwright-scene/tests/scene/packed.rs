//! Files as gltfpack and glTF-Transform leave them, whose meshes are quantised or on other nodes.

use tickwright_core::math::Mat4;

use crate::fixture::*;

/// The triangle as it was modelled.
const CORNERS: [[f32; 3]; 3] = [[-1.0, 0.0, 0.0], [3.0, 0.0, 0.0], [-1.0, 2.0, 0.0]];
const STEP: f32 = 1.0 / 1024.0;

fn shorts(numbers: &[i16]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

/// Mesh 0 is the triangle as gltfpack stores it, in steps from its least corner.
fn gltfpacked(nodes: Json) -> Gltf {
    let mut file = Gltf::new();
    let position = file.accessor("VEC3", 5123, 3, &shorts(&[0, 0, 0, 4096, 0, 0, 0, 2048, 0]));
    file.push("meshes", json!({ "primitives": [{ "attributes": { "POSITION": position } }] }));
    file.with("/nodes", nodes)
}

/// The node that gltfpack adds for it.
fn carrier() -> Json {
    json!({ "mesh": 0, "translation": [-1, 0, 0], "scale": [STEP, STEP, STEP] })
}

/// Mesh 0 is the triangle as glTF-Transform stores it: half its size, about its middle at (1, 1, 0).
fn transformed(nodes: Json) -> Gltf {
    let mut file = Gltf::new();
    let corners = shorts(&[-32767, -16384, 0, 32767, -16384, 0, -32767, 16384, 0]);
    let position = file.accessor("VEC3", 5122, 3, &corners);
    file.push(
        "meshes",
        json!({ "name": "sail", "primitives": [{ "attributes": { "POSITION": position } }] }),
    );
    file.with("/accessors/0/normalized", json!(true)).with("/nodes", nodes)
}

/// Binds all of mesh 0 to this node, by a skin with this inverse bind matrix.
fn skinned(mut file: Gltf, joint: usize, inverse_bind: Mat4) -> Gltf {
    let joints = file.accessor("VEC4", 5121, 3, &[0; 12]);
    let weights = file.floats("VEC4", &[1.0, 0.0, 0.0, 0.0].repeat(3));
    let matrices = file.accessor("MAT4", 5126, 1, &float_bytes(&inverse_bind.to_cols_array()));
    file.push("skins", json!({ "joints": [joint], "inverseBindMatrices": matrices }));
    file.with("/meshes/0/primitives/0/attributes/JOINTS_0", json!(joints))
        .with("/meshes/0/primitives/0/attributes/WEIGHTS_0", json!(weights))
}

#[track_caller]
fn assert_as_modelled(mesh: &Mesh) {
    let Triangles { positions, .. } = mesh.triangles();
    let is_near = |(own, corner): (&Vec3, [f32; 3])| own.abs_diff_eq(corner.into(), 1e-3);
    assert!(positions.len() == 3 && positions.iter().zip(CORNERS).all(is_near), "{positions:?}");
}

/// Checks the box around the whole model, as it is drawn at the end of all its clips.
#[track_caller]
fn assert_drawn_within(model: &Model, expected: [[f64; 3]; 2]) {
    let mut scene = scene();
    let copy = scene.instantiate(model, Meshes::Instanced);
    copy.animations.iter().for_each(|animation| scene.animate(animation, 1.0));
    let found = scene.bounds().unwrap();
    assert!(
        found.iter().zip(expected).all(|(own, other)| own.abs_diff_eq(other.into(), 1e-3)),
        "{found:?}"
    );
}

#[test]
fn a_mesh_that_gltfpack_moved_to_a_child_is_its_nodes_again_at_its_own_size() -> Result {
    let file = gltfpacked(json!([
        carrier(),
        carrier(),
        { "name": "jib", "translation": [0, 10, 0], "children": [0] },
        { "name": "main", "scale": [2, 2, 2], "children": [1] },
    ]));
    let assets = Memory::of([("boat.glb", file.glb())]).assets();
    let jib = block_on(assets.load("boat.glb#jib"))?;
    let model = jib.model().unwrap();
    assert_as_modelled(jib.mesh().unwrap());
    assert_as_modelled(&model.meshes[0]);
    assert!(Arc::ptr_eq(model.node("main")?.mesh.as_ref().unwrap(), &model.meshes[0]));
    assert!(model.nodes[0].mesh.is_none() && model.node("jib")?.local == at(0.0, 10.0, 0.0));
    assert_drawn_within(model, [[-2.0, 0.0, 0.0], [6.0, 12.0, 0.0]]);
    Ok(())
}

#[test]
fn a_mesh_whose_node_gltfpack_dropped_has_its_own_size_too() -> Result {
    let model = gltfpacked(json!([carrier()])).read()?;
    assert_as_modelled(&model.meshes[0]);
    assert_drawn_within(&model, [[-1.0, 0.0, 0.0], [3.0, 2.0, 0.0]]);
    Ok(())
}

#[test]
fn a_mesh_that_gltfpack_split_is_whole() -> Result {
    let mut file = gltfpacked(json!([carrier(), carrier(), { "name": "jib", "children": [0, 1] }]));
    file.push("meshes", file.json["meshes"][0].clone());
    let model = file.with("/nodes/1/mesh", json!(1)).read()?;
    assert_eq!(model.mesh("jib")?.parts().len(), 2);
    assert_as_modelled(model.mesh("jib")?);
    Ok(())
}

#[test]
fn a_packed_mesh_still_morphs_and_follows_its_joints() -> Result {
    let mut file =
        gltfpacked(json!([carrier(), { "name": "jib", "children": [0] }, { "name": "mast" }]));
    let target = file.accessor("VEC3", 5122, 3, &shorts(&[0, 0, 1024].repeat(3)));
    file.clip("billow", (0, "weights"), "LINEAR", &[0.0, 1.0]);
    file.clip("hoist", (2, "translation"), "LINEAR", &[0.0, 0.0, 0.0, 0.0, 5.0, 0.0]);
    let file = file.with("/meshes/0/primitives/0/targets", json!([{ "POSITION": target }]));
    let scaling = Mat4::from_translation(Vec3::NEG_X) * Mat4::from_scale(Vec3::splat(STEP));
    let model = skinned(file, 2, scaling).with("/nodes/0/skin", json!(0)).read()?;
    assert_as_modelled(model.mesh("jib")?);
    assert_drawn_within(&model, [[-1.0, 5.0, 1.0], [3.0, 7.0, 1.0]]);
    Ok(())
}

#[test]
fn a_scaling_that_is_in_the_authors_own_node_or_skin_goes_back_to_the_mesh() -> Result {
    let nodes = json!([
        { "name": "jib", "mesh": 0, "translation": [1, 1, 0], "scale": [2, 2, 2] },
        { "name": "main", "mesh": 0, "translation": [23, 3, 0], "scale": [6, 6, 6] },
    ]);
    let model = transformed(nodes).read()?;
    assert_as_modelled(model.mesh("sail")?);
    assert_eq!(
        model.node("main")?.local,
        Transform { scale: Vec3::splat(3.0), ..at(20.0, 0.0, 0.0) }
    );
    assert_drawn_within(&model, [[-1.0, 0.0, 0.0], [29.0, 6.0, 0.0]]);

    let scaling =
        Mat4::from_translation(Vec3::new(1.0, 1.0, 0.0)) * Mat4::from_scale(Vec3::splat(2.0));
    let nodes = json!([{ "name": "jib", "mesh": 0, "skin": 0 }, { "name": "mast" }]);
    let model = skinned(transformed(nodes), 1, scaling).read()?;
    assert_as_modelled(model.mesh("sail")?);
    assert_drawn_within(&model, [[-1.0, 0.0, 0.0], [3.0, 2.0, 0.0]]);
    Ok(())
}

#[test]
fn a_node_that_places_more_than_its_mesh_is_left_as_it_is() -> Result {
    let mut file = gltfpacked(json!([carrier(), { "name": "jib", "children": [0] }]));
    file.clip("drift", (0, "translation"), "LINEAR", &[-1.0, 0.0, 0.0, 9.0, 0.0, 0.0]);
    assert_drawn_within(&*file.read()?, [[9.0, 0.0, 0.0], [13.0, 2.0, 0.0]]);
    Ok(())
}
