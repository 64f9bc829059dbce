//! `inspect`, of a glTF model.

use std::path::Path;
use std::sync::Arc;

use tickwright::Result;
use tickwright::cli::{Report, Verdict};
use tickwright::scene::{Assets, Model};

pub fn is_model(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    extension.eq_ignore_ascii_case("glb") || extension.eq_ignore_ascii_case("gltf")
}

pub fn inspect(path: &Path, whole_state: bool, json: bool) -> Result<Verdict> {
    if whole_state {
        return Err("a model has no state; `--state` is for saves".into());
    }
    describe(&*read(path)?).print(json)?;
    Ok(Verdict::Success)
}

pub fn read(path: &Path) -> Result<Arc<Model>> {
    // The file's own folder is its asset root, even if the user came to it by a link.
    let file = (path.canonicalize())
        .map_err(|cause| format!("{}: cannot read the file: {cause}", path.display()))?;
    let assets = Assets::folder(file.parent().unwrap_or(&file));
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    pollster::block_on(assets.read(&name))
}

pub fn describe(model: &Model) -> Report {
    let mut report = Report::default();
    report.row("kind", "model");
    report.row("nodes", model.nodes.len() as u64);
    report.row("meshes", model.meshes.len() as u64);
    report.row("triangles", model.triangle_count() as u64);
    report.row("animations", model.clips.len() as u64);
    report.row("skins", model.skins.len() as u64);
    report
}
