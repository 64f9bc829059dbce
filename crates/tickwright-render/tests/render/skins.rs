//! Skinned meshes are drawn where they are picked, whatever their weights.

use serde_json::json;

use crate::*;

/// A small square about (-1, 1), with these weights for joints 0, 1, 2 and so on. Joint N has moved
/// a quarter of N along X, and a morph target has moved the square down by 0.5.
fn square(weights: &[f32]) -> Arc<Model> {
    let mut buffer = Vec::new();
    let mut accessors = Vec::new();
    let mut accessor = |shape: &str, component: u32, bytes: Vec<u8>| {
        accessors.push(json!({ "bufferView": 0, "byteOffset": buffer.len(), "componentType": component, "count": 4, "type": shape }));
        buffer.extend(bytes);
        accessors.len() - 1
    };
    let floats = |numbers: &[f32]| {
        numbers.iter().flat_map(|own| math::to_bits(*own).to_le_bytes()).collect()
    };
    let corners = [-1.1, 0.9, 0.0, -0.9, 0.9, 0.0, -1.1, 1.1, 0.0, -0.9, 1.1, 0.0];
    let mut attributes = json!({ "POSITION": accessor("VEC3", 5126, floats(&corners)) });
    let target = json!({ "POSITION": accessor("VEC3", 5126, floats(&[0.0, -0.5, 0.0].repeat(4))) });
    for (set, four) in (0u8..).zip(weights.chunks(4)) {
        let joints = [0, 1, 2, 3].map(|nth| 4 * set + nth);
        attributes[format!("JOINTS_{set}")] = accessor("VEC4", 5121, joints.repeat(4)).into();
        attributes[format!("WEIGHTS_{set}")] =
            accessor("VEC4", 5126, floats(&four.repeat(4))).into();
    }
    let joints = (0..12).map(|nth| json!({ "translation": [f64::from(nth) / 4.0, 0, 0] }));
    let file = json!({
        "asset": { "version": "2.0" },
        "buffers": [{ "uri": "square.bin", "byteLength": buffer.len() }],
        "bufferViews": [{ "buffer": 0, "byteLength": buffer.len() }],
        "accessors": accessors,
        "meshes": [{ "primitives": [{ "attributes": attributes, "targets": [target], "mode": 5 }], "weights": [1] }],
        "skins": [{ "joints": Vec::from_iter(0..12) }],
        "nodes": Vec::from_iter(joints.chain([json!({ "mesh": 0, "skin": 0 })])),
    });
    let files = [("square.gltf", file.to_string().into_bytes()), ("square.bin", buffer)];
    wait(Assets::embedded(&files.map(|(name, bytes)| (name, &*bytes.leak()))).read("square.gltf"))
        .unwrap()
}

#[test]
fn any_number_of_joints_and_any_weights_are_drawn_where_they_are_picked() -> Result {
    let only_the_twelfth = [[0.0; 11].as_slice(), &[1.0]].concat();
    on_each_backend(|studio| {
        for (weights, x) in [
            (&[0.125; 8][..], -0.125),
            (&only_the_twelfth, 1.75),
            (&[0.0, 0.0, 0.5, 0.0], -0.5),
            (&[0.0; 8], -1.0),
        ] {
            let mut scene = stage();
            scene.instantiate(&square(weights), Meshes::Instanced);
            let is_picked = scene.pick(Ray::new(DVec3::new(x, 0.5, 1.0), DVec3::NEG_Z)).is_some();
            let is_drawn = studio.shoot(scene)?.at([x, 0.5, 0.0]) != [0; 3];
            assert_eq!((is_drawn, is_picked), (true, true), "{weights:?}");
        }
        Ok(())
    })
}
