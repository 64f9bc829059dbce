//! Reading a text file the way that people's editors save it.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use unicode_normalization::UnicodeNormalization;

use crate::FileError;

/// The most bytes in a file that a person writes.
pub const MAX_BYTES: u64 = 16 << 20;

/// Reads UTF-8, or UTF-16 with a byte-order mark.
pub fn read(path: &Path) -> Result<String, FileError> {
    let mut bytes = Vec::new();
    // The limit is on what is read, since a pipe or a device has no size to ask for.
    (File::open(path).and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes)))
        .map_err(|cause| FileError::new(path, format_args!("cannot read the file: {cause}")))?;
    check_size(path, bytes.len())?;
    decode(path, &bytes)
}

pub fn decode(path: &Path, bytes: &[u8]) -> Result<String, FileError> {
    match bytes {
        [0xff, 0xfe, rest @ ..] => from_utf16(path, rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => from_utf16(path, rest, u16::from_be_bytes),
        _ => from_utf8(path, bytes),
    }
}

pub fn check_size(path: &Path, bytes: usize) -> Result<(), FileError> {
    if bytes as u64 > MAX_BYTES {
        let most = MAX_BYTES >> 20;
        return Err(FileError::new(path, format_args!("the file is over the limit of {most} MiB")));
    }
    Ok(())
}

/// Drops a byte-order mark, ends every line with `\n`, and composes accents with their letters, so
/// that two texts which look the same are. That goes for strings too, but not for their escapes.
pub fn clean(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n").nfc().collect()
}

fn from_utf8(path: &Path, bytes: &[u8]) -> Result<String, FileError> {
    let Some(first) = bytes.utf8_chunks().next() else { return Ok(String::new()) };
    if first.invalid().is_empty() && !first.valid().contains('\0') {
        return Ok(first.valid().to_owned());
    }
    let good = first.valid().split('\0').next().unwrap_or_default();
    let (text, at) = (clean(&String::from_utf8_lossy(bytes)), clean(good).len());
    Err(FileError::new(path, "this is not UTF-8 text; save the file as UTF-8").at(&text, at..at))
}

fn from_utf16(path: &Path, bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, FileError> {
    let (pairs, odd_byte) = bytes.as_chunks();
    let text = char::decode_utf16(pairs.iter().copied().map(unit)).collect::<Result<String, _>>();
    (text.ok().filter(|text| odd_byte.is_empty() && !text.contains('\0')))
        .ok_or_else(|| FileError::new(path, "this is not UTF-16 text; save the file as UTF-8"))
}
