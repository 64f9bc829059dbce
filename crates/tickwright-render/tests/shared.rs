//! The public sample models in the shared folder, which is `TICKWRIGHT_SHARED` or else `../shared`,
//! both from the root of the project.

#![expect(clippy::disallowed_methods, reason = "variables set the tests up")]

#[path = "render/studio.rs"]
#[expect(unused_imports, reason = "the other tests use more of it")]
mod studio;

use std::path::{Path, PathBuf};

use studio::*;

fn folder() -> PathBuf {
    let shared = std::env::var_os("TICKWRIGHT_SHARED").unwrap_or("../shared".into());
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(shared).join("gltf")
}

fn studio(side: u32) -> Result<Studio> {
    Studio::new([side; 2], Graphics::new(), Rules::new())
}

fn load(model: &str) -> Result<(Scene, ModelCopy)> {
    let (model, mut scene) =
        (wait(Assets::folder(folder()).read(&format!("{model}/glTF/{model}.gltf")))?, stage());
    let copy = scene.instantiate(&model, Meshes::Instanced);
    Ok((scene, copy))
}

/// Looks straight at a point from one side, with so much of the world in view.
fn look(scene: &mut Scene, target: DVec3, side: DVec3, height: f32) -> Result {
    let camera =
        scene.add(Orthographic::default().height(height), Transform::at(target + side * 50.0))?;
    scene.look_at(camera, target)?;
    scene.set_active_camera(camera)
}

/// Places that are evenly spread over a square about a point, facing +Z.
fn around([x, y]: [f64; 2], reach: f64) -> impl Iterator<Item = [f64; 3]> {
    let steps = move || (-20..=20).map(move |step| f64::from(step) / 20.0 * reach);
    steps().flat_map(move |across| steps().map(move |up| [x + across, y + up, 0.0]))
}

#[test]
fn every_model_is_drawn_just_where_a_ray_meets_it_however_it_is_posed() -> Result {
    let (studio, mut count) = (studio(64)?, 0);
    for entry in
        std::fs::read_dir(folder()).unwrap().map(Result::unwrap).filter(|own| own.path().is_dir())
    {
        let name = entry.file_name().into_string().unwrap();
        let (mut scene, copy) = load(&name)?;
        copy.animations.iter().for_each(|own| scene.animate(own, 0.4 * own.clip().duration()));
        let camera = scene.add(Perspective::default(), Transform::IDENTITY)?;
        scene.set_active_camera(camera)?;
        scene.set_backdrop(Colour::rgb(255, 0, 255));
        Orbit::around(&scene).apply(&mut scene)?;
        let pixels = || (0..64 * 64).map(|nth| UVec2::new(nth % 64, nth / 64));
        let is_met = |pixel: UVec2| {
            scene
                .pick(scene.screen_ray(pixel.as_vec2() + 0.5, Vec2::splat(64.0)).unwrap())
                .is_some()
        };
        let met: Vec<_> = pixels().map(is_met).collect();
        let shot = studio.shoot(scene)?.shot;
        let drawn: Vec<_> =
            pixels().map(|pixel| shot.pixel(pixel) != Some(Colour::rgb(255, 0, 255))).collect();
        // A pixel at an edge has some of both.
        let is_near = |mask: &[bool], nth: usize| {
            [0, 1, 2, 64, 65, 66, 128, 129, 130]
                .iter()
                .any(|step| mask.get((nth + step).wrapping_sub(65)) == Some(&true))
        };
        let wrong = (0..met.len())
            .filter(|nth| met[*nth] && !drawn[*nth] || drawn[*nth] && !is_near(&met, *nth))
            .count();
        assert!(
            wrong <= 8 && met.iter().filter(|own| **own).count() > 100,
            "{name} has {wrong} wrong pixels"
        );
        count += 1;
    }
    assert!(count >= 14);
    Ok(())
}

#[test]
fn each_arrow_reaches_its_target_of_the_same_colour() -> Result {
    let studio = studio(256)?;
    let sides = [DVec3::X, DVec3::NEG_X, DVec3::Y, DVec3::NEG_Y, DVec3::Z, DVec3::NEG_Z];
    for ((name, hue), side) in
        [("X1", "r"), ("X2", "gb"), ("Y1", "g"), ("Y2", "rb"), ("Z1", "b"), ("Z2", "rg")]
            .into_iter()
            .zip(sides)
    {
        let (mut scene, _) = load("OrientationTest")?;
        let (_, target) =
            scene.nodes().find(|(_, node)| node.name() == format!("Target{name}")).unwrap();
        let bounds = target.mesh.as_ref().unwrap().bounds();
        let target = (bounds.min + bounds.max).as_dvec3() / 2.0;
        look(&mut scene, DVec3::ZERO, side, 11.0)?;
        let lamp = scene.add(
            DirectionalLight::default().intensity(0.7).shadows(false),
            // From an angle, or it would glare.
            Transform::at(side + side.any_orthonormal_vector()),
        )?;
        scene.look_at(lamp, DVec3::ZERO)?;
        let (photo, hub) = (studio.shoot(scene)?, side * 5.0);
        for along in [0.0, 0.3, 0.5, 0.7, 1.0] {
            assert_eq!(photo.hue(hub.lerp(target, along)), hue, "{name}, {along} of the way");
        }
        assert_ne!(photo.at(hub.lerp(target, -0.7)), photo.at(hub), "{name} points away");
    }
    Ok(())
}

