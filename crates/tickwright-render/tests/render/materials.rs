//! glTF's materials, on a square of 2 metres that is made here.

use image::ImageEncoder;
use serde_json::{Value as Json, json};

use crate::*;

const LEFT: [f64; 3] = [-0.5, 0.0, 0.0];
const RIGHT: [f64; 3] = [0.5, 0.0, 0.0];

/// Its one image has a left pixel and a right one. `attributes` adds to its position, its normal and its
/// coordinates: accessor 3 is those mirrored, 4 is green, and 5 is tangents.
fn sample(material: Json, pixels: [[u8; 4]; 2], attributes: Json) -> Arc<Model> {
    let lists: [(&str, Vec<f32>); 6] = [
        ("VEC3", vec![-1.0, -1.0, 0.0, 1.0, -1.0, 0.0, -1.0, 1.0, 0.0, 1.0, 1.0, 0.0]),
        ("VEC3", [0.0, 0.0, 1.0].repeat(4)),
        ("VEC2", vec![0.0, 1.0, 1.0, 1.0, 0.0, 0.0, 1.0, 0.0]),
        ("VEC2", vec![1.0, 1.0, 0.0, 1.0, 1.0, 0.0, 0.0, 0.0]),
        ("VEC3", [0.0, 1.0, 0.0].repeat(4)),
        ("VEC4", [1.0, 0.0, 0.0, 1.0].repeat(4)),
    ];
    let (mut buffer, mut accessors) = (Vec::new(), Vec::new());
    for (shape, numbers) in lists {
        accessors.push(json!({ "bufferView": 0, "byteOffset": buffer.len(), "componentType": 5126, "count": 4, "type": shape }));
        buffer.extend(numbers.into_iter().flat_map(|own| math::to_bits(own).to_le_bytes()));
    }
    (accessors[0]["min"], accessors[0]["max"]) = (json!([-1, -1, 0]), json!([1, 1, 0]));
    let mut all = json!({ "POSITION": 0, "NORMAL": 1, "TEXCOORD_0": 2 });
    all.as_object_mut().unwrap().extend(attributes.as_object().cloned().unwrap_or_default());
    let file = json!({
        "asset": { "version": "2.0" },
        "buffers": [{ "uri": "square.bin", "byteLength": buffer.len() }],
        "bufferViews": [{ "buffer": 0, "byteLength": buffer.len() }],
        "accessors": accessors,
        "images": [{ "uri": "pixels.png" }],
        "samplers": [{ "magFilter": 9728 }],
        "textures": [{ "source": 0, "sampler": 0 }],
        "materials": [material],
        "meshes": [{ "primitives": [{ "attributes": all, "material": 0, "mode": 5 }] }],
        "nodes": [{ "mesh": 0 }],
    });
    let mut png = Vec::new();
    image::codecs::png::PngEncoder::new(&mut png)
        .write_image(pixels.as_flattened(), 2, 1, image::ExtendedColorType::Rgba8)
        .unwrap();
    let files = [
        ("square.gltf", file.to_string().into_bytes()),
        ("square.bin", buffer),
        ("pixels.png", png),
    ];
    wait(Assets::embedded(&files.map(|(name, bytes)| (name, &*bytes.leak()))).read("square.gltf"))
        .unwrap()
}

fn lit(model: Arc<Model>, light: impl Into<Content>, from: [f64; 3]) -> Scene {
    let mut scene = stage();
    scene.instantiate(&model, Meshes::Instanced);
    let light = scene.add(light, Transform::at(from.into())).unwrap();
    scene.look_at(light, DVec3::ZERO).unwrap();
    scene
}

fn sun(intensity: f32) -> DirectionalLight {
    DirectionalLight::default().intensity(intensity).shadows(false)
}

fn matt(mut material: Json) -> Json {
    material["pbrMetallicRoughness"]["metallicFactor"] = json!(0);
    material
}

fn painted() -> Json {
    matt(json!({ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } }))
}

const FRONT: [f64; 3] = [0.0, 0.0, 1.0];
const YELLOW_CYAN: [[u8; 4]; 2] = [[255, 255, 0, 255], [0, 255, 255, 255]];

