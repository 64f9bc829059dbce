//! Primitives that are compressed with Draco: `KHR_draco_mesh_compression`.

use std::collections::BTreeMap;

use draco_core::{DataType, DecodeLimits, DecoderBuffer, ErrorKind, Mesh, MeshDecoder};
use gltf::json::Index;
use gltf::json::buffer::View;
use gltf::json::mesh::{Primitive, Semantic};
use gltf::json::validation::Checked;
use serde::Deserialize;
use tickwright_core::Result;

use super::Document;
use super::accessor::Numbers;
use super::extensions::{DRACO, guarded};
use crate::error::error;

/// About what the decoder holds for each triangle while it works out how they join.
const WORKING_BYTES_PER_FACE: u64 = 128;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Compression {
    buffer_view: Index<View>,
    /// The id that each has in the compressed data.
    attributes: BTreeMap<Checked<Semantic>, u32>,
}

impl Document<'_> {
    /// If a primitive is compressed, makes its accessors readable and gives its triangles' indices.
    pub(super) fn decompress(&mut self, json: &Primitive) -> Result<Option<Vec<u32>>> {
        let others = json.extensions.as_ref().map(|all| &all.others);
        let Some(compression) = DRACO.on::<Compression>(others)? else { return Ok(None) };
        let (bytes, _) = self.view(compression.buffer_view)?;
        // Many primitives can be one long stream with few vertices.
        self.budget.spend::<u8>(bytes.len() as u64)?;
        let mesh = guarded("Draco", || decode(bytes, self.budget.bytes_left()))?;

        // The counts are the decoder's. It splits vertices at seams, and not all exporters allow for that.
        for (semantic, id) in &compression.attributes {
            let Some(accessor) = json.attributes.get(semantic) else { continue };
            let width = self.width(*accessor)?;
            let attribute = mesh
                .attribute_by_unique_id(*id)
                .filter(|attribute| usize::from(attribute.num_components()) == width)
                .ok_or_else(|| {
                    error!(Data, "its Draco data has no attribute {id} of {width} numbers each")
                })?;
            self.budget.spend::<f32>(mesh.num_points() as u64 * width as u64)?;
            let numbers = Numbers {
                values: attribute.read_f32s(mesh.num_points(), width),
                are_integers: !matches!(
                    attribute.data_type(),
                    DataType::Float32 | DataType::Float64
                ),
            };
            self.decompressed.insert(accessor.value(), numbers);
        }
        self.budget.spend::<[u32; 3]>(mesh.num_faces() as u64)?;
        Ok(Some(mesh.faces().iter().flatten().map(|point| point.0).collect()))
    }
}

fn decode(bytes: &[u8], most_bytes: u64) -> Result<Mesh> {
    let limits = DecodeLimits::default()
        .with_max_faces(most_bytes / WORKING_BYTES_PER_FACE)
        .with_max_decoded_bytes(most_bytes / 2);
    let mut mesh = Mesh::new();
    match MeshDecoder::new().decode(&mut DecoderBuffer::new(bytes).with_limits(limits), &mut mesh) {
        Ok(()) => Ok(mesh),
        Err(cause) if cause.kind() == ErrorKind::LimitExceeded => {
            Err(error!(Limit, "the model would take more than 1 GiB of memory: {cause}"))
        }
        Err(cause) => Err(error!(Data, "its Draco data is damaged: {cause}")),
    }
}
