//! What a game can be called, which is what cargo can build on every system.

use tickwright::Result;

const LONGEST: usize = 64;
/// Cargo has these for its own folders.
const FOLDERS: [&str; 4] = ["build", "deps", "examples", "incremental"];
/// A crate cannot share the name of one that comes with Rust.
const LIBRARIES: [&str; 5] = ["alloc", "core", "proc_macro", "std", "test"];
const KEYWORDS: &str = "Self abstract as async await become box break const continue crate do dyn \
    else enum extern false final fn for gen if impl in let loop macro match mod move mut override \
    priv pub ref return self static struct super trait true try type typeof unsafe unsized use \
    virtual where while yield";

pub fn checked(name: String) -> Result<String> {
    match fault(&name) {
        None => Ok(name),
        Some(fault) => {
            Err(format!("a game cannot be called `{name}`: {fault}; give it another with `--name`")
                .into())
        }
    }
}

fn fault(name: &str) -> Option<&'static str> {
    let is_allowed = |letter: char| letter.is_ascii_alphanumeric() || "-_".contains(letter);
    // Rust reads `-` as `_`, and most disks take no notice of case.
    let plain = name.to_ascii_lowercase().replace('-', "_");
    let is_ours = plain == "tickwright" || plain.starts_with("tickwright_");
    if !name.starts_with(|first: char| first.is_ascii_alphabetic()) {
        Some("a name starts with a letter from A to Z")
    } else if !name.chars().all(is_allowed) {
        Some("a name has only letters from A to Z, digits, `-` and `_`")
    } else if name.len() > LONGEST {
        Some("a name has at most 64 characters")
    } else if is_ours || FOLDERS.contains(&&*plain) || LIBRARIES.contains(&&*plain) {
        Some("that name is taken")
    } else if KEYWORDS.split(' ').any(|keyword| keyword == name) {
        Some("that is a keyword of Rust")
    } else if is_device(&plain) {
        Some("no file can have that name on Windows")
    } else {
        None
    }
}

fn is_device(name: &str) -> bool {
    matches!(name, "con" | "prn" | "aux" | "nul")
        || matches!(
            name.as_bytes(),
            [b'c', b'o', b'm', b'1'..=b'9'] | [b'l', b'p', b't', b'1'..=b'9']
        )
}
