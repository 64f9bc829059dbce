//! Every bad file gets an error that names it and the cause, and none a panic.

use crate::fixture::*;

/// Whatever is accepted has to be usable too.
#[track_caller]
fn read_and_use(bytes: Vec<u8>) -> bool {
    let model = match read(bytes) {
        Ok(model) => model,
        Err(error) => {
            assert!(error.kind() != ErrorKind::Panic && error.message().starts_with("it.glb: "));
            return false;
        }
    };
    for mesh in &model.meshes {
        assert_eq!(mesh.triangles().indices.len(), mesh.triangle_count());
    }
    let mut scene = Scene::new(&Assets::embedded(&[]));
    let copy = scene.instantiate(&model, Meshes::Instanced);
    copy.animations.iter().for_each(|animation| scene.animate(animation, 0.25));
    for x in [0.1, 10.1] {
        let pick = scene.pick(Ray::new(DVec3::new(x, 0.6, 5.0), DVec3::NEG_Z));
        assert!(pick.is_none_or(|pick| pick.distance >= 0.0));
    }
    true
}

#[test]
fn each_mistake_is_named() {
    let cases = [
        ("/asset/version", json!("1.0"), "only 2.0"),
        ("/extensionsRequired", json!(["KHR_materials_volume"]), "`KHR_materials_volume`"),
        ("/nodes", json!(5), "not valid glTF"),
        ("/scene", json!(4), "scene 4 is out of range"),
        ("/scenes/0/nodes", json!([9]), "node 9 is out of range"),
        ("/scenes/0/nodes", json!([0, 0]), "twice"),
        ("/nodes/4/children", json!([0]), "cycle"),
        ("/nodes/4/children", json!([4]), "cycle"),
        ("/nodes/2/children", json!([4]), "node 4 has two parents"),
        ("/nodes/2/children", json!([5]), "node 2: node 5 is out of range"),
        ("/nodes/1/mesh", json!(2), "mesh 2 is out of range"),
        ("/nodes/1/skin", json!(1), "skin 1 is out of range"),
        ("/nodes/1/camera", json!(0), "camera 0 is out of range"),
        ("/meshes/0/primitives/0/attributes", json!({}), "no POSITION"),
        ("/meshes/0/primitives/0/attributes/POSITION", json!(99), "accessor 99 is out of range"),
        ("/meshes/0/primitives/0/attributes/POSITION", json!(2), "its type is Vec2"),
        ("/meshes/0/primitives/0/indices", json!(0), "unsigned integers"),
        ("/meshes/0/primitives/0/material", json!(3), "material 3 is out of range"),
        ("/meshes/0/primitives/0/mode", json!(7), "`mode`"),
        ("/accessors/0/count", json!(2), "the index 2 is out of range, with 2 vertices"),
        ("/accessors/0/count", json!(4), "accessor 0: its 4 elements are out of range"),
        ("/accessors/0/count", json!(u64::MAX), "out of range"),
        ("/accessors/0/byteOffset", json!(u64::MAX), "out of range"),
        ("/accessors/0/componentType", json!(1), "`componentType`"),
        ("/accessors/1/count", json!(2), "whole triangles"),
        ("/accessors/2/count", json!(2), "2 elements for 3 vertices"),
        ("/bufferViews/0/byteLength", json!(1 << 20), "buffer view 0 is out of range"),
        ("/bufferViews/0/byteStride", json!(4), "stride"),
        ("/bufferViews/0/buffer", json!(1), "buffer 1 is out of range"),
        ("/buffers/0/byteLength", json!(1 << 20), "buffer 0 is truncated"),
        ("/buffers/0/uri", json!("gone.bin"), "`gone.bin`: cannot read"),
        ("/buffers/0/uri", json!("data:;base64,@@"), "base64"),
        ("/images/0/bufferView", json!(0), "image 0: it cannot be decoded"),
        ("/textures/0/source", json!(1), "image 1 is out of range"),
        ("/skins/0/joints", json!([]), "joint 0 is out of range"),
        ("/skins/0/joints", json!([7]), "node 7 is out of range"),
        ("/animations/0/channels/0/sampler", json!(1), "sampler 1 is out of range"),
        ("/animations/0/channels/0/target/node", json!(8), "node 8 is out of range"),
        ("/animations/0/samplers/0/interpolation", json!("CUBICSPLINE"), "its keys need 18"),
    ];
    for (pointer, value, cause) in cases {
        assert_fails(Gltf::puppet().with(pointer, value).read(), &["it.glb: ", cause]);
    }
}

#[test]
fn an_unsupported_extension_is_named_even_if_it_changes_the_json() {
    let file = Gltf::puppet().with("/extensionsRequired", json!(["EXT_odd"]));
    assert_fails(file.with("/meshes/0/primitives", json!("packed")).read(), &["`EXT_odd`"]);
}

