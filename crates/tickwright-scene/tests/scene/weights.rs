//! Joints' weights as exporters really write them.

use crate::fixture::*;

/// Where picking finds the middle of a triangle that stands at x = 10, once joint N has moved by N
/// along Z. Its vertices have these weights for joints 0, 1, 2 and so on.
fn depth(weights: &[f32]) -> Option<f64> {
    let mut file = Gltf::new();
    let position = file.floats("VEC3", &[10.0, 0.0, 0.0, 11.0, 0.0, 0.0, 10.0, 1.0, 0.0]);
    let mut attributes = json!({ "POSITION": position });
    for (set, four) in (0u8..).zip(weights.chunks(4)) {
        let joints = [0, 1, 2, 3].map(|nth| 4 * set + nth);
        attributes[format!("JOINTS_{set}")] =
            file.accessor("VEC4", 5121, 3, &joints.repeat(3)).into();
        attributes[format!("WEIGHTS_{set}")] = file.floats("VEC4", &four.repeat(3)).into();
    }
    file.push("meshes", json!({ "primitives": [{ "attributes": attributes }] }));
    // A joint of no weight is not in the skin unless a later one is.
    let count = weights.iter().rposition(|weight| *weight > 0.0).map_or(1, |last| last + 1);
    let joint = |nth| file.push("nodes", json!({ "translation": [0, 0, nth] }));
    let joints: Vec<_> = (0..count).map(joint).collect();
    file.push("skins", json!({ "joints": joints }));
    file.push("nodes", json!({ "mesh": 0, "skin": 0 }));
    let mut scene = scene();
    scene.instantiate(&file.read().unwrap(), Meshes::Instanced);
    let pick = scene.pick(Ray::new(DVec3::new(10.3, 0.3, 100.0), DVec3::NEG_Z))?;
    Some((pick.point.z * 1000.0).round() / 1000.0)
}

#[test]
fn every_joint_of_a_vertex_counts_however_many_it_has() {
    assert_eq!(depth(&[0.125; 8]), Some(3.5));
    assert_eq!(depth(&[[0.0; 11].as_slice(), &[1.0]].concat()), Some(11.0));
}

#[test]
fn weights_are_shares_whatever_they_sum_to() {
    assert_eq!(depth(&[0.2, 0.0, 0.0, 0.2]), Some(1.5));
    assert_eq!(depth(&[3e38, 3e38, -1.0, 0.0]), Some(0.5));
}

#[test]
fn a_vertex_with_no_weight_stays_where_it_is() {
    assert_eq!(depth(&[0.0; 4]), Some(0.0));
    assert_eq!(depth(&[0.0; 8]), Some(0.0));
}
