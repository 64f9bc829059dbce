//! Reading a text file the way that people's editors save it.

use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use unicode_normalization::UnicodeNormalization;

use crate::FileError;

/// The most bytes in a file that a person writes.
pub const MAX_BYTES: u64 = 16 << 20;

/// Reads a text file of a game's own as levels are read: UTF-8, or UTF-16 with a byte-order mark,
/// of at most 16 MiB. The mark is left out.
pub fn read_text(path: impl AsRef<Path>) -> Result<String, FileError> {
    let path = path.as_ref();
    decode(path, &read_bytes(path)?).map(Cow::into_owned)
}

/// Reads a file that a user has named, which may be a pipe or a device. More than 16 MiB is an error.
pub fn read_bytes(path: &Path) -> Result<Vec<u8>, FileError> {
    let mut bytes = Vec::new();
    // The limit is on what is read, since a pipe or a device has no size to ask for.
    (File::open(path).and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes)))
        .map_err(|cause| FileError::new(path, format_args!("cannot read the file: {cause}")))?;
    check_size(path, bytes.len())?;
    Ok(bytes)
}

/// The text of a file's bytes, which is borrowed from them where it can be.
pub fn decode<'a>(path: &Path, bytes: &'a [u8]) -> Result<Cow<'a, str>, FileError> {
    let DecodedText { text, is_malformed } = DecodedText::of(bytes);
    // UTF-16 that lacks its mark is valid UTF-8, with a NUL beside each letter.
    if !is_malformed && !text.contains('\0') {
        return Ok(text);
    }
    let text = clean(&text);
    let at = text.find([char::REPLACEMENT_CHARACTER, '\0']).unwrap_or_default();
    Err(FileError::new(path, "this is not UTF-8 text; save the file as UTF-8").at(&text, at..at))
}

/// The text of a file that did not come from a path, such as one of a game's assets.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DecodedText<'a> {
    /// The text without its byte-order mark, and with U+FFFD in place of what is malformed.
    pub text: Cow<'a, str>,
    /// Whether anything was malformed.
    pub is_malformed: bool,
}

impl<'a> DecodedText<'a> {
    /// Decodes UTF-8, or UTF-16 that has a byte-order mark.
    pub fn of(bytes: &'a [u8]) -> Self {
        decode_lossily(bytes)
    }
}

#[cfg(not(all(feature = "browser", target_family = "wasm")))]
fn decode_lossily(bytes: &[u8]) -> DecodedText<'_> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    DecodedText { text, is_malformed }
}

/// A browser has a decoder of the same standard, which spares each player 125 kB of tables.
#[cfg(all(feature = "browser", target_family = "wasm"))]
fn decode_lossily(bytes: &[u8]) -> DecodedText<'_> {
    let (encoding, _) = encoding_rs::Encoding::for_bom(bytes).unwrap_or((encoding_rs::UTF_8, 0));
    let decode = |is_strict: bool| {
        let options = web_sys::TextDecoderOptions::new();
        options.set_fatal(is_strict);
        let decoder = web_sys::TextDecoder::new_with_label_and_options(encoding.name(), &options)?;
        decoder.decode_with_u8_array(bytes)
    };
    match decode(true) {
        Ok(text) => DecodedText { text: text.into(), is_malformed: false },
        Err(_) => {
            DecodedText { text: decode(false).unwrap_or_default().into(), is_malformed: true }
        }
    }
}

pub fn check_size(path: &Path, bytes: usize) -> Result<(), FileError> {
    if bytes as u64 > MAX_BYTES {
        let most = MAX_BYTES >> 20;
        return Err(FileError::new(path, format_args!("the file is over the limit of {most} MiB")));
    }
    Ok(())
}

/// Ends every line with `\n`, and composes accents with their letters, so that two texts which look
/// the same are. That goes for strings too, but not for their escapes.
///
/// Text from `include_str!` has not been decoded here, and may still have a byte-order mark.
pub fn clean(text: &str) -> String {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    // Composing is slow, and ASCII has nothing to compose.
    if text.is_ascii() { text } else { text.nfc().collect() }
}