#[test]
fn numbers_must_be_finite() {
    let mut file = Gltf::triangle();
    file.buffer[..4].copy_from_slice(&float_bytes(&[f32::NAN]));
    assert_fails(file.read(), &["accessor 0", "not finite"]);
    let huge = json!([1e30, 1, 1]);
    let nodes = json!([{ "scale": huge, "children": [1] }, { "scale": huge }]);
    assert_fails(Gltf::new().with("/nodes", nodes).read(), &["node 1", "scaled beyond"]);
}

#[test]
fn an_oversized_image_is_refused_before_it_is_decoded() {
    let with_image = |width, height| {
        let mut file = Gltf::puppet();
        let view = file.view(&png(width, height));
        file.with("/images/0/bufferView", json!(view)).read()
    };
    assert!(with_image(8192, 1).is_ok() && with_image(1, 8192).is_ok());
    assert_fails(with_image(8193, 1), &["it.glb", "image 0", "8193 by 1", "the most is 8192"]);
    assert_fails(with_image(1, 8193), &["it.glb", "image 0", "1 by 8193", "the most is 8192"]);
}

#[test]
fn a_count_that_would_exhaust_memory_is_refused_before_it_is_allocated() {
    let zeros = Gltf::triangle().with("/accessors/0/bufferView", Json::Null);
    let many_nodes = format!(r#"{{"nodes":[{}{{}}]}}"#, "{},".repeat(2_000_000));
    // A position takes 12 bytes.
    let counts = [(1 << 30) / 12 + 1, 1 << 30, u64::MAX]
        .map(|n| zeros.clone().with("/accessors/0/count", json!(n)));
    for bytes in counts.iter().map(Gltf::glb).chain([many_nodes.into_bytes()]) {
        let most = 4 * bytes.len() as u64 + 100_000;
        let allocated = allocation_counter::measure(|| {
            assert_fails(read(bytes), &["it.glb", "more than 1 GiB"]);
        });
        assert!(allocated.bytes_max < most, "{allocated:?}");
    }
}

#[test]
fn deeply_nested_extras_are_an_error() {
    let nested = |levels| {
        let (open, close) = ("[".repeat(levels), "]".repeat(levels));
        let text =
            format!(r#"{{"asset":{{"version":"2.0"}},"nodes":[{{"extras":{open}{close}}}]}}"#);
        read(text.into())
    };
    nested(127).unwrap();
    for levels in [128, 100_000] {
        assert_fails(nested(levels), &["node 0", "extras"]);
    }
}

#[test]
fn a_file_cut_at_any_length_is_refused() {
    let file = Gltf::puppet();
    for whole in [file.glb(), file.embedded()] {
        for length in 4..whole.len() {
            assert_fails(read(whole[..length].to_vec()), &["it.glb", "truncated"]);
        }
        assert!((0..4).all(|length| !read_and_use(whole[..length].to_vec())));
    }
    for length in 0..file.buffer.len() {
        let cut = file.buffer[..length].to_vec();
        let assets = Memory::of([("it.gltf", file.text("it.bin")), ("it.bin", cut)]).assets();
        assert_fails(block_on(assets.read("it.gltf")), &["it.gltf", "buffer 0 is truncated"]);
    }
}

#[test]
fn damage_at_any_offset_is_refused_or_harmless() {
    let whole = Gltf::puppet().glb();
    let mut accepted = 0;
    for offset in 0..whole.len() {
        for byte in [0, 0xff, b'9', whole[offset] ^ 1] {
            let mut damaged = whole.clone();
            damaged[offset] = byte;
            accepted += usize::from(read_and_use(damaged));
        }
    }
    assert!((100..3 * whole.len()).contains(&accepted), "{accepted}");
}

#[test]
fn any_values_in_the_json_are_refused_or_harmless() -> Result {
    fn pointers(json: &Json, here: &str, all: &mut Vec<String>) {
        let children: Vec<_> = match json {
            Json::Object(map) => map.iter().map(|(key, json)| (key.clone(), json)).collect(),
            Json::Array(list) => (0..).map(|index: u32| index.to_string()).zip(list).collect(),
            _ => return all.push(here.into()),
        };
        for (key, child) in children {
            pointers(child, &format!("{here}/{key}"), all);
        }
    }
    let whole = Gltf::puppet();
    let mut leaves = Vec::new();
    pointers(&whole.json, "", &mut leaves);
    let odd =
        json!([0, 1, 2, 3, 4, 5, 6, 5120, 5123, 5125, u32::MAX, u64::MAX, 1e38, null, "MAT2"]);
    let mut random = Random::new(5);
    let mut accepted = 0;
    for _ in 0..4000 {
        let mut file = whole.clone();
        for _ in 0..random.whole(1..=3)? {
            file = file.with(random.pick(&leaves)?, random.pick(odd.as_array().unwrap())?.clone());
        }
        accepted += usize::from(read_and_use(file.glb()));
    }
    assert!((100..3900).contains(&accepted), "{accepted}");
    Ok(())
}
