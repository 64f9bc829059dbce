//! `embed_folder!`.

use std::io;
use std::path::{Path, PathBuf};

use proc_macro2::TokenStream as Tokens;
use quote::quote;
use syn::LitStr;

pub fn expand(folder: &LitStr) -> syn::Result<Tokens> {
    // An editor that only checks the code may not say which file this is in.
    let Some(caller) = folder.span().unwrap().local_file() else { return Ok(quote!(&[])) };
    let refuse = |path: &Path, cause: &dyn std::fmt::Display| {
        syn::Error::new(folder.span(), format!("cannot embed {}: {cause}", path.display()))
    };

    let root = caller.with_file_name("").join(folder.value());
    let root = std::path::absolute(&root).map_err(|cause| refuse(&root, &cause))?;

    let mut paths = Vec::new();
    list(&root, &mut paths).map_err(|cause| refuse(&root, &cause))?;
    paths.sort();
    let mut files = Vec::new();
    for path in &paths {
        let whole = path.to_str().ok_or_else(|| refuse(path, &"its name is not Unicode"))?;
        let inside = path.strip_prefix(&root).expect("it was found there");
        let name = Vec::from_iter(inside.iter().map(|part| part.to_string_lossy())).join("/");
        // The compiler then watches the file, and builds again when that changes.
        files.push(quote!((#name, ::core::include_bytes!(#whole) as &[u8])));
    }
    Ok(quote!(&[#(#files),*]))
}

/// Names that start with a dot are those of tools, such as `.git` and `.DS_Store`.
fn list(folder: &Path, files: &mut Vec<PathBuf>) -> io::Result<()> {
    for entry in folder.read_dir()? {
        let entry = entry?;
        if entry.file_name().as_encoded_bytes().starts_with(b".") {
            continue;
        }
        if entry.path().is_dir() {
            list(&entry.path(), files)?;
        } else {
            files.push(entry.path());
        }
    }
    Ok(())
}
