//! The public sample models in the shared folder, which is `TICKWRIGHT_SHARED` or else `../shared`,
//! both from the root of the project.

#![expect(clippy::disallowed_methods, reason = "variables set the tests up")]

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use pollster::block_on;
use tickwright_core::Result;
use tickwright_core::math::{DVec3, Vec3};
use tickwright_scene::*;

fn folder() -> PathBuf {
    let shared = std::env::var_os("TICKWRIGHT_SHARED").unwrap_or("../shared".into());
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(shared).join("gltf");
    assert!(folder.is_dir(), "there is no {}", folder.display());
    folder
}

fn read(model: &str, variant: &str) -> Result<Arc<Model>> {
    let extension = if variant == "glTF-Binary" { "glb" } else { "gltf" };
    block_on(Assets::folder(folder()).read(&format!("{model}/{variant}/{model}.{extension}")))
}

fn shown(model: &str) -> Result<(Arc<Model>, Scene, ModelCopy)> {
    let (model, mut scene) = (read(model, "glTF")?, Scene::new(&Assets::embedded(&[])));
    let copy = scene.instantiate(&model, Meshes::Cloned);
    Ok((model, scene, copy))
}

#[test]
fn every_model_in_every_container_has_the_counts_in_its_credits() -> Result {
    let credits = fs::read_to_string(folder().join("CREDITS.md")).unwrap();
    let mut checked = 0;
    for row in credits.lines().filter(|line| line.starts_with('|')).skip(2) {
        let cells: Vec<_> = row.trim_matches('|').split('|').map(str::trim).collect();
        let expected: Vec<usize> = cells[6..].iter().map(|cell| cell.parse().unwrap()).collect();
        for variant in cells[1].split(", ") {
            let model = read(cells[0], variant)?;
            let counts = [
                model.nodes.len(),
                model.meshes.len(),
                model.meshes.iter().map(|mesh| mesh.parts().len()).sum(),
                model.triangle_count(),
                model.clips.len(),
                model.skins.len(),
            ];
            assert_eq!(counts[..], expected, "{}", model.path);
            checked += 1;
        }
    }
    let models =
        fs::read_dir(folder()).unwrap().filter_map(|entry| entry.unwrap().path().read_dir().ok());
    assert_eq!(checked, models.flatten().count(), "the credits lack a folder");
    assert!(checked > 0);
    Ok(())
}

#[test]
fn the_fox_is_textured_and_moves_when_it_runs() -> Result {
    let (model, mut scene, copy) = shown("Fox")?;
    let part = &model.meshes[0].parts()[0];
    assert_eq!(part.geometry().normals.len(), 576 * 3);
    assert_eq!(part.material().base_colour_texture.as_ref().unwrap().image.width, 1024);

    // At rest each joint undoes its own inverse bind matrix.
    let (_, body) = scene.nodes().find(|(_, node)| node.mesh.is_some()).unwrap();
    assert!(scene.joint_matrices(body).all(|joint| joint.abs_diff_eq(Default::default(), 1e-3)));

    let onto_its_back = Ray::new(DVec3::Y * 200.0, DVec3::NEG_Y);
    let standing = scene.pick(onto_its_back).unwrap().distance;
    scene.animate(copy.animation("Run")?, 0.3);
    let stooped = (scene.pick(onto_its_back).unwrap().distance - standing).abs();
    assert!((0.1..30.0).contains(&stooped), "{stooped}");
    Ok(())
}

#[test]
fn every_interpolation_moves_its_node() -> Result {
    let (_, mut scene, copy) = shown("InterpolationTest")?;
    for animation in &copy.animations {
        let [start, later] = [0.0, 0.6].map(|seconds| {
            scene.animate(animation, seconds);
            scene.nodes().map(|(_, node)| node.transform()).collect::<Vec<_>>()
        });
        let moved = start.iter().zip(&later).filter(|(start, later)| start != later).count();
        assert_eq!(moved, 1, "{}", animation.clip().name());
    }
    Ok(())
}

#[test]
fn the_mirrored_spheres_are_picked_from_outside() -> Result {
    let (_, scene, _) = shown("NegativeScaleTest")?;
    let mut mirrored = 0;
    for (id, node) in scene.nodes() {
        let Some(mesh) = node.mesh.as_ref().filter(|mesh| mesh.triangle_count() > 1000) else {
            continue;
        };
        let middle = (mesh.bounds().min + mesh.bounds().max).as_dvec3() / 2.0;
        let middle = node.matrix().transform_point3(middle);
        let pick = scene.pick(Ray::new(middle + DVec3::Z * 9.0, DVec3::NEG_Z)).unwrap();
        assert!(pick.node == id && pick.point.z > middle.z && pick.normal.dot(Vec3::Z) > 0.9);
        mirrored += usize::from(node.is_mirrored());
    }
    assert!(mirrored > 0);
    Ok(())
}

#[test]
fn each_arrow_points_at_its_target() -> Result {
    let model = read("OrientationTest", "glTF-Binary")?;
    for side in ["X1", "X2", "Y1", "Y2", "Z1", "Z2"] {
        let arrow = model.node(&format!("Arrow{side}"))?;
        let Triangles { positions, .. } = arrow.mesh.as_ref().unwrap().triangles();
        let tip: Vec3 = positions.into_iter().filter(|corner| corner.length() > 2.9).sum();
        let target = model.mesh(&format!("Target{side}"))?.bounds();
        let towards = ((target.min + target.max) / 2.0).as_dvec3() - arrow.world.translation;
        let angle = (arrow.world.rotation * tip).as_dvec3().angle_between(towards);
        assert!(angle < 0.05, "{side} is off by {angle}");
    }
    Ok(())
}