#[test]
fn the_base_colour_is_its_factor_times_its_texture_times_the_vertices() -> Result {
    on_each_backend(|studio| {
        let hues = |material, attributes| {
            let photo = studio
                .shoot(lit(sample(material, YELLOW_CYAN, attributes), sun(0.7), FRONT))
                .unwrap();
            [LEFT, RIGHT].map(|place| photo.hue(place))
        };
        assert_eq!(hues(painted(), json!({})), ["rg", "gb"]);
        assert_eq!(hues(painted(), json!({ "COLOR_0": 4 })), ["g", "g"]);
        let mut other = painted();
        other["pbrMetallicRoughness"]["baseColorFactor"] = json!([1, 0, 1, 1]);
        other["pbrMetallicRoughness"]["baseColorTexture"]["texCoord"] = json!(1);
        assert_eq!(hues(other, json!({ "TEXCOORD_1": 3 })), ["b", "r"]);
        Ok(())
    })
}

#[test]
fn emission_needs_no_light_and_occlusion_dims_only_what_is_indirect() -> Result {
    on_each_backend(|studio| {
        let glowing =
            json!({ "emissiveFactor": [0.216, 0, 0.216], "emissiveTexture": { "index": 0 } });
        let photo = studio.shoot(lit(sample(glowing, YELLOW_CYAN, json!({})), sun(0.0), FRONT))?;
        assert_eq!([photo.at(LEFT), photo.at(RIGHT)], [[128, 0, 0], [0, 0, 128]]);

        let occluded =
            || sample(matt(json!({ "occlusionTexture": { "index": 0 } })), YELLOW_CYAN, json!({}));
        let photo = studio.shoot(lit(occluded(), HemisphericLight::default(), FRONT))?;
        assert_eq!([photo.hue(LEFT), photo.hue(RIGHT)], ["rgb", ""]);
        assert_eq!(studio.shoot(lit(occluded(), sun(0.7), FRONT))?.hue(RIGHT), "rgb");
        Ok(())
    })
}

#[test]
fn a_normal_map_leans_the_same_way_with_tangents_and_without() -> Result {
    on_each_backend(|studio| {
        for attributes in [json!({}), json!({ "TANGENT": 5 })] {
            let to_the_right_and_up = [[218, 128, 218, 255], [128, 218, 218, 255]];
            let model = sample(
                matt(json!({ "normalTexture": { "index": 0 } })),
                to_the_right_and_up,
                attributes,
            );
            for (from, hues) in [([1.0, -1.0, 0.2], ["rgb", ""]), ([-1.0, 1.0, 0.2], ["", "rgb"])] {
                let photo = studio.shoot(lit(model.clone(), sun(0.7), from))?;
                assert_eq!([photo.hue(LEFT), photo.hue(RIGHT)], hues);
            }
        }
        Ok(())
    })
}

#[test]
fn smooth_metal_is_dark_away_from_its_highlight_and_rough_plastic_is_not() -> Result {
    on_each_backend(|studio| {
        let material =
            json!({ "pbrMetallicRoughness": { "metallicRoughnessTexture": { "index": 0 } } });
        let model = sample(material, [[0, 30, 255, 255], [0, 255, 0, 255]], json!({}));
        let aside = studio.shoot(lit(model.clone(), sun(0.5), [1.0, 0.0, 1.0]))?;
        assert_eq!([aside.hue(LEFT), aside.hue(RIGHT)], ["", "rgb"]);
        let ahead = studio.shoot(lit(model, sun(0.5), FRONT))?;
        assert!(ahead.at(LEFT)[0] > 250 && ahead.at(RIGHT)[0] < 200);
        Ok(())
    })
}

