//! Compressed meshes and textures. The files beside this one are small ones of ours, each written by
//! its format's reference encoder.
//!
//! The models have a `flag` from (0, 0) to (2, 1), whose red grows with X and whose green grows with Y.
//! They are from glTF-Transform's `draco`, and from gltfpack with `-cc` and with `-cz`. The images are
//! 8 by 8: red at the top left, a half-clear blue at the top right, and green below.

use tickwright_core::math::Vec4;

use crate::fixture::*;

const MODELS: [&[u8]; 3] = [
    include_bytes!("draco.glb"),
    include_bytes!("meshopt-ext.glb"),
    include_bytes!("meshopt-khr.glb"),
];
const UASTC: &[u8] = include_bytes!("uastc.ktx2");
const IMAGES: [(&str, &[u8]); 3] = [
    ("KHR_texture_basisu", include_bytes!("etc1s.ktx2")),
    ("KHR_texture_basisu", UASTC),
    ("EXT_texture_webp", include_bytes!("lossy.webp")),
];

/// The puppet, with a texture that has no image but an extension's.
fn textured(extension: &str, image: &[u8]) -> Gltf {
    let mut file = Gltf::puppet();
    let view = file.view(image);
    file.with("/images/0", json!({ "bufferView": view }))
        .with("/textures/0", json!({ "extensions": { extension: { "source": 0 } } }))
        .with("/extensionsRequired", json!([extension]))
}

/// The JSON and the buffer of a `.glb`, to change.
fn opened(glb: &[u8]) -> Gltf {
    let gltf::Glb { json, bin, .. } = gltf::Glb::from_slice(glb).unwrap();
    Gltf { json: serde_json::from_slice(&json).unwrap(), buffer: bin.unwrap().into_owned() }
}

#[test]
fn draco_and_meshopt_give_the_mesh_that_was_compressed() -> Result {
    for bytes in MODELS {
        let model = read(bytes.into())?;
        let mesh = model.mesh("flag")?;
        let geometry = mesh.parts()[0].geometry();
        assert_eq!((geometry.positions.len(), mesh.triangle_count()), (4, 2));
        assert!(mesh.bounds().max.abs_diff_eq(Vec3::new(2.0, 1.0, 0.0), 1e-3), "{mesh:?}");
        for (nth, position) in geometry.positions.iter().enumerate() {
            let colour = Vec4::new(position.x / 2.0, position.y, 0.2, 1.0);
            assert!(geometry.colours[nth].abs_diff_eq(colour, 0.01), "{geometry:?}");
            assert!(geometry.normals[nth].abs_diff_eq(Vec3::Z, 0.01), "{geometry:?}");
        }
        for corners in geometry.triangles() {
            let [a, b, c] = corners.map(|index| geometry.positions[index as usize]);
            assert!((b - a).cross(c - a).z > 1.9);
        }
    }
    Ok(())
}

#[test]
fn ktx2_and_webp_give_the_pixels_that_were_compressed() -> Result {
    for (extension, bytes) in IMAGES {
        let model = textured(extension, bytes).read()?;
        let material = model.mesh("skin")?.parts()[0].material();
        let image = &material.base_colour_texture.as_ref().unwrap().image;
        assert_eq!((image.width, image.height), (8, 8));
        for (nth, expected) in
            [(0, [255, 0, 0, 255]), (7, [0, 0, 255, 128]), (56, [0, 255, 0, 255])]
        {
            let pixel = image.rgba.as_chunks::<4>().0[nth];
            let is_near = pixel.iter().zip(expected).all(|(own, other)| own.abs_diff(other) < 16);
            assert!(is_near, "{extension}: {pixel:?} is not {expected:?}");
        }
    }
    Ok(())
}

#[test]
fn a_fallback_for_what_can_be_decoded_is_not_fetched() -> Result {
    opened(MODELS[1]).with("/buffers/1/uri", json!("absent.bin")).read()?;
    let mut file = textured(IMAGES[2].0, IMAGES[2].1);
    let fallback = file.push("images", json!({ "uri": "absent.png" }));
    file.with("/textures/0/source", json!(fallback)).read().map(drop)
}

#[test]
fn a_size_that_would_exhaust_memory_is_refused_before_it_is_allocated() {
    let view = "/bufferViews/0/extensions/EXT_meshopt_compression";
    let many_vertices = opened(MODELS[1])
        .with(&format!("{view}/count"), json!(1 << 28))
        .with("/bufferViews/0/byteLength", json!(8u64 << 28));
    let ktx2 = |offset: usize, patch: &[u8]| {
        let mut bytes = UASTC.to_vec();
        bytes[offset..][..patch.len()].copy_from_slice(patch);
        textured("KHR_texture_basisu", &bytes)
    };
    let largest_level = usize::from(u16::from_le_bytes([UASTC[80], UASTC[81]]));
    let cases = [
        (many_vertices, "more than 1 GiB"),
        (ktx2(20, &100_000u32.to_le_bytes()), "100000 by 8"),
        // Its length once it is decompressed, and then the window that Zstandard needs.
        (ktx2(96, &(1u64 << 40).to_le_bytes()), "more than 1 GiB"),
        (ktx2(largest_level + 4, &[0, 0xc0]), "window"),
    ];
    for (file, cause) in cases {
        let allocated =
            allocation_counter::measure(|| assert_fails(file.read(), &["it.glb", cause]));
        assert!(allocated.bytes_max < 1 << 20, "{cause}: {allocated:?}");
    }
}

#[test]
fn damage_anywhere_in_compressed_data_is_refused_or_harmless() {
    let models = MODELS.map(|bytes| (opened(bytes), 0));
    let images =
        IMAGES.map(|(extension, bytes)| (textured(extension, bytes), Gltf::puppet().buffer.len()));
    for (whole, start) in models.into_iter().chain(images) {
        let mut refused = 0;
        for offset in start..whole.buffer.len() {
            for byte in [0xff, whole.buffer[offset] ^ 1] {
                let mut damaged = whole.clone();
                damaged.buffer[offset] = byte;
                if let Err(error) = damaged.read() {
                    assert!(matches!(error.kind(), ErrorKind::Data | ErrorKind::Limit), "{error}");
                    refused += 1;
                }
            }
        }
        assert!((1..2 * (whole.buffer.len() - start)).contains(&refused), "{refused}");
    }
}
