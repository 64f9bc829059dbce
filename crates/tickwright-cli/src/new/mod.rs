//! `new`.

mod library;
mod name;
mod templates;

use std::path::{Path, PathBuf};
use std::{fs, io};

use library::Library;
use templates::File;
use tickwright::Result;
use tickwright::cli::{Report, Verdict};

#[derive(clap::Args)]
pub struct New {
    /// The folder to make. It may be there already, if it has none of the game's files
    folder: PathBuf,

    /// Make a platform game in two dimensions, with a tile map and sprites
    #[arg(long = "2d")]
    is_2d: bool,

    /// Call the game this [default: the folder's name]
    #[arg(long)]
    name: Option<String>,

    /// Take Tickwright from this checkout [default: from where this tool came]
    #[arg(long, value_name = "FOLDER")]
    path: Option<PathBuf>,

    /// Take Tickwright from this git repository
    #[arg(long, value_name = "URL", conflicts_with = "path")]
    git: Option<String>,
}

pub fn new(New { folder, is_2d, name, path, git }: New, json: bool) -> Result<Verdict> {
    let name = name::checked(name.unwrap_or_else(|| name_of(&folder)))?;
    // Cargo puts the folder on the search path of each program that it runs.
    if let Err(cause) = std::env::join_paths(std::path::absolute(&folder)) {
        return Err(format!("cargo cannot build in {}: {cause}", folder.display()).into());
    }
    let library = match (path, git) {
        (Some(checkout), _) => Library::in_checkout(&checkout)?,
        (None, Some(url)) if !url.contains("://") => {
            return Err(format!("`{url}` is not a URL; for a folder, use `--path`").into());
        }
        (None, Some(url)) => Library::Git { url, commit: None },
        (None, None) => Library::of_this_tool(),
    };
    let template = if is_2d { templates::IN_2D } else { templates::IN_3D };
    let manifest =
        template.manifest.replace("{name}", &name).replace("{source}", &library.to_toml());
    let readme = templates::README.replace("{level}", template.level).replace("{name}", &name);
    let filled_in = [("Cargo.toml", manifest.as_bytes()), ("README.md", readme.as_bytes())];
    let files = [&filled_in, template.files, &templates::COMMON].concat();

    let mut paths = files.iter().map(|(path, _)| folder.join(path));
    if let Some(taken) = paths.find(|path| path.symlink_metadata().is_ok()) {
        return Err(format!("{} is there already; choose another folder", taken.display()).into());
    }
    write(&folder, &files)
        .map_err(|cause| format!("cannot make a game in {}: {cause}", folder.display()))?;

    let mut report = Report::default();
    report.row("name", name).row("folder", folder.display().to_string());
    report.row("library", library.to_string());
    report.prose("Play it with `cargo run` in that folder. Its README.md has the rest.");
    report.print(json)?;
    Ok(Verdict::Success)
}

fn name_of(folder: &Path) -> String {
    let whole = folder.canonicalize().unwrap_or_else(|_| folder.into());
    whole.file_name().unwrap_or_default().to_string_lossy().into()
}

/// Writes all of them or none, so that it can be tried again.
fn write(folder: &Path, files: &[File]) -> io::Result<()> {
    let written = files.iter().try_for_each(|(path, bytes)| {
        let path = folder.join(path);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        fs::write(path, bytes)
    });
    if written.is_err() {
        files.iter().for_each(|(path, _)| _ = fs::remove_file(folder.join(path)));
    }
    written
}
