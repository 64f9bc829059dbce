//! Buffer views that are compressed with meshopt: `EXT_meshopt_compression`, and its `KHR_` successor.

use draco_gltf::meshopt::{MeshoptFilter, MeshoptMode, decode_buffer_view};
use gltf::json::buffer::View;
use gltf::json::{Buffer, Index, Root};
use serde::Deserialize;
use tickwright_core::Result;

use super::Budget;
use super::extensions::{EXT_MESHOPT, KHR_MESHOPT, guarded};
use super::files::{Files, part};
use crate::error::error;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Compression<'a> {
    buffer: Index<Buffer>,
    #[serde(default)]
    byte_offset: u64,
    byte_length: u64,
    byte_stride: u32,
    count: u32,
    mode: &'a str,
    filter: Option<&'a str>,
}

/// The bytes of a buffer view, if it is compressed.
pub fn decompress(
    json: &Root,
    files: &Files<'_>,
    view: &View,
    budget: &mut Budget,
) -> Result<Option<Vec<u8>>> {
    let others = view.extensions.as_ref().map(|all| &all.others);
    let compression = KHR_MESHOPT.on(others)?.or(EXT_MESHOPT.on(others)?);
    let Some(Compression { buffer, byte_offset, byte_length, byte_stride, count, mode, filter }) =
        compression
    else {
        return Ok(None);
    };
    let source = part(files.buffer(json, buffer)?, byte_offset, byte_length)
        .ok_or_else(|| error!(Data, "its meshopt data is out of range of buffer {buffer}"))?;
    let length = u64::from(count) * u64::from(byte_stride);
    if length != view.byte_length.0 {
        return Err(error!(
            Data,
            "its length is not that of {count} elements of {byte_stride} bytes"
        ));
    }
    let mut bytes = vec![0; budget.spend::<u8>(length)?];
    let damaged = |cause| error!(Data, "its meshopt data is damaged: {cause}");
    let mode = MeshoptMode::from_name(mode).map_err(damaged)?;
    let filter = MeshoptFilter::from_name(filter.unwrap_or("NONE")).map_err(damaged)?;
    guarded("meshopt", || {
        decode_buffer_view(&mut bytes, source, mode, filter, count as usize, byte_stride as usize)
            .map_err(damaged)
    })?;
    Ok(Some(bytes))
}
