//! The secrets that a server or a hub keeps in files.

use std::path::Path;

use crate::engine::log::{Level, Logger};
use crate::net::Certificate;
use crate::user_files::{make_data_folder, read_bytes};
use crate::{Error, ErrorKind, Result};

const SHORTEST_SECRET: usize = 16;

/// A certificate of a program's own, kept as a file of this name in its data folder, so that its address outlasts
/// a restart. A container may have nowhere to write, and then gets a new one and a warning.
pub fn kept_certificate(program: &str, file_name: &str) -> Result<Certificate> {
    let kept =
        make_data_folder(program).and_then(|folder| Certificate::kept_in(folder.join(file_name)));
    kept.or_else(|error| {
        Logger::new("game")
            .log(Level::Warn, format_args!("the address will change at a restart: {error}"));
        Certificate::new()
    })
}

/// Reads a secret of at least 16 bytes. The line end that an editor or `echo` leaves is no part of it.
pub fn read_secret(path: &Path) -> Result<Vec<u8>> {
    let secret = read_bytes(path)?.trim_ascii_end().to_vec();
    if secret.len() < SHORTEST_SECRET {
        let why = format!("a secret has at least {SHORTEST_SECRET} bytes, not {}", secret.len());
        return Err(Error::new(ErrorKind::Argument, format_args!("{}: {why}", path.display())));
    }
    Ok(secret)
}
