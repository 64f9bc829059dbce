//! The bytes that a model refers to: its binary chunk, data URIs and other files.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use futures_util::future::try_join_all;
use gltf::json::buffer::View;
use gltf::json::{Buffer, Index, Root};
use percent_encoding::percent_decode_str;
use serde::Deserialize;
use tickwright_core::Result;

use super::extensions::{EXT_MESHOPT, KHR_MESHOPT};
use super::{Budget, Document, at, each};
use crate::assets::{AnySource, path};
use crate::error::{error, within};

const AT_A_TIME: usize = 6;

pub struct Files<'a> {
    blob: Option<Cow<'a, [u8]>>,
    by_uri: BTreeMap<&'a str, Arc<Vec<u8>>>,
    /// By buffer, since a data URI is too long to look up for every accessor.
    buffers: Vec<Option<Arc<Vec<u8>>>>,
    /// By buffer view: the bytes of those that were compressed.
    decompressed: Vec<Option<Vec<u8>>>,
}

impl<'a> Files<'a> {
    pub async fn fetch(
        source: &dyn AnySource,
        model: &str,
        json: &'a Root,
        blob: Option<Cow<'a, [u8]>>,
        budget: &mut Budget,
    ) -> Result<Self> {
        let buffer_uris = each(&json.buffers, "buffer", needed_uri)?;
        let uris = uris(json, &buffer_uris)?;
        let mut by_uri = BTreeMap::new();
        for batch in uris.chunks(AT_A_TIME) {
            let fetches: Vec<_> = batch.iter().map(|uri| fetch(source, model, uri)).collect();
            for (uri, bytes) in batch.iter().zip(try_join_all(fetches).await?) {
                budget.spend::<u8>(bytes.len() as u64)?;
                by_uri.insert(*uri, Arc::new(bytes));
            }
        }
        let buffers = buffer_uris.iter().map(|uri| Some(by_uri[(*uri)?].clone())).collect();
        let files = Self { blob, buffers, by_uri, decompressed: Vec::new() };
        #[cfg(feature = "meshopt")]
        let files = {
            let decompress = |view| super::meshopt::decompress(json, &files, view, budget);
            Self { decompressed: each(&json.buffer_views, "buffer view", decompress)?, ..files }
        };
        Ok(files)
    }

    pub fn buffer(&self, json: &Root, index: Index<Buffer>) -> Result<&[u8]> {
        let buffer = at(&json.buffers, index, "buffer")?;
        let bytes = match (&self.buffers[index.value()], &self.blob) {
            (Some(bytes), _) => &bytes[..],
            (None, Some(blob)) if index.value() == 0 => blob,
            (None, _) => return Err(error!(Data, "buffer {index} has no data")),
        };
        let (actual, claimed) = (bytes.len(), buffer.byte_length.0);
        part(bytes, 0, claimed).ok_or_else(|| {
            error!(Data, "buffer {index} is truncated: it has {actual} of {claimed} bytes")
        })
    }

    /// The bytes of the URI of an image that is used.
    pub fn get(&self, uri: &str) -> &[u8] {
        &self.by_uri[uri]
    }
}

/// A buffer's URI, unless it only stands in for data that this build can decompress.
fn needed_uri(buffer: &Buffer) -> Result<Option<&str>> {
    #[derive(Deserialize)]
    struct Purpose {
        #[serde(default)]
        fallback: bool,
    }
    let others = buffer.extensions.as_ref().map(|all| &all.others);
    let purpose: Option<Purpose> = KHR_MESHOPT.on(others)?.or(EXT_MESHOPT.on(others)?);
    let is_fallback = purpose.is_some_and(|purpose| purpose.fallback);
    Ok(buffer.uri.as_deref().filter(|_| !is_fallback))
}

/// Those of the buffers, and those of the images that are used, each once.
fn uris<'a>(json: &'a Root, of_buffers: &[Option<&'a str>]) -> Result<Vec<&'a str>> {
    let used = super::images::used(json)?;
    let images = used.iter().filter_map(|index| json.images.get(*index)?.uri.as_deref());
    Ok(Vec::from_iter(BTreeSet::from_iter(of_buffers.iter().flatten().copied().chain(images))))
}

async fn fetch(source: &dyn AnySource, model: &str, uri: &str) -> Result<Vec<u8>> {
    if let Some(data) = uri.strip_prefix("data:") {
        return decode_data(data);
    }
    let in_uri = within(format!("the URI `{uri:.200}`"));
    // Decoded first, so that the path is judged as the source will see it.
    let fetched = match path::resolve(model, &percent_decode_str(uri).decode_utf8_lossy()) {
        Ok(file) => source.fetch(&file).await,
        Err(refusal) => Err(refusal),
    };
    fetched.map_err(in_uri)
}

fn decode_data(data: &str) -> Result<Vec<u8>> {
    match data.split_once(',') {
        Some((kind, text)) if kind.ends_with(";base64") => STANDARD_NO_PAD
            .decode(text.trim_end_matches('='))
            .map_err(|cause| error!(Data, "a data URI is not valid base64: {cause}")),
        Some((_, text)) => Ok(percent_decode_str(text).collect()),
        None => Err(error!(Data, "a data URI has no comma, and so no data")),
    }
}

impl<'a> Document<'a> {
    /// The bytes of a buffer view, and its stride if it has one.
    pub(super) fn view(&self, index: Index<View>) -> Result<(&'a [u8], Option<usize>)> {
        let view = at(&self.json.buffer_views, index, "buffer view")?;
        let stride = view.byte_stride.map(|stride| stride.0);
        if let Some(Some(bytes)) = self.files.decompressed.get(index.value()) {
            return Ok((bytes, stride));
        }
        let buffer = self.files.buffer(self.json, view.buffer)?;
        let bytes = part(buffer, view.byte_offset.unwrap_or_default().0, view.byte_length.0)
            .ok_or_else(|| error!(Data, "buffer view {index} is out of range of its buffer"))?;
        Ok((bytes, stride))
    }
}

/// So many bytes from an offset, if they are there.
pub fn part(bytes: &[u8], offset: u64, length: u64) -> Option<&[u8]> {
    bytes.get(usize::try_from(offset).ok()?..)?.get(..usize::try_from(length).ok()?)
}
