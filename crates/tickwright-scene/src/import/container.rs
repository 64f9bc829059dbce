//! Opening a `.gltf` or a `.glb`.

use std::borrow::Cow;

use gltf::Glb;
use gltf::json::Root;
use tickwright_core::Result;
use tickwright_files::user_files::DecodedText;

use super::Budget;
use super::extensions::check_required;
use crate::error::error;

/// The JSON, and a `.glb`'s binary chunk. The content says which it is, whatever the file's name.
pub fn open<'a>(bytes: &'a [u8], budget: &mut Budget) -> Result<(Root, Option<Cow<'a, [u8]>>)> {
    if !bytes.starts_with(b"glTF") {
        return Ok((parse(bytes, budget)?, None));
    }
    let glb = split(bytes)?;
    Ok((parse(&glb.json, budget)?, glb.bin))
}

fn split(bytes: &[u8]) -> Result<Glb<'_>> {
    const HEADER_BYTES: usize = 12;
    let Some(&[.., a, b, c, d]) = bytes.first_chunk::<HEADER_BYTES>() else {
        return Err(error!(Data, "the file is truncated, within its header"));
    };
    let (claimed, actual) = (u32::from_le_bytes([a, b, c, d]) as usize, bytes.len());
    if claimed > actual {
        return Err(error!(Data, "the file is truncated: it has {actual} of {claimed} bytes"));
    }
    // `Glb` subtracts the header from the length without looking.
    if claimed < HEADER_BYTES {
        return Err(error!(Data, "the file is damaged: it claims a length of {claimed} bytes"));
    }
    Glb::from_slice(&bytes[..claimed]).map_err(|cause| error!(Data, "the file is damaged: {cause}"))
}

fn parse(text: &[u8], budget: &mut Budget) -> Result<Root> {
    budget.spend::<u8>(parsed_bytes(text))?;
    let DecodedText { text, is_malformed, .. } = DecodedText::of(text);
    let text = text.as_bytes();
    let json = match Root::from_slice(text) {
        Ok(json) => json,
        Err(cause) if cause.is_eof() => return Err(error!(Data, "the file is truncated: {cause}")),
        Err(cause) if cause.is_data() => parse_loosely(text)?,
        Err(cause) => return Err(error!(Data, "it is not valid glTF: {cause}")),
    };
    if is_malformed {
        return Err(error!(Data, "it is not valid glTF: its JSON is not UTF-8 text"));
    }
    check_version(&json.asset.version)?;
    check_required(json.extensions_required.iter().map(String::as_str))?;
    Ok(json)
}

/// About how much memory the JSON will take. Two bytes of it can become a whole node.
fn parsed_bytes(text: &[u8]) -> u64 {
    let cost = |byte: &u8| match byte {
        b'{' => 512,
        b'[' | b',' => 64,
        _ => 0,
    };
    text.iter().map(cost).sum()
}

/// For JSON that does not fit the `gltf` crate's types. Another version or an extension is the
/// likeliest cause. The types also demand two fields that glTF does not.
fn parse_loosely(text: &[u8]) -> Result<Root> {
    use serde_json::Value;
    fn list<'a>(json: &'a mut Value, key: &str) -> Option<&'a mut Vec<Value>> {
        json.get_mut(key)?.as_array_mut()
    }
    let invalid = |cause| error!(Data, "it is not valid glTF: {cause}");
    let mut json: Value = serde_json::from_slice(text).map_err(invalid)?;
    if let Some(version) = json["asset"]["version"].as_str() {
        check_version(version)?;
    }
    if let Some(required) = json["extensionsRequired"].as_array() {
        check_required(required.iter().filter_map(Value::as_str))?;
    }
    for scene in list(&mut json, "scenes").into_iter().flatten() {
        if let Some(scene) = scene.as_object_mut() {
            scene.entry("nodes").or_insert(Value::Array(Vec::new()));
        }
    }
    for animation in list(&mut json, "animations").into_iter().flatten() {
        if let Some(channels) = list(animation, "channels") {
            channels.retain(|channel| !channel["target"]["node"].is_null());
        }
    }
    // If it still does not fit, the error from the text is the one with a line and a column.
    Root::from_str(&json.to_string()).or_else(|_| Root::from_slice(text)).map_err(invalid)
}

fn check_version(version: &str) -> Result {
    match version.split('.').next() {
        Some("2") => Ok(()),
        _ => Err(error!(Version, "it is glTF {version:.20?}, and only 2.0 is supported")),
    }
}
