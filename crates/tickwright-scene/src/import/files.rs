//! The bytes that a model refers to: its binary chunk, data URIs and other files.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use futures_util::future::try_join_all;
use gltf::json::buffer::View;
use gltf::json::{Index, Root};
use percent_encoding::percent_decode_str;
use tickwright_core::Result;

use super::{Budget, Document, at};
use crate::assets::{AnySource, path};
use crate::error::{error, within};

const AT_A_TIME: usize = 6;

pub struct Files<'a> {
    blob: Option<Cow<'a, [u8]>>,
    by_uri: BTreeMap<&'a str, Arc<Vec<u8>>>,
    /// By buffer, since a data URI is too long to look up for every accessor.
    buffers: Vec<Option<Arc<Vec<u8>>>>,
}

impl<'a> Files<'a> {
    pub async fn fetch(
        source: &dyn AnySource,
        model: &str,
        json: &'a Root,
        blob: Option<Cow<'a, [u8]>>,
        budget: &mut Budget,
    ) -> Result<Self> {
        let uris = uris(json);
        let mut by_uri = BTreeMap::new();
        for batch in uris.chunks(AT_A_TIME) {
            let fetches: Vec<_> = batch.iter().map(|uri| fetch(source, model, uri)).collect();
            for (uri, bytes) in batch.iter().zip(try_join_all(fetches).await?) {
                budget.spend::<u8>(bytes.len() as u64)?;
                by_uri.insert(*uri, Arc::new(bytes));
            }
        }
        let buffers =
            json.buffers.iter().map(|buffer| Some(by_uri[buffer.uri.as_deref()?].clone()));
        Ok(Self { blob, buffers: buffers.collect(), by_uri })
    }

    /// The bytes of the URI of an image that is used.
    pub fn get(&self, uri: &str) -> &[u8] {
        &self.by_uri[uri]
    }
}

fn uris(json: &Root) -> Vec<&str> {
    let buffers = json.buffers.iter().filter_map(|buffer| buffer.uri.as_deref());
    let used = super::images::used(json);
    let images = used.iter().filter_map(|index| json.images.get(*index)?.uri.as_deref());
    Vec::from_iter(BTreeSet::from_iter(buffers.chain(images)))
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
        let buffer = at(&self.json.buffers, view.buffer, "buffer")?;
        let bytes = match (&self.files.buffers[view.buffer.value()], &self.files.blob) {
            (Some(bytes), _) => &bytes[..],
            (None, Some(blob)) if view.buffer.value() == 0 => blob,
            (None, _) => return Err(error!(Data, "buffer {} has no data", view.buffer)),
        };
        let (actual, claimed) = (bytes.len(), buffer.byte_length.0);
        let bytes = part(bytes, 0, claimed).ok_or_else(|| {
            error!(Data, "buffer {} is truncated: it has {actual} of {claimed} bytes", view.buffer)
        })?;
        let bytes = part(bytes, view.byte_offset.unwrap_or_default().0, view.byte_length.0)
            .ok_or_else(|| error!(Data, "buffer view {index} is out of range of its buffer"))?;
        Ok((bytes, view.byte_stride.map(|stride| stride.0)))
    }
}

/// So many bytes from an offset, if they are there.
pub fn part(bytes: &[u8], offset: u64, length: u64) -> Option<&[u8]> {
    bytes.get(usize::try_from(offset).ok()?..)?.get(..usize::try_from(length).ok()?)
}
