//! Which of glTF's extensions this build reads, and finding one on a part of a file.

use std::collections::BTreeSet;

use gltf::json::Root;
use serde::Deserialize;
use serde_json::{Map, Value};
use tickwright_core::Result;

use crate::error::error;

/// An extension that is understood.
#[derive(Clone, Copy)]
pub struct Extension {
    name: &'static str,
    /// The cargo feature that has its decoder, if this build is without it.
    missing_feature: Option<&'static str>,
}

/// The extensions on one part of a file, but for those that the `gltf` crate has types for.
pub type Others = Map<String, Value>;

macro_rules! behind_feature {
    ($name:literal, $feature:literal) => {
        Extension {
            name: $name,
            missing_feature: if cfg!(feature = $feature) { None } else { Some($feature) },
        }
    };
}

pub const BASISU: Extension = behind_feature!("KHR_texture_basisu", "ktx2");
pub const DRACO: Extension = behind_feature!("KHR_draco_mesh_compression", "draco");
pub const EXT_MESHOPT: Extension = behind_feature!("EXT_meshopt_compression", "meshopt");
pub const INSTANCING: Extension = Extension::built_in("EXT_mesh_gpu_instancing");
pub const KHR_MESHOPT: Extension = behind_feature!("KHR_meshopt_compression", "meshopt");
pub const TEXTURE_TRANSFORM: Extension = Extension::built_in("KHR_texture_transform");
pub const WEBP: Extension = behind_feature!("EXT_texture_webp", "webp");

const ALL: [Extension; 11] = [
    BASISU,
    DRACO,
    EXT_MESHOPT,
    INSTANCING,
    KHR_MESHOPT,
    TEXTURE_TRANSFORM,
    WEBP,
    Extension::built_in("KHR_lights_punctual"),
    Extension::built_in("KHR_materials_emissive_strength"),
    Extension::built_in("KHR_materials_unlit"),
    Extension::built_in("KHR_mesh_quantization"),
];

impl Extension {
    const fn built_in(name: &'static str) -> Self {
        Self { name, missing_feature: None }
    }

    /// Its settings on one part of a file, if that has it and this build reads it.
    pub fn on<'a, T: Deserialize<'a>>(self, others: Option<&'a Others>) -> Result<Option<T>> {
        let Some(json) = others.and_then(|others| others.get(self.name)) else { return Ok(None) };
        if self.missing_feature.is_some() {
            return Ok(None);
        }
        let settings = T::deserialize(json)
            .map_err(|cause| error!(Data, "its `{}` is not valid: {cause}", self.name))?;
        Ok(Some(settings))
    }
}

/// The names of those that this build does not read, with what to do about it where anything can be.
fn unread<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let describe = |name: &str| match ALL.iter().find(|known| known.name == name) {
        Some(known) => known
            .missing_feature
            .map(|feature| format!("`{name}` (build with tickwright's feature `{feature}`)")),
        None => Some(format!("`{}`", name.escape_debug())),
    };
    BTreeSet::from_iter(names).into_iter().filter_map(describe).collect()
}

pub fn check_required<'a>(required: impl Iterator<Item = &'a str>) -> Result {
    let unsupported = unread(required);
    if unsupported.is_empty() {
        return Ok(());
    }
    Err(error!(Data, "it requires the unsupported {}", unsupported.join(" and ")))
}

/// Logs the extensions that a file uses and that are not read, since it may then look wrong.
pub fn log_passed_over(json: &Root, path: &str) {
    let unsupported = unread(json.extensions_used.iter().map(String::as_str));
    if !unsupported.is_empty() {
        let names = unsupported.join(" and ");
        tracing::warn!("{path}: it is read without the unsupported {names}, and may look wrong");
    }
}

/// Runs a decoder of a compressed format. They are young, and some panic on damaged data.
#[cfg(any(feature = "draco", feature = "ktx2", feature = "meshopt"))]
pub fn guarded<T>(format: &str, decode: impl FnOnce() -> Result<T>) -> Result<T> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(decode))
        .unwrap_or_else(|_| Err(error!(Data, "its {format} data is damaged")))
}