#[test]
fn negative_scales_show_six_green_ticks_and_spheres_that_are_lit_alike() -> Result {
    let (studio, (mut scene, _)) = (studio(512)?, load("NegativeScaleTest")?);
    look(&mut scene, DVec3::ZERO, DVec3::Z, 11.0)?;
    let photo = studio.shoot(scene)?;
    for middle in [0.0, 1.9, 3.83].into_iter().flat_map(|x| [[x, 2.68], [x, 1.52]]) {
        let count = |hue| around(middle, 0.4).filter(|place| photo.hue(*place) == hue).count();
        assert!(count("g") > 100 && count("r") == 0, "at {middle:?}");
    }
    for y in [-1.0, -2.25, -3.5] {
        let unlike = around([2.0, y], 0.3).filter(|[x, y, _]| {
            photo.at([x - 1.0, *y, 0.0])[0].abs_diff(photo.at([x + 1.0, *y, 0.0])[0]) > 25
        });
        assert!(unlike.count() < 30, "at {y}");
    }
    // The daylight is from above, and so is their shading, though two are upside down.
    assert!(
        [1.0, 3.0].iter().all(|x| photo.at([*x, -0.7, 0.0])[0] > photo.at([*x, -1.3, 0.0])[0] + 30)
    );
    Ok(())
}

#[test]
fn each_quarter_of_a_texture_is_in_its_own_corner_with_its_chequers_outermost() -> Result {
    let (studio, (mut scene, _)) = (studio(512)?, load("TextureCoordinateTest")?);
    look(&mut scene, DVec3::ZERO, DVec3::Z, 2.6)?;
    let photo = studio.shoot(scene)?;
    for (x, y, hue) in [(-1.0, 1.0, "rg"), (1.0, 1.0, "r"), (-1.0, -1.0, "b"), (1.0, -1.0, "g")] {
        assert_eq!(photo.hue([0.4 * x, 0.4 * y, 0.0]), hue);
        let inked = |across: f64, up: f64| {
            around([across * x, up * y], 0.07)
                .filter(|place| photo.at(*place).iter().all(|own| *own < 70))
                .count()
        };
        assert!(inked(1.08, 1.08) > 400, "at {x}, {y}");
        assert_eq!([inked(0.35, 1.08), inked(1.08, 0.35)], [0, 0], "at {x}, {y}");
    }
    Ok(())
}

#[test]
fn a_quarter_of_the_way_to_a_key_a_step_has_not_moved_and_a_spline_is_behind_a_line() -> Result {
    let studio = studio(512)?;
    for property in ["Scale", "Rotation", "Translation"] {
        let [step, line, spline] = ["Step", "Linear", "CubicSpline"].map(|curve| {
            // The times of its first two keys. A step's second has been passed by half a second.
            let first = if property == "Scale" { 1.0 / 24.0 } else { 0.0 };
            let second = if curve == "Step" { 0.5 } else { 10.0 / 24.0 };
            // How far the top of its cube is above where its middle starts.
            let top_at = |share: f32| {
                let (mut scene, copy) = load("InterpolationTest").unwrap();
                let animation = copy.animation(&format!("{curve} {property}")).unwrap();
                let own = copy.nodes[animation.clip().nodes().next().unwrap()].unwrap();
                copy.nodes
                    .iter()
                    .flatten()
                    .for_each(|id| scene.set_visible(*id, *id == own).unwrap());
                let middle = scene.node(own).unwrap().matrix().translation;
                look(&mut scene, middle + DVec3::Y * 2.0, DVec3::Z, 8.0).unwrap();
                scene.animate(animation, first + share * (second - first));
                let shot = studio.shoot(scene).unwrap().shot;
                (0..512 * 512)
                    .position(|nth| {
                        shot.pixel(UVec2::new(nth % 512, nth / 512)) != Some(Colour::BLACK)
                    })
                    .unwrap()
                    / 512
            };
            let [start, quarter, key] = [0.0, 0.25, 1.0].map(|share| top_at(share) as f32);
            assert!((key - start).abs() > 20.0, "{curve} {property} does not move");
            (quarter - start) / (key - start)
        });
        // A corner that turns rises by a sine.
        let expected = if property == "Rotation" { [0.425, 0.276] } else { [0.25, 0.156] };
        let is_right = step == 0.0
            && (line - expected[0]).abs() < 0.045
            && (spline - expected[1]).abs() < 0.045;
        assert!(is_right, "{property}: {step}, {line}, {spline}");
    }
    Ok(())
}