#[test]
fn opacity_is_ignored_cut_at_or_blended_and_only_a_double_side_has_a_back() -> Result {
    on_each_backend(|studio| {
        for (mode, hues) in [("OPAQUE", ["r", "r"]), ("MASK", ["b", "r"]), ("BLEND", ["rb", "rb"])]
        {
            let mut material = painted();
            material["alphaMode"] = json!(mode);
            let mut scene = lit(
                sample(material, [[255, 0, 0, 120], [255, 0, 0, 140]], json!({})),
                sun(1.0),
                FRONT,
            );
            scene.set_backdrop(BLUE);
            let photo = studio.shoot(scene)?;
            assert_eq!([photo.hue(LEFT), photo.hue(RIGHT)], hues, "{mode}");
        }
        let mut scene = stage();
        scene.add(sun(0.7), Transform::IDENTITY)?;
        for (x, double_sided) in [(-0.5, false), (0.5, true)] {
            let away = Transform {
                rotation: Quat::from_rotation_y(std::f32::consts::PI),
                ..at(x, 0.0, 0.0)
            };
            scene.add(square(|own| own.double_sided = double_sided), away)?;
        }
        let photo = studio.shoot(scene)?;
        assert_eq!([photo.hue(LEFT), photo.hue(RIGHT)], ["", "rgb"]);
        Ok(())
    })
}

#[test]
fn what_is_blended_is_drawn_furthest_first_in_whatever_order_it_was_added() -> Result {
    on_each_backend(|studio| {
        for (is_one_mesh, near) in [(true, 1.0), (true, -1.0), (false, 1.0), (false, -1.0)] {
            let (mut scene, meshes) = (stage(), [(); 2].map(|()| square(|own| own.unlit = true)));
            add(&mut scene, meshes[0].clone(), at(0.0, 0.0, near), RED.with_alpha(230));
            add(
                &mut scene,
                meshes[usize::from(!is_one_mesh)].clone(),
                at(0.0, 0.0, 0.0),
                GREEN.with_alpha(230),
            );
            assert_eq!(studio.shoot(scene)?.hue([0.0; 3]), if near > 0.0 { "r" } else { "g" });
        }
        Ok(())
    })
}

#[test]
fn blended_meshes_that_alternate_in_depth_are_drawn_furthest_first() -> Result {
    on_each_backend(|studio| {
        for layers in [3, 4, 5_u8] {
            let (mut scene, meshes) = (stage(), [(); 2].map(|()| square(|own| own.unlit = true)));
            for layer in 0..layers {
                let colour = if layer + 1 == layers { RED } else { GREEN };
                let mesh = meshes[usize::from(layer % 2)].clone();
                add(&mut scene, mesh, at(0.0, 0.0, 0.2 * f64::from(layer)), colour.with_alpha(230));
            }
            assert_eq!(studio.shoot(scene)?.hue([0.0; 3]), "r", "{layers} layers");
        }
        Ok(())
    })
}

#[test]
fn each_texture_is_read_through_its_own_transform() -> Result {
    on_each_backend(|studio| {
        let pixels = [[255, 0, 0, 255], [0, 0, 255, 255]];
        let through = |transform: Json| json!({ "index": 0, "extensions": { "KHR_texture_transform": transform } });
        let hues = |material: Json, light: f32| -> Result<_> {
            let model = sample(matt(material), pixels, json!({ "TEXCOORD_1": 3 }));
            let photo = studio.shoot(lit(model, sun(light), [0.0, 1.0, 1.0]))?;
            Ok([[-0.5, 0.5], [0.5, 0.5], [-0.5, -0.5]]
                .map(|[x, y]| photo.hue([x, y, 0.0]))
                .concat())
        };
        for (transform, expected) in [
            (json!({}), "rbr"),
            (json!({ "offset": [0.5, 0] }), "brb"),
            (json!({ "scale": [0.25, 1], "offset": [0.5, 0] }), "bbb"),
            (json!({ "rotation": std::f32::consts::FRAC_PI_2 }), "rrb"),
            (json!({ "texCoord": 1 }), "brb"),
        ] {
            let base = json!({ "pbrMetallicRoughness": { "baseColorTexture": through(transform.clone()) } });
            assert_eq!(hues(base, 0.7)?, expected, "{transform}");
            let glowing = json!({
                "pbrMetallicRoughness": { "baseColorTexture": through(json!({ "scale": [0, 0] })) },
                "emissiveTexture": through(transform.clone()),
                "emissiveFactor": [0.5, 0.5, 0.5],
            });
            assert_eq!(hues(glowing, 0.0)?, expected, "{transform}");
        }
        Ok(())
    })
}
