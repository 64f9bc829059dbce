//! From a glTF file to a [`Model`].
//!
//! The `gltf` crate gives the containers and the JSON's types. Its validator and its readers panic
//! on some bad files, so neither is used: each index and range is checked here as it is followed.

mod accessor;
mod budget;
mod clips;
mod container;
#[cfg(feature = "draco")]
mod draco;
mod extensions;
mod extras;
mod files;
mod hierarchy;
mod images;
mod instancing;
#[cfg(feature = "ktx2")]
mod ktx;
mod lights;
mod materials;
mod meshes;
#[cfg(feature = "meshopt")]
mod meshopt;
mod nodes;
mod packing;
mod skins;

use std::collections::BTreeMap;

use gltf::json::validation::Checked;
use gltf::json::{Index, Root};
use tickwright_core::Result;

use crate::Model;
use crate::assets::AnySource;
use crate::error::{error, within};
use budget::Budget;
use files::Files;
#[cfg(feature = "sprites")]
pub use images::decode_image;

/// A file's JSON, with all the bytes that it refers to.
struct Document<'a> {
    json: &'a Root,
    files: &'a Files<'a>,
    budget: Budget,
    /// By accessor: those of the primitive that is being read, if that is compressed.
    decompressed: BTreeMap<usize, accessor::Numbers>,
}

pub async fn import(source: &dyn AnySource, path: &str) -> Result<Model> {
    let bytes = source.fetch(path).await?;
    let mut budget = Budget::new();
    let (json, blob) = container::open(&bytes, &mut budget)?;
    let files = Files::fetch(source, path, &json, blob, &mut budget).await?;
    let document = Document { json: &json, files: &files, budget, decompressed: BTreeMap::new() };
    let model = document.model(path)?;
    extensions::log_passed_over(&json, path);
    Ok(model)
}

impl Document<'_> {
    fn model(mut self, path: &str) -> Result<Model> {
        let json = self.json;
        let images = self.images()?;
        let materials = each(&json.materials, "material", |json| self.material(json, &images))?;
        let meshes = each(&json.meshes, "mesh", |json| self.mesh(json, &materials))?;
        let skins = each(&json.skins, "skin", |json| self.skin(json))?;
        let lights = lights::read(json)?;
        let mut nodes = each(&json.nodes, "node", |json| self.node(json, &meshes, &lights))?;
        skins::check_joints(json, &meshes)?;
        let clips = each(&json.animations, "animation", |json| self.clip(json, &nodes))?;
        self.add_instances(&mut nodes)?;
        hierarchy::link(&mut nodes)?;
        let (roots, extras) = hierarchy::scene(json, &nodes)?;
        let mut model = Model { path: path.to_owned(), nodes, roots, meshes, skins, clips, extras };
        self.unpack(&mut model)?;
        Ok(model)
    }
}

/// Converts every item of a list. An error says which one it was.
fn each<'a, T, U>(
    list: &'a [T],
    noun: &str,
    mut convert: impl FnMut(&'a T) -> Result<U>,
) -> Result<Vec<U>> {
    let mut converted = Vec::with_capacity(list.len());
    for (index, item) in list.iter().enumerate() {
        converted.push(convert(item).map_err(within(format_args!("{noun} {index}")))?);
    }
    Ok(converted)
}

/// Follows an index into a list of the file's, or into what was made of one.
fn at<'a, T, J>(list: &'a [T], index: Index<J>, noun: &str) -> Result<&'a T> {
    let count = list.len();
    list.get(index.value())
        .ok_or_else(|| error!(Data, "{noun} {index} is out of range, with {count} in the file"))
}

/// One of the values that glTF lists for a field.
fn known<T: Copy>(value: &Checked<T>, field: &str) -> Result<T> {
    match value {
        Checked::Valid(value) => Ok(*value),
        Checked::Invalid => Err(error!(Data, "its `{field}` is not one that glTF defines")),
    }
}

fn check_finite(numbers: &[f32]) -> Result {
    // With no early exit this vectorises.
    match numbers.iter().fold(true, |all, number| all & number.is_finite()) {
        true => Ok(()),
        false => Err(error!(Data, "it holds a number that is not finite")),
    }
}