/// A model from the folder of those with extensions.
fn extended(path: &str) -> Result<(Scene, ModelCopy)> {
    let assets = Assets::folder(folder().join(".."));
    let model = wait(assets.read(&format!("gltf-extensions/{path}")))?;
    let mut scene = stage();
    let copy = scene.instantiate(&model, Meshes::Instanced);
    Ok((scene, copy))
}

#[test]
fn compressed_and_packed_models_look_like_the_plain_ones_as_they_move() -> Result {
    let studio = studio(128)?;
    for (name, packed) in [
        ("Box", "Box/glTF-Draco/Box.gltf"),
        ("RiggedSimple", "RiggedSimple/glTF-Draco/RiggedSimple.gltf"),
        ("Fox", "Fox/packed.glb"),
        ("Fox", "Fox/meshopt.glb"),
    ] {
        let mut orbit = None;
        let mut shoot = |(mut scene, copy): (Scene, ModelCopy)| -> Result<Vec<[u8; 4]>> {
            copy.animations.iter().take(1).for_each(|own| scene.animate(own, 0.7));
            let camera = scene.add(Perspective::default(), Transform::IDENTITY)?;
            scene.set_active_camera(camera)?;
            orbit.get_or_insert(Orbit::around(&scene)).apply(&mut scene)?;
            let shot = studio.shoot(scene)?.shot;
            let pixel = |nth: u32| shot.pixel(UVec2::new(nth % 128, nth / 128)).unwrap().to_array();
            Ok((0..128 * 128).map(pixel).collect())
        };
        let (plain, other) = (shoot(load(name)?)?, shoot(extended(packed)?)?);
        let drawn = plain.iter().filter(|pixel| pixel[..3] != [0; 3]).count();
        let differs =
            |(a, b): &(&[u8; 4], &[u8; 4])| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > 12);
        let unlike = plain.iter().zip(&other).filter(differs).count();
        assert!(drawn > 400 && unlike < drawn / 50, "{packed}: {unlike} of {drawn}");
    }
    Ok(())
}

#[test]
fn the_packed_foxs_mesh_alone_is_as_large_as_the_plain_ones() -> Result {
    let bounds = |path| -> Result<Bounds> {
        Ok(wait(Assets::folder(folder().join("..")).load(path))?.mesh().unwrap().bounds())
    };
    let plain = bounds("gltf/Fox/glTF/Fox.gltf#fox")?;
    for path in ["gltf-extensions/Fox/packed.glb#fox", "gltf-extensions/Fox/meshopt.glb#fox"] {
        let Bounds { min, max } = bounds(path)?;
        assert!(min.abs_diff_eq(plain.min, 0.01) && max.abs_diff_eq(plain.max, 0.01), "{path}");
    }
    Ok(())
}

#[test]
fn transformed_textures_show_three_ticks_and_point_each_arrow_at_its_green_one() -> Result {
    let (mut scene, _) = extended("TextureTransformTest/glTF/TextureTransformTest.gltf")?;
    let places = |name: &str| -> Vec<[f64; 2]> {
        let named = scene.nodes().filter(|(_, node)| node.name().ends_with(name));
        named.map(|(_, node)| node.matrix().translation.truncate().into()).collect()
    };
    let (right, wrong) = (places("Correct"), [places("Not Supported"), places("Error")].concat());
    assert!(right.len() == 3 && wrong.len() >= 3);
    look(&mut scene, DVec3::ZERO, DVec3::Z, 3.4)?;
    let studio = studio(512)?;
    let photo = studio.shoot(scene)?;
    for (x, hue) in [(-1.1, "g"), (0.0, "b"), (1.1, "gb")] {
        let count = |hue| around([x, 0.55], 0.45).filter(|place| photo.hue(*place) == hue).count();
        assert!(count(hue) > 800 && count("r") + count("rg") == 0, "at {x}");
    }
    // An arrow is black, and its tip is just short of its mark.
    let is_on_a_panel = |[x, y, _]: &[f64; 3]| {
        (y + 0.55).abs() < 0.47 && [-1.1, 0.0, 1.1].iter().any(|own| (x - own).abs() < 0.47)
    };
    let has_ink = |mark: &[f64; 2]| {
        let mut near = around(*mark, 0.17).filter(is_on_a_panel);
        near.any(|place| photo.at(place).iter().all(|own| *own < 50))
    };
    assert!(right.iter().all(has_ink), "an arrow misses its tick");
    assert!(!wrong.iter().any(has_ink), "an arrow points at a wrong mark");
    Ok(())
}

#[test]
fn a_brown_box_under_blenders_sun_is_brown() -> Result {
    let (mut scene, _) = extended("Sun/sun.gltf")?;
    look(&mut scene, DVec3::ZERO, DVec3::Z, 2.0)?;
    let [red, green, blue] = studio(64)?.shoot(scene)?.at([0.0, 0.0, 0.5]);
    assert!(
        (90..140).contains(&red) && red > green + 20 && green > blue + 15,
        "{red} {green} {blue}"
    );
    Ok(())
}
