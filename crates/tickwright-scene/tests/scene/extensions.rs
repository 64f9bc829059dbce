//! Lights' units, instances, and extensions that are not read.

use crate::fixture::*;

/// What a file's lights, each a type and an intensity, are read as.
fn intensities(lights: &[(&str, f32)]) -> Vec<f32> {
    let mut file = Gltf::new();
    for nth in 0..lights.len() {
        file.push("nodes", json!({ "extensions": { "KHR_lights_punctual": { "light": nth } } }));
    }
    let lights: Vec<_> =
        lights.iter().map(|(kind, own)| json!({ "type": kind, "intensity": own })).collect();
    let file = file.with("/extensions", json!({ "KHR_lights_punctual": { "lights": lights } }));
    let intensity = |node: &ModelNode| match node.light {
        Some(Light::Directional(light)) => light.intensity,
        Some(Light::Point(light)) => light.intensity,
        Some(Light::Spot(light)) => light.intensity,
        _ => panic!("{node:?} has no such light"),
    };
    file.read().unwrap().nodes.iter().map(intensity).collect()
}

#[test]
fn lights_in_lux_and_candela_have_the_strengths_that_blender_gave_them() {
    assert_eq!(intensities(&[("directional", 683.0)]), [1.0]);
    assert_eq!(intensities(&[("point", 1366.0), ("spot", 341.5)]), [2.0, 0.5]);
    assert_eq!(intensities(&[("directional", 1366.0), ("point", 683.0 / 64.0)]), [2.0, 1.0 / 64.0]);
}

#[test]
fn real_daylight_does_not_blind_and_lights_with_no_units_do_not_go_dark() {
    assert_eq!(intensities(&[("directional", 90_000.0), ("point", 15_000.0)]), [3.0, 0.5]);
    assert_eq!(intensities(&[("directional", 1.0), ("point", 40.0)]), [1.0, 40.0]);
}

#[test]
fn an_extension_that_is_passed_over_is_logged_and_one_that_is_read_is_not() {
    let log = |used: Json| {
        logged(|| drop(Gltf::triangle().with("/extensionsUsed", used).read().unwrap()))
    };
    let said = log(json!(["KHR_materials_sheen", "KHR_texture_transform", "ACME_\u{1b}[2J"]));
    for part in ["WARN", "it.glb", "`KHR_materials_sheen`", "ACME_"] {
        assert!(said.contains(part), "no {part} in {said}");
    }
    assert!(!said.contains("KHR_texture_transform") && !said.contains("\u{1b}[2J"), "{said}");
    assert_eq!(log(json!(["KHR_texture_transform", "KHR_mesh_quantization"])), "");
}

#[test]
fn each_instance_of_a_node_is_where_its_attributes_put_it() -> Result {
    let mut file = Gltf::triangle().with("/nodes/0/translation", json!([0, 0, -1]));
    let attributes = json!({
        "TRANSLATION": file.floats("VEC3", &[10.0, 0.0, 0.0, 20.0, 0.0, 0.0]),
        "SCALE": file.floats("VEC3", &[1.0, 1.0, 1.0, 4.0, 4.0, 4.0]),
    });
    let extensions = json!({ "EXT_mesh_gpu_instancing": { "attributes": attributes } });
    let file = file.with("/nodes/0/extensions", extensions);
    let mut scene = scene();
    scene.instantiate(&*file.read()?, Meshes::Instanced);
    let distance =
        |x| scene.pick(Ray::new(DVec3::new(x, 0.1, 0.0), DVec3::NEG_Z)).map(|pick| pick.distance);
    assert_eq!([0.1, 10.1, 13.0, 23.0].map(distance), [None, Some(1.0), None, Some(1.0)]);

    let uneven =
        file.with("/nodes/0/extensions/EXT_mesh_gpu_instancing/attributes/SCALE", json!(0));
    assert_fails(uneven.read(), &["node 0", "different counts"]);
    Ok(())
}
